"""Which rows belong together, as copies or as one subject's, and must not be split."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np
import polars as pl
from numpy.typing import NDArray

from statwright.analysis.learn.request import LearningRequest
from statwright.engine.series import is_gap
from statwright.numerics.arrays import Flags, Ints
from statwright.table.table import Table

# A few shops or school subjects are a category. A few people are still not independent rows.
_FEWEST_GROUPS, _FEWEST_PEOPLE = 10, 5
_SUBJECT = re.compile(r"subject|patient|participant|person|respondent|user|customer", re.IGNORECASE)
_NO_SUBJECT = re.compile(r"zip|post_? ?(al|code)|plz|^design_(?!unit)", re.IGNORECASE)
Hashes = NDArray[np.uint64]
# Equal rows are copies when they are this many times commoner than chance would make them.
_BEYOND_CHANCE = 5
_FEWEST_KINDS = 10


@dataclass(frozen=True, eq=False)
class Kinship:
    """Stored ``rows`` in a random order that only their contents affect, with their ``units``."""

    rows: Ints
    units: Ints
    grouped_by: str | None
    n_copies: int
    identifiers: list[str]
    constants: list[str]


def kinship_of(
    table: Table, request: LearningRequest, rows: Ints, rng: np.random.Generator
) -> Kinship:
    """Copies are equal in every column but the identifiers, whether it is a feature or not."""
    codes, n = {name: _codes(table, name, rows) for name in table.columns}, len(rows)
    identifiers = [name for name in codes if _identifies(table, name, codes[name], request)]
    grouped_by = request.group or _repeated_subject(identifiers, codes, request)
    cells = _cell_hashes([codes[name] for name in codes if name not in identifiers])
    groups = codes[grouped_by] if grouped_by else np.zeros(n, np.intp)
    order = np.lexsort((groups, np.sum(cells, axis=0)))[rng.permutation(n)]
    copies, groups = _evident_copies([column[order] for column in cells]), groups[order]
    # Rows that lack the identifier are not one subject.
    units = _joined(copies, np.where(groups > 0, groups, groups.max() + 1 + np.arange(n)))
    constants = [name for name in codes if np.ptp(codes[name]) == 0]
    n_copies = n - len(np.unique(copies))
    return Kinship(rows[order], units, grouped_by, n_copies, identifiers, constants)


def _codes(table: Table, name: str, rows: Ints) -> Ints:
    """Any column's values as their ranks from 1, with 0 for a gap."""
    values = table.series(name).gather(rows)
    ranks = values.to_physical().rank("dense").cast(pl.Int64)
    return ranks.scatter(is_gap(values).arg_true(), 0).to_numpy()


def _identifies(table: Table, name: str, codes: Ints, request: LearningRequest) -> bool:
    if name in (request.target, request.time):
        return False
    column = table.column(name)
    named = _SUBJECT.fullmatch(name) and not column.declared and codes.max() >= _FEWEST_GROUPS
    return column.type == "identifier" or bool(named)


def _repeated_subject(
    names: list[str], codes: dict[str, Ints], request: LearningRequest
) -> str | None:
    """The finest identifier that repeats. In time order, a subject's past may fairly be used."""
    sizes = {name: np.bincount(codes[name])[1:] for name in names if name not in request.features}
    repeated = [
        name
        for name, size in sizes.items()
        if len(size) >= (_FEWEST_PEOPLE if _SUBJECT.search(name) else _FEWEST_GROUPS)
        if 1 < size.max() <= len(codes[name]) / 2 and not _NO_SUBJECT.search(name)
    ]
    finest = max(repeated, key=lambda name: len(sizes[name]), default=None)
    return None if request.time else finest


def _cell_hashes(columns: Sequence[Ints]) -> list[Hashes]:
    """A number for each cell, such that their sums are equal only for equal rows."""
    rng = np.random.default_rng(0)
    return [rng.integers(2**64, size=codes.max() + 1, dtype=np.uint64)[codes] for codes in columns]


def _evident_copies(cells: Sequence[Hashes]) -> Ints:
    """A number for each row, which it shares only with its evident copies."""
    rows = np.sum(cells, axis=0)
    _, first, kind, counts = np.unique(rows, True, True, True)
    # A heap of equal rows, such as blank forms, is a common answer and not one case.
    plain = counts[kind] <= max(10, len(rows) / 20)
    own = np.arange(len(rows))
    if len(np.unique(kind[plain])) < _FEWEST_KINDS or not _beyond_chance(rows, cells, plain):
        return own
    return np.where(plain, first[kind], own)


def _pairs(keys: Hashes) -> float:
    counts = np.unique(keys, return_counts=True)[1].astype(np.float64)
    return float(np.sum(counts * (counts - 1)) / 2)


def _beyond_chance(rows: Hashes, cells: Sequence[Hashes], among: Flags) -> bool:
    """Chance is judged as if the columns were independent, and by rows that differ in one cell.

    Related columns make equal rows common, but they make nearly equal rows commoner still.
    """
    rows, cells = rows[among], [column[among] for column in cells]
    equal, pairs = _pairs(rows), len(rows) * (len(rows) - 1) / 2
    if not equal:
        return False
    agreements = [(_pairs(column) - equal + 0.5) / (pairs - equal + 0.5) for column in cells]
    by_near_misses = sum(
        (_pairs(rows - column) - equal) * agreement / (1 - agreement)
        for column, agreement in zip(cells, agreements, strict=True)
        if agreement < 1
    )
    return equal > _BEYOND_CHANCE * max(pairs * prod(agreements), by_near_misses)


def _joined(first: Ints, second: Ints) -> Ints:
    """Units such that rows which share either number are in one."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    offset = first.max() + 1
    size = offset + second.max() + 1
    links = coo_array((np.ones(len(first)), (first, second + offset)), shape=(size, size))
    return connected_components(links, directed=False)[1][first].astype(np.intp)
