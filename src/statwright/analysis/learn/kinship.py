"""Which rows belong together, as copies or as one subject's, and must not be split."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from statwright.analysis.learn.copies import cell_hashes, evident_copies, joined
from statwright.analysis.learn.request import LearningRequest
from statwright.engine.series import is_gap
from statwright.numerics.arrays import Ints
from statwright.table.table import Table

# A few shops or school subjects are a category. A few people are still not independent rows.
_FEWEST_GROUPS, _FEWEST_PEOPLE = 10, 5
_SUBJECT = re.compile(r"subject|patient|participant|person|respondent|user|customer", re.IGNORECASE)
_NO_SUBJECT = re.compile(r"zip|post_? ?(al|code)|plz|^design_(?!unit)", re.IGNORECASE)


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
    cells = cell_hashes([codes[name] for name in codes if name not in identifiers])
    groups = codes[grouped_by] if grouped_by else np.zeros(n, np.intp)
    order = np.lexsort((groups, np.sum(cells, axis=0)))[rng.permutation(n)]
    copies, groups = evident_copies([column[order] for column in cells]), groups[order]
    # Rows that lack the identifier are not one subject.
    units = joined(copies, np.where(groups > 0, groups, groups.max() + 1 + np.arange(n)))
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
