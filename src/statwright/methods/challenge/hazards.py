"""The challenges of a hazard ratio. Each fits Cox's model again, since times may be censored."""

from contextlib import suppress
from dataclasses import dataclass, replace
from math import exp, isnan
from typing import Literal

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.methods.challenge import fragile_text, reversal_text, rows
from statwright.methods.challenge.battery import Challenge
from statwright.methods.challenge.reversals import CLEAR, HeldFixed
from statwright.methods.challenge.trial import Objection
from statwright.methods.restating.measures import either_restates
from statwright.methods.verdict import Rerun, Verdict
from statwright.models.fitting.cox import CoxSolution
from statwright.models.fitting.problem import prepare
from statwright.models.fitting.settings import ModelSettings
from statwright.models.formula.arithmetic import Expression
from statwright.models.formula.terms import Formula
from statwright.table.arrays import table_of
from statwright.table.few_rows import gathered
from statwright.table.table import Table

_MOST_COLUMNS, _FEWEST_IN_STRATUM, _MOST_SUSPECTS = 40, 3, 3
# The share of the log ratio that is left if it has all but vanished, and if it is in doubt.
_LEFT, _HALF = 0.2, 0.5


@dataclass(frozen=True)
class HazardClaim:
    """That the design's column ``label``, which reads the ``columns``, goes with the hazard."""

    formula: Formula
    settings: ModelSettings
    label: str
    columns: tuple[str, ...]

    def solved(self, table: Table, holding: str | None = None, also: str = "") -> CoxSolution:
        """Labels are held fixed as strata, and numbers as a term. Rows must have ``also``."""
        formula = self.formula
        if holding is not None and table.column(holding).is_labelled:
            formula = replace(formula, strata=(*formula.strata, holding))
        elif holding is not None:
            formula = replace(formula, terms=(*formula.terms, (Expression.column(holding),)))
        return CoxSolution.of(prepare(table, formula, self.settings, also=[also] if also else []))

    def verdict(self, solved: CoxSolution) -> Verdict:
        model = solved.model
        if self.label not in model.design.labels:
            return Verdict()
        contrast = model.contrast_of(model.design.labels.index(self.label))
        return Verdict.of(model.estimates.estimate(contrast), 0.95)


def try_hazard(test: Challenge, source: Table, claim: HazardClaim, *, holding: bool) -> None:
    """By a few rows and, if ``holding``, by each other column."""
    cases = test.cases
    if cases.is_sample and claim.settings.cluster:
        test.trial.skipped.append("the challenges, which take long on this many clustered rows")
        return
    if cases.is_sample:
        columns = {name: source.column(name) for name in cases.batch.columns}
        table = table_of(source, columns, cases.batch.columns)
    else:
        table = gathered(source, [*dict.fromkeys([*cases.batch.columns, *claim.settings.columns])])
    try:
        solved = claim.solved(table)
    except StatwrightError:
        test.trial.skipped.append("the challenges, since a sample of the rows has too few events")
        return
    if holding:
        _by_other_columns(test, table, claim, claim.verdict(solved))
    if not cases.is_sample:
        _by_rows(test, table, claim, solved)


def _is_worth_holding(test: Challenge, claim: HazardClaim, name: str) -> bool:
    """A copy of the time, the status or the predictor would remove any link, and show nothing."""
    follow_up, table = claim.formula.follow_up, test.cases.table
    assert follow_up is not None
    own = [follow_up.duration, follow_up.status, *claim.columns]
    batch, column = test.cases.batch.complete(name, *own), table.column(name)
    count = len(np.unique(batch[name]))
    if 2 * batch.n < test.cases.batch.n or count < 2:
        return False
    if column.is_labelled and _FEWEST_IN_STRATUM * count > batch.n:
        return False
    sides = [(batch[one], table.column(one).type == "category") for one in (name, *own)]
    return not any(either_restates(side, sides[0], batch.counts) for side in sides[1:])


