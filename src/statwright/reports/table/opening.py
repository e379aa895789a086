"""The sentences with which a report opens: what the table is, and what is in it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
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
from statwright.methods.association import Relationship
from statwright.methods.restating.timing import are_namesakes, is_background
from statwright.reports.column_story import ColumnStory
from statwright.reports.factors import is_laid_out, is_nested
from statwright.reports.levels import level_of, rows_called
from statwright.reports.named_rows import naming_column, of_ends
from statwright.reports.overlap import of_overlap
from statwright.reports.profile_text import QUIET, TIGHT, verdict
from statwright.reports.records import STRONG_SKEW, point
from statwright.reports.rows import ANCHOR, ReportRows
from statwright.reports.subject import Subject, treatment_among
from statwright.reports.subject_names import hints_in, is_coordinate, is_given, is_setting
from statwright.reports.table import experiments, relationships_text, shapes
from statwright.reports.table.batteries import of_battery
from statwright.reports.table.cards import anchor_of
from statwright.reports.table.focus import Focus
from statwright.reports.table.further import of_further_links
from statwright.reports.table.relationships import PairSearch, search
from statwright.table.table import Table

_SAME_ORDER, _SAME_SIZE, _MOST_MAIN = 0.99, 0.01, 8
_MOST_GROUPS, _NOTABLE, _SLIGHT_SHOWS, _MOST_PROFILED = 12, 0.3, 1000, 100_000
_MOST_OF_LEDGER, _MOST_BESIDE, _LOOSE = 3, 3, 0.4
_PARTING, _OBVIOUS, _FEW_COLUMNS, _FEWEST_TO_GUESS = 0.5, 0.95, 6, 5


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
            partial(_unclear, events, rows, focus, found),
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
            main = list(_of_rivals(events, rows, focus, found, captions))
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
            twins = [] if rows.roles.time else list(_of_twins(name, focus.twins))
            # A number of another order is no second measurement, but the subject's closest link.
            is_driven = not any(0.5 < ratio < 2 for ratio in focus.twins.values())
            is_told = rows.roles.cluster or story.points or story.closing
            main = [
                *ledger.points[:_MOST_OF_LEDGER],
                *level,
                *story.points,
                *twins * is_driven,
                *_of_subject(events, name, rows, focus, found, captions, unclear, crossed),
                *(bends if bends or is_told else _of_no_link(name, rows, focus, found)),
                *story.closing,
                *(point(said) for said in (of_ends(table, count, rows, 1) if count else ())),
                *repeats,
                *_of_rivals(events, rows, focus, found, captions),
                *twins * (not is_driven),
            ]
        elif not (main or shares):
            events = table.as_labels(*(n for n in guesses if len(table.tally(n)) == 2))
            main = [*(point(level_of(events, n, rows.roles.weights)) for n in guesses), *repeats]
        battery = list(of_battery(rows, as_read))
        is_loose = not focus.subject or focus.subject.chance < _LOOSE
        main = [*battery, *main] if is_loose else [*main[: _MOST_MAIN - len(battery)], *battery]
        main[:0] = shares
        if not (story.is_over_time or rows.roles.time or focus.follow_up):
            main += shapes.of_arrivals(table, rows)
        surprising = list(_of_the_rest(table, rows, focus, found, captions))
        focus = as_read if focus.rate else focus
        return cls(
            main[:_MOST_MAIN], surprising, story.sections, story.findings, found, drawings, focus
        )


def _story(table: Table, rows: ReportRows, focus: Focus, found: PairSearch) -> ColumnStory:
    if focus.subject:
        others = [other for other in focus.measured if other not in focus.twins or rows.roles.time]
        others = [n for n in others if not (rows.roles.time and n in rows.built.stand_ins)]
        others.sort(key=lambda other: other not in focus.rivals or not rows.roles.time)
        linked = [*found.own, *(twin for twin in focus.twins if twin in others)]
        return ColumnStory.of(focus.with_events(table), focus.subject.name, rows, linked, others)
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


def _unclear(table: Table, rows: ReportRows, focus: Focus, found: PairSearch) -> dict[str, str]:
    """A sentence on each of the subject's links that falls short of clear."""
    if not focus.subject:
        return {}
    tell = partial(_of_unclear, table, rows, focus, found, focus.subject.name)
    said = zip(found.unclear, table.map_together(tell, found.unclear), strict=True)
    return {name: own for name, own in said if own}


