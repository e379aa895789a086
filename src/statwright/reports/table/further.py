"""The subject's lesser links, by their direction alone, which the sample shows."""

from collections.abc import Mapping

from statwright.core import words
from statwright.methods.association import Relationship
from statwright.methods.restating.sample import rank_correlations
from statwright.reports.profile_text import further_links
from statwright.reports.profiles import event_in, leaning
from statwright.reports.rows import ReportRows
from statwright.table.table import Table

_MOST_HIGHER = 4


def of_further_links(
    table: Table, rows: ReportRows, name: str, pairs: Mapping[str, Relationship]
) -> str:
    """The direction of each link. Of two labels, it is the one with which the subject is higher."""
    signs, higher = {}, []
    for other, pair in pairs.items():
        if label := _higher_label(table, rows, name, other, pair):
            higher.append(f"{other} is {words.shortened(label, 30)}")
        else:
            signs[other] = leaning(table, rows.sample, name, pair)
    if not higher:
        return further_links(name, signs)
    where = f"higher where {words.listing(higher[:_MOST_HIGHER], last='or')}."
    subject = name
    if table.column(name).is_labelled:
        subject = (
            f"The share with {name} = {event_in(table.column(name), table.tally(name).loaded())[1]}"
        )
    return (
        f"{further_links(name, signs)} {subject} is {where}"
        if signs
        else f"{subject} is also {where}"
    )


def _higher_label(table: Table, rows: ReportRows, name: str, other: str, pair: Relationship) -> str:
    sample, column, own = rows.sample, table.column(other), table.column(name)
    if other not in sample.columns or name not in sample.columns or pair.measure == "changes":
        return ""
    is_pair = (
        column.type == "category" and sample.grouping(other).count == len(table.tally(other)) == 2
    )
    if not is_pair or rows.roles.weights or column.levels != sample.columns[other].levels:
        return ""
    rho = rank_correlations([sample.cells(name), sample.cells(other)])[0, 1]
    if own.is_labelled:
        is_recoded = sample.columns[name].is_labelled and own.levels != sample.columns[name].levels
        if len(tally := table.tally(name).loaded()) > 2 or is_recoded:
            return ""
        rho *= 1 if event_in(own, tally)[0] == [tally.high] else -1
    is_sure = sample.n == table.n or rho**2 * sample.n > 9
    return column.levels[int(sample.grouping(other).values[int(rho > 0)])] * bool(is_sure)
