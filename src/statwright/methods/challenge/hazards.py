"""The challenges of a hazard ratio. Each fits Cox's model again, since times may be censored."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from math import exp, isnan

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.methods.challenge import fragile_text, reversal_text, rows
from statwright.methods.challenge.battery import Challenge
from statwright.methods.challenge.joint_design import Key
from statwright.methods.challenge.reversal_text import Phrases
from statwright.methods.challenge.reversals import CLEAR, HALF, LEFT, Fate, HeldFixed
from statwright.methods.challenge.together import fewest
from statwright.methods.restating.measures import either_restates
from statwright.methods.verdict import Rerun, Verdict
from statwright.models.fitting.cox import CoxSolution
from statwright.models.fitting.problem import prepare
from statwright.models.fitting.settings import ModelSettings
from statwright.models.formula.arithmetic import Expression
from statwright.models.formula.terms import Formula
from statwright.table.arrays import table_of
from statwright.table.column import Column
from statwright.table.few_rows import gathered
from statwright.table.table import Table

_MOST_COLUMNS, _FEWEST_IN_STRATUM, _MOST_SUSPECTS = 40, 3, 3
_MOST_WIDTH, _CASES_EACH, _MOSTLY, _SLACK = 15, 15, 0.7, 0.1


@frozen
class HazardClaim:
    """That the design's column ``label``, which reads the ``columns``, goes with the hazard."""

    formula: Formula
    settings: ModelSettings
    label: str
    columns: tuple[str, ...]

    @property
    def called(self) -> str:
        """Such as "age", or for a level "sex = 1 against sex = 2"."""
        name, reference = self.columns[0], self.settings.reference
        if len(self.columns) > 1 or not self.label.startswith(f"{name}["):
            return self.label
        level = self.label[len(name) + 1 : -1]
        if name not in reference:
            return f"{name} = {level}"
        return " against ".join(words.level_named(name, one) for one in (level, reference[name]))

    def solved(
        self, table: Table, holding: Sequence[str] = (), also: Sequence[str] = ()
    ) -> CoxSolution:
        """A lone column of labels is held as strata, and others as terms. Rows need ``also``."""
        formula = self.formula
        if len(holding) == 1 and table.column(holding[0]).is_labelled:
            formula = replace(formula, strata=(*formula.strata, *holding))
        else:
            terms = ((Expression.column(name),) for name in holding)
            formula = replace(formula, terms=(*formula.terms, *terms))
        return CoxSolution.of(prepare(table, formula, self.settings, also=also))

    def verdict(self, solved: CoxSolution) -> Verdict:
        model = solved.model
        if self.label not in model.design.labels:
            return Verdict()
        contrast = model.contrast_of(model.design.labels.index(self.label))
        return Verdict.of(model.estimates.estimate(contrast), 0.95)


def try_hazard(
    test: Challenge, source: Table, claim: HazardClaim, *, holding: bool, leads: bool = True
) -> None:
    """By a few rows and, if ``holding``, by each other column.

    The conclusion tells what is left only of the claim that ``leads`` it.
    """
    cases = test.cases
    if cases.is_sample:
        arrays, roles, settings = dict(cases.batch.columns), cases.roles, claim.settings
        columns = {name: source.column(name) for name in arrays}
        for name, values in (
            (settings.cluster, roles.units),
            (settings.survey_weights, roles.sampling),
        ):
            if name and name not in arrays and values is not None:
                arrays[name], columns[name] = values * 1.0, Column(name, "number")
        table, claim = (
            table_of(source, columns, arrays),
            replace(claim, settings=replace(settings, strata=None)),
        )
    else:
        table = gathered(source, [*dict.fromkeys([*cases.batch.columns, *claim.settings.columns])])
    try:
        solved = claim.solved(table)
    except StatwrightError:
        test.trial.skipped.append("the challenges, since a sample of the rows has too few events")
        return
    if holding:
        _by_other_columns(test, table, claim, claim.verdict(solved), leads=leads)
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


