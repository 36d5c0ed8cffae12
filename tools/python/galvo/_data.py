"""The measurements of a fit."""

from __future__ import annotations

import csv
import os
import pathlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ._arguments import Path, Values, pairs
from ._errors import InputError

if TYPE_CHECKING:
    import pandas

    Data = Path | Mapping[str, Iterable[float]] | pandas.DataFrame

Pairs = list[tuple[str, str]]


@dataclass(frozen=True)
class DataSet:
    """One of several measurements, `with_` the values that the model had at the time."""

    data: Data
    with_: Values | None = None
    columns: Mapping[str, str | int] | None = None


def saved(given: Data | DataSet, file: pathlib.Path) -> tuple[bytes, Pairs, Pairs]:
    """Its path, values and columns. Data that is no file is written to `file`."""
    own = given if isinstance(given, DataSet) else DataSet(given)
    if isinstance(own.data, str | os.PathLike):
        return os.fsencode(own.data), pairs(own.with_), pairs(own.columns)
    columns = [[repr(float(value)) for value in values] for _, values in own.data.items()]
    if len({len(column) for column in columns}) > 1:
        raise InputError("the columns of the data differ in length")
    with file.open("w", newline="", encoding="utf-8") as out:
        csv.writer(out).writerows([list(own.data), *zip(*columns, strict=True)])
    return os.fsencode(file), pairs(own.with_), pairs(own.columns)
