"""A fit's coefficients, terms and rivals as rows of a result's tables."""

from collections.abc import Iterator, Sequence
from math import inf, isfinite, nan
from typing import Any

import numpy as np

from statwright.models.design import term_label
from statwright.models.fitting.fit import Fit
from statwright.models.formula.terms import Term
from statwright.numerics.arrays import Floats
from statwright.numerics.estimates import JointTest, Pooled
from statwright.numerics.least_squares import invert, upper

Record = dict[str, Any]
RATIOS = {"linear": None, "poisson": "rate_ratio"}


def ratio_name(fit: Fit) -> str | None:
    """The field for a coefficient's exponential, if that has a meaning."""
    return RATIOS.get(fit.model.family, "odds_ratio")


def places(fit: Fit) -> Iterator[tuple[int, int]]:
    """The column and the linear predictor of each coefficient, in the order of the table."""
    size, predictors = len(fit.model.design), range(len(fit.model.coefficients))
    if fit.model.family == "ordinal":
        yield from ((index, 0) for index in range(1, size))
        yield from ((0, k) for k in predictors)
    else:
        yield from ((index, k) for k in predictors for index in range(size))


def coefficient_records(fit: Fit) -> list[Record]:
    model, records = fit.model, []
    levels, inflation, kept = model.outcome.levels, Inflation(fit), set(fit.kept.tolist())
    for index, k in places(fit):
        record: Record = {"term": model.design.labels[index]}
        contrast = model.coefficient(index, k)
        if threshold := model.family == "ordinal" and not index:
            record["term"], contrast = f"Threshold[{levels[k]}/{levels[k + 1]}]", -contrast
        if model.family == "multinomial":
            record["outcome"] = levels[k + 1]
        figures = _figures(fit, contrast, ratio=not threshold)
        record |= figures if index in kept else dict.fromkeys(figures, nan)
        records.append(record | {"vif": inflation.of([index])})
    return records


def _figures(fit: Fit, contrast: Floats, *, ratio: bool) -> Record:
    estimates, level = fit.model.estimates, fit.problem.settings.level
    found = estimates.estimate(contrast)
    statistic, p_value, (low, high) = found.statistic(), found.p_value(), found.interval(level)
    if fit.profiled and fit.ratios and found.std_error:
        test, (low, high) = fit.ratios.test(contrast[None]), fit.ratios.interval(contrast, level)
        statistic, p_value = np.sign(found.value) * test.statistic**0.5, test.p_value
    classical = float(fit.classical.std_errors(contrast))
    figures = {
        "estimate": found.value,
        "std_error": found.std_error if found.std_error or not classical else nan,
        "statistic": statistic,
        "df": estimates.df_of(contrast),
        "p_value": p_value,
        "conf_low": low,
        "conf_high": high,
        "std_error_classical": classical,
    }
    if name := ratio_name(fit):
        with np.errstate(over="ignore"):
            ratios = np.exp([found.value, low, high]) if ratio else [nan] * 3
        figures |= dict(zip((name, f"{name}_low", f"{name}_high"), ratios, strict=True))
    if isinstance(estimates, Pooled):
        figures["missing_information"] = estimates.missing_information(contrast)
    return figures


class Inflation:
    """Variance inflation, from the correlations of the slopes' estimates. In R: ``car::vif``."""

    def __init__(self, fit: Fit) -> None:
        slopes = fit.kept[1:].tolist() if fit.model.design.intercept else []
        classical = fit.classical.within if isinstance(fit.classical, Pooled) else fit.classical
        root = classical.root[slopes]
        lengths = np.linalg.norm(root, axis=1, keepdims=True)
        self.places = {index: at for at, index in enumerate(slopes)} if lengths.all() else {}
        if self.places:
            self.factor = upper((root / lengths).T)
            self.inverse = invert(self.factor)

    def of(self, columns: Sequence[int]) -> float:
        """Fox and Monette's generalised factor, which for one column is the usual VIF."""
        at = [self.places[index] for index in columns if index in self.places]
        if not at:
            return nan
        parts = (upper(part) for part in (self.factor[:, at], self.inverse[at].T))
        logs = sum(np.log(abs(np.diag(part))).sum() for part in parts)
        return float(np.exp(min(2 * logs, 700)))


