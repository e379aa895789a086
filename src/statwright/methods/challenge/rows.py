"""Whether a conclusion rests on a few rows, or on one unit."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from math import sqrt

import numpy as np

from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.methods.challenge.claim import Claim, TrialCases
from statwright.methods.verdict import Rerun, Verdict
from statwright.numerics.arrays import Floats, Ints, places_of_greatest
from statwright.numerics.fold import Batch, Piecewise
from statwright.table.few_rows import count_cases, with_gaps, with_gaps_where
from statwright.table.table import Table

_MOST_ROWS, _FEWEST_CASES, _KEPT, _MOST_RETESTS = 5, 6, 200, 2
# How many standard errors k rows must move an estimate, for each root of k: to be suspected, to
# be blamed for another verdict, and to be blamed for the estimate's size alone.
_SUSPECT, _DECISIVE, _GROSS = 1.2, 1.5, 2.0
# The same of a unit, or of a weighted row, by errors that it swells itself.
_PULLING, _FEWEST_UNITS = 0.6, 5
State = tuple[Floats, Floats]


@frozen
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
    held = () if claim.is_full else claim.held
    farthest = _Farthest(replace(claim, covariates=None, held=held), centre, spread)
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


def _pulling_most(cases: TrialCases, claim: Claim) -> list[tuple[int, ...]]:
    """A row can stand out by its weight, or by its change from the one before."""
    own = cases.rows_of(claim)
    if not (own.varies and own.slope.x_squares > 0):
        return []
    pulls = abs(own.slope.pulls) * own.slope.weights / own.counts
    number = int(cases.batch.row_numbers[own.among][pulls.argmax()])
    return [(number,)] if pulls.max() >= _PULLING * own.slope.scaled_error else []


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
    if cases.roles.units is not None:
        # Rows that are far out together are a unit, which is left out whole.
        moves, suspected = {rows: move for rows, move in moves.items() if len(rows) == 1}, ()
    # A larger set must move the line clearly farther to be preferred.
    sets = sorted(moves, key=lambda rows: -moves[rows] / len(rows) ** 0.25)[:1]
    sets += [tuple(sorted(suspected))] if suspected else []
    sets += [rows for rows in moves if len(rows) == 1]
    if (cases.roles.sampling is not None or cases.roles.scale.alters) and not cases.is_sample:
        sets[:0] = _pulling_most(cases, claim)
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
        if _is_another(rerun := Rerun(full, rest, alpha, rows), n_cases):
            return rerun
    return None


def _is_another(rerun: Rerun, n_left_out: int) -> bool:
    full, rest = rerun.own.estimate, rerun.other.estimate
    move = abs(full - rest) / max(rerun.other.std_error, 1e-300) / sqrt(n_left_out)
    large = abs(full - rest) > max(abs(full), abs(rest)) / 2
    return (move >= _DECISIVE and rerun.disagrees) or (move >= _GROSS and large)


def unit_reliance(
    cases: TrialCases, claim: Claim, retest: Callable[[Table], Verdict], alpha: float
) -> tuple[str, Rerun] | None:
    """The label of the unit that pulls hardest, if the result is clearly another without it."""
    own, units, name = cases.rows_of(claim), cases.roles.units, cases.table.structure.cluster
    if units is None or name is None or not (own.varies and own.slope.x_squares > 0):
        return None
    slope, units = own.slope, units[own.among]
    if np.count_nonzero(np.bincount(units)) < _FEWEST_UNITS:
        return None
    leverage = np.bincount(units, slope.x**2 * slope.weights) / slope.x_squares
    moves = abs(np.bincount(units, slope.pulls * slope.weights)) / np.maximum(1 - leverage, 0.05)
    code = int((moves / (moves.max() or 1)).round(7).argmax())
    if moves[code] < _PULLING * slope.scaled_error:
        return None
    outcome, key = claim.y.expression.names[0], cases.roles.unit_key(code)
    try:
        rest = retest(with_gaps_where(cases.table, outcome, name, key))
    except StatwrightError:
        return None
    rerun = Rerun(claim.verdict, rest, alpha)
    return (cases.roles.unit_label(code), rerun) if _is_another(rerun, 1) else None
