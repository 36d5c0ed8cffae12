"""Results, as plain values. The extension builds each from its fields in order."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._plot import plot

if TYPE_CHECKING:
    import pandas
    import scipy.signal
    from matplotlib.figure import Figure

Array = NDArray[np.float64]
Cell = TypeVar("Cell")


@dataclass(frozen=True)
class Diagnostic:
    """A message about a model or a run. `line` and `column` count from 1, or are 0."""

    severity: Literal["note", "warning", "error"]
    message: str
    help: str
    file: str
    line: int
    column: int
    _text: str = field(repr=False)

    def __str__(self) -> str:
        return self._text.rstrip()


@dataclass(frozen=True)
class Progress:
    """How far a job has come: which pass it is on, and the fraction of that."""

    pass_: int
    fraction: float


@dataclass(frozen=True)
class Column:
    name: str
    unit: str


@dataclass(frozen=True, eq=False, repr=False)
class _Columns(Mapping[str, Cell]):
    columns: list[Column]
    _numbers: Array
    remarks: list[str]
    """What went wrong in each row of a sweep; empty if no row has a problem."""
    sure: bool
    """False if the result may miss its error target; `diagnostics` says why."""
    diagnostics: list[Diagnostic]

    def _column(self, name: str) -> Array:
        names = list(self)
        if name not in names:
            raise KeyError(f"there is no column {name!r}; there are {', '.join(names)}")
        column: Array = self._numbers[names.index(name)]
        return column

    def __iter__(self) -> Iterator[str]:
        return (column.name for column in self.columns)

    def __len__(self) -> int:
        return len(self.columns)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, _Columns)
            and self.columns == other.columns
            and np.array_equal(self._numbers, other._numbers, equal_nan=True)
        )

    def to_pandas(self) -> pandas.DataFrame:
        """The columns that the CSV would have. Their units are in `attrs["units"]`."""
        import pandas

        frame = pandas.DataFrame(self._numbers.T.copy(), columns=list(self))
        if self.remarks:
            frame["problem"] = self.remarks
        frame.attrs["units"] = {column.name: column.unit for column in self.columns}
        return frame

    def write_csv(self, file: str | os.PathLike[str]) -> None:
        """Replaces the file only once the new one is whole."""
        _core.write_csv(self, os.fsencode(file))


class Table(_Columns[Array]):
    """Arrays by name, each in the unit of its column."""

    def __getitem__(self, name: str) -> Array:
        return self._column(name)

    def __repr__(self) -> str:
        names = ", ".join(f"{c.name} ({c.unit})" if c.unit else c.name for c in self.columns)
        return f"<{type(self).__name__}: {self._numbers.shape[1]} rows of {names}>"

    def plot(self) -> Figure:
        """A new matplotlib figure, with the panels of galvo's own plot."""
        return plot(self)


class Row(_Columns[float]):
    """Numbers by name, each in the unit of its column."""

    def __getitem__(self, name: str) -> float:
        return float(self._column(name)[0])

    def __repr__(self) -> str:
        cells = (
            f"{c.name} = {_core.format_quantity(self[c.name], c.unit, 6)}" for c in self.columns
        )
        return f"<{type(self).__name__}: {', '.join(cells)}>"


@dataclass(frozen=True)
class Structure:
    """What a model is made of: parts by tag, and nodes by domain."""

    parts: dict[str, int]
    nodes: dict[str, int]
    degrees_of_freedom: int
    stores: int
    dependent_stores: list[str]


@dataclass(frozen=True)
class ProbeRange:
    """A probe over the whole run, between the rows too."""

    minimum: float
    maximum: float
    final: float


@dataclass(frozen=True)
class Statistics:
    """The work that the solver has done. The corners of waveforms count as events."""

    steps: int
    events: int
    factorisations: int


@dataclass(frozen=True)
class EnergyBalance:
    """In J. `initial + supplied` equals `final + dissipated`, within the error of the run."""

    initial: float
    supplied: float
    dissipated: float
    final: float


@dataclass(frozen=True, eq=False, repr=False)
class TransientResult(Table):
    """`t`, and a column for each probe."""

    ranges: dict[str, ProbeRange]
    energy: EnergyBalance | None
    error: float | None
    """The estimated error of the worst probe, as a fraction of its peak."""
    method: str
    """The one that ran."""
    statistics: Statistics

    def plot(self, against: str = "") -> Figure:
        """Waveforms, or with `against` the other probes against that one, in matplotlib."""
        return plot(self, against)


@dataclass(frozen=True, eq=False)
class ProbeSpectrum:
    """A probe over one period, in the unit of its column."""

    mean: float
    rms: float
    harmonics: NDArray[np.complex128]
    """The first nine, from the fundamental: A sin(n w t + phi) is A exp(i phi)."""
    thd: float
    """In % of the fundamental, over all harmonics; NaN if there is no fundamental."""


