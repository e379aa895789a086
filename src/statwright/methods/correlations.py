"""Correlations in a table whose rows are clustered, weighted or in the order of time."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import asinh, atanh, isfinite, isnan, nan, sqrt, tanh
from statistics import fmean, geometric_mean
from typing import Literal

import numpy as np

from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.methods.changes import SLIGHT, SeriesColumns
from statwright.methods.mixed_gain import mixed_model_advice
from statwright.methods.relations import fitted
from statwright.models.fitting.fit import Fit
from statwright.models.fitting.fitting import fit_model
from statwright.models.time_terms import GROWTH_WANDERS
from statwright.numerics import correlation
from statwright.numerics.comoments import CoMomentsOf
from statwright.numerics.correlation import Correlation
from statwright.numerics.distributions import Estimate, Normal, StudentT
from statwright.numerics.joint import Points
from statwright.numerics.serial import variance_ratio
from statwright.table.table import Table

Method = Literal["pearson", "spearman", "kendall", "covariance"]
Pair = tuple[str, str]
Related = Literal["levels", "departures", "changes"]
Plain = Callable[[Table, Sequence[Pair]], list[Correlation]]
"""The correlations of independent rows."""
_NEGLIGIBLE, _IS_TIME, _MANY_CASES, _LEAST_KEPT = 1.05, 0.9999, 1e4, 0.25
# The variance of Fisher's z of Kendall's τ, as a share of that of Pearson's r (Fieller).
_KENDALL = 0.437
_LITTLE_WIDER = 1.4


@frozen
class StructuredCorrelation:
    """``related`` are levels, changes, or the departures from what the period before foretold."""

    figures: Correlation
    related: Related = "levels"
    held: Sequence[str] = ()
    n_clusters: int = 0
    advice: Sequence[Finding] = ()


@frozen
class CorrelationRequest:
    method: Method
    level: float
    plain: Plain
    holding: Sequence[str] = ()
    advises: bool = False


def structured_correlations(
    table: Table, pairs: Sequence[Pair], levels: Sequence[Correlation], request: CorrelationRequest
) -> list[StructuredCorrelation]:
    """Under ``table.structure``, for pairs whose ``levels`` as independent rows are known.

    Series are filtered once and then correlated as usual. Any other pair is tested by the slope of
    each column on the other.
    """
    names = list(dict.fromkeys(name for pair in pairs for name in pair))
    timely = _of_time_itself(table, names)
    measures = [] if request.holding else [name for name in names if name not in timely]
    found: dict[Pair, StructuredCorrelation] = {}
    if table.structure.time and measures[1:] and (series := SeriesColumns.of(table, measures)):
        found = _of_series(
            series, [pair for pair in pairs if {*pair} <= {*series.patterns}], request
        )
    rest = [(pair, own) for pair, own in zip(pairs, levels, strict=True) if pair not in found]
    by_slopes = table.each(partial(_by_slopes, table, request, timely), rest, "Correlating")
    found |= {pair: own for (pair, _), own in zip(rest, by_slopes, strict=True)}
    return [found[pair] for pair in pairs]


def _of_time_itself(table: Table, names: Sequence[str]) -> set[str]:
    """Columns that tell the time, or mark some periods as a law does. They have no pattern."""
    if (axis := table.structure.time) is None:
        return set()
    period = table.free_name("period")
    along = axis.with_periods(table, period).fold(CoMomentsOf((period, *names))).correlation[0, 1:]
    each = zip(names, along, table.tallies(names), strict=True)
    return {n for n, r, tally in each if n in axis.columns or abs(r) > _IS_TIME or len(tally) == 2}


def _of_series(
    series: SeriesColumns, pairs: Sequence[Pair], request: CorrelationRequest
) -> dict[Pair, StructuredCorrelation]:
    """Bartlett's formula allows for any autocorrelation that the filter leaves."""
    alike, found = dict[tuple[float, bool], list[Pair]](), {}
    for x, y in pairs:
        carried, shared = (
            series.carried(x, y),
            series.patterns[x].shapes & series.patterns[y].shapes,
        )
        alike.setdefault((carried, carried == 1 and not shared), []).append((x, y))
    for (carried, is_bare), some in alike.items():
        used = series.straight() if is_bare else series
        lagged = used.autocorrelations(carried)
        for (x, y), own in zip(some, request.plain(used.changes(carried), some), strict=True):
            # The slopes allow for changes that wander in their turn, as this filter does not.
            is_smooth = carried == 1 and min(lagged[x][0], lagged[y][0]) >= GROWTH_WANDERS
            if is_smooth and request.method in ("pearson", "spearman"):
                continue
            held = used.held(x, y)
            if carried == 1:
                held = [replace(one, terms=one.without_line) for one in held]
            cases = (own.n - max(map(len, held))) / variance_ratio(lagged[x] * lagged[y], own.n)
            if own.n > _NEGLIGIBLE * cases:
                own = _retested(own, request, sqrt(1 / max(cases - 3, 0.5)), max(cases - 2, 1))
            both = replace(held[0], terms=(*held[0].terms, *held[1].terms))
            found[x, y] = StructuredCorrelation(own, _related(carried), both.in_words())
    return found


