"""Units whose numbers start again in each centre, so that patient 1 is several people."""

import numpy as np
import polars as pl

from statwright.methods.structure import names as hints
from statwright.methods.structure.glimpse import Glimpse, RowGroups
from statwright.methods.structure.likeness import likeness
from statwright.methods.structure.units import fixed_and_varying, is_coded
from statwright.numerics.arrays import Floats
from statwright.table.column import Column
from statwright.table.table import Table

_MOST_TRIED, _MOST_MEASURES = 6, 12
# With this many pairs of a number and a centre, one unit that was seen in several would show.
_ENOUGH_CELLS, _FAINT_Z = 40, 2.5


def with_ids_told_apart(glimpse: Glimpse) -> Glimpse:
    """The glimpse in which each such column has a value for each unit, and is ``numbered_in``."""
    named = (name for name in glimpse.columns if hints.unit_hint(name) in ("individual", "group"))
    for name in list(named)[:_MOST_TRIED]:
        if outer := _numbered_in(glimpse, name):
            joined = _joined(glimpse.series[outer], glimpse.series[name])
            columns = {**glimpse.columns, name: _nested(name, outer)}
            glimpse = Glimpse(columns, {**glimpse.series, name: joined}, glimpse.n_cases)
    return glimpse


def renumbered(table: Table, name: str, outer: str) -> Table:
    """The same for the table itself."""
    if table.column(name).numbered_in or outer not in table.columns:
        return table
    joined = table.pieces([outer, name]).map(lambda p: _joined(p.series(outer), p.series(name)))
    return table.with_column(_nested(name, outer), joined)


def _nested(name: str, outer: str) -> Column:
    return Column(name, "identifier", numbered_in=outer)


def _joined(outer: pl.Series, own: pl.Series) -> pl.Series:
    first, second = (values.cast(pl.String).str.strip_suffix(".0") for values in (outer, own))
    return (first + " / " + second).alias("")


def _numbered_in(glimpse: Glimpse, name: str) -> str | None:
    if not glimpse.may_label(name):
        return None
    groups = glimpse.grouping(name)
    if not (2 <= groups.count <= groups.n / 2 and is_coded(glimpse, name)):
        return None
    fixed, varying = fixed_and_varying(glimpse, name)
    if any(map(hints.is_inborn, fixed)):
        return None
    others = [n for n in varying if glimpse.may_label(n) and not hints.is_occasion(n)]
    centres = [other for other in others if hints.holds_units(other)]
    if given := [other for other in others if hints.is_grown_under(name, other)]:
        # Each treatment may put its first few plants in the first block.
        centres, fixed = [*centres, *given], [n for n in fixed if not hints.holds_units(n)]
    inborn = [other for other in varying if hints.is_inborn(other)]
    # A family's number has members of both sexes. Under a person's, that takes explaining.
    unnamed = [n for n in others if n not in inborn and glimpse.columns[n].is_labelled]
    for outer in [*centres, *(unnamed if inborn else ())][:_MOST_TRIED]:
        around = glimpse.grouping(outer)
        cells = around.crossed(groups)
        if cells.n < 0.95 * groups.n or cells.count < 1.3 * max(groups.count, around.count):
            continue
        traits = [n for n in varying if _is_trait(glimpse, n, cells, around)]
        if {*traits} & {*inborn} and (outer in centres or not _is_alike(glimpse, name, outer)):
            return outer
        # To split a crossover's subjects gives false claims, and to join two strangers gives none.
        if hints.is_arm(outer):
            continue
        if fixed or outer not in centres or not _runs_from_the_first(glimpse, groups, around):
            continue
        is_telling = traits or (cells.count >= _ENOUGH_CELLS and _are_cases(glimpse, cells, around))
        if is_telling and not _is_alike(glimpse, name, outer):
            return outer
    return None


def _runs_from_the_first(glimpse: Glimpse, groups: RowGroups, around: RowGroups) -> bool:
    """Whether each centre has most numbers up to its last. A store has only some customers."""
    last, known = np.zeros(around.count), around.codes >= 0
    np.maximum.at(last, around.codes[known], groups.codes[known])
    return bool(glimpse.n_levels(around.crossed(groups)) >= 0.7 * np.sum(last + 1))


def _are_cases(glimpse: Glimpse, cells: RowGroups, around: RowGroups) -> bool:
    """Whether each cell is one row, or its rows are more alike than their centre makes them."""
    each = (around.centred(glimpse.standard_scores(name)) for name in _measures(glimpse))
    return not cells.n_pairs or any(likeness(cells, scores).is_clear for scores in each)


def _measures(glimpse: Glimpse) -> list[str]:
    def is_design(name: str) -> bool:
        return hints.is_occasion(name) or hints.unit_hint(name) in ("individual", "group", "place")

    return [name for name in glimpse.measures([]) if not is_design(name)][:_MOST_MEASURES]


def _is_trait(glimpse: Glimpse, name: str, cells: RowGroups, around: RowGroups) -> bool:
    """Whether a column keeps its value within the cells, though it often changes around them."""
    n_changes, n_pairs = cells.changes_in(glimpse.cells(name))
    n_around, of_pairs = around.changes_in(glimpse.cells(name))
    return n_changes <= 0.01 * n_pairs and n_pairs * n_around >= 7 * max(of_pairs, 1)


def _is_alike(glimpse: Glimpse, name: str, outer: str) -> bool:
    """Whether a number's rows in one centre resemble its rows in the others, however faintly."""
    groups, around = glimpse.grouping(name), glimpse.grouping(outer)
    cells = around.crossed(groups)
    known = cells.codes >= 0
    own = np.zeros(cells.count)
    own[cells.codes[known]] = groups.codes[known]
    numbers = RowGroups.of(own)

    def of_cells(scores: Floats) -> Floats:
        return cells.means(around.centred(scores))

    measures = [other for other in _measures(glimpse) if other != outer]
    each = (of_cells(glimpse.standard_scores(other)) for other in measures)
    return not measures or any(likeness(numbers, means).z > _FAINT_Z for means in each)
