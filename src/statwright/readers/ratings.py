"""Columns that hold the answers to a rating scale, which are ordinals without being declared."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from statwright.core import words
from statwright.core.findings import Finding
from statwright.core.level_order import in_usual_order
from statwright.core.scales import AnswerScale, scale_of
from statwright.core.spelling import Blank, read_option
from statwright.table.arrays import with_levels
from statwright.table.table import Table

_FEWEST_POINTS = 3


def with_ratings(table: Table) -> Table:
    """Questions on one scale share its levels, so that a level counts the same in each."""
    scales = {
        name: scale
        for name, column in table.columns.items()
        if column.type == "category" and not column.declared
        if (scale := scale_of(column.levels)) and scale.rating
    }
    points: dict[str, set[str]] = {}
    for scale in scales.values():
        points.setdefault(scale.name, set()).update(scale.ranks)
    shared = {kind: in_usual_order(sorted(labels)) for kind, labels in points.items()}
    ordinals: dict[tuple[str, ...], list[str]] = {}
    others: dict[tuple[str, ...], list[str]] = {}
    for name, scale in scales.items():
        own = table.column(name).levels
        if not (levels := _levels([x for x in own if x in scale.ranks], shared[scale.name])):
            continue
        if len(scale.ranks) < len(own):
            others.setdefault(tuple(x for x in own if x not in scale.ranks), []).append(name)
            continue
        ordinals.setdefault(tuple(levels), []).append(name)
        table = with_levels(table, name, levels)
        column = replace(table.column(name), type="ordinal")
        table = replace(table, columns={**table.columns, name: column})
    return replace(table, findings=(*table.findings, *_notes(ordinals, others)))


def _levels(own: Sequence[str], shared: Sequence[str]) -> Sequence[str]:
    """A column that lacks several inner points is on a shorter scale than the others."""
    inner = abs(shared.index(own[-1]) - shared.index(own[0])) + 1 - len(own)
    choices = (shared, own) if inner < 2 else (own,)
    return next((x for x in choices if len(x) >= _FEWEST_POINTS and _runs(scale_of(x))), ())


def _runs(scale: AnswerScale | None) -> bool:
    """Whether the labels follow the scale. Their own numbers may make them run down it."""
    return scale is not None and len({a < b for a, b in pairwise(scale.ranks.values())}) == 1


def _notes(
    ordinals: dict[tuple[str, ...], list[str]], others: dict[tuple[str, ...], list[str]]
) -> Iterator[Finding]:
    for levels, names in ordinals.items():
        name = names[0] if len(names) == 1 else Blank("NAME")
        message = (
            f"Read {words.listing(names, most=3)} as "
            f"{words.agree(len(names), 'an ordinal', 'ordinals')}: {' < '.join(levels)}. "
            f"{read_option('types', {name: 'category'})} undoes that."
        )
        yield Finding("rating_scale", "note", message, tuple(names))
    for labels, names in others.items():
        message = (
            f"{words.listing(names, most=3)} {words.agree(len(names), 'is', 'are')} not read as "
            f"ordinal, since {words.listing(map(words.quoted, labels))} "
            f"{words.agree(len(labels), 'has', 'have')} no place on the scale. To rank the other "
            f"answers, give {read_option('na', list(labels))}."
        )
        yield Finding("rating_scale", "note", message, tuple(names))
