"""Events and other cases at each distinct score, from which come the AUC and the curves."""

from math import sqrt

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Flags, Floats, Ints, count_codes, sums_by_code
from statwright.numerics.tally import locate

_POINTS = 200


@frozen(eq=False)
class Curve:
    """What the charts of a score need.

    ``points`` has some thresholds from the highest down, with the events and the others that reach
    each. ``bins`` has the cases, the summed score and the events in bins of about equal size.
    """

    points: Floats
    bins: Floats

    def merge(self, higher: "Curve") -> "Curve":
        return Curve(np.hstack([higher.points, self.points]), self.bins + higher.bins)


@frozen(eq=False)
class Sweep:
    """A stretch of ascending scores. ``below`` it and in ``total`` are pairs: events and others."""

    values: Floats
    hits: Floats
    others: Floats
    below: tuple[float, float]
    total: tuple[float, float]

    @classmethod
    def of(cls, scores: Floats, hits: Floats, others: Floats) -> tuple["Sweep", Ints]:
        """The whole sweep of rows that count these cases, and each row's place in it."""
        tally, places = locate(np.ascontiguousarray(scores))
        hits, others = (count_codes(places, len(tally), side) for side in (hits, others))
        total = float(hits.sum()), float(others.sum())
        return cls(tally.values, hits, others, (0.0, 0.0), total), places

    @classmethod
    def of_rows(cls, events: Flags, scores: Floats, weights: Floats) -> tuple["Sweep", Ints]:
        return cls.of(scores, weights * events, weights * ~events)

    def _beaten(self) -> Floats:
        return (self.below[1] + np.cumsum(self.others) - self.others / 2) / self.total[1]

    def area(self) -> float:
        """This stretch's part of the AUC."""
        return float(np.sum(self.hits * self._beaten())) / self.total[0]

    def influences(self, area: float) -> Floats:
        """That of an event at each score, over that of another case.

        They give the variance of DeLong, DeLong and Clarke-Pearson (1988).
        """
        m, n = self.total
        beating = 1 - (self.below[0] + np.cumsum(self.hits) - self.hits / 2) / m
        of_event = (self._beaten() - area) / sqrt(m * max(m - 1, 1))
        return np.array([of_event, (beating - area) / sqrt(n * max(n - 1, 1))])

    def _reaching(self) -> tuple[Floats, Floats]:
        """The events, and all cases, that score as high as each value."""
        hits, others = (
            total - below - np.cumsum(side) + side
            for side, below, total in zip(
                (self.hits, self.others), self.below, self.total, strict=True
            )
        )
        return hits, np.maximum(hits + others, 1e-150)

    def average_precision(self) -> float:
        """This stretch's part of it. In scikit-learn: ``average_precision_score``."""
        hits, cases = self._reaching()
        return float(self.hits @ np.clip(hits / cases, 0, 1)) / self.total[0]

    def influences_on_precision(self, average: float) -> Floats:
        """Those of an event and of another case at each score of a whole sweep.

        A case counts in the precision at every score up to its own.
        """
        hits, cases = self._reaching()
        of_other = -np.cumsum(self.hits * hits / cases**2)
        of_event = of_other + np.cumsum(self.hits / cases) + hits / cases - average
        return np.array([of_event, of_other]) / self.total[0]

    def curve(self) -> Curve:
        return Curve(self._points(), self._bins())

    def _points(self) -> Floats:
        """The thresholds at which the ROC curve passes evenly spaced marks."""
        tp, fp = (
            total - below - side.sum() + np.cumsum(np.append(0, side[::-1]))
            for side, below, total in zip(
                (self.hits, self.others), self.below, self.total, strict=True
            )
        )
        travelled = tp / self.total[0] + fp / self.total[1]
        marks = np.linspace(0, 2, _POINTS).clip(min=1e-300)
        marks = marks[(travelled[0] < marks) & (marks <= travelled[-1])]
        kept = np.unique(np.searchsorted(travelled, marks))
        return np.array([self.values[-kept], tp[kept], fp[kept]])

    def _bins(self) -> Floats:
        sizes, n = self.hits + self.others, sum(self.total)
        count = int(np.clip(n // 30, 3, 10))
        bins = ((sum(self.below) + np.cumsum(sizes) - sizes / 2) * count / n).astype(np.intp)
        # Only chances are charted so, and other scores could overflow.
        return sums_by_code(bins, count, (sizes, sizes * self.values.clip(0, 1), self.hits))


def ranked_classes(counts: Floats) -> list[int]:
    """The classes that can be set against the rest: of two, only the event."""
    codes = range(len(counts)) if len(counts) > 2 else [1]
    return [code for code in codes if 0 < counts[code] < counts.sum()]
