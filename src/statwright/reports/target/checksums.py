"""What identifies the data behind a report."""

import hashlib
import json
import os
from functools import partial
from itertools import pairwise

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import run_starts
from statwright.table.table import Table

_BLOCK_CELLS = 1 << 16


def checksums(table: Table) -> dict[str, str]:
    """The SHA-256 of each file; or, if there is none, of the table as it was read."""
    found, files = {}, [path for path in dict.fromkeys(table.source.paths) if path.is_file()]
    # Files in different folders may have one name.
    base = os.path.commonpath([path.parent for path in files]) if files else ""
    for path in files:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        found[path.relative_to(base).as_posix()] = digest.hexdigest()
    return found or {"the table as read": _of_rows(table)}


@frozen
class _Digests:
    """The sum of the digests of numbered blocks of rows, which can be taken in any parts.

    The first and last block may go on in other parts, so these ``ends`` are still text.
    """

    total: int
    ends: tuple[tuple[int, bytes], ...]

    @classmethod
    def of(cls, block_rows: int, piece: Table) -> "_Digests":
        frame, numbers = piece.to_polars(), piece.collect([]).row_numbers // block_rows
        found = cls(0, ())
        for start, stop in pairwise(np.append(run_starts(numbers), len(numbers)).tolist()):
            text = frame[start:stop].write_csv(include_header=False).encode()
            found = found.merge(cls(0, ((int(numbers[start]), text),)))
        return found

    def merge(self, later: "_Digests") -> "_Digests":
        joined: dict[int, bytes] = {}
        for number, text in (*self.ends, *later.ends):
            joined[number] = joined.get(number, b"") + text
        blocks = list(joined.items())
        total = self.total + later.total + sum(map(_digest, blocks[1:-1]))
        return _Digests(total, (*blocks[:1], *blocks[1:][-1:]))


def _digest(block: tuple[int, bytes]) -> int:
    return int.from_bytes(hashlib.sha256(b"%d\n%b" % block).digest())


def _of_rows(table: Table) -> str:
    own = partial(_Digests.of, max(_BLOCK_CELLS // len(table.columns), 1))
    found = table.pieces().map(own).reduce(_Digests.merge, "Taking the checksum")
    total = found.total + sum(map(_digest, found.ends))
    return hashlib.sha256(json.dumps([*table.columns, table.counts_in, total]).encode()).hexdigest()
