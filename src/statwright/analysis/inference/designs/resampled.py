"""What is resampled: a figure of one sample, its difference between groups, or a correlation."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from statwright.analysis.inference.arithmetic import resampling
from statwright.analysis.inference.arithmetic.ranking import expanded
from statwright.analysis.inference.designs import crosses
from statwright.analysis.inference.designs.layout import Comparison, GroupLayout
from statwright.analysis.inference.designs.samples import Samples, samples_of
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import option, other_verb
from statwright.numerics.arrays import Floats, Ints, power_of_two_above
from statwright.numerics.tally import Tally, TallyOf
from statwright.table.table import Table

Measure = Literal["mean", "median", "sd", "correlation"]
FIGURES: dict[str, resampling.Figure] = {
    "mean": resampling.mean,
    "median": lambda rows: np.median(rows, axis=-1),
    "sd": lambda rows: np.std(rows, axis=-1, ddof=1),
}
_MOST_WORK, _BYTES_A_VALUE = 2_000_000_000, 16


@frozen(eq=False)
class ResampledCases(Comparison):
    """Sorted samples in multiples of ``unit``; for a correlation, its two columns side by side.

    The mean of zeros and ones is the share of ``event``. In R the samples are the list ``r_list``.
    """

    measure: Measure
    samples: Sequence[Floats]
    unit: float
    r_list: str
    event: str | None = None

    @property
    def sizes(self) -> list[int]:
        sizes = list(map(len, self.samples))
        return sizes[:1] if self.measure == "correlation" else sizes

    def figure(self, positions: Sequence[Ints]) -> Floats:
        """For the cases at these positions: of the one sample, or the first less the second."""
        if self.measure == "correlation":
            return resampling.correlation(*(column[positions[0]] for column in self.samples))
        chosen = (sample[at] for sample, at in zip(self.samples, positions, strict=True))
        first, *others = map(FIGURES[self.measure], chosen)
        return first - others[0] if others else first


def cases_of(table: Table, layout: GroupLayout, measure: Measure, draws: int) -> ResampledCases:
    """A column with two labels is resampled as zeros and ones, whose mean is a share."""
    if table.n * draws > _MOST_WORK:
        raise StatwrightError(
            f"{draws:,} resamples of {table.n:,} rows would take too long: their product can be at "
            f"most {_MOST_WORK:,}. Give fewer {option('draws')}, or use "
            f"{other_verb('test t')}, which holds at "
            "this size."
        )
    needed = _BYTES_A_VALUE * table.n * len(layout.columns)
    table.budget.afford(needed, f"all {table.n:,} cases to resample")
    if measure == "correlation":
        return _paired_columns(table, layout)
    if layout.event is not None or table.column(layout.columns[0]).type == "category":
        return _shares(table, layout, measure)
    samples = samples_of(table, layout, TallyOf)
    samples.require_groups("resampling", 2 if samples.by else 1)
    if samples.paired:
        samples.require_groups("resampling of pairs", instead=other_verb("test friedman"))
    arrays = [expanded(part) for part in samples.tested]
    unit = _unit(arrays)
    scaled = [array / unit for array in arrays]
    return ResampledCases(*samples.identity, measure, scaled, unit, samples.r_list)


def _unit(arrays: Sequence[Floats]) -> float:
    return power_of_two_above(max(float(abs(array).max()) for array in arrays))


def _shares(table: Table, layout: GroupLayout, measure: Measure) -> ResampledCases:
    name = layout.columns[0]
    if measure != "mean" or layout.is_matched or len(layout.columns) > 1:
        raise StatwrightError(
            f"{name} holds labels, so only its share can be resampled, alone or {option('by')} "
            f"groups. For paired labels, use {option('exact', True, of='test mcnemar')}."
        )
    cross = crosses.event_counts(table, layout)
    if cross.by:
        cross.require_variation("resampling")
    arrays = [expanded(Tally(np.array([0.0, 1.0]), row[::-1])) for row in cross.counts]
    r_list = "lapply(seq_len(nrow(x)), function(i) rep(1:0, x[i, ]))"
    return ResampledCases(*cross.identity, measure, arrays, 1.0, r_list, cross.levels[0])


def _paired_columns(table: Table, layout: GroupLayout) -> ResampledCases:
    if len(layout.columns) != 2:
        raise StatwrightError(f"{option('statistic', 'correlation')} takes two number columns.")
    samples: Samples[Tally] = samples_of(table, replace(layout, paired=True), TallyOf)
    assert samples.wide is not None
    for name, part in zip(samples.labels, samples.parts, strict=True):
        if len(part) < 2:
            raise samples.refusal(f"{name} is constant, so it has no correlation.")
    labels = ("the correlation of {} and {}".format(*layout.columns),)
    columns = [column / _unit([column]) for column in samples.wide.cases()]
    design = replace(samples, labels=labels)
    return ResampledCases(*design.identity, "correlation", columns, 1.0, "m")
