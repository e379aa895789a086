"""Which other columns could explain a claim, and which only repeat or follow one of its sides."""

from collections.abc import Sequence

import numpy as np

from statwright.core.words import words_of
from statwright.methods.challenge.claim import Claim, RowScore, TrialCases
from statwright.methods.challenge.strata import is_unit, labels_of
from statwright.methods.restating import timing
from statwright.methods.restating.measures import either_restates
from statwright.methods.restating.parts import ScoreParts, parts_of
from statwright.numerics.arrays import Flags, Floats, Ints, are_full, in_own_unit, is_known
from statwright.table.table import Table

_ROWS_FOR_PARTS, _ROWS_FOR_COPIES = 500, 5000
# A second outcome has this correlation with the first beside x. Counts of one kind are within
# these factors in their means, and in their spreads for their means.
_IN_STEP, _LIKE_MEAN, _LIKE_SPREAD = 0.5, 10, 2
_MANY_VALUES, _SHORTEST_WORD = 12, 3


def holdable(table: Table, used: Sequence[str]) -> list[str]:
    """The other columns. Of those that say what a row is, only its groups can be held fixed."""
    structure = table.structure
    # A sampling unit's number starts again in each stratum, and alone it groups nothing.
    cluster = None if structure.strata else structure.cluster
    groups = {cluster, *(structure.time.within if structure.time else ())}
    kinds = ("number", "date", "ordinal", "category")
    return [
        name
        for name, column in table.columns.items()
        if name not in used and (name in groups or name not in structure.columns)
        if column.type in kinds or name == cluster
        if not (structure.time and column.type == "date")
    ]


def numbers_of(cases: TrialCases, name: str) -> Floats | None:
    """A number's values, or the places of an ordinal's levels."""
    kind = cases.table.column(name).type
    if kind not in ("number", "ordinal") or is_unit(cases, name):
        return None
    values = cases.batch[name]
    return values if kind == "number" else np.where(values < 0, np.nan, values)


