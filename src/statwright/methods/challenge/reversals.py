"""An association that reverses, vanishes or halves once another column is held fixed."""

from collections.abc import Sequence
from dataclasses import field, replace
from math import sqrt
from statistics import NormalDist
from typing import Literal

import numpy as np

from statwright.core.findings import Evidence
from statwright.core.frozen import frozen
from statwright.core.rows import Row
from statwright.methods.challenge import rivals
from statwright.methods.challenge.claim import Claim, ClaimRows, TrialCases
from statwright.methods.challenge.strata import Strata, is_unit, strata_of
from statwright.methods.verdict import Interval
from statwright.numerics.arrays import Flags, Ints
from statwright.numerics.slopes import Slope, midranks

ERROR_RATE, _MASKED_RATE = 0.05, 0.01
CLEAR, LIKELY, HALF = 1.96, 1.645, 0.5
FEWEST_CASES, _FEWEST_CARRYING, _MOST_WORK = 10, 4, 40_000_000
# The share of the pooled slope that may be left, if what is left is unclear and if it is clear.
LEFT, _LEFT_CLEARLY = 0.2, 0.12
# A slope that is less than this share of the pooled one the other way has only vanished.
SLIGHT = 0.05
# With less of x's variation than this within the groups, a slope that vanishes is only unseen.
_OVERLAP = 0.03
# A column less than half as close to x as y is cannot undo their association, so it needs no fit.
_REACH = 0.5
# A column that accounts for this much of a yes-or-no outcome is the measurement behind it, and
# one that follows a number and accounts for this much is a repeat of it.
BEHIND, REPEAT = 0.7, 0.9
Fate = Literal["reverses", "vanishes", "weakens", "open", "masked"]


@frozen(eq=False)
class Reversal:
    """The two slopes are of the same cases, which are the ``own`` rows."""

    claim: Claim
    strata: Strata
    own: ClaimRows
    within: Slope
    fate: Fate = "weakens"

    @property
    def pooled(self) -> Slope:
        return self.own.slope

    @property
    def among(self) -> Flags:
        return self.own.among

    @property
    def left(self) -> float:
        return self.within.scaled / self.pooled.scaled

    @property
    def size_left(self) -> float:
        """The same of the figure that is told, which may be a correlation."""
        if self.claim.is_correlation:
            return self.within.correlation / self.pooled.correlation
        return self.left

    @property
    def is_opposite(self) -> bool:
        """An unclear association cannot vanish, nor can one that is half as large the other way."""
        unclear = abs(self.pooled.statistic) < CLEAR
        turns = self.left < -HALF or (self.left < -SLIGHT and is_clear(self.within))
        return turns or (unclear and self.left < 0)

    @property
    def can_be_told(self) -> bool:
        """Whether the columns leave x any variation, and the slope any cases."""
        varies = self.within.x_squares > 1e-6 * self.pooled.x_squares
        return varies and self.within.df >= 3 and abs(self.pooled.scaled) > 0

    def has_moved(self, needed: float) -> bool:
        """A correlation that halves while its slope does not has lost x's spread, which is sure."""
        is_narrowed = self.size_left < HALF <= self.left
        return is_narrowed or self.within.short_of(self.pooled) >= needed

    def figures(self, slope: Slope) -> tuple[float, float, float]:
        """A slope and its 95% interval as a correlation, in points, or in the data's units."""
        reach = student(CLEAR, slope.error_df)
        if self.claim.is_correlation:
            r, margin = slope.correlation, CLEAR / sqrt(max(slope.df - 1, 1))
            if not slope.dependence.is_plain:
                residual = max(slope.y_squares * (1 - r * r), 1e-300)
                margin = reach * slope.scaled_error * sqrt(slope.x_squares / residual)
            z = np.arctanh(np.clip(r, -0.9999, 0.9999))
            return r, float(np.tanh(z - margin)), float(np.tanh(z + margin))
        unit = 100 / self.pooled.n if self.claim.scale == "ranks" else 1.0
        unit = 100.0 if self.claim.y.names else unit
        value, margin = unit * slope.value, unit * reach * slope.std_error
        return value, value - margin, value + margin


@frozen
class HeldFixed(Evidence):
    """What became of an association once ``column`` was held fixed, with any ``beside`` it.

    Each column in ``also`` does as much alone. If the outcome has many labels, the figures are for
    this one ``label``. An ``open`` fate is that of columns that may be second outcomes.
    """

    fate: Fate
    column: str
    also: tuple[str, ...]
    label: str | None
    overall: float
    within: float
    interval: Interval
    beside: tuple[str, ...] = ()
    n: int | None = None

    @classmethod
    def of(cls, cases: TrialCases, reversals: Sequence[Reversal]) -> "HeldFixed":
        found, claim = reversals[0], reversals[0].claim
        many = claim.y.names and len(cases.table.column(claim.subjects[0]).levels) > 2
        within, low, high = found.figures(found.within)
        return cls(
            found.fate,
            found.strata.name,
            tuple(one.strata.name for one in reversals[1:5]),
            claim.y.names[0] if many else None,
            found.figures(found.pooled)[0],
            within,
            (low, high),
            found.strata.names[1:],
            int(found.pooled.n),
        )

    @property
    def columns(self) -> tuple[str, ...]:
        return self.column, *self.beside

    def record(self, share_left: float | None = None) -> Row:
        """Its row among a result's figures."""
        figures = {"overall": self.overall, "estimate": self.within}
        figures |= dict(zip(("conf_low", "conf_high"), self.interval, strict=True))
        return {"columns": self.columns, **figures, "share_left": share_left, "n": self.n}


