"""What the verbs that take ``--missing impute`` share."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from statwright.core.errors import StatwrightError
from statwright.core.result import Result
from statwright.methods.imputation.cases import ImputationPlan
from statwright.methods.imputation.chains import Imputations
from statwright.methods.imputation.sensitivity import Analysis, Shift
from statwright.methods.imputation.text import with_delta, with_imputations


@dataclass(frozen=True)
class Imputing:
    """The options of an analysis that imputes. ``statwright.regress`` documents them."""

    plan: ImputationPlan
    delta: str | None = None
    delta_in: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        missing: str,
        plan: ImputationPlan,
        delta: str | None,
        delta_in: Mapping[str, str] | None,
    ) -> "Imputing":
        auxiliary = [plan.auxiliary] if isinstance(plan.auxiliary, str) else plan.auxiliary
        imputing = cls(replace(plan, auxiliary=tuple(auxiliary)), delta, delta_in or {})
        imputing._require(imputed=missing == "impute")
        return imputing

    def _require(self, *, imputed: bool) -> None:
        """Refuse options that would be ignored."""
        if self.delta_in and self.delta is None:
            raise StatwrightError("--delta-in needs --delta COLUMN.")
        if not imputed and (
            self.plan != ImputationPlan(seed=self.plan.seed) or self.delta is not None
        ):
            raise StatwrightError(
                "--imputations, --imputer, --iterations, --auxiliary and --delta need "
                "--missing impute."
            )

    def described(
        self,
        result: Result,
        imputations: Imputations,
        analyse: Analysis,
        most_missing: float,
        level: float,
    ) -> Result:
        """The pooled result, with its imputations and any delta shift."""
        result = with_imputations(result, imputations, most_missing)
        if self.delta is None:
            return result
        return with_delta(result, Shift(imputations, self.delta, self.delta_in), analyse, level)
