"""Columns that give the target away: they restate it, define it, or are filled in after it.

A strong predictor errs now and then, and a leak next to never.
"""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from statwright.core.findings import Evidence
from statwright.core.frozen import frozen
from statwright.methods.restating.formulas import formula_for
from statwright.methods.restating.measures import (
    MOST_BANDS,
    STRICT,
    are_bands,
    codes_of,
    errors_by_label,
    unexplained,
)
from statwright.numerics.arrays import Flags, Floats, Ints
from statwright.numerics.slopes import midranks
from statwright.table.column import Column

# The share of the baseline's errors that a number may leave as a leak, and any column as a suspect.
_LEFT_BY_NUMBER, _LEFT_BY_SUSPECT = 0.01, 0.1
# The share of a number's variance that is left by a suspect.
_NEARLY_RESTATED = 0.01
# With fewer cases than this to get wrong, a merely strong predictor is often faultless.
_EVIDENCE = 20


@frozen
class Leak(Evidence):
    """``share`` is how much of the target the ``columns`` account for.

    They ``decide`` its class, ``restate`` it, cut it into ``bands`` or give it by a ``formula``;
    or the rows where one is ``filled``, ``empty`` or ``nonzero`` are of the class ``code``.
    One that is not ``certain`` is only a suspect.
    """

    columns: tuple[str, ...]
    how: Literal["decide", "restate", "bands", "formula", "filled", "empty", "nonzero"]
    share: float
    certain: bool = True
    code: int = 0


def leaks_among(features: Sequence[Column], raw: Floats, y: Any) -> list[Leak]:
    """``y`` holds codes of classes, or numbers."""
    test = _of_number if y.dtype.kind == "f" else _of_classes
    found = [leak for pair in zip(features, raw.T, strict=True) if (leak := test(*pair, y))]
    if y.dtype.kind == "f":
        gone = {leak.columns[0] for leak in found if leak.certain}
        columns = {
            column.name: values
            for column, values in zip(features, raw.T, strict=True)
            if column.name not in gone
            if not column.is_labelled and np.isnan(values).mean() < 0.2
        }
        if formula := formula_for(columns, y):
            found.append(Leak(tuple(formula.terms), "formula", 1 - formula.left))
    named = {name for leak in found if leak.certain for name in leak.columns}
    return [leak for leak in found if leak.certain or leak.columns[0] not in named]


def _of_classes(column: Column, values: Floats, y: Ints) -> Leak | None:
    gaps, baseline = np.isnan(values), len(y) - np.bincount(y).max()
    codes = codes_of(values)
    labelled = column.is_labelled or codes.max() <= y.max() + 1
    errors = errors_by_label(codes, y) if labelled else _errors_by_cuts(codes, y, y.max() + 3)
    allowed, needed = (STRICT.errors, 5) if labelled else (_LEFT_BY_NUMBER, _EVIDENCE)
    deciding = errors <= allowed * baseline and baseline >= needed
    if not deciding:
        sides: dict[Any, Flags] = {"filled": ~gaps, "empty": gaps}
        if not labelled:
            sides["nonzero"] = ~gaps & (values != 0)
        for how, rows in sides.items():
            if (code := _only_class(y, rows, whole=how == "nonzero")) is not None:
                return Leak((column.name,), how, float(np.mean(y[rows] == code)), code=code)
    if errors <= _LEFT_BY_SUSPECT * baseline and baseline >= 5:
        return Leak((column.name,), "decide", 1 - errors / len(y), bool(deciding))
    return None


def _only_class(y: Ints, rows: Flags, *, whole: bool) -> int | None:
    """The class that these rows have, where chance would have given them many of another.

    With ``whole`` they must have no other, and be nearly all of that class.
    """
    if rows.all() or not rows.any():
        return None
    code = int(np.bincount(y[rows]).argmax())
    expected, others = rows.sum() * np.mean(y != code), np.sum(y[rows] != code)
    pure = others <= (0 if whole else 0.04 * expected)
    # That some rows lack a rare class is a weak hint, unless the other rows are mostly of it.
    telling = np.mean(y == code) < 0.75 or np.mean(y[~rows] != code) > 0.5
    covering = not whole or rows[y == code].mean() >= 0.9
    return code if expected >= _EVIDENCE and pure and covering and telling else None


def _errors_by_cuts(codes: Ints, y: Ints, pieces: int) -> int:
    """The errors left by cutting a number into a few ranges, gaps being the last."""
    from sklearn.tree import DecisionTreeClassifier

    order = codes[:, None]
    tree = DecisionTreeClassifier(max_leaf_nodes=int(pieces), random_state=0).fit(order, y)
    return int(np.sum(tree.predict(order) != y))


def _of_number(column: Column, values: Floats, y: Floats) -> Leak | None:
    present = ~np.isnan(values)
    values, y = values[present], y[present]
    if len(y) < max(_EVIDENCE, len(present) / 10) or not (np.ptp(values) and np.ptp(y)):
        return None
    sizes = np.bincount(label := codes_of(values))
    size, is_spread = len(sizes), len(y) - sizes.max() >= _EVIDENCE
    if size <= MOST_BANDS and is_spread and are_bands(label, y, np.ones(len(y)), STRICT):
        return Leak((column.name,), "bands", 1.0)
    if column.is_labelled:
        if 2 * size > len(y):
            return None
        within = y - (np.bincount(label, y) / sizes)[label]
        left = float(within.var() / y.var()) * len(y) / (len(y) - size)
    else:
        by_rank = unexplained(midranks(values), midranks(y))
        # A few huge values can make a line look perfect, so the ranks must nearly agree too.
        if by_rank > 0.05:
            return None
        left = min(unexplained(a, b) for a in _scales(values) for b in _scales(y))
        # Anything that only grows is in the order of its dates.
        if column.type != "date":
            left = 0.0 if by_rank < 1e-12 else min(left, unexplained(values, midranks(y)))
    if left > _NEARLY_RESTATED:
        return None
    return Leak((column.name,), "restate", 1 - left, left <= STRICT.variance)


def _scales(values: Floats) -> list[Floats]:
    """The forms in which one amount is often kept twice."""
    if values.min() < 0:
        return [values]
    scales = [values, np.sqrt(values), np.log(values + (values.min() == 0))]
    return [scale for scale in scales if np.ptp(scale) > 0]
