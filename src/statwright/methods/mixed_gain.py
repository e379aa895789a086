"""How much surer a mixed model would be than a fit whose errors only allow for its clusters."""

from math import sqrt

import numpy as np

from statwright.core import words
from statwright.core.findings import Finding, Measured
from statwright.methods.ignored_roles import command
from statwright.methods.structure.text import counted_units
from statwright.models.design import names_in, term_label
from statwright.models.fitting.fit import Fit
from statwright.models.formula.arithmetic import Expression
from statwright.numerics.arrays import Floats
from statwright.numerics.clustered import Clustered
from statwright.numerics.distributions import StudentT

_WORTH_SAYING, _BETWEEN = 0.15, 0.95


def mixed_model_advice(fit: Fit) -> list[Finding]:
    """For terms of whole clusters. One that varies within them would need a random slope too.

    It goes by the design and never by the p-value, so that it invites no search for a verdict.
    """
    problem, model, settings = fit.problem, fit.model, fit.problem.settings
    is_plain = model.family.is_least_squares and model.design.intercept
    if not (is_plain and isinstance(estimates := model.estimates, Clustered)):
        return []
    if settings.axis or settings.absorb or settings.weightings or estimates.unseen.any():
        return []
    rows = {term: model.slopes(model.columns_of(term)) for term in model.design.terms}
    gains = {
        term: max((_gain(estimates, row, problem.n) for row in own), default=0.0)
        for term, own in rows.items()
    }
    if not (terms := [term for term, gain in gains.items() if gain >= _WORTH_SAYING]):
        return []
    cluster, gain = str(settings.cluster), max(gains.values())
    table = problem.rows.table
    # An outcome with one value in each cluster leaves a mixed model no residual.
    if (
        table.count_distinct_rows([cluster, *problem.formula.outcome.names])
        < 1.2 * problem.n_clusters
    ):
        return []
    key = filter(None, (table.column(cluster).numbered_in, cluster))
    units = ":".join(Expression.column(name).text for name in key)
    message = (
        f"In a design like this, a mixed model has more power for "
        f"{words.listing(map(term_label, terms))}: on average its interval is about "
        f"{words.percent(round(gain * 20) / 20, 0)} narrower. It assumes that the "
        f"{counted_units(cluster, problem.n_clusters)} vary alike. To fit it, run "
        f"{command('regress', f'{problem.formula.text} + (1 | {units})')}."
    )
    evidence = Measured(gain, _WORTH_SAYING)
    return [Finding("mixed_is_surer", "note", message, names_in(*terms), evidence=evidence)]


def _gain(estimates: Clustered, contrast: Floats, n: int) -> float:
    """The share of the interval's width that it would save, on average over such tables.

    It saves by weighing each cluster by its precision, and by having a degree of freedom for each.
    """
    a, shares = contrast @ estimates.basis, estimates.own[:, 0, 0]
    a, sizes = a / np.linalg.norm(a), n * shares
    # The first coordinate is the mean's, so these are the parts of each cluster's mean.
    with_mean = estimates.own[:, 0] / np.sqrt(shares)[:, None]
    between = (with_mean @ a) ** 2
    spare = len(sizes) - float(np.sum(with_mean**2))
    if between.sum() < _BETWEEN or spare < 1:
        return 0.0
    effect = np.sum(np.linalg.lstsq(estimates.basis, estimates.root)[0][0] ** 2)
    icc = np.clip((effect - 1) / max(shares @ sizes - 1, 1e-9), 0, 1)
    inflations = 1 + (sizes - 1) * icc
    efficiency = between.sum() ** 2 / (between @ inflations) / (between @ (1 / inflations))
    own, mixed = (StudentT(df).upper_quantile(0.025) for df in (estimates.df_of(contrast), spare))
    return float(1 - sqrt(efficiency) * mixed / own)
