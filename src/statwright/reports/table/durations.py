"""A table of durations: how long they last, and what goes with that. This loads the models."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from statwright.core import words
from statwright.core.blocks import Block, Section, Text
from statwright.core.errors import StatwrightError
from statwright.methods.survival import display
from statwright.methods.survival.curves import Curves
from statwright.reports.levels import level_of
from statwright.reports.modelled_profiles import link_told
from statwright.reports.profile_text import LinkTold, further_links, verdict
from statwright.reports.records import point
from statwright.reports.rows import ANCHOR, ReportRows
from statwright.reports.survival_text import survival_of
from statwright.reports.table.focus import Focus
from statwright.reports.target.associations import Association, associations, held_back
from statwright.reports.target.overview import likeliest_event
from statwright.table.follow_up import FollowUp
from statwright.table.table import Table

_MOST_TRIED, _MOST_TOLD, _ERROR_RATE, _FOR_A_TREATMENT = 30, 4, 0.025, 0.01
_MOST_PLANNED, _MOST_ARMS = 2, 8
_SURVIVAL, _OF_ROWS = "survival", ("no_time_at_risk", "counted_once")


def of_duration(
    table: Table, rows: ReportRows, focus: Focus, own: FollowUp
) -> tuple[list[Text], list[Section]]:
    """The points that tell it, and the section with their curves."""
    found = next(one for one in rows.found.durations if one.follow_up == own)
    is_or_seems = "is" if found.is_evident else "seems to be"
    cut = f"{own.duration} {is_or_seems} cut short in some rows, as {own.status} tells"
    cut += ", so its mean misleads."
    asked = [point(f"{cut} What follows holds if so.", ANCHOR)] * (not found.is_evident)
    if own.event is None:
        question = f"{cut} Which value of {own.status} is the event?"
        is_coded = all(map(str.isdecimal, found.labels))
        if is_coded and len(found.labels) == 2:
            event: str | None = max(found.labels, key=int)
        else:
            event = likeliest_event(rows, found)
        shares = [point(level_of(table.as_labels(own.status), own.status), ANCHOR)]
        if event is None or rows.request.private:
            return [point(question, ANCHOR), *shares], []
        own = replace(own, event=event)
        asked = [point(f"{question} What follows holds if it is {event}.", ANCHOR)]
        asked += shares * (len(found.labels) > 2)
    try:
        points, section = _of_follow_up(table, rows, focus, own)
    except StatwrightError:
        return [point(cut, ANCHOR)], []
    return [*asked, *points], [section]


def _of_follow_up(
    table: Table, rows: ReportRows, focus: Focus, own: FollowUp
) -> tuple[list[Text], Section]:
    private, target, built = rows.request.private, own.duration, rows.built
    table, settled = own.settled(own.without_negative_times(table), rows.roles)
    names = [n for n in focus.measured if not (built.ties(n, own.status) or built.ties(n, target))]
    # What only some rows have, such as the year of a relapse, is mostly known only later.
    later = {rule.column for rule in built.rules if rule.detail == "empty"}
    names = [name for name in names if name not in (*later, *built.stand_ins, *table.names("date"))]
    groups = [name for name in names if len(table.tally(name)) <= _MOST_ARMS]
    planned = [*focus.factors, *groups * (len(names) <= _MOST_PLANNED)]
    followed = replace(rows, roles=replace(settled.among(rows.roles), time=None))
    curves, (found, _) = table.together(
        lambda: Curves.of(replace(table, structure=followed.roles), settled, None),
        lambda: associations(table, target, names[:_MOST_TRIED], followed),
    )
    clear = [
        one
        for one in found
        if one.p_adjusted < _ERROR_RATE
        or (one.column in focus.factors and one.p_value < _FOR_A_TREATMENT)
    ]
    asked = [one for one in found if one.column in planned]
    told = [*asked, *clear] if focus.factors else [*clear, *asked]
    held = held_back(found)
    told = _unlike(rows, [*told, *held])
    left_out = (f.message for f in table.findings if f.code in _OF_ROWS and not own.start)
    points = [point(" ".join([survival_of(curves), *left_out]), _SURVIVAL)]
    cards = list[Block]()

    def tell(one: Association) -> LinkTold:
        timed = replace(table, structure=one.link.rows.table.structure) if one.link else table
        return link_told(timed, target, one.column, one.pair.measure, private=private)

    for one, link in zip(told, table.map_together(tell, told), strict=True):
        doubt = (one.too_few_units or verdict(one.p_value)) * (one not in clear)
        points.append(point(link.sentence + doubt, _SURVIVAL))
        cards += [Section(one.column, (link.chart,), "card")] if link.chart else []
    if rest := [one for one in clear if one not in told]:
        pairs = [one for one in rest if len(table.tally(one.column)) == 2]
        longer = {
            o.column: k.higher for o, k in zip(pairs, table.map_together(tell, pairs), strict=True)
        }
        points.append(point(_of_the_rest(rest, longer), _SURVIVAL))
    elif found and not (clear or held) and len(told) < len(found):
        tried = words.counted(len(found), "column")
        points.append(point(f"Of {tried} tried, none goes clearly with {target}.", _SURVIVAL))
    blocks: list[Block] = [] if private else [display.curve_chart(curves)]
    blocks += [Text(display.method_note(curves), "muted"), Section("", tuple(cards), "gallery")]
    return points, Section("Survival", tuple(blocks), anchor=_SURVIVAL, page_only=True)


def _of_the_rest(found: Sequence[Association], longer: Mapping[str, str]) -> str:
    """Nothing rises with a flag, so each is told by its value that lasts ``longer``."""
    rest = {o.column: o.is_ordered * o.pair.estimate for o in found if not longer.get(o.column)}
    ways = "comes later with higher", "comes sooner with higher", "depends on"
    said = [further_links("The event", rest, ways)] if rest else []
    if flags := [f"{name} is {words.shortened(label)}" for name, label in longer.items() if label]:
        lead = "It" if rest else "The event also"
        said.append(f"{lead} comes later where {words.listing(flags, last='or')}.")
    return " ".join(said)


def _unlike(rows: ReportRows, found: Sequence[Association]) -> list[Association]:
    told = list[Association]()
    for one in found:
        told += [one] * (not any(rows.are_alike(one.column, other.column) for other in told))
    return told[:_MOST_TOLD]
