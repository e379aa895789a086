"""Tests of a fit's conditions, from the sums over its residuals.

A check is flagged only when the departure is both clear and large enough to matter, since on a
long table every model is detectably wrong.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, islice
from math import isfinite, nan
from operator import add

import numpy as np

from statwright.analysis.regression.records import Inflation
from statwright.core.findings import Evidence
from statwright.core.frozen import frozen
from statwright.core.rows import Record
from statwright.models.design import names_in
from statwright.models.fitting.cox_checks import Drift
from statwright.models.fitting.fit import Fit
from statwright.models.fitting.parallel import shared_slopes
from statwright.models.fitting.residuals import Influence, curved_columns
from statwright.models.formula.arithmetic import Expression
from statwright.models.formula.terms import Term
from statwright.numerics.arrays import Floats
from statwright.numerics.estimates import JointTest
from statwright.numerics.fold import Batch
from statwright.numerics.multiplicity import adjusted

CLEAR, HIGH_VIF, HIGH_COOKS = 0.01, 10.0, 0.5
_CURVED_SHARE, _UNEQUAL_SHARE, _SKEWED, _HEAVY_TAILED, _OVERDISPERSED = 0.02, 0.02, 1.0, 2.0, 1.2
_GONE = 0.1
_ALIKE, _LONGEST_SERIES, _SCATTERED, _BLENDED = 0.1, 500_000, 1.5, 0.2
_TIME = re.compile("t|time|period|year|quarter|month|week|day|date|hour", re.IGNORECASE)


@frozen
class Check(Evidence):
    """``size`` measures the departure, and ``terms`` and any ``column`` are where it lies."""

    name: str
    test: JointTest
    size: float
    flagged: bool
    terms: tuple[Term, ...] = ()
    p_adjusted: float = nan
    column: int = 0


@frozen(eq=False)
class _AddedColumns:
    """Columns that a linear model lacks, less what it has of them, and scaled by their length.

    ``pulls`` are their products with the residuals, whose squares sum to ``df``.
    """

    products: Floats
    pulls: Floats
    df: int

    @classmethod
    def of(cls, fit: Fit) -> "_AddedColumns":
        sums = fit.sums["crossings"]
        rank = sums.shape[1] - len(sums) - 1
        held, pulls, own = np.split(sums, [rank, rank + 1], axis=1)
        lengths = np.sqrt(np.diag(own)).clip(1e-150)
        left = (own - held @ held.T) / lengths / lengths[:, None]
        return cls(left, pulls[:, 0] / lengths, fit.problem.n - rank)

    def _gain(self, columns: list[int]) -> tuple[float, int]:
        sizes, directions = np.linalg.eigh(self.products[np.ix_(columns, columns)])
        new = sizes > 1e-9
        return float(np.sum((self.pulls[columns] @ directions[:, new]) ** 2 / sizes[new])), int(
            new.sum()
        )

    def test(self, columns: list[int], after: Sequence[int] = ()) -> tuple[JointTest, float]:
        """The F test of adding these, and the share of what was left that they explain."""
        (before, used), (gain, rank) = self._gain([*after]), self._gain([*after, *columns])
        df, df_residual = rank - used, self.df - rank
        if df < 1 or df_residual < 1 or before >= (1 - 1e-9) * self.df:
            return JointTest(nan, df), nan
        share = float(np.clip((gain - before) / (self.df - before), 0, 1 - 1e-12))
        return JointTest(share / df / ((1 - share) / df_residual), df, df_residual), share

    def helps(self, columns: list[int], after: Sequence[int]) -> bool:
        test, share = self.test(columns, after)
        return test.p_value < CLEAR and share > _CURVED_SHARE


def run_checks(fit: Fit) -> list[Check]:
    sums, family, checks = fit.sums, fit.model.family, list[Check]()
    if fit.problem.n == len(fit.model.kept):
        return checks
    if "curvature" in sums and not fit.separating:
        checks += _curvature(fit)
    if "crossings" in sums:
        checks = _with_parallel_slopes(fit, checks)
    if "squares" in sums:
        checks += _squares(fit)
    if "variance" in sums:
        checks += [*_breusch_pagan(fit), *_autocorrelation(fit)]
    if "powers" in sums and family.is_least_squares and not fit.problem.settings.survey_weights:
        checks.append(_normality(fit))
    if "powers" in sums and family.can_be_overdispersed:
        test = JointTest(sums["powers"][1], fit.problem.n - len(fit.model.kept))
        flagged = test.p_value < CLEAR and fit.model.dispersion > _OVERDISPERSED
        checks.append(Check("overdispersion", test, fit.model.dispersion, flagged))
    if drift := sums.get("drift"):
        checks += _proportional_hazards(drift)
    if parallel := sums.get("proportional_odds"):
        share = parallel.statistic / fit.figures["deviance"]
        flagged = parallel.p_value < CLEAR and share > _CURVED_SHARE / 4
        checks.append(Check("proportional_odds", parallel, share, flagged))
    if fit.problem.n_clusters or fit.problem.settings.survey_weights:
        checks = [_discounted(fit, check, checks) for check in checks]
    checks += [*varying_slopes(fit), *unit_means(fit), *_inflation(fit)]
    if influences := influence_records(fit):
        highest, flagged = influences[0]["cooks_distance"], bool(influential_rows(fit))
        checks.append(Check("cooks_distance", JointTest(highest, nan), highest, flagged))
    return checks


def _discounted(fit: Fit, check: Check, checks: Sequence[Check]) -> Check:
    """Rao and Scott's first-order correction, for a test that takes the rows as independent.

    Its design effect is the greatest among the coefficients of its terms, or else among all.
    """
    if check.name == "overdispersion":
        return check
    model, test, estimates = fit.model, check.test, fit.model.estimates
    slopes = model.slopes(model.columns_of(*(check.terms or model.design.terms)))
    classical = fit.classical.std_errors(slopes)
    effect = np.max((estimates.std_errors(slopes) / classical) ** 2, initial=1)
    if not check.terms and model.design.intercept and not model.family.is_duration:
        effect = max(effect, np.sum(np.linalg.lstsq(fit.classical.root, estimates.root)[0][0] ** 2))
    df = min([test.df_residual, estimates.df, *map(estimates.df_of, slopes if check.terms else ())])
    statistic = test.statistic / (1 if isfinite(test.df_residual) else test.df or nan) / effect
    test = JointTest(float(statistic), test.df, df)
    p = min(test.p_value * sum(other.name == check.name for other in checks), 1.0)
    return replace(check, test=test, p_adjusted=p, flagged=check.flagged and p < CLEAR)


def influential_rows(fit: Fit) -> tuple[int, ...]:
    limit = HIGH_COOKS * _excess_variance(fit)
    return tuple(int(r["row"]) for r in influence_records(fit) if r["cooks_distance"] > limit)


def _excess_variance(fit: Fit) -> float:
    """Overdispersed counts make every statistic on their residuals this much too large."""
    return max(1.0, fit.model.dispersion) if fit.model.family.can_be_overdispersed else 1.0


def _curvature(fit: Fit) -> Iterator[Check]:
    """Would a square help? For a linear model, the tests of ``car::residualPlots``, squared.

    The last square is that of the fit itself: Tukey's test, which also sees interactions.
    """
    design, sums, n = fit.model.design, fit.sums["curvature"], fit.problem.n
    own = sums[:, -1]
    left = own - np.sum(sums[:, :-2] ** 2, axis=1)
    gains = sums[:, -2] ** 2 / np.where(left > 1e-9 * own, left, nan)
    df, linear = n - len(fit.model.kept) - fit.problem.n_absorbed, fit.model.family.is_least_squares
    if linear:
        shares = np.minimum(gains / df, 1 - 1e-12)
        tests = [JointTest((df - 1) * share / (1 - share), 1, df - 1) for share in shares]
    else:
        # A Cox model's squared residuals add up to about its events.
        shares = gains / max(
            fit.sums.get("curved_events") or fit.figures.get("deviance", n), 1e-300
        )
        tests = [JointTest(gain / _excess_variance(fit), 1) for gain in gains]
    terms = [(design.regressors[index].term,) for index in curved_columns(design, fit.model.kept)]
    # With one predictor, the square of the fit is the square of that predictor again.
    terms += [()] * (len(terms) != 1 or len(fit.model.kept) > 2)  # type: ignore[list-item]
    p_values = adjusted([test.p_value for test in tests[: len(terms)]])
    for term, test, share, p in zip(terms, tests, shares.tolist(), p_values.tolist(), strict=False):
        if df > 1 and not np.isnan(share):
            yield Check("curvature", test, share, p < CLEAR and share > _CURVED_SHARE, term, p)


def _with_parallel_slopes(fit: Fit, curves: list[Check]) -> list[Check]:
    """Would a slope for each group help? In R: ``anova(lm(y ~ x + g), lm(y ~ x * g))``.

    Such slopes and a curve can pass for each other, so each is also tried after the other.
    """
    design, kept, added = fit.model.design, fit.model.kept, _AddedColumns.of(fit)
    slopes, places = shared_slopes(fit.problem, kept), count()
    crossings = [list(islice(places, len(one.levels))) for one in slopes]
    terms = [(design.regressors[at].term,) for at in curved_columns(design, kept)]
    squares = {term: [next(places)] for term in (*terms, ())}
    tests, checks, explaining = list(map(added.test, crossings)), [], list[int]()
    p_values = adjusted([test.p_value for test, _ in tests]).tolist()
    for one, own, (test, share), p in zip(slopes, crossings, tests, p_values, strict=True):
        bends = (squares[curve.terms] for curve in curves if curve.flagged)
        is_a_curve = any(
            added.helps(b, own) and added.test(own, b)[0].p_value > _GONE for b in bends
        )
        flagged = p < CLEAR and share > _CURVED_SHARE and not is_a_curve
        explaining += own * flagged
        if not np.isnan(p):
            checks.append(
                Check("parallel_slopes", test, share, flagged, (one.number, one.grouping), p)
            )
    if explaining:
        left = (c.flagged and added.helps(squares[c.terms], explaining) for c in curves)
        curves = [replace(curve, flagged=still) for curve, still in zip(curves, left, strict=True)]
    return curves + checks


def _squares(fit: Fit) -> Iterator[Check]:
    """The same for a model of several levels, by score tests."""
    tests, regressors = fit.sums["squares"], fit.model.design.regressors
    p_values = adjusted([test.p_value for test in tests.values()]).tolist() if tests else []
    for (column, test), p in zip(tests.items(), p_values, strict=True):
        share, term = test.statistic / fit.figures["deviance"], regressors[column].term
        yield Check("curvature", test, share, p < CLEAR and share > _CURVED_SHARE, (term,), p)


def _breusch_pagan(fit: Fit) -> Iterator[Check]:
    """Koenker's form: n R² of the squared residuals on the design. In R: ``lmtest::bptest``."""
    sums, n = fit.sums["variance"], fit.problem.n
    centred = (sums - np.outer(sums[0], sums[0]) / n)[1:, 1:]
    lengths = np.sqrt(np.diag(sums)[1:-1])
    sizes, directions = np.linalg.eigh(centred[:-1, :-1] / np.outer(lengths, lengths))
    varying = sizes > 1e-10
    if varying.any() and centred[-1, -1] > 1e-10 * sums[-1, -1]:
        effects = (centred[-1, :-1] / lengths) @ directions[:, varying]
        share = float(np.sum(effects**2 / sizes[varying]) / centred[-1, -1])
        test = JointTest(n * share, int(varying.sum()))
        yield Check("breusch_pagan", test, share, test.p_value < CLEAR and share > _UNEQUAL_SHARE)


