"""A model's units, and the one pass that sums its cross-products by unit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.frozen import frozen
from statwright.core.progress import announce
from statwright.models.design import DesignMatrix, Regressor, Variable, build_design, exact_shift
from statwright.models.fitting.fit import Decomposition
from statwright.models.fitting.problem import Problem
from statwright.models.fitting.rows import DesignBlock
from statwright.models.formula.terms import Formula, RandomTerm
from statwright.models.mixed.design import RandomDesign, UnitGrouping, key_frame
from statwright.numerics.arrays import Floats, weighted_sum
from statwright.numerics.effects import EffectLayout, Sparse
from statwright.numerics.fold import Batch

LONG_BLOCK = 65_536
_MOST_CROSSED, _MOST_COLUMNS, _NONE_LEFT = 8000, 12, 1e-10


@frozen
class UnitSums:
    """Weighted cross-products: ``gram`` of Z, ``sums`` of Z with some columns, and their ``own``.

    ``shared`` counts the cases that each two units have in common, and so each one's own.
    """

    gram: Sparse
    sums: Floats
    own: Floats
    shared: Sparse
    log_weights: float

    def __add__(self, other: "UnitSums") -> "UnitSums":
        return UnitSums(*(value + vars(other)[name] for name, value in vars(self).items()))


def weighted_rows(matrix: Sparse, weights: Floats | None) -> Sparse:
    """The transpose, with each of the original's rows multiplied by its weight."""
    return (matrix if weights is None else matrix * weights[:, None]).T.tocsr()


def _sums_of(
    design: RandomDesign, transform: Floats, start: Floats, shift: float, block: DesignBlock
) -> UnitSums:
    z, members = design.matrix(*block.grouped), design.members(block.grouped[1])
    columns = np.vstack([transform.T @ block.x, block.net(shift) - start @ block.x])
    weighted = weighted_rows(z, block.mass)
    return UnitSums(
        weighted @ z,
        weighted @ columns.T,
        (columns if block.mass is None else columns * block.mass) @ columns.T,
        weighted_rows(members, block.counts) @ members,
        0.0 if block.weights is None else weighted_sum(np.log(block.weights), block.counts),
    )


@frozen
class GroupedProblem:
    """The columns of ``sums`` are the orthonormal design and what least squares leaves of y.

    ``start`` has the coefficients of that fit, whose outcome was less ``shift``.
    """

    problem: Problem
    design: RandomDesign
    layout: EffectLayout
    basis: Decomposition
    start: Floats
    shift: float
    sums: UnitSums

    @classmethod
    def of(cls, problem: Problem) -> "GroupedProblem":
        span = problem.seen.spans.get(problem.outcome.expression)
        shiftable = problem.family.is_least_squares and problem.design.intercept
        shift = exact_shift(span.low, span.high) if span and shiftable else 0.0
        problem = with_units(problem, None)
        basis, design = Decomposition.of(problem, shift), _random_design(problem)
        transform, size = basis.transform(), EffectLayout(design.shapes).size
        start, budget = transform @ basis.factor[:-1, -1], problem.rows.table.budget
        budget.afford(8 * size * (basis.rank + 8), f"sums for {size:,} random effects")
        announce("Summing within units")
        problem, step = with_units(problem, design), partial(_sums_of, design, transform, start)

        def add(first: UnitSums, second: UnitSums) -> UnitSums:
            both = first + second
            budget.afford(12 * both.gram.nnz, "sums for each two units that share rows")
            return both

        sums = problem.rows.fold(partial(step, shift), add, at_least=max(size, LONG_BLOCK))
        layout = _layout(problem, design, sums.shared)
        grouped = cls(problem, design, layout, basis, start, shift, sums)
        for reason in _faults(grouped):
            raise problem.refuse(reason)
        return grouped

    @property
    def sizes(self) -> list[Floats]:
        """For each grouping, the cases in each unit."""
        return self.design.by_grouping(self.sums.shared.diagonal())


def with_units(
    problem: Problem, design: RandomDesign | None, effects: Floats | None = None
) -> Problem:
    """The problem whose blocks know their units, and have any ``effects`` in their offset."""
    encoder = replace(problem.rows.encoder, random=design, effects=effects)
    same = design is None and problem.rows.encoder.random is None
    return problem if same else replace(problem, rows=replace(problem.rows, encoder=encoder))


def _random_design(problem: Problem) -> RandomDesign:
    shared = dict[frozenset[str], list[RandomTerm]]()
    for term in problem.formula.random:
        shared.setdefault(frozenset(term.group), []).append(term)
    return RandomDesign(tuple(_grouping(problem, terms) for terms in shared.values()))


def _grouping(problem: Problem, terms: Sequence[RandomTerm]) -> UnitGrouping:
    known, table, names = problem.design.variables, problem.rows.table, terms[0].group
    variables = [known.get(n) or Variable(n, "category", table.column(n).levels) for n in names]
    shifts = {number: exact_shift(s.low, s.high) for number, s in problem.seen.spans.items()}
    regressors, lengths = list[Regressor](), list[int]()
    for term in sorted(terms, key=lambda term: not term.intercept):
        formula = Formula(problem.formula.outcome, term.terms, term.intercept)
        # Effects that may not correlate depend on where 0 is, so their columns are not shifted.
        own = build_design(formula, known, shifts if term.correlated else {}).regressors
        regressors += own
        lengths += [len(own)] if term.correlated else [1] * len(own)
    columns, label = DesignMatrix(known, tuple(regressors)), ":".join(names)
    for twice in (name for name in columns.labels if columns.labels.count(name) > 1):
        raise problem.refuse(
            f"two terms let {twice} vary by {label}. A term has an intercept unless it starts "
            f"with 0, as in (0 + x | {label})."
        )
    if max(lengths) > _MOST_COLUMNS:
        raise problem.refuse(
            f"a term has {max(lengths):,} correlated effects for each level of {label}, and the "
            f"most is {_MOST_COLUMNS}. For a category g, (1 | {label}:g) needs one variance."
        )
    return UnitGrouping(tuple(variables), _keys(problem, variables), columns, tuple(lengths))


