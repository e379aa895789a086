"""Samples that carry their design, and random divisions of a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import polars as pl

from statwright.analysis.prepare.sheet import MOST_ROWS, Sheet
from statwright.analysis.prepare.step import Names, require
from statwright.core import words
from statwright.numerics import selection
from statwright.numerics.arrays import Ints
from statwright.table import design
from statwright.table.groups import first_rows, nested
from statwright.table.series import from_codes

Kind = Literal[
    "simple", "systematic", "stratified", "cluster", "multistage",
    "undersample", "oversample", "split", "assignment",
]  # fmt: skip


@dataclass(frozen=True)
class Request:
    """``statwright.sample`` documents these. ``strata`` also holds classes and blocks."""

    kind: Kind
    strata: Names
    cluster: Names
    clusters: Sequence[int]
    n: int | None
    fraction: float | None
    per_group: int | None
    equal: bool
    replace: bool
    arms: Names
    ratio: Sequence[int]
    test: float | None
    name: str
    seed: int


@dataclass(frozen=True)
class Drawn:
    """The new rows, and the stratum of each old one. ``n_short`` groups were taken whole."""

    sheet: Sheet
    strata: Ints
    positions: Ints
    n_short: int = 0


def drawn(sheet: Sheet, request: Request) -> Drawn:
    rng, strata = np.random.default_rng(request.seed), sheet.groups(request.strata)
    if request.kind in ("split", "assignment"):
        arms = _dealt(sheet, strata, request, rng)
        labelled = sheet.add([(request.name, arms)]).put(request.name, arms, declared=True)
        return Drawn(labelled, strata, np.arange(len(sheet)))
    require(
        not any(map(design.is_design_name, sheet.columns)),
        "This table already has the columns of a design, which a second sample would make wrong. "
        "Draw from the whole table, or drop those columns with clean.",
    )
    for name in request.strata if request.kind in ("undersample", "oversample") else ():
        why = "so it is in no class. Drop or fill such rows first, with clean."
        sheet.refuse(name, sheet[name].is_null().to_numpy(), why)
    draw = _oversampled if request.kind == "oversample" else _in_stages
    at, columns, n_short = draw(sheet, strata, request, rng)
    stratum = {design.STRATUM: strata[at] + 1} if request.strata else {}
    kind = from_codes(np.zeros(len(at), dtype=np.intp), [request.kind])
    new = {design.KIND: kind, design.WEIGHT: columns.pop(design.WEIGHT), **stratum, **columns}
    sample = sheet.take(at).add((name, pl.Series(values)) for name, values in new.items())
    return Drawn(sample, strata, at, n_short)


def _in_stages(
    sheet: Sheet, strata: Ints, request: Request, rng: np.random.Generator
) -> tuple[Ints, dict[str, Any], int]:
    """Draw clusters within the last stage's clusters, and then rows if they are asked for."""
    stages: list[tuple[str | None, int | None]] = [
        *zip(request.cluster, request.clusters, strict=True)
    ]
    if not request.cluster or request.per_group:
        stages.append((None, request.per_group))
    at, parents, n_short = np.arange(len(sheet)), strata, 0
    columns: dict[str, Any] = {design.WEIGHT: np.ones(len(sheet))}
    for stage, (name, count) in enumerate(stages, 1):
        units = np.arange(len(at)) if name is None else nested(parents, sheet.groups([name])[at])
        owners = parents[first_rows(units)]
        sizes = np.bincount(owners)
        asked = _asked(sizes, request) if count is None else np.full(len(sizes), count)
        wanted = asked if request.replace else np.minimum(asked, sizes)
        n_short += int(np.sum(wanted < asked))
        if stage == 1 and len(sizes) == 1:
            what = "rows" if name is None else f"clusters of {name}"
            require(not n_short, f"Cannot draw {asked[0]:,} {what}: there are only {sizes[0]:,}.")
        chosen = _chosen(owners, wanted, request, rng)
        kept = chosen if name is None else np.flatnonzero(np.isin(units, chosen))
        columns[design.WEIGHT] *= (sizes / wanted)[parents]
        columns |= {} if name is None else {design.UNIT.format(stage): units + 1}
        columns[design.DRAWN.format(stage)] = wanted[parents]
        columns |= {} if request.replace else {design.FROM.format(stage): sizes[parents]}
        columns = {key: values[kept] for key, values in columns.items()}
        at, parents = at[kept], nested(parents[kept], units[kept])
    return at, columns, n_short


def _asked(sizes: Ints, request: Request) -> Ints:
    """How many rows each stratum is to give."""
    if request.kind == "undersample":
        return np.full(len(sizes), sizes.min())
    total = int(sizes.sum())
    n = request.n or int(total * (request.fraction or 0) + 0.5)
    require(n <= total or request.replace, f"Cannot draw {n:,} rows: there are only {total:,}.")
    require(
        n >= len(sizes),
        f"A sample of {words.counted(n, 'row')} is too small: it needs at least {len(sizes):,}"
        f"{', one for each stratum' * bool(request.strata)}.",
    )
    return selection.allocate(np.ones_like(sizes) if request.equal else sizes, n)


def _chosen(owners: Ints, wanted: Ints, request: Request, rng: np.random.Generator) -> Ints:
    _require_room(int(wanted.sum()), len(owners))
    if request.kind == "systematic":
        return selection.draw_systematic(len(owners), int(wanted[0]), rng)
    draw = selection.draw_with_replacement if request.replace else selection.draw_within
    return draw(owners, wanted, rng)


def _require_room(n: int, present: int) -> None:
    require(n <= max(MOST_ROWS, present), f"That is {n:,} rows, and the limit is {MOST_ROWS:,}.")


def _oversampled(
    sheet: Sheet, classes: Ints, request: Request, rng: np.random.Generator
) -> tuple[Ints, dict[str, Any], int]:
    """Every row stays. Its copies are a cluster and share its weight, so they add no evidence."""
    sizes = np.bincount(classes)
    most = int(sizes.max())
    _require_room(most * len(sizes), len(sheet))
    copies = (most // sizes)[classes]
    copies[selection.draw_within(classes, most % sizes, rng)] += 1
    at = np.repeat(np.arange(len(sheet)), copies)
    whole = dict.fromkeys((design.DRAWN.format(1), design.FROM.format(1)), sizes[classes[at]])
    return at, {design.WEIGHT: 1 / copies[at], design.UNIT.format(1): at + 1, **whole}, 0


def _dealt(sheet: Sheet, blocks: Ints, request: Request, rng: np.random.Generator) -> pl.Series:
    """Each row's arm or part. The rows of a cluster stay together."""
    units = sheet.groups(request.cluster) if request.cluster else np.arange(len(sheet))
    firsts = first_rows(units)
    for name in request.strata if request.cluster else ():
        levels = sheet.groups([name])
        why = "unlike an earlier row of its cluster. A cluster must lie within one group."
        sheet.refuse(name, levels[firsts][units] != levels, why)
    n, what = len(firsts), "clusters" if request.cluster else "rows"
    arms, ratio = request.arms, request.ratio or [1] * len(request.arms)
    if request.test is not None:
        held = int(n * request.test + 0.5)
        require(
            0 < held < n, f"A test share of {request.test:g} of {n:,} {what} leaves a part empty."
        )
        arms, ratio = ["train", "test"], [n - held, held]
    require(n >= len(arms), f"{len(arms)} arms need as many {what}, but there are {n:,}.")
    return from_codes(selection.deal(blocks[firsts], ratio, rng)[units], arms)
