"""Families of contrasts, whose p-values and intervals hold all together."""

from itertools import combinations
from math import sqrt
from typing import Literal

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats
from statwright.numerics.distributions import special
from statwright.numerics.multiplicity import adjusted
from statwright.numerics.studentized import StudentizedRange

Protection = Literal["tukey", "holm", "bonferroni"]
_AS_GOOD_AS_NORMAL = 1e11
# Critical values are tabulated at this many levels to either side of α.
_LEVELS = 110


def pair_weights(k: int) -> Floats:
    """A row for each pair of k figures: the first minus the second."""
    first, second = np.reshape([*combinations(range(k), 2)], (-1, 2)).astype(np.intp).T
    return np.eye(k)[first] - np.eye(k)[second]


def dunnetts_c(means: Floats, variances: Floats, df: Floats, alpha: float) -> tuple[Floats, Floats]:
    """For each pair of means with these variances: its interval's reach, and its p-value.

    The critical value averages those of the two means on their own df (Dunnett, 1980). The p-value
    is the level at which the gap meets it, interpolated to about three digits.
    """
    studentized, (first, second) = StudentizedRange(len(means)), np.triu_indices(len(means), 1)
    at_alpha = -special("ndtri", alpha)
    scores = at_alpha + 0.05 * np.arange(-_LEVELS, _LEVELS + 1)
    distinct, places = np.unique(df, return_inverse=True)
    curves = np.array([studentized.quantile_curve(scores, one) for one in distinct])
    curves *= (studentized.upper_quantile(alpha, distinct) / curves[:, _LEVELS])[:, None]
    parts = curves[places] * variances[:, None] / sqrt(2)
    errors, gaps = np.sqrt(variances[first] + variances[second]), abs(means[first] - means[second])
    reaches = (parts[first] + parts[second]) / errors[:, None]
    each = zip(gaps, reaches, strict=True)
    met = [np.interp(gap, own, scores, left=-np.inf) for gap, own in each]
    return reaches[:, _LEVELS], special("ndtr", -np.array(met))


@frozen(eq=False)
class Contrasts:
    """Estimates, each with its own df. One that has no error gets no interval or test."""

    values: Floats
    std_errors: Floats
    df: Floats

    def rows(self, alpha: float, protection: Protection | None = None) -> list[dict[str, float]]:
        """Each with its interval and, under a ``protection``, its test against 0.

        Tukey's is for all pairs of some means, known or not. Holm's has Bonferroni's intervals.
        """
        known = self.std_errors > 0
        t, p, corrected, critical = np.full((4, len(known)), np.nan)
        count, df = int(known.sum()), np.minimum(self.df[known], _AS_GOOD_AS_NORMAL)
        t[known] = self.values[known] / self.std_errors[known]
        p[known] = 2 * special("stdtr", df, -abs(t[known]))
        if protection == "tukey" and count and len(known) > 1:
            studentized = StudentizedRange(round((1 + sqrt(1 + 8 * len(known))) / 2))
            corrected[known] = studentized.sf(sqrt(2) * abs(t[known]), df)
            critical[known] = studentized.upper_quantile(alpha, df) / sqrt(2)
        elif count:
            corrected = adjusted(p, "bonferroni" if protection == "bonferroni" else "holm")
            critical[known] = -special("stdtrit", df, alpha / 2 / (count if protection else 1))
        columns = {
            "estimate": self.values,
            "std_error": self.std_errors,
            "conf_low": self.values - critical * self.std_errors,
            "conf_high": self.values + critical * self.std_errors,
            "df": self.df,
        }
        if protection:
            columns |= {"statistic": t, "p_value": p, "p_adjusted": corrected}
        table = np.column_stack([*columns.values()]).tolist()
        return [dict(zip(columns, row, strict=True)) for row in table]
