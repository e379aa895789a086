"""P-values corrected for how many tests were run."""

from collections.abc import Sequence
from math import isnan

import numpy as np

from statwright.analysis.inference.figures import Asked
from statwright.analysis.inference.records import largest
from statwright.core import cells, words
from statwright.core.blocks import Grid
from statwright.core.errors import StatwrightError
from statwright.core.result import Result
from statwright.methods import rcode
from statwright.methods.citing.paragraph import MethodsParagraph
from statwright.methods.citing.shared import CORRECTIONS
from statwright.numerics.multiplicity import Correction, adjusted

_FAMILY = "the chance of any false positive"
_DISCOVERIES = "the expected share of false positives among those that hold"
_DEPENDENCE = ", if the tests are independent or positively related"
# The name in a sentence, the name in R, what is controlled, and on what condition.
_METHODS = {
    "holm": ("Holm's correction", "holm", _FAMILY, ""),
    "bonferroni": ("Bonferroni's correction", "bonferroni", _FAMILY, ""),
    "hochberg": ("Hochberg's correction", "hochberg", _FAMILY, _DEPENDENCE),
    "bh": ("the Benjamini–Hochberg correction", "BH", _DISCOVERIES, _DEPENDENCE),
    "by": ("the Benjamini–Yekutieli correction", "BY", _DISCOVERIES, ""),
}
_MOST_SHOWN = 50


class AdjustmentResult(Result):
    """The result of ``adjust``."""

    n_rejected: int


def adjustment(given: Sequence[float | None], method: Correction, asked: Asked) -> AdjustmentResult:
    p_values = np.array(given, dtype=np.float64)
    if np.isnan(p_values).all():
        raise StatwrightError("Give a list with at least one p-value, such as 0.01,0.04,NA.")
    if len(wrong := np.flatnonzero((p_values < 0) | (p_values > 1))):
        raise StatwrightError(
            f"A p-value lies from 0 to 1, but number {wrong[0] + 1:,} is {p_values[wrong[0]]:g}. "
            "Write decimals with a point, since commas separate the values."
        )
    corrected, (name, in_r, controlled, condition) = adjusted(p_values, method), _METHODS[method]
    holds = [None if isnan(p) else asked.rejects(p) for p in corrected.tolist()]
    rows = [
        {"test": place + 1, "p_value": p, "p_adjusted": corrected[place], "rejected": holds[place]}
        for place, p in enumerate(p_values.tolist())
    ]
    gaps, after = int(np.isnan(p_values).sum()), holds.count(True)
    n, before = len(rows) - gaps, sum(map(asked.rejects, p_values.tolist()))
    kept = [rows[i] for i in largest(np.nan_to_num(-p_values, nan=-2).tolist(), _MOST_SHOWN)]
    fields = {"test": "test", "p_value": "p", "p_adjusted": "adjusted p", "rejected": "holds"}
    grid = Grid.of(kept, fields, formats={"p_value": cells.number, "p_adjusted": cells.number})
    typed = ", ".join("NA" if isnan(p) else rcode.number(p) for p in p_values.tolist())
    notes = [f"It keeps {controlled} to at most {words.percent(asked.alpha, 6)}{condition}."]
    if gaps:
        notes.append(
            f"{words.counted(gaps, 'gap')} {words.agree(gaps, 'counts', 'count')} as no test."
        )
    result = AdjustmentResult(
        method=f"adjust_{method}",
        title="Adjusted p-values",
        conclusion=(
            f"P-values at or below {asked.alpha:g}: {after:,} of {n:,} after {name}, and "
            f"{before:,} before it."
        ),
        values={"n": n, "n_dropped": gaps, "n_rejected": after, "level": asked.level},
        tables={"tests": rows},
        body=grid.out_of(len(rows), "larger p-value"),
        notes=notes,
        r_call=f'p.adjust({f"c({typed})" if len(rows) <= _MOST_SHOWN else "p"}, "{in_r}")',
    )
    methods = (
        f"We corrected {words.counted(n, 'p-value')} for their number by {CORRECTIONS[method]}."
    )
    return MethodsParagraph().say(methods).added_to(result) if asked.cite else result
