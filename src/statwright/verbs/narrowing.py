"""Reading only those columns of a long Parquet file that can bear on a verb's answer."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import polars as pl

from statwright.core.errors import ColumnsLeftOut, StatwrightError
from statwright.methods.structure import names as hints
from statwright.readers.count_guess import is_named_as_counts
from statwright.readers.formats.arrow import schema_if_long
from statwright.table.survey_columns import is_design_name
from statwright.table.table import Table
from statwright.verbs.read import read

P = ParamSpec("P")
R = TypeVar("R")


def on_named_columns(function: Callable[P, R]) -> Callable[P, R]:
    """For a verb that totals the columns it names. It starts again if it needs the others.

    So does a refusal, whose advice may name any column.
    """

    @wraps(function)
    def narrowly(*arguments: P.args, **options: P.kwargs) -> R:
        data, *others = arguments
        with suppress(StatwrightError, ColumnsLeftOut):
            if table := _narrow_table(data, [*others, *options.values()]):
                return function(table, *others, **options)  # type: ignore[arg-type]
        return function(*arguments, **options)

    return narrowly


def _narrow_table(data: Any, given: Iterable[Any]) -> Table | None:
    if not (found := schema_if_long(data)):
        return None
    file, schema = found
    texts = [text for one in given for text in (one if isinstance(one, tuple) else [one])]
    kept = _bearing(schema, [text.casefold() for text in texts if isinstance(text, str)])
    if not 0 < len(kept) < len(schema):
        return None
    table = read(replace(file, columns=tuple(kept)))
    # How text is read as numbers, dates or a rating depends on the columns beside it.
    from_text = (table.types.get(name) for name in kept if schema[name] == pl.String)
    is_in_doubt = any(finding.severity == "problem" for finding in table.findings)
    if is_in_doubt or {"number", "ordinal"}.intersection(from_text):
        return None
    return replace(table, source=replace(table.source, is_narrowed=True))


def _bearing(schema: Mapping[str, pl.DataType], texts: list[str]) -> list[str]:
    """The columns that some option mentions, and those that may be a weight or the time."""
    named = [name for name in schema if any(_is_mentioned(name, text) for text in texts)]
    pairs = ((one, other) for one in named for other in schema)
    may_be_cut_short = any(
        hints.duration_hint(one) or schema[one] == pl.Duration or hints.is_status_of(one, other)
        for one, other in pairs
    )
    if may_be_cut_short or any(map(_needs_the_others, schema)):
        return list(schema)
    has_time = any(schema[name].is_temporal() for name in named)
    roles = hints.weight_hint, hints.is_strata, hints.is_sampling_unit
    return [
        name
        for name, dtype in schema.items()
        if name in named
        or any(role(name) for role in roles)
        or (not has_time and (dtype.is_temporal() or hints.time_part(name)))
    ]


def _is_mentioned(name: str, text: str) -> bool:
    """SQL doubles the quotes in a name."""
    return name.casefold().strip().replace('"', "") in text.replace('"', "")


def _needs_the_others(name: str) -> bool:
    return is_named_as_counts(name) or is_design_name(name) or hints.status_hint(name) == "plain"
