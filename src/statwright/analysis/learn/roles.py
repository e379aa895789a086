"""What a row is, for predictions: which structure to honour, and which outcome to refuse."""

from dataclasses import replace

from statwright.analysis.learn.request import LearningRequest
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.spelling import Blank, current, option
from statwright.methods.structure.found import FoundStructure, find_structure
from statwright.methods.structure.honouring import Inquiry, Role, honoured
from statwright.models.formula.arithmetic import Expression
from statwright.models.learned.preparation import MOST_LEVELS
from statwright.table.follow_up import FollowUp
from statwright.table.table import Table
from statwright.table.time_axis import written_part


def for_learning(
    table: Table, request: LearningRequest, found: FoundStructure, *, ask: bool = True
) -> Table:
    """The table with the roles that its splits, fits and scores honour.

    A panel is tested on later rows. It is tested on new units if the user names only the cluster,
    or if the target never changes within a unit.
    """
    target = request.target
    refuse_censored(table, found, target, f"learn {words.quoted(target)}")
    is_timed = found.changes_in_time(target) and not request.cluster
    settled: list[Role] = [] if is_timed else ["time"]
    features = request.features or _likeliest_features(table, request, found)
    inquiry = Inquiry([target], features, request.cluster, request.time, request.weights, settled)
    table = _honoured(table, inquiry, found, ask=ask)
    within = table.structure.time.within if table.structure.time else ()
    few = (name for name in within if table.distinct(name, 0).n_distinct <= MOST_LEVELS)
    return _without_follow_up(table.as_labels(*few), request, found)


def for_evaluation(table: Table, inquiry: Inquiry) -> Table:
    """The table with the roles that the scores of its one outcome honour."""
    (actual,), named = inquiry.outcomes, (inquiry.cluster, inquiry.time, inquiry.weights)
    found = find_structure(table, [*inquiry.columns, *filter(None, named)])
    refuse_censored(table, found, actual, f"evaluate predictions of {words.quoted(actual)}")
    settled: list[Role] = [] if found.changes_in_time(actual) else ["time"]
    return _honoured(table, replace(inquiry, settled=settled), found, ask=True)


def _honoured(table: Table, inquiry: Inquiry, found: FoundStructure, *, ask: bool) -> Table:
    """The honoured table, in which a row that lacks a time or a weight can be told by its gap."""
    if name := inquiry.time:
        column = table.column(name)
        is_ordered = column.type in ("date", "ordinal") or written_part(column.levels)
        if not (is_ordered or (found.axis and found.axis.axis.columns == (name,))):
            table = table.as_numbers(name, purpose="order the rows in time")
    inquiry = replace(inquiry, settled=[*inquiry.settled, "status"])
    table = honoured(table, inquiry, ask=ask, found=found)
    roles, free = table.structure, table.names("text", "identifier")
    if roles.time:
        within = tuple(name for name in roles.time.within if name not in inquiry.outcomes)
        table = replace(table, structure=replace(roles, time=replace(roles.time, within=within)))
    written = [name for name in (roles.time.columns if roles.time else ()) if name in free]
    table = table.as_labels(*written, *filter(None, [inquiry.cluster]))
    return _with_sound_weights(table, roles.weights) if roles.weights else table


def _with_sound_weights(table: Table, name: str) -> Table:
    if table.tally(name).n and (least := table.tally(name).low) < 0:
        raise StatwrightError(
            f"A sampling weight cannot be negative, but {name} goes down to {words.number(least)}."
        )
    return table.derive(table.column(name), name, lambda w: w.set((w == 0).fill_null(False), None))


def _likeliest_features(table: Table, request: LearningRequest, found: FoundStructure) -> list[str]:
    """Traits of the coarsest units come first, since a model could tell those units by them."""
    roles = {name for unit in found.units for name in unit.names} | {*request.columns}
    roles |= {*(found.axis.names if found.axis else ()), *table.structure.columns}
    roles |= {found.weights.column} if found.weights else set()
    traits = (name for unit in found.evident_units for name in unit.constants)
    names = dict.fromkeys([*traits, *found.glimpse.columns])
    unfit = {*roles, *request.exclude, *table.names("text", "identifier")}
    return [name for name in names if name in table.columns and name not in unfit]


def _without_follow_up(table: Table, request: LearningRequest, found: FoundStructure) -> Table:
    for own in () if request.features else found.watches:
        if own.status != request.target or own.duration in (
            *request.roles,
            *table.structure.columns,
        ):
            continue
        message = (
            f"{own.duration} was left out, since how long a row was followed is known only once "
            f"it has ended ({option('features')} overrides this). A longer watch sees more events; "
            f"for the risk over time, run: {_cox_call(table, own)}"
        )
        finding = Finding("censored", "caution", message, (own.status, own.duration))
        columns = {name: c for name, c in table.columns.items() if name != own.duration}
        table = replace(table, columns=columns, findings=(finding, *table.findings))
    return table


def refuse_censored(table: Table, found: FoundStructure, outcome: str, work: str) -> None:
    """Errors against times that were cut short reward a model for predicting too early."""
    for own in (one for one in found.durations if one.follow_up.duration == outcome):
        it_is = "it is" if own.is_evident else "it seems to be"
        raise StatwrightError(
            f"Cannot {work}: {it_is} cut short in some rows, as {own.follow_up.status} tells, and "
            f"those times would be taken for complete. If every time is complete, give "
            f"{option('structure', False)}. Otherwise a Cox model predicts it, and gives its "
            f"concordance: {_cox_call(table, own.follow_up)}"
        )


def _cox_call(table: Table, own: FollowUp) -> str:
    options = {"status": own.status, "event": own.event or Blank("VALUE")}
    data = table.name if table.source.paths else Blank("data")
    formula = f"{Expression.column(own.duration).text} ~ ."
    return current.get().call(
        "regress", data, formula, **options, **({"start": own.start} if own.start else {})
    )
