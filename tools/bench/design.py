"""The periodic state against settling it, and sensitivities against a plain run."""

import math
import subprocess
from pathlib import Path

import numpy as np
from scipy.linalg import expm

from . import process
from .race import NGSPICE
from .switching import best_seconds

SUPPLY, COIL, RESERVOIR, LOAD = 12, 33e-6, 2.2e-3, 20
PERIOD, CLOSED = 1e-5, 4.1e-6
#: The start rings down by a factor of e in 2 R C. This many periods leave 1e-4 of the supply.
SETTLING_PERIODS = math.ceil(2 * LOAD * RESERVOIR * math.log(1e4) / PERIOD)
VALUES = 20


def netlist(folder: Path, name: str, elements: list[str]) -> Path:
    file = folder / f"{name}.xml"
    file.write_text("\n".join(["<netlist>", *elements, "</netlist>"]))
    return file


def exact_start() -> float:
    """The slow buck's current at the start of a period, by matrix exponentials."""
    rates = np.array([[0, -1 / COIL], [1 / RESERVOIR, -1 / (LOAD * RESERVOIR)]])
    closed, opened = expm(rates * CLOSED), expm(rates * (PERIOD - CLOSED))
    gain = opened @ (np.eye(2) - closed) @ np.array([SUPPLY / LOAD, SUPPLY])
    return float(np.linalg.solve(np.eye(2) - opened @ closed, gain)[0])


def report_periodic(galvo: Path, folder: Path) -> None:
    """ngspice keeps only the last period, and takes its own steps."""
    switches = [
        f'<switch name="S{k}" nodes="{nodes}" on="0" off="1e15" '
        f'closed="pulse({k}, {1 - k}, 0, 0, 0, {CLOSED}, {PERIOD}) > 0.5"/>'
        for k, nodes in enumerate(["in sw", "sw 0"])
    ]
    filtered = [
        f'<voltage-source name="V" nodes="in 0" value="{SUPPLY}"/>',
        f'<inductor name="L" nodes="sw out" value="{COIL}"/>',
        f'<capacitor name="C" nodes="out 0" value="{RESERVOIR}"/>',
        f'<resistor name="R" nodes="out 0" value="{LOAD}"/>',
        '<probe name="i" value="i(L)"/><probe name="out" value="v(out)"/>',
    ]
    stop = SETTLING_PERIODS * PERIOD
    cards = [
        *("slow buck", f"V in 0 {SUPPLY}", f"Vg g 0 PULSE(-1 1 0 1n 1n {CLOSED - 1e-9} {PERIOD})"),
        *("S0 in sw g 0 s", "S1 sw 0 0 g s", ".model s SW(VT=0 RON=1e-6 ROFF=1e12)"),
        *(f"L sw out {COIL}", f"C out 0 {RESERVOIR}", f"R out 0 {LOAD}", ".save v(out) i(L)"),
        *(f".tran {PERIOD} {stop} {stop - PERIOD} uic", ".end"),
    ]
    deck, rows = folder / "slow-buck.cir", folder / "slow-buck.csv"
    deck.write_text("\n".join(cards) + "\n")
    theirs = process.run(NGSPICE, "-n", "-b", "-r", folder / "out.raw", deck)
    model = netlist(folder, "slow-buck", switches + filtered)
    ours = best_seconds(galvo, "periodic", model, "-o", rows)
    error = abs(np.loadtxt(rows, delimiter=",", skiprows=1)[0, 1] / exact_start() - 1)
    ratio = theirs.seconds / ours if theirs.status == 0 else math.nan
    print("| Model | ngspice, settling | `periodic` | Ratio | Error |\n|---|--:|--:|--:|--:|")
    times = f"{theirs.seconds:.2f} s | {1000 * ours:.0f} ms"
    print(f"| slow-buck | {times} | {ratio:.0f} | {error:.0e} |\n", flush=True)


def sections(count: int, start: str, coil: float, reservoir: float, loss: float) -> list[str]:
    """Three values each, from the node `start` to the node `out`."""
    nodes = [start, *(f"n{k}" for k in range(1, count)), "out"]
    return [
        f'<resistor name="R{k}" nodes="{nodes[k]} m{k}" value="{loss}"/>'
        f'<inductor name="L{k}" nodes="m{k} {nodes[k + 1]}" value="{coil / (k + 1)}"/>'
        f'<capacitor name="C{k}" nodes="{nodes[k + 1]} 0" value="{reservoir / (k + 1)}"/>'
        for k in range(count)
    ]


def sensitivity_models() -> dict[str, tuple[list[str], str]]:
    """The elements of each, which have 20 values, and its stop time."""
    load = '<resistor name="R" nodes="out 0" value="5"/>'
    source = '<voltage-source name="V" nodes="in 0" value="{}"/>'
    level = '<param name="level" value="12 V"/>'
    chopper = [
        source.format(12),
        '<switch name="S" nodes="in sw" on="0.05" '
        'closed="pulse(0, 1, 0, 0, 0, 4 us, 10 us) > 0.5"/>',
        '<diode name="D" nodes="0 sw"/>',
    ]
    rectifier = [
        level + source.format("level * sin(2 * pi * 50 Hz * t)"),
        '<diode name="D" nodes="in sw"/>',
    ]
    square = level + source.format("pulse(0 V, level, 0, 1 us, 1 us, 0.5 ms, 1 ms)")
    return {
        "converter": ([*chopper, *sections(6, "sw", 1e-4, 2e-5, 0.05), load], "10.003ms"),
        "rectifier": ([*rectifier, *sections(6, "sw", 2e-2, 2e-3, 0.2), load], "2.003s"),
        "filter": ([square, *sections(6, "in", 1e-4, 2e-5, 0.05), load], "100.3ms"),
    }


def report_sensitivity(galvo: Path, folder: Path) -> None:
    """The plain run takes the same measure, with no options."""
    print(f"| Model | Plain run | {VALUES} sensitivities | Ratio |\n|---|--:|--:|--:|")
    for name, (elements, stop) in sensitivity_models().items():
        model = str(netlist(folder, name, elements))
        options = [model, "--stop", stop, "--measure", "rms(v(out))"]
        shown = subprocess.run([galvo, "sensitivity", *options], capture_output=True, check=True)
        if shown.stdout.count(b'"unit"') != VALUES + 1:
            raise RuntimeError(f"{name} does not give {VALUES} derivatives")
        label = f"{name}, by differences" if b'"differenced": true' in shown.stdout else name
        plain = best_seconds(galvo, "simulate", *options)
        ours = best_seconds(galvo, "sensitivity", *options)
        print(f"| {label} | {1000 * plain:.0f} ms | {1000 * ours:.0f} ms | {ours / plain:.1f} |")
    print(flush=True)
