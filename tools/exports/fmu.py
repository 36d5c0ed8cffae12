"""Has FMPy validate and run each model's FMUs, and the FMI Library run them too."""

import ctypes
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import fmpy
import numpy as np
from fmpy.validation import validate_fmu
from numpy.typing import NDArray

Array = NDArray[np.float64]

#: As a share of each probe's peak.
MOST_ERROR = 1e-3
#: A probe that is only rounding is measured by this share of the largest.
LEAST_SHARE = 1e-9
#: A prime number of steps, so that few rows fall on events.
STEPS = 101
#: Each parameter is moved by up to this share, and no two by the same.
MOVE = 0.02
#: A level of the FMI Library's messages.
ONLY_ERRORS = 2


def export(galvo: Path, model: Path, file: Path, *options: str) -> Path:
    command = [galvo, "convert", model, "--to", "fmu", "-o", file, *options]
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return file


def own_run(
    galvo: Path, model: Path, stop: float, values: Mapping[str, float], folder: Path
) -> Array:
    """A column for each probe."""
    rows = folder / "own.csv"
    command = [str(galvo), "simulate", str(model), "--points", str(STEPS + 1), "-o", str(rows)]
    command += ["--stop", repr(stop)]
    for name, value in values.items():
        command += ["--set", f"{name.removesuffix('.parameter')}={value!r}"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return np.loadtxt(rows, delimiter=",", skiprows=1, ndmin=2)[:, 1:]


def error_of(found: Array, wanted: Array) -> float:
    peaks = np.abs(wanted).max(axis=0)
    sizes = np.maximum(peaks, max(LEAST_SHARE * peaks.max(), sys.float_info.min))
    return float((np.abs(found - wanted) / sizes).max())


def run_in_fmpy(file: Path, times: Array, **options: Any) -> Array:
    """Where an event falls on a row, that has the later value."""
    step = times[-1] / (len(times) - 1)
    rows = fmpy.simulate_fmu(str(file), stop_time=times[-1], output_interval=step, **options)
    table = np.array(rows.tolist())
    picked = np.searchsorted(table[:, 0], times + 1e-9 * step) - 1
    if not np.allclose(table[picked, 0], times, rtol=1e-9, atol=0):
        raise RuntimeError("FMPy has left out a row")
    return np.asarray(table[picked, 1:])


def run_in_fmilib(file: Path, times: Array) -> Array:
    """By co-simulation, in the version of FMI that the file has."""
    library = ctypes.CDLL(str(Path(sys.prefix) / "lib" / "libfmilib_shared.so"))
    pointer, real, count = ctypes.c_void_p, ctypes.c_double, ctypes.c_size_t

    def make(name: str, *arguments: object) -> ctypes.c_void_p:
        getattr(library, name).restype = pointer
        if not (made := getattr(library, name)(*arguments)):
            raise RuntimeError(f"{name} has failed")
        return pointer(made)

    def call(name: str, *arguments: object) -> None:
        if getattr(library, prefix + name)(fmu, *arguments) != 0:
            raise RuntimeError(f"{prefix}{name} has failed")

    variables = fmpy.read_model_description(str(file)).modelVariables
    outputs = [each.valueReference for each in variables if each.causality == "output"]
    references, values = (ctypes.c_uint32 * len(outputs))(*outputs), (real * len(outputs))()
    rows = []
    with tempfile.TemporaryDirectory(prefix="a 100% odd name ") as folder:
        callbacks = make("jm_get_default_callbacks")
        (pointer * 6).from_address(callbacks.value or 0)[5] = ONLY_ERRORS  # after five functions
        context = make("fmi_import_allocate_context", callbacks)
        third = library.fmi_import_get_fmi_version(context, bytes(file), folder.encode()) == 3
        prefix = "fmi3_import_" if third else "fmi2_import_"
        fmu = make(prefix + "parse_xml", context, folder.encode(), None)
        if third:
            call("create_dllfmu", 4, None, None)
            call("instantiate_co_simulation", b"one", None, 0, 0, 0, 0, None, count(0), None)
            call("enter_initialization_mode", 0, real(0), real(0), 0, real(0))
        else:
            call("create_dllfmu", 2, None)
            call("instantiate", b"one", 1, None, 0)
            call("setup_experiment", 0, real(0), real(0), 0, real(0))
            call("enter_initialization_mode")
        call("exit_initialization_mode")
        answers = [ctypes.byref(real()) for _ in range(4 if third else 0)]
        size = count(len(outputs))
        for start, end in zip([0, *times], times, strict=False):
            if end > start:
                call("do_step", real(start), real(end - start), 1, *answers)
            if third:
                call("get_float64", references, size, values, size)
            else:
                call("get_real", references, size, values)
            rows.append(list(values))
        call("terminate")
        for name in ("free_instance", "destroy_dllfmu", "free"):
            getattr(library, prefix + name)(fmu)
        library.fmi_import_free_context(context)
    return np.array(rows)


def moved_parameters(description: Any) -> dict[str, float]:
    """Each a little nearer zero, unless that is out of its range."""
    parameters = [each for each in description.modelVariables if each.causality == "parameter"]
    values = {}
    for k, each in enumerate(parameters):
        value = float(each.start) * (1 - MOVE * (k + 1) / len(parameters))
        if float(each.min or "-inf") <= value <= float(each.max or "inf"):
            values[each.name] = value
    return values


def try_model(galvo: Path, model: Path, folder: Path) -> dict[str, float]:
    """The error of each way to run it."""
    files = {fmi: export(galvo, model, folder / f"{fmi}.fmu", "--fmi", fmi) for fmi in "23"}
    description = fmpy.read_model_description(str(files["2"]))
    # Its multiples are exact, as rounding can leave FMPy's model exchange in an endless loop.
    step = float(np.float32(float(description.defaultExperiment.stopTime) / STEPS))
    times = step * np.arange(STEPS + 1)
    wanted = own_run(galvo, model, STEPS * step, {}, folder)
    errors = {}
    for fmi, file in files.items():
        if problems := validate_fmu(str(file)):
            raise RuntimeError("\n".join(problems))
        errors[f"FMI {fmi}"] = error_of(run_in_fmpy(file, times, fmi_type="CoSimulation"), wanted)
        errors[f"fmilib {fmi}"] = error_of(run_in_fmilib(file, times), wanted)
        if description.modelExchange:
            found = run_in_fmpy(file, times, fmi_type="ModelExchange")
            errors[f"exchange {fmi}"] = error_of(found, wanted)
    if values := moved_parameters(description):
        wanted = own_run(galvo, model, STEPS * step, values, folder)
        found = run_in_fmpy(files["2"], times, fmi_type="CoSimulation", start_values=values)
        errors[f"{len(values)} parameters"] = error_of(found, wanted)
    return errors


def main(galvo: Path, models: list[Path]) -> int:
    failures = 0
    for model in models:
        try:
            with tempfile.TemporaryDirectory() as folder:
                errors = try_model(galvo, model, Path(folder))
            passed = all(error <= MOST_ERROR for error in errors.values())
            said = ", ".join(f"{way} {error:.0e}" for way, error in errors.items())
        except Exception as error:  # FMPy raises nothing narrower
            passed, said = False, str(error)
        failures += not passed
        print(f"{'ok' if passed else 'FAILED':6} fmu {model.name}: {said}", flush=True)
    return int(failures > 0)
