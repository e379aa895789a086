"""The challenges that any claim can be put to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from math import isnan

import numpy as np

from statwright.core import progress, words
from statwright.core.errors import StatwrightError
from statwright.methods.challenge import (
    fragile_text,
    reruns,
    rivals,
    rows,
    sizes,
    to_the_mean,
    to_the_mean_text,
)
from statwright.methods.challenge.case_roles import SeriesScale, sampled_positions
from statwright.methods.challenge.claim import Claim, TrialCases, trial_size
from statwright.methods.challenge.holding import Holding, OwnModel
from statwright.methods.challenge.occasions import Occasions
from statwright.methods.challenge.reversal_text import Phrases
from statwright.methods.challenge.reversals import HeldFixed
from statwright.methods.challenge.to_the_mean import ChangeScore
from statwright.methods.challenge.trial import Trial
from statwright.methods.imputation.cases import ImputationNeeds, ImputationPlan
from statwright.methods.imputation.chains import impute
from statwright.methods.verdict import Rerun, Verdict
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.numerics.fold import Batch
from statwright.table import unread
from statwright.table.few_rows import gathered
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

_MOST_COLUMNS, _NOTABLE_LOSS = 1000, 0.05
_IMPUTATIONS, _ROUNDS, _MOST_IMPUTED_CELLS, _MOST_IMPUTED_COLUMNS = 10, 5, 30_000, 8
_KEYS, _TO_THE_MEAN = ("text", "identifier"), "checking for regression to the mean"


@dataclass
class Challenge:
    """One result's trial. ``others`` are the columns that its analysis did not use."""

    cases: TrialCases
    others: list[str]
    alpha: float
    seed: int = DEFAULT_SEED
    trial: Trial = field(default_factory=Trial)

    @classmethod
    def of(
        cls,
        table: Table,
        used: Sequence[str],
        level: float,
        seed: int,
        width: int = 1,
    ) -> "Challenge":
        progress.announce("Challenging the result")
        names, others = _tried(table, used)
        kept, rest = others[:_MOST_COLUMNS], others[_MOST_COLUMNS:]
        cases = TrialCases.of(table, names, seed, width=width)
        challenge = cls(cases, kept, 1 - level, seed)
        challenge.skip_columns(len(rest))
        return challenge

    @classmethod
    def bare(cls, table: Table, level: float) -> "Challenge":
        """For a design whose rows are not its cases, so that no other column can be tried."""
        return cls(TrialCases(table, Batch({}, None, np.empty(0, np.intp))), [], 1 - level)

    def on_scale(self, scale: SeriesScale) -> "Challenge":
        """The same trial, of series as the analysis related them."""
        cases = self.cases
        if cases.roles.periods is None:
            return self
        return replace(
            self, cases=TrialCases(cases.table, cases.batch, replace(cases.roles, scale=scale))
        )

    def on_scale_of(self, claim: Claim) -> "Challenge":
        """The same for an analysis that has no fit at hand."""
        if self.cases.roles.periods is None:
            return self
        return self.on_scale(reruns.scale_of(self.cases, claim))

    def skip_columns(self, count: int) -> None:
        if count:
            self.trial.skipped.append(f"holding the last {words.counted(count, 'column')} fixed")

    def by_other_columns(
        self,
        claim: Claim,
        *,
        clear: bool,
        n_claims: int = 1,
        leads: bool = True,
        model: OwnModel | None = None,
    ) -> None:
        """Only the claim that ``leads`` is told when it halves, or when it stands."""
        start = self.by_its_start(claim, clear=clear) if leads else None
        others = [name for name in self.others if name != start]
        holding = Holding(self.trial, self.cases, claim, self.alpha, clear, leads, model)
        self.skip_columns(holding.run(others, n_claims))

    def by_its_start(self, claim: Claim, *, clear: bool) -> str | None:
        """The column from which one side is a change, if regression to the mean is then at work."""
        cases = self.cases
        for score, other in ((claim.y, claim.x), (claim.x, claim.y))[: 1 + claim.is_correlation]:
            change = to_the_mean.change_in(cases, score, rivals.beside(claim, score, self.others))
            if change is None:
                continue
            if change.start != other.label:
                turned = replace(claim, y=score, x=other)
                return change.start if self.by_uneven_start(cases, turned, change) else None
            if clear and (found := to_the_mean.coupled(cases, score, change)):
                self.trial.add(to_the_mean_text.on_coupling(found, score.label), _TO_THE_MEAN)
                return change.start
        return None

    def by_uneven_start(self, cases: TrialCases, claim: Claim, change: ChangeScore) -> bool:
        objection = None
        if found := to_the_mean.uneven_start(cases, claim, change):
            held = HeldFixed.of(cases, [reruns.with_model_errors(cases, found)])
            phrases = Phrases.of(claim).among(cases, found)
            objection = to_the_mean_text.on_uneven_start(
                held, phrases, of_groups=bool(claim.x.names)
            )
        self.trial.add(objection, _TO_THE_MEAN)
        return found is not None

    def by_chosen_extremes(self, occasions: Occasions | None, columns: Sequence[str]) -> None:
        if occasions:
            found = occasions.chosen_extremes()
            objection = to_the_mean_text.on_extremes(found, tuple(columns)) if found else None
            self.trial.add(objection, _TO_THE_MEAN * bool(found))

    def by_influential_rows(
        self,
        claim: Claim,
        rerun: Callable[[Table], Verdict],
        what: str,
        suspected: Sequence[int] = (),
        *,
        units: bool = True,
    ) -> bool:
        """Whether the verdict rests on a few rows, or on one of the ``units``.

        ``what`` names the claim's estimate.
        """
        found = rows.reliance(self.cases, claim, rerun, self.alpha, suspected)
        objection = fragile_text.on_rows(found, claim.subjects, what) if found else None
        structure, tried = self.cases.table.structure, "the most influential rows"
        if units and structure.cluster and not (structure.strata or objection):
            name, tried = structure.cluster, f"the most influential {structure.cluster}"
            if unit := rows.unit_reliance(self.cases, claim, rerun, self.alpha):
                columns, where = (*claim.subjects, name), f"{name} {unit[0]}"
                objection = fragile_text.on_some(unit[1], columns, what, where, "it")
        self.trial.add(objection, f"leaving out {tried}")
        return objection is not None

    def by_ranks(self, columns: Sequence[str], own: Verdict, ranks: Verdict) -> None:
        if isnan(ranks.p_value):
            return
        found = Rerun(own, ranks, self.alpha)
        objection = fragile_text.on_ranks(found, columns) if found.disagrees else None
        self.trial.add(objection, "ranking the values")

    def by_ranks_on_a_line(self, claim: Claim) -> None:
        """For a least-squares slope, which has no rank test of its own."""
        is_own = not self.cases.is_sample and self.cases.roles.periods is None
        own = claim.verdict if is_own else reruns.as_a_line(self.cases, claim)
        ranks = reruns.as_a_line(self.cases, replace(claim, scale="ranks"))
        self.by_ranks(claim.subjects, own, ranks)

    def by_size(self, size: sizes.Size | None, columns: Sequence[str], *, clear: bool) -> None:
        self.trial.add(objection := sizes.objection(size, columns, clear=clear))
        if objection and size and size.relative:
            self.trial.values.update(lift_low=size.relative[0], lift_high=size.relative[1])

    def by_imputation(self, claim: Claim, n_dropped: int) -> None:
        table = self.cases.table
        if n_dropped < _NOTABLE_LOSS * table.n:
            return
        if not table.structure.is_plain:
            self.trial.skipped.append("imputing the gaps, which takes rows to be independent")
            return
        width = len(claim.columns)
        if table.n * (width + 4) > _MOST_IMPUTED_CELLS or width > _MOST_IMPUTED_COLUMNS:
            self.trial.skipped.append("imputing the gaps, which takes long on a table this large")
            return
        table = gathered(table, [*claim.columns, *self.others[: reruns.MOST_SCREENED]])
        gapped = [name for name, _ in RowsUsed.of(table, claim.columns).gaps]
        auxiliary = reruns.helpers(table, gapped, self.others) if gapped else []
        if not auxiliary and not claim.held:
            self.trial.skipped.append("imputing the gaps, since no other column predicts them")
            return
        plan = ImputationPlan(
            imputations=_IMPUTATIONS, iterations=_ROUNDS, seed=self.seed, auxiliary=auxiliary
        )
        try:
            imputations = impute(table, ImputationNeeds(claim.columns), plan)
        except StatwrightError:
            self.trial.skipped.append("imputing the gaps, which these rows do not allow")
            return
        own = reruns.as_a_line(self.cases, claim)
        found = Rerun(own, reruns.over_imputations(imputations.tables(), claim), self.alpha)
        differs = found.disagrees and abs(own.estimate - found.other.estimate) >= own.std_error
        objection = fragile_text.on_gaps(found, claim.columns, auxiliary) if differs else None
        self.trial.add(objection, "imputing the gaps")


def _tried(table: Table, used: Sequence[str]) -> tuple[list[str], list[str]]:
    """The columns that a trial reads, and all the others that it might hold fixed."""
    others = rivals.holdable(table, used)
    names = dict.fromkeys([*used, *others[:_MOST_COLUMNS]])
    return [name for name in names if table.column(name).type not in _KEYS], others


def expect_challenge(table: Table, used: Sequence[str], seed: int, width: int) -> None:
    """Let the next pass over a file keep the cases that ``Challenge.of`` will draw."""
    if unread.n_cells(table, used):
        size = trial_size(len(_tried(table, used)[0]), width)
        unread.expect(table, sampled_positions(table, size, seed))
