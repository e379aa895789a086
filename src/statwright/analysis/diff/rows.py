"""The rows that were added, removed and changed."""

from collections.abc import Mapping, Sequence
from functools import partial, reduce
from typing import Any, cast

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.progress import in_threads
from statwright.core.spelling import option
from statwright.engine import hashing
from statwright.engine.parts import IN_MEMORY, Parts
from statwright.engine.series import to_array
from statwright.numerics.arrays import Floats, Ints, slices
from statwright.table.table import Table

MOST_LISTED, _WORK = 200, "Matching the rows"
# Numbers that differ by less than this share were the same as written.
_ROUNDING = 1e-13
_BLOCK_ROWS = 262_144


@frozen
class RowChanges:
    """Counts of cases, and of those changed in each column. Without a key, none counts as changed.

    The lists number the first few rows. A changed one has both numbers, and its columns' places.
    """

    n_added: int
    n_removed: int
    n_changed: int
    by_column: Ints
    added: list[int]
    removed: list[int]
    changed: list[tuple[int, int, tuple[int, ...]]]

    def merge(self, other: "RowChanges") -> "RowChanges":
        both = (
            own + others
            for own, others in zip(vars(self).values(), vars(other).values(), strict=True)
        )
        merged: list[Any] = [
            sorted(one)[:MOST_LISTED] if isinstance(one, list) else one for one in both
        ]
        return RowChanges(*merged)


def row_changes(old: Table, new: Table, key: Sequence[str], names: Sequence[str]) -> RowChanges:
    """``names`` are the other columns that both have. Rows that could match meet in one part."""
    forms = {name: _common_form(old, new, name) for name in (*key, *names)}
    frames = [
        table.pieces(list(forms)).map(partial(_frame, forms, tuple(key))) for table in (old, new)
    ]
    keys = [str(at) for at in range(len(key))] or ["hash"]
    if held := [own for own in frames if own.backend is not IN_MEMORY]:
        if len({type(own.backend) for own in held}) > 1:
            raise StatwrightError(
                "To compare their rows, both tables must be on Spark, or neither."
            )
        count = hashing.buckets_for(held[0], 2 * (old.n_rows + new.n_rows) * (len(forms) + 2))
        frames = [hashing.by_hash(_beside(held[0], own), keys, count + 1) for own in frames]
    compared = partial(_keyed, tuple(key), keys) if key else partial(_unkeyed, len(names))
    return frames[0].map_beside(compared, frames[1]).reduce(RowChanges.merge, _WORK)


def _beside(held: Parts[pl.DataFrame], own: Parts[pl.DataFrame]) -> Parts[pl.DataFrame]:
    """A table in memory goes where the other is held."""
    if own.backend is not IN_MEMORY:
        return own
    (frame,) = own.gather()
    return Parts.made(held.backend, 1, lambda _: frame)


def _common_form(old: Table, new: Table, name: str) -> tuple[str, ...] | str:
    """Labels are compared as codes of both tables' levels, and columns of two types as text."""
    first, second = old.column(name), new.column(name)
    if first.is_labelled and second.is_labelled:
        return tuple(dict.fromkeys((*first.levels, *second.levels)))
    if first.type != second.type or first.type == "text":
        return "text"
    was, now = (table.cases([0], [name]).dtypes[0] for table in (old, new))
    if first.type == "identifier":
        return "whole" if was.is_integer() and now.is_integer() else "text"
    return "whole" if was == now and not was.is_float() else "number"


def _comparable(values: pl.Series, form: tuple[str, ...] | str, *, is_hashed: bool) -> pl.Series:
    if isinstance(form, tuple):
        places = {level: at for at, level in enumerate(form)}
        own = [places[level] for level in values.dtype.categories]  # type: ignore[attr-defined]
        codes = pl.Series(own, dtype=pl.UInt8 if len(form) < 256 else pl.UInt32)
        is_same = own == list(range(len(own)))
        stored = values.to_physical()
        return stored.cast(codes.dtype) if is_same else codes.gather(stored)
    if form == "number":
        if values.dtype == pl.Float64 and not is_hashed and values.is_finite().all():
            return values
        # Adding 0 makes -0 the same as 0.
        return pl.Series(to_array(values) + 0.0, nan_to_null=True)
    if form == "whole":
        is_plain = values.dtype.is_temporal()
        return values.to_physical() if is_plain else values.cast(pl.Int64, strict=False)
    texts = values.cast(pl.String)
    return texts.str.strip_suffix(".0") if values.dtype.is_float() else texts


def _frame(
    forms: Mapping[str, tuple[str, ...] | str], key: Sequence[str], piece: Table
) -> pl.DataFrame:
    cells = {
        str(at): _comparable(piece.series(name), form, is_hashed=not key or name in key)
        for at, (name, form) in enumerate(forms.items())
    }
    rows = piece.collect([])
    kept = cells if key else {"hash": pl.DataFrame(cells).hash_rows()}
    cases = np.ones(len(rows), np.int8) if rows.weights is None else rows.weights
    return pl.DataFrame(kept | {"row": pl.Series(rows.row_numbers), "cases": pl.Series(cases)})


def _first(rows: pl.Series) -> list[int]:
    return rows.bottom_k(MOST_LISTED).sort().to_list()


