"""What a file holds, and how much memory it would take, judged without reading it all."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import polars as pl

from statwright.core.budget import Budget, shown
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import read_option
from statwright.readers import archives
from statwright.readers.archives import Packed
from statwright.readers.files import File, as_damage
from statwright.readers.formats import detect
from statwright.readers.options import ReadOptions
from statwright.readers.room import Memory, holds

_SAMPLE_BYTES = 1 << 16
# Text in Parquet seldom takes more than this many times its packed size.
_MOST_SHRUNK = 6
IN_PARTS = ("CSV", "Parquet")


@frozen
class InputFile:
    """``kind``, ``start`` and ``size`` are those of the content, once it is unpacked.

    ``unpacked_options`` lack a ``sheet`` that picked the member of a zip file.
    """

    file: File
    packed: Packed | None
    kind: str
    start: bytes
    size: float
    unpacked_options: ReadOptions

    @classmethod
    def of(cls, file: File, options: ReadOptions) -> "InputFile":
        packed, kind = archives.compressed(file), detect.format_of(file, options)
        if kind == "zip":
            archive = archives.archive_of(file, held=False)
            kind = detect.workbook_in(archive) or kind
            if kind == "zip":
                detect.refuse_unused("query", options.query, file.name)
                packed, picked = archives.member_of(archive, file, options.sheet)
                options = replace(options, sheet=None) if picked else options
        if packed is None:
            return cls(file, None, kind, file.load(0, _SAMPLE_BYTES), file.size, options)
        start, size = packed.trial()
        inner = File.holding(packed.name, start)
        if packed.member:
            detect.refuse_nested(file, inner)
        kind = "compressed" if archives.compressed(inner) else detect.format_of(inner, options)
        return cls(file, packed, kind, start[:_SAMPLE_BYTES], size, options)

    def content(self) -> bytes:
        """All of it, unpacked."""
        return (self.packed.unpacked() if self.packed else self.file).load()

    @cached_property
    def bounds(self) -> tuple[float, float]:
        """The least and the most bytes that the table is likely to take in memory."""
        if self.kind == "Parquet" and not self.packed:
            return _parquet_bounds(self.file)
        size = 4 * self.size
        if self.kind == "CSV":
            ends = max(map(self.start.count, (b"\n", b"\r")))
            gaps = max(map(self.start.count, (b",", b";", b"\t", b"|"))) or self.start.count(b" ")
            size = self.size * (0.5 + 8 * (ends + gaps) / max(len(self.start), 1))
        return size, size

    @property
    def in_memory(self) -> float:
        least, most = self.bounds
        if least == most:
            return least
        from statwright.readers.parted.parquet import unpacked_size

        return least + unpacked_size(self.file) / 2

    def refuse_if_too_large(self, memory: Memory) -> None:
        """A database is left alone, since a query may want little of it."""
        if self.kind in (*IN_PARTS, "SQLite") or holds(self.size, memory):
            return
        if self.size > (total := Budget.of(memory).total):
            raise StatwrightError(
                f"Cannot read {self.file.name}: it holds about {shown(self.size)} of {self.kind}, "
                f"which is read whole, and the memory budget is {shown(total)}. Save it as CSV "
                f"or Parquet, which are read in parts, or raise {read_option('memory')}."
            )


def _parquet_bounds(file: File) -> tuple[float, float]:
    """Polars tells the rows and dtypes, unless it would panic at them."""
    from statwright.readers.formats.arrow import footer_of, needs_pyarrow

    if needs_pyarrow((footer := footer_of(file)).getvalue()):
        from statwright.readers.parted.parquet import n_cells

        return (least := 8 * n_cells(file)), least + _MOST_SHRUNK * file.size
    with as_damage(file.name):
        scan = pl.scan_parquet(footer)
        dtypes, height = scan.collect_schema().dtypes(), scan.select(pl.len()).collect().item()
    n_long = sum(not (dtype.is_numeric() or dtype.is_temporal()) for dtype in dtypes)
    least = 8 * height * len(dtypes)
    return least, least + _MOST_SHRUNK * file.size * bool(n_long)


def collected(frame: pl.LazyFrame, memory: Memory) -> pl.DataFrame | None:
    """The query's rows, unless they turn out to be too many for memory."""
    batches, size = [], 0.0
    for batch in frame.collect_batches():
        size += max(batch.estimated_size(), 8 * batch.height * batch.width)
        if not holds(size, memory):
            return None
        batches.append(batch)
    return pl.concat(batches) if batches else frame.clear().collect()


def fit_in_memory(inputs: Sequence[InputFile], memory: Memory) -> bool:
    """Whether these are read whole: because they are small, or because no other way helps."""
    for one in inputs:
        one.refuse_if_too_large(memory)
    if len(inputs) == 1 and inputs[0].kind not in IN_PARTS:
        return True
    least, most = (sum(one.bounds[end] for one in inputs) for end in (0, 1))
    # The default budget leaves half of the machine spare, so it can bear text that shrank more.
    if memory is None and holds(most, memory):
        return True
    return holds(least, memory) and holds(sum(one.in_memory for one in inputs), memory)
