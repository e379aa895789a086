"""Plain draws, and how their running mean settles."""

from collections.abc import Sequence
from dataclasses import replace
from math import isfinite, sqrt

import numpy as np

from statwright.analysis.probability import checks, joint, wording
from statwright.analysis.probability.charts import POINTS, histogram
from statwright.analysis.probability.results import SimulationResult
from statwright.analysis.probability.sources import MOST_KEPT, Simulation
from statwright.analysis.probability.wording import moment, rows_of
from statwright.core import cells, words
from statwright.core.blocks import Grid, Text
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.options import Range
from statwright.core.spelling import option
from statwright.numerics.arrays import Floats
from statwright.numerics.laws.multivariate import MultivariateNormal
from statwright.numerics.moments import Moments
from statwright.numerics.repeated_samples import checkpoints, running_means
from statwright.numerics.tally import Tally

_MOST_SHOWN, _MOST_POINTS, _MOST_LEVELS = 100, 1000, 20


def draws(source: Simulation, n: int) -> SimulationResult:
    if isinstance(source.law, MultivariateNormal):
        return _joint_draws(source, source.law, n)
    if source.levels:
        return _label_draws(source, n)
    values, shape = source.draw(n), source.law.shape
    tally = Tally.of(values)
    found = tally.moments
    shown = [words.number(x, spread=found.sd / 10).replace(",", "") for x in values[:_MOST_SHOWN]]
    conclusion = (
        f"{n:,} draws from {source.label} have a mean of {moment(found.mean, found.sd)} and an SD "
        f"of {words.number(found.sd)}."
    )
    return SimulationResult(
        "simulate_draws",
        conclusion if n > 1 else f"One draw from {source.label} gave {shown[0]}.",
        {"n": n, "mean": found.mean, "sd": found.sd, "true_mean": shape.mean, "true_sd": shape.sd},
        {"draws": rows_of(value=values)},
        findings=source.heavy_tails(
            "the draws' mean and SD are at the mercy of a few extreme ones"
        ),
        title="Random draws",
        body=[
            _listed(shown, n),
            wording.beside_theory(found, shape.mean, shape.sd, "SD"),
            histogram(tally, words.counted(n, "draw"), source.name, source.law, "the distribution"),
        ],
    )


def _listed(first: Sequence[str], n: int) -> Text:
    if n <= _MOST_SHOWN:
        return Text(", ".join(first))
    saving = option("output", "draws.csv")
    return Text(f"{', '.join(first[:20])} … and {n - 20:,} more, which {saving} saves.")


def _label_draws(source: Simulation, n: int) -> SimulationResult:
    levels = np.array(source.levels, dtype=object)
    codes = source.draw(n).astype(np.intp)
    counts = np.bincount(codes, minlength=len(levels))
    true = np.diff(source.population.cdf(np.arange(len(levels))), prepend=0)
    rows = rows_of(level=levels, count=counts, share=counts / n, true_share=true)
    shown = sorted(rows, key=lambda row: -row["count"])[:_MOST_LEVELS]
    labels, top = tuple(row["level"] for row in shown), shown[0]
    layers = (
        Layer("bar", [row["share"] for row in shown], labels),
        Layer("tick", [row["true_share"] for row in shown], labels, tone="accent"),
    )
    axes = Axis("share", "percent", zero=True), Axis(source.name, labels=labels)
    caption = "Orange marks show each level's share of the column."
    headers = source.name, "drawn", "share", "in the column"
    fields = dict(zip(top, headers, strict=True))
    return SimulationResult(
        "simulate_draws",
        f"Of {words.counted(n, 'draw')} from {source.label}, {top['count']:,} gave {top['level']} "
        f"({words.percent(top['share'])}, against {words.percent(top['true_share'])} overall).",
        {"n": n},
        {"draws": rows_of(value=levels[codes]), "levels": rows},
        title="Random draws",
        body=[
            _listed(levels[codes[:_MOST_SHOWN]].tolist(), n),
            *Grid.of(shown, fields).out_of(len(rows)),
            Chart(words.counted(n, "draw"), *axes, layers, caption=caption),
        ],
    )


