"""Random divisions of a table: into rows to train and to test on, or into the arms of a trial."""

from collections.abc import Callable, Sequence
from operator import add

import numpy as np

from statwright.analysis.prepare.request import SampleRequest
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.sheets import Sheets
from statwright.analysis.prepare.step import require
from statwright.engine.frames import Frame, Frames
from statwright.engine.joining import looked_up
from statwright.engine.sampling import shuffled_ranks, units_of
from statwright.engine.series import from_codes
from statwright.numerics import selection
from statwright.numerics.arrays import Ints
from statwright.table.groups import group_codes


def assigned(
    sheets: Sheets, rows: Frames, blocks: Frame, request: SampleRequest
) -> tuple[Sheets, Ints]:
    """The table with each row's arm or part, and the rows of each block in each of those.

    ``rows`` has each row's block as its "parent", and the keys of its cluster, which stays whole.
    """
    keys, n_blocks = rows.blank.columns[2:], len(blocks)
    units, sizes = rows, blocks["n"].to_numpy()
    if keys:
        units = units_of(rows, keys)
        each = units.parts.map(lambda f: np.bincount(f["parent"].to_numpy(), minlength=n_blocks))
        sizes = each.reduce(add)
    rng = np.random.default_rng(request.seed)
    arms, arm_at = _pattern(len(units), request, rng)
    starts = selection.block_starts(sizes, rng)

    def dealt(frame: Frame) -> Frame:
        parents = frame["parent"].to_numpy()
        codes = arm_at(starts[parents] + frame["rank"].to_numpy())
        return frame.select(*keys, block=parents, arm=codes)

    found = Frames.stored(shuffled_ranks(units, [request.seed, 1]).map(dealt))
    if keys:
        found = Frames.stored(looked_up(rows, found, keys))
    levels = [group_codes([own], n_blocks) for own in blocks.drop("n")] if keys else []

    def labelled(sheet: Sheet, frame: Frame) -> list[Sheet]:
        for name, codes in zip(request.strata, levels, strict=False):
            why = "unlike an earlier row of its cluster. A cluster must lie within one group."
            sheet.refuse(name, codes[frame["parent"]] != codes[frame["block"]], why)
        values = from_codes(frame["arm"].to_numpy(), arms)
        return [sheet.add([(request.name, values)]).put(request.name, values, declared=True)]

    def counted(frame: Frame) -> Ints:
        codes = (frame["block"] * len(arms) + frame["arm"]).to_numpy()
        return np.bincount(codes, minlength=n_blocks * len(arms)).reshape(n_blocks, len(arms))

    table = sheets.replaced(sheets.parts.map_beside(labelled, found.parts))
    return table, found.parts.map(counted).reduce(add)


def _pattern(
    n: int, request: SampleRequest, rng: np.random.Generator
) -> tuple[Sequence[str], Callable[[Ints], Ints]]:
    """The arms, and the arm at each place in a line of ``n`` shuffled units."""
    what, arms = "clusters" if request.cluster else "rows", request.arms
    if request.test is None:
        require(n >= len(arms), f"{len(arms)} arms need as many {what}, but there are {n:,}.")
        cycle = selection.cycle_of_arms(request.ratio or [1] * len(arms), rng)
        return arms, lambda places: cycle[places % len(cycle)]
    held, start = int(n * request.test + 0.5), int(rng.integers(n))
    require(0 < held < n, f"A test share of {request.test:g} of {n:,} {what} leaves a part empty.")
    return ["train", "test"], lambda places: 1 * selection.evenly_spaced(places, held, n, start)
