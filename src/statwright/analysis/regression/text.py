"""How a fit reads: its conclusion, its printed tables and the notes under them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import isfinite, nan

from statwright.analysis.regression.coded_groups import CodedGroups
from statwright.analysis.regression.design_text import corrected, errors_in_words
from statwright.analysis.regression.examined import ExaminedFit
from statwright.analysis.regression.grids import coefficient_grid
from statwright.analysis.regression.interactions import (
    crossed_gaps,
    gaps_in_words,
    interactions,
    leading_interaction,
)
from statwright.analysis.regression.readings import (
    gap_in_words,
    gap_record,
    typical_reading,
    widest_gap,
)
from statwright.analysis.regression.series_text import timing_sentences
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid, Text
from statwright.core.precision import evened_grid
from statwright.core.rows import Record
from statwright.models.design import names_in, term_label
from statwright.models.error_kinds import CLASSICAL, SATTERTHWAITE
from statwright.models.fitting.fit import Fit
from statwright.models.formula.terms import Term

_MOST_READINGS = 12
_CHECKED = {
    "curvature": "curvature",
    "parallel_slopes": "slopes that differ among groups",
    "breusch_pagan": "unequal variance",
    "jarque_bera": "non-normal residuals",
    "overdispersion": "overdispersion",
    "proportional_odds": "non-proportional odds",
    "proportional_hazards": "non-proportional hazards",
    "autocorrelation": "autocorrelation",
    "varying_slopes": "slopes that differ among units",
    "unit_means": "other slopes between units than within them",
    "vif": "collinearity",
    "cooks_distance": "influential rows",
}
_FIGURES = {
    "r_squared": "R²",
    "adj_r_squared": "adjusted R²",
    "within_r_squared": "within R²",
    "pseudo_r_squared": "share of deviance explained",
    "marginal_r_squared": "marginal R²",
    "conditional_r_squared": "conditional R²",
    "icc": "ICC",
    "concordance": "concordance",
    "residual_sd": "residual SD",
    "autocorrelation": "autocorrelation",
    "aic": "AIC",
    "bic": "BIC",
}
_df_cell: Callable[[float], cells.Cell] = partial(cells.fixed, decimals=1)
_TEST_FORMATS: dict[str, Callable[[float], cells.Cell]] = {
    "statistic": cells.fixed,
    "p_value": partial(cells.p_value, decimals=3),
    **dict.fromkeys(("adj_r_squared", "partial_eta_squared"), partial(cells.fixed, decimals=3)),
}


def test_in_words(test: Record) -> str:
    """ "F(2, 30) = 4.1, p = 0.027", or nothing if there is no test."""
    if not isfinite(test["statistic"]):
        return ""
    name = f"χ²({test['df']})"
    if isfinite(test["df_residual"]):
        name = f"F({test['df']}, {min(round(test['df_residual'], 1), 10**9):.10g})"
    return f"{name} = {words.number(test['statistic'], 3)}, {words.p_clause(test['p_value'])}"


def conclusion(examined: ExaminedFit, gaps: list[Record]) -> str:
    """The reading of the first term, or of the clearest if a dot chose them; then the fit.

    Any figures that it states and the coefficients lack are added to ``gaps``.
    """
    fit, model, tests = examined.fit, examined.fit.model, examined.terms
    estimated = [term for term in tests if fit.model.columns_of(term)]
    if not estimated:
        first = next(iter(examined.coefficients.values()))
        return f"With no predictor, {first['term']} is {words.number(first['estimate'])}."
    searched = fit.problem.formula.has_dot and len(estimated) > 1
    # The clearest of many terms looks clear by chance, so they must first pass together.
    if searched and examined.overall["p_value"] >= 1 - fit.problem.settings.level:
        return _term_in_words(fit, f"any of the {len(estimated):,} terms", examined.overall)
    lead = min(estimated, key=lambda term: _clarity(tests[term])) if searched else estimated[0]
    # The first term is the question, so no other may silently answer in its place.
    asked = [] if fit.problem.formula.has_dot else list(tests)[:1]
    question = asked[0] if asked else lead
    wider = leading_interaction(model, question)
    groups = examined.coded.get(lead)
    if wider and tests[wider]["df"]:
        lead, sentences = wider, _of_interaction(examined, wider, question, gaps)
        sentences += [
            f"One slope misdescribes the {own.n_groups} values of {own.name}: if they stand for "
            f"groups, write C({own.name})."
            for term, own in examined.coded.items()
            if term[0] in wider and own.overrules
        ]
    else:
        sentences = [_inseparable(fit, term) for term in asked if term not in estimated]
        if groups and groups.overrules:
            sentences += _as_groups(examined, groups, gaps)
        else:
            sentences.append(
                _opening(examined, lead, gaps) if tests[lead]["df"] else _inseparable(fit, lead)
            )
    if searched:
        sentences.append(f"That is the clearest of {len(estimated):,} terms.")
    beside = tests if _is_narrowed(examined, lead) else estimated
    held = dict.fromkeys([*names_in(*beside), *fit.problem.formula.strata])
    # A term is tested without its own interactions, so what they nest in it is not held.
    free = names_in(*(term for term in tests if set(lead) <= set(term)))
    if tests[lead]["df"] and (others := [name for name in held if name not in free]):
        sentences.append(f"This holds {words.listing(others, most=4)} fixed.")
    if absorbed := words.listing(fit.problem.settings.absorb):
        sentences.append(f"It is net of the fixed effects of {absorbed}.")
    if not (wider or searched):
        for term in [term for term in interactions(model) if tests[term]["df"]][:1]:
            sentences.append(_of_interaction(examined, term, term, gaps)[0])
    sentences += timing_sentences(fit, lead)
    flagged = [check for check in examined.checks if check.flagged]
    is_curved = any(check.name == "curvature" and lead in check.terms for check in flagged)
    if is_curved and not (groups and groups.overrules):
        sentences.append("The relation is curved, so this is only its average slope.")
    for check in [c for c in flagged if c.name == "parallel_slopes" and lead in c.terms][:1]:
        number, grouping = map(term_label, check.terms)
        sentences.append(
            f"The slope of {number} differs with {grouping}, so this is only an average."
        )
    if any(check.name == "autocorrelation" for check in flagged):
        sentences.append("The rows are not independent, so the interval is too narrow.")
    if any(check.name == "varying_slopes" and lead == check.terms[0] for check in flagged):
        sentences.append(
            "The relation differs among units, which makes it less sure than it seems."
        )
    if any(check.name == "proportional_hazards" and lead in check.terms for check in flagged):
        sentences.append("The ratio changes with time, so this is only its average.")
    if follow_up := fit.problem.formula.follow_up:
        sentences.append(follow_up.counted(fit.figures["n_events"], fit.problem.n))
    if any(check.name == "unit_means" and lead == check.terms[0] for check in flagged):
        sentences.append("The estimate blends a relation within units with another between them.")
    if any(c.name == "overdispersion" for c in flagged) and not fit.problem.errors.is_robust:
        sentences.append("The rows vary more than the model allows, so the interval is too narrow.")
    if fit.method.penalised:
        sentences.append("The data are separated, so the estimates are Firth's.")
    elif fit.separating:
        sentences.append("The data are separated, so a penalty keeps the estimates finite.")
    if isfinite(within := fit.figures.get("within_r_squared", nan)):
        share = words.percent(within, 0)
        left = "that is left" if fit.timing and not absorbed else "that those leave"
        sentences.append(f"The terms account for {share} of the variance {left}.")
    elif isfinite(r_squared := fit.figures.get("r_squared", nan)) and model.design.intercept:
        share, name = words.percent(r_squared, 0), model.outcome.expression.label
        sentences.append(f"The model accounts for {share} of the variance in {name}.")
    return " ".join(sentences)


def _inseparable(fit: Fit, term: Term) -> str:
    absorbed = words.listing(fit.problem.settings.absorb)
    rest = f"the fixed effects of {absorbed}" if absorbed else "the rest of the model"
    return f"These rows cannot tell the part of {term_label(term)} from that of {rest}."


def _is_narrowed(examined: ExaminedFit, term: Term) -> bool:
    """Whether other terms leave this one's test fewer contrasts than it has coefficients."""
    model = examined.fit.model
    return bool(examined.terms[term]["df"] < len(model.slopes(model.columns_of(term))))


