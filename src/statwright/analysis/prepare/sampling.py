"""Samples that carry their design."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from operator import add

import numpy as np
import polars as pl

from statwright.analysis.prepare.assigning import assigned
from statwright.analysis.prepare.grouping import grouped, key_columns
from statwright.analysis.prepare.request import SampleRequest
from statwright.analysis.prepare.sheet import MOST_ROWS, Sheet
from statwright.analysis.prepare.sheets import Sheets
from statwright.analysis.prepare.step import require
from statwright.core import words
from statwright.engine.frames import Frame, Frames, copies_in_runs
from statwright.engine.joining import looked_up
from statwright.engine.parts import IN_MEMORY, Parts
from statwright.engine.sampling import shuffled_ranks, units_of, with_replacement
from statwright.engine.series import from_codes
from statwright.numerics import selection
from statwright.numerics.arrays import Floats, Ints
from statwright.table import survey_columns
from statwright.table.groups import group_codes


@dataclass(frozen=True)
class DrawnSample:
    """The new rows. ``strata`` has the keys of each old stratum, and last its size "n".

    ``n_drawn`` counts the new rows of each stratum, or of each arm, and ``arms`` those that each
    stratum gave to each arm. ``n_clusters`` were drawn at each stage, and ``n_short`` groups were
    taken whole. With a lone unit, some stratum gave only one of several.
    """

    sheets: Sheets
    strata: Frame
    n_drawn: Sequence[int]
    mean_weights: Sequence[float] = ()
    has_lone_unit: bool = False
    n_clusters: Sequence[int] = ()
    n_short: int = 0
    arms: Ints | None = None


def drawn(sheets: Sheets, request: SampleRequest, weight: str | None) -> DrawnSample:
    """A ``weight`` that the rows already have is multiplied into that of the design."""
    dealing = request.kind in ("split", "assignment")
    require(
        dealing or not any(map(survey_columns.is_design_name, sheets.columns)),
        "This table already has the columns of a design, which a second sample would make wrong. "
        "Draw from the whole table, or drop those columns with clean.",
    )
    if request.kind in ("undersample", "oversample") and sheets.n_gaps(name := request.strata[0]):
        why = "so it is in no class. Drop or fill such rows first, with clean."
        sheets.require(lambda sheet: sheet.refuse(name, sheet[name].is_null().to_numpy(), why))
    strata = grouped(sheets, request.strata, []).gathered("a row for each stratum")
    rows = Frames.stored(sheets.parts.map(partial(_narrow, request, strata.drop("n"))))
    if dealing:
        dealt, arms = assigned(sheets, rows, strata, request)
        return DrawnSample(dealt, strata, arms.sum(axis=0).tolist(), arms=arms)
    draw = _oversampled if request.kind == "oversample" else _in_stages
    chosen, n_clusters, n_short = draw(rows, strata["n"].to_numpy(), request)
    most = sheets.budget.rows(len(sheets.columns) + 8)

    def taken(sheet: Sheet, found: Frame) -> Iterator[Sheet]:
        design = [name for name in found.columns if survey_columns.is_design_name(name)]
        for own in copies_in_runs(found["copies"].to_numpy(), most):
            kind = from_codes(np.zeros(len(own), dtype=np.intp), [request.kind])
            new = found.select(design)[own]
            piece = sheet.take(found["at"].to_numpy()[own] - sheet.first)
            if weight:
                new = new.with_columns(new[survey_columns.WEIGHT] * piece.numbers(weight))
            yield piece.add([(survey_columns.KIND, kind), *new.to_dict().items()])

    sample = sheets.replaced(sheets.parts.map_beside(taken, chosen))
    n, weights, lone = sample.reduce(partial(_sums, len(strata)), add)
    figures = n.astype(np.intp).tolist(), (weights / n).tolist(), bool(lone.any())
    return DrawnSample(sample, strata, *figures, n_clusters, n_short)


def _sums(n_strata: int, sample: Sheet) -> Floats:
    """In each stratum: the rows, their weights, and the rows of a unit that was drawn alone."""
    design = (survey_columns.STRATUM, survey_columns.DRAWN.format(1), survey_columns.FROM.format(1))
    stratum, n_drawn, out_of = (
        sample[name].to_numpy() if name in sample.columns else np.ones(len(sample), np.intp)
        for name in design
    )
    weights = None, sample.numbers(survey_columns.WEIGHT), (n_drawn == 1) & (out_of > 1)
    return np.array([np.bincount(stratum - 1, own, n_strata) for own in weights])


def _narrow(request: SampleRequest, strata: Frame, sheet: Sheet) -> Frame:
    """Each row's position "at", its stratum as its "parent", and the keys of its clusters."""
    keys = (pl.concat([own, sheet[n]]) for own, n in zip(strata, request.strata, strict=True))
    parents = group_codes(list(keys), len(strata) + len(sheet))[len(strata) :]
    clusters = key_columns(sheet, request.cluster)
    return pl.DataFrame({"at": sheet.positions, "parent": parents, **clusters})


