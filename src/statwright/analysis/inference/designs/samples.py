"""A number's summary in each group."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Generic, TypeVar

import polars as pl

from statwright.analysis.inference.designs import matched
from statwright.analysis.inference.designs.layout import CaseCount, Comparison, GroupLayout
from statwright.analysis.inference.designs.matched import Summariser, Wide
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.spelling import read_option
from statwright.engine.abreast import merged
from statwright.methods import rcode
from statwright.numerics.fold import ByGroup
from statwright.numerics.moments import Moments, MomentsOf
from statwright.numerics.tally import Tally, TallyOf
from statwright.table.arrays import with_levels
from statwright.table.column import Column
from statwright.table.table import Table

S = TypeVar("S", Moments, Tally)
STACKED = ("values ~ ind", "d$values", "d$ind")


@frozen
class Samples(Comparison, Generic[S]):
    """One of ``parts`` for each label. Paired data also have the ``gaps`` within each pair of them.

    An outcome with levels was scored 1, 2, 3 and so on. ``in_r`` is a formula, then the values
    and the groups as vectors. Moments keep any ``tallies`` that they were taken from.
    """

    parts: tuple[S, ...]
    in_r: tuple[str, str, str] = ("", "", "")
    gaps: tuple[S, ...] = ()
    wide: Wide | None = None
    tallies: "Samples[Tally] | None" = None

    @property
    def tested(self) -> tuple[S, ...]:
        """The samples that are independent of each other, or the differences within pairs."""
        return self.gaps or self.parts

    @property
    def tested_name(self) -> str:
        return "the difference" if self.paired else self.outcome.name or "the value"

    @property
    def r_arguments(self) -> str:
        """The data as ``t.test`` and its kin take them."""
        if self.paired:
            return "m[, 1], m[, 2], paired = TRUE"
        return self.in_r[1] if len(self.parts) == 1 else f"{self.in_r[0]}, d"

    @property
    def r_list(self) -> str:
        """The tested samples as a list of vectors."""
        if self.paired:
            return "list(m[, 1] - m[, 2])"
        if len(self.parts) == 1:
            return f"list(na.omit({self.in_r[1]}))"
        return f"Filter(length, lapply(split({self.in_r[1]}, {self.in_r[2]}), na.omit))"


def samples_of(table: Table, layout: GroupLayout, summariser: Summariser[S]) -> Samples[S]:
    """Summarise the outcome in each group, with ``MomentsOf`` or ``TallyOf``."""
    table, outcomes = scored(table, layout)
    if layout.is_matched:
        design, wide = matched.match(table, layout, outcomes)
        found, k = _of_conditions(wide, summariser), len(design.labels)
        return Samples(*design.identity, parts=found[:k], gaps=found[k:], wide=wide)
    if len(outcomes) > 1:
        return _from_columns(table, outcomes, summariser)
    outcome, by = outcomes[0], layout.by
    values = rcode.scores(outcome, "d$")
    if by is None:
        basis, whole = (
            CaseCount.of(table, layout.names),
            _of_columns(table, layout.names, summariser),
        )
        return Samples(outcome, "", (outcome.name,), basis, whole, ("", values, ""))
    table = layout.grouped(table, by)
    basis = CaseCount.of(table, layout.names)
    by_code = _of_groups(table, outcome.name, by, summariser).items()
    groups = {table.column(by).levels[code]: part for code, part in by_code if part.n}
    labels = tuple(groups)
    formula = f"{rcode.scores(outcome)} ~ {rcode.factor(by, labels)}"
    in_r = (formula, values, rcode.factor(by, labels, "d$"))
    return Samples(outcome, by, labels, basis, tuple(groups.values()), in_r)


def _of_conditions(wide: Wide, summariser: Summariser[Any]) -> tuple[Any, ...]:
    """Each condition's summary, and then those of the differences within pairs."""
    if summariser is not TallyOf:
        return wide.summarise(summariser, matched.with_differences)
    # A tally for every pair of many conditions would outgrow the table.
    return merged(wide.pieces(matched.with_differences if len(wide.names) == 2 else list))


def _of_columns(table: Table, names: Sequence[str], summariser: Summariser[Any]) -> tuple[Any, ...]:
    folds = [summariser(name) for name in names]
    if summariser is not TallyOf:
        return tuple(table.fold_each(folds, "Summarising"))
    return merged(table.pieces(names).map(lambda piece: piece.fold_each(folds, "Sorting")))


def _of_groups(table: Table, name: str, by: str, summariser: Summariser[Any]) -> dict[int, Any]:
    if summariser is not TallyOf:
        return table.fold(ByGroup(summariser(name), by))
    return table.tallies_by([name], by)[0]


def moments_of(samples: Samples[Tally]) -> Samples[Moments]:
    gaps = tuple(gap.moments for gap in samples.gaps)
    if samples.wide is not None and not gaps:
        gaps = samples.wide.summarise(MomentsOf, matched.differences)
    parts = tuple(part.moments for part in samples.parts)
    return Samples(*samples.identity, parts, samples.in_r, gaps, samples.wide, samples)


def scored(table: Table, layout: GroupLayout) -> tuple[Table, list[Column]]:
    """The table with its outcomes as numbers, and the outcomes: with levels if they were scored."""
    columns = [table.column(name) for name in layout.columns]
    scales = {column.levels if _is_scale(column) else () for column in columns}
    if len(scales) > 1:
        raise layout.refusal(f"their levels differ. Give each the same {read_option('order')}.")
    if scales == {()}:
        table = table.as_numbers(*layout.columns, purpose=layout.purpose)
        return table, [table.column(name) for name in layout.columns]
    return placed(table, columns), columns


def placed(table: Table, columns: Sequence[Column]) -> Table:
    """The table with each of these label columns as its place, from 1, among the given levels."""
    for column in columns:
        table = with_levels(table, column.name, column.levels).derive(
            Column(column.name, "number"), column.name, lambda v: v.to_physical().cast(pl.Int64) + 1
        )
    return table


def _is_scale(column: Column) -> bool:
    """Whether it is an ordinal whose levels are anything but rising numbers."""
    if column.type != "ordinal":
        return False
    numbers = pl.Series(column.levels, dtype=pl.String).cast(pl.Float64, strict=False)
    return numbers.has_nulls() or not numbers.is_sorted()


def _from_columns(table: Table, outcomes: list[Column], summariser: Summariser[S]) -> Samples[S]:
    """Each column is a group, and its cells are the cases."""
    names = tuple(column.name for column in outcomes)
    parts = _of_columns(table, names, summariser)
    empty = {name: table.n - part.n for name, part in zip(names, parts, strict=True)}
    if blank := [name for name in names if empty[name] == table.n]:
        raise StatwrightError(f"The column {words.quoted(blank[0])} has no values.")
    gaps = {name: count for name, count in empty.items() if count}
    where = words.listing(f"{count:,} in {name}" for name, count in gaps.items())
    message = f"Each column is a group, and its empty cells are left out: {where}."
    finding = Finding("rows_dropped", "note", message, tuple(gaps), sum(gaps.values()))
    vectors = (f"g{i} = {rcode.scores(column, 'd$')}" for i, column in enumerate(outcomes, 1))
    setup = (*rcode.expansion(table.counts_in), f"d <- stack({rcode.call('list', *vectors)})")
    n = sum(part.n for part in parts)
    basis = CaseCount(n, sum(gaps.values()), (finding,) if gaps else (), setup, names)
    return Samples(replace(outcomes[0], name="", unit=None), "", names, basis, parts, STACKED)
