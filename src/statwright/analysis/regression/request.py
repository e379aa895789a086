"""What the user asked of ``regress``."""

from collections.abc import Mapping, Sequence
from dataclasses import field
from typing import Any, Literal

from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import option, option_list
from statwright.methods.imputation.cases import ImputationPlan
from statwright.methods.imputation.request import Imputing
from statwright.models.fitting.settings import ModelSettings
from statwright.models.formula.terms import Formula
from statwright.numerics.arrays import DEFAULT_SEED

Missing = Literal["drop", "impute", "ml"]


@frozen
class ModelQuestion:
    """``statwright.regress`` documents each of these."""

    at: Mapping[str, Any] = field(default_factory=dict)
    solve_for: str | None = None
    target: float | None = None
    means: tuple[str, ...] = ()
    within: tuple[str, ...] = ()
    contrasts: tuple[str, ...] = ()
    marginal: bool = False

    @property
    def is_of_means(self) -> bool:
        return bool(self.means or self.marginal)

    def __post_init__(self) -> None:
        if self.contrasts and not self.means:
            raise StatwrightError(f"{option('contrast')} needs the groups of {option('means')}.")
        if self.within and not self.is_of_means:
            either = option_list("means", "marginal", last="or")
            raise StatwrightError(f"{option('within')} needs {either}.")
        if self.is_of_means and self.solve_for is not None:
            raise StatwrightError(f"Ask for {option('solve_for')} apart from means and effects.")
        named = [*self.means, *self.within, *self.at]
        for name in (name for name in named if named.count(name) > 1):
            raise StatwrightError(f"Name {name} once among {option_list('means', 'within', 'at')}.")
        if (self.solve_for is None) != (self.target is None):
            raise StatwrightError(f"Give {option_list('solve_for', 'target')} together.")
        if self.solve_for in self.at:
            raise StatwrightError(
                f"{self.solve_for} cannot be both solved for and set by {option('at')}."
            )


@frozen
class RegressionRequest:
    """``statwright.regress`` documents each of these."""

    settings: ModelSettings = field(default_factory=ModelSettings)
    question: ModelQuestion = field(default_factory=ModelQuestion)
    missing: Missing = "drop"
    imputing: Imputing = field(default_factory=lambda: Imputing(ImputationPlan()))
    randomized: bool = False
    challenge: bool = True
    seed: int = DEFAULT_SEED
    cite: bool = False

    def columns(self, formulas: Sequence[Formula] = ()) -> list[str]:
        """The columns that these formulas and the options name."""
        named = (name for formula in formulas for name in formula.names)
        return [*named, *self.settings.columns, *self.imputing.plan.auxiliary]
