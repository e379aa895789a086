"""What an opening says of the links of its subject, and of the subject's rivals."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import isclose

from statwright.core import words
from statwright.core.blocks import Text
from statwright.methods.association import Relationship
from statwright.reports.factors import is_laid_out, is_nested
from statwright.reports.levels import level_of
from statwright.reports.named_rows import of_ends
from statwright.reports.overlap import of_overlap
from statwright.reports.profile_text import QUIET, verdict
from statwright.reports.records import point
from statwright.reports.rows import ReportRows
from statwright.reports.subject_names import hints_in
from statwright.reports.table import experiments, relationships_text
from statwright.reports.table.cards import anchor_of
from statwright.reports.table.focus import Focus
from statwright.reports.table.further import of_further_links
from statwright.reports.table.pair_points import (
    MOST_GROUPS,
    MOST_PROFILED,
    leaves_out_time,
    point_of,
)
from statwright.reports.table.relationships import PairSearch
from statwright.table.table import Table

_SAME_ORDER, _SAME_SIZE, _SLIGHT_SHOWS, _MOST_BESIDE = 0.99, 0.01, 1000, 3


def unclear_links(
    table: Table, rows: ReportRows, focus: Focus, found: PairSearch
) -> dict[str, str]:
    """A sentence on each of the subject's links that falls short of clear."""
    if not focus.subject:
        return {}
    tell = partial(_of_unclear, table, rows, focus, found, focus.subject.name)
    said = zip(found.unclear, table.map_together(tell, found.unclear), strict=True)
    return {name: own for name, own in said if own}


def of_subject(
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
        point_of(table, found, told[other], captions[told[other]])
        for other in factors
        if other in told
    )
    yield from (point(unclear.pop(other), "relationships") for other in factors if other in unclear)
    rest = (pair for pair in found.told if {pair.x, pair.y}.isdisjoint(factors))
    yield from (point_of(table, found, pair, captions[pair]) for pair in rest)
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


def of_no_link(name: str, rows: ReportRows, focus: Focus, found: PairSearch) -> Iterator[Text]:
    is_open = any(own.doubts for own in found.honoured.values())
    is_open |= any(name in rule.columns for rule in rows.built.rules)
    is_open |= leaves_out_time(rows, focus)
    is_open |= any(p_value < QUIET for p_value in found.unclear.values())
    is_any_left = found.n_pairs and len(focus.measured) > 1 + len(found.unclear)
    if is_any_left and not (found.own or focus.twins or is_open or rows.roles.time):
        how = "more than a very weak" if rows.sample.n_cases > _SLIGHT_SHOWS else "a clear"
        yield point(f"No other column has {how} link with {name}.", "relationships")


def of_twins(name: str, twins: Mapping[str, float]) -> Iterator[Text]:
    for closest, ratio in list(twins.items())[:1]:
        larger, smaller = (name, closest) if ratio >= 1 else (closest, name)
        times = words.number(float(f"{max(ratio, 1 / ratio):.3g}"), 3)
        said = f"{name} rises almost in proportion to {words.listing(twins, most=4)}"
        said += f": {larger} is usually about {times} times {smaller}."
        if isclose(ratio, 1, rel_tol=_SAME_SIZE):
            said = f"{closest} keeps very close to {name} from row to row."
        yield point(said, "relationships")


def of_rivals(
    table: Table,
    rows: ReportRows,
    focus: Focus,
    found: PairSearch,
    captions: dict[Relationship, str],
) -> Iterator[Text]:
    """Each in one point. Of a single series, the subject's story tells the others."""
    if axis := rows.roles.time:
        from statwright.reports.over_time import OverTime

        is_short = table.n <= MOST_PROFILED and not rows.request.private
        for name in focus.rivals[:1] if axis.within and is_short else ():
            course = OverTime.of(table, name, rows, None)
            yield from course.points[:1] if course else ()
        return
    for name in focus.rivals:
        pairs = found.of_rivals.get(name, {})
        # Unless the choice is open, a level alone is filler.
        is_beside = name in found.own and len(found.own) <= _MOST_BESIDE
        size = len(table.column(name).levels)
        is_worth = (hints_in(name) and size <= MOST_GROUPS) or (is_beside and size < 3)
        is_worth = is_worth and not (focus.subject and focus.subject.is_named and not size)
        if not (pairs or (focus.is_open and is_worth)):
            continue
        said = [level_of(table, name, rows.roles.weights, is_brief=True)]
        said += (captions[pair] for pair in list(pairs.values())[:1])
        if further := dict(list(pairs.items())[1:]):
            said.append(of_further_links(table, rows, name, further))
        yield point(" ".join([*said, *of_ends(table, name, rows, 1)]), anchor_of(table, name))
