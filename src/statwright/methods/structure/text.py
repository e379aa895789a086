"""What a row is, in words: each role with its evidence, and the question where it is in doubt."""

from statwright.core import words
from statwright.core.codes import Code
from statwright.core.findings import Evidence, Finding
from statwright.core.frozen import frozen
from statwright.core.spelling import Blank, option
from statwright.methods.structure.axes import FoundAxis
from statwright.methods.structure.durations import FoundDuration
from statwright.methods.structure.names import units_called
from statwright.methods.structure.units import Unit
from statwright.methods.structure.weights import FoundWeights
from statwright.table.structure import Structure
from statwright.table.time_axis import TimeAxis


@frozen
class Doubt(Evidence):
    """The answer depends on a role that the table leaves open. The ``question`` has no flags."""

    question: str


def counted_units(column: str, count: float) -> str:
    """So many units, by the noun in their column's name if it has one.

    >>> counted_units("Subject", 27), counted_units("id", 16)
    ('27 subjects', '16 values of id')
    """
    plural = units_called(column)
    return (
        f"{count:,.0f} {plural}"
        if plural and count != 1
        else f"{words.counted(count, 'value')} of {column}"
    )


def _undo() -> str:
    return option("structure", False)


def unit_evidence(unit: Unit) -> str:
    """Why the column was taken for a unit, as a clause."""
    reasons = [f"{unit.column} starts again in each {unit.numbered_in}"] * bool(unit.numbered_in)
    if unit.occasion:
        reasons.append(
            f"each has {'at most ' * (not unit.is_even)}one row for each {unit.occasion}"
        )
    elif unit.is_even:
        reasons.append("most have the same number of rows")
    if constants := [name for name in unit.constants if name != unit.numbered_in]:
        listed = words.listing(constants, most=2)
        reasons.append(
            f"{listed} never {words.agree(len(constants), 'changes', 'change')} within one"
        )
    if unit.alike:
        reasons.append(f"{unit.alike} is alike within one (ICC {words.fixed(unit.icc)})")
    return "; ".join(reasons) or "its name says so, and its values repeat"


def unit_finding(unit: Unit) -> Finding:
    message = (
        f"Rows with the same {words.listing(unit.key)} belong together: {unit_evidence(unit)}. To "
        f"take the rows as independent, give {_undo()}."
    )
    return Finding("clustered", "note", message, (unit.column,))


def by_quarters(predictor: str, quarters: str) -> Finding:
    message = (
        f"{predictor} divides the year, so its parts are compared by quarters, whose rows "
        f"belong together. To take them as independent, give {_undo()}."
    )
    return Finding("clustered", "note", message, (quarters,))


def named_cluster(column: str) -> Finding:
    message = f"Rows with the same {column} are taken to belong together, as you asked."
    return Finding("clustered", "note", message, (column,))


def merged_units(unit: Unit) -> Finding:
    message = (
        f"{unit.column} seems to start again in each {unit.numbered_in}, so units that only share "
        f"a number count as one. They are told apart if you do not name {unit.column}, or if a "
        f"formula has {':'.join(unit.key)} in its place."
    )
    return Finding("clustered", "caution", message, unit.key)


def crossed(used: Unit, other: Unit) -> Finding:
    message = (
        f"Rows with the same {other.column} also belong together, across {used.column}, and only "
        f"{used.column} is allowed for. A model with a random term for each allows for both."
    )
    return Finding("clustered", "caution", message, (other.column,))


def _asked(code: Code, columns: tuple[str, ...], question: str, why: str, yes: str) -> Finding:
    message = f"{question} {why} If so, give {yes}. If not, give {_undo()}."
    return Finding(code, "problem", message, columns, evidence=Doubt(question))


def unit_doubt(unit: Unit) -> Finding:
    question = f"Do rows with the same {unit.column} belong together, as one case measured often?"
    why = f"It seems so, since {unit_evidence(unit)}, and the answer depends on it."
    return _asked("clustered", (unit.column,), question, why, option("cluster", unit.column))


