"""The sums that show whether an ANCOVA's slopes are parallel."""

import numpy as np

from statwright.core.frozen import frozen
from statwright.models.fitting.problem import Problem
from statwright.models.fitting.residuals import Residuals, curved_columns, squared_columns
from statwright.models.formula.terms import Term
from statwright.numerics.arrays import Floats, Ints

# A model with more ways to cross its numbers and groups is no ANCOVA, and the pass would be slow.
_MOST_ADDED = 40


@frozen
class SharedSlope:
    """A number's ``column`` that has one slope, whatever the ``levels`` of a grouping."""

    number: Term
    grouping: Term
    column: int
    levels: tuple[int, ...]


def shared_slopes(problem: Problem, kept: Ints) -> list[SharedSlope]:
    """A number with two values is a grouping."""
    design, spans, columns = problem.design, problem.seen.spans, set(kept.tolist())
    if not (problem.family.is_least_squares and design.intercept):
        return []
    plain = [term for term in design.terms if len(term) == 1]
    groupings = [term for term in plain if term[0] not in spans or spans[term[0]].few]
    crossed = set(map(frozenset, design.terms))
    found = [
        SharedSlope(number, grouping, column, levels)
        for column in curved_columns(design, kept)
        if (number := design.regressors[column].term) not in groupings
        for grouping in groupings
        if frozenset(number + grouping) not in crossed
        and (levels := tuple(at for at in design.terms[grouping] if at in columns))
    ]
    return found if sum(len(one.levels) for one in found) <= _MOST_ADDED else []


def crossing_sums(
    slopes: list[SharedSlope], curved: list[int], centre: Floats, found: Residuals
) -> Floats:
    """For each number times each level, then each square: its products with z, r and these."""
    x = found.block.x
    crossed = np.array(
        [(x[s.column] - centre[s.column]) * (x[at] - centre[at]) for s in slopes for at in s.levels]
    )
    added = np.vstack([found.weighted(crossed), squared_columns(curved, centre, found)])
    counted = found.block.counted(added)
    return np.column_stack([counted @ found.z.T, counted @ found.pearson, counted @ added.T])
