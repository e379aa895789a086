"""The target on its own, and a link too exact to be tested."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from statwright.analysis.describe.summary import summarise
from statwright.core.blocks import Section
from statwright.methods.structure.durations import FoundDuration
from statwright.methods.survival import display
from statwright.methods.survival.curves import Curves
from statwright.reports.column_story import ColumnStory
from statwright.reports.profile_text import contrast
from statwright.reports.profiles import Profile
from statwright.reports.rates import EventRate
from statwright.reports.rows import ReportRows
from statwright.reports.subject import treatment_among
from statwright.reports.survival_text import survival_of
from statwright.table.follow_up import FollowUp
from statwright.table.table import Table

_FEW_LABELS, _LEAST_SHARE = 6, 0.2
_FEW_VALUES = 20


def story_of(
    table: Table,
    target: str,
    rows: ReportRows,
    linked: Sequence[str],
    others: Sequence[str],
    rate: EventRate | None,
) -> ColumnStory:
    """A time has no level while it is in doubt whether it is cut short."""
    if any(doubt.code == "censored" for doubt in rows.doubts):
        return ColumnStory("")
    if (follow_up := FollowUp.of(table.structure)) is None:
        story = ColumnStory.of(table, target, rows, linked, others)
        if rate:
            return replace(story, level=rate.level(rows.sample, rows.roles.time))
        if story.is_over_time and story.points and story.is_idle:
            return replace(story, level=story.points[0].text, points=story.points[1:])
        return replace(story, level=story.level + _of_peaks(table, target, rows))
    curves = Curves.of(replace(table, structure=follow_up.among(rows.roles)), follow_up, None)
    section = Section("Survival", (display.curve_chart(curves),), anchor="survival", page_only=True)
    level = survival_of(curves)
    return ColumnStory(level, sections=[section] * (not rows.request.private))


def _of_peaks(table: Table, target: str, rows: ReportRows) -> str:
    column, tally = table.column(target), table.tally(target)
    if column.type != "number" or rows.found.glimpse.n < table.n or len(tally) <= _FEW_VALUES:
        return ""
    is_peaked = not rows.roles.weights and (summarise(column, tally, table.n).n_modes or 0) > 1
    return " It has more than one peak, which the mean hides." * is_peaked


def presumed_follow_up(target: str, rows: ReportRows) -> FollowUp | None:
    """The likeliest reading of times that may be cut short."""
    doubted = [doubt.columns[1] for doubt in rows.doubts if doubt.code == "censored"]
    found = (one for one in rows.found.durations if one.follow_up.duration == target)
    one = next((one for one in found if one.follow_up.status in doubted), None)
    if one is None or rows.request.private or rows.request.follow_up:
        return None
    return replace(one.follow_up, event=one.follow_up.event or likeliest_event(rows, one))


def likeliest_event(rows: ReportRows, found: FoundDuration) -> str | None:
    """The common status whose times are the shortest, since the event ends times early."""
    seen, labels = rows.found.glimpse, found.labels
    times, endings = seen.cells(found.follow_up.duration), seen.grouping(found.follow_up.status)
    means = {
        label: np.nanmean(np.append(times[endings.codes == code], np.nanmean(times)))
        for code, (label, n) in enumerate(labels.items())
        if len(labels) == 2 or (n >= _LEAST_SHARE * endings.n and label != "0")
    }
    return min(means, key=means.__getitem__, default=None)


def exact_link(table: Table, target: str, leaked: Sequence[str], rows: ReportRows) -> str:
    """What decides a label may be no leak, as a drug that cures everyone is not.

    But several grades of what is no treatment are how the target was defined.
    """
    treatment, private = treatment_among(rows.sample, leaked), rows.request.private
    if not table.column(target).is_labelled or rows.roles.weights:
        return ""
    for name in (name for name in leaked if table.tally(name).n >= 0.95 * table.n):
        if name != treatment and rows.built.ties(name, target):
            continue
        if 1 < len(table.tally(name)) <= (_FEW_LABELS if name == treatment else 2):
            said = contrast(Profile.of(table, target, name, private=private))
        elif table.column(name).type == "number":
            said = contrast(Profile.of(table, name, target, private=private))
        else:
            continue
        return f"{said} So exact a link is either a very strong effect, or true by definition."
    return ""
