"""A questionnaire: its items, the scales that they form, and the answers as diverging bars."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from statwright.core import words
from statwright.core.blocks import Grid, Section, Text
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.frozen import frozen
from statwright.methods.restating.parts import item_stem
from statwright.numerics.arrays import Floats
from statwright.numerics.comoments import CoMomentsOf
from statwright.numerics.reliability import against_the_rest, alpha, close_sets
from statwright.reports.records import point
from statwright.table.table import Table

ANCHOR = "items"
_FEWEST_ITEMS, _FEWEST_IN_SCALE, _MOST_DRAWN, _MOST_ITEMS, _MOST_POINTS = 4, 3, 40, 200, 11
_RELIABLE, _BEYOND_CHANCE = 0.55, 4
_FEWEST_TO_SPLIT, _DOMINANT, _ALIKE, _MOST_NAMED = 8, 3, 0.25, 4


@frozen
class ItemScale:
    """``reliability`` is Cronbach's α, with the ``reversed_items`` turned round."""

    items: Sequence[str]
    reversed_items: Sequence[str]
    reliability: float


@frozen
class Questionnaire:
    """``shares`` has a row for each of the ``items``, and a column for each of the ``answers``."""

    items: Sequence[str]
    answers: tuple[str, ...]
    shares: Floats
    means: Floats
    scales: Sequence[ItemScale]
    is_worded: bool

    @classmethod
    def of(cls, table: Table, names: Sequence[str]) -> Self | None:
        """If the columns that share one rating scale are a good part of the table."""
        alike: dict[tuple[str, ...], list[str]] = {}
        for name in names:
            alike.setdefault(_answers(table, name), []).append(name)
        alike.pop((), None)
        # No scale starts at 3, though the answers to one of its items may.
        whole = (own for own in alike if own[0] not in ("3", "4"))
        answers = max(whole, key=lambda own: len(alike[own]), default=())
        is_worded = bool(answers) and table.column(alike[answers][0]).is_labelled
        # An item on which nobody gave the lowest or the highest answer is one all the same.
        fellows = {
            n
            for own in alike
            if {*own} <= {*answers} and len(answers) - len(own) <= len(answers) // 3
            for n in alike[own]
        }
        items = [n for n in names if n in fellows and table.column(n).is_labelled == is_worded][
            :_MOST_ITEMS
        ]
        stems = Counter(map(item_stem, items))
        numbered = [name for name in items if item_stem(name) and stems[item_stem(name)] > 2]
        items = numbered if len(numbered) > 0.7 * len(items) else items
        if len(items) < max(_FEWEST_ITEMS, 0.4 * len(names)):
            return None
        shares = np.zeros((len(items), len(answers)))
        for row, name in zip(shares, items, strict=True):
            tally, levels = table.tally(name).loaded(), table.column(name).levels
            given = (levels[int(v)] if levels else str(int(v)) for v in tally.values)
            row[list(map(answers.index, given))] = tally.counts / tally.n
        scales = list(_scales(table.as_numbers(*items, purpose="score it"), items))
        means = shares @ (np.arange(len(answers)) + (1 if is_worded else int(answers[0])))
        return (
            cls(items, answers, shares, means, scales, is_worded) if scales or is_worded else None
        )

    @property
    def points(self) -> list[Text]:
        low, high = int(self.means.argmin()), int(self.means.argmax())
        figures = [words.fixed(self.means[at], 1) for at in (high, low)]
        ends = (
            f"{len(self.items)} items are rated from {self.answers[0]} to {self.answers[-1]}. The "
            f"mean answer is highest for {self.items[high]} ({figures[0]}) and lowest for "
            f"{self.items[low]} ({figures[1]})"
        )
        ends += f", counting from 1 to {len(self.answers)}." if self.is_worded else "."
        return [point(said, ANCHOR) for said in (ends, self._of_scales()) if said]

    def _of_scales(self) -> str:
        if not self.scales:
            return ""
        each = [f"{words.fixed(one.reliability)} for {self._named(one)}" for one in self.scales]
        listed = "; ".join(each) if any(" and " in own for own in each) else words.listing(each)
        said = f"They form {len(each)} scales, whose reliability is {listed}."
        if len(self.scales) == 1:
            (one,) = self.scales
            which = "They" if one.items == self.items else self._named(one)
            said = f"{which} form a scale, with a reliability of {words.fixed(one.reliability)}."
        if turned := [name for one in self.scales for name in one.reversed_items]:
            runs = words.agree(len(turned), "runs against its", "run against their")
            said += f" {words.listing(turned, most=8)} {runs} scale, and must be reversed for that."
        return said

    def _named(self, scale: ItemScale) -> str:
        """A run of items by its ends."""
        first, last = scale.items[0], scale.items[-1]
        is_run = self.items.index(last) - self.items.index(first) < len(scale.items)
        is_numbered = item_stem(first) and [*scale.items] == [
            name for name in self.items if item_stem(name) == item_stem(first)
        ]
        if is_run or is_numbered:
            return f"{first} to {last}"
        return words.listing(scale.items, most=_MOST_NAMED)

    @property
    def section(self) -> Section:
        drawn = np.argsort(-self.means, kind="stable")
        if len(drawn) > _MOST_DRAWN:
            drawn = np.delete(drawn, np.s_[_MOST_DRAWN // 2 : -_MOST_DRAWN // 2])
        shares, size, names = (
            self.shares[drawn],
            len(self.answers),
            [self.items[at] for at in drawn],
        )
        below = shares[:, : size // 2].sum(axis=1) + size % 2 * shares[:, size // 2] / 2
        ends = shares.cumsum(axis=1) - below[:, None]
        answers = self.answers * len(names)
        tips = [f"{a}: {words.percent(s)}" for a, s in zip(answers, shares.ravel(), strict=True)]
        rows, leaning = (
            np.repeat(names, size).tolist(),
            np.tile(np.linspace(-1, 1, size), len(names)),
        )
        bars = Layer("bar", (ends - shares).ravel(), rows, ends.ravel(), value=leaning, text=tips)
        caption = f"From {self.answers[0]} on the left to {self.answers[-1]} on the right."
        caption += f" These are the highest and lowest of {len(self.items)} items." * (
            len(drawn) < len(self.items)
        )
        axes = Axis("Share of answers", "percent"), Axis(labels=tuple(names))
        layers = bars, Layer("rule", [0], tone="ink")
        chart = Chart(
            "The answers to each item", *axes, layers, Axis(limits=(-1, 1), hidden=True), caption
        )
        note = Text("Reliability is Cronbach's α. The command scale examines one in full.", "muted")
        listed = tuple(
            (", ".join(one.items), ", ".join(one.reversed_items), words.fixed(one.reliability))
            for one in self.scales
        )
        scales = (Grid(("items", "reversed", "reliability"), listed), note) if listed else ()
        return Section("Items", (chart, *scales), anchor=ANCHOR, page_only=True)


def _answers(table: Table, name: str) -> tuple[str, ...]:
    """The points of a rating, or nothing."""
    column, tally = table.column(name), table.tally(name)
    if column.type == "ordinal":
        return column.levels if 3 <= len(column.levels) <= _MOST_POINTS else ()
    if column.type != "number" or not (3 <= len(tally) <= _MOST_POINTS and tally.is_whole):
        return ()
    is_rating = -5 <= tally.low <= 4 and tally.high - tally.low < _MOST_POINTS
    return tuple(map(str, range(int(tally.low), int(tally.high) + 1))) if is_rating else ()


def _scales(table: Table, items: Sequence[str]) -> Iterator[ItemScale]:
    """Items that are numbered after one stem, or else all of them, if they hang together."""
    stems: dict[str | None, list[str]] = {}
    for name in items:
        stems.setdefault(item_stem(name), []).append(name)
    groups = [own for stem, own in stems.items() if stem and len(own) >= _FEWEST_IN_SCALE]
    for names in groups or [list(items)]:
        sums = table.fold(CoMomentsOf(tuple(names)))
        if np.isnan(sums.correlation).any():
            continue
        for places in _dimensions(sums.correlation, sums.n.min()):
            own, cells = [names[at] for at in places], np.ix_(places, places)
            signs = against_the_rest(sums.correlation[cells])
            turned, k = np.outer(signs, signs), len(own)
            usual = ((sums.correlation[cells] * turned).sum() - k) / (k * (k - 1))
            reliability = alpha(sums.covariance[cells] * turned)
            if reliability >= _RELIABLE and usual * (sums.n.min() * k / 2) ** 0.5 > _BEYOND_CHANCE:
                against = [name for name, sign in zip(own, signs, strict=True) if sign < 0]
                yield ItemScale(own, against, reliability)


def _dimensions(correlation: Floats, n: float) -> list[list[int]]:
    """The items that go together. With many items, α is high even if they measure several things.

    They are parted if the second component rivals the first, and is beyond what noise gives
    (Marchenko and Pastur, 1967).
    """
    k, (*_, second, first) = len(correlation), np.linalg.eigvalsh(correlation)
    if k >= _FEWEST_TO_SPLIT and second > max(first / _DOMINANT, (1 + (k / n) ** 0.5) ** 2):
        sizes = abs(correlation)
        sets = close_sets(sizes, max(_ALIKE, sizes[np.triu_indices(k, 1)].mean()))
        if len(sets := [own for own in sets if len(own) >= _FEWEST_IN_SCALE]) > 1:
            return sorted(sets)
    return [list(range(k))]
