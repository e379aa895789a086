"""A regression as a line in APA style."""

from math import isfinite, nan

from statwright.analysis.regression.examined import ExaminedFit
from statwright.analysis.regression.records import ratio_field
from statwright.core import apa, words
from statwright.core.rows import Record
from statwright.methods.addendum import Addendum
from statwright.models.fitting.fit import Fit

_MOST_CITED = 20


def citation(examined: ExaminedFit) -> Addendum:
    """The first slopes, and then the test of all terms together."""
    fit, regressors = examined.fit, examined.fit.model.design.regressors
    slopes = [
        f"{one.name}: {_coefficient(fit, record)}"
        for one, record in examined.coefficients.items()
        if (regressors[one.column].parts or len(regressors) == 1) and isfinite(record["p_value"])
    ]
    text = "; ".join(filter(None, [*slopes[:_MOST_CITED], _whole(fit, examined.overall)]))
    return Addendum(values={"citation": text}, notes=[f"APA: {text}"] * bool(text))


def _coefficient(fit: Fit, record: Record) -> str:
    error, ratio = record["std_error"], ratio_field(fit)
    estimate, low, high = (
        words.number(record[name], 3, spread=error)
        for name in ("estimate", "conf_low", "conf_high")
    )
    parts = [f"b = {estimate}", f"SE = {words.number(error, 3)}"]
    if ratio:
        ends = (record[ratio + end] for end in ("", "_low", "_high"))
        spread = record[f"{ratio}_high"] - record[f"{ratio}_low"]
        value, low, high = (words.number(end, 3, spread=spread) for end in ends)
        parts.append(f"{''.join(word[0] for word in ratio.upper().split('_'))} = {value}")
    parts.append(f"{words.confidence(fit.problem.settings.level)} [{low}, {high}]")
    symbol = apa.with_df("t", record["df"]) if isfinite(record["df"]) else "z"
    parts += [f"{symbol} = {words.fixed(record['statistic'])}", apa.cited_p(record["p_value"])]
    return ", ".join(parts)


def _whole(fit: Fit, test: Record) -> str:
    """With absorbed effects the test is of the terms alone, and so is the R² beside it."""
    parts, within = [], "within_r_squared" in fit.figures
    if isfinite(share := fit.figures.get("within_" * within + "r_squared", nan)):
        parts.append(apa.without_zeros(f"{'within ' * within}R² = {words.fixed(share)}"))
    if isfinite(test["statistic"]):
        trials = fit.sums.get("trials")
        symbol = f"χ²({test['df']}, N = {fit.problem.n if trials is None else round(sum(trials))})"
        if isfinite(test["df_residual"]):
            symbol = apa.with_df("F", test["df"], test["df_residual"])
        parts += [f"{symbol} = {words.fixed(test['statistic'])}", apa.cited_p(test["p_value"])]
    return f"model: {', '.join(parts)}" * bool(parts)
