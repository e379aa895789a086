"""What the results of all simulations share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isfinite
from typing import Any

import numpy as np

from statwright.analysis.probability.results import SimulationResult
from statwright.analysis.probability.sources import DrawSource
from statwright.analysis.probability.wording import moment, table_of
from statwright.core import cells
from statwright.core.blocks import Block, Grid
from statwright.core.findings import Finding
from statwright.core.rows import Row
from statwright.core.spelling import option
from statwright.numerics.moments import Moments

MOST_KEPT = 1_000_000


@dataclass(frozen=True)
class Simulation:
    source: DrawSource
    seed: int

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def result(
        self,
        method: str,
        title: str,
        conclusion: str,
        values: Mapping[str, Any],
        tables: Mapping[str, Sequence[Row]],
        body: Sequence[Block],
        notes: Sequence[str] = (),
        findings: Sequence[Finding] = (),
    ) -> SimulationResult:
        source = self.source
        repeat = f"Simulated with seed {self.seed}. Another {option('seed')} gives other draws."
        return SimulationResult(
            f"simulate_{method}",
            conclusion,
            {**values, **source.values, "seed": self.seed},
            tables,
            [*findings, *source.findings],
            [*notes, *source.notes, repeat],
            title,
            body=body,
        )

    def heavy_tails(self, consequence: str) -> list[Finding]:
        """A caution if the source has no finite variance."""
        shape = self.source.population.shape
        if isfinite(shape.variance):
            return []
        lacking = "variance" if isfinite(shape.mean) else "mean"
        message = f"This distribution has no finite {lacking}, so {consequence}."
        return [Finding("heavy_tails", "caution", message)]


def rows_of(**columns: Any) -> list[Row]:
    """A table from arrays. Whole numbers are kept as such."""

    def listed(values: Any) -> list[Any]:
        whole = values.dtype.kind == "f" and abs(values).max() < 2**53 and not np.any(values % 1)
        return (values.astype(np.int64) if whole else values).tolist()

    return table_of(**{name: listed(np.asarray(values)) for name, values in columns.items()})


def beside_theory(found: Moments, mean: float | None, sd: float | None, spread: str) -> Grid:
    """Simulated and theoretical figures. Those that theory does not give are None."""
    scale = found.sd / 10 if found.n > 1 else None
    rows = ("mean", cells.number(found.mean, spread=scale)), (spread, cells.number(found.sd))
    if mean is None or sd is None:
        return Grid(("", "simulated"), rows)
    theory = (*rows[0], moment(mean, scale and scale * 10)), (*rows[1], moment(sd))
    return Grid(("", "simulated", "in theory"), theory)
