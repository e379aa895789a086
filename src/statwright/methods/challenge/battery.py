"""The challenges that any claim can be put to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from math import isnan

import numpy as np

from statwright.core import progress, words
from statwright.core.errors import StatwrightError
from statwright.methods.challenge import fragile_text, reruns, reversal_text, reversals, rows, sizes
from statwright.methods.challenge.claim import Claim, TrialCases, analysable
from statwright.methods.challenge.trial import Trial
from statwright.methods.imputation.cases import ImputationNeeds, ImputationPlan
from statwright.methods.imputation.chains import impute
from statwright.methods.verdict import Rerun, Verdict
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.numerics.fold import Batch
from statwright.table.few_rows import gathered
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

_MOST_COLUMNS, _NOTABLE_LOSS = 1000, 0.05
_IMPUTATIONS, _ROUNDS, _MOST_IMPUTED_CELLS, _MOST_IMPUTED_COLUMNS = 10, 5, 30_000, 8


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
        cls, table: Table, used: Sequence[str], level: float, seed: int, width: int = 1
    ) -> "Challenge":
        progress.announce("Challenging the result")
        others = [name for name in analysable(table) if name not in used]
        kept, rest = others[:_MOST_COLUMNS], others[_MOST_COLUMNS:]
        challenge = cls(
            TrialCases.of(table, [*used, *kept], seed, width=width), kept, 1 - level, seed
        )
        challenge.skip_columns(len(rest))
        return challenge

    @classmethod
    def bare(cls, table: Table, level: float) -> "Challenge":
        """For a design whose rows are not its cases, so that no other column can be tried."""
        return cls(TrialCases(table, Batch({}, None, np.empty(0, np.intp))), [], 1 - level)

    def skip_columns(self, count: int) -> None:
        if count:
            self.trial.skipped.append(f"holding the last {words.counted(count, 'column')} fixed")

    def by_other_columns(
        self,
        claim: Claim,
        n_claims: int = 1,
        confirms: Callable[[reversals.Reversal], bool] | None = None,
    ) -> None:
        """A claim that a straight line only approximates is one that the model ``confirms``."""
        search = reversals.search(self.cases, claim, self.others, n_claims)
        if confirms and search.found and not confirms(search.found[0]):
            search.found.clear()
        sample = f" (in a sample of {self.cases.batch.n:,} rows)" * self.cases.is_sample
        tried = f"holding {words.counted(search.n_tried, 'other column')} fixed in turn{sample}"
        objection = reversal_text.objection(self.cases, search.found) if search.found else None
        self.trial.add(objection, tried * bool(search.n_tried))
        self.skip_columns(search.n_skipped)
        if search.unsettled and not search.found:
            self.trial.remarks.append(reversal_text.unsettled(claim, search.unsettled))
            self.trial.is_open = True

    def by_influential_rows(
        self,
        claim: Claim,
        rerun: Callable[[Table], Verdict],
        what: str,
        suspected: Sequence[int] = (),
    ) -> bool:
        """Whether the claim's verdict rests on a few rows. ``what`` names its estimate."""
        found = rows.reliance(self.cases, claim, rerun, self.alpha, suspected)
        objection = fragile_text.on_rows(found, claim.subjects, what) if found else None
        self.trial.add(objection, "leaving out the most influential rows")
        return found is not None

    def by_ranks(self, columns: Sequence[str], own: Verdict, ranks: Verdict) -> None:
        if isnan(ranks.p_value):
            return
        found = Rerun(own, ranks, self.alpha)
        objection = fragile_text.on_ranks(found, columns) if found.disagrees else None
        self.trial.add(objection, "ranking the values")

    def by_ranks_on_a_line(self, claim: Claim) -> None:
        """For a least-squares slope, which has no rank test of its own."""
        own = reruns.as_a_line(self.cases, claim) if self.cases.is_sample else claim.verdict
        ranks = reruns.as_a_line(self.cases, replace(claim, scale="ranks"))
        self.by_ranks(claim.subjects, own, ranks)

    def by_size(self, size: sizes.Size | None, columns: Sequence[str], *, clear: bool) -> None:
        self.trial.add(sizes.objection(size, columns, clear=clear))

    def by_imputation(self, claim: Claim, n_dropped: int) -> None:
        table = self.cases.table
        if n_dropped < _NOTABLE_LOSS * table.n:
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
