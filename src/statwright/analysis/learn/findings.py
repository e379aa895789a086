"""What to beware of in a learned model and its scores."""

from collections.abc import Iterator

import numpy as np

from statwright.analysis.learn.baselines import guess_called
from statwright.analysis.learn.explanation import overfitting
from statwright.analysis.learn.learners import LEARNERS
from statwright.analysis.learn.learning import Learned
from statwright.analysis.learn.model_names import tested_models, title_of
from statwright.analysis.learn.scorecard import TITLES, shown
from statwright.core import words
from statwright.core.findings import Finding, Measured
from statwright.core.spelling import option, read_option
from statwright.models.learned.predictors import holds_rows

_FEW_VALUES = 10


def model_findings(learned: Learned) -> Iterator[Finding]:
    cases, target = learned.cases, learned.cases.target.name
    if not learned.validation.beats_baseline:
        hardest = learned.validation.contest.hardest
        guess = (
            "a guess" if hardest == "mean" else guess_called(hardest, classes=bool(cases.classes))
        )
        message = (
            f"These rows do not show that the columns predict {target} better than {guess} does. "
            "Do not rely on the model; more rows or other columns may help."
        )
        yield Finding("no_better_than_baseline", "caution", message, (target,))
    if gap := overfitting(learned):
        titles = [title_of(name, learned.request.given) for name in tested_models(learned)]
        message = (
            f"In the tests, {words.listing(titles)} scored better on training rows than on new "
            f"ones: {TITLES[gap.score]} {shown(gap.score, gap.training)} against "
            f"{shown(gap.score, gap.held_out)}. Expect the second, and do not score a model on the "
            "rows that trained it."
        )
        yield Finding("overfitting", "caution" if gap.grave else "note", message, evidence=gap)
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
            f"classes, give {_as_category(target)}."
        )
        yield Finding("few_values", "note", message, (target,), evidence=Measured(len(values)))


def _as_category(name: str) -> str:
    return read_option("types", {name: "category"})


def _samples(learned: Learned) -> Iterator[Finding]:
    cases, seed = learned.cases, learned.request.seed
    total, parts = cases.used.n - sum(cases.rare.values()), []
    if len(cases) < total:
        parts.append(f"A random sample of {len(cases):,} of the {total:,} rows was used.")
    if capped := {n: most for n, most in learned.plan.most_rows.items() if most < len(cases)}:
        each = words.listing(f"{most:,} for {LEARNERS[n].title}" for n, most in capped.items())
        parts.append(f"Training took a random sample of the rows: at most {each}.")
    if parts:
        message = f"{' '.join(parts)} The seed is {seed}, and {option('most_rows')} sets the size."
        yield Finding("sampled", "note", message, count=len(cases))
