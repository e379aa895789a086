"""The same answers wherever a table is held. Each ``cases_*`` module lists its verbs in CASES.

A case is a name and a function of a table like ``sales()`` and a folder for its files. It returns
a result, or plain nested values such as the rows of a file that it wrote.
"""

from functools import cache

import numpy as np
import polars as pl

N_ROWS, PART_ROWS = 3000, 400
# Less than one whole column, so that a verb which gathers one is refused.
ROOM = 16_000


@cache
def sales():
    """Continuous, heavily tied and wild numbers with gaps, labels, a date, a key and free text."""
    rng = np.random.default_rng(11)
    n = N_ROWS
    region = rng.choice(["east", "north", "south", "west"], n, p=[0.4, 0.3, 0.2, 0.1])
    member = rng.choice(["no", "yes"], n)
    visits = rng.poisson(3, n)
    before = rng.normal(50, 10, n)
    spend = 20 + 0.8 * before + 2 * visits + 5 * (member == "yes") + rng.normal(0, 8, n)
    wild = np.where(rng.random(n) < 0.6, 0.0, rng.lognormal(2, 1, n))
    wild[[5, 1700, 2999]] = 1e12, -3e9, 7e10
    chance = 1 / (1 + np.exp(-(before - 50) / 10))

    def gappy(values, share):
        return pl.Series(values).scatter(np.flatnonzero(rng.random(n) < share), None)

    return pl.DataFrame(
        {
            "order_id": [f"o{i:05}" for i in range(n)],
            "spend": gappy(spend, 0.03),
            "before": before,
            "after": gappy((before + rng.normal(0.5, 4, n)).round(1), 0.05),
            "visits": visits,
            "refund": wild,
            "region": gappy(region, 0.02),
            "member": member,
            "bought": np.where(rng.random(n) < chance, "yes", "no"),
            "chance": chance,
            "day": pl.Series(rng.integers(19_000, 20_500, n)).cast(pl.Date),
            "remark": [f"call number {i} again" for i in rng.integers(0, 4 * n, n)],
        }
    )