def _autocorrelation(fit: Fit) -> Iterator[Check]:
    """Box and Pierce's test at lag 1, along a predictor that is a time and has one row at each."""
    problem, variables = fit.problem, fit.model.design.variables.values()
    times = [v.name for v in variables if v.type == "date" or _TIME.fullmatch(v.name)]
    grouped = problem.settings.cluster or problem.formula.random or fit.timing
    if not times or fit.working is None or grouped or problem.n > _LONGEST_SERIES:
        return
    encoder, working = problem.rows.encoder, fit.working

    def timed(batch: Batch) -> list[Floats]:
        residuals = working.residuals(encoder.encode(batch)).pearson
        return [np.vstack([residuals, *(batch[name] for name in times)])]

    residuals, *columns = np.hstack(problem.rows.fold_batches(timed, add))
    found = zip(times, columns, strict=True)
    for name, values in [(n, v) for n, v in found if len(np.unique(v)) == problem.n][:1]:
        ordered = residuals[np.argsort(values)]
        r = float(ordered[1:] @ ordered[:-1] / (ordered @ ordered))
        test, term = JointTest(problem.n * r**2, 1), (Expression.column(name),)
        yield Check("autocorrelation", test, r, test.p_value < CLEAR and r > _ALIKE, (term,))


def varying_slopes(fit: Fit) -> Iterator[Check]:
    """Do units differ in a slope that they are taken to share? The second term is the grouping."""
    regressors = fit.model.design.regressors
    scores = [
        (regressors[one.column].term, one)
        for one in fit.sums.get("slopes", ())
        if regressors[one.column].term not in one.grouping.columns.terms
    ]
    tests = [JointTest(one.ratio * one.df, one.df) for _, one in scores]
    p_values = adjusted([test.p_value for test in tests]).tolist() if tests else []
    for (term, one), test, p in zip(scores, tests, p_values, strict=True):
        where = term, tuple(map(Expression.column, one.grouping.names))
        yield Check(
            "varying_slopes", test, one.ratio, p < CLEAR and one.ratio > _SCATTERED, where, p
        )


