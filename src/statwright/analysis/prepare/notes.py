"""What a step has to say about some rows, in a form that adds up over the pieces of a table.

A step makes the same notes in the same order on every piece, also where they concern no row.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from operator import add
from typing import Any, Generic, Self, TypeVar

from statwright.core import words
from statwright.core.findings import Finding

E = TypeVar("E")
EXAMPLES = 3


@dataclass(frozen=True)
class Touched(Generic[E]):
    """How many cells or rows are concerned, and the first of them."""

    count: int = 0
    examples: Sequence[E] = ()

    def merge(self, later: "Touched[E]") -> "Touched[E]":
        return Touched(self.count + later.count, [*self.examples, *later.examples][:EXAMPLES])


@dataclass(frozen=True)
class Note:
    """A finding, or the function that words one from ``facts``, which ``pool`` over the pieces.

    One that concerns ``rows`` is made only if there are any, and its message follows their count.
    """

    found: Finding | Callable[[Any], Finding | None]
    facts: Any = 0
    pool: Callable[[Any, Any], Any] = add
    rows: Touched[int] | None = None

    def merge(self, later: Self) -> Self:
        rows = self.rows and later.rows and self.rows.merge(later.rows)
        return replace(self, facts=self.pool(self.facts, later.facts), rows=rows)

    def finding(self) -> Finding | None:
        found = self.found if isinstance(self.found, Finding) else self.found(self.facts)
        if found is None or self.rows is None:
            return found
        count, rows = self.rows.count, tuple(self.rows.examples)
        where = f"{words.agree(count, 'row', 'rows')} {words.listing(map(str, rows))}"
        where = f"such as {where}" if count > EXAMPLES else where
        message = f"in {words.counted(count, 'row')} ({where}), {found.message}"
        return replace(found, message=message, count=count, rows=rows) if count else None
