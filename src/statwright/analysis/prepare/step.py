"""What a step is: a record of options that learns from one table and can be applied to any.

The one declaration serves the TOML entry, the method of ``Recipe`` and the fitted file. The
fields' types validate the options, and the return type of ``fit`` validates what was saved.
"""

import re
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import MISSING, Field, dataclass, field, fields, is_dataclass
from typing import (
    Annotated,
    Any,
    ClassVar,
    Generic,
    Self,
    TypeVar,
    dataclass_transform,
    get_type_hints,
)

from statwright.analysis.prepare.facts import TableFacts
from statwright.analysis.prepare.schema import conformed, hints_of
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.sheets import Sheets
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.options import ColumnName
from statwright.core.progress import in_threads
from statwright.engine.memory import THREADED_ROWS
from statwright.engine.parts import Parts
from statwright.table.column import ColumnType
from statwright.table.periods import names_a_period

L = TypeVar("L")
Names = Sequence[str]
# The markers tell a form what to offer. Validation sees only the plain types.
ColumnList = Annotated[Names, ColumnName()]
NamedColumn = Annotated[str, ColumnName()]
STEPS: dict[str, type["Step[Any]"]] = {}
"""Each step by its name in a recipe, which is that of its class in snake case."""


@dataclass(frozen=True)
class Spread:
    """Each piece before a step and after it. ``n_moved`` rows changed places between pieces."""

    pairs: Parts[tuple[Sheet, Sheet]]
    n_moved: int = 0

    @classmethod
    def anew(cls, before: Sheets, after: Parts[Sheet]) -> "Spread":
        """Where no piece stems from one that there was."""
        blank = before.blank
        return cls(after.map(lambda sheet: (blank, sheet)))


