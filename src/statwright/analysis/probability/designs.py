"""From what the user says of a study to its ``Study``. The verbs document the options."""

from collections.abc import Mapping, Sequence
from math import asin, inf, log, sqrt
from typing import Any, Literal

import numpy as np

from statwright.analysis.probability import checks
from statwright.analysis.probability.planning import Sizes, Study
from statwright.analysis.probability.wording import r
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.options import Range
from statwright.core.spelling import option, option_list
from statwright.numerics import power
from statwright.numerics.contingency import expected_counts
from statwright.numerics.distributions import Alternative

MeansDesign = Literal["two-sample", "one-sample", "paired"]
Shares = checks.Matrix | Sequence[float]
SIGNED_EFFECT, EFFECT = Range(-100, 100), Range(0, 100)
GROUPS, DF = Range(2, 1000), Range(1, 10_000)
_MOST_ENUMERATED = 100_000


def _ratios(ratio: float, *, two_groups: bool) -> Sizes:
    if ratio != 1 and not two_groups:
        raise StatwrightError(f"{option('ratio')} is only for two independent groups.")
    return (1.0, ratio) if two_groups else (1.0,)


def _cohens_d(effect: float | None, difference: float | None, sd: float | None) -> float | None:
    if effect is not None and (difference is not None or sd is not None):
        raise StatwrightError(
            f"{option('effect')} is already in SDs. For a difference in the data's units, give "
            f"{option_list('difference', 'sd')} instead."
        )
    if difference is None:
        return effect
    if sd is None:
        raise StatwrightError(
            f"{option('difference')} needs {option('sd')}. For one in SDs, give {option('effect')}."
        )
    return checks.within(SIGNED_EFFECT, difference / sd, "The effect in SDs")


def of_means(statistic: Literal["t", "z"], given: Mapping[str, Any]) -> Study:
    """The effect is Cohen's d. With an SD, it is also given in the data's units."""
    sd, known_sd, layout = given.get("sd"), statistic == "z", given.get("design") or "two-sample"
    side: Alternative = given.get("alternative") or "two-sided"

    def rejection(d: float, sizes: Sizes, alpha: float) -> power.Rejection:
        shift, df = d / sqrt(sum(1 / size for size in sizes)), sum(sizes) - len(sizes)
        if known_sd:
            return power.z_test(shift, alpha, side)
        return power.t_test(shift, df, alpha, side)

    def phrase(d: float) -> str:
        if sd is None:
            return f"an effect of d = {words.number(d)}"
        scale = f"SD {words.number(sd)}, so d = {words.number(d, 3)}"
        return f"a difference of {words.number(d * sd)} ({scale})"

    def r_call(d: float | None, n: int | None, **goal: Any) -> str:
        kind, direction = layout.replace("-", "."), side.replace("-", ".")
        if not known_sd:
            return r("pwr::pwr.t.test", n=n, d=d, **goal, type=kind, alternative=direction)
        test, name = ("2p", "h") if layout == "two-sample" else ("norm", "d")
        return r(f"pwr::pwr.{test}.test", **{name: d}, n=n, **goal, alternative=direction)

    return Study(
        method=f"power_{statistic}",
        test=f"{layout} {statistic}-test",
        statistic=statistic,
        basis="the normal distribution, with the SD taken as known"
        if known_sd
        else "the noncentral t distribution, for normal data with one SD",
        effect=_cohens_d(given.get("effect"), given.get("difference"), sd),
        rejection=rejection,
        phrase=phrase,
        r_call=r_call,
        alternative=side,
        ratios=_ratios(given.get("ratio") or 1.0, two_groups=layout == "two-sample"),
        least_n=1 if known_sd else 2,
        unit="pair" if layout == "paired" else "observation",
        values=lambda d: {"effect": d} | ({"difference": d * sd, "sd": sd} if sd else {}),
        notes=["For pairs, the SD is that of the differences within them."] * (layout == "paired"),
    )


