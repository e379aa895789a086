"""Every role that a table has or may have, for the verbs that show a table as a whole."""

from collections.abc import Iterator

from statwright.core import words
from statwright.core.blocks import Grid
from statwright.core.codes import Code
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.rows import Record
from statwright.core.spelling import option
from statwright.methods.structure import text
from statwright.methods.structure.found import FoundStructure
from statwright.methods.structure.nesting import renumbered
from statwright.table.table import Table

_CALLED = {
    "clustered": "rows belong together",
    "time_series": "time axis",
    "row_order": "series without times",
    "censored": "time that is cut short",
    "survey_weights": "sampling weight",
}


@frozen
class ShownRole:
    """A ``claim`` and its ``evidence``, as clauses. ``count`` is that of the units or periods."""

    code: Code
    columns: tuple[str, ...]
    is_evident: bool
    claim: str
    evidence: str
    count: int | None = None

    def record(self) -> Record:
        return {
            "role": self.code,
            "columns": self.columns,
            "evident": self.is_evident,
            "count": self.count,
            "evidence": self.evidence,
        }

    @property
    def finding(self) -> Finding:
        then = "An analysis will ask, if its answer depends on that."
        if self.is_evident:
            then = f"Analyses allow for that, unless they are given {option('structure', False)}."
        return Finding(self.code, "note", f"{self.claim}: {self.evidence}. {then}", self.columns)


def shown_roles(table: Table, found: FoundStructure) -> list[ShownRole]:
    """The evident ones first."""
    return sorted(_roles(table, found), key=lambda role: not role.is_evident)


def _roles(table: Table, found: FoundStructure) -> Iterator[ShownRole]:
    for unit in found.units:
        apart = renumbered(table, unit.column, unit.numbered_in) if unit.numbered_in else table
        count, may = apart.distinct(unit.column, 0).n_distinct, "may " * (not unit.is_evident)
        units = text.counted_units(unit.column, count)
        claim = f"Rows with the same {words.listing(unit.key)} {may}belong together ({units})"
        why = text.unit_evidence(unit)
        yield ShownRole("clustered", unit.key, unit.is_evident, claim, why, count)
    if own := found.axis:
        series = "several time series" if own.axis.within else "a time series"
        claim, why = (
            f"The rows {'may ' * (not own.is_evident)}form {series}",
            text.axis_evidence(own),
        )
        yield ShownRole("time_series", own.axis.columns, own.is_evident, claim, why, own.n_periods)
    if carried := found.carried:
        claim = "The rows may form a time series, though no column gives the time"
        yield ShownRole("row_order", carried, False, claim, text.order_evidence(carried))
    for one in found.durations:
        names, verb = tuple(one.follow_up.columns), "is" if one.is_evident else "may be"
        claim = f"{names[0]} {verb} cut short in some rows"
        yield ShownRole("censored", names, one.is_evident, claim, text.duration_evidence(one))
    if stated := table.structure.weights:
        claim = f"{stated} is a sampling weight"
        yield ShownRole("survey_weights", (stated,), True, claim, text.weights_evidence(None))
    elif weights := found.weights:
        claim = f"{weights.column} {'is' if weights.is_evident else 'may be'} a sampling weight"
        why = text.weights_evidence(weights) if weights.is_evident else "its name allows it"
        yield ShownRole("survey_weights", (weights.column,), weights.is_evident, claim, why)


def roles_grid(roles: list[ShownRole]) -> list[Grid]:
    rows = tuple(
        (_CALLED[one.code], words.listing(one.columns), "evident" if one.is_evident else "in doubt")
        for one in roles
    )
    return [Grid(("role", "columns", "how sure"), rows, title="What a row is")] * bool(rows)