def _by_other_columns(test: Challenge, table: Table, claim: HazardClaim, own: Verdict) -> None:
    reruns: dict[str, Rerun] = {}
    for name in test.others[:_MOST_COLUMNS]:
        if _is_worth_holding(test, claim, name):
            with suppress(StatwrightError):
                whole = test.cases.batch.present(name).all()
                pooled = own if whole else claim.verdict(claim.solved(table, also=name))
                reruns[name] = Rerun(pooled, claim.verdict(claim.solved(table, name)), test.alpha)
    reruns = {name: one for name, one in reruns.items() if not isnan(one.other.p_value)}
    undone = sorted(filter(lambda n: _is_undone(reruns[n]), reruns), key=lambda n: _left(reruns[n]))
    sample = f" (in a sample of {test.cases.batch.n:,} rows)" * test.cases.is_sample
    tried = f"holding {words.counted(len(reruns), 'other column')} fixed in turn{sample}"
    objection = _objection(claim, undone, reruns[undone[0]], sample) if undone else None
    test.trial.add(objection, tried * bool(reruns))
    test.skip_columns(len(test.others[_MOST_COLUMNS:]))
    doubtful = [n for n, one in reruns.items() if one.change == "lost" and _left(one) < _HALF]
    if doubtful and not undone:
        held = words.listing(doubtful, last="or", most=3)
        test.trial.remarks.append(
            f"With {held} held fixed, the hazard ratio of {claim.label} is nearer 1 and no longer "
            "clear."
        )
        test.trial.is_open = True


def _left(found: Rerun) -> float:
    return found.other.estimate / (found.own.estimate or np.nan)


def _is_undone(found: Rerun) -> bool:
    """The ratio must have been clear, keep little of its size, and surely have moved."""
    moved = abs(found.other.estimate - found.own.estimate) >= CLEAR * found.other.std_error
    reverses = _left(found) < 0 and found.other.p_value < found.alpha
    return moved and (reverses or (found.own.p_value < found.alpha and _left(found) <= _LEFT))


def _objection(claim: HazardClaim, names: list[str], found: Rerun, sample: str) -> Objection:
    name, *also = names[:5]
    logs = found.own.estimate, found.other.estimate, *found.other.interval
    overall, within, low, high = (exp(min(value, 700)) for value in logs)
    reverses = _left(found) < 0 and found.other.p_value < found.alpha
    fate: Literal["reverses", "vanishes"] = "reverses" if reverses else "vanishes"
    held = HeldFixed(fate, name, tuple(also), None, overall, within, (low, high))
    subject = words.listing(claim.columns)
    sentence = f"link between {subject} and the hazard {reversal_text.clause(held)}"
    shown = [words.number(value, 3, spread=high - low) for value in (overall, within, low, high)]
    message = (
        f"The {sentence}: the hazard ratio of {claim.label} is {shown[0]} without it, but "
        f"{shown[1]} (95% CI {shown[2]} to {shown[3]}) with it{sample}"
        + f". Holding {words.listing(also, last='or')} fixed also undoes it"
        * bool(also)
        + f". The data cannot tell a confounder from a mediator. If {name} comes before {subject}, "
        "go by the second figure; if it follows from it, or was recorded during follow-up, go by "
        "the first."
    )
    columns = (*claim.formula.outcome.names, *claim.columns, name, *also)
    finding = Finding("simpson", "caution", message, columns, evidence=held)
    return Objection(f"But the {sentence}.", finding)


def _by_rows(test: Challenge, table: Table, claim: HazardClaim, solved: CoxSolution) -> None:
    """The suspects pull the estimate most, or lie farthest out in the predictor."""
    model, follow_up = solved.model, claim.formula.follow_up
    if follow_up is None or claim.label not in model.design.labels:
        return
    at, scores = (
        model.design.labels.index(claim.label),
        pl.concat(solved.score_sums("row").gather()),
    )
    covariance = solved.classical_root @ solved.classical_root.T
    pulls = scores.drop("row").to_numpy() @ covariance @ solved.objective.transform[at]
    numbers = scores["row"].to_numpy()
    order = np.lexsort((numbers, -abs(pulls).astype(np.float32)))
    alike = numbers[order[pulls[order] * pulls[order[0]] > 0][:_MOST_SUSPECTS]].tolist()
    sets = [tuple(alike[:1]), tuple(sorted(alike))]
    if any(level is None for _, level in model.design.regressors[at].parts):
        block = solved.problem.rows.encoder.encode(solved.problem.rows.sample(1))
        farthest = np.argmax(abs(block.x[at] - np.median(block.x[at])))
        sets.insert(1, (int(block.row_numbers[farthest]),))
    own = claim.verdict(solved)

    def retest(rest: Table) -> Verdict:
        return claim.verdict(claim.solved(rest))

    found = rows.blamed(table, follow_up.duration, own, sets, retest, test.alpha)
    subjects = (*claim.formula.outcome.names, *claim.columns)
    what = f"the log hazard ratio of {claim.label}"
    objection = fragile_text.on_rows(found, subjects, what) if found else None
    test.trial.add(objection, "leaving out the most influential rows")
