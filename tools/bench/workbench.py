"""How soon the workbench redraws under a slider, and under a drag."""

import subprocess
from pathlib import Path


def report(galvo: Path) -> None:
    """The page's packages are beside the program, in its build folder."""
    run = Path(__file__).resolve().parents[2] / "tests" / "workbench" / "run"
    subprocess.run([run, galvo.parent / "page", galvo.resolve(), "benchmark.js"], check=True)