def _begun(request: SampleRequest, rows: Frames) -> Frames:
    stratum = {survey_columns.STRATUM: pl.col("parent") + 1} if request.strata else {}
    return rows.viewed(
        lambda frame: frame.with_columns(**{survey_columns.WEIGHT: pl.lit(1.0)}, **stratum)
    )


def _in_stages(
    rows: Frames, sizes: Ints, request: SampleRequest
) -> tuple[Parts[Frame], list[int], int]:
    """Draw clusters within the last stage's clusters, and then rows if they are asked for."""
    rows, n_clusters, n_short = _begun(request, rows), list[int](), 0
    if not request.cluster:
        return _from_strata(rows, sizes, request)
    for stage, count in enumerate(request.clusters, 1):
        keys = ["parent", f"key{stage - 1}"]
        units = units_of(rows, keys)
        if stage == 1 and len(sizes) == 1:
            what = f"clusters of {request.cluster[0]}"
            require(
                count <= len(units), f"Cannot draw {count:,} {what}: there are only {len(units):,}."
            )
        units, short = _lowest(units, count, [request.seed, stage])
        n_clusters, n_short = [*n_clusters, len(units)], n_short + short
        rows = Frames.stored(looked_up(rows, units, keys).map(partial(_staged, stage)))
    if request.per_group:
        stage = len(request.cluster) + 1
        rows, short = _lowest(rows, request.per_group, [request.seed, stage])
        rows, n_short = rows.viewed(partial(_staged, stage)), n_short + short
    return rows.parts.map(lambda frame: frame.with_columns(copies=1)), n_clusters, n_short


def _lowest(units: Frames, count: int, seed: Sequence[int]) -> tuple[Frames, int]:
    """Up to ``count`` of each parent's units, and how many parents had fewer."""

    def drawn(frame: Frame) -> Frame:
        wanted = pl.col("size").clip(upper_bound=count)
        return frame.filter(pl.col("rank") < count).with_columns(wanted=wanted)

    def n_short(frame: Frame) -> int:
        return len(frame.filter(pl.col("rank") == 0, pl.col("size") < count))

    kept = Frames.stored(shuffled_ranks(units, seed).map(drawn))
    return kept, kept.parts.map(n_short).reduce(add)


def _staged(stage: int, frame: Frame, *, replace: bool = False) -> Frame:
    """With the design's columns for a stage at which "wanted" were drawn out of "size"."""
    new = {
        survey_columns.WEIGHT: pl.col(survey_columns.WEIGHT) * (pl.col("size") / pl.col("wanted"))
    }
    if "unit" in frame.columns:
        new |= {survey_columns.UNIT.format(stage): pl.col("unit") + 1, "parent": pl.col("unit")}
    new[survey_columns.DRAWN.format(stage)] = pl.col("wanted")
    new |= {} if replace else {survey_columns.FROM.format(stage): pl.col("size")}
    return frame.with_columns(**new).drop("unit", "rank", "size", "wanted", strict=False)


