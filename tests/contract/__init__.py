"""One battery of checks for every method. A module named ``cases_*`` lists its methods in CASES."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl


@dataclass(frozen=True)
class Case:
    """A method, called on a table like ``example()`` with any keyword options passed on.

    ``unitless`` names the values that stay the same when x, y and z change units. Swapping the
    two levels of g keeps those in ``symmetric`` and negates those in ``signed``.
    """

    name: str
    run: Callable
    unitless: tuple[str, ...] = ()
    symmetric: tuple[str, ...] = ()
    signed: tuple[str, ...] = ()


def example():
    """Numbers x (with ties and gaps), y and z; two-level g, yes/no u and v; three-level h.

    Each ``subject`` has one row for each level of ``visit``.
    """
    rng = np.random.default_rng(5)
    n = 60
    g = rng.choice(["a", "b"], n)
    x = (rng.normal(10, 2, n) + (g == "a")).round(1)
    return pl.DataFrame(
        {
            "x": pl.Series(x).scatter([3, 17], None),
            "y": (x / 2 + rng.normal(5, 1, n)).round(2),
            "z": rng.lognormal(2, 0.5, n).round(2),
            "g": pl.Series(g).scatter(8, None),
            "h": rng.choice(["p", "q", "r"], n),
            "u": rng.choice(["no", "yes"], n),
            "v": rng.choice(["no", "yes"], n),
            "subject": [f"s{i // 3:02}" for i in range(n)],
            "visit": ["first", "second", "third"] * (n // 3),
        }
    )
