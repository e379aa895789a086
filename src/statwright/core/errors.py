"""Errors that the user can mend."""

from collections.abc import Iterable
from difflib import get_close_matches

from statwright.core.words import listing, quoted


class StatwrightError(ValueError):
    """A mistake in the input or the request. The message says what was found and what to do."""


class ArgumentError(StatwrightError, TypeError):
    """A call from Python with a value of the wrong type, or with options that the verb lacks."""


def suggest(wanted: str, known: Iterable[str], noun: str) -> str:
    """A sentence that offers the likely slip, or else lists what there is."""
    names = list(known)
    folded = {name.casefold(): name for name in names}
    key = wanted.strip().casefold()
    close = get_close_matches(key, folded, n=1) or [name for name in folded if key and key in name]
    if close:
        return f"Did you mean {quoted(folded[close[0]])}?"
    if not names:
        return f"There are no {noun}."
    return f"The {noun} are {listing(map(quoted, names), most=12)}."


def require_choice(value: object, choices: Iterable[object], option: str) -> None:
    """Refuse a value that the option does not take."""
    allowed = list(choices)
    if value not in allowed:
        offered = listing(map(str, allowed), last="or", most=len(allowed))
        raise StatwrightError(f"{option} takes {offered}, not {quoted(str(value))}.")


def require_level(level: float) -> None:
    """Refuse a confidence level outside (0, 1)."""
    if not 0 < level < 1:
        hint = f" For {level:g}%, give {level / 100:g}." if 1 < level < 100 else ""
        raise StatwrightError(f"--level must lie between 0 and 1, but it is {level:g}.{hint}")
