"""The columns that drive a model's predictions, and which way each does."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from statwright.analysis.learn.cases import LearningCases
from statwright.analysis.learn.learning import Learned
from statwright.charting.common import shown
from statwright.core.frozen import frozen
from statwright.core.rows import Record
from statwright.numerics.arrays import Floats
from statwright.table.column import Column

Direction = Literal["rises", "falls", "bends", "differs", "mixed", "calendar"]
_MOST_DRIVERS, _MOST_LABELS, _FEWEST_ROWS, _ROWS_AVERAGED = 8, 12, 5, 120
_QUANTILES = (0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95)
# A column that is not clear by itself is listed if it has this share of the first one's importance.
_NOTABLE = 0.1
# The ends of a steady trend span this share of its range.
_STEADY = 0.7
# Where the average effect is under this share of the rows' own, it says little of them.
_ON_AVERAGE = 0.1


@frozen(eq=False)
class Driver:
    """The mean prediction when every row is given each of some ``values`` of a column.

    That is Friedman's partial dependence. Among classes, it is the chance of the one ``outcome``
    that moves most. A last value of NaN is a gap. ``importance`` is the column's row in that table.
    """

    column: Column
    importance: Record
    outcome: str | None
    values: Floats
    predicted: Floats
    direction: Direction

    @property
    def is_clear(self) -> bool:
        return bool(self.importance["conf_low"] > 0)

    @property
    def labels(self) -> list[str]:
        column, known = self.column, self.values[~np.isnan(self.values)]
        if column.is_labelled:
            labels = [column.levels[int(code)] for code in known]
        else:
            step = float(np.diff(known).min()) if len(known) > 1 else None
            labels = [shown(column, value, step) for value in known.tolist()]
        return labels + ["missing"] * (len(known) < len(self.values))

    @property
    def ends(self) -> tuple[int, int]:
        """The places of the first and last value of a trend, or of the lowest and highest."""
        if self.direction in ("rises", "falls"):
            return 0, int(np.flatnonzero(~np.isnan(self.values))[-1])
        return int(self.predicted.argmin()), int(self.predicted.argmax())

    def record(self) -> Record:
        (first, second), labels = self.ends, self.labels
        told = self.direction not in ("mixed", "calendar")
        return {
            "name": self.column.name,
            "direction": self.direction,
            "class": self.outcome,
            "from": labels[first] if told else None,
            "to": labels[second] if told else None,
            "predicted_from": self.predicted[first] if told else None,
            "predicted_to": self.predicted[second] if told else None,
            "importance": self.importance["estimate"],
            "clear": self.is_clear,
        }


def drivers_of(learned: Learned, importance: Sequence[Record]) -> list[Driver]:
    """By their importance on held-out rows. A model that beats no guess has none."""
    if not (learned.validation.beats_baseline and importance):
        return []
    least = max(_NOTABLE * importance[0]["estimate"], 0)
    notable = [one for one in importance if one["conf_low"] > 0 or one["estimate"] > least]
    return [driver for one in notable[:_MOST_DRIVERS] for driver in _driver(learned, one)]


def _driver(learned: Learned, importance: Record) -> Iterator[Driver]:
    cases = learned.cases
    at = [column.name for column in cases.features].index(importance["name"])
    column, rows = cases.features[at], cases.raw[:_ROWS_AVERAGED]
    values = _values_to_try(column, cases.raw[:, at])
    raw = np.tile(rows, (len(values), 1))
    raw[:, at] = np.repeat(values, len(rows))
    each = learned.model.predict(raw).reshape(len(values), len(rows), -1)
    # The model that is kept may make no use of a column that those in the tests leant on.
    if not np.ptp(each, axis=0).any():
        return
    means = np.average(each, axis=1, weights=cases.weights[: len(rows)])
    code = int(np.ptp(means, axis=0).argmax()) if means.shape[1] > 2 else means.shape[1] - 1
    moved = np.sum(each.var(axis=0).mean(axis=0))
    is_mixed = np.sum(means.var(axis=0)) < _ON_AVERAGE * moved
    direction = _direction(cases, column, values, means[:, code], is_mixed=is_mixed)
    outcome = cases.classes[code] if cases.classes else None
    yield Driver(column, importance, outcome, values, means[:, code], direction)


def _values_to_try(column: Column, cells: Floats) -> Floats:
    """The commoner labels, or some quantiles, and a gap if there are several."""
    known = cells[~np.isnan(cells)]
    if column.is_labelled:
        counts = np.bincount(known.astype(np.intp))
        common = np.argsort(-counts, kind="stable")[:_MOST_LABELS]
        values = np.sort(common[counts[common] >= min(_FEWEST_ROWS, counts.max())])
    else:
        values = np.unique(np.quantile(known, _QUANTILES, method="nearest"))
        values = values if len(values) > 1 else np.unique([known.min(), known.max()])
    return np.append(values, [np.nan] * (len(cells) - len(known) >= _FEWEST_ROWS))


def _direction(
    cases: LearningCases, column: Column, values: Floats, predicted: Floats, *, is_mixed: bool
) -> Direction:
    if column.name == cases.calendar:
        return "calendar"
    if is_mixed:
        return "mixed"
    known = predicted[~np.isnan(values)]
    if column.type == "category" or 2 * np.ptp(known) < np.ptp(predicted):
        return "differs"
    if abs(known[-1] - known[0]) < _STEADY * np.ptp(known):
        return "bends"
    return "rises" if known[-1] > known[0] else "falls"
