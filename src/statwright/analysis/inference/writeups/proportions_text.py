"""Reports on one share, and on two."""

from math import sqrt

import numpy as np

from statwright.analysis.inference import rcode
from statwright.analysis.inference.designs.crosses import Cross
from statwright.analysis.inference.designs.layout import refusal
from statwright.analysis.inference.facts import proportions
from statwright.analysis.inference.facts.proportions import Method
from statwright.analysis.inference.records import (
    Asked,
    Bounded,
    Condition,
    Effect,
    Report,
    Statistic,
)
from statwright.analysis.inference.writeups import count_display as shown
from statwright.analysis.inference.writeups import phrases
from statwright.analysis.inference.writeups.phrases import term
from statwright.core import words
from statwright.numerics.contingency import expected_counts
from statwright.numerics.distributions import Estimate

_NAMES = {
    "score": "Score test of one proportion, with Wilson's interval",
    "wald": "Wald's test and interval for one proportion",
    "exact": "Binomial test, with Clopper and Pearson's interval",
}
_FEWEST_FOR_WALD = 10


def one_proportion(cross: Cross, asked: Asked, p: float, method: Method) -> Report:
    successes, n = int(cross.counts[0, 0]), int(cross.counts.sum())
    figure, subject = proportions.share(successes, n, asked, method), shown.event_share(cross)
    conditions = [phrases.independence(cross)]
    options = (rcode.option("p", p, 0.5), rcode.side_and_level(asked))
    if method == "exact":
        statistic = proportions.binomial_test(successes, n, p, asked.alternative)
        r_call = rcode.call("binom.test", "x[1]", "sum(x)", *options)
        working = [f"P(k) = C(n, k) p₀ᵏ (1 − p₀)ⁿ⁻ᵏ, with n = {n:,} and p₀ = {term(p)}"]
    else:
        assumed, symbol = (p, "p₀") if method == "score" else (figure.value, "p̂")
        estimate = Estimate(figure.value, sqrt(assumed * (1 - assumed) / n))
        statistic, error = Statistic.of(estimate, p, asked.alternative), term(estimate.std_error)
        working = [
            f"SE = √({symbol}(1 − {symbol})/n) = √({term(assumed)} × {term(1 - assumed)} / {n:,})"
            f" = {error}",
            f"z = (p̂ − p₀) / SE = ({term(figure.value)} − {term(p)}) / {error}"
            f" = {words.number(statistic.value)}",
        ]
        r_call = rcode.call("prop.test", "x[1]", "sum(x)", *options, "correct = FALSE")
        if method == "wald":
            conditions.append(_enough_for_wald(cross, estimate))
            z = f"(p - {rcode.number(p)}) / sqrt(p * (1 - p) / sum(x))"
            r_call = f"p <- x[1] / sum(x); {rcode.tail_area('pnorm', z, asked)}"
        else:
            conditions.append(
                shown.enough_expected(n * np.array([p, 1 - p]), "Use --method exact.")
            )
    rows = shown.share_rows(cross, asked, method)
    h = figure.through(lambda value: proportions.arcsine(value) - proportions.arcsine(p))
    return Report(
        method={"score": "one_proportion", "wald": "one_proportion_wald", "exact": "binomial"}[
            method
        ],
        name=_NAMES[method],
        design=cross,
        summary=f"{phrases.capital(subject)} is {phrases.in_percent(figure, asked)}.",
        r_call=r_call,
        hypotheses=phrases.hypotheses(subject, cross, 100 * p, asked, "%"),
        statistic=statistic,
        estimate=figure,
        effects=[Effect("cohens_h", "h", h)],
        conditions=conditions,
        working=[f"p̂ = {successes:,} / {n:,} = {term(figure.value)}", *working],
        values={"event": cross.levels[0], "successes": successes},
        tables={"groups": rows},
        body=shown.share_blocks(cross, rows, asked, p),
    )