def _keys(problem: Problem, variables: Sequence[Variable]) -> Floats:
    """The combinations that occur, in order."""
    if len(variables) == 1 and variables[0].levels:
        return np.arange(len(variables[0].levels), dtype=np.float64)[None]
    names, budget = [variable.name for variable in variables], problem.rows.table.budget

    def distinct(batch: Batch) -> pl.DataFrame:
        return key_frame([batch[name] for name in names]).unique()

    def merge(first: pl.DataFrame, second: pl.DataFrame) -> pl.DataFrame:
        both = pl.concat([first, second]).unique()
        budget.afford(both.estimated_size(), f"every level of {':'.join(names)}")
        return both

    return problem.rows.fold_batches(distinct, merge, LONG_BLOCK).sort(pl.all()).to_numpy().T


def _layout(problem: Problem, design: RandomDesign, shared: Sparse) -> EffectLayout:
    """Nest the groupings with the most effects, since the rest take time by their cube."""
    shapes, members = design.shapes, EffectLayout(tuple((n, 1) for n, _ in design.shapes)).spans

    def lies_in(inner: int, outer: int) -> bool:
        return bool(shared[members[inner], members[outer]].nnz == shapes[inner][0])

    for a, b in combinations(range(len(shapes)), 2):
        first, second = design.groupings[a], design.groupings[b]
        if {*first.columns.labels} & {*second.columns.labels} and lies_in(a, b) and lies_in(b, a):
            raise problem.refuse(
                f"{first.label} and {second.label} group the rows in the same way, so their "
                "variances cannot be told apart. Leave one out."
            )
    chains = list[tuple[int, ...]]()
    for at in sorted(range(len(shapes)), key=lambda at: -shapes[at][0]):
        below = (chain for chain in chains if lies_in(chain[-1], at))
        chains.append((*min(below, key=partial(_n_crossed, shapes), default=()), at))
    layout = EffectLayout(shapes, min(chains, key=partial(_n_crossed, shapes)))
    crossed = [one.label for at, one in enumerate(design.groupings) if at not in layout.nested]
    what = f"the {len(layout.crossed):,} effects of {words.listing(crossed)}"
    if len(layout.crossed) > _MOST_CROSSED:
        raise problem.refuse(
            f"{what} are crossed with others, and the most is {_MOST_CROSSED:,}. If one grouping "
            "lies within another, write (1 | outer/inner). Otherwise leave out a term."
        )
    problem.rows.table.budget.afford(16 * len(layout.crossed) ** 2, f"a matrix of {what}")
    return layout


def _n_crossed(shapes: tuple[tuple[int, int], ...], nested: tuple[int, ...]) -> int:
    return sum(units * width for at, (units, width) in enumerate(shapes) if at not in nested)


def _faults(grouped: GroupedProblem) -> Iterator[str]:
    """Why these rows say nothing about some variance."""
    problem, layout, sums = grouped.problem, grouped.layout, grouped.sums
    parts = grouped.design.groupings, layout.blocks(sums.gram), layout.split(sums.sums[:, :-1])
    for one, blocks, fixed in zip(*parts, strict=True):
        label, total = one.label, blocks.sum(axis=0)
        if one.n_units < 2:
            yield f"{label} has one level in the rows used, and a variance needs several."
        yield from _too_fine(problem, one)
        left = np.diag(total) - np.sum(fixed**2, axis=(0, 2))
        for name, square, rest in zip(one.columns.labels, np.diag(total), left, strict=True):
            if not square:
                yield f"{name} is the same in every row used, so it has no slope by {label}."
            if rest < _NONE_LEFT * square:
                yield (
                    f"the fixed terms already give each level of {label} its own {name}, which "
                    f"leaves nothing to vary at random. Keep {label} in only one of the two parts."
                )
        if one.columns.intercept:
            within = np.diag(total) - np.sum(blocks[:, 0] ** 2 / blocks[:, :1, 0], axis=0)
            for at in range(1, one.lengths[0]):
                if within[at] < _NONE_LEFT * total[at, at]:
                    yield (
                        f"{one.columns.labels[at]} is the same in all rows of a level of {label}, "
                        "so no level has a slope of its own. Keep it among the fixed terms only."
                    )
        lengths = np.sqrt(np.diag(total))
        for run in one.runs:
            if np.linalg.eigvalsh((total / np.outer(lengths, lengths))[run, run])[0] < _NONE_LEFT:
                names = words.listing(one.columns.labels[run])
                yield f"{names}, which vary by {label}, determine each other. Leave one out."


def _too_fine(problem: Problem, one: UnitGrouping) -> Iterator[str]:
    """An effect for each row is the residual again, unless the family has no variance to fit."""
    if problem.family.can_be_overdispersed:
        return
    if one.n_units >= problem.n:
        yield (
            f"{one.label} has one row for each of its {one.n_units:,} levels, so their variation "
            "cannot be told from the rows' own. Group by a column that rows share, or leave the "
            "term out."
        )
    if problem.family.is_least_squares and (size := one.n_units * max(one.lengths)) >= problem.n:
        yield (
            f"{one.label} has {size:,} effects for {problem.n:,} rows, so they cannot be told from "
            f"the residuals. Leave out a random slope, as in (1 | {one.label})."
        )
