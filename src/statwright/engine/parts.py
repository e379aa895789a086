"""A numbered sequence of values that need not fit in memory together, and what holds them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import field
from functools import partial, reduce
from itertools import accumulate, count
from operator import add
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from statwright.core.budget import Budget
from statwright.core.frozen import frozen
from statwright.core.progress import in_threads

T = TypeVar("T")
U = TypeVar("U")
T_co = TypeVar("T_co", covariant=True)
Loaded = Mapping[int, Any]
PASS = "Going over the rows"
_ANY = 1 << 62
shared_run: ContextVar[Callable[[Sequence["Pass"]], list["PassOutcome"]] | None]
shared_run = ContextVar("shared_run", default=None)
"""It stands in for a backend's ``run`` in a thread that shares its passes with others."""


@frozen(eq=False)
class Field:
    """One stored value for each part. The backend frees ``held`` when no field refers to it."""

    held: Any
    id: int = field(default_factory=count().__next__)


class PartOutput(NamedTuple):
    """What a pass makes of one part: values to keep, numbered pieces to deal, and a state."""

    kept: Sequence[Any] = ()
    dealt: Iterable[tuple[int, Any]] = ()
    state: Any = None


@frozen(eq=False)
class Pass:
    """Going over the parts once, to keep ``width`` fields, deal to ``targets`` parts, and merge.

    Any of the three may be left out. A pass that just merges may go over ``only`` some parts.
    The pieces of a ``streamed`` shuffle come one at a time, to a pass that reads nothing else.
    """

    parts: "Parts[PartOutput]"
    work: str
    width: int = 0
    targets: int | None = None
    merge: Callable[[Any, Any], Any] | None = None
    only: Collection[int] | None = None
    streamed: bool = False

    @property
    def wanted(self) -> Collection[int]:
        return range(self.parts.count) if self.only is None else self.only

    def run(self) -> "PassOutcome":
        return run_passes([self])[0]

    def outcome(self, kept: Iterable[Field], dealt: Field, state: Any) -> "PassOutcome":
        backend = self.parts.backend
        fields = [Parts.of_field(backend, self.parts.count, stored) for stored in kept]
        return PassOutcome(fields, Parts.of_field(backend, self.targets or 0, dealt), state)


class PassOutcome(NamedTuple):
    """Each kept field, each target's pieces in the order of their senders, and the merged state."""

    kept: "list[Parts[Any]]"
    dealt: "Parts[Any]"
    state: Any


def run_passes(passes: Sequence[Pass]) -> list[PassOutcome]:
    """Passes on one backend, which join those of the threads that this one is in step with."""
    backend = passes[0].parts.backend
    shared = None if backend is IN_MEMORY else shared_run.get()
    return (shared or backend.run)(passes)


class Backend(Protocol):
    """Where parts are kept and worked on: memory, a disk or a cluster. It knows no statistics."""

    budget: Budget
    abreast: int
    """How many threads should share their passes, where a pass is slow to start."""

    def run(self, passes: Sequence[Pass]) -> list[PassOutcome]:
        """Make these passes as one. None of them needs another's outcome."""

    def store(
        self, parts: "Parts[Iterable[Sequence[Any]]]", width: int, work: str
    ) -> tuple[int, list[Field]]:
        """Keep all that the parts yield, in order, as new parts of ``width`` fields each."""

    def stream(self, parts: "Parts[T]", work: str) -> Iterator[T]:
        """Bring the values here, one at a time."""


