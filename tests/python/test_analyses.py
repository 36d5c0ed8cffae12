"""Every analysis, against the closed forms of one series RLC circuit."""

import math

import numpy as np
import pytest
import scipy.signal
from pytest import approx

import galvo

R, L, C = 2.0, 0.5, 0.02
ALPHA, NATURAL = R / (2 * L), 1 / math.sqrt(L * C)
RINGING = math.sqrt(NATURAL**2 - ALPHA**2)


def step_response(t):
    return 1 - np.exp(-ALPHA * t) * (np.cos(RINGING * t) + ALPHA / RINGING * np.sin(RINGING * t))


@pytest.fixture
def rlc():
    return (
        galvo.Builder("RLC")
        .add("voltage-source", name="V", nodes="in 0", value=1)
        .add("resistor", name="R", nodes="in a", value=R)
        .add("inductor", name="L", nodes="a b", value="500 mH")
        .add("capacitor", name="C", nodes="b 0", value=C)
        .add("transient", stop=6)
        .add("probe", name="out", value="v(b)")
        .build()
    )


@pytest.mark.parametrize("options", [{}, {"method": "radau"}, {"formulation": "minimal-flux"}])
def test_simulate(rlc, options):
    run = rlc.simulate("2000 ms", points=np.int64(51), energy_balance=True, **options)
    assert isinstance(run["out"], np.ndarray)
    assert run["t"] == approx(np.linspace(0, 2, 51))
    assert run["out"] == approx(step_response(run["t"]), abs=1e-4)
    assert run.ranges["out"].maximum == approx(step_response(math.pi / RINGING), abs=1e-4)
    assert run.energy.supplied == approx(C * step_response(2), rel=1e-4)


def test_steady_and_check(rlc):
    assert dict(rlc.with_({"V": "3 V"}).steady()) == {"out": approx(3)}
    assert rlc.with_({"V": 4}, probes="v(a)").steady()["v(a)"] == approx(4)
    assert (rlc.check().stores, rlc.check().parts["resistor"]) == (2, 1)


def test_ac(rlc):
    f = galvo.logarithmic_range("100 mHz", 10, 7)
    s = 2j * np.pi * f
    found = rlc.ac(f, impedance="", columns=["re", "im"])
    assert found["re(Z)"] + 1j * found["im(Z)"] == approx(R + s * L + 1 / (s * C))
    assert rlc.ac("10 rad/s")["phase(out)"] == approx([-90])


def test_modes_and_state_space(rlc):
    found = rlc.with_(probes={"current": "i(R)"}).modes("V")
    assert found.modes[0].pole == approx(complex(-ALPHA, RINGING))
    assert found.modes[0].energy == {"L": approx(0.5), "C": approx(0.5)}
    assert found.zeros["current"].zeros == approx([0])
    system = rlc.state_space().to_scipy()
    assert isinstance(system, scipy.signal.StateSpace)
    t, y = scipy.signal.step(system, T=np.linspace(0, 2, 21))
    assert y == approx(step_response(t), abs=1e-9)


def test_measure_sweep_and_seek(rlc):
    over = 100 * math.exp(-math.pi * ALPHA / RINGING)
    assert rlc.measure({"over": "overshoot(out)"}, stop=9)["over"] == approx(over, rel=1e-3)
    swept = rlc.sweep({"z": "damping()"}, vary={"R": np.array([1.0, 4])}, requirements=["z > 0.2"])
    assert swept["z"] == approx([0.1, 0.4])
    assert list(swept["pass"]) == [0, 1]
    drawn = rlc.sweep("damping()", tolerances={"R": "5%"}, samples=30)
    assert drawn["damping()"] == approx(drawn["R"] / 10)
    assert rlc.seek("damping()", vary="R", target=1)["R"] == approx(2 * math.sqrt(L / C), rel=1e-5)


def test_fit_takes_arrays(rlc):
    t = np.linspace(0, 2, 80)
    found = rlc.with_({"R": 3}).fit({"t": t, "out": step_response(t)}, ["R"])
    assert found.parameters["R"].value == approx(R, rel=1e-4)
    assert found["fit(out)"] == approx(found["data(out)"], abs=1e-4)