def _of_subject(
    table: Table,
    name: str,
    rows: ReportRows,
    focus: Focus,
    found: PairSearch,
    captions: dict[Relationship, str],
    unclear: dict[str, str],
    crossed: Sequence[Text],
) -> Iterator[Text]:
    factors = focus.factors
    told = {other: pair for other, pair in found.own.items() if pair in found.told}
    yield from (
        _told(table, found, told[other], captions[told[other]])
        for other in factors
        if other in told
    )
    yield from (point(unclear.pop(other), "relationships") for other in factors if other in unclear)
    rest = (pair for pair in found.told if {pair.x, pair.y}.isdisjoint(factors))
    yield from (_told(table, found, pair, captions[pair]) for pair in rest)
    yield from crossed
    yield from (point(said, "relationships") for said in unclear.values())
    further = {
        other: pair
        for other, pair in found.own.items()
        if pair not in found.told and pair not in found.undone
        if not any(rows.are_alike(other, said, _SAME_ORDER) for said in told)
        if not is_nested(rows, other, factors)
    }
    said = [of_further_links(table, rows, name, further)] if further else []
    looks = {
        n: found.undone[r].held for n, r in found.own.items() if r in found.undone and n not in told
    }
    explaining = (k.column for k in looks.values() if k.fate == "vanishes" and k.column in told)
    if held := next(explaining, None):
        faded = [n for n, look in looks.items() if (look.column, look.fate) == (held, "vanishes")]
        said.append(
            f"{'It' if said else name} also goes with {words.listing(faded, most=4)}, but little "
            f"of that is left once {held} is held fixed."
        )
    said += of_overlap(rows, list(found.own))
    if said:
        yield point(" ".join(said), "relationships")


def _of_unclear(
    table: Table, rows: ReportRows, focus: Focus, found: PairSearch, name: str, other: str
) -> str:
    p_value, private = found.unclear[other], rows.request.private
    if rows.roles.time:
        from statwright.reports.series_effects import SeriesEffect

        linked = (own for pair, own in found.honoured.items() if {*pair} == {name, other})
        timed = (own for own in linked if own.table.structure.time)
        effects = (
            SeriesEffect.of(t.table, name, other, t.fitted.get((name, other))) for t in timed
        )
        return "".join(effect.sentence + verdict(p_value) for effect in effects)
    weighted = replace(table, structure=rows.roles) if rows.roles.weights else table
    told = relationships_text.in_units(weighted, name, other, focus, private=private)
    if told.sentence == f"{name} varies with {other}.":
        return ""
    is_nominal = table.column(name).type == "category" and len(table.tally(name)) > 2
    of_trend = not (told.has_direction or is_nominal) and table.column(other).type != "category"
    if of_trend and not (other in focus.factors and is_laid_out(table, other)):
        return ""
    is_ranked = table.column(name).type == "number" and table.column(other).type == "category"
    room = told.room * rows.is_plain
    alone = verdict(p_value, room=room, of_trend=of_trend, by_ranks=is_ranked)
    return told.sentence + (experiments.verdict_on(table, rows, focus, other) or alone)


def _leaves_out_time(rows: ReportRows, focus: Focus) -> bool:
    return bool(rows.clock and {*rows.clock.columns} - {*focus.measured})


def _of_no_link(name: str, rows: ReportRows, focus: Focus, found: PairSearch) -> Iterator[Text]:
    is_open = any(own.doubts for own in found.honoured.values())
    is_open |= any(name in rule.columns for rule in rows.built.rules)
    is_open |= _leaves_out_time(rows, focus)
    is_open |= any(p_value < QUIET for p_value in found.unclear.values())
    is_any_left = found.n_pairs and len(focus.measured) > 1 + len(found.unclear)
    if is_any_left and not (found.own or focus.twins or is_open or rows.roles.time):
        how = "more than a very weak" if rows.sample.n_cases > _SLIGHT_SHOWS else "a clear"
        yield point(f"No other column has {how} link with {name}.", "relationships")


def _of_twins(name: str, twins: Mapping[str, float]) -> Iterator[Text]:
    for closest, ratio in list(twins.items())[:1]:
        larger, smaller = (name, closest) if ratio >= 1 else (closest, name)
        times = words.number(float(f"{max(ratio, 1 / ratio):.3g}"), 3)
        said = f"{name} rises almost in proportion to {words.listing(twins, most=4)}"
        said += f": {larger} is usually about {times} times {smaller}."
        if isclose(ratio, 1, rel_tol=_SAME_SIZE):
            said = f"{closest} keeps very close to {name} from row to row."
        yield point(said, "relationships")


