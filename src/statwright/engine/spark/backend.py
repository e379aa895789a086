"""Passes over parts as Spark jobs."""

import pickle
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import accumulate, count
from operator import itemgetter
from typing import Any, TypeVar

import polars as pl
from pyspark import StorageLevel, TaskContext
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sf

from statwright.core.budget import Budget
from statwright.core.progress import announce
from statwright.engine.parts import Field, Loaded, Parts, Pass, PassOutcome
from statwright.engine.spark import tasks
from statwright.engine.spark.failures import explained, guarded
from statwright.engine.spark.frames import as_arrow, spark_types
from statwright.engine.spark.tasks import SPAN, STATES

T = TypeVar("T")
_Loaded = Iterable[tuple[int, int, Loaded]]
_PARTS_A_TASK = 8
_new_source = count(STATES + 1).__next__
_SOURCE, _NUMBER = f"(at div {SPAN})", f"(at % {SPAN})"


@dataclass(eq=False)
class _Kept:
    """Some fields, as one source of a frame. ``lists`` says that they came from a shuffle."""

    lists: bool = False
    streamed: bool = False
    source: int = field(default_factory=_new_source)
    frame: DataFrame = None  # type: ignore[assignment]


@dataclass(eq=False)
class _SourceRead:
    """What a job reads of one source: these fields, and the parts in ``at``."""

    count: int
    source: int
    fields: set[Field] = field(default_factory=set)
    at: set[int] = field(default_factory=set)

    def add(self, fields: Iterable[Field], at: Iterable[int]) -> None:
        self.fields.update(fields)
        self.at.update(at)

    @property
    def stores(self) -> set[_Kept]:
        return {stored.held for stored in self.fields}

    def rows_of(self, kept: _Kept) -> str:
        ids = _listed(stored.id for stored in self.fields if stored.held is kept)
        some = f" and {_NUMBER} in ({_listed(self.at)})" * (len(self.at) < self.count)
        return f"{_SOURCE} = {kept.source} and (value is null or field in ({ids})){some}"


