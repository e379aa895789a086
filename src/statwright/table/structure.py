"""What a row is: the columns that say how a table's rows stand to each other and to its cases."""

from collections.abc import Collection, Mapping
from dataclasses import astuple, dataclass
from typing import Self

from statwright.table import survey_columns


@dataclass(frozen=True)
class Structure:
    """The column that has each role. With none, the rows are independent, complete, single cases.

    Rows belong together within a ``cluster``, and lie along a ``time`` axis. A ``duration`` may be
    cut short, which its ``status`` tells, and be watched only from a ``start``. ``weights`` are
    those of a sample. Each stored row stands for as many cases as ``counts`` says.
    """

    cluster: str | None = None
    time: str | None = None
    duration: str | None = None
    status: str | None = None
    start: str | None = None
    weights: str | None = None
    counts: str | None = None
    may_be_guessed: bool = True

    @classmethod
    def carried_by(cls, names: Collection[str], details: Mapping[str, str]) -> Self:
        """What their file states, or these columns do, as those that ``sample`` adds."""
        if survey_columns.design_columns(names):
            return cls(weights=survey_columns.WEIGHT)
        return cls(weights=survey_columns.stated_weight(names, details))

    def as_plain_rows(self) -> Self:
        """Independent and complete rows, as the user says that they are."""
        return type(self)(counts=self.counts, may_be_guessed=False)

    @property
    def columns(self) -> list[str]:
        return [name for name in astuple(self) if isinstance(name, str)]
