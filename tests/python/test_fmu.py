"""FMUs, as FMPy and the FMI Library run them."""

import math
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import fmpy
import numpy as np
import pytest
from fmpy.fmi1 import FMICallException
from fmpy.validation import validate_fmu
from scipy.linalg import expm

import galvo

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "tools"))
from exports import fmu as exports  # noqa: E402

both_versions = pytest.mark.parametrize("fmi", [2, 3])
both_kinds = pytest.mark.parametrize("kind", ["CoSimulation", "ModelExchange"])

LOW_PASS = """<voltage-source name="V" nodes="in 0" value="3 V"/>
  <resistor name="R" nodes="in out" value="1 kOhm"/>
  <capacitor name="C" nodes="out 0" value="1 uF" v0="0 V"/>
  <probe name="out" value="v(out)"/><probe name="current" value="i(R)" unit="mA"/>
  <transient stop="5 ms"/>"""


@pytest.fixture
def export(tmp_path):
    def exported(model, inputs=(), **options):
        if isinstance(model, str):
            model = galvo.parse(f"<netlist>{model}</netlist>")
        file = tmp_path / f"{len(list(tmp_path.iterdir()))}.fmu"
        model.export_fmu(inputs, **options).save(file)
        assert validate_fmu(str(file)) == []
        return str(file)

    return exported


def shipped(name):
    return galvo.load(ROOT / "netlists" / name)


def variables(file):
    return {each.name: each for each in fmpy.read_model_description(file).modelVariables}


class Instance:
    """For co-simulation in either version. It keeps what is logged."""

    def __init__(self, file, stop=None, start=0.0, **values):
        description = fmpy.read_model_description(file)
        self.third = description.fmiVersion == "3.0"
        self.known, self.said, self.time = variables(file), [], start

        def log(*words):
            self.said.append(words[-1].decode())

        folder = fmpy.extract(file, f"{file}-{id(self)}")
        self.fmu = fmpy.instantiate_fmu(folder, description, "CoSimulation", False, True, log)
        self.start(stop, **values)

    def start(self, stop=None, **values):
        self.set(**values)
        if self.third:
            self.fmu.enterInitializationMode(startTime=self.time, stopTime=stop)
        else:
            self.fmu.setupExperiment(startTime=self.time, stopTime=stop)
            self.fmu.enterInitializationMode()
        self.fmu.exitInitializationMode()

    def set(self, **values):
        references = [self.known[name].valueReference for name in values]
        (self.fmu.setFloat64 if self.third else self.fmu.setReal)(references, [*values.values()])

    def __getitem__(self, name):
        get = self.fmu.getFloat64 if self.third else self.fmu.getReal
        return get([self.known[name].valueReference])[0]

    def step(self, length):
        self.fmu.doStep(self.time, length)
        self.time += length

    def call(self, verb, *arguments):
        return getattr(self.fmu, f"{verb}FMU{'State' if self.third else 'state'}")(*arguments)

    def saved(self):
        state = self.call("get")
        saved = self.call("serialize", state)
        self.call("free", state)
        return self.time, saved

    def restore(self, saved):
        state = self.call("deserialize" if self.third else "deSerialize", saved[1])
        self.call("set", state)
        self.call("free", state)
        self.time = saved[0]

    def refusal(self, action, *arguments, **values):
        with pytest.raises(FMICallException):
            action(*arguments, **values)
        return self.said[-1]


@pytest.mark.parametrize(
    "name", ["dc-motor.xml", "double-pendulum.xml", "meter-with-stops.xml", "relay-driver.cir"]
)
def test_a_sample_runs_in_both_importers(name):
    assert exports.main(Path(os.environ["GALVO"]), [ROOT / "netlists" / name]) == 0


