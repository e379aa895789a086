"""What to beware of in a learned model and its scores."""

from collections.abc import Iterator

import numpy as np

from statwright.analysis.learn.explanation import overfitting
from statwright.analysis.learn.learners import LEARNERS
from statwright.analysis.learn.learning import Learned
from statwright.analysis.learn.scorecard import TITLES, shown
from statwright.core import words
from statwright.core.findings import Finding, Measured
from statwright.core.spelling import option, read_option
from statwright.models.learned.predictors import holds_rows

_FEW_VALUES = 10


def model_findings(learned: Learned) -> Iterator[Finding]:
    cases, target = learned.cases, learned.cases.target.name
    if not learned.validation.beats_baseline:
        message = (
            f"These rows do not show that the columns predict {target} better than a guess does. "
            "Do not rely on the model; more rows or other columns may help."
        )
        yield Finding("no_better_than_baseline", "caution", message, (target,))
    if cases.grouped_by and not learned.request.group:
        message = (
            f"{cases.grouped_by} repeats, so the scores are for ones that the model has not seen. "
            f"To treat its rows as separate cases, give {_as_category(cases.grouped_by)}."
        )
        yield Finding("grouped", "note", message, (cases.grouped_by,))
    if gap := overfitting(learned):
        message = (
            f"The model fits its own rows better than new ones: {TITLES[gap.score]} "
            f"{shown(gap.score, gap.training)} against {shown(gap.score, gap.held_out)}. Expect "
            "the second, and do not score it on the rows that trained it."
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
