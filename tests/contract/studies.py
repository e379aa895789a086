"""Tables like the contract's example, in which the groups and the numbers plainly differ."""

import numpy as np
import polars as pl

N = 60


def study(seed, *, turned=False, tied=False):
    """If ``turned``, x and u run the other way. A ``tied`` one has whole numbers and other labels.

    The seed also deals out the labels, so that the highest group is not always the first.
    """
    rng = np.random.default_rng(seed)
    g, h, visit = rng.permutation(N) % 2, rng.permutation(N) % 3, np.arange(N) % 3
    x = rng.normal(0, 1.2, N) + 2.5 * g + 1.4 * h + 0.9 * visit + np.linspace(0, 2.5, N) - 4.8
    y = 11 + 0.6 * x + g + rng.normal(0, 0.9, N)
    z = np.exp(rng.normal(1.8, 0.35, N) + 0.5 * g)
    u = (rng.random(N) < 0.08 + 0.55 * g + 0.15 * h) != turned
    numbers = {"x": 10 + (-x if turned else x), "y": y, "z": z}
    frame = pl.DataFrame(
        {
            **{name: values.round(0 if tied else 2) for name, values in numbers.items()},
            "g": np.array(["amber", "birch"])[(g + seed) % 2],
            "h": rng.permutation(["pine", "quince", "rowan"] if tied else list("pqr"))[h],
            "u": np.where(u, "yes", "no"),
            "v": np.where(rng.random(N) < 0.1 + 0.3 * g, "yes", "no"),
            "subject": [f"s{i // 3:02}" for i in range(N)],
            "visit": np.array(["first", "second", "third"])[visit],
        }
    )
    return frame.with_columns(frame["x"].scatter([3, 17], None), frame["g"].scatter(8, None))