@frozen
class ReversalSearch:
    """The columns that undo a claim, that halve it, and that do so but may be second outcomes.

    Each list starts with the most telling. ``parts`` were not tried, and name their side. The
    ``unfit`` have too many gaps, or leave x no variation.
    ``needed`` is how many standard errors a change takes, given how many columns were ``tried``.
    """

    found: list[Reversal] = field(default_factory=list)
    weakened: list[Reversal] = field(default_factory=list)
    open: list[Reversal] = field(default_factory=list)
    tried: list[str] = field(default_factory=list)
    parts: dict[str, str] = field(default_factory=dict)
    n_skipped: int = 0
    needed: float = CLEAR
    unfit: list[str] = field(default_factory=list)

    def add(self, reversal: Reversal) -> None:
        kinds = {"weakens": self.weakened, "open": self.open}
        own = kinds.get(reversal.fate, self.found)
        own.append(reversal)
        own.sort(key=_telling, reverse=True)


def search(
    cases: TrialCases, claim: Claim, others: Sequence[str], n_claims: int = 1
) -> ReversalSearch:
    """Hold each other column fixed in turn. All ``n_claims`` share one error rate."""
    others, own = [name for name in others if name not in claim.columns], cases.rows_of(claim)
    if own.counts.sum() < FEWEST_CASES or not own.varies:
        return ReversalSearch()
    most = max(_MOST_WORK // (own.rows.size * len(own.rows) * n_claims), 5)
    parts = rivals.parts_among(cases, claim, others[:most])
    tried = [s for name in others[:most] if name not in parts and (s := strata_of(cases, name))]
    needed = _critical(ERROR_RATE / max(len(tried) * n_claims, 1))
    result = ReversalSearch([], [], [], [s.name for s in tried], parts, len(others[most:]), needed)
    floor, is_bare = (_REACH * own.slope.correlation) ** 2, len(own.rows) == 2
    for strata in tried:
        if is_bare and strata.has_groups and _shared(own.slope, strata.codes[own.among]) < floor:
            continue
        if (reversal := held(claim, strata, own)) is None:
            result.tried.remove(strata.name)
            result.unfit.extend(name for name in strata.names if not is_unit(cases, name))
        elif reversal.has_moved(CLEAR):
            reversal = judged(cases, reversal, needed)
            if reversal and not _is_copy(cases, reversal):
                result.add(reversal)
    return result


def judged(cases: TrialCases, found: Reversal, needed: float) -> Reversal | None:
    """With its fate, if the claim is undone or loses half its size."""
    is_undone = _is_real(found, needed) and _spans_the_groups(cases, found)
    if not (is_undone or found.size_left < HALF):
        return None
    names, claim = found.strata.names, found.claim
    follows = _follows_the_outcome(found) and not (found.is_opposite or _tells_more_of_x(found))
    is_alike = any(rivals.is_like_the_outcome(cases, claim, name) for name in names)
    if is_alike or (follows and not all(rivals.is_given(cases, name) for name in names)):
        return replace(found, fate="open")
    if is_undone:
        return replace(found, fate="reverses" if found.is_opposite else "vanishes")
    return found


def unmasked(cases: TrialCases, claim: Claim, name: str, n_claims: int) -> Reversal | None:
    """A claim that the rows as a whole do not support, if it is clear with this column fixed."""
    own, strata = cases.rows_of(claim), strata_of(cases, name)
    if strata is None or own.counts.sum() < FEWEST_CASES or not own.varies:
        return None
    found = held(claim, strata, own)
    if found is None or not _is_estimable(found) or found.within.effective_n < FEWEST_CASES:
        return None
    needed = student(_critical(_MASKED_RATE / n_claims), found.within.error_df)
    return replace(found, fate="masked") if abs(found.within.statistic) >= needed else None


def _critical(error_rate: float) -> float:
    return -NormalDist().inv_cdf(error_rate / 2)


def student(z: float, df: float) -> float:
    """Student's t in place of the normal, by Fisher's expansion."""
    df = max(df, 1)
    return z + (z**3 + z) / (4 * df) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * df**2)


def is_clear(slope: Slope) -> bool:
    return abs(slope.statistic) >= student(CLEAR, slope.error_df)


