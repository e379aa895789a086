"""A table's numbers as running sums, and how well a row's numbers match the sum of others."""

import re
from collections.abc import Sequence
from math import comb, log10

import numpy as np
import polars as pl

from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.numerics.arrays import Flags, Floats, Ints
from statwright.readers.layout.body import Body, BodyRows
from statwright.readers.layout.grid import Row
from statwright.readers.values import affixes, durations, notation

MOST_ROWS = 20_000
END_ROWS = 20
_SAMPLE = 200
_MOST_DECIMALS = 8
_MOST_OFF = 0.02
_NEAR = 0.15

Sums = Floats
"""Along the last axis but one: each column's sum, its numbers, those but 0, and its gaps."""


@frozen
class NumberColumn:
    """Where it is in the grid, its decimal mark, and whether it has flags such as "6.3 p".

    One that is ``timed`` holds durations.
    """

    at: int
    mark: str
    flagged: bool
    timed: bool = False

    @classmethod
    def of(cls, at: int, rows: Sequence[Row]) -> "NumberColumn":
        cells = [row[at] for row in rows if row[at]]
        if durations.likely(cells):
            return cls(at, ".", flagged=False, timed=True)
        # Numbers such as 1.200 add up alike as thousands and as fractions, but not beside 950.
        pointed = any("." in cell and re.match(notation.TRIPLE, cell) for cell in cells)
        mark = notation.shown_mark(cells) or ("," if pointed else ".")
        return cls(
            at, mark, any(affixes.is_affixed(cell) for cell in cells if not cell[-1].isdigit())
        )

    def read(self, cells: pl.Series) -> Floats:
        if self.timed:
            return durations.seconds_of("h:mm", cells.str.strip_chars()).to_numpy()
        cells = affixes.bare(cells) if self.flagged else cells
        values = notation.numbers_of(cells, self.mark)[0].cast(pl.Float64).to_numpy()
        return np.where(abs(values) < 1e100, values, np.nan)


@frozen
class Traits:
    """Of each column. Its numbers are multiples of ``step``: 0.01 for cents, 5 for 10, 15 and 25.

    A sum is ``telling`` unless the column doubles from row to row, or rescales another. One that
    is ``like_amounts`` has no negative numbers, seldom repeats one, and both rises and falls.
    """

    step: Floats
    signed: Flags
    varied: Flags
    telling: Flags
    like_amounts: Flags

    @classmethod
    def of(cls, sample: Floats) -> "Traits":
        present, rises = np.isfinite(sample), np.diff(sample, axis=0)
        step = np.array(
            [_step(values[own]) for values, own in zip(sample.T, present.T, strict=True)]
        )
        n_distinct = 1 + (np.diff(np.sort(sample, axis=0), axis=0) > 0).sum(axis=0)
        doubling = abs(abs(np.log2(sample[1:] / sample[:-1])) - 1) < 0.05
        telling = (2 * doubling.sum(axis=0) <= len(doubling)) & ~_copies(sample, step)
        uneven, signed = (rises > 0).any(axis=0) & (rises < 0).any(axis=0), (sample < 0).any(axis=0)
        amounts = uneven & ~signed & (2 * n_distinct > present.sum(axis=0))
        return cls(step, np.asarray(signed), n_distinct > 2, telling, amounts)


@frozen
class SupposedSum:
    """That the ``stated`` numbers are the sums of ``parts``. Either may hold several rows."""

    stated: Floats
    parts: Sums
    traits: Traits

    @lazy
    def _off(self) -> Floats:
        return abs(self.parts[..., 0, :] - self.stated)

    @lazy
    def adds_up(self) -> Flags:
        """In each column, as far as rounding allows."""
        size, n = abs(self.stated), self.parts[..., 1, :]
        slack = np.minimum(0.51 * self.traits.step * np.sqrt(n + 1), _MOST_OFF * size)
        return (self._off <= slack + 1e-9 * size) & (size > 0)

    @property
    def covers(self) -> Flags:
        return self.stated / self.parts[..., 0, :] >= 1 - _NEAR

    @property
    def is_near(self) -> Flags:
        """The same, if a part is out of date or withheld."""
        withheld = self.parts[..., 3, :] > 0
        return (self._off <= _NEAR * abs(self.stated)) | (self.covers & withheld)

    @property
    def is_mean(self) -> Flags:
        n = self.parts[..., 1, :]
        off = abs(self.parts[..., 0, :] / n - self.stated)
        slack = np.minimum(0.51 * self.traits.step, _MOST_OFF * abs(self.stated))
        return (off <= slack + 1e-9 * abs(self.stated)) & (n > 2) & self.traits.varied

    def digits(self, telling: Flags) -> Floats:
        """How many digits agree in the ``telling`` columns, less those that chance would give.

        Each digit makes a coincidence ten times rarer. So do ten times as many parts, unless
        they may cancel out.
        """
        n = self.parts[..., 2, :]
        agreeing = self.adds_up & telling & (n > 1)
        each = np.where(
            agreeing, np.log10(abs(self.stated) / (self.traits.step + 2 * self._off)), 0
        )
        tried = int(telling.sum())
        choices = np.array([log10(comb(tried, count)) for count in range(tried + 1)])
        size = np.log10(np.where(agreeing & ~self.traits.signed, n, 1).max(axis=-1))
        return each.sum(axis=-1) + size - choices[agreeing.sum(axis=-1)]


