"""All that a table's names and values say of what a row is."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from weakref import WeakKeyDictionary

from statwright.core.frozen import frozen
from statwright.methods.structure.axes import (
    FoundAxis,
    carried_down,
    find_axis,
    named_axis,
    running_numbers,
)
from statwright.methods.structure.durations import FoundDuration, find_durations
from statwright.methods.structure.glimpse import Glimpse
from statwright.methods.structure.names import time_part
from statwright.methods.structure.nesting import renumbered, with_ids_told_apart
from statwright.methods.structure.units import Unit, find_units
from statwright.methods.structure.weights import FoundWeights, find_weights
from statwright.table.follow_up import FollowUp
from statwright.table.table import Table
from statwright.table.time_axis import TimeAxis

_FEWEST_ROWS, _MOST_LISTED = 10, 1000
_TENURE = re.compile("tenure|churn", re.IGNORECASE)


@frozen(eq=False)
class FoundStructure:
    """The roles that are evident or in doubt. Which of them matter depends on the question.

    The ``carried`` columns look like series, in a table that has no column of times.
    """

    glimpse: Glimpse
    units: tuple[Unit, ...] = ()
    axis: FoundAxis | None = None
    durations: tuple[FoundDuration, ...] = ()
    weights: FoundWeights | None = None
    carried: tuple[str, ...] = ()

    @property
    def evident_units(self) -> list[Unit]:
        """Coarsest first."""
        return [unit for unit in self.units if unit.is_evident]

    @property
    def watches(self) -> list[FollowUp]:
        """Follow-ups whose length is known only with their status. A customer's tenure is known."""
        evident = (one.follow_up for one in self.durations if one.is_evident)
        return [own for own in evident if not _TENURE.search(f"{own.duration} {own.status}")]

    def changes_in_time(self, name: str) -> bool:
        """Whether a column is neither the time itself, nor fixed within each unit."""
        is_trait = any(name in (*unit.names, *unit.constants) for unit in self.evident_units)
        return not (is_trait or (self.axis and name in self.axis.names))

    def with_units_labelled(self, table: Table, as_written: Collection[str] = ()) -> Table:
        """The table in which no unit's number is a quantity. Many units are an identifier.

        Numbers that start again in each centre are told apart, unless they are ``as_written``.
        """
        for unit in self.units:
            if unit.numbered_in and unit.column in table.columns and unit.column not in as_written:
                table = renumbered(table, unit.column, unit.numbered_in)
        for unit in self.evident_units:
            for name in (name for name in unit.names if table.column(name).type == "number"):
                if unit.count <= _MOST_LISTED:
                    table = table.as_labels(name)
                else:
                    key = replace(table.column(name), type="identifier")
                    table = replace(table, columns={**table.columns, name: key})
        return table


# Every group of a split asks about the same whole table.
_OF_WHOLES = WeakKeyDictionary[Table, FoundStructure]()


def find_structure(table: Table, also: Iterable[str] = ()) -> FoundStructure:
    """In one pass, which gives the same rows wherever the table is held.

    ``also`` are columns that a question will be about, in case the table is too wide to see all.
    """
    whole = table.selection.whole if table.selection else table
    if not table.structure.may_be_guessed or whole.n < _FEWEST_ROWS:
        return FoundStructure(Glimpse({}, {}, table.n))
    found = _found_in(Glimpse.of(table, also))
    if whole is table:
        return found
    if whole not in _OF_WHOLES:
        _OF_WHOLES[whole] = _found_in(Glimpse.of(whole))
    return _with_inherited(found, _OF_WHOLES[whole])


def _with_inherited(own: FoundStructure, whole: FoundStructure) -> FoundStructure:
    """Four of a table's forty patients are still patients, though four alone would not show it."""
    glimpse, held = own.glimpse, set(own.glimpse.columns)
    units = [
        replace(unit, count=groups.count, aliases=tuple(held.intersection(unit.aliases)))
        for unit in whole.evident_units
        if unit.column in held and 1 < (groups := glimpse.grouping(unit.column)).count < groups.n
    ]
    taken = {name for unit in units for name in unit.names}
    units += [unit for unit in own.units if unit.column not in taken]
    durations = tuple(one for one in whole.durations if {*one.follow_up.columns} <= held)
    weights = whole.weights if whole.weights and whole.weights.column in held else None
    ordered = tuple(sorted(units, key=lambda unit: unit.count))
    return replace(own, units=ordered, durations=durations or own.durations, weights=weights)


def _found_in(glimpse: Glimpse) -> FoundStructure:
    axis = find_axis(glimpse)
    apart = with_ids_told_apart(glimpse)
    units = find_units(apart, axis.names if axis else ())
    units = [_called_as_in(axis.axis, unit) for unit in units] if axis else units
    if axis and axis.is_evident and not axis.axis.within:
        # In one series, a number that changes slowly only marks stretches of time.
        numbers = [u for u in units if glimpse.columns[u.column].type == "number"]
        units = [unit for unit in units if unit not in numbers or unit.hint != "none"]
    evident = [unit for unit in units if unit.is_evident]
    if axis and _is_course(axis.axis, evident):
        axis = None
    times = [*(axis.names if axis else ()), *(u.occasion for u in evident if u.occasion)]
    durations = find_durations(glimpse, tuple(times))
    # A pupil's number within a school is no unit, and is left as it is.
    seen = apart if any(unit.numbered_in for unit in units) else glimpse
    weights, carried = find_weights(glimpse), () if evident else carried_down(glimpse)
    if carried and (running := running_numbers(glimpse)):
        axis, carried = named_axis(glimpse, running[0], None), ()
    return FoundStructure(seen, tuple(units), axis, tuple(durations), weights, carried)


def _called_as_in(axis: TimeAxis, unit: Unit) -> Unit:
    """A panel's unit with both a name and a code goes by the one that tells its series apart."""
    name = next((name for name in unit.aliases if name in axis.within), unit.column)
    return replace(unit, column=name, aliases=tuple(n for n in unit.names if n != name))


def _is_course(axis: TimeAxis, units: list[Unit]) -> bool:
    """Days into each patient's own treatment are no calendar that the patients share."""
    is_calendar = axis.clock.scale != "plain" or time_part(axis.columns[0]) == "year"
    return not is_calendar and any(set(unit.names) & set(axis.within) for unit in units)
