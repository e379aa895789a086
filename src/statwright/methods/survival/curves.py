"""Kaplan and Meier's curves, under the table's structure. In R: ``survival::survfit``."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import inf, nan, sqrt
from operator import add
from typing import Self

import numpy as np

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.rows import Row
from statwright.core.spelling import option
from statwright.methods.survival.jackknife import Jackknife
from statwright.methods.survival.life_table import LifeTable, Lines, lost_weight, net_loss
from statwright.numerics.arrays import Floats, sums_by_code
from statwright.numerics.bins import round_ticks
from statwright.numerics.distributions import Estimate, Normal, StudentT, Symmetric
from statwright.table.column import Column
from statwright.table.follow_up import FollowUp
from statwright.table.structure import Structure
from statwright.table.table import Table
from statwright.table.usage import with_usable_weights

MOST_PAIRED = 10
_MOST_STEPS, _STEPS_IN_ALL, _TICKS = 500, 6000, 7
# The logarithm that stands for 0, and how near a half a curve must be to count as on it.
_NONE_LEFT, _NEAR = -1000.0, 1.5e-8
_COUNTED = "left", "events"


@frozen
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


@frozen
class Curves:
    """The curve of each group of ``by`` that has complete rows.

    The ``roles`` give any weights, and the clusters for which the errors allow. Without either, the
    errors are Greenwood's. Of a few groups, ``covariance`` has that of their means, by their codes.
    """

    follow_up: FollowUp
    column: Column
    by: str | None
    level: float
    horizon: float
    groups: Sequence[SurvivalCurve]
    life: LifeTable
    roles: Structure
    covariance: Mapping[tuple[int, int], float]

    def gap(self, first: SurvivalCurve, second: SurvivalCurve) -> Estimate:
        """A curve with no events, or with one fall from all to none, shows nothing of its error."""
        own = ((curve.mean.std_error or nan) ** 2 for curve in (first, second))
        variance = sum(own) - 2 * self.covariance.get((first.code, second.code), 0)
        return Estimate(
            first.mean.value - second.mean.value, float(np.sqrt(np.maximum(variance, 0)))
        )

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
        roles = table.structure
        table = with_usable_weights(table.as_labels(*filter(None, [roles.strata])))
        life = LifeTable.of(table, follow_up, by)
        n, entered, n_events = life.totals(lambda own: (own["left"], own["entered"], own["events"]))
        if not n_events.any():
            raise StatwrightError(
                f"No row that has {words.listing([*follow_up.columns, *filter(None, [by])])} ends "
                f"in the event, {follow_up.status} = {follow_up.event}."
            )
        jackknife = Jackknife.of(table, life) if roles.design else None
        references: list[Symmetric] = [Normal()] * life.size
        if jackknife:
            references = [StudentT(df or nan) for df in jackknife.df.tolist()]
        reaches = {own: own.upper_quantile((1 - level) / 2) for own in set(references)}
        reach = np.array([reaches[own] for own in references])
        estimated = _estimated(life, n - entered, jackknife)
        latest, emptied, *crossings = estimated.earliest(partial(_landmarks, reach))
        known = np.where(emptied < inf, inf, -latest)
        horizon = _horizon(horizon, known[n > 0].min(), -latest.min(), follow_up)
        n_groups = int(np.count_nonzero(n))
        means, covariance = _restricted_means(estimated, horizon, jackknife, n_groups)
        ticks = round_ticks(0, -latest.min(), _TICKS).tolist() if latest.min() else [0.0]
        times = sorted(set(times)) or ticks[1:]
        read = _read_off(estimated, [*times, *ticks], known, reach)
        most = max(min(_MOST_STEPS, _STEPS_IN_ALL // n_groups), 1)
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
                Estimate(float(means[code]), sqrt(abs(covariance[code, code])), references[code]),
                steps[code],
                bool(n[code] <= most),
                read[code][: len(times)],
                read[code][len(times) :],
                bool(emptied[code] < -latest[code]),
            )
            groups.append(curve)
        column = table.column(follow_up.duration)
        return cls(follow_up, column, by, level, horizon, groups, life, roles, covariance)


def _estimated(life: LifeTable, at_first: Floats, jackknife: Jackknife | None) -> LifeTable:
    """With those "at_risk", the "survival", and the "variance" of its logarithm."""
    (all_weight,) = life.totals(lost_weight) if jackknife else [at_first]

    def hazards(lines: Lines) -> Lines:
        at_risk = at_first[lines["group"]] - lines["lost"] + net_loss(lines)[0]
        weight = all_weight[lines["group"]] - lines["lost_weight"] + lost_weight(lines)[0]
        # Counts say who is left, since weights that cancel leave rounding noise.
        events, is_spared = lines["events_weight"], at_risk > lines["events"]
        with np.errstate(all="ignore"):
            logs = np.where(is_spared, np.log1p(-events / weight), _NONE_LEFT * (events > 0))
            jump = np.where(is_spared & (events > 0), 1 / (weight - events), 0)
            greenwood = np.where(jump > 0, events / weight * jump, 0)
        steps = dict.fromkeys(("greenwood", "variance_step"), greenwood)
        return {"at_risk": at_risk, "log_step": logs, "jump": jump, **steps}

    life = life.with_running(lambda own: net_loss(own) + lost_weight(own), "lost", "lost_weight")
    life = life.with_columns(hazards)
    if jackknife:
        plain = life.with_running(lambda own: [own["greenwood"]], "variance")
        life = jackknife.with_variance_steps(plain)
    life = life.with_running(lambda own: (own["log_step"], own["variance_step"]), "log", "variance")
    return life.with_columns(lambda own: {"survival": np.exp(own["log"])})


def _limits(survival: Floats, variance: Floats, reach: Floats) -> dict[str, Floats]:
    """On the log scale. A curve that has reached 0, or lies in one cluster, has no interval."""
    error = np.where((survival > 0) & (reach > 0), np.sqrt(np.maximum(variance, 0)), nan)
    return {
        "survival": survival,
        "std_error": survival * error,
        "conf_low": survival * np.exp(-reach * error),
        "conf_high": np.minimum(survival * np.exp(reach * error), 1),
    }


def _landmarks(reach: Floats, lines: Lines) -> Iterator[Floats]:
    """Times whose least values are minus the last, that of reaching 0, and those around a half."""
    times, own = lines["time"], reach[lines["group"]]
    found = _limits(lines["survival"], lines["variance"], own)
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


def _restricted_means(
    life: LifeTable, horizon: float, jackknife: Jackknife | None, n_groups: int
) -> tuple[Floats, dict[tuple[int, int], float]]:
    """Each group's mean of the time or the horizon, whichever is less, and their covariance."""

    def ended(lines: Lines) -> list[Floats]:
        """The share that has the event at each time, times how far short of the horizon that is."""
        share = np.exp(lines["log"] - lines["log_step"]) * -np.expm1(lines["log_step"])
        return [share * np.maximum(horizon - lines["time"], 0)]

    (lost,) = life.totals(ended)

    def area(lines: Lines) -> Floats:
        """That under the curve from each time to the horizon."""
        rest = np.maximum(horizon - lines["time"], 0) * lines["survival"]
        return np.asarray(rest - (lost[lines["group"]] - lines["short"]))

    def influence(lines: Lines) -> Floats:
        rows, at = lines["rows"], lines["rows"]["line"].to_numpy()
        spared = (rows["left"] - rows["entered"]).to_numpy() * lines["drift"][at]
        return np.asarray(spared - rows["events"].to_numpy() * (area(lines) * lines["jump"])[at])

    life = life.with_running(ended, "short")
    if jackknife:
        life = life.with_running(lambda own: [area(own) * own["greenwood"]], "drift")
        return horizon - lost, jackknife.covariance(
            life, influence, crossed=1 < n_groups <= MOST_PAIRED
        )
    (variances,) = life.totals(lambda own: [area(own) ** 2 * own["greenwood"]])
    return horizon - lost, {(code, code): own for code, own in enumerate(variances.tolist())}


