"""Which columns hold the outcome, the groups and the subjects, and what is then compared."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError, suggest
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.spelling import option, option_list, other_verb
from statwright.methods import rcode
from statwright.table.column import Column
from statwright.table.table import Table
from statwright.table.usage import RowsUsed


@frozen
class CaseCount:
    """The cases behind a result. ``r_setup`` prepares the R data frame ``d`` for the call."""

    n: int
    n_dropped: int = 0
    findings: tuple[Finding, ...] = ()
    r_setup: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    n_subjects: int | None = None

    @classmethod
    def of(cls, table: Table, names: Sequence[str]) -> "CaseCount":
        """The rows that have all of these columns."""
        used, setup = RowsUsed.of(table, names), rcode.expansion(table.counts_in)
        if not used.n:
            raise StatwrightError(f"No row of {table.name} has a value for {words.listing(names)}.")
        return cls(used.n, used.n_dropped, used.findings, setup, tuple(names))

    def then_in_r(self, *lines: str) -> "CaseCount":
        return replace(self, r_setup=(*self.r_setup, *lines))


@frozen
class GroupLayout:
    """Long data have one of ``columns`` and a column to group ``by``; wide data, one per group.

    ``within`` holds strata, and ``event`` is the label of the outcome to count. A design of
    several factors lists all of its groupings in ``factors``, and its columns may be one more.
    """

    columns: tuple[str, ...]
    by: str | None = None
    subject: str | None = None
    paired: bool = False
    within: str | None = None
    event: str | None = None
    factors: tuple[str, ...] = ()

    @classmethod
    def crossing(
        cls,
        columns: tuple[str, ...],
        by: Sequence[str],
        subject: str | None,
        paired: bool,
        event: str | None = None,
    ) -> "GroupLayout":
        """With any number of groupings. Paired columns beside one are a factor too."""
        several = len(by) > 1 or (len(columns) > 1 and paired)
        return cls(
            columns,
            by[0] if by else None,
            subject,
            paired,
            event=event,
            factors=tuple(by) * several,
        )

    def __post_init__(self) -> None:
        by, subject = option("by"), option("subject")
        is_wide = bool(self.factors) and self.paired and len(self.columns) > 1
        if is_wide and self.subject is not None:
            raise StatwrightError(
                f"With a column for each condition, each row is one subject. Leave out {subject}."
            )
        if self.by is not None and len(self.columns) > 1 and not is_wide:
            raise StatwrightError(
                f"Give one column with {by}, or a column for each group without it; not "
                f"{words.listing(map(words.quoted, self.columns))} with {by}. For repeated "
                f"measures in groups, use {other_verb('compare')}, or "
                f"{other_verb('test anova')} with {option('paired', True)}."
            )
        if self.subject is not None and self.by is None:
            raise StatwrightError(
                f"{subject} matches rows across the groups of {by}, so it needs {by}. When each "
                f"condition has its own column, name the columns and add {option('paired', True)}."
            )
        if self.paired and self.by is not None and self.subject is None and not is_wide:
            raise StatwrightError(
                "Pairs are never matched by row order. Name the column that says whose value "
                f"each row holds, with {subject}."
            )
        if twice := [name for name in self.names if self.names.count(name) > 1]:
            raise StatwrightError(f"{words.quoted(twice[0])} is named twice. Name it once.")

    @property
    def groupings(self) -> tuple[str, ...]:
        return self.factors or (() if self.by is None else (self.by,))

    @property
    def names(self) -> tuple[str, ...]:
        named = (*self.columns, *self.groupings, self.subject, self.within)
        return tuple(name for name in named if name is not None)

    @property
    def is_matched(self) -> bool:
        return self.paired or self.subject is not None

    @property
    def purpose(self) -> str:
        """How an error goes on after "Cannot"."""
        if self.by is not None:
            return f"compare {words.listing(self.columns)} by {words.listing(self.groupings)}"
        return f"{'compare' if len(self.columns) > 1 else 'test'} {words.listing(self.columns)}"

    def refusal(self, reason: str) -> StatwrightError:
        return StatwrightError(f"Cannot {self.purpose}: {reason}")

    def grouped(self, table: Table, by: str, most: int = 1000) -> Table:
        """The table with ``by`` as labels, unless it has too many to be groups."""
        column = table.column(by)
        count = len(column.levels)
        if not column.is_labelled or count > most:
            count = len(some_values(table, by, most + 1))
        if count > most:
            count = table.distinct(by, 0).n_distinct
            hint = (
                f" For two numbers, use {other_verb('correlate')} or {other_verb('regress')}."
                * (column.type == "number")
            )
            found = f"{words.quoted(by)} has {count:,} different values"
            raise self.refusal(f"{found}, and at most {most:,} can be compared.{hint}")
        return table.as_labels(by)

    def paired_unless(self, independent: bool) -> "GroupLayout":
        """Several columns are measurements of the same cases, unless they are said not to be."""
        if independent and self.is_matched:
            matching = option_list("paired", "subject")
            raise StatwrightError(
                f"{option('independent')} rules out {matching}. Give one of them."
            )
        return replace(self, paired=self.paired or (len(self.columns) > 1 and not independent))

    def require_outcome(self, table: Table) -> None:
        if not self.columns:
            hint = suggest("", table.columns, "columns")
            raise StatwrightError(f"Name the column of {table.name} to analyse. {hint}")
        if self.paired and len(self.names) == 1:
            raise StatwrightError(
                f"Paired data need a column for each condition, or {option('subject')}."
            )


def some_values(table: Table, name: str, most: int) -> pl.Series:
    """The column's different values, or any ``most`` of them if it has more."""
    budget, what = table.budget, f"the different values of {words.quoted(name)}"

    def merge(first: pl.Series, second: pl.Series) -> pl.Series:
        both = pl.concat([first, second]).unique().head(most)
        budget.afford(both.estimated_size(), what)
        return both

    found = table.pieces([name]).map(lambda piece: piece.distinct_values(name).head(most))
    return found.reduce(merge)


@frozen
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

    def require_values(self, sizes: Sequence[int], test: str, fewest: int = 3) -> None:
        """Refuse the smallest group if it has too few."""
        if (least := min(sizes)) < fewest:
            group = f"the group {words.quoted(self.labels[sizes.index(least)])}"
            which, found = group if len(sizes) > 1 else "the sample", words.counted(least, "value")
            raise self.refusal(f"{which} has {found}, and {test} needs {fewest}.")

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