def _related(carried: float) -> Related:
    return "changes" if carried == 1 else "departures" if carried >= SLIGHT else "levels"


def _retested(
    own: Correlation, request: CorrelationRequest, error: float, df: float
) -> Correlation:
    """With the test and interval of Fisher's z, which for Pearson's r would have this ``error``."""
    r = _as_correlation(own, request.method)
    unit = own.estimate / r if r else 1.0
    if not (abs(r) < 1 and error > 0 and df > 0):
        return Correlation(own.n, own.estimate, n_sampled=own.n_sampled)
    z = Estimate(
        atanh(r), error * sqrt(_KENDALL if request.method == "kendall" else 1), StudentT(df)
    )
    low, high = (unit * tanh(end) for end in z.interval(request.level))
    if request.method == "covariance":
        # The spreads are estimates too. This many independent rows would give as wide an interval.
        reach = (z.interval(request.level)[1] - z.value) / Normal().quantile(
            (1 + request.level) / 2
        )
        alike = correlation.covariance(own.estimate, r, unit, round(3 + reach**-2), request.level)
        low, high = alike.conf_low, alike.conf_high
    figures = low, high, z.statistic(), df, z.p_value()
    return Correlation(own.n, own.estimate, *figures, n_sampled=own.n_sampled)


def _by_slopes(
    table: Table, request: CorrelationRequest, timely: set[str], given: tuple[Pair, Correlation]
) -> StructuredCorrelation:
    """A slope's classical t gives the correlation, and its own errors say how sure it is."""
    (pair, own), method = given, request.method
    untested = StructuredCorrelation(Correlation(own.n, own.estimate, n_sampled=own.n_sampled))
    if isnan(own.estimate) or not (fits := _fits(table, pair, request, timely)):
        return untested
    timings = [fit.timing.of_means or fit.timing for fit in fits if fit.timing]
    is_as_seen = not (
        table.structure.weights or any(f.timing and f.timing.in_words() for f in fits)
    )
    if timings and timely & {*pair} and is_as_seen:
        figures = _with_time_itself(own, fits[0], request)
        return StructuredCorrelation(figures, n_clusters=fits[0].problem.n_clusters)
    if method in ("kendall", "covariance") and any(one.is_apart_from_levels for one in timings):
        return untested
    slopes = [fit.model.contrast_of(1) for fit in fits]
    plain = [fit.classical.estimate(slope) for fit, slope in zip(fits, slopes, strict=True)]
    sound = [fit.model.estimates.estimate(slope) for fit, slope in zip(fits, slopes, strict=True)]
    ratios = [b.std_error / (a.std_error or nan) for a, b in zip(plain, sound, strict=True)]
    if not all(ratio > 0 for ratio in ratios):
        return untested
    spare = fmean(fit.classical.df for fit in fits)
    t = fmean(one.statistic() for one in plain)
    df = fmean(fit.model.estimates.df_of(slope) for fit, slope in zip(fits, slopes, strict=True))
    estimate = tanh(asinh(t / sqrt(spare)))
    if method == "kendall":
        estimate = _weighted_tau(table, pair) if table.structure.weights else own.estimate
    elif method == "covariance":
        squares = (fits[0].figures["residual_sd"] / plain[0].std_error) ** 2
        weighted = plain[0].value * squares / (fits[0].problem.n - 1)
        estimate = weighted if table.structure.weights else own.estimate
    own = replace(own, n=fits[0].problem.n, estimate=estimate, statistic=t, df=spare)
    own = _retested(own, request, geometric_mean(ratios) / sqrt(spare), df)
    held = dict.fromkeys(name for fit in fits if fit.timing for name in fit.timing.in_words())
    each = [1.0 if one.on_changes else np.nan_to_num(one.correlation) for one in timings]
    related = _related(fmean(each or [0.0]))
    advice = [one for fit in fits if request.advises for one in mixed_model_advice(fit)]
    return StructuredCorrelation(own, related, tuple(held), fits[0].problem.n_clusters, advice)


