"""A mixed model's variances, correlations and units as rows of a result's tables."""

from collections.abc import Iterator, Sequence
from math import atanh, exp, nan, tanh

import numpy as np

from statwright.core.rows import Record, Row, Rows, plain_rows
from statwright.models.fitting.fit import Fit
from statwright.models.mixed.variation import GroupVariation
from statwright.numerics.arrays import Ints
from statwright.numerics.distributions import Normal

MOST_LISTED, EXTREMES = 5000, 100
RESIDUAL = "Residual"


def reach_of(fit: Fit) -> float:
    """The standard errors from an estimate to its limits."""
    return Normal().upper_quantile((1 - fit.problem.settings.level) / 2)


def variation_values(fit: Fit) -> Record:
    if fit.variation is None:
        return {}
    return {"singular": fit.variation.is_singular, "converged": fit.variation.converged}


def variation_records(fit: Fit) -> dict[str, Sequence[Row]]:
    if fit.variation is None:
        return {}
    groups, reach = fit.variation.groups, reach_of(fit)
    variances = [
        _variance(one.grouping.label, term, one.grouping.n_units, sd, error * reach)
        for one in groups
        for term, sd, error in zip(
            one.grouping.columns.labels, one.sds, np.diag(one.spread_errors), strict=True
        )
    ]
    if fit.model.family.is_least_squares:
        sd, margin = fit.variation.effects.scale, fit.variation.scale_error * reach
        variances.append(_variance(RESIDUAL, None, fit.problem.n, sd, margin))
    return {
        "variances": variances,
        "correlations": [record for one in groups for record in _correlations(one, reach)],
        "units": Rows(record for one in groups for record in _units(one, reach)),
    }


def _variance(group: str, term: str | None, n: int, sd: float, margin: float) -> Record:
    """Wald's interval of the log SD. In R: ``nlme::intervals``."""
    ratio = exp(min(margin / sd, 700)) if sd else nan
    spread = {"variance": sd**2, "sd": sd, "conf_low": sd / ratio, "conf_high": sd * ratio}
    return {"group": group, "term": term, "n_units": n, **spread}


def _correlations(group: GroupVariation, reach: float) -> Iterator[Record]:
    """Wald's interval of Fisher's z."""
    labels = group.grouping.columns.labels
    for first, second in (pair for pair in group.grouping.pairs if pair[0] != pair[1]):
        r, error = group.spreads[first, second], group.spread_errors[first, second]
        z, margin = (atanh(r), reach * error / (1 - r * r)) if abs(r) < 1 else (nan, nan)
        names = {"group": group.grouping.label, "first": labels[first], "second": labels[second]}
        yield names | {"estimate": r, "conf_low": tanh(z - margin), "conf_high": tanh(z + margin)}


def _listed(group: GroupVariation) -> Ints:
    """Every unit; or of very many, those at either end of each effect."""
    if group.grouping.n_units <= MOST_LISTED:
        return np.arange(group.grouping.n_units)
    order = np.argsort(group.effects, axis=0, kind="stable")
    return np.union1d(order[:EXTREMES], order[-EXTREMES:])


def _units(group: GroupVariation, reach: float) -> Rows:
    """In R: ``lme4::ranef``, with the conditional SD."""
    grouping, at = group.grouping, _listed(group)
    terms, effects = grouping.columns.labels, group.effects[at].ravel()
    errors = group.effect_errors[at].ravel()
    return plain_rows(
        {
            "group": [grouping.label] * len(effects),
            "unit": [label for label in grouping.unit_labels(at) for _ in terms],
            "n": group.sizes[at].repeat(len(terms)).astype(np.intp).tolist(),
            "term": terms * len(at),
            "estimate": effects.tolist(),
            "std_error": errors.tolist(),
            "conf_low": (effects - reach * errors).tolist(),
            "conf_high": (effects + reach * errors).tolist(),
        }
    )