def series_of(axis: TimeAxis) -> str:
    """What the rows are, as "one for each month (date) and country"."""
    name = axis.clock.name
    if not axis.even:
        return f"in order of {name}" + (f" within {words.listing(axis.within)}" * bool(axis.within))
    period = axis.period
    own = name if period in ("period", name.lower()) else f"{period} ({name})"
    return f"one for each {words.listing([own, *axis.within])}"


def axis_evidence(found: FoundAxis) -> str:
    if found.axis.even:
        return f"there is {series_of(found.axis).replace('one', 'one row', 1)}"
    return f"the values carry over from each {found.axis.clock.name} to the next"


def axis_finding(found: FoundAxis, *, is_named: bool = False) -> Finding:
    axis = found.axis
    message = f"The rows are taken as a series in {axis.clock.name}, as you asked."
    if not is_named:
        message = (
            f"The rows form {'several time series' if axis.within else 'a time series'}: "
            f"{axis_evidence(found)}. To take them as independent, give {_undo()}."
        )
    return Finding("time_series", "note", message, axis.columns)


def axis_doubt(found: FoundAxis) -> Finding:
    name = found.axis.columns[0]
    question = f"Are the rows one series, measured at each {name}?"
    why = f"It seems so, since {axis_evidence(found)}, and the answer depends on it."
    return _asked("time_series", found.axis.columns, question, why, option("time", name))


def order_evidence(carried: tuple[str, ...]) -> str:
    return f"{words.listing(carried, most=3)} carry over from each row to the next"


def order_doubt(carried: tuple[str, ...]) -> Finding:
    question = "Are the rows a series in time, though no column gives the time?"
    why = f"It seems so, since {order_evidence(carried)}, and the answer depends on it."
    yes = "the table a column of dates, or one called time that numbers the rows"
    return _asked("row_order", carried, question, why, yes)


def duration_evidence(found: FoundDuration) -> str:
    own = found.follow_up
    if found.n_at_end:
        return (
            f"many rows share the longest {own.duration} and one {own.status}, as at a study's end"
        )
    return f"{own.duration} is named as a length of time, and {own.status} as how it ended"


def duration_finding(found: FoundDuration) -> Finding:
    own = found.follow_up
    message = (
        f"{own.duration} is cut short in the rows where {own.status} is not {own.event}: "
        f"{duration_evidence(found)}. To take every time as complete, give {_undo()}."
    )
    return Finding("censored", "note", message, tuple(own.columns))


def duration_doubt(found: FoundDuration) -> Finding:
    own = found.follow_up
    named = [option("status", own.status), *([option("start", own.start)] if own.start else [])]
    question = f"Is {own.duration} cut short in some rows, as {own.status} tells?"
    why = "A mean of such times would be wrong."
    if own.event is None:
        values = words.listing(found.labels, last="or")
        why += f" The table does not tell which value is the event: {values}."
        events = list(found.labels) if len(found.labels) == 2 else [Blank("VALUE")]
        named += ["with", " or ".join(option("event", label) for label in reversed(events))]
    return _asked("censored", tuple(own.columns), question, why, " ".join(named))


def status_alone(found: FoundDuration) -> Finding:
    own = found.follow_up
    message = (
        f"Rows differ in how long they were followed ({own.duration}), so they had unequal time "
        f"for the event. This result is about {own.status} alone. For the risk over time, take "
        f"{own.duration} as the outcome, with {option('status', own.status)}."
    )
    return Finding("censored", "caution", message, (own.status, own.duration))


def weights_evidence(found: FoundWeights | None) -> str:
    if found is None:
        return "the file says so"
    if found.average_one:
        return "its values average 1"
    return f"it stands beside {found.units}" if found.units else "its name says so"


def weights_finding(roles: Structure, found: FoundWeights | None, *, is_named: bool) -> Finding:
    name = str(roles.weights)
    message = f"Each row is weighted by {name}, as you asked."
    if not is_named:
        message = (
            f"{name} is a sampling weight: {weights_evidence(found)}. To give each row the same "
            f"weight, give {_undo()}."
        )
    return Finding("survey_weights", "note", message, (name,))


def weights_doubt(found: FoundWeights) -> Finding:
    question = f"Is {found.column} the survey's weight for this question?"
    why, yes = "Weighting by it changes the answer.", option("survey_weights", found.column)
    return _asked("survey_weights", (found.column,), question, why, yes)