def _with_time_itself(own: Correlation, fit: Fit, request: CorrelationRequest) -> Correlation:
    """The correlation of the levels stays, and is no surer than the slope that allows for time."""
    assert fit.timing is not None
    slope = fit.model.contrast_of(1)
    sound, plain = fit.model.estimates.estimate(slope), float(slope @ fit.timing.plain)
    kept = float(np.clip(sound.value / (plain or nan), _LEAST_KEPT, 1))
    z = atanh(r) if abs(r := _as_correlation(own, request.method)) < 1 else nan
    error = abs(z / (plain or nan)) * sound.std_error / kept
    error /= sqrt(_KENDALL if request.method == "kendall" else 1)
    return _retested(own, request, error, fit.model.estimates.df_of(slope))


def _as_correlation(own: Correlation, method: Method) -> float:
    """A covariance's is that of its t."""
    if method != "covariance":
        return own.estimate
    return own.statistic / sqrt(own.statistic**2 + own.df) if isfinite(own.statistic) else nan


def _fits(table: Table, pair: Pair, request: CorrelationRequest, timely: set[str]) -> list[Fit]:
    """Each column on the other, unless one is a matter of time alone and so no outcome."""
    if request.method in ("spearman", "kendall"):
        table = _with_ranks(table, pair, request.holding)
        pair = f"\0{pair[0]}", f"\0{pair[1]}"
        timely = {f"\0{name}" for name in timely}
    ways = [pair, pair[::-1]]
    ways = [way for way in ways if way[0] in timely][:1] or ways
    held = [f"\0{name}" if f"\0{name}" in table.columns else name for name in request.holding]
    try:
        fits = [fitted(table, y, [x, *held]) for x, y in ways]
        fits = _alike(fits, is_pooled=request.method in ("kendall", "covariance"))
    except StatwrightError:
        return []
    return [fit for fit in fits if fit.timing and 1 in fit.timing.common][:1] or fits


def _alike(fits: list[Fit], *, is_pooled: bool) -> list[Fit]:
    """Both slopes are from within a panel's series if one gains and the other loses little."""

    def is_within(fit: Fit) -> bool:
        return bool(fit.timing and fit.timing.within)

    def again(fit: Fit, bar: float) -> Fit:
        problem = fit.problem.within(bar)
        return fit_model(problem.again(problem.rows.table))

    if any(map(is_within, fits)) and not is_pooled:
        fits = [fit if is_within(fit) else again(fit, _LITTLE_WIDER) for fit in fits]
        if all(map(is_within, fits)):
            return fits
    return [again(fit, 0) if is_within(fit) else fit for fit in fits]


def _with_ranks(table: Table, pair: Pair, holding: Sequence[str]) -> Table:
    """The ranks are columns of their own, since a ranked one may also tell the time."""
    numbers = [*pair, *(name for name in holding if not table.column(name).is_labelled)]
    for name in numbers:
        copy = replace(table.column(name), name=f"\0{name}")
        table = table.derive(copy, name, lambda values: values)
    return table.ranked(*(f"\0{name}" for name in numbers), within=[*pair, *holding])


def _weighted_tau(table: Table, pair: Pair) -> float:
    """That of the population, in which each row stands for so many that its own pairs are ties."""
    names = [*pair, str(table.structure.weights)]
    rows = table.collect(names).complete(*names)
    x, y, weights = (rows.take(rows[names[-1]] > 0)[name] for name in names)
    weights = weights * rows.counts[rows[names[-1]] > 0]
    cases = np.rint(weights * _MANY_CASES / weights.mean()).clip(1)
    return correlation.kendall(Points.of(x, y, cases), 0.95).estimate
