"""Groups side by side, as the first table of a paper has them: the figures."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.rows import Record, Row
from statwright.core.spelling import option
from statwright.methods.grouping import Grouping
from statwright.numerics import balance
from statwright.numerics.arrays import Floats
from statwright.numerics.quantiles import QuantileType, quantiles
from statwright.numerics.tally import Tally
from statwright.table.by_group import Key, each_group
from statwright.table.column import Column
from statwright.table.table import Table

MOST_GROUPS = 8
_SKEWED = 1.0
Form = Literal["mean", "median", "share", "levels"]
_FIGURES = ("mean", "sd", "q1", "median", "q3")


@frozen
class Characteristic:
    """A column's figures in each group, and last in all of them together.

    ``counts`` has a row for each of those and a column for each level. A number that is only ever
    0 or 1 has the form "share".
    """

    column: Column
    form: Form
    figures: Sequence[Row]
    counts: Floats
    difference: float

    def record(self) -> Record:
        own = {name: self.figures[-1].get(name) for name in ("n", "n_missing", *_FIGURES)}
        return {"name": self.column.name, "shown_as": self.form, **own, "smd": self.difference}


@frozen
class TableOne:
    by: str
    sizes: Mapping[str, int]
    characteristics: Sequence[Characteristic]

    @property
    def n(self) -> int:
        return sum(self.sizes.values())

    @property
    def least_alike(self) -> Characteristic | None:
        known = (own for own in self.characteristics if own.difference > 0)
        return max(known, key=lambda own: round(own.difference, 10), default=None)


def table_one(
    grouping: Grouping,
    tables: Mapping[str, Sequence[Row]],
    kind: QuantileType,
    means: Collection[str],
    medians: Collection[str],
) -> TableOne | None:
    """From the ``tables`` that describe each group. None if there are too many groups, or one."""
    table, by = grouping.table, str(grouping.name)
    by_name: dict[str, list[Row]] = {}
    for record in tables["columns"]:
        if record["type"] in ("number", "category", "ordinal"):
            by_name.setdefault(record["name"], []).append(record)
    numbers = [name for name in by_name if table.column(name).type == "number"]
    _check_choices(numbers, means, medians)
    sizes = {r["group"]: r["n"] + r["n_missing"] for r in next(iter(by_name.values()), ())}
    if not 2 <= len(sizes) <= MOST_GROUPS:
        return None
    overall = _overall(table, numbers, by, kind)
    counted = {(r["column"], r["group"], r["level"]): r["count"] for r in tables["levels"]}
    found = []
    for name, groups in by_name.items():
        column = table.column(name)
        total = {key: sum(own[key] for own in groups) for key in ("n", "n_missing")}
        figures = [*groups, overall.get(name, {}) | total]
        counts = [[counted.get((name, g, level), 0) for level in column.levels] for g in sizes]
        if column.is_labelled:
            found.append(_of_counts(column, "levels", figures, counts))
        elif overall[name].get("is_flag") and name not in (*means, *medians):
            ones = [round(own["n"] * (own["mean"] or 0)) for own in groups]
            counts = [[own["n"] - one, one] for own, one in zip(groups, ones, strict=True)]
            found.append(_of_counts(column, "share", figures, counts))
        else:
            is_skewed = name in medians or (name not in means and _is_skewed(groups))
            found.append(_of_numbers(column, "median" if is_skewed else "mean", figures))
    return TableOne(by, sizes, found)


def _check_choices(
    numbers: Collection[str], means: Collection[str], medians: Collection[str]
) -> None:
    for choice, names in ("means", means), ("medians", medians):
        for name in names:
            if name not in numbers or (name in means and name in medians):
                raise StatwrightError(
                    f"{option(choice)} cannot take {words.quoted(name)}. Name number columns that "
                    f"are described, each in only one of {option('means')} and {option('medians')}."
                )


def _overall(table: Table, names: Sequence[str], by: str, kind: QuantileType) -> dict[str, Record]:
    """In the rows that have a group, so that the groups add up to it."""

    def as_one(groups: pl.Series) -> pl.Series:
        return (
            groups.is_not_null().replace_strict({True: "all", False: None}).cast(pl.Enum(["all"]))
        )

    def measured(_: Key, tally: Tally) -> Record:
        if not tally.n:
            return {}
        figures = tally.moments.mean, tally.moments.sd, *quantiles(tally, [0.25, 0.5, 0.75], kind)
        is_flag = len(tally) == 2 and (tally.low, tally.high) == (0, 1)
        more = {"min": tally.low, "max": tally.high, "is_flag": is_flag}
        return dict(zip(_FIGURES, map(float, figures), strict=True)) | more

    together = table.derive(Column(by, "category", ("all",)), by, as_one)
    return {name: own for (name, _), own in each_group(together, names, by, measured).items()}


def _is_skewed(groups: Sequence[Row]) -> bool:
    """Judged within the groups, since a gap between them skews the whole."""
    known = [own for own in groups if own["shape"] not in (None, "constant")]
    weighted = sum(own["n"] * own["skewness"] for own in known)
    return abs(weighted) > _SKEWED * sum(own["n"] for own in known)


def _of_numbers(column: Column, form: Form, figures: Sequence[Row]) -> Characteristic:
    groups = [(own["mean"], own["sd"]) for own in figures[:-1] if own["n"] > 1]
    difference = balance.over_pairs(balance.of_means, groups)
    return Characteristic(column, form, figures, np.empty((len(figures), 0)), difference)


def _of_counts(
    column: Column, form: Form, figures: Sequence[Row], groups: Sequence[Sequence[int]]
) -> Characteristic:
    counts = np.array(groups, dtype=np.float64)
    shares = [own / own.sum() for own in counts if own.any()]
    difference = balance.over_pairs(balance.of_shares, shares)
    return Characteristic(column, form, figures, np.vstack([counts, counts.sum(0)]), difference)
