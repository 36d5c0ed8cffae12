"""Runs each model's Modelica in OpenModelica, against galvo's own run.

OMC is the command that starts the compiler. If MODELICA_LIBRARY names a folder that holds the
Modelica Standard Library, the models are exported with its parts.
"""

import csv
import os
import re
import shlex
import tempfile
from pathlib import Path

import numpy as np

from .runs import Array, Refused, call, convert, own_run, sizes_of

#: As a share of each probe's peak.
MOST_ERROR = 1e-3
#: Rows this close, as a share of the run, are at one time.
SAME_TIME = 1e-9
#: The share of the rows that it must write. It leaves out one that closely follows an event.
LEAST_ROWS = 0.4

#: Compiling the C that it makes is most of the work, and optimising that would double it.
PREAMBLE = 'setCFlags(getCFlags() + " -O0");\n'
LIBRARY = "".join(
    f'loadFile("{{0}}/{file}", uses = false);\n'
    for file in ("ModelicaServices/package.mo", "Complex.mo", "Modelica/package.mo")
)
RUN = """
loadFile("{0}.mo");
buildModel({0}, numberOfIntervals = {1}, outputFormat = "csv");
writeFile("{0}.said", getErrorString());
system("./{0} -alarm=60 >>{0}.said 2>&1");
deleteClass({0});
"""


def intervals_of(file: Path) -> int:
    """OpenModelica would round this down, and its rows would then miss galvo's."""
    stop, interval = re.findall(r"StopTime\s+=\s+(\S+),\s+Interval\s+=\s+(\S+),", file.read_text())[
        0
    ]
    return round(float(stop) / float(interval))


def error_of(file: Path, wanted: Array) -> float:
    """At an event OpenModelica writes several rows, and the nearest of them counts."""
    said = file.with_suffix(".said")
    result = file.with_name(f"{file.stem}_res.csv")
    if not said.exists() or "simulation finished successfully" not in said.read_text():
        raise RuntimeError(said.read_text() if said.exists() else "OpenModelica wrote nothing")
    with result.open() as lines:
        titles = next(csv.reader(lines))
    table = np.loadtxt(result, delimiter=",", skiprows=1, ndmin=2)
    probes = re.findall(r"^  output Real ('[^']*'|\w+)", file.read_text(), re.MULTILINE)
    found = table[:, [titles.index(name) for name in probes]]
    sizes, slack = sizes_of(wanted[:, 1:]), SAME_TIME * wanted[-1, 0]
    errors = []
    for row in wanted:
        first, end = np.searchsorted(table[:, 0], [row[0] - slack, row[0] + slack])
        if first < end:
            errors.append(np.abs(found[first:end] - row[1:]).min(axis=0) / sizes)
    if len(errors) < LEAST_ROWS * len(wanted):
        raise RuntimeError(f"it has only {len(errors)} of the {len(wanted)} rows")
    return float(np.max(errors))


def main(galvo: Path, models: list[Path]) -> int:
    library = os.environ.get("MODELICA_LIBRARY")
    options = ["--to", "modelica", *(["--standard-library"] if library else [])]
    script = PREAMBLE + (LIBRARY.format(Path(library).resolve()) if library else "")
    failures = 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files: dict[Path, Path] = {}
        for k, model in enumerate(models):
            try:
                convert(galvo, model, folder / f"Exported{k}.mo", *options)
                files[model] = folder / f"Exported{k}.mo"
                script += RUN.format(files[model].stem, intervals_of(files[model]))
            except (Refused, RuntimeError) as fault:
                failures += 1
                print(f"modelica  {model.name:32} FAILED: {fault}", flush=True)
        (folder / "all.mos").write_text(script)
        call([*shlex.split(os.environ.get("OMC", "omc")), folder / "all.mos"], folder=folder)
        for model, file in files.items():
            try:
                error = error_of(file, own_run(galvo, model))
                found = f"error {error:.1e}" if error <= MOST_ERROR else f"FAILED: by {error:.1e}"
            except RuntimeError as fault:
                found = f"FAILED: {fault}"
            failures += found.startswith("FAILED")
            print(f"modelica  {model.name:32} {found}", flush=True)
    return int(failures > 0)
