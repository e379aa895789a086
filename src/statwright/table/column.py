"""What is known about a column, apart from its values."""

from dataclasses import dataclass
from typing import Literal, get_args

ColumnType = Literal["number", "category", "ordinal", "date", "text", "identifier"]
COLUMN_TYPES: tuple[ColumnType, ...] = get_args(ColumnType)
LABELLED: tuple[ColumnType, ...] = ("category", "ordinal")
_MOST_LISTED = 30


@dataclass(frozen=True)
class Column:
    """A column's name and type.

    A category or an ordinal has ``levels``, in the order that comparisons follow. ``unit`` is a
    number's unit or a date's time zone. ``declared`` means that the user or the file's metadata
    gave the type, so that no guess may change it. A number that ``is_duration`` counts seconds,
    and is shown as 3:41:10. A column such as ``date:month`` is a ``period_of`` a date column.
    An id that started again in each centre, and now has the centre too, was ``numbered_in`` it.
    """

    name: str
    type: ColumnType
    levels: tuple[str, ...] = ()
    unit: str | None = None
    has_time: bool = False
    declared: bool = False
    is_duration: bool = False
    period_of: str | None = None
    numbered_in: str | None = None

    @property
    def is_labelled(self) -> bool:
        return self.type in LABELLED

    @property
    def lists_empty_levels(self) -> bool:
        """Whether a table of counts has a row for a level that nobody gave."""
        return (self.declared or self.type == "ordinal") and 0 < len(self.levels) <= _MOST_LISTED

    @property
    def kind(self) -> str:
        """The type as it reads after "is"."""
        if self.type == "text":
            return "text"
        return f"{'an' if self.type in ('ordinal', 'identifier') else 'a'} {self.type}"

    @property
    def heading(self) -> str:
        """The name with its unit, for an axis or a card."""
        return f"{self.name} ({self.unit})" if self.unit else self.name
