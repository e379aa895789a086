"""What runs on the executors, inside ``mapInArrow``.

Every frame has the columns of ``SCHEMA``: a part's address, a field's id, the order among that
field's pieces, and a pickled value. An address is a source's number times ``SPAN``, plus the part's
number, so one frame can hold many sources. The rows of one part lie together. A row with no value
only says that its part exists.
"""

import pickle
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

import polars as pl
import pyarrow as pa

from statwright.core.frozen import frozen
from statwright.engine.parts import Loaded, PartOutput

SCHEMA = "at long, field long, turn long, value binary"
Row = tuple[int, int, int, Any]
Batches = Iterable[pa.RecordBatch]
Convert = Callable[[pa.Table], list[pl.Series]]
SPAN = 1 << 32
STATES = 0
"""The source of the rows that hold a partition's states, each under its pass's place as a field."""
_BATCH_BYTES = 1 << 22


@frozen
class PassPlan:
    """One pass. It keeps the fields ``kept`` in one new source, and deals to another."""

    place: int
    make: Callable[[int, Loaded], PartOutput]
    only: Collection[int] | None
    merge: Callable[[Any, Any], Any] | None
    kept_in: int
    kept: Sequence[int]
    dealt_in: int
    dealt: int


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


def loaded(
    batches: Batches, lists: Collection[int], streamed: Mapping[int, int]
) -> Iterator[tuple[int, int, Loaded]]:
    """Each part's source, number and fields. Those in ``lists`` hold any number of pieces.

    The sources that are ``streamed`` have one field, whose pieces are loaded as they are used.
    """
    rows = (
        row
        for batch in batches
        for row in zip(*(c.to_pylist() for c in batch.columns[:3]), batch.column(3), strict=True)
    )
    for address, own in groupby(rows, itemgetter(0)):
        source, at = divmod(address, SPAN)
        values = ((row[1], pickle.loads(row[3].as_buffer())) for row in own if row[3].is_valid)
        fields: dict[int, Any] = {field: [] for field in lists}
        if source in streamed:
            fields[streamed[source]] = map(itemgetter(1), values)
        else:
            for field, value in values:
                if field in lists:
                    fields[field].append(value)
                else:
                    fields[field] = value
        yield source, at, fields


def stored(
    made: Iterable[tuple[int, Iterable[Sequence[Any]]]], ids: Sequence[int]
) -> Iterator[Row]:
    for at, new_parts in made:
        for turn, items in enumerate(new_parts):
            yield from ((at, id_, turn, item) for id_, item in zip(ids, items, strict=True))


def passed(
    parts: Iterable[tuple[int, int, Loaded]], plans: Mapping[int, Sequence[PassPlan]]
) -> Iterator[Row]:
    """Make each source's passes. A state covers a run of parts, and bears the first's number."""
    states: dict[int, tuple[int, Any]] = {}
    for source, at, fields in parts:
        for plan in plans[source]:
            if plan.only is not None and at not in plan.only:
                continue
            kept, dealt, state = plan.make(at, fields)
            for id_, item in zip(plan.kept, kept, strict=True):
                yield plan.kept_in * SPAN + at, id_, 0, item
            for turn, (to, piece) in enumerate(dealt, at * SPAN):
                yield plan.dealt_in * SPAN + int(to), plan.dealt, turn, piece
            if plan.merge and (earlier := states.get(plan.place)):
                states[plan.place] = earlier[0], plan.merge(earlier[1], state)
            elif plan.merge:
                states[plan.place] = at, state
    yield from ((STATES * SPAN + at, place, 0, state) for place, (at, state) in states.items())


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
