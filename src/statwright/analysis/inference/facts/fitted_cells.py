"""Weighted sums of the cells' mean scores, with the errors that the table's structure calls for.

Weights have an entry for each cell and each column of scores, the column changing fastest.
"""

from collections.abc import Sequence
from dataclasses import field, replace
from functools import partial
from itertools import product
from math import hypot, isfinite, isnan, nan, sqrt

import numpy as np

from statwright.analysis.inference.designs.scores import Scores, with_numbers
from statwright.analysis.inference.figures import Statistic
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.methods.relations import fitted, overall_mean
from statwright.models.fitting.fit import Fit
from statwright.numerics.arrays import Floats
from statwright.numerics.contrasts import Contrasts, pair_weights
from statwright.numerics.distributions import ChiSquare, Estimate, FisherF
from statwright.numerics.estimates import Estimates, JointTest, Pooled, reference_for
from statwright.numerics.fold import Batch
from statwright.numerics.multiplicity import adjusted

MOST_PAIRED, _FEWEST_UNITS = 50, 6
# About five events, in the squares that a cell's effective cases must show.
_FEWEST_SQUARES = 4
_ONE = np.ones(1)


@frozen
class CellContrast:
    """``design_effect`` is its variance over what as many independent rows would give.

    One that ``is_sparse`` rests on a cell in which the scores hardly vary. One that
    ``is_thin`` rests on a cell of few units, for which its model has no correction of its own.
    """

    value: float
    std_error: float = nan
    df: float = nan
    design_effect: float = nan
    is_sparse: bool = False
    is_thin: bool = False
    missing_information: float = 0.0

    @property
    def is_the_models(self) -> bool:
        """Whether its error is the one that the model gave."""
        return self.std_error > 0 and not (self.is_sparse or self.is_thin)

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.value, self.std_error, reference_for(self.df))


def gaps_among(count: int) -> Floats:
    """Each pair of some figures, or if they are many each against the mean of all."""
    return pair_weights(count) if count <= MOST_PAIRED else np.eye(count) - 1 / count


def simes(p_values: Sequence[float]) -> Statistic:
    """Simes's test that several null hypotheses all hold. In R: ``min(p.adjust(p, "BH"))``."""
    return Statistic("", nan, float(np.fmin.reduce(adjusted(p_values, "bh"), initial=nan)))


@frozen(eq=False)
class _OneTable:
    scores: Scores
    fits: dict[tuple[float, ...], Fit] = field(default_factory=dict)

    def fit(self, within: Floats) -> Fit:
        """The model of one combination of the columns of scores."""
        if (key := tuple(within.round(12))) not in self.fits:
            names, table = self.scores.names, self.scores.table
            if len(names) > 1:
                table = with_numbers(table, names[0], names, partial(_combined, names, within))
            scores = self.scores
            predictors = [*scores.groupings, *filter(None, [scores.baseline])]
            self.fits[key] = fitted(table, names[0], predictors, crossed=bool(scores.factors))
        return self.fits[key]

    @lazy
    def _cell_rows(self) -> Floats:
        """Each cell's row of the design, which all its models share. A baseline is at 0."""
        scores, design = self.scores, next(iter(self.fits.values())).model.design
        levels = [scores.table.column(name).levels for name in scores.groupings]
        columns = {name: np.zeros(scores.n_cells) for name in design.variables}
        for name, labels in zip(scores.groupings, zip(*product(*levels), strict=True), strict=True):
            codes = {label: code for code, label in enumerate(design.variables[name].levels)}
            columns[name] = np.array([codes.get(label, 0) for label in labels])
        return design.matrix(columns, scores.n_cells).T

    def joint(self, between: Floats) -> JointTest:
        """The test that these weighted sums of the cells are all 0, where there is one score."""
        return self.fit(_ONE).model.estimates.test(between @ self._cell_rows)

    @lazy
    def _shared_error(self) -> float:
        """What all adjusted means owe to the error in the baseline's average."""
        if (scores := self.scores).baseline is None:
            return 0.0
        model = self.fit(_ONE).model
        slope = model.contrast_of(model.width - 1) @ model.estimates.values
        return float(slope * overall_mean(fitted(scores.table, scores.baseline)).std_error)

    def contrast(self, weights: Floats) -> CellContrast:
        scores, (between, within) = self.scores, self._factored(weights)
        used, (means, squares) = between != 0, scores.spreads(within)
        if not scores.sizes[used].all():
            return CellContrast(nan)
        # A cell's only unit has no residual, so a sandwich would take its mean for exact.
        if scores.units[used].min() < 2:
            return CellContrast(float(between @ means))
        shares = between[used] ** 2 / scores.sizes[used]
        if plain := float(shares @ squares[used]):
            found = self._for_few_units(self._modelled(between, within), scores.units[used].min())
            found = replace(found, design_effect=found.std_error**2 / plain)
        else:
            found = self._without_spread(between, means)
        effect = max(found.design_effect, 1)
        # A series' errors grow as a trend is held fixed, which leaves its events no fewer.
        thinning = (
            1 if scores.table.structure.time and not scores.table.structure.cluster else effect
        )
        if not (scores.sizes * squares)[used].min() < _FEWEST_SQUARES * scores.step**2 * thinning:
            return found
        if abs(weights.sum()) > 1e-9 * abs(weights).sum():
            return replace(found, is_sparse=True)
        # Such a cell shows too little of its variance. A score test takes that of the null instead.
        mass = scores.sums.n[used]
        null = np.average(means[used], weights=mass) if within.sum() else 0.0
        pooled = np.average(squares[used] + (means[used] - null) ** 2, weights=mass)
        error = max(found.std_error, sqrt(effect * pooled * shares.sum()))
        return replace(found, std_error=error, is_sparse=True)

    def _factored(self, weights: Floats) -> tuple[Floats, Floats]:
        """Weights on the cells and on the columns, of which these are the products."""
        grid = weights.reshape(self.scores.n_cells, -1)
        grid = np.where(abs(grid) > 1e-12 * abs(grid).max(), grid, 0)
        row, column = np.argwhere(grid)[0]
        return grid[:, column], grid[row] / grid[row, column]

    def _modelled(self, between: Floats, within: Floats) -> CellContrast:
        estimates, row = self.fit(within).model.estimates, between @ self._cell_rows
        error = hypot(float(estimates.std_errors(row)), between.sum() * self._shared_error)
        return CellContrast(float(row @ estimates.values), error, estimates.df_of(row))

    def _for_few_units(self, found: CellContrast, count: float) -> CellContrast:
        """A survey's errors and HC3 have the df of the whole sample, however small one group is."""
        roles = self.scores.table.structure
        if count >= _FEWEST_UNITS or (roles.cluster and not roles.weights):
            return found
        error = found.std_error * (sqrt(count / (count - 1)) if roles.weights else 1)
        return replace(found, std_error=error, df=min(found.df, count - 1), is_thin=True)

    def _without_spread(self, between: Floats, means: Floats) -> CellContrast:
        """Nothing shows how alike a unit's rows are, so each unit counts as one case."""
        scores, used = self.scores, between != 0
        rows, units = scores.sizes[used], scores.units[used]
        if scores.table.structure.time and not scores.census:
            return CellContrast(float(between @ means))
        return CellContrast(float(between @ means), 0.0, units.min() - 1, (rows / units).max())


