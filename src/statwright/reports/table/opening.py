"""The sentences with which a report opens: what the table is, and what is in it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import isclose
from typing import Self

from statwright.analysis.describe.description_text import figure
from statwright.analysis.describe.rows import size_of
from statwright.analysis.describe.summary import Summary
from statwright.charting.common import Drawing
from statwright.core import words
from statwright.core.blocks import Section, Text
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.reports.column_story import ColumnStory
from statwright.reports.levels import level_of, rows_called
from statwright.reports.named_rows import naming_column, of_ends
from statwright.reports.records import STRONG_SKEW, point
from statwright.reports.rows import ANCHOR, ReportRows
from statwright.reports.subject import Subject
from statwright.reports.table import experiments, relationships_text, shapes
from statwright.reports.table.batteries import of_battery
from statwright.reports.table.cards import anchor_of
from statwright.reports.table.focus import Focus
from statwright.reports.table.other_points import of_the_rest
from statwright.reports.table.pair_points import (
    LOOSE,
)
from statwright.reports.table.relationships import PairSearch, search
from statwright.reports.table.subject_points import (
    of_no_link,
    of_rivals,
    of_subject,
    of_twins,
    unclear_links,
)
from statwright.table.table import Table

_MOST_MAIN, _MOST_OF_LEDGER, _FEWEST_TO_GUESS = 8, 3, 5


def what_it_is(table: Table, rows: ReportRows) -> str:
    name, called = words.opening(table.name), rows_called(table)
    size = f"{name} has {size_of(table)}"
    if table.counts_in:
        cases = words.counted(table.n, "case")
        margins = words.listing(
            n
            for n in table.names()
            if n not in rows.unmeasured and n not in table.names("identifier")
        )
        size = f"{name} counts {cases} in {table.counts_in}, by {margins}"
    elif called != "rows":
        size += f", a row for each of {table.n:,} {called}"
    elif key := _names_of_rows(table, rows):
        size += f", a row for each {key}"
    span = "" if rows.roles.time else rows.span(table)
    if rows.clock and span and not span.startswith(f"from {rows.clock.name.lower()} "):
        span += f" ({rows.clock.name})"
    return f"{size}, {span}." if span else f"{size}."


def _names_of_rows(table: Table, rows: ReportRows) -> str | None:
    key = naming_column(table, rows)
    is_noun = key and not re.search(r"(?i)row|^column|name$|id$", key)
    return key if key and is_noun and rows.found.glimpse.grouping(key).count == table.n else None


@frozen
class Contents:
    """The ``main`` thing in a table, what else is ``surprising``, and the evidence for both.

    A subject that only its place suggested, and that nothing goes with, is no longer the ``focus``.
    """

    main: list[Text]
    surprising: list[Text]
    sections: Sequence[Section]
    findings: Sequence[Finding]
    found: PairSearch
    drawings: list[Drawing]
    focus: Focus

    @classmethod
    def of(cls, table: Table, rows: ReportRows, focus: Focus) -> Self:
        shares = list(shapes.of_shares(table, rows, focus))
        if shares and focus.subject and len(table.tally(focus.subject.name)) == 2:
            focus = replace(focus, subject=None, rivals=())
        as_read = focus
        table, rows, focus = focus.by_rate(focus.by_fate(table), rows)
        found, private = search(table, rows, focus), rows.request.private
        draw = partial(relationships_text.drawings, table, found, focus, private=private)
        is_series = rows.roles.time or (focus.subject and focus.subject.name in rows.found.carried)
        is_guess = focus.subject and not (focus.subject.is_named or is_series or focus.twins)
        if (
            is_guess
            and not (found.own or found.unclear or found.of_rivals)
            and len(focus.measured) > _FEWEST_TO_GUESS
        ):
            focus = replace(focus, subject=None, rivals=())
        guesses = as_read.guesses
        events = focus.with_events(table)
        drawings, story, unclear, (crossed, charted), ledger = table.together(
            draw,
            partial(_story, table, rows, focus, found),
            partial(unclear_links, events, rows, focus, found),
            partial(experiments.of_interaction, events, rows, focus),
            partial(_ledger, table, rows, focus, found),
        )
        captions = {r: one.figure.caption for r, one in zip(found.charted, drawings, strict=True)}
        main, repeats = list(story.points), list(shapes.of_repeats(table, rows, focus))
        bends = [
            *shapes.of_bends(events, rows, focus, found),
            *shapes.of_course(events, rows, focus, found),
        ]
        is_linked = found.own or found.unclear or focus.rate or bends
        if is_guess and found.of_rivals and not is_linked:
            main = list(of_rivals(events, rows, focus, found, captions))
            subject, *rivals = found.of_rivals
            focus = replace(focus, subject=Subject(subject, False, 0), rivals=rivals)
        elif focus.subject:
            name, count = focus.subject.name, focus.rate and focus.rate.count
            anchor = anchor_of(table, count or name)
            rated = focus.rate and focus.rate.level(rows.sample, rows.roles.time)
            level = [point(rated or story.level, anchor)]
            level *= bool(focus.rate) or not story.is_over_time
            story = replace(
                story,
                sections=[*ledger.sections, *story.sections, *charted],
                findings=[*story.findings, *ledger.findings],
            )
            # Series that grow all keep some ratio.
            twins = [] if rows.roles.time else list(of_twins(name, focus.twins))
            # A number of another order is no second measurement, but the subject's closest link.
            is_driven = not any(0.5 < ratio < 2 for ratio in focus.twins.values())
            is_told = rows.roles.cluster or story.points or story.closing
            main = [
                *ledger.points[:_MOST_OF_LEDGER],
                *level,
                *story.points,
                *twins * is_driven,
                *of_subject(events, name, rows, focus, found, captions, unclear, crossed),
                *(bends if bends or is_told else of_no_link(name, rows, focus, found)),
                *story.closing,
                *(point(said) for said in (of_ends(table, count, rows, 1) if count else ())),
                *repeats,
                *of_rivals(events, rows, focus, found, captions),
                *twins * (not is_driven),
            ]
        elif not (main or shares):
            events = table.as_labels(*(n for n in guesses if len(table.tally(n)) == 2))
            main = [*(point(level_of(events, n, rows.roles.weights)) for n in guesses), *repeats]
        battery = list(of_battery(rows, as_read))
        is_loose = not focus.subject or focus.subject.chance < LOOSE
        main = [*battery, *main] if is_loose else [*main[: _MOST_MAIN - len(battery)], *battery]
        main[:0] = shares
        if not (story.is_over_time or rows.roles.time or focus.follow_up):
            main += shapes.of_arrivals(table, rows)
        surprising = list(of_the_rest(table, rows, focus, found, captions))
        focus = as_read if focus.rate else focus
        return cls(
            main[:_MOST_MAIN], surprising, story.sections, story.findings, found, drawings, focus
        )


def _story(table: Table, rows: ReportRows, focus: Focus, found: PairSearch) -> ColumnStory:
    if focus.subject:
        others = [other for other in focus.measured if other not in focus.twins or rows.roles.time]
        others = [n for n in others if not (rows.roles.time and n in rows.built.stand_ins)]
        others.sort(key=lambda other: other not in focus.rivals or not rows.roles.time)
        events = focus.with_events(table)
        return ColumnStory.of(events, focus.subject.name, rows, list(found.own), others)
    if focus.follow_up:
        from statwright.reports.table.durations import of_duration

        return ColumnStory("", *of_duration(table, rows, focus, focus.follow_up))
    items = focus.questionnaire
    return ColumnStory("", items.points, [items.section]) if items else ColumnStory("")


def _ledger(table: Table, rows: ReportRows, focus: Focus, found: PairSearch) -> ColumnStory:
    if not (focus.takings and focus.subject):
        return ColumnStory("")
    others = [name for name in focus.measured if name not in (focus.takings, focus.subject.name)]
    pairs = [(pair.x, pair.y) for pair in found.strongest if focus.takings in (pair.x, pair.y)]
    linked = [name for pair in pairs for name in pair if name in others]
    return ColumnStory.of(table, focus.takings, rows, linked, others)


def of_doubtful_durations(rows: ReportRows, focus: Focus) -> list[Text]:
    doubtful = [one.follow_up for one in rows.found.durations if not one.is_evident]
    return [
        point(
            f"{own.duration} may be cut short in some rows, as {own.status} tells. Its mean would "
            "then mislead, so its links are left out.",
            ANCHOR,
        )
        for own in doubtful[: focus.follow_up is None]
    ]


def of_shapes(table: Table, summaries: Sequence[Summary], leading: Sequence[str]) -> Iterator[Text]:
    """Columns whose mean would mislead: the first ``leading`` one, or with none any."""
    measured = [s for s in summaries if s.type == "number" and s.shape and s.n_distinct > 20]
    skewed = [s for s in measured if abs(s.skewness or 0) > STRONG_SKEW and s.iqr and not leading]
    if skewed and _mean_from_median(worst := max(skewed, key=_mean_from_median)) > 0.2:
        mean, median = (figure(worst.record(), field) for field in ("mean", "median"))
        text = f"{worst.name} is {worst.shape}: its mean is {mean}, but its median is {median}."
        yield point(text, anchor_of(table, worst.name))
    peaked = [s.name for s in measured if (s.n_modes or 0) > 1]
    if peaked := [name for name in peaked if name in leading[:1] or not leading]:
        have = f"{words.listing(peaked, most=2)} {words.agree(len(peaked), 'has', 'have')}"
        text = f"{have} more than one peak, which a mean would hide."
        yield point(text, anchor_of(table, peaked[0]))


def _mean_from_median(summary: Summary) -> float:
    """In IQRs; or 0 when the two differ by under a tenth, which would mislead nobody."""
    mean, median = float(summary.mean or 0), float(summary.median or 0)
    return 0.0 if isclose(mean, median, rel_tol=0.1) else abs(mean - median) / (summary.iqr or 1)
