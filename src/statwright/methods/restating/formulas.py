"""A column that others give exactly: as a weighted sum, or as a product of their powers."""

from collections.abc import Mapping

import numpy as np

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats

# The share of a column's variance that a formula may leave, and the most that rounding may.
_EXACT, _ROUNDED, _SLIGHT = 1e-5, 0.02, 0.01
_MOST_TERMS, _SPARE_ROWS = 200, 20


@frozen
class ColumnFormula:
    """Each of the ``terms`` has its weight or power. They leave a share of the variance."""

    terms: dict[str, float]
    left: float


def formula_for(
    columns: Mapping[str, Floats], y: Floats, *, step: float = 0.0, spare: int = _SPARE_ROWS
) -> ColumnFormula | None:
    """``y`` may be rounded to a ``step``. There must be ``spare`` more full rows than columns."""
    if not 2 <= len(columns) <= _MOST_TERMS:
        return None
    found = sum_of(columns, y, step, spare)
    if found and found.left > _EXACT and not _is_sum_or_mean(list(found.terms.values())):
        found = None
    if found is None and y.min() > 0:
        logs = {name: np.log(v) for name, v in columns.items() if np.nanmin(v) > 0}
        if len(logs) > 1:
            found = sum_of(logs, np.log(y), step / float(np.median(y)), spare)
    return found


def _is_sum_or_mean(weights: list[float]) -> bool:
    """Any weights that fit only to within rounding may be a close relation, and no formula."""
    sizes = np.abs(weights)
    return bool(
        np.ptp(sizes) <= 0.15 * sizes.max() or max(abs(sum(weights) - 1), sizes.sum() - 1) < 0.02
    )


def sum_of(
    columns: Mapping[str, Floats], y: Floats, step: float, spare: int
) -> ColumnFormula | None:
    """A weighted sum and a constant, exact but for rounding to the ``step``."""
    data = np.column_stack([*columns.values(), y])
    data = data[~np.isnan(data).any(axis=1)]
    if len(data) < len(columns) + spare or np.ptp(data[:, -1]) == 0:
        return None
    data -= data.mean(axis=0)
    units = np.where(data.any(axis=0), abs(data).max(axis=0), 1)
    x, target = data[:, :-1] / units[:-1], data[:, -1] / units[-1]
    slopes, df = np.linalg.lstsq(x, target)[0], len(data) - len(columns)
    left = float(np.var(target - x @ slopes) / target.var())
    # Rounding adds a twelfth of the step's square, and the terms may be rounded too.
    rounding = min(step / units[-1], 1) ** 2 / 3 / target.var()
    if left > max(_EXACT, min(rounding, _ROUNDED) * df / len(data)):
        return None
    parts = abs(slopes) * x.std(axis=0) / target.std()
    needed = parts > max(min(3, 12 / df**0.5) * left**0.5, 1e-6)
    # Columns that are much alike take slight weights that cancel.
    large = parts > _SLIGHT
    if 0 < large.sum() < needed.sum():
        rest = target - x[:, large] @ np.linalg.lstsq(x[:, large], target)[0]
        needed = large if rest.var() / target.var() < 4 * left + 1e-12 else needed
    with np.errstate(over="ignore"):
        weights = (slopes * (units[-1] / units[:-1])).tolist()
    terms = {
        name: weight for name, weight, kept in zip(columns, weights, needed, strict=True) if kept
    }
    return ColumnFormula(terms, left) if terms else None


def rounding_step(values: Floats) -> float:
    """The last decimal place that these values use, or 0 if they use many."""
    for step in (1.0, 0.1, 0.01, 0.001):
        if np.all(abs(values / step - np.rint(values / step)) < 1e-6) and np.ptp(values) >= step:
            return step
    return 0.0
