"""What the verbs that take `missing="impute"` share."""

from collections.abc import Mapping
from dataclasses import field
from typing import Any

from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.result import R
from statwright.core.spelling import Blank, option, option_list
from statwright.methods.imputation.cases import ImputationPlan
from statwright.methods.imputation.chains import Imputations
from statwright.methods.imputation.sensitivity import Analysis, Shift, sensitivities
from statwright.methods.imputation.text import about_imputations, about_shift


@frozen
class Imputing:
    """How to impute, and which imputed values to shift. ``ImputationOptions`` has the help."""

    plan: ImputationPlan
    delta: str | None = None
    delta_in: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def requested(cls, missing: str, seed: int, options: Mapping[str, Any]) -> "Imputing":
        """From a verb's ``ImputationOptions``. Those that would be ignored are refused."""
        own = ("imputations", "imputer", "iterations", "auxiliary", "delta", "delta_in")
        given = {name: options[name] for name in own if options.get(name) is not None}
        delta, delta_in = given.pop("delta", None), given.pop("delta_in", {})
        plan = ImputationPlan(seed=seed, **given)
        if delta_in and delta is None:
            raise StatwrightError(f"{option('delta_in')} needs {option('delta', Blank('COLUMN'))}.")
        if missing != "impute" and (plan != ImputationPlan(seed=seed) or delta is not None):
            named = option_list(*own[:-1])
            raise StatwrightError(f"{named} need {option('missing', 'impute')}.")
        return cls(plan, delta, delta_in)

    def added_to(
        self,
        result: R,
        imputations: Imputations,
        analyse: Analysis,
        most_missing: float,
        level: float,
    ) -> R:
        """The pooled result, with how it was imputed and with any delta shift.

        ``most_missing`` is the greatest fraction of missing information among its estimates.
        """
        result = about_imputations(imputations, most_missing).added_to(result)
        if self.delta is None:
            return result
        shift = Shift(imputations, self.delta, self.delta_in)
        return about_shift(shift, sensitivities(shift, analyse), level).added_to(result)
