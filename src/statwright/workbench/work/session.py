"""What the worker keeps between jobs: the latest tables and results."""

import json
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.lazy import lazy
from statwright.core.options import options_of
from statwright.core.result import Result
from statwright.readers.counts import NO_COUNTS
from statwright.table.table import Table
from statwright.verbs.clean import Cleaned, clean
from statwright.verbs.read import read
from statwright.verbs.recipe import Recipe
from statwright.workbench.places import stamp_of
from statwright.workbench.work.advice import FormSpelling
from statwright.workbench.work.reach import Reach
from statwright.workbench.work.steps import steps_of

T = TypeVar("T")


class Latest(Generic[T]):
    """The few values that were used last. An old one is let go before a new one is made."""

    def __init__(self, most: int) -> None:
        self._most, self._held = most, dict[Hashable, T]()
        self._looking, self._making = threading.Lock(), threading.Lock()

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        if (found := self._found(key)) is not None:
            return found
        with self._making:
            if (found := self._found(key)) is None:
                with self._looking:
                    if len(self._held) == self._most:
                        del self._held[next(iter(self._held))]
                found = make()
                with self._looking:
                    self._held[key] = found
        return found

    def _found(self, key: Hashable) -> T | None:
        with self._looking:
            if key in self._held:
                self._held[key] = self._held.pop(key)
            return self._held.get(key)


@frozen(eq=False)
class WorkTable:
    """The data as they were read, and what the steps made of them if there are any."""

    key: str
    stored: Table
    cleaned: Cleaned | None

    @property
    def table(self) -> Table:
        """What the verbs are given."""
        return self.cleaned.table if self.cleaned else self.stored

    @lazy
    def shown(self) -> Table:
        """The same with a row for each stored one, and any counts as a column."""
        if self.cleaned is None or self.table.counts_in is None:
            return self.table
        return self.cleaned.sheets.to_table(self.table.source, self.table.findings)


@frozen(eq=False)
class _ReadData:
    table: Table
    prepared: Latest[WorkTable] = field(default_factory=lambda: Latest(3))


@dataclass
class WorkSession:
    spelling: FormSpelling = field(default_factory=FormSpelling)
    results: Latest[Result] = field(default_factory=lambda: Latest(100))
    row_orders: Latest[Any] = field(default_factory=lambda: Latest(2))
    _data: Latest[_ReadData] = field(default_factory=lambda: Latest(1))

    def table(self, reach: Reach) -> WorkTable:
        if (name := reach.project.data) is None:
            raise StatwrightError("This needs a table. Open one first.")
        stamps: list[tuple[str, str]] = []
        place = stamped(reach, stamps)(name)
        reading = reach.resolved(reach.project.reading, options_of(read), stamped(reach, stamps))
        data = self._data.get(
            json.dumps([stamps, reading]), lambda: _ReadData(read(place, **reading))
        )
        steps = steps_of(reach, stamped(reach, stamps))
        counts = counts_for_steps(reach, data.table)
        key = json.dumps([stamps, reading, reach.project.steps, counts])

        def prepared() -> WorkTable:
            cleaned = clean(data.table, recipe=Recipe(steps), **counts) if steps else None
            return WorkTable(key, data.table, cleaned)

        return data.prepared.get(key, prepared)


def stamped(reach: Reach, stamps: list[tuple[str, str]]) -> Callable[[object], str]:
    """A way to locate files that notes how each stands, so that nothing stale is taken for it."""

    def locate(name: object) -> str:
        place = reach.place(name)
        stamps.append((place, stamp_of(place)))
        return place

    return locate


def counts_for_steps(reach: Reach, stored: Table) -> dict[str, Any]:
    """Steps weigh by the counts that the user named, unless a step makes that column."""
    name = reach.project.roles.get("counts_in")
    applies = reach.project.steps and name in (NO_COUNTS, *stored.columns)
    return {"counts_in": name} if applies else {}
