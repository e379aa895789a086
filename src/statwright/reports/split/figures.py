"""The figures by which the groups' results are compared, and whether they differ."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from math import atanh, isclose, log, nan
from statistics import NormalDist
from typing import Any

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.result import Result
from statwright.numerics.distributions import special
from statwright.numerics.multiplicity import adjusted

# A result's first table of these stands for it: what names a row, and the field with its figure.
_TABLES = {"coefficients": ("term", "estimate"), "columns": ("name", "mean")}
# Failing that, its first value of these does, with the names of the interval's ends.
_VALUES = {
    "estimate": ("conf_low", "conf_high"),
    "p_value": ("conf_low", "conf_high"),
    "skill": ("skill_low", "skill_high"),
    "change": ("", ""),
    "total": ("", ""),
}
_NAMES = {"skill": "skill", "change": "latest change", "total": "total"}
_CORRELATIONS = ("pearson", "spearman", "kendall", "correlation")
_CENTRES = {
    "restricted_mean": "restricted mean",
    "share": "share",
    "proportion": "share",
    "mean": "mean",
}
_SCALES: tuple[Callable[[float], float], ...] = (float, log, atanh)


@frozen
class SplitFigure:
    """One group's figure of one ``name``. What the analysis does not give is NaN."""

    group: str
    name: str
    estimate: float
    conf_low: float
    conf_high: float
    p_value: float
    p_adjusted: float = nan


@frozen
class FigureAcross:
    """A figure in each group that has it. ``p_differ`` tests that it is the same in all.

    It is ``called`` one thing in a sentence, and has a shorter ``heading``.
    """

    name: str
    heading: str
    called: str
    groups: tuple[SplitFigure, ...]
    p_differ: float

    @property
    def estimated(self) -> list[SplitFigure]:
        """Those with an estimate, from the lowest up."""
        known = (one for one in self.groups if not np.isnan(one.estimate))
        return sorted(known, key=lambda one: one.estimate)

    @property
    def tested(self) -> list[SplitFigure]:
        return [one for one in self.groups if not np.isnan(one.p_value)]


def figures_across(results: Mapping[str, Result], level: float) -> list[FigureAcross]:
    """Each figure's p-values are corrected for the number of groups, by Bonferroni's method.

    Holm's would find a little more, but could contradict a group's own interval and sentence.
    """
    named: dict[str, list[SplitFigure]] = {}
    for group, result in results.items():
        for figure in _figures_of(group, result):
            named.setdefault(figure.name, []).append(figure)
    alike = len({_compared(result) for result in results.values()}) == 1
    found = []
    for name, own in named.items():
        corrected = adjusted([one.p_value for one in own], "bonferroni").tolist()
        own = [replace(one, p_adjusted=p) for one, p in zip(own, corrected, strict=True)]
        if not alike:
            own = [replace(one, estimate=nan, conf_low=nan, conf_high=nan) for one in own]
        found.append(FigureAcross(name, *_names(name, results), tuple(own), _p_differ(own, level)))
    return found


def _names(name: str, results: Mapping[str, Result]) -> tuple[str, str]:
    """A figure's heading, and its name in a sentence."""
    if name == "estimate":
        each = set(map(_estimated, results.values()))
        heading, sides = each.pop() if len(each) == 1 else (name, "")
        return heading, f"the {heading}{sides}"
    if name in _NAMES:
        return _NAMES[name], f"the {_NAMES[name]}"
    return name, name if name.startswith("mean ") else f"the coefficient of {name}"


def _estimated(result: Result) -> tuple[str, str]:
    """What a result's "estimate" is, and of a difference which way it is taken."""
    values, groups = result.values, result.tables.get("groups", ())
    if "predicted_low" in values:
        return "first forecast", ""
    if any(word in result.method for word in _CORRELATIONS):
        return "correlation", ""
    centre = next((name for name in _CENTRES if groups and name in groups[0]), None)
    if len(groups) == 2:
        heading = f"difference of {_CENTRES[centre]}s" if centre else "difference"
        heading = "shift" if "mean_rank" in groups[0] else heading
        return heading, f" ({groups[0]['group']} − {groups[1]['group']})"
    return _CENTRES[centre] if centre and len(groups) == 1 else "estimate", ""


def _number(record: Mapping[str, Any], name: str) -> float:
    value = record.get(name)
    return float(value) if isinstance(value, int | float) else nan


def _figures_of(group: str, result: Result) -> Iterator[SplitFigure]:
    for table, (key, field) in _TABLES.items():
        rows = [row for row in result.tables.get(table, ()) if key in row and field in row]
        if rows and len({row[key] for row in rows}) == len(rows):
            for row in rows:
                figures = [_number(row, n) for n in (field, "conf_low", "conf_high", "p_value")]
                if row[key] != "Intercept" and not np.isnan(figures[0]):
                    name = row[key] if field == "estimate" else f"{field} {row[key]}"
                    yield SplitFigure(group, name, *figures)
            return
    for name, ends in _VALUES.items():
        if result.values.get(name) is not None:
            size = "estimate" if name == "p_value" else name
            fields = (size, *ends, "p_value")
            yield SplitFigure(group, size, *(_number(result.values, field) for field in fields))
            return


def _compared(result: Result) -> tuple[Any, ...]:
    """Estimates mean the same only if they are of the same event, between the same levels."""
    levels = (row.get("group") for row in result.tables.get("groups", ()))
    return result.values.get("event"), result.values.get("family"), *levels


def _p_differ(figures: Sequence[SplitFigure], level: float) -> float:
    """Cochran's Q, on the scale on which the intervals are even: plain, log or Fisher's z."""
    ends = [(one.conf_low, one.estimate, one.conf_high) for one in figures]
    ends = [three for three in ends if -np.inf < three[0] < three[1] < three[2] < np.inf]
    for scale in _SCALES if len(ends) > 1 else ():
        try:
            low, middle, high = np.array([[*map(scale, three)] for three in ends]).T
        except ValueError:
            continue
        if all(
            isclose(a, b, rel_tol=0.2) for a, b in zip(middle - low, high - middle, strict=True)
        ):
            weights = (2 * NormalDist().inv_cdf((1 + level) / 2) / (high - low)) ** 2
            q = weights @ (middle - np.average(middle, weights=weights)) ** 2
            return float(special("chdtrc", len(ends) - 1, q))
    return nan
