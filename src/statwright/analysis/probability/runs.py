"""What the results of all simulations share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isfinite
from typing import Any

import numpy as np

from statwright.analysis.probability import checks
from statwright.analysis.probability.sources import DrawSource
from statwright.analysis.probability.wording import moment
from statwright.core import words
from statwright.core.blocks import Block, Grid
from statwright.core.findings import Finding
from statwright.core.result import Result
from statwright.core.rows import Row
from statwright.numerics.moments import Moments

MOST_KEPT = 1_000_000


@dataclass(frozen=True)
class Simulation:
    source: DrawSource
    seed: int

    @cached_property
    def rng(self) -> np.random.Generator:
        return checks.generator(self.seed)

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
    ) -> Result:
        source = self.source
        repeat = f"Simulated with seed {self.seed}. Another --seed gives other draws."
        return Result(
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
    lists = []
    for values in map(np.asarray, columns.values()):
        whole = values.dtype.kind == "f" and abs(values).max() < 2**53 and not np.any(values % 1)
        lists.append((values.astype(np.int64) if whole else values).tolist())
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]


def beside_theory(found: Moments, mean: float | None, sd: float | None, spread: str) -> Grid:
    """Simulated and theoretical figures. Those that theory does not give are None."""
    scale = found.sd / 10 if found.n > 1 else None
    rows = [("mean", words.number(found.mean, spread=scale)), (spread, words.number(found.sd))]
    if mean is None:
        return Grid(("", "simulated"), tuple(rows), "lr")
    theory = moment(mean, scale and scale * 10), words.UNDEFINED if sd is None else moment(sd)
    cells = tuple((*row, known) for row, known in zip(rows, theory, strict=True))
    return Grid(("", "simulated", "in theory"), cells, "lrr")
