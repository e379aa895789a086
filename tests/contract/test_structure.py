"""Each verb that reads a table uses or refuses each role, or says here why it need not."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import polars as pl
import pytest

import statwright as sw
from statwright.verbs.registry import VERBS

N = 80
# With each role, the code of its findings and the columns that give it.
ROLES = {
    "cluster": ("clustered", {"patient_id": np.arange(N) // 4}),
    "time": ("time_series", {"year": 1940 + np.arange(N)}),
    "status": ("censored", {"died": 1 * (np.arange(N) % 5 > 0)}),
    "weights": ("survey_weights", {"survey_weight": 1.5 + np.arange(N) * 7 % 11}),
}


@cache
def table_with(role):
    """Numbers duration, x and z, whose gaps go with x; labels g, h, u and v."""
    rng = np.random.default_rng(2)
    x = rng.normal(size=N)
    columns = {
        "duration": np.exp(x / 2 + rng.normal(size=N) / 2).round(2),
        "x": x.round(2),
        "z": pl.Series((x + rng.normal(size=N)).round(2)).scatter(np.flatnonzero(x > 0.7), None),
        **{name: rng.choice(["no", "yes"], N) for name in "guv"},
        "h": rng.choice([*"pqr"], N),
    }
    return sw.read(pl.DataFrame(ROLES[role][1] | columns))


@dataclass(frozen=True)
class Entry:
    """A call of a verb, and for each role that cannot bear on its answer the reason."""

    run: Callable
    beside: Mapping[str, str] = field(default_factory=dict)


def called(verb, *columns, beside=None, **options):
    return verb, Entry(lambda t: VERBS[verb].function(t, *columns, **options), beside or {})


def none_bears(reason):
    return dict.fromkeys(ROLES, reason)


NO_TIMES = {"status": "Its outcome is a label, and only a length of time is cut short."}
ONLY_TOTALS = dict.fromkeys(("cluster", "time"), "It gives no error, on which alone these bear.")
OF_THESE_ROWS = none_bears("It sorts the rows at hand, and claims nothing beyond them.")
NO_ESTIMATE = none_bears("It writes rows, with their roles' columns, and estimates nothing.")
BY_G = ("t", "anova", "mann-whitney", "kruskal", "levene", "shapiro")
ENTRIES = dict(
    [
        called("compare", "duration", by="g", challenge=False),
        *(called(f"test {name}", "duration", by="g") for name in BY_G),
        called("test z", "duration", sigma=1),
        called("test equivalence", "duration", by="g", margin=1),
        called("test wilcoxon", "duration", "x"),
        called("test friedman", "duration", "x", "z"),
        *(called(f"test {n}", "duration", by="g", draws=200) for n in ("permutation", "bootstrap")),
        *(called(f"test {n}", "u", by="g", beside=NO_TIMES) for n in ("proportion", "fisher")),
        *(called(f"test {n}", "u", "v", beside=NO_TIMES) for n in ("mcnemar", "cochran")),
        called("test independence", "u", "h", beside=NO_TIMES),
        called("test mantel-haenszel", "u", by="g", within="h", beside=NO_TIMES),
        called("test fit", "h", beside=NO_TIMES),
        called("bayes proportion", "u", by="g", beside=NO_TIMES),
        called("dist fit", "duration"),
        *(called(f"simulate {n}", "duration", n=20) for n in ("draws", "estimate", "large-numbers")),
        *(called(f"simulate {n}", "duration", repeats=20) for n in ("sampling", "coverage")),
        called("scale", "duration", "x", "z"),
        called("reduce", "duration", "x", "z"),
        called("crosstab", "u", "g", beside=ONLY_TOTALS | NO_TIMES),
        called("pivot", "duration", rows="g", statistic="mean"),
        called(
            "missing",
            beside=dict.fromkeys(("status", "weights"), "It is about the gaps of the rows at hand."),
        ),
        called("head"),
        called("audit"),
        called("describe", "duration"),
        called("correlate", "duration", "x", challenge=False),
        called("plot", "duration", by="g", kind="dot"),
        called("regress", "duration ~ x", challenge=False),
        called("learn", target="duration", model="linear"),
        called("evaluate", "duration", predicted="x"),
        called("report"),
        ("diff", Entry(lambda t: sw.diff(t, t))),
        called("outliers", beside=OF_THESE_ROWS),
        called("cluster", "duration", "x", k=2, beside=OF_THESE_ROWS),
        called("clean", beside=NO_ESTIMATE),
        called("sample", n=5, beside=NO_ESTIMATE),
        called("rules", columns=["u", "v"]),
        called("trend", "duration"),
        called("forecast", "duration", ahead=1),
        ("predict", Entry(lambda t: sw.regress(t, "z ~ x", structure=False).predict(t))),
    ]
)


def test_every_verb_that_reads_a_table_has_an_entry():
    reading = {name for name, v in VERBS.items() if any(o.kind == "table" for o in v.options.values())}
    assert ENTRIES.keys() == reading
