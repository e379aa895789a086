"""The ``regress`` verb."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Annotated, Literal, SupportsFloat, get_args

from statwright.analysis.regression.request import ModelQuestion, RegressionRequest
from statwright.analysis.regression.running import run_regression
from statwright.core import words
from statwright.core.arguments import verb
from statwright.core.errors import StatwrightError, require_choice
from statwright.core.files import check_destination
from statwright.core.options import ColumnName, FormulaText, LevelName
from statwright.core.result import Result
from statwright.methods.imputation.cases import ImputationPlan
from statwright.methods.imputation.request import Imputing
from statwright.models.fitting.settings import Errors, Family, ModelSettings
from statwright.models.formula.terms import Formula, parse_formula
from statwright.models.regression import stored
from statwright.models.storage import Fitted, save_model
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.table.table import Table
from statwright.verbs.common import finished, opened, opened_as_stored, opened_for_inference
from statwright.verbs.imputation_options import (
    GAPS,
    Auxiliary,
    Delta,
    DeltaIn,
    Imputations,
    ImputerName,
    Iterations,
)
from statwright.verbs.options import (
    CHALLENGES,
    CountsIn,
    Data,
    Destination,
    Event,
    Input,
    Level,
    Seed,
)

Missing = Literal["drop", "impute", "ml"]


@verb
def regress(
    data: Input,
    formula: Annotated[
        str,
        FormulaText(),
        'Such as "y ~ x + log(z) + g * x + I(x**2)". A dot is every other column.',
    ],
    *rivals: Annotated[
        str, FormulaText(), "Further formulas, to compare with the first on the same rows."
    ],
    family: Annotated[
        Family | None,
        "By default, linear for a number, logistic for two values, else multinomial or ordinal.",
    ] = None,
    event: Annotated[Event, "The outcome's value whose odds a logistic model gives."] = None,
    reference: Annotated[
        Mapping[str, str] | None,
        LevelName(),
        "The level of a category that its others are compared with. By default, the first.",
    ] = None,
    errors: Annotated[
        Errors | None,
        "By default, hc3 for linear and Poisson models, and classical for the others.",
    ] = None,
    cluster: Annotated[
        str | None, ColumnName(), "The column that groups related rows, for clustered errors."
    ] = None,
    weights: Annotated[
        str | None,
        ColumnName(),
        "The column that gives each row's precision, for weighted least squares.",
    ] = None,
    exposure: Annotated[
        str | None,
        ColumnName(),
        "The column of time or size at risk, for a Poisson model of rates.",
    ] = None,
    ar1: Annotated[
        bool, "Let each row's error carry over to the next, as in a time series."
    ] = False,
    time: Annotated[
        str | None,
        ColumnName(),
        "The column that orders the rows for --ar1. By default, they are in order.",
    ] = None,
    level: Level = 0.95,
    at: Annotated[
        Mapping[str, str | SupportsFloat] | None,
        "Predict with a predictor at this value. Those not given are at typical values.",
    ] = None,
    solve_for: Annotated[
        str | None,
        ColumnName(),
        "Find the value of this predictor at which the prediction is --target.",
    ] = None,
    target: Annotated[
        float | None, "The wanted prediction: in the outcome's units, or a probability."
    ] = None,
    save: Annotated[Destination, "Write the model to this file, for predict."] = None,
    missing: Annotated[
        Missing,
        GAPS,
        "Drop incomplete rows, impute their gaps, or use full-information maximum likelihood.",
    ] = "drop",
    imputations: Imputations = 20,
    imputer: ImputerName = "pmm",
    iterations: Iterations = None,
    auxiliary: Auxiliary = (),
    delta: Delta = None,
    delta_in: DeltaIn = None,
    randomized: Annotated[
        bool,
        CHALLENGES,
        "The first term was assigned at random. Word the result as its effect, and check that "
        "the other columns are balanced.",
    ] = False,
    challenge: Annotated[
        bool,
        CHALLENGES,
        "Try to break the leading terms: by other columns, single rows, ranks and gaps.",
    ] = True,
    seed: Annotated[
        Seed, "The seed of the imputations, and of the sample in which a long table is challenged."
    ] = DEFAULT_SEED,
    counts_in: CountsIn = None,
) -> Fitted:
    """Model an outcome from predictors, check the fit, and read it in the data's units.

    Rows are taken to be independent, unless --cluster or --ar1 says otherwise. A coefficient is
    an association with the other terms held fixed, and not by itself a cause. In R: ``lm``,
    ``glm``, ``nnet::multinom``, ``MASS::polr`` or ``nlme::gls``, with ``sandwich::vcovHC`` and
    ``car::Anova``.

    Examples
    --------
    >>> import statwright as sw
    >>> fit = sw.regress(sw.penguins(), "body_mass_g ~ flipper_length_mm + sex")
    >>> round(fit.tables["coefficients"][1]["estimate"], 2), round(fit.r_squared, 3)
    (46.98, 0.806)
    """
    require_choice(missing, get_args(Missing), "--missing")
    question = ModelQuestion(at or {}, solve_for, target)
    plan = ImputationPlan(imputer, imputations, iterations, seed, auxiliary)
    imputing = Imputing.of(missing, plan, delta, delta_in)
    settings = ModelSettings(
        family, event, reference or {}, errors, cluster, weights, exposure, ar1, time, level
    )
    request = RegressionRequest(settings, question, missing, imputing, randomized, challenge, seed)
    if rivals and missing != "drop":
        raise StatwrightError("Models are compared on complete rows, so leave out --missing.")
    table, formulas, used = _opened(
        data, counts_in, [formula, *rivals], [*settings.columns, *imputing.plan.auxiliary]
    )
    path = None if save is None else Path(save).expanduser()
    if path is not None:
        check_destination(path, table.source.paths)
    run = run_regression(table, formulas, request)
    result = run.result
    notes = [*result.notes, *_dot_note(table, formulas[0], used)]
    notes += [f"Saved the model as {path}."] if path else []
    result = finished(replace(result, notes=notes), table, used)
    result = replace(result, inputs=[*result.inputs, *([path] if path else [])])
    model = replace(run.model, cautions=tuple(dict.fromkeys(f.code for f in result.findings)))
    parts = {field.name: getattr(result, field.name) for field in fields(Result)}
    fitted = Fitted(**parts, kind=stored.KIND, model=stored.to_document(model))
    if path is not None:
        save_model(fitted, path)
    return fitted


def _opened(
    data: Data, counts_in: str | None, sources: Sequence[str], options: Sequence[str]
) -> tuple[Table, list[Formula], list[str]]:
    """The table, the formulas with their dots filled in, and every column that is used."""
    if not all(isinstance(source, str) for source in sources):
        raise StatwrightError('A formula is one piece of text, such as "y ~ x + group".')
    table = opened_as_stored(data, counts_in)
    # A dot must not make a column of counts look named, so formulas are first read without it.
    bare = [parse_formula(source, ["."]) for source in sources]
    table = opened(table, None, *(name for name in _columns(bare) if name != "."), *options)
    rest = [n for n in table.names("number", "category", "ordinal", "date") if n not in options]
    formulas = [parse_formula(source, rest) for source in sources]
    for rival in formulas[1:]:
        if rival.outcome != formulas[0].outcome:
            raise StatwrightError(
                f"Models can be compared only on one outcome, and these have "
                f"{formulas[0].outcome.label} and {rival.outcome.label}."
            )
    used = [*_columns(formulas), *options]
    return opened_for_inference(table, None, *used), formulas, used


def _columns(formulas: Sequence[Formula]) -> list[str]:
    return [name for formula in formulas for name in (*formula.outcome.names, *formula.predictors)]


def _dot_note(table: Table, formula: Formula, used: Sequence[str]) -> list[str]:
    passed = [name for name in table.names("text", "identifier") if name not in used]
    if not (formula.has_dot and passed):
        return []
    return [f"The dot leaves out text and identifiers: {words.listing(passed)}."]
