"""The layers that draw a series."""

from collections.abc import Iterator, Sequence

import numpy as np

from statwright.core.charts import Layer, Tone
from statwright.methods.series import text
from statwright.methods.series.series import TimeSeries
from statwright.numerics.arrays import Floats, Ints

_MOST_DRAWN, _MOST_MARKED = 1500, 60


def visible_places(values: Floats, most: int = _MOST_DRAWN) -> Ints:
    """From the first value to the last. Of a long series, each stretch's lowest and highest."""
    known = np.flatnonzero(~np.isnan(values))
    if len(known) <= most:
        return np.arange(known[0], known[-1] + 1) if len(known) else known
    stretches = np.array_split(known, most // 2)
    return np.unique(
        [own[pick(values[own])] for own in stretches for pick in (np.argmin, np.argmax)]
    )


def line_of(series: TimeSeries, values: Floats) -> Iterator[Layer]:
    """A line that breaks at gaps, with a point for each period if they are few or stand alone."""
    drawn = visible_places(values)
    yield Layer("line", series.schedule.positions[drawn], values[drawn])
    known = np.pad(~np.isnan(values), 1)
    marked = known[1:-1] & ((len(drawn) <= _MOST_MARKED) | ~(known[:-2] | known[2:]))
    if marked.any():
        yield marks_at(series, values, np.flatnonzero(marked)[:_MOST_DRAWN].tolist(), "main")


def marks_at(
    series: TimeSeries, values: Floats, places: Sequence[int], tone: Tone, remark: str = ""
) -> Layer:
    schedule, at = series.schedule, list(places)
    tips = [f"{schedule.label(one)}: {text.amount(series, values[one])}" for one in at]
    tips = [f"{tip} ({remark})" if remark else tip for tip in tips]
    return Layer("point", schedule.positions[at], values[at], text=tips, tone=tone, opacity=1)
