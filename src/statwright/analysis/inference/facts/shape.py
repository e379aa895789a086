"""The arithmetic of tests of shape."""

from typing import Literal

import numpy as np

from statwright.analysis.inference.records import Statistic
from statwright.core.errors import StatwrightError
from statwright.numerics.decimals import difference
from statwright.numerics.moments import Moments
from statwright.numerics.quantiles import median
from statwright.numerics.tally import Tally

Centre = Literal["median", "mean"]
MOST_VALUES = 5000


def shapiro_wilk(sample: Tally, seed: int) -> Statistic:
    """Royston's p-value holds up to 5,000 values, so more are sampled. In R: ``shapiro.test``."""
    from scipy.stats import shapiro

    positions = np.arange(min(sample.n, MOST_VALUES))
    if sample.n > MOST_VALUES:
        positions = np.random.default_rng(seed).choice(sample.n, MOST_VALUES, replace=False)
    values = (sample.nth(positions + 1) - sample.moments.mean) / sample.moments.sd
    if not np.ptp(values):
        raise StatwrightError("Nearly all the values are the same, so they are far from normal.")
    w, p_value = shapiro(values)
    return Statistic("W", float(w), float(p_value))


def distances(sample: Tally, centre: Centre) -> Moments:
    """Of the values from their centre. Levene's test is the ANOVA of these."""
    middle = median(sample) if centre == "median" else sample.moments.mean
    return sample.over_blocks(
        lambda block, _: Moments.of(abs(difference(block.values, middle)), block.counts),
        Moments.merge,
    )