@both_versions
def test_a_controller_outside_drives_the_motor_and_rolls_back(export, fmi):
    motor = Instance(export(shipped("dc-motor.xml"), ["U", "load"], fmi=fmi), U=0, R=0.7)
    ohms, henries, k, inertia, period = 0.7, 0.423e-3, 93.4e-3, 542e-7, 2e-4
    friction = k * 88.4e-3 / (4900 * math.pi / 30)
    rates = [[-friction, k, 0, -1], [-k, -ohms, 1, 0], [0] * 4, [0] * 4]
    exact_step = expm(np.array(rates) / [[inertia], [henries], [1], [1]] * period)[:2]
    exact, integral = np.zeros(2), 0.0
    for tick in range(400):
        miss, load = 3000 - motor["speed"], 0.3 * (tick >= 150)
        integral += miss * period
        voltage = np.clip(0.02 * miss + 4 * integral, -48, 48)
        if tick % 50 == 25:
            saved = motor.saved()
            motor.set(U=-48, load=2)
            motor.step(7 * period)
            motor.restore(saved)
        motor.set(U=voltage, load=load)
        motor.step(period)
        exact = exact_step @ [*exact, voltage, load]
        assert motor["speed"] == pytest.approx(exact[0] * 30 / math.pi, abs=1e-4)
        assert motor["current"] == pytest.approx(exact[1], abs=1e-6)
    assert motor["speed"] == pytest.approx(3000, rel=1e-3)


@pytest.mark.parametrize(
    "name", ["servo.xml", "line-ladder.xml", "meter-with-stops.xml", "pendulum.xml"]
)
def test_another_instance_goes_on_from_a_state(export, name):
    file = export(shipped(name))
    description = fmpy.read_model_description(file)
    stop = float(description.defaultExperiment.stopTime)
    moved = exports.moved_parameters(description)
    first, second = Instance(file, **moved), Instance(file)
    first.step(0.1237 * stop)
    second.step(0.5 * stop)
    second.restore(first.saved())
    outputs = [each.variable.name for each in description.outputs]
    rows = []
    for _ in range(10):
        for each in (first, second):
            each.step(0.0311 * stop)
            rows.append([each[output] for output in outputs])
    assert exports.error_of(np.array(rows[1::2]), np.array(rows[::2])) < 1e-5


@both_kinds
def test_parameters_decide_the_start_and_the_waveforms(export, kind):
    file = export("""<param name="delay" value="1 s"/><param name="period" value="2 s"/>
        <param name="omega" value="2 * pi / period"/>
        <mass name="M" nodes="a" value="2 kg" x0="0.1 m" v0="0 m/s"/>
        <spring name="K" nodes="a 0" value="2 kg * omega^2"/>
        <force-source name="F" nodes="a" value="pulse(0 N, 3 N, delay, 0, 0, 100 s)"/>
        <probe name="x" value="x(a)"/><transient stop="4 s"/>""")
    assert "omega" not in variables(file) and "K" not in variables(file)
    values = {"delay": 2.51, "period": 0.7, "M": 8, "M.x0": -0.4, "M.v0": 1.5}
    rows = fmpy.simulate_fmu(file, fmi_type=kind, start_values=values, output_interval=0.05)
    t, stiffness = rows["time"], 2 * (2 * math.pi / 0.7) ** 2
    w = math.sqrt(stiffness / 8)
    pushed = 3 / stiffness * (1 - np.cos(w * np.maximum(t - 2.51, 0)))
    exact = -0.4 * np.cos(w * t) + 1.5 / w * np.sin(w * t) + pushed
    assert rows["x"] == pytest.approx(exact, abs=1e-5)


def test_a_steady_start_follows_the_inputs_and_the_parameters(export):
    deck = galvo.parse("divider\nV1 a 0 1\nR1 a b 1k\nR2 b 0 3k\nC1 b 0 1u\n.tran 1u 1m\n.end\n")
    divider = Instance(export(deck, ["V1"]), V1=10, R2=1e3)
    assert divider["v(b)"] == pytest.approx(5)
    divider.set(V1=0)
    divider.step(0.5e-3)
    assert divider["v(b)"] == pytest.approx(5 / math.e)


