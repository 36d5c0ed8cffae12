"""A model, and all that can be asked of it."""

from __future__ import annotations

import math
import os
import pathlib
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Literal, TypeVar, Unpack, overload

from . import _core
from . import _results as results
from ._arguments import (
    Expressions,
    Format,
    Formulation,
    MeasureOptions,
    ProgressCallback,
    Quantity,
    Start,
    Values,
    as_text,
    by_axis,
    checked,
    named,
    pairs,
)
from ._data import DataSet, saved
from ._errors import InputError, warn
from ._printout import Printout

if TYPE_CHECKING:
    from ._data import Data

Result = TypeVar("Result")
Diagram = Literal["schematic", "bondgraph", "blocks"]


def _warned(result: Result) -> Result:
    warn(getattr(result, "diagnostics", ()), getattr(result, "sure", True))
    return result


def _limits(limits: Mapping[str, float] | None) -> list[tuple[str, bool]]:
    if any(value not in (0, math.inf) for value in (limits or {}).values()):
        raise InputError("a limit must be 0 or math.inf")
    return [(name, value != 0) for name, value in (limits or {}).items()]


class Model:
    """A netlist that has been read and checked. It never changes, and threads may share it.

    Get one from `load`, `parse` or `Builder.build`.
    """

    def __init__(self, core: _core.Model) -> None:
        self._core = core
        warn(self.diagnostics)

    @property
    def title(self) -> str:
        return self._core.title()

    @property
    def diagnostics(self) -> list[results.Diagnostic]:
        """The warnings and notes from reading it."""
        return self._core.diagnostics()

    @property
    def probes(self) -> list[str]:
        return self._core.probes()

    @property
    def files(self) -> list[pathlib.Path]:
        """Every file that was read for it."""
        return [pathlib.Path(os.fsdecode(file)) for file in self._core.files()]

    def __repr__(self) -> str:
        return f"<Model {self.title!r} with probes {', '.join(self.probes)}>"

    def _repr_svg_(self) -> str | None:
        try:
            return self.draw()
        except InputError:
            return None

    def with_(
        self,
        set: Values | None = None,
        *,
        probes: Expressions | None = None,
        about: Values | None = None,
    ) -> Model:
        """The same netlist with more values set, other probes, or more coordinates fixed."""
        return Model(
            _core.revise(self._core, set=pairs(set), probes=named(probes), about=pairs(about))
        )

    def check(self) -> results.Structure:
        """What it is made of. Raises `InputError` if it has no unique solution."""
        return _core.check(self._core)

    def simulate(
        self,
        stop: Quantity | None = None,
        *,
        points: int | None = None,
        start: Start | None = None,
        rtol: float | None = None,
        method: Literal["auto", "ida", "radau", "euler", "symplectic-euler"] = "auto",
        step: Quantity | None = None,
        energy_balance: bool = False,
        formulation: Formulation = "mixed",
        first_row: Quantity | None = None,
        progress: ProgressCallback | None = None,
    ) -> results.TransientResult:
        """Waveforms, each within 1e-4 of its peak. What is not given comes from the netlist.
        `first_row` is the time from which they are kept."""
        return _warned(
            _core.simulate(
                self._core,
                stop=stop,
                points=points,
                start=start,
                rtol=rtol,
                method=method,
                step=step,
                energy_balance=energy_balance,
                first_row=first_row,
                formulation=formulation,
                progress=progress,
            )
        )

    def periodic(
        self,
        period: Quantity | None = None,
        *,
        points: int | None = None,
        start: Start | None = None,
        progress: ProgressCallback | None = None,
    ) -> results.PeriodicResult:
        """One period of the periodic steady state. The period comes from the sources, or is found,
        unless it is given."""
        return _warned(
            _core.periodic(self._core, period=period, points=points, start=start, progress=progress)
        )

    def steady(self, *, progress: ProgressCallback | None = None) -> results.SteadyResult:
        """The operating point or static equilibrium that the initial values lead to."""
        return _warned(_core.steady(self._core, progress=progress))

    def ac(
        self,
        frequencies: Iterable[Quantity] | Quantity | None = None,
        *,
        input: str = "",
        impedance: str | None = None,
        columns: Iterable[Literal["mag", "db", "phase", "re", "im", "delay"]] = (),
        progress: ProgressCallback | None = None,
    ) -> results.AcResult:
        """The probes' response to the source `input`, or the `impedance` that a source sees."""
        return _warned(
            _core.ac(
                self._core,
                frequencies=frequencies,
                input=input,
                impedance=impedance,
                columns=columns,
                progress=progress,
            )
        )

    def noise(
        self,
        frequencies: Iterable[Quantity] | Quantity | None = None,
        *,
        input: str | None = None,
        temperature: Quantity | None = None,
        by_part: bool = False,
        progress: ProgressCallback | None = None,
    ) -> results.NoiseResult:
        """The density of each probe's noise; with `input`, also referred to that source."""
        return _warned(
            _core.noise(
                self._core,
                frequencies=frequencies,
                input=input,
                temperature=temperature,
                by_part=by_part,
                progress=progress,
            )
        )

    def noise_budget(
        self,
        from_: Quantity = 0,
        to: Quantity | None = None,
        *,
        input: str | None = None,
        temperature: Quantity | None = None,
        progress: ProgressCallback | None = None,
    ) -> results.NoiseBudget:
        """Each probe's rms noise in a band, and each part's share. If the two ends are equal, it
        is of the density there."""
        return _warned(
            _core.noise_budget(
                self._core,
                from_=from_,
                to=to,
                input=input,
                temperature=temperature,
                progress=progress,
            )
        )

    def modes(
        self, input: str | None = None, *, progress: ProgressCallback | None = None
    ) -> results.ModeResult:
        """The poles, and with `input` the zeros. An empty name stands for the only source."""
        return _warned(_core.modes(self._core, input=input, progress=progress))

    def state_space(
        self, input: str | Sequence[str] = "", *, progress: ProgressCallback | None = None
    ) -> results.StateSpace:
        """The least state space from one source or several to the probes, at the steady state."""
        names = input if isinstance(input, str) else ",".join(input)
        return _warned(_core.state_space(self._core, input=names, progress=progress))

    def open_loop(self, at: str) -> Model:
        """The same netlist with a test signal at a named signal or a controlled source. Its one
        probe, `loop`, is the gain round the loop. The steady state is that of the closed loop."""
        return Model(_core.revise(self._core, loop=at))

    def margins(
        self, input: str = "", *, progress: ProgressCallback | None = None
    ) -> results.Margins:
        """Of the loop's gain that is the one probe, as after `open_loop`."""
        return _warned(_core.margins(self._core, input=input, progress=progress))

    def root_locus(
        self, input: str = "", *, progress: ProgressCallback | None = None
    ) -> results.RootLocus:
        """The closed loop's poles as that gain is multiplied by a factor from 0 upward."""
        return _warned(_core.root_locus(self._core, input=input, progress=progress))

    def run(self, *, seed: int = 1, progress: ProgressCallback | None = None) -> results.RunResult:
        """Every analysis and measure that the file itself asks for, at each value that it steps."""
        return _warned(_core.run(self._core, seed=seed, progress=progress))

    def measure(
        self, measures: Expressions, **options: Unpack[MeasureOptions]
    ) -> results.MeasureResult:
        """Numbers such as "overshoot(out)", from the continuous solution."""
        return _warned(_core.measure(self._core, measures=named(measures), **checked(options)))

    def sweep(
        self,
        measures: Expressions = (),
        *,
        vary: Mapping[str, Iterable[Quantity] | str] | None = None,
        tolerances: Mapping[str, str] | None = None,
        samples: int = 1000,
        seed: int = 1,
        worst_case: bool = False,
        requirements: Iterable[str] = (),
        threads: int = 0,
        **options: Unpack[MeasureOptions],
    ) -> results.SweepResult:
        """Measures over a grid of values, each a list or "FROM:TO:POINTS", and over random draws
        within tolerances such as "5%", or with `worst_case` at the extremes within those."""
        grid = {
            name: values if isinstance(values, str) else ",".join(map(as_text, values))
            for name, values in (vary or {}).items()
        }
        return _warned(
            _core.sweep(
                self._core,
                measures=named(measures),
                vary=pairs(grid),
                tolerances=pairs(tolerances),
                samples=samples,
                seed=seed,
                worst_case=worst_case,
                requirements=requirements,
                threads=threads,
                **checked(options),
            )
        )

    def sensitivity(
        self,
        measures: Expressions = (),
        *,
        of: Iterable[str] = (),
        **options: Unpack[MeasureOptions],
    ) -> results.SensitivityResult:
        """The derivative of each measure by each value that `of` names, or else by all."""
        return _warned(
            _core.sensitivity(self._core, measures=named(measures), of=of, **checked(options))
        )

    def seek(
        self,
        measure: str = "",
        *,
        vary: str | Iterable[str] | Mapping[str, tuple[Quantity, Quantity] | None],
        between: tuple[Quantity, Quantity] | None = None,
        target: Quantity | None = None,
        goal: Literal["target", "least", "greatest"] = "target",
        targets: Values | None = None,
        requirements: Iterable[str] = (),
        measures: Expressions | None = None,
        threads: int = 0,
        **options: Unpack[MeasureOptions],
    ) -> results.MeasureResult:
        """The values at which the measure meets its target, or is least or greatest, while other
        measures meet their `targets` and `requirements`. A mapping gives each value its range."""
        if measure and (target is None) == (goal == "target"):
            raise InputError('give either a target, or the goal "least" or "greatest"')
        if not isinstance(vary, Mapping):
            vary = dict.fromkeys([vary] if isinstance(vary, str) else vary, between)
        ranges = [(name, ":".join(map(as_text, ends or ()))) for name, ends in vary.items()]
        if not ranges:
            raise InputError("name at least one value to vary")
        return _warned(
            _core.seek(
                self._core,
                measure=measure,
                vary=ranges[0],
                also_vary=ranges[1:],
                target=None if target is None else as_text(target),
                goal=goal,
                targets=pairs(targets),
                requirements=requirements,
                measures=named(measures),
                threads=threads,
                **checked(options),
            )
        )

    def fit(
        self,
        data: Data | DataSet | Sequence[Data | DataSet],
        free: Iterable[str],
        *,
        columns: Mapping[str, str | int] | None = None,
        impedance: str | None = None,
        from_: Quantity | None = None,
        to: Quantity | None = None,
        zero: Quantity = 0,
        start: Start | None = None,
        threads: int = 0,
        progress: ProgressCallback | None = None,
    ) -> results.FitResult:
        """The `free` values that best follow the data: a file, columns titled as a file's, or a
        list of those, each of which may be a `DataSet`."""
        sets = data if isinstance(data, Sequence) and not isinstance(data, str) else [data]
        if not sets:
            raise InputError("no data is given")
        with tempfile.TemporaryDirectory() as folder:
            files = [
                saved(each, pathlib.Path(folder, f"data{k + 1}.csv")) for k, each in enumerate(sets)
            ]
            (file, with_, own), *more = files
            return _warned(
                _core.fit(
                    self._core,
                    data=file,
                    with_=with_,
                    more=[(path, values, pairs(columns) + picks) for path, values, picks in more],
                    free=free,
                    columns=pairs(columns) + own,
                    impedance=impedance,
                    from_=from_,
                    to=to,
                    zero=zero,
                    start=start,
                    threads=threads,
                    progress=progress,
                )
            )

    def kinematics(
        self,
        point: str,
        *,
        target: Values | None = None,
        force: Values | None = None,
        independent: Iterable[str] = (),
        rotation: str = "",
        torque: Values | None = None,
    ) -> results.KinematicsResult:
        """A mechanism as seen from one body. The keys are any of x, y, z and angle. Where
        coordinates are tied together, the first written are `independent` unless others are named.
        `rotation` is an attitude to reach, such as "z(30 deg) x(10 deg)".
        """
        return _warned(
            _core.kinematics(
                self._core,
                point=point,
                target=by_axis(target, None),
                force=by_axis(force, 0),
                independent=independent,
                rotation=rotation,
                torque=by_axis(torque, 0),
            )
        )

    def jacobian(
        self,
        point: str,
        *,
        independent: Iterable[str] = (),
        format: Format = "text",
        numbers: bool = False,
        keep: Iterable[str] = (),
        expand: bool = False,
    ) -> Printout:
        """The place of a body and its Jacobian, in symbols."""
        write = partial(
            _core.jacobian,
            self._core,
            point=point,
            independent=independent if isinstance(independent, str) else list(independent),
            numbers=numbers,
            keep=keep if isinstance(keep, str) else list(keep),
            expand=expand,
        )
        return Printout(lambda format: write(format=format), format)

    def equations(
        self,
        *,
        formulation: Formulation | None = None,
        steps: bool = False,
        hamilton: bool = False,
        linearise: bool = False,
        half_derivative: Literal["position", "current", "voltage"] | None = None,
        ode: str | None = None,
        newton_euler: bool = False,
        format: Format = "text",
        numbers: bool = False,
        keep: Iterable[str] = (),
        expand: bool = False,
        limits: Mapping[str, float] | None = None,
    ) -> Printout:
        """The derivation of the equations of motion. Each of the `limits` is 0 or infinite."""
        write = partial(
            _core.equations,
            self._core,
            formulation=formulation,
            steps=steps,
            hamilton=hamilton,
            linearise=linearise,
            half_derivative=half_derivative,
            ode=ode,
            newton_euler=newton_euler,
            numbers=numbers,
            keep=keep if isinstance(keep, str) else list(keep),
            expand=expand,
            limits=_limits(limits),
        )
        return Printout(lambda format: write(format=format), format)

    def state_equations(
        self,
        *,
        steps: bool = False,
        port_hamiltonian: bool = False,
        format: Format = "text",
        numbers: bool = False,
        keep: Iterable[str] = (),
        expand: bool = False,
    ) -> Printout:
        """The state equations in the momenta and displacements of the model's bond graph."""
        write = partial(
            _core.state_equations,
            self._core,
            steps=steps,
            port_hamiltonian=port_hamiltonian,
            numbers=numbers,
            keep=keep if isinstance(keep, str) else list(keep),
            expand=expand,
        )
        return Printout(lambda format: write(format=format), format)

    def transfer(
        self,
        input: str = "",
        *,
        impedance: str | None = None,
        format: Format = "text",
        numbers: bool = False,
        keep: Iterable[str] = (),
        expand: bool = False,
        limits: Mapping[str, float] | None = None,
    ) -> Printout:
        """The transfer function from a source to each probe, or the `impedance` that a source
        sees, in SI."""
        write = partial(
            _core.transfer,
            self._core,
            input=input,
            impedance=impedance,
            numbers=numbers,
            keep=keep if isinstance(keep, str) else list(keep),
            expand=expand,
            limits=_limits(limits),
        )
        return Printout(lambda format: write(format=format), format)

    def convert(
        self,
        to: Literal[
            "electrical",
            "mechanical",
            "fluid",
            "dual",
            "bondgraph",
            "netlist",
            "spice",
            "subckt",
            "c",
            "modelica",
        ],
        *,
        analogy: Literal["impedance", "mobility"] = "impedance",
        rotational: bool = False,
        reflect: bool = False,
        impedance_scale: float | None = None,
        frequency_scale: float | None = None,
        fix: Values | None = None,
        pins: Iterable[str] = (),
        name: str | None = None,
        inputs: Iterable[str] = (),
        step: Quantity | None = None,
        stop: Quantity | None = None,
        standard_library: bool = False,
        progress: ProgressCallback | None = None,
    ) -> results.Conversion:
        """Converts the model, and checks the result against it."""
        return _warned(
            _core.convert(
                self._core,
                to=to,
                analogy=analogy,
                rotational=rotational,
                reflect=reflect,
                impedance_scale=impedance_scale,
                frequency_scale=frequency_scale,
                fix=pairs(fix),
                pins=pins,
                name=name,
                inputs=inputs,
                step=step,
                stop=stop,
                standard_library=standard_library,
                progress=progress,
            )
        )

    def export_fmu(
        self,
        inputs: Iterable[str] = (),
        *,
        fmi: Literal[2, 3] = 2,
        stop: Quantity | None = None,
        progress: ProgressCallback | None = None,
    ) -> results.Fmu:
        """An FMU whose inputs are these sources, and whose outputs are the probes."""
        return _warned(
            _core.export_fmu(self._core, inputs=inputs, fmi=fmi, stop=stop, progress=progress)
        )

    def activity(
        self,
        stop: Quantity | None = None,
        *,
        start: Start | None = None,
        keep: Quantity | None = None,
        progress: ProgressCallback | None = None,
    ) -> results.ActivityResult:
        """The integral of the magnitude of each part's power. With `keep`, such as 0.99, also the
        smaller model that has that share of it."""
        return _warned(
            _core.activity(self._core, stop=stop, start=start, keep=keep, progress=progress)
        )

    @overload
    def draw(
        self,
        diagram: Diagram = ...,
        *,
        format: Literal["svg", "dot", "tikz"] = ...,
        numbered: bool = ...,
        open: bool = ...,
        symbols: bool = ...,
    ) -> str: ...
    @overload
    def draw(
        self,
        diagram: Diagram = ...,
        *,
        format: Literal["png", "pdf"],
        numbered: bool = ...,
        open: bool = ...,
        symbols: bool = ...,
    ) -> bytes: ...
    def draw(
        self,
        diagram: Diagram = "schematic",
        *,
        format: str = "svg",
        numbered: bool = False,
        open: bool = False,
        symbols: bool = False,
    ) -> str | bytes:
        """The content of a file. Instances and repeats may be `open`. A bond graph may be
        `numbered`, and a schematic may show its values as `symbols`."""
        content = _core.draw(
            self._core,
            diagram=diagram,
            format=format,
            numbered=numbered,
            open=open,
            symbols=symbols,
        )
        return content if format in ("png", "pdf") else content.decode()

    def report(
        self,
        *,
        stop: Quantity | None = None,
        input: str = "",
        progress: ProgressCallback | None = None,
    ) -> results.ReportResult:
        """One web page with all that galvo can say of the model."""
        return _warned(_core.report(self._core, stop=stop, input=input, progress=progress))