@frozen(eq=False)
class Parts(Generic[T_co]):
    """``count`` values, each made from its number and its stored ``fields`` whenever it is needed.

    A function that is given to a method may run in another process, and more than once. It must
    not change its argument, nor refer to a whole Table, a LongTally or other Parts.
    """

    backend: Backend
    count: int
    fields: tuple[Field, ...]
    make: Callable[[int, Loaded], T_co]

    @staticmethod
    def made(backend: Backend, count: int, make: Callable[[int], T]) -> "Parts[T]":
        """Parts that depend on their number alone, such as ranges of a file."""
        return Parts(backend, count, (), lambda at, _: make(at))

    @staticmethod
    def whole(value: T) -> "Parts[T]":
        """One part, which is in memory."""
        return Parts.made(IN_MEMORY, 1, lambda _: value)

    @staticmethod
    def of_field(backend: Backend, count: int, stored: Field) -> "Parts[Any]":
        key = stored.id
        return Parts(backend, count, (stored,), lambda _, loaded: loaded[key])

    def __reduce__(self) -> Any:
        raise TypeError("A function that runs on each part cannot refer to all the parts.")

    def map(self, function: Callable[[T_co], U]) -> "Parts[U]":
        return self.map_numbered(lambda _, value: function(value))

    def map_numbered(self, function: Callable[[int, T_co], U]) -> "Parts[U]":
        make = self.make
        return Parts(
            self.backend, self.count, self.fields, lambda at, loaded: function(at, make(at, loaded))
        )

    def beside(self, *others: "Parts[Any]") -> "Parts[tuple[Any, ...]]":
        """Each part together with the same part of the others."""
        every: list[Parts[Any]] = [self, *others]
        assert all(parts.count == self.count for parts in others)
        makers = [parts.make for parts in every]
        fields = tuple(dict.fromkeys(stored for parts in every for stored in parts.fields))
        return Parts(
            self.backend, self.count, fields, lambda at, got: tuple(m(at, got) for m in makers)
        )

    def map_beside(self, function: Callable[..., U], *others: "Parts[Any]") -> "Parts[U]":
        return self.beside(*others).map(lambda every: function(*every))

    def stored(self, work: str = PASS) -> "Parts[T_co]":
        """The same values, worked out once."""
        return self.map(lambda value: [value]).stored_apart(1, work)[0]

    def stored_apart(
        self: "Parts[Sequence[Any]]", width: int, work: str = PASS
    ) -> "list[Parts[Any]]":
        """Work out values of ``width`` items, such as columns, that can then be loaded singly."""
        return Pass(self.map(lambda items: PartOutput(kept=items)), work, width).run().kept

    def flattened(
        self: "Parts[Iterable[Sequence[Any]]]", width: int, work: str = PASS
    ) -> "list[Parts[Any]]":
        """The same where each part yields any number of new parts, one at a time."""
        count, fields = self.backend.store(self, width, work)
        return [Parts.of_field(self.backend, count, stored) for stored in fields]

    def shuffled(
        self: "Parts[Iterable[tuple[int, U]]]", count: int, work: str = PASS
    ) -> "Parts[list[U]]":
        """Each part yields pairs of a new part's number and a piece. That part lists its pieces."""
        return (
            Pass(self.map(lambda pieces: PartOutput(dealt=pieces)), work, targets=count).run().dealt
        )

    def reduce(
        self: "Parts[T]",
        merge: Callable[[T, T], T],
        work: str = PASS,
        only: Sequence[int] | None = None,
    ) -> T:
        """One pass. ``merge`` is associative, and ``only`` is ascending and not empty."""
        states = self.map(lambda value: PartOutput(state=value))
        some = None if only is None or len(only) == self.count else frozenset(only)
        return Pass(states, work, merge=merge, only=some).run().state

    def gather(self, work: str = PASS, only: Sequence[int] | None = None) -> list[T_co]:
        """The values, which must be small."""
        listed: Parts[list[T_co]] = self.map(lambda value: [value])
        wanted = self.count if only is None else len(only)
        return Parts.reduce(listed, add, work, only) if wanted else []

    def stream(self, work: str = PASS) -> Iterator[T_co]:
        """The values one at a time, to be written to a file."""
        return self.backend.stream(self, work)


class InMemory:
    """The backend of a table that fits in memory, and so is a single part."""

    budget, abreast = Budget(_ANY, 1, _ANY, _ANY, _ANY, _ANY), 1

    def run(self, passes: Sequence[Pass]) -> list[PassOutcome]:
        return list(map(self._outcome, passes))

    def _outcome(self, one: Pass) -> PassOutcome:
        kept: list[list[Any]] = [[] for _ in range(one.width)]
        dealt: list[list[Any]] = [[] for _ in range(one.targets or 0)]

        def state_of(made: PartOutput) -> Any:
            for values, item in zip(kept, made.kept, strict=True):
                values.append(item)
            for to, piece in made.dealt:
                dealt[to].append(piece)
            return made.state

        states = map(state_of, self._made(one))
        state = reduce(one.merge, states) if one.merge else list(states)
        return one.outcome(map(Field, kept), Field(dealt), state)

    def _made(self, one: Pass) -> Iterable[PartOutput]:
        return (_value(one.parts, at) for at in sorted(one.wanted))

    def store(
        self, parts: Parts[Iterable[Sequence[Any]]], width: int, work: str
    ) -> tuple[int, list[Field]]:
        made = [items for some in self.stream(parts, work) for items in some]
        return len(made), [Field([items[at] for items in made]) for at in range(width)]

    def stream(self, parts: Parts[T], work: str) -> Iterator[T]:
        return (_value(parts, at) for at in range(parts.count))


class InThreads(InMemory):
    """The same for parts of a file, which the cores work on side by side."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget

    def _made(self, one: Pass) -> Iterable[PartOutput]:
        return in_threads(partial(_value, one.parts), sorted(one.wanted), one.work)


def _value(parts: Parts[T], at: int) -> T:
    return parts.make(at, {stored.id: stored.held[at] for stored in parts.fields})


IN_MEMORY = InMemory()


def chained(*several: Parts[T]) -> Parts[T]:
    """The parts of each in turn. They have one backend."""
    if len(several) == 1:
        return several[0]
    starts = [0, *accumulate(parts.count for parts in several)]

    def shifted(parts: Parts[T], start: int) -> Parts[list[T]]:
        return parts.map_numbered(lambda at, value: [(start + at, value)]).shuffled(starts[-1])

    first, *others = map(shifted, several, starts)
    return first.beside(*others).map(lambda lists: next(some[0] for some in lists if some))