def _opening(examined: ExaminedFit, term: Term, gaps: list[Record]) -> str:
    """One coefficient is read out, and several are tested together."""
    fit, test = examined.fit, examined.terms[term]
    design, columns = fit.model.design, set(fit.model.columns_of(term))
    own = [row for one, row in examined.coefficients.items() if one.column in columns]
    names, level = set(names_in(term)), fit.problem.settings.level
    alone = all(r.term == term or names.isdisjoint(r.names) for r in design.regressors)
    tested = _term_in_words(fit, term_label(term), test)
    if len(own) == 1 and alone and fit.problem.n_clusters and not isfinite(test["p_value"]):
        return f"{own[0]['reading']} {tested}".strip()
    if len(own) == 1 and alone:
        return own[0]["reading"] or tested
    if len(own) == 1 and len(names) == 1:
        if (typical := typical_reading(fit.model, names.pop(), level)) is None:
            return tested
        gaps.append(typical[1])
        return typical[0]
    readable = alone and all(row["reading"] for row in own) and not _is_narrowed(examined, term)
    if readable and design.intercept and len(term) == 1 and test["p_value"] < 1 - level:
        return " ".join([tested, *_largest_contrast(examined, term, gaps)])
    return tested


def _largest_contrast(examined: ExaminedFit, term: Term, gaps: list[Record]) -> list[str]:
    """One that the table has is read from there, so that the two agree in their interval."""
    model, level = examined.fit.model, examined.fit.problem.settings.level
    if (gap := widest_gap(model, term, level)) is None:
        return []
    if gap.baseline:
        gaps.append(gap_record(model, gap))
        return [gap_in_words(model, gap, level)]
    place = model.design.terms[term][gap.level - 1], gap.predictor
    (own,) = (r for c, r in examined.coefficients.items() if (c.column, c.predictor) == place)
    return [f"The largest contrast: {own['reading'][0].lower()}{own['reading'][1:]}"]


