"""What a step has to say about some rows, in forms that add up over the pieces of a table.

A step makes the same notes in the same order on every piece, also where they concern no row.
"""

from dataclasses import dataclass, replace
from typing import Protocol, Self

from statwright.core import words
from statwright.core.findings import Finding, Severity

EXAMPLES = 3


class Note(Protocol):
    def merge(self, later: Self) -> Self: ...

    def finding(self) -> Finding | None: ...


@dataclass(frozen=True)
class Fixed:
    """A finding that does not depend on the rows."""

    found: Finding

    def merge(self, later: Self) -> Self:
        return self

    def finding(self) -> Finding:
        return self.found


@dataclass(frozen=True)
class OnRows:
    """``count`` rows, of which ``rows`` are the first. The message follows their count."""

    code: str
    severity: Severity
    names: tuple[str, ...]
    count: int
    rows: tuple[int, ...]
    message: str

    def merge(self, later: Self) -> Self:
        return replace(
            self, count=self.count + later.count, rows=(*self.rows, *later.rows)[:EXAMPLES]
        )

    def said(self) -> str:
        return self.message

    def finding(self) -> Finding | None:
        if not self.count:
            return None
        where = f"{words.agree(self.count, 'row', 'rows')} {words.listing(map(str, self.rows))}"
        where = f"such as {where}" if self.count > EXAMPLES else where
        text = f"in {words.counted(self.count, 'row')} ({where}), {self.said()}"
        return Finding(self.code, self.severity, text, self.names, self.count, self.rows)
