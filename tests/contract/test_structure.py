"""Each verb that reads a table uses or refuses each role, or says here why it need not."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import polars as pl
import pytest
from helpers import codes, finding_of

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
    return verb, Entry(
        lambda t, **more: VERBS[verb].function(t, *columns, **options, **more), beside or {}
    )


def none_bears(reason):
    return dict.fromkeys(ROLES, reason)


def halves(table, **options):
    rows = table.to_polars().with_columns(x=pl.col("patient_id") % 5 + pl.col("x") / 9)
    return sw.diff(rows[:52], rows[52:].with_columns(pl.col("x") + 1.5), **options)


def monthly(verb, **fixed):
    def run(table, **options):
        days = pl.date(2020 + pl.int_range(N) // 48, 1 + pl.int_range(N) // 4 % 12, 1)
        rows = table.to_polars().with_columns(day=days)
        return verb(rows, "duration", time="day", statistic="mean", **fixed, **options)

    return run


AS_STORED = dict.fromkeys(("time", "status", "weights"), "It asks how the stored columns changed.")
BY_PERIOD = {
    "cluster": "Its errors come from the series of periods, and not from the rows.",
    "time": "It always goes by time.",
}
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
        *(
            called(f"simulate {n}", "duration", n=20)
            for n in ("draws", "estimate", "large-numbers")
        ),
        *(called(f"simulate {n}", "duration", repeats=20) for n in ("sampling", "coverage")),
        called("scale", "duration", "x", "z"),
        called("reduce", "duration", "x", "z"),
        called("crosstab", "u", "g", beside=ONLY_TOTALS | NO_TIMES),
        called("pivot", "duration", rows="g", statistic="mean", beside=ONLY_TOTALS),
        called(
            "missing",
            beside=dict.fromkeys(
                ("status", "weights"), "It is about the gaps of the rows at hand."
            ),
        ),
        called("head"),
        called("audit"),
        called("describe", "duration"),
        called("correlate", "duration", "x", challenge=False),
        called("plot", "g", "duration", kind="bar"),
        called("regress", "duration ~ x", challenge=False),
        called("learn", target="duration", model="linear"),
        called("evaluate", "duration", predicted="x"),
        called("report"),
        ("diff", Entry(halves, AS_STORED)),
        called("outliers", beside=OF_THESE_ROWS),
        called("cluster", "duration", "x", k=2, beside=OF_THESE_ROWS),
        called("clean", beside=NO_ESTIMATE),
        called("sample", n=5, beside=NO_ESTIMATE),
        called("rules", beside=none_bears("Its cases are baskets, which its own layout forms.")),
        ("trend", Entry(monthly(sw.trend), BY_PERIOD)),
        ("forecast", Entry(monthly(sw.forecast, ahead=1), BY_PERIOD)),
        called("predict", beside=none_bears("A row's prediction rests on the model and that row.")),
    ]
)


def test_every_verb_that_reads_a_table_has_an_entry():
    reading = {
        name for name, v in VERBS.items() if any(o.kind == "table" for o in v.options.values())
    }
    assert ENTRIES.keys() == reading


BEARING = [(verb, role) for verb in ENTRIES for role in ROLES if role not in ENTRIES[verb].beside]
NAMED = [(verb, role) for verb, role in BEARING if verb.startswith(("test ", "bayes "))]


@pytest.mark.parametrize(("verb", "role"), [own for own in BEARING if own not in NAMED])
def test_a_role_is_used_or_refused(verb, role):
    """A verb that has no finding on a role must at least answer otherwise than without it."""
    run, table, (code, columns) = ENTRIES[verb].run, table_with(role), ROLES[role]
    try:
        result = run(table)
    except sw.StatwrightError as refusal:
        is_met = all(name in str(refusal) for name in columns)
    else:
        is_met = code in codes(result) or result != run(table, structure=False)
    assert is_met


@pytest.mark.parametrize(("verb", "role"), NAMED)
def test_a_named_test_makes_no_claim_against_a_role(verb, role):
    result = ENTRIES[verb].run(table_with(role))
    assert finding_of(result, ROLES[role][0]).severity == "problem"
    assert result.conclusion.startswith("These figures support no claim")
