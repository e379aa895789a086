"""The options of the verbs that take times which may be censored."""

from collections.abc import Sequence
from typing import Annotated

from statwright.core.errors import StatwrightError
from statwright.core.options import ColumnName, Group, Range
from statwright.core.spelling import Blank, option
from statwright.table.follow_up import FollowUp
from statwright.verbs.options import Event, OneColumn

SURVIVAL = Group("Times to an event")
Status = Annotated[
    OneColumn,
    SURVIVAL,
    "The column that says whether each time ended in the event or was censored.",
]
Start = Annotated[
    OneColumn,
    ColumnName("number"),
    SURVIVAL,
    "The column of times at which rows came under watch, if not at 0.",
]
StatusEvent = Annotated[
    Event, SURVIVAL, "The value of `status` that is the event. It is needed unless that is plain."
]
Times = Annotated[Sequence[float], Range(0), SURVIVAL, "The times at which to give survival."]
Horizon = Annotated[
    float | None,
    Range(above=0),
    SURVIVAL,
    "The time up to which mean times are taken. By default, as far as every curve is known.",
]


def follow_up_of(
    columns: Sequence[str],
    status: str | None,
    start: str | None,
    event: str | None,
    /,
    **needing: object,
) -> FollowUp | None:
    """What the options say, if they name a status. Those in ``needing`` are refused without one."""
    if status is None:
        refuse_without_status(**needing)
    return FollowUp.asked(columns, status, start, event)


def refuse_without_status(**options: object) -> None:
    """Refuse any of these that was given, since no time is censored."""
    for name in (name for name, given in options.items() if given):
        raise StatwrightError(f"{option(name)} needs {option('status', Blank('COLUMN'))}.")


def refuse_with_status(**options: object) -> None:
    """Refuse any of these that was given, since it would take censored times for complete ones."""
    for name in (name for name, given in options.items() if given):
        raise StatwrightError(
            f"{option(name)} does not allow for censored times. Leave out that or "
            f"{option('status')}."
        )
