"""Accounting for the rows that an analysis used, and for those that it had to leave out."""

from collections.abc import Collection, Sequence

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding, Severity
from statwright.core.frozen import frozen
from statwright.numerics.moments import MomentsOf
from statwright.table.table import Table

_HEAVY_LOSS = 0.1


@frozen
class RowsUsed:
    """How many cases have every needed column, and how many lack each."""

    n: int
    n_dropped: int
    gaps: tuple[tuple[str, int], ...]

    @classmethod
    def of(cls, table: Table, names: Sequence[str]) -> "RowsUsed":
        names = list(dict.fromkeys(names))
        *lacking, dropped = table.count_gaps(names)
        gaps = tuple((name, count) for name, count in zip(names, lacking, strict=True) if count)
        return cls(table.n - dropped, dropped, gaps)

    @property
    def values(self) -> dict[str, int]:
        return {"n": self.n, "n_dropped": self.n_dropped}

    @property
    def findings(self) -> tuple[Finding, ...]:
        """A ``rows_dropped`` finding if any row was, a caution when more than a tenth were."""
        if not self.n_dropped:
            return ()
        total = self.n + self.n_dropped
        reasons = (f"{n:,} {words.agree(n, 'has', 'have')} no {name}" for name, n in self.gaps)
        message = f"{self.n:,} of {total:,} rows used; {words.listing(reasons)}."
        heavy = self.n_dropped > _HEAVY_LOSS * total
        if heavy:
            message += " The result may not hold for the rows left out: see how they differ."
        columns = tuple(name for name, _ in self.gaps)
        severity: Severity = "caution" if heavy else "note"
        return (Finding("rows_dropped", severity, message, columns, self.n_dropped),)


def with_usable_weights(table: Table) -> Table:
    """The table in which a sampling weight of 0 is a gap. A negative one is refused."""
    if (name := table.structure.weights) is None:
        return table
    if (lowest := table.fold(MomentsOf(name)).min) < 0:
        raise StatwrightError(f"A sampling weight cannot be negative, but {name} has {lowest:g}.")
    return table.derive(table.column(name), name, lambda weights: weights.replace(0, None))


def require_settled(table: Table, names: Collection[str | None]) -> None:
    """Refuse columns that have a problem from reading."""
    for finding in table.findings:
        if finding.severity == "problem" and any(name in names for name in finding.columns):
            raise StatwrightError(finding.message)


def require_clear_dates(table: Table, names: Sequence[str]) -> None:
    """Refuse columns that stayed text, since their days could not be told from their months."""
    for finding in table.findings_on(names):
        if finding.code == "ambiguous_dates":
            raise StatwrightError(finding.message)
