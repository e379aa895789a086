"""What the user asked ``learn`` for."""

from collections.abc import Mapping
from dataclasses import field
from typing import Any, Literal

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import option_list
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


@frozen
class LearningRequest:
    """With no ``models``, the default few are compared. ``most_rows`` bounds the work.

    ``cluster``, ``time`` and ``weights`` are as the user named them. ``given`` has the learners'
    settings that the user chose, by their options' names. The ``curves`` of error by complexity
    and by training rows take further fits, and change no score.
    """

    target: str
    features: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    event: str | None = None
    threshold: float | None = None
    folds: int = 5
    holdout: float | None = None
    cluster: str | None = None
    time: str | None = None
    weights: str | None = None
    most_rows: int | None = None
    level: float = 0.95
    seed: int = DEFAULT_SEED
    given: Mapping[str, Any] = field(default_factory=dict)
    curves: bool = True

    def __post_init__(self) -> None:
        if self.holdout and self.folds != LearningRequest.folds:
            raise StatwrightError(f"Give {option_list('holdout', 'folds', last='or')}, not both.")
        if self.target in (*self.features, *self.roles[1:]):
            raise StatwrightError(
                f"{words.quoted(self.target)} is the target, so it cannot also be a feature, or "
                "say what a row is."
            )

    @property
    def roles(self) -> list[str]:
        """The target, and the columns that the user named for the structure."""
        return [self.target, *filter(None, (self.cluster, self.time, self.weights))]

    @property
    def columns(self) -> list[str]:
        """The columns that are asked for by name."""
        return [*self.roles, *self.features]