def of_proportions(
    p1: float | None, p2: float | None, p0: float | None, ratio: float, side: Alternative
) -> Study:
    """The effect is the first proportion itself."""
    if not (baseline := p2 or p0) or (p2 and p0):
        raise StatwrightError(
            f"Give {option('p2')} for a second group's proportion, or {option('p0')} for one "
            "group's null value."
        )

    def arguments(p: float, sizes: Sizes, alpha: float) -> Any:
        return p, baseline, sizes[0], sizes[1] if p2 else inf, alpha, side

    def exact_power(p: float, sizes: Sizes, alpha: float) -> float | None:
        few = max(sizes) * max(x * (1 - x) for x in (p, baseline)) <= _MOST_ENUMERATED / 4
        return power.exact_score_power(*arguments(p, sizes, alpha)) if few else None

    def phrase(p: float) -> str:
        first, second = (words.number(x, spread=p - baseline) for x in (p, baseline))
        return f"a proportion of {first} against {second if p2 else f'a null value of {second}'}"

    def values(p: float) -> dict[str, float]:
        h = 2 * (asin(sqrt(p)) - asin(sqrt(baseline)))
        return {"p1": p, "p2" if p2 else "p0": baseline, "difference": p - baseline, "effect": h}

    def r_call(p: float | None, n: int | None, **goal: Any) -> str:
        # R's one-sided test always faces the effect, and it solves only for the higher proportion.
        if p0 or (p and side == ("less" if p > baseline else "greater")):
            return ""
        pair = {"p1": p, "p2": baseline} if p or side == "less" else {"p1": baseline}
        sides = "two.sided" if side == "two-sided" else "one.sided"
        return r("power.prop.test", n=n, **pair, **goal, alternative=sides, strict=True)

    only_the_rise = (
        "This is the detectable rise. A detectable fall differs in size: for that, give "
        f"{option('alternative', 'less')} and half the {option('alpha')}."
    )
    return Study(
        method="power_proportion",
        test=f"test of {'two proportions' if p2 else 'one proportion'}",
        statistic="z",
        basis="the normal approximation to the score test, with no continuity correction",
        effect=p1,
        rejection=lambda p, sizes, alpha: power.score_test(*arguments(p, sizes, alpha)),
        phrase=phrase,
        r_call=r_call,
        alternative=side,
        ratios=_ratios(ratio, two_groups=not p0),
        least_n=1,
        effects=(1e-15, baseline, 1 - 1e-15),
        values=values,
        exact_power=exact_power,
        notes=[only_the_rise] if p1 is None and side == "two-sided" else [],
    )


def of_groups(k: int | None, f: float | None, means: Sequence[float], sd: float | None) -> Study:
    """The effect is Cohen's f: the SD of the k groups' means over the SD within them."""
    checks.at_most_one(effect=f, means=means or None)
    groups, by_means = option("groups"), option_list("means", "sd")
    if bool(means) != bool(sd):
        others = option_list("groups", "effect")
        raise StatwrightError(f"{by_means} go together. Give both, or {others}.")
    if sd:
        if k not in (None, len(means)):
            raise StatwrightError(f"{groups} is {k}, but {option('means')} has {len(means)}.")
        k = checks.within(GROUPS, len(means), "The number of groups")
        f = checks.within(EFFECT, float(np.std(means)) / sd, "The effect f")
    if k is None:
        raise StatwrightError(f"Give the number of {groups}, or their {by_means}.")

    def phrase(f: float) -> str:
        return f"an effect of f = {words.number(f)} (η² = {words.number(f * f / (1 + f * f), 3)})"

    return Study(
        method="power_anova",
        test=f"one-way ANOVA of {k} groups",
        statistic="F",
        basis="the noncentral F distribution, for normal data with one SD",
        effect=f,
        rejection=lambda f, ns, alpha: power.f_test(sum(ns) * f**2, k - 1, sum(ns) - k, alpha),
        phrase=phrase,
        r_call=lambda f, n, **goal: r("pwr::pwr.anova.test", k=k, n=n, f=f, **goal),
        ratios=(1.0,) * k,
    )


