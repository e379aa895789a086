"""Repeated samples: a statistic's sampling distribution, and how often intervals cover."""

from collections.abc import Callable
from functools import partial
from math import isfinite, sqrt

import numpy as np

from statwright.analysis.probability import checks, wording
from statwright.analysis.probability.charts import histogram
from statwright.analysis.probability.results import SimulationResult
from statwright.analysis.probability.sources import Simulation
from statwright.analysis.probability.wording import moment, rows_of
from statwright.core import cells, progress, words
from statwright.core.blocks import Facts
from statwright.core.cells import Cell
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.errors import StatwrightError
from statwright.core.options import Range
from statwright.core.spelling import option
from statwright.numerics import repeated_samples
from statwright.numerics.arrays import Flags, Floats
from statwright.numerics.laws.continuous import NormalLaw
from statwright.numerics.laws.fitting import share
from statwright.numerics.laws.law import LawMoments
from statwright.numerics.quantiles import quantiles
from statwright.numerics.tally import Tally

_MOST_DRAWN = 100
_NOUNS = {"sd": "SD", "min": "minimum", "max": "maximum"}
_INTERVALS = {"t": "t", "z": "known-SD z", "wilson": "Wilson", "wald": "Wald"}


def _each_sample(
    source: Simulation, n: int, repeats: int, compute: Callable[[Floats], Floats]
) -> Floats:
    source.allow(n * repeats)
    sizes = repeated_samples.block_sizes(repeats, n)
    blocks = (source.draw(size * n).reshape(size, n) for size in sizes)
    return np.concatenate([*map(compute, progress.track(blocks, "Sampling", len(sizes)))])


def _theory(statistic: str, shape: LawMoments, n: int) -> tuple[float | None, float | None]:
    """The statistic's mean and standard error, where a formula gives them."""
    if statistic in ("mean", "sum"):
        factor = n if statistic == "sum" else 1
        return shape.mean * factor, shape.sd / sqrt(n) * factor
    if statistic == "variance":
        relative = max(2 / (n - 1) + shape.kurtosis / n, 0) if shape.variance else 0
        return shape.variance, shape.variance * sqrt(relative)
    return None, None


def sampling_distribution(
    source: Simulation, statistic: repeated_samples.Statistic, n: int, repeats: int
) -> SimulationResult:
    if statistic in ("sd", "variance"):
        checks.within(Range(2), n, f"For a spread, {option('n')}")
    mean, error = _theory(statistic, source.population.shape, n)
    values = _each_sample(
        source, n, repeats, lambda block: repeated_samples.summarise(block, statistic)
    )
    tally = Tally.of(checks.all_finite(values, "Some statistics are"))
    found, (low, high) = tally.moments, quantiles(tally, [0.025, 0.975]).tolist()
    is_share = statistic == "mean" and source.is_binary
    noun = "proportion" if is_share else _NOUNS.get(statistic, statistic)
    limit = None
    if statistic in ("mean", "sum") and mean is not None and error and isfinite(error):
        limit = NormalLaw(mean, error)
    title = f"The sample {noun}, in samples of {n:,}"
    shown = {
        "skewness": cells.fixed(found.skewness),
        "Monte Carlo error of the mean": cells.number(found.std_error, 2),
    }
    unstable = "the central limit theorem does not hold, and this standard error is unstable"
    return SimulationResult(
        "simulate_sampling",
        f"In {repeats:,} samples of {n:,} from {source.label}, the sample {noun} averages "
        f"{moment(found.mean, found.sd)} with a standard error of {words.number(found.sd)}. The "
        f"middle 95% run from {cells.between(low, high)}.",
        {
            "statistic_name": statistic,
            "n": n,
            "repeats": repeats,
            "mean": found.mean,
            "std_error": found.sd,
            "monte_carlo_error": found.std_error,
            "skewness": found.skewness,
            "level": 0.95,
            "quantile_low": low,
            "quantile_high": high,
            "true_mean": mean,
            "true_std_error": error,
        },
        {"samples": rows_of(**{statistic: values})},
        findings=[] if statistic in ("median", "min") else source.heavy_tails(unstable),
        notes=["A standard error is the SD of a statistic from one sample to the next."],
        title="A sampling distribution",
        body=[
            wording.beside_theory(found, mean, error, "standard error"),
            Facts.of(shown),
            histogram(tally, title, f"sample {noun}", limit, "the central limit theorem"),
        ],
    )


