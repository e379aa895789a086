"""Sums within clusters, also where the clusters are too many to list in one place."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import add

import numpy as np
import polars as pl

from statwright.engine import hashing
from statwright.engine.parts import Parts
from statwright.models.fitting.rows import BlockEncoder, DesignBlock, ModelRows
from statwright.numerics.arrays import Floats, Ints, sums_by_code
from statwright.numerics.fold import Batch
from statwright.table.groups import first_rows
from statwright.table.presence import with_presence
from statwright.table.table import Table

FEWEST_CLUSTERS_EACH = 5
# Within these limits, each cluster gets its leverage, and the errors a correction by it.
_MOST_CORRECTED, _MOST_LEVERAGE_CELLS = 2000, 3_000_000
_WORK = "Summing within clusters"
# The cluster may be a predictor too, so its codes within a bucket take a name of their own.
_CODES = "\0cluster"
Scores = Callable[[DesignBlock], Floats]
"""From a block, a column of scores for one case of each row."""


def are_few(counts: Floats, width: int) -> bool:
    """Whether the clusters that have these cases can each have a square of that ``width``."""
    count = np.count_nonzero(counts)
    return bool(count <= _MOST_CORRECTED and count * width**2 <= _MOST_LEVERAGE_CELLS)


def summed_scores(scores: Scores, size: int, block: DesignBlock) -> Floats:
    """A column for each of ``size`` cluster codes."""
    assert block.cluster is not None
    return sums_by_code(block.cluster, size, block.counted(scores(block)))


def with_clusters(table: Table, name: str, *, listed: bool) -> Table:
    """The column as labels; or as an identifier, if it need not be ``listed`` and they are many."""
    column, most = table.column(name), max(table.budget.short, _MOST_CORRECTED)
    few = listed or column.is_labelled or table.n_rows <= most
    if few or table.distinct(name, 0).n_distinct <= most:
        return table.as_labels(name)
    return replace(table, columns={**table.columns, name: replace(column, type="identifier")})


def _complete(encoder: BlockEncoder, piece: Table) -> tuple[Batch, pl.Series]:
    """A piece's complete rows, and the cluster of each as the table has it."""
    name = str(encoder.cluster)
    batch = with_presence(piece, name).collect(piece.names())
    keys = piece.series(name).alias("key").to_physical()
    if not encoder.gapped:
        return batch, keys
    kept = encoder.complete_places(batch)
    return batch.take(kept), keys.gather(kept)


def _pieces(rows: ModelRows, *names: str) -> Parts[Table]:
    return rows.table.pieces([*names, *rows.encoder.gapped, str(rows.encoder.cluster)])


def count_clusters(rows: ModelRows) -> int:
    encoder = rows.encoder
    keys = _pieces(rows).map(lambda p: _complete(encoder, p)[1].to_frame())
    return hashing.count_distinct(keys, rows.table.n_rows, 1)


def in_few_clusters(rows: ModelRows, names: Sequence[str]) -> list[str]:
    """Those of these columns that have a value in only a few of the clusters."""
    encoder = rows.encoder

    def some(pairs: pl.DataFrame) -> pl.DataFrame:
        return pairs.unique().group_by("value").head(FEWEST_CLUSTERS_EACH)

    def step(piece: Table) -> list[pl.DataFrame]:
        batch, keys = _complete(encoder, piece)
        pairs = (pl.DataFrame({"value": batch[name], "key": keys}) for name in names)
        return [some(own.filter(batch.present(n))) for n, own in zip(names, pairs, strict=True)]

    def merge(first: list[pl.DataFrame], second: list[pl.DataFrame]) -> list[pl.DataFrame]:
        return [some(pl.concat(both)) for both in zip(first, second, strict=True)]

    found = _pieces(rows, *names).map(step).reduce(merge, _WORK) if names else []
    return [
        name
        for name, pairs in zip(names, found, strict=True)
        if len(pairs) < FEWEST_CLUSTERS_EACH * pairs["value"].n_unique()
    ]


def listed_codes(rows: ModelRows, width: int) -> int:
    """The number of cluster codes if each block can return ``width`` sums for each, or else 0."""
    size = len(rows.table.column(str(rows.encoder.cluster)).levels)
    return size if 4 * size * width <= rows.table.budget.cells else 0


def cluster_meat(rows: ModelRows, scores: Scores, width: int, n_clusters: int) -> Floats:
    """The cross-products of the clusters' ``width`` summed scores."""
    if size := listed_codes(rows, width):
        sums = rows.fold(partial(summed_scores, scores, size), at_least=size)
        return sums @ sums.T
    pieces = rows.table.pieces(rows.encoder.columns)
    n_sums = min(rows.table.n_rows, n_clusters * pieces.count)
    count = hashing.buckets_for(pieces, 2 * n_sums * (width + 1))
    dealt = pieces.map(partial(_dealt, rows.encoder, scores, rows.block_rows(width), count))
    return dealt.shuffled(count, _WORK).map(partial(_meat, width)).reduce(add, _WORK)


def _coded(keys: pl.Series) -> tuple[pl.Series, Ints]:
    """The distinct keys, and each one's place among them."""
    codes = keys.rank("dense").to_numpy().astype(np.intp) - 1
    return keys.gather(first_rows(codes)), codes


def _dealt(
    encoder: BlockEncoder, scores: Scores, size: int, count: int, piece: Table
) -> Iterator[tuple[int, tuple[pl.Series, Floats]]]:
    """Sums travel and not rows, so a huge cluster burdens no bucket."""
    batch, keys = _complete(encoder, piece)
    placed = keys.to_frame().with_row_index("at")
    for bucket, own in hashing.in_buckets(placed, ["key"], count).items():
        (distinct, codes), some = _coded(own["key"]), batch.take(own["at"].to_numpy())
        some = replace(some, columns={**some.columns, _CODES: codes})
        blocks = map(replace(encoder, cluster=_CODES).encode, some.sliced(size))
        sums = (summed_scores(scores, len(distinct), block) for block in blocks)
        yield bucket, (distinct, reduce(add, sums))


def _meat(width: int, pieces: Sequence[tuple[pl.Series, Floats]]) -> Floats:
    if not pieces:
        return np.zeros((width, width))
    distinct, codes = _coded(pl.concat([keys for keys, _ in pieces]))
    sums = sums_by_code(codes, len(distinct), np.hstack([some for _, some in pieces]))
    return sums @ sums.T
