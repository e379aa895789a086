"""A text file as stretches of whole lines, which any worker can read. A short file is one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import polars as pl

from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.engine.parts import IN_MEMORY, Backend
from statwright.readers.files import File
from statwright.readers.formats.line_ends import plain_lines
from statwright.readers.options import ReadOptions
from statwright.readers.parted.inputs import InputFile
from statwright.readers.reader import backend_for
from statwright.readers.room import holds
from statwright.readers.spool import is_elsewhere
from statwright.readers.text import decoded

SAMPLE_LINES = 3000
_SAMPLE_BYTES, _FEWEST_LINES = 1 << 20, 20
_BLOCKS_JOINED = 2
# As lists of text, and then as numbers, a line takes up to this many times its bytes.
_GROWTH = 4


@frozen
class LineStretch:
    """Bytes of UTF-8. The first lines are ``skipped``, and then ``headers`` that are not blank."""

    file: File
    start: int
    end: int
    skipped: int = 0
    headers: int = 0

    def content(self) -> bytes:
        return self.file.load(self.start, self.end)

    def lines(self) -> pl.Series:
        """Those that are not blank, however they end."""
        if b"\r" in (content := self.content()):
            content = re.sub(rb"\r+\n|\r", b"\n", content)
        lines = pl.Series([content.decode()]).str.split("\n")[0][self.skipped :]
        return lines.filter(lines.str.strip_chars() != "")[self.headers :]


@frozen
class BasketText:
    """The first stretch holds the ``sample`` of lines. A sep= line has ``declared`` a separator."""

    stretches: Sequence[LineStretch]
    sample: pl.Series
    declared: str | None
    findings: tuple[Finding, ...]


def backend_of(inputs: Sequence[InputFile], options: ReadOptions) -> Backend:
    small = options.engine != "spark" and holds(sum(i.bounds[1] for i in inputs), options.memory)
    return IN_MEMORY if small else backend_for(options)


def text_of(one: InputFile, options: ReadOptions, backend: Backend) -> BasketText:
    file, name = one.file, one.file.name
    if backend is IN_MEMORY:
        read = decoded(one.content(), name, options.encoding)
        content, declared = plain_lines(read.content, name)
        file, cuts = File.holding(name, content), [0, len(content)]
    else:
        from statwright.readers.parted.tidy import tidy

        shared = is_elsewhere(backend)
        if one.packed or (shared and not file.path):
            blocks = one.packed.blocks(held=False) if one.packed else file.blocks()
            file = File.spooled(name, blocks, shared=shared)
        long = tidy(file, options.encoding, backend)
        file, read, declared = long.file, long.read_as, long.declared
        ends = [block.every.end for block in long.scan.blocks if block.every.count]
        cuts = [long.start, *ends[_BLOCKS_JOINED - 1 : -1 : _BLOCKS_JOINED], file.size]
        longest = max(end - start for start, end in pairwise(cuts))
        ordinary = (_BLOCKS_JOINED + 1) * backend.budget.cells
        backend.budget.afford(_GROWTH * (longest - ordinary), f"the longest line of {name}")
    first, sample = _opening(file, cuts, options)
    later = pairwise(cut for cut in cuts if cut >= first.end)
    return BasketText(
        [first, *(LineStretch(file, *ends) for ends in later)], sample, declared, read.findings
    )


def _opening(file: File, cuts: list[int], options: ReadOptions) -> tuple[LineStretch, pl.Series]:
    """The first stretch, which is long enough for the headers and the sample; and that sample."""
    size, headers = _SAMPLE_BYTES // 8, options.header_rows or 0
    whole = LineStretch(file, cuts[0], cuts[-1], options.skip_rows or 0)
    while True:
        start = file.load(whole.start, whole.start + size)
        ended = whole.start + size >= whole.end
        end = whole.end if ended else whole.start + start.rfind(b"\n") + 1
        lines = replace(whole, end=end).lines()
        n_short = int((lines.str.len_bytes().cum_sum() <= _SAMPLE_BYTES).sum())
        wanted = min(max(n_short, _FEWEST_LINES), SAMPLE_LINES)
        if ended or len(lines) > max(wanted, headers):
            return replace(whole, end=next(cut for cut in cuts[1:] if cut >= end)), lines[:wanted]
        size *= 4