def of_counts(w: float | None, df: int | None, shares: Shares, expected: Sequence[float]) -> Study:
    """The effect is Cohen's w."""
    notes: list[str] = []
    if shares and w is None and df is None:
        w, df, notes = _departure(shares, expected)
    elif df is None or shares or expected:
        raise StatwrightError(
            f"Give either {option('df')}, with {option_list('effect', 'n', last='or')}, or the "
            f"true {option('shares')}."
        )
    return Study(
        method="power_chi2",
        test=f"chi-square test with {words.counted(df, 'degree')} of freedom",
        statistic="χ²",
        basis="the noncentral chi-square distribution, which needs expected counts of about 5 or "
        "more",
        effect=w,
        rejection=lambda w, sizes, alpha: power.chi_square_test(sizes[0] * w**2, df, alpha),
        phrase=lambda w: f"an effect of w = {words.number(w)}",
        r_call=lambda w, n, **goal: r("pwr::pwr.chisq.test", w=w, N=n, df=df, **goal),
        cells=df + 1,
        notes=notes,
    )


def _departure(shares: Shares, expected: Sequence[float]) -> tuple[float, int, list[str]]:
    """Cohen's w and the degrees of freedom, with notes on any scaling."""
    rows = checks.as_matrix(shares, "shares")
    cells, notes = checks.shares(rows.ravel(), "shares")
    null, df = np.full(len(cells), 1 / len(cells)), len(cells) - 1
    if len(rows) > 1:
        if expected:
            raise StatwrightError(
                f"A table of {option('shares')} is tested for independence, with no "
                f"{option('expected')}."
            )
        null = expected_counts(cells.reshape(rows.shape)).ravel()
        df = (rows.shape[0] - 1) * (rows.shape[1] - 1)
    elif expected:
        null, more = checks.shares(expected, "expected")
        checks.same_length(cells, null, option_list("shares", "expected"))
        notes += more
    if not null.all():
        raise StatwrightError("Every category, row and column needs an expected share above 0.")
    w = checks.within(EFFECT, sqrt(np.sum((cells - null) ** 2 / null)), "The effect w")
    return w * (w > 1e-12), checks.within(DF, df, "The degrees of freedom"), notes


def of_correlation(effect: float | None, side: Alternative) -> Study:
    in_r = {"alternative": side.replace("-", ".")}
    return Study(
        method="power_correlation",
        test="test of Pearson's correlation",
        statistic="z",
        basis="Fisher's z approximation, for jointly normal data",
        effect=effect,
        rejection=lambda rho, sizes, alpha: power.correlation_test(rho, sizes[0], alpha, side),
        phrase=lambda rho: f"a correlation of {words.number(rho, spread=1 - abs(rho))}",
        r_call=lambda rho, n, **goal: r("pwr::pwr.r.test", n=n, r=rho, **goal, **in_r),
        alternative=side,
        least_n=4,
        effects=(-1 + 1e-15, 0.0, 1 - 1e-15),
    )


def of_hazards(hazard_ratio: float | None, ratio: float, side: Alternative) -> Study:
    """The effect is the first group's hazard over the second's, and n counts events."""

    def rejection(effect: float, events: Sizes, alpha: float) -> power.Rejection:
        return power.z_test(log(effect) * sqrt(events[0] * ratio) / (1 + ratio), alpha, side)

    unequal = f", with groups of 1 to {words.number(ratio)}" * (ratio != 1)
    either_way = "The reciprocal of this hazard ratio is detected just as well."
    return Study(
        method="power_survival",
        test="log-rank test",
        statistic="z",
        basis="Schoenfeld's formula, for hazards that keep one ratio",
        effect=hazard_ratio,
        rejection=rejection,
        phrase=lambda effect: f"a hazard ratio of {words.number(effect)}{unequal}",
        r_call=lambda *_, **__: "",
        alternative=side,
        unit="event",
        effects=(1e-6, 1.0, 1e6),
        values=lambda effect: {"hazard_ratio": effect},
        notes=[either_way] * (hazard_ratio is None and side == "two-sided"),
    )
