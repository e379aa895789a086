"""Where a named test gets its design: from a table's columns, or from the figures of a paper.

For typed figures, R rebuilds data that have exactly those figures.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import field, replace
from functools import partial
from typing import Any, Generic

import numpy as np

from statwright.analysis.inference.designs.crosses import Cross
from statwright.analysis.inference.designs.layout import CaseCount, D, GroupLayout
from statwright.analysis.inference.designs.samples import STACKED, Samples, samples_of
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import option, option_list, other_verb
from statwright.methods import rcode
from statwright.numerics.arrays import Floats
from statwright.numerics.moments import Moments, MomentsOf
from statwright.numerics.tally import Tally, TallyOf
from statwright.table.column import Column
from statwright.table.table import Table

Figures = float | Sequence[float]
CountRows = Sequence[Sequence[int]]


@frozen
class DesignSource(Generic[D]):
    """``summarise`` works on a table, and ``build`` on the options in ``figures``."""

    layout: GroupLayout
    summarise: Callable[[Table, GroupLayout], D]
    build: Callable[..., D] | None = None
    figures: Mapping[str, Any] = field(default_factory=dict)

    def of_table(self, table: Table) -> D:
        if given := [name for name, figure in self.figures.items() if figure is not None]:
            raise StatwrightError(f"Give a table or {option_list(*given)}, not both.")
        self.layout.require_outcome(table)
        return self.summarise(table, self.layout)

    def of_figures(self) -> D:
        absent = [name for name, figure in self.figures.items() if figure is None]
        if self.build is None or absent:
            wanted = f", or {option_list(*self.figures)}" * bool(self.figures)
            missing = f" ({option_list(*absent)} is missing)" * (len(absent) < len(self.figures))
            raise StatwrightError(f"Give a table and its columns{wanted}{missing}.")
        if self.layout.names or self.layout.paired:
            raise StatwrightError(
                f"Columns, {option_list('by', 'subject', 'paired')} need a table. For typed paired "
                "data, give the figures of the differences."
            )
        return self.build(**self.figures)


def _by_group(**figures: Figures) -> list[tuple[float, ...]]:
    """Each group's figures, from options that each hold one number or a list of them."""
    lists = {option(name): np.atleast_1d(given).tolist() for name, given in figures.items()}
    if len({len(values) for values in lists.values()}) > 1 or not all(lists.values()):
        found = words.listing(f"{name} has {len(values)}" for name, values in lists.items())
        raise StatwrightError(
            f"Give one figure for each group, but {found}. A comma separates groups, so write "
            "1200 and not 1,200."
        )
    return list(zip(*lists.values(), strict=True))


def _numbered(noun: str, count: int) -> list[str]:
    return [f"{noun} {place}" for place in range(1, count + 1)]


def _groups(count: int) -> tuple[str, ...]:
    return ("sample",) if count == 1 else tuple(_numbered("group", count))


def typed_means(mean: Figures, sd: Figures, n: Figures) -> Samples[Moments]:
    groups = _by_group(mean=mean, sd=sd, n=n)
    parts = tuple(Moments.from_summary(int(size), *figures) for *figures, size in groups)
    vectors = [
        f"g{place} = {rcode.number(centre)}"
        + f" + {rcode.number(spread)} * c(scale(1:{size}))" * (size > 1)
        for place, (centre, spread, size) in enumerate(groups, 1)
    ]
    setup = f"d <- stack({rcode.call('list', *vectors)})"
    basis = CaseCount(sum(part.n for part in parts), r_setup=(setup,))
    return Samples(Column("", "number"), "", _groups(len(parts)), basis, parts, STACKED)


def sigma_for_each(sigma: Figures, count: int) -> list[float]:
    if np.size(sigma) not in (1, count):
        raise StatwrightError(f"{option('sigma')} takes one SD, or one for each independent group.")
    return np.broadcast_to(sigma, count).tolist()


def typed_means_with_sigma(sigma: Figures, mean: Figures, n: Figures) -> Samples[Moments]:
    return typed_means(mean, sigma_for_each(sigma, len(_by_group(mean=mean, n=n))), n)


