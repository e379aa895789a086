"""Which rows must not be split: those of one cluster, and copies."""

from collections.abc import Sequence
from dataclasses import replace
from math import prod

import numpy as np
from numpy.typing import NDArray

from statwright.analysis.learn.placement import Placement, ranks_of
from statwright.core.frozen import frozen
from statwright.numerics.arrays import Flags, Ints
from statwright.table.table import Table

Hashes = NDArray[np.uint64]
# Equal rows are copies when they are this many times commoner than chance would make them.
_BEYOND_CHANCE = 5
_FEWEST_KINDS = 10


@frozen(eq=False)
class Kinship:
    """Stored ``rows`` in a random order that only their contents affect, with their ``places``.

    ``unit_labels`` are the labels that name a cluster, or something within one.
    """

    rows: Ints
    places: Placement
    n_clusters: int
    n_copies: int
    constants: list[str]
    unit_labels: list[str]


def kinship_of(table: Table, rows: Ints, rng: np.random.Generator) -> Kinship:
    """Copies are equal in every column but the identifiers, whether it is a feature or not."""
    codes, n = {name: ranks_of(table, name)[rows] for name in table.columns}, len(rows)
    places, cluster = Placement.of(table).take(rows), table.structure.cluster
    keys = {*table.names("identifier"), cluster}
    cells = _cell_hashes([codes[name] for name in codes if name not in keys])
    named = codes[cluster] > 0 if cluster else np.zeros(n, np.bool_)
    order = np.lexsort((places.units * named, np.sum(cells, axis=0)))[rng.permutation(n)]
    copies = _evident_copies([column[order] for column in cells])
    n_clusters = len(np.unique(places.units[named]))
    labels = [
        name
        for name in (table.names("category") if cluster else ())
        if _lies_within(codes[name][named], places.units[named], n_clusters)
    ]
    places = places.take(order)
    return Kinship(
        rows=rows[order],
        places=replace(places, units=_joined(copies, places.units)),
        n_clusters=n_clusters,
        n_copies=n - len(np.unique(copies)),
        constants=[name for name in codes if np.ptp(codes[name]) == 0],
        unit_labels=labels,
    )


def _lies_within(labels: Ints, clusters: Ints, n_clusters: int) -> bool:
    count = len(np.unique(labels))
    return n_clusters <= count == len(np.unique(clusters * (labels.max(initial=0) + 1) + labels))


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
