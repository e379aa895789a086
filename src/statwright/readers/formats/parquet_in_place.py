"""The columns of numbers that may stay in a long Parquet file, to be read as they are needed.

The reading rules go by the ends that the footer gives. Each run is held to those when it is read,
and if one differs the work begins again with the whole file in memory.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import field
from itertools import accumulate, pairwise
from pathlib import Path

import polars as pl

from statwright.core.errors import FalseStart, StatwrightError
from statwright.core.frozen import frozen
from statwright.engine.unread import ColumnFile, Unread
from statwright.readers.files import File, as_damage
from statwright.readers.formats.parquet_footer import Ends, RowGroup, row_groups
from statwright.readers.values.reading import without_nan

FEWEST_CELLS, RUN_ROWS, _FEWEST_RUNS = 8_000_000, 100_000, 4
# The footer is read in Python, a byte at a time, and by Polars for every run.
CELLS_A_FOOTER_BYTE = 200
_WHOLE = (pl.Int64, pl.Int32, pl.Int16, pl.Int8, pl.UInt16, pl.UInt8)
Stamp = tuple[int, ...]
# The format allows ends that are mere bounds, and a writer may err.
_MISSTATED = set[Stamp]()


def stamp_of(path: Path) -> Stamp:
    """It changes whenever the file is written, replaced or removed."""
    with suppress(OSError):
        found = path.stat()
        return found.st_dev, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
    return ()


def left_in_place(file: File, stamp: Stamp, footer: bytes, scan: pl.LazyFrame) -> dict[int, Unread]:
    """By their places. There are none where reading them at once would be as good."""
    schema, n_rows = scan.collect_schema(), scan.select(pl.len()).collect().item()
    numbers = {at: n for at, n in enumerate(schema) if schema[n] in (pl.Float64, *_WHOLE)}
    fewest = max(FEWEST_CELLS, CELLS_A_FOOTER_BYTE * len(footer))
    if n_rows * len(numbers) < fewest or stamp in _MISSTATED:
        return {}
    runs = _runs(row_groups(footer))
    borders = [0, *accumulate(sum(group.n_rows for group in run) for run in runs)]
    if len(runs) < _FEWEST_RUNS or borders[-1] != n_rows:
        return {}
    groups, whole = [group for run in runs for group in run], range(n_rows)
    spans = {range(*ends): run for ends, run in zip(pairwise(borders), runs, strict=True)}
    stated = {
        (rows, at): _joined(group.ends[name] for group in own)
        for at, name in numbers.items()
        if all(name in group.ends for group in groups)
        for rows, own in (*spans.items(), (whole, groups))
    }
    ends = {at: stated[whole, at] for at in numbers if stated.get((whole, at))}
    columns = ColumnFile(borders, _Decoder(file, stamp, scan, stated).decode)
    return {at: Unread(columns, at, (low, high)) for at, (low, high) in ends.items()}


def _runs(groups: Sequence[RowGroup]) -> list[list[RowGroup]]:
    """Short row groups are read several at a time."""
    runs, n_rows = list[list[RowGroup]](), RUN_ROWS
    for group in (group for group in groups if group.n_rows):
        if n_rows >= RUN_ROWS:
            runs, n_rows = [*runs, []], 0
        runs[-1].append(group)
        n_rows += group.n_rows
    return runs


def _joined(several: Iterable[Ends]) -> Ends:
    every = [end for ends in several for end in ends]
    return (min(every), max(every)) if every else ()


@frozen
class _Decoder:
    """``stated`` has the footer's ends for some rows of the column at a place.

    Those that are ``_plain`` proved to have these ends and to need no change.
    """

    file: File
    stamp: Stamp
    scan: pl.LazyFrame
    stated: Mapping[tuple[range, int], Ends]
    _plain: set[tuple[range, int]] = field(default_factory=set)

    def decode(self, rows: range, places: Sequence[int]) -> list[pl.Series]:
        self._require_unchanged()
        wanted = self.scan.select(pl.nth(at).alias(str(at)) for at in places)
        try:
            with as_damage(self.file.name):
                frame = wanted.slice(rows.start, len(rows)).collect(engine="in-memory")
        finally:
            self._require_unchanged()
        return [self._checked(rows, *each) for each in zip(places, frame, strict=True)]

    def _require_unchanged(self) -> None:
        assert self.file.path is not None
        if stamp_of(self.file.path) != self.stamp:
            raise StatwrightError(
                f"{self.file.name} was changed or removed while it was being read. "
                "Try again once nothing is writing to it."
            )

    def _checked(self, rows: range, at: int, given: pl.Series) -> pl.Series:
        if (rows, at) in self._plain:
            return given
        values = without_nan(given) if given.dtype.is_float() else given.cast(pl.Int64)
        found = () if values.null_count() == len(values) else (values.min(), values.max())
        if found != self.stated.get((rows, at), found):
            _MISSTATED.add(self.stamp)
            raise FalseStart
        if (values.dtype, values.null_count()) == (given.dtype, given.null_count()):
            self._plain.add((rows, at))
        return values
