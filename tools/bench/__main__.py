"""Prints the tables of docs/performance.md."""

import argparse
import math
import subprocess
import tempfile
from pathlib import Path

from . import converters, design, fmu_step, lattices, scale, switching, workbench
from .race import NGSPICE, Race, Result

WORKLOADS = {
    "ladder": lattices.ladder,
    "rc-ladder": lattices.rc_ladder,
    "ring-down": lattices.ring_down,
    "varactors": lattices.varactors,
    "grid": lattices.grid,
    "mass-spring": lattices.mass_spring,
    "rectifier": converters.rectifier,
    "buck": converters.buck,
    "square-wave": lattices.square_wave,
    "pulsed-grid": lattices.pulsed_grid,
}


def seconds(result: Result) -> str:
    if math.isinf(result.seconds):
        return "-"
    return f"{result.seconds:.2f} s" if result.seconds >= 1 else f"{1000 * result.seconds:.0f} ms"


def lead(ours: Result, theirs: Result) -> str:
    ratio = theirs.seconds / ours.seconds
    return f"{ratio:.{0 if ratio >= 10 else 1}f}" if 0 < ratio < math.inf else "-"


def report(galvo: Path, names: list[str], error: float, folder: Path) -> None:
    version = subprocess.run([NGSPICE, "--version"], capture_output=True, text=True, check=True)
    print("| Workload | ngspice | No options | Ratio | Error | `ida` | Ratio | `radau` | Ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    for name in names:
        workload = WORKLOADS[name]()
        # The older solver takes hours over the large grid.
        has_peer = name != "grid" or "KLU" in version.stdout
        if name == "grid":
            workload.deck.append(".options klu")
        race = Race(galvo, workload, folder)
        theirs = race.best_ngspice(error) if has_peer else Result()
        plain = race.run_galvo(repeats=5)
        tuned = (race.best_galvo(method, error) for method in ("ida", "radau"))
        cells = [f"{seconds(ours)} | {lead(ours, theirs)}" for ours in (plain, *tuned)]
        cells.insert(1, f"{plain.error:.0e}")
        print(f"| {name} | {seconds(theirs)} | {' | '.join(cells)} |", flush=True)
    print()


def main() -> None:
    known = [*switching.DECKS, *WORKLOADS, "periodic", "sensitivity", "fmu", "scale", "workbench"]
    parser = argparse.ArgumentParser(prog="tools/benchmark", description=__doc__)
    parser.add_argument("--galvo", type=Path, required=True, help="the program to time")
    parser.add_argument("--error", type=float, default=1e-3, help="that tuned runs must meet")
    parser.add_argument("names", nargs="*", help=f"of {', '.join(known)}; by default, all")
    options = parser.parse_args()
    names = options.names or known
    if unknown := set(names) - set(known):
        parser.error(f"there is no workload {unknown.pop()}; there are {', '.join(known)}")
    with tempfile.TemporaryDirectory() as folder:
        for name, decks in switching.DECKS.items():
            if name in names:
                switching.report(options.galvo, decks, Path(folder))
        if races := [name for name in names if name in WORKLOADS]:
            report(options.galvo, races, options.error, Path(folder))
        if "periodic" in names:
            design.report_periodic(options.galvo, Path(folder))
        if "sensitivity" in names:
            design.report_sensitivity(options.galvo, Path(folder))
        if "fmu" in names:
            fmu_step.report(options.galvo, Path(folder))
        if "scale" in names:
            scale.report(options.galvo, Path(folder))
        if "workbench" in names:
            workbench.report(options.galvo)


if __name__ == "__main__":
    main()