def _by_other_columns(
    test: Challenge, table: Table, claim: HazardClaim, own: Verdict, *, leads: bool
) -> None:
    def rerun(names: Sequence[str], among: Sequence[str] = ()) -> Rerun:
        """In the rows that have these columns and those of ``among``."""
        needed = among or names
        with suppress(StatwrightError):
            whole = test.cases.batch.present(*needed).all()
            pooled = own if whole else claim.verdict(claim.solved(table, also=needed))
            return Rerun(pooled, claim.verdict(claim.solved(table, names, needed)), test.alpha)
        return Rerun(own, Verdict(), test.alpha)

    others = [name for name in test.others if name != claim.settings.cluster]
    singly: dict[Key, Rerun] = {
        (n,): rerun([n]) for n in others[:_MOST_COLUMNS] if _is_worth_holding(test, claim, n)
    }
    singly = {key: one for key, one in singly.items() if not isnan(one.other.p_value)}
    singly = dict(sorted(singly.items(), key=lambda item: round(_left(item[1]), 9)))
    found, is_clear = dict(singly), own.p_value < test.alpha
    together = _affordable(test, [name for (name,) in singly]) if is_clear else []
    way = " (in turn)" * (len(singly) > 1)
    if together and not any(map(_is_undone, singly.values())):
        everything = rerun(together) if together[1:] else singly[together[0],]
        way = " (in turn and together)" if together[1:] else way
        if _left(everything) < HALF and together[1:]:
            slack = max(everything.other.std_error / abs(everything.own.estimate), _SLACK)
            keys = fewest(
                [(name,) for name in together],
                lambda some: _left(rerun([k[0] for k in some], together)),
                slack,
            )
            few = tuple(key[0] for key in keys)
            found[few] = found.get(few) or rerun(few)
        if leads and not isnan(everything.other.p_value):
            test.trial.standing = _what_is_left(test, claim, tuple(together), everything)
    elif is_clear and not singly and len(claim.formula.terms) == 1:
        test.trial.standing = reversal_text.NONE_TO_HOLD
    undone = [key for key, one in found.items() if _is_undone(one)]
    halved = [k for k, one in found.items() if one.own.p_value < test.alpha and _left(one) < HALF]
    objection = None
    if told := undone or sorted(halved, key=lambda key: _left(found[key])):
        held = _held_fixed(
            test, claim, told[0], found[told[0]], [k[0] for k in told[1:5] if len(k) == 1]
        )
        objection = reversal_text.worded(held, _phrases(test, claim, told[0]))
    sample = f" (in a sample of {test.cases.batch.n:,} rows)" * test.cases.is_sample
    tried = f"holding {words.counted(len(singly), 'other column')} fixed{way}{sample}"
    test.trial.add(objection, tried * bool(singly))
    test.skip_columns(len(others[_MOST_COLUMNS:]))


def _affordable(test: Challenge, names: Sequence[str]) -> list[str]:
    """The first of these, as far as there are full rows for them."""
    batch, chosen, width = test.cases.batch, list[str](), 0
    for name in names:
        own = max(len(test.cases.table.column(name).levels) - 1, 1)
        n_full = batch.take(batch.present(*chosen, name)).n
        if n_full >= _MOSTLY * batch.n and width + own <= min(n_full // _CASES_EACH, _MOST_WIDTH):
            chosen, width = [*chosen, name], width + own
    return chosen


def _left(found: Rerun) -> float:
    return found.other.estimate / (found.own.estimate or np.nan)


def _is_undone(found: Rerun) -> bool:
    """The ratio must have been clear, keep little of its size, and surely have moved."""
    moved = abs(found.other.estimate - found.own.estimate) >= CLEAR * found.other.std_error
    reverses = _left(found) < 0 and found.other.p_value < found.alpha
    return moved and (reverses or (found.own.p_value < found.alpha and _left(found) <= LEFT))


def _held_fixed(
    test: Challenge,
    claim: HazardClaim,
    names: tuple[str, ...],
    found: Rerun,
    also: Sequence[str] = (),
) -> HeldFixed:
    logs = found.own.estimate, found.other.estimate, *found.other.interval
    overall, within, low, high = (exp(min(value, 700)) for value in logs)
    reverses = _left(found) < 0 and found.other.p_value < found.alpha
    fate: Fate = "weakens" if not _is_undone(found) else "reverses" if reverses else "vanishes"
    rest, n = tuple(name for name in also if name not in names), _rows_with(test, claim, names)
    return HeldFixed(fate, names[0], rest, None, overall, within, (low, high), names[1:], n)


def _rows_with(test: Challenge, claim: HazardClaim, names: Sequence[str]) -> int:
    """How many of the model's cases have these columns too."""
    batch = test.cases.batch
    return int(batch.take(batch.present(*claim.formula.names, *names)).n)


def _phrases(test: Challenge, claim: HazardClaim, names: Sequence[str]) -> Phrases:
    x, ratio = words.listing(claim.columns), f"the hazard ratio for {claim.called}"
    columns = (*claim.formula.outcome.names, *claim.columns)
    n_full, n_used = (_rows_with(test, claim, more) for more in (names, ()))
    scope = reversal_text.scope(test.cases, n_full, n_used, len(names))
    subject = f"link between {x} and the hazard"
    return Phrases(subject, ratio, ratio, columns, x, "the follow-up", null=1, scope=scope)


def _what_is_left(test: Challenge, claim: HazardClaim, names: tuple[str, ...], found: Rerun) -> str:
    phrases, also = _phrases(test, claim, names), "also " * (len(claim.formula.terms) > 1)
    figures = _held_fixed(test, claim, names, found)
    test.trial.remainders.append(figures.record())
    within = phrases.figures(figures)[1]
    held = words.listing(names, most=3)
    return f"With {held} {also}held fixed, {phrases.brief} is {within}{phrases.scope}."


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
    what = f"the log hazard ratio for {claim.called}"
    objection = fragile_text.on_rows(found, subjects, what) if found else None
    test.trial.add(objection, "leaving out the most influential rows")
