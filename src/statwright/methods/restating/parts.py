"""The columns that a score is made of, or makes up: terms of a sum, items of a scale, shares."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.words import words_of
from statwright.methods.restating import timing
from statwright.methods.restating.formulas import formula_for, rounding_step
from statwright.numerics.arrays import Floats, in_own_unit

_MOST_TRIED, _SPARE_ROWS, _MOST_GAPS = 60, 5, 0.3
_MOST_POINTS, _FEWEST_ITEMS = 11, 3
# The least correlation of two items of a scale, and of a share with its whole.
_FELLOW, _SHARE = 0.15, 0.3
# The share of a score's variance that its items explain, if they are numbered and if they are not.
_NUMBERED, _UNNUMBERED = 0.75, 0.9
_ITEM = re.compile(r"(.*?[^\W\d_])[\W_]*\d+(?:[\W_]*(?:r|rev|reversed))?")
_WHOLE = {"total", "tot", "sum", "overall", "all"}


@frozen
class ScoreParts:
    """``terms`` give the score by a formula, with these weights. ``names`` are all of its parts."""

    terms: Mapping[str, float]
    names: tuple[str, ...]


def parts_of(name: str, score: Floats, columns: Mapping[str, Floats]) -> ScoreParts:
    """The ``score`` has no gaps, and the ``columns`` are the other numbers of the same rows."""
    if len(score) < _SPARE_ROWS or not np.ptp(score):
        return ScoreParts({}, ())
    columns = {n: v for n, v in columns.items() if np.isnan(v).mean() <= _MOST_GAPS}
    closeness = dict(zip(columns, _correlations(score, list(columns.values())), strict=True))
    ranked = sorted(columns, key=lambda other: -round(abs(closeness[other]), 9))
    closest = {other: columns[other] for other in ranked[:_MOST_TRIED]}
    terms = _terms(score, {n: v for n, v in closest.items() if abs(closeness[n]) < 0.9999})
    shares = (
        n for n in closest if closeness[n] >= _SHARE and _is_share(name, score, n, closest[n])
    )
    found = {*terms, *shares, *_items(name, score, closest, closeness)}
    return ScoreParts(terms, tuple(other for other in columns if other in found))


def _correlations(score: Floats, columns: list[Floats]) -> list[float]:
    """Roughly, since a gap counts as the column's mean."""
    rows = np.array([score, *columns])
    known = ~np.isnan(rows)
    rows, _ = in_own_unit(np.where(known, rows, 0))
    rows = known * (rows - (rows.sum(axis=1) / known.sum(axis=1))[:, None])
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300)
    return list((rows[1:] @ rows[0]).tolist())


def _terms(score: Floats, columns: Mapping[str, Floats]) -> dict[str, float]:
    """Among as many of the closest columns as leave full rows to spare."""
    tried, full = dict[str, Floats](), np.ones(len(score), np.bool_)
    for name, values in columns.items():
        if (both := full & ~np.isnan(values)).sum() > 2 * len(tried) + _SPARE_ROWS:
            tried[name], full = values, both
    found = formula_for(tried, score, step=rounding_step(score), spare=_SPARE_ROWS)
    return found.terms if found and len(found.terms) > 1 else {}


def _is_share(name: str, score: Floats, other: str, values: Floats) -> bool:
    """Whether one is named as a kind of the other, as web_sales of sales, and is never more."""
    own, theirs = ({*words_of(one).split()} for one in (name, other))
    a, b = own - _WHOLE, theirs - _WHOLE
    if own == theirs or not (a and b and (a <= b or b <= a)):
        return False
    if any(timing.is_background(one) or timing.is_later(one) for one in (name, other)):
        return False
    known = ~np.isnan(values)
    low, high = sorted((score[known], values[known]), key=np.sum)
    adds_up = bool(_WHOLE & (own | theirs)) or not (np.any(low % 1) or np.any(high % 1))
    return bool(adds_up and low.min() >= 0 and np.all(low <= high))


def _points(values: Floats) -> tuple[float, float] | None:
    """The ends of a rating, which has a few whole values."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    return (low, high) if 0 < high - low < _MOST_POINTS and not np.any(values % 1 > 0) else None


def item_stem(name: str) -> str | None:
    """What the items of a scale have before their numbers."""
    found = _ITEM.fullmatch(name.lower())
    return found[1] if found else None


def _items(
    name: str, score: Floats, columns: Mapping[str, Floats], closeness: Mapping[str, float]
) -> Iterator[str]:
    """The fellow items of an item, and the items of a scale's score though some are absent."""
    ratings = {other: ends for other, v in columns.items() if (ends := _points(v))}
    numbered, alike = dict[str | None, list[str]](), dict[tuple[float, float], list[str]]()
    for other, ends in ratings.items():
        if abs(closeness[other]) >= _FELLOW:
            numbered.setdefault(item_stem(other), []).append(other)
            alike.setdefault(ends, []).append(other)
    numbered.pop(None, None)
    if ends := _points(score):
        fellows = numbered.get(item_stem(name), [])
        fellows = [n for n in fellows if np.abs(np.subtract(ratings[n], ends)).sum() <= 1]
        yield from fellows if len(fellows) >= _FEWEST_ITEMS - 1 else ()
    for stem, items in numbered.items():
        is_named = (
            len(stem or "") > 2 and name.lower().startswith(stem or "") and not item_stem(name)
        )
        yield from items if is_named else _summed(score, columns, items, _NUMBERED)
    if 3 * len(np.unique(score)) <= len(score):
        for (low, high), items in alike.items():
            yield from _summed(score, columns, items, _UNNUMBERED) if high - low > 1 else ()


def _summed(
    score: Floats, columns: Mapping[str, Floats], items: list[str], least: float
) -> list[str]:
    """The items that carry a like weight in the score, if there are some and they explain it."""
    data = np.column_stack([*(columns[name] for name in items), score])
    data = data[~np.isnan(data).any(axis=1)]
    if len(items) < _FEWEST_ITEMS or len(data) < 3 * len(items) or not np.ptp(data[:, -1]):
        return []
    x, y = data[:, :-1] - data[:, :-1].mean(axis=0), in_own_unit(data[:, -1])[0]
    weights = np.linalg.lstsq(x, y - y.mean())[0]
    carrying = [n for n, w in zip(items, abs(weights), strict=True) if 3 * w >= abs(weights).max()]
    explains = np.var(y - x @ weights) <= (1 - least) * y.var()
    return carrying if explains and len(carrying) >= _FEWEST_ITEMS else []
