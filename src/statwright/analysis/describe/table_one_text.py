"""Groups side by side, as the first table of a paper has them: the display."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from statwright.analysis.describe.table_one import Characteristic, TableOne
from statwright.core import cells, words
from statwright.core.blocks import Grid
from statwright.core.cells import Cell, Number
from statwright.core.rows import Row
from statwright.numerics.arrays import Floats
from statwright.table.table import Table

_MOST_LEVELS, _MOST_DECIMALS, _MINUTE = 15, 6, 60
_Line = tuple[str, Sequence[Cell]]


def conclusion(found: TableOne) -> str:
    sizes = (f"{words.shortened(group)} in {size:,}" for group, size in found.sizes.items())
    said = f"Of {found.n:,} rows, {found.by} is {words.listing(sizes, most=8)}."
    if (top := found.least_alike) is None or len(found.characteristics) < 2:
        return said
    among = "Among the columns that have one, the" if _has_undefined(found) else "The"
    size = words.fixed(top.difference)
    return f"{said} {among} largest standardised difference is {size}, in {top.column.name}."


def grid(found: TableOne, table: Table, *, is_unweighted: bool) -> Grid:
    rows: list[tuple[Cell, ...]] = [("n", *map(cells.count, [*found.sizes.values(), found.n]), "")]
    indented: list[int] = []
    for own in found.characteristics:
        name = own.column.name
        heading = f"{table.label(name)} (h:mm:ss)" if _is_on_clock(own) else table.heading(name)
        (name, figures), *beneath = _lines(own, heading)
        rows.append((name, *figures, cells.fixed(own.difference)))
        indented += range(len(rows), len(rows) + len(beneath))
        rows += [(label, *shown, "") for label, shown in beneath]
    by = table.label(found.by)
    return Grid(
        ("characteristic", *found.sizes, "overall", "SMD"),
        tuple(rows),
        note=_note(found, is_unweighted),
        spanners=("", *[by] * len(found.sizes), "", ""),
        indented=tuple(indented),
        caption=f"Characteristics by {found.by}",
        by_row=True,
    )


def _lines(own: Characteristic, heading: str) -> Iterator[_Line]:
    if own.form == "levels":
        yield f"{heading}, n (%)", [""] * len(own.figures)
        yield from _levels(own)
    elif own.form == "share":
        yield f"{heading} = 1, n (%)", _with_shares(own.counts[:, 1], own.counts)
    elif own.form == "mean":
        yield f"{heading}, mean (SD)", _figures(own, "{} ({})", ("mean", "sd"))
    else:
        yield f"{heading}, median [IQR]", _figures(own, "{} [{}, {}]", ("median", "q1", "q3"))
    if own.figures[-1]["n_missing"]:
        yield "missing, n", [cells.count(figures["n_missing"]) for figures in own.figures]


def _levels(own: Characteristic) -> Iterator[_Line]:
    """In their own order, with the rarest pooled if there are too many."""
    totals = own.counts[-1]
    used = np.flatnonzero((totals > 0) | own.column.lists_empty_levels)
    most = len(used) if len(used) <= _MOST_LEVELS else _MOST_LEVELS - 1
    kept = np.sort(used[np.argsort(-totals[used], kind="stable")[:most]])
    for code in kept:
        yield own.column.levels[code], _with_shares(own.counts[:, code], own.counts)
    if len(rest := np.setdiff1d(used, kept)):
        yield f"({len(rest):,} others)", _with_shares(own.counts[:, rest].sum(axis=1), own.counts)


def _with_shares(counts: Floats, whole: Floats) -> list[Cell]:
    return [
        cells.joined("{} ({})", cells.count(int(n)), cells.share(n / total))
        if total
        else words.UNDEFINED
        for n, total in zip(counts.tolist(), whole.sum(axis=1).tolist(), strict=True)
    ]


def _figures(own: Characteristic, pattern: str, fields: Sequence[str]) -> list[Cell]:
    show = _format(own, fields)
    return [
        cells.joined(pattern, *(show(row[field]) for field in fields))
        if row["n"]
        else words.UNDEFINED
        for row in own.figures
    ]


def _format(own: Characteristic, fields: Sequence[str]) -> Callable[[float], Number]:
    """One precision for the row: two digits of its spread, or three from 10 to 100."""
    whole: Row = own.figures[-1]
    if not whole["n"]:
        return cells.number
    if _is_on_clock(own):
        return partial(cells.duration, decimals=0)
    spread = whole["q3"] - whole["q1"] if own.form == "median" else 0
    spread = spread or (whole["sd"] if whole["sd"] > 0 else abs(whole["mean"])) or 1
    decimals = max(words.decimals_for(spread, 2), spread < 100)
    if decimals > _MOST_DECIMALS:
        return partial(cells.number, digits=3, spread=spread)
    shown = (row[field] for row in own.figures if row["n"] for field in fields)
    if own.form == "median" and all(value % 1 == 0 for value in shown):
        decimals = 0
    are_years = 1000 <= whole["min"] <= whole["max"] <= min(2200, whole["min"] + 300)
    return lambda value: Number(value, "ungrouped" if are_years else "fixed", int(decimals))


def _is_on_clock(own: Characteristic) -> bool:
    """Durations of under a minute read best as seconds."""
    ends = (abs(own.figures[-1].get(end, 0)) for end in ("min", "max"))
    return own.column.is_duration and max(ends) >= _MINUTE


def _has_undefined(found: TableOne) -> bool:
    return not all(own.difference >= 0 for own in found.characteristics)


def _note(found: TableOne, is_unweighted: bool) -> str:
    forms = {own.form for own in found.characteristics}
    has_gaps = any(own.figures[-1]["n_missing"] for own in found.characteristics)
    averaged = ", averaged over the pairs of groups" * (len(found.sizes) > 2)
    sentences = {
        "The figures describe the rows, without their weights.": is_unweighted,
        "The IQR is given by the first and third quartiles.": "median" in forms,
        "Percentages are of the rows that have a value.": has_gaps and forms & {"share", "levels"},
        f"SMD is the absolute standardised mean difference{averaged}.": True,
        "It is undefined where groups do not overlap or have too few values.": _has_undefined(
            found
        ),
    }
    return " ".join(text for text, is_needed in sentences.items() if is_needed)
