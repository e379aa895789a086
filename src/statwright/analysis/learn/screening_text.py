"""What was left out before any model was fitted, and why."""

from collections.abc import Iterator

from statwright.analysis.learn.cases import FEWEST_IN_CLASS, LearningCases
from statwright.analysis.learn.leaks import Leak
from statwright.core import words
from statwright.core.findings import Finding
from statwright.models.learned.preparation import MOST_LEVELS

_LEFT_OUT = {
    "identifier": (
        "identifier",
        "as identifiers say nothing of new cases (--features overrides this)",
    ),
    "text": ("text_left_out", "as free text"),
    "constant": ("constant", "for having only one value"),
}


def screening_findings(cases: LearningCases) -> Iterator[Finding]:
    for leak in cases.leaks:
        yield _leak(cases, leak)
    for reason, (code, why) in _LEFT_OUT.items():
        if names := tuple(name for name, given in cases.left_out.items() if given == reason):
            verb = words.agree(len(names), "was", "were")
            yield Finding(code, "note", f"{words.listing(names)} {verb} left out, {why}.", names)
    if cases.n_copies:
        message = (
            f"{words.counted(cases.n_copies, 'row')} {words.agree(cases.n_copies, 'is', 'are')} "
            "the same as another, more than chance explains. Copies were kept on one side of each "
            "split."
        )
        yield Finding("copies", "note", message, count=cases.n_copies)
    if cases.rare:
        lost, target = sum(cases.rare.values()), cases.target.name
        message = (
            f"Left out {words.counted(lost, 'row')} where {target} is "
            f"{words.listing(map(words.quoted, cases.rare), last='or')}, since a class needs "
            f"{FEWEST_IN_CLASS} rows to be learned and tested. The model never predicts these."
        )
        yield Finding("rare_classes", "caution", message, (target,), lost)
    if many := tuple(c.name for c in cases.features if len(c.levels) > MOST_LEVELS):
        message = (
            f"Only the {MOST_LEVELS} commonest labels of {words.listing(many)} are told apart."
        )
        yield Finding("many_levels", "note", message, many)
    yield from cases.used.findings


def _leak(cases: LearningCases, leak: Leak) -> Finding:
    names, target, share = words.listing(leak.columns), cases.target.name, words.percent(leak.share)
    if leak.how in ("filled", "empty", "nonzero"):
        state = {"filled": "has a value", "empty": "is missing", "nonzero": "is not 0"}[leak.how]
        label = words.quoted(cases.classes[leak.code])
        evidence = f"Where {names} {state}, {target} is {label} in {share} of rows"
    else:
        evidence = {
            "decide": f"{names} alone gives {target} in {share} of rows",
            "restate": f"{names} alone accounts for {share} of the variation in {target}",
            "bands": f"{names} is {target} cut into ranges",
            "formula": f"{target} follows by a formula from {names}",
        }[leak.how]
    it, was = (words.agree(len(leak.columns), *pair) for pair in (("it", "they"), ("was", "were")))
    if not leak.certain:
        message = f"{evidence}. It was kept: make sure that it is known before {target} is."
        return Finding("strong_predictor", "note", message, leak.columns)
    if leak.columns[0] in cases.left_out:
        advice = f"If {it} would be known in advance, name the columns to use in --features."
        return Finding(
            "leak", "caution", f"{evidence}, so {it} {was} left out. {advice}", leak.columns
        )
    advice = f"The scores mean nothing unless {it} would be known in advance."
    message = f"{evidence}, but {it} {was} kept, as --features asks. {advice}"
    return Finding("leak", "caution", message, leak.columns)
