"""Families of contrasts, whose p-values and intervals hold all together."""

from dataclasses import dataclass
from itertools import combinations
from math import sqrt
from typing import Literal

import numpy as np

from statwright.numerics.arrays import Floats
from statwright.numerics.distributions import special
from statwright.numerics.multiplicity import adjusted
from statwright.numerics.studentized import StudentizedRange

Protection = Literal["tukey", "holm", "bonferroni"]
_AS_GOOD_AS_NORMAL = 1e11


def pair_weights(k: int) -> Floats:
    """A row for each pair of k figures: the first minus the second."""
    first, second = np.reshape([*combinations(range(k), 2)], (-1, 2)).astype(np.intp).T
    return np.eye(k)[first] - np.eye(k)[second]


@dataclass(frozen=True, eq=False)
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
