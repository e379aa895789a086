"""The target on its own, and what was set aside for being too close to it."""

from collections.abc import Sequence

from statwright.core.blocks import Section
from statwright.methods.survival import display
from statwright.methods.survival.curves import Curves
from statwright.reports.column_story import ColumnStory
from statwright.reports.levels import survival_of
from statwright.reports.profile_text import contrast
from statwright.reports.profiles import Profile
from statwright.reports.rows import ReportRows
from statwright.reports.subject import treatment_among
from statwright.table.follow_up import FollowUp
from statwright.table.table import Table

_FEW_LABELS = 6


def story_of(
    table: Table, target: str, rows: ReportRows, linked: Sequence[str], others: Sequence[str]
) -> ColumnStory:
    """A time has no level while it is in doubt whether it is cut short."""
    if any(doubt.code == "censored" for doubt in rows.doubts):
        return ColumnStory("")
    if (follow_up := FollowUp.of(table.structure)) is None:
        return ColumnStory.of(table, target, rows, linked, others)
    curves = Curves.of(table, follow_up, None)
    section = Section("Survival", (display.curve_chart(curves),), anchor="survival", page_only=True)
    level = survival_of(curves, is_weighted=bool(rows.roles.weights))
    return ColumnStory(level, sections=[section] * (not rows.request.private))


def exact_link(table: Table, target: str, leaked: Sequence[str], rows: ReportRows) -> str:
    """A few groups that decide the target may be no leak, as a drug that cures everyone is not.

    But several grades of what is no treatment are how the target was defined.
    """
    treatment = treatment_among(rows.sample, leaked)
    grouping = (
        n
        for n in leaked
        if 1 < len(table.tally(n)) <= (_FEW_LABELS if n == treatment else 2)
        if not rows.roles.weights
    )
    if not table.column(target).is_labelled or (name := next(grouping, None)) is None:
        return ""
    if table.tally(name).n < table.n:
        return ""
    said = contrast(Profile.of(table, target, name, private=rows.request.private))
    return f"{said} So exact a link is either a very strong effect, or true by definition."


def made_with(target: str, rows: ReportRows) -> dict[str, str]:
    """The columns that arithmetic ties to the target, each with how.

    The search for leaks would also set aside the other terms of what is worked out from it.
    """
    found, built = {}, rows.built
    for rule in built.rules:
        if rule.kind == "share" and rule.sources == (target,):
            found[rule.column] = f"it is a part of {target}"
        elif len(rule.sources) > 1 and target in built.sources_of(rule.column):
            found[rule.column] = f"it is worked out from {target}"
        elif len(rule.sources) > 1 and rule.column == target:
            found |= dict.fromkeys(rule.sources, f"{target} is worked out from it")
    return found