def _combined(names: Sequence[str], weights: Floats, batch: Batch) -> Floats:
    """A row that lacks any of the columns has no value, whatever their weights."""
    return np.sum(
        [weight * batch[name] for name, weight in zip(names, weights, strict=True)], axis=0
    )


class FittedCells:
    """The fits to one table of scores, or by Rubin's rules to those of several imputations."""

    def __init__(self, scores: Sequence[Scores]) -> None:
        self.scores = scores
        self._tables = [_OneTable(own) for own in scores]

    @property
    def fit(self) -> Fit | None:
        """Any one of the models that have been needed, for its kind of errors."""
        return next(iter(self._tables[0].fits.values()), None)

    def contrast(self, weights: Floats) -> CellContrast:
        first, *others = each = [table.contrast(weights) for table in self._tables]
        if not others:
            return first
        if not all(own.std_error > 0 for own in each):
            return CellContrast(float(np.mean([own.value for own in each])))
        fits = [Estimates(np.array([c.value]), np.array([[c.std_error]]), c.df) for c in each]
        pooled = Pooled.of(fits)
        return CellContrast(
            float(pooled.values[0]),
            float(pooled.std_errors(_ONE)),
            pooled.df_of(_ONE),
            first.design_effect / (1 - pooled.share_between(_ONE)),
            any(own.is_sparse for own in each),
            first.is_thin,
            pooled.missing_information(_ONE),
        )

    def contrasts(self, rows: Floats) -> Contrasts:
        each = [(own.value, own.std_error, own.df) for own in map(self.contrast, rows)]
        return Contrasts(*np.array(each, dtype=np.float64).T)

    def test(self, hypothesis: Floats, gaps: Floats) -> Statistic:
        """That the rows of ``hypothesis`` are all 0. The contrasts ``gaps`` say the same.

        It is the model's own test if one fit holds them all and can be trusted, and else Simes's.
        """
        if len(hypothesis) == 1:
            own = self.contrast(hypothesis[0])
            return joint_statistic(JointTest(own.estimate.statistic() ** 2, 1, own.df))
        each, (scores, *others) = list(map(self.contrast, gaps)), self.scores
        is_sound = all(own.is_the_models for own in each)
        if is_sound and not others and len(scores.names) == 1:
            joint = self._tables[0].joint(hypothesis)
            if not isnan(joint.p_value):
                return joint_statistic(joint)
        return simes([own.estimate.p_value() for own in each])


def joint_statistic(test: JointTest) -> Statistic:
    if isnan(test.p_value):
        return Statistic("", nan, nan)
    if isfinite(test.df_residual):
        return Statistic.upper("F", test.statistic, FisherF(test.df, test.df_residual))
    return Statistic.upper("χ²", test.statistic, ChiSquare(test.df))
