"""A number's summary in each group, from a table or from figures that were typed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isfinite
from typing import Any, Generic, TypeVar

import numpy as np
import polars as pl

from statwright.analysis.inference import rcode
from statwright.analysis.inference.designs.layout import (
    GroupLayout,
    basis_of,
    expansion,
    grouped_by,
)
from statwright.analysis.inference.designs.matched import (
    Summariser,
    Wide,
    differences,
    match,
    with_differences,
)
from statwright.analysis.inference.records import CaseCount, Comparison
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.engine.abreast import merged
from statwright.numerics.fold import ByGroup
from statwright.numerics.moments import Moments, MomentsOf
from statwright.numerics.tally import Tally, TallyOf
from statwright.table.column import Column
from statwright.table.table import Table

S = TypeVar("S", Moments, Tally)
_STACKED = ("values ~ ind", "d$values", "d$ind")


@dataclass(frozen=True)
class Samples(Comparison, Generic[S]):
    """One of ``parts`` for each label. Paired data also have the ``gaps`` within each pair of them.

    An outcome with levels was scored 1, 2, 3 and so on. ``in_r`` is a formula, then the values
    and the groups as vectors.
    """

    parts: tuple[S, ...]
    in_r: tuple[str, str, str] = ("", "", "")
    gaps: tuple[S, ...] = ()
    wide: Wide | None = None

    @property
    def tested(self) -> tuple[S, ...]:
        """The samples that are independent of each other, or the differences within pairs."""
        return self.gaps or self.parts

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
    layout.require_outcome(table)
    table, outcomes = scored(table, layout)
    if layout.is_matched:
        design, wide = match(table, layout, outcomes)
        found, k = _of_conditions(wide, summariser), len(design.labels)
        return Samples(**vars(design), parts=found[:k], gaps=found[k:], wide=wide)
    if len(outcomes) > 1:
        return _from_columns(table, outcomes, summariser)
    outcome, by = outcomes[0], layout.by
    values = rcode.scores(outcome, "d$")
    if by is None:
        basis, whole = basis_of(table, layout.names), _of_columns(table, layout.names, summariser)
        return Samples(outcome, "", (outcome.name,), basis, whole, ("", values, ""))
    table = grouped_by(table, by, layout.purpose)
    basis = basis_of(table, layout.names)
    by_code = _of_groups(table, outcome.name, by, summariser).items()
    groups = {table.column(by).levels[code]: part for code, part in by_code if part.n}
    labels = tuple(groups)
    formula = f"{rcode.scores(outcome)} ~ {rcode.factor(by, labels)}"
    in_r = (formula, values, rcode.factor(by, labels, "d$"))
    return Samples(outcome, by, labels, basis, tuple(groups.values()), in_r)


def _of_conditions(wide: Wide, summariser: Summariser[Any]) -> tuple[Any, ...]:
    """Each condition's summary, and then those of the differences within pairs."""
    if summariser is not TallyOf:
        return wide.summarise(summariser, with_differences)
    # A tally for every pair of many conditions would outgrow the table.
    return merged(wide.pieces(with_differences if len(wide.names) == 2 else list))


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
        gaps = samples.wide.summarise(MomentsOf, differences)
    parts = tuple(part.moments for part in samples.parts)
    design = (samples.outcome, samples.by, samples.labels, samples.basis)
    return Samples(*design, parts, samples.in_r, gaps, samples.wide)


def scored(table: Table, layout: GroupLayout) -> tuple[Table, list[Column]]:
    """The table with its outcomes as numbers, and the outcomes: with levels if they were scored."""
    columns = [table.column(name) for name in layout.columns]
    scales = {column.levels if _is_scale(column) else () for column in columns}
    if len(scales) > 1:
        raise StatwrightError(
            f"Cannot {layout.purpose}: their levels differ. Give each the same --order."
        )
    if scales == {()}:
        table = table.as_numbers(*layout.columns, purpose=layout.purpose)
        return table, [table.column(name) for name in layout.columns]
    return placed(table, columns), columns


def placed(table: Table, columns: Sequence[Column]) -> Table:
    """The table with each of these label columns as its place, from 1, among the given levels."""
    for column in columns:
        levels = pl.Enum(column.levels)

        def places(labels: pl.Series, levels: pl.Enum = levels) -> pl.Series:
            if labels.dtype != levels:
                labels = labels.cast(pl.String).cast(levels)
            return labels.to_physical().cast(pl.Int64) + 1

        table = table.derive(Column(column.name, "number"), column.name, places)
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
    setup = (*expansion(table), f"d <- stack({rcode.call('list', *vectors)})")
    n = sum(part.n for part in parts)
    basis = CaseCount(n, sum(gaps.values()), (finding,) if gaps else (), setup, names)
    return Samples(replace(outcomes[0], name="", unit=None), "", names, basis, parts, _STACKED)


Figures = float | Sequence[float]


def listed(figures: Figures, flag: str) -> list[float]:
    """One typed number, or one for each group."""
    try:
        values = np.array(figures, dtype=np.float64, ndmin=1)
    except (TypeError, ValueError):
        values = np.empty(0)
    if values.ndim > 1 or not len(values) or not all(map(isfinite, values)):
        raise StatwrightError(f"{flag} takes a finite number, or one for each group.")
    return values.tolist()


def counts_listed(figures: Figures, flag: str, least: int = 0) -> list[int]:
    values = listed(figures, flag)
    if wrong := [value for value in values if not (least <= value < 1e15 and value.is_integer())]:
        raise StatwrightError(
            f"{flag} takes counts, which are whole numbers from {least} to under 1e15, "
            f"not {words.as_written(wrong[0])}."
        )
    return list(map(int, values))


def require_one_each(**lists: Sequence[float]) -> None:
    if len({len(values) for values in lists.values()}) > 1:
        found = words.listing(f"--{flag} has {len(values)}" for flag, values in lists.items())
        raise StatwrightError(
            f"Give one figure for each group, but {found}. A comma separates groups, so write "
            "1200 and not 1,200."
        )


def group_labels(count: int) -> tuple[str, ...]:
    return ("sample",) if count == 1 else tuple(f"group {place}" for place in range(1, count + 1))


def typed_samples(mean: Figures, sd: Figures, n: Figures) -> Samples[Moments]:
    """From the figures that a paper prints. R rebuilds data that have exactly these figures."""
    means, sds, sizes = listed(mean, "--mean"), listed(sd, "--sd"), counts_listed(n, "--n", 1)
    require_one_each(mean=means, sd=sds, n=sizes)
    if min(sds) < 0:
        raise StatwrightError(f"--sd cannot be below 0, but it is {min(sds):g}.")
    parts = tuple(map(Moments.from_summary, sizes, means, sds))
    vectors = [
        f"g{place} = {rcode.number(centre)}"
        + f" + {rcode.number(spread)} * c(scale(1:{size}))" * (size > 1)
        for place, (centre, spread, size) in enumerate(zip(means, sds, sizes, strict=True), 1)
    ]
    basis = CaseCount(sum(sizes), r_setup=(f"d <- stack({rcode.call('list', *vectors)})",))
    return Samples(Column("", "number"), "", group_labels(len(parts)), basis, parts, _STACKED)
