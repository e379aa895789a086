"""The whole of holding other columns fixed: singly, together, and in the analysis's own model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from math import exp, isnan, nan

from statwright.core import words
from statwright.core.frozen import frozen
from statwright.methods.challenge import reruns, reversal_text, reversals, rivals
from statwright.methods.challenge.claim import Claim, TrialCases
from statwright.methods.challenge.reversal_text import Phrases, Remainder
from statwright.methods.challenge.reversals import (
    HALF,
    LEFT,
    LIKELY,
    HeldFixed,
    Reversal,
    ReversalSearch,
)
from statwright.methods.challenge.strata import Strata
from statwright.methods.challenge.together import Together, together
from statwright.methods.challenge.trial import Objection, Trial
from statwright.methods.verdict import Verdict

_MOST_REFITS = 2
# In standard errors: a slope in a sample that is sure enough to say what share of it is left.
_SEEN = 3.0
# An estimate is no longer clear only if it also keeps less than this share of its statistic.
_FADED = 0.8


@frozen
class OwnModel:
    """A model that a straight line only approximates, and that gives the figures itself.

    ``holding`` fits it again with more columns. ``what`` names its figure, which may be a ratio.
    """

    what: str
    holding: Callable[[Strata], Verdict | None]
    is_ratio: bool = False
    is_linear: bool = False


@dataclass
class Holding:
    """A claim ``is_clear`` if the analysis supports it, and ``leads`` if it is the headline."""

    trial: Trial
    cases: TrialCases
    claim: Claim
    alpha: float
    is_clear: bool
    leads: bool = True
    model: OwnModel | None = None
    refits: dict[tuple[str, ...], Verdict | None] = field(default_factory=dict)

    def run(self, others: Sequence[str], n_claims: int) -> int:
        """Add what is found to the trial, and return how many columns there was no time for."""
        cases, claim = self.cases, self.claim
        search = reversals.search(cases, claim, others, n_claims)
        joint, alike = Together(), list[str]()
        if not (objection := self._first_of(search.found)) and self._can_lose:
            alike = [
                name for name in search.tried if rivals.is_like_the_outcome(cases, claim, name)
            ]
            joint = self._together(search, [name for name in search.tried if name not in alike])
            objection = self._first_of(search.found)
            if self.leads and not objection:
                objection = self._first_of(search.weakened)
            if self.leads and not objection:
                if alike and not search.open:
                    wider = self._together(search, search.tried)
                    joint = joint if joint.all else wider
                self._say_what_is_left(joint, search)
                objection = self._first_of(search.open)
        self.trial.add(objection, self._tried(search, joint))
        self.trial.notes += _left_free(search, joint, alike) if self.leads else []
        return search.n_skipped

    @property
    def _can_lose(self) -> bool:
        """Only a claim can lose half its size, and only if these cases show it."""
        own = self.cases.rows_of(self.claim)
        if not (self.is_clear and own.varies and own.slope.x_squares > 0 and own.slope.scaled):
            return False
        return not self.cases.is_sample or abs(own.slope.statistic) >= _SEEN

    def _together(self, search: ReversalSearch, names: Sequence[str]) -> Together:
        joint = together(self.cases, self.claim, names)
        if joint.all and joint.few and joint.all.has_moved(LIKELY):
            found = reversals.judged(self.cases, joint.few, search.needed)
            known = (one.strata.names for one in (*search.found, *search.weakened, *search.open))
            if found and found.strata.names not in known:
                search.add(found)
        return joint

    def _first_of(self, candidates: Sequence[Reversal]) -> Objection | None:
        """The first that the model bears out, naming any single columns that do as much."""
        for at, found in enumerate(candidates[:_MOST_REFITS]):
            rest = [
                one for one in candidates[at + 1 :] if one.strata.name not in found.strata.names
            ]
            told = [found, *(one for one in rest if len(one.strata.names) == 1)]
            if self.model is None or (verdict := self._refitted(found)) is None:
                told[0] = reruns.with_model_errors(self.cases, found)
                return reversal_text.objection(self.cases, told)
            if self._share(verdict) < HALF and (self.is_clear or verdict.p_value < self.alpha):
                held, phrases = self._in_the_model(told, verdict)
                outcomes = reversal_text.possible_outcomes(self.cases, found)
                charts = reversal_text.objection(self.cases, told).charts
                return replace(reversal_text.worded(held, phrases, outcomes), charts=charts)
        return None

    def _refitted(self, found: Reversal) -> Verdict | None:
        assert self.model is not None
        if found.strata.names not in self.refits:
            self.refits[found.strata.names] = self.model.holding(found.strata)
        return self.refits[found.strata.names]

    def _share(self, verdict: Verdict) -> float:
        return verdict.estimate / (self.claim.verdict.estimate or nan)

    def _in_the_model(
        self, told: Sequence[Reversal], verdict: Verdict
    ) -> tuple[HeldFixed, Phrases]:
        model, held = self.model, HeldFixed.of(self.cases, told)
        assert model is not None
        figures = self.claim.verdict.estimate, verdict.estimate, *verdict.interval
        overall, within, low, high = (exp(min(v, 700)) if model.is_ratio else v for v in figures)
        if held.fate in ("reverses", "vanishes"):
            share = self._share(verdict)
            turns = share < -reversals.SLIGHT and (verdict.p_value < self.alpha or share < -HALF)
            fate: reversals.Fate = "vanishes" if share < 2 * LEFT else "weakens"
            held = replace(held, fate="reverses" if turns else fate)
        phrases = replace(
            Phrases.of(self.claim),
            measure=model.what,
            brief=model.what,
            unit="",
            null=1.0 * model.is_ratio,
            level=1 - self.alpha,
        )
        return replace(held, overall=overall, within=within, interval=(low, high)), phrases

    def _say_what_is_left(self, joint: Together, search: ReversalSearch) -> None:
        found, claim = joint.all, self.claim
        is_adjusted = bool(set(claim.held) - set(claim.subjects))
        if found is None:
            if not (is_adjusted or search.open):
                self.trial.standing = reversal_text.NONE_TO_HOLD
            return
        if joint.few and any(one.strata.names == joint.few.strata.names for one in search.open):
            return
        phrases, share = Phrases.of(claim).among(self.cases, found), found.size_left
        fades = abs(found.within.statistic) < _FADED * abs(found.pooled.statistic)
        if fades and not self.cases.is_sample:
            found = reruns.with_model_errors(self.cases, found)
        held, is_clear = HeldFixed.of(self.cases, [found]), reversals.is_clear(found.within)
        is_lost = fades and not (is_clear or self.cases.is_sample)
        if self.model and (is_lost or self._misleads(found)) and (verdict := self._refitted(found)):
            if isnan(verdict.estimate):
                return
            held, phrases = self._in_the_model([found], verdict)
            share, is_lost = self._share(verdict), verdict.p_value >= self.alpha
        held = replace(held, column=joint.ranked[0], beside=joint.ranked[1:])
        left = Remainder(held, share, not is_lost)
        self.trial.remainders.append(held.record(share))
        noun = reversal_text.noun(self.cases, claim)
        sentence = reversal_text.remainder(left, phrases, noun, also=is_adjusted)
        if share < HALF or not left.is_clear:
            self.trial.remarks.append(sentence)
        else:
            self.trial.standing = sentence

    def _misleads(self, found: Reversal) -> bool:
        """Whether the line halves, or is far from a linear model's own slope."""
        assert self.model is not None
        ratio = found.pooled.value / (self.claim.verdict.estimate or nan)
        return found.size_left < HALF or (self.model.is_linear and not 0.75 < ratio < 1.33)

    def _tried(self, search: ReversalSearch, joint: Together) -> str:
        if not search.tried:
            return ""
        count, ways = len(search.tried), ["in turn"] * (len(search.tried) > 1)
        if joint.all and (n_together := len(joint.all.strata.names)) > 1:
            ways = [
                "in turn and together"
                if n_together == count
                else f"in turn, and {n_together} together"
            ]
        ways += [f"in a sample of {self.cases.batch.n:,} rows"] * self.cases.is_sample
        how = f" ({', '.join(ways)})" if ways else ""
        return f"holding {words.counted(count, 'other column')} fixed{how}"


def _left_free(search: ReversalSearch, joint: Together, alike: Sequence[str]) -> list[str]:
    """A note on the columns that were not held fixed with the rest, and why."""
    reasons = {
        f"overlap with {side}": [name for name, of in search.parts.items() if of == side]
        for side in dict.fromkeys(search.parts.values())
    }
    reasons |= {"near copy": joint.copies, "possible outcome": list(alike)}
    reasons["too few rows to compare"] = [*search.unfit, *joint.beyond]
    free = [f"{words.listing(names, most=4)} ({why})" for why, names in reasons.items() if names]
    return [f"Left free: {'; '.join(free)}."] if free else []
