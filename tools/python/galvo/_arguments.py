"""The forms that arguments may take, and how they reach the extension."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, TypedDict

from ._errors import InputError
from ._results import Progress

Path = str | os.PathLike[str]
Quantity = float | str
"""A number in SI, or text with a unit, such as "3 ms"."""
Values = Mapping[str, Quantity]
Expressions = Mapping[str, str] | Iterable[str] | str
"""By name, or else each is called by its own text."""
ProgressCallback = Callable[[Progress], bool | None]
"""Returning False makes the job raise `Cancelled`."""
Start = Literal["rest", "steady"]
Formulation = Literal["mixed", "charge", "flux", "minimal", "minimal-flux"]
Format = Literal["text", "ascii", "latex", "latex-document", "json", "sympy", "html"]


class MeasureOptions(TypedDict, total=False):
    """The options of the analyses that measures need. `from_` and `to` bound the frequencies."""

    stop: Quantity
    start: Start
    rtol: float
    method: Literal["auto", "ida", "radau"]
    periodic: bool
    period: Quantity
    input: str
    impedance: str
    from_: Quantity
    to: Quantity
    in_frequency: bool
    of_noise: bool
    temperature: Quantity
    progress: ProgressCallback


def checked(options: MeasureOptions) -> MeasureOptions:
    for key in options.keys() - MeasureOptions.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {key!r}")
    return options


def as_text(value: Quantity) -> str:
    return value if isinstance(value, str) else repr(float(value)).removesuffix(".0")


def pairs(values: Values | None) -> list[tuple[str, str]]:
    if values is None:
        return []
    return [(name, as_text(value)) for name, value in values.items()]


def named(expressions: Expressions | None) -> list[tuple[str, str]]:
    if expressions is None or isinstance(expressions, Mapping):
        return pairs(expressions)
    return [("", each) for each in ([expressions] if isinstance(expressions, str) else expressions)]


def by_axis(values: Values | None, absent: float | None) -> list[Quantity | None]:
    axes = ("x", "y", "z", "angle")
    for key in (values or {}).keys() - axes:
        raise InputError(f"there is no axis {key!r}; give any of {', '.join(axes)}")
    return [(values or {}).get(axis, absent) for axis in axes]
