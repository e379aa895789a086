"""The ``regress`` verb."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Annotated, Literal, SupportsFloat, Unpack

from statwright.analysis.regression.request import Missing, ModelQuestion, RegressionRequest
from statwright.analysis.regression.roles import RegressionRoles
from statwright.analysis.regression.running import run_regression
from statwright.core.arguments import verb
from statwright.core.errors import StatwrightError
from statwright.core.options import ColumnName, FormulaText, Group, LevelName, ModelFormula, Range
from statwright.core.result import Value
from statwright.methods.imputation.request import Imputing
from statwright.methods.structure.glimpse import glimpsed_positions
from statwright.models.error_kinds import ErrorsName, errors_asked
from statwright.models.families import cox
from statwright.models.families.registry import FAMILIES, FamilyName
from statwright.models.fitting import censoring
from statwright.models.fitting.problem import prepare_early
from statwright.models.fitting.settings import ModelSettings
from statwright.models.formula.terms import Formula, parse_formula
from statwright.models.regression.model import RegressionModel
from statwright.numerics.arrays import DEFAULT_SEED, Floats
from statwright.readers.files import in_place
from statwright.table import unread
from statwright.table.table import Table
from statwright.verbs import survival_options as survival
from statwright.verbs.common import finished, opened, opened_as_stored, opened_for_inference
from statwright.verbs.imputation_options import GAPS, RowAndGapOptions
from statwright.verbs.options import (
    CHALLENGES,
    Cite,
    Cluster,
    Columns,
    Data,
    Event,
    Input,
    Level,
    RowOptions,
    Seed,
    SurveyWeights,
)
from statwright.verbs.predict import Fitted, SavedModel, model_path

_ERRORS, _ASKING = Group("Errors"), Group("Asking the model")


class RegressionResult(Fitted):
    """A regression's values, of which each fit has those that suit its family."""

    model: RegressionModel
    formula: str
    family: str
    errors: str
    n_clusters: int
    n_trials: int
    df_absorbed: int
    within_r_squared: Value
    df_residual: Value
    statistic_classical: Value
    r_squared: Value
    adj_r_squared: Value
    pseudo_r_squared: Value
    residual_sd: Value
    ss_model: Value
    ss_residual: Value
    ss_total: Value
    deviance: Value
    null_deviance: Value
    log_likelihood: Value
    aic: Value
    bic: Value
    dispersion: Value
    theta: Value
    theta_std_error: Value
    autocorrelation: Value
    related: str
    held_fixed: str
    estimate_pooled: Value
    icc: Value
    marginal_r_squared: Value
    conditional_r_squared: Value
    singular: bool
    converged: bool
    n_events: int
    concordance: Value
    max_leverage: Value
    imputations: int
    iterations: int
    delta_scale: str

    @property
    def term_names(self) -> tuple[str, ...]:
        """The name of each of the ``coefficients``, in the order of their table."""
        return tuple(coefficient.name for coefficient in self.model.coefficients)

    @property
    def coefficients(self) -> Floats:
        """The estimates, with NaN for a term that others determine. In R: ``coef``."""
        return self.model.reported.values.copy()

    @property
    def covariance(self) -> Floats:
        """That of the ``coefficients``, by the fit's kind of errors. In R: ``vcov``."""
        return self.model.reported.root @ self.model.reported.root.T


