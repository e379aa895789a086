"""The parts of a formula for times that may be censored: ``Surv()`` and ``strata()``."""

import re

from statwright.models.formula.arithmetic import Expression, read_left_side, read_sum
from statwright.models.formula.tokens import Tokens
from statwright.table.follow_up import FollowUp

_FORMS = "write Surv(time, status), Surv(time, status == 2) or Surv(start, stop, status)."
_ARGUMENTS = ("time", "time2", "event")


def read_outcome(tokens: Tokens) -> tuple[Expression, FollowUp | None]:
    """The left side. In ``Surv()``, the time at which follow-up ends may be worked out."""
    if tokens.peek().text != "Surv" or not tokens.at("(", ahead=1):
        return read_left_side(tokens), None
    tokens.next()
    given, event = dict[str, Expression](), None
    while tokens.accept("," if given else "("):
        name = next((name for name in _ARGUMENTS if name not in given), "")
        if tokens.at("=", ahead=1) and not tokens.at("=", ahead=2):
            name, _ = tokens.next().text, tokens.next()
        if name not in _ARGUMENTS or name in given or event is not None:
            tokens.refuse(_FORMS)
        given[name] = read_sum(tokens)
        if tokens.accept("="):
            tokens.expect("=")
            event = tokens.next().text
    tokens.expect(")")
    *times, status = (given[name] for name in _ARGUMENTS if name in given)
    if not (times and times[-1].names and all(part.name for part in (*times[:-1], status))):
        tokens.refuse(_FORMS)
    start = times[0].name if times[1:] else None
    return times[-1], FollowUp(times[-1].names[0], status.name, start, event)


def read_strata(tokens: Tokens) -> list[str]:
    tokens.next()
    names = list[str]()
    while tokens.accept("," if names else "("):
        if tokens.peek().kind != "name" or tokens.at("(", ahead=1):
            tokens.unexpected("a plain column")
        names.append(tokens.next().text)
    tokens.expect(")")
    return names


def surv_text(outcome: Expression, follow_up: FollowUp) -> str:
    status, event = Expression.column(follow_up.status).text, follow_up.event
    if event is not None and event != "1":
        quote = "" if re.fullmatch("[0-9]+", event) else "'" if '"' in event else '"'
        status += f" == {quote}{event}{quote}"
    start = "" if follow_up.start is None else f"{Expression.column(follow_up.start).text}, "
    return f"Surv({start}{outcome.text}, {status})"
