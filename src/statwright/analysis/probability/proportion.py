"""The posterior of one proportion, after one batch of trials or several."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from math import isnan

import numpy as np

from statwright.analysis.probability import checks
from statwright.analysis.probability.bayes_factor import PointNullEvidence
from statwright.analysis.probability.belief import (
    Successes,
    conflicts,
    curves,
    grid_of,
    prior_note,
    span_of,
    summary,
)
from statwright.analysis.probability.charts import shaded
from statwright.analysis.probability.wording import between, facts, first_rows, level_of, r
from statwright.core import words
from statwright.core.blocks import Block
from statwright.core.charts import Chart, Layer
from statwright.core.result import Result
from statwright.numerics.laws.continuous import Beta
from statwright.numerics.laws.law import Span
from statwright.numerics.posterior import highest_density_interval

_MOST_SHOWN, _MOST_DRAWN = 30, 5


def one_proportion(
    prior: Beta, batches: Sequence[Successes], null: float | None, level: float, subject: str
) -> Result:
    """The batches update the prior in turn. ``subject`` names the proportion in a sentence."""
    laws = list(accumulate(batches, lambda law, counts: counts.update(law), initial=prior))
    steps = [
        summary(c, law, level) for c, law in zip([Successes("", 0, 0), *batches], laws, strict=True)
    ]
    total = Successes("", sum(c.successes for c in batches), sum(c.n for c in batches))
    law, values = laws[-1], summary(total, laws[-1], level)
    shortest = highest_density_interval(law, level)
    peaked = min(law.alpha, law.beta) >= 1 and law.alpha + law.beta > 2
    call = r("qbeta", [(1 - level) / 2, (1 + level) / 2], law.alpha, law.beta)
    values |= {
        "median": float(law.quantile(0.5)),
        "mode": (law.alpha - 1) / (law.alpha + law.beta - 2) if peaked else None,
        "hdi_low": shortest[0],
        "hdi_high": shortest[1],
        "level": level,
        "prior_alpha": prior.alpha,
        "prior_beta": prior.beta,
    }
    conclusion = (
        f"After {words.counted(total.successes, 'success', 'successes')} in {total.n:,}, {subject} "
        f"has a posterior mean of {words.number(values['estimate'], spread=values['sd'])} "
        f"({level_of(level)} credible interval {between(values['conf_low'], values['conf_high'])})."
    )
    shown = {
        f"posterior {key}": words.number(values[key], spread=values["sd"])
        for key in ("median", "mode")
    }
    if not isnan(shortest[0]):
        shown[f"shortest {level_of(level)} interval"] = between(*shortest)
    notes = [prior_note(prior), "The credible interval leaves equal tails of the posterior."]
    if null is not None:
        evidence = PointNullEvidence(prior, law, checks.probability(null, "--p", ends=False))
        values, shown = values | evidence.values, shown | evidence.shown
        conclusion += f" {evidence.sentence}"
        notes.append(evidence.note)
    labels = [
        "prior",
        *(["posterior"] if len(batches) == 1 else [f"step {i}" for i in range(1, len(laws))]),
    ]
    body: list[Block] = [
        *first_rows(grid_of(labels[:_MOST_SHOWN], steps[:_MOST_SHOWN], level), len(steps)),
        facts(shown),
        _chart(
            dict(zip(labels, laws, strict=True)),
            Span(values["conf_low"], values["conf_high"]),
            null,
        ),
    ]
    tables = {"steps": [{"step": number, **step} for number, step in enumerate(steps)]}
    findings = conflicts(prior, total) if total.n else []
    title = "A proportion, by Bayes' rule"
    return Result(
        "bayes_proportion",
        conclusion,
        values,
        tables,
        findings,
        notes,
        title,
        body=body,
        r_call=call,
    )


def _chart(laws: Mapping[str, Beta], interval: Span, null: float | None) -> Chart:
    labels = list(laws)
    places = np.unique(np.linspace(0, len(labels) - 1, _MOST_DRAWN).round().astype(int))
    drawn = {labels[i]: laws[labels[i]] for i in places}
    last = laws[labels[-1]]
    ends, close = span_of(list(drawn.values()), 0.05), span_of([last], 2)
    # Show the whole prior, unless that would squeeze the posterior into a spike.
    ends = close if ends[1] - ends[0] > 5 * (close[1] - close[0]) else ends
    marks = shaded(last, interval, ends, "muted")
    if null is not None and ends[0] <= null <= ends[1]:
        marks.append(Layer("rule", [null], tone="ink", dashed=True))
    return replace(curves(drawn, ends, *marks), caption="The shaded part is the credible interval.")
