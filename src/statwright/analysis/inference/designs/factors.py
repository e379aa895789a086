"""A number under several factors, some of which may vary within subjects."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import product
from math import prod
from operator import add

import numpy as np
import polars as pl

from statwright.analysis.inference.arithmetic.cells import CellSums
from statwright.analysis.inference.designs.layout import CaseCount, GroupLayout
from statwright.analysis.inference.designs.matched import MOST_CONDITIONS
from statwright.analysis.inference.designs.samples import Samples, scored
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import other_verb
from statwright.engine import hashing
from statwright.engine.parts import Parts
from statwright.methods import rcode
from statwright.numerics.arrays import Flags, Floats, Ints, count_codes, sorted_by_code
from statwright.numerics.fold import Batch, merged_by_key
from statwright.numerics.moments import Moments
from statwright.table.arrays import with_levels
from statwright.table.column import Column
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

_MOST_FACTORS, _MOST_CELLS, _LARGEST = 6, 1000, 1e60
_WORK = "Matching subjects"


@frozen
class Factor:
    name: str
    levels: tuple[str, ...]
    is_within: bool = False


@frozen(eq=False)
class Profiles:
    """Some cases or subjects: each one's cell, and a row of ``values`` for each condition.

    Each stands for ``counts`` of its kind, came from ``n_rows`` cases of the table, and starts in
    one of its ``rows``.
    """

    cells: Ints
    values: Floats
    counts: Floats
    n_rows: Floats
    rows: Ints

    @property
    def complete(self) -> Flags:
        return ~np.isnan(self.values.max(axis=0))


@frozen(eq=False)
class _Summary:
    """``sums`` are of the complete profiles, and the rest of all that are kept."""

    sums: CellSums
    moments: dict[int, Moments]
    n_profiles: float
    n_rows: float
    n_lacking: float

    @classmethod
    def of(cls, size: int, keeps: bool, profiles: Profiles) -> "_Summary":
        complete, counts, values = profiles.complete, profiles.counts, profiles.values
        kept, moments = complete | keeps, {}
        order, runs = sorted_by_code(np.where(kept, profiles.cells, -1))
        for (cell, run), (condition, own) in product(runs.items(), enumerate(values)):
            if len(at := order[run][~np.isnan(own[order[run]])]):
                moments[cell * len(values) + condition] = Moments.of(own[at], counts[at])
        with np.errstate(all="ignore"):
            sums = CellSums.of(size, np.where(complete, profiles.cells, -1), values, counts)
        totals = counts[kept].sum(), profiles.n_rows[kept].sum(), counts[~complete].sum()
        return cls(sums, moments, *totals)

    @np.errstate(all="ignore")
    def merge(self, other: "_Summary") -> "_Summary":
        return _Summary(
            self.sums.merge(other.sums),
            merged_by_key(self.moments, other.moments, Moments.merge),
            self.n_profiles + other.n_profiles,
            self.n_rows + other.n_rows,
            self.n_lacking + other.n_lacking,
        )


@frozen(kw_only=True)
class Factorial(Samples[Moments]):
    """Its groups are the cells that have values, which lie at these ``places`` among all cells.

    Cells run through the ``factors`` between subjects and then those within, the last fastest.
    ``named`` has them in the user's order. If it ``keeps`` the subjects that lack a condition, only
    ``sums`` are without them. In R, the ``aliases`` are the outcome, the subject and each factor.
    """

    factors: tuple[Factor, ...]
    named: tuple[Factor, ...]
    places: tuple[int, ...]
    sums: CellSums
    profiles: Parts[Profiles]
    table: Table
    layout: GroupLayout
    keeps: bool
    n_lacking: int
    is_averaged: bool
    aliases: tuple[str, ...]

    def refusal(self, reason: str) -> StatwrightError:
        return self.layout.refusal(reason)

    @property
    def between(self) -> list[Factor]:
        return [factor for factor in self.factors if not factor.is_within]

    @property
    def within(self) -> list[Factor]:
        return [factor for factor in self.factors if factor.is_within]

    @property
    def residuals(self) -> Samples[Moments]:
        """All values less their cell's mean, since cells may be too small to show a shape."""
        pooled = reduce(Moments.merge, (replace(p, origin=0.0, offset=0.0) for p in self.parts))
        return Samples(self.outcome, "", ("",), CaseCount(pooled.n), (pooled,))

    @property
    def empty(self) -> list[str]:
        """The cells that have no value."""
        places = set(self.places)
        return [label for at, label in enumerate(cell_labels(self.factors)) if at not in places]


