"""The one shape that every verb returns."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypedDict, TypeVar, Unpack

from statwright.core import cells
from statwright.core.blocks import Block, Facts, Grid, walk
from statwright.core.charts import Chart, Figure, Panels
from statwright.core.errors import StatwrightError, suggest
from statwright.core.files import path_of
from statwright.core.findings import Finding, gravest_first
from statwright.core.looks import Theme
from statwright.core.rows import Row, Rows, plain, plain_tables

FORMAT = 1
Value: TypeAlias = float | Any
"""A figure, which is None where it is undefined. Type checkers do not insist on a test."""
_STORED = ("method", "title", "conclusion", "values", "tables", "findings", "notes", "r_call")
_STORED_OF_FINDING = ("code", "severity", "message", "columns", "count", "rows")


class SaveOptions(TypedDict, total=False):
    """``static`` embeds a page's charts as SVG, and ``append`` adds to a Word document.

    ``chart`` picks charts by name or number, or is "none". They take a ``size`` such as "8.5x6cm",
    a resolution in ``dpi``, and the ``theme`` "print".
    """

    static: bool
    append: bool
    chart: str | int | Sequence[str | int]
    size: str | None
    dpi: int | None
    theme: Theme | None


class _Tables:
    """A field that takes any lists of dicts, and gives them back as ``Rows``."""

    def __get__(self, result: Any, owner: type | None = None) -> Mapping[str, Rows]:
        return () if result is None else vars(result)["tables"]  # type: ignore[return-value]

    def __set__(self, result: Any, tables: Mapping[str, Sequence[Row]]) -> None:
        vars(result)["tables"] = plain_tables(dict(tables))


class _Glossary:
    """The values that mean the same in every result that has them."""

    estimate: Value
    std_error: Value
    conf_low: Value
    conf_high: Value
    statistic: Value
    df: Value
    p_value: Value
    p_adjusted: Value
    n: int
    n_dropped: int
    n_rows: int
    n_columns: int
    level: float
    seed: int
    event: str
    methods: str
    results: str
    citation: str


@dataclass(frozen=True, repr=False, eq=False)
class Result(_Glossary):
    """An answer: a conclusion in words, the unrounded numbers behind it, and what to beware of.

    Each of ``values`` is also an attribute, so ``result.p_value`` is ``result.values["p_value"]``.
    Each verb returns a subclass that declares the names of its own, for editors and type checkers.
    ``notes`` are the lines under the tables: the method, the rows used and the checks. ``body``
    is how the numbers are displayed; without one, every value and table is shown as it is.
    ``r_call`` reproduces the result in R. ``inputs`` are the files that were read, which ``save``
    will not write over.
    """

    method: str
    conclusion: str
    values: Mapping[str, Any] = field(default_factory=dict)
    tables: _Tables = _Tables()
    findings: Sequence[Finding] = ()
    notes: Sequence[str] = ()
    title: str = ""
    r_call: str = ""
    body: Sequence[Block] | None = None
    inputs: Sequence[Path] = ()

    def __post_init__(self) -> None:
        for name in ("values", "notes"):
            object.__setattr__(self, name, plain(getattr(self, name)))
        object.__setattr__(self, "findings", gravest_first(self.findings))
        if self.body is not None:
            object.__setattr__(self, "body", tuple(self.body))

    @classmethod
    def of(cls, result: "Result", **carried: Any) -> Self:
        """The result as this subclass, with whatever more that carries, such as a model."""
        return cls(**{f.name: getattr(result, f.name) for f in fields(Result)}, **carried)

    def __eq__(self, other: object) -> bool:
        """Results are equal if they save alike."""
        if not isinstance(other, Result):
            return NotImplemented
        return all(getattr(self, name) == getattr(other, name) for name in _STORED)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            values = self.__dict__.get("values", {})
            if name not in values:
                hint = suggest(name, values, "values")
                raise AttributeError(f"This result has no {name}. {hint}")
            return values[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.values]

    @property
    def blocks(self) -> Sequence[Block]:
        """What is displayed between the conclusion and the notes."""
        if self.body is not None:
            return self.body
        facts = Facts.of({name: cells.of(value) for name, value in self.values.items()})
        return (facts, *(Grid.of(rows, title=name) for name, rows in self.tables.items() if rows))

    @property
    def charts(self) -> tuple[Figure, ...]:
        """The result's charts, in reading order."""
        return tuple(block for block in walk(self.blocks) if isinstance(block, Chart | Panels))

    def to_json(self) -> str:
        """The stored form, which ``statwright.load`` opens."""
        document = {"format": FORMAT} | {name: getattr(self, name) for name in _STORED}
        document["findings"] = [
            {name: plain(getattr(finding, name)) for name in _STORED_OF_FINDING}
            for finding in self.findings
        ]
        return json.dumps(document, ensure_ascii=False, allow_nan=False, indent=1)

    def to_dict(self) -> dict[str, Any]:
        """The stored form as plain dicts and lists."""
        return json.loads(self.to_json())

    def to_markdown(self) -> str:
        """The text and tables as Markdown."""
        from statwright.render.markdown import markdown

        return markdown(self)

    def to_html(self, *, static: bool = False) -> str:
        """One offline page. With ``static`` its charts are SVG, which needs no JavaScript."""
        from statwright.render.page import page

        return page(self, static=static)

    def to_latex(self) -> str:
        """The tables as LaTeX, for a document that uses the package booktabs."""
        from statwright.render.paper.latex import latex

        return latex(self)

    def save(self, path: str | PathLike[str], **options: Unpack[SaveOptions]) -> Path:
        """Write the file that the path's ending names.

        That is the result as .docx, .html, .md or .json, its tables as .xlsx or .tex, or its first
        chart as .svg, .png or .pdf, with any others beside it. ``SaveOptions`` has the options.
        """
        from statwright.render.save import save

        return save(self, path_of(path), **options)[0]

    def __repr__(self) -> str:
        from statwright.render.terminal import plain_text

        return plain_text(self)

    def _repr_html_(self) -> str:
        from statwright.render.page import notebook_view

        return notebook_view(self)


R = TypeVar("R", bound=Result)


def noted(result: R, *notes: str) -> R:
    """The result with these notes after its own."""
    return replace(result, notes=(*result.notes, *notes))


def load(path: str | PathLike[str]) -> Result:
    """Open a result that was saved as JSON. Its values, tables, findings and notes come back."""
    try:
        stored = json.loads(path_of(path).read_bytes())
        if stored["format"] != FORMAT:
            raise StatwrightError(
                f"{path} holds a result in format {stored['format']}, and this version reads "
                f"format {FORMAT}. Upgrade Statwright to open it."
            )
        stored["findings"] = [Finding(**plain(finding)) for finding in stored["findings"]]
        return Result(**{name: stored[name] for name in _STORED})
    except StatwrightError:
        raise
    except OSError as error:
        raise StatwrightError(f"Cannot open the file {path}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise StatwrightError(f"{path} is not a whole Statwright result: {error!r}.") from error