@dataclass_transform(frozen_default=True)
class Step(Generic[L]):
    """A subclass is a frozen dataclass. ``L`` is what it learns: plain data, or records of it."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]
    do: ClassVar[str]
    goes_with: ClassVar[Mapping[str, Sequence[str]]] = {}
    """The options that only some values of ``method`` use."""
    open_ended: ClassVar[bool] = False
    """Whether the columns that it leaves depend on the data."""

    def __init_subclass__(cls, *, base: bool = False) -> None:
        super().__init_subclass__()
        dataclass(frozen=True)(cls)
        if not base:
            cls.do = re.sub(r"(?<=.)(?=[A-Z])", "_", cls.__name__).lower()
            STEPS[cls.do] = cls

    def __post_init__(self) -> None:
        for name, hint in hints_of(type(self)).items():
            if name in self.options:
                given = getattr(self, name)
                # An empty list of columns would otherwise stand for all of them.
                require(
                    name != "columns" or not isinstance(given, list) or bool(given),
                    "columns is empty.",
                )
                value = conformed(given, hint, name)
                if hint == Names and len(set(value)) < len(value):
                    raise StatwrightError(f"{name} has the same entry twice.")
                object.__setattr__(self, name, value)
        for option in fields(self):
            value = getattr(self, option.name)
            if option.default is MISSING and isinstance(value, str | tuple | dict) and not value:
                raise StatwrightError(f"{option.name} is empty.")
        for name, users in self.goes_with.items():
            if name in self.given and self.options["method"] not in users:
                offered = words.listing(users, last="or", most=len(users))
                raise StatwrightError(f"{name} goes with the method {offered}.")
        self.check()

    @property
    def options(self) -> dict[str, Any]:
        return {option.name: getattr(self, option.name) for option in fields(self)}

    @property
    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        defaults = {option.name: option.default for option in fields(self)}
        return {
            name: value
            for name, value in self.options.items()
            if type(value) is not type(defaults[name]) or value != defaults[name]
        }

    def may_name(self, column: str) -> bool:
        """Whether the word is in an option that names columns, as a table does by its keys."""
        given = (
            v for k, v in self.given.items() if k not in ("file", "files", "statistic", "count")
        )
        text = repr([list(value) if isinstance(value, dict) else value for value in given])
        return bool(re.search(rf"(?i)(?<![\w\\]){re.escape(column)}(?!\w)", text))

    @property
    def named_periods(self) -> list[str]:
        """The columns that it names in the form date:month."""
        hints = get_type_hints(type(self), include_extras=True)
        given = (
            v
            for k, v in self.given.items()
            if hints[k] in (ColumnList, NamedColumn, NamedColumn | None)
        )
        names = (name for value in given for name in ([value] if isinstance(value, str) else value))
        return list(dict.fromkeys(filter(names_a_period, names)))

    @property
    def moves_rows(self) -> bool:
        """Whether it may drop, add or reorder rows."""
        return False

    @property
    def needs_cases(self) -> bool:
        """Whether a table of counts must first be written out with a row for each case."""
        return False

    def without_tables(self) -> Self:
        """A copy to send to each piece, which must not bring whole tables along."""
        bare = copy(self)
        for name in self.options.keys() & {"file", "files"}:
            object.__setattr__(bare, name, None)
        return bare

    @classmethod
    def learned_type(cls) -> Any:
        return None.__class__ if cls.fit is Step.fit else hints_of(cls.fit)["return"]

    def check(self) -> None:
        """Refuse options that no table could satisfy."""

    @property
    def learns(self) -> bool:
        """Whether ``fit`` looks at the table. If not, it may be given one from an earlier step."""
        return type(self).fit is not Step.fit

    def fit(self, sheets: Sheets) -> L:
        return None  # type: ignore[return-value]

    def n_new_columns(self, learned: L) -> int:
        """About how many it adds, where that may be many."""
        return 0

    def by_piece(self, sheets: Sheets) -> bool:
        """Whether ``apply`` serves for each piece of this table. Otherwise ``spread`` is used."""
        return True

    def apply(self, sheet: Sheet, learned: L) -> Sheet:
        raise NotImplementedError

    def spread(self, sheets: Sheets, learned: L) -> Spread:
        raise NotImplementedError


class Across(Step[L], base=True):
    """A step that always takes the table as a whole."""

    def by_piece(self, sheets: Sheets) -> bool:
        return False


class EachColumn(Step[Mapping[str, L]], base=True):
    """A step that takes its columns one at a time: by default, all that have one of ``types``."""

    types: ClassVar[tuple[ColumnType, ...]] = ("number",)
    columns: ColumnList = ()

    @classmethod
    def learned_type(cls) -> Any:
        each = None.__class__ if cls.learn is EachColumn.learn else hints_of(cls.learn)["return"]
        return Mapping[str, each]  # type: ignore[valid-type]

    @property
    def learns(self) -> bool:
        return not self.columns or self.learns_from_cells

    @property
    def learns_from_cells(self) -> bool:
        return type(self).learn is not EachColumn.learn

    def chosen(self, sheets: Sheets) -> list[str]:
        return list(self.columns) or sheets.filled(*self.types)

    def fit(self, sheets: Sheets) -> Mapping[str, L]:
        names = self.chosen(sheets)
        facts = TableFacts(sheets, [sheets.column(name).name for name in names if self.learns])
        long = sheets.in_memory and len(sheets) >= THREADED_ROWS
        found = in_threads(lambda n: self.learn(facts, n), names, "Fitting", worthwhile=long)
        return dict(zip(names, found, strict=True))

    def apply(self, sheet: Sheet, learned: Mapping[str, L]) -> Sheet:
        for name, known in learned.items():
            sheet = self.change(sheet, name, known)
        return sheet

    def learn(self, facts: TableFacts, name: str) -> L:
        return None  # type: ignore[return-value]

    def change(self, sheet: Sheet, name: str, learned: L) -> Sheet:
        raise NotImplementedError

    def figures(self, learned: L) -> Mapping[str, Any]:
        """What the report shows of what was learned for one column."""
        found = vars(learned) if is_dataclass(learned) else {}
        return {name: value for name, value in found.items() if isinstance(value, float)}


class InPlace(EachColumn[L], base=True):
    """It replaces each column, unless a ``suffix`` asks for a new one beside it."""

    suffix: Annotated[str, "An ending such as _new, to keep the old column and add another."] = (
        field(default="", kw_only=True)
    )

    def apply(self, sheet: Sheet, learned: Mapping[str, L]) -> Sheet:
        for name in learned if self.suffix else ():
            sheet = sheet.copied(name + self.suffix, sheet, name)
        return super().apply(sheet, {name + self.suffix: one for name, one in learned.items()})


def methods(**options: str) -> Mapping[str, Sequence[str]]:
    """For ``goes_with``: each option's methods, with spaces between them."""
    return {option: names.split() for option, names in options.items()}


def require(holds: bool, message: str) -> None:
    if not holds:
        raise StatwrightError(message)