def _as_groups(examined: ExaminedFit, groups: CodedGroups, gaps: list[Record]) -> list[str]:
    fit, name = examined.fit, groups.name
    test = {**vars(groups.test), "p_value": groups.test.p_value}
    tested = _term_in_words(fit, f"{name}, taken as {groups.n_groups} groups", test)
    gap = [gap_in_words(groups.model, groups.gap, 1 - groups.alpha)] if groups.gap else []
    gaps += [gap_record(groups.model, groups.gap)] if groups.gap else []
    return [
        tested,
        *gap,
        f"The table's one slope misses this: to model the groups, write C({name}).",
    ]


def _of_interaction(
    examined: ExaminedFit, term: Term, first: Term, gaps: list[Record]
) -> list[str]:
    """``first`` is the term that was asked about, and gives the order of the factors."""
    fit, test, level = examined.fit, examined.terms[term], examined.fit.problem.settings.level
    model, is_clear = fit.model, test["p_value"] < 1 - level
    own = [r for c, r in examined.coefficients.items() if c.column in model.design.terms[term]]
    ordered = tuple(sorted(term, key=lambda factor: factor not in first))
    found = crossed_gaps(model, term, ordered, own, level)
    gaps += found.records if found else []
    name = "the hazard" if model.family.is_duration else model.outcome.name
    rest = words.listing(factor.label for factor in ordered[1:]) + " together" * (len(term) > 2)
    link = f"the link between {ordered[0].label} and {name} depends on {rest}"
    figures = f" ({test_in_words(test)})" * isfinite(test["p_value"])
    tested = (
        f"{words.capital(link) if is_clear else f'The data leave open whether {link}'}{figures}."
    )
    if found and len(own) == 1:
        sentences = [gaps_in_words(model, found, level, widest=False), *[tested] * (not is_clear)]
    elif found and is_clear:
        sentences = [tested, gaps_in_words(model, found, level, widest=True)]
    else:
        sentences = [tested]
    # What was asked is still to be said, if it was not the factor that moved.
    is_told = found and len(sentences) + is_clear > 1 and found.moved in first
    if set(first) < set(term) and not is_told and examined.terms[first]["df"]:
        sentences.append(_opening(examined, first, gaps))
    return sentences