@verb
def regress(
    data: Input,
    formula: Annotated[
        str,
        ModelFormula(),
        'Such as "y ~ x + log(z) + g * x + I(x**2)". A dot is every other column. '
        '"(1 + x | subject)" lets the intercept and the slope of x differ among subjects.',
    ],
    *rivals: Annotated[
        str, ModelFormula(), "Further formulas, to compare with the first on the same rows."
    ],
    family: Annotated[
        FamilyName | Literal["cox"] | None,
        "By default, linear for a number, logistic for two values, else multinomial or ordinal. "
        "For counts, poisson, or negbin if they vary more than Poisson counts do. A `status` "
        "makes it cox.",
    ] = None,
    event: Annotated[
        Event,
        "The outcome's value whose odds a logistic model gives, or the value of `status` that is "
        "the event.",
    ] = None,
    status: survival.Status = None,
    start: survival.Start = None,
    reference: Annotated[
        Mapping[str, str] | None,
        LevelName(),
        "The level of a category that its others are compared with. By default, the first.",
    ] = None,
    errors: Annotated[
        ErrorsName | None,
        _ERRORS,
        "By default, hc3 for linear and Poisson models, classical for the others, and clustered "
        "(CR2) for rows in clusters. With `cluster`, cr1 gives the errors of Stata and vcovCL.",
    ] = None,
    cluster: Cluster = None,
    survey_weights: SurveyWeights = None,
    weights: Annotated[
        str | None,
        ColumnName("number"),
        "The column that gives each row's precision, for weighted least squares. For a logistic "
        "model of shares, their trials.",
    ] = None,
    exposure: Annotated[
        str | None,
        ColumnName("number"),
        "The column of time or size at risk, for a model of rates.",
    ] = None,
    trials: Annotated[
        str | None,
        ColumnName("number"),
        "The column of trials, of which the outcome counts the successes.",
    ] = None,
    absorb: Annotated[
        Columns,
        "Give each level of these columns its own intercept, as fixed effects of any number.",
    ] = (),
    ar1: Annotated[
        bool, _ERRORS, "Let each row's error carry over to the next, as in a time series."
    ] = False,
    time: Annotated[
        str | None,
        ColumnName(),
        _ERRORS,
        "The column of dates or periods along which the rows form a series. By default, an "
        "evident one; and for `ar1`, the order of the rows.",
    ] = None,
    level: Level = 0.95,
    at: Annotated[
        Mapping[str, str | SupportsFloat | date] | None,
        LevelName(),
        _ASKING,
        "Predict with a predictor at this value. Those not given are at typical values.",
    ] = None,
    solve_for: Annotated[
        str | None,
        ColumnName("number", "date"),
        _ASKING,
        "Find the value of this predictor at which the prediction is `target`.",
    ] = None,
    target: Annotated[
        float | None,
        Range(),
        _ASKING,
        "The wanted prediction: in the outcome's units, or a probability.",
    ] = None,
    means: Annotated[
        Columns,
        _ASKING,
        "Give the adjusted mean of each level of this predictor, or of each combination of "
        "several, and compare all pairs by Tukey's method.",
    ] = (),
    within: Annotated[
        Columns, _ASKING, "Give `means` or `marginal` apart for each level of this predictor."
    ] = (),
    contrast: Annotated[
        Sequence[str],
        FormulaText(),
        _ASKING,
        'A planned contrast of the `means`, such as "(a + b) / 2 - control", or a weight for '
        'each, such as "1,1,-2".',
    ] = (),
    marginal: Annotated[
        bool, _ASKING, "Give each predictor's average effect, in the outcome's own units."
    ] = False,
    save: SavedModel = None,
    missing: Annotated[
        Missing,
        GAPS,
        "Drop incomplete rows, impute their gaps, or use full-information maximum likelihood.",
    ] = "drop",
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
    cite: Cite = False,
    **shared: Unpack[RowAndGapOptions],
) -> RegressionResult:
    """Model an outcome from predictors, check the fit, and read it in the data's units.

    Evident clusters, time series, censoring and sampling weights are allowed for, unless an option
    says otherwise. A coefficient is an association with the other terms held fixed, and not by
    itself a cause. In R: ``lm``, ``glm``, ``MASS::glm.nb``, ``nnet::multinom``, ``MASS::polr``,
    ``nlme::gls``, ``lmerTest::lmer``, ``lme4::glmer``, ``survival::coxph`` or ``survey::svyglm``,
    with ``sandwich::vcovHC``, ``clubSandwich::vcovCR``, ``car::Anova`` and ``emmeans``.

    Examples
    --------
    >>> import statwright as sw
    >>> fit = sw.regress(sw.penguins(), "body_mass_g ~ flipper_length_mm + sex")
    >>> fit.term_names[1], round(float(fit.coefficients[1]), 2), round(fit.r_squared, 3)
    ('flipper_length_mm', 46.98, 0.806)
    """
    kind = errors_asked(errors, ar1, cluster, weights, time)
    chosen = (FAMILIES | {"cox": cox.FAMILY}).get(family or "")
    settings = ModelSettings(
        chosen, event, reference or {}, kind, cluster, weights, exposure, time, level, trials
    )
    settings = replace(settings, absorb=tuple(dict.fromkeys(absorb)), survey_weights=survey_weights)
    question = ModelQuestion(
        at or {}, solve_for, target, tuple(means), tuple(within), tuple(contrast), marginal
    )
    imputing = Imputing.requested(missing, seed, shared)
    request = RegressionRequest(
        settings, question, missing, imputing, randomized, challenge, seed, cite
    )
    table, formulas = _opened(data, shared, [formula, *rivals], request, status, start)
    table, formulas, settings = censoring.settled(table, formulas, settings.under(table.structure))
    request = replace(request, settings=settings)
    path, run = model_path(save, table), run_regression(table, formulas, request)
    result = finished(run.result, table, request.columns(formulas))
    return RegressionResult.kept(result, run.model, path)


def _opened(
    data: Data,
    rows: RowOptions,
    sources: Sequence[str],
    request: RegressionRequest,
    status: str | None,
    start: str | None,
) -> tuple[Table, list[Formula]]:
    """The table with the structure that the model must honour, and the formulas without dots."""
    table = opened_as_stored(in_place(data), rows)
    # A dot must not make a column of counts look named, so formulas are first read without it.
    bare = [
        censoring.with_status(parse_formula(source, ["."], table.columns), status, start)
        for source in sources
    ]
    table = opened(table, {}, *(name for name in request.columns(bare) if name != "."))
    usable, named = table.names("number", "category", "ordinal", "date"), request.columns()

    def with_dots(without: Sequence[str]) -> list[Formula]:
        dot = [name for name in usable if name not in (*named, status, start, *without)]
        formulas = (parse_formula(source, dot, table.columns) for source in sources)
        return [censoring.with_status(formula, status, start) for formula in formulas]

    if unread.n_cells(table, usable):
        # Most tables have no structure, so the model's first pass brings the rows that show it.
        unread.expect(table, glimpsed_positions(table))
        with suppress(StatwrightError):
            prepare_early(table, with_dots(())[0], request.settings)
    roles = RegressionRoles.found_in(table, bare, request)
    formulas = with_dots(roles.columns)
    return roles.honoured(opened_for_inference(table, {}, *request.columns(formulas)), formulas)
