"""The trial of a mixed model's coefficient. Only the model, fitted again, gives a verdict."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from statwright.analysis.regression.checks import unit_means, varying_slopes
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.methods.challenge import fragile_text
from statwright.methods.challenge.battery import Challenge
from statwright.methods.challenge.claim import Claim
from statwright.methods.challenge.trial import Objection
from statwright.methods.verdict import Rerun, Verdict
from statwright.models.design import names_in, term_label
from statwright.models.fitting.fit import Fit
from statwright.models.fitting.fitting import fit_model
from statwright.models.fitting.residuals import Working
from statwright.models.fitting.rows import DesignBlock
from statwright.models.formula.terms import Formula
from statwright.models.mixed.design import RandomDesign, UnitGrouping
from statwright.models.regression.model import Coefficient, RegressionModel
from statwright.numerics.arrays import Floats
from statwright.table.arrays import with_levels
from statwright.table.table import Table

# In standard errors: how far a unit must move an estimate to be suspected, and to be blamed.
_SUSPECT, _DECISIVE, _FEWEST_UNITS = 0.5, 1.5, 5


@frozen
class UnitChallenge:
    """``verdict_in`` reads the coefficient from another fit's model."""

    test: Challenge
    fit: Fit
    coefficient: Coefficient
    claim: Claim
    verdict_in: Callable[[RegressionModel], Verdict]

    def run(self) -> None:
        self.by_own_slopes()
        blended = (check.column for check in unit_means(self.fit) if check.flagged)
        self.test.trial.is_open |= self.coefficient.column in blended
        if not self.test.by_influential_rows(self.claim, self._on, self._what, units=False):
            self.by_units()
        self.test.trial.skipped.append("ranks and imputing, which take rows to be independent")

    @property
    def _what(self) -> str:
        return f"the coefficient of {self.coefficient.term}"

    def _on(self, table: Table, formula: Formula | None = None) -> Verdict:
        return self.verdict_in(fit_model(self.fit.problem.again(table, formula)).model)

    def by_own_slopes(self) -> None:
        """If the checks found that the slope differs among units, fit the model that lets it."""
        problem, trial, term = self.fit.problem, self.test.trial, (self.claim.x.expression,)
        flagged = [c for c in varying_slopes(self.fit) if c.flagged and c.terms[0] == term]
        if not flagged:
            return
        trial.is_open, group = True, max(flagged, key=lambda check: check.size).terms[1]
        with suppress(StatwrightError):
            wider = problem.formula.with_slope(term, names_in(group))
            other, way = self._on(problem.rows.table, wider), f"vary by {term_label(group)}"
            estimate, low, high = (words.number(v, 3) for v in (other.estimate, *other.interval))
            trial.add(None, f"letting it {way}")
            trial.remarks.append(
                f"If allowed to {way}, {self._what} is {estimate} "
                f"({words.confidence(1 - self.test.alpha)} {low} to {high})."
            )

    def by_units(self) -> None:
        """Leave out the unit whose residuals pull hardest on the coefficient."""
        fit, own = self.fit, self.claim.verdict
        assert fit.variation is not None
        assert fit.working is not None
        design, root = fit.variation.effects.design, fit.model.estimates.root
        pull = root @ (fit.model.contrast_of(self.coefficient.column) @ root) / own.std_error
        step = partial(_pulls, design, fit.working, pull)
        pulls = fit.problem.rows.fold(step, at_least=fit.variation.effects.layout.size)
        candidates = [
            (float(sizes.max()), int(sizes.round(7).argmax()), one)
            for one, sizes in zip(design.groupings, design.by_grouping(abs(pulls)), strict=True)
            if len(one.variables) == 1 and len(one.variables[0].levels) >= _FEWEST_UNITS
        ]
        if candidates:
            size, unit, one = max(candidates, key=lambda candidate: candidate[0])
            objection = self._without(one, unit) if size >= _SUSPECT else None
            self.test.trial.add(objection, "leaving out the most influential unit")

    def _without(self, one: UnitGrouping, unit: int) -> Objection | None:
        name, label, own = one.label, one.variables[0].levels[unit], self.claim.verdict
        rest = [level for level in one.variables[0].levels if level != label]
        with suppress(StatwrightError):
            other = self._on(with_levels(self.fit.problem.rows.table, name, rest))
            rerun, shift = Rerun(own, other, self.test.alpha), abs(own.estimate - other.estimate)
            if rerun.disagrees and shift >= _DECISIVE * other.std_error:
                where, columns = f"{name} {label}", (*self.claim.subjects, name)
                return fragile_text.on_some(rerun, columns, self._what, where, "it")
        return None


def _pulls(design: RandomDesign, working: Working, pull: Floats, block: DesignBlock) -> Floats:
    found = working.residuals(block)
    scores = found.pearson * (1 if found.root_weights is None else found.root_weights)
    return design.members(block.grouped[1]).T @ block.counted(
        pull @ block.x * scores / working.scale
    )
