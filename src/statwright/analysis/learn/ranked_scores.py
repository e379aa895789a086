"""The exact AUC and curves of rows in parts, by dealing their tallied scores to sorted blocks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import pairwise
from math import nan, sqrt
from operator import add
from typing import Any

import numpy as np

from statwright.engine.parts import Parts
from statwright.engine.sorting import SAMPLES_A_BLOCK
from statwright.numerics.arrays import Floats, Ints, weighted_sum
from statwright.numerics.scores import Score, average
from statwright.numerics.sweeps import Curve, Sweep, ranked_classes

_WORK = "Ranking the scores"
Piece = tuple[int, Floats]
"""A part's number, and its scores over their events and their others."""


@dataclass(frozen=True, eq=False)
class Scored:
    """Some rows' classes and counts, and a column of ``scores`` for each class."""

    actual: Ints
    scores: Floats
    weights: Floats

    def sweep(self, code: int) -> tuple[Sweep, Ints]:
        return Sweep.of_rows(self.actual == code, self.scores[:, code], self.weights)


def ranking(rows: Parts[Scored], counts: Floats, n_rows: int) -> tuple[Score, dict[int, Curve]]:
    """``counts`` are the classes' sizes. Of over two, each is set against the rest, by its size."""
    if not (codes := ranked_classes(counts)):
        return Score(nan, np.zeros(1), 0, "share", condensed=True), {}
    cuts = _cuts(rows, codes, n_rows)
    owners = [code for code in codes for _ in range(len(cuts[code]) + 1)]
    dealt = rows.map_numbered(partial(_dealt, cuts)).shuffled(len(owners), _WORK)
    sizes = np.array(dealt.map(lambda some: sum(p[1:].sum(axis=1) for _, p in some)).gather(_WORK))
    below = np.cumsum(sizes, axis=0) - sizes
    below -= below[np.searchsorted(owners, owners)]
    totals = {code: (float(counts[code]), float(counts.sum() - counts[code])) for code in codes}

    def placed(at: int, pieces: Sequence[Piece]) -> tuple[Sweep, Ints]:
        joined = np.hstack([piece for _, piece in pieces])
        ends = tuple(below[at].tolist()), totals[owners[at]]
        if len(pieces) == 1:
            return Sweep(joined[0], joined[1], joined[2], *ends), np.arange(joined.shape[1])
        sweep, places = Sweep.of(*joined)
        return replace(sweep, below=ends[0], total=ends[1]), places

    blocks = dealt.map_numbered(placed)
    found = blocks.map(lambda block: (block[0].area(), block[0].curve())).gather(_WORK)
    own = {c: [one for one, owner in zip(found, owners, strict=True) if owner == c] for c in codes}
    areas = {code: sum(area for area, _ in own[code]) for code in codes}
    curves = {code: reduce(Curve.merge, (curve for _, curve in own[code])) for code in codes}

    def combined(influences: Sequence[Floats]) -> Score:
        each = zip(codes, influences, strict=True)
        return average(
            [Score(areas[c], i, min(totals[c]), "share") for c, i in each], counts[codes]
        )

    def in_rows(part: tuple[Any, ...]) -> float:
        influence = combined([_in_rows(code, *part) for code in codes]).influence
        return weighted_sum(influence**2, part[0].weights)

    if len(codes) == 1:
        squares = blocks.map(lambda block: _squares(block[0], areas[codes[0]]))
    else:
        # A row's influences on the classes' areas are related, so they must meet in that row.
        answers = dealt.beside(blocks).map_numbered(
            lambda at, both: _answers(owners[at], areas[owners[at]], *both)
        )
        squares = rows.beside(answers.shuffled(rows.count, _WORK)).map(in_rows)
    error = np.array([sqrt(squares.reduce(add, _WORK))])
    return replace(combined([error] * len(codes)), influence=error, condensed=True), curves


def _cuts(rows: Parts[Scored], codes: Sequence[int], n_rows: int) -> dict[int, Floats]:
    """Where each class's blocks start. They come from a sample, and affect only the balance."""
    block = rows.backend.budget.block
    if n_rows <= block:
        return {code: np.empty(0) for code in codes}

    def sample(at: int, some: Scored) -> Floats:
        draws = np.random.default_rng(at).random(len(some.actual))
        return some.scores[draws < SAMPLES_A_BLOCK / block]

    drawn = np.sort(np.vstack(rows.map_numbered(sample).gather(_WORK)), axis=0)
    return {code: np.unique(drawn[SAMPLES_A_BLOCK::SAMPLES_A_BLOCK, code]) for code in codes}


def _dealt(cuts: Mapping[int, Floats], part: int, some: Scored) -> Iterator[tuple[int, Piece]]:
    def pieces(code: int) -> Iterator[Piece]:
        sweep = some.sweep(code)[0]
        tallied = np.array([sweep.values, sweep.hits, sweep.others])
        ends = [0, *np.searchsorted(sweep.values, cuts[code]).tolist(), len(sweep.values)]
        return ((part, tallied[:, start:stop]) for start, stop in pairwise(ends))

    return enumerate(piece for code in cuts for piece in pieces(code))


def _squares(sweep: Sweep, area: float) -> float:
    return float(np.sum(sweep.influences(area) ** 2 * [sweep.hits, sweep.others]))


def _answers(
    code: int, area: float, pieces: Sequence[Piece], block: tuple[Sweep, Ints]
) -> Iterator[tuple[int, tuple[int, Floats]]]:
    """Tell each part the influences at the scores that it sent."""
    influences, start = block[0].influences(area), 0
    for part, piece in pieces:
        places = block[1][start : (start := start + piece.shape[1])]
        yield part, (code, influences[:, places])


def _in_rows(code: int, some: Scored, answers: Sequence[tuple[int, Floats]]) -> Floats:
    influences = np.hstack([own for owner, own in answers if owner == code])
    return influences[(some.actual != code).astype(np.intp), some.sweep(code)[1]]
