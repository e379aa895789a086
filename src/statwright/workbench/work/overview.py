"""What is shown around the grid: the columns, their distributions, the steps and the findings."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from statwright.analysis.audit.audit import audit_findings
from statwright.charting.common import shown
from statwright.charting.histogram import bin_labels, choose_bins
from statwright.core import words
from statwright.core.findings import Finding, gravest_first
from statwright.methods.census import Census
from statwright.numerics.bins import without_far_tails
from statwright.numerics.tally import Tally
from statwright.reports.draft import fixes_for
from statwright.table.column import Column
from statwright.table.periods import DATE_PARTS
from statwright.table.table import Table
from statwright.workbench.work.grid import page_of
from statwright.workbench.work.session import WorkTable

_MOST_BARS, _MOST_LEVELS, _FEW_NUMBERS = 24, 300, 30
# As in rows.js.
_BLOCK_ROWS, _BLOCK_COLUMNS = 120, 30
_QUESTIONS = ("ambiguous_dates", "ambiguous_numbers", "bounds")


def outline_of(work: WorkTable) -> dict[str, Any]:
    """What is known as soon as the table is read."""
    table, source = work.shown, work.stored.source
    steps = work.cleaned.tables["steps"] if work.cleaned else ()
    touched = {name for one in steps for name in (*one["columns_changed"], *one["columns_added"])}
    first = page_of(table, None, 0, _BLOCK_ROWS, table.names()[:_BLOCK_COLUMNS])
    lengths = [max(len(text or "") for text in own) for own in zip(*first["rows"], strict=True)]
    columns = [
        {
            "name": column.name,
            "type": column.type,
            "unit": column.unit,
            "longest": lengths[at] if at < len(lengths) else 24 if column.type == "text" else 10,
            "parts": [f"{column.name}:{part}" for part in DATE_PARTS if column.type == "date"],
            # Only then can a reading option change it.
            "is_as_read": column.name not in touched
            and work.stored.types.get(column.name) == column.type,
        }
        for at, column in enumerate(table.columns.values())
    ]
    return {
        "n_rows": table.n_rows,
        "columns": columns,
        "first_block": first,
        "read_as": [
            source.format,
            *(f"{k.replace('_', ' ')}: {v}" for k, v in source.details.items()),
        ],
        "steps": [f"{words.capital(one['summary'])}." for one in steps],
        "findings": [_finding(one) for one in gravest_first(_known_findings(work))],
    }


def _known_findings(work: WorkTable) -> Iterable[Finding]:
    return work.cleaned.findings if work.cleaned else work.stored.findings


def audit_of(work: WorkTable, table: Table, settled: Collection[str]) -> list[dict[str, Any]]:
    """Those findings and the audit's, each with its rows and the steps that would deal with it.

    Those with the ``settled`` codes are left out.
    """
    found = audit_findings(table) if table.n else ()
    audited = {one.message: one for one in found if one.code not in settled}
    # Their rows are those of the file, which the steps may have moved.
    others = (replace(f, rows=()) for f in _known_findings(work) if f.message not in audited)
    return [
        _finding(one)
        | {
            "rows": one.rows,
            "fixes": [{"step": step, "is_safe": safe} for step, safe in fixes_for(table, one)],
        }
        for one in gravest_first([*audited.values(), *others])
    ]


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        "severity": finding.severity,
        "message": finding.message,
        "columns": finding.columns,
        "is_question": finding.severity != "note" and finding.code in _QUESTIONS,
    }


def profiles_of(table: Table) -> list[dict[str, Any]]:
    """Each column's distribution, small enough for its header."""
    return [_profile(table, census) for census in Census.of_each(table, table.names())]


def _profile(table: Table, census: Census) -> dict[str, Any]:
    column, tally = census.column, census.tally
    profile: dict[str, Any] = {"n_missing": table.n - census.n, "n_distinct": census.n_distinct}
    profile |= {"bars": [], "levels": [], "caption": f"{census.n_distinct:,} distinct"}
    if tally is None or not census.n:
        return profile if census.n else profile | {"caption": "empty"}
    if column.is_labelled:
        levels = _levels(column, tally.loaded())
        bars = [(level["label"], level["count"]) for level in levels[:_MOST_BARS]]
        caption = words.counted(census.n_distinct, "level")
        listed = levels if len(levels) <= _MOST_LEVELS else []
        return profile | {"levels": listed, "bars": _bars(bars), "caption": caption}
    bins = choose_bins(column, bulk := without_far_tails(tally), None, _MOST_BARS)
    span = tally.high - tally.low
    ends = [shown(column, end, span) for end in (tally.low, tally.high)]
    if column.type == "date":
        ends = [end[: 4 if span > 1000 else 7 if span > 60 else 10] for end in ends]
    if column.type == "number" and len(tally) <= _FEW_NUMBERS:
        profile["levels"] = _levels(column, tally.loaded())
    return profile | {
        "bars": _bars(list(zip(bin_labels(column, bins), bins.counts(bulk).tolist(), strict=True))),
        "caption": " to ".join(dict.fromkeys(ends)),
    }


def _levels(column: Column, tally: Tally) -> list[dict[str, Any]]:
    if column.is_labelled:
        labels, counts = column.levels, tally.counts_of_codes(len(column.levels))
    else:
        labels, counts = tuple(map(words.label_of, tally.values.tolist())), tally.counts
    pairs = zip(labels[: _MOST_LEVELS + 1], np.asarray(counts).tolist(), strict=False)
    return [{"label": label, "count": int(count)} for label, count in pairs]


def _bars(counts: Sequence[tuple[str, float]]) -> list[dict[str, Any]]:
    top = max(count for _, count in counts) or 1
    return [{"height": count / top, "tip": f"{label}: {count:,.0f}"} for label, count in counts]
