"""The posterior of one proportion, after one batch of trials or several."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import accumulate
from math import isnan

import numpy as np

from statwright.analysis.probability import belief
from statwright.analysis.probability.arms import compare_arms
from statwright.analysis.probability.bayes_factor import against_null
from statwright.analysis.probability.belief import ObservedGroups, Successes
from statwright.analysis.probability.charts import shaded
from statwright.analysis.probability.results import ProportionPosterior
from statwright.analysis.probability.wording import between, facts, first_rows, level_of, r
from statwright.core import cells, words
from statwright.core.cells import Cell
from statwright.core.charts import Chart, Layer
from statwright.core.errors import StatwrightError
from statwright.core.spelling import option
from statwright.methods.addendum import Addendum
from statwright.numerics.laws.continuous import Beta
from statwright.numerics.laws.law import Span
from statwright.numerics.posterior import highest_density_interval

_MOST_SHOWN, _MOST_DRAWN = 30, 5


def posterior(
    prior: Beta, observed: ObservedGroups, null: float | None, level: float, sequential: bool
) -> ProportionPosterior:
    if sequential or not observed.are_compared:
        result = _in_turn(prior, observed, null, level)
    elif null is None:
        result = compare_arms(prior, observed, level)
    else:
        raise StatwrightError(
            f"{option('p')} tests one proportion. Leave it out to compare groups, or add "
            f"{option('sequential', True)} if they are batches from one process."
        )
    given = {"level": level, "prior_alpha": prior.alpha, "prior_beta": prior.beta}
    return observed.about.added_to(Addendum(values=given).added_to(result))


def _in_turn(
    prior: Beta, observed: ObservedGroups, null: float | None, level: float
) -> ProportionPosterior:
    batches, subject = [Successes("", 0, 0), *observed.groups], observed.subject
    laws = list(accumulate(observed.groups, lambda law, counts: counts.update(law), initial=prior))
    steps = [belief.summary(counts, law, level) for counts, law in zip(batches, laws, strict=True)]
    total = Successes("", sum(c.successes for c in batches), sum(c.n for c in batches))
    law, values = laws[-1], belief.summary(total, laws[-1], level)
    interval = Span(values["conf_low"], values["conf_high"])
    shortest = highest_density_interval(law, level)
    peaked = min(law.alpha, law.beta) >= 1 and law.alpha + law.beta > 2
    values |= {
        "median": float(law.quantile(0.5)),
        "mode": (law.alpha - 1) / (law.alpha + law.beta - 2) if peaked else None,
        "hdi_low": shortest[0],
        "hdi_high": shortest[1],
    }
    conclusion = (
        f"After {words.counted(total.successes, 'success', 'successes')} in {total.n:,}, {subject} "
        f"has a posterior mean of {words.number(values['estimate'], spread=values['sd'])} "
        f"({level_of(level)} credible interval {between(interval.low, interval.high)})."
    )
    shown: dict[str, Cell] = {
        f"posterior {key}": cells.number(values[key], spread=values["sd"])
        for key in ("median", "mode")
    }
    if not isnan(shortest[0]):
        shown[f"shortest {level_of(level)} interval"] = between(*shortest)
    evidence, factors = (Addendum(), {}) if null is None else against_null(prior, law, null)
    later = ["posterior"] if len(laws) == 2 else [f"step {i}" for i in range(1, len(laws))]
    labels = ["prior", *later]
    grid = belief.grid_of(labels[:_MOST_SHOWN], steps[:_MOST_SHOWN], level)
    chart = _chart(dict(zip(labels, laws, strict=True)), interval, null)
    result = ProportionPosterior(
        "bayes_proportion",
        conclusion,
        values,
        {"steps": [{"step": number, **step} for number, step in enumerate(steps)]},
        belief.conflicts(prior, total),
        [belief.prior_note(prior), "The credible interval leaves equal tails of the posterior."],
        "A proportion, by Bayes' rule",
        r("qbeta", [(1 - level) / 2, (1 + level) / 2], law.alpha, law.beta),
        [*first_rows(grid, len(steps)), facts(shown | factors), chart],
    )
    return evidence.added_to(result)


def _chart(laws: Mapping[str, Beta], interval: Span, null: float | None) -> Chart:
    labels = list(laws)
    places = np.unique(np.linspace(0, len(labels) - 1, _MOST_DRAWN).round().astype(int))
    drawn = {labels[i]: laws[labels[i]] for i in places}
    last = laws[labels[-1]]
    ends, close = belief.span_of(list(drawn.values()), 0.05), belief.span_of([last], 2)
    # Show the whole prior, unless that would squeeze the posterior into a spike.
    ends = close if ends[1] - ends[0] > 5 * (close[1] - close[0]) else ends
    marks = shaded(last, interval, ends, "muted")
    if null is not None and ends[0] <= null <= ends[1]:
        marks.append(Layer("rule", [null], tone="ink", dashed=True))
    caption = "The shaded part is the credible interval."
    return replace(belief.curves(drawn, ends, "Prior and posterior", *marks), caption=caption)
