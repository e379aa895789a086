"""A change of units changes no challenge, even where a square would overflow or vanish."""

import numpy as np
import pytest
from helpers import codes

import statwright as sw

CALLS = {
    "correlate": lambda table: sw.correlate(table, "x", "y"),
    "with gaps": lambda table: sw.correlate(table, "z", "y"),
    "two groups": lambda table: sw.compare(table, "y", by="half"),
    "report": sw.report,
}


def paradox(x_unit, y_unit):
    """y rises with x over all rows, and falls with it in each group."""
    rng = np.random.default_rng(1)
    group = rng.integers(0, 3, 120)
    x = 3 * group + rng.normal(size=120)
    y, z = 6 * group - x + rng.normal(0, 0.5, 120), x + rng.normal(0, 3, 120)
    z[:10] = np.nan
    half = np.where(group + rng.normal(0, 0.6, 120) > 1, "a", "b").tolist()
    labels = {"group": [f"g{code}" for code in group], "half": half}
    return sw.read({"x": x * x_unit, "y": y * y_unit, "z": z * x_unit, **labels})


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize("units", [(1e160, 1e160), (1e-170, 1e-170), (1, 1e-170), (1e160, 1e-170)])
def test_the_findings_are_those_of_ordinary_units(call, units):
    wanted = codes(call(paradox(1, 1)))
    assert "simpson" in wanted
    assert codes(call(paradox(*units))) == wanted


@pytest.mark.parametrize("unit", [1e160, 1e-170])
def test_littles_test_uses_columns_of_any_size(unit):
    plain, scaled = sw.missing(paradox(1, 1)), sw.missing(paradox(unit, unit))
    assert scaled.p_value == pytest.approx(plain.p_value)
    sds = (result.tables["columns"][2]["ml_sd"] for result in (scaled, plain))
    assert next(sds) / unit == pytest.approx(next(sds))


def test_a_gap_within_groups_is_in_the_datas_units():
    def within(unit):
        findings = CALLS["two groups"](paradox(1, unit)).findings
        return next(f.evidence.within for f in findings if f.code == "simpson")

    assert within(1e160) == pytest.approx(within(1) * 1e160)