def _from_strata(
    rows: Frames, sizes: Ints, request: SampleRequest
) -> tuple[Parts[Frame], list[int], int]:
    each = request.per_group
    asked = _asked(sizes, request) if each is None else np.full(len(sizes), each)
    wanted = asked if request.replace else np.minimum(asked, sizes)
    n_short, total = int(np.sum(wanted < asked)), len(rows)
    if len(sizes) == 1:
        require(not n_short, f"Cannot draw {asked[0]:,} rows: there are only {total:,}.")
    _require_room(int(wanted.sum()), total)
    if request.replace:
        counted = with_replacement(rows, sizes, wanted, [request.seed, 1])
    elif request.kind == "systematic":
        start = int(np.random.default_rng(request.seed).integers(total))
        spaced = partial(selection.evenly_spaced, n=int(wanted[0]), size=total, start=start)
        counted = rows.parts.map(lambda f: f.with_columns(copies=1 * spaced(f["at"].to_numpy())))
    else:
        counted = _once_each(rows, sizes, wanted, request.seed)

    def finished(frame: Frame) -> Frame:
        frame = frame.filter(pl.col("copies") > 0)
        parents = frame["parent"].to_numpy()
        frame = frame.with_columns(size=sizes[parents], wanted=wanted[parents])
        return _staged(1, frame, replace=request.replace)

    return counted.map(finished), [], n_short


def _once_each(rows: Frames, sizes: Ints, wanted: Ints, seed: int) -> Parts[Frame]:
    """The rows, with 1 for "copies" in a simple random sample of ``wanted`` from each stratum."""
    ranked = shuffled_ranks(rows, [seed, 1], selection.highest_draw(wanted, sizes))
    return ranked.map(
        lambda f: f.with_columns(copies=1 * (f["rank"].to_numpy() < wanted[f["parent"].to_numpy()]))
    )


def _asked(sizes: Ints, request: SampleRequest) -> Ints:
    """How many rows each stratum is to give."""
    if request.kind == "undersample":
        return np.full(len(sizes), sizes.min())
    total = int(sizes.sum())
    n = request.n or int(total * (request.fraction or 0) + 0.5)
    require(n <= total or request.replace, f"Cannot draw {n:,} rows: there are only {total:,}.")
    require(
        n >= len(sizes),
        f"A sample of {words.counted(n, 'row')} is too small: it needs at least {len(sizes):,}"
        f"{', one for each stratum' if request.strata else ''}.",
    )
    return selection.allocate(np.ones_like(sizes) if request.equal else sizes, n)


def _require_room(n: int, present: int) -> None:
    require(n <= max(MOST_ROWS, present), f"That is {n:,} rows, and the limit is {MOST_ROWS:,}.")


def _oversampled(
    rows: Frames, sizes: Ints, request: SampleRequest
) -> tuple[Parts[Frame], list[int], int]:
    """Every row stays. Its copies are a cluster and share its weight, so they add no evidence."""
    most = int(sizes.max())
    _require_room(
        most * len(sizes), len(rows) * (1 if rows.parts.backend is IN_MEMORY else len(sizes))
    )

    def finished(frame: Frame) -> Frame:
        own = sizes[frame["parent"].to_numpy()]
        copies = most // own + frame["copies"].to_numpy()
        whole = dict.fromkeys((survey_columns.DRAWN.format(1), survey_columns.FROM.format(1)), own)
        new = {
            survey_columns.WEIGHT: 1 / copies,
            survey_columns.UNIT.format(1): pl.col("at") + 1,
            **whole,
        }
        return frame.with_columns(copies=copies, **new)

    return _once_each(_begun(request, rows), sizes, most % sizes, request.seed).map(finished), [], 0