def cell_labels(factors: Sequence[Factor]) -> list[str]:
    return list(map(":".join, product(*(factor.levels for factor in factors))))


def sizes_of(factors: Sequence[Factor]) -> list[int]:
    return [len(factor.levels) for factor in factors]


def factorial_of(table: Table, layout: GroupLayout, keeps: bool = False) -> Factorial:
    """A factor is within subjects if they have several of its levels, or if it is the columns."""
    table, outcomes = scored(table, layout)
    table, named = _with_used_levels(table, layout)
    if layout.subject is not None:
        profiles, named = _by_subject(table, layout, named, layout.subject)
    else:
        profiles = table.pieces(layout.names).map(partial(_of_rows, layout, sizes_of(named)))
    if is_wide := len(outcomes) > 1:
        named.append(Factor(_unlike("condition", layout.names), layout.columns, is_within=True))
    factors = sorted(named, key=lambda factor: factor.is_within)
    _require_few(layout, factors)
    size = prod(sizes_of([factor for factor in factors if not factor.is_within]))
    found = profiles.map(partial(_Summary.of, size, keeps)).reduce(_Summary.merge, "Summarising")
    if not found.n_profiles:
        raise layout.refusal("no subject has a value for every condition. compare can keep them.")
    places, labels = sorted(found.moments), cell_labels(factors)
    parts = tuple(found.moments[place] for place in places)
    if (
        reach := max(max(-part.min, part.max) for part in parts)
    ) and not 1 / _LARGEST < reach < _LARGEST:
        raise layout.refusal(f"the values reach {reach:.3g}. Change their units.")
    aliases = _aliases(layout, factors)
    setup = (*rcode.expansion(table.counts_in), *_in_r(layout, outcomes, factors, aliases))
    used = _rows_used(table, layout, int(found.n_rows))
    n_subjects = int(found.n_profiles) if layout.is_matched else None
    findings = tuple(replace(finding, columns=layout.names) for finding in used.findings)
    return Factorial(
        replace(outcomes[0], name="", unit=None) if is_wide else outcomes[0],
        ":".join(factor.name for factor in factors),
        tuple(labels[place] for place in places),
        CaseCount(used.n, used.n_dropped, findings, setup, layout.names, n_subjects),
        parts,
        factors=tuple(factors),
        named=tuple(named),
        places=tuple(places),
        sums=found.sums,
        profiles=profiles,
        table=table,
        layout=layout,
        keeps=keeps,
        n_lacking=int(found.n_lacking),
        is_averaged=used.n > sum(part.n for part in parts),
        aliases=aliases,
    )


def _unlike(name: str, taken: Sequence[str]) -> str:
    return _unlike(f"{name}_", taken) if name in taken else name


def _require_few(layout: GroupLayout, factors: Sequence[Factor]) -> None:
    conditions = prod(sizes_of([factor for factor in factors if factor.is_within]))
    limits = {
        "factors": (len(factors), _MOST_FACTORS),
        "cells": (prod(sizes_of(factors)), _MOST_CELLS),
        "conditions within subjects": (conditions, MOST_CONDITIONS),
    }
    for noun, (count, most) in limits.items():
        if count > most:
            raise layout.refusal(
                f"there are {count:,} {noun}, and at most {most:,} can be. Use "
                f"{other_verb('regress')}."
            )