def _clarity(test: Record) -> tuple[float, float]:
    """Clearest first. P-values too small to hold tie at 0."""
    return (test["p_value"], -test["statistic"]) if isfinite(test["p_value"]) else (2, 0)


def _term_in_words(fit: Fit, label: str, test: Record) -> str:
    name = "the hazard" if fit.model.family.is_duration else fit.model.outcome.name
    if not isfinite(test["p_value"]) and fit.problem.n_clusters and fit.model.dispersion:
        return f"Too few clusters bear on {label} to test whether {name} differs with it."
    if not isfinite(test["p_value"]) or not fit.model.design.intercept:
        return f"The table gives the part of {label} in predicting {name}."
    if test["p_value"] < 1 - fit.problem.settings.level:
        subject = words.capital(name) if fit.model.family.is_duration else name
        return f"{subject} differs with {label} ({test_in_words(test)})."
    return f"The data leave open whether {name} differs with {label} ({test_in_words(test)})."


def body(examined: ExaminedFit, models: Sequence[Record], beside: Sequence[Block]) -> list[Block]:
    """``beside`` has the coefficients of any rival ``models``."""
    fit, terms = examined.fit, list(examined.terms.values())
    coefficients = list(examined.coefficients.values())
    has_terms = any(r["df"] > 1 for r in terms) or any(len(t) > 1 for t in fit.model.design.terms)
    effects = {} if has_terms else _effects(examined)
    own_df = bool(_own_df(fit, "df", "df"))
    blocks = coefficient_grid(fit, coefficients, effects, has_own_df=own_df).capped()
    readings = list(dict.fromkeys(r["reading"] for r in coefficients if r["reading"]))
    no_intercept = fit.model.family.is_duration or bool(fit.problem.n_absorbed)
    if len(coefficients) + no_intercept > 2 and len(readings) <= _MOST_READINGS:
        blocks += [Text(reading, "point") for reading in readings]
    if has_terms:
        blocks += _term_grid(fit, terms)
    if models:
        fields = {"formula": "model", "n_coefficients": "coefficients"}
        fields |= {
            name: _FIGURES[name] for name in ("adj_r_squared", "aic", "bic") if name in models[0]
        }
        fields |= {"df": "df", **_test_fields(models)}
        formats = dict.fromkeys(("aic", "bic"), lambda value: cells.fixed(value, 1))
        title = "Models of the same rows, each tested against the first"
        models = [{**model, "formula": str(k)} for k, model in enumerate(models, 1)]
        blocks += [*beside, Grid.of(models, fields, title=title, formats=formats | _TEST_FORMATS)]
    return blocks


def _effects(examined: ExaminedFit) -> dict[str, float]:
    """Each term's partial η², under the name of its coefficient."""
    design = examined.fit.model.design
    return {
        design.labels[column]: record["partial_eta_squared"]
        for term, record in examined.terms.items()
        for column in design.terms[term]
        if "partial_eta_squared" in record
    }


