"""New columns beside a table's own cells, which stay as their file has them."""

from collections.abc import Iterable, Sequence
from operator import and_
from pathlib import Path

import polars as pl

from statwright.engine.parts import Parts
from statwright.table.periods import without_periods
from statwright.table.table import Table
from statwright.writers.text import Dialect, each_column
from statwright.writers.writer import DELIMITED, made_once, write_table

Columns = dict[str, pl.Series]
_SEPARATORS = {"semicolon": ";", "bar": "|"}
_SAMPLED = 10_000


def free_names(table: Table, wanted: Sequence[str]) -> list[str]:
    """The names, all with one suffix if the table already has any of them."""
    names, copy = list(wanted), 1
    while not {*table.columns, table.counts_in}.isdisjoint(names):
        copy += 1
        names = [f"{name}_{copy}" for name in wanted]
    return names


def write_beside(
    table: Table,
    added: Parts[pl.DataFrame],
    names: list[str],
    path: Path,
    inputs: Iterable[Path] = (),
) -> None:
    """Write the table with these columns, so named, at its right. They come in its parts."""
    table = without_periods(table)
    typed = table.pieces().map(lambda piece: each_column(piece.to_polars()))
    own, dialect, plain = typed, Dialect(), set[str]()
    if (written := table.written_cells) is not None:
        own = made_once(written.map(lambda cells: each_column(pl.DataFrame(cells))))
    if path.suffix.lower() in DELIMITED:
        dialect = _dialect(table, own.beside(typed))
    elif written is not None:
        plain = own.beside(typed).map(_plain_columns).reduce(and_, f"Writing {path.name}")

    def joined(part: tuple[Columns, ...]) -> pl.DataFrame:
        cells, new, *values = part
        return pl.DataFrame(cells | {name: values[0][name] for name in plain} | new)

    named = added.map(lambda frame: dict(zip(names, each_column(frame).values(), strict=True)))
    frames = own.beside(named, *([typed] if plain else [])).map(joined)
    write_table(frames, path, [*table.source.paths, *inputs], dialect)


def _dialect(table: Table, pairs: Parts[tuple[Columns, ...]]) -> Dialect:
    """The new columns use the decimal mark that the first rows of the others were read with."""
    separator = _SEPARATORS.get(table.source.details.get("separator", ""), ",")
    numbers = table.names("number")

    def heads(pair: tuple[Columns, ...]) -> list[tuple[pl.Series, pl.Series]]:
        written = [n for n, cells in pair[0].items() if n in numbers and cells.dtype == pl.String]
        return [(pair[0][name].head(_SAMPLED), pair[1][name].head(_SAMPLED)) for name in written]

    left, marks = _SAMPLED, set[str]()
    for part in pairs.map(heads).stream():
        marks |= {m for m in ".," for c, n in part if _shows(m, c.head(left), n.head(left))}
        if not part or (left := left - len(part[0][0])) <= 0:
            break
    return Dialect(separator, "." not in marks and ("," in marks or separator == ";"), numbers)


def _shows(mark: str, cells: pl.Series, numbers: pl.Series) -> bool:
    text = cells.str.strip_chars()
    read = text.str.replace(mark, ".", literal=True).cast(pl.Float64, strict=False)
    return (text.str.contains(mark, literal=True) & (read == numbers)).any()


def _plain_columns(pair: tuple[Columns, ...]) -> set[str]:
    return {name for name, cells in pair[0].items() if _is_plain(cells, pair[1].get(name, cells))}


def _is_plain(cells: pl.Series, typed: pl.Series) -> bool:
    """A format that stores types gets numbers and dates, where the text says nothing more."""
    if cells.dtype != pl.String or not (typed.dtype.is_numeric() or typed.dtype.is_temporal()):
        return False
    text = cells.str.strip_chars()
    if typed.dtype.is_numeric():
        same = (text.cast(typed.dtype, strict=False) == typed) & ~text.str.contains(r"^0\d")
    else:
        same = typed.is_not_null() & text.str.contains(r"^\d{4}-\d\d-\d\d([ T][\d:.]+)?$")
    blank = typed.is_null() & (text.is_null() | text.is_in(["", "NA"]))
    return (same.fill_null(False) | blank).all()
