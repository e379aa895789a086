"""The target on its own: its level, its course over time, and where its total comes from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from statwright.core.blocks import Section, Text
from statwright.core.findings import Finding
from statwright.methods.survival import display
from statwright.methods.survival.curves import Curves
from statwright.reports.levels import TotalByGroup, level_of, segment_among, survival_of
from statwright.reports.over_time import OverTime
from statwright.reports.profile_text import contrast
from statwright.reports.profiles import Profile
from statwright.reports.records import point
from statwright.reports.rows import ANCHOR, ReportRows
from statwright.reports.subject import is_amount
from statwright.table.follow_up import FollowUp
from statwright.table.table import Table

_FEW_LABELS = 6


@dataclass(frozen=True)
class TargetOverview:
    """``made_with`` are the columns that arithmetic ties to it.

    ``exact_links`` tell of a few groups that were set aside as a leak, since it may be a true effect.
    """

    level: str
    points: Sequence[Text]
    sections: Sequence[Section]
    findings: Sequence[Finding]
    exact_links: Sequence[str]
    made_with: Sequence[str]
    treatment: str | None

    @classmethod
    def of(
        cls,
        table: Table,
        target: str,
        rows: ReportRows,
        linked: Sequence[str],
        leaks: Sequence[Finding],
        made_with: Sequence[str],
        treatment: str | None,
    ) -> Self:
        roles, private = rows.roles, rows.request.private
        points, sections, findings = list[Text](), list[Section](), list[Finding]()
        if any(doubt.code == "censored" for doubt in rows.doubts):
            return cls("", (), (), (), (), made_with, treatment)
        if follow_up := FollowUp.of(table.structure):
            curves = Curves.of(table, follow_up, None)
            level = survival_of(curves) + " That is without the weights." * bool(roles.weights)
            section = Section(
                "Survival", (display.curve_chart(curves),), anchor="survival", page_only=True
            )
            return cls(level, (), [section] * (not private), (), (), made_with, treatment)
        series = [
            n for n in (roles.time.within if roles.time else ()) if table.column(n).is_labelled
        ]
        series = [name for name in series if name != target]
        is_summed = is_amount(table.column(target)) and not roles.weights
        others = table.names("category") if rows.time else ()
        free = [n for n in (*series, *linked, *others) if not rows.built.ties(n, target)]
        by = segment_among(table, free) if is_summed else None
        if course := OverTime.of(table, target, rows, by):
            points, sections, findings = course.points, course.sections, course.findings
        if by and (total := TotalByGroup.of(table, target, by, private=private)):
            points.append(point(total.sentence, "total"))
            sections.append(
                Section(
                    "Where the total comes from", (total.chart,), anchor="total", page_only=True
                )
            )
        elif series and not roles.weights:
            across = contrast(Profile.of(table, target, series[0], private=private))
            points.append(point(across, ANCHOR))
        exact = [
            f"{contrast(Profile.of(table, target, name, private=private))} So exact a link is "
            f"either a very strong effect, or holds by the way that {name} was recorded."
            for leak in leaks
            for name in leak.columns
            if leak.code == "leak" and table.column(target).is_labelled
            if len(table.tally(name)) <= _FEW_LABELS and not roles.weights
        ]
        level = level_of(table, target, roles.weights)
        return cls(level, points, sections, findings, exact[:1], made_with, treatment)
