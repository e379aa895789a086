"""Permutation tests and bootstrap intervals."""

from dataclasses import replace
from math import sqrt

import numpy as np

from statwright.analysis.inference.arithmetic import resampling
from statwright.analysis.inference.arithmetic.resampling import Bootstrap, Interval
from statwright.analysis.inference.designs.resampled import FIGURES, ResampledCases
from statwright.analysis.inference.figures import Asked, Bounded, NullDistribution, Statistic
from statwright.analysis.inference.records import GroupFigures, HypothesisTest, Inference
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import option, other_verb
from statwright.numerics.arrays import Floats
from statwright.numerics.decimals import difference


def _groups(cases: ResampledCases) -> list[GroupFigures]:
    if cases.paired:
        return []
    name = cases.measure if cases.event is None else "share"
    figures = [float(FIGURES[cases.measure](sample)) * cases.unit for sample in cases.samples]
    each = zip(cases.labels, cases.sizes, figures, strict=True)
    return [GroupFigures(label, n, Bounded(figure), {name: figure}) for label, n, figure in each]


@frozen(kw_only=True)
class Permutation(HypothesisTest[ResampledCases]):
    """``p_std_error`` is the error that random draws leave in the p-value."""

    REPORTED = ("p_std_error",)
    KEPT_EMPTY = ("groups",)
    mu: float
    p_std_error: float


def permutation(
    cases: ResampledCases, asked: Asked, mu: float, draws: int, seed: int
) -> Permutation:
    flipped, many = len(cases.samples) == 1, len(cases.sizes) > 2
    if mu and not flipped:
        raise StatwrightError(f"{option('mu')} is for one sample or for pairs.")
    if flipped and cases.event is not None:
        instead = option("method", "exact", of="test proportion")
        raise cases.refusal(f"one share has nothing to permute. Use {instead}.")
    if many:
        asked.require_two_sided("for more than two groups")
    if not np.ptp(np.concatenate(cases.samples)):
        what = "the difference within pairs" if cases.paired else cases.outcome.name or "the value"
        raise cases.refusal(f"{what} is constant, so there is nothing to resample.")
    found = _permuted(cases, asked, mu, draws, seed)
    error = sqrt(found.p_value * (1 - found.p_value) / draws) if found.draws else 0.0
    estimate = None if many else Bounded(found.value + mu)
    common = Inference("permutation", cases, asked, found, estimate, groups=_groups(cases))
    return Permutation(**vars(common), mu=mu, p_std_error=error)


def _permuted(cases: ResampledCases, asked: Asked, mu: float, draws: int, seed: int) -> Statistic:
    samples, options = cases.samples, (asked.alternative, draws, seed)
    if cases.measure == "correlation":
        return replace(resampling.of_correlation(samples[0], samples[1], *options), symbol="r")
    centre, symbol, scale = FIGURES[cases.measure], "difference", cases.unit
    if len(samples) == 1:
        gaps = difference(samples[0] * scale, mu) / scale
        found = resampling.sign_flips(gaps, centre, *options)
    else:
        # Measured from one of the values, sums that are equal as written come out equal.
        origin = float(np.sort(np.concatenate(samples))[sum(cases.sizes) // 2]) * scale
        groups = [difference(sample * scale, origin) / scale for sample in samples]
        found = resampling.between_groups(groups, centre, *options)
    if len(samples) > 2:
        symbol = f"SD of the {cases.measure}s"
    assert isinstance(found.null, NullDistribution)
    null = replace(found.null, values=found.null.values * scale)
    return replace(found, symbol=symbol, value=found.value * scale, null=null)


@frozen(kw_only=True)
class BootstrapInterval(Inference[ResampledCases]):
    """``resampled`` holds the estimate in each resample, and ``drawn`` their percentiles."""

    REPORTED = ("bias", "n_draws")
    KEPT_EMPTY = ("groups",)
    estimate: Bounded
    kind: Interval
    drawn: Bootstrap | None
    resampled: Floats
    bias: float
    n_draws: int


def bootstrap(
    cases: ResampledCases, asked: Asked, kind: Interval | None, draws: int, seed: int
) -> BootstrapInterval:
    cases.require_groups(
        "the bootstrap", 1, instead=f"{other_verb('test anova')}, which compares each pair"
    )
    cases.require_values(cases.sizes, "the bootstrap")
    is_mean = cases.measure == "mean" and cases.event is None
    kind, drawn = kind or ("studentized" if is_mean else "bca"), None
    if kind != "studentized":
        drawn = Bootstrap.of(cases.figure, cases.sizes, draws, seed)
        inner, values = drawn.interval(asked, kind), drawn.resampled
    elif is_mean:
        inner, values = resampling.studentized(cases.samples, asked, draws, seed)
    else:
        raise StatwrightError(
            f"{option('method', kind)} is for the mean of a number. Use {option('method', 'bca')}."
        )
    if np.ptp(values) < 1e-15:
        name = cases.measure if cases.event is None else "share"
        reason = f"the {name} is constant over the resamples, so they give no interval."
        raise cases.refusal(
            reason + f" Use {other_verb('test proportion')}." * (cases.event is not None)
        )
    unit = cases.unit
    figure = Bounded(*(unit * x for x in (inner.value, *inner.ends, inner.std_error or 0.0)))
    bias, resampled = (float(values.mean()) - inner.value) * unit, values * unit
    common = Inference(f"bootstrap_{kind}", cases, asked, None, figure, groups=_groups(cases))
    return BootstrapInterval(
        **vars(common), kind=kind, drawn=drawn, resampled=resampled, bias=bias, n_draws=draws
    )