def _proportional_hazards(drift: Drift) -> Iterator[Check]:
    """A test for each term, and last one of them all."""
    tested = {term: one for term, one in drift.terms.items() if not np.isnan(one.test.statistic)}
    p_values = adjusted([one.test.p_value for one in tested.values()]).tolist()
    for (term, one), p in zip(tested.items(), p_values, strict=True):
        yield Check("proportional_hazards", one.test, one.change, one.matters(p), (term,), p)
    if tested:
        yield Check("proportional_hazards", drift.overall, nan, False)


def unit_means(fit: Fit) -> Iterator[Check]:
    """Is a slope within units another than between them? The ``size`` is the one within."""
    design, estimates = fit.model.design, fit.model.estimates
    alone = [t for t in design.terms if len(names_in(t)) == 1 and not design.is_shared(t[0])]
    alone = [term for term in alone if not design.partners(names_in(term)[0])]
    scores = [
        one for one in fit.sums.get("means", ()) if design.regressors[one.column].term in alone
    ]
    tests = [JointTest(one.statistic, 1) for one in scores]
    p_values = adjusted([test.p_value for test in tests]).tolist() if tests else []
    for one, test, p in zip(scores, tests, p_values, strict=True):
        own = estimates.estimate(fit.model.contrast_of(one.column))
        large = abs(one.move) > max(own.std_error, _BLENDED * abs(own.value))
        where = (
            design.regressors[one.column].term,
            tuple(map(Expression.column, one.grouping.names)),
        )
        yield Check(
            "unit_means", test, own.value + one.move, p < CLEAR and large, where, p, one.column
        )


