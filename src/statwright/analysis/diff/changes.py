"""Each difference between two tables in words, the gravest first."""

from collections.abc import Iterator

from statwright.analysis.diff.drift import ColumnDrift
from statwright.analysis.diff.facts import TableDiff
from statwright.core import words
from statwright.core.codes import Code
from statwright.core.findings import SEVERITIES, Finding, Severity
from statwright.core.frozen import frozen

# A drift that fewer of the rows would undo is only a note, however clear it is.
_SLIGHT = 0.05


@frozen
class TableChange:
    """``size`` is the share of the rows that it concerns. Only a drift has a p-value."""

    column: str
    kind: str
    severity: Severity
    size: float
    sentence: str
    p_adjusted: float | None = None

    @property
    def finding(self) -> Finding:
        is_layout = self.kind.endswith(("column", "type"))
        evidence = "" if self.p_adjusted is None else f" ({words.p_clause(self.p_adjusted)})"
        code: Code = "columns_changed" if is_layout else "drift"
        return Finding(code, self.severity, f"{self.sentence}{evidence}.", (self.column,))


def changes_of(diff: TableDiff) -> list[TableChange]:
    every = [*_of_columns(diff), *_of_labels(diff), *(_of_drift(diff, one) for one in diff.drifts)]
    return sorted(every, key=lambda change: (SEVERITIES.index(change.severity), -change.size))


def _of_columns(diff: TableDiff) -> Iterator[TableChange]:
    for name in diff.removed:
        yield TableChange(name, "removed column", "problem", 1, f"The column {name} is gone")
    for name in diff.added:
        yield TableChange(name, "added column", "caution", 1, f"The column {name} is new")
    for was, now in diff.renamed.items():
        yield TableChange(
            was, "renamed column", "problem", 1, f"The column {was} seems to be renamed {now}"
        )
    for name in diff.shared:
        old, new = diff.old.column(name), diff.new.column(name)
        # Whether words are labels or free text is only our guess, by how often they repeat.
        if (
            name in diff.retyped
            and {old.type, new.type} & {"number", "date"}
            and diff.gaps[name][0] < diff.old.n
        ):
            yield TableChange(
                name, "type", "problem", 1, f"{name} was {old.kind}, and is now {new.kind}"
            )
        elif old.unit != new.unit and old.unit and new.unit:
            yield TableChange(
                name, "units", "problem", 1, f"{name} was in {old.unit}, and is now in {new.unit}"
            )


def _of_labels(diff: TableDiff) -> Iterator[TableChange]:
    for name, pairs in diff.relabelled.items():
        levels, counts = diff.spreads.labels[name]
        for was, now in pairs.items():
            shares = counts[0, was] / counts[0].sum(), counts[1, now] / counts[1].sum()
            sentence = (
                f"In {name}, {words.quoted(levels[was])} seems to be renamed "
                f"{words.quoted(levels[now])}: one had {words.percent(shares[0])} of the rows, and "
                f"the other has {words.percent(shares[1])}"
            )
            yield TableChange(name, "renamed label", "problem", float(shares[1]), sentence)


def _of_drift(diff: TableDiff, drift: ColumnDrift) -> TableChange:
    name, (was, now) = drift.column, map(words.percent, drift.figures)
    is_date, label = diff.old.column(name).type == "date", words.quoted(drift.label)
    kind: str = drift.aspect
    severity: Severity = (
        "note" if drift.size < _SLIGHT and kind in ("values", "labels", "gaps") else "caution"
    )
    if kind in ("values", "high", "low") and is_date:
        ends = [
            f"{words.iso_date(own.moments.min)} to {words.iso_date(own.moments.max)}"
            for own in diff.spreads.numbers[name]
        ]
        moved = (
            f"ran from {ends[0]}, and now runs from {ends[1]}"
            if ends[0] != ends[1]
            else "is spread differently over the same dates"
        )
        sentence, severity = f"{name} {moved}", "note"
    elif kind == "values" and name in diff.conversions:
        kind, severity, sentence = "units", "problem", _converted(diff, name)
    elif kind == "values":
        below = f"the share at or below {words.number(drift.edge)} from {was} to {now}"
        sentence = f"{name} changed: {_means(diff, name)}, and {below}"
    else:
        side = "above the old highest" if kind == "high" else "below the old lowest"
        sentence = {
            "gaps": f"{name} was missing in {was} of the rows, and now is in {now}",
            "labels": f"The labels of {name} shifted, most of all {label}, from {was} to {now}",
            "new label": f"{name} has a new label, {label}, in {now} of the rows",
            "lost label": f"{name} no longer has {label}, which {was} of the rows had",
        }.get(kind, f"{now} of {name} now lies {side}, {words.number(drift.edge)}")
    return TableChange(name, kind, severity, float(drift.size), sentence, drift.p_value)


def _means(diff: TableDiff, name: str) -> str:
    old, new = (own.moments for own in diff.spreads.numbers[name])
    spread = abs(new.mean - old.mean) or None
    was, now = (words.number(own.mean, spread=spread) for own in (old, new))
    return f"its mean went from {was} to {now}"


def _converted(diff: TableDiff, name: str) -> str:
    conversion, grew = diff.conversions[name]
    factor = words.number(conversion.factor)
    how = f"{factor} times as large" if grew else f"smaller by a factor of {factor}"
    how = "converted" if conversion.offset else how
    between = f", as between {conversion.units}" if conversion.units else ""
    means = _means(diff, name)
    return f"{name} seems to be in other units: its values are {how}{between}, and {means}"
