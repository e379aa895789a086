"""Accounting for the rows that an analysis used, and for those that it had to leave out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from statwright.core import words
from statwright.core.findings import Finding, Severity
from statwright.numerics.arrays import Floats
from statwright.numerics.fold import Batch, Summing
from statwright.table.table import Table

_HEAVY_LOSS = 0.1


@dataclass(frozen=True)
class _Gaps(Summing):
    """Counts the cases that lack each column, and then those that lack any."""

    columns: Sequence[str]

    def step(self, batch: Batch) -> Floats:
        gaps = [~batch.present(name) for name in self.columns]
        gaps.append(np.logical_or.reduce(gaps))
        weights = batch.weights
        counts = (np.count_nonzero(gap) if weights is None else weights[gap].sum() for gap in gaps)
        return np.fromiter(counts, np.float64)


@dataclass(frozen=True)
class RowsUsed:
    """How many cases have every needed column, and how many lack each."""

    n: int
    n_dropped: int
    gaps: tuple[tuple[str, int], ...]

    @classmethod
    def of(cls, table: Table, names: Sequence[str]) -> "RowsUsed":
        names = list(dict.fromkeys(names))
        *lacking, dropped = map(int, table.fold(_Gaps(names)))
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
