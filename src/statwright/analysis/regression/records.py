"""A fit's coefficients, terms and rivals as rows of a result's tables."""

from collections.abc import Sequence
from math import inf, nan

import numpy as np

from statwright.core.rows import Record
from statwright.methods.verdict import Verdict
from statwright.models.design import term_label
from statwright.models.fitting.fit import Fit
from statwright.models.fitting.fitting import comparable
from statwright.models.formula.terms import Term
from statwright.models.regression.model import Coefficient
from statwright.numerics.estimates import JointTest, Pooled
from statwright.numerics.least_squares import invert, upper


def ratio_field(fit: Fit) -> str:
    """The field for a coefficient's exponential, if that has a meaning."""
    return fit.model.family.link.ratio.replace(" ", "_")


def coefficient_records(fit: Fit) -> dict[Coefficient, Record]:
    inflation, kept, records = Inflation(fit), set(fit.model.kept.tolist()), {}
    for one in fit.model.coefficients:
        names = {"term": one.term} | ({} if one.outcome is None else {"outcome": one.outcome})
        figures = _figures(fit, one)
        figures = figures if one.column in kept else dict.fromkeys(figures, nan)
        records[one] = {**names, **figures, "vif": inflation.of([one.column])}
    return records


def rival_coefficients(fits: Sequence[Fit]) -> list[Record]:
    """Those of each fit, after its number from 1."""
    each = enumerate(map(coefficient_records, fits), 1)
    return [{"model": number, **record} for number, own in each for record in own.values()]


def verdict_of(record: Record) -> Verdict:
    interval = record["conf_low"], record["conf_high"]
    return Verdict(record["estimate"], record["std_error"], record["p_value"], interval)


def _figures(fit: Fit, coefficient: Coefficient) -> Record:
    contrast = fit.model.contrast_of(coefficient.column, coefficient.predictor)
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
    if name := ratio_field(fit):
        with np.errstate(over="ignore"):
            ratios = [nan] * 3 if coefficient.is_threshold else np.exp([found.value, low, high])
        figures |= dict(zip((name, f"{name}_low", f"{name}_high"), ratios, strict=True))
    if isinstance(estimates, Pooled):
        figures["missing_information"] = estimates.missing_information(contrast)
    return figures


class Inflation:
    """Variance inflation, from the correlations of the slopes' estimates. In R: ``car::vif``."""

    def __init__(self, fit: Fit) -> None:
        slopes = fit.model.kept[1:].tolist() if fit.model.design.intercept else []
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


def term_records(fit: Fit) -> dict[Term, Record]:
    """Type II tests: each term after all others but its own interactions. In R: ``car::Anova``."""
    records, inflation, terms = {}, Inflation(fit), fit.model.design.terms
    every = list(map(fit.model.type_two, terms))
    ratios = fit.ratios.tests(every) if fit.ratios else []
    for at, (term, contrasts) in enumerate(zip(terms, every, strict=True)):
        test = ratios[at] if ratios else fit.model.estimates.test(*contrasts)
        record = {"term": term_label(term)} | _tested(test)
        if (residual := fit.figures.get("ss_residual")) is not None:
            classical = fit.classical.test(*contrasts)
            squares = classical.statistic * classical.df * fit.model.dispersion
            record["sum_of_squares"] = squares
            record["partial_eta_squared"] = squares / (squares + residual) if residual else nan
        records[term] = record | {"gvif": inflation.of(fit.model.columns_of(term))}
    return records


def _tested(test: JointTest) -> Record:
    return {**vars(test), "p_value": test.p_value}


def _goes_by_deviance(fit: Fit) -> bool:
    plain = not (fit.problem.errors.is_robust or fit.method.penalised)
    return plain and "null_deviance" in fit.figures


def overall(fit: Fit) -> Record:
    """The test of all terms together, against the intercept alone."""
    contrasts, figures = (
        fit.model.slopes(fit.model.columns_of(*fit.model.design.terms)),
        fit.figures,
    )
    if _goes_by_deviance(fit):
        drop = max(figures["null_deviance"] - figures["deviance"], 0) if len(contrasts) else nan
        record = _tested(JointTest(drop, len(contrasts)))
    else:
        record = _tested((fit.ratios or fit.model.estimates).test(contrasts))
    if fit.model.family.is_least_squares:
        record["statistic_classical"] = fit.classical.test(contrasts).statistic
    return record


def model_records(fits: Sequence[Fit]) -> list[Record]:
    """Each model's figures, and its test against the first if one holds the other."""
    records, fits = [], list(map(comparable, fits))
    names = ["r_squared", "adj_r_squared", "deviance", "aic", "bic"]
    if any(fit.variation for fit in fits):
        names = ["log_likelihood", "aic", "bic"]
    for fit in fits:
        figures = fit.figures
        record = {
            "formula": fit.model.formula,
            "n_coefficients": len(fit.model.kept) - fit.model.family.is_duration,
        }
        record |= {name: figures.get(name, nan) for name in names if name in fits[0].figures}
        if fit.method.restricted:
            record |= {"aic": nan, "bic": nan}
        test = _nested(fit, fits[0]) or _nested(fits[0], fit) or JointTest(nan, nan, inf)
        records.append(record | _tested(test))
    return records


def _nested(small: Fit, large: Fit) -> JointTest | None:
    """The test of the columns that the larger model adds, if it has all of the smaller's."""
    inner, outer = (
        {frozenset(fit.model.design.labels[i].split(":")): i for i in fit.model.kept.tolist()}
        for fit in (small, large)
    )
    few, many = (
        {*labels, *(fit.variation.parameters if fit.variation else ())}
        for labels, fit in ((inner, small), (outer, large))
    )
    if not few < many or small.model.design.offsets != large.model.design.offsets:
        return None
    extra = large.model.slopes([index for label, index in outer.items() if label not in inner])
    if large.variation or (small.method == large.method and _goes_by_deviance(large)):
        # Deviances would not do, since each model has its own value of any extra parameter.
        gain = large.figures["log_likelihood"] - small.figures["log_likelihood"]
        return JointTest(max(2 * gain, 0), len(many - few))
    return (large.ratios or large.model.estimates).test(extra)
