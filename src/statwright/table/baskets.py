"""Baskets of named items, and what was learned while reading them."""

from collections.abc import Iterable
from typing import Literal

from statwright.core.errors import StatwrightError, suggest
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.words import quoted
from statwright.table.basket_parts import BasketParts, Unknown
from statwright.table.table import Source

Layout = Literal["lines", "orders", "matrix", "list", "table"]


@frozen(eq=False)
class NamedBaskets:
    """``items`` names each item, and ``reading`` says in a sentence how the data were taken.

    In the layout "table" a basket is a row, and ``columns`` gives each item's column.
    """

    source: Source
    baskets: BasketParts
    items: tuple[str, ...]
    layout: Layout
    reading: str
    findings: tuple[Finding, ...] = ()
    columns: tuple[str, ...] = ()
    unknown: Unknown | None = None
    n_dropped: int = 0

    @property
    def noun(self) -> str:
        return "row" if self.layout == "table" else "basket"

    def positions(self, names: Iterable[str], *, whole_columns: bool = True) -> list[int]:
        """The items that the user named, singly, with commas, or by their column."""
        return sorted({at for name in names for at in self._named(name, whole_columns)})

    def _named(self, name: str, whole_columns: bool) -> list[int]:
        for known in (self.items, self.columns if whole_columns else ()):
            if found := [at for at, other in enumerate(known) if other == name]:
                return found
        folded = name.strip().casefold()
        if len(found := [at for at, it in enumerate(self.items) if it.casefold() == folded]) == 1:
            return found
        if "," in name:
            parts = [part.strip() for part in name.split(",")]
            return self.positions(parts, whole_columns=whole_columns)
        hint = suggest(name, self.items, "items")
        raise StatwrightError(f"No item {quoted(name)} in {self.source.name}. {hint}")
