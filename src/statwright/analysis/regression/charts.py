"""Charts of a fit, of each effect, of the coefficients and of each check."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from statwright.analysis.regression.checks import HIGH_COOKS, HIGH_VIF, Check, inflations
from statwright.charting.distribution import normal_quantiles, qq_points
from statwright.core import words
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.frozen import frozen
from statwright.models.design import term_label
from statwright.models.fitting.fit import Fit
from statwright.models.fitting.linearised import SerialWorking
from statwright.models.fitting.residuals import Influence, Residuals
from statwright.models.fitting.rows import DesignBlock
from statwright.models.formula.arithmetic import Expression
from statwright.numerics.arrays import Floats
from statwright.numerics.fold import Batch
from statwright.numerics.tally import Tally
from statwright.numerics.thinning import evenly_spread

_MOST_BARS, _MOST_CURVED = 30, 3
guide = partial(Layer, tone="muted", dashed=True)
_ALONG = ("curvature", "autocorrelation")


@frozen
class ChartedRows:
    """The rows that a fit's charts show: all of them, or an even sample of a long table."""

    fit: Fit

    @cached_property
    def batch(self) -> Batch:
        return self.fit.problem.rows.sample(self.fit.problem.drawn_share)

    @cached_property
    def block(self) -> DesignBlock:
        return self.fit.problem.rows.encoder.encode(self.batch)

    @property
    def eta(self) -> Floats:
        """A row for each linear predictor."""
        return self.block.predictors(self.fit.model.estimates.values, self.block.x)

    @cached_property
    def residuals(self) -> Residuals:
        """With AR(1) errors, those that are left once the correlation is taken out."""
        rows, working, share = self.fit.problem.rows, self.fit.working, self.fit.problem.drawn_share
        assert working is not None
        if rows.given is None:
            return working.residuals(self.block)
        if isinstance(working, SerialWorking):
            return working.drawn(rows, self.block)
        blocks = rows.fold(lambda block: [block.take(evenly_spread(block.row_numbers, share))])
        return working.residuals(DesignBlock.joined(blocks))


def dots(x: Floats, y: Floats, counts: Floats | None, group: list[str] | None = None) -> Layer:
    size = counts if counts is not None and counts.max(initial=0) > 3 else None
    return Layer("point", x, y, size=size, group=group, opacity=0.55 if len(x) < 300 else 0.3)


