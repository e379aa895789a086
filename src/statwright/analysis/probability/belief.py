"""Beta priors, the counts that update them, and how a posterior is shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import sqrt
from typing import Any

import numpy as np

from statwright.analysis.probability import checks
from statwright.analysis.probability.charts import POINTS, window
from statwright.analysis.probability.outcomes import BinaryColumn
from statwright.analysis.probability.wording import typed
from statwright.core import cells, words
from statwright.core.blocks import Grid
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding, Measured
from statwright.core.options import Range
from statwright.core.rows import Row
from statwright.core.spelling import option, option_list
from statwright.methods.addendum import Addendum
from statwright.numerics.contingency import CountsOf
from statwright.numerics.laws.continuous import Beta
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

Ends = tuple[float, float]
_MOST_STEPS = 1000


@dataclass(frozen=True)
class Successes:
    label: str
    successes: int
    n: int

    def update(self, prior: Beta) -> Beta:
        return Beta(prior.alpha + self.successes, prior.beta + (self.n - self.successes))


@dataclass(frozen=True)
class ObservedGroups:
    """``subject`` names the proportion in a sentence. ``about`` tells of a table's rows."""

    groups: Sequence[Successes]
    are_compared: bool
    subject: str = "the proportion"
    about: Addendum = field(default_factory=Addendum)


def typed_counts(
    successes: checks.Numbers, n: checks.Numbers, names: Sequence[str] | None
) -> ObservedGroups:
    wins, sizes = checks.as_array(successes, "successes"), checks.as_array(n, "n")
    sizes = np.repeat(sizes, len(wins)) if len(sizes) == 1 else sizes
    checks.same_length(wins, sizes, option_list("successes", "n"))
    checks.within(Range(1, _MOST_STEPS), len(wins), "The number of counts")
    labels = [f"group {i + 1}" for i in range(len(wins))] if names is None else names
    checks.same_length(labels, wins, option_list("names", "successes"))
    if len(set(labels)) < len(labels):
        raise StatwrightError("Each group needs a name of its own.")
    groups = list(map(Successes, labels, map(int, wins), map(int, sizes)))
    for group in groups:
        checks.within(Range(0, group.n), group.successes, option("successes"))
    return ObservedGroups(groups, len(groups) > 1)


def column_counts(table: Table, column: str, by: str | None, event: str | None) -> ObservedGroups:
    needed = [column] if by is None else [column, by]
    outcomes = BinaryColumn.of(table.as_labels(*needed), column, event)
    used, subject = RowsUsed.of(outcomes.table, needed), f"the proportion with {outcomes.phrase}"
    about = Addendum(values={**used.values, "event": outcomes.event}, findings=used.findings)
    return ObservedGroups(_counted(outcomes, by), by is not None, subject, about)


def _counted(outcomes: BinaryColumn, by: str | None) -> list[Successes]:
    """One for each group that has cases, in level order."""
    if by is None:
        tally = outcomes.tally()
        return [Successes("", int(tally.values @ tally.counts), tally.n)]
    labels = outcomes.table.column(by).levels
    shape = len(labels), len(outcomes.is_event)
    if shape[0] * shape[1] > 10_000_000:
        raise StatwrightError(f"{by} and {outcomes.column} have too many values to cross.")
    counts = outcomes.table.fold(CountsOf((by, outcomes.column), shape))
    return [
        Successes(label, int(row[list(outcomes.is_event)].sum()), int(row.sum()))
        for label, row in zip(labels, counts, strict=True)
        if row.any()
    ]


def beta_prior(parameters: Sequence[float] | None, mean: float | None, sd: float | None) -> Beta:
    checks.at_most_one(prior=parameters, prior_mean=mean)
    if (mean is None) != (sd is None):
        raise StatwrightError(f"{option_list('prior_mean', 'prior_sd')} go together. Give both.")
    if mean is None or sd is None:
        if parameters is not None and len(parameters) != 2:
            example = option("prior", [2, 8])
            raise StatwrightError(f"Give a beta distribution's two parameters, as in {example}.")
        return Beta(*parameters or (1.0, 1.0))
    if sd >= (most := sqrt(mean * (1 - mean))):
        raise StatwrightError(
            f"A proportion with mean {typed(mean)} has an SD below {words.number(most)}, so "
            f"{option('prior_sd')} cannot be {typed(sd)}."
        )
    law = Beta.with_moments(mean, sd)
    checks.within(checks.SHAPE, min(law.alpha, law.beta), "Each of the prior's parameters")
    return law


def name_of(law: Beta) -> str:
    first, second = (words.number(x, 6).replace(",", "") for x in (law.alpha, law.beta))
    return f"Beta({first}, {second})"


def summary(counts: Successes, law: Beta, level: float) -> dict[str, Any]:
    low, high = law.middle(level)
    figures = {"estimate": law.shape.mean, "sd": law.shape.sd, "conf_low": low, "conf_high": high}
    return {"successes": counts.successes, "n": counts.n, **vars(law), **figures}


def grid_of(labels: Sequence[str], rows: Sequence[Row], level: float, heading: str = "") -> Grid:
    lines = tuple(
        (
            label,
            *(cells.count(row[key]) if row["n"] else "" for key in ("successes", "n")),
            name_of(Beta(row["alpha"], row["beta"])),
            cells.number(row["estimate"], spread=row["sd"]),
            cells.number(row["sd"], 3),
            cells.between(row["conf_low"], row["conf_high"]),
        )
        for label, row in zip(labels, rows, strict=True)
    )
    credible = f"{words.level_of(level)} credible"
    return Grid((heading, "successes", "n", "distribution", "mean", "SD", credible), lines)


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
    pull = abs(counts.update(prior).shape.mean - alone.shape.mean) / alone.shape.sd
    if not (counts.n and ruled_out) or pull < 2:
        return []
    message = (
        f"The prior, with mean {words.number(prior.shape.mean, 3)}, conflicts with the "
        f"{words.percent(counts.successes / counts.n)} seen. The posterior lies between them, "
        "where neither may put the truth. Check the prior."
    )
    return [Finding("prior_conflict", "caution", message, evidence=Measured(pull, 2))]


def curves(laws: Mapping[str, Beta], ends: Ends, title: str, *others: Layer) -> Chart:
    lines = []
    for label, law in laws.items():
        own = np.linspace(*window(law), POINTS // 2).clip(*ends)
        x = np.union1d(np.linspace(*ends, POINTS // 2), own)
        heights = law.density(x)
        top = 1.5 * law.density(np.linspace(*window(law), 50)[1:-1]).max()
        lines.append(Layer("line", x, np.minimum(heights, top), group=[label] * len(x)))
    across, up = Axis("proportion", limits=ends), Axis("density", zero=True)
    return Chart(title, across, up, (*others, *lines), Axis(labels=tuple(laws)))


def span_of(laws: Sequence[Beta], margin: float) -> Ends:
    lows, highs = zip(*map(window, laws), strict=True)
    room = max((max(highs) - min(lows)) * margin, 1e-12)
    return max(min(lows) - room, 0.0), min(max(highs) + room, 1.0)