@frozen
class Ledger:
    """An entry is the row of the body that ``rows`` gives, or with -1 a run of rows.

    ``labels`` holds the cell that names an entry as a total, if one does.
    """

    rows: Ints
    sums: Sums
    labels: Sequence[str]
    traits: Traits

    @classmethod
    def of(
        cls, body: Body, columns: Sequence[NumberColumn], labels: Sequence[int], naming: str
    ) -> "Ledger":
        """Of a long table, only the ends and the rows that match ``naming`` are entries."""
        inner = range(0)
        if len(body) > MOST_ROWS:
            inner = range(body.position(END_ROWS), body.position(len(body) - END_ROWS))
        found = body.numbered(_entries, tuple(columns), tuple(labels), naming, inner)
        rows = np.concatenate([np.where(own < 0, -1, own + start) for start, (own, _, _) in found])
        sums = np.concatenate([own for _, (_, own, _) in found])
        single = sums[rows >= 0]
        sample = np.concatenate([single[:_SAMPLE], single[_SAMPLE:][-_SAMPLE:]])
        traits = Traits.of(np.where(sample[:, 1] > 0, sample[:, 0], np.nan))
        return cls(rows, sums, [label for _, (_, _, own) in found for label in own], traits)

    def __len__(self) -> int:
        return len(self.rows)

    def reversed(self) -> "Ledger":
        return Ledger(self.rows[::-1], self.sums[::-1], self.labels[::-1], self.traits)

    @lazy
    def stated(self) -> Floats:
        """Each entry's own numbers. A run of rows states none."""
        return np.where((self.sums[:, 1] > 0) & (self.rows >= 0)[:, None], self.sums[:, 0], np.nan)

    @lazy
    def running(self) -> Sums:
        """The sums before each entry, and last of them all."""
        return np.concatenate([np.zeros_like(self.sums[:1]), self.sums.cumsum(axis=0)])

    @lazy
    def largest(self) -> Floats:
        return np.fmax.reduce(self.stated, axis=0)

    def claim(self, entry: int | slice, parts: Sums) -> SupposedSum:
        return SupposedSum(self.stated[entry], parts, self.traits)


def _copies(sample: Floats, step: Floats) -> Flags:
    """The columns that are an earlier one times a constant, as far as rounding allows.

    Percentages that reach 100 are none, since they say themselves which row is the whole.
    """
    sizes = np.nansum(abs(sample), axis=0)
    shares, slack = np.nan_to_num(sample / sizes), np.minimum(step / sizes, 0.01)
    apart = abs(shares[:, :, None] - shares[:, None, :]).max(axis=0)
    alike = apart <= np.minimum(slack[:, None], slack[None, :])
    return np.tril(alike, -1).any(axis=1) & ~np.isin(np.fmax.reduce(sample, axis=0), (1, 100))


def _step(values: Floats) -> float:
    largest = float(abs(values).max(initial=0)) or 1
    for scale in 10.0 ** np.arange(_MOST_DECIMALS + 1):
        whole = np.rint(values * scale)
        if largest * scale < 1e15 and (abs(values * scale - whole) <= 1e-13 * abs(whole)).all():
            return max(int(np.gcd.reduce(whole.astype(np.int64))), 1) / scale
    return largest * 1e-9


def labels_in(rows: BodyRows, columns: Sequence[int], naming: str) -> dict[int, str]:
    """For the rows that have a match in these columns, the first."""
    found: dict[int, str] = {}
    for cells in (rows.columns[at] for at in reversed(columns)):
        if len(at := cells.str.contains(naming).arg_true()):
            found.update(zip(at, cells.gather(at).str.strip_chars(), strict=True))
    return found


def _entries(
    rows: BodyRows,
    columns: Sequence[NumberColumn],
    labels: Sequence[int],
    naming: str,
    inner: range,
) -> tuple[Ints, Sums, list[str]]:
    named, positions = labels_in(rows, labels, naming), rows.positions.to_numpy()
    single = (positions < inner.start) | (positions >= inner.stop)
    single[list(named)] = True
    starts = np.flatnonzero(single | np.append(True, single[:-1]))
    sums = np.empty((len(starts), 4, len(columns)))
    for at, column in enumerate(columns):
        present = np.isfinite(values := column.read(rows.columns[column.at]))
        values = np.where(present, values, 0)
        each = np.array([values, present, values != 0, ~present])
        sums[:, :, at] = (np.add.reduceat(each, starts, axis=1) if inner else each).T
    return np.where(single[starts], starts, -1), sums, [named.get(at, "") for at in starts.tolist()]
