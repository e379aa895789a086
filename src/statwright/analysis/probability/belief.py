"""Beta priors, the counts that update them, and how a posterior is shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import sqrt
from typing import Any

import numpy as np

from statwright.analysis.probability import checks
from statwright.analysis.probability.charts import POINTS, window
from statwright.analysis.probability.families import MOST, shape_parameter
from statwright.analysis.probability.outcomes import BinaryColumn
from statwright.analysis.probability.wording import between, level_of, typed
from statwright.core import words
from statwright.core.blocks import Grid
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.rows import Row
from statwright.numerics.contingency import CountsOf
from statwright.numerics.laws.continuous import Beta

_MOST_STEPS = 1000


@dataclass(frozen=True)
class Successes:
    label: str
    successes: int
    n: int

    def update(self, prior: Beta) -> Beta:
        return Beta(prior.alpha + self.successes, prior.beta + (self.n - self.successes))


def typed_counts(successes: object, n: object, names: Sequence[str] | None) -> list[Successes]:
    wins, sizes = checks.numbers(successes, "--successes"), checks.numbers(n, "--n")
    sizes = np.repeat(sizes, len(wins)) if len(sizes) == 1 else sizes
    checks.same_length(wins, sizes, "--successes and --n")
    checks.whole(len(wins), "The number of counts", 1, _MOST_STEPS)
    labels = [f"group {i + 1}" for i in range(len(wins))] if names is None else list(names)
    checks.same_length(labels, wins, "--names and --successes")
    if len(set(labels)) < len(labels):
        raise StatwrightError("Each group needs a name of its own.")
    return [
        Successes(
            label, checks.whole(k, "--successes", 0, checks.whole(size, "--n", 0, MOST)), int(size)
        )
        for label, k, size in zip(labels, wins, sizes, strict=True)
    ]


def column_counts(outcomes: BinaryColumn, by: str | None) -> list[Successes]:
    """One for each group that has cases, in level order. ``by`` must be a label column."""
    if by is None:
        tally = outcomes.tally()
        return [Successes("", int(tally.values @ tally.counts), tally.n)]
    table = outcomes.table
    labels = table.column(by).levels
    shape = len(labels), len(outcomes.is_event)
    if shape[0] * shape[1] > 10_000_000:
        raise StatwrightError(f"{by} and {outcomes.column} have too many values to cross.")
    counts = table.fold(CountsOf((by, outcomes.column), shape))
    return [
        Successes(label, int(row[list(outcomes.is_event)].sum()), int(row.sum()))
        for label, row in zip(labels, counts, strict=True)
        if row.any()
    ]


def beta_prior(parameters: Sequence[float] | None, mean: float | None, sd: float | None) -> Beta:
    checks.at_most_one(prior=parameters, prior_mean=mean)
    if (mean is None) != (sd is None):
        raise StatwrightError("--prior-mean and --prior-sd go together. Give both.")
    if mean is not None and sd is not None:
        checks.probability(mean, "--prior-mean", ends=False)
        if checks.positive(sd, "--prior-sd", 1e-6) >= (most := sqrt(mean * (1 - mean))):
            raise StatwrightError(
                f"A proportion with mean {typed(mean)} has an SD below {words.number(most)}, so "
                f"--prior-sd cannot be {typed(sd)}."
            )
        law = Beta.with_moments(mean, sd)
        parameters = law.alpha, law.beta
    given = checks.numbers((1, 1) if parameters is None else parameters, "--prior")
    if len(given) != 2:
        raise StatwrightError("--prior takes a beta distribution's two parameters, such as 2,8.")
    return Beta(*(shape_parameter(x, "Each of the prior's parameters") for x in given))


def name_of(law: Beta) -> str:
    first, second = (words.number(x, 6).replace(",", "") for x in (law.alpha, law.beta))
    return f"Beta({first}, {second})"


def summary(counts: Successes, law: Beta, level: float) -> dict[str, Any]:
    low, high = (float(law.quantile((1 - level) / 2, upper=upper)) for upper in (False, True))
    figures = {"estimate": law.shape.mean, "sd": law.shape.sd, "conf_low": low, "conf_high": high}
    return {
        "successes": counts.successes,
        "n": counts.n,
        "alpha": law.alpha,
        "beta": law.beta,
        **figures,
    }


def grid_of(labels: Sequence[str], rows: Sequence[Row], level: float, heading: str = "") -> Grid:
    headers = (
        heading,
        "successes",
        "n",
        "distribution",
        "mean",
        "SD",
        f"{level_of(level)} credible",
    )
    cells = tuple(
        (
            label,
            *(f"{row[key]:,}" if row["n"] else "" for key in ("successes", "n")),
            name_of(Beta(row["alpha"], row["beta"])),
            words.number(row["estimate"], spread=row["sd"]),
            words.number(row["sd"], 3),
            between(row["conf_low"], row["conf_high"]),
        )
        for label, row in zip(labels, rows, strict=True)
    )
    return Grid(headers, cells, "lrrlrrr")


def prior_note(prior: Beta) -> str:
    weight = f"counts for as much as {words.number(prior.alpha + prior.beta)} observations"
    flat = ", which is uniform," * (prior == Beta(1, 1))
    assumed = "Trials are taken as independent, with one chance of success."
    return f"The prior {name_of(prior)}{flat} {weight}. {assumed}"


def conflicts(prior: Beta, counts: Successes) -> list[Finding]:
    """A caution if the prior gives next to no chance to any proportion that the data allow."""
    alone = counts.update(Beta(0.5, 0.5))
    low, high = alone.quantile([0.001, 0.999]).tolist()
    ruled_out = min(prior.cdf(high), prior.sf(low)) < 0.001
    if (
        not ruled_out
        or abs(counts.update(prior).shape.mean - alone.shape.mean) < 2 * alone.shape.sd
    ):
        return []
    message = (
        f"The prior, with mean {words.number(prior.shape.mean, 3)}, conflicts with the "
        f"{words.percent(counts.successes / counts.n)} seen. The posterior lies between them, "
        "where neither may put the truth. Check the prior."
    )
    return [Finding("prior_conflict", "caution", message)]


def curves(laws: Mapping[str, Beta], ends: tuple[float, float], *others: Layer) -> Chart:
    lines = []
    for label, law in laws.items():
        own = np.linspace(*window(law), POINTS // 2).clip(*ends)
        x = np.union1d(np.linspace(*ends, POINTS // 2), own)
        heights = law.density(x)
        top = 1.5 * law.density(np.linspace(*window(law), 50)[1:-1]).max()
        lines.append(Layer("line", x, np.minimum(heights, top), group=[label] * len(x)))
    across, up = Axis("proportion", limits=ends), Axis("density", zero=True)
    return Chart("Prior and posterior", across, up, (*others, *lines), Axis(labels=tuple(laws)))


def span_of(laws: Sequence[Beta], margin: float) -> tuple[float, float]:
    lows, highs = zip(*map(window, laws), strict=True)
    room = max((max(highs) - min(lows)) * margin, 1e-12)
    return max(min(lows) - room, 0.0), min(max(highs) + room, 1.0)
