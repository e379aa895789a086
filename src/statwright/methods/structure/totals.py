"""Rows under a label such as All, which sum up the others and so would count each case twice."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from statwright.core import words
from statwright.core.findings import Finding
from statwright.core.lazy import lazy_pattern
from statwright.core.typed_text import in_quotes
from statwright.numerics.arrays import Floats
from statwright.numerics.fold import ByGroup
from statwright.numerics.moments import MomentsOf
from statwright.table.table import Table

_SURELY = r"(grand )?totals?|overall|both sexes|all( (?!other)[a-z ]+)?"
_SURE = lazy_pattern(f"(?i){_SURELY}")
WHOLE = lazy_pattern(f"(?i)(the )?world|global|national|{_SURELY}")
# An experiment's arm may have got all of its treatments.
_GIVEN = lazy_pattern("(?i)treat|trt|therapy|intervention|condition|^arm$")
_MOST_LEVELS, _MOST_MEASURES, _ROUNDED, _AS_MANY = 500, 12, 0.002, 0.9


def without_totals(table: Table, keys: Sequence[str] = ()) -> Table:
    """The parts alone. Among a panel's ``keys``, a name is proof enough, and a lone one stays."""
    measures = table.names("number")[:_MOST_MEASURES]
    for name, label in _suspects(table).items():
        found = _evidence(table, name, label, measures, in_time=name in keys)
        if name in keys and _is_sure(table, name, label):
            found = found or _said(name, label)
        if found and [name] != [*keys]:
            table = _chosen(table, name, label, found, keep=False)
    return table


def summed_once(table: Table, value: str | None, by: Collection[str], *, in_time: bool) -> Table:
    """The totals alone, since their parts may be incomplete, unless the parts are asked ``by``."""
    measures = [name for name in table.names("number") if name == value]
    for name, label in _suspects(table).items() if measures else ():
        if found := _evidence(table, name, label, measures, in_time=in_time):
            table = _chosen(table, name, label, found, keep=name not in by)
    return table


def _suspects(table: Table) -> dict[str, str]:
    columns = table.columns.values() if table.structure.may_be_guessed else ()
    few = (c for c in columns if 2 < len(c.levels) <= _MOST_LEVELS and not _GIVEN.search(c.name))
    named = {column.name: list(filter(WHOLE.fullmatch, column.levels)) for column in few}
    return {name: labels[0] for name, labels in named.items() if len(labels) == 1}


def _sizes(table: Table, name: str, label: str) -> tuple[float, Floats]:
    """The rows of this label, which an earlier choice may have taken, and those of the others."""
    levels = table.column(name).levels
    sizes = table.tally(name).loaded().counts_of_codes(len(levels))
    is_own = np.array(levels) == label
    return sizes[is_own].sum(), sizes[~is_own]


def _is_sure(table: Table, name: str, label: str) -> bool:
    size, others = _sizes(table, name, label)
    is_even = _AS_MANY * size <= others.max(initial=0) <= size / _AS_MANY
    return bool(is_even and len(others) > 1 and _SURE.fullmatch(label))


def _said(name: str, label: str) -> str:
    return f"The rows where {name} is {label} are totals"


def _evidence(
    table: Table, name: str, label: str, measures: Sequence[str], *, in_time: bool
) -> str:
    """That the other rows add up to the label's. Series ``in_time`` may also fall short of it."""
    size, others = _sizes(table, name, label)
    if not 3 <= 1.5 * size <= others.sum():
        return ""
    code, shares = table.column(name).levels.index(label), dict[str, float]()
    folds = [ByGroup(MomentsOf(measure), name) for measure in measures]
    for measure, groups in zip(measures, table.fold_each(folds, "Adding up"), strict=True):
        sums = {at: own.mean * own.n for at, own in groups.items() if own.n and own.mean > 0}
        # Codes 1 and 2 also add up to 3.
        if code in sums and len(sums) > 2 and groups[code].sd > 0:
            shares[measure] = sum(sums.values()) / sums[code] - 1
    if any(abs(share - 1) < _ROUNDED for share in shares.values()):
        return f"{_said(name, label)} of the others"
    for measure, share in shares.items():
        if share < 1 and in_time and _is_sure(table, name, label):
            part = words.percent(share, 0)
            return f"{_said(name, label)}, and the others make up {part} of their {measure}"
    return ""


def _chosen(table: Table, name: str, label: str, evidence: str, *, keep: bool) -> Table:
    # This loads the expressions of --where.
    from statwright.table.selection import where

    condition = f"{in_quotes(name)} {'=' if keep else '<>'} '{label}'"
    has_gaps = not keep and table.tally(name).n < table.n
    kept = where(table, condition + f" or {in_quotes(name)} is null" * has_gaps)
    done = "Only those rows are used" if keep else "Those rows are left out"
    message = f"{evidence}. {done}, so that nothing counts twice."
    return replace(kept, findings=(Finding("total_label", "note", message), *table.findings))
