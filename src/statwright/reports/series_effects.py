"""A link between series, in the data's units."""

from dataclasses import replace
from functools import partial
from math import expm1, floor, inf, log1p, log10

import numpy as np

from statwright.charting import pairs
from statwright.charting.common import shown
from statwright.core import words
from statwright.core.charts import Axis, Chart, Figure, ranges
from statwright.core.frozen import frozen
from statwright.methods.changes import LOGGED, SLIGHT, changes_of
from statwright.methods.relations import FittedGroups, first_slope
from statwright.numerics.distributions import Estimate
from statwright.reports.links import LinkModel, is_by_changes
from statwright.reports.profile_text import contrast
from statwright.reports.profiles import Profile, fewest_compared
from statwright.table.table import Table

_MOST_DRAWN, _TINY, _CARRIED = 12, 0.002, 0.7


@frozen(eq=False)
class SeriesEffect:
    """How the ``outcome``, or the share of its ``label``, goes with a ``predictor`` in time.

    A number has one ``gap``, for a rise of ``step``. Groups have one each, from the lowest of them.
    The step or the gap of a column that is ``logged`` is told as a share of its level. A link that
    rests on changes is one within the same ``period``. Another may allow for the one ``before``.
    """

    outcome: str
    label: str | None
    predictor: str
    step: float | None
    gaps: dict[str, Estimate]
    lowest: str = ""
    logged: tuple[str, ...] = ()
    period: str = ""
    before: str = ""

    @classmethod
    def of(
        cls, table: Table, outcome: str, predictor: str, model: LinkModel | None = None
    ) -> "SeriesEffect":
        model = model or LinkModel.of(table, outcome, predictor)
        assert model is not None
        named = model.outcome, model.label, model.predictor
        if table.column(model.predictor).type != "category":
            x, fitted = model.predictor, model.fit.problem.rows.table
            logged = tuple(n for n in (model.outcome, x) if fitted.column(n).unit == LOGGED)
            moves = changes_of(table, [x], relative=x in logged).tally(x)
            usual = moves.moments.sd if moves.n > 1 and moves.moments.sd > 0 else 1.0
            step, slope = 10.0 ** floor(log10(usual) + 0.25), first_slope(model.fit)
            is_whole = table.tally(x).is_whole or (step < _TINY and abs(slope.value) * step < _TINY)
            step = max(step, 1.0) if is_whole and x not in logged else step
            rise = log1p(step) if x in logged else step
            gap = replace(slope, value=slope.value * rise, std_error=slope.std_error * rise)
            if len(both := table.tally(x)) == 2 and not (logged or table.column(x).is_labelled):
                low, high = (shown(table.column(x), end) for end in (both.low, both.high))
                size = both.high - both.low
                gap = replace(
                    slope, value=abs(slope.value) * size, std_error=slope.std_error * size
                )
                low, high = (low, high) if slope.value > 0 else (high, low)
                return cls(*named, None, {high: gap}, low)
            axis, timing = table.structure.time, model.fit.timing
            on_changes = is_by_changes(table, model.outcome, x) or (
                timing and timing.correlation > _CARRIED
            )
            period = axis.period if axis and on_changes else ""
            before = axis.period if axis and timing and timing.correlation > SLIGHT else ""
            return cls(*named, step, {"": gap}, logged=logged, period=period, before=before)
        groups = FittedGroups(model.fit)
        each = np.eye(len(groups.labels))
        order = np.argsort(
            [groups.estimate(own - each[0]).value if own[0] == 0 else 0 for own in each]
        )
        sizes = _sizes(table, model.predictor)
        fewest = fewest_compared([*sizes.values()], of_shares=model.label is not None)
        solid = np.array([sizes.get(groups.labels[at], 0) >= fewest for at in order])
        order = order[solid] if solid.sum() > 1 else order
        gaps = {
            groups.labels[at]: groups.estimate(each[at] - each[order[0]]) for at in order[:0:-1]
        }
        return cls(*named, None, gaps, groups.labels[order[0]])

    @property
    def subject(self) -> str:
        return (
            self.outcome if self.label is None else f"the share with {self.outcome} = {self.label}"
        )

    @property
    def sentence(self) -> str:
        group, gap = next(iter(self.gaps.items()))
        scale, unit = (1, "") if self.label is None else (100, " points")
        figures = [gap.value, *gap.interval()]
        if self.outcome in self.logged:
            scale, unit, figures = 100, "%", list(map(expm1, figures))
        middle, *ends = (figure * (scale if gap.value >= 0 else -scale) for figure in figures)
        low, high = sorted(ends)
        value, low_text, high_text = (
            words.number(v, 2, spread=high - low) for v in (middle, low, high)
        )
        percent = "%" * (unit == "%")
        interval = f"(95% CI {low_text}{percent} to {high_text}{percent})"
        if self.step is not None:
            moves = "rises" if gap.value >= 0 else "falls"
            is_share = self.predictor in self.logged
            step = f"{words.number(100 * self.step)}%" if is_share else words.number(self.step)
            if self.period:
                same = "on the same" if self.period == "day" else "in the same"
                return (
                    f"When {self.predictor} rises by {step}, {self.subject} {moves} "
                    f"by {value}{unit} {same} {self.period} {interval}."
                )
            before = f" and for the {self.before} before" * bool(self.before)
            return (
                f"Allowing for time{before}, {self.subject} is {value}{unit} "
                f"{'higher' if gap.value >= 0 else 'lower'} when {self.predictor} is {step} higher "
                f"{interval}."
            )
        return (
            f"Allowing for time, {self.subject} is {value}{unit} higher where {self.predictor} is "
            f"{words.shortened(group)} than where it is {words.shortened(self.lowest)} {interval}."
        )

    def about(self, table: Table, subject: str, *, private: bool) -> str:
        """A label's link is told by its plain shares or means, if they point the same way."""
        if table.column(subject).is_labelled and self.step is None:
            plain = replace(table, structure=table.structure.as_plain_rows())
            of = partial(Profile.of, plain, private=private)
            own = of(self.outcome, self.predictor)
            figures = {point.label: point.value for point in own.points}
            if figures.get(next(iter(self.gaps)), -inf) > figures.get(self.lowest, inf):
                return contrast(own if self.outcome == subject else of(subject, self.outcome))
        return self.sentence

    def chart(self, table: Table, *, private: bool) -> Figure | None:
        """None if no two periods in a row have both columns."""
        x, y = self.predictor, self.outcome
        if self.step is None:
            drawn = dict(list(self.gaps.items())[:_MOST_DRAWN])
            low, high = zip(*(gap.interval() for gap in drawn.values()), strict=True)
            layers = ranges(tuple(drawn), [gap.value for gap in drawn.values()], low, high)
            title = f"{self.subject}, above {words.shortened(self.lowest, 24)}"
            across = Axis(title, "linear" if self.label is None else "percent", zero=True)
            caption = "Allowing for time, with 95% intervals."
            return Chart(
                f"{y} by {x}", across, Axis(x, labels=tuple(drawn)), layers, caption=caption
            )
        changes = changes_of(table, [x, y], relative=bool(self.logged))
        if changes.n - changes.count_gaps([x, y])[-1] < 2:
            return None
        most, side = (0, 16) if private else (1000, 48)
        figure = pairs.scatter(
            changes, x, y, fit=False, most_points=most, cells=side, zoom=True
        ).figure
        assert isinstance(figure, Chart)
        across, up = (
            replace(axis, title=f"change in {axis.title}") for axis in (figure.x, figure.y)
        )
        caption = "Each period against the one before, with any trend or season left in."
        return replace(figure, title=f"Changes in {y} and {x}", x=across, y=up, caption=caption)


def _sizes(table: Table, name: str) -> dict[str, float]:
    tally, levels = table.tally(name).loaded(), table.column(name).levels
    return {levels[int(code)]: n for code, n in zip(tally.values, tally.counts, strict=True)}
