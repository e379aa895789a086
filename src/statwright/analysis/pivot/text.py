"""A pivot table in words."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from statwright.analysis.pivot.facts import PivotTable
from statwright.core import cells, words
from statwright.core.findings import Finding
from statwright.core.spelling import option
from statwright.methods.series.series import NO_GROUP
from statwright.numerics.arrays import Floats
from statwright.table.table import Table


def subject(pivot: PivotTable) -> str:
    measure, statistic = pivot.measure, pivot.statistic
    name = f"{measure.name} = {measure.event}" if measure.event else measure.name
    if statistic == "quantile":
        return f"The {words.level_of(pivot.request.quantile or 0)} quantile of {name}"
    if measure.per:
        return f"The ratio of {name or 'rows'} to {measure.per}"
    if measure.is_share:
        return f"The share with {name}"
    if statistic == "count" or measure.event:
        return "The number of rows" + (f" with {name}" if name else "")
    called = {
        "sum": "total of",
        "distinct": "number of distinct values of",
        "min": "lowest",
        "max": "highest",
    }
    return f"The {called.get(statistic, statistic)} {name}"


def format_of_cells(table: Table, pivot: PivotTable) -> Callable[[float], cells.Number]:
    """All cells have one precision, so that they can be read against each other."""
    measure, known = pivot.measure, np.abs(pivot.figures[np.isfinite(pivot.figures)])
    is_amount = measure.name and pivot.statistic not in ("count", "distinct") and not measure.per
    if measure.is_share:
        return cells.share
    if is_amount and table.column(str(measure.name)).is_duration:
        return partial(cells.duration, decimals=0)
    usual = float(np.median(known[known > 0])) if known.any() else 1.0
    if not 1e-4 < usual < 1e15:
        return cells.number
    decimals = max(0, 3 - int(np.floor(np.log10(usual))))
    exact = (n for n in range(decimals) if np.allclose(known, known.round(n), rtol=1e-12, atol=0))
    return partial(cells.fixed, decimals=next(exact, decimals))


def conclusion(
    pivot: PivotTable, views: dict[str, Floats], format_of: Callable[[float], cells.Number]
) -> Iterator[str]:
    weighted = f", weighted by {pivot.measure.weights}," if _is_weighted(pivot) else ""
    across = pivot.time_runs_across
    at_row, at_column, when = -1, -1, ""
    if pivot.has_no_total_over_time:
        times = pivot.column_labels if across else pivot.row_labels
        last = max(at for at, own in enumerate(times) if NO_GROUP not in own)
        at_row, at_column, when = *((-1, last) if across else (last, -1)), f" in {times[last][0]}"
    yield f"{subject(pivot)}{weighted} is {format_of(pivot.figures[at_row, at_column])}{when}."
    sides = (
        (pivot.request.rows, pivot.row_labels, np.s_[:-1, at_column], not across),
        (pivot.request.columns, pivot.column_labels, np.s_[at_row, :-1], across),
    )
    for names, labels, margin, may_be_time in sides:
        is_named = [NO_GROUP not in own for own in labels]
        figures, growth = np.where(is_named, pivot.figures[margin], np.nan), views["growth"][margin]
        if pivot.periods and may_be_time:
            for at in np.flatnonzero(~np.isnan(growth))[-1:]:
                size, way = words.percent(abs(growth[at])), "lower" if growth[at] < 0 else "higher"
                change = f"{size} {way} than" if growth[at] else "the same as"
                now, before = labels[at][0], pivot.periods.before(labels[at][0])
                how = ", like for like" * (now in pivot.matched.growth)
                figure = "" if when == f" in {now}" else f" {format_of(figures[at])},"
                yield f"In {now} it was{figure} {change} in {before}{how}."
        elif _differ(figures[~np.isnan(figures)]):
            ends = []
            for end in (np.nanmax(figures), np.nanmin(figures)):
                tied = np.flatnonzero(figures == end)
                share = f", {words.percent(views['share'][margin][tied[0]])}" * pivot.has_shares
                column, each = (
                    None if names[1:] else names[0],
                    (" / ".join(labels[at]) for at in tied),
                )
                named = words.listing((words.level_named(column, one, one) for one in each), most=2)
                ends.append(f"{named} ({format_of(end)}{share})")
            by = words.listing(names)
            yield f"By {by}, it is highest for {ends[0]} and lowest for {ends[1]}."


def _differ(figures: Floats) -> bool:
    """By more than the rounding of their sums."""
    return len(figures) > 1 and bool(np.ptp(figures) > 1e-13 * np.abs(figures).max())


def _is_weighted(pivot: PivotTable) -> bool:
    return bool(pivot.measure.weights) and pivot.statistic in ("sum", "mean", "count")


def partial_findings(pivot: PivotTable) -> Iterator[Finding]:
    if pivot.periods and pivot.periods.part:
        names = pivot.request.columns if pivot.time_runs_across else pivot.request.rows
        message = (
            f"{pivot.periods.why} Such a period has no growth here, and its figure should not be "
            "set beside a whole one. The verb trend compares like with like."
        )
        yield Finding("partial_period", "caution", message, tuple(names))
    if (matched := pivot.matched).uneven:
        message = (
            f"{words.listing(matched.uneven, most=4)} "
            f"{words.agree(len(matched.uneven), 'lacks', 'lack')} values in some periods, and so "
            f"do the figures. Growth is like for like: a {' / '.join(matched.within)} counts only "
            "where it has a value in both periods."
        )
        yield Finding("unequal_periods", "caution", message, matched.within, len(matched.uneven))


def notes(pivot: PivotTable) -> Iterator[str]:
    if pivot.statistic not in ("sum", "count") or not pivot.measure.adds_up:
        yield "The figures for all are worked out from the rows, and not from the cells."
    if pivot.has_no_total_over_time:
        yield f"{pivot.measure.name} seems to be a stock, so it is not added up over time."
    is_guessed = pivot.request.statistic is None and not (pivot.measure.event or pivot.doubts)
    if is_guessed and pivot.statistic == "mean":
        adding = option("statistic", "sum")
        yield f"{pivot.measure.name} seems to be a level or a stock. To add it up, give {adding}."
