"""Rows as points, whatever mix of numbers, ordinals and categories they have."""

from collections.abc import Sequence
from math import sqrt

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.methods.multivariate.measures import Measures
from statwright.models.clusters.model import LabelCoordinates, NumberCoordinate, points_of
from statwright.numerics.arrays import Flags, Floats, Ints, count_codes
from statwright.table.column import Column
from statwright.table.table import Table
from statwright.table.usage import require_settled

MOST_LEVELS = 50
_CANNOT = "Cannot cluster the rows"


@frozen(eq=False)
class RowSpace:
    """The ``complete`` rows as centred ``points``, with their weights.

    The points have the numbers first, then the ordinals, as in ``measures.names``, and then the
    categories. ``table`` still has the ordinals' labels.
    """

    table: Table
    measures: Measures
    numbers: Sequence[NumberCoordinate]
    labelled: Sequence[LabelCoordinates]
    points: Floats
    weights: Floats
    complete: Flags

    @classmethod
    def of(cls, table: Table, named: Sequence[str], *, scaled: bool) -> "RowSpace":
        """The named columns. By default the numbers, or in a table with none the labels."""
        named = list(dict.fromkeys(named)) or _labels_by_default(table)
        categories = [name for name in named if table.column(name).type == "category"]
        ordinals = [name for name in named if table.column(name).type == "ordinal"]
        _require_usable(table, categories, scaled)
        scored = [name for name in named if name not in (*categories, *ordinals)] + ordinals
        measures = Measures.of(
            table, scored, "cluster the rows", scaled=scaled, categories=categories
        )
        batch = measures.table.collect(names := (*measures.names, *categories))
        complete, batch = batch.present(*names), batch.complete(*names)
        numbers, labelled, columns = [], [], dict(batch.columns)
        for name, mean, unit in zip(
            measures.names, measures.means.tolist(), measures.units.tolist(), strict=True
        ):
            column, values = table.column(name), batch[name]
            if name in ordinals:
                levels, firsts, columns[name] = _seen(column, table.collect([name])[name][complete])
                labelled.append(
                    LabelCoordinates(name, levels, (values[firsts, None] - mean) / unit)
                )
            else:
                ends = float(values.min()), float(values.max())
                numbers.append(NumberCoordinate(name, mean, unit, *ends, column.unit))
        for name in categories:
            levels, _, columns[name] = _seen(table.column(name), batch[name])
            counts = count_codes(columns[name], len(levels), batch.counts)
            labelled.append(LabelCoordinates(name, levels, _indicators(name, counts)))
        points = points_of([*numbers, *labelled], columns)
        return cls(table, measures, numbers, labelled, points, batch.counts, complete)

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.measures.names, *self.measures.categories)

    @property
    def categories(self) -> list[LabelCoordinates]:
        return [one for one in self.labelled if one.name in self.measures.categories]


def _labels_by_default(table: Table) -> list[str]:
    if table.names("number"):
        return []
    names = [
        name for name, column in table.columns.items() if 1 < len(column.levels) <= MOST_LEVELS
    ]
    gaps = table.count_gaps(names) if names else ()
    return [name for name, lacking in zip(names, gaps, strict=False) if 2 * lacking <= table.n]


def _require_usable(table: Table, categories: Sequence[str], scaled: bool) -> None:
    require_settled(table, categories)
    for name in categories:
        if not scaled:
            raise StatwrightError(
                f"{_CANNOT}: {name} is a category, which has no units. Leave out "
                f"{option('scale', False)}."
            )
        if (count := len(table.column(name).levels)) > MOST_LEVELS:
            raise StatwrightError(
                f"{_CANNOT}: {name} has {words.counted(count, 'label')}, and the limit is "
                f"{MOST_LEVELS}. Merge the rare ones with a recipe's group_levels."
            )


def _seen(column: Column, codes: Ints) -> tuple[list[str], Ints, Ints]:
    """The levels that occur, a row that has each, and each row's place among them."""
    present, firsts, places = np.unique(codes, return_index=True, return_inverse=True)
    return [column.levels[code] for code in present], firsts, places


def _indicators(name: str, counts: Floats) -> Floats:
    """Centred, and with variances that add up to 1, as a standardised number's does.

    All labels then lie equally far apart, so that a rare one does not make a cluster of its own.
    """
    if len(counts) < 2:
        raise StatwrightError(
            f"{_CANNOT}: {name} has only one value in the complete rows. Name the others."
        )
    n = counts.sum()
    shares = counts / n
    return (np.eye(len(counts)) - shares) / sqrt((1 - shares @ shares) * n / (n - 1))