def _unkeyed(width: int, old: pl.DataFrame, new: pl.DataFrame) -> RowChanges:
    """A row that is twice in one table and once in the other was added or removed once."""
    (was, n_was), (now, n_now) = map(_counted, (old, new))
    at = now.searchsorted(was).clip(max=max(len(now) - 1, 0))
    both = np.flatnonzero(now[at] == was) if len(now) else at[:0]
    kept = np.minimum(n_was[both], n_now[at[both]])
    n_was[both] -= kept
    n_now[at[both]] -= kept

    def listed(frame: pl.DataFrame, hashes: Any, counts: Floats) -> list[int]:
        spare = hashes[counts > 0]
        rows = (
            frame.head(MOST_LISTED)
            if len(spare) == len(hashes)
            else frame.filter(pl.col("hash").is_in(pl.Series(spare).implode()))
        )
        return _first(rows["row"])

    lists = listed(new, now, n_now), listed(old, was, n_was)
    return RowChanges(int(n_now.sum()), int(n_was.sum()), 0, np.zeros(width, np.intp), *lists, [])


def _counted(frame: pl.DataFrame) -> tuple[Any, Floats]:
    hashes = frame["hash"].to_numpy()
    if frame["cases"].dtype.is_integer():
        distinct, counts = np.unique(hashes, return_counts=True)
        return distinct, counts.astype(np.float64)
    distinct, codes = np.unique(hashes, return_inverse=True)
    return distinct, np.bincount(codes, frame["cases"].to_numpy(), len(distinct)).astype(np.float64)


def _keyed(
    named: Sequence[str], keys: Sequence[str], old: pl.DataFrame, new: pl.DataFrame
) -> RowChanges:
    for which, frame in (("old", old), ("new", new)):
        _require_unique(named, frame.select(*keys, "row"), which)
    places = _places_in(new.select(keys), old.select(keys))
    is_new = np.ones(len(new) + 1, bool)
    is_new[places] = False
    gone, come = (
        own["row"].gather(np.flatnonzero(flags))
        for own, flags in ((old, places < 0), (new, is_new[:-1]))
    )
    counts = np.zeros(old.width - len(keys) - 2, np.intp)
    unmatched = RowChanges(len(come), len(gone), 0, counts, _first(come), _first(gone), [])
    was, now = old.drop(keys), new.drop(keys)
    if np.count_nonzero(places[1:] < places[:-1]) > len(gone):
        # Rows in another order are far quicker to pick from one chunk.
        now = now.rechunk()

    def compared(rows: slice) -> RowChanges:
        return _changed(was[rows], now, places[rows])

    blocks = in_threads(compared, list(slices(len(old), _BLOCK_ROWS)), _WORK)
    return reduce(RowChanges.merge, blocks, unmatched)


def _places_in(new: pl.DataFrame, old: pl.DataFrame) -> Ints:
    """Where each old key is among the new, or -1. Whole numbers that lie close are looked up."""
    sides = old.to_series(), new.to_series()
    if old.width == 1 and all(s.dtype.is_integer() and len(s) and not s.has_nulls() for s in sides):
        ends: list[Any] = [end for own in sides for end in (own.min(), own.max())]
        low, size = min(ends), max(ends) - min(ends) + 1
        if size < min(2 * (len(old) + len(new)), 2**31):
            lookup, places = np.full(size, -1, np.int32), np.empty(len(old), np.int32)
            for rows in slices(len(new), _BLOCK_ROWS):
                own = sides[1][rows].to_numpy() - low
                lookup[own] = np.arange(rows.start, rows.start + len(own), dtype=np.int32)
            for rows in slices(len(old), _BLOCK_ROWS):
                places[rows] = lookup[sides[0][rows].to_numpy() - low]
            return cast(Ints, places)
    if old.equals(new):
        return np.arange(len(old))
    numbered = new.with_row_index("place")
    pairs = old.join(numbered, old.columns, "left", nulls_equal=True, maintain_order="left")
    return pairs["place"].cast(pl.Int64).fill_null(-1).to_numpy()


def _changed(was: pl.DataFrame, new: pl.DataFrame, places: Ints) -> RowChanges:
    """Among some old rows, given their places among the new."""
    if not (are_kept := places >= 0).all():
        was, places = was.filter(are_kept), places[are_kept]
    first = int(places.min()) if len(places) else 0
    now = new[first : int(places.max(initial=-1)) + 1]
    if not (np.diff(places) == 1).all():
        now = now[places - first]
    flags = [_differs(was[name], now[name]) for name in was.columns if name != "row"]
    at = np.flatnonzero(reduce(np.logical_or, flags))
    listed = at[np.argsort(was["row"].to_numpy()[at], kind="stable")[:MOST_LISTED]]
    numbers = (own["row"].gather(listed).to_list() for own in (was, now))
    columns = (tuple(c for c, own in enumerate(flags[:-1]) if own[one]) for one in listed)
    counts = np.array([np.count_nonzero(own) for own in flags[:-1]], np.intp)
    return RowChanges(0, 0, len(at), counts, [], [], list(zip(*numbers, columns, strict=True)))


def _differs(was: pl.Series, now: pl.Series) -> Any:
    differs = was.ne_missing(now)
    if not differs.any():
        return np.zeros(len(was), bool)
    if was.dtype.is_float():
        differs &= ((was - now).abs() > _ROUNDING * was.abs()).fill_null(True)
    return differs.to_numpy()


def _require_unique(named: Sequence[str], frame: pl.DataFrame, which: str) -> None:
    keys = frame.drop("row")
    if keys.width == 1 and not keys[:, 0].has_nulls() and (keys[1:, 0] > keys[:-1, 0]).all():
        return
    suspects = frame.filter(hashing.share_a_hash(keys))
    twice = suspects.group_by(keys.columns).agg(pl.col("row").sort().head(2))["row"].to_list()
    for first, second in sorted(rows for rows in twice if rows[1:])[:1]:
        raise StatwrightError(
            f"Rows {first:,} and {second:,} of the {which} table have the same "
            f"{words.listing(named)}, so that cannot match rows. Add a column to {option('key')}, "
            "or leave it out."
        )
