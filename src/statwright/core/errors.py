"""Errors that the user can mend."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from difflib import get_close_matches
from functools import wraps
from typing import ParamSpec, TypeVar

from statwright.core.words import listing, quoted

P = ParamSpec("P")
R = TypeVar("R")


class StatwrightError(ValueError):
    """A mistake in the input or the request. The message says what was found and what to do."""


class ArgumentError(StatwrightError, TypeError):
    """A call from Python with a value of the wrong type, or with options that the verb lacks."""


class FalseStart(Exception):
    """A short cut in reading rested on something untrue, and the next reading will not take it."""


def restarting(work: Callable[P, R]) -> Callable[P, R]:
    """Work that reads its own input, and so can begin again after a ``FalseStart``."""

    @wraps(work)
    def run(*arguments: P.args, **keywords: P.kwargs) -> R:
        with suppress(FalseStart):
            return work(*arguments, **keywords)
        return work(*arguments, **keywords)

    return run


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


class ColumnsLeftOut(Exception):
    """A table was read without some columns, and its verb must start again with all of them."""
