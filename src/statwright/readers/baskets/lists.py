"""Baskets as lists in Python or JSON, where an empty one is a basket too."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from statwright.core.budget import Budget, shown
from statwright.core.errors import StatwrightError
from statwright.core.spelling import option
from statwright.engine.parts import IN_MEMORY, Parts
from statwright.readers.baskets.items import WrittenItems, in_cells, in_lists
from statwright.readers.baskets.signs import are_baskets
from statwright.readers.baskets.texts import SAMPLE_LINES, LineStretch, backend_of, text_of
from statwright.readers.options import ReadOptions
from statwright.readers.parted.inputs import InputFile
from statwright.readers.room import holds
from statwright.table.baskets import NamedBaskets
from statwright.table.table import Source

_LISTS, _NESTED = re.compile(rb'\s*\[\s*[\["\d]'), re.compile(rb"\s*\[\s*\[")
# Python's lists and strings take about this many times the bytes of their JSON.
_GROWTH = 10
_READING = "Read one basket from each list."


def from_lists(lists: Sequence[Any], source: Source, options: ReadOptions) -> NamedBaskets:
    return _unless_flags(in_lists(lists, options, (source, "lines", _READING)), lists)


def _unless_flags(found: NamedBaskets, lists: Sequence[Any]) -> NamedBaskets:
    if {*found.items} in ({"0", "1"}, {"false", "true"}) and max(map(len, lists)) > 2:
        raise StatwrightError(
            f"The rows of {found.source.name} hold flags, not items. Give a table with a named "
            f"column for each item, and {option('layout', 'matrix')}."
        )
    return found


def read_json_lists(
    one: InputFile, source: Source, options: ReadOptions, *, sure: bool
) -> NamedBaskets | None:
    """A list on each line, or else one list of lists, which is read whole. None for a table."""
    if not _LISTS.match(one.start):
        return None
    nested = _NESTED.match(one.start)
    if not nested and (backend := backend_of([one], options)) is not IN_MEMORY:
        stretches = text_of(one, options, backend).stretches
        if not (first := _baskets(_parsed(stretches[0].content()), source, sure)):
            return None
        written = Parts.made(backend, len(stretches), lambda at: _written(stretches[at]))
        return _unless_flags(in_cells(written, options, (source, "lines", _READING)), first)
    if not holds(one.size, options.memory) and _GROWTH * one.size > Budget.of(options.memory).total:
        raise StatwrightError(
            f"Cannot read {source.name}: one JSON list is read whole, which would take about "
            f"{shown(_GROWTH * one.size)}. Save a basket on each line, or raise {option('memory')}."
        )
    lists = _baskets(_parsed(one.content()), source, sure)
    return from_lists(lists, source, options) if lists else None


def _parsed(content: bytes) -> list[list[Any]] | None:
    if not _NESTED.match(content):
        content = b"[%b]" % re.sub(rb"\]\s*\n\s*\[", b"],[", content)
    with suppress(ValueError, RecursionError):
        lists = json.loads(content)
        if all(isinstance(row, list) for row in lists):
            return lists
    return None


def _baskets(lists: list[list[Any]] | None, source: Source, sure: bool) -> list[list[Any]] | None:
    sample = [[*map(str, row)] for row in (lists or [])[:SAMPLE_LINES] if row]
    return lists if sure or (sample and are_baskets(sample, source.name)) else None


def _written(stretch: LineStretch) -> WrittenItems:
    if (lists := _parsed(stretch.content())) is None:
        raise StatwrightError(
            f"Cannot read {stretch.file.name}: between its bytes {stretch.start:,} and "
            f"{stretch.end:,} is a line that is no JSON list. Put each basket on one line."
        )
    return WrittenItems.of_lists(lists)
