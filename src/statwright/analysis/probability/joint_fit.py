"""Fitting a multivariate normal distribution to several columns."""

from collections.abc import Sequence
from math import sqrt

import numpy as np

from statwright.analysis.probability import checks
from statwright.analysis.probability.charts import quantile_chart
from statwright.analysis.probability.joint import contour_chart, grid_of, tables_of
from statwright.analysis.probability.results import DistributionFit
from statwright.analysis.probability.wording import RCode, r
from statwright.charting.distribution import qq_points
from statwright.core import cells, words
from statwright.core.blocks import Facts
from statwright.core.errors import StatwrightError
from statwright.methods import rcode
from statwright.numerics.comoments import CoMomentsOf
from statwright.numerics.distributions import Estimate, StudentT
from statwright.numerics.laws.continuous import ChiSquareLaw
from statwright.numerics.laws.multivariate import MOST_DIMENSIONS, MultivariateNormal
from statwright.numerics.tally import Tally
from statwright.table.table import Table
from statwright.table.usage import RowsUsed


def fit_joint(table: Table, names: Sequence[str], level: float) -> DistributionFit:
    size, cannot = len(names), "Cannot fit a multivariate normal distribution"
    if not 2 <= size <= MOST_DIMENSIONS:
        raise StatwrightError(f"{cannot}: it takes 2 to {MOST_DIMENSIONS} columns, not {size}.")
    in_r = [RCode(rcode.as_number(table.column(name), "d$")) for name in names]
    table = table.as_numbers(*names, purpose="fit a multivariate normal distribution")
    used, batch = RowsUsed.of(table, names), table.collect(names).complete(*names)
    if (n := used.n) <= size:
        raise StatwrightError(f"{cannot}: it needs {size + 1} complete rows, and has {n}.")
    points = np.column_stack([batch[name] for name in names])
    checks.require_modest(points, words.listing(names))
    moments = CoMomentsOf(tuple(names)).step(batch)
    law = MultivariateNormal(np.diag(moments.mean), moments.covariance * (n - 1) / n)
    if not law.is_regular:
        flat = [name for name, sd in zip(names, law.sd, strict=True) if not sd]
        why = f"{flat[0]} is constant" if flat else "one column is a linear function of the others"
        raise StatwrightError(f"{cannot}: {why}. Leave it out.")
    distances = Tally.of(law.squared_distance(points), batch.weights)
    expected, observed = qq_points(distances, ChiSquareLaw(size).quantile)
    logs = n * (float(law.log_density(law.mean[None])[0]) - size / 2)
    aic = size * (size + 3) - 2 * logs
    measures = {"log-likelihood": logs, "AIC": aic}
    tables, sd = tables_of(law, names), dict(zip(names, law.sd, strict=True))
    for row in tables["variables"]:
        low, high = Estimate(row["mean"], row["sd"] / sqrt(n - 1), StudentT(n - 1)).interval(level)
        row |= {"std_error": row["sd"] / sqrt(n), "conf_low": low, "conf_high": high}
    for row in tables["pairs"]:
        scale = sd[row["first"]] * sd[row["second"]]
        row["std_error"] = scale * sqrt((1 + row["correlation"] ** 2) / n)
    call = r("cov.wt", r("na.omit", r("cbind", *in_r)), cor=True, method="ML")
    strongest = max(tables["pairs"], key=lambda pair: abs(pair["correlation"]))
    means = words.listing(words.number(x["mean"], spread=x["sd"]) for x in tables["variables"])
    return DistributionFit(
        "fit_multivariate_normal",
        f"The multivariate normal distribution that best fits {words.listing(names)} "
        f"({words.counted(n, 'row')}) has means {means}. The correlation of {strongest['first']} "
        f"and {strongest['second']} is {words.correlation(strongest['correlation'])}"
        f"{', the strongest' * (size > 2)}.",
        {"family": "multivariate-normal", **used.values, "log_likelihood": logs, "aic": aic},
        tables,
        used.findings,
        [
            "Fitted by maximum likelihood, so SDs and covariances divide by n. The Q-Q chart sets "
            "each row's squared Mahalanobis distance against a chi-square distribution."
        ],
        "A fitted multivariate normal distribution",
        r_call="; ".join([*rcode.expansion(table.counts_in), call]),
        body=[
            grid_of(law, names),
            Facts.of({label: cells.number(x, spread=1) for label, x in measures.items()}),
            quantile_chart(expected, observed, "squared distance"),
            contour_chart(law, names, []),
        ],
    )
