"""What to beware of in a learned model and its scores."""

from collections.abc import Iterator

import numpy as np

from statwright.analysis.learn.cases import FEWEST_IN_CLASS, Cases
from statwright.analysis.learn.leaks import Leak
from statwright.analysis.learn.learners import LEARNERS
from statwright.analysis.learn.learning import Learned
from statwright.analysis.learn.predictors import holds_rows
from statwright.analysis.learn.preparation import MOST_LEVELS
from statwright.analysis.learn.scorecard import TITLES, shown
from statwright.analysis.learn.validation import scores_of
from statwright.core import words
from statwright.core.findings import Finding
from statwright.numerics.scores import squared_errors

_LEFT_OUT = {
    "identifier": ("identifier", "as a name for a case says nothing of new ones"),
    "text": ("text_left_out", "as free text"),
    "constant": ("constant", "for having only one value"),
}
# As shares of the baseline's error: a training error this far below the tested one is overfitting.
_OVERFIT, _FEW_VALUES = 0.15, 10


def screening_findings(cases: Cases) -> Iterator[Finding]:
    """What was found before any model was fitted."""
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


def _leak(cases: Cases, leak: Leak) -> Finding:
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


def model_findings(learned: Learned) -> Iterator[Finding]:
    cases, target = learned.cases, learned.cases.target.name
    if not learned.validation.beats_baseline:
        message = (
            f"These rows do not show that the columns predict {target} better than a guess does. "
            "Do not rely on the model; more rows or other columns may help."
        )
        yield Finding("no_better_than_baseline", "caution", message, (target,))
    yield from _overfitting(learned)
    yield from _samples(learned)
    if holds_rows(learned.model.predictor):
        message = (
            "This kind of model is made of training rows, and a saved one holds them. Share its "
            "file only as you would share the table."
        )
        yield Finding("holds_rows", "note", message)
    if not cases.classes and len(values := np.unique(cases.y)) <= _FEW_VALUES:
        message = (
            f"{target} has only {len(values)} values, and was learned as a number. If they are "
            f"classes, give --type {target}=category."
        )
        yield Finding("few_values", "note", message, (target,))


def _overfitting(learned: Learned) -> Iterator[Finding]:
    tested, cases = learned.validation, learned.cases
    rows = np.arange(min(len(cases), 2_000, *learned.plan.most_rows.values()))
    y, fitted = cases.y[rows], learned.model.predict(cases.raw[rows])
    error, baseline = (
        squared_errors(tested.y, p).mean() for p in (tested.predicted, tested.baseline)
    )
    gap = error - squared_errors(y, fitted).mean()
    if gap > _OVERFIT * baseline:
        name, score = next(iter(scores_of(y, fitted, None).items()))
        message = (
            f"The model fits its own rows far better than new ones: {TITLES[name]} "
            f"{shown(name, score.value)} against {shown(name, tested.scores[name].value)}. Expect "
            "the second, and do not score it on the rows that trained it."
        )
        yield Finding("overfitting", "caution" if gap > baseline - error else "note", message)


def _samples(learned: Learned) -> Iterator[Finding]:
    cases, seed = learned.cases, learned.request.seed
    total, parts = cases.used.n - sum(cases.rare.values()), []
    if len(cases) < total:
        parts.append(f"A random sample of {len(cases):,} of the {total:,} rows was used.")
    if capped := {n: most for n, most in learned.plan.most_rows.items() if most < len(cases)}:
        each = words.listing(f"{most:,} for {LEARNERS[n].title}" for n, most in capped.items())
        parts.append(f"Training took a random sample of the rows: at most {each}.")
    if parts:
        message = f"{' '.join(parts)} The seed is {seed}, and --most-rows sets the size."
        yield Finding("sampled", "note", message, count=len(cases))
