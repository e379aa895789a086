"""One battery of checks for every verb. A module named ``cases_*`` lists its methods in CASES.

``degenerate.toml`` says what each does with the tables of ``DEGENERATE``. Verbs that take no table
are in ``typed.py``.
"""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

import numpy as np
import polars as pl

NUMBERS = pl.col("x", "y", "z")


@dataclass(frozen=True)
class Case:
    """A method of a registered verb, called on a table like ``example()`` with options passed on.

    ``unitless`` names the values that stay the same when x, y and z change units. Swapping the
    two levels of g keeps those in ``symmetric`` and negates those in ``signed``.
    """

    verb: str
    variant: str
    run: Callable
    unitless: tuple[str, ...] = ()
    symmetric: tuple[str, ...] = ()
    signed: tuple[str, ...] = ()

    @property
    def name(self):
        return f"{self.verb} {self.variant}".strip()


def cases():
    names = (module.name for module in pkgutil.iter_modules(__path__))
    modules = (import_module(f"{__name__}.{name}") for name in names if name.startswith("cases_"))
    return [case for module in modules for case in module.CASES]


def on(verb, *columns, **fixed):
    return lambda data, **options: verb(data, *columns, **fixed, **options)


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


DEGENERATE = {
    "empty": example().head(0),
    "one_row": example().head(1),
    "two_rows": example().head(2),
    "constant": example().with_columns(
        NUMBERS * 0 + 0.1, u=pl.lit("no"), v=pl.lit("no"), h=pl.lit("p")
    ),
    "all_missing": example().with_columns(pl.lit(None, pl.Float64).alias(n) for n in "xyzghuv"),
}
