"""How long rows last, as both reports first say it."""

import numpy as np

from statwright.core import words
from statwright.methods.survival import display
from statwright.methods.survival.curves import Curves
from statwright.reports.profile_text import with_unit


def survival_of(curves: Curves) -> str:
    """Of the one curve of all the rows."""
    curve, own = curves.groups[0], curves.follow_up
    share, event = words.percent(curve.n_events / curve.n, 0), f"{own.status} = {own.event}"
    said = f"{curve.n_events:,} of {curve.n:,} rows ({share}) end in the event, {event}. "
    if own.start:
        spells = f"{curve.n:,} rows from {own.start} to {own.duration}"
        said = f"Of {spells}, {curve.n_events:,} end in the event, {event}. "
    known = [row for row in curve.at if not np.isnan(row["survival"])]
    if np.isnan(curve.median[0]) and known:
        time, left = with_unit(curves.column, known[-1]["time"]), known[-1]["survival"]
        reached = f"When {own.duration} reaches {time}"
        said += f"{reached}, an estimated {words.percent(left, 0)} are still free of it."
    else:
        said += display.medians(curves)
    return said + f" That estimate is weighted by {curves.roles.weights}." * bool(
        curves.roles.weights
    )
