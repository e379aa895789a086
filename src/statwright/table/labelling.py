"""A result's tables, charts and titles, with each column called by its label and its unit.

So are the paragraphs for a paper. Other sentences and the stored tables keep the names, which are
what a user types.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from statwright.core.blocks import Block, Grid, Section, Text, mapped
from statwright.core.cells import Cell
from statwright.core.charts import Axis, Chart, Layer, Panels
from statwright.core.result import R
from statwright.table.table import Table

# A name may be an ordinary word, such as "plot". Within a title, a name follows one of these.
_LEADS = (
    *("of", "by", "each", "against", "over", "and", "in", "on", "with", "where", "within", "along"),
    *("given", "Mean", "mean", "Total", "total", "Predicted", "Median", "median", ":", ",", "/"),
)
KEY = ("name", "label")
_OWN_TERMS = ("", "Intercept", "Residual", "residual", "Total")
_OWN_WORDS = frozenset(
    """
    all analysis and are as at baseline between by cases cells chance change ci clusters conditions
    correlation count counts data df difference distribution draws effect effects error errors
    estimate event events evidence family fit for freedom from gap group groups hazard higher hr in
    interval intervals is it items level levels likelihood link lower mean means median method
    missing model no numbers odds of offset on one or pair pairs part percentage points power
    predicted prior probability proportion random rank ranks rate ratio regression risk row rows rr
    sample scale score sd se share size slope subjects sum survival terms test tests than the time
    times to two typical up value values variance weights were with
    """.split()  # noqa: SIM905
)
_BETWEEN_NAMES = r"\(per [^()]*\)|[\s:/\\*+`()\d.,-]|(?:log\d*|exp|sqrt|I)(?=\()"


def labelled(result: R, table: Table, used: Iterable[str | None]) -> R:
    names = [name for name in used if name in table.columns and name is not None]
    if all(table.heading(name) == name for name in names):
        return result
    labels = ColumnLabels(table, names)
    body = result.body and mapped(result.body, labels.in_block)
    has_paragraphs = "references" in result.tables
    written = (name for name in ("methods", "results") if name in result.values and has_paragraphs)
    values = {**result.values, **{name: labels.in_prose(result.values[name]) for name in written}}
    return replace(result, title=labels.in_title(result.title), body=body, values=values)


class ColumnLabels:
    def __init__(self, table: Table, names: Sequence[str]) -> None:
        self.table = table
        self.headings = {name: table.heading(name) for name in names}
        self.headings |= {table.column(name).heading: table.heading(name) for name in names}
        any_name = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        after_lead = "|".join(rf"(?<={re.escape(lead)} )" for lead in _LEADS)
        self._in_title = re.compile(rf"(?:^|{after_lead}|(?<=\S:))({any_name})(?![\w-]|\.\w)")
        self._in_prose = re.compile(rf"(?<![\w.[-])({any_name})(?![\w(-]|'s|\.\w|, \d{{4}})")
        self._levels = {level for name in names for level in table.column(name).levels}
        self._in_term = re.compile(rf"`?(?<![\w.])({any_name})(?![\w.(])`?(\[[^][]*\])?")

    def in_title(self, title: str) -> str:
        return self._in_title.sub(lambda found: self.table.label(found[1]), title)

    def in_prose(self, text: str) -> str:
        """A name that is also one of our own words, or a level, could mean either, so it stays."""

        def one(found: re.Match[str]) -> str:
            name = found[1]
            is_unsure = len(name) < 2 or name.lower() in _OWN_WORDS or name in self._levels
            return name if is_unsure else self.table.label(name)

        return self._in_prose.sub(one, text)

    def in_term(self, term: str) -> str:
        """A name, or names as a model joins them, such as x:g[level]."""

        def one(found: re.Match[str]) -> str:
            label = self.table.label(found[1])
            return found[0] if label == found[1] else " ".join(filter(None, [label, found[2]]))

        return self.headings.get(term) or self._in_term.sub(one, term)

    def in_block(self, block: Block) -> Block:
        match block:
            case Grid():
                return self._grid(block)
            case Chart():
                return replace(self._chart(block), title=self.in_title(block.title))
            case Panels():
                charts = tuple(map(self._chart, block.charts))
                return replace(block, title=self.in_title(block.title), charts=charts)
            case Section(title="Methods" | "Results", blocks=(Text() as said,)):
                return replace(block, blocks=(replace(said, text=self.in_prose(said.text)),))
            case Section(layout="card"):
                title = self.headings.get(block.title) or self.in_title(block.title)
                return replace(block, title=title)
        return block

    def _are_terms(self, texts: Iterable[Cell]) -> bool:
        """Whether they are all made of names, unlike "n", "mean" and "max" beside a column "n"."""
        return all(
            isinstance(text, str)
            and (
                text in _OWN_TERMS
                or text in self.headings
                or not re.sub(_BETWEEN_NAMES, "", self._in_term.sub("", text))
            )
            for text in texts
        )

    def _heads_levels(self, header: str, texts: Iterable[Cell]) -> bool:
        """Whether the header names the column whose values these are."""
        if not header or not self._are_terms([header]):
            return False
        column = self.table.columns.get(header)
        return not (column and column.levels) or not {*column.levels}.isdisjoint(texts)

    def _grid(self, grid: Grid) -> Grid:
        """Rows of the data stay under the names, and so does a list of the labels themselves."""
        if not (grid.rows and grid.headers) or grid.headers[0] == "row" or grid.headers == KEY:
            return grid
        headers, every = list(grid.headers), (*grid.rows, *grid.rest)
        columns = [list(column) for column in zip(*every, strict=True)]
        for at, (side, cells) in enumerate(zip(grid.sides, columns, strict=True)):
            if side != "l":
                continue
            header, is_named = headers[at], self._are_terms(cells)
            is_own = header in ("term", "x", "y") and is_named
            if not is_own and self._heads_levels(header, (*cells, *grid.headers)):
                headers[at] = self.in_term(header)
            elif is_named or header == "term":
                columns[at] = [self.in_term(c) if isinstance(c, str) else c for c in cells]
        if not headers[0] and all(header in self.headings for header in headers[1:]):
            headers = list(map(self.in_term, headers))
        rows, shown = tuple(zip(*columns, strict=True)), len(grid.rows)
        title = self.headings.get(grid.title) or self.in_title(grid.title)
        grid = replace(grid, title=title, caption=self.in_title(grid.caption))
        return replace(grid, headers=tuple(headers), rows=rows[:shown], rest=rows[shown:])

    def _chart(self, chart: Chart) -> Chart:
        across, up = self._renamed(chart.x), self._renamed(chart.y)

        def moved(layer: Layer) -> Layer:
            if across and layer.x is not None:
                layer = replace(layer, x=[across.get(value, value) for value in layer.x])
            if up and layer.y is not None:
                layer = replace(layer, y=[up.get(value, value) for value in layer.y])
            return layer

        x, y, legend = (
            self._axis(chart.x, across),
            self._axis(chart.y, up),
            self._axis(chart.legend),
        )
        return replace(chart, x=x, y=y, legend=legend, layers=tuple(map(moved, chart.layers)))

    def _renamed(self, axis: Axis) -> dict[str, str]:
        """For an axis whose labels are columns, as a heat map's are."""
        if axis.title or not self._are_terms(axis.labels):
            return {}
        return {label: self.in_term(label) for label in axis.labels}

    def _axis(self, axis: Axis, renamed: Mapping[str, str] = {}) -> Axis:
        lead, _, name = axis.title.partition(" ")
        if lead in ("Mean", "Total", "Predicted") and name in self.headings:
            title = f"{lead} {self.headings[name]}"
        else:
            title = self.headings.get(axis.title) or self.in_title(axis.title)
        return replace(
            axis, title=title, labels=tuple(renamed.get(own, own) for own in axis.labels)
        )