def test_an_input_has_its_own_value_from_the_first_instant(export):
    file = export(
        """<voltage-source name="V" nodes="in 0" value="9 V"/><ideal-diode name="D" nodes="in a"/>
        <capacitor name="C" nodes="a 0" value="1 uF"/><probe name="peak" value="v(a)"/>""",
        ["V"],
    )
    detector = Instance(file, V=2)
    for given, peak in [(2, 2), (1, 2), (4, 4), (0, 4)]:
        detector.set(V=given)
        assert detector["peak"] == pytest.approx(peak)
        detector.step(0.1)


@both_versions
def test_model_exchange_takes_an_input_and_knows_what_follows_it(export, fmi):
    file = export(LOW_PASS, ["V"], fmi=fmi)
    points = [(0, 1), (2e-3, 1), (2e-3, -4), (5e-3, -4)]
    stairs = np.array(points, dtype=[("time", float), ("V", float)])
    rows = fmpy.simulate_fmu(file, fmi_type="ModelExchange", input=stairs)
    t = rows["time"] * 1e3
    exact = 1 - np.exp(-t) - 5 * (1 - np.exp(-np.maximum(t - 2, 0)))
    assert rows["out"] == pytest.approx(exact, abs=1e-5)
    outputs = fmpy.read_model_description(file).outputs
    follows = {each.variable.name: "V" in [v.name for v in each.dependencies] for each in outputs}
    assert follows == {"out": False, "current": True}


def test_a_model_that_needs_the_rate_of_an_input_is_no_ode(export):
    parts = """<voltage-source name="V" nodes="a 0" value="sin(t / 1 s) * 1 V"/>
        <capacitor name="C" nodes="a 0" value="2 F"/><probe name="i" value="i(C)"/>"""
    assert fmpy.read_model_description(export(parts, ["V"])).modelExchange is None
    rows = fmpy.simulate_fmu(export(parts), fmi_type="ModelExchange")
    assert rows["i"] == pytest.approx(2 * np.cos(rows["time"]), abs=1e-6)


@both_versions
def test_what_it_cannot_do_is_logged_by_name(export, fmi, capfd):
    file = export(
        """<param name="N" value="2"/><param name="knee" value="2"/>
        <param name="width" value="1 s"/>
        <voltage-source name="V" nodes="a 0" value="pulse(0 V, 1 V, 0, 0, 0, width, 2 s)"/>
        <repeat index="k" from="1" to="N"><resistor name="R{k}" nodes="a b" value="1"/></repeat>
        <capacitor name="C" nodes="b 0" value="if(knee > 1, knee, 1) * 1 F"/>
        <inductor name="L" nodes="b 0" value="1 H"/><probe name="v" value="v(b)"/>""",
        fmi=fmi,
    )
    assert variables(file)["N"].variability == "constant"
    foreign = Instance(export(LOW_PASS, fmi=fmi)).saved()
    fmu = Instance(file, stop=1)
    assert "'knee'" in fmu.refusal(fmu.set, knee=3)
    assert "'v'" in fmu.refusal(fmu.set, v=3)
    assert "stop time" in fmu.refusal(fmu.step, 2)
    assert "restore" in fmu.refusal(fmu.fmu.doStep, 0.5, 0.1)
    assert "damaged" in fmu.refusal(fmu.restore, (0, b"x" + fmu.saved()[1]))
    assert "another FMU" in fmu.refusal(fmu.restore, foreign)
    for name, value in [("N", 3), ("knee", 0.5), ("width", 3), ("L", 0), ("L", math.nan)]:
        fmu.fmu.reset()
        assert f"'{name}'" in fmu.refusal(fmu.start, **{name: value})
    assert capfd.readouterr() == ("", "")


def test_after_a_failed_step_it_goes_on_from_a_state(export, capfd):
    file = export(
        """<capacitor name="C" nodes="a 0" value="1" v0="1"/>
        <voltage-source name="G" nodes="g 0" value="0"/>
        <current-source name="I" nodes="a" value="v(g) * v(a)^2 * 1 A/V^3"/>
        <probe name="v" value="v(a)"/>""",
        ["G"],
    )
    fmu = Instance(file, G=1)
    fmu.step(0.5)
    saved = fmu.saved()
    assert "at t = 1 s" in fmu.refusal(fmu.step, 1)
    assert "failed" in fmu.refusal(fmu.step, 0.1)
    fmu.restore(saved)
    fmu.step(0.25)
    assert fmu["v"] == pytest.approx(1 / (1 - 0.75))
    assert capfd.readouterr() == ("", "")


