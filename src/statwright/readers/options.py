"""What the user said about how to read a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from statwright.table.column import ColumnType


@dataclass(frozen=True)
class ReadOptions:
    """``statwright.read`` documents each of these."""

    types: Mapping[str, ColumnType] = field(default_factory=dict)
    order: Mapping[str, Sequence[str]] = field(default_factory=dict)
    separator: str | None = None
    encoding: str | None = None
