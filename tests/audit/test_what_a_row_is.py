"""What ``head`` and ``audit`` say of a table's structure."""

import numpy as np
import polars as pl
import pytest
from helpers import PENGUINS, codes, row

import statwright as sw

rng = np.random.default_rng(3)
VISITS = pl.DataFrame(
    {
        "patient": np.repeat([*range(1, 30), 9000], 4),
        "visit": np.tile([1, 2, 3, 4], 30),
        "pain": rng.normal(size=30).repeat(4) + rng.normal(0, 0.3, 120),
    }
)
YEARS = pl.DataFrame({"year": range(1950, 2010), "crop": rng.normal(size=60).cumsum()})


@pytest.mark.parametrize("verb", [sw.head, sw.audit])
def test_each_role_is_shown_with_its_evidence(verb):
    found = verb(VISITS)
    unit = row(found, "structure", role="clustered")
    assert (unit["columns"], unit["evident"], unit["count"]) == (("patient",), True, 30)
    assert "one row for each visit" in unit["evidence"]
    assert "What a row is" in str(found)
    assert codes(found) == ["clustered"]
    assert row(verb(YEARS), "structure", role="time_series")["count"] == 60
    assert not verb(PENGUINS).tables["structure"]
    assert not verb(VISITS, structure=False).tables["structure"]


@pytest.mark.parametrize("verb", [sw.head, sw.audit])
def test_a_doubt_is_shown_and_stops_no_pipeline(verb):
    found = verb({"months": rng.integers(1, 90, 80), "left": rng.integers(0, 2, 80)})
    assert not row(found, "structure", role="censored")["evident"]
    assert {finding.severity for finding in found.findings} == {"note"}


def test_a_period_that_is_entered_twice_is_found():
    twice = pl.concat([YEARS, YEARS[10].with_columns(crop=0.5)])
    (finding,) = [f for f in sw.audit(twice).findings if f.code == "duplicate_keys"]
    assert (finding.columns, finding.rows) == (("year",), (61,))