def test_a_value_that_the_trace_cannot_follow_is_a_constant(export, tmp_path):
    (tmp_path / "gain.csv").write_text("x,y\n0,1\n1,1\n2,5\n")
    file = export(f"""<table name="gain" file="{tmp_path}/gain.csv"/>
        <param name="flat" value="0.5"/><param name="steep" value="1.5"/>
        <param name="power" value="2"/><param name="plain" value="3"/>
        <signal name="y" value="plain * gain(flat) * gain(steep) * (t / 1 s)^power"/>""")
    kinds = {name: each.variability for name, each in variables(file).items()}
    assert [kinds[name] for name in ("flat", "steep", "power")] == ["constant"] * 3
    fmu = Instance(file, plain=7)
    fmu.step(0.5)
    assert fmu["y"] == pytest.approx(7 * 1 * 3 * 0.5**2)


def test_a_later_start_is_the_models_zero(export):
    fmu = Instance(export(LOW_PASS), start=100.0)
    fmu.step(1e-3)
    assert fmu["out"] == pytest.approx(3 * (1 - math.exp(-1)))
    assert "start time" in fmu.said[0]


@both_versions
def test_names_stay_text_and_units_have_their_sizes(export, fmi):
    title = 'a <b> & "c" ]]> --> %s #1# µ'
    model = galvo.parse("""<netlist title="a &lt;b> &amp; &quot;c&quot; ]]&gt; --> %s #1# µ">
        <heat-capacity name="C" nodes="a" value="1 J/K" T0="20 degC"/>
        <heat-source name="time" nodes="a"/>
        <probe name="time" value="temperature(a)" unit="degC"/>
        <probe name="a&lt;'b'&amp;" value="t" unit="ms"/></netlist>""")
    file = export(model, fmi=fmi)
    description = fmpy.read_model_description(file)
    assert description.modelName == title
    causalities = {name: each.causality for name, each in variables(file).items()}
    assert causalities["time"] == causalities["a<'b'&"] == "output"
    assert causalities["time.input"] == "input"
    units = {unit.name: unit.baseUnit for unit in description.unitDefinitions}
    celsius, milliseconds = (units[variables(file)[name].unit] for name in ("time", "a<'b'&"))
    assert (celsius.K, celsius.offset, celsius.rad) == (1, 273.15, 0)
    assert (milliseconds.s, milliseconds.m, milliseconds.factor) == (1, 0, 1e-3)
    fmu = Instance(file, **{"time.input": 4, "C.T0": 300})
    fmu.step(1)
    assert fmu["time"] == pytest.approx(300 + 4 - 273.15)


def test_it_needs_only_the_c_runtime_and_shows_only_fmi(export):
    file = export(LOW_PASS)
    folder = Path(fmpy.extract(file, file + "-files"))
    library = folder / "binaries/linux64/galvo_model.so"
    dynamic = subprocess.check_output(["readelf", "--dynamic", library], text=True).splitlines()
    needed = {line.split("[")[1].rstrip("]") for line in dynamic if "(NEEDED)" in line}
    carried = {each.name for each in library.parent.iterdir()}
    assert all(name.startswith(("libc.", "libm.", "ld-")) for name in needed - carried)
    listed = subprocess.check_output(["nm", "-Dj", "--defined-only", library], text=True)
    assert {name[:4] for name in listed.split()} == {"fmi2", "fmi3"}
    with zipfile.ZipFile(file) as archive:
        assert archive.testzip() is None
        entry = archive.read("documentation/licenses/license.txt").decode()
        for name in ("galvo", "sundials", "fmt", "boost", "eigen"):
            assert f"{name}.txt" in entry and archive.read(f"documentation/licenses/{name}.txt")
