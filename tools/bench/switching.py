"""Converters, rectifiers and transistor stages, as decks that both programs run with no options."""

import statistics
from pathlib import Path

from . import process
from .race import NGSPICE

DECKS = {
    "switching": Path(__file__).parent / "decks",
    "transistors": Path(__file__).parent / "transistors",
}


def best_seconds(*command: str | Path) -> float:
    """Of five runs. A failure takes for ever."""
    costs = [process.run(*command) for _ in range(5)]
    return min(cost.seconds for cost in costs) if costs[0].status == 0 else float("inf")


def report(galvo: Path, decks: Path, folder: Path) -> None:
    print("| Deck | ngspice | galvo | Ratio |\n|---|--:|--:|--:|")
    ratios = []
    for deck in sorted(decks.glob("*.cir")):
        theirs = best_seconds(NGSPICE, "-n", "-b", "-r", folder / "out.raw", deck)
        ours = best_seconds(galvo, "simulate", deck, "-o", folder / "out.csv")
        ratios.append(theirs / ours)
        print(
            f"| {deck.stem} | {1000 * theirs:.0f} ms | {1000 * ours:.0f} ms | {ratios[-1]:.2f} |",
            flush=True,
        )
    print(f"| Median | | | {statistics.median(ratios):.2f} |\n")