def coverage(
    source: Simulation, method: repeated_samples.Interval | None, n: int, repeats: int, level: float
) -> SimulationResult:
    shape = source.population.shape
    method = method or ("wilson" if source.is_binary else "t")
    if method == "t":
        checks.within(Range(2), n, f"For a t interval, {option('n')}")
    if method in ("wilson", "wald") and not source.is_binary:
        raise StatwrightError(
            f"{option('method', method)} is for proportions, such as bernoulli {option('p', 0.3)}."
        )
    if not isfinite(shape.variance if method == "z" else shape.mean):
        lacking = "SD" if isfinite(shape.mean) else "mean"
        raise StatwrightError(
            f"This distribution has no finite {lacking}, which the interval needs."
        )
    compute = partial(repeated_samples.intervals, method=method, level=level, sigma=shape.sd)
    means, lows, highs = _each_sample(source, n, repeats, compute).T
    covers = (lows <= shape.mean) & (shape.mean <= highs)
    found = share(int(covers.sum()), repeats, 0.95)
    target = f"true {'proportion' if source.is_binary else 'mean'}"
    values = {
        **dict(zip(("coverage", "std_error", "conf_low", "conf_high"), found, strict=True)),
        "level": level,
        "too_low": np.mean(highs < shape.mean),
        "too_high": np.mean(lows > shape.mean),
        "mean_width": np.mean(highs - lows),
        "true_mean": shape.mean,
    }
    verdict = "is consistent with"
    if not found.conf_low <= level <= found.conf_high:
        verdict = "is below" if found.estimate < level else "is above"
    ends = " to ".join(words.percent(end, 2) for end in found[2:])
    shown: dict[str, Cell] = {
        "contain it": cells.joined("{} of {}", cells.count(covers.sum()), cells.count(repeats)),
        "lie wholly below it": cells.percent(values["too_low"], 2),
        "lie wholly above it": cells.percent(values["too_high"], 2),
        "mean width": cells.number(values["mean_width"]),
    }
    note = "Even a right method's coverage falls outside the Monte Carlo interval in one run of 20."
    chart = _intervals_chart(lows, highs, covers, shape.mean, target, source.name)
    return SimulationResult(
        "simulate_coverage",
        f"{words.percent(found.estimate, 2)} of {repeats:,} {_INTERVALS[method]} intervals contain "
        f"the {target} of {moment(shape.mean, shape.sd)} (Monte Carlo 95% CI {ends}), for samples "
        f"of {n:,} from {source.label}. That {verdict} the stated {words.level_of(level)}.",
        values | {"interval": method, "n": n, "repeats": repeats},
        {"intervals": rows_of(estimate=means, conf_low=lows, conf_high=highs, covers=covers)},
        notes=[note],
        title="How often intervals cover",
        body=[Facts.of(shown), chart],
    )


def _intervals_chart(
    lows: Floats, highs: Floats, covers: Flags, truth: float, target: str, name: str
) -> Chart:
    count, labels = min(len(lows), _MOST_DRAWN), ("contains it", "misses it")
    places = np.arange(1, count + 1)
    groups = [labels[not hit] for hit in covers[:count]]
    layers = (
        Layer("rule", places, lows[:count], y2=highs[:count], group=groups),
        Layer("point", places, lows[:count] / 2 + highs[:count] / 2, group=groups),
        Layer("rule", y=[truth], tone="ink", dashed=True),
    )
    title, caption = f"The first {count} intervals", f"The dashed line is the {target}."
    across = Axis("sample", "whole", limits=(0, count + 1))
    return Chart(title, across, Axis(name), layers, Axis(labels=labels), caption)
