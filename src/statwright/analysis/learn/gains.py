"""The gains table: what the rows with the highest predictions hold, a tenth at a time."""

from collections.abc import Sequence
from math import nan

import numpy as np

from statwright.core import cells, words
from statwright.core.blocks import Grid
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.rows import Record
from statwright.numerics.arrays import Floats, sums_by_code

_GROUPS = 10


def gains_records(actual: Floats, predicted: Floats, weights: Floats) -> list[Record]:
    """``actual`` holds numbers, or 1 for an event. Tied rows count evenly on both sides of a cut.

    Lift and the share captured are undefined for a number that can be negative.
    """
    distinct, places = np.unique(-predicted, return_inverse=True)
    sums = sums_by_code(places, len(distinct), [weights, weights * predicted, weights * actual])
    running = np.pad(np.cumsum(sums, axis=1), ((0, 0), (1, 0)))
    marks = np.linspace(0, running[0, -1], _GROUPS + 1)
    size, expected, seen = (np.interp(marks, running[0], row) for row in running)
    total = seen[-1] if actual.min() >= 0 and seen[-1] > 0 else nan
    return [
        {
            "group": at,
            "share": at / _GROUPS,
            "predicted": (expected[at] - expected[at - 1]) / size[1],
            "actual": (seen[at] - seen[at - 1]) / size[1],
            "lift": _GROUPS * (seen[at] - seen[at - 1]) / total,
            "captured": seen[at] / total,
            "cumulative_lift": _GROUPS * seen[at] / total / at,
        }
        for at in range(1, _GROUPS + 1)
    ]


def _whole(target: str, event: str | None) -> str:
    return f"all {target}" if event is None else f"the cases of {words.quoted(event)}"


def gains_grid(records: Sequence[Record], target: str, event: str | None) -> Grid:
    mean, adds_up = cells.share if event else cells.number, not np.isnan(records[0]["lift"])
    rows = tuple(
        (
            cells.count(row["group"]),
            mean(row["predicted"]),
            mean(row["actual"]),
            *((cells.fixed(row["lift"]), cells.share(row["captured"])) if adds_up else ()),
        )
        for row in records
    )
    headers = ("tenth", "predicted", "actual", *("lift", "captured so far") * adds_up)
    note = "Held-out rows, from the highest predictions down."
    if adds_up:
        tenth, half = (words.percent(records[at]["captured"], 0) for at in (0, 4))
        note += f" The first tenth holds {tenth} of {_whole(target, event)}, and five hold {half}."
    return Grid(headers, rows, title="Gains", note=note)


def gains_charts(records: Sequence[Record], target: str, event: str | None) -> list[Chart]:
    if np.isnan(records[0]["captured"]):
        return []
    x, y = ([0.0, *(row[field] for row in records)] for field in ("share", "captured"))
    layers = Layer("line", (0, 1), (0, 1), tone="muted", dashed=True), Layer("line", x, y)
    across = Axis("rows, from the highest predictions down", "percent", limits=(0, 1))
    up = Axis(f"share of {_whole(target, event)}", "percent", limits=(0, 1))
    caption = "Rows taken at random would follow the dashed line."
    return [Chart("Cumulative gains", across, up, layers, caption=caption)]
