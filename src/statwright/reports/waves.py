"""Figures that are laid out side by side: a column for each year, or for each of many series."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from statwright.core import words
from statwright.engine.series import to_array
from statwright.numerics.arrays import Floats
from statwright.numerics.comoments import CoMomentsOf
from statwright.readers.values.calendar import is_date
from statwright.reports.levels import rows_called
from statwright.reports.named_rows import naming_column
from statwright.reports.privacy import FEWEST_SHOWN
from statwright.reports.profile_text import with_unit
from statwright.reports.rows import ReportRows
from statwright.table.table import Table

_YEAR = re.compile(r"(?<!\d)(?:1[789]|20)\d\d(?!\d)")
_FEWEST_YEARS, _FEWEST_SERIES, _FEWEST_PERIODS, _MOSTLY = 4, 8, 8, 0.5


def years_of(table: Table, name: str) -> list[str]:
    """The well-filled number columns that differ from this one only by a year or date, in order."""
    if _is_a_date(name):
        found = {own: at for at, own in enumerate(filter(_is_a_date, table.names("number")))}
        if len(found) > 1 and _year_in(next(iter(found))) > _year_in(next(reversed(found))):
            found = {own: -at for own, at in found.items()}
    else:
        alike = (own for own in table.names("number") if _YEAR.sub("", own) == _YEAR.sub("", name))
        found = {own: year for own in alike if (year := _year_in(own))}
    if name not in found or len({*found.values()}) < max(len(found), _FEWEST_YEARS):
        return []
    fewest = _MOSTLY * max(tally.n for tally in table.tallies(list(found)))
    return sorted((own for own in found if table.tally(own).n >= fewest), key=found.__getitem__)


def _year_in(name: str) -> int:
    return int([0, *_YEAR.findall(name)][-1])


def _is_a_date(name: str) -> bool:
    return bool(re.search(r"\d\d", name)) and is_date(name)


def most_years(table: Table, names: Sequence[str]) -> list[str]:
    """The first of the longest such runs, if runs hold most of these columns."""
    dated = (name for name in names if _YEAR.search(name) or _is_a_date(name))
    stems = {None if _is_a_date(name) else _YEAR.sub("", name): name for name in dated}
    runs = [years_of(table, name) for name in stems.values()]
    return max(runs, key=len) if sum(map(len, runs)) > _MOSTLY * len(names) else []


def across_years(table: Table, name: str, rows: ReportRows) -> Iterator[str]:
    """From the first year to this column's, or to the last if this is the first."""
    if not (years := years_of(table, name)) or rows.roles.weights or rows.roles.time:
        return
    pair = years[0], name if name != years[0] else years[-1]
    sums, column = table.fold(CoMomentsOf(pair)), table.column(name)
    if (n := int(sums.n[0, 1])) < FEWEST_SHOWN:
        return
    first, last = (with_unit(column, sums.mean[at], sums.sd[at]) for at in ((0, 1), (1, 0)))
    times = "dates" if _is_a_date(name) else "years"
    yield (
        f"The table has a column for each of {len(years)} {times}. Over the {n:,} "
        f"{rows_called(table)} with both, the mean goes from {first} in {pair[0]} to {last} in "
        f"{pair[1]}."
    )
    if (key := naming_column(table, rows)) and not rows.request.private:
        cells = table.cases(np.arange(table.n), list(pair))
        early, late = (np.asarray(to_array(own), np.float64) for own in cells.iter_columns())
        labels = [words.shortened(own or "", 40) for own in rows.found.glimpse.series[key]]
        if movers := _movers(table, labels, [name] * table.n, early, late, late - early):
            yield f"Of those, {movers}"


def among_series(table: Table, names: Sequence[str], rows: ReportRows) -> Iterator[str]:
    """How many of the series end higher, and which moved most for their size."""
    axis, seen = rows.roles.time, rows.sample
    names = [name for name in names if name in seen.columns]
    if not axis or axis.within or rows.request.private or not _FEWEST_PERIODS <= seen.n == table.n:
        return
    if len(names) < _FEWEST_SERIES or not {*axis.columns} <= {*seen.columns}:
        return
    order = np.argsort(axis.clock.read([seen.series[column] for column in axis.columns]))
    size = axis.season if axis.clock.scale == "months" and seen.n >= 2 * axis.season else 1
    values = np.array([seen.cells(name)[order] for name in names])
    early, late = values[:, :size].mean(axis=1), values[:, -size:].mean(axis=1)
    if np.all(values[~np.isnan(values)] > 0) and np.sum(early + late > 0) >= _FEWEST_SERIES:
        span = words.counted(size, axis.period) if size > 1 else axis.period
        if movers := _movers(table, names, names, early, late, np.log(late / early)):
            yield f"From the first {span} to the last, among {len(names)} series, {movers}"


def _movers(
    table: Table,
    labels: Sequence[str],
    columns: Sequence[str],
    early: Floats,
    late: Floats,
    moves: Floats,
) -> str:
    said = []
    for word, own in (("rose", moves), ("fell", -moves)):
        if count := int(np.sum(own > 0)):
            at = int(np.nanargmax(own))
            column, gap = table.column(columns[at]), abs(late[at] - early[at])
            ends = " to ".join(with_unit(column, end[at], gap) for end in (early, late))
            many = f"{count:,} {word}, most of all {labels[at]}"
            said.append(
                (count, f"{many if count > 1 else f'only {labels[at]} {word}'} (from {ends})")
            )
    return ", and ".join(text for _, text in sorted(said, reverse=True)) + "." * bool(said)