def _binned(x: Floats, y: Floats, counts: Floats | None, most: int = 10) -> tuple[Floats, Floats]:
    """Means of x and y in bins of x that hold about as many rows each."""
    edges = np.unique(np.quantile(x, np.linspace(0, 1, max(2, min(most, len(x) // 8)) + 1)[1:-1]))
    places, counts = np.searchsorted(edges, x), np.ones(len(x)) if counts is None else counts
    n, across, up = (np.bincount(places, counts * values) for values in (1, x, y))
    return across[n > 0] / n[n > 0], up[n > 0] / n[n > 0]


def _observed(drawn: ChartedRows) -> Chart:
    model, block, eta = drawn.fit.model, drawn.block, drawn.eta
    name, levels, title = model.outcome.expression.label, model.levels, "Observed and predicted"
    if not levels:
        fitted = eta[0] if model.family.is_least_squares else model.response(eta)[0]
        ends = [fitted.min(), fitted.max()]
        layers = dots(fitted, block.y, block.counts), Layer("line", ends, ends, tone="accent")
        caption = "The nearer the points are to the line, the better the fit."
        return Chart(title, Axis(f"Predicted {name}"), Axis(name), layers, caption=caption)
    xs, ys, group = list[float](), list[float](), list[str]()
    for code, shares in list(enumerate(model.response(eta)))[len(levels) == 2 :]:
        across, up = _binned(shares, (block.y == code).astype(np.float64), block.counts)
        xs, ys, group = [*xs, *across], [*ys, *up], group + [levels[code]] * len(up)
    ends = [0, max(xs + ys)]
    layers = guide("line", ends, ends), Layer("point", xs, ys, group=group)
    axes = Axis("Predicted probability", "percent"), Axis("Observed share", "percent")
    caption = "Rows are grouped by their prediction. Points near the line are well judged."
    return Chart(title, *axes, layers, Axis(name, labels=tuple(dict.fromkeys(group))), caption)


def check_charts(drawn: ChartedRows, checks: Sequence[Check]) -> Iterator[Chart]:
    sample = f" Drawn from a sample of {len(drawn.batch):,} rows."
    for chart in () if drawn.fit.model.family.is_duration else _of_rows(drawn, checks):
        yield replace(chart, caption=chart.caption + sample * (drawn.fit.problem.drawn_share < 1))
    if any(check.name == "vif" for check in checks):
        yield _inflation(drawn.fit)


def _of_rows(drawn: ChartedRows, checks: Sequence[Check]) -> Iterator[Chart]:
    yield _observed(drawn)
    fit, names = drawn.fit, {check.name for check in checks}
    if fit.working is not None:
        found = drawn.residuals
        if not fit.problem.errors.serial and len(fit.model.kept) > 1:
            yield _residuals(drawn, found.fitted, "the prediction")
        curved = [c.terms[0][0] for c in checks if c.name in _ALONG and c.flagged and c.terms]
        for factor in list(dict.fromkeys(curved))[:_MOST_CURVED]:
            yield _residuals(drawn, factor.evaluate(drawn.batch.columns), factor.label)
        if names & {"breusch_pagan", "overdispersion"}:
            yield _spread(drawn)
        if "jarque_bera" in names:
            yield _normality(drawn)
        if "influence" in fit.sums:
            yield _influence(drawn)
    if "squares" in fit.sums:
        bends = sorted((c for c in checks if c.name == "curvature"), key=lambda c: -c.size)
        yield from (_level_residuals(drawn, c.terms[0][0]) for c in bends[:_MOST_CURVED])
    if "proportional_odds" in names:
        yield _thresholds(drawn)


def _residuals(drawn: ChartedRows, x: Floats, along: str) -> Chart:
    found, binary = drawn.residuals, drawn.fit.model.family.is_binary
    y, counts = found.block.y - found.fitted if binary else found.pearson, found.block.counts
    means = _binned(x, y, counts)
    layers = (
        _chance_band(x, found.fitted, counts) if binary else dots(x, y, counts),
        guide("rule", y=[0]),
        Layer("line", *means, tone="accent"),
    )
    up = Axis("Observed minus predicted share" if binary else "Residual, in SDs")
    caption = (
        "The line joins the mean residuals. A bend shows a curve that the model lacks."
        + " Chance alone keeps it mostly within the band." * binary
    )
    across = Axis(along.removeprefix("the "))
    return Chart(f"Residuals along {along}", across, up, layers, caption=caption)


def _level_residuals(drawn: ChartedRows, factor: Expression) -> Chart:
    model, block, x = drawn.fit.model, drawn.block, factor.evaluate(drawn.batch.columns)
    xs, ys, group = list[float](), list[float](), list[str]()
    for code, shares in enumerate(model.response(drawn.eta)):
        across, up = _binned(x, (block.y == code) - shares, block.counts, 6)
        xs, ys, group = [*xs, *across], [*ys, *up], group + [model.levels[code]] * len(up)
    layers = guide("rule", y=[0]), Layer("line", xs, ys, group=group)
    axes = Axis(factor.label), Axis("Observed minus predicted share", "percent")
    caption = "Each line joins a level's mean residuals. A bend shows a curve that the model lacks."
    legend = Axis(model.outcome.name, labels=model.levels)
    return Chart(f"Residuals along {factor.label}", *axes, layers, legend, caption)


def _chance_band(x: Floats, shares: Floats, counts: Floats | None) -> Layer:
    """Two standard errors either side of 0, for the mean residual of a bin."""
    across, variances = _binned(x, shares * (1 - shares), counts)
    reach = 2 * np.sqrt(variances * len(across) / (len(x) if counts is None else counts.sum()))
    return Layer("area", across, -reach, y2=reach, tone="muted")


def _spread(drawn: ChartedRows) -> Chart:
    found = drawn.residuals
    across, variances = _binned(found.fitted, found.pearson**2, found.block.counts)
    layers = (
        dots(found.fitted, abs(found.pearson), found.block.counts),
        guide("rule", y=[1]),
        Layer("line", across, np.sqrt(variances), tone="accent"),
    )
    caption = "The line is the residuals' spread, which the model takes to be 1 throughout."
    up = Axis("Size of residual, in the model's SDs", zero=True)
    return Chart("Spread of the residuals", Axis("prediction"), up, layers, caption=caption)


def _normality(drawn: ChartedRows) -> Chart:
    found = drawn.residuals
    expected, observed = qq_points(Tally.of(found.pearson, found.block.counts), normal_quantiles)
    ends = expected[[0, -1]]
    layers = Layer("line", ends, ends, tone="muted"), Layer("point", expected, observed)
    caption = "The points follow the line as far as the residuals are normal."
    axes = Axis("Normal quantile"), Axis("Residual, in SDs")
    return Chart("Normal Q-Q plot of the residuals", *axes, layers, caption=caption)


def _influence(drawn: ChartedRows) -> Chart:
    found = drawn.residuals
    top = dict(zip(Influence.FIELDS, drawn.fit.sums["influence"].top, strict=True))
    leverage, cooks = top["leverage"], top["cooks_distance"]
    rows = [f"row {row:,.0f}" for row in top["row"]]
    layers = [
        dots(found.leverage, found.cooks, None),
        Layer("point", leverage, cooks, text=rows, tone="accent"),
        Layer("text", leverage[:1], cooks[:1] * 1.06, text=rows[:1], tone="ink"),
    ]
    if cooks.max(initial=0) > HIGH_COOKS / 2:
        layers.append(guide("rule", y=[HIGH_COOKS]))
    caption = (
        "Rows to the right have unusual predictors, and high ones move the fit. The ten highest "
        f"are marked; above {HIGH_COOKS} is cause to look."
    )
    axes = Axis("Leverage", zero=True), Axis("Cook's distance", zero=True)
    return Chart("Leverage and influence", *axes, tuple(layers), caption=caption)


def _thresholds(drawn: ChartedRows) -> Chart:
    model, block, score = drawn.fit.model, drawn.block, drawn.eta[0]
    xs, ys, group = list[float](), list[float](), list[str]()
    for code, label in enumerate(model.outcome.levels[:-1]):
        across, share = _binned(score, (block.y > code).astype(np.float64), block.counts, 6)
        inside = (share > 0) & (share < 1)
        xs += across[inside].tolist()
        ys += np.log(share[inside] / (1 - share[inside])).tolist()
        group += [label] * int(inside.sum())
    layers = Layer("line", xs, ys, group=group), Layer("point", xs, ys, group=group)
    caption = "Proportional odds make these lines parallel."
    axes = Axis("Linear predictor"), Axis("Observed log odds")
    legend = Axis("Above", labels=model.outcome.levels[:-1])
    return Chart("Odds at each threshold", *axes, layers, legend, caption)


def _inflation(fit: Fit) -> Chart:
    highest = sorted(inflations(fit).items(), key=lambda item: -item[1])[:_MOST_BARS]
    labels, factors = [term_label(term) for term, _ in highest], [factor for _, factor in highest]
    layers = Layer("bar", factors, labels), guide("rule", [HIGH_VIF])
    caption = (
        "How many times the other predictors multiply each estimate's variance; "
        f"the most is {words.number(factors[0], 3)}."
    )
    axes = Axis("VIF", zero=True), Axis(labels=tuple(labels))
    return Chart("Variance inflation", *axes, layers, caption=caption)
