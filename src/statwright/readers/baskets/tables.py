"""A table whose columns give the items: a matrix of flags, or column=value for each cell."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.engine.memory import MemoryEngine
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.baskets import Baskets
from statwright.numerics.quantiles import quantiles
from statwright.numerics.tally import Tally
from statwright.readers.baskets.items import BasketViews, repeated
from statwright.table.basket_parts import BasketParts, Unknown
from statwright.table.baskets import Layout, NamedBaskets
from statwright.table.column import Column
from statwright.table.table import Table

_YES = frozenset({"true", "t", "yes", "y", "1", "x", "✓", "ja", "wahr", "oui", "vrai", "si", "sí"})
_NO = frozenset({"false", "f", "no", "n", "0", "nein", "falsch", "non", "faux"})
_FEW_VALUES = 5


@frozen(eq=False)
class _Giver:
    """A column and its items. ``held`` gives the rows that hold one, and which one each holds.

    ``n_unknown`` cases have a gap that leaves open what they hold.
    """

    name: str
    items: Sequence[str]
    held: Callable[[Floats | Ints], tuple[Ints, Ints]]
    n_unknown: int


def are_flags(table: Table, names: Sequence[str]) -> bool:
    """Whether each column only says yes or no, or has one mark and is otherwise blank."""
    columns = [table.column(name) for name in names]
    if not all(column.type == "number" or column.is_labelled for column in columns):
        return False
    return all(map(partial(_is_flag, table.n), columns, table.tallies(names)))


def _is_flag(n: int, column: Column, tally: Tally) -> bool:
    if column.type == "number":
        return len(tally) <= 2 and set(tally.values) <= {0, 1}
    labels = {*map(str.casefold, column.levels)}
    ticked = len(labels) == 1 and tally.n < n
    return ticked or (labels <= _YES | _NO and max(len(labels & _YES), len(labels & _NO)) <= 1)


def from_matrix(table: Table, names: Sequence[str]) -> NamedBaskets:
    """A blank means no, unless the column has a word for no: then it is not known."""
    table.tallies([name for name in names if table.column(name).type not in ("text", "identifier")])
    reading = "Read a basket from each row, holding the columns that are true, yes or above 0."
    return _by_rows(table, [_flag(table, name) for name in names], "matrix", reading)


def _flag(table: Table, name: str) -> _Giver:
    if (column := table.column(name)).type != "number" and not are_flags(table, [name]):
        raise StatwrightError(
            f"Cannot read {table.name} as a matrix: {words.quoted(name)} holds neither "
            f"numbers nor yes and no. Pick the items with {option('columns')}, or give "
            f"{option('layout', 'table')}."
        )
    tally, noes = table.tally(name), None
    if column.is_labelled:
        noes = [code for code, label in enumerate(column.levels) if label.casefold() in _NO]
    says_no = tally.n and (tally.low <= 0 if noes is None else np.isin(tally.values, noes).any())
    return _Giver(name, [name], partial(_ticked, noes), table.n - tally.n if says_no else 0)


def _ticked(noes: list[int] | None, values: Floats | Ints) -> tuple[Ints, Ints]:
    rows = np.flatnonzero(values > 0 if noes is None else (values >= 0) & ~np.isin(values, noes))
    return rows, np.zeros_like(rows)


def from_values(table: Table, names: Sequence[str], bins: int) -> NamedBaskets:
    """Each row holds an item ``column=value`` for each of its cells."""
    ordered = [name for name in names if table.column(name).type in ("number", "date")]
    table = table.as_labels(*(name for name in names if name not in ordered))
    tallies = dict(zip(names, table.tallies(names), strict=True))

    def giver(name: str) -> _Giver:
        column, tally = table.column(name), tallies[name]
        labels, tops = _bins(column, tally, bins) if name in ordered else (column.levels, None)
        items = [f"{name}={label}" for label in labels]
        return _Giver(name, items, partial(_valued, tops), table.n - tally.n)

    givers = table.each(giver, names, "Cutting into bins")
    reading = "Read each row as a basket of column=value items"
    if binned := [g.name for g in givers if len(g.items) < len(tallies[g.name])]:
        reading += f", with {words.listing(binned)} cut into up to {bins} bins of like size"
    found = _by_rows(table, givers, "table", f"{reading}.")
    return replace(found, columns=tuple(g.name for g in givers for _ in g.items))


def _valued(tops: Floats | None, values: Floats | Ints) -> tuple[Ints, Ints]:
    rows = np.flatnonzero(values >= 0 if tops is None else ~np.isnan(values))
    return rows, values[rows].astype(np.intp) if tops is None else tops.searchsorted(values[rows])


def _bins(column: Column, tally: Tally, bins: int) -> tuple[Sequence[str], Floats | None]:
    """A bin is named by the least and the greatest value that it holds. Those last come too."""
    if len(tally) > max(bins, _FEW_VALUES):
        cuts = tally.places_below(quantiles(tally, np.arange(1, bins) / bins, 1))
        # A heap on the greatest value gets a bin of its own, as one on the least does.
        tops = np.unique([*np.minimum(cuts, len(tally) - 2), len(tally) - 1])
    else:
        tops = np.arange(len(tally))
    lows, highs = tally.value_at([np.append(0, tops + 1)[:-1], tops]).tolist()
    shown = _distinctly({*lows, *highs}, column)
    ends = zip(lows, highs, strict=True)
    labels = [shown[low] + f" to {shown[high]}" * (low < high) for low, high in ends]
    return labels, np.array(highs)


def _distinctly(values: set[float], column: Column) -> dict[float, str]:
    """Up to six digits, unless it takes more to tell the values apart."""
    if column.type == "date":
        return {value: words.iso_date(value, with_time=column.has_time) for value in values}
    short = {value: words.number(value, 6).replace(",", "") for value in values}
    return (
        short if len({*short.values()}) == len(values) else {v: words.label_of(v) for v in values}
    )


def _by_rows(table: Table, givers: list[_Giver], layout: Layout, reading: str) -> NamedBaskets:
    names, items = [g.name for g in givers], tuple(item for g in givers for item in g.items)
    held, gaps = repeated(
        table.engine.pieces(names).map(partial(_rows, givers)),
        2,
        weighted=table.counts_in is not None,
    )
    findings, unknown = table.findings_on(names), None
    if lacking := tuple(g.name for g in givers if g.n_unknown):
        unknown = Unknown(gaps, np.repeat(np.arange(len(givers)), [len(g.items) for g in givers]))
        count = sum(g.n_unknown for g in givers)
        message = (
            f"{words.counted(count, 'cell')} of {words.listing(lacking)} "
            f"{words.agree(count, 'is', 'are')} missing. Such a cell gives no item, which lowers "
            "support and confidence; a rule is tested on the rows that have all of its columns."
        )
        findings = (Finding("missing_items", "note", message, lacking, count), *findings)
    baskets = BasketParts(held)
    return NamedBaskets(table.source, baskets, items, layout, reading, findings, unknown=unknown)


def _rows(givers: list[_Giver], piece: MemoryEngine) -> BasketViews:
    """The baskets, and beside them the columns in which each has a gap."""
    batch, held, gaps, first = piece.collect([g.name for g in givers]), [], [], 0
    for at, giver in enumerate(givers):
        rows, items = giver.held(batch[giver.name])
        held.append((rows, items + first))
        rows = np.flatnonzero(~batch.present(giver.name)) if giver.n_unknown else rows[:0]
        gaps.append((rows, np.full(len(rows), at)))
        first += len(giver.items)

    def joined(pairs: list[tuple[Ints, Ints]], n_items: int) -> Baskets:
        rows, items = map(np.concatenate, zip(*pairs, strict=True))
        return Baskets.of(rows, items, piece.n_rows, n_items)

    return BasketViews((joined(held, first), joined(gaps, len(givers))), piece.weights)
