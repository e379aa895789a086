"""How the rows that have gaps differ from the rest, in the columns that they do have."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from math import nan, sqrt

import numpy as np

from statwright.charting.common import shown
from statwright.core import words
from statwright.core.findings import Evidence, Finding
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.numerics.arrays import Floats, sums_by_code
from statwright.numerics.contingency import chi_square, occupied
from statwright.numerics.distributions import ChiSquare, Estimate, StudentT
from statwright.numerics.fold import Batch, Piecewise, Summing
from statwright.numerics.moments import Moments, MomentsOf
from statwright.numerics.multiplicity import adjusted
from statwright.table.presence import with_presence
from statwright.table.table import Table

_FEWEST, _MOST_LEVELS, _MOST_COLUMNS, _BLOCK_ROWS = 5, 50, 100, 16_384
_LARGE, _CLEAR, _NOTICEABLE_LOSS = 0.2, 0.05, 0.02
# Tests cap values at this many SDs, so that one wild value among a few gaps proves nothing.
_CAP = 3
Gap = tuple[str, ...]
"""The rows that lack any of these columns."""


@frozen
class GapDifference(Evidence):
    """A mean, or the share of one ``level``, in the rows with the gap and in the rest."""

    gap: Gap
    column: str
    level: str | None
    n_with_gap: int
    with_gap: float
    without_gap: float
    standardised: float
    p_value: float
    p_adjusted: float = nan

    @property
    def is_clear(self) -> bool:
        return self.p_adjusted < _CLEAR and abs(self.standardised) >= _LARGE

    def in_words(self, table: Table) -> str:
        if self.level is not None:
            own, rest = words.percent(self.with_gap, 0), words.percent(self.without_gap, 0)
            return f"{self.column} is {self.level} in {own} against {rest}"
        column, gap = table.column(self.column), 10 * abs(self.with_gap - self.without_gap)
        own, rest = (shown(column, mean, gap) for mean in (self.with_gap, self.without_gap))
        return f"mean {self.column} is {own} against {rest}"


@frozen
class _SumsByGap(Summing, Piecewise):
    """A row for each gap, and then one for all cases.

    A label gives its counts. A number, standardised by its ``moments``, gives its count, the sum
    and squares of its capped values, and its plain sums in SDs with and without the gap.
    """

    gaps: Sequence[Gap]
    moments: Mapping[str, Moments]
    sizes: Mapping[str, int]

    @property
    def columns(self) -> list[str]:
        gapped = (name for gap in self.gaps for name in gap)
        return list(dict.fromkeys([*gapped, *self.moments, *self.sizes]))

    def step(self, batch: Batch) -> Floats:
        return reduce(np.add, map(self._block, batch.sliced(_BLOCK_ROWS)))

    def _block(self, batch: Batch) -> Floats:
        lacking = [~batch.present(*gap) for gap in self.gaps]
        flags = np.array([*lacking, np.ones(len(batch))], dtype=np.float64)
        flags *= 1 if batch.weights is None else batch.weights
        parts, others = [], flags[-1] - flags
        for name, moments in self.moments.items():
            # Centring on a mean that a wild value has moved would cost the others their digits.
            values = np.nan_to_num(batch[name] / moments.sd)
            capped = np.nan_to_num((batch[name] - moments.mean) / moments.sd).clip(-_CAP, _CAP)
            sums = flags @ np.array([batch.present(name), capped, capped**2, values]).T
            parts.append(np.column_stack([sums, others @ values]))
        for name, size in self.sizes.items():
            parts.append(sums_by_code(batch[name], size, flags))
        return np.hstack(parts)


def differences(table: Table, gaps: Sequence[Gap], names: Sequence[str]) -> list[GapDifference]:
    """Every comparison with enough rows on both sides, largest first, with Holm's adjustment."""
    columns = [table.column(name) for name in names]
    numbers = [c.name for c in columns if c.type in ("number", "date")][:_MOST_COLUMNS]
    found = table.fold_each([MomentsOf(name) for name in numbers], "Comparing rows with gaps")
    moments = {name: m for name, m in zip(numbers, found, strict=True) if 0 < m.sd < 1e300}
    labelled = [c for c in columns if 1 < len(c.levels) <= _MOST_LEVELS][:_MOST_COLUMNS]
    sizes = {column.name: len(column.levels) for column in labelled}
    if not gaps or not (moments or sizes):
        return []
    widths = np.cumsum([5] * len(moments) + list(sizes.values()))
    parts = np.split(table.fold(_SumsByGap(gaps, moments, sizes)), widths[:-1], axis=1)
    every: list[GapDifference] = []
    for name, sums in zip([*moments, *sizes], parts, strict=True):
        for gap, own in zip(gaps, sums, strict=False):
            both = np.array([own, sums[-1] - own])
            if name in moments:
                every += _in_means(gap, name, both, moments[name])
            else:
                every += _in_shares(gap, name, both, table.column(name).levels)
    p_values = adjusted([difference.p_value for difference in every]).tolist()
    every = [replace(d, p_adjusted=p) for d, p in zip(every, p_values, strict=True)]
    return sorted(every, key=lambda d: (not d.is_clear, -round(abs(d.standardised), 9)))


