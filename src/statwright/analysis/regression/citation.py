"""A regression as the methods and the results of a paper state it."""

from collections.abc import Sequence
from math import isfinite, nan

from statwright.analysis.regression.examined import ExaminedFit
from statwright.analysis.regression.grids import for_estimates, for_ratios
from statwright.analysis.regression.records import ratio_field
from statwright.analysis.regression.request import RegressionRequest
from statwright.core import apa, words
from statwright.core.result import R
from statwright.core.rows import Record
from statwright.methods.citing.errors import say_errors
from statwright.methods.citing.paragraph import MethodsParagraph
from statwright.methods.citing.shared import CORRECTIONS, say_imputed, say_level
from statwright.models.design import term_label
from statwright.models.fitting.fit import Fit

_MOST_CITED, _MOST_IN_PROSE = 20, 6
_GLM = "[McCullagh & Nelder, 1989]"
MODELS = {
    "linear": "a linear regression",
    "logistic": f"a logistic regression {_GLM}",
    "binomial": f"a binomial regression with a logit link {_GLM}",
    "poisson": f"a Poisson regression {_GLM}",
    "negbin": "a negative binomial regression [Lawless, 1987]",
    "multinomial": "a multinomial logistic regression [Agresti, 2013]",
    "ordinal": "a proportional-odds regression [McCullagh, 1980]",
    "cox": "a Cox proportional-hazards regression [Cox, 1972]",
}
FITTED_BY = {
    "": "",
    "weighted_": "It was fitted by weighted least squares.",
    "mixed_": "",
    "firth_": "As the data are separated, the likelihood had Firth's penalty [Firth, 1993].",
    "ar1_": "It was fitted by generalised least squares with AR(1) errors, using REML "
    "[Pinheiro & Bates, 2000].",
    "series_": "It was fitted by generalised least squares with AR(1) errors, whose correlation "
    "was found by REML [Pinheiro & Bates, 2000].",
    "fiml_": "Rows with missing values were kept by full-information maximum likelihood, which "
    "takes the values to be missing at random [Enders & Bandalos, 2001].",
}


def cited(result: R, examined: ExaminedFit, request: RegressionRequest, conclusion: str) -> R:
    """The ``conclusion``, then the first slopes, and then the test of all terms together."""
    fit, regressors = examined.fit, examined.fit.model.design.regressors
    records = list(examined.coefficients.values())
    slopes = [
        (one.name, _coefficient(fit, record, records))
        for one, record in examined.coefficients.items()
        if (regressors[one.column].parts or len(regressors) == 1) and isfinite(record["p_value"])
    ]
    whole = _whole(fit, examined.overall)
    lines = [*slopes[:_MOST_CITED], *[("model", whole)] * bool(whole)]
    sentences = [f"For {name}, {figures}." for name, figures in slopes[:_MOST_IN_PROSE]]
    sentences += [f"For the model as a whole, {whole}."] * bool(whole)
    results = " ".join([conclusion, *sentences])
    return _methods(examined, request).added_to(result, results, "; ".join(map(": ".join, lines)))


def _methods(examined: ExaminedFit, request: RegressionRequest) -> MethodsParagraph:
    fit, methods = examined.fit, MethodsParagraph()
    model, problem, settings = fit.model, fit.problem, fit.problem.settings
    outcome = model.outcome.expression.label
    if model.family.is_binary:
        outcome = f"whether {outcome} is {model.levels[1]}"
    elif follow_up := problem.formula.follow_up:
        outcome = f"{follow_up.duration} until {follow_up.status} = {follow_up.event}"
    terms = words.listing(map(term_label, model.design.terms), most=_MOST_CITED) or "an intercept"
    kind = MODELS[model.family.name]
    methods.say(f"We fitted {kind} of {{y}} on {{terms}}.", y=outcome, terms=terms)
    if model.family.is_duration:
        methods.say("Ties were treated by Efron's method [Efron, 1977].")
    if how := FITTED_BY[fit.method.prefix]:
        methods.say(how)
    if problem.formula.random:
        _say_random(methods, fit)
    others = {
        "The offset was {}.": [offset.label for offset in problem.formula.offsets],
        "The baseline hazard was stratified by {}.": problem.formula.strata,
        "The fixed effects of {} were absorbed.": settings.absorb,
    }
    for sentence, names in others.items():
        if names:
            methods.say(sentence.replace("{}", "{names}"), names=words.listing(names))
    say_errors(methods, fit)
    if fit.profiled:
        methods.say("Intervals and tests are from the profile likelihood.")
    if request.missing == "impute" and fit is not examined.complete:
        say_imputed(methods, request.imputing.plan)
    if request.question.means:
        family = CORRECTIONS["holm"] if request.question.contrasts else "Tukey's method"
        methods.say(f"Adjusted means [Searle et al., 1980] were compared by {family}.")
    if request.question.marginal:
        methods.say("Marginal effects were averaged over the rows, with delta-method errors.")
    say_level(methods, settings.level)
    return methods.count_rows(problem.n, problem.used.n_dropped)


def _say_random(methods: MethodsParagraph, fit: Fit) -> None:
    how = "maximum likelihood, with Laplace's approximation [Tierney & Kadane, 1986]"
    if fit.model.family.is_least_squares:
        how = "REML [Patterson & Thompson, 1971]" if fit.method.restricted else "maximum likelihood"
    methods.say(
        f"It was a mixed model [Laird & Ware, 1982], {{formula}}, fitted by {how}.",
        formula=fit.model.formula,
    )


def _coefficient(fit: Fit, record: Record, every: Sequence[Record]) -> str:
    """With the digits that the table has."""
    show, ratio = for_estimates(every), ratio_field(fit)
    parts = [f"b = {show(record['estimate'])}", f"SE = {show(record['std_error'])}"]
    low, high = show(record["conf_low"]), show(record["conf_high"])
    if ratio:
        value, low, high = (for_ratios(every)(record[ratio + end]) for end in ("", "_low", "_high"))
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
    return ", ".join(parts)