def residual_shape(fit: Fit) -> tuple[float, float]:
    """The residuals' skewness and excess kurtosis."""
    mean, second, third, fourth = (fit.sums["powers"] / fit.problem.n).tolist()
    variance = max(second - mean**2, 1e-100)
    skew = third - 3 * mean * second + 2 * mean**3
    tails = fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4
    return skew / variance**1.5, tails / variance**2 - 3


def _normality(fit: Fit) -> Check:
    skewness, kurtosis = residual_shape(fit)
    test = JointTest(fit.problem.n * (skewness**2 / 6 + kurtosis**2 / 24), 2)
    large = abs(skewness) > _SKEWED or kurtosis > _HEAVY_TAILED
    return Check("jarque_bera", test, skewness, test.p_value < CLEAR and large)


def inflations(fit: Fit) -> dict[Term, float]:
    """Each term's VIF for one degree of freedom.

    A term that shares a column with another, as x does with x² or x:g, is left out, since its
    factor depends on where 0 is and says nothing about the data.
    """
    inflation, terms = Inflation(fit), fit.model.design.terms
    names = [name for term in terms for factor in term for name in factor.names]
    once = {name for name in names if names.count(name) == 1}
    return {
        term: inflation.of(columns) ** (1 / len(columns))
        for term in terms
        if (columns := fit.model.columns_of(term))
        and inflation.places
        and all(once.issuperset(factor.names) for factor in term)
    }


def _inflation(fit: Fit) -> Iterator[Check]:
    factors = inflations(fit)
    if factors and len(fit.model.design.terms) > 1 and not fit.separating:
        highest = max(factors.values())
        high = tuple(term for term, factor in factors.items() if factor > HIGH_VIF)
        yield Check("vif", JointTest(highest, nan), highest, bool(high), high)


def influence_records(fit: Fit) -> list[Record]:
    if "influence" not in fit.sums:
        return []
    records = [dict(zip(Influence.FIELDS, row, strict=True)) for row in fit.sums["influence"].top.T]
    if fit.problem.errors.serial:
        records = [record | {"observed": nan, "fitted": nan} for record in records]
    if not fit.model.family.has_one_predictor:
        records = [r | {"observed": fit.model.levels[int(r["observed"])]} for r in records]
    return [record | {"row": int(record["row"])} for record in records]