class Spark:
    """Each partition holds a run of parts, in order. Only states and indexes reach the driver."""

    def __init__(self, session: SparkSession, budget: Budget) -> None:
        self.session, self.budget, self.abreast = session, budget, 1024
        with explained():
            ids = session.range(1 << 16).selectExpr("spark_partition_id() as p").select(sf.max("p"))
            self._cores = max(2, 1 + int(ids.collect()[0][0]))

    def taken(self, frame: DataFrame, convert: tasks.Convert, work: str) -> list[Parts[pl.Series]]:
        """A user's frame as parts of each column, in the order of its partitions."""
        width = len(frame.columns)
        fields, rows = _fields(width), self.budget.rows(width)
        ids = [stored.id for stored in fields]

        def task(batches: tasks.Batches) -> tasks.Batches:
            context: Any = TaskContext.get()
            made = [(context.partitionId(), tasks.cut(batches, rows, convert))]
            return tasks.packed(tasks.stored(made, ids))

        announce(work)
        with explained():
            # Spark would take a dot in a name for a step into a record.
            plain = frame.toDF(*(f"c{at}" for at in range(width)))
            kept = _kept(plain.mapInArrow(guarded(task), tasks.SCHEMA))
            n_parts = self._renumber(kept, fields[0].held)
        return [Parts.of_field(self, n_parts, stored) for stored in fields]

    def frame_of(self, parts: Parts[pl.DataFrame]) -> DataFrame:
        """The rows as an ordinary Spark frame, with labels as text."""
        tables = parts.map(as_arrow)
        (schema,) = tables.map(lambda table: table.schema).gather(only=[0])
        make = tables.make

        def work(loaded: _Loaded) -> tasks.Batches:
            return (batch for _, at, fields in loaded for batch in make(at, fields).to_batches())

        with explained():
            return _kept(self._job([_whole(parts)], work, spark_types(schema)))

    def run(self, passes: Sequence[Pass]) -> list[PassOutcome]:
        """One ``mapInArrow`` over all that they read, and one checkpoint of all that they leave."""
        wanted: dict[Any, _SourceRead] = {}
        plans: dict[int, list[tasks.PassPlan]] = {}
        left = [(_fields(one.width), Field(_Kept(True, one.streamed))) for one in passes]
        sizes, targets = dict[int, int](), dict[int, int]()
        for place, (one, (kept, dealt)) in enumerate(zip(passes, left, strict=True)):
            read, stores = _whole(one.parts), {stored.held for stored in one.parts.fields}
            # Fields that were stored apart need a shuffle to meet, and one serves for all.
            key = read.source if len(stores) == 1 else (read.count, bool(stores))
            read = wanted.setdefault(key, _SourceRead(read.count, read.source))
            read.add(one.parts.fields, one.wanted)
            keeping = kept[0].held.source if kept else STATES, [stored.id for stored in kept]
            how = place, one.parts.make, one.only, one.merge, *keeping, dealt.held.source, dealt.id
            plans.setdefault(read.source, []).append(tasks.PassPlan(*how))
            sizes |= {keeping[0]: read.count} if kept else {}
            targets |= {dealt.held.source: one.targets} if one.targets is not None else {}
        announce(passes[0].work)
        with explained():
            rows = self._job(wanted.values(), lambda own: tasks.packed(tasks.passed(own, plans)))
            if targets:
                rows = self._arranged(rows.union(self._marks(targets)), sizes | targets)
            if sizes or targets:
                frame = _kept(rows)
                for kept, dealt in left:
                    for stored in (*kept, dealt):
                        stored.held.frame = frame
                rows = frame.where(f"{_SOURCE} = {STATES}")
            found = rows.collect() if any(one.merge for one in passes) else []
        states: dict[int, list[bytes]] = {}
        for row in sorted(found, key=itemgetter(0)):
            states.setdefault(row[1], []).append(row[3])
        return [
            one.outcome(*left[at], one.merge and reduce(one.merge, map(pickle.loads, states[at])))
            for at, one in enumerate(passes)
        ]

    def store(
        self, parts: Parts[Iterable[Sequence[Any]]], width: int, work: str
    ) -> tuple[int, list[Field]]:
        fields, make = _fields(width), parts.make
        ids = [stored.id for stored in fields]

        def rows(loaded: _Loaded) -> tasks.Batches:
            return tasks.packed(tasks.stored(((at, make(at, own)) for _, at, own in loaded), ids))

        announce(work)
        with explained():
            return self._renumber(_kept(self._job([_whole(parts)], rows)), fields[0].held), fields

    def stream(self, parts: Parts[T], work: str) -> Iterator[T]:
        make = parts.make
        with explained():
            rows = self._job(
                [_whole(parts)], lambda ps: tasks.packed((p[1], 0, 0, make(*p[1:])) for p in ps)
            )
            singly = _kept(rows.repartitionById(parts.count, sf.col("at").cast("int")))
            for done, row in enumerate(singly.toLocalIterator(), 1):
                announce(f"{work}: {done:,} of {parts.count:,}")
                yield pickle.loads(row[3])

    def _job(
        self,
        wanted: Collection[_SourceRead],
        work: Callable[[_Loaded], tasks.Batches],
        schema: Any = tasks.SCHEMA,
    ) -> DataFrame:
        fields = [stored for own in wanted for stored in own.fields]
        lists = frozenset(stored.id for stored in fields if stored.held.lists)
        streamed = {stored.held.source: stored.id for stored in fields if stored.held.streamed}
        task = guarded(lambda batches: work(tasks.loaded(batches, lists, streamed)))
        return self._rows(wanted).mapInArrow(task, schema)

    def _rows(self, wanted: Collection[_SourceRead]) -> DataFrame:
        """A frame is scanned once for all of its sources that need no others."""
        frames = _scans((own, *own.stores) for own in wanted if len(own.stores) == 1)
        for own in wanted:
            counts = {own.source: own.count}
            if not own.stores:
                frames.append(self._marks(counts))
            elif len(own.stores) > 1:
                rows = reduce(DataFrame.union, _scans((own, kept) for kept in own.stores))
                rows = rows.withColumn("at", sf.expr(f"{own.source * SPAN} + {_NUMBER}"))
                frames.append(self._arranged(rows, counts))
        return reduce(DataFrame.union, frames)

    def _partitions(self, n_parts: int) -> int:
        return max(1, min(n_parts, max(self._cores, n_parts // _PARTS_A_TASK)))

    def _marks(self, counts: Mapping[int, int]) -> DataFrame:
        """A row for each part of these sources."""
        most = max(counts.values())
        numbers = self.session.range(0, most, 1, self._partitions(most))
        each = numbers.selectExpr("id", f"explode({_mapping(counts)})").where("id < value")
        address = f"key * {SPAN} + id as at"
        return each.selectExpr(address, "-1L as field", "0L as turn", "binary(null) as value")

    def _arranged(self, rows: DataFrame, counts: Mapping[int, int]) -> DataFrame:
        """Each source is spread over all the partitions, in order."""
        n = self._partitions(sum(counts.values()))
        size = f"{_mapping({STATES: SPAN, **counts})}[{_SOURCE}]"
        partition = sf.expr(f"int({_NUMBER} * {n} div {size})")
        return rows.repartitionById(n, partition).sortWithinPartitions("at", "turn")

    def _renumber(self, rows: DataFrame, kept: _Kept) -> int:
        """Keep and count the parts, where each row has its maker's number and its turn there."""
        lasts = dict(map(tuple, rows.groupBy("at").max("turn").collect()))
        sizes = (lasts.get(at, -1) + 1 for at in range(max(lasts, default=0) + 1))
        *before, total = accumulate(sizes, initial=0)
        start = f"{kept.source * SPAN} + array({_listed(before)})[int(at)]"
        rows = rows.selectExpr(f"{start} + turn as at", "field", "0L as turn", "value")
        n = self._partitions(total)
        even = n <= len(lasts) <= 2 * n and max(lasts.values()) < 2 * total / n
        kept.frame = (
            rows if even or not total else _kept(self._arranged(rows, {kept.source: total}))
        )
        return total


def _whole(parts: Parts[Any]) -> _SourceRead:
    stores = {stored.held for stored in parts.fields}
    source = stores.pop().source if len(stores) == 1 else _new_source()
    return _SourceRead(parts.count, source, {*parts.fields}, {*range(parts.count)})


def _scans(wanted: Iterable[tuple[Any, ...]]) -> list[DataFrame]:
    """The wanted rows of each frame that holds some."""
    conditions: dict[DataFrame, list[str]] = {}
    for own, kept in wanted:
        conditions.setdefault(kept.frame, []).append(own.rows_of(kept))
    return [frame.where(" or ".join(some)) for frame, some in conditions.items()]


def _listed(numbers: Iterable[int]) -> str:
    return ",".join(map(str, numbers))


def _mapping(counts: Mapping[int, int]) -> str:
    return "map(" + ",".join(f"{key}L,{value}L" for key, value in counts.items()) + ")"


def _fields(width: int) -> list[Field]:
    kept = _Kept()
    return [Field(kept) for _ in range(width)]


def _kept(rows: DataFrame) -> DataFrame:
    """A checkpoint and not a cache, since a frame that is worked out again may change its order."""
    return rows.localCheckpoint(eager=True, storageLevel=StorageLevel.DISK_ONLY)
