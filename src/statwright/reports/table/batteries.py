"""How the numbers of a table hang together, where no name marks one as its outcome."""

from collections.abc import Iterator, Sequence
from math import sqrt

import numpy as np

from statwright.core import words
from statwright.core.blocks import Text
from statwright.methods.restating.sample import measurements, rank_correlations
from statwright.numerics.arrays import Floats
from statwright.numerics.reliability import close_sets
from statwright.reports.records import point
from statwright.reports.rows import ReportRows
from statwright.reports.subject_names import is_coordinate
from statwright.reports.table.focus import Focus

_FEWEST, _FEWEST_VALUES, _MOST_NAMED, _MOST_SETS = 4, 5, 6, 3
_LINKED, _CLOSE, _BEYOND_CHANCE, _SURE = 0.2, 0.38, 3.5, 0.6


def of_battery(rows: ReportRows, focus: Focus) -> Iterator[Text]:
    """They all rise together, or they fall into sets that do."""
    is_told = focus.follow_up or focus.questionnaire or focus.rate or focus.factors
    is_sure = focus.subject and focus.subject.is_named and focus.subject.chance > _SURE
    if is_told or not rows.is_plain:
        return
    numbers, names = measurements(rows.sample, _FEWEST_VALUES), list[str]()
    for name in (n for n in focus.measured if n in numbers and not is_coordinate(n)):
        if {"total", "rank"} & {*words.words_of(name).split()}:
            continue
        is_whole = rows.sample.grouping(name).n > 0.8 * rows.sample.n
        is_own = not (rows.built.sources_of(name) or any(rows.built.ties(name, n) for n in names))
        names += [name] * (is_whole and is_own)
    # Beside a plain outcome, that is news only in a table that has nothing else.
    if len(names) < (max(_MOST_NAMED, len(focus.measured)) if is_sure else _FEWEST):
        return
    rhos = rank_correlations([numbers[name] for name in names])
    each, chance = rhos[np.triu_indices(len(names), 1)], _BEYOND_CHANCE / sqrt(rows.sample.n)
    sets = close_sets(abs(rhos), max(_CLOSE, chance))
    is_general = each.min() > _LINKED and each.mean() > chance
    if is_general and len(sets) < 2:
        low, high = map(words.correlation, (each.min(), each.max()))
        pair = np.array(np.triu_indices(len(names), 1))[:, each.argmax()]
        yield point(
            f"{_listed(names)} all rise together, with rank correlations from {low} to {high}. "
            f"The closest are {words.listing(names[at] for at in pair)}.",
            "relationships",
        )
    elif 2 * sum(map(len, sets)) >= len(names) and len(sets[0]) + (len(sets) > 1) >= _FEWEST:
        said = "; ".join(_in_words(names, rhos, own) for own in sets[:_MOST_SETS])
        lead = "All the numbers rise together, and most closely in sets"
        lead = lead if is_general else "Some numbers move together"
        yield point(f"{lead}, by their rank correlations: {said}.", "relationships")


def _in_words(names: Sequence[str], rhos: Floats, own: list[int]) -> str:
    within = rhos[np.ix_(own, own)]
    signs = np.sign(within[abs(within).sum(axis=0).argmax()])
    more, fewer = sorted(
        ([names[at] for at, sign in zip(own, signs, strict=True) if sign == s] for s in (1, -1)),
        key=len,
        reverse=True,
    )
    usual = words.correlation(np.median(abs(within[np.triu_indices(len(own), 1)])))
    against = f", with {_listed(fewer)} going the other way" * bool(fewer)
    return f"{_listed(more)}{against} ({'usually ' * (len(own) > 2)}{usual})"


def _listed(names: Sequence[str]) -> str:
    return words.listing(names, most=_MOST_NAMED)
