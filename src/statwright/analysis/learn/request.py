"""What the user asked ``learn`` for."""

from dataclasses import dataclass
from typing import Literal

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.spelling import option, option_list
from statwright.numerics.arrays import DEFAULT_SEED

# From the simplest to the most complex, which is the order of preference among equals.
ModelName = Literal[
    "linear",
    "logistic",
    "lda",
    "naive-bayes",
    "tree",
    "knn",
    "svm",
    "forest",
    "bagging",
    "boosting",
    "network",
    "consensus",
    "all",
]
FOR_CLASSES = ("logistic", "lda", "naive-bayes")


@dataclass(frozen=True)
class LearningRequest:
    """With no ``models``, the default few are compared. ``most_rows`` bounds the work."""

    target: str
    features: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    event: str | None = None
    threshold: float | None = None
    folds: int = 5
    holdout: float | None = None
    group: str | None = None
    time: str | None = None
    most_rows: int | None = None
    level: float = 0.95
    seed: int = DEFAULT_SEED

    def __post_init__(self) -> None:
        if self.holdout and self.folds != LearningRequest.folds:
            raise StatwrightError(f"Give {option_list('holdout', 'folds', last='or')}, not both.")
        if self.group and self.time:
            raise StatwrightError(
                f"Give {option('group')} to predict new groups or {option('time')} for later rows, "
                "not both."
            )
        if self.target in (*self.features, self.group, self.time):
            target = words.quoted(self.target)
            raise StatwrightError(
                f"{target} is the target, so it cannot also be a feature, group or time."
            )

    @property
    def roles(self) -> list[str]:
        """The columns that a row must have to be used."""
        return [name for name in (self.target, self.group, self.time) if name is not None]

    @property
    def columns(self) -> list[str]:
        """The columns that are asked for by name."""
        return [*self.roles, *self.features]
