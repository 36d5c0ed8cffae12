"""A co-simulation step of the DC motor, beside OpenModelica's FMU of the same equations."""

import math
import os
import shlex
import subprocess
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from scipy.linalg import expm

from .workload import Array

HERE = Path(__file__).parent
OMC = shlex.split(os.environ.get("OMC", "omc"))

#: Those of netlists/dc-motor.xml.
R, L, K, J = 0.608, 0.423e-3, 93.4e-3, 542e-7
B = K * 88.4e-3 / (4900 * math.pi / 30)
MOTOR = f"""model Motor
  input Real U;
  output Real speed;
  output Real current(start = 0, fixed = true);
  Real w(start = 0, fixed = true);
equation
  {L} * der(current) = U - {R} * current - {K} * w;
  {J} * der(w) = {K} * current - {B} * w;
  speed = w * {30 / math.pi};
end Motor;"""

#: A controller at 10 kHz, whose voltage is new at every step.
PERIOD = 1e-4
VOLTAGES = 48 * np.sin(2 * np.pi * 25 * PERIOD * np.arange(1, 2001))
#: What galvo promises, as a share of each output's peak.
ERROR = 1e-4


def exact() -> Array:
    rates = np.array([[-B / J, K / J, 0], [-K / L, -R / L, 1 / L], [0, 0, 0]])
    step, state, rows = expm(rates * PERIOD)[:2], np.zeros(2), []
    for voltage in VOLTAGES:
        state = step @ [*state, voltage]
        rows.append(state * [30 / math.pi, 1])
    return np.array(rows)


def openmodelica_fmu(solver: str, folder: Path) -> Path:
    folder = folder / solver
    folder.mkdir()
    (folder / "Motor.mo").write_text(MOTOR)
    (folder / "make.mos").write_text(
        f'loadFile("Motor.mo"); setCommandLineOptions("--fmiFlags=s:{solver}");'
        'buildModelFMU(Motor, version="2.0", fmuType="cs"); getErrorString();'
    )
    subprocess.run([*OMC, "make.mos"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return folder / "Motor.fmu"


def drive(driver: Path, fmu: Path, steps: int = 1) -> tuple[float, float]:
    """The seconds that a period takes, and the error."""
    folder = fmu.with_suffix("")
    with zipfile.ZipFile(fmu) as archive:
        archive.extractall(folder)
    description = ElementTree.parse(folder / "modelDescription.xml").getroot()
    known = {each.get("name"): each.attrib for each in description.iter("ScalarVariable")}
    identifier = next(description.iter("CoSimulation")).attrib["modelIdentifier"]
    command = [
        *(driver, folder / f"binaries/linux64/{identifier}.so", description.attrib["guid"]),
        (folder / "resources").as_uri(),
        *(known[name]["valueReference"] for name in ("U", "speed", "current")),
        *(PERIOD, steps),
    ]
    inputs = "\n".join(f"{voltage:.17g}" for voltage in VOLTAGES)
    printed = subprocess.check_output([str(word) for word in command], input=inputs, text=True)
    table, wanted = np.loadtxt(printed.splitlines()[-len(VOLTAGES) - 1 :]), exact()
    error = (np.abs(table[1:] - wanted) / np.abs(wanted).max(axis=0)).max()
    return table[0, 0] / len(VOLTAGES), float(error)


def report(galvo: Path, folder: Path) -> None:
    driver, fmu = folder / "step_fmu", folder / "motor.fmu"
    subprocess.run(["cc", "-O2", "-o", driver, HERE / "step_fmu.c", "-ldl"], check=True)
    model = HERE.parents[1] / "netlists/dc-motor.xml"
    command = [galvo, "convert", model, "--to", "fmu", "--inputs", "U", "-o", fmu]
    subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)
    euler, cvode = (openmodelica_fmu(solver, folder) for solver in ("euler", "cvode"))
    ours = drive(driver, fmu)
    rows = {"galvo": ours, "OpenModelica, Euler": drive(driver, euler)}
    # The error of Euler's method goes as its step.
    steps = math.ceil(rows["OpenModelica, Euler"][1] / ERROR)
    rows[f"OpenModelica, Euler in {steps} parts"] = drive(driver, euler, steps)
    rows["OpenModelica, CVODE"] = drive(driver, cvode)
    print("| FMU | A step | Error | Ratio |\n|---|--:|--:|--:|")
    for name, (seconds, error) in rows.items():
        print(f"| {name} | {1e6 * seconds:.2f} µs | {error:.0e} | {seconds / ours[0]:.1f} |")
    print()
