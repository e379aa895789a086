"""A table's rows as baskets: order lines, a matrix of flags, a column of lists, or its values."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.numerics.arrays import Ints
from statwright.numerics.baskets import Baskets
from statwright.numerics.quantiles import quantiles
from statwright.numerics.rule_tests import Unknown
from statwright.readers.baskets.items import copied, from_codes, in_cells, in_lists, repeated
from statwright.readers.options import ReadOptions
from statwright.table.baskets import Layout, NamedBaskets
from statwright.table.column import Column
from statwright.table.series import label_of
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

_YES = frozenset({"true", "t", "yes", "y", "1", "x", "✓", "ja", "wahr", "oui", "vrai", "si", "sí"})
_NO = frozenset({"false", "f", "no", "n", "0", "nein", "falsch", "non", "faux"})
_FEW_VALUES = 5
_LISTED = r"""\s*(?:"([^"]*)"|'([^']*)'(?=\s*(?:,|$))|([^{0}]+))"""


def from_orders(table: Table, keys: Sequence[str], item: str) -> NamedBaskets:
    table = table.as_labels(item)
    for key in keys:
        numbered = Column(table.column(key).name, "number")
        table = table.derive(numbered, key, lambda values: values.rank("dense"))
    used, batch = RowsUsed.of(table, [*keys, item]), table.engine.collect([*keys, item])
    batch = batch.take(np.logical_and.reduce([*map(batch.present, (*keys, item))]))
    rows = np.zeros(len(batch[item]), np.intp)
    for key in keys:
        combined = rows * (table.engine.n_rows + 1) + batch[key].astype(np.intp)
        distinct, rows = np.unique(combined, return_inverse=True)
    levels = table.column(item).levels
    baskets = Baskets.of(rows, batch[item].astype(np.intp), len(distinct), len(levels))
    reading = f"Read a basket for each {words.listing(keys)}, with its items in {item}."
    findings = (*used.findings, *table.findings_on([*keys, item]))
    return NamedBaskets(
        table.source, baskets, levels, "orders", reading, findings, n_dropped=used.n_dropped
    )


def holds_lists(table: Table, name: str) -> bool:
    """Whether every cell is within brackets, as a frame's lists are once read."""
    cells = table.engine.distinct_values(name).cast(pl.String)
    return len(cells) > 0 and cells.str.contains(r"(?s)^\s*(\[.*\]|\{.*\})\s*$").all()


def from_list_column(table: Table, name: str, options: ReadOptions) -> NamedBaskets:
    """Each distinct cell is split once."""
    labelled = table.as_labels(name)
    used = RowsUsed.of(labelled, [name])
    cells, bracketed = labelled.column(name).levels, holds_lists(table, name)
    marks = {mark: sum(mark in cell for cell in cells) for mark in ";|\n,"}
    mark = "," if bracketed else max(marks, key=marks.__getitem__)
    if not bracketed and not marks[mark]:
        raise StatwrightError(
            f"The cells of {words.quoted(name)} hold no lists with commas, semicolons or bars. If "
            "each row is one item of a basket, name the basket's column with --basket."
        )
    lists = [_items_in(cell, mark, bracketed=bracketed) for cell in cells]
    reading = f"Read a basket from each list in {name}."
    found = in_lists(lists, options).named(table.source, "list", reading)
    batch = labelled.engine.collect([name])
    batch = batch.take(batch.present(name))
    baskets = repeated(copied(found.baskets, batch[name].astype(np.intp)), batch.weights)
    findings = (*used.findings, *found.findings, *table.findings_on([name]))
    return replace(found, baskets=baskets, findings=findings, n_dropped=used.n_dropped)


def _items_in(cell: str, mark: str, *, bracketed: bool) -> list[object]:
    """A list as JSON, Python or PostgreSQL writes it, or bare."""
    if bracketed:
        with suppress(ValueError, RecursionError):
            if isinstance(items := json.loads(cell), list):
                return items
        cell = cell.strip()[1:-1]
    return ["".join(parts).strip() for parts in re.findall(_LISTED.format(mark), cell)]


def from_spread(table: Table, names: Sequence[str], options: ReadOptions) -> NamedBaskets:
    """Each row's cells are its items, whatever their columns."""
    frame = table.as_labels(*names).engine.to_polars(names)
    stacked = pl.concat([cells.alias("").cast(pl.String) for cells in frame.get_columns()])
    cells = stacked.gather(np.arange(len(stacked)).reshape(len(names), -1).T.ravel())
    reading = f"Read a basket from each row, with its items in {words.listing(names, most=3)}."
    sizes = np.full(len(frame), len(names))
    found = in_cells(cells, sizes, options).named(table.source, "lines", reading)
    if header := [name for name in names if name in found.items]:
        raise StatwrightError(
            f"The first row of {table.name} was taken for a header, but {words.quoted(header[0])} "
            "is an item. Give --header-rows 0."
        )
    baskets = repeated(found.baskets, table.engine.collect([]).weights)
    return replace(found, baskets=baskets, findings=(*found.findings, *table.findings_on(names)))


def is_flag(table: Table, name: str) -> bool:
    """Whether the column only says yes or no, or has one mark and is otherwise blank."""
    column = table.column(name)
    if column.type == "number":
        return set(table.tally(name).values[:3]) <= {0, 1}
    labels = {*map(str.casefold, column.levels)}
    ticked = len(labels) == 1 and table.tally(name).n < table.n
    worded = labels <= _YES | _NO and max(len(labels & _YES), len(labels & _NO)) <= 1
    return column.is_labelled and (ticked or worded)


