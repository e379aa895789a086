"""Rows in order, wherever they are held."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from statwright.engine.frames import Frame, Frames, dealt
from statwright.engine.parts import Parts
from statwright.engine.ranges import Ranges, Runs, cuts_from, sampled, to_every_block
from statwright.engine.series import is_gap, level_codes
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.fold import Batch
from statwright.numerics.tally import Tally, locate

_WORK = "Sorting"


def _order(keys: Frame, descending: Sequence[bool]) -> Ints:
    flags = [*descending, *[False] * (keys.width - len(descending))]
    if keys.dtypes == [pl.Float64] and len(keys) and not is_gap(keys.to_series()).any():
        return _order_of_numbers(keys.to_series().to_numpy(), descending=flags[0])
    order = pl.arg_sort_by(keys.columns, descending=flags, nulls_last=True, maintain_order=True)
    texts = (values for values in keys if values.dtype == pl.String)
    codes = (pl.Series(own.name, level_codes(own)).set(own.is_null(), None) for own in texts)
    return keys.with_columns(codes).select(order).to_series().to_numpy()


def _order_of_numbers(values: Floats, *, descending: bool) -> Ints:
    """Each rank carries its row's position, so NumPy's quick sort is stable: thrice as fast."""
    ranks, bits = locate(values)[1], len(values).bit_length()
    keys = (-ranks if descending else ranks) << bits | np.arange(len(values))
    keys.sort()
    return keys & ((1 << bits) - 1)


def arranged(
    frames: Frames, keys: Sequence[str], descending: Sequence[bool] = (), *, split: bool = False
) -> Parts[Frame]:
    """The rows in level order. Ties keep their order, and gaps come last.

    Rows with equal keys share a part, so there must be few of them, unless they may be ``split``.
    """

    def ordered(frame: Frame) -> Frame:
        return frame[_order(frame.select(keys), descending)] if keys else frame

    rows = frames.budget.rows(frames.blank.width)
    if not keys or len(frames) <= rows:
        return dealt(frames.parts.map(lambda f: (f, np.zeros(len(f), np.intp))), 1).map(ordered)

    def keyed(first: int, frame: Frame) -> tuple[Frame, Frame]:
        own = frame.select(keys)
        return frame, own.with_columns(tie=first + np.arange(len(own))) if split else own

    pairs = frames.placed(keyed)
    sample = pl.concat(pairs.map_numbered(lambda at, p: sampled(p[1], at, rows)).gather(_WORK))
    cuts = cuts_from(sample[_order(sample, descending)], rows)

    def addressed(pair: tuple[Frame, Frame]) -> tuple[Frame, Ints]:
        order = _order(pl.concat([cuts, pair[1]]), descending)
        targets = np.empty(len(order), np.intp)
        targets[order] = np.cumsum(order < len(cuts))
        return pair[0], targets[len(cuts) :]

    return dealt(pairs.map(addressed), len(cuts) + 1).map(ordered)


def sorted_batches(batches: Parts[Batch], name: str, tally: Tally, most_tied: int) -> Parts[Batch]:
    """The rows in the order of a number column that has no gaps, and whose tally gives the cuts.

    Of rows that tie, each part keeps only its first few, since more could overfill another.
    """
    count = batches.count
    cuts = tally.nth(np.arange(1, count) * tally.n // count + 1)
    ranges = Ranges(count, {"rows": (0, cuts), **Ranges.numbered(["blank"], count).cuts})

    def ordered(batch: Batch) -> Batch:
        order = np.argsort(batch[name], kind="stable")
        values, later = batch[name][order], order[most_tied:]
        return batch.take(
            np.append(order[:most_tied], later[values[most_tied:] > values[:-most_tied]])
        )

    def runs(at: int, batch: Batch) -> Runs:
        rows = {"rows": (batch[name], batch.counts, batch.row_numbers, *batch.columns.values())}
        return rows if at else {"blank": to_every_block(batch.take(slice(0)), count), **rows}

    def rebuilt(runs: Runs) -> Batch:
        (blank,) = runs["blank"][1]
        if "rows" not in runs:
            return blank
        _, counts, numbers, *columns = runs["rows"]
        weights = None if blank.weights is None else counts
        return Batch(dict(zip(blank.columns, columns, strict=True)), weights, numbers)

    if count == 1:
        return batches.map(ordered)
    return ranges.dealt(batches.map(ordered).map_numbered(runs), _WORK).map(rebuilt).map(ordered)
