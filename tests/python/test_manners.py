"""How the module gets on with Python: errors, warnings, threads, Ctrl-C and other libraries."""

import os
import pickle
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import matplotlib.pyplot as plt
import numpy as np
import pandas
import pytest

import galvo

METER = galvo.parse(galvo.example("darsonval"))
TANK = galvo.parse(galvo.example("lc-tank"))
ENDLESS = {
    "simulate": lambda **more: TANK.simulate(1e5, **more),
    "sweep": lambda **more: TANK.sweep("max(v(C))", vary={"C": "1u:2u:9"}, stop=1e5, **more),
}


def test_an_error_has_the_text_of_the_command_line(tmp_path):
    file = tmp_path / "slip é.xml"
    file.write_text('<netlist>\n<capacitor name="C" nodes="a 0" value="1 uH"/>\n</netlist>')
    with pytest.raises(galvo.InputError) as raised:
        galvo.load(file)
    told = subprocess.run([os.environ["GALVO"], "check", file], capture_output=True, text=True)
    assert str(raised.value) == told.stderr.rstrip()
    assert (raised.value.diagnostics[0].file, raised.value.diagnostics[0].line) == (str(file), 2)
    assert pickle.loads(pickle.dumps(raised.value)).diagnostics == raised.value.diagnostics


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: METER.simulate("3 V"), galvo.InputError, "stop"),
        (lambda: METER.simulate(float("nan")), galvo.InputError, "stop"),
        (lambda: METER.simulate(method="rk4"), galvo.InputError, "'radau'"),
        (lambda: METER.simulate(points=-1), TypeError, "points"),
        (lambda: METER.measure("max(deflection)", stpo=1), TypeError, "stpo"),
        (lambda: METER.simulate()["deflexion"], KeyError, "deflection"),
        (lambda: METER.seek("damping()", vary="Rc"), galvo.InputError, "target"),
        (lambda: METER.seek("damping()", vary="Rc", target=1), galvo.SolverError, "Rc"),
        (lambda: METER.steady().write_csv("/no/such/x.csv"), galvo.OutputError, "such"),
        (lambda: galvo.Builder().add("a b"), galvo.InputError, "one word"),
        (lambda: galvo.load(os.fsdecode(b"\xff.xml")), galvo.InputError, "xml"),
    ],
)
def test_mistakes_are_named(call, kind, words):
    with pytest.raises(kind, match=words):
        call()


def test_a_doubt_is_a_warning_at_the_callers_line():
    with pytest.warns(galvo.GalvoWarning, match="settled") as caught:
        result = METER.measure(["overshoot(deflection)", "max(deflection)"], stop=1)
    assert not result.sure
    assert caught[0].filename == __file__


@pytest.mark.parametrize("job", ENDLESS)
def test_other_threads_run_and_ctrl_c_stops_a_job(job):
    # The signal can be sent only if the job has let go of the interpreter.
    started = threading.Event()
    sender = threading.Timer(0.3, lambda: started.wait() and os.kill(os.getpid(), signal.SIGINT))
    sender.start()
    with pytest.raises(KeyboardInterrupt):
        started.set()
        ENDLESS[job]()
    sender.join()


@pytest.mark.parametrize("job", ENDLESS)
def test_a_callback_cancels_or_raises(job):
    with pytest.raises(galvo.Cancelled):
        ENDLESS[job](progress=lambda progress: progress.fraction < 0)
    with pytest.raises(ZeroDivisionError):
        ENDLESS[job](progress=lambda progress: 1 / 0)


def test_threads_share_a_model():
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda _: METER.simulate(), range(8)))
    assert all(run == runs[0] for run in runs)


def test_results_go_to_pandas_csv_and_pickle(tmp_path):
    run = METER.simulate()
    frame = run.to_pandas()
    assert frame.attrs["units"] == {"t": "s", "deflection": "deg", "voltage": "mV"}
    assert np.array_equal(frame["deflection"], run["deflection"])
    run.write_csv(tmp_path / "x.csv")
    assert pandas.read_csv(tmp_path / "x.csv", float_precision="round_trip").equals(frame)
    assert pickle.loads(pickle.dumps(run)) == run
    assert len(METER.modes().to_pandas()) == 1


def test_results_go_to_matplotlib():
    run = METER.with_(probes={"$\\x$": "x(coil)", "_rate": "v(coil)"}).simulate()
    top, bottom = run.plot().axes
    assert np.array_equal(top.lines[0].get_ydata(), run["$\\x$"])
    assert (bottom.get_xlabel(), bottom.get_ylabel()) == ("time (s)", "_rate (rad/s)")
    assert np.array_equal(run.plot(against="_rate").axes[0].lines[0].get_xdata(), run["_rate"])
    assert METER.ac().plot().axes[0].get_xscale() == "log"
    assert len(METER.modes().plot().axes[0].lines[0].get_xdata()) == 2
    assert METER.sweep("damping()", tolerances={"J": "5%"}, samples=20).plot().axes[0].patches
    for number in plt.get_fignums():
        plt.figure(number).canvas.draw()
    plt.close("all")


def test_a_model_shows_its_schematic_unless_it_is_huge():
    assert METER._repr_svg_().startswith("<svg")
    assert METER.draw("bondgraph", format="png").startswith(b"\x89PNG")
    assert galvo.parse(galvo.example("line"), {"N": 10_000})._repr_svg_() is None


def test_it_is_typed():
    assert (files("galvo") / "py.typed").is_file()
    stub = (files("galvo") / "_core.pyi").read_text()
    assert all(f" {name}" in stub for name in dir(galvo._core) if not name.startswith("_"))
