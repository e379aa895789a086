"""The columns that say what a row is or are no measurements, and so are in no link."""

import re
from collections.abc import Sequence

import numpy as np

from statwright.core import words
from statwright.methods.restating.construction import Construction
from statwright.methods.restating.sample import measurements, rank_correlations
from statwright.methods.restating.timing import is_earlier
from statwright.methods.structure.axes import running_numbers
from statwright.methods.structure.durations import FoundDuration
from statwright.methods.structure.found import FoundStructure
from statwright.methods.structure.glimpse import Glimpse
from statwright.methods.structure.names import (
    duration_hint,
    is_birth,
    is_key,
    unit_hint,
)
from statwright.methods.structure.units import keys_within
from statwright.reports.codes import (
    bounds_among,
    codes_of_rows,
    day_numbers,
    numbers_cases,
    places_on_a_map,
    replicate_weights,
    stamps_of_saving,
)
from statwright.reports.subject_names import is_an_error
from statwright.table.structure import Structure

_ALIKE, _MOST_ARMS = 0.8, 8
_OF_CALENDAR = re.compile(
    r"(day|week|month)[ ._]?of[ ._]?(the[ ._]?)?(week|month|year)|[ymw]day|do[yw]|(y|yr|d)\d\d",
    re.IGNORECASE,
)
_CUT_OFF = re.compile(r"\bcens(or(ed|ing)?)?\b")
_NUMBERING = re.compile(r"row ?(names?|num|number|no|id)?|index|unnamed|obs", re.IGNORECASE)


def unmeasured_among(
    sample: Glimpse,
    found: FoundStructure,
    roles: Structure,
    built: Construction,
    unit_columns: Sequence[str],
    kinds: Sequence[str],
) -> dict[str, str]:
    """Each with the reason. ``kinds`` are the numbers that are taken as labels."""
    axis = found.axis
    times = [
        *(roles.time.columns if roles.time else ()),
        *(axis.names if axis and axis.is_evident else ()),
    ]
    dated = (r for r in built.rules if r.kind == "date_part" or "scale" in r.detail)
    parts = [name for rule in dated if {*rule.columns} & {*times} for name in rule.columns]
    parts += (n for n in sample.columns if roles.time and _OF_CALENDAR.fullmatch(n))
    parts += running_numbers(sample) if roles.time else ()
    sums = (rule for rule in built.rules if rule.kind in ("sum", "formula"))
    groups = (name for name in kinds if unit_hint(name) == "group")
    numbers = {*unit_columns, *groups}
    keys = (rule for rule in sums if numbers.intersection(rule.sources))
    codes = codes_of_rows(sample)
    codes += (name for unit in unit_columns for name in keys_within(sample, unit))
    ages = [name for name in sample.columns if words.words_of(name) == "age"]
    dates = (name for name, column in sample.columns.items() if column.type == "date")
    births = (name for name in dates if ages and is_birth(name))
    units = {name for unit in found.units for name in unit.names}
    # Plant 1 of each treatment is no one plant.
    apart = (n for n in kinds if is_key(n) and unit_hint(n) == "individual")
    errors = [n for n, own in measurements(sample).items() if is_an_error(n, own)]
    replicates = replicate_weights(sample, roles.weights) if roles.weights else []
    said: dict[str, Sequence[str | None]] = {
        "it is a code": [*codes, *(n for r in keys for n in r.columns)],
        "it is a date, written as a number": day_numbers(sample),
        "it only tells when the rows were saved": stamps_of_saving(sample),
        "it is the error of another figure": [*errors, *bounds_among(sample)],
        "it seems to be a place on a map": places_on_a_map(sample),
        "it says again what the age does": list(births),
        "it is a time within the follow-up": _times_within(sample, found.durations, unit_columns),
        "it only numbers the rows": row_numbers(sample),
        "it numbers the cases within their groups": [n for n in apart if n not in units],
        "it says which rows belong together": unit_columns,
        "it is part of the time axis": [*times, *parts],
        "it is part of the sample's design": [roles.weights, roles.strata, *replicates],
        "it says how each time began or ended": [roles.status, roles.start],
    }
    return {name: why for why, names in said.items() for name in names if name}


def row_numbers(sample: Glimpse) -> list[str]:
    return [
        name
        for name, column in sample.columns.items()
        if column.type == "number"
        and (
            unit_hint(name) == "individual"
            or is_key(name)
            or _NUMBERING.fullmatch(words.words_of(name))
            or numbers_cases(sample, name)
        )
        if sample.is_whole(name)
        if (own := sample.grouping(name)).count == sample.n
        or (_NUMBERING.fullmatch(name) and own.count > _MOST_ARMS and not np.ptp(own.sizes))
    ]


def _times_within(
    sample: Glimpse, durations: Sequence[FoundDuration], unit_columns: Sequence[str]
) -> list[str]:
    """When else something happened in a follow-up or was to end it, or a stretch's start."""
    found = list[str]()
    for own in (one.follow_up for one in durations if sample.columns):
        ends = sample.cells(own.duration)
        for name, times in measurements(sample).items():
            is_within = np.mean(times > ends) < 0.01
            is_within &= np.nanmax(times) > np.nanmedian(ends) / 4
            # What had not happened by the end is given the end's time.
            is_timed = duration_hint(name) or len(np.unique(times[times == ends])) > _MOST_ARMS
            found += [name] * bool(is_within and is_timed and not is_earlier(name))
            found += [name] * bool(_CUT_OFF.search(words.words_of(name)))
            if own.start and unit_columns:
                rho = rank_correlations([times, sample.cells(own.start)])[0, 1]
                found += [name] * bool(rho > _ALIKE)
    ended = {name for one in durations for name in one.follow_up.columns}
    return [name for name in found if name not in ended]
