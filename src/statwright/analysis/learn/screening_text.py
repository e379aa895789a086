"""What was left out before any model was fitted, and why."""

from collections.abc import Iterator

from statwright.analysis.learn.cases import FEWEST_IN_CLASS, LearningCases, Reason
from statwright.core import words
from statwright.core.findings import Finding
from statwright.core.spelling import option
from statwright.methods.restating.leaks import Leak
from statwright.models.learned.preparation import MOST_LEVELS


def screening_findings(cases: LearningCases) -> Iterator[Finding]:
    yield from (leak_finding(cases, leak, can_be_kept=True) for leak in cases.leaks)
    if names := _left_out(cases, "identifier"):
        why = f"as identifiers say nothing of new cases ({option('features')} overrides this)"
        yield Finding("identifier", "note", _told(names, why), names)
    if names := _left_out(cases, "text"):
        yield Finding("text_left_out", "note", _told(names, "as free text"), names)
    if names := _left_out(cases, "constant"):
        yield Finding("constant", "note", _told(names, "for having only one value"), names)
    if names := _left_out(cases, "time"):
        why = (
            f"as later rows lie beyond what a model has seen ({option('features')} overrides this)"
        )
        yield Finding("time_series", "note", _told(names, why), names)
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


def _left_out(cases: LearningCases, reason: Reason) -> tuple[str, ...]:
    return tuple(name for name, given in cases.left_out.items() if given == reason)


def _told(names: tuple[str, ...], why: str) -> str:
    return f"{words.listing(names)} {words.agree(len(names), 'was', 'were')} left out, {why}."


def leak_finding(cases: LearningCases, leak: Leak, *, can_be_kept: bool) -> Finding:
    """A leak ``can_be_kept`` by a verb that takes `features`."""
    names, target, share = words.listing(leak.columns), cases.target.name, words.percent(leak.share)
    if leak.how in ("filled", "empty", "nonzero"):
        state = {"filled": "has a value", "empty": "is missing", "nonzero": "is not 0"}[leak.how]
        label = words.quoted(cases.classes[leak.code])
        fact = f"Where {names} {state}, {target} is {label} in {share} of rows"
    else:
        fact = {
            "decide": f"{names} alone gives {target} in {share} of rows",
            "restate": f"{names} alone accounts for {share} of the variation in {target}",
            "bands": f"{names} is {target} cut into ranges",
            "formula": f"{target} follows by a formula from {names}",
        }[leak.how]
    it, was = (words.agree(len(leak.columns), *pair) for pair in (("it", "they"), ("was", "were")))
    if not leak.certain:
        message = f"{fact}. It was kept: make sure that it is known before {target} is."
        return Finding("strong_predictor", "note", message, leak.columns, evidence=leak)
    features = option("features")
    if leak.columns[0] not in cases.left_out:
        advice = f"The scores mean nothing unless {it} would be known in advance."
        message = f"{fact}, but {it} {was} kept, as {features} asks. {advice}"
    else:
        message = f"{fact}, so {it} {was} left out."
        if can_be_kept:
            message += f" If {it} would be known in advance, name the columns to use in {features}."
    return Finding("leak", "caution", message, leak.columns, evidence=leak)
