"""All that differs between two tables, with one error rate for the tests of their columns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial

import numpy as np
import polars as pl

from statwright.analysis.diff import drift as tests
from statwright.analysis.diff.drift import ColumnDrift
from statwright.analysis.diff.rows import RowChanges, row_changes
from statwright.analysis.diff.spreads import Spreads, spreads_of
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.methods.conversions import Conversion
from statwright.methods.structure.found import find_structure
from statwright.methods.structure.likeness import likeness
from statwright.numerics.multiplicity import adjusted
from statwright.table.table import Table

_MOST_RENAMED = 20


@frozen
class TableDiff:
    """``new`` holds any ``renamed`` column under its old name too.

    The ``drifts`` that chance does not explain have their adjusted p-values, and come largest
    first. A change of units or a renamed label stands in for those that it explains.
    """

    old: Table
    new: Table
    key: Sequence[str]
    added: list[str]
    removed: list[str]
    renamed: dict[str, str]
    retyped: list[str]
    shared: list[str]
    gaps: dict[str, tuple[int, int]]
    spreads: Spreads
    drifts: list[ColumnDrift]
    conversions: dict[str, tuple[Conversion, bool]]
    relabelled: dict[str, dict[int, int]]
    n_tests: int
    unit: str | None
    rows: RowChanges

    @property
    def compared(self) -> list[str]:
        """The columns in which matched rows may differ."""
        return [name for name in self.shared if name not in self.key]


def diff_of(old: Table, new: Table, key: Sequence[str], level: float) -> TableDiff:
    removed = [name for name in old.columns if name not in new.columns]
    added = [name for name in new.columns if name not in old.columns]
    renamed = dict(_renamed(old, new, removed, added))
    for was, now in renamed.items():
        new = new.derive(replace(new.column(now), name=was), now, lambda values: values)
    if not (shared := [name for name in old.columns if name in new.columns]):
        raise StatwrightError(f"{old.name} and {new.name} have no column in common.")
    new = _typed_alike(old, new, shared)
    retyped = [name for name in shared if _kind(old, name) != _kind(new, name)]
    alike = [name for name in shared if name not in retyped and name not in key]
    numbers = [name for name in alike if _kind(old, name) in ("number", "date")]
    spreads = spreads_of(old, new, numbers, [name for name in alike if _kind(old, name) == "label"])
    gaps = dict(
        zip(shared, zip(old.count_gaps(shared), new.count_gaps(shared), strict=True), strict=False)
    )
    relabelled = {name: tests.renamed_labels(*own) for name, own in spreads.labels.items()}
    unit, effects = _design_effects(old, shared)
    tried = [
        drift
        for name in shared
        for drift in _drifts(
            name,
            spreads,
            relabelled.get(name, {}),
            gaps[name],
            (old.n, new.n),
            effects.get(name, 1.0),
        )
    ]
    corrected = adjusted([drift.p_value for drift in tried]).tolist()
    clear = [replace(d, p_value=p) for d, p in zip(tried, corrected, strict=True) if p < 1 - level]
    moved = [
        d.column for d in clear if d.aspect == "values" and old.column(d.column).type == "number"
    ]
    found = {
        n: tests.conversion_between(n, *(own.some for own in spreads.numbers[n])) for n in moved
    }
    others = [name for name in shared if name not in key]
    return TableDiff(
        old,
        new,
        key,
        [name for name in added if name not in renamed.values()],
        [name for name in removed if name not in renamed],
        renamed,
        retyped,
        shared,
        gaps,
        spreads,
        _leading(clear),
        {name: own for name, own in found.items() if own},
        {name: own for name, own in relabelled.items() if own},
        len(tried),
        unit,
        row_changes(old, new, key, others),
    )


def _kind(table: Table, name: str) -> str:
    column = table.column(name)
    return "label" if column.is_labelled else "text" if column.type == "identifier" else column.type


def _typed_alike(old: Table, new: Table, names: Sequence[str]) -> Table:
    """A column with no values has no type of its own, and so cannot have changed it."""
    for name in (name for name in names if _kind(old, name) != _kind(new, name)):
        if not new.distinct(name, 0).n:
            blank = old.cases([0], [name]).to_series().alias("")
            new = new.derive(old.column(name), name, partial(_gaps_like, blank))
    return new


def _gaps_like(blank: pl.Series, values: pl.Series) -> pl.Series:
    return blank.clear(len(values))


def _renamed(
    old: Table, new: Table, removed: list[str], added: list[str]
) -> Iterator[tuple[str, str]]:
    """A column that went and one that came, of one type, with like names or the same values."""
    left = added[:_MOST_RENAMED]
    for was in removed[:_MOST_RENAMED]:
        for now in (now for now in left if _kind(old, was) == _kind(new, now)):
            first, second = (
                name.casefold().replace("_", "").replace(" ", "") for name in (was, now)
            )
            alike = SequenceMatcher(None, first, second).ratio()
            if alike == 1 or _share_their_values(old, new, was, now, is_named_alike=alike >= 0.6):
                left.remove(now)
                yield was, now
                break


def _share_their_values(
    old: Table, new: Table, was: str, now: str, *, is_named_alike: bool
) -> bool:
    """Among their commonest values. Many columns have only 0 and 1, or yes and no."""
    first, second = (
        {value for value, _ in t.distinct(n, 20).commonest} for t, n in ((old, was), (new, now))
    )
    return len(first & second) >= max(0.7 * len(first | second), 2 if is_named_alike else 3)


def _design_effects(table: Table, names: Sequence[str]) -> tuple[str | None, dict[str, float]]:
    """Two draws of whole units differ more than two draws of rows, by Kish's design effect."""
    found = find_structure(table)
    if not found.evident_units:
        return None, {}
    glimpse, unit = found.glimpse, found.evident_units[-1]
    groups = glimpse.grouping(unit.column)
    others = 2 * groups.n_pairs * glimpse.scale / groups.n
    seen = (name for name in names if name in glimpse.columns)
    return unit.column, {
        n: 1 + others * likeness(groups, glimpse.standard_scores(n)).icc for n in seen
    }


def _drifts(
    name: str,
    spreads: Spreads,
    renamed: dict[int, int],
    gaps: tuple[int, int],
    sizes: tuple[int, int],
    effect: float,
) -> Iterator[ColumnDrift]:
    yield from tests.gap_drift(name, gaps, sizes, effect)
    if name in spreads.numbers:
        yield from tests.number_drift(name, spreads.edges[name], *spreads.numbers[name], effect)
    if name in spreads.labels:
        levels, counts = spreads.labels[name][0], spreads.labels[name][1].copy()
        counts[0, list(renamed.values())] = counts[0, list(renamed)]
        kept = np.setdiff1d(np.arange(len(levels)), list(renamed))
        yield from tests.label_drift(
            name, tuple(levels[at] for at in kept), counts[:, kept], effect
        )


def _leading(drifts: list[ColumnDrift]) -> list[ColumnDrift]:
    """Values beyond the old range are no news where the whole distribution moved."""
    moved = {drift.column for drift in drifts if drift.aspect == "values"}
    kept = [d for d in drifts if d.aspect not in ("high", "low") or d.column not in moved]
    for drift in (drift for drift in drifts if drift.aspect == "labels"):
        apart = (d.size for d in drifts if d.column == drift.column and d.aspect.endswith(" label"))
        if sum(apart) >= 0.8 * drift.size:
            kept.remove(drift)
    return sorted(kept, key=lambda drift: -drift.size)
