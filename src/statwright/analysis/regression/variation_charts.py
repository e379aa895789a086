"""Charts of each unit's effects in a mixed model."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from statwright.analysis.regression.charts import guide
from statwright.analysis.regression.variation import reach_of
from statwright.charting.distribution import normal_quantiles
from statwright.core import words
from statwright.core.charts import Axis, Chart, Layer, ranges
from statwright.models.fitting.fit import Fit
from statwright.models.mixed.variation import GroupVariation

_MOST_CHARTS, _MOST_NAMED, _MOST_DRAWN, _TAILS = 8, 40, 200, 20


def unit_charts(fit: Fit) -> Iterator[Chart]:
    groups = fit.variation.groups if fit.variation else ()
    varying = ((group, at) for group in groups for at in np.flatnonzero(group.sds).tolist())
    return (_effects(fit, *one) for one in islice(varying, _MOST_CHARTS))


def _effects(fit: Fit, group: GroupVariation, column: int) -> Chart:
    """A few units stand by name. Many stand along the normal quantiles that they should follow."""
    one, count = group.grouping, group.grouping.n_units
    # Units that tie must keep their order, however rounding falls.
    order = np.argsort((group.effects[:, column] / group.sds[column]).round(7), kind="stable")
    ranks = np.linspace(0, count - 1, min(count, _MOST_DRAWN)).round().astype(np.intp)
    ranks = np.union1d(ranks, np.r_[:_TAILS, count - _TAILS : count].clip(0, count - 1))
    units, term = order[ranks], one.columns.labels[column]
    effects, margins = group.effects[units, column], group.effect_errors[units, column]
    low, high = effects - reach_of(fit) * margins, effects + reach_of(fit) * margins
    labels = one.unit_labels(units)
    scale = fit.model.family.link.scale or fit.model.outcome.expression.label
    is_slope = bool(one.columns.regressors[column].parts)
    own = Axis(f"Difference in {f'the coefficient of {term}' if is_slope else scale}")
    title = f"{term} by {one.label}"
    caption = (
        f"How far each level of {one.label} lies from the average, with its "
        f"{words.confidence(fit.problem.settings.level)}. Those with few rows are drawn towards 0."
    )
    if count <= _MOST_NAMED and len(set(labels)) == count:
        layers = ranges(labels, effects, low, high)
        names = Axis(one.label, labels=tuple(labels[::-1]))
        return Chart(title, own, names, (guide("rule", [0]), *layers), caption=caption)
    across = normal_quantiles((ranks + 0.5) / count)
    layers = (
        Layer("rule", across, low, y2=high, tone="muted", opacity=0.5),
        Layer("point", across, effects, text=labels),
    )
    caption += " Normal effects lie along a line."
    caption += f" Of {count:,}, {len(units)} are drawn." * (len(units) < count)
    return Chart(
        title, Axis("Normal quantile"), own, (guide("rule", y=[0]), *layers), caption=caption
    )
