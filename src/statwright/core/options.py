"""What a verb takes. An option is one parameter, and ``Annotated`` holds all that is known of it::

    trim: Annotated[float, Range(0, 0.5), "The share to cut from each end."] = 0.1

The type and a marker give its kind, the text is its help, and the rest are checks and its group.
An alias can be annotated again, and the last of each sort counts. A mapping's keys are columns,
unless its marker says otherwise.
"""

import inspect
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from statwright.core import spelling, words
from statwright.core.frozen import frozen

Kind = Literal[
    "table",
    "column",
    "level",
    "file",
    "formula",
    "text",
    "switch",
    "choice",
    "whole number",
    "number",
]


class Marker:
    """Says what an option's text stands for, and what the ``keys`` of a mapping do."""

    kind: Kind
    keys: Kind = "column"

    def __init__(self, *, keys: Kind = "column") -> None:
        self.keys = keys


class TableSource(Marker):
    """A file, an address or a frame, which the readers judge, or else one of these ``names``."""

    kind = "table"

    def __init__(self, *names: str) -> None:
        self.names = names


class ColumnName(Marker):
    """A column of the table. A form offers those of these ``types``, or else all."""

    kind = "column"

    def __init__(self, *types: str) -> None:
        self.types = types


class LevelName(Marker):
    """One of a column's values. Python may give it as a number, a date or a truth value."""

    kind = "level"


@frozen
class FilePath(Marker):
    """A file to read, or one that the verb ``writes``, for which a form proposes the ``ending``."""

    writes: bool = False
    ending: str = ".csv"
    kind = "file"


class FormulaText(Marker):
    """An expression, as in SQL. It may hold commas."""

    kind = "formula"


class ModelFormula(FormulaText):
    """An outcome and its terms."""


class FreeText(Marker):
    """Any text. It may hold commas, so a command takes its flag once for each item of a list."""

    kind = "text"


class Address(Marker):
    """Names a service or a download. A project that holds one asks before it is reached."""

    kind = "text"


@frozen
class Group:
    """The heading under which help and a form show the option."""

    title: str


@frozen
class Default:
    """The default of an option in a TypedDict, which has no other way to state one."""

    value: Any


@frozen
class RunBy:
    """If the option is given, the function at this path gets the verb and its call, and runs it."""

    path: str


@dataclass(frozen=True)
class Range:
    """Each number must be finite and lie from ``low`` to ``high``, or ``above`` and ``below``.

    >>> Range(1).wanted(), Range(above=0, below=1).wanted(), Range(0, 0.5).wanted()
    ('1 or more', 'between 0 and 1', 'from 0 to 0.5')
    """

    low: float | None = None
    high: float | None = None
    above: float | None = None
    below: float | None = None

    def holds(self, value: float) -> bool:
        return (
            -math.inf < value < math.inf
            and (self.low is None or value >= self.low)
            and (self.high is None or value <= self.high)
            and (self.above is None or value > self.above)
            and (self.below is None or value < self.below)
        )

    def wanted(self) -> str:
        ends = {"{} or more": self.low, "above {}": self.above}
        ends |= {"at most {}": self.high, "below {}": self.below}
        given = {form: words.number(end) for form, end in ends.items() if end is not None}
        if self.low is not None and self.high is not None:
            return "from {} to {}".format(*given.values())
        if self.above is not None and self.below is not None:
            return "between {} and {}".format(*given.values())
        return " and ".join(form.format(end) for form, end in given.items()) or "finite"


@frozen
class Option:
    """One declaration, taken apart. ``parameter`` has the plain type."""

    parameter: inspect.Parameter
    help: str
    group: str
    marker: Marker | None
    range: Range | None
    run_by: RunBy | None = None

    @classmethod
    def of(cls, parameter: inspect.Parameter) -> "Option":
        hint, notes = parameter.annotation, list[Any]()
        if get_origin(hint) is Annotated:
            hint, *notes = get_args(hint)

        def last(sort: type) -> Any:
            return next((note for note in reversed(notes) if isinstance(note, sort)), None)

        usual = Group("Options" if parameter.kind is parameter.KEYWORD_ONLY else "Input")
        default = stated.value if (stated := last(Default)) else parameter.default
        plain = parameter.replace(annotation=hint, default=default)
        group = (last(Group) or usual).title
        return cls(plain, last(str) or "", group, last(Marker), last(Range), last(RunBy))

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def is_positional(self) -> bool:
        return self.parameter.kind is not self.parameter.KEYWORD_ONLY

    @property
    def spelled(self) -> str:
        """The name in a message."""
        front_end = spelling.current.get()
        return front_end.argument(self.name) if self.is_positional else front_end.option(self.name)

    @property
    def kind(self) -> Kind:
        """What one value is, which decides a form's field. Any ``choices`` are offered too."""
        types = set(leaves(self.parameter.annotation))
        plain: dict[type, Kind] = {bool: "switch", float: "number", int: "whole number"}
        found = (kind for type_, kind in plain.items() if type_ in types)
        return (
            self.marker.kind if self.marker else next(found, "choice" if self.choices else "text")
        )

    @property
    def choices(self) -> tuple[Any, ...]:
        literals = (t for t in leaves(self.parameter.annotation) if get_origin(t) is Literal)
        return tuple(dict.fromkeys(choice for t in literals for choice in get_args(t)))

    @property
    def takes_many(self) -> bool:
        origins = [get_origin(type_) for type_ in alternatives(self.parameter.annotation)]
        return self.kind != "table" and (
            self.parameter.kind is self.parameter.VAR_POSITIONAL or Sequence in origins
        )

    @property
    def is_by_column(self) -> bool:
        """Whether it gives a value for each of some columns."""
        return get_origin(alternatives(self.parameter.annotation)[0]) is Mapping


def options_of(function: Callable[..., Any]) -> dict[str, Option]:
    """A function's options. Those of a closing ``**name: Unpack[TypedDict]`` default to None."""
    if "options" in vars(function):
        return vars(function)["options"]
    parameters = list(inspect.signature(function).parameters.values())
    if parameters and parameters[-1].kind is inspect.Parameter.VAR_KEYWORD:
        (shared,) = get_args(parameters.pop().annotation)
        parameters += [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=hint)
            for name, hint in get_type_hints(shared, include_extras=True).items()
        ]
    return {parameter.name: Option.of(parameter) for parameter in parameters}


def alternatives(hint: Any) -> tuple[Any, ...]:
    """The members of a union, or the one type."""
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def leaves(hint: Any) -> Iterator[Any]:
    """The types of the single values, within any unions, lists and mappings."""
    for one in alternatives(hint):
        if get_origin(one) in (Sequence, Mapping):
            yield from leaves(get_args(one)[-1])
        elif one is not NoneType:
            yield one
