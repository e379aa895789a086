"""Fitting a distribution to a column, and showing how well it fits."""

from collections.abc import Iterator, Sequence
from math import inf, isnan, sqrt
from typing import Any

import numpy as np

from statwright.analysis.probability import wording
from statwright.analysis.probability.charts import histogram, quantile_chart
from statwright.analysis.probability.fit_rules import RULES, FitRequest, FittingRule, fitted
from statwright.analysis.probability.joint_fit import fit_joint
from statwright.analysis.probability.outcomes import BinaryColumn
from statwright.analysis.probability.results import DistributionFit
from statwright.analysis.probability.wording import RCode, r
from statwright.charting.distribution import qq_points
from statwright.core import cells, words
from statwright.core.blocks import Block, Facts, Grid
from statwright.core.cells import Cell
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding, Measured
from statwright.methods import rcode
from statwright.numerics.arrays import weighted_sum
from statwright.numerics.laws import fitting
from statwright.numerics.laws.continuous import ChiSquareLaw, PowerLaw
from statwright.numerics.laws.discrete import Binomial, Finite, Poisson
from statwright.numerics.laws.fitting import FittedLaw, FittedParameter
from statwright.numerics.tally import Tally
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

_MOST_SHOWN = 30


def fit_distribution(table: Table, names: Sequence[str], request: FitRequest) -> DistributionFit:
    family, level = request.family, request.level
    if family == "multivariate-normal":
        return fit_joint(table, names, level)
    if len(names) != 1:
        raise StatwrightError(f"Name one column to fit the {family} distribution to.")
    name = subject = names[0]
    rule, notes = RULES[family], list[str]()
    if family == "bernoulli":
        outcomes = BinaryColumn.of(table, name, request.event)
        table, tally, subject = outcomes.table, outcomes.tally(), outcomes.phrase
        in_r = f"{rcode.labelled(name, [outcomes.event], 'd$')} == {rcode.labels([outcomes.event])}"
    else:
        in_r = rcode.as_number(table.column(name), "d$")
        table = table.as_numbers(name, purpose=f"fit a {rule.noun}")
        tally = table.tally(name)
    used = RowsUsed.of(table, [name])
    if request.minimum:
        tally = tally.between(request.minimum, inf)
        notes.append(f"The fit leaves out {words.counted(used.n - tally.n, 'lower value')}.")
    fit = fitted(tally, name, request)
    rows = [{"parameter": key, **found._asdict()} for key, found in fit.parameters.items()]
    logs = weighted_sum(fit.law.log_density(tally.values), tally.counts)
    aic, gap = 2 * (len(rows) - (family == "discrete") - logs), fitting.largest_gap(fit.law, tally)
    measures = {"log_likelihood": logs, "aic": aic, "ks_distance": gap}
    expected, observed = qq_points(tally, fit.law.quantile)
    values: dict[str, Any] = {"family": family, **used.values, "n": tally.n, **measures}
    values["level"] = level
    if family == "discrete":
        values |= {"mean": fit.law.shape.mean, "sd": fit.law.shape.sd}
    else:
        values |= {key: found.estimate for key, found in fit.parameters.items()}
    if family == "bernoulli":
        values["event"] = outcomes.event
    if family == "normal":
        notes.append(
            f"This SD divides by n. The sample SD, with n − 1, is {words.number(tally.moments.sd)}."
        )
    method = (
        f"Fitted by maximum likelihood. The intervals are {rule.intervals}, and assume that the "
        "family is right and the rows independent."
    )
    shown = {"log-likelihood": logs, "AIC": aic, "largest gap between CDFs": gap}
    body: list[Block] = [
        *_grid(fit, level).out_of(len(rows)),
        Facts.of({label: cells.number(x, spread=1) for label, x in shown.items()}),
        quantile_chart(expected, observed, subject, logs=family == "power-law"),
        histogram(tally, f"{subject} and its fitted {rule.noun}", subject, fit.law, "the fit"),
    ]
    return DistributionFit(
        f"fit_{family.replace('-', '_')}",
        _conclusion(rule, fit, subject, tally.n, level),
        values,
        {"parameters": rows, "quantiles": wording.table_of(expected=expected, observed=observed)},
        [*used.findings, *_doubts(fit, tally, name, gap)],
        [method, *notes],
        f"A {rule.noun} fitted to {subject}",
        body=body,
        r_call="; ".join([*rcode.expansion(table.counts_in), _r_call(request, fit, in_r)]),
    )


