"""What the tests share on the way in and out: their help, their sources and their result."""

import inspect
import textwrap
from collections.abc import Callable, Mapping
from math import isfinite
from numbers import Integral
from typing import Any, TypeVar

from statwright.analysis.inference.layout import GroupLayout
from statwright.analysis.inference.printer import present
from statwright.analysis.inference.records import Asked, Report
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.result import Result
from statwright.table.table import Table
from statwright.verbs.common import finished, opened_for_inference
from statwright.verbs.read import Data

F = TypeVar("F", bound=Callable[..., Result])

_HELP = {
    "columns": "The outcome's column, or a column for each group.",
    "by": "The column that says which group each row is in.",
    "subject": "The column that says whose value each row holds, to match rows across groups.",
    "paired": "The columns are measurements of the same cases, row by row.",
    "mean": "A typed mean, or one for each group, in place of a table.",
    "sd": "The typed standard deviation of each group.",
    "n": "The typed size of each group.",
    "mu": "The value under test: of one sample, or of the first group minus the second.",
    "equal_var": "Take the groups' variances as equal, and pool them.",
    "event": "The label to count. By default the yes-like label, else 1, else the rarer one.",
    "table": "Typed counts in place of a file, with a semicolon between rows: 2,23;71,50.",
    "alternative": "Whether the first group, or the one sample, is claimed to be less or greater.",
    "level": "The confidence level of intervals. A p-value is judged against 1 minus this.",
    "draws": "How many random resamples to draw.",
    "seed": "The seed of any random draws.",
    "steps": "Show the working: hypotheses, conditions, formula, shaded tail and decision.",
    "cite": "Give the result as a line in APA style.",
}
_HEADING, _NEXT = "Parameters\n----------\n", "\nExamples\n--------"


def documented(verb: F) -> F:
    """Add the shared options to a docstring's Parameters, unless it describes them itself."""
    text = inspect.cleandoc(verb.__doc__ or "")
    shared = "".join(
        f"{name}\n{textwrap.indent(_HELP[name], '    ')}\n"
        for name in inspect.signature(verb).parameters
        if name in _HELP and f"\n{name}\n" not in text
    )
    verb.__doc__ = text.replace(
        _NEXT, ("" if _HEADING in text else f"\n{_HEADING}") + shared + _NEXT
    )
    return verb


def is_typed(data: Data | None, layout: GroupLayout, **figures: Any) -> bool:
    """Whether typed figures stand in for a table. One of the two must be given, and in full."""
    flags = {name: f"--{name}" for name in figures}
    given = [flags[name] for name, figure in figures.items() if figure is not None]
    wanted = words.listing(flags.values())
    if data is not None and given:
        raise StatwrightError(f"Give a table or {words.listing(given)}, not both.")
    if data is None and (len(given) < len(flags) or not flags):
        absent = f" ({words.listing(f for f in flags.values() if f not in given)} is missing)"
        raise StatwrightError(f"Give a table and its columns, or {wanted}{absent * bool(given)}.")
    if data is None and (layout.names or layout.paired):
        raise StatwrightError(
            "Columns, --by, --subject and --paired need a table. For typed paired data, give the "
            "figures of the differences."
        )
    return data is None


def require_finite(figures: Mapping[str, float]) -> None:
    for flag, figure in figures.items():
        if not isfinite(figure):
            raise StatwrightError(f"{flag} takes a finite number, not {figure}.")


def require_seed(seed: int) -> int:
    if not (isinstance(seed, Integral) and seed >= 0):
        raise StatwrightError(f"--seed takes a whole number from 0 up, not {seed}.")
    return seed


def tested(
    data: Data | None,
    counts_in: str | None,
    layout: GroupLayout,
    asked: Asked,
    analyse: Callable[[Table], Report],
) -> Result:
    """Open the table, run the test and present it."""
    assert data is not None
    table = opened_for_inference(data, counts_in, *layout.names)
    layout.require_outcome(table)
    return finished(present(analyse(table), asked), table, layout.names)
