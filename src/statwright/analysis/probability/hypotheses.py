"""Bayes' rule over competing hypotheses."""

from collections.abc import Sequence
from math import exp, inf

import numpy as np

from statwright.analysis.probability import checks
from statwright.analysis.probability.results import BayesUpdate
from statwright.analysis.probability.wording import RCode, chance, r, table_of, typed
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding, Measured
from statwright.core.options import Range
from statwright.core.rows import Row
from statwright.core.spelling import option
from statwright.numerics.arrays import Floats
from statwright.numerics.laws.kernels import log_binomial
from statwright.numerics.posterior import bayes_rule

_MOST_SHOWN = 25


def update_by_likelihoods(
    prior: Sequence[float] | None,
    likelihood: checks.Matrix | Sequence[float],
    names: Sequence[str] | None,
) -> BayesUpdate:
    rows = checks.as_matrix(likelihood, "likelihood")
    with np.errstate(divide="ignore"):
        logs = np.log(rows)
    return _update(prior, logs, " * ".join(r("c", *row) for row in rows), names)


def update_by_trials(
    prior: Sequence[float] | None, p: Sequence[float], k: int, n: int, names: Sequence[str] | None
) -> BayesUpdate:
    checks.within(Range(0, n), k, option("successes"))
    chances = checks.as_array(p, "p")
    logs = log_binomial(k, n - k, chances, 1 - chances)
    labels = [f"p = {typed(chance)}" for chance in p] if names is None else names
    return _update(prior, logs[None], r("dbinom", k, n, chances), labels)


def _update(
    prior: Sequence[float] | None, logs: Floats, in_r: str, names: Sequence[str] | None
) -> BayesUpdate:
    """``logs`` has a row of log-likelihoods for each observation, and ``in_r`` is their product."""
    count = logs.shape[1]
    if count < 2:
        raise StatwrightError(
            "Bayes' rule needs at least two hypotheses. Give the likelihood under each, such as "
            f"{option('likelihood', [0.9, 0.3])} for a hypothesis and its opposite."
        )
    priors, notes = _priors(prior, count)
    labels = [f"H{i + 1}" for i in range(count)] if names is None else names
    checks.same_length(labels, logs[0], f"{option('names')} and the likelihoods")
    if len(set(labels)) < count:
        raise StatwrightError("Each hypothesis needs a name of its own.")
    totals = np.cumsum(logs, axis=0)
    possible = (priors > 0) & (totals[-1] > -inf)
    if not possible.any():
        raise StatwrightError(
            "This evidence is impossible under every hypothesis that has a prior above 0, so "
            "Bayes' rule has no answer."
        )
    steps = [bayes_rule(priors, total) for total in totals]
    posteriors, log_evidence = steps[-1]
    with np.errstate(over="ignore"):
        likelihoods, evidence = np.exp(totals[-1]), float(np.exp(log_evidence))
        joint = priors * np.where(priors > 0, likelihoods, 0)
        factor = np.exp(totals[-1, 0] - totals[-1, 1]) if count == 2 else None
    rows = table_of(
        hypothesis=labels, prior=priors, likelihood=likelihoods, joint=joint, posterior=posteriors
    )
    history: list[Row] = [
        {"step": number, "hypothesis": label, "posterior": value}
        for number, (found, _) in enumerate(steps, 1)
        for label, value in zip(labels, found, strict=True)
    ]
    notes.append(
        f"Each posterior is prior × likelihood over their total, {words.number(evidence)}: the "
        "overall probability of the evidence. The hypotheses must exclude each other and cover "
        "every case." + " The observations are taken as independent under each." * (len(logs) > 1)
    )
    if factor is not None:
        notes += [f"The likelihood ratio of {labels[0]} to {labels[1]} is {words.number(factor)}."]
    return BayesUpdate(
        "bayes_update",
        _conclusion(rows, int(possible.sum())),
        {"evidence": evidence, "log_evidence": log_evidence, "likelihood_ratio": factor},
        {"hypotheses": rows, "steps": history},
        _densities(logs),
        notes,
        "Bayes' rule",
        body=_body(rows, [found for found, _ in steps]),
        r_call=r("proportions", RCode(f"{r('c', *priors)} * {in_r}")),
    )


def _priors(prior: Sequence[float] | None, count: int) -> tuple[Floats, list[str]]:
    if prior is None:
        note = f"With no {option('prior')}, the hypotheses start equally likely."
        return np.full(count, 1 / count), [note]
    if len(prior) == 1 and count == 2:
        prior = checks.within(checks.CHANCE, prior[0], option("prior")), 1 - prior[0]
    checks.same_length(prior, range(count), f"{option('prior')} and the likelihoods")
    return checks.shares(prior, "prior")


def _densities(logs: Floats) -> list[Finding]:
    if (highest := exp(logs.max())) <= 1:
        return []
    message = (
        f"A likelihood of {typed(highest)} is above 1. That is right for densities or "
        "ratios. If these are percentages, the posteriors stand, but the total is no probability."
    )
    return [Finding("likelihood_above_one", "note", message, evidence=Measured(highest, 1))]


def _conclusion(rows: Sequence[Row], n_possible: int) -> str:
    top = max(row["posterior"] for row in rows)
    leaders = [row for row in rows if row["posterior"] >= top * (1 - 1e-12)]
    focus = rows[0] if len(rows) == 2 else leaders[0]
    rest = sum(row["posterior"] for row in rows if row is not focus)
    after, rest = (value or 1e-310 * (n_possible > 1) for value in (focus["posterior"], rest))
    sentence = (
        f"Given the evidence, the probability of {focus['hypothesis']} is {chance(after, rest)}, "
        f"from a prior of {chance(focus['prior'])}."
    )
    if len(rows) == 2:
        return sentence
    others = words.listing(row["hypothesis"] for row in leaders[1:])
    return sentence + (f" It ties with {others} as" if others else " It is") + " the most probable."


def _body(rows: Sequence[Row], steps: Sequence[Floats]) -> list[Block]:
    ranked = sorted(range(len(rows)), key=lambda i: -rows[i]["posterior"])
    places = sorted(ranked[:_MOST_SHOWN])
    shown = [rows[i] for i in places]
    labels = tuple(row["hypothesis"] for row in shown)
    fields = {name: name for name in rows[0]} | {"joint": "prior × likelihood"}
    grid = Grid.of(shown, fields, formats={"prior": chance, "posterior": chance})
    blocks = grid.out_of(len(rows))
    if len(steps) > 1:
        lines = tuple(
            (cells.count(number), *map(chance, found[places]))
            for number, found in enumerate(steps[:_MOST_SHOWN], 1)
        )
        blocks += Grid(("after observation", *labels), lines).out_of(len(steps))
    stages = ("prior", "posterior")
    shares, groups = zip(*((row[stage], stage) for stage in stages for row in shown), strict=True)
    bars = Layer("bar", shares, labels * 2, group=groups, side_by_side=True)
    across, down = Axis("probability", "percent", zero=True), Axis(labels=labels)
    chart = Chart("Before and after the evidence", across, down, (bars,), Axis(labels=stages))
    return [*blocks, chart]
