"""What the user said about how to read a table."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import field, replace
from os import PathLike
from typing import Any, Literal

from statwright.core import words
from statwright.core.budget import bytes_in
from statwright.core.errors import StatwrightError, suggest
from statwright.core.frozen import frozen
from statwright.core.spelling import read_option
from statwright.core.typed_text import TypedText, pair_in
from statwright.table.column import ColumnType

DecimalMark = Literal["point", "comma"]
DateOrder = Literal["dmy", "mdy", "ymd"]
DurationForm = Literal["h:mm", "m:ss"]
EngineName = Literal["local", "spark"]
BoundsRule = Literal["limit", "half", "missing"]


@frozen(kw_only=True)
class ReadOptions:
    """``statwright.read`` documents each of these.

    Those still in ``typed`` are as if no name held a comma or an equals sign, until ``among``.
    """

    types: Mapping[str, ColumnType] = field(default_factory=dict)
    order: Mapping[str, Sequence[str]] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    query: str | None = None
    schema: str | PathLike[str] | None = None
    separator: str | None = None
    encoding: str | None = None
    skip_rows: int | None = None
    header_rows: int | None = None
    keep_rows: bool = False
    decimal: DecimalMark | None = None
    dates: DateOrder | None = None
    durations: DurationForm | None = None
    bounds: BoundsRule | None = None
    na: tuple[str, ...] = ()
    not_na: tuple[str, ...] = ()
    as_written: bool = False
    as_written_in: tuple[str, ...] = ()
    memory: str | int | None = None
    engine: EngineName | None = None
    master: str | None = None
    typed: Mapping[str, TypedText] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.memory is not None:
            bytes_in(self.memory)
        if self.master is not None and self.engine != "spark":
            raise StatwrightError(
                f"{read_option('master')} says where Spark runs. Give "
                f"{read_option('engine', 'spark')} with it."
            )

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "ReadOptions":
        typed = {name: value for name, value in given.items() if isinstance(value, TypedText)}
        plain = {name: value for name, value in given.items() if value is not None}
        return cls(**plain | {name: text.among(()) for name, text in typed.items()}, typed=typed)

    def among(self, names: Collection[str]) -> "ReadOptions":
        """The options for a table with these columns."""
        return replace(self, **{n: text.among(names) for n, text in self.typed.items()}, typed={})

    def check_names(self, names: Sequence[str], table: str) -> None:
        """Refuse an option for a column that the table lacks."""
        aimed = (pair_in(entry, names)[0] for entry in (*self.na, *self.not_na) if "=" in entry)
        for name in (
            *self.types,
            *self.order,
            *self.labels,
            *self.as_written_in,
            *filter(None, aimed),
        ):
            if name not in names:
                hint = suggest(name, names, "columns")
                raise StatwrightError(f"No column {words.quoted(name)} in {table}. {hint}")


def values_for(name: str, entries: Sequence[str]) -> frozenset[str]:
    """The values that apply to a column, of entries such as ``-99`` and ``age=0``.

    >>> sorted(values_for("a=b", ["-99", "age=0", "a=b=<=5", "=>=9"]))
    ['-99', '<=5', '>=9']
    """
    pairs = (pair_in(entry, [name]) if "=" in entry else ("", entry) for entry in entries)
    return frozenset(value.strip() for column, value in pairs if column in ("", name))
