"""Whether a conclusion rests on a few rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import sqrt

import numpy as np

from statwright.core.errors import StatwrightError
from statwright.methods.challenge.claim import Claim, TrialCases
from statwright.methods.verdict import Rerun, Verdict
from statwright.numerics.arrays import Floats, Ints, places_of_greatest
from statwright.numerics.fold import Batch, Piecewise
from statwright.table.few_rows import count_cases, with_gaps
from statwright.table.table import Table

_MOST_ROWS, _FEWEST_CASES, _KEPT, _MOST_RETESTS = 5, 6, 200, 2
# How many standard errors k rows must move an estimate, for each root of k: to be suspected, to
# be blamed for another verdict, and to be blamed for the estimate's size alone.
_SUSPECT, _DECISIVE, _GROSS = 1.2, 1.5, 2.0
State = tuple[Floats, Floats]


@dataclass(frozen=True)
class _Farthest(Piecewise):
    """The sums of a straight line, and the rows farthest from a centre: y, x, weight and number."""

    claim: Claim
    centre: Floats
    spread: Floats

    @property
    def columns(self) -> Sequence[str]:
        return self.claim.columns

    def step(self, batch: Batch) -> State:
        rows, usable = self.claim.scores(batch)
        y, x = np.where(usable, (rows - self.centre) / self.spread, 0.0)
        weights = batch.counts * usable
        wy, wx = weights * y, weights * x
        sums = np.array([weights.sum(), wy.sum(), wx.sum(), wy @ y, wx @ x, wx @ y])
        at = _largest(np.where(usable, x * x + y * y, -1.0))
        at = at[usable[at]]
        return sums, np.array([y[at], x[at], weights[at], batch.row_numbers[at]])

    def merge(self, first: State, second: State) -> State:
        kept = np.hstack([first[1], second[1]])
        return first[0] + second[0], kept[:, _largest(kept[0] ** 2 + kept[1] ** 2)]

    def finish(self, state: State) -> State:
        kept = state[1]
        return state[0], kept[:, np.lexsort((kept[3], -(kept[0] ** 2 + kept[1] ** 2)))]


def _largest(sizes: Floats) -> Ints:
    return np.sort(places_of_greatest(sizes, _KEPT, np.arange(len(sizes))))


def _line(sums: Floats) -> tuple[Floats, Floats, Floats]:
    """The slope, its standard error and Fisher's z."""
    n, y, x, yy, xx, xy = sums
    yy, xx, xy = yy - y * y / n, xx - x * x / n, xy - x * y / n
    xx = np.where(xx > 1e-9, xx, np.nan)
    error = np.sqrt(np.maximum(yy - xy * xy / xx, 1e-12) / (n - 2) / xx)
    return xy / xx, error, np.arctanh(np.clip(xy / np.sqrt(xx * yy), -0.9999, 0.9999))


def _moved(full: Floats, rest: Floats) -> Floats:
    with np.errstate(all="ignore"):
        (slope, _, z), (other, error, other_z) = _line(full), _line(rest)
        moves = np.fmax(abs(slope - other) / error, abs(z - other_z) * np.sqrt(rest[0] - 3))
    return np.nan_to_num(moves, posinf=0.0)


def _suspects(cases: TrialCases, claim: Claim) -> Iterator[tuple[float, tuple[int, ...]]]:
    """Sets of rows that move a straight line far, and how far for their number.

    Rows are taken out by their own pull, and also by distance, since a clump hides its pull.
    """
    rows, usable = claim.scores(cases.batch)
    rows, weights = rows[:, usable], cases.batch.counts[usable]
    if weights.sum() < _FEWEST_CASES or not np.ptp(rows, axis=1).all():
        return
    shares = weights / weights.sum()
    centre = (rows @ shares)[:, None]
    spread = (abs(rows - centre) @ shares)[:, None]
    farthest = _Farthest(replace(claim, covariates=None), centre, spread)
    full, (y, x, w, numbers) = cases.table.fold(farthest)
    parts = w * np.array([np.ones(len(w)), y, x, y * y, x * x, x * y])
    most = min(max(full[0] // 10, 1), _MOST_ROWS)
    for by_pull in (True, False):
        rest, out = full, list[int]()
        while len(free := np.setdiff1d(np.flatnonzero(w <= most - w[out].sum()), out)):
            moves = _moved(full, rest[:, None] - parts[:, free])
            pick = int(np.argmax(moves)) if by_pull else 0
            out.append(int(free[pick]))
            rest = rest - parts[:, out[-1]]
            yield moves[pick] / sqrt(w[out].sum()), tuple(sorted(map(int, numbers[out])))


def reliance(
    cases: TrialCases,
    claim: Claim,
    retest: Callable[[Table], Verdict],
    alpha: float,
    suspected: Sequence[int] = (),
) -> Rerun | None:
    """Run the analysis again without the likeliest rows, and those that it ``suspected`` itself.

    Any p-value near the threshold crosses it without some row, so that alone is no finding.
    """
    moves = {rows: move for move, rows in _suspects(cases, claim) if move >= _SUSPECT}
    # A larger set must move the line clearly farther to be preferred.
    sets = sorted(moves, key=lambda rows: -moves[rows] / len(rows) ** 0.25)[:1]
    sets += [tuple(sorted(suspected))] if suspected else []
    sets += [rows for rows in moves if len(rows) == 1]
    likeliest, outcome = list(dict.fromkeys(sets))[:_MOST_RETESTS], claim.y.expression.names[0]
    return blamed(cases.table, outcome, claim.verdict, likeliest, retest, alpha)


def blamed(
    table: Table,
    outcome: str,
    full: Verdict,
    sets: Sequence[tuple[int, ...]],
    retest: Callable[[Table], Verdict],
    alpha: float,
) -> Rerun | None:
    """The first of these sets of rows without whose ``outcome`` the result is clearly another."""
    for rows in dict.fromkeys(sets):
        n_cases = count_cases(table, rows)
        if n_cases > _MOST_ROWS:
            continue
        try:
            rest = retest(with_gaps(table, outcome, rows))
        except StatwrightError:
            continue
        shift = abs(full.estimate - rest.estimate)
        move = shift / max(rest.std_error, 1e-300) / sqrt(n_cases)
        large = shift > max(abs(full.estimate), abs(rest.estimate)) / 2
        rerun = Rerun(full, rest, alpha, rows)
        if (move >= _DECISIVE and rerun.disagrees) or (move >= _GROSS and large):
            return rerun
    return None
