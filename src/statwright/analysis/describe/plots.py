"""Which chart suits the columns, and what each kind of chart needs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Literal

from statwright.analysis.describe import correlation
from statwright.analysis.describe.pairwise import Method, PairTable, numeric, pairs_among
from statwright.charting import distribution, histogram, labels, pairs
from statwright.charting.common import MOST_COLOURS, Drawing, tallies
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.result import Result
from statwright.core.rows import Row
from statwright.core.spelling import option
from statwright.methods.grouping import Grouping
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

Kind = Literal[
    "histogram", "density", "ecdf", "box", "dot", "bar", "pareto",
    "pie", "line", "scatter", "pairs", "qq", "heatmap",
]  # fmt: skip
_MOST_PAIRED = 8


class PlotResult(Result):
    """A chart of all pairs has ``n_rows``, and any other has ``n`` and ``n_dropped``."""

    n_rows: int


@dataclass(frozen=True)
class Style:
    """The options that each apply to some kinds only."""

    bins: histogram.BinRule = None
    density: bool = False
    bandwidth: float | None = None
    whiskers: Sequence[float] | None = None
    statistic: labels.Statistic | None = None
    fit: bool = True
    method: Method = "pearson"


_APPLIES_TO: dict[str, tuple[Kind, ...]] = {
    "bins": ("histogram",),
    "density": ("histogram",),
    "bandwidth": ("density",),
    "whiskers": ("box",),
    "statistic": ("bar", "dot", "pareto", "pie"),
    "fit": ("scatter",),
    "method": ("heatmap",),
}


@dataclass(frozen=True)
class _Plotting:
    """``grouping`` holds the table."""

    grouping: Grouping
    names: Sequence[str]
    kind: Kind
    style: Style

    @property
    def by(self) -> str | None:
        return self.grouping.name

    @property
    def spelled(self) -> str:
        return option("kind", self.kind)

    def expect(self, fewest: int, most: int, what: str) -> None:
        if not fewest <= len(self.names) <= most:
            given = words.counted(len(self.names), "column")
            raise StatwrightError(f"{self.spelled} takes {what}, but it was given {given}.")

    def ungrouped(self) -> None:
        if self.by is not None:
            raise StatwrightError(f"{self.spelled} draws no groups. Leave out {option('by')}.")

    def numeric(self, fewest: int, most: int, what: str) -> Table:
        """The table with the columns as numbers, if there are as many as the chart takes."""
        self.expect(fewest, most, what)
        for finding in self.grouping.table.findings_on(self.names):
            if finding.code == "ambiguous_dates":
                raise StatwrightError(finding.message)
        return numeric(self.grouping.table, self.names, f"draw {self.spelled}")

    def usable(self, table: Table) -> RowsUsed:
        names = [*self.names, *self.grouping.names]
        used = RowsUsed.of(table, names)
        if not used.n:
            raise StatwrightError(f"Nothing to draw: no row has {words.listing(names)}.")
        return used


Drawn = tuple[Drawing, RowsUsed | None]


def draw(
    table: Table, named: Sequence[str], kind: Kind | None, by: Sequence[str], style: Style
) -> tuple[PlotResult, list[str]]:
    """The chart as a result, and the columns that it used."""
    if len({*named, *by}) < len(named) + len(by):
        raise StatwrightError("A column is named twice. Name different columns to draw.")
    names = list(named)
    chosen = [f.name for f in fields(style) if getattr(style, f.name) != f.default]
    kind = kind or _suited(table, names, chosen)
    for name in chosen:
        if kind not in _APPLIES_TO[name]:
            kinds = f"{option('kind')} {words.listing(_APPLIES_TO[name], last='or')}"
            raise StatwrightError(f"{option(name)} is for {kinds}, and this chart is {kind}.")
    if not names and kind in ("pairs", "heatmap"):
        names = [name for name in table.names("number") if name not in by]
    if len(names) == 2 and not by and kind in ("histogram", "density", "ecdf", "box", "qq"):
        measured, label = sorted(names, key=lambda name: not _is_measured(table, name))
        if not _is_measured(table, label):
            names, by = [measured], [label]
    request = _Plotting(Grouping.of(table, by), names, kind, style)
    drawing, used = _builder(request)(request)

    def grouped(row: Row) -> Row:
        return {**request.grouping.fields(row["group"]), **row} if "group" in row else row

    result = PlotResult(
        method=kind,
        title=drawing.figure.title,
        conclusion=drawing.figure.caption,
        values=used.values if used else {"n_rows": table.n},
        tables={name: list(map(grouped, rows)) for name, rows in drawing.tables.items()},
        findings=used.findings if used else (),
        body=[drawing.figure],
        notes=drawing.notes,
    )
    return result, [*names, *by]


def _is_measured(table: Table, name: str) -> bool:
    return table.column(name).type in ("number", "date")


def _suited(table: Table, names: list[str], options: list[str]) -> Kind:
    if options:
        return _APPLIES_TO[options[0]][0]
    measured = sum(_is_measured(table, name) for name in names)
    if len(names) == 1:
        return "histogram" if measured else "bar"
    if len(names) != 2:
        return "pairs" if 0 < len(names) <= _MOST_PAIRED else "heatmap"
    if measured == 2:
        return "line" if table.column(names[0]).type == "date" else "scatter"
    return "box" if measured else "bar"


def _builder(request: _Plotting) -> Callable[[_Plotting], Drawn]:
    kind, names = request.kind, request.names
    one_number = len(names) == 1 and _is_measured(request.grouping.table, names[0])
    if kind in ("bar", "pareto", "pie") or (kind == "dot" and not one_number):
        return _amounts
    special = {"line": _line, "scatter": _scatter, "pairs": _pairs, "heatmap": _heat_map}
    return special.get(kind, _distribution)


def _distribution(request: _Plotting) -> Drawn:
    table = request.numeric(1, 1, f"one number column, with any groups in {option('by')}")
    used, column, style = request.usable(table), table.column(request.names[0]), request.style
    most = distribution.MOST_BOXES if request.kind == "box" else MOST_COLOURS
    groups = tallies(table, column.name, request.by, most)
    builders: dict[Kind, Callable[[], Drawing]] = {
        "histogram": lambda: histogram.histogram(column, groups, style.bins, density=style.density),
        "dot": lambda: histogram.dots(column, groups),
        "density": lambda: distribution.density(column, groups, style.bandwidth),
        "ecdf": lambda: distribution.ecdf(column, groups),
        "box": lambda: distribution.box(column, groups, style.whiskers),
        "qq": lambda: distribution.qq(column, groups),
    }
    return builders[request.kind](), used


def _amounts(request: _Plotting) -> Drawn:
    request.expect(1, 2, "a column of labels, and perhaps a number column")
    kind, table = request.kind, request.grouping.table
    label, *rest = sorted(request.names, key=lambda name: table.column(name).type == "number")
    table = table.as_labels(label)
    if rest and kind == "bar" and request.by is None and not _is_measured(table, rest[0]):
        table = table.as_labels(*rest)
        used = request.usable(table)
        return labels.shares_within(table, rest[0], label), used
    table = table.as_numbers(*rest, purpose=f"draw {request.spelled}")
    used = request.usable(table)
    amounts = labels.Amounts.of(
        table,
        label,
        number=rest[0] if rest else None,
        statistic=request.style.statistic or ("mean" if kind in ("bar", "dot") else "sum"),
        by=request.by,
        most=labels.MOST_SLICES if kind == "pie" else labels.MOST_BARS,
    )
    if kind == "pareto":
        request.ungrouped()
        return labels.pareto(amounts), used
    if kind == "pie":
        return labels.pie(amounts), used
    return labels.bars(amounts, as_dots=kind == "dot"), used


def _line(request: _Plotting) -> Drawn:
    table = request.numeric(1, 2, "x and y, or one number column to draw along the rows")
    *x, y = request.names
    if not x and table.counts_in is not None:
        raise StatwrightError("A table of counts has no row order. Name a column for x.")
    used = request.usable(table)
    return pairs.line(table, x[0] if x else None, y, request.by), used


def _scatter(request: _Plotting) -> Drawn:
    table, (x, y) = request.numeric(2, 2, "two number columns"), request.names
    used = request.usable(table)
    return pairs.scatter(table, x, y, request.by, fit=request.style.fit), used


def _pairs(request: _Plotting) -> Drawn:
    table = request.numeric(2, _MOST_PAIRED, f"2 to {_MOST_PAIRED} number columns")
    if empty := [name for name in request.names if not table.tally(name).n]:
        raise StatwrightError(f"Nothing to draw: no row has {empty[0]}. Name the other columns.")
    return pairs.pair_plot(table, request.names, request.by), None


def _heat_map(request: _Plotting) -> Drawn:
    request.ungrouped()
    most = correlation.MOST_MAPPED
    table = request.numeric(2, most, f"2 to {most} number columns")
    found = PairTable.of(table, pairs_among(table, request.names), request.style.method)
    chart = correlation.matrix_chart(found, correlation.overview(found))
    notes = tuple(finding.message for finding in correlation.pair_findings(found))
    return Drawing(chart, {"pairs": found.records}, notes), None
