"""A deck's own analyses."""

import pytest

import galvo


def test_run_gives_each_table_by_name() -> None:
    deck = "divider\nV1 a 0 4\nR1 a b 1k\nR2 b 0 3k\n.op\n.tf v(b) V1\n.print op v(b)\n"
    result = galvo.parse(deck).run()
    assert result.sure
    assert result["op"]["v(b)"][0] == pytest.approx(3)
    assert result["tf"]["output_resistance"][0] == pytest.approx(750)