def _enough_for_wald(cross: Cross, estimate: Estimate) -> Condition:
    if not estimate.std_error:
        reason = "a share of 0 or 100% has no Wald interval. Use --method score or exact."
        raise refusal(cross, reason)
    if (least := cross.counts.min()) >= _FEWEST_FOR_WALD:
        return Condition(f"Every count is at least {_FEWEST_FOR_WALD}.", "met")
    text = (
        f"One count is {least:.0f}, and Wald's interval is too narrow below {_FEWEST_FOR_WALD}. "
        "Use --method score or exact."
    )
    return Condition(text, "unmet", "small_counts")


def two_proportions(cross: Cross, asked: Asked, method: Method) -> Report:
    shown.require_variation(cross, "a test of two proportions")
    table, wald = cross.counts, method == "wald"
    estimate = proportions.difference_error(table, pooled=not wald)
    difference = proportions.risk_difference(table, asked, method)
    (a, b), (c, d) = table.tolist()
    p1, p2, pooled = a / (a + b), c / (c + d), (a + c) / table.sum()
    working = [
        f"p̂₁ = {a:,.0f} / {a + b:,.0f} = {term(p1)}",
        f"p̂₂ = {c:,.0f} / {c + d:,.0f} = {term(p2)}",
    ]
    if wald:
        enough = _enough_for_wald(cross, estimate)
        parts = (f"{term(p)} × {term(1 - p)}/{n:,.0f}" for p, n in ((p1, a + b), (p2, c + d)))
        error = f"√(p̂₁(1 − p̂₁)/n₁ + p̂₂(1 − p̂₂)/n₂) = √({' + '.join(parts)})"
        z = "(p[1] - p[2]) / sqrt(sum(p * (1 - p) / rowSums(x)))"
        r_call = f"p <- x[, 1] / rowSums(x); {rcode.tail_area('pnorm', z, asked)}"
    else:
        enough = shown.enough_expected(expected_counts(table), "Use --method exact.")
        working.append(f"pooled p̂ = {a + c:,.0f} / {table.sum():,.0f} = {term(pooled)}")
        figures = f"{term(pooled)} × {term(1 - pooled)} × (1/{a + b:,.0f} + 1/{c + d:,.0f})"
        error = f"√(p̂(1 − p̂)(1/n₁ + 1/n₂)) = √({figures})"
        r_call = rcode.call("prop.test", "x", rcode.side(asked), "correct = FALSE")
    statistic, rows = (
        Statistic.of(estimate, 0.0, asked.alternative),
        shown.share_rows(cross, asked, method),
    )
    ratios = ratio_effects(cross, asked)
    return Report(
        method="two_proportions_wald" if wald else "two_proportions",
        name="Wald's test and interval for two proportions"
        if wald
        else "Score test of two proportions, with Newcombe's interval",
        design=cross,
        summary=shown.share_gap(cross, difference, asked),
        r_call=r_call,
        hypotheses=phrases.hypotheses(shown.event_share(cross), cross, 0.0, asked),
        speaks_for_itself=difference.low * difference.high > 0,
        statistic=statistic,
        estimate=difference,
        effects=[*ratios, difference_effect(difference)],
        conditions=[phrases.independence(cross), enough],
        working=[
            *working,
            f"SE = {error} = {term(estimate.std_error)}",
            f"z = (p̂₁ − p̂₂) / SE = {term(estimate.value)} / {term(estimate.std_error)}"
            f" = {words.number(statistic.value)}",
        ],
        values={"event": cross.levels[0]},
        tables={"groups": rows},
        body=[*shown.share_blocks(cross, rows, asked), shown.ratio_facts(ratios, asked)],
        notes=zero_cell_note(cross),
    )


def ratio_effects(cross: Cross, asked: Asked) -> list[Effect]:
    return [
        Effect("risk_ratio", "RR", proportions.risk_ratio(cross.counts, asked)),
        Effect("odds_ratio", "OR", proportions.odds_ratio(cross.counts, asked)),
    ]


def difference_effect(difference: Bounded) -> Effect:
    return Effect("risk_difference", "risk difference", difference)


def zero_cell_note(cross: Cross, which: str = "intervals of the ratios add") -> list[str]:
    return [] if cross.counts.all() else [f"A count is 0, so the {which} ½ to each count."]
