"""A fit as a Result."""

from collections.abc import Sequence

from statwright.analysis.regression import records, text
from statwright.analysis.regression.charts import ChartedRows, check_charts
from statwright.analysis.regression.checks import Check, influence_records
from statwright.analysis.regression.design_text import design_sentences
from statwright.analysis.regression.effects import coefficient_chart, effect_charts
from statwright.analysis.regression.examined import ExaminedFit
from statwright.analysis.regression.grids import side_by_side
from statwright.analysis.regression.hazard_charts import drift_charts, survival_charts
from statwright.analysis.regression.means_text import means_answer
from statwright.analysis.regression.request import ModelQuestion
from statwright.analysis.regression.solving import answer
from statwright.analysis.regression.variation import variation_records, variation_values
from statwright.analysis.regression.variation_charts import unit_charts
from statwright.analysis.regression.variation_text import (
    variation_grids,
    variation_notes,
    variation_sentences,
)
from statwright.core.blocks import Block, Section
from statwright.core.charts import Chart
from statwright.core.result import Result
from statwright.core.rows import Record
from statwright.models.design import term_label
from statwright.models.fitting.fit import Fit

_TERMS_NAMED = {
    "curvature": 1,
    "proportional_hazards": 1,
    "varying_slopes": 1,
    "unit_means": 1,
    "parallel_slopes": 2,
}


def regression_result(
    examined: ExaminedFit, question: ModelQuestion, rivals: Sequence[Fit] = ()
) -> Result:
    fit, complete, checks = examined.fit, examined.complete, examined.checks
    model, problem = fit.model, fit.problem
    if question.is_of_means:
        answered = means_answer(examined, question)
    else:
        answered = answer(model, question, problem.settings.level)
    models = records.model_records([fit, *rivals]) if rivals else []
    beside = records.rival_coefficients([fit, *rivals]) if rivals else []
    values = {
        "formula": model.formula,
        "family": model.family.name,
        "errors": problem.errors.name,
        **problem.used.values,
        "level": problem.settings.level,
        **({"event": model.levels[1]} if model.family.is_binary else {}),
        **({"n_clusters": problem.n_clusters} if problem.n_clusters else {}),
        **({"n_trials": round(sum(fit.sums["trials"]))} if "trials" in fit.sums else {}),
        **fit.figures,
        **examined.overall,
        **variation_values(fit),
    }
    if complete and "influence" in complete.sums:
        values["max_leverage"] = complete.sums["influence"].max_leverage
    varied = variation_records(fit)
    gaps: list[Record] = []
    opening = answered.sentence or " ".join(
        [text.conclusion(examined, gaps), *variation_sentences(fit)]
    )
    return Result(
        method=fit.method.prefix + model.family.name,
        title=f"Regression of {model.target}",
        conclusion=" ".join([opening, *design_sentences(fit)]),
        values=values,
        tables={
            "coefficients": list(examined.coefficients.values()),
            "terms": list(examined.terms.values()),
            "checks": list(map(_check_record, checks)),
            "influence": influence_records(complete) if complete else [],
            **({"gaps": gaps} if gaps else {}),
            **varied,
            **({"models": models, "model_coefficients": beside} if models else {}),
            **answered.tables,
        },
        findings=[*examined.findings, *answered.findings, *problem.used.findings],
        notes=[*text.notes(examined), *variation_notes(fit, rivals), *answered.notes],
        body=[
            *text.body(
                examined, models, side_by_side([fit, *rivals], beside).capped() if rivals else ()
            ),
            *variation_grids(fit, varied),
            *answered.blocks,
            *_charts(examined, answered.charts),
        ],
    )


def _check_record(check: Check) -> Record:
    term = sum(check.terms[: _TERMS_NAMED.get(check.name, 0)], ())
    return {
        "name": check.name,
        "term": term_label(term) or None,
        "statistic": check.test.statistic,
        "df": check.test.df,
        "p_value": check.test.p_value,
        "flagged": check.flagged,
    }


def _charts(examined: ExaminedFit, asked: Sequence[Chart]) -> list[Block]:
    fit, complete = examined.fit, examined.complete
    drawn = ChartedRows(complete) if complete else None
    drawn = drawn if drawn and len(drawn.batch) > 1 else None
    # The complete rows may lack a level, and then their codes are not the model's.
    alike = complete is not None and complete.model.design.labels == fit.model.design.labels
    own = drawn if alike else None
    # Rows scatter about their own absorbed levels, and not about the line for the average one.
    dotted = None if fit.problem.settings.absorb else own
    shown = [
        *asked,
        *survival_charts(fit),
        *effect_charts(fit.model, dotted, fit.problem.settings.level),
    ]
    shown += coefficient_chart(fit, examined.coefficients, own)
    checking = [*check_charts(drawn, examined.checks)] if drawn else []
    checking += drift_charts(fit) if "drift" in fit.sums else ()
    galleries = {
        "What the model says": shown,
        "How the units differ": list(unit_charts(fit)),
        "How well it fits": checking,
    }
    return [
        Section(title, tuple(charts), "gallery", page_only=True)
        for title, charts in galleries.items()
        if charts
    ]
