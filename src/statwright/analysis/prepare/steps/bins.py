"""Cutting numbers into bins."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from statwright.analysis.prepare import transformations
from statwright.analysis.prepare.facts import TableFacts
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.step import InPlace, Names, require
from statwright.core import words
from statwright.core.findings import Finding, Measured
from statwright.engine.series import from_codes
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.tally import Tally

MOST_BINS = 1000
EDGES = {
    "width": transformations.equal_width_edges,
    "depth": transformations.equal_depth_edges,
    "kmeans": transformations.kmeans_edges,
}


def placed(
    sheet: Sheet, name: str, edges: Floats, wanted: int | None, *, right: bool = False
) -> tuple[Sheet, Ints]:
    """Each row's bin, or -1. ``wanted`` is how many were to be learned, if the edges were."""
    numbers = sheet.numbers(name)
    outside = (numbers < edges[0]) | (numbers > edges[-1])
    if wanted is None:
        sheet.refuse(name, outside, "which is outside the edges. An edge may be inf or -inf.")
    elif len(edges) <= wanted:
        message = f"{name} has too many ties for {wanted} bins, and got {len(edges) - 1}."
        got = Measured(len(edges) - 1, limit=wanted)
        sheet = sheet.noting(Finding("fewer_bins", "note", message, (name,), evidence=got))
    message = f"{name} lies outside the fitted range, and is put in the nearest bin."
    places = np.searchsorted(edges[1:-1], numbers, side="left" if right else "right")
    places[np.isnan(numbers)] = -1
    return sheet.noting(Finding("out_of_range", "note", message, (name,)), outside), places


class Bin(InPlace[Floats]):
    """Make an ordinal of ``bins`` of equal width or depth, by k-means, or at given ``edges``.

    A bin holds its lower edge, or its upper one if ``closed`` is "right". The ends hold both.
    """

    _: KW_ONLY
    method: Literal["width", "depth", "kmeans"] = "width"
    bins: int | None = None
    edges: Sequence[float] = ()
    closed: Literal["left", "right"] = "left"
    labels: Names = ()

    def check(self) -> None:
        require((self.bins is None) == bool(self.edges), "it needs either bins or edges.")
        require(self.bins is None or self.closed == "left", "closed goes with edges.")
        require(self.bins is not None or self.method == "width", "method goes with bins.")
        count = len(self.edges) - 1 if self.bins is None else self.bins
        require(1 <= count <= MOST_BINS, f"it makes from 1 to {MOST_BINS:,} bins.")
        require(all(a < b for a, b in pairwise(self.edges)), "edges must rise.")
        require(len(self.labels) in (0, count), f"labels needs one for each of the {count} bins.")

    @property
    def learns_from_cells(self) -> bool:
        return self.bins is not None

    def learn(self, facts: TableFacts, name: str) -> Floats:
        if self.bins is None:
            return np.array(self.edges)
        if self.method == "width":
            whole = facts.moments(name)
            tally = Tally.of(np.array([whole.min, whole.max]))
        else:
            tally = facts.tally(name)
        edges = EDGES[self.method](tally, self.bins)
        enough = len(self.labels) in (0, len(edges) - 1)
        require(enough, f"{name} has too many ties for {self.bins} bins, so the labels do not fit.")
        return edges

    def change(self, sheet: Sheet, name: str, learned: Floats) -> Sheet:
        right = self.closed == "right"
        sheet, places = placed(sheet, name, learned, self.bins, right=right)
        labels = self.labels or _intervals(learned, 15 if self.edges else 6, right=right)
        return sheet.put(name, from_codes(places, labels), type="ordinal", declared=True)

    def figures(self, learned: Floats) -> Mapping[str, Any]:
        return {} if self.edges else {"edges": learned}


def _intervals(edges: Floats, digits: int, *, right: bool) -> list[str]:
    """In so many digits, or in all of them where fewer would make two edges alike."""
    ends = [
        words.as_written(float(f"{edge:.{digits}g}") if edge % 1 else edge)
        for edge in edges.tolist()
    ]
    if len(set(ends)) < len(set(edges)):
        ends = list(map(words.label_of, edges.tolist()))
    last = len(ends) - 2
    return [
        f"{'(' if right and i else '['}{low}, {high}{']' if right or i == last else ')'}"
        for i, (low, high) in enumerate(pairwise(ends))
    ]