def test_equations_are_sympy(rlc):
    printed = rlc.transfer()
    numeric = printed["transfer"].subs(printed.values)
    (s,) = numeric.free_symbols
    assert complex(numeric.subs(s, 3j)) == approx(1 / (1 + 3j * R * C - 9 * L * C))
    assert rlc.transfer(limits={"C": 0})["transfer"] == 1
    derived = rlc.equations(format="latex")
    assert {str(each) for each in derived["lagrangian"].free_symbols} >= {"L", "C"}
    assert "\\frac" in derived.text
    assert "<math" in derived._repr_html_()


def test_convert(rlc):
    twin = galvo.parse(rlc.convert("mechanical", analogy="impedance").text)
    assert twin.check().parts["mass"] == 1
    assert twin.modes().modes[0].pole == approx(complex(-ALPHA, RINGING))
    assert ".end" in rlc.convert("spice").text.lower()


def test_kinematics():
    arm = galvo.parse(galvo.example("two-link-arm"))
    pose = arm.kinematics("hand", target={"x": "30 cm", "y": 0.35}, force={"y": -10})
    assert pose.joints["elbow"].position == approx(math.pi / 2)
    assert pose.joints["shoulder"].torque == approx(10 * 0.3)


def test_a_body_in_space():
    gyro = galvo.parse(galvo.example("rate-gyro"))
    pose = gyro.kinematics("gimbal", rotation="x(30 deg)", torque={"x": "2 mN*m"})
    assert pose.spatial
    assert pose.axes[1] == approx([0, math.sqrt(3) / 2, 0.5])
    assert pose.joints["theta"].turning == approx([1, 0, 0])
    assert pose.joints["theta"].torque == approx(-2e-3)
    assert "cos(t*turn_rate)" in str(gyro.jacobian("gimbal", format="json")).replace(
        "turn_rate*t", "t*turn_rate"
    )
    assert "Newton's and Euler's laws" in str(gyro.equations(newton_euler=True))


def test_a_builder_nests():
    section = galvo.Builder().add("resistor", name="R{k}", nodes="a 0", value=12)
    built = galvo.Builder('<"&').add("current-source", name="I", nodes="0 a", value=1)
    built.add("repeat", section, index="k", from_=1, to=4)
    assert built.build(probes="v(a)").steady()["v(a)"] == approx(3)
    assert built.build().title == '<"&'


def test_about_names_the_point_and_the_result_describes_it():
    pendulum = galvo.parse(
        """<netlist><gravity y="-10"/><coordinate name="th" x0="3"/>
        <body name="B" mass="1" x="sin(th)" y="cos(th)"/></netlist>""",
        about={"th": 0},
    )
    with pytest.warns(galvo.GalvoWarning, match="unstable"):
        result = pendulum.modes()
    assert sorted(result.poles.real) == approx([-math.sqrt(10), math.sqrt(10)])
    assert (result.point.choice, result.point.stable) == ("given", False)
    assert result.point.values["x(th)"] == 0


def test_state_equations_have_the_poles_of_the_circuit(rlc):
    printed = rlc.state_equations(numbers=True)
    poles = np.linalg.eigvals(np.array(printed["A"], dtype=float))
    assert sorted(poles.imag) == approx([-RINGING, RINGING])
    assert poles.real == approx([-ALPHA, -ALPHA])
    assert ">1/s<" in rlc.draw("blocks")


def test_the_activity_of_a_resistor_is_its_heat(rlc):
    assert rlc.activity(stop=8).parts["R"].activity == approx(C / 2, rel=1e-3)


def test_noise(rlc):
    k_t = 1.380649e-23 * 77
    model = rlc.with_(probes={"charge": "q(C)"})
    budget = model.noise_budget(temperature="77 K").probes["charge"]
    assert budget.rms / math.sqrt(k_t * C) == approx(1)
    assert budget.parts["R"].share == approx(1)
    result = model.noise([1, 100], input="V", temperature=77)
    assert result["input_noise(charge)"] / math.sqrt(4 * k_t * R) == approx([1, 1])
    assert result.plot().axes[0].get_yscale() == "log"


def test_fit_of_several_data_sets(rlc):
    f = np.linspace(0.5, 3, 12)
    s = 2j * np.pi * f

    def curve(capacitance):
        z = 3 + s * L + 1 / (s * capacitance)
        return {"f": f, "re": z.real, "im": z.imag}

    found = rlc.fit([curve(C), galvo.DataSet(curve(0.05), {"C": 0.05})], ["R"], impedance="V")
    assert found.parameters["R"].value == approx(3)
    assert found.residuals["Z[2]"].relative < 1e-6
