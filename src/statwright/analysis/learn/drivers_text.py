"""A model's drivers as a sentence, a table and charts."""

from collections.abc import Sequence

import numpy as np

from statwright.analysis.learn.drivers import Driver
from statwright.charting.common import axis_of
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid, Section
from statwright.core.charts import Axis, Chart, Layer
from statwright.table.column import Column

_MOST_SAID, _MOST_DRAWN = 3, 4
_CLAUSES = {
    "rises": "rises with {}",
    "falls": "falls with {}",
    "bends": "is highest where {}",
    "differs": "is highest where {}",
    "mixed": "depends on {} in ways that other columns change",
    "calendar": "follows the season or weekday of {}",
}
_IN_GRID = {
    "rises": "rises",
    "falls": "falls",
    "bends": "not steady",
    "differs": "differs",
    "mixed": "mixed",
    "calendar": "by the calendar",
}


def _subject(target: Column, driver: Driver) -> str:
    if driver.outcome is None:
        return f"predicted {target.name}"
    return f"chance that {target.name} is {words.quoted(driver.outcome)}"


def _clauses(drivers: Sequence[Driver]) -> list[str]:
    """Drivers that act alike share one."""
    named: dict[str, list[str]] = {}
    for one in drivers:
        name, highest = one.column.name, words.shortened(one.labels[one.ends[1]])
        peak = {"bends": f" is near {highest}", "differs": f" is {highest}"}
        named.setdefault(_CLAUSES[one.direction], []).append(name + peak.get(one.direction, ""))
    return [clause.format(words.listing(names)) for clause, names in named.items()]


def drivers_sentence(target: Column, drivers: Sequence[Driver]) -> str:
    """Of the clear ones, or else of the first."""
    if not (said := [one for one in drivers if one.is_clear][:_MOST_SAID] or drivers[:1]):
        return ""
    if len({one.outcome for one in said}) > 1:
        return f"The model leans most on {words.listing(one.column.name for one in said)}."
    *first, last = _clauses(said)
    joined = f"{', '.join(first)}, and {last}" if first else last
    return f"The {_subject(target, said[0])} {joined}."


def drivers_section(target: Column, drivers: Sequence[Driver]) -> Section:
    several = len({one.outcome for one in drivers}) > 1
    total = sum(one.importance["estimate"] for one in drivers)
    shares = [one.importance["estimate"] / total for one in drivers]
    rows = tuple(
        (
            one.column.name,
            *([str(one.outcome)] if several else []),
            _IN_GRID[one.direction],
            *_ends(one),
            cells.percent(share, 0),
            cells.of(one.is_clear),
        )
        for one, share in zip(drivers, shares, strict=True)
    )
    headers = ("driver", *["class"] * several, "direction", "from", "to", "weight", "clear")
    subject = "chance of that class" if several else _subject(target, drivers[0])
    note = (
        f"The mean {subject} if all rows had that value, with their other columns as they are. "
        "Weight is the driver's share of the importance of these. It shows what the model leans "
        "on, which need not be a cause."
    )
    if any(one.direction == "mixed" for one in drivers):
        note += " A mixed direction depends on the other columns."
    grid = Grid(headers, rows, bars=tuple(shares), note=note, caption=f"Drivers of {target.name}")
    drawn = [one for one in drivers if one.direction not in ("mixed", "calendar")][:_MOST_DRAWN]
    charts: tuple[Block, ...] = tuple(Section("", (_chart(target, one),), "card") for one in drawn)
    gallery = Section("", charts, "gallery", page_only=True)
    return Section("Drivers", (grid, gallery) if charts else (grid,))


def _ends(driver: Driver) -> list[cells.Cell]:
    if driver.direction in ("mixed", "calendar"):
        return [words.UNDEFINED] * 2
    spread = float(np.ptp(driver.predicted))
    figures = [
        cells.number(value, 3, spread=spread) if driver.outcome is None else cells.share(value)
        for value in driver.predicted.tolist()
    ]
    labels = [words.shortened(label, 24) for label in driver.labels]
    pattern = "{} for {}" if driver.column.is_labelled else "{} at {}"
    return [
        cells.joined(
            "{} if {}" if np.isnan(driver.values[at]) else pattern, figures[at], labels[at]
        )
        for at in driver.ends
    ]


def _chart(target: Column, driver: Driver) -> Chart:
    name, is_chance = driver.column.name, driver.outcome is not None
    title = f"chance of {words.shortened(str(driver.outcome), 24)}" if is_chance else target.heading
    outcome = Axis(title, "percent" if is_chance else "linear", zero=is_chance)
    caption = f"The mean {_subject(target, driver)} if all rows had each value of {name}."
    if driver.column.is_labelled or driver.direction == "differs":
        labels = tuple(driver.labels)
        marks = Layer("bar" if is_chance else "point", driver.predicted, labels, opacity=1)
        up = Axis(name, labels=tuple(dict.fromkeys(labels)))
        return Chart(f"Prediction by {name}", outcome, up, (marks,), caption=caption)
    known = ~np.isnan(driver.values)
    x, y = driver.values[known], driver.predicted[known]
    layers = Layer("line", x, y), Layer("point", x, y, opacity=1)
    return Chart(f"Prediction by {name}", axis_of(driver.column), outcome, layers, caption=caption)