@dataclass(frozen=True, eq=False, repr=False)
class PeriodicResult(TransientResult):
    """One period of the periodic steady state."""

    period: float
    fundamental: float
    """In Hz."""
    autonomous: bool
    """Whether the period is the model's own."""
    multipliers: NDArray[np.complex128]
    """Floquet's, the largest first."""
    stable: bool | None
    spectra: dict[str, ProbeSpectrum]


@dataclass(frozen=True)
class Influence:
    """How a measure depends on a value, which is in the SI `unit`."""

    value: float
    unit: str
    derivative: float
    """In the measure's unit, per `unit`."""
    relative: float
    """In % per %."""


@dataclass(frozen=True)
class MeasureSensitivity:
    value: float
    unit: str
    influences: dict[str, Influence]
    """The one that matters most comes first."""
    differenced: bool
    """Whether they are extrapolated differences, since no linearised equations give them."""


@dataclass(frozen=True)
class SensitivityResult:
    measures: dict[str, MeasureSensitivity]
    sure: bool
    diagnostics: list[Diagnostic]


@dataclass(frozen=True)
class OperatingPoint:
    """The equilibrium that a result belongs to, in SI. `choice` is "any" for a linear model,
    "given" by `about`, "near" the initial values, or "reached" from them."""

    choice: Literal["any", "given", "near", "reached"]
    stable: bool
    values: dict[str, float]
    holding_forces: dict[str, float]
    """By node: the constant force that holds a given point which is no equilibrium by itself."""
    states: dict[str, str]
    """Of each switch, stop, friction and op-amp with rails."""
    _text: str = field(repr=False)

    def __str__(self) -> str:
        return self._text


@dataclass(frozen=True, eq=False, repr=False)
class SteadyResult(Row):
    """A number for each probe."""

    point: OperatingPoint


class MeasureResult(Row):
    """A number for each measure, which is NaN if it has no value."""


@dataclass(frozen=True, eq=False, repr=False)
class AcResult(Table):
    """`f`, and the columns of each response, such as `mag(out)`."""

    point: OperatingPoint
    response_units: dict[str, str]
    """Such as mm/m. A response of one of its unit is 0 dB."""


@dataclass(frozen=True)
class MeasureLimit:
    """One side of a requirement, in the unit of its measure."""

    measure: str
    value: float
    upper: bool


@dataclass(frozen=True, eq=False, repr=False)
class NoiseResult(Table):
    """`f`, and each probe's one-sided density, in its unit per root hertz."""

    point: OperatingPoint


@dataclass(frozen=True)
class PartNoise:
    """`share` is its fraction of the mean square."""

    part: str
    rms: float
    share: float


@dataclass(frozen=True)
class ProbeNoise:
    """Each `rms` is in the unit of `column`. The noisiest of the `parts` comes first."""

    column: Column
    rms: float
    parts: dict[str, PartNoise]


@dataclass(frozen=True)
class NoiseBudget:
    probes: dict[str, ProbeNoise]
    sure: bool
    diagnostics: list[Diagnostic]
    point: OperatingPoint


@dataclass(frozen=True, eq=False, repr=False)
class SweepResult(Table):
    """The `varied` columns, of which the first `grid` are not drawn at random; the measures; and
    `pass` if there are requirements."""

    yields: Array
    """The fraction of the samples that pass, at each point of the grid."""
    varied: int
    grid: int
    limits: list[MeasureLimit]


@dataclass(frozen=True)
class RunResult:
    """What a file asks for, by names such as "tran" and "tran-measures"."""

    tables: dict[str, Table]
    sure: bool
    """False if a result is in doubt or missing; `diagnostics` says why."""
    diagnostics: list[Diagnostic]

    def __getitem__(self, name: str) -> Table:
        return self.tables[name]


@dataclass(frozen=True)
class FittedValue:
    """In SI, with its standard error."""

    name: str
    unit: str
    value: float
    error: float


@dataclass(frozen=True)
class Residual:
    """`relative` is `rms` over that of the data about its mean. `file` counts from 1."""

    column: Column
    rms: float
    relative: float
    file: int
    rows: int


@dataclass(frozen=True, eq=False, repr=False)
class FitResult(Table):
    """`t` or `f`, and then `data(P)` and `fit(P)` for each probe."""

    parameters: dict[str, FittedValue]
    residuals: dict[str, Residual]


@dataclass(frozen=True)
class Mode:
    """One real pole or a complex pair, in rad/s. `frequency` is its size in Hz."""

    pole: complex
    frequency: float
    damping: float
    drift: bool
    energy: dict[str, float]
    """The fraction that each part holds, the most first."""


@dataclass(frozen=True, eq=False)
class Zeros:
    """Of one probe's transfer function, in rad/s. `order` is how many poles it keeps."""

    probe: str
    zeros: NDArray[np.complex128]
    order: int
    responds: bool


