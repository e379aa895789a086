"""One column's own level, and where an amount's total comes from."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Self

import numpy as np

from statwright.charting.labels import Amounts, bars
from statwright.core import words
from statwright.core.charts import Figure
from statwright.core.frozen import frozen
from statwright.core.rows import Row
from statwright.methods.restating.construction import Construction
from statwright.methods.structure.names import units_called
from statwright.numerics.quantiles import median
from statwright.numerics.tally import Tally, TallyOf
from statwright.reports.privacy import FEWEST_SHOWN
from statwright.reports.profile_text import is_year, with_unit
from statwright.reports.profiles import event_in
from statwright.reports.weighted import UnderWeights
from statwright.table.table import Table

_MANY_ZEROS, _MOST_SEGMENTS, _MOST_LABELS, _LOPSIDED = 0.2, 200, 5, 1.25
_MANY_ROWS, _DOMINANT, _MOST_POINTS, _TOP_HEAVY = 20, 0.4, 5, 0.12


def rows_called(table: Table) -> str:
    """By the noun in the name of a key that no two rows share, as "customers"."""
    for name in table.names("identifier")[:3]:
        if (plural := units_called(name)) and table.distinct(name, 0).n_distinct == table.n:
            return plural
    return "cases" if table.counts_in else "rows"


def _tally(table: Table, name: str, weights: str | None) -> Tally:
    if not weights:
        return table.tally(name)
    return table.fold(UnderWeights(TallyOf(name), weights, table.tally(weights).moments.mean))


def figures_of(table: Table, name: str, weights: str | None) -> list[Row]:
    """What ``level_of`` says of a number, unrounded."""
    if table.column(name).type != "number":
        return []
    tally = _tally(table, name, weights)
    ends = {"min": tally.low, "max": tally.high}
    return [{"name": name, "mean": tally.moments.mean, "median": median(tally), **ends}]


def level_of(table: Table, name: str, weights: str | None = None, *, is_brief: bool = False) -> str:
    column, tally = table.column(name), _tally(table, name, weights)
    rows = f"{table.tally(name).n:,} {rows_called(table)}"
    lead = "With the weights, " * bool(weights)
    if column.is_labelled:
        tally = tally.loaded()
        shares = dict(zip(tally.values.tolist(), tally.counts / tally.counts.sum(), strict=True))
        if len(tally) == 2:
            (code,), label = event_in(column, table.tally(name).loaded())
            count = f" ({shares[code] * tally.n:,.0f})" * (not weights)
            share = words.percent(shares[code], int(not 0.1 < shares[code] < 0.9))
            return f"{lead}{share} of {rows}{count} have {name} = {words.shortened(label)}."
        if len(tally) > _MOST_LABELS and not (weights or np.ptp(tally.counts)):
            return f"{name} has {len(tally):,} values, each with {tally.counts[0]:,.0f} of {rows}."
        is_in_order = column.type == "ordinal" and len(shares) <= _MOST_LABELS
        codes = [*shares] if is_in_order else sorted(shares, key=lambda code: -shares[code])
        first, *rest = (
            f"{words.shortened(column.levels[int(code)], 30)} for {words.percent(shares[code], 0)}"
            for code in codes[:_MOST_LABELS]
        )
        return f"{lead}{name} is {words.listing([f'{first} of {rows}', *rest])}."
    moments, middle = tally.moments, median(tally)
    low, high, mean_said, middle_said = (
        with_unit(column, value, moments.sd)
        for value in (tally.low, tally.high, moments.mean, middle)
    )
    if column.type == "date" or is_year(column.name, tally.low):
        return f"{lead}{name} runs from {low} to {high}, and its median is {middle_said}."
    if is_brief:
        return f"{lead}{name} averages {mean_said}, with a median of {middle_said}."
    whole = f"{lead}{name} averages {mean_said} over {rows} and runs from {low} to {high}"
    if len(tally) <= _MOST_POINTS and tally.is_whole and tally.n >= _MANY_ROWS and tally.low > 0:
        own = tally.loaded()
        each = (
            f"{words.percent(count / own.counts.sum(), 0)} at {value:.0f}"
            for value, count in zip(own.values, own.counts, strict=True)
        )
        return f"{lead}{name} averages {mean_said} over {rows}, with {words.listing(each)}."
    is_summed = tally.low >= 0 and tally.n >= _MANY_ROWS and not (weights or table.counts_in)
    if is_summed and tally.high > _DOMINANT * (total := moments.mean * tally.n):
        share = words.percent(tally.high / total, 0)
        return f"{whole}. One row holds {share} of the total, and the median is {middle_said}."
    if (
        tally.low == 0
        and (zeros := tally.count_below([0], inclusive=True)[0] / tally.n) > _MANY_ZEROS
    ):
        return f"{whole}, but {words.percent(zeros, 0)} are 0."
    if moments.skewness > 1 and moments.mean > 1.1 * middle > 0:
        return f"{whole}. A tail of high values lifts that mean: the median is {middle_said}."
    return f"{whole}, with a median of {middle_said}."


def of_largest_rows(table: Table, name: str) -> Iterator[str]:
    """Of an amount whose total rests much on a hundredth of its rows."""
    tally, column = table.tally(name), table.column(name)
    if tally.n < 100 * FEWEST_SHOWN or tally.low < 0 or table.counts_in:
        return
    count = tally.n // 100
    least = float(tally.nth([tally.n - count + 1])[0])
    beyond = tally.sum(lambda values: np.maximum(values - least, 0))
    if (share := (beyond + count * least) / (tally.moments.mean * tally.n)) > _TOP_HEAVY:
        middle, most = (with_unit(column, value) for value in (median(tally), tally.high))
        yield (
            f"The largest 1% of the rows hold {words.percent(share, 0)} of the total. The median "
            f"row has {middle}, and the largest {most}."
        )


def parts_of_sum(table: Table, name: str, built: Construction) -> Iterator[str]:
    """The shares of the columns that add up to it."""
    rules = (r for r in built.rules if (r.column, r.kind, r.constant) == (name, "sum", 0))
    for rule in (rule for rule in rules if min(rule.weights) > 0):
        tallies, whole = {part: table.tally(part) for part in rule.sources}, table.tally(name)
        if all(own.low >= 0 and own.n == whole.n for own in tallies.values()):
            shares = {part: own.moments.mean / whole.moments.mean for part, own in tallies.items()}
            first, *rest = sorted(shares, key=lambda part: -shares[part])[:_MOST_LABELS]
            each = (f"{part} {words.percent(shares[part], 0)}" for part in rest)
            lead = f"{first} makes up {words.percent(shares[first], 0)} of it"
            yield f"{words.listing([lead, *each])}."


@frozen
class TotalByGroup:
    """The groups' ``shares`` of an amount and of the ``rows``, the greatest share first."""

    name: str
    by: str
    labels: tuple[str, ...]
    shares: Sequence[float]
    rows: Sequence[float]
    chart: Figure

    @classmethod
    def of(cls, table: Table, name: str, by: str, *, private: bool) -> Self | None:
        """None unless the parts make a whole, and no one row could decide which is greatest."""
        amounts = partial(Amounts.of, table, by, number=name, most=_MOST_SEGMENTS + 1)
        sums, averages, drawn = table.together(
            amounts, partial(amounts, statistic="mean"), partial(amounts, most=12)
        )
        (totals,), whole = sums.groups.parts.values() or [np.zeros(0)], table.tally(name)
        if sums.pooled or len(totals) < 2 or totals.min() < 0 or not whole.moments.mean > 0:
            return None
        (means,) = averages.groups.parts.values()
        sizes = totals / np.where(means > 0, means, np.nan)
        if private and not np.all(sizes > FEWEST_SHOWN - 0.5):
            return None
        order = np.argsort(-totals, kind="stable")
        if whole.high > _DOMINANT * totals.max() and whole.high > np.ptp(totals[order[:2]]):
            return None
        return cls(
            name,
            by,
            tuple(sums.labels[at] for at in order),
            (totals[order] / (whole.moments.mean * whole.n)).tolist(),
            (sizes[order] / whole.n).tolist(),
            bars(drawn).figure,
        )

    @property
    def is_lopsided(self) -> bool:
        """Whether the first group's share says more than its size does."""
        return self.shares[0] > _LOPSIDED * self.rows[0]

    @property
    def is_uneven(self) -> bool:
        return len(self.shares) > 2 and self.shares[0] > _LOPSIDED / len(self.shares)

    @property
    def sentence(self) -> str:
        first, second = (words.shortened(label, 40) for label in self.labels[:2])
        share, rows = words.percent(self.shares[0], 0), words.percent(self.rows[0], 0)
        whole = "the total" if "total" in self.name.lower() else f"all {self.name}"
        then = f", and {second} for {words.percent(self.shares[1], 0)}" * (len(self.labels) > 2)
        return (
            f"By {self.by}, {first} accounts for {share} of {whole} from {rows} of the rows{then}."
        )


def segment_among(table: Table, names: Sequence[str]) -> str | None:
    """The first category by which to split a total, but one of a few labels before any other."""
    sizes = {n: len(table.tally(n)) for n in names if table.column(n).type == "category"}
    fit = [name for name, size in sizes.items() if 2 <= size <= min(_MOST_SEGMENTS, table.n / 3)]
    return min(fit, key=lambda name: not 3 <= sizes[name] <= 30, default=None)
