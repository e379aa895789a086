"""Kaplan and Meier's curves, with Greenwood's errors. In R: ``survival::survfit``."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import inf, nan
from operator import add
from typing import Self

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.rows import Row
from statwright.core.spelling import option
from statwright.methods.survival.life_table import LifeTable, Lines, net_loss
from statwright.numerics.arrays import Floats, sums_by_code
from statwright.numerics.bins import round_ticks
from statwright.numerics.distributions import Estimate, Normal
from statwright.table.column import Column
from statwright.table.follow_up import FollowUp
from statwright.table.table import Table

_MOST_STEPS, _STEPS_IN_ALL, _TICKS = 500, 6000, 7
# The logarithm that stands for 0, and how near a half a curve must be to count as on it.
_NONE_LEFT, _NEAR = -1000.0, 1.5e-8
_COUNTED = "left", "events"


@dataclass(frozen=True)
class SurvivalCurve:
    """One group, which was watched until ``last``. An unreached ``median`` or limit is NaN.

    ``mean`` is the area under it up to the horizon. Its ``steps`` are all its times if it
    ``is_whole``, and else evenly many of them. It is read off ``at`` some times, and ``at_ticks``.
    One that ``falls_early`` reached 0 before its last cases had entered.
    """

    label: str
    code: int
    n: int
    n_events: int
    last: float
    median: tuple[float, float, float]
    mean: Estimate
    steps: Sequence[Row]
    is_whole: bool
    at: Sequence[Row]
    at_ticks: Sequence[Row]
    falls_early: bool


@dataclass(frozen=True)
class Curves:
    """The curve of each group of ``by`` that has complete rows."""

    follow_up: FollowUp
    column: Column
    by: str | None
    level: float
    horizon: float
    groups: Sequence[SurvivalCurve]
    life: LifeTable

    @property
    def n(self) -> int:
        return sum(curve.n for curve in self.groups)

    @property
    def n_events(self) -> int:
        return sum(curve.n_events for curve in self.groups)

    @classmethod
    def of(
        cls,
        table: Table,
        follow_up: FollowUp,
        by: str | None,
        level: float = 0.95,
        times: Sequence[float] = (),
        horizon: float | None = None,
    ) -> Self:
        """By default the ``horizon`` is as far as every curve is known, and ``times`` are round."""
        life = LifeTable.of(table, follow_up, by)
        n, entered, n_events = life.totals(lambda own: (own["left"], own["entered"], own["events"]))
        if not n_events.any():
            raise StatwrightError(
                f"No row that has {words.listing([*follow_up.columns, *filter(None, [by])])} ends "
                f"in the event, {follow_up.status} = {follow_up.event}."
            )
        estimated, reach = _estimated(life, n - entered), Normal().upper_quantile((1 - level) / 2)
        latest, emptied, *crossings = estimated.earliest(partial(_landmarks, reach))
        known = np.where(emptied < inf, inf, -latest)
        horizon = _horizon(horizon, known[n > 0].min(), -latest.min(), follow_up)
        means, errors = _restricted_means(estimated, horizon)
        ticks = round_ticks(0, -latest.min(), _TICKS).tolist() if latest.min() else [0.0]
        times = sorted(set(times)) or ticks[1:]
        read = _read_off(estimated, [*times, *ticks], known, reach)
        most = max(min(_MOST_STEPS, _STEPS_IN_ALL // int(np.count_nonzero(n))), 1)
        steps = _steps(estimated, np.array([n, n_events]), most, reach)
        labels, groups = table.column(by).levels if by else ("",), []
        for code in np.flatnonzero(n).tolist():
            ends = np.reshape([crossing[code] for crossing in crossings], (3, 2))
            curve = SurvivalCurve(
                labels[code],
                code,
                int(n[code]),
                int(n_events[code]),
                float(-latest[code]),
                (_middle(*ends[0]), _middle(*ends[1]), _middle(*ends[2])),
                Estimate(float(means[code]), float(errors[code])),
                steps[code],
                bool(n[code] <= most),
                read[code][: len(times)],
                read[code][len(times) :],
                bool(emptied[code] < -latest[code]),
            )
            groups.append(curve)
        return cls(follow_up, table.column(follow_up.duration), by, level, horizon, groups, life)


def _estimated(life: LifeTable, at_first: Floats) -> LifeTable:
    """With those "at_risk", the "survival", and the "variance" of its logarithm."""

    def hazards(lines: Lines) -> Lines:
        at_risk = at_first[lines["group"]] - lines["lost"] + net_loss(lines)[0]
        events, spared = lines["events"], at_risk - lines["events"]
        with np.errstate(all="ignore"):
            logs = np.where(spared > 0, np.log1p(-events / at_risk), _NONE_LEFT * (events > 0))
            greenwood = np.where(spared > 0, events / at_risk / spared, 0)
        return {"at_risk": at_risk, "log_step": logs, "greenwood": greenwood}

    life = life.with_running(net_loss, "lost").with_columns(hazards)
    life = life.with_running(lambda own: (own["log_step"], own["greenwood"]), "log", "variance")
    return life.with_columns(lambda own: {"survival": np.exp(own["log"])})


def _limits(survival: Floats, variance: Floats, reach: float) -> dict[str, Floats]:
    """On the log scale. A curve that has reached 0 has no interval."""
    error = np.where(survival > 0, np.sqrt(variance), nan)
    return {
        "survival": survival,
        "std_error": survival * error,
        "conf_low": survival * np.exp(-reach * error),
        "conf_high": np.minimum(survival * np.exp(reach * error), 1),
    }


def _landmarks(reach: float, lines: Lines) -> Iterator[Floats]:
    """Times whose least values are minus the last, that of reaching 0, and those around a half."""
    times, found = lines["time"], _limits(lines["survival"], lines["variance"], reach)
    yield -times
    yield np.where(lines["survival"] == 0, times, inf)
    for name in ("survival", "conf_low", "conf_high"):
        yield from (np.where(found[name] < 0.5 + side * _NEAR, times, inf) for side in (1, -1))


def _middle(reaches: float, passes: float) -> float:
    """A curve that rests on a half has its median in the middle of that stretch."""
    return nan if reaches == inf else float(reaches if passes == inf else (reaches + passes) / 2)


def _horizon(wanted: float | None, known: float, last: float, follow_up: FollowUp) -> float:
    if wanted is not None and wanted > known:
        raise StatwrightError(
            f"{option('horizon')} can be at most {words.as_written(known)}: past that "
            f"{follow_up.duration}, follow-up has ended and a curve is unknown."
        )
    return float(min(known, last)) if wanted is None else wanted


def _restricted_means(life: LifeTable, horizon: float) -> tuple[Floats, Floats]:
    """Each group's mean of the time or the horizon, whichever is less, and its standard error."""

    def ended(lines: Lines) -> list[Floats]:
        """The share that has the event at each time, times how far short of the horizon that is."""
        share = np.exp(lines["log"] - lines["log_step"]) * -np.expm1(lines["log_step"])
        return [share * np.maximum(horizon - lines["time"], 0)]

    (lost,) = life.totals(ended)

    def squares(lines: Lines) -> list[Floats]:
        rest = np.maximum(horizon - lines["time"], 0) * lines["survival"]
        return [(rest - (lost[lines["group"]] - lines["short"])) ** 2 * lines["greenwood"]]

    return horizon - lost, np.sqrt(life.with_running(ended, "short").totals(squares)[0])


