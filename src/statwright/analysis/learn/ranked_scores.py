"""Exact scores of ranking for rows in parts, by dealing their tallies to sorted blocks."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from math import nan, sqrt
from operator import add
from typing import Any

import numpy as np

from statwright.core.frozen import frozen
from statwright.engine.parts import Parts
from statwright.engine.ranges import Ranges, Runs, addresses, in_order
from statwright.numerics.arrays import Floats, Ints, weighted_sum
from statwright.numerics.scores import RANKING, Score, average
from statwright.numerics.sweeps import Curve, Sweep, ranked_classes

_WORK = "Ranking the scores"


@frozen(eq=False)
class Scored:
    """Some rows' classes and counts, and a column of ``scores`` for each class."""

    actual: Ints
    scores: Floats
    weights: Floats

    def sweep(self, code: int) -> tuple[Sweep, Ints]:
        return Sweep.of_rows(self.actual == code, self.scores[:, code], self.weights)


def ranking(
    rows: Parts[Scored], counts: Floats, n_rows: int
) -> tuple[dict[str, Score], dict[int, Curve]]:
    """``counts`` are the classes' sizes. Of over two, each is set against the rest, by its size.

    Average precision is as sure as a share of the events would be (Boyd, Eng and Page, 2013).
    """
    if not (codes := ranked_classes(counts)):
        return dict.fromkeys(RANKING, Score(nan, np.zeros(1), 0, "share", condensed=True)), {}
    owners, dealt = _dealt(rows, codes, n_rows)
    sizes = np.array(dealt.map(_sizes).gather(_WORK))
    below = np.cumsum(sizes, axis=0) - sizes
    below -= below[np.searchsorted(owners, owners)]
    totals = {code: (float(counts[code]), float(counts.sum() - counts[code])) for code in codes}

    n_parts = rows.count

    def placed(at: int, runs: Runs) -> tuple[Sweep, Ints]:
        values, hits, others = runs[owners[at]][:3] if runs else np.empty((3, 0))
        ends = tuple(below[at].tolist()), totals[owners[at]]
        if n_parts == 1:
            return Sweep(values, hits, others, *ends), np.arange(len(values))
        sweep, places = Sweep.of(values, hits, others)
        return replace(sweep, below=ends[0], total=ends[1]), places

    blocks = dealt.map_numbered(placed)
    found = blocks.map(lambda b: (b[0].area(), b[0].average_precision(), b[0].curve())).gather(
        _WORK
    )
    own = {c: [one for one, owner in zip(found, owners, strict=True) if owner == c] for c in codes}
    areas = {code: sum(area for area, _, _ in own[code]) for code in codes}
    curves = {code: reduce(Curve.merge, (curve for *_, curve in own[code])) for code in codes}
    precisions = [sum(part for _, part, _ in own[code]) for code in codes]
    mean, n_events = float(np.average(precisions, weights=counts[codes])), counts[codes].sum()
    precision = Score(min(mean, 1.0), np.zeros(1), float(n_events), "share", condensed=True)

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
        squares = rows.beside(Ranges.numbered(codes, n_parts).dealt(answers, _WORK)).map(in_rows)
    error = np.array([sqrt(squares.reduce(add, _WORK))])
    area = replace(combined([error] * len(codes)), influence=error, condensed=True)
    return {"auc": area, "average_precision": precision}, curves


def _dealt(rows: Parts[Scored], codes: Sequence[int], n_rows: int) -> tuple[list[int], Parts[Runs]]:
    """The class of each block, and its scores with their events, their others and their part."""
    count = rows.count

    def runs(at: int, some: Scored) -> Runs:
        sweeps = ((code, some.sweep(code)[0]) for code in codes)
        sender = addresses(np.array([at]), count)
        return {c: (s.values, s.hits, s.others, sender.repeat(len(s.values))) for c, s in sweeps}

    ranges = Ranges.apart(dict.fromkeys(codes, np.empty(0)))
    if n_rows > rows.backend.budget.block:
        ranges = Ranges.of(rows.map(lambda some: {c: some.scores[:, c] for c in codes}), _WORK)
    return ranges.owners, ranges.dealt(rows.map_numbered(runs), _WORK)


def _sizes(runs: Runs) -> Floats:
    return sum((np.array([run[1].sum(), run[2].sum()]) for run in runs.values()), np.zeros(2))


def _squares(sweep: Sweep, area: float) -> float:
    return float(np.sum(sweep.influences(area) ** 2 * [sweep.hits, sweep.others]))


def _answers(code: int, area: float, runs: Runs, block: tuple[Sweep, Ints]) -> Runs:
    """Tell each part the influences at the scores that it sent."""
    influences = block[0].influences(area)[:, block[1]]
    return {code: in_order((runs[code][3], influences.T))} if runs else {}


def _in_rows(code: int, some: Scored, answers: Runs) -> Floats:
    influences = answers[code][1].T if code in answers else np.empty((2, 0))
    return influences[(some.actual != code).astype(np.intp), some.sweep(code)[1]]
