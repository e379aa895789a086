"""Charts of label columns: bars, Pareto charts, pies and shares within groups."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from statwright.charting.common import MOST_COLOURS, Drawing, Groups, LevelTotals, grouped, pluck
from statwright.core import words
from statwright.core.charts import Axis, Chart, Layer, Mark, Panels
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.rows import Row
from statwright.core.spelling import option
from statwright.numerics.arrays import Floats
from statwright.table.column import Column
from statwright.table.table import Table

Statistic = Literal["mean", "sum"]
MOST_BARS, MOST_SLICES = 30, 8


@frozen
class Amounts:
    """For each group, an amount for each label: NaN for the mean of nothing.

    Without a ``number`` column, the amounts count rows. With ``pooled``, the last label stands
    for all the levels that did not fit. ``highest`` has the group, level and amount of the
    highest, pooled or not, and of any that equal it.
    """

    column: Column
    number: str | None
    measure: str
    labels: tuple[str, ...]
    groups: Groups[Floats]
    pooled: bool
    highest: Sequence[tuple[str, str, float]]

    @classmethod
    def of(
        cls,
        table: Table,
        name: str,
        *,
        number: str | None = None,
        statistic: Statistic = "sum",
        by: str | None = None,
        most: int = MOST_BARS,
        most_groups: int = MOST_COLOURS,
    ) -> "Amounts":
        """Rows for each level of ``name``, or the mean or sum of ``number``."""
        column = table.column(name)
        fold = LevelTotals([name, number] if number else [name], len(column.levels))
        found = grouped(table, fold, by, most_groups)
        parts = {label: part for label, part in found.parts.items() if part[0].any()}
        counts, sums = sum(parts.values(), np.zeros((2, fold.size)))
        every = column.lists_empty_levels and number is None and fold.size <= most
        used = np.arange(fold.size) if every else np.flatnonzero(counts)
        is_mean = bool(number) and statistic == "mean"

        def amount(n: Floats, total: Floats) -> Floats:
            return total / np.where(n > 0, n, np.nan) if is_mean else total

        size = counts if statistic == "mean" else abs(sums)
        ranked = used[np.lexsort((-amount(counts, sums)[used].astype(np.float32), -size[used]))]
        kept = np.sort(ranked[: most - (len(used) > most)])
        rest = np.setdiff1d(used, kept)
        labels = [column.levels[code] for code in kept]
        labels += [f"({len(rest):,} others)"] * bool(len(rest))

        def drawn(part: Floats) -> Floats:
            pooled = np.column_stack([part[:, kept], part[:, rest].sum(axis=1)])
            return amount(*pooled[:, : len(labels)])

        each = np.array([amount(*part[:, used]) for part in parts.values()], ndmin=2)
        top, names = np.nanmax(each, initial=-np.inf), list(parts)
        ties = np.argwhere(np.isclose(each, top, rtol=1e-12, atol=0))
        highest = [(names[i], column.levels[used[j]], float(top)) for i, j in ties]
        measure = f"{'Mean' if is_mean else 'Total'} {number}" if number else "Rows"
        groups = replace(found, parts={label: drawn(part) for label, part in parts.items()})
        return cls(column, number, measure, tuple(labels), groups, bool(len(rest)), highest)

    def rows(self) -> list[Row]:
        each = self.groups.parts.items()
        return [r for g, own in each for r in self.groups.rows(g, level=self.labels, value=own)]

    def largest(self) -> str:
        """A sentence on the largest amount that belongs to one level."""
        (group, level, value), *equals = self.highest
        where = f"{self.column.name} {words.quoted(level)}"
        where += f" with {self.groups.by} {words.quoted(group)}" if self.groups.by else ""
        where += f", which ties with {words.counted(len(equals), 'other')}" * bool(equals)
        if self.number is None:
            return self.groups.scoped(f"the most rows, {words.number(value)}, have {where}.")
        measure = self.measure[0].lower() + self.measure[1:]
        return self.groups.scoped(f"{measure} is highest, at {words.number(value)}, for {where}.")

    def require_parts_of_a_whole(self, chart: str) -> None:
        if any((part < 0).any() or not part.any() for part in self.groups.parts.values()):
            raise StatwrightError(
                f"Cannot draw a {chart} of {self.measure}: its parts must be 0 or more, with a "
                f"total above 0. Use {option('kind', 'bar')}."
            )


def bars(amounts: Amounts, *, as_dots: bool = False) -> Drawing:
    rows, groups, name = amounts.rows(), amounts.groups, amounts.column.name
    mark: Mark = "point" if as_dots else "bar"
    tips = [words.number(value) for value in pluck(rows, "value")]
    layer = groups.layer(mark, rows, "value", "level", text=tips, side_by_side=True, opacity=1)
    counting = amounts.number is None
    x = Axis(amounts.measure, "whole" if counting else "linear", zero=counting or not as_dots)
    subject = name if counting else f"{amounts.measure} for each {name}"
    chart = groups.chart(subject, x, Axis(name, labels=amounts.labels), amounts.largest(), layer)
    return Drawing(chart, {"bars": rows}, groups.notes)


def pareto(amounts: Amounts) -> Drawing:
    """Bars and the running total share one axis, so that neither scale can mislead."""
    amounts.require_parts_of_a_whole("Pareto chart")
    groups = amounts.groups
    (values,) = groups.parts.values()
    ranked = len(values) - amounts.pooled
    order = [*np.argsort(-values[:ranked], kind="stable"), *range(ranked, len(values))]
    labels, values = [amounts.labels[i] for i in order], values[order]
    shares, running = values / values.sum(), values.cumsum() / values.sum()
    tips = [words.percent(share) for share in running]
    layers = (
        Layer("bar", labels, shares, text=[words.number(value) for value in values]),
        Layer("line", labels, running, tone="accent"),
        Layer("point", labels, running, text=tips, tone="accent", opacity=1),
    )
    needed = min(int(np.searchsorted(running, 0.8 - 1e-12)) + 1, ranked)
    whole = amounts.measure[0].lower() + amounts.measure[1:]
    top = "level" if needed == 1 else f"{needed} levels"
    caption = (
        f"The largest {top} of {amounts.column.name} {words.agree(needed, 'makes', 'make')} up "
        f"{words.percent(running[needed - 1])} of {whole}."
    )
    x = Axis(amounts.column.name, labels=tuple(labels))
    y = Axis(f"Share of {whole}", "percent", zero=True)
    rows = groups.rows("", level=labels, value=values, share=shares, cumulative_share=running)
    chart = Chart(f"Pareto chart of {amounts.column.name}", x, y, layers, caption=caption)
    return Drawing(chart, {"bars": rows})


def pie(amounts: Amounts) -> Drawing:
    amounts.require_parts_of_a_whole("pie")
    groups, name = amounts.groups, amounts.column.name
    charts = []
    for group, values in groups.parts.items():
        tips = [
            f"{label}: {words.percent(value / values.sum())}"
            for label, value in zip(amounts.labels, values, strict=True)
        ]
        # One pie has room for the shares in its legend; several share one legend.
        keys = amounts.labels if groups.by or len(set(tips)) < len(tips) else tuple(tips)
        layer = Layer("arc", group=keys, size=values, text=tips)
        legend = Axis(name, labels=keys)
        charts.append(Chart(group or name, Axis(), Axis(), (layer,), legend, amounts.largest()))
    panels = Panels(groups.title(name), tuple(charts), min(3, len(charts)), amounts.largest())
    return Drawing(panels if groups.by else charts[0], {"slices": amounts.rows()}, groups.notes)


def shares_within(
    table: Table, name: str, by: str, most_groups: int = MOST_BARS, *, weights: str | None = None
) -> Drawing:
    """One full bar for each level of ``by``, divided among the levels of ``name``."""
    amounts = Amounts.of(
        table, name, number=weights, by=by, most=MOST_SLICES, most_groups=most_groups
    )
    groups = amounts.groups
    counts = np.array(list(groups.parts.values()))
    shares = counts / counts.sum(axis=1, keepdims=True)
    rows, ends = amounts.rows(), shares.cumsum(axis=1)
    tips = [
        f"{row['level']}: {words.percent(share)} ({row['value']:,.0f})"
        for row, share in zip(rows, shares.ravel(), strict=True)
    ]
    starts, levels = (ends - shares).ravel(), pluck(rows, "level")
    layer = Layer("bar", starts, pluck(rows, "group"), ends.ravel(), group=levels, text=tips)
    x, y = (
        Axis("Weighted share" if weights else "Share of rows", "percent", limits=(0, 1)),
        Axis(by, labels=tuple(groups.parts)),
    )
    caption = _widest_gap(amounts, counts, shares)
    numbers = [int(label) for label in amounts.labels if label.isdecimal()]
    is_rating = len(numbers) == len(amounts.labels) and numbers == sorted(numbers)
    is_graded = (amounts.column.type == "ordinal" or is_rating) and not amounts.pooled
    legend = Axis(name, labels=amounts.labels, is_graded=is_graded)
    chart = Chart(f"{name} by {by}", x, y, (layer,), legend, caption)
    return Drawing(chart, {"bars": rows}, groups.notes)


def _widest_gap(amounts: Amounts, counts: Floats, shares: Floats) -> str:
    """The level whose share differs most between groups, small groups aside."""
    sizes = counts.sum(axis=1)
    solid = np.flatnonzero(sizes >= min(10 * (not amounts.number), np.sort(sizes)[-2:][0]))
    named = shares[solid, : len(amounts.labels) - amounts.pooled]
    level = int(np.argmax(np.ptp(named, axis=0).round(12)))
    low, high = solid[np.argmin(named[:, level])], solid[np.argmax(named[:, level])]
    groups = [words.shortened(label) for label in amounts.groups.parts]
    subject = f"{amounts.column.name} is {words.shortened(amounts.labels[level])} in"
    most, least = (words.percent(shares[at, level], 0) for at in (high, low))
    whole = "weighted rows" if amounts.number else "rows"
    if low == high:
        return f"{subject} {most} of the {whole}."
    return (
        f"{subject} {most} of the {whole} where {amounts.groups.by} is {groups[high]}, "
        f"and in {least} where it is {groups[low]}."
    )
