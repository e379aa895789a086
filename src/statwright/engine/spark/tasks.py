"""What runs on the executors, inside ``mapInArrow``.

Every frame has the columns of ``SCHEMA``: a part's number, a field's id, the order among that
field's pieces, and a pickled value. The rows of one part lie together. A row with no value only
says that its part exists.
"""

import pickle
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import reduce
from itertools import groupby, starmap
from operator import itemgetter
from typing import Any

import polars as pl
import pyarrow as pa

from statwright.engine.parts import Loaded

SCHEMA = "at long, field long, turn long, value binary"
Row = tuple[int, int, int, Any]
Batches = Iterable[pa.RecordBatch]
Make = Callable[[int, Loaded], Any]
Convert = Callable[[pa.Table], list[pl.Series]]
_BATCH_BYTES = 1 << 22


def packed(rows: Iterable[Row]) -> Iterator[pa.RecordBatch]:
    """The rows with their values pickled, a few megabytes at a time."""

    def batch() -> pa.RecordBatch:
        kinds = (pa.int64(), pa.int64(), pa.int64(), pa.binary())
        columns = [pa.array(*pair) for pair in zip(zip(*held, strict=True), kinds, strict=True)]
        return pa.record_batch(columns, names=["at", "field", "turn", "value"])

    held, size = list[Row](), 0
    for *place, value in rows:
        held.append((*place, pickle.dumps(value, pickle.HIGHEST_PROTOCOL)))  # type: ignore[arg-type]
        if (size := size + len(held[-1][3])) > _BATCH_BYTES:
            yield batch()
            held, size = [], 0
    if held:
        yield batch()


def loaded(batches: Batches, lists: Collection[int]) -> Iterator[tuple[int, Loaded]]:
    """Each part's number and fields. Those in ``lists`` hold any number of pieces."""
    rows = (
        row
        for batch in batches
        for row in zip(*(c.to_pylist() for c in batch.columns[:3]), batch.column(3), strict=True)
    )
    for at, own in groupby(rows, itemgetter(0)):
        fields: dict[int, Any] = {field: [] for field in lists}
        for _, field, _, value in own:
            if value.is_valid and field in lists:
                fields[field].append(pickle.loads(value.as_buffer()))
            elif value.is_valid:
                fields[field] = pickle.loads(value.as_buffer())
        yield at, fields


def stored(
    made: Iterable[tuple[int, Iterable[Sequence[Any]]]], ids: Sequence[int]
) -> Iterator[Row]:
    for at, new_parts in made:
        for turn, items in enumerate(new_parts):
            yield from ((at, id_, turn, item) for id_, item in zip(ids, items, strict=True))


def dealt(made: Iterable[tuple[int, Iterable[tuple[int, Any]]]], id_: int) -> Iterator[Row]:
    for at, pieces in made:
        for turn, (to, piece) in enumerate(pieces, at << 32):
            yield int(to), id_, turn, piece


def reduced(
    parts: Iterable[tuple[int, Loaded]], make: Make, merge: Callable[[Any, Any], Any]
) -> Iterator[Row]:
    """The state over this partition, whose parts follow one another, under the first's number."""
    rest = iter(parts)
    for at, fields in rest:
        yield at, 0, 0, reduce(merge, starmap(make, rest), make(at, fields))


def cut(batches: Batches, most_rows: int, convert: Convert) -> Iterator[list[pl.Series]]:
    """A partition of the user's rows as parts. Long text makes them shorter."""
    held, rows, size = list[pa.RecordBatch](), 0, 0
    for batch in batches:
        for start in range(0, len(batch), most_rows):
            held.append(batch.slice(start, most_rows))
            rows, size = rows + len(held[-1]), size + held[-1].nbytes
            if rows >= most_rows or size > 16 * most_rows * max(batch.num_columns, 8):
                yield _columns(held, convert)
                held, rows, size = [], 0, 0
    if held:
        yield _columns(held, convert)


def _columns(batches: Sequence[pa.RecordBatch], convert: Convert) -> list[pl.Series]:
    return [series.rechunk() for series in convert(pa.Table.from_batches(batches))]
