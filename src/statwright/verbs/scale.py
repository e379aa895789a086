"""The ``scale`` verb."""

from collections.abc import Sequence
from typing import Annotated, Unpack

from statwright.analysis.multivariate.reliability import SCORES, reliability_of, scoring_key
from statwright.analysis.multivariate.reliability_text import ScaleResult, reliability_result
from statwright.core.arguments import flat, verb
from statwright.core.options import ColumnName, Range
from statwright.methods.citing.paragraph import MethodsParagraph
from statwright.methods.ignored_roles import qualified
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.verbs.common import finished, opened_for_inference
from statwright.verbs.options import (
    Cite,
    Columns,
    Input,
    Level,
    RowOptions,
    ScoresOutput,
    Seed,
)
from statwright.writers.results import check_either
from statwright.writers.row_output import delivered

_Items = Annotated[Columns, ColumnName("number", "ordinal")]
_METHODS = (
    "We measured the reliability of the {count} items by Cronbach's α [Cronbach, 1951], with "
    "Feldt's interval [Feldt, 1965], and from three items up by ω [McDonald, 1999]."
)


@verb
def scale(
    data: Input,
    *items: Annotated[_Items, "The items that are meant to measure one thing."],
    reverse: Annotated[_Items, "The items that are worded the other way."] = (),
    limits: Annotated[
        Sequence[float] | None,
        Range(),
        "The lowest and highest possible answer. By default, those that occur in any item.",
    ] = None,
    min_items: Annotated[
        int | None, Range(1), "Score a row that has at least this many answers. By default, all."
    ] = None,
    level: Level = 0.95,
    output: ScoresOutput = None,
    seed: Annotated[
        Seed, "The seed for ω's random starts, and for the check of dimensions."
    ] = DEFAULT_SEED,
    cite: Cite = False,
    **rows: Unpack[RowOptions],
) -> ScaleResult:
    """Score a questionnaire's scale, and measure how reliable that score is.

    Both α and ω take the items to measure one thing with independent errors, and α takes them to
    measure it equally well. They use the rows that have every item. In R: ``psych::alpha``.

    Examples
    --------
    >>> import statwright as sw
    >>> answers = {"a": [1, 2, 4, 5, 3], "b": [2, 2, 5, 4, 3], "c": [5, 3, 1, 2, 3]}
    >>> round(sw.scale(answers, "a", "b", "c", reverse="c").alpha, 2)
    0.95
    """
    names = flat(items)
    table = opened_for_inference(data, rows, *names)
    path = check_either(output, table.source.paths)
    numbered, key = scoring_key(table, names, reverse, limits, min_items)
    found = reliability_of(numbered, key, level, seed)
    result = qualified(reliability_result(found, table), table, names)
    if cite:
        result = MethodsParagraph().say(_METHODS, count=len(names)).added_to(result)
    result = finished(result, table, names)
    return delivered(result, table, found.scores, SCORES, path)