def _counts(rows: CountRows, name: str = "table") -> Floats:
    if len({len(row) for row in rows}) != 1:
        lengths = words.listing(str(len(row)) for row in rows) or "no"
        raise StatwrightError(
            f"The rows of {option(name)} must be equally long, but have {lengths} counts."
        )
    if not any(map(any, rows)):
        raise StatwrightError(f"Every count in {option(name)} is 0.")
    return np.array(rows, dtype=np.float64)


def _cross(counts: Floats, labels: Sequence[str], levels: Sequence[str], *in_r: str) -> Cross:
    setup = f"x <- {rcode.call('rbind', *map(rcode.numbers, counts))}"
    basis = CaseCount(int(counts.sum()), r_setup=(setup, *in_r))
    return Cross(Column("", "category", tuple(levels)), "", tuple(labels), basis, counts)


def typed_cross(table: CountRows) -> Cross:
    """A row or a column with no cases says nothing, and is left out."""
    counts = _counts(table)
    rows, columns = np.flatnonzero(counts.sum(axis=1)), np.flatnonzero(counts.sum(axis=0))
    labels, levels = [f"row {i + 1}" for i in rows], [f"column {j + 1}" for j in columns]
    return _cross(counts[rows][:, columns], labels, levels)


def typed_frequencies(counts: Sequence[int]) -> Cross:
    return _cross(_counts([counts], "counts"), ["counts"], _numbered("category", len(counts)))


def typed_successes(successes: Figures, n: Figures) -> Cross:
    groups = _by_group(successes=successes, n=n)
    for hits, size in groups:
        if hits > size:
            raise StatwrightError(f"There cannot be {hits:,} successes in {size:,} trials.")
    counts = np.array([(hits, size - hits) for hits, size in groups], dtype=np.float64)
    return _cross(counts, _groups(len(groups)), ["successes", "failures"])


def typed_pairs(table: CountRows) -> Cross:
    """A square table, whose rows are the first measurement and whose columns are the second."""
    square = _counts(table)
    if square.shape[0] != square.shape[1]:
        example = option("table", [[20, 5], [12, 30]])
        raise StatwrightError(f"Paired counts must be square, such as {example}.")
    found = _cross(square, _numbered("measurement", 2), _numbered("category", len(square)))
    margins, basis = np.array([square.sum(axis=1), square.sum(axis=0)]), found.basis
    return replace(found, basis=replace(basis, n_subjects=basis.n), counts=margins, pairs=(square,))


def typed_strata(table: CountRows) -> Cross:
    """Each row is the four counts of one stratum's 2 × 2 table, row by row."""
    counts = _counts(table)
    if counts.shape[1] != 4:
        example = option("table", [[10, 5, 4, 8], [6, 9, 3, 12]])
        raise StatwrightError(f"Give four counts for each stratum, such as {example}.")
    setup = f"x <- array(t(x[, c(1, 3, 2, 4)]), c(2, 2, {len(counts)}))"
    found = _cross(counts, _numbered("row", 2), _numbered("column", 2), setup)
    strata = Column("stratum", "category", tuple(str(at + 1) for at in range(len(counts))))
    return replace(found, counts=counts.reshape(-1, 2, 2), strata=strata)


def moments(
    layout: GroupLayout, build: Callable[..., Samples[Moments]] = typed_means, **figures: Any
) -> DesignSource[Samples[Moments]]:
    return DesignSource(layout, partial(samples_of, summariser=MomentsOf), build, figures)


def tallies(layout: GroupLayout) -> DesignSource[Samples[Tally]]:
    return DesignSource(layout, partial(samples_of, summariser=TallyOf))


def one_or_paired(table: Table, layout: GroupLayout) -> Samples[Tally]:
    """For the signed-rank test, in which two columns are a pair without saying so."""
    if layout.by is not None and layout.subject is None:
        raise StatwrightError(
            f"This test is for pairs, which are never matched by row order. Add "
            f"{option('subject')}, or for independent groups use {other_verb('test mann-whitney')}."
        )
    return samples_of(table, layout.paired_unless(independent=False), TallyOf)
