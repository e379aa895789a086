"""A Cox model with its baseline, which turns relative hazards into chances of survival."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import fields, replace
from math import log, nan
from typing import ClassVar

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.models.design import Columns, Variable
from statwright.models.model import Model, ModelInput
from statwright.models.regression.model import RegressionModel
from statwright.models.survival.baseline import FINENESS, Baseline, stratum_codes
from statwright.numerics.arrays import Floats
from statwright.numerics.distributions import Normal
from statwright.table.follow_up import FollowUp


@frozen(kw_only=True)
class CoxModel(RegressionModel):
    """All that it inherits is of the hazard relative to that of the average row.

    The design's intercept only does that centring. ``predict`` gives the survival at ``times``.
    """

    kind: ClassVar[str] = "cox"

    follow_up: FollowUp
    strata: tuple[Variable, ...]
    baseline: Baseline | None
    times: tuple[float, ...] = ()

    @classmethod
    def beside(
        cls,
        model: RegressionModel,
        follow_up: FollowUp,
        strata: tuple[Variable, ...],
        baseline: Baseline | None,
    ) -> "CoxModel":
        inherited = {field.name: getattr(model, field.name) for field in fields(model)}
        return cls(**inherited, follow_up=follow_up, strata=strata, baseline=baseline)

    @property
    def target(self) -> str:
        return f"the hazard of {self.follow_up.status} = {self.follow_up.event}"

    @property
    def inputs(self) -> list[ModelInput]:
        others = (one for one in self.strata if one.name not in self.design.variables)
        return super().inputs + list(map(ModelInput, others))

    @np.errstate(all="ignore")
    def predict(self, columns: Columns, n: int, level: float) -> dict[str, Floats]:
        """The limits of survival are on the log scale, as in R."""
        names = "predicted", "conf_low", "conf_high"
        found = dict(zip(names, self.band(columns, n, level), strict=True))
        if (baseline := self.baseline) is None:
            return found
        ends = baseline.ends_of(stratum_codes(self.strata, columns, n))
        found = {name: np.where(ends < 0, nan, values) for name, values in found.items()}
        risk, ends = found["predicted"], np.where(ends < 0, baseline.ends[0], ends)
        found["median"] = baseline.time_of(log(2) / risk, ends)
        spread = self.estimates.root.T @ self.linear_predictors(columns, n)[1]
        reach = Normal().upper_quantile((1 - level) / 2)
        for time in self.times:
            hazard, variance, drift = baseline.at(time, ends)
            margin = reach * np.sqrt(variance + np.sum((spread * hazard - drift) ** 2, axis=0))
            for end, move in (("", 0), ("_low", margin), ("_high", -margin)):
                name = f"survival_{words.label_of(time)}{end}"
                found[name] = np.exp(-risk * np.maximum(hazard + move, 0))
        return found

    def notes(self, level: float, given: Collection[str]) -> Iterator[str]:
        share, duration = words.percent(level, 4), self.follow_up.duration
        yield f"Model: {words.shortened(self.formula, 200)} ({self.family.name})."
        yield (
            "predicted is the hazard relative to that of the average row that was fitted"
            f"{', were it in the same stratum' * bool(self.strata)}, and conf_low and conf_high "
            f"are its {share} limits."
        )
        if self.baseline is None:
            return
        yield f"median is the {duration} by which half have had the event, if follow-up shows that."
        if self.times:
            yield f"survival_T is the chance of no event up to {duration} T, with {share} limits."
        else:
            yield f"For the chance of no event up to given times, add {option('times')}."
        if self.follow_up.start is not None:
            yield (
                f"These hold for a row that is at risk from the earliest {self.follow_up.start}, "
                "and whose predictors never change."
            )
        if not self.baseline.exact:
            yield f"The baseline hazard is kept to within {words.percent(FINENESS)} of its value."

    def findings(self) -> Iterator[Finding]:
        yield from super().findings()
        if self.baseline is None:
            return
        lasts = self.baseline.times[self.baseline.ends]
        if late := [words.number(time, 10) for time in self.times if time > lasts.min()]:
            message = (
                f"Follow-up{' in some strata' * (len(lasts) > 1)} ends as early as "
                f"{self.follow_up.duration} {words.number(lasts.min())}, so survival at "
                f"{words.listing(late)} is unknown there, and is left empty."
            )
            yield Finding("beyond_follow_up", "caution", message)


def at_times(model: Model, times: Sequence[float]) -> Model:
    """The model that also predicts survival at these times, if any are given."""
    if not times:
        return model
    if not isinstance(model, CoxModel):
        raise StatwrightError(
            f"{option('times')} is for a model of the time to an event, and this one predicts "
            f"{model.target}. Fit one with {option('status', of='regress')}."
        )
    if model.baseline is None:
        raise StatwrightError(
            "This model has too many strata to keep a baseline hazard for each, so it predicts "
            f"only relative hazards. Leave out {option('times')}."
        )
    return replace(model, times=tuple(dict.fromkeys(times)))
