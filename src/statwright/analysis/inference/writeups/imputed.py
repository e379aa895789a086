"""How a comparison over several imputations reads."""

from statwright.analysis.inference.facts.imputed import POOLED, PooledComparison
from statwright.analysis.inference.writeups import display, phrases
from statwright.analysis.inference.writeups.phrases import term
from statwright.analysis.inference.writeups.writeup import Statement, Writeup
from statwright.core import cells, words
from statwright.core.blocks import Block
from statwright.core.charts import Axis
from statwright.core.findings import Finding, Measured

_FEWEST_EACH_WAY = 5


def _subject(found: PooledComparison) -> tuple[str, str]:
    """What is compared, and the unit in which differences of shares read."""
    design, name = found.design, found.design.outcome.name
    if design.kind == "number":
        return phrases.measure(found.design, "mean"), ""
    if design.kind == "ordinal":
        return f"the mean percentile of {name or 'the values'}", "points"
    if len(design.counted) > 1:
        return f"the distribution of {name or 'the labels'}", "%"
    return f"the share with {f'{name} = ' * bool(name)}{design.levels[design.counted[0]]}", "%"


def pooled(found: PooledComparison) -> Writeup:
    design, (subject, unit), checks = found.design, _subject(found), []
    name = f"{'Paired c' if design.paired else 'C'}omparison of {POOLED[found.design.kind]}"
    stated = Statement("", *phrases.all_alike(subject, design))
    if found.estimate or found.pairs:
        stated = phrases.statement(found, subject, unit=unit)
    working = [f"F = D1 of Li, Raghunathan and Rubin = {term(found.statistic.value)}"]
    if (gap := found.estimate) and found.variances:
        working = [
            f"SE = √(W + (1 + 1/m) B) = √({' + '.join(map(term, found.variances))})",
            f"t = {term(gap.value)} / {term(gap.std_error or 0.0)}",
        ]
    if found.least_count < _FEWEST_EACH_WAY:
        text = (
            f"A group has fewer than {_FEWEST_EACH_WAY} cases of some label, so pooling's "
            "normal approximation is rough. Compare with the test on the complete rows."
        )
        least = Measured(found.least_count, _FEWEST_EACH_WAY)
        checks.append(Finding("small_counts", "caution", text, evidence=least))
    note = f"FMI: {'' if gap else 'up to '}{words.percent(found.missing_information, 0)}."
    body = _body(found, subject)
    return Writeup(f"{name} over imputations", stated, "", working, body, checks, [note])


def _body(found: PooledComparison, subject: str) -> list[Block]:
    kind = found.design.kind
    if len(found.design.counted) > 1:
        return display.group_grid(found, {"level": found.design.outcome.name, "share": "share"})
    name = {"number": "mean", "category": "share", "ordinal": "mean percentile"}[kind]
    formats = {} if kind == "number" else dict.fromkeys(("estimate", "std_error"), cells.share)
    figures = {group.label: group.centre for group in found.groups}
    axis = Axis(name, "linear" if kind == "number" else "percent")
    caption = f"Each line is a {words.confidence(found.asked.level)}, pooled over the imputations."
    return [
        *display.group_grid(found, {"estimate": name, "std_error": "SE"}, (), **formats),
        *display.pair_grid(found, display.HOLM),
        display.intervals(words.capital(subject), axis, figures, caption),
    ]
