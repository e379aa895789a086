"""Running a verb once for each group of a column."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from inspect import BoundArguments
from math import floor, log10
from typing import Any

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.options import FilePath, Option, options_of
from statwright.core.result import Result
from statwright.core.spelling import option
from statwright.reports.split.result import SplitRun, split_result
from statwright.table.selection import within
from statwright.table.table import Table
from statwright.verbs.common import opened_as_stored
from statwright.verbs.options import RowOptions
from statwright.verbs.read import ReadingOptions, read
from statwright.writers.results import check_either, saved
from statwright.writers.writer import TABLE_ENDINGS

_MOST_GROUPS, _USUAL_LEVEL = 100, 0.95
# Their level is that of limits for single values to come, which make no claim.
_PREDICTING = ("forecast",)


def in_each_group(function: Callable[..., Result], call: BoundArguments) -> Result:
    """Each group is judged at a level that makes all of them hold together."""
    options, given = options_of(function), call.arguments
    name, output = given.pop("split"), given.pop("output", None)
    source, *others = (own for own, one in options.items() if one.kind == "table")
    _require_splittable(name, source, options, given, output)
    data = read(given[source], **_taken(given, ReadingOptions.__annotations__))
    rows: Any = _taken(given, RowOptions.__annotations__)
    table = opened_as_stored(data, rows, name)
    table, sizes = _groups(table, name)
    level = given.get("level", options["level"].parameter.default if "level" in options else None)
    if level is not None and function.__name__ not in _PREDICTING:
        given["level"] = _level_each(level, len(sizes))
    paired = {
        own: opened_as_stored(given[own], rows, name).as_labels(name)
        for own in others
        if own in given
    }

    def run(group: str, **more: Any) -> Result:
        given.update({own: within(other, name, group) for own, other in paired.items()})
        given.update(more, **{source: within(table, name, group)})
        return function(*call.args, **call.kwargs)

    results, refusals = {}, {}
    for group in sizes:
        try:
            results[group] = run(group)
        except StatwrightError as error:
            refusals[group] = str(error)
    if not results:
        raise StatwrightError(next(iter(refusals.values())))
    # The event is by default the rarer label, which may not be the same one in every group.
    events = Counter(own.values["event"] for own in results.values() if own.values.get("event"))
    if len(events) > 1 and "event" in options:
        usual = events.most_common(1)[0][0]
        odd = [group for group, own in results.items() if own.values.get("event", usual) != usual]
        results |= {group: run(group, event=usual) for group in odd}
    levels = level or _USUAL_LEVEL, given.get("level", level or _USUAL_LEVEL)
    found = SplitRun(name, sizes, results, refusals, table.n - sum(sizes.values()), *levels)
    return saved(split_result(found), output, static=bool(given.get("static")))


def _taken(given: dict[str, Any], names: Mapping[str, Any]) -> dict[str, Any]:
    return {name: given.pop(name) for name in names if name in given}


def _require_splittable(
    name: str, source: str, options: Mapping[str, Option], given: Mapping[str, Any], output: Any
) -> None:
    split = option("split")
    if given.get(source) is None:
        raise StatwrightError(f"{split} parts a table's rows, but no table was given.")
    if (path := check_either(output)) and path.suffix.lower() in TABLE_ENDINGS:
        raise StatwrightError(f"With {split}, {option('output')} saves the result, not rows.")
    for own, value in given.items():
        marker = options[own].marker
        if isinstance(marker, FilePath) and marker.writes and value is not None:
            raise StatwrightError(
                f"{split} gives a result for each group, and {option(own)} holds one. Choose a "
                f"group with {option('where')}."
            )
        if own != "where" and _names(options[own], value, name):
            raise StatwrightError(
                f"{name} has one value in each group of {split}, so it cannot also be in "
                f"{options[own].spelled}."
            )


def _names(one: Option, value: Any, name: str) -> bool:
    if isinstance(value, Sequence) and not isinstance(value, str):
        return one.kind != "table" and any(_names(one, item, name) for item in value)
    if one.kind == "formula" and isinstance(value, str):
        return bool(re.search(rf"(?<![\w.]){re.escape(name)}(?![\w.(:])", value))
    return one.kind == "column" and value == name


def _groups(table: Table, name: str) -> tuple[Table, dict[str, int]]:
    count = table.distinct(name, 0).n_distinct
    if not 0 < count <= _MOST_GROUPS:
        hint = f" Take it by period, as {name}:month." * (table.column(name).type == "date")
        raise StatwrightError(
            f"{option('split')} takes a column with 1 to {_MOST_GROUPS} values, and "
            f"{words.quoted(name)} has {count:,}.{hint}"
        )
    table = table.as_labels(name)
    levels, tally = table.column(name).levels, table.tally(name).loaded()
    return table, {levels[int(c)]: int(n) for c, n in zip(tally.values, tally.counts, strict=True)}


def _level_each(level: float, n_groups: int) -> float:
    """Bonferroni's level, rounded up to one that reads well.

    >>> _level_each(0.95, 3), _level_each(0.95, 4), _level_each(0.9, 1)
    (0.984, 0.988, 0.9)
    """
    miss = (1 - level) / n_groups
    decimals = 1 - floor(log10(miss))
    return (
        level if n_groups == 1 else round(1 - floor(miss * 10**decimals + 1e-9) / 10**decimals, 12)
    )