def _in_means(gap: Gap, name: str, sums: Floats, moments: Moments) -> Iterator[GapDifference]:
    """The variance is pooled, since gaps that fall by chance leave both sides one distribution."""
    n, totals, squares = sums.T[:3]
    if n.min() < _FEWEST:
        return
    means, df = totals / n, n.sum() - 2
    sd = sqrt(max((squares - totals * means).sum() / df, 1e-12))
    estimate = Estimate(means[0] - means[1], sd * sqrt((1 / n).sum()), StudentT(df))
    own, rest = (sums[0, 3:] / n * moments.sd).tolist()
    yield GapDifference(
        gap, name, None, int(n[0]), own, rest, estimate.value / sd, estimate.p_value()
    )


def _in_shares(
    gap: Gap, name: str, counts: Floats, levels: Sequence[str]
) -> Iterator[GapDifference]:
    """Pearson's test, with rare levels counted together; and the level whose share differs most."""
    n, totals = counts.sum(axis=1), counts.sum(axis=0)
    if n.min() < _FEWEST:
        return
    common = totals * n.min() / n.sum() >= _FEWEST / 2
    rare = counts[:, ~common].sum(axis=1, keepdims=True)
    merged = occupied(np.hstack([counts[:, common], rare * (rare.sum() * n.min() >= n.sum())]))
    if min(merged.shape) < 2 or not common.any():
        return
    shares = counts / n[:, None]
    gaps = shares[0] - shares[1]
    at = int(np.argmax(np.round(abs(gaps), 9) * common + 1e-12 * (gaps > 0)))
    own, rest = shares[:, at].tolist()
    size = (own - rest) / sqrt(max((own * (1 - own) + rest * (1 - rest)) / 2, 1e-4))
    p_value = ChiSquare(merged.shape[1] - 1).sf(chi_square(merged))
    yield GapDifference(gap, name, levels[at], int(n[0]), own, rest, size, p_value)


def who_is_left_out(table: Table, gapped: Sequence[str], n_dropped: int) -> tuple[Finding, ...]:
    """A finding if the rows that lack one of these columns are unlike those that have them all."""
    if n_dropped < max(_FEWEST, _NOTICEABLE_LOSS * table.n):
        return ()
    table = with_presence(table, *gapped)
    # Censored times have no mean, and are not imputed.
    names = [name for name in table.names() if name != table.structure.duration]
    advice = f" Compare with {option('missing', 'impute')}." * (table.structure.duration is None)
    clear = [d for d in differences(table, [tuple(gapped)], names) if d.is_clear]
    if not clear:
        return ()
    message = (
        f"Dropping incomplete rows changes who is analysed. In the {n_dropped:,} left out, "
        f"{words.listing(d.in_words(table) for d in clear[:3])} in the rest.{advice}"
    )
    columns = tuple(difference.column for difference in clear)
    return (
        Finding("dropped_rows_differ", "caution", message, columns, n_dropped, evidence=clear[0]),
    )
