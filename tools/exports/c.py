"""Compiles each model's C, and holds it to the error that the conversion reported.

It is run again with its parameters changed, against galvo's run with the same changes.
"""

import os
import re
import tempfile
from pathlib import Path

import numpy as np

from .runs import Array, Refused, call, convert, own_run, sizes_of

FLAGS = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
#: Each parameter is lowered by up to this share, and no two by the same.
MOVE = 0.02
#: The error that a run with those changes may have, unless ten times the reported one is more.
MOST_MOVED_ERROR = 1e-3

DRIVER = """
#include <stdio.h>
#include <stdlib.h>
#include "exported.c"

int main(int count, char **words) {
  static exported model;
  exported_parameters parameters = exported_defaults;
  for (int k = 2; k < count; ++k) ((double *)&parameters)[k - 2] = atof(words[k]);
  int failed = exported_init(&model, &parameters);
  for (long left = atol(words[1]); !failed && left >= 0; --left) {
    for (size_t k = 0; k < sizeof model.out / sizeof(double); ++k)
      printf("%.17g ", ((double *)&model.out)[k]);
    printf("\\n");
    if (left > 0) failed = exported_step(&model);
  }
  return failed;
}
"""


def parameters_of(code: str) -> dict[str, float]:
    """By the names that `--set` takes, which each one's comment gives."""
    block = re.search(r"_defaults = \{\n(.*?)\};", code, re.DOTALL)
    assert block
    return {name: float(value) for value, name in re.findall(r"= (\S+), +/\* (.*) \*/", block[1])}


def error_of(program: Path, steps: int, values: list[float], wanted: Array) -> float:
    done = call([program, steps, *values])
    if done.returncode != 0:
        raise RuntimeError("a step failed")
    found = np.loadtxt(done.stdout.splitlines(), ndmin=2)
    errors = np.abs(found - wanted[:, 1:]) / sizes_of(wanted[:, 1:])
    return float(errors[np.isfinite(wanted[:, 1:])].max())


def check(galvo: Path, model: Path, folder: Path) -> str:
    """Gives what was found, or raises."""
    file, program = folder / "exported.c", folder / "run"
    report = convert(galvo, model, file, "--to", "c")
    code = file.read_text()
    (folder / "main.c").write_text(DRIVER)
    built = call([os.environ.get("CC", "cc"), *FLAGS, folder / "main.c", "-o", program, "-lm"])
    if built.returncode != 0:
        raise RuntimeError(built.stderr)
    step = float(re.findall(r"#define EXPORTED_STEP (\S+)", code)[0])
    reported = float(re.findall(r"within (\S+) of", report)[0])
    steps = int(own_run(galvo, model, "--points", "2")[-1, 0] / step + 1e-6)
    # A hair late, so that a jump at the end of a step has happened in both.
    rows = ["--stop", repr(steps * step * (1 + 1e-13)), "--points", str(steps + 1)]
    error = error_of(program, steps, [], own_run(galvo, model, *rows))
    found = f"step {step:g} s, error {error:.1e} of {reported:.1e} reported"
    if not error <= reported:
        raise RuntimeError(found)
    usual = parameters_of(code)
    moved = {name: usual[name] * (1 - MOVE * (k + 1) / len(usual)) for k, name in enumerate(usual)}
    changes = [word for name, value in moved.items() for word in ("--set", f"{name}={value!r}")]
    error = error_of(program, steps, list(moved.values()), own_run(galvo, model, *rows, *changes))
    found += f", {error:.1e} with {len(moved)} parameters changed"
    if not error <= max(MOST_MOVED_ERROR, 10 * reported):
        raise RuntimeError(found)
    return found


def main(galvo: Path, models: list[Path]) -> int:
    failures = 0
    for model in models:
        with tempfile.TemporaryDirectory() as folder:
            try:
                found = check(galvo, model, Path(folder))
            except Refused as refusal:
                found = f"refused: {refusal}"
            except RuntimeError as fault:
                failures += 1
                found = f"FAILED: {fault}"
        print(f"c         {model.name:32} {found}", flush=True)
    return int(failures > 0)
