"""The write-up of any record of facts. A writer's annotation says which record it words."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, get_type_hints

from statwright.analysis.inference.figures import Statistic
from statwright.analysis.inference.writeups import (
    anova,
    counts,
    imputed,
    means,
    paired_counts,
    phrases,
    ranks,
    resampling,
    shape,
    strata,
)
from statwright.analysis.inference.writeups.phrases import Found
from statwright.analysis.inference.writeups.writeup import Check, Condition, Writeup
from statwright.core import words
from statwright.core.findings import Finding, Measured

_WRITERS = (
    means.mean_test,
    means.equivalence,
    anova.anova,
    ranks.rank_sum,
    ranks.rank_anova,
    counts.proportion,
    counts.fit,
    counts.two_way,
    paired_counts.mcnemar,
    paired_counts.label_change,
    paired_counts.cochran,
    strata.mantel_haenszel,
    strata.common_odds,
    shape.shapiro,
    shape.levene,
    resampling.permutation,
    resampling.bootstrap,
    imputed.pooled,
)
_BY_RECORD: dict[type, Callable[[Any], Writeup]] = {
    get_type_hints(writer)["found"]: writer for writer in _WRITERS
}


def writeup_of(found: Found) -> Writeup:
    """Its own words, with the checks that any test may have."""
    writeup = _BY_RECORD[type(found)](found)
    independent = "The cases are independent, as in a random sample or a randomised trial."
    if found.design.paired:
        independent = "The subjects are independent of each other."
    second = [_second_opinion(found, found.sounder)] if found.sounder else []
    return replace(writeup, checks=[Condition(independent), *writeup.checks, *second])


def _second_opinion(found: Found, sounder: Statistic) -> Check:
    """The test keeps its own p-value, as R gives it, but the conclusion follows the sounder one."""
    how = "simulating F" if found.sounder_by == "simulated" else "permuting the ranks"
    p = f"{words.p_clause(sounder.p_value)}, {phrases.source(sounder)}"
    if not found.overruling:
        return Condition(f"Some groups are small, but {how} agrees ({p}).", "met")
    text = (
        f"The groups are too small for this test's usual p-value, and {how} gives another "
        f"verdict ({p}). The conclusion goes by that."
    )
    evidence = Measured(None, p_value=sounder.p_value)
    return Finding("small_sample", "caution", text, evidence=evidence)
