"""Storing, shuffling and reducing parts as Spark jobs."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate
from operator import itemgetter
from typing import Any, TypeVar

import polars as pl
from pyspark import StorageLevel, TaskContext
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sf

from statwright.core.budget import Budget
from statwright.core.progress import announce
from statwright.engine.parts import Field, Loaded, Parts
from statwright.engine.spark import tasks
from statwright.engine.spark.failures import explained, guarded
from statwright.engine.spark.frames import as_arrow, spark_types

T = TypeVar("T")
_PARTS_A_TASK = 8


@dataclass(eq=False)
class _Kept:
    """The frame that holds some fields. ``lists`` says that they came from a shuffle."""

    lists: bool = False
    frame: DataFrame = None  # type: ignore[assignment]


class Spark:
    """Each partition holds a run of parts, in order. Only states and indexes reach the driver."""

    def __init__(self, session: SparkSession, budget: Budget) -> None:
        self.session, self.budget, self.abreast = session, budget, 32
        with explained():
            ids = session.range(1 << 16).selectExpr("spark_partition_id() as p").select(sf.max("p"))
            self._cores = max(2, 1 + int(ids.collect()[0][0]))

    def taken(self, frame: DataFrame, convert: tasks.Convert, work: str) -> list[Parts[pl.Series]]:
        """A user's frame as parts of each column, in the order of its partitions."""
        width = len(frame.columns)
        fields, rows = _fields(width), self.budget.rows(width)
        ids = [field.id for field in fields]

        def task(batches: tasks.Batches) -> tasks.Batches:
            context: Any = TaskContext.get()
            made = [(context.partitionId(), tasks.cut(batches, rows, convert))]
            return tasks.packed(tasks.stored(made, ids))

        announce(work)
        with explained():
            # Spark would take a dot in a name for a step into a record.
            plain = frame.toDF(*(f"c{at}" for at in range(width)))
            count, fields[0].held.frame = self._renumbered(
                _kept(plain.mapInArrow(guarded(task), tasks.SCHEMA))
            )
        return [Parts.of_field(self, count, field) for field in fields]

    def frame_of(self, parts: Parts[pl.DataFrame]) -> DataFrame:
        """The rows as an ordinary Spark frame, with labels as text."""
        tables = parts.map(as_arrow)
        (schema,) = tables.map(lambda table: table.schema).gather(only=[0])
        make, lists = tables.make, _lists(parts.fields)
        kinds = spark_types(schema)

        def task(batches: tasks.Batches) -> tasks.Batches:
            for part in tasks.loaded(batches, lists):
                yield from make(*part).to_batches()

        with explained():
            return _kept(self._rows(parts.count, parts.fields).mapInArrow(guarded(task), kinds))

    def store(
        self, parts: Parts[Iterable[Sequence[Any]]], width: int, work: str, *, single: bool
    ) -> tuple[int, list[Field]]:
        fields, make = _fields(width), parts.make
        ids = [field.id for field in fields]
        announce(work)
        with explained():
            rows = self._job(parts, lambda ps: tasks.stored(((p[0], make(*p)) for p in ps), ids))
            kept = _kept(rows)
            count, fields[0].held.frame = (parts.count, kept) if single else self._renumbered(kept)
        return count, fields

    def shuffle(self, parts: Parts[Iterable[tuple[int, Any]]], count: int, work: str) -> Field:
        field, make = Field(_Kept(lists=True)), parts.make
        id_ = field.id
        announce(work)
        with explained():
            rows = self._job(parts, lambda ps: tasks.dealt(((p[0], make(*p)) for p in ps), id_))
            field.held.frame = _kept(self._arranged(rows.union(self._marks(count)), count))
        return field

    def reduce(
        self, parts: Parts[T], merge: Callable[[T, T], T], only: Sequence[int], work: str
    ) -> T:
        announce(work)
        make, some = parts.make, None if len(only) == parts.count else frozenset(only)
        with explained():
            found = self._job(parts, lambda ps: tasks.reduced(ps, make, merge), some).collect()
        return reduce(merge, (pickle.loads(row[3]) for row in sorted(found, key=itemgetter(0))))

    def stream(self, parts: Parts[T], work: str) -> Iterator[T]:
        make = parts.make
        with explained():
            rows = self._job(parts, lambda ps: ((p[0], 0, 0, make(*p)) for p in ps))
            singly = _kept(rows.repartitionById(parts.count, sf.col("at").cast("int")))
            for done, row in enumerate(singly.toLocalIterator(), 1):
                announce(f"{work}: {done:,} of {parts.count:,}")
                yield pickle.loads(row[3])

    def _job(
        self,
        parts: Parts[Any],
        work: Callable[[Iterable[tuple[int, Loaded]]], Iterable[tasks.Row]],
        only: frozenset[int] | None = None,
    ) -> DataFrame:
        lists = _lists(parts.fields)
        task = guarded(lambda batches: tasks.packed(work(tasks.loaded(batches, lists))))
        return self._rows(parts.count, parts.fields, only).mapInArrow(task, tasks.SCHEMA)

    def _rows(
        self, count: int, fields: Sequence[Field], only: frozenset[int] | None = None
    ) -> DataFrame:
        """The rows of these fields. Only those that were stored apart need a shuffle to meet."""
        ids = ",".join(str(field.id) for field in fields)
        frames = [
            kept.frame.where(f"value is null or field in ({ids})")
            for kept in dict.fromkeys(field.held for field in fields)
        ] or [self._marks(count)]
        if only is not None:
            frames = [frame.where(f"at in ({','.join(map(str, only))})") for frame in frames]
        return self._arranged(reduce(DataFrame.union, frames), count) if frames[1:] else frames[0]

    def _partitions(self, count: int) -> int:
        return max(1, min(count, max(self._cores, count // _PARTS_A_TASK)))

    def _marks(self, count: int) -> DataFrame:
        numbers = self.session.range(0, count, 1, self._partitions(count))
        return numbers.selectExpr("id as at", "-1L as field", "0L as turn", "binary(null) as value")

    def _arranged(self, rows: DataFrame, count: int) -> DataFrame:
        n = self._partitions(count)
        placed = rows.repartitionById(n, sf.expr(f"int(at * {n} div {count})"))
        return placed.sortWithinPartitions("at", "turn")

    def _renumbered(self, rows: DataFrame) -> tuple[int, DataFrame]:
        """Number the parts from 0, where each row has its maker's number and its turn there."""
        lasts = dict(map(tuple, rows.groupBy("at").max("turn").collect()))
        sizes = (lasts.get(at, -1) + 1 for at in range(max(lasts, default=0) + 1))
        *before, count = accumulate(sizes, initial=0)
        start = f"array({','.join(map(str, before))})[int(at)]"
        rows = rows.selectExpr(f"{start} + turn as at", "field", "0L as turn", "value")
        n = self._partitions(count)
        even = n <= len(lasts) <= 2 * n and max(lasts.values()) < 2 * count / n
        return count, rows if even or not count else _kept(self._arranged(rows, count))


def _fields(width: int) -> list[Field]:
    kept = _Kept()
    return [Field(kept) for _ in range(width)]


def _lists(fields: Iterable[Field]) -> frozenset[int]:
    return frozenset(field.id for field in fields if field.held.lists)


def _kept(rows: DataFrame) -> DataFrame:
    """A checkpoint and not a cache, since a frame that is worked out again may change its order."""
    return rows.localCheckpoint(eager=True, storageLevel=StorageLevel.DISK_ONLY)