def _of_rivals(
    table: Table,
    rows: ReportRows,
    focus: Focus,
    found: PairSearch,
    captions: dict[Relationship, str],
) -> Iterator[Text]:
    """Each in one point. Of a single series, the subject's story tells the others."""
    if axis := rows.roles.time:
        from statwright.reports.over_time import OverTime

        is_short = table.n <= _MOST_PROFILED and not rows.request.private
        for name in focus.rivals[:1] if axis.within and is_short else ():
            course = OverTime.of(table, name, rows, None)
            yield from course.points[:1] if course else ()
        return
    for name in focus.rivals:
        pairs = found.of_rivals.get(name, {})
        # Unless the choice is open, a level alone is filler.
        is_beside = name in found.own and len(found.own) <= _MOST_BESIDE
        size = len(table.column(name).levels)
        is_worth = (hints_in(name) and size <= _MOST_GROUPS) or (is_beside and size < 3)
        is_worth = is_worth and not (focus.subject and focus.subject.is_named and not size)
        if not (pairs or (focus.is_open and is_worth)):
            continue
        said = [level_of(table, name, rows.roles.weights, is_brief=True)]
        said += (captions[pair] for pair in list(pairs.values())[:1])
        if further := dict(list(pairs.items())[1:]):
            said.append(of_further_links(table, rows, name, further))
        yield point(" ".join([*said, *of_ends(table, name, rows, 1)]), anchor_of(table, name))


def _of_the_rest(
    table: Table,
    rows: ReportRows,
    focus: Focus,
    found: PairSearch,
    captions: dict[Relationship, str],
) -> Iterator[Text]:
    """Other links are told only of a table that is not plainly about one thing."""
    subject = focus.subject and focus.subject.name
    is_linked = bool(
        found.own or found.unclear or found.of_rivals or focus.twins or rows.roles.time
    )
    is_sure = bool(focus.follow_up or (focus.subject and focus.subject.is_named and is_linked))
    is_loose = bool(focus.subject and focus.subject.chance < _LOOSE and len(found.own) < 2)
    others = [
        pair
        for pair in (() if is_sure else found.charted)
        if not focus.outcome_in(pair.x, pair.y) and not _is_expected(table, focus, pair)
        if not (subject and is_linked) or is_loose or _parts_the_rest(found, pair)
        if len(table.column(pair.x).levels) <= _MOST_GROUPS
        if pair.strength >= _NOTABLE or not (subject or focus.questionnaire)
        if {pair.x, pair.y}.isdisjoint(table.names("date"))
        if not any(map(rows.built.sources_of, (pair.x, pair.y)))
    ]
    said = list(found.told)
    # A trial may measure several things, and its subject is a guess at which comes first.
    given = treatment_among(rows.sample, focus.factors) if subject and not focus.follow_up else None
    effects = (r for r in found.strongest if given in (r.x, r.y) and r not in found.undone)
    for pair in islice((r for r in effects if _is_an_effect(table, rows, focus, r)), 2):
        (name,) = {pair.x, pair.y} - {given}
        told = relationships_text.in_units(
            table, name, str(given), focus, private=rows.request.private
        )
        yield point(told.sentence, "relationships")
        others = [own for own in others if own != pair]
    most = 1 if subject or focus.questionnaire else 2
    for of_groups in (True, False):
        for pair in [r for r in others if (r.measure == "rank_epsilon") == of_groups][:most]:
            said.append(pair)
            text = _of_a_flag(table, rows, focus, pair) or _in_full(found, pair, captions[pair])
            yield _told(table, found, pair, text)
    turned = [pair for pair, look in found.undone.items() if look.held.fate == "reverses"]
    # Among numbers that all go together, one or another nearly always turns round.
    turned = [pair for pair in turned if _is_grouping(table, found.undone[pair].held.column)]
    for pair in turned[: focus.follow_up is None]:
        if pair not in said and (
            not focus.subject or (focus.subject.is_likely and subject in (pair.x, pair.y))
        ):
            clause = found.undone[pair].clause
            yield point(f"The link between {pair.x} and {pair.y} {clause}.", "reversal-1")
    # Among a few units, even a close link may fall short.
    is_open = rows.roles.cluster or any(own.doubts for own in found.honoured.values())
    # Neither columns that are tied by a rule, nor a time that was left out, have been tried.
    is_untried = rows.built.rules or _leaves_out_time(rows, focus)
    if found.n_pairs and not (
        is_untried or subject or is_sure or focus.questionnaire or found.strongest or is_open
    ):
        yield point("No relationship between two columns stands clear of chance.", "relationships")