def _read_off(life: LifeTable, times: list[float], known: Floats, reach: Floats) -> list[list[Row]]:
    """For each group, a row at each time. Past what is ``known``, it has no survival."""
    ordered, size = np.unique(times), life.size

    def sums(lines: Lines) -> Floats:
        first = lines["group"] * (len(ordered) + 1)
        cells = (
            first + np.searchsorted(ordered, lines["time"], side) for side in ("left", "right")
        )
        # Those who enter at 0 count as at risk at 0, as they would with no column of starts.
        lost = lines["left"] - lines["entered"] * (lines["time"] > 0)
        terms = [lines["log_step"], lines["variance_step"], lines["events"]], [lost]
        own = map(sums_by_code, cells, [size * (len(ordered) + 1)] * 2, terms)
        return np.vstack(list(own)).reshape(4, size, -1)

    *upto, lost = np.cumsum(life.parts.map(sums).reduce(add), axis=2)
    logs, variances, events = (own[:, :-1] for own in upto)
    found = _limits(
        np.where(ordered <= known[:, None], np.exp(logs), nan), variances, reach[:, None]
    )
    counts = {"n_at_risk": lost[:, -1:] - lost[:, :-1], "n_events": events}
    columns = {name: own.astype(np.int64) for name, own in counts.items()} | found
    return [
        [
            {"time": time} | {name: own[group, at].item() for name, own in columns.items()}
            for time, at in zip(times, np.searchsorted(ordered, times), strict=True)
        ]
        for group in range(size)
    ]


def _steps(life: LifeTable, totals: Floats, most: int, reach: Floats) -> list[list[Row]]:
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
        columns |= _limits(lines["survival"][at], lines["variance"][at], reach[lines["group"][at]])
        rows = zip(*(values.tolist() for values in columns.values()), strict=True)
        records = (dict(zip(columns, row, strict=True)) for row in rows)
        return list(zip(lines["group"][at].tolist(), records, strict=True))

    counted = life.with_running(lambda own: (own[name] for name in _COUNTED), "gone", "ended")
    steps: list[list[Row]] = [[] for _ in range(life.size)]
    for group, row in counted.parts.map(kept).reduce(add):
        steps[group].append(row)
    return steps