def _joint_draws(source: Simulation, law: MultivariateNormal, n: int) -> SimulationResult:
    names = joint.names_of(law)
    subject = f"With {len(names)} variables, {option('n')}"
    checks.within(Range(high=2 * MOST_KEPT // len(names)), n, subject)
    points = source.draw(n)
    rows = rows_of(**dict(zip(names, points.T, strict=True)))
    found = [Moments.of(column) for column in points.T]
    means = words.listing(str(moment(x.mean, sd)) for x, sd in zip(found, law.sd, strict=True))
    x, y = points[:_MOST_POINTS, :2].T
    dots = Layer("point", x, y, tone="accent", opacity=0.5)
    chart = joint.contour_chart(law, names, [dots])
    thinned = f" The first {_MOST_POINTS:,} draws are shown." * (n > _MOST_POINTS)
    variables = wording.table_of(
        variable=names, mean=[x.mean for x in found], sd=[x.sd for x in found]
    )
    return SimulationResult(
        "simulate_draws",
        f"In {words.counted(n, 'draw')} from {source.label}, the means are {means}.",
        {"n": n},
        {"draws": rows, "variables": variables},
        title="Random draws",
        body=[*Grid.of(rows[:10]).out_of(n), replace(chart, caption=chart.caption + thinned)],
    )


def large_numbers(source: Simulation, n: int) -> SimulationResult:
    shape, values = source.population.shape, source.draw(n)
    means, error = running_means(values), shape.sd / sqrt(n)
    scale = error if isfinite(error) else None
    conclusion = (
        f"After {n:,} draws from {source.label}, the running mean is {moment(means[-1], scale)}"
    )
    if isfinite(shape.mean):
        gap = words.number(abs(means[-1] - shape.mean), 2)
        conclusion += f", which is {gap} from the true mean of {moment(shape.mean, scale)}."
    else:
        conclusion += ". There is no finite mean for it to settle on."
    counts = np.unique([*(10 ** np.arange(len(str(n)))), n])
    lines = tuple(
        (cells.count(k), moment(means[k - 1], scale), moment(shape.sd / sqrt(k))) for k in counts
    )
    return SimulationResult(
        "simulate_large_numbers",
        conclusion,
        {"n": n, "estimate": means[-1], "std_error": error, "true_mean": shape.mean}
        | {"error": means[-1] - shape.mean},
        {"draws": rows_of(draw=np.arange(1, n + 1), value=values, running_mean=means)},
        findings=source.heavy_tails(
            "the running mean settles slowly or never, and jumps at each extreme draw"
        ),
        notes=["The standard error is SD / √n: a hundred times the draws give one more digit."]
        * isfinite(error),
        title="The law of large numbers",
        body=[
            Grid(("draws", "running mean", "standard error"), lines),
            running_chart(means, shape.mean, shape.sd, "The running mean", "the true mean"),
        ],
    )


def running_chart(means: Floats, centre: float, sd: float, title: str, target: str) -> Chart:
    counts = checkpoints(len(means), 2 * POINTS)
    counts = counts[counts >= 10] if len(means) > 1000 else counts
    layers, caption = [Layer("line", counts, means[counts - 1])], ""
    if isfinite(centre):
        layers.insert(0, Layer("rule", y=[centre], tone="accent", dashed=True))
        caption = f"The dashed line is {target}."
    if isfinite(sd):
        reach = 2 * sd / np.sqrt(counts)
        layers.insert(0, Layer("area", counts, centre - reach, y2=centre + reach, tone="muted"))
        caption += " The band reaches two standard errors from it."
    across = Axis("draws", "log", limits=(int(counts[0]), len(means)))
    return Chart(title, across, Axis("mean so far"), tuple(layers), caption=caption)