def _usable(layout: GroupLayout, piece: Table) -> tuple[Batch, Flags]:
    """A piece's rows, and which of them have every factor, any subject and some value."""
    batch = piece.collect([*layout.columns, *layout.groupings])
    kept = reduce(np.logical_or, map(batch.present, layout.columns))
    kept = reduce(np.logical_and, map(batch.present, layout.groupings), kept)
    if layout.subject is not None:
        kept &= piece.series(layout.subject).is_not_null().to_numpy()
    return batch, kept


def _with_used_levels(table: Table, layout: GroupLayout) -> tuple[Table, list[Factor]]:
    for name in layout.groupings:
        table = layout.grouped(table, name)
    every = {name: table.column(name).levels for name in layout.groupings}

    def counted(piece: Table) -> list[Floats]:
        batch, kept = _usable(layout, piece)
        return [count_codes(batch[name][kept], len(own), None) for name, own in every.items()]

    found = table.pieces(layout.names).map(counted).reduce(lambda a, b: list(map(add, a, b)))
    factors = []
    for (name, levels), counts in zip(every.items(), found, strict=True):
        if len(used := [levels[code] for code in np.flatnonzero(counts)]) < 2:
            if not used:
                raise layout.refusal(f"no row has a value for {words.listing(layout.names)}.")
            raise layout.refusal(
                f"{name} is {words.quoted(used[0])} in every row used. Leave it out."
            )
        table = with_levels(table, name, used)
        factors.append(Factor(name, tuple(used)))
    _require_few(layout, factors)
    return table, factors


def _cell_codes(codes: Sequence[Ints], sizes: Sequence[int], n: int) -> Ints:
    return np.ravel_multi_index(tuple(codes), sizes) if sizes else np.zeros(n, np.intp)


def _of_rows(layout: GroupLayout, sizes: list[int], piece: Table) -> Profiles:
    batch = Batch.take(*_usable(layout, piece))
    cells = _cell_codes([batch[name] for name in layout.groupings], sizes, len(batch))
    values = np.array([batch[name] for name in layout.columns])
    return Profiles(cells, values, batch.counts, batch.counts, batch.row_numbers)


def _by_subject(
    table: Table, layout: GroupLayout, factors: list[Factor], subject: str
) -> tuple[Parts[Profiles], list[Factor]]:
    """A subject's several rows in one cell are averaged."""
    keys = [f"factor {at}" for at in range(len(factors))]

    def summed(rows: pl.DataFrame) -> pl.DataFrame:
        cells = rows.group_by("subject", *keys, maintain_order=True)
        return cells.agg(pl.col("total", "count").sum(), pl.col("row").min())

    def framed(piece: Table) -> pl.DataFrame:
        batch, kept = _usable(layout, piece)
        columns = {key: batch[name] for key, name in zip(keys, layout.groupings, strict=True)}
        columns |= {"subject": piece.series(subject), "row": batch.row_numbers}
        columns |= {"total": batch[layout.columns[0]] * batch.counts, "count": batch.counts}
        return summed(pl.DataFrame(columns).filter(kept))

    frames = table.pieces(layout.names).map(framed)
    if frames.count > 1:
        count = hashing.buckets_for(frames, (4 + len(keys)) * table.n_rows)
        frames = hashing.by_hash(frames, ["subject"], count).map(summed)
    frames = frames.stored(_WORK)
    *each, several = frames.map(partial(_varying, keys)).reduce(_merged_varying, _WORK)
    for at, (n, examples) in enumerate(each):
        if 0 < n < several[0] / 2:
            raise layout.refusal(
                f"{subject} {words.quoted(examples[0][1])} has rows in several levels of "
                f"{factors[at].name}, though most have one. Give each subject a name of its own."
            )
        factors[at] = replace(factors[at], is_within=n > 0)
    return frames.map(partial(_lined_up, dict(zip(keys, factors, strict=True)))), factors


