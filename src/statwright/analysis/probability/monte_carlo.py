"""Estimating an expected value or a probability from random draws."""

from math import isfinite, isnan

import numpy as np

from statwright.analysis.probability import checks
from statwright.analysis.probability.draws import running_chart
from statwright.analysis.probability.formulas import DrawFormula, WrittenFormula, formula
from statwright.analysis.probability.results import SimulationResult
from statwright.analysis.probability.sources import Simulation
from statwright.analysis.probability.wording import rows_of
from statwright.core import cells, progress, words
from statwright.core.blocks import Facts
from statwright.core.cells import Cell
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding, Measured
from statwright.core.spelling import option
from statwright.numerics.arrays import Floats
from statwright.numerics.distributions import Estimate, StudentT
from statwright.numerics.laws.fitting import FittedParameter, share
from statwright.numerics.laws.multivariate import MultivariateNormal
from statwright.numerics.moments import Moments
from statwright.numerics.repeated_samples import block_sizes, checkpoints, running_means, tail_index

MOST_TRIALS = 10_000_000
_FEW_HITS, _HEAVY_INDEX = 10, 2.2


def estimate(
    source: Simulation, of: WrittenFormula | None, n: int, level: float
) -> SimulationResult:
    given = DrawFormula("x", 1, lambda draws: draws[0]) if of is None else formula(of, "of")
    joint = isinstance(source.law, MultivariateNormal)
    if given.text == "x" and not joint and not isfinite(source.population.shape.mean):
        raise StatwrightError(
            "This distribution has no finite mean to estimate, as simulate large-numbers shows."
        )
    values, is_chance = _evaluated(source, given, n)
    moments = Moments.of(values)
    hits = int(values.sum()) if is_chance else None
    mean = Estimate(moments.mean, moments.std_error, StudentT(n - 1))
    found = FittedParameter.of(mean, level) if hits is None else share(hits, n, level)
    subject = f"mean of {given.text}"
    if is_chance:
        subject = f"probability that {given.text}{' holds' * callable(of)}"
    shown = {
        "estimate": _figure(found),
        "Monte Carlo standard error": cells.number(found.std_error, 2),
        "trials": cells.count(n),
    } | ({} if hits is None else {"in which it held": cells.count(hits)})
    means, counts = running_means(values), checkpoints(n, 100)
    chart = running_chart(means, found.estimate, moments.sd, "How it settles", "the final estimate")
    notes = ["The error is that of simulating: four times the trials halve it."]
    notes += ["Each variable is its own independent draw."] * (given.count > 1 and not joint)
    return SimulationResult(
        "simulate_estimate",
        f"The {subject} {_verdict(found, level, hits, n)} drawn from {source.label}.",
        {**found._asdict(), "level": level, "n": n, "successes": hits},
        {"running": rows_of(n=counts, estimate=means[counts - 1])},
        findings=[] if is_chance else _doubts(values, moments),
        notes=notes,
        title="A Monte Carlo estimate",
        body=[Facts.of(shown), chart],
    )


def _figure(found: FittedParameter) -> Cell:
    """To the digits that its error leaves meaningful."""
    return cells.number(found.estimate, 2 if found.std_error > 0 else 4, spread=found.std_error)


def _verdict(found: FittedParameter, level: float, hits: int | None, n: int) -> str:
    if isnan(found.conf_low):
        return f"is {_figure(found)} in all {n:,} trials"
    ends = cells.between(found.conf_low, found.conf_high)
    if hits in (0, n):
        held = "all" if hits else "none"
        return f"has a {words.confidence(level)} of {ends}: it held in {held} of {n:,} trials"
    return f"is about {_figure(found)} ({words.confidence(level)} {ends}), in {n:,} trials"


def _evaluated(source: Simulation, given: DrawFormula, n: int) -> tuple[Floats, bool]:
    """The formula's value in each trial, and whether those are truth values."""
    joint, parts = isinstance(source.law, MultivariateNormal), []
    width = len(source.law.mean) if isinstance(source.law, MultivariateNormal) else given.count
    if given.count > width:
        raise StatwrightError(
            f"{option('of')} uses {given.count} variables, but the distribution has {width}."
        )
    source.allow(n * width)
    sizes = block_sizes(n, width)
    for size in progress.track(sizes, "Simulating", len(sizes)):
        points = source.draw(size if joint else size * width).reshape(size, width)
        part = given.evaluate(list(points.T[: given.count]))
        if len(bad := points[~np.isfinite(part.astype(np.float64))]):
            where = words.listing(map(words.number, bad[0][: given.count]))
            raise StatwrightError(
                f"{option('of')} has no finite value for some draws, such as {where}. Look for a "
                "division by 0, or the log or root of a negative number."
            )
        parts.append(part)
    values = np.concatenate(parts).astype(np.float64)
    checks.all_finite(values, f"Some values of {option('of')} are")
    return values, all(part.dtype == np.bool_ for part in parts)


def _doubts(values: Floats, moments: Moments) -> list[Finding]:
    varied = int(np.sum(values != np.median(values[:1001])))
    if varied < (fewest := min(_FEW_HITS, len(values) / 2)):
        message = (
            f"Only {words.counted(varied, 'trial')} gave anything but the usual value. If rare "
            f"outcomes matter, the estimate and its error are unreliable: raise {option('n')}."
        )
        return [Finding("rare_outcomes", "caution", message, evidence=Measured(varied, fewest))]
    if moments.n >= 1000 and (index := tail_index(values)) < _HEAVY_INDEX:
        message = (
            "A few trials dominate, as when the variance or even the mean is infinite. The error "
            "and the interval are then too small. See whether other seeds agree."
        )
        return [Finding("heavy_tails", "caution", message, evidence=Measured(index, _HEAVY_INDEX))]
    return []
