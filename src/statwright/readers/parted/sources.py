"""From files or a lazy frame to untyped parts, on any backend."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from statwright.core import progress
from statwright.core.budget import Budget
from statwright.engine.parts import IN_MEMORY, Backend, Parts
from statwright.readers.files import File
from statwright.readers.folders import keys_of, located, placed
from statwright.readers.formats.detect import read_file, refuse_unused
from statwright.readers.formats.frames import polars_columns, read_frame
from statwright.readers.options import ReadOptions
from statwright.readers.parted.inputs import IN_PARTS, InputFile
from statwright.readers.parted.parquet import plan_of_parquet
from statwright.readers.parted.plan import Columns, ReadingPlan, RowRun, part_bytes, stored
from statwright.readers.parted.text_files import plan_of_csv
from statwright.readers.raw import RawParts
from statwright.readers.several import FileOutline
from statwright.readers.spool import is_elsewhere

_FRAME_ROWS = 50_000


def parts_of_files(files: Sequence[File], options: ReadOptions, backend: Backend) -> RawParts:
    """The backend's workers open each file by its path, and read ranges of it.

    What has no such ranges is first copied to a temporary file: a stream, a large packed file,
    and text that is not plain UTF-8.
    """
    budget, shared = backend.budget, is_elsewhere(backend)
    inputs = [InputFile.of(_reachable(file, shared), options) for file in files]
    for one in inputs:
        one.refuse_if_too_large(budget.total)
    # Among many files, a pass for each would cost far more than its rows do.
    light = [at for at, one in enumerate(inputs) if len(files) > 1 and _is_light(one, budget)]
    own = [inputs[at] for at in light]
    planned = Parts.made(backend, len(own), lambda at: _light_plan(own[at], options, budget))
    known = dict(zip(light, planned.gather("Opening the files"), strict=True))
    plans = [known.get(at) or _plan(one, options, backend) for at, one in enumerate(inputs)]
    raw = stored(list(map(_placed, plans, files)), backend)
    beside = [path for plan in plans for path in plan.outline.table.source.paths]
    return replace(raw, source=located(raw.source, files, beside))


def parts_of_frame(frame: pl.LazyFrame, backend: Backend) -> RawParts:
    """The query runs once, in batches, on one of the backend's workers."""
    head = read_frame(frame.head(1).collect())
    rows = min(_FRAME_ROWS, backend.budget.rows(len(head.columns)))

    def read() -> Iterator[Columns]:
        return map(polars_columns, frame.collect_batches(chunk_size=rows))

    return stored([ReadingPlan(FileOutline.of(head), [RowRun(rows, read)])], backend)


def _reachable(file: File, shared: bool) -> File:
    if file.path or not shared:
        return file
    return File.spooled(file.name, file.blocks(), shared=True)


def _is_light(one: InputFile, budget: Budget) -> bool:
    if one.file.path is None:
        return False
    return (one.kind == "Parquet" and not one.packed) or one.bounds[1] <= part_bytes(budget)


def _light_plan(one: InputFile, options: ReadOptions, budget: Budget) -> ReadingPlan:
    if one.kind == "Parquet" and not one.packed:
        _refuse_unused(one)
        return plan_of_parquet(one.file, IN_MEMORY, budget)
    return _whole_plan(one.file, options)


def _plan(one: InputFile, options: ReadOptions, backend: Backend) -> ReadingPlan:
    progress.announce(f"Reading {one.file.name}")
    if one.kind not in IN_PARTS:
        return _whole_plan(one.file, options)
    file, shared = one.file, is_elsewhere(backend)
    _refuse_unused(one)
    if one.packed:
        file = File.spooled(one.packed.name, one.packed.blocks(held=False), shared=shared)
    if one.kind == "CSV":
        return plan_of_csv(file, options, backend)
    return plan_of_parquet(file, backend, backend.budget)


def _refuse_unused(one: InputFile) -> None:
    name = (one.packed or one.file).name
    refuse_unused("query", one.unpacked_options.query, name)
    refuse_unused("sheet", one.unpacked_options.sheet, name)


def _whole_plan(file: File, options: ReadOptions) -> ReadingPlan:
    """A file that is read in memory: now for its outline, and again for its rows."""
    outline = FileOutline.of(read_file(file, options).unpacked())
    run = RowRun(outline.n_rows, partial(_whole, file, options))
    return ReadingPlan(outline, [run] if run.n_rows else [])


def _whole(file: File, options: ReadOptions) -> list[Columns]:
    return [read_file(file, options).unpacked().columns]


def _placed(plan: ReadingPlan, file: File) -> ReadingPlan:
    keys = keys_of(plan.outline.table, file)
    blank = plan.outline.blank | {key.name for key in keys if key.null_count()}
    outline = FileOutline(placed(plan.outline.table, file), plan.outline.n_rows, blank)
    return ReadingPlan(
        outline, [RowRun(run.n_rows, partial(_with_keys, run, keys)) for run in plan.runs]
    )


def _with_keys(run: RowRun, keys: Columns) -> Iterator[Columns]:
    for columns in run.read():
        yield [*columns, *(key.new_from_index(0, len(columns[0])) for key in keys)]