_Varying = list[tuple[int, list[tuple[int, str]]]]


def _varying(keys: list[str], rows: pl.DataFrame) -> _Varying:
    """The subjects with several levels of each factor, then of any: how many, and the first."""
    subjects = rows.group_by("subject").agg(pl.col(keys).n_unique(), pl.col("row").min(), pl.len())
    each = (subjects.filter(pl.col(key) > 1).select("row", "subject") for key in (*keys, "len"))
    return [
        (len(own), [(row, words.label_of(who)) for row, who in own.bottom_k(1, by="row").rows()])
        for own in each
    ]


def _merged_varying(first: _Varying, second: _Varying) -> _Varying:
    return [(a[0] + b[0], sorted(a[1] + b[1])[:1]) for a, b in zip(first, second, strict=True)]


def _lined_up(factors: dict[str, Factor], rows: pl.DataFrame) -> Profiles:
    def codes(within: bool) -> tuple[Ints, int]:
        own = {key: len(one.levels) for key, one in factors.items() if one.is_within == within}
        columns = [rows[key].to_numpy() for key in own]
        return _cell_codes(columns, [*own.values()], len(rows)), prod(own.values())

    starts = rows.select(pl.col("row").min().over("subject")).to_series().to_numpy()
    firsts, one, subjects = np.unique(starts, return_index=True, return_inverse=True)
    (conditions, m), counts = codes(within=True), rows["count"].to_numpy()
    values = np.full((m, len(firsts)), np.nan)
    values[conditions, subjects] = rows["total"].to_numpy() / counts
    n_rows = count_codes(subjects, len(firsts), counts)
    return Profiles(codes(within=False)[0][one], values, np.ones(len(firsts)), n_rows, firsts)


def _rows_used(table: Table, layout: GroupLayout, n: int) -> RowsUsed:
    if len(layout.columns) > 1:
        lacking = words.listing(layout.names, last="or")
        return RowsUsed(n, table.n - n, ((lacking, table.n - n),))
    whole = RowsUsed.of(table, layout.names)
    unmatched = (f"match by {layout.subject} in some condition", whole.n - n)
    return RowsUsed(n, table.n - n, whole.gaps + (unmatched,) * (whole.n > n))


def _aliases(layout: GroupLayout, factors: Sequence[Factor]) -> tuple[str, ...]:
    """afex needs plain names."""
    outcome = layout.columns[0] if len(layout.columns) == 1 else "value"
    names = outcome, layout.subject or "id", *(factor.name for factor in factors)
    if len({*names}) == len(names) and all(rcode.name(name) == name for name in names):
        return names
    return "value", "id", *(f"factor{at}" for at in range(1, len(factors) + 1))


def _in_r(
    layout: GroupLayout,
    outcomes: Sequence[Column],
    factors: Sequence[Factor],
    aliases: Sequence[str],
) -> list[str]:
    """The lines that leave ``d`` with a row for each subject and condition."""
    values = [rcode.scores(outcome, "d$") for outcome in outcomes]
    labels = [f"d${rcode.name(layout.subject)}" if layout.subject else "seq_len(nrow(d))"]
    conditions = f"rep(1:{len(outcomes)}, each = nrow(d))"
    labels += [
        f"d${rcode.name(f.name)}" if f.name in layout.groupings else conditions for f in factors
    ]
    columns = [
        rcode.call("c", *values) if values[1:] else values[0],
        *(f"factor({x})" for x in labels),
    ]
    frame = rcode.call("data.frame", *map("{} = {}".format, aliases, columns))
    averaged = [f"d <- aggregate({aliases[0]} ~ ., d, mean)"] * (layout.subject is not None)
    return [f"d <- droplevels(na.omit({frame}))", *averaged]
