"""What the tests share on the way in and out: their help, their sources and their result."""

from collections.abc import Callable, Mapping, Sequence
from math import isfinite
from numbers import Integral
from typing import Annotated, Any

from statwright.analysis.inference.designs.layout import GroupLayout
from statwright.analysis.inference.records import Asked, Report
from statwright.analysis.inference.writeups.printer import present
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.options import ColumnName, Range
from statwright.core.result import Result
from statwright.numerics.distributions import Alternative
from statwright.table.table import Table
from statwright.verbs.common import finished, opened_for_inference
from statwright.verbs.options import GROUPS, OUTPUT, TYPED, Columns, Data, Level

By = Annotated[str | None, ColumnName(*GROUPS), "The column that says which group each row is in."]
Subject = Annotated[
    str | None,
    ColumnName(),
    "The column that says whose value each row holds, to match rows across groups.",
]
Paired = Annotated[bool, "The columns are measurements of the same cases, row by row."]
Means = Annotated[
    float | Sequence[float] | None,
    Range(),
    TYPED,
    "A typed mean, or one for each group, in place of a table.",
]
Sds = Annotated[
    float | Sequence[float] | None, Range(0), TYPED, "The typed standard deviation of each group."
]
Sizes = Annotated[int | Sequence[int] | None, TYPED, "The typed size of each group."]
Mu = Annotated[
    float, Range(), "The value under test: of one sample, or of the first group minus the second."
]
EqualVar = Annotated[bool, "Take the groups' variances as equal, and pool them."]
TypedTable = Annotated[
    Sequence[Sequence[int]] | None,
    TYPED,
    "Typed counts in place of a file, with a semicolon between rows: 2,23;71,50.",
]
Direction = Annotated[
    Alternative, "Whether the first group, or the one sample, is claimed to be less or greater."
]
TestLevel = Annotated[
    Level, "The confidence level of intervals. A p-value is judged against 1 minus this."
]
Draws = Annotated[int, "How many random resamples to draw."]
Steps = Annotated[
    bool, OUTPUT, "Show the working: hypotheses, conditions, formula, shaded tail and decision."
]
Cite = Annotated[bool, OUTPUT, "Give the result as a line in APA style."]
Outcomes = Annotated[Columns, "The outcome's column, or a column for each group."]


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
