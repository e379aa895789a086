"""Comparing the proportions of two or more groups, as in an A/B test."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from statwright.analysis.probability import belief
from statwright.analysis.probability.results import ProportionPosterior
from statwright.analysis.probability.wording import SMALLEST, RCode, between, chance, level_of, r
from statwright.core import cells, words
from statwright.core.blocks import Grid
from statwright.core.cells import Cell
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
    chances = [max(row["probability_highest"], SMALLEST / 2) for row in rows]
    texts = [chance(p, sum(chances[:i] + chances[i + 1 :])) for i, p in enumerate(chances)]
    values: dict[str, Any] = {"n": sum(group.n for group in groups), "level": level}
    values |= {"prior_alpha": prior.alpha, "prior_beta": prior.beta}
    if len(groups) == 2:
        values |= _difference(laws[0], laws[1], rows, level)
        conclusion = _about_two(values, labels, texts, subject)
    else:
        best = int(np.argmax(np.round(chances, 9)))
        conclusion = (
            f"The posterior probability that {subject} is highest for {labels[best]} is "
            f"{texts[best]}, and no other of the {len(groups)} groups has a greater one."
        )
    losses = (cells.number(row["expected_loss"], 3) for row in rows)
    lines = tuple(zip(labels, texts, losses, strict=True))
    drawn = {f"{label} posterior": law for label, law in zip(labels, laws, strict=True)}
    chart = belief.curves(drawn | {"prior": prior}, belief.span_of(laws, 0.1))
    notes = [
        "A group's expected loss is how far its proportion falls short of the highest, on average "
        "over the posterior: the cost of choosing it, if higher is better.",
        f"Each group starts from its own copy of the prior. {belief.prior_note(prior)}",
    ]
    conflicts = [finding for group in groups for finding in belief.conflicts(prior, group)]
    return ProportionPosterior(
        "bayes_proportions",
        conclusion,
        {**values, **observed.values},
        {"groups": rows},
        [*conflicts, *observed.findings],
        notes,
        "Proportions compared, by Bayes' rule",
        r_call=_r_call(*laws) if len(laws) == 2 else "",
        body=[
            belief.grid_of(labels, rows, level, "group"),
            Grid(("group", "P(highest)", "expected loss"), lines),
            replace(chart, title="Prior and posteriors"),
        ],
    )


def _difference(first: Beta, second: Beta, rows: Sequence[Row], level: float) -> dict[str, Any]:
    low, high = difference_quantiles(first, second, np.array([1 - level, 1 + level]) / 2)
    return {
        "estimate": first.shape.mean - second.shape.mean,
        "conf_low": low,
        "conf_high": high,
        "probability_first_higher": rows[0]["probability_highest"],
        "probability_second_higher": rows[1]["probability_highest"],
        "expected_loss_first": rows[0]["expected_loss"],
        "expected_loss_second": rows[1]["expected_loss"],
    }


def _r_call(first: Beta, second: Beta) -> str:
    below = r("pbeta", r("qbeta", RCode("u"), first.alpha, first.beta), second.alpha, second.beta)
    return r("integrate", RCode(f"function(u) {below}"), 0, 1)


def _about_two(values: Row, labels: Sequence[str], chances: Sequence[Cell], subject: str) -> str:
    width = values["conf_high"] - values["conf_low"]
    return (
        f"{subject[0].upper()}{subject[1:]} for {labels[0]} minus that for {labels[1]} has a "
        f"posterior mean of {words.number(values['estimate'], spread=width)} "
        f"({level_of(values['level'])} credible interval "
        f"{between(values['conf_low'], values['conf_high'])}). The probability that it is higher "
        f"for {labels[0]} is {chances[0]}."
    )
