"""The options that the tests share, and the steps with which each begins and ends."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated

from statwright.analysis.inference.designs.layout import Comparison, D
from statwright.analysis.inference.designs.sources import DesignSource
from statwright.analysis.inference.figures import Asked
from statwright.analysis.inference.ignoring import ignored_by
from statwright.analysis.inference.records import Inference
from statwright.analysis.inference.writeups.printer import present, writeup_of
from statwright.core.options import ColumnName, Range
from statwright.core.result import R
from statwright.numerics.distributions import Alternative
from statwright.verbs.common import finished, opened_for_inference
from statwright.verbs.options import GROUPS, OUTPUT, TYPED, Cite, Columns, Data, Level, RowOptions

COUNT = Range(0, below=1e15)
By = Annotated[str | None, ColumnName(*GROUPS), "The column that says which group each row is in."]
Factors = Annotated[
    Columns,
    ColumnName(*GROUPS),
    "The column that says which group each row is in, or several for a factorial design.",
]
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
Sizes = Annotated[
    int | Sequence[int] | None, Range(1, below=1e15), TYPED, "The typed size of each group."
]
Mu = Annotated[
    float, Range(), "The value under test: of one sample, or of the first group minus the second."
]
EqualVar = Annotated[bool, "Take the groups' variances as equal, and pool them."]
TypedTable = Annotated[
    Sequence[Sequence[int]] | None,
    COUNT,
    TYPED,
    "Typed counts in place of a file, with a semicolon between rows: 2,23;71,50.",
]
Direction = Annotated[
    Alternative, "Whether the first group, or the one sample, is claimed to be less or greater."
]
TestLevel = Annotated[
    Level, "The confidence level of intervals. A p-value is judged against 1 minus this."
]
Steps = Annotated[
    bool, OUTPUT, "Show the working: hypotheses, conditions, formula, shaded tail and decision."
]
Outcomes = Annotated[
    Columns, ColumnName("number", *GROUPS), "The outcome's column, or a column for each group."
]
Measures = Annotated[Outcomes, ColumnName("number", "ordinal")]


class Common(RowOptions, total=False):
    """The options that every test takes."""

    steps: Steps
    cite: Cite


def tested(
    kind: type[R],
    data: Data | None,
    source: DesignSource[D],
    test: Callable[[D, Asked], Inference[Comparison]],
    asked: Asked,
    common: Common,
) -> R:
    """Run the test on the table, or else on the typed figures, and present what it found.

    It is never swapped for another. Where it ignores a role of the table, it makes no claim.
    """
    asked = replace(asked, steps=bool(common.get("steps")), cite=bool(common.get("cite")))
    names = source.layout.names
    table = None if data is None else opened_for_inference(data, common, *names)
    found = test(source.of_figures() if table is None else source.of_table(table), asked)
    if table is None:
        return present(kind, found, writeup_of(found))
    ignored = ignored_by(found, table, source.layout)
    result = present(
        kind, found, replace(writeup_of(found), ignores=ignored.reason if ignored else "")
    )
    return finished(ignored.withheld(result) if ignored else result, table, names)
