"""The fast sums against their definitions, written out with loops."""

from math import fsum, log

import numpy as np
import polars as pl
import pytest
from helpers import assert_same_numbers, in_batches

import statwright as sw
from statwright.models.fitting import cox, timeline
from statwright.models.survival import baseline
from statwright.numerics.concordance import rising_pairs
from statwright.numerics.risk_sets import efron_sums


def random_rows(seed, n=70):
    """Few times, so that ties run over several parts; strata; late entry; and tied scores."""
    rng = np.random.default_rng(seed)
    stop = rng.integers(1, 3 + 4 * seed, n)
    columns = {
        "start": rng.integers(0, stop),
        "stop": stop,
        "died": rng.integers(0, 2, n),
        "x": rng.integers(0, 4, n),
        "z": rng.integers(0, 2, n),
        "site": rng.choice(["a", "b", "c"], n, p=[0.6, 0.3, 0.1]),
    }
    return pl.DataFrame(columns)


FORMULA = "Surv(start, stop, died) ~ x + z + strata(site)"


@pytest.mark.parametrize("count", [1, 2, 64, 65, 5000])
@pytest.mark.parametrize("share", [1e-12, 0.3, 1.0])
def test_efrons_sums_are_the_sums_of_their_terms(share, count):
    left = [1 - share + share * k / count for k in range(1, count + 1)]
    wanted = [fsum(map(log, left)), fsum(1 / q for q in left), fsum(q**-2 for q in left)]
    found = efron_sums(np.array([share]), np.array([float(count)]))[:, 0]
    assert found == pytest.approx(wanted, rel=1e-11, abs=1e-11)


@pytest.mark.parametrize("seed", range(5))
def test_rising_pairs_are_counted_as_one_by_one(seed):
    rng = np.random.default_rng(seed)
    codes, (earlier, later) = rng.integers(0, 3**seed, 50), rng.integers(-2, 5, (2, 50)) * 1.0
    wanted = sum(earlier[i] * later[j] for j in range(50) for i in range(j) if codes[i] < codes[j])
    assert rising_pairs(codes, earlier, later) == wanted


@pytest.mark.parametrize("seed", range(3))
def test_the_likelihood_and_the_concordance_are_as_defined_wherever_the_rows_lie(seed):
    rows = random_rows(seed)
    fit = sw.regress(in_batches(rows, 9, room=4000), FORMULA, challenge=False, cluster="site")
    start, stop, died, x, z, site = (column.to_numpy() for column in rows)
    eta = x * fit.coefficients[0] + z * fit.coefficients[1]
    height, signs = eta @ died, []
    for where, time in set(zip(site[died == 1], stop[died == 1], strict=True)):
        at_risk = (site == where) & (start < time) & (time <= stop)
        tied = at_risk & (stop == time) & (died == 1)
        shares = np.arange(tied.sum()) / tied.sum()
        height -= np.log(np.exp(eta[at_risk]).sum() - shares * np.exp(eta[tied]).sum()).sum()
        signs += np.sign(eta[tied, None] - eta[at_risk & ~tied]).ravel().tolist()
    assert fit.log_likelihood == pytest.approx(height)
    assert fit.concordance == pytest.approx((1 + np.mean(signs)) / 2)
    assert_same_numbers(fit, sw.regress(rows, FORMULA, challenge=False, cluster="site"), 1e-8)


def test_a_long_table_is_cut_and_warmed_to_the_same_fit(monkeypatch):
    rows = random_rows(3, 600)
    whole = sw.regress(rows, FORMULA, challenge=False)
    monkeypatch.setattr(timeline, "_STRETCH_CELLS", 1000)
    monkeypatch.setattr(cox, "_WARM_ROWS", 100)
    assert_same_numbers(sw.regress(rows, FORMULA, challenge=False), whole, 1e-8)


def test_curves_are_tested_in_a_sample_that_lacks_a_rare_level(monkeypatch):
    monkeypatch.setattr(cox, "_EVENTS_FOR_CURVES", 300)
    rng = np.random.default_rng(6)
    x, z = rng.lognormal(0, 0.5, (2, 3000))
    rows = {"t": rng.exponential(np.exp(-x - 2 * np.log(z))), "died": np.ones(3000), "x": x, "z": z}
    rows["g"] = ["rare"] * 2 + ["usual"] * 2998
    checks = sw.regress(rows, "Surv(t, died) ~ x + z + g", challenge=False).tables["checks"]
    assert [(one["term"], one["flagged"]) for one in checks[:2]] == [("x", False), ("z", True)]


def test_a_thinned_baseline_is_within_its_stated_error(monkeypatch):
    rng = np.random.default_rng(1)
    rows = {"t": rng.exponential(size=8000), "died": np.ones(8000), "x": rng.normal(size=8000)}

    def hazard():
        fit = sw.regress(rows, "Surv(t, died) ~ x", challenge=False)
        (row,) = fit.predict({"x": [0]}, times=[0.1, 1, 4]).tables["predictions"]
        return len(fit.model.baseline.times), [-log(row[f"survival_{t}"]) for t in (0.1, 1, 4)]

    n_exact, exact = hazard()
    monkeypatch.setattr(baseline, "MOST_EXACT", 100)
    n_thinned, thinned = hazard()
    assert n_thinned < 0.7 * n_exact
    assert thinned == pytest.approx(exact, rel=baseline.FINENESS * 1.001)


def test_the_events_needed_are_schoenfelds():
    # (1.959964 + 1.281552)² × 3² / 2 / log(0.6)² = 181.2, and 182 / 0.4 / 3 = 151.7.
    plan = sw.power.survival(hazard_ratio=0.6, power=0.9, ratio=2, event_share=0.4)
    assert (plan.n_events, plan.n_second_group, plan.n_total) == (182, 304, 456)
    detectable = sw.power.survival(n=182, power=0.9, ratio=2).hazard_ratio
    assert detectable == pytest.approx(1 / 0.6, rel=2e-3)
