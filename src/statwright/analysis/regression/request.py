"""What the user asked of a model, apart from its formula."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from statwright.core.errors import StatwrightError
from statwright.methods.imputation.cases import ImputationPlan
from statwright.methods.imputation.request import Imputing
from statwright.models.fitting.settings import ModelSettings
from statwright.numerics.arrays import DEFAULT_SEED


@dataclass(frozen=True)
class ModelQuestion:
    """``statwright.regress`` documents each of these."""

    at: Mapping[str, Any] = field(default_factory=dict)
    solve_for: str | None = None
    target: float | None = None

    def __post_init__(self) -> None:
        if (self.solve_for is None) != (self.target is None):
            raise StatwrightError("Give --solve-for and --target together.")
        if self.solve_for in self.at:
            raise StatwrightError(f"{self.solve_for} cannot be both solved for and set by --at.")


@dataclass(frozen=True)
class RegressionRequest:
    """``statwright.regress`` documents each of these."""

    settings: ModelSettings = field(default_factory=ModelSettings)
    question: ModelQuestion = field(default_factory=ModelQuestion)
    missing: str = "drop"
    imputing: Imputing = field(default_factory=lambda: Imputing(ImputationPlan()))
    randomized: bool = False
    challenge: bool = True
    seed: int = DEFAULT_SEED
