"""Columns that say the same thing. A sample of rows proposes pairs, and all rows confirm them."""

from collections.abc import Iterator, Sequence

import numpy as np

from statwright.core.findings import Evidence
from statwright.core.frozen import frozen
from statwright.engine.sampling import drawn_positions
from statwright.engine.series import to_array
from statwright.methods.census import Census
from statwright.methods.restating.measures import STRICT
from statwright.numerics.arrays import DEFAULT_SEED, Floats
from statwright.numerics.comoments import CoMomentsOf
from statwright.numerics.moments import Moments
from statwright.table.table import Table

MOST_NUMBER_COLUMNS = 2000
_SAMPLE, _FEWEST_CASES, _MOST_CODES = 256, 8, 1000
_PROPOSED = 0.998


@frozen
class Redundant(Evidence):
    """Columns whose values match one to one, or, with a least ``correlation``, lie on a line."""

    names: tuple[str, ...]
    correlation: float | None = None


def find_redundant(table: Table, columns: Sequence[Census]) -> list[Redundant]:
    usable = [
        c for c in columns if c.tally is not None and c.n_distinct > 1 and c.n >= _FEWEST_CASES
    ]
    if len(usable) < 2:
        return []
    positions = drawn_positions(table.n, _SAMPLE, np.random.default_rng(DEFAULT_SEED))
    cases = table.cases(positions, [census.name for census in usable])
    sample = {column.name: to_array(column.alias("")).astype(np.float64) for column in cases}
    recoded = list(_recodings(table, usable, sample))
    taken = {name for group in recoded for name in group.names}
    numbers = [c for c in usable if c.column.type == "number" and c.name not in taken]
    return [*recoded, *_lines(table, numbers[:MOST_NUMBER_COLUMNS], sample)]


def _recodings(
    table: Table, columns: Sequence[Census], sample: dict[str, Floats]
) -> Iterator[Redundant]:
    """Columns that match one to one have the same counts, and group the sample alike."""
    alike: dict[tuple[bytes, bytes], list[Census]] = {}
    for census in columns:
        coded = census.column.is_labelled or census.n_distinct <= _MOST_CODES
        if census.tally is not None and coded and 2 * census.n_distinct <= census.n:
            _, first, place = np.unique(sample[census.name], True, True)
            pattern = np.sort(census.tally.loaded().counts).tobytes(), first[place].tobytes()
            alike.setdefault(pattern, []).append(census)
    for group in alike.values():
        # Two numbers can match one to one and still differ in a model, as x and x² do.
        head, *others = sorted(group, key=lambda census: not census.column.is_labelled)
        if head.column.is_labelled:
            size = head.n_distinct + (head.n < table.n)
            count = table.count_distinct_rows
            if same := [c.name for c in others if count([head.name, c.name]) == size]:
                yield Redundant((head.name, *same))


def _lines(
    table: Table, columns: Sequence[Census], sample: dict[str, Floats]
) -> Iterator[Redundant]:
    if len(columns) < 2:
        return
    scores = np.array([_direction(sample[census.name]) for census in columns])
    proposed = np.triu(abs(scores @ scores.T) > _PROPOSED, 1)
    free = np.ones(len(columns), dtype=np.bool_)
    for i in np.flatnonzero(proposed.any(axis=1)).tolist():
        if not free[i]:
            continue
        others = np.flatnonzero(proposed[i] & free).tolist()
        # Each column is tried once, so that the passes over all rows do not grow as its square.
        free[others] = False
        found = _correlations(table, columns[i], [columns[j] for j in others])
        if close := {name: r for name, r in found.items() if 1 - r * r <= STRICT.variance}:
            yield Redundant((columns[i].name, *close), min(close.values(), key=abs))


def _direction(values: Floats) -> Floats:
    """Centred and of length 1, with 0 for what is missing."""
    moments = Moments.of(values[~np.isnan(values)])
    if not 0 < moments.sd < 1e300:
        return np.zeros(len(values))
    return np.nan_to_num((values - moments.mean) / moments.sd) / np.sqrt(moments.n - 1)


def _correlations(table: Table, first: Census, others: Sequence[Census]) -> dict[str, float]:
    """With those of the others that have their values in nearly the same rows."""
    folds = [CoMomentsOf((first.name, other.name)) for other in others]
    return {
        other.name: float(sums.correlation[0, 1])
        for other, sums in zip(others, table.fold_each(folds, "Comparing columns"), strict=True)
        if sums.n[0, 1] >= 0.99 * max(first.n, other.n)
    }
