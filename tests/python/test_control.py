import math

import numpy as np
import pytest

import galvo

LOOP = galvo.parse(
    """<netlist>
    <voltage-source name="R" nodes="r 0"/> <voltage-source name="D" nodes="d 0"/>
    <signal name="e" value="v(r) - y"/> <signal name="y" value="v(d) + laplace(e, 4 / (1 + s)^3)"/>
    <probe name="out" value="y"/></netlist>"""
)


def test_three_lags_have_their_textbook_margins() -> None:
    found = LOOP.open_loop("e").margins()
    assert found.gain.margin == pytest.approx(20 * math.log10(2))
    assert found.gain.frequency == pytest.approx(math.sqrt(3) / (2 * math.pi))
    assert found.stable
    s = 2j * math.pi * found.nyquist["f"]
    assert found.nyquist["re"] + 1j * found.nyquist["im"] == pytest.approx(4 / (1 + s) ** 3)
    assert found.plot().axes


def test_a_root_locus_solves_the_loops_equation() -> None:
    locus = LOOP.open_loop("e").root_locus()
    for branch in locus.branches:
        assert (1 + branch) ** 3 == pytest.approx(-4 * locus.gains, rel=1e-8, abs=1e-9)
    assert locus.plot().axes


def test_a_state_space_has_a_column_for_each_input() -> None:
    found = LOOP.state_space(["D", "R"])
    at_rest = found.d - found.c @ np.linalg.solve(found.a, found.b)
    assert at_rest[0] == pytest.approx([0.2, 0.8])