def from_matrix(table: Table, names: Sequence[str]) -> NamedBaskets:
    """A blank means no, unless the column has a word for no: then it is not known."""
    batch, held, gaps = table.engine.collect([n for n in names if _has_array(table, n)]), [], []
    for name in names:
        if table.column(name).type == "number":
            yes, no = batch[name] > 0, batch[name] <= 0
        elif is_flag(table, name):
            noes = [i for i, it in enumerate(table.column(name).levels) if it.casefold() in _NO]
            no = np.isin(batch[name], noes)
            yes = batch.present(name) & ~no
        else:
            raise StatwrightError(
                f"Cannot read {table.name} as a matrix: {words.quoted(name)} holds neither "
                "numbers nor yes and no. Pick the items with --columns, or give --layout table."
            )
        held.append(np.flatnonzero(yes))
        gaps.append(np.flatnonzero(~yes & ~no & no.any()))
    baskets = _by_column(table, held)
    reading = "Read a basket from each row, holding the columns that are true, yes or above 0."
    return _with_gaps(
        table, names, baskets, tuple(names), "matrix", reading, gaps, np.arange(len(names))
    )


def _has_array(table: Table, name: str) -> bool:
    return table.column(name).type not in ("text", "identifier")


def _by_column(table: Table, rows: list[Ints]) -> Baskets:
    items = np.repeat(np.arange(len(rows)), [*map(len, rows)])
    baskets = Baskets.of(np.concatenate(rows), items, table.engine.n_rows, len(rows))
    return repeated(baskets, table.engine.collect([]).weights)


def from_values(table: Table, names: Sequence[str], bins: int) -> NamedBaskets:
    """Each row holds an item ``column=value`` for each of its cells."""
    items, codes, groups, binned = list[str](), [], list[int](), []
    for place, name in enumerate(names):
        if table.column(name).type in ("number", "date"):
            labels, own = _binned(table, name, bins)
            binned += [name] * (len(labels) < len(table.tally(name)))
        else:
            table = table.as_labels(name)
            labels, own = list(table.column(name).levels), table.engine.collect([name])[name]
        codes.append(np.where(own < 0, -1, own + len(items)))
        items += [f"{name}={label}" for label in labels]
        groups += [place] * len(labels)
    n, weights = table.engine.n_rows, table.engine.collect([]).weights
    baskets = from_codes(np.tile(np.arange(n), len(names)), np.concatenate(codes), n, len(items))
    reading = "Read each row as a basket of column=value items"
    if binned:
        reading += f", with {words.listing(binned)} cut into up to {bins} bins of like size"
    gaps = [np.flatnonzero(own < 0) for own in codes]
    baskets, group_of = repeated(baskets, weights), np.array(groups, np.intp)
    found = _with_gaps(table, names, baskets, tuple(items), "table", f"{reading}.", gaps, group_of)
    return replace(found, columns=tuple(names[group] for group in groups))


def _binned(table: Table, name: str, bins: int) -> tuple[list[str], Ints]:
    """A bin is named by the least and the greatest value that it holds."""
    column, tally = table.column(name), table.tally(name)
    values, tops = table.engine.collect([name])[name], np.arange(len(tally))
    if len(tally) > max(bins, _FEW_VALUES):
        cuts = tally.values.searchsorted(quantiles(tally, np.arange(1, bins) / bins, 1))
        # A heap on the greatest value gets a bin of its own, as one on the least does.
        tops = np.unique([*np.minimum(cuts, len(tally) - 2), len(tally) - 1])

    lows, highs = tally.values[np.append(0, tops + 1)[:-1]].tolist(), tally.values[tops].tolist()
    shown = _distinctly({*lows, *highs}, column)
    ends = zip(lows, highs, strict=True)
    labels = [shown[low] + f" to {shown[high]}" * (low < high) for low, high in ends]
    return labels, np.where(np.isnan(values), -1, tally.values[tops].searchsorted(values))


def _distinctly(values: set[float], column: Column) -> dict[float, str]:
    """Up to six digits, unless it takes more to tell the values apart."""
    if column.type == "date":
        return {value: words.iso_date(value, with_time=column.has_time) for value in values}
    short = {value: words.number(value, 6).replace(",", "") for value in values}
    return short if len({*short.values()}) == len(values) else {v: label_of(v) for v in values}


def _with_gaps(
    table: Table,
    names: Sequence[str],
    baskets: Baskets,
    items: tuple[str, ...],
    layout: Layout,
    reading: str,
    gaps: list[Ints],
    group_of: Ints,
) -> NamedBaskets:
    findings, unknown = table.findings_on(names), None
    if lacking := tuple(name for name, rows in zip(names, gaps, strict=True) if len(rows)):
        unknown = Unknown(_by_column(table, gaps), group_of)
        count = len(unknown.gaps.rows)
        message = (
            f"{words.counted(count, 'cell')} of {words.listing(lacking)} "
            f"{words.agree(count, 'is', 'are')} missing. Such a cell gives no item, which lowers "
            "support and confidence; a rule is tested on the rows that have all of its columns."
        )
        findings = (Finding("missing_items", "note", message, lacking, count), *findings)
    return NamedBaskets(table.source, baskets, items, layout, reading, findings, unknown=unknown)