def _of_a_flag(table: Table, rows: ReportRows, focus: Focus, pair: Relationship) -> str:
    """Nothing goes with a higher flag: its share does, unless it was given."""
    flags = [name for name in (pair.x, pair.y) if len(table.tally(name)) == 2]
    if (
        len(flags) != 1
        or pair.measure != "spearman"
        or table.n > _MOST_PROFILED
        or rows.roles.weights
    ):
        return ""
    (flag,), (other,) = flags, {pair.x, pair.y} - {*flags}
    own, private = table.as_labels(flag), rows.request.private
    if is_setting(flag) or is_given(flag):
        return relationships_text.in_units(own, other, flag, focus, private=private).sentence
    told = relationships_text.in_units(own, flag, other, focus, private=private)
    return f"{level_of(own, flag)} {told.sentence}"


def _is_an_effect(table: Table, rows: ReportRows, focus: Focus, pair: Relationship) -> bool:
    """Whether a treatment's other column is a measurement that it could have moved."""
    name = pair.y if pair.x in focus.factors else pair.x
    is_plain = rows.found.glimpse.n == table.n and not (rows.roles.time or rows.roles.weights)
    is_measured = table.column(name).type == "number" and len(table.tally(name)) > 2
    is_told = name in (*focus.guesses, *focus.factors) or is_given(name) or is_setting(name)
    return is_plain and is_measured and not (is_told or rows.built.sources_of(name))


def _is_grouping(table: Table, name: str) -> bool:
    return table.column(name).type != "number" or len(table.tally(name)) <= _MOST_GROUPS


def _parts_the_rest(found: PairSearch, pair: Relationship) -> bool:
    """Beside a subject, only groups that differ in several numbers are news."""
    is_parted = _PARTING <= pair.strength < _OBVIOUS
    return is_parted and bool(_also_parted(found, pair)) and not found.of_rivals


def _also_parted(found: PairSearch, pair: Relationship) -> list[str]:
    return [
        other.y
        for other in found.strongest
        if other.measure == pair.measure == "rank_epsilon" and other.x == pair.x and other != pair
        if other.strength >= _PARTING
    ]


def _is_expected(table: Table, focus: Focus, pair: Relationship) -> bool:
    """Nobody is surprised that age goes with experience, or one item with another."""
    names = pair.x, pair.y
    if focus.questionnaire and {*names} <= {*focus.questionnaire.items}:
        return True
    are_flags = pair.measure == "spearman" and all(len(table.tally(n)) == 2 for n in names)
    if any(re.match("rank", name, re.IGNORECASE) for name in names):
        return True
    if all(map(is_coordinate, names)) or (are_flags and pair.strength < _PARTING):
        return True
    if len(table.columns) <= _FEW_COLUMNS:
        return False
    limit = {"cramers_v": 0.8, "spearman": _OBVIOUS}.get(pair.measure, 1)
    return pair.strength > limit or are_namesakes(*names) or all(map(is_background, names))


def _in_full(found: PairSearch, pair: Relationship, caption: str) -> str:
    if pair.measure == "spearman":
        size = words.correlation(pair.estimate)
        return f"{caption.removesuffix('.')} (a rank correlation of {size})."
    parted = _also_parted(found, pair)
    return caption + f" Those groups also differ in {words.listing(parted, most=3)}." * bool(parted)


def _told(table: Table, found: PairSearch, pair: Relationship, text: str) -> Text:
    is_tight = pair.measure == "spearman" and pair.strength >= TIGHT
    is_tight &= min(len(table.tally(name)) for name in (pair.x, pair.y)) > 2
    if is_tight and pair in found.told[:1]:
        text = _in_full(found, pair, text)
    if look := found.undone.get(pair):
        text += f" But that {look.clause}."
    return point(text, f"pair-{found.charted.index(pair) + 1}")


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
