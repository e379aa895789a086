"""Awkward tables in parts. Expected values come from SciPy, Polars or how the table was made."""

import numpy as np
import polars as pl
import pytest
from helpers import assert_same, codes, in_batches, row
from scipy import stats

import statwright as sw
from statwright.analysis.audit import checks

N = 1200


def parted(data, counts_in=None):
    return in_batches(sw.read(data, counts_in=counts_in), 150, room=8000)


def finding(result, code):
    (found,) = [f for f in result.findings if f.code == code]
    return found


def test_kendall_is_exact_while_the_distinct_pairs_fit():
    rng = np.random.default_rng(1)
    x = rng.integers(0, 9, N)
    y = x + rng.integers(0, 9, N)
    found = sw.correlate(parted({"x": x, "y": y}), "x", "y", method="kendall", challenge=False)
    wanted = stats.kendalltau(x, y)
    assert (found.estimate, found.p_value) == pytest.approx((wanted.statistic, wanted.pvalue))
    assert "sampled" not in codes(found)


def test_kendall_names_its_sample_and_widens_its_interval():
    rng = np.random.default_rng(2)
    x = rng.normal(size=N)
    data = {"x": x, "y": x + rng.normal(size=N)}

    def tau(table, **options):
        return sw.correlate(table, "x", "y", method="kendall", challenge=False, **options)

    found = tau(parted(data))
    assert found.n == N
    assert 100 < found.n_sampled == finding(found, "sampled").count <= 125
    assert f"random sample of {found.n_sampled} rows" in found.conclusion
    reach = np.arctanh(found.conf_high) - np.arctanh(found.estimate)
    assert reach == pytest.approx(1.959964 * np.sqrt(0.437 / (found.n_sampled - 4)))  # Fieller
    assert tau(in_batches(data, 77, room=8000)).estimate == found.estimate
    table, true = parted(data), stats.kendalltau(*data.values()).statistic
    draws = [tau(table, seed=seed) for seed in range(40)]
    assert len({draw.estimate for draw in draws}) > 30
    assert sum(draw.conf_low < true < draw.conf_high for draw in draws) >= 36


def test_text_by_group():
    rng = np.random.default_rng(3)
    notes = [f"call number {i} again" for i in rng.integers(0, 2 * N, N)]
    data = pl.DataFrame({"note": notes, "g": rng.choice(["a", "b", "c"], N)})
    found = sw.describe(parted(data), "note", by="g")
    for (group,), own in data.group_by("g"):
        got, modes = row(found, "columns", group=group), own["note"].mode()
        assert (got["type"], got["n"]) == ("text", len(own))
        assert got["n_distinct"] == own["note"].n_unique()
        assert (got["mode"], got["n_tied_modes"]) == (modes.min(), len(modes))


def test_repeated_records_and_keys_in_other_parts():
    rng = np.random.default_rng(4)
    data = pl.DataFrame({"case_id": [f"c{i}" for i in range(N)], "x": rng.normal(size=N)})
    data = pl.concat([data, data[[700] * 9], data[[3]].with_columns(x=pl.lit(0.5)), data[[2]]])
    found = sw.audit(parted(data))
    copies, clashes = finding(found, "duplicate_rows"), finding(found, "duplicate_keys")
    assert (copies.count, copies.rows) == (10, tuple(range(N + 1, N + 6)))
    assert (clashes.count, clashes.rows) == (1, (N + 10,))
    assert f"row {N + 10} repeats row 4" in clashes.message


@pytest.mark.parametrize("n_values", [3, 700])
def test_a_check_counts_every_failure_and_lists_the_first(n_values, monkeypatch):
    monkeypatch.setattr(checks, "MOST_LISTED", 20)
    data = {"k": np.arange(N) % n_values + 0.5}
    limits, unique = sw.audit(parted(data), range={"k": (0, 1)}, unique="k").tables["checks"]
    assert limits["n_failed"] == np.sum(data["k"] > 1)
    assert limits["rows"] == tuple(np.flatnonzero(data["k"] > 1)[:20] + 1)
    assert unique["n_failed"] == N - n_values
    assert unique["rows"] == tuple(range(n_values + 1, n_values + 21))


def test_values_apart_in_long_tallies():
    rng = np.random.default_rng(5)
    columns = {
        "row": np.arange(1, N + 1),
        "height": rng.normal(170, 9, N) / np.where(np.arange(N) % 3, 1, 100),
        "pressure": np.where(np.arange(N) % 40, rng.normal(120, 10, N), 0),
        "level": np.append([-90.5, 80.25], rng.normal(size=N - 2)),
    }
    found = sw.audit(parted(columns | {"twice": 2 * columns["height"] + 1}), *columns, "twice")
    by_column = {(f.code, *f.columns): f.count for f in found.findings}
    assert by_column["unit_mixup", "height"] == N // 3
    assert by_column["suspect_code", "pressure"] == N // 40
    assert by_column["outliers", "level"] == 2
    assert {("identifier", "row"), ("redundant", "height", "twice")} <= by_column.keys()


def test_a_wide_table_with_more_patterns_of_gaps_than_fit():
    rng = np.random.default_rng(6)
    values = rng.normal(size=(24, 600))
    values[rng.random(values.shape) < 0.2] = np.nan
    data = pl.DataFrame({f"x{i}": v for i, v in enumerate(values)}, nan_to_null=True)
    found = sw.report(in_batches(data, 200, room=4000))
    patterns, counts = np.unique(np.isnan(values).T, axis=0, return_counts=True)
    assert found.n_complete_rows == len(data.drop_nulls())
    assert found.tables["missing_patterns"][0]["count"] == counts[patterns.any(axis=1)].max()
    assert_same(found.to_dict(), sw.report(data).to_dict())


def test_a_table_of_counts_with_timestamps():
    rng = np.random.default_rng(7)
    seconds = np.sort(rng.choice(10**8, N, replace=False))
    data = pl.DataFrame(
        {
            "at": pl.Series(seconds * 10**6).cast(pl.Datetime("us")),
            "x": np.append(seconds[1:] / 1e7 + rng.normal(size=N - 1), 1e6),
            "g": rng.choice([f"shop {i}" for i in range(30)], N),
            "cases": np.append(rng.integers(0, 6, N - 1), 2),
        }
    )
    table, whole = parted(data, "cases"), sw.read(data, counts_in="cases")
    for verb in (sw.report, sw.audit, lambda t: sw.describe(t, by="g", frequencies=True)):
        assert_same(verb(table).to_dict(), verb(whole).to_dict())
    examples = sw.audit(table).tables["examples"]
    assert {"rank": 1, "row": N, "column": "x", "value": "1000000"} in map(dict, examples)
