"""The trial of one correlation."""

from math import nan, sqrt

from statwright.analysis.describe.pairwise import Method, correlations
from statwright.core.result import Result
from statwright.methods.challenge import balance, sizes
from statwright.methods.challenge.battery import Challenge
from statwright.methods.challenge.claim import Claim, RowScore, Verdict
from statwright.table.table import Table


def challenged_correlation(
    result: Result, table: Table, method: Method, seed: int, *, challenge: bool, randomized: bool
) -> Result:
    x, y, level = result.values["x"], result.values["y"], result.values["level"]
    if result.p_value is None:
        return result
    test, clear = Challenge.of(table, [x, y], level, seed), result.p_value < 1 - level
    linear = method in ("pearson", "covariance")
    claim = Claim(
        RowScore.of(table, y), RowScore.of(table, x), "correlation" if linear else "ranks"
    )

    def verdict(table: Table, method: Method = "pearson") -> Verdict:
        (found,) = correlations(table, [(x, y)], method, level)
        error = (1 - found.estimate**2) / sqrt(found.n - 3) if found.n > 3 else nan
        return Verdict(found.estimate, error, found.p_value)

    if challenge:
        if not randomized:
            test.by_other_columns(claim)
        if linear:
            own = verdict(table)
            if not test.by_rows(claim, own, verdict, "the correlation"):
                test.by_ranks((x, y), own, verdict(table, "spearman"))
        test.by_imputation(claim, result.n_dropped)
        if method != "covariance":
            size = sizes.of_correlation(result.conf_low, result.conf_high)
            test.trial.add(sizes.objection(size, (x, y), clear=clear))
    if randomized:
        balance.randomized(test.trial, table, x, y, test.others, clear=clear)
    return test.trial.applied(result, clear=clear)
