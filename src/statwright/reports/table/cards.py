"""A card for each column."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from statwright.analysis.describe.description_text import LABELS, figure, is_defined
from statwright.analysis.describe.summary import Summary
from statwright.charting.common import shown
from statwright.charting.histogram import bin_labels, choose_bins
from statwright.core import cells, words
from statwright.core.blocks import Block, Facts, Grid, Section, Sparkline, Text
from statwright.numerics.bins import Bins, round_ticks, without_far_tails
from statwright.numerics.tally import Tally
from statwright.reports.privacy import FEWEST_SHOWN
from statwright.table.column import Column
from statwright.table.table import Table

_MOST_BINS, _SHOWN_LEVELS, _FOLDED_LEVELS = 40, 7, 40
_HEADLINE = ("mean", "sd", "iqr", "min", "median", "max")
_FOLDED = (
    *("q1", "q3", "range", "variance", "mode", "trimmed_mean", "geometric_mean"),
    *("std_error", "skewness", "kurtosis"),
)


def anchor_of(table: Table, name: str) -> str:
    """By position, so that no text of the user's becomes part of an id."""
    return f"column-{list(table.columns).index(name) + 1}"


def card(table: Table, summary: Summary, measured: Sequence[Block], *, private: bool) -> Section:
    """``measured`` is what ``measures`` gave for a number or a date."""
    column = table.column(summary.name)
    content: list[Block] = [Text(_counts(summary), "muted")]
    if not summary.n:
        content.append(Text("This column is empty."))
    elif column.type in ("text", "identifier"):
        content += [Text("Its values are not shown.")] if private else _free_text(table, summary)
    elif column.is_labelled:
        content += _levels(column, table.tally(column.name).loaded())
    else:
        content += measured
    return Section(
        column.heading, tuple(content), "card", anchor_of(table, column.name), column.type
    )


def _counts(summary: Summary) -> str:
    share = words.percent(summary.n_missing / (summary.n + summary.n_missing))
    gaps = f"{summary.n_missing:,} missing ({share})" if summary.n_missing else "none missing"
    return f"{summary.n_distinct:,} distinct · {gaps}"


def _frequencies(rows: Sequence[tuple[str, float]], n: int, top: float) -> Grid:
    lines = tuple((words.shortened(s, 120), cells.count(c), cells.share(c / n)) for s, c in rows)
    return Grid((), lines, bars=tuple(count / top for _, count in rows))


def _levels(column: Column, tally: Tally) -> list[Block]:
    """An ordinal's levels stay in order. A category's go from commonest to rarest."""
    ordinal = column.type == "ordinal"
    if column.lists_empty_levels:
        size = len(column.levels)
        tally = Tally(np.arange(size, dtype=np.float64), tally.counts_of_codes(size))
    order = np.arange(len(tally)) if ordinal else np.argsort(-tally.counts, kind="stable")
    rows = [(column.levels[int(tally.values[i])], tally.counts[i]) for i in order[:_FOLDED_LEVELS]]
    first = len(rows) if len(rows) <= _SHOWN_LEVELS + (4 if ordinal else 1) else _SHOWN_LEVELS
    top = float(tally.counts.max())
    blocks: list[Block] = [_frequencies(rows[:first], tally.n, top)]
    if rows[first:]:
        rest = words.percent(1 - sum(count for _, count in rows[:first]) / tally.n)
        more: list[Block] = [_frequencies(rows[first:], tally.n, top)]
        if len(tally) > len(rows):
            more.append(Text(f"… and {len(tally) - len(rows):,} more.", "muted"))
        title = f"{len(tally) - first:,} more levels, in {rest} of rows"
        blocks.append(Section(title, tuple(more), "folded"))
    return blocks


def _free_text(table: Table, summary: Summary) -> list[Block]:
    if summary.n_distinct == summary.n:
        found = table.cases(range(min(table.n, 50)), [summary.name]).to_series().drop_nulls()
        examples = words.listing(words.quoted(words.label_of(value)) for value in found.head(3))
        return [Text("Every value is different" + (f", such as {examples}." if examples else "."))]
    commonest = table.distinct(summary.name, _SHOWN_LEVELS - 1).commonest
    rows = [(words.label_of(value), float(count)) for value, count in commonest]
    return [Text("The commonest values:"), _frequencies(rows, summary.n, rows[0][1])]


def measures(column: Column, tally: Tally, summary: Summary, private: bool) -> list[Block]:
    """The histogram and figures of a number or a date."""
    if summary.n < (FEWEST_SHOWN if private else 1):
        return [Text("Too few values to show.")]
    record = summary.record()
    if len(tally) == 1:
        return [Text(f"Always {words.label_of(summary.min)}.")]

    def facts(fields: Sequence[str]) -> Facts:
        return Facts.of({LABELS[f]: figure(record, f) for f in fields if is_defined(record[f])})

    bulk = without_far_tails(tally)
    blocks: list[Block] = [_sparkline(column, bulk)]
    if column.type == "date":
        ends = ("first", summary.min), ("last", summary.max), ("median", summary.median)
        span = ("span", words.counted(round(summary.range or 0), "day"))
        blocks.append(Facts((*((name, str(value)[:10]) for name, value in ends), span)))
    else:
        blocks.append(facts(_HEADLINE))
    remarks = [str(figure(record, "shape")).capitalize() + "."] if summary.shape else []
    if cut := tally.n - bulk.n:
        remarks.append(f"The chart leaves out {words.counted(cut, 'far-off value')}.")
    blocks += [Text(" ".join(remarks), "muted")] if remarks else []
    if column.type == "number":
        blocks.append(Section("More figures", (facts(_FOLDED),), "folded"))
    return blocks


def _sparkline(column: Column, tally: Tally) -> Sparkline:
    bins = choose_bins(column, tally, None, _MOST_BINS)
    counts, names = bins.counts(tally), bin_labels(column, bins)
    tips = tuple(f"{name}: {count:,.0f}" for name, count in zip(names, counts, strict=True))
    caption = f"Histogram of {column.name}, tallest at {names[int(np.argmax(counts))]}"
    return Sparkline(
        tuple((counts / counts.max()).tolist()), tips, _ticks(column, bins, tally), caption
    )


def _ticks(column: Column, bins: Bins, tally: Tally) -> tuple[tuple[float, str], ...]:
    low, high = bins.drawn_edges[[0, -1]].tolist()
    if column.type == "date":
        column = replace(column, has_time=high - low < 3)
        return (0.0, shown(column, tally.low)[:16]), (1.0, shown(column, tally.high)[:16])
    longest = max(len(shown(column, end, high - low)) for end in (low, high))
    if len(bins) <= 6 and bins.step == bins.edges[1] - bins.edges[0] and longest < 7:
        at = bins.centres
    else:
        at = round_ticks(low, high, 6 if longest < 7 else 3)
    spread = float(at[1] - at[0]) if len(at) > 1 else high - low
    return tuple(
        ((v / 2 - low / 2) / (high / 2 - low / 2), shown(column, v, spread)) for v in at.tolist()
    )
