"""Which links an opening tells beside those of its subject."""

import re
from collections.abc import Iterator
from itertools import islice

from statwright.core.blocks import Text
from statwright.methods.association import Relationship
from statwright.methods.restating.timing import are_namesakes, is_background
from statwright.reports.levels import level_of
from statwright.reports.records import point
from statwright.reports.rows import ReportRows
from statwright.reports.subject import treatment_among
from statwright.reports.subject_names import is_coordinate, is_given, is_setting
from statwright.reports.table import relationships_text
from statwright.reports.table.focus import Focus
from statwright.reports.table.pair_points import (
    LOOSE,
    MOST_GROUPS,
    MOST_PROFILED,
    PARTING,
    also_parted,
    in_full,
    leaves_out_time,
    point_of,
)
from statwright.reports.table.relationships import PairSearch
from statwright.table.table import Table

_NOTABLE, _OBVIOUS, _FEW_COLUMNS = 0.3, 0.95, 6


def of_the_rest(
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
    is_loose = bool(focus.subject and focus.subject.chance < LOOSE and len(found.own) < 2)
    others = [
        pair
        for pair in (() if is_sure else found.charted)
        if not focus.outcome_in(pair.x, pair.y) and not _is_expected(table, focus, pair)
        if not (subject and is_linked) or is_loose or _parts_the_rest(found, pair)
        if len(table.column(pair.x).levels) <= MOST_GROUPS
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
            text = _of_a_flag(table, rows, focus, pair) or in_full(found, pair, captions[pair])
            yield point_of(table, found, pair, text)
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
    is_open = (
        rows.roles.cluster or found.near_miss or any(own.doubts for own in found.honoured.values())
    )
    # Neither columns that are tied by a rule, nor a time that was left out, have been tried.
    is_untried = rows.built.rules or leaves_out_time(rows, focus)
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
        or table.n > MOST_PROFILED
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
    return table.column(name).type != "number" or len(table.tally(name)) <= MOST_GROUPS


def _parts_the_rest(found: PairSearch, pair: Relationship) -> bool:
    """Beside a subject, only groups that differ in several numbers are news."""
    is_parted = PARTING <= pair.strength < _OBVIOUS
    return is_parted and bool(also_parted(found, pair)) and not found.of_rivals


def _is_expected(table: Table, focus: Focus, pair: Relationship) -> bool:
    """Nobody is surprised that age goes with experience, or one item with another."""
    names = pair.x, pair.y
    if focus.questionnaire and {*names} <= {*focus.questionnaire.items}:
        return True
    are_flags = pair.measure == "spearman" and all(len(table.tally(n)) == 2 for n in names)
    if any(re.match("rank", name, re.IGNORECASE) for name in names):
        return True
    if all(map(is_coordinate, names)) or (are_flags and pair.strength < PARTING):
        return True
    if len(table.columns) <= _FEW_COLUMNS:
        return False
    limit = {"cramers_v": 0.8, "spearman": _OBVIOUS}.get(pair.measure, 1)
    return pair.strength > limit or are_namesakes(*names) or all(map(is_background, names))
