"""Which chart suits the columns, and what each kind of chart needs."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from math import log10, nan
from typing import Literal

from statwright.analysis.describe import correlation
from statwright.analysis.describe.pairwise import Method, PairTable, numeric, pairs_among
from statwright.analysis.describe.plot_logs import Logarithms
from statwright.analysis.describe.plot_means import IntervalPlan, means_in
from statwright.charting import distribution, histogram, labels, lines, pairs
from statwright.charting.common import MOST_COLOURS, Drawing, tallies
from statwright.charting.framing import Side
from statwright.charting.means import line_with_intervals, tallies_of, with_intervals, with_points
from statwright.charting.panels import in_panels
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.result import Result
from statwright.core.rows import Row
from statwright.core.spelling import option
from statwright.methods.grouping import Grouping
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.table.table import Table
from statwright.table.usage import RowsUsed, require_clear_dates

Kind = Literal[
    "histogram", "density", "ecdf", "box", "dot", "bar", "pareto",
    "pie", "line", "scatter", "pairs", "qq", "heatmap",
]  # fmt: skip
_AMOUNTS: tuple[Kind, ...] = ("bar", "dot", "pareto", "pie")
_MOST_PAIRED = 8


class PlotResult(Result):
    """A chart of all pairs has ``n_rows``, and any other has ``n`` and ``n_dropped``."""

    n_events: int


@frozen
class Style:
    """The options that each apply to some kinds only."""

    bins: histogram.BinRule = None
    density: bool = False
    bandwidth: float | None = None
    whiskers: Sequence[float] | None = None
    statistic: labels.Statistic | None = None
    fit: bool = True
    method: Method = "pearson"
    points: bool = False
    intervals: bool = True

    @property
    def chosen(self) -> list[str]:
        return [f.name for f in fields(self) if getattr(self, f.name) != f.default]


@frozen
class PlotLayout:
    """The options that apply to most kinds. Colours that ``may_blend`` cannot be read in grey."""

    panels: str | None = None
    log: Sequence[Side] = ()
    level: float = 0.95
    may_blend: bool = True


_APPLIES_TO: dict[str, tuple[Kind, ...]] = {
    "bins": ("histogram",),
    "density": ("histogram",),
    "bandwidth": ("density",),
    "whiskers": ("box",),
    "statistic": (*_AMOUNTS, "line"),
    "fit": ("scatter",),
    "method": ("heatmap",),
    "points": ("dot", "bar", "box"),
    "intervals": ("bar", "dot", "line"),
}
_WITHOUT_PANELS = ("pareto", "pie", "pairs", "heatmap")
_FROM_LOGARITHMS = ("histogram", "density", "dot", "scatter")
_OF_ALL_PAIRS = {"pairs": _MOST_PAIRED, "heatmap": correlation.MOST_MAPPED}


def draw(
    table: Table,
    named: Sequence[str],
    kind: Kind | None,
    by: Sequence[str],
    style: Style,
    layout: PlotLayout,
) -> tuple[PlotResult, list[str]]:
    """The chart as a result, and the columns that it used."""
    panels = [layout.panels] if layout.panels else []
    if len({*named, *by, *panels}) < len(named) + len(by) + len(panels):
        raise StatwrightError("A column is named twice. Name different columns to draw.")
    names = list(named)
    kind = kind or _suited(table, names, style.chosen)
    for name in style.chosen:
        if kind not in _APPLIES_TO[name]:
            kinds = f"{option('kind')} {words.listing(_APPLIES_TO[name], last='or')}"
            raise StatwrightError(f"{option(name)} is for {kinds}, and this chart is {kind}.")
    if not names and kind in _OF_ALL_PAIRS:
        names = [name for name in table.names("number") if name not in by]
    if len(names) == 2 and not by and kind in ("histogram", "density", "ecdf", "box", "qq"):
        measured, label = sorted(names, key=lambda name: not _is_measured(table, name))
        if not _is_measured(table, label):
            names, by = [measured], [label]
    if by and kind in ("pareto", "heatmap"):
        raise StatwrightError(f"{option('kind', kind)} draws no groups. Leave out {option('by')}.")
    if panels and (kind in _WITHOUT_PANELS or (kind == "line" and len(names) == 1)):
        raise StatwrightError(f"This chart has no panels. Leave out {option('panels')}.")
    grouping, columns = Grouping.of(table.as_labels(*panels), by), [*names, *by, *panels]
    one_number = len(names) == 1 and _is_measured(table, names[0])
    of_labels = kind in _AMOUNTS and not (kind == "dot" and one_number)
    _require_columns(kind, len(names), of_labels=of_labels)
    if of_labels:
        names.sort(key=lambda name: table.column(name).type == "number")
    typed = (_as_amounts if of_labels else _as_numbers)(grouping, names, kind)
    used = None if kind in _OF_ALL_PAIRS else RowsUsed.of(typed, columns)
    if used and not used.n:
        raise StatwrightError(f"Nothing to draw: no row has {words.listing(columns)}.")
    drawing = _laid_out(typed, names, kind, grouping.name, style, layout, of_labels=of_labels)

    def grouped(row: Row) -> Row:
        return {**grouping.fields(row["group"]), **row} if "group" in row else row

    has_intervals = any("conf_low" in rows[0] for rows in drawing.tables.values() if rows)
    result = PlotResult(
        method=kind,
        title=drawing.figure.title,
        conclusion=drawing.figure.caption,
        values=(used.values if used else {"n_rows": table.n})
        | ({"level": layout.level} if has_intervals else {}),
        tables={name: list(map(grouped, rows)) for name, rows in drawing.tables.items()},
        findings=used.findings if used else (),
        body=[drawing.figure],
        notes=drawing.notes,
    )
    return result, columns


def _laid_out(
    table: Table,
    names: list[str],
    kind: Kind,
    by: str | None,
    style: Style,
    layout: PlotLayout,
    *,
    of_labels: bool,
) -> Drawing:
    sides: tuple[Side, Side] = ("x", "y")
    is_worked_in_logs = kind in _FROM_LOGARITHMS and not of_labels
    along = {
        s: n for s, n in zip(sides, names, strict=False) if is_worked_in_logs and s in layout.log
    }
    logs = Logarithms.of(table, along)
    table, names = logs.table, logs.names(names)
    if along and isinstance(style.bins, Sequence) and not isinstance(style.bins, str):
        style = replace(style, bins=[log10(edge) if edge > 0 else nan for edge in style.bins])
    if kind == "histogram" and layout.panels and not isinstance(style.bins, tuple | list):
        bins = histogram.choose_bins(table.column(names[0]), table.tally(names[0]), style.bins)
        style = replace(style, bins=bins)
    means = (
        means_in(table, names, kind, by, style.statistic) if of_labels or kind == "line" else None
    )
    if style.points and not means and kind != "box":
        raise StatwrightError(
            f"{option('points')} shows the rows behind means or boxes. Name a column of labels "
            "and a number column."
        )
    plan = (
        IntervalPlan.of(table, means, layout.panels)
        if means and style.intervals
        else IntervalPlan()
    )

    def one(own: Table) -> Drawing:
        if of_labels:
            drawing = _of_labels(own, names, kind, by, style)
        else:
            drawing = _of_numbers(own, names, kind, by, style, layout)
        if means and plan.can_be_drawn:
            add = line_with_intervals if kind == "line" else with_intervals
            drawing = add(drawing, own, plan.applied(own, means, layout.level), layout.level)
        if means and style.points:
            drawing = with_points(drawing, tallies_of(own, means, drawing.figure))
        return drawing

    drawing = in_panels(table, names, by, layout.panels, one) if layout.panels else one(table)
    return logs.in_own_units(replace(drawing, notes=(*drawing.notes, *filter(None, [plan.note]))))


def _is_measured(table: Table, name: str) -> bool:
    return table.column(name).type in ("number", "date")


def _suited(table: Table, names: list[str], options: list[str]) -> Kind:
    measured = sum(_is_measured(table, name) for name in names)
    is_in_time = len(names) == measured == 2 and table.column(names[0]).type == "date"
    if is_in_time and all("line" in _APPLIES_TO[name] for name in options):
        return "line"
    if options:
        return _APPLIES_TO[options[0]][0]
    if len(names) == 1:
        return "histogram" if measured else "bar"
    if len(names) != 2:
        return "pairs" if 0 < len(names) <= _MOST_PAIRED else "heatmap"
    if measured == 2:
        return "scatter"
    return "box" if measured else "bar"


def _require_columns(kind: Kind, count: int, *, of_labels: bool) -> None:
    takes = {
        "line": (1, 2, "x and y, or one number column to draw along the rows"),
        "scatter": (2, 2, "two number columns"),
        **{name: (2, n, f"2 to {n} number columns") for name, n in _OF_ALL_PAIRS.items()},
    }
    usual = 1, 1, f"one number column, with any groups in {option('by')}"
    if of_labels:
        usual = 1, 2, "a column of labels, and perhaps a number column"
    fewest, most, what = takes.get(kind, usual)
    if not fewest <= count <= most:
        given = words.counted(count, "column")
        raise StatwrightError(f"{option('kind', kind)} takes {what}, but it was given {given}.")


def _as_numbers(grouping: Grouping, names: Sequence[str], kind: Kind) -> Table:
    require_clear_dates(grouping.table, names)
    return numeric(grouping.table, names, f"draw {option('kind', kind)}")


def _as_amounts(grouping: Grouping, names: Sequence[str], kind: Kind) -> Table:
    """Labels, and then any number. Bars with no groups may have labels there too, as shares."""
    table, rest = grouping.table.as_labels(names[0]), names[1:]
    if rest and kind == "bar" and not grouping.names and not _is_measured(table, rest[0]):
        return table.as_labels(*rest)
    return table.as_numbers(*rest, purpose=f"draw {option('kind', kind)}")


def _of_labels(table: Table, names: list[str], kind: Kind, by: str | None, style: Style) -> Drawing:
    label, other = names[0], names[1] if names[1:] else None
    if other and table.column(other).is_labelled:
        return labels.shares_within(table, other, label)
    statistic = style.statistic or ("mean" if kind in ("bar", "dot") else "sum")
    most = labels.MOST_SLICES if kind == "pie" else labels.MOST_BARS
    amounts = labels.Amounts.of(table, label, number=other, statistic=statistic, by=by, most=most)
    if kind == "pareto":
        return labels.pareto(amounts)
    return labels.pie(amounts) if kind == "pie" else labels.bars(amounts, as_dots=kind == "dot")


def _of_numbers(
    table: Table, names: list[str], kind: Kind, by: str | None, style: Style, layout: PlotLayout
) -> Drawing:
    match kind, names:
        case "line", [y] if table.counts_in is not None:
            raise StatwrightError("A table of counts has no row order. Name a column for x.")
        case "line", [*along, y]:
            return lines.line(table, along[0] if along else None, y, by, style.statistic or "mean")
        case "scatter", [x, y]:
            # If one panel has too many rows for points, all are counted on grids.
            largest = table.tally(layout.panels).commonest.count if layout.panels else 0
            most = pairs.MOST_POINTS * (largest <= pairs.MOST_POINTS)
            return pairs.scatter(table, x, y, by, fit=style.fit, most_points=most)
        case "pairs", _:
            return pairs.pair_plot(table, names, by)
        case "heatmap", _:
            plain = replace(table, structure=table.structure.as_plain_rows())
            found = PairTable.of(plain, pairs_among(table, names), style.method, 0.95, DEFAULT_SEED)
            chart = correlation.matrix_chart(found, correlation.overview(found))
            notes = tuple(finding.message for finding in correlation.pair_findings(found))
            return Drawing(chart, {"pairs": found.records}, notes)
    most = distribution.MOST_BOXES if kind == "box" else MOST_COLOURS
    column, groups = table.column(names[0]), tallies(table, names[0], by, most)
    builders: dict[Kind, Callable[[], Drawing]] = {
        "histogram": lambda: histogram.histogram(
            column, groups, style.bins, density=style.density, overlaid=layout.may_blend
        ),
        "dot": lambda: histogram.dots(column, groups),
        "density": lambda: distribution.density(column, groups, style.bandwidth),
        "ecdf": lambda: distribution.ecdf(column, groups),
        "box": lambda: distribution.box(column, groups, style.whiskers),
        "qq": lambda: distribution.qq(column, groups),
    }
    drawing = builders[kind]()
    if style.points:
        return with_points(
            drawing, {("", label or " "): own for label, own in groups.parts.items()}
        )
    return drawing