def _term_grid(fit: Fit, terms: Sequence[Record]) -> list[Block]:
    errors, has_squares = fit.problem.errors, "sum_of_squares" in terms[0]
    fields = {"term": "term"} | ({"sum_of_squares": "sum of squares"} if has_squares else {})
    fields |= {"df": "df", **_own_df(fit, "df_residual", "error df"), **_test_fields(terms)}
    fields |= {"partial_eta_squared": "partial η²"} if has_squares else {}
    kind = "likelihood ratio" if fit.ratios else "F" if fields["statistic"] == "F" else "Wald"
    title = f"Type II {kind} tests" + f", with {errors_in_words(fit)}" * (
        kind == "F" or errors.is_robust
    )
    grid = Grid.of(terms, fields, title=title, formats={"df_residual": _df_cell, **_TEST_FORMATS})
    if not has_squares:
        return grid.capped()
    residual = "Residual", cells.of(fit.figures["ss_residual"]), cells.of(fit.classical.df)
    blanks = [""] * (len(fields) - len(residual))
    blocks = evened_grid(replace(grid, rows=(*grid.rows, (*residual, *blanks)))).capped()
    if errors.is_robust:
        advice = f"For the textbook table, give {CLASSICAL.spelled}." * errors.by_row
        blocks.append(
            Text(f"These F are no ratios of the sums of squares. {advice}".strip(), "muted")
        )
    return blocks


def _own_df(fit: Fit, field: str, header: str) -> dict[str, str]:
    """The column of degrees of freedom, where each row has its own."""
    return {field: header} if fit.problem.errors is SATTERTHWAITE or corrected(fit) else {}


def _test_fields(records: Sequence[Record]) -> dict[str, str]:
    is_f = any(isfinite(record["df_residual"]) for record in records)
    return {"statistic": "F" if is_f else "χ²", "p_value": "p"}


def _method(fit: Fit) -> str:
    problem, title, errors = (
        fit.problem,
        fit.method.title or fit.model.family.title,
        errors_in_words(fit),
    )
    if fit.method.penalised:
        errors = f"Firth's penalty, {errors} and {'profile' if fit.profiled else 'Wald'} intervals"
    formula = words.shortened(fit.model.formula, 200)
    trials = f" of {sum(fit.sums['trials']):,.0f} trials" if "trials" in fit.sums else ""
    return f"{title}: {formula}, on {problem.n:,} rows{trials}, with {errors}."


def _figure(name: str, value: float) -> str:
    return words.fixed(value, 1) if name in ("aic", "bic") else words.number(value, 3)


def notes(examined: ExaminedFit) -> list[str]:
    fit, model, checks = examined.fit, examined.fit.model, examined.checks
    values, titles = fit.figures, {name: name for name in model.family.extras} | _FIGURES
    known = [name for name in titles if name in values and isfinite(values[name])]
    figures = ", ".join(f"{titles[name]} {_figure(name, values[name])}" for name in known)
    test, lines = test_in_words(examined.overall), [_method(fit)]
    lines.append(f"Fit: {figures}." + (f" All terms together: {test}." if test else ""))
    if any("std_estimate" in record for record in examined.coefficients.values()):
        lines.append("β is the estimate in SDs of the outcome for one SD of the term.")
    if "r_squared" in values and not model.design.intercept:
        lines.append("With no intercept, R² is measured from 0 and not from the mean, as in R.")
    if (model.levels or model.family.has_trials) and model.design.terms:
        lines.append("A typical row has the mean of each number and each commonest level.")
    flagged = {check.name for check in checks if check.flagged}
    if passed := list(dict.fromkeys(_CHECKED[c.name] for c in checks if c.name not in flagged)):
        n = (examined.complete or fit).problem.n
        among = f" on the {n:,} complete rows" if n != fit.problem.n else ""
        lines.append(f"Checks{among} found no clear sign of {words.listing(passed, last='or')}.")
    return lines
