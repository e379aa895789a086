"""What a row is: stated above the grid, and set once for all of a project's analyses."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any, TypedDict, Unpack

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.options import ColumnName, Default, ModelFormula, Option, options_of
from statwright.methods.structure import text
from statwright.methods.structure.durations import FoundDuration
from statwright.methods.structure.found import find_structure
from statwright.models.formula.arithmetic import Expression
from statwright.table.table import Table
from statwright.verbs import survival_options as survival
from statwright.verbs.common import opened
from statwright.verbs.options import (
    STRUCTURE,
    Cluster,
    CountsIn,
    OneColumn,
    RowOptions,
    SurveyWeights,
    Time,
)

FOLLOW_UP = ("status", "event", "start")
"""These go only to an analysis whose outcome is the role ``duration``."""
_PLAIN = "Each row is taken as one independent case."
Roles = Mapping[str, Any]


def is_role(option: Option) -> bool:
    is_shared = option.group == STRUCTURE.title or option.name == "counts_in"
    return is_shared and option.name not in FOLLOW_UP


class ProjectRoles(TypedDict, total=False):
    """What a project can say of its rows."""

    cluster: Cluster
    time: Time
    survey_weights: SurveyWeights
    counts_in: CountsIn
    duration: Annotated[
        OneColumn, ColumnName("number"), "The column of times that may be cut short."
    ]
    status: survival.Status
    event: survival.StatusEvent
    start: survival.Start
    structure: Annotated[
        bool, Default(True), "Turn it off to take the rows as independent, unless named above."
    ]


def role_options() -> dict[str, Option]:
    def declaring(**roles: Unpack[ProjectRoles]) -> None: ...

    return options_of(declaring)


def settled_codes(roles: Roles) -> set[str]:
    """The audit's findings on roles that the user has named, or is asked about above the grid."""
    codes = {"cluster": "clustered", "time": "time_series", "survey_weights": "survey_weights"}
    return {"censored", *(code for name, code in codes.items() if name in roles)}


def roles_for(
    roles: Roles, declared: Mapping[str, Option], given: Mapping[str, Any]
) -> dict[str, Any]:
    """Those that a verb takes. A column has no role in an analysis of which it is the outcome."""
    taken = {
        name: value
        for name, value in roles.items()
        if name in declared and is_role(declared[name])
        if name == "counts_in" or not _is_outcome(value, declared, given)
    }
    if "status" in roles and _is_outcome(roles.get("duration"), declared, given):
        is_taken = "status" in declared and "status" not in given
        taken |= {n: roles[n] for n in FOLLOW_UP if is_taken and n in roles and n in declared}
    return taken


def outcome_among(
    columns: Iterable[str], declared: Mapping[str, Option], given: Mapping[str, Any]
) -> str | None:
    return next((name for name in columns if _is_outcome(name, declared, given)), None)


def _is_outcome(column: object, declared: Mapping[str, Option], given: Mapping[str, Any]) -> bool:
    """Whether it alone is the first column that the verb is given, or the left of its formula."""
    for name, option in declared.items():
        if name in given and isinstance(column, str):
            if isinstance(option.marker, ModelFormula):
                return str(given[name]).partition("~")[0].strip() == Expression.column(column).text
            if option.kind == "column":
                return given[name] in (column, [column])
    return False


def with_roles(table: Table, roles: Roles) -> Table:
    """The table as a verb would open it."""
    rows = RowOptions(counts_in=roles.get("counts_in"), structure=roles.get("structure", True))
    return opened(table, rows)


def structure_of(table: Table, roles: Roles) -> dict[str, Any]:
    """A few ``sentences``, and ``questions`` whose answers are roles."""
    try:
        table = with_roles(table, roles)
    except StatwrightError as error:
        return {"sentences": [str(error)], "questions": []}
    found = find_structure(table)
    evident = [one for one in found.durations if one.is_evident and one.follow_up.event]
    doubtful = [] if "status" in roles or evident else found.durations[:1]

    def sentences() -> Iterator[str]:
        if table.counts_in:
            yield f"The rows stand for {table.n:,} cases, counted in {table.counts_in}."
        if cluster := roles.get("cluster"):
            yield f"Rows with the same {cluster} belong together."
        elif units := found.evident_units:
            each = (text.counted_units(unit.column, unit.count) for unit in units)
            yield f"The rows come from {words.listing(each)}."
        if time := roles.get("time"):
            yield f"The rows form a series in {time}."
        elif found.axis and found.axis.is_evident:
            yield f"The rows form a series, {text.series_of(found.axis.axis)}."
        stated = (
            [(roles["duration"], roles["status"])] if {"duration", "status"} <= {*roles} else []
        )
        pairs = stated or [(one.follow_up.duration, one.follow_up.status) for one in evident]
        yield from (f"{time} may be cut short, as {status} tells." for time, status in pairs[:1])
        if ("duration" in roles) != ("status" in roles):
            yield "A duration and its status are used once both are named."
        guessed = found.weights.column if found.weights and found.weights.is_evident else None
        if weights := roles.get("survey_weights") or table.structure.weights or guessed:
            yield f"Each row is weighted by {weights}."

    return {
        "sentences": list(sentences()) or ([] if doubtful else [_PLAIN]),
        "questions": [_question(one) for one in doubtful],
    }


def _question(found: FoundDuration) -> dict[str, Any]:
    own = found.follow_up
    named = {"duration": own.duration, "status": own.status} | (
        {"start": own.start} if own.start else {}
    )
    answers = [
        {
            "label": f"Yes, and {own.status} = {event} is the event",
            "roles": named | {"event": event},
        }
        for event in ([own.event] if own.event else found.labels)
    ]
    doubt = text.duration_doubt(found).evidence
    assert isinstance(doubt, text.Doubt)
    no = {"label": "No, take the rows as independent and complete", "roles": {"structure": False}}
    return {"message": doubt.question, "answers": [*answers, no]}