@dataclass(frozen=True, eq=False)
class ModeResult:
    poles: NDArray[np.complex128]
    modes: list[Mode]
    zeros: dict[str, Zeros]
    sure: bool
    diagnostics: list[Diagnostic]
    point: OperatingPoint

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each mode."""
        import pandas

        rows = [(mode.pole, mode.frequency, mode.damping, mode.drift) for mode in self.modes]
        return pandas.DataFrame(rows, columns=["pole", "frequency", "damping", "drift"])

    def plot(self) -> Figure:
        """The poles and zeros, in matplotlib."""
        return plot(self)


@dataclass(frozen=True)
class Crossover:
    """`frequency` is in Hz, and `margin` in degrees or dB. With no crossing, it is infinite."""

    frequency: float
    margin: float


@dataclass(frozen=True, eq=False)
class Margins:
    """`phase` and `gain` are the crossings of each kind whose margins are nearest to zero."""

    phase: Crossover
    gain: Crossover
    phase_margins: list[Crossover]
    gain_margins: list[Crossover]
    delay: float
    """In s: the least that, added to the loop, takes its gain L through -1."""
    sensitivity: float
    """The peak of 1 / |1 + L|."""
    stable: bool | None
    """Of the closed loop. None if the model is an open one."""
    nyquist: Table
    """`f`, `re` and `im` of L."""
    sure: bool
    diagnostics: list[Diagnostic]
    point: OperatingPoint

    def plot(self) -> Figure:
        """Nyquist's plot, in matplotlib."""
        return plot(self)


@dataclass(frozen=True, eq=False)
class RootLocus:
    """The roots of 1 + k L(s), in rad/s. Each branch has one for each of the `gains` k."""

    gains: Array
    branches: list[NDArray[np.complex128]]
    zeros: NDArray[np.complex128]
    sure: bool
    diagnostics: list[Diagnostic]

    def plot(self) -> Figure:
        """The branches, in matplotlib."""
        return plot(self)


@dataclass(frozen=True, eq=False)
class StateSpace:
    """x' = a x + b u and y = c x + d u. Each output is in its probe's unit, and the rest in SI."""

    a: Array
    b: Array
    c: Array
    d: Array
    states: list[Column]
    inputs: list[Column]
    outputs: list[Column]
    sure: bool
    diagnostics: list[Diagnostic]
    point: OperatingPoint

    def to_scipy(self) -> scipy.signal.StateSpace[Any, Any, Any]:
        """The same as a `scipy.signal.StateSpace`."""
        import scipy.signal

        return scipy.signal.StateSpace(self.a, self.b, self.c, self.d)


@dataclass(frozen=True, eq=False)
class Joint:
    """`jacobian` is how the point's x, y, z and angle move with this coordinate. One that is
    not `independent` follows from the others, and its `jacobian` and `torque` are zero. `turning`
    is how the point's body turns with it, about x, y and z."""

    name: str
    unit: str
    position: float
    jacobian: Array
    torque: float
    independent: bool
    turning: Array


@dataclass(frozen=True, eq=False)
class KinematicsResult:
    """`point` is x, y, z and the angle about z, which is zero if the body is `spatial` and so
    turns about more than z. `axes` are the body's own, as the frame sees them."""

    point: Array
    joints: dict[str, Joint]
    diagnostics: list[Diagnostic]
    spatial: bool
    axes: tuple[Array, Array, Array]


@dataclass(frozen=True)
class Conversion:
    """`text` is a file, which `parse` reads unless it is C or Modelica. `deviation` is None if it
    was not measured. For C, it is what the `step`, in s, costs."""

    text: str = field(repr=False)
    report: str = field(repr=False)
    deviation: float | None
    sure: bool
    diagnostics: list[Diagnostic]
    step: float | None


@dataclass(frozen=True)
class Fmu:
    """`content` is the file. If it is not `sure`, `deviation` is None."""

    content: bytes = field(repr=False)
    report: str = field(repr=False)
    deviation: float | None
    sure: bool
    diagnostics: list[Diagnostic]

    def save(self, file: str | os.PathLike[str]) -> None:
        """An earlier file is replaced only once the new one is whole."""
        _core.write_bytes(self.content, os.fsencode(file))


@dataclass(frozen=True)
class PartActivity:
    """`activity` is in J. `share` is of all stores and losses; a source or a coupling has none."""

    part: str
    activity: float
    share: float | None


@dataclass(frozen=True)
class ProbeShift:
    """How far a probe of the smaller model moved, as fractions of the original's peak."""

    probe: str
    largest: float
    rms: float


@dataclass(frozen=True)
class ActivityResult:
    """`parts` go from the most active down. With `keep`, `reduced` is a file for `parse`."""

    parts: dict[str, PartActivity]
    reduced: str = field(repr=False)
    removed: dict[str, str]
    """The variable that is now zero where each of those parts stood."""
    shifts: dict[str, ProbeShift]
    sure: bool
    diagnostics: list[Diagnostic]


@dataclass(frozen=True)
class ReportResult:
    html: str = field(repr=False)
    sure: bool
    diagnostics: list[Diagnostic]
