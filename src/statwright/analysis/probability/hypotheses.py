"""Bayes' rule over competing hypotheses."""

from collections.abc import Sequence
from math import exp, inf

import numpy as np

from statwright.analysis.probability import checks
from statwright.analysis.probability.families import MOST
from statwright.analysis.probability.wording import Code, chance, first_rows, r, typed
from statwright.core import words
from statwright.core.blocks import Block, Grid
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.result import Result
from statwright.core.rows import Row
from statwright.numerics.arrays import Floats
from statwright.numerics.laws.kernels import log_binomial
from statwright.numerics.posterior import bayes_rule

_MOST_SHOWN = 25


def typed_likelihoods(given: Sequence[Sequence[float]] | Sequence[float]) -> tuple[Floats, str]:
    """The logs, with a row for each observation, and their product in R."""
    rows = checks.rows(given, "--likelihood")
    if rows.min() < 0:
        raise StatwrightError(f"--likelihood cannot be negative, but one is {typed(rows.min())}.")
    with np.errstate(divide="ignore"):
        return np.log(rows), " * ".join(r("c", *row) for row in rows)


def binomial_likelihoods(p: Sequence[float], successes: int, n: int) -> tuple[Floats, str]:
    chances = np.array([checks.probability(x, "--p") for x in checks.numbers(p, "--p")])
    checks.whole(successes, "--successes", 0, checks.whole(n, "--n", 1, MOST))
    logs = log_binomial(successes, n - successes, chances, 1 - chances)
    return logs[None], r("dbinom", successes, n, chances)


def update(
    prior: Sequence[float] | None, logs: Floats, in_code: str, names: Sequence[str] | None
) -> Result:
    count = logs.shape[1]
    if count < 2:
        raise StatwrightError(
            "Bayes' rule needs at least two hypotheses. Give the likelihood under each, such as "
            "--likelihood 0.9,0.3 for a hypothesis and its opposite."
        )
    priors, notes = _priors(prior, count)
    labels = [f"H{i + 1}" for i in range(count)] if names is None else list(map(str, names))
    checks.same_length(labels, logs[0], "--names and the likelihoods")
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
        columns = (
            labels,
            priors,
            likelihoods,
            priors * np.where(priors > 0, likelihoods, 0),
            posteriors,
        )
        factor = np.exp(totals[-1, 0] - totals[-1, 1]) if count == 2 else None
    fields = "hypothesis", "prior", "likelihood", "joint", "posterior"
    rows: list[Row] = [dict(zip(fields, row, strict=True)) for row in zip(*columns, strict=True)]
    history: list[Row] = [
        {"step": number, "hypothesis": label, "posterior": value}
        for number, (found, _) in enumerate(steps, 1)
        for label, value in zip(labels, found, strict=True)
    ]
    call = r("proportions", Code(f"{r('c', *priors)} * {in_code}"))
    notes.append(
        f"Each posterior is prior × likelihood over their total, {words.number(evidence)}: the "
        "overall probability of the evidence. The hypotheses must exclude each other and cover "
        "every case." + " The observations are taken as independent under each." * (len(logs) > 1)
    )
    if factor is not None:
        notes.append(
            f"The likelihood ratio of {labels[0]} to {labels[1]} is {words.number(factor)}."
        )
    return Result(
        "bayes_update",
        _conclusion(rows, int(possible.sum())),
        {"evidence": evidence, "log_evidence": log_evidence, "likelihood_ratio": factor},
        {"hypotheses": rows, "steps": history},
        _densities(logs),
        notes,
        "Bayes' rule",
        body=_body(rows, [found for found, _ in steps]),
        r_call=call,
    )


def _priors(prior: Sequence[float] | None, count: int) -> tuple[Floats, list[str]]:
    if prior is None:
        return np.full(count, 1 / count), ["With no --prior, the hypotheses start equally likely."]
    given = checks.numbers(prior, "--prior")
    if len(given) == 1 and count == 2:
        given = np.array([checks.probability(given[0], "--prior"), 1 - given[0]])
    checks.same_length(given, np.empty(count), "--prior and the likelihoods")
    return checks.shares(given, "--prior")


def _densities(logs: Floats) -> list[Finding]:
    if logs.max() <= 0:
        return []
    message = (
        f"A likelihood of {typed(exp(logs.max()))} is above 1. That is right for densities or "
        "ratios. If these are percentages, the posteriors stand, but the total is no probability."
    )
    return [Finding("likelihood_above_one", "note", message)]


def _conclusion(rows: Sequence[Row], n_possible: int) -> str:
    top = max(row["posterior"] for row in rows)
    leaders = [row for row in rows if row["posterior"] >= top * (1 - 1e-12)]
    focus = rows[0] if len(rows) == 2 else leaders[0]
    after = focus["posterior"]
    rest = sum(row["posterior"] for row in rows if row is not focus)
    after, rest = (value or 1e-310 * (n_possible > 1) for value in (after, rest))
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
    blocks = first_rows(grid, len(rows))
    if len(steps) > 1:
        lines = tuple(
            (str(number), *map(chance, found[places]))
            for number, found in enumerate(steps[:_MOST_SHOWN], 1)
        )
        headers = ("after observation", *labels)
        blocks += first_rows(Grid(headers, lines, "r" * len(headers)), len(steps))
    stages = ("prior", "posterior")
    bars = Layer(
        "bar",
        [row[stage] for stage in stages for row in shown],
        labels * 2,
        group=[stage for stage in stages for _ in shown],
        side_by_side=True,
    )
    across, down = Axis("probability", "percent", zero=True), Axis(labels=labels)
    return [
        *blocks,
        Chart("Before and after the evidence", across, down, (bars,), Axis(labels=stages)),
    ]
