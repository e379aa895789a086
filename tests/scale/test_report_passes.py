"""How many jobs a report would be on a cluster, for tables of several kinds."""

import numpy as np
import polars as pl
import pytest
from helpers import Apart, assert_same, in_parts

import statwright as sw
from scale import sales
from statwright.core.budget import Budget

N = 3000


def gappy(values, rng):
    return pl.Series(values).scatter(np.flatnonzero(rng.random(N) < 0.05), None)


def wide(rng):
    """Forty linked numbers, a third of them with gaps, two categories and three keys."""
    shared = rng.normal(size=N)
    numbers = {f"x{at}": rng.lognormal(at % 4 * shared / 4) for at in range(40)}
    return {
        **{name: gappy(x, rng) if name[-1] in "147" else x for name, x in numbers.items()},
        "kind": np.where(shared + rng.normal(size=N) > 0, "plain", "fancy"),
        "shelf": rng.choice([*"abcdefgh"], N),
        **{f"{name}_id": [f"{name}{at}" for at in rng.permutation(N)] for name in "abc"},
    }


def ledger(rng):
    quantity, price, region = 1 + rng.poisson(3, N), rng.lognormal(3, 0.6, N), rng.integers(0, 6, N)
    return {
        "order_id": [f"o{at:05}" for at in range(N)],
        "date": pl.Series(np.sort(rng.integers(18_000, 18_500, N))).cast(pl.Date),
        "customer_id": [f"c{at}" for at in rng.integers(0, N // 6, N)],
        "region": [f"r{at}" for at in region],
        "quantity": quantity,
        "price": price.round(2),
        "amount": (quantity * price * (1 + region / 5)).round(2),
        "discount": gappy(rng.random(N), rng),
    }


def panel(rng):
    firm, year = np.divmod(np.arange(N), 20)
    size = rng.normal(size=N)[firm]
    capital = 10 + size + rng.normal(size=N)
    return {
        "firm": [f"f{at}" for at in firm],
        "year": 2000 + year,
        "sector": [f"s{at % 5}" for at in firm],
        "capital": capital,
        "revenue": 50 + 5 * capital + 3 * size + year / 2 + rng.normal(size=N),
    }


def trial(rng):
    patient, visit = np.divmod(np.arange(N), 6)
    own = rng.normal(size=N)[patient]
    return {
        "patient_id": patient,
        "visit": visit + 1,
        "treatment": np.where(patient % 2, "drug", "placebo"),
        "weight": gappy(70 + 8 * own + rng.normal(size=N), rng),
        "score": 50 + 4 * own + 2 * (patient % 2) + rng.normal(size=N),
    }


def hourly(rng):
    hour, level = np.arange(N), rng.normal(size=N).cumsum()
    return {
        "time": pl.Series(np.datetime64("2020-01-01", "ms") + hour * 3_600_000),
        "load": 100 + level + 5 * np.sin(hour * np.pi / 12) + rng.normal(size=N),
        "temp": level / 3 + rng.normal(size=N),
    }


@pytest.mark.parametrize("made", [lambda _: sales(), wide, ledger, panel, trial, hourly])
def test_a_report_takes_under_twenty_passes(made):
    table = sw.read(pl.DataFrame(made(np.random.default_rng(3))))
    budget = Budget(1 << 30, 1, cells=4 * N, block=N // 2, short=N // 5, room=1 << 24)
    parted = in_parts(table, cluster := Apart(budget, abreast=1024), N // 2)
    cluster.passes = 0
    found = sw.report(parted)
    assert cluster.passes < 20
    assert_same(found.to_dict(), sw.report(table).to_dict())
