"""The report's sections, put together as one result."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from operator import call
from typing import Any

from statwright.analysis.audit.audit import audit_findings
from statwright.analysis.describe.rows import how_read
from statwright.analysis.describe.summary import (
    Summary,
    count_duplicates,
    each_column,
    summarise,
    summarise_free,
)
from statwright.core import cells, words
from statwright.core.blocks import Block, Facts, Section, Text
from statwright.core.findings import Finding, gravest_first
from statwright.methods.structure.overview import shown_roles
from statwright.numerics.tally import Tally
from statwright.reports import built, privacy
from statwright.reports.bare_findings import without_examples
from statwright.reports.factors import layout_of
from statwright.reports.records import ReportRequest, ReportResult, point
from statwright.reports.rows import ReportRows
from statwright.reports.table import ahead, makeup, opening, relationships_text, trust
from statwright.reports.table import gaps as missing
from statwright.reports.table.cards import card, measures
from statwright.reports.table.focus import Focus
from statwright.table.column import Column
from statwright.table.display import numbered_grid
from statwright.table.table import Table

_ROWS_AT_EACH_END, _OPEN_FINDINGS, _MOST_POINTS, _ENOUGH_POINTS = 5, 5, 8, 4


def table_report(table: Table, request: ReportRequest) -> ReportResult:
    private, read, rows = request.private, table, ahead.rows_of(table, request)
    table = rows.prepared(table)
    ahead.sort_columns(table)
    shown = privacy.without_rare_labels(table) if private else table
    shown.tallies(shown.names("category"))
    focus = Focus.of(shown, rows)
    # Each part has stretches that use one core, so they run side by side.
    parts: list[Callable[[], Any]] = [
        partial(_contents, shown, rows, focus),
        partial(_columns, table, shown, private),
        partial(audit_findings, read, rows.found),
        lambda: [] if private else [_rows(table)],
        lambda: list(shown_roles(read, rows.found)),
        partial(ahead.count_rows, table, rows),
    ]
    contents, columns, findings, ends, roles, _ = table.each(call, parts, "Summarising")
    summaries, cards, gaps = columns
    duplicates, findings = count_duplicates(table, summaries), gravest_first(findings)
    findings = without_examples(findings) if private else findings
    found, focus = contents.found, contents.focus
    told = rows.told(table, found.honoured.values())
    cut_short = [role.finding for role in roles if role.code == "censored"]
    told = replace(told, findings=(*told.findings, *cut_short))
    leading = [focus.subject.name, *list(found.own)[:3]] if focus.subject else []
    points = [
        *told.questions,
        *opening.of_doubtful_durations(rows, focus),
        *trust.points(table, findings, gaps, leading or table.names(), rows.built),
        *contents.main,
    ]
    more = [*contents.surprising, *built.points(rows, findings)]
    points += more[: max(_MOST_POINTS - len(points), 1)]
    if len(points) < _ENOUGH_POINTS and not (rows.roles.time or focus.follow_up):
        passed = {*rows.unmeasured, *rows.built.stand_ins}
        points += opening.of_shapes(table, [s for s in summaries if s.name not in passed], leading)
        points += makeup.of_activity(shown, rows)
        if not (found.own or found.of_rivals or focus.questionnaire or focus.factors):
            points += makeup.of_labels(shown, rows, focus, [*focus.guesses, *found.unclear])
    values = {
        "n_rows": table.n,
        "n_columns": len(table.columns),
        "n_missing_cells": gaps.n_cells,
        "n_complete_rows": gaps.n_complete,
        "n_duplicate_rows": duplicates,
        "n_pairs": found.n_pairs,
        **told.values,
        "time": rows.clock and rows.clock.columns[0],
        "unit": rows.roles.cluster
        or next(iter(rows.roles.time.within if rows.roles.time else ()), None),
        **focus.values(shown),
    }
    notes = [privacy.NOTE if private else how_read(table), table.source.credit]
    if told.roles.weights:
        notes += (
            "The columns' figures and charts describe the rows as they are, without weights.",
        )
    subject = focus.subject and focus.subject.name
    if focus.subject and not focus.subject.is_likely:
        notes += (f"That {subject} is the subject is a guess. Name a target to choose it.",)
    layout = layout_of(shown, [name for name in focus.measured if name != subject], rows)
    fields = ("x", "y", "measure", "estimate", "n")
    return ReportResult(
        method="report",
        title="Report on a table" if table.name == "the table" else words.opening(table.name),
        conclusion=" ".join(
            filter(None, (opening.what_it_is(table, rows), told.statement, layout))
        ),
        values=values,
        tables={
            "highlights": [{"text": point.text} for point in points],
            "columns": [summary.record() for summary in summaries],
            "missing_patterns": [{"columns": names, "count": n} for names, n in gaps.patterns],
            "relationships": [{f: getattr(pair, f) for f in fields} for pair in found.strongest],
            "construction": built.records(rows.built),
        },
        findings=[
            *findings,
            *told.findings,
            *contents.findings,
            *(look.objection.finding for look in found.undone.values()),
        ],
        body=[
            *points,
            *contents.sections,
            _totals(table, gaps, duplicates),
            *told.sections,
            _checks(findings),
            relationships_text.section(found, contents.drawings),
            *built.sections(rows.built),
            Section("Columns", tuple(cards), "cards", "columns", page_only=True),
            missing.section(table, gaps),
            *ends,
        ],
        notes=[note for note in notes if note],
        inputs=table.source.paths,
    )


def _contents(table: Table, rows: ReportRows, focus: Focus) -> opening.Contents:
    units, own = rows.of_parts(table)
    units, own = own.of_trait(units, focus.subject.name) if focus.subject else (units, own)
    if units is table:
        return opening.Contents.of(table, rows, focus)
    once = [point(f.message) for f in reversed(units.findings) if f not in table.findings]
    units = privacy.without_rare_labels(units) if rows.request.private else units
    contents = opening.Contents.of(units, own, focus.varying_in(units))
    return replace(contents, main=[*once, *contents.main])


def _columns(
    table: Table, shown: Table, private: bool
) -> tuple[list[Summary], list[Section], missing.Gaps]:
    n = table.n

    def measured(column: Column, tally: Tally) -> tuple[Summary, list[Block]]:
        summary = summarise(column, tally, n)
        summary = privacy.shareable(summary) if private else summary
        return summary, [] if column.is_labelled else measures(column, tally, summary, private)

    def free(name: str) -> tuple[Summary, list[Block]]:
        summary = summarise_free(table, name)
        return privacy.shareable(summary) if private else summary, []

    found = each_column(table, table.names(), measured)
    others = [name for name in table.columns if name not in found]
    found.update(zip(others, table.each(free, others, "Summarising"), strict=True))
    summaries = [found[name][0] for name in table.columns]
    gaps, *cards = table.together(
        partial(missing.Gaps.of, table, summaries),
        *(partial(card, shown, *found[name], private=private) for name in table.columns),
    )
    return summaries, cards, gaps


def _totals(table: Table, gaps: missing.Gaps, n_duplicates: int) -> Section:
    facts = {
        "Rows": cells.count(table.n),
        "Columns": cells.count(len(table.columns)),
        "Missing cells": cells.percent(gaps.n_cells / table.n / len(table.columns)),
        "Complete rows": cells.percent(gaps.n_complete / table.n),
        "Repeated rows": cells.count(n_duplicates),
    }
    return Section("", (Facts.of(facts),), page_only=True)


def _checks(findings: Sequence[Finding]) -> Section:
    first = max(_OPEN_FINDINGS, sum(finding.severity == "problem" for finding in findings[:20]))
    blocks: list[Block] = [*findings[:first]] or [Text("The checks found nothing amiss.", "muted")]
    if rest := tuple(findings[first:]):
        blocks.append(Section(words.counted(len(rest), "more finding"), rest, "folded"))
    return Section("Checks", tuple(blocks), anchor="checks", page_only=True)


def _rows(table: Table) -> Section:
    ends = {*range(_ROWS_AT_EACH_END), *range(table.n - _ROWS_AT_EACH_END, table.n)}
    positions = sorted(position for position in ends if 0 <= position < table.n)
    grid = numbered_grid(table.cases(positions, table.names()), positions, table.columns)
    which = "Every row." if len(positions) == table.n else "The first and the last rows."
    return Section("Sample rows", (Text(which, "muted"), grid), anchor="rows", page_only=True)
