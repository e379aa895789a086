"""Several factors in rows that have a structure: a model of the cells, and contrasts of those."""

from dataclasses import replace
from math import isnan

import numpy as np

from statwright.analysis.inference.arithmetic.cells import CellSums, crossed
from statwright.analysis.inference.designs.factors import Factorial, cell_labels, sizes_of
from statwright.analysis.inference.designs.scores import Scores
from statwright.analysis.inference.facts.anova import Squares
from statwright.analysis.inference.facts.factorial import (
    UNTESTED,
    Crossing,
    FactorialAnova,
    TermTest,
    followed_up,
    places_in,
    terms_of,
    within_weights,
)
from statwright.analysis.inference.facts.fitted_cells import FittedCells, gaps_among
from statwright.analysis.inference.facts.modelled import (
    allowing_for,
    explained_share,
    group_figures,
)
from statwright.analysis.inference.figures import Asked, Bounded
from statwright.core.frozen import frozen
from statwright.models.fitting.fit import Fit
from statwright.numerics.arrays import Floats

_MOST_GAPS = 500


@frozen(kw_only=True)
class ModelledTerm(TermTest):
    """The ``partition`` of the squares gives its size, but not its test."""

    partition: Squares

    @property
    def shares(self) -> Squares:
        return self.partition

    def partial_eta_squared(self, asked: Asked) -> Bounded:
        return explained_share(self.partition, self.statistic, asked)


@frozen(kw_only=True)
class ModelledFactors(FactorialAnova):
    """``fit`` is one of its models. The ``lone`` cells lie in a single unit each."""

    scores: Scores
    fit: Fit | None
    lone: tuple[str, ...]

    @property
    def is_model(self) -> bool:
        return True


def modelled_factors(design: Factorial, scores: Scores, asked: Asked) -> ModelledFactors:
    cells, each = FittedCells([scores]), scores.sizes.sum() / scores.sums.n.sum()
    sums = replace(scores.sums, n=scores.sums.n * each, products=scores.sums.products * each)
    terms = [_tested(design, term, cells, sums) for term in terms_of(design)]
    labels = cell_labels(design.between)
    lone = tuple(labels[at] for at in np.flatnonzero(scores.units == 1))
    if lone and all(isnan(term.statistic.p_value) for term in terms):
        unit = scores.table.structure.cluster or "row"
        raise design.refusal(
            f"the cell {lone[0]} rests on one {unit}, which shows nothing of its error. Leave out "
            "a factor, or fit no interaction, with regress."
        )
    found = ModelledFactors(
        f"{allowing_for(scores.table.structure)}_anova",
        design,
        asked,
        UNTESTED,
        terms=terms,
        posthoc="holm",
        scores=scores,
        fit=cells.fit,
        lone=lone,
    )
    found = followed_up(found, lambda weights, _: cells.contrasts(weights))
    groups = group_figures(cells, dict(zip(design.places, design.labels, strict=True)), asked)
    return replace(found, groups=groups)


def _tested(design: Factorial, term: Crossing, cells: FittedCells, sums: CellSums) -> ModelledTerm:
    within = within_weights(design, term)
    between = sums.hypothesis(sizes_of(design.between), places_in(design.between, term))
    df = len(within)
    squares = sums.squares(between, within), sums.error(within)[0]
    partition = Squares(*squares, len(between) * df, max(sums.df, 1) * df)
    if not len(between) or isnan(partition.within):
        return ModelledTerm(term, UNTESTED, UNTESTED, partition=partition)
    hypothesis = crossed([between, within])
    gaps = hypothesis if design.empty else _gaps(design, term, hypothesis)
    return ModelledTerm(term, cells.test(hypothesis, gaps), UNTESTED, partition=partition)


def _gaps(design: Factorial, term: Crossing, hypothesis: Floats) -> Floats:
    """The term's differences, or differences of differences, unless they are too many."""
    sizes = zip(design.factors, sizes_of(design.factors), strict=True)
    parts = [gaps_among(k) if factor in term else np.full((1, k), 1 / k) for factor, k in sizes]
    return crossed(parts) if np.prod([len(part) for part in parts]) <= _MOST_GAPS else hypothesis
