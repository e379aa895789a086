"""Comparing the proportions of two or more groups, as in an A/B test."""

from typing import Any

import numpy as np

from statwright.analysis.probability import belief
from statwright.analysis.probability.results import ProportionPosterior
from statwright.analysis.probability.wording import RCode, possible, r
from statwright.core import cells, words
from statwright.core.blocks import Grid
from statwright.core.errors import StatwrightError
from statwright.core.rows import Row
from statwright.numerics.laws.continuous import Beta
from statwright.numerics.posterior import Arms, difference_quantiles

MOST_ARMS = 10


def compare_arms(prior: Beta, observed: belief.ObservedGroups, level: float) -> ProportionPosterior:
    groups, subject = observed.groups, observed.subject
    if not 2 <= len(groups) <= MOST_ARMS:
        raise StatwrightError(
            f"A comparison takes 2 to {MOST_ARMS} groups, but has {len(groups):,}."
        )
    laws, labels = [group.update(prior) for group in groups], [group.label for group in groups]
    arms = Arms(laws)
    rows: list[Row] = [
        {
            "group": group.label,
            **belief.summary(group, law, level),
            "probability_highest": arms.chance_highest(i),
            "expected_loss": arms.expected_loss(i),
        }
        for i, (group, law) in enumerate(zip(groups, laws, strict=True))
    ]
    chances = [row["probability_highest"] for row in rows]
    texts = [possible(p, sum(chances[:i] + chances[i + 1 :])) for i, p in enumerate(chances)]
    values: dict[str, Any] = {"n": sum(group.n for group in groups)}
    if len(groups) == 2:
        low, high = difference_quantiles(laws[0], laws[1], np.array([1 - level, 1 + level]) / 2)
        gap = laws[0].shape.mean - laws[1].shape.mean
        values |= {"estimate": gap, "conf_low": low, "conf_high": high}
        for place, row in zip(("first", "second"), rows, strict=True):
            values[f"probability_{place}_higher"] = row["probability_highest"]
            values[f"expected_loss_{place}"] = row["expected_loss"]
        conclusion = (
            f"{words.capital(subject)} for {labels[0]} minus that for {labels[1]} has a "
            f"posterior mean of {words.number(gap, spread=high - low)} ({words.level_of(level)} "
            f"credible interval {cells.between(low, high)}). The probability that it is higher for "
            f"{labels[0]} is {texts[0]}."
        )
    else:
        best = int(np.argmax(np.round(chances, 9)))
        conclusion = (
            f"The posterior probability that {subject} is highest for {labels[best]} is "
            f"{texts[best]}, and no other of the {len(groups)} groups has a greater one."
        )
    losses = (cells.number(row["expected_loss"], 3) for row in rows)
    lines = tuple(zip(labels, texts, losses, strict=True))
    choice = Grid(("group", "P(highest)", "expected loss"), lines)
    drawn = {f"{label} posterior": law for label, law in zip(labels, laws, strict=True)}
    ends = belief.span_of(laws, 0.1)
    chart = belief.curves(drawn | {"prior": prior}, ends, "Prior and posteriors")
    notes = [
        "A group's expected loss is how far its proportion falls short of the highest, on average "
        "over the posterior: the cost of choosing it, if higher is better.",
        f"Each group starts from its own copy of the prior. {belief.prior_note(prior)}",
    ]
    return ProportionPosterior(
        "bayes_proportions",
        conclusion,
        values,
        {"groups": rows},
        [finding for group in groups for finding in belief.conflicts(prior, group)],
        notes,
        "Proportions compared, by Bayes' rule",
        r_call=_r_call(*laws) if len(laws) == 2 else "",
        body=[belief.grid_of(labels, rows, level, "group"), choice, chart],
    )


def _r_call(first: Beta, second: Beta) -> str:
    below = r("pbeta", r("qbeta", RCode("u"), first.alpha, first.beta), second.alpha, second.beta)
    return r("integrate", RCode(f"function(u) {below}"), 0, 1)
