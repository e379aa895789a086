"""The subject's lesser links, by their direction alone."""

from collections.abc import Mapping

from statwright.core import words
from statwright.methods.association import Relationship
from statwright.methods.restating.sample import rank_correlations
from statwright.reports.profile_text import further_links, is_its_name, with_tightness
from statwright.reports.profiles import Profile, event_in, leaning
from statwright.reports.rows import ReportRows
from statwright.table.table import Table

_MOST_HIGHER, _MOST_PROFILED = 4, 2


def of_further_links(
    table: Table, rows: ReportRows, name: str, pairs: Mapping[str, Relationship]
) -> str:
    """The direction of each link. Of labels, it is the one with which the subject is highest."""
    signs, higher, extremes = dict[str, float](), dict[str, str](), dict[str, str]()
    column, subject = table.column(name), name
    if column.type == "category" and len(table.tally(name)) > 2:
        return further_links(name, dict.fromkeys(pairs, 0))
    if column.is_labelled and len(table.tally(name)) == 2:
        subject = f"The share with {name} = {event_in(column, table.tally(name).loaded())[1]}"
    first = next(iter(pairs), None) if column.type == "number" else None
    for other, pair in pairs.items():
        if label := _higher_label(table, rows, name, other, pair):
            higher[other] = words.shortened(label, 30)
        elif len(extremes) < _MOST_PROFILED and (ends := _extremes(table, rows, name, other)):
            extremes[other] = ends
        else:
            sign = leaning(table, rows.sample, name, pair)
            signs[with_tightness(other, pair) if sign and other == first else other] = sign
    called = subject
    if all(pair.measure == "changes" for pair in pairs.values()):
        called = f"In the short run, {subject.replace('The share', 'the share', 1)}"
    said = [further_links(called, signs)] if signs else []
    if higher:
        lead = "It is" if signs else f"{subject} is also"
        said.append(f"{lead} higher {_in_which(higher)}.")
    for other, ends in extremes.items():
        called = "it" if said else subject.replace("The share", "the share", 1)
        said.append(f"By {other}, {called} is {ends}.")
    return " ".join(said)


def _in_which(labels: Mapping[str, str]) -> str:
    told = list(labels.items())[:_MOST_HIGHER]
    named = [f"{name} is {label}" for name, label in told if not is_its_name(label, name)]
    bare = [f"for {label}" for name, label in told if is_its_name(label, name)]
    return ", and ".join([f"where {words.listing(named, last='or')}"] * bool(named) + bare)


def _extremes(table: Table, rows: ReportRows, name: str, other: str) -> str:
    """This takes a pass over the rows, so only a short table gets it."""
    is_short = rows.found.glimpse.n == table.n and not (rows.roles.weights or rows.roles.time)
    if not is_short or table.column(other).type != "category":
        return ""
    profile = Profile.of(table, name, other, private=rows.request.private)
    if len(profile.compared) < 3 or profile.has_thin_extremes:
        return ""
    values = [point.value for point in profile.compared]
    if any(values.count(point.value) > 1 for point in profile.extremes):
        return ""
    low, high = (words.shortened(point.label, 30) for point in profile.extremes)
    return f"highest for {high} and lowest for {low}"


def _higher_label(table: Table, rows: ReportRows, name: str, other: str, pair: Relationship) -> str:
    sample, column, own = rows.sample, table.column(other), table.column(name)
    if other not in sample.columns or name not in sample.columns or pair.measure == "changes":
        return ""
    is_pair = column.type != "date" and sample.grouping(other).count == len(table.tally(other)) == 2
    levels = sample.columns[other].levels
    if not is_pair or rows.roles.weights or (levels and column.levels != levels):
        return ""
    rho = rank_correlations([sample.cells(name), sample.cells(other)])[0, 1]
    if own.is_labelled:
        is_recoded = sample.columns[name].is_labelled and own.levels != sample.columns[name].levels
        if is_recoded:
            return ""
        if len(tally := table.tally(name).loaded()) == 2:
            rho *= 1 if event_in(own, tally)[0] == [tally.high] else -1
    value = sample.grouping(other).values[int(rho > 0)]
    is_sure = sample.n == table.n or rho**2 * sample.n > 9
    return (levels[int(value)] if levels else words.as_written(value)) * bool(is_sure)