def _contrasts(fit: Fit, term: Term) -> tuple[Floats, Floats]:
    """Those of a term, and those of the interactions that contain it."""
    relatives = [other for other in fit.model.design.terms if set(term) < set(other)]
    return fit.model.slopes(fit.columns_of(term)), fit.model.slopes(fit.columns_of(*relatives))


def term_records(fit: Fit) -> list[Record]:
    """Type II tests: each term after all others but its own interactions. In R: ``car::Anova``."""
    records, inflation = [], Inflation(fit)
    terms = fit.model.design.terms
    every = [_contrasts(fit, term) for term in terms]
    ratios = fit.ratios.tests(every) if fit.ratios else []
    for at, (term, contrasts) in enumerate(zip(terms, every, strict=True)):
        test = ratios[at] if ratios else fit.model.estimates.test(*contrasts)
        record = {"term": term_label(term)} | _tested(test)
        if (residual := fit.figures.get("ss_residual")) is not None:
            classical = fit.classical.test(*contrasts)
            squares = classical.statistic * classical.df * fit.model.dispersion
            record["sum_of_squares"] = squares
            record["partial_eta_squared"] = squares / (squares + residual) if residual else nan
        records.append(record | {"gvif": inflation.of(fit.columns_of(term))})
    return records


def _tested(test: JointTest) -> Record:
    return {
        "statistic": test.statistic,
        "df": test.df,
        "df_residual": test.df_residual,
        "p_value": test.p_value,
    }


def overall(fit: Fit) -> Record:
    """The test of all terms together, against the intercept alone."""
    contrasts, figures = fit.model.slopes(fit.columns_of(*fit.model.design.terms)), fit.figures
    if (
        fit.errors == "classical"
        and "null_deviance" in figures
        and not fit.method.startswith("firth")
    ):
        drop = max(figures["null_deviance"] - figures["deviance"], 0) if len(contrasts) else nan
        record = _tested(JointTest(drop, len(contrasts)))
    else:
        record = _tested((fit.ratios or fit.model.estimates).test(contrasts))
    if fit.model.family == "linear":
        record["statistic_classical"] = fit.classical.test(contrasts).statistic
    return record


def model_records(fits: Sequence[Fit]) -> list[Record]:
    """Each model's figures, and its test against the first if one holds the other."""
    records = []
    for fit in fits:
        figures = fit.figures
        names = ("r_squared", "adj_r_squared", "deviance", "aic", "bic")
        record = {"formula": fit.model.formula, "n_coefficients": len(fit.kept)}
        record |= {name: figures.get(name, nan) for name in names if name in fits[0].figures}
        if fit.problem.settings.ar1:
            # Restricted likelihoods of different terms are likelihoods of different data.
            record |= {"aic": nan, "bic": nan}
        test = _nested(fit, fits[0]) or _nested(fits[0], fit) or JointTest(nan, nan, inf)
        records.append(record | _tested(test))
    return records


def _nested(small: Fit, large: Fit) -> JointTest | None:
    """The test of the columns that the larger model adds, if it has all of the smaller's."""
    inner, outer = (
        {frozenset(fit.model.design.labels[i].split(":")): i for i in fit.kept.tolist()}
        for fit in (small, large)
    )
    if not inner.keys() < outer.keys() or small.model.design.offsets != large.model.design.offsets:
        return None
    extra = large.model.slopes([index for label, index in outer.items() if label not in inner])
    plain = small.method == large.method and not large.separating and large.errors == "classical"
    if plain and "null_deviance" in large.figures and not isfinite(large.classical.df):
        return JointTest(max(small.figures["deviance"] - large.figures["deviance"], 0), len(extra))
    return (large.ratios or large.model.estimates).test(extra)