def _read_off(life: LifeTable, times: list[float], known: Floats, reach: float) -> list[list[Row]]:
    """For each group, a row at each time. Past what is ``known``, it has no survival."""
    ordered, size = np.unique(times), life.size

    def sums(lines: Lines) -> Floats:
        first = lines["group"] * (len(ordered) + 1)
        cells = (
            first + np.searchsorted(ordered, lines["time"], side) for side in ("left", "right")
        )
        # Those who enter at 0 count as at risk at 0, as they would with no column of starts.
        lost = lines["left"] - lines["entered"] * (lines["time"] > 0)
        terms = [lines["log_step"], lines["greenwood"], lines["events"]], [lost]
        own = map(sums_by_code, cells, [size * (len(ordered) + 1)] * 2, terms)
        return np.vstack(list(own)).reshape(4, size, -1)

    *upto, lost = np.cumsum(life.parts.map(sums).reduce(add), axis=2)
    logs, variances, events = (own[:, :-1] for own in upto)
    found = _limits(np.where(ordered <= known[:, None], np.exp(logs), nan), variances, reach)
    counts = {"n_at_risk": lost[:, -1:] - lost[:, :-1], "n_events": events}
    columns = {name: own.astype(np.int64) for name, own in counts.items()} | found
    return [
        [
            {"time": time} | {name: own[group, at].item() for name, own in columns.items()}
            for time, at in zip(times, np.searchsorted(ordered, times), strict=True)
        ]
        for group in range(size)
    ]


def _steps(life: LifeTable, totals: Floats, most: int, reach: float) -> list[list[Row]]:
    """A line is kept when it brings its group's leavers, or its events, past a further share."""

    def kept(lines: Lines) -> list[tuple[int, Row]]:
        whole = np.maximum(totals[:, lines["group"]], 1)
        now, own = (np.array([lines[a], lines[b]]) for a, b in (("gone", "ended"), _COUNTED))
        passes = now * most // whole > (now - own) * most // whole
        at = np.flatnonzero(passes.any(axis=0) | ((own[1] > 0) & (now[1] == own[1])))
        counts = {"n_at_risk": lines["at_risk"], "n_events": own[1], "n_censored": own[0] - own[1]}
        columns = {"time": lines["time"][at]} | {
            k: v[at].astype(np.int64) for k, v in counts.items()
        }
        columns |= _limits(lines["survival"][at], lines["variance"][at], reach)
        rows = zip(*(values.tolist() for values in columns.values()), strict=True)
        records = (dict(zip(columns, row, strict=True)) for row in rows)
        return list(zip(lines["group"][at].tolist(), records, strict=True))

    counted = life.with_running(lambda own: (own[name] for name in _COUNTED), "gone", "ended")
    steps: list[list[Row]] = [[] for _ in range(life.size)]
    for group, row in counted.parts.map(kept).reduce(add):
        steps[group].append(row)
    return steps
