"""Draws galvo's figures with matplotlib."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import _core

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from ._results import AcResult, TransientResult

STYLES: dict[str, dict[str, Any]] = {
    "line": {},
    "dotted line": {"marker": "o", "markersize": 4},
    "dot": {"linestyle": "", "marker": "."},
    "cross": {"linestyle": "", "marker": "x"},
    "ring": {"linestyle": "", "marker": "o", "fillstyle": "none"},
}


def _literal(text: str) -> str:
    """matplotlib would take what stands between dollar signs for mathematics."""
    return text.replace("$", r"\$")


def _title(name: str, unit: str) -> str:
    return _literal(f"{name} ({unit})" if name and unit else name + unit)


def _curves(axes: Axes, curves: list[Any], layers: list[tuple[int, bool]]) -> list[Any]:
    """Draws them from the back to the front, and gives their handles in their own order."""
    depths = {index: (2 + depth / 100, pale) for depth, (index, pale) in enumerate(layers)}
    handles: list[Any] = []
    for index, (_, points, mark, colour, size) in enumerate(curves):
        depth, pale = depths[index]
        if mark == "area":
            handles += axes.fill(*points, color=colour, alpha=0.4)
        else:
            style = {"markersize": 6 * size, "alpha": 0.45 if pale else 1} | STYLES[mark]
            handles += axes.plot(*points, color=colour, zorder=depth, **style)
    return handles


def _annotate(axes: Axes, notes: list[Any], levels: list[Any]) -> None:
    for count, (x, y, text, colour) in enumerate(notes):
        below = sum(note[:2] == (x, y) for note in notes[:count])
        offset = (6, 6 + 10 * below)
        axes.annotate(_literal(text), (x, y), offset, textcoords="offset points", color=colour)
    for value, of_x, text in levels:
        (axes.axvline if of_x else axes.axhline)(value, color="black", linestyle="--")
        if of_x:
            place = axes.get_xaxis_transform()
            axes.text(value, 0.98, _literal(text), transform=place, rotation=90, va="top")
        else:
            axes.text(0.01, value, _literal(text), transform=axes.get_yaxis_transform())


def overlay(
    results: Mapping[str, TransientResult] | Mapping[str, AcResult], against: str = ""
) -> Figure:
    """Results with the same probes, one over another, each under its key."""
    return plot(dict(results.items()), against)


def plot(result: object, against: str = "") -> Figure:
    import matplotlib.pyplot

    panels = _core.panels(result, against)
    shared = all(x == panels[0][0] and not plane for x, _, _, plane, *_ in panels)
    figure, rows = matplotlib.pyplot.subplots(
        len(panels),
        sharex=shared,
        squeeze=False,
        layout="constrained",
        figsize=(7, 1.5 + (2 if shared else 3) * len(panels)),
    )
    for axes, (x, y, curves, _, layers, notes, levels) in zip(rows[:, 0], panels, strict=True):
        handles = _curves(axes, curves, layers)
        _annotate(axes, notes, levels)
        axes.set(xlabel=_title(*x[:2]), xscale="log" if x[2] else "linear")
        axes.set(ylabel=_title(*y[:2]), yscale="log" if y[2] else "linear")
        axes.grid(alpha=0.3)
        if shared:
            axes.label_outer()
        names = [curve[0] for curve in curves]
        if names not in ([""], [y[0]]):
            axes.legend(handles, map(_literal, names))
    return figure