def held(claim: Claim, strata: Strata, own: ClaimRows) -> Reversal | None:
    """Both slopes in the cases that have a stratum, unless those are under half of them."""
    n, own = own.counts.sum(), own.take(strata.codes[own.among] >= 0)
    if own.counts.sum() < max(FEWEST_CASES, n / 2) or not own.varies:
        return None
    rows = own.rows if strata.trends is None else np.vstack([own.rows, strata.trends[:, own.among]])
    found = Reversal(
        claim, strata, own, Slope.of(rows, own.counts, strata.codes[own.among], own.dependence)
    )
    return found if found.can_be_told else None


def _is_estimable(found: Reversal) -> bool:
    pooled, within = found.pooled, found.within
    varies = within.x_squares > 0.005 * pooled.x_squares
    return varies and within.df >= 5 and within.effective_n >= _FEWEST_CARRYING


def _shared(slope: Slope, codes: Ints) -> float:
    """The share of x's variation that lies between the strata."""
    sums, sizes = (np.bincount(codes + 1, v) for v in (slope.x * slope.weights, slope.weights))
    return float(np.sum(sums**2 / np.maximum(sizes, 1e-300))) / slope.x_squares


def _is_real(found: Reversal, needed: float) -> bool:
    """The slope must change beyond chance, keep little of its size, and surely lose half."""
    pooled, within = found.pooled, found.within
    if not (_is_estimable(found) and found.left <= LEFT):
        return False
    before, after = abs(pooled.statistic), abs(within.statistic)
    if before < CLEAR and not (found.left < 0 and min(before, after) >= 1):
        return False
    if found.left > _LEFT_CLEARLY and after >= CLEAR:
        return False
    overlaps = within.x_squares >= _OVERLAP * pooled.x_squares
    if not (overlaps or within.short_of(pooled, LEFT * 2) >= CLEAR):
        return False
    needed = student(needed, min(within.df, within.n_independent - 1))
    return within.short_of(pooled) >= needed and within.short_of(pooled, HALF) >= LIKELY


def _is_copy(cases: TrialCases, found: Reversal) -> bool:
    """Holding a copy of either side fixed removes any association, and shows nothing."""
    unexplained = found.within.y_squares / found.pooled.y_squares
    if found.is_opposite and found.strata.trends is None:
        return False
    if not found.is_opposite:
        is_behind = bool(found.claim.y.names) and unexplained < 1 - BEHIND
        is_repeat = (
            unexplained < 1 - REPEAT
            and _follows_the_outcome(found)
            and not rivals.is_given(cases, found.strata.name)
        )
        if unexplained <= 1e-9 or is_behind or is_repeat:
            return True
    return rivals.restates(cases, found.claim, found.strata.name, found.among)


def _follows_the_outcome(found: Reversal) -> bool:
    """What explains an association lies closer to x than y does. A noisy copy of y lies farther."""
    return _shares(found)[0] < found.pooled.correlation**2


def _shares(found: Reversal) -> tuple[float, float]:
    """Those of x and of y that the columns explain beyond chance."""
    pooled, within = found.pooled, found.within
    spent = (pooled.df + 1) / (within.df + 1)
    left = within.x_squares / pooled.x_squares, within.y_squares / pooled.y_squares
    return 1 - spent * left[0], 1 - spent * left[1]


def _tells_more_of_x(found: Reversal) -> bool:
    """Whether the columns go with x beside y, as a mere effect of y would not."""
    (of_x, of_y), r = np.sqrt(np.clip(_shares(found), 0, 1)), abs(found.pooled.correlation)
    spread = sqrt(max((1 - r * r) * (1 - of_y**2), 0) / found.pooled.n_independent)
    return bool(of_x - r * of_y >= CLEAR * spread)


def _spans_the_groups(cases: TrialCases, found: Reversal) -> bool:
    """A claim on two of many groups stands for them all, so their differences must go as well."""
    claim, codes, trends = found.claim, found.strata.codes, found.strata.trends
    if claim.x.versus is None or cases.roles.scale.alters:
        return True
    groups, y = cases.batch[claim.x.label], claim.y.values(cases.batch)
    kept = (groups >= 0) & (codes >= 0) & ~np.isnan(y)
    if np.array_equal(kept, found.among):
        return True
    groups, y, weights = groups[kept], y[kept], cases.batch.counts[kept]
    y = midranks(y, weights) if claim.scale == "ranks" else y
    means = np.bincount(groups, y * weights) / np.maximum(np.bincount(groups, weights), 1)
    rows = np.array([y, means[groups], *([] if trends is None else trends[:, kept])])
    return Slope.of(rows, weights, codes[kept]).value <= 2 * LEFT


def _telling(found: Reversal) -> tuple[bool, int, bool, float]:
    """A reversal before a vanishing, groups before bins, then the one that explains most.

    Of those that only weaken it, the one that leaves least.
    """
    if found.fate == "weakens":
        return False, 0, False, -round(found.size_left, 9)
    explained = 1 - found.within.y_squares / found.pooled.y_squares
    is_grouped = found.strata.trends is None
    return found.is_opposite, -len(found.strata.names), is_grouped, round(explained, 9)
