"""What every fitted model offers, whether it has coefficients or was learned."""

from collections.abc import Collection, Iterable, Sequence
from typing import ClassVar, Literal, Protocol

from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.models.design import Columns, Variable
from statwright.numerics.arrays import Floats, Ints

NEW_UNITS = "new_units"
"""The column of predictions that counts a row's groupings whose unit the model never saw."""


@frozen
class ModelInput:
    """A column that a model reads. If it is ``bounded``, the model knows only its range or levels.

    A gap is "fatal" to its row, or is "filled" with a guess, or is "expected".
    """

    variable: Variable
    bounded: bool = True
    gaps: Literal["fatal", "filled", "expected"] = "fatal"
    optional: bool = False


class Model(Protocol):
    """All that ``applying`` and ``storage`` need. ``kind`` names the form of its file."""

    kind: ClassVar[str]

    @property
    def target(self) -> str: ...

    @property
    def levels(self) -> tuple[str, ...]:
        """The labels that it predicts, or none if it predicts a number."""

    @property
    def inputs(self) -> Sequence[ModelInput]: ...

    @property
    def width(self) -> int:
        """About how many numbers it makes for each row on the way."""

    def predict(self, columns: Columns, n: int, level: float) -> dict[str, Floats]:
        """New columns, with NaN where there is no answer. The first is ``predicted``.

        Labels come and go as codes. In ``columns`` a gap is -1, and other codes are unknown labels.
        """

    def notes(self, level: float, given: Collection[str]) -> Iterable[str]:
        """How to read predictions that were made from the columns ``given``."""

    def findings(self) -> Iterable[Finding]:
        """What was wrong with the fit, and so with any prediction from it."""


def label_columns(
    levels: Sequence[str], codes: Floats | Ints, chances: Floats
) -> dict[str, Floats]:
    """The predicted codes, and each level's row of ``chances``."""
    named = {f"probability_{label}": row for label, row in zip(levels, chances, strict=True)}
    return {"predicted": codes.astype(float), **named}
