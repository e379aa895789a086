"""What is compared, between which groups, and in how many cases."""

from dataclasses import dataclass
from typing import TypeVar

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.spelling import option
from statwright.table.column import Column


@dataclass(frozen=True)
class CaseCount:
    """The cases behind a result. ``r_setup`` prepares the R data frame ``d`` for the call."""

    n: int
    n_dropped: int = 0
    findings: tuple[Finding, ...] = ()
    r_setup: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    n_subjects: int | None = None


@dataclass(frozen=True)
class Comparison:
    """What is compared, and between which groups.

    The outcome has no name when each group is a column, or when the figures were typed.
    """

    outcome: Column
    by: str
    labels: tuple[str, ...]
    basis: CaseCount

    @property
    def paired(self) -> bool:
        return self.basis.n_subjects is not None

    @property
    def identity(self) -> tuple[Column, str, tuple[str, ...], CaseCount]:
        """The fields with which another summary of the same comparison starts."""
        return self.outcome, self.by, self.labels, self.basis

    def refusal(self, reason: str) -> StatwrightError:
        """An error that says what could not be done, and why."""
        if self.outcome.name and self.by:
            purpose = f"compare {self.outcome.name} by {self.by}"
        elif len(self.labels) > 1:
            purpose = f"compare {words.listing(self.labels)}"
        else:
            purpose = f"test {self.outcome.name or 'these figures'}"
        return StatwrightError(f"Cannot {purpose}: {reason}")

    def require_groups(self, test: str, fewest: int = 2, instead: str = "") -> None:
        """Refuse too few groups, or more than two if there is a test to use ``instead``."""
        count, names = len(self.labels), words.listing(map(words.quoted, self.labels))
        found = f"{words.counted(count, 'group')} ({names})"
        if count < fewest and self.by:
            raise self.refusal(f"the rows with a value form {found}, and {test} needs two.")
        if count < fewest:
            raise self.refusal(
                f"{test} needs two groups. Add {option('by')}, or give a second group."
            )
        if instead and count > 2:
            raise self.refusal(f"there are {found}, and {test} takes two. Use {instead}.")


D = TypeVar("D", bound=Comparison, covariant=True)
