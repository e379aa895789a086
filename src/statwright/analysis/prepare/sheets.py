"""A whole table as the steps of a recipe pass it on: one sheet in memory, or many in parts."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import add
from typing import Any, Self, TypeVar

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.notes import Note
from statwright.analysis.prepare.sheet import MOST_ROWS, Sheet
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.spelling import option
from statwright.engine.attempts import kept, reduced
from statwright.engine.frames import Frame, Frames, SizedParts, copies_in_runs
from statwright.engine.memory import MemoryEngine
from statwright.engine.parted import engine_of
from statwright.engine.parts import IN_MEMORY, Backend, Parts
from statwright.numerics.arrays import Ints
from statwright.table.column import Column, ColumnType
from statwright.table.structure import Structure
from statwright.table.survey_columns import design_columns, design_findings
from statwright.table.table import Source, Table

T = TypeVar("T")
# Text takes several times the room of numbers.
_WELL_WITHIN = 8


@dataclass(frozen=True)
class SheetOutline:
    """The columns as a ``blank`` sheet, the rows of each piece, and the gaps of each column."""

    blank: Sheet
    sizes: list[int]
    gaps: Mapping[str, int]

    @classmethod
    def of(cls, sheet: Sheet) -> "SheetOutline":
        gaps = {name: values.null_count() for name, values in sheet.values.items()}
        return cls(_afresh(sheet.partial, 0, sheet.head(0)), [len(sheet)], gaps)

    def merge(self, later: "SheetOutline") -> "SheetOutline":
        gaps = {name: count + later.gaps.get(name, 0) for name, count in self.gaps.items()}
        return SheetOutline(self.blank, self.sizes + later.sizes, gaps)


def _afresh(is_piece: bool, first: int, sheet: Sheet) -> Sheet:
    return replace(sheet, origin=None, notes=(), guessed=frozenset(), first=first, partial=is_piece)


@dataclass(frozen=True, eq=False)
class Sheets(SizedParts[Sheet]):
    """``gaps`` counts each column's. ``open`` reads a further table, such as one to join."""

    gaps: Mapping[str, int]
    open: "Opener | None" = None

    @classmethod
    def outlined(
        cls, parts: Parts[Sheet], outline: SheetOutline, opener: "Opener | None" = None
    ) -> Self:
        afresh = partial(_afresh, parts.backend is not IN_MEMORY)
        placed = SizedParts(parts, outline.sizes, outline.blank).placed(afresh)
        return cls(placed, outline.sizes, afresh(0, outline.blank), outline.gaps, opener)

    @classmethod
    def of(cls, parts: Parts[Sheet]) -> Self:
        return cls.outlined(parts, reduced(parts.map(SheetOutline.of), SheetOutline.merge))

    @classmethod
    def whole(cls, sheet: Sheet) -> Self:
        return cls.of(Parts.whole(sheet))

    @classmethod
    def of_table(cls, table: Table, counts: str | None = None) -> Self:
        pieces = table.pieces().map(lambda piece: Sheet.of(piece, counts))
        return cls.of(pieces.stored() if table.in_memory else pieces)

    def replaced(self, parts: Parts[Iterable[Sheet]]) -> Self:
        """With the pieces that these parts yield, stored."""
        return self.outlined(*kept(parts, SheetOutline.of, SheetOutline.merge), self.open)

    def mapped(self, function: Callable[[Sheet], Sheet]) -> Self:
        """The function must give every piece the same columns."""
        return self.replaced(self.parts.map(lambda sheet: [function(sheet)]))

    @property
    def in_memory(self) -> bool:
        return self.parts.backend is IN_MEMORY

    @property
    def columns(self) -> Mapping[str, Column]:
        return self.blank.columns

    def column(self, name: str) -> Column:
        return self.blank.column(name)

    def n_gaps(self, name: str) -> int:
        return self.gaps[self.column(name).name]

    def has_values(self, name: str) -> bool:
        return self.n_gaps(name) < len(self)

    def names(self, *types: ColumnType) -> list[str]:
        return self.blank.names(*types)

    def filled(self, *types: ColumnType) -> list[str]:
        """Those of ``names`` that have a value."""
        return list(filter(self.has_values, self.names(*types)))

    def reduce(self, step: Callable[..., T], merge: Callable[[T, T], T], *beside: Parts[Any]) -> T:
        """One pass, whose step gets a piece and whatever lies ``beside`` it."""
        return reduced(self.parts.map_beside(step, *beside), merge)

    def require(self, check: Callable[..., None], *beside: Parts[Any]) -> None:
        """A pass that only looks for cells to refuse."""
        self.reduce(check, lambda *_: None, *beside)

    def frames(self, framed: Callable[[Sheet], Frame]) -> Frames:
        """A frame of each piece's rows, for the engine to sort, group or join."""
        return Frames(self.parts.map(framed), self.sizes, framed(self.blank))

    def last_row(self) -> int:
        return self.reduce(lambda sheet: int(sheet.rows.max(initial=0)), max)

    def head(self, n: int) -> "Sheets":
        """Up to that many of the first piece's rows, in memory."""
        return Sheets.whole(self.parts.map(lambda sheet: sheet.head(n)).gather(only=[0])[0])

    def gathered(self) -> Sheet:
        """All rows at once, if there is room."""
        self.budget.afford(_bytes_of(self), f"all {len(self):,} rows")
        return end_to_end(self.parts.gather())

    def split(self, rows: int) -> Self:
        """In pieces of at most that many rows."""
        if max(self.sizes) <= rows:
            return self
        return self.repeated(lambda sheet: (sheet, np.ones(len(sheet), np.intp)), rows)

    def repeated(self, copies: Callable[[Sheet], tuple[Sheet, Ints]], rows: int) -> Self:
        """Each row as many times as the function says, in pieces of at most ``rows``."""
        pairs = self.parts.map(copies)
        return self.replaced(pairs.map(lambda p: map(p[0].take, copies_in_runs(p[1], rows))))

    def cases(self) -> Self:
        """A table of counts with a row for each case. Any other table as it is."""
        if (counts := self.blank.counts) is None or counts not in self.columns:
            return self
        if (total := self.reduce(lambda sheet: np.sum(np.asarray(sheet.weights)), add)) > MOST_ROWS:
            raise StatwrightError(
                f"this needs a row for each case, and {counts} counts {total:,.0f}, which is over "
                f"{MOST_ROWS:,}. To work on the rows, give {option('counts_in', 'none')}."
            )

        def copies(sheet: Sheet) -> tuple[Sheet, Ints]:
            single = replace(sheet.without([counts]), counts=None)
            return single, sheet.numbers(counts).astype(np.intp)

        return self.repeated(copies, self.budget.rows(len(self.columns)))

    def on(self, backend: Backend) -> Self:
        """The same rows, held where another table is."""
        if type(backend) is type(self.parts.backend):
            return replace(self, parts=replace(self.parts, backend=backend))
        whole, rows = self.gathered(), backend.budget.rows(len(self.columns))

        def piece(at: int) -> Sheet:
            return whole.take(np.arange(at * rows, min((at + 1) * rows, len(whole))))

        made = Parts.made(backend, max(-(-len(whole) // rows), 1), piece)
        return self.replaced(made.map(lambda sheet: [sheet]))

    def to_table(self, source: Source, findings: Iterable[Finding]) -> Table:
        """The rows as a verb takes them, in memory if they are few.

        A level that no row has is kept only if declared.
        """
        if not self.in_memory and _bytes_of(self) <= self.budget.room / _WELL_WITHIN:
            return Sheets.whole(self.gathered()).to_table(source, findings)
        design = design_columns(self.columns)
        loose = [c.name for c in self.columns.values() if c.type == "category" and not c.declared]
        used = self.reduce(
            lambda sheet: [set(cells.levels_used(sheet[name])) for name in loose],
            lambda first, later: [a | b for a, b in zip(first, later, strict=True)],
        )
        levels = {
            name: [level for level in self.column(name).levels if level in own]
            for name, own in zip(loose, used, strict=True)
            if len(own) < len(self.column(name).levels) and name not in design
        }

        def finished(sheet: Sheet) -> Sheet:
            for name in design:
                labelled = sheet.column(name).is_labelled
                values = cells.as_text(sheet[name]) if labelled else sheet[name]
                sheet = sheet.put(name, values, type="identifier")
            for name, own in levels.items():
                sheet = sheet.rewrite(name, cells.recast(sheet[name], own))
            return sheet

        def engine(sheet: Sheet) -> MemoryEngine:
            columns = [values.alias(name) for name, values in finished(sheet).values.items()]
            return replace(MemoryEngine.of(columns), first_row=sheet.first + 1)

        found = tuple(dict.fromkeys([*findings, *design_findings(self.columns, source.details)]))
        held = engine_of(self.parts.map(engine), list(self.columns))
        return Table(
            source,
            finished(self.blank).columns,
            held,
            found,
            Structure.carried_by(self.columns, source.details),
        )


@dataclass(frozen=True)
class FurtherTable:
    """A further table, with its name and notes of what reading found in it."""

    sheets: Sheets
    title: str
    notes: tuple[Note, ...]

    @classmethod
    def of(cls, table: Table) -> Self:
        found = (
            replace(f, message=f"in {table.name}: {f.message}", rows=()) for f in table.findings
        )
        return cls(Sheets.of_table(table), table.name, tuple(map(Note, found)))


Opener = Callable[[Any, str | None], FurtherTable]


def _bytes_of(sheets: Sheets) -> int:
    return 8 * len(sheets) * (len(sheets.columns) + 1)


def end_to_end(pieces: Sequence[Sheet]) -> Sheet:
    whole = pieces[0]
    if len(pieces) > 1:
        frame = pl.concat([piece.frame() for piece in pieces])
        whole = whole.holding(frame, np.concatenate([piece.rows for piece in pieces]))
    return _afresh(False, 0, whole)
