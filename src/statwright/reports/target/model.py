"""Which of the supported columns go into the adjusted model."""

from collections.abc import Sequence

from statwright.methods.association import can_cross, relate
from statwright.models.formula.arithmetic import Expression
from statwright.reports.codes import names_kinds
from statwright.reports.rates import EventRate
from statwright.reports.records import STRONG_SKEW
from statwright.reports.target.associations import Association
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

MOST_TERMS, MOST_LEVELS = 6, 12
_MOST_CONSIDERED, _CASES_EACH, _ROWS_KEPT, _ALIKE = 15, 10, 0.7, 0.9


def adjusted_model(table: Table, target: str, found: Sequence[Association]) -> list[Association]:
    """The strongest that the rows can bear, that are unlike each other and cost few rows."""
    tally, chosen = table.tally(target), list[Association]()
    labelled = table.column(target).is_labelled
    if labelled and len(tally) > MOST_LEVELS:
        return []
    categories = table.column(target).type == "category"
    room = max((tally.counts.min() if categories else tally.n) / _CASES_EACH, 1)
    if status := table.structure.status:
        room = max(room * table.tally(status).moments.mean, 1)
    for one in found[:_MOST_CONSIDERED]:
        column, names = table.column(one.column), [other.column for other in chosen]
        size = len(table.tally(column.name)) - 1 if column.is_labelled else 1 + one.bends
        if size >= MOST_LEVELS or (chosen and size > room):
            continue
        if RowsUsed.of(table, [target, column.name, *names]).n < _ROWS_KEPT * tally.n:
            continue
        pairs = (relate(table, one.column, n) for n in names if can_cross(table, one.column, n))
        if not any(pair.strength >= _ALIKE for pair in pairs):
            chosen.append(one)
            room -= size
        if len(chosen) == MOST_TERMS:
            break
    return chosen


def formula_for(
    table: Table, target: str, chosen: Sequence[Association], rate: EventRate | None
) -> str:
    """A positive number with a long tail enters as its logarithm, and a bend as a square too."""

    def spelled(name: str) -> str:
        text, tally = Expression.column(name).text, table.tally(name)
        if table.column(name).is_labelled and names_kinds(name) and name != target:
            is_coded = all(map(str.isdecimal, table.column(name).levels)) and len(tally) > 2
            return f"C({text})" if is_coded else text
        is_long = table.column(name).type == "number" and tally.moments.skewness > STRONG_SKEW
        is_long &= name != table.structure.duration
        return f"log({text})" if is_long and tally.low > 0 and len(tally) > 20 else text

    terms = []
    for one in chosen:
        terms.append(spelled(one.column))
        if one.bends and table.column(one.column).type == "number":
            terms.append(f"I({terms[-1]}**2)")
    outcome = Expression.column(target).text if rate else spelled(target)
    if rate and rate.kind == "others":
        outcome = f"cbind({outcome}, {Expression.column(rate.base).text})"
    return f"{outcome} ~ {' + '.join(terms)}"


def options_for(rate: EventRate | None) -> dict[str, str]:
    """Those of ``regress`` that make its model one of the rate."""
    if rate is None or rate.kind == "others":
        return {}
    return {rate.kind: rate.base} | ({"family": "poisson"} if rate.kind == "exposure" else {})
