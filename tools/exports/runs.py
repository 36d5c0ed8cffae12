"""galvo's own runs and conversions, for the checks of C and Modelica."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

#: A probe that is only rounding is measured by this share of the largest.
LEAST_SHARE = 1e-9


class Refused(Exception):
    """galvo has named something that it cannot export."""


def call(command: Sequence[object], folder: Path | None = None) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    return subprocess.run(words, capture_output=True, text=True, cwd=folder)


def convert(galvo: Path, model: Path, file: Path, *options: str) -> str:
    """Writes the file, and gives the report."""
    done = call([galvo, "convert", model, "-o", file, *options])
    if done.returncode == 2:
        raise Refused(next(line for line in done.stderr.splitlines() if "error:" in line))
    if done.returncode != 0:
        raise RuntimeError(f"galvo ended with status {done.returncode}: {done.stderr}")
    return done.stdout


def own_run(galvo: Path, model: Path, *options: str) -> Array:
    """The time, and then a column for each probe."""
    with tempfile.TemporaryDirectory() as folder:
        rows = Path(folder) / "own.csv"
        done = call([galvo, "simulate", model, "--rtol", "1e-9", "-o", rows, *options])
        if done.returncode != 0:
            raise RuntimeError(done.stderr)
        return np.loadtxt(rows, delimiter=",", skiprows=1, ndmin=2)


def sizes_of(probes: Array) -> Array:
    """What the error of each column is a share of."""
    peaks: Array = np.nanmax(np.abs(probes), axis=0)
    return np.maximum(peaks, max(LEAST_SHARE * peaks.max(), sys.float_info.min))
