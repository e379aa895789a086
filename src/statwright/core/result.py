"""The one shape that every verb returns."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import date, time
from os import PathLike
from pathlib import Path
from typing import Any, NoReturn

from statwright.core.blocks import Block, Facts, Grid, cell, walk
from statwright.core.charts import Chart, Figure, Panels
from statwright.core.errors import StatwrightError, suggest
from statwright.core.findings import Finding, gravest_first

FORMAT = 1
Row = Mapping[str, Any]


class _Frozen(dict[str, Any]):
    """A dict, since pandas, Polars and json expect one, that cannot be changed."""

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("A result cannot be changed. Copy it with to_dict().")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return _Frozen, (dict(self),)


def _plain(value: Any) -> Any:
    """The value as JSON holds it: no NumPy scalar, no NaN or infinity, dates as ISO text."""
    if value is None or type(value) in (str, int, bool, _Frozen):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return _Frozen({key: _plain(item) for key, item in value.items()})
    if isinstance(value, list | tuple):
        return tuple(map(_plain, value))
    if isinstance(value, date | time):
        return value.isoformat()
    return _plain(value.tolist())


def plain_rows(columns: Mapping[str, Iterable[Any]]) -> list[Row]:
    """A long table's rows, from columns that hold only what JSON does, with tuples for lists.

    A result takes these as they are, where it would otherwise go over every cell.
    """
    return [_Frozen(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


@dataclass(frozen=True, repr=False)
class Result:
    """An answer: a conclusion in words, the unrounded numbers behind it, and what to beware of.

    Each of ``values`` is also an attribute, so ``result.p_value`` is ``result.values["p_value"]``.
    ``notes`` are the lines under the tables: the method, the rows used and the checks. ``body``
    is how the numbers are displayed; without one, every value and table is shown as it is.
    ``r_call`` reproduces the result in R. ``inputs`` are the files that were read, which ``save``
    will not write over.
    """

    method: str
    conclusion: str
    values: Mapping[str, Any] = field(default_factory=dict)
    tables: Mapping[str, Sequence[Row]] = field(default_factory=dict)
    findings: Sequence[Finding] = ()
    notes: Sequence[str] = ()
    title: str = ""
    r_call: str = ""
    body: Sequence[Block] | None = field(default=None, compare=False)
    inputs: Sequence[Path] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        for name in ("values", "tables", "notes"):
            object.__setattr__(self, name, _plain(getattr(self, name)))
        object.__setattr__(self, "findings", gravest_first(self.findings))
        if self.body is not None:
            object.__setattr__(self, "body", tuple(self.body))

    def __getattr__(self, name: str) -> Any:
        values = self.__dict__.get("values", {})
        if name not in values:
            raise AttributeError(f"This result has no {name}. {suggest(name, values, 'values')}")
        return values[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.values]

    @property
    def blocks(self) -> Sequence[Block]:
        """What is displayed between the conclusion and the notes."""
        if self.body is not None:
            return self.body
        facts = Facts(tuple((name, cell(value)) for name, value in self.values.items()))
        return (facts, *(Grid.of(rows, title=name) for name, rows in self.tables.items() if rows))

    @property
    def charts(self) -> tuple[Figure, ...]:
        """The result's charts, in reading order."""
        return tuple(block for block in walk(self.blocks) if isinstance(block, Chart | Panels))

    def to_json(self) -> str:
        """The stored form, which ``statwright.load`` opens."""
        document = {
            "format": FORMAT,
            "method": self.method,
            "title": self.title,
            "conclusion": self.conclusion,
            "values": self.values,
            "tables": self.tables,
            "findings": [_plain(asdict(finding)) for finding in self.findings],
            "notes": self.notes,
            "r_call": self.r_call,
        }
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

    def save(self, path: str | PathLike[str], *, static: bool = False) -> Path:
        """Write .html, .md or .json, or the charts as .svg, .png or .pdf, by the path's ending."""
        from statwright.render.save import save

        return save(self, Path(path).expanduser(), static=static)

    def __repr__(self) -> str:
        from statwright.render.terminal import plain_text

        return plain_text(self)

    def _repr_html_(self) -> str:
        from statwright.render.page import notebook_view

        return notebook_view(self)


def load(path: str | PathLike[str]) -> Result:
    """Open a result that was saved as JSON. Its values, tables, findings and notes come back."""
    try:
        stored = json.loads(Path(path).expanduser().read_bytes())
        if stored["format"] != FORMAT:
            raise StatwrightError(
                f"{path} holds a result in format {stored['format']}, and this version reads "
                f"format {FORMAT}. Upgrade Statwright to open it."
            )
        findings = [Finding(**_plain(finding)) for finding in stored["findings"]]
        names = ("method", "conclusion", "values", "tables", "notes", "title", "r_call")
        return Result(**{name: stored[name] for name in names}, findings=findings)
    except StatwrightError:
        raise
    except OSError as error:
        raise StatwrightError(f"Cannot open the file {path}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise StatwrightError(f"{path} is not a whole Statwright result: {error!r}.") from error
