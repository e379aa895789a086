"""The gap that a report's sentence tells, and how much of it other columns account for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from statwright.core.frozen import frozen
from statwright.methods.challenge import reversals
from statwright.methods.challenge.claim import Claim, ClaimRows, TrialCases
from statwright.methods.challenge.joint_design import JointDesign, Key
from statwright.methods.challenge.reversals import HALF, HeldFixed, Reversal
from statwright.methods.challenge.strata import MOST_INDICATORS
from statwright.methods.challenge.together import fewest
from statwright.numerics.arrays import is_known
from statwright.numerics.slopes import midranks
from statwright.numerics.tally import Tally
from statwright.reports.bins import cuts_of
from statwright.reports.privacy import FEWEST_SHOWN
from statwright.reports.profiles import event_in, fewest_compared, is_long_tailed

# The share of a gap that may be left if it all but vanishes, and if over half is surely lost,
# whichever way the others are modelled; and the share that is worth a further name.
_LITTLE, _UNDER_HALF, _SLACK = 0.25, 0.4, 0.15


@frozen(eq=False)
class ToldGap:
    """That between the groups or bins of a claim's x in which its y is highest and lowest.

    A line through ranks can go flat while this stands, so what is said of a link is tried here.
    In R: the contrast of those two levels in ``lm(y ~ factor(x) + others)``.
    """

    cases: TrialCases
    claim: Claim
    own: ClaimRows

    @classmethod
    def of(cls, cases: TrialCases, claim: Claim) -> Self | None:
        batch, column, by = cases.batch, *map(cases.table.column, claim.subjects)
        y, x = claim.y.values(batch), batch[by.name]
        among = ~np.isnan(y) & is_known(x)
        among &= True if cases.roles.known is None else cases.roles.known
        if not among.any():
            return None
        if by.type != "category":
            x = np.searchsorted(cuts_of(by, Tally.of(x, batch.weights)), x)
        y, codes, counts = y[among], x[among], batch.counts[among]
        tally = Tally.of(y, counts)
        if column.type == "ordinal" and len(tally) > 1:
            y = np.isin(y, event_in(column, tally)[0]).astype(np.float64)
        elif is_long_tailed(column, tally) and cases.table.structure.is_plain:
            y = midranks(y, counts)
        dependence, sizes = cases.roles.dependence.take(among), np.bincount(codes, counts)
        weights, groups = dependence.weights(counts), np.flatnonzero(sizes >= FEWEST_SHOWN)
        if len(groups) > 2 and by.type == "category":
            least = fewest_compared(sizes[groups].tolist(), of_shares=column.is_labelled)
            groups = groups[sizes[groups] >= least]
        if len(groups) < 2:
            return None
        means = np.bincount(codes, y * weights)[groups] / np.bincount(codes, weights)[groups]
        low, *between, high = groups[np.argsort(means.round(12), kind="stable")].tolist()
        apart = sorted(between, key=lambda code: -sizes[code])[:MOST_INDICATORS]
        rest = ~np.isin(codes, [low, high, *apart])
        rows = np.array([y, *(codes == code for code in (high, *apart)), rest], np.float64)
        own = ClaimRows(rows, among, counts, dependence)
        return cls(cases, replace(claim, scale="slope"), own) if own.varies else None

    def as_borne_out(self, found: Reversal) -> Reversal | None:
        """It only weakens if a clear part of the gap is left, or much of a plain line's slope."""
        if (gap := reversals.held(self.claim, found.strata, self.own)) is None:
            return None
        if found.fate == "reverses":
            return found if gap.left < -reversals.SLIGHT else None
        if found.fate == "weakens":
            return found if abs(gap.left) < HALF else None
        plain = found.strata
        if plain.trends is not None:
            plain = replace(plain, codes=np.minimum(plain.codes, 0))
        line = reversals.held(self.claim, plain, self.cases.rows_of(self.claim))
        if all(one and _is_gone(one) for one in (gap, line)):
            return found
        return replace(found, fate="weakens") if abs(gap.left) < _UNDER_HALF else None

    def lost_to(self, names: Sequence[str], *, may_reverse: bool) -> HeldFixed | None:
        """With the few of these columns that take over half of it, if they do."""
        keys: list[Key] = [(name,) for name in names]
        design = JointDesign.of(self.cases, self.claim, self.own, names, None)
        if not (left := design.size_left(keys)) < _UNDER_HALF:
            return None
        slack = min(_SLACK, _UNDER_HALF - left)
        gap = design.held(fewest(keys, design.size_left, slack), self.own)
        if gap is None or not gap.left < _UNDER_HALF:
            return None
        if may_reverse and gap.left < 0 and reversals.is_clear(gap.within):
            return HeldFixed.of(self.cases, [replace(gap, fate="reverses")])
        return HeldFixed.of(self.cases, [gap]) if gap.left > -HALF else None


def _is_gone(found: Reversal) -> bool:
    return abs(found.left) < (_LITTLE / 2 if reversals.is_clear(found.within) else _LITTLE)
