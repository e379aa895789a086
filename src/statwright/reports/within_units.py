"""How a number moves over each unit's own rows, which those that leave early can hide."""

from collections.abc import Container, Iterator
from functools import reduce

import numpy as np

from statwright.methods.restating.sample import rank_correlations
from statwright.methods.structure.glimpse import RowGroups
from statwright.methods.structure.names import is_occasion, time_part
from statwright.numerics.association import rough_sign_test
from statwright.reports.rows import ReportRows

_FEWEST_UNITS, _CLEAR, _MOSTLY = 10, 0.001, 0.7
_ONE_SIDED, _PLAIN = 1.645, 6


def own_slopes(rows: ReportRows, name: str, time: str) -> tuple[int, int]:
    """In how many units the number rises with the time, and in how many it falls."""
    seen, unit = rows.found.glimpse, rows.roles.cluster
    if not (unit and {unit, name, time} <= {*seen.columns}) or seen.n < seen.n_cases:
        return 0, 0
    if {seen.columns[name].type, seen.columns[time].type} != {"number"}:
        return 0, 0
    units, gaps = seen.grouping(unit), 0 * (seen.cells(name) + seen.cells(time))
    products = units.means(
        units.centred(seen.cells(name) + gaps) * units.centred(seen.cells(time) + gaps)
    )
    least = 1e-9 * np.nanstd(seen.cells(name)) * np.nanstd(seen.cells(time))
    return int(np.sum(products > least)), int(np.sum(products < -least))


def is_one_way(rising: int, falling: int, p_value: float) -> bool:
    return rising + falling >= _FEWEST_UNITS and rough_sign_test(rising, falling) < p_value


def of_own_course(
    rows: ReportRows, name: str, times: list[str], told: Container[str]
) -> Iterator[str]:
    timed = [time for time in times if time_part(time) or is_occasion(time)]
    if rows.roles.time or rows.roles.status or any(time in told for time in timed):
        return
    for time in timed:
        rising, falling = own_slopes(rows, name, time)
        most, n = max(rising, falling), rising + falling
        if is_one_way(rising, falling, _CLEAR) and most > _MOSTLY * n:
            unit, way = str(rows.roles.cluster), "rises" if rising > falling else "falls"
            yield (
                f"Within one {unit}, {name} mostly {way} with {time}: in {most:,} of the {n:,} in "
                "which it moves."
            )
            return


def agree_in_each(rows: ReportRows, name: str, other: str, way: float) -> bool:
    """Whether the changes go that way in every one of a few series, each taken alone.

    A link's own test can miss that: it holds shared swings fixed, and has few degrees of freedom.
    A single series must show it far more plainly.
    """
    seen, axis = rows.sample, rows.roles.time
    if not (axis and {*axis.within} <= {*seen.columns}) or seen.n < seen.n_cases:
        return False
    whole = RowGroups.of(np.zeros(seen.n))
    series = reduce(RowGroups.crossed, map(seen.grouping, axis.within), whole)
    least = _ONE_SIDED if axis.within else _PLAIN
    order = np.argsort(axis.clock.read([seen.series[column] for column in axis.columns]))

    def agrees(code: int) -> bool:
        steps = [np.diff(seen.cells(n)[order[series.codes[order] == code]]) for n in (name, other)]
        n = np.sum(~np.isnan(sum(steps)))
        return bool(n > 2 and way * rank_correlations(steps)[0, 1] * np.sqrt(n - 1) > least)

    return series.count in (1, *range(3, _FEWEST_UNITS)) and all(map(agrees, range(series.count)))
