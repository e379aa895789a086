"""The trial of one correlation."""

from dataclasses import replace
from math import nan, sqrt

from statwright.analysis.describe.pairwise import Method, PairTable
from statwright.analysis.describe.partial import Held
from statwright.methods.challenge import balance, sizes
from statwright.methods.challenge.battery import Challenge
from statwright.methods.challenge.claim import Claim, RowScore
from statwright.methods.challenge.trial import Trial
from statwright.methods.verdict import Verdict
from statwright.numerics.distributions import Normal
from statwright.table.table import Table


def correlation_trial(
    table: Table, found: PairTable, seed: int, *, challenge: bool, randomized: bool
) -> Trial:
    (pair,), level, clear = found.records, found.level, bool(found.clear)
    x, y, linear = pair["x"], pair["y"], found.method in ("pearson", "covariance")
    test = Challenge.of(table, [x, y, *found.holding], level, seed)
    scores = RowScore.of(table, y), RowScore.of(table, x)
    claim = Claim(*scores, "correlation" if linear else "ranks")
    if found.holding:
        covariates = Held.of(table, found.holding).regressors
        claim = replace(claim, held=found.holding, covariates=covariates)

    test = test.on_scale_of(claim) if challenge else test

    def verdict(table: Table, method: Method = "pearson") -> Verdict:
        (one,) = PairTable.of(table, [(x, y)], method, level, seed, found.holding).records
        error = (1 - one["estimate"] ** 2) / sqrt(one["n"] - 3) if one["n"] > 3 else nan
        if not table.structure.is_plain:
            error = (one["conf_high"] - one["conf_low"]) / (2 * Normal().quantile(0.5 + level / 2))
        return Verdict(one["estimate"], error, one["p_value"])

    if challenge:
        if not randomized:
            test.by_other_columns(claim, clear=clear)
        if linear:
            claim = replace(claim, verdict=verdict(table))
            if not test.by_influential_rows(claim, verdict, "the correlation"):
                test.by_ranks((x, y), claim.verdict, verdict(table, "spearman"))
        test.by_imputation(claim, pair["n_dropped"])
        if found.method != "covariance":
            size = sizes.of_correlation(pair["conf_low"], pair["conf_high"])
            test.by_size(size, (x, y), clear=clear)
    if randomized:
        balance.randomized(test.trial, table, x, y, test.others, clear=clear)
    return test.trial
