"""From what the user says of a study to its design and its effect, and on to the plan.

The ``power`` verbs document the options. ``goals`` holds whichever of n, power and alpha was given.
"""

from collections.abc import Mapping, Sequence
from math import sqrt
from typing import Any

import numpy as np

from statwright.analysis.probability import checks, designs
from statwright.analysis.probability.plan_text import result_of
from statwright.analysis.probability.planning import plan
from statwright.analysis.probability.results import PowerResult
from statwright.core.errors import StatwrightError
from statwright.core.options import Range
from statwright.core.spelling import option, option_list
from statwright.numerics.contingency import expected_counts
from statwright.numerics.distributions import Alternative

Given = Mapping[str, Any]
Shares = checks.Matrix | Sequence[float]
SIGNED_EFFECT, EFFECT, GROUPS, DF = (
    Range(-100, 100),
    Range(0, 100),
    Range(2, 1000),
    Range(1, 10_000),
)


def planned(
    kind: type[designs.Study], effect: float | None, goals: Given, notes: list[str], **settings: Any
) -> PowerResult:
    design = kind(alpha=goals.get("alpha") or 0.05, **settings)
    return result_of(plan(design, effect, goals.get("n"), goals.get("power")), notes)


def _ratios(ratio: float, *, two_groups: bool) -> designs.Sizes:
    if ratio != 1 and not two_groups:
        raise StatwrightError(f"{option('ratio')} is only for two independent groups.")
    return (1.0, ratio) if two_groups else (1.0,)


def of_means(kind: type[designs.MeansStudy], given: Given) -> PowerResult:
    effect, difference, sd = map(given.get, ("effect", "difference", "sd"))
    if effect is not None and (difference is not None or sd is not None):
        raise StatwrightError(
            f"{option('effect')} is already in SDs. For a difference in the data's units, give "
            f"{option_list('difference', 'sd')} instead."
        )
    if difference is not None:
        if sd is None:
            raise StatwrightError(
                f"{option('difference')} needs {option('sd')}. For one in SDs, give "
                f"{option('effect')}."
            )
        effect = checks.within(SIGNED_EFFECT, difference / sd, "The effect in SDs")
    layout, side = given.get("design") or "two-sample", given.get("alternative") or "two-sided"
    ratios = _ratios(given.get("ratio") or 1.0, two_groups=layout == "two-sample")
    notes = ["For pairs, the SD is that of the differences within them."] * (layout == "paired")
    return planned(
        kind, effect, given, notes, layout=layout, sd=sd, alternative=side, ratios=ratios
    )


def of_proportions(
    p1: float | None,
    p2: float | None,
    p0: float | None,
    ratio: float,
    side: Alternative,
    goals: Given,
) -> PowerResult:
    if (p0 is None) == (p2 is None):
        raise StatwrightError(
            f"Give {option('p2')} for a second group's proportion, or {option('p0')} for one "
            "group's null value."
        )
    notes = [
        "This is the detectable rise. A detectable fall differs in size: for that, give "
        f"{option('alternative', 'less')} and half the {option('alpha')}."
    ] * (p1 is None and side == "two-sided")
    settings = {"baseline": p2 or p0, "ratios": _ratios(ratio, two_groups=p0 is None)}
    return planned(designs.ProportionStudy, p1, goals, notes, alternative=side, **settings)


def of_groups(
    groups: int | None,
    f: float | None,
    means: Sequence[float] | None,
    sd: float | None,
    goals: Given,
) -> PowerResult:
    checks.at_most_one(effect=f, means=means)
    if (means is None) != (sd is None):
        raise StatwrightError(
            f"{option_list('means', 'sd')} go together. Give both, or "
            f"{option_list('groups', 'effect')}."
        )
    if means is not None and sd is not None:
        if groups not in (None, len(means)):
            found = f"{option('means')} has {len(means)}"
            raise StatwrightError(f"{option('groups')} is {groups}, but {found}.")
        groups = checks.within(GROUPS, len(means), "The number of groups")
        f = checks.within(EFFECT, float(np.std(means)) / sd, "The effect f")
    if groups is None:
        raise StatwrightError(
            f"Give the number of {option('groups')}, or their {option_list('means', 'sd')}."
        )
    return planned(designs.AnovaStudy, f, goals, [], ratios=(1.0,) * groups)


def of_counts(
    w: float | None,
    df: int | None,
    shares: Shares | None,
    null: Sequence[float] | None,
    goals: Given,
) -> PowerResult:
    notes: list[str] = []
    if shares is not None and w is None and df is None:
        w, df, notes = _departure(shares, null)
    elif df is None or shares is not None or null is not None:
        raise StatwrightError(
            f"Give either {option('df')}, with {option_list('effect', 'n', last='or')}, or the "
            f"true {option('shares')}."
        )
    return planned(designs.CountStudy, w, goals, notes, df=df)


def _departure(shares: Shares, expected: Sequence[float] | None) -> tuple[float, int, list[str]]:
    """Cohen's w and the degrees of freedom, with notes on any scaling."""
    rows = checks.as_matrix(shares, "shares")
    cells, notes = checks.shares(rows.ravel(), "shares")
    null, df = np.full(len(cells), 1 / len(cells)), len(cells) - 1
    if len(rows) > 1:
        if expected is not None:
            raise StatwrightError(
                f"A table of {option('shares')} is tested for independence, with no "
                f"{option('expected')}."
            )
        null = expected_counts(cells.reshape(rows.shape)).ravel()
        df = (rows.shape[0] - 1) * (rows.shape[1] - 1)
    elif expected is not None:
        null, more = checks.shares(expected, "expected")
        checks.same_length(cells, null, option_list("shares", "expected"))
        notes += more
    if not null.all():
        raise StatwrightError("Every category, row and column needs an expected share above 0.")
    w = checks.within(EFFECT, sqrt(np.sum((cells - null) ** 2 / null)), "The effect w")
    return w * (w > 1e-12), checks.within(DF, df, "The degrees of freedom"), notes
