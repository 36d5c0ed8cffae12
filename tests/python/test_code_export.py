"""C and Modelica from Python, and a sample of each that is run against galvo's own result."""

import importlib
import os
from pathlib import Path

import pytest

import galvo

ROOT = Path(__file__).parents[2]


def check(kind: str, names: list[str], monkeypatch: pytest.MonkeyPatch) -> int:
    monkeypatch.syspath_prepend(ROOT / "tools")
    models = [ROOT / "netlists" / f"{name}.xml" for name in names]
    return int(importlib.import_module(f"exports.{kind}").main(Path(os.environ["GALVO"]), models))


def test_c_takes_its_options_as_keywords() -> None:
    motor = galvo.load(ROOT / "netlists/dc-motor.xml")
    code = motor.convert("c", name="drive", inputs=["U"], step="50 us", stop=0.01)
    assert code.step == pytest.approx(50e-6)
    assert code.deviation is not None and code.deviation < 1e-5
    assert "int drive_step(drive *self);" in code.text


def test_modelica_takes_its_options_as_keywords() -> None:
    motor = galvo.load(ROOT / "netlists/dc-motor.xml")
    text = motor.convert("modelica", name="Drive", standard_library=True).text
    assert "Modelica.Electrical.Analog.Basic.Resistor R(R = 0.608);" in text
    assert text.endswith("end Drive;\n")
    with pytest.raises(galvo.InputError, match="does not go with"):
        motor.convert("modelica", step=1e-3)


def test_a_sample_of_c_keeps_its_reported_error(
    monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    names = ["quarter-car", "buck", "relay", "servo", "slider-crank", "double-pendulum"]
    assert check("c", names, monkeypatch) == 0
    assert "refused" not in capsys.readouterr().out


@pytest.mark.skipif("OMC" not in os.environ, reason="OMC is the command that starts OpenModelica")
def test_a_sample_of_modelica_runs_in_openmodelica(monkeypatch: pytest.MonkeyPatch) -> None:
    names = ["motor-thermal", "relay-core", "servo", "slider-crank"]
    assert check("modelica", names, monkeypatch) == 0
