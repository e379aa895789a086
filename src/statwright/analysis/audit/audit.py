"""Everything that is wrong with a table, ranked by how much it can change an answer."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import get_args

import numpy as np

from statwright.analysis.audit import extremes, spellings, wording
from statwright.analysis.audit.repeats import find_repeats
from statwright.core import words
from statwright.core.findings import SEVERITIES, Finding, Severity
from statwright.core.frozen import frozen
from statwright.engine.in_step import each_tally
from statwright.methods.census import Census, counts_the_rows, rows_where
from statwright.methods.restating.arithmetic import broken_rules
from statwright.methods.restating.redundancy import find_redundant
from statwright.methods.restating.sample import sample_of
from statwright.methods.structure.found import FoundStructure, find_structure
from statwright.numerics.arrays import is_known
from statwright.table.column import Column
from statwright.table.table import Table

HEAVY_MISSING = 0.25
# Outliers are a caution once they make up this share of the SD, or lie a whole range away.
_TELLING = 0.1
_FAR, _MOST_OUTLIER_FINDINGS = get_args(extremes.Kind), 8


@frozen
class Weighed:
    """``impact`` runs from 0 to 1: the share of the cases, or of the SD, that is at stake."""

    finding: Finding
    impact: float = 0.0


def audit_findings(table: Table, roles: FoundStructure | None = None) -> tuple[Finding, ...]:
    """What reading and the audit find in the whole table, the gravest first."""
    found = examine(table, table.names(), roles or find_structure(table))
    return tuple(item.finding for item in abridged(ranked(found)))


def ranked(found: Iterable[Weighed]) -> list[Weighed]:
    return sorted(found, key=lambda item: (SEVERITIES.index(item.finding.severity), -item.impact))


def abridged(found: Sequence[Weighed]) -> list[Weighed]:
    """The ranked findings, with the lesser outliers of a wide table told in one."""
    lesser = [item for item in found if item.finding.code in _FAR][_MOST_OUTLIER_FINDINGS:]
    if len(lesser) < 2:
        return list(found)
    summary = Weighed(wording.further_outliers([item.finding for item in lesser]), lesser[0].impact)
    dropped = set(lesser[1:])
    return [summary if item is lesser[0] else item for item in found if item not in dropped]


def by_count(finding: Finding, table: Table) -> Weighed:
    """A finding weighed by the share of the cases that it touches."""
    return Weighed(finding, min(1.0, (finding.count or 0) / table.n))


def examine(
    table: Table, names: Sequence[str], roles: FoundStructure, also_read: Sequence[str] = ()
) -> Iterator[Weighed]:
    """The findings on these columns. Rows are compared only when all columns are examined.

    Of the columns ``also_read``, only what reading found is given.
    """
    columns = Census.of_each(table, names)
    for finding in table.findings_on([*names, *also_read]):
        if finding.code == "count_table":
            yield Weighed(finding, 1.0)
        else:
            # A note that names no row is about the file's form, which changes no answer.
            routine = finding.severity == "note" and not finding.rows
            yield Weighed(finding) if routine else by_count(finding, table)
    is_whole = len(names) == len(table.columns)
    # A unit's number is no measurement, so it is never far from the rest.
    numbered = {n for unit in roles.evident_units for n in unit.names} & {*table.names("number")}
    repeats, breaks, within, gaps, redundant = table.together(
        lambda: find_repeats(table, columns, roles) if is_whole else [],
        lambda: [*broken_rules(table, sample_of(table, roles.glimpse))] if is_whole else [],
        lambda: [*_within_columns(table, [c for c in columns if c.name not in numbered])],
        lambda: [*_gaps(table, columns)],
        lambda: [*find_redundant(table, columns)],
    )
    yield from (by_count(wording.repeats(found), table) for found in repeats)
    yield from (by_count(wording.broken_rule(found), table) for found in breaks)
    yield from (*within, *gaps)
    yield from (Weighed(wording.redundant(group)) for group in redundant)
    yield from _roles(table, columns)


def _within_columns(table: Table, columns: Sequence[Census]) -> Iterator[Weighed]:
    tallies = {c.name: c.tally for c in columns if c.tally is not None and not c.column.is_labelled}
    kinds = {name: table.column(name) for name in tallies}
    apart = each_tally(lambda name, t: extremes.stray_values(kinds[name], t), tallies, table.each)

    def found(census: Census) -> list[Weighed]:
        far = (_weighed_strays(table, census.column, one) for one in apart.get(census.name, ()))
        return [*far, *_labels(table, census)]

    return chain.from_iterable(table.each(found, columns, "Auditing"))


def _weighed_strays(table: Table, column: Column, strays: extremes.StrayValues) -> Weighed:
    rest, whole = strays.rest, strays.whole
    low, high = whole.min, whole.max
    rows = rows_where(
        table, column.name, lambda x: ((x >= low) & (x < rest.min)) | ((x > rest.max) & (x <= high))
    )
    impact = max(1 - rest.sd / whole.sd, strays.n / whole.n)
    far = max(rest.min - low, high - rest.max) > rest.max - rest.min
    telling = impact >= _TELLING or far or strays.conversion is not None
    severity: Severity = "caution" if telling or strays.kind != "outliers" else "note"
    least = _TELLING if telling and strays.kind == "outliers" else 0.0
    return Weighed(wording.strays(column, strays, rows, severity), max(impact, least))


def _labels(table: Table, census: Census) -> Iterator[Weighed]:
    column, tally = census.column, census.tally
    if tally is None or column.type != "category" or not 1 < len(tally) <= spellings.MOST_LEVELS:
        return
    tally = tally.loaded()
    codes = {column.levels[code]: code for code in map(int, tally.values.tolist())}
    counts = dict(zip(codes, map(int, tally.counts.tolist()), strict=True))
    if pairs := spellings.likely_variants(counts):
        variants = [codes[variant] for variant, _ in pairs]
        rows = rows_where(table, column.name, lambda x: np.isin(x, variants))
        finding = wording.label_variants(column.name, spellings.LabelVariants(pairs, counts), rows)
        # A label that is split in two changes its own group by the share that is split off.
        yield Weighed(finding, max(counts[a] / (counts[a] + counts[b]) for a, b in pairs))


def _gaps(table: Table, columns: Sequence[Census]) -> Iterator[Weighed]:
    if empty := tuple(census.name for census in columns if not census.n):
        yield Weighed(wording.empty(empty))
    measured = (census for census in columns if census.tally is not None)
    sparse = [census for census in measured if 0 < census.n <= (1 - HEAVY_MISSING) * table.n]
    if sparse := sorted(sparse, key=lambda census: census.n):
        rows = rows_where(table, sparse[0].name, lambda x: ~is_known(x))
        shares = {census.name: 1 - census.n / table.n for census in sparse}
        finding = wording.heavy_missing(wording.MissingShares(shares), table.n - sparse[0].n, rows)
        # Gaps are counted in every result, so they mislead less than wrong values do.
        yield Weighed(finding, _TELLING * shares[sparse[0].name])


def _roles(table: Table, columns: Sequence[Census]) -> Iterator[Weighed]:
    """Columns that are no variables: constants and identifiers."""
    if constants := [census for census in columns if census.n_distinct == 1 < census.n]:
        yield Weighed(wording.constant({c.name: _only_value(table, c) for c in constants}))
    varying = (census for census in columns if census.n_distinct > 1)
    ids = [c for c in varying if c.column.type == "identifier" or counts_the_rows(table, c)]
    if ids:
        yield Weighed(wording.identifiers(tuple(census.name for census in ids)))


def _only_value(table: Table, census: Census) -> str:
    value = table.distinct_values(census.name)[0]
    text = words.quoted(value) if isinstance(value, str) else words.label_of(value)
    return text if census.n == table.n else f"{text} or missing"
