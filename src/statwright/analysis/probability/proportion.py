"""The posterior of one proportion after one batch of trials or several, and its Bayes factor."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import accumulate
from math import exp, inf, isnan, log

import numpy as np

from statwright.analysis.probability import belief
from statwright.analysis.probability.arms import compare_arms
from statwright.analysis.probability.belief import ObservedGroups, Successes, name_of
from statwright.analysis.probability.charts import shaded
from statwright.analysis.probability.results import ProportionPosterior
from statwright.analysis.probability.wording import possible, r, typed
from statwright.core import cells, words
from statwright.core.blocks import Facts
from statwright.core.cells import Cell
from statwright.core.charts import Chart, Layer
from statwright.core.errors import StatwrightError
from statwright.core.spelling import option
from statwright.methods.addendum import Addendum
from statwright.numerics.distributions import special
from statwright.numerics.laws.continuous import Beta
from statwright.numerics.laws.law import Span
from statwright.numerics.posterior import highest_density_interval

_MOST_SHOWN, _MOST_DRAWN = 30, 5
# Jeffreys's grades of a Bayes factor, in Lee and Wagenmakers's words.
_GRADES = ((100, "extreme"), (30, "very strong"), (10, "strong"), (3, "moderate"), (0, "anecdotal"))
_GRADING = (
    "A Bayes factor depends on the prior, however much data there is. It is graded on Jeffreys's "
    "scale: moderate from 3, strong from 10, very strong from 30 and extreme from 100."
)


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
        f"({words.level_of(level)} credible interval {cells.between(interval.low, interval.high)})."
    )
    shown: dict[str, Cell] = {
        f"posterior {key}": cells.number(values[key], spread=values["sd"])
        for key in ("median", "mode")
    }
    if not isnan(shortest[0]):
        shown[f"shortest {words.level_of(level)} interval"] = cells.between(*shortest)
    evidence, factors = (Addendum(), {}) if null is None else _against_null(prior, law, null)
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
        [*grid.out_of(len(steps)), Facts.of(shown | factors), chart],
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


def _against_null(prior: Beta, posterior: Beta, null: float) -> tuple[Addendum, dict[str, Cell]]:
    """What the counts say about a point null, against the alternative that the prior describes.

    The factor is Savage and Dickey's ratio of densities. Figures to display come second.
    """
    log_bf01 = float(posterior.log_density(null) - prior.log_density(null))
    chances = float(posterior.sf(null)), float(posterior.cdf(null))
    sides = special("expit", log_bf01), special("expit", -log_bf01)
    values = {
        "p0": null,
        "bf01": exp(log_bf01) if log_bf01 < 700 else inf,
        "bf10": exp(-log_bf01) if log_bf01 > -700 else inf,
        "log_bf10": -log_bf01,
        "probability_null": sides[0],
        "probability_above": chances[0],
        "probability_below": chances[1],
    }
    point = typed(null)
    shown = {
        f"posterior P(p > {point})": possible(*chances),
        f"Bayes factor for p = {point} (BF01)": _power_of_e(log_bf01),
        "Bayes factor against it (BF10)": _power_of_e(-log_bf01),
        f"P(p = {point}) from even prior odds": possible(*sides),
    }
    return Addendum([_factor_in_words(log_bf01, point, prior)], values, notes=[_GRADING]), shown


def _factor_in_words(log_bf01: float, null: str, prior: Beta) -> str:
    point, spread = f"if p = {null}", f"if p follows {name_of(prior)}"
    if abs(log_bf01) < 1e-9:
        return f"The data are as likely {point} as {spread}."
    likelier, other, side = (point, spread, "for") if log_bf01 > 0 else (spread, point, "against")
    grade = next(word for least, word in _GRADES if abs(log_bf01) >= log(least or 1))
    return (
        f"The data are {_power_of_e(abs(log_bf01), 3)} times as likely {likelier} as {other}: "
        f"{grade} evidence {side} p = {null}."
    )


def _power_of_e(power: float, digits: int = 4) -> Cell:
    if abs(power) < 700:
        return cells.number(exp(power), digits)
    return f"about 1e{power / log(10):+.0f}"
