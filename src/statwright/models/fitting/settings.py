"""What the user asked of a model, apart from its formula."""

from collections.abc import Callable, Mapping
from dataclasses import field, replace

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.models.error_kinds import CLUSTERED, CR1, SURVEY, ErrorKind
from statwright.models.families.family import Family
from statwright.models.families.registry import FAMILIES
from statwright.models.formula.terms import Formula
from statwright.table.structure import Structure
from statwright.table.time_axis import TimeAxis

_SURER = 0.9


@frozen
class ModelSettings:
    """``statwright.regress`` documents each of these. The outcome chooses a missing ``family``.

    Preparing a model adds the columns that give each row's ``period`` on the ``axis``, and its
    ``series`` if there are a few. A model of the mean alone holds a trend only if it ``detrends``.
    A panel's slopes come from within its series if their error is under ``within_bar`` times that
    of the pooled ones. One whose user named its units, and not its time, is fitted ``as_written``.
    """

    family: Family | None = None
    event: str | None = None
    reference: Mapping[str, str] = field(default_factory=dict)
    errors: ErrorKind | None = None
    cluster: str | None = None
    weights: str | None = None
    exposure: str | None = None
    time: str | None = None
    level: float = 0.95
    trials: str | None = None
    absorb: tuple[str, ...] = ()
    survey_weights: str | None = None
    strata: str | None = None
    axis: TimeAxis | None = None
    period: str | None = None
    series: str | None = None
    shares_periods: bool = False
    detrends: bool = False
    within_bar: float = 0.0
    as_written: bool = False

    def under(self, structure: Structure) -> "ModelSettings":
        """These settings for rows that have this structure. Errors that were named are kept."""
        settings = replace(self, survey_weights=structure.weights)
        if self.errors in (None, CLUSTERED, CR1):
            settings = replace(settings, axis=structure.time, time=None)
        if (self.absorb or self.cluster) and not (self.time or self.axis):
            settings = replace(settings, as_written=True)
        if self.errors is None and not structure.stays_pooled:
            settings = replace(settings, within_bar=_SURER)
        if self.errors not in (None, CLUSTERED):
            return settings
        settings = replace(settings, cluster=structure.cluster or self.cluster)
        if structure.weights:
            return replace(settings, errors=SURVEY, strata=structure.strata)
        return replace(settings, errors=CLUSTERED) if settings.cluster else settings

    def against_survey_weights(self, formula: Formula) -> str | None:
        """Why this model cannot take a survey's weights, if it cannot."""
        asked, errors = option("survey_weights"), self.errors
        if formula.random:
            return (
                f"random terms take no {asked}. Leave them out, and give "
                f"{option('cluster', formula.groups[0])}."
            )
        if errors and not errors.is_robust:
            return f"{errors.spelled} would be wrong for rows with {asked}. Leave it out."
        return None

    @property
    def columns(self) -> list[str]:
        """The columns that options name."""
        named = (self.cluster, self.weights, self.exposure, self.time, self.trials, *self.absorb)
        roles = self.survey_weights, self.strata, self.period, self.series
        return [name for name in (*named, *roles) if name is not None]

    @property
    def weightings(self) -> list[str]:
        """The columns of weights, of either kind."""
        return [name for name in (self.weights, self.survey_weights) if name is not None]

    def against_random_terms(self, *, keep_gaps: bool) -> str | None:
        """Why these options cannot go with random terms, if they cannot."""
        if keep_gaps:
            return (
                f"{option('missing')} fills gaps as if the rows were independent. Leave it out: "
                "random terms use every complete row of a unit, however many others it lacks."
            )
        if self.axis or (self.errors and (self.errors.is_robust or self.errors.serial)):
            named = self.errors.spelled if self.errors else option("time")
            asked = option("cluster") if self.cluster else named
            return (
                f"random terms say how the rows vary and hang together, and so does {asked}. "
                "Keep one of the two."
            )
        return None

    def against_absorbing(self, formula: Formula, *, keep_gaps: bool) -> str | None:
        """Why this model cannot absorb effects, if it cannot."""
        absorb = option("absorb")
        reasons = {
            f"{absorb} fixes each level's effect, and a random term draws it. Keep one of the two, "
            "or write the absorbed column as a term.": formula.random,
            f"{absorb} gives each level an intercept, so leave out the - 1.": not formula.intercept,
            f"with {absorb}, there must be a term to estimate.": not formula.terms,
            f"{option('missing')} fills gaps without regard to the levels in {absorb}.": keep_gaps,
            f"{absorb} allows for errors that carry over by {option('cluster')}, and not by "
            f"{option('ar1', True)}.": self.errors and self.errors.serial,
            f"the outcome cannot be in {absorb}.": {*formula.outcome.names} & {*self.absorb},
        }
        return next((reason for reason, holds in reasons.items() if holds), None)

    def require_fit_for(self, family: Family, outcome: str) -> None:
        """Refuse an option that this family would have to ignore."""

        def require(
            given: object, spelled: str, suits: Callable[[Family], bool], hint: str = ""
        ) -> None:
            if given and not suits(family):
                homes = words.listing((f.name for f in FAMILIES.values() if suits(f)), last="or")
                raise StatwrightError(
                    f"{spelled} is for a {homes} model, and this model of {outcome} is "
                    f"{family.name}.{hint}"
                )

        counts = f" For counts of cases, use {option('counts_in')}."
        if family.is_binary:
            counts += f" For successes out of trials, use {option('trials')}."
        require(self.weights, option("weights"), lambda f: f.is_least_squares, counts)
        linear = f" Write those columns as terms, or give {option('family', 'linear')}."
        if family.is_duration:
            linear = " Write those columns in strata(), or as terms."
        require(self.absorb, option("absorb"), lambda f: f.is_least_squares, linear)
        require(self.event, option("event"), lambda f: f.is_binary)
        require(self.exposure, option("exposure"), lambda f: f.is_count)
        if errors := self.errors:
            require(errors.serial, errors.spelled, lambda f: f.is_least_squares)
            require(
                errors.by_row, errors.spelled, lambda f: f.has_one_predictor and not f.is_duration
            )