def spread_out(cases: TrialCases, rows: Flags, most: int) -> Ints:
    """Some of these rows, evenly apart. A row of counts is repeated, as its cases would be."""
    places = np.flatnonzero(rows)
    ends = np.cumsum(cases.batch.counts[places])
    n = int(ends[-1]) if len(ends) else 0
    return places[np.searchsorted(ends, np.arange(0, n, max(-(-n // most), 1)), side="right")]


def score_parts(cases: TrialCases, score: RowScore, others: Sequence[str]) -> ScoreParts:
    def work() -> ScoreParts:
        values = score.values(cases.batch)
        rows = spread_out(cases, ~np.isnan(values), _ROWS_FOR_PARTS)
        numbers = {name: numbers_of(cases, name) for name in others if name != score.label}
        columns = {name: own[rows] for name, own in numbers.items() if own is not None}
        with np.errstate(all="ignore"):
            return parts_of(score.label, values[rows], columns)

    if score.level is not None:
        return ScoreParts({}, ())
    if len(read := score.expression.names) == 1:
        score = RowScore.of(cases.table, read[0])
    return cases.once(("parts", score, *others), work)


def beside(claim: Claim, score: RowScore, others: Sequence[str]) -> list[str]:
    """Every column in the trial that one side of a claim does not read itself."""
    return [n for n in dict.fromkeys([*others, *claim.columns]) if n not in score.expression.names]


def parts_among(cases: TrialCases, claim: Claim, others: Sequence[str]) -> dict[str, str]:
    """Each column that is part of one side, with that side. A measurement at the start is none."""
    found = dict[str, str]()
    for score in (claim.x, claim.y):
        parts = score_parts(cases, score, beside(claim, score, others)).names
        found |= {n: score.label for n in parts if n in others and not _precedes(n, score.label)}
    return found


def _precedes(name: str, score: str) -> bool:
    return timing.is_earlier(name) and not timing.is_earlier(score)


def restates(cases: TrialCases, claim: Claim, name: str, among: Flags) -> bool:
    """Whether a column is loosely either side, on the scale of the claim."""
    labels, on_scale = labels_of(cases, name), cases.roles.on_scale
    is_label = labels is not None and cases.table.column(name).type != "ordinal"
    if is_label and cases.roles.scale.alters:
        return False
    values = cases.batch[name] if labels is None else labels
    if not is_label:
        values = on_scale(np.where(is_known(values), values, np.nan)[None])[0]
    rows = np.flatnonzero(among & is_known(values))
    rows = rows[:: -(-len(rows) // _ROWS_FOR_COPIES) or 1]
    other, counts = (values[rows], is_label), cases.batch.counts[rows]
    sides = on_scale(claim.scores(cases.batch)[0])[:, rows]
    return len(rows) > 1 and any(either_restates((side, False), other, counts) for side in sides)


def is_given(cases: TrialCases, name: str) -> bool:
    """Whether a column is a date or is named as background, so that it follows from no outcome."""
    return cases.table.column(name).type == "date" or timing.is_background(name)


def is_measurement(cases: TrialCases, name: str) -> bool:
    """Whether a column is a number that nothing in its name puts before the rest."""
    is_number = cases.table.column(name).type == "number" and not is_unit(cases, name)
    return is_number and not timing.is_background(name)


def is_like_the_outcome(cases: TrialCases, claim: Claim, name: str) -> bool:
    """Whether a column measures the same kind of thing as y, and goes with it more than with x."""
    outcome, causes = claim.y.expression.names[0], claim.x.expression.names
    if claim.y.level is not None or not _are_of_a_kind(cases, outcome, name):
        return False
    is_its_start = timing.is_later(outcome) and timing.named_in_time(name, outcome) == (
        name,
        outcome,
    )
    if is_its_start or not is_measurement(cases, name) or _are_of_a_kind(cases, outcome, causes[0]):
        return False
    rows = np.array([claim.y.values(cases.batch), claim.x.values(cases.batch), cases.batch[name]])
    rows = rows[:, spread_out(cases, are_full(rows), _ROWS_FOR_COPIES)]
    if rows.shape[1] < 5 or not np.ptp(rows, axis=1).all():
        return False
    yx, yz, xz = np.asarray(np.corrcoef(in_own_unit(rows)[0]))[np.triu_indices(3, 1)]
    beside_x = abs(yz - yx * xz) >= _IN_STEP * np.sqrt(abs((1 - yx**2) * (1 - xz**2)))
    return bool(beside_x and abs(yz) > abs(xz))


def _are_of_a_kind(cases: TrialCases, first: str, second: str) -> bool:
    """By their unit, by a word in their names, or as counts of much the same size."""
    columns = cases.table.column(first), cases.table.column(second)
    if any(column.type != "number" or is_unit(cases, column.name) for column in columns):
        return False
    shared = {*words_of(first).split()} & {*words_of(second).split()}
    if any(len(word) >= _SHORTEST_WORD for word in shared):
        return True
    if columns[0].unit or columns[1].unit:
        return columns[0].unit == columns[1].unit
    if (own := _as_counts(cases, first)) is None or (other := _as_counts(cases, second)) is None:
        return False
    return bool(np.all(abs(np.log(own / other)) <= np.log([_LIKE_MEAN, _LIKE_SPREAD])))


def are_counts(cases: TrialCases, *names: str) -> bool:
    is_number = all(cases.table.column(name).type == "number" for name in names)
    return is_number and all(_as_counts(cases, name) is not None for name in names)


def _as_counts(cases: TrialCases, name: str) -> Floats | None:
    """The mean and the relative spread of a column of many whole numbers from 0 up."""

    def work() -> Floats | None:
        values = cases.batch[name]
        values = values[spread_out(cases, ~np.isnan(values), _ROWS_FOR_PARTS)]
        if np.any((values % 1 > 0) | (values < 0) | (values > 1e12)):
            return None
        many = len(np.unique(values)) > _MANY_VALUES
        return np.array([values.mean(), values.std() / values.mean()]) if many else None

    return cases.once(("counts", name), work)
