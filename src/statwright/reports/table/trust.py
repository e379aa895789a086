"""What could change an answer, in words that need no option. The checks have the details."""

from collections.abc import Collection, Iterator, Sequence

from statwright.analysis.audit.extremes import StrayValues
from statwright.core import words
from statwright.core.blocks import Text
from statwright.core.findings import Finding
from statwright.methods.restating.construction import Construction
from statwright.methods.restating.rules import LATER
from statwright.reports.bare_findings import in_brief
from statwright.reports.records import point
from statwright.reports.table.gaps import Gaps
from statwright.table.table import Table

_MOST_SAID, _NOTABLE_GAPS, _GAPS_THAT_MATTER = 2, 0.1, 0.05
_FEW_ROWS, _FEW_SHARE = 3, 0.01
# The conclusion, or the sentence on gaps, says what these do.
_SAID_ELSEWHERE = ("heavy_missing", "survey_design")


def points(
    table: Table,
    findings: Sequence[Finding],
    gaps: Gaps,
    leading: Collection[str],
    built: Construction,
) -> Iterator[Text]:
    """Far values matter in the ``leading`` columns, of which the opening speaks."""
    measured = {*leading} - {*table.names("category")}
    grave = [
        finding
        for finding in findings
        if finding.severity != "note" and finding.code not in _SAID_ELSEWHERE
        if finding.code != "outliers"
        or ({*finding.columns} <= measured and _are_few(table, finding))
        if finding.code != "unit_mixup" or not measured.isdisjoint(finding.columns)
        if finding.code != "duplicate_rows"
        or finding.severity == "problem"
        or not _are_few(table, finding)
        if finding.code != "count_table" or not table.counts_in
    ]
    if grave:
        lead = "To settle first: " if grave[0].severity == "problem" else ""
        more = f" The checks list {len(grave) - _MOST_SAID:,} more." * (len(grave) > _MOST_SAID)
        yield point(lead + " ".join(map(in_brief, grave[:_MOST_SAID])) + more, "checks")
    shares = {summary.name: summary.n_missing / table.n for summary in gaps.columns}
    notable = [
        name
        for name, share in shares.items()
        if share >= (_GAPS_THAT_MATTER if name in leading else _NOTABLE_GAPS)
    ]
    due = {
        r.column: r.sources[0] for r in built.rules if r.detail == "empty" and r.column in notable
    }
    for source in list(due.values())[:1]:
        names = [name for name in due if due[name] == source]
        notable = [name for name in notable if name not in names]
        are = f"{words.listing(names, most=3)} {words.agree(len(names), 'is', 'are')}"
        share = words.percent(1 - shares[names[0]], 0)
        yield point(f"{are} filled in only for one value of {source} ({share} of rows).", "missing")
    if notable:
        said = [f"{name} in {words.percent(shares[name], 0)}" for name in notable]
        said[0] = f"{notable[0]} is missing in {words.percent(shares[notable[0]], 0)} of rows"
        more = f" {len(said) - 3:,} more columns have many gaps." * (len(said) > 4)
        later = (r.column for r in built.rules if r.detail == LATER and r.column in notable[:3])
        pending = next((f" An empty {n} may mean that it has not happened yet." for n in later), "")
        yield point(f"{words.listing(said[:3] if more else said)}.{more}{pending}", "missing")
    elif not due and gaps.n_complete < (1 - _NOTABLE_GAPS) * table.n:
        lacking, worst = words.percent(1 - gaps.n_complete / table.n, 0), gaps.columns[0].name
        yield point(f"{lacking} of rows lack at least one value, most often {worst}.", "missing")


def _are_few(table: Table, finding: Finding) -> bool:
    """Many far values are the column's shape, and a few equal rows are chance."""
    count = finding.evidence.n if isinstance(finding.evidence, StrayValues) else finding.count
    return (count or 0) <= max(_FEW_ROWS, _FEW_SHARE * table.n)