def _r_call(request: FitRequest, fit: FittedLaw, values: str) -> str:
    """``values`` is R's expression for those that are fitted."""
    x, family, level = RCode("x"), request.family, request.level
    if in_mass := RULES[family].in_mass:
        renamed = {"alpha": "shape1", "beta": "shape2"}
        guesses = {renamed.get(k, k): float(f"{v.estimate:.2g}") for k, v in fit.parameters.items()}
        search: dict[str, object] = {}
        if family in ("chi2", "f", "beta", "t"):
            # R's search takes steps of one size, whatever the units, unless it is told the scale.
            sizes = list(guesses.values())
            if family == "t":
                centre = fit.parameters["location"].estimate
                guesses = {"m": float(f"{centre:.6g}"), "s": guesses["scale"], "df": guesses["df"]}
                sizes = [guesses["s"], guesses["s"], guesses["df"]]
            control = r("list", parscale=sizes, reltol=1e-12)
            search = {"start": r("list", **guesses), "method": "BFGS", "control": control}
        call: str = r("MASS::fitdistr", x, in_mass, **search)
    elif isinstance(fit.law, PowerLaw):
        least = request.minimum or "min(x)"
        call = f"x <- x[x >= {least}]; 1 + length(x) / sum(log(x / {least}))"
    elif isinstance(fit.law, Binomial):
        trials = RCode("length(x)" + f" * {request.trials}" * bool(request.trials))
        call = r("prop.test", r("sum", x), trials, conf_level=level, correct=False)
    else:
        call = "range(x)" if family == "uniform" else "proportions(table(x))"
    return f"x <- c(na.omit({values})); {call}"


def _figure(found: FittedParameter) -> Cell:
    return cells.number(found.estimate, spread=found.conf_high - found.conf_low)


def _conclusion(rule: FittingRule, fit: FittedLaw, subject: str, n: int, level: float) -> str:
    opening = f"The {rule.noun} that best fits {subject} ({words.counted(n, 'value')}) has"
    if isinstance(fit.law, Finite):
        shape = fit.law.shape
        return f"{opening} mean {words.number(shape.mean)} and SD {words.number(shape.sd)}."
    parts = [
        f"{'SD' if key == 'sd' else key} {_figure(found)}"
        + f" ({words.confidence(level)} {cells.between(found.conf_low, found.conf_high)})"
        * (not isnan(found.conf_low))
        for key, found in fit.parameters.items()
    ]
    return f"{opening} {words.listing(parts)}."


def _grid(fit: FittedLaw, level: float) -> Grid:
    rows = tuple(
        (name, _figure(found), cells.number(found.std_error), cells.between(*found[2:]))
        for name, found in list(fit.parameters.items())[:_MOST_SHOWN]
    )
    return Grid(("parameter", "estimate", "standard error", words.confidence(level)), rows)


def _doubts(fit: FittedLaw, tally: Tally, name: str, distance: float) -> Iterator[Finding]:
    law, n = fit.law, tally.n
    # Sampling alone seldom leaves a gap above 1.5 / √n, and one under 0.02 seldom matters.
    if distance > (limit := max(1.5 / sqrt(n), 0.02)):
        message = (
            f"The fit is poor: its CDF misses that of {name} by as much as "
            f"{100 * distance:.0f} percentage points. See the Q-Q chart before using it."
        )
        yield Finding("poor_fit", "caution", message, (name,), evidence=Measured(distance, limit))
    if isinstance(law, Poisson | Binomial) and law.support[1] > 1 and law.shape.variance and n > 1:
        ratio = tally.moments.variance / law.shape.variance
        if ratio > 1.2 and (p := float(ChiSquareLaw(n - 1).sf(ratio * (n - 1)))) < 0.01:
            message = (
                f"{name} has {words.number(ratio, 3)} times the variance that this family allows, "
                "so the interval is too narrow and extreme counts are likelier than the fit says."
            )
            evidence = Measured(ratio, 1.2, p)
            yield Finding("overdispersion", "caution", message, (name,), evidence=evidence)
    if isinstance(law, PowerLaw) and tally.is_whole and law.minimum < 100:
        exponent = fitting.whole_power_law(tally, float(np.ceil(law.minimum)))
        message = (
            f"{name} holds whole numbers, for which a continuous power law overstates the "
            "exponent. If they are counts, use that of the discrete power law: "
            f"{words.number(exponent)}."
        )
        yield Finding("whole_numbers", "caution", message, (name,), evidence=Measured(exponent))
