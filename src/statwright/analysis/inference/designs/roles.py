"""What a comparison asks of a table's structure, and how its groups lie among the units."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from math import prod

import numpy as np
import polars as pl

from statwright.analysis.inference.designs.layout import GroupLayout
from statwright.core.frozen import frozen
from statwright.engine import hashing
from statwright.methods.structure.found import FoundStructure
from statwright.methods.structure.honouring import Inquiry, Role, honoured
from statwright.numerics.arrays import Floats, count_codes
from statwright.numerics.fold import ByGroup
from statwright.numerics.moments import MomentsOf
from statwright.table.table import Table

_WORK = "Counting the units"


def inquiry_of(table: Table, layout: GroupLayout, found: FoundStructure) -> Inquiry:
    """A subject speaks for its unit, but not for a coarser one that a factor was given to.

    Subjects are independent series too, unless they are themselves the times.
    """
    inquiry = Inquiry(layout.columns, [*layout.groupings, *filter(None, [layout.within])])
    if (subject := layout.subject) is None:
        return inquiry
    settled: list[Role] = [] if found.axis and subject in found.axis.names else ["time"]
    unit = layout.factors and honoured(table, inquiry, ask=False, found=found).structure.cluster
    if not unit or table.distinct(unit, 0).n_distinct >= table.distinct(subject, 0).n_distinct:
        settled.append("cluster")
    return replace(inquiry, settled=settled)


@frozen(eq=False)
class UnitCensus:
    """How the clusters lie in the cells, which run through the groupings' levels, the last fastest.

    ``in_cells`` counts the units in each cell, and ``by_cells_held`` those that lie in 0, 1, 2 and
    more cells. ``varying`` counts those that have several levels of each grouping. One unit has
    from ``fewest_rows`` to ``most_rows`` in one cell.
    """

    sizes: tuple[int, ...]
    in_cells: Floats
    by_cells_held: Floats
    varying: Floats
    fewest_rows: float
    most_rows: float

    @classmethod
    def of(cls, table: Table, groupings: Sequence[str], needed: Sequence[str] = ()) -> "UnitCensus":
        """In the rows that have the ``groupings``, which are labels, and the ``needed`` columns."""
        roles = table.structure
        units = [name for name in (roles.cluster, roles.strata) if name]
        sizes = tuple(len(table.column(name).levels) for name in groupings)
        pieces = table.pieces(list(dict.fromkeys([*units, *groupings, *needed])))
        frames = pieces.map(partial(_unit_cells, units, groupings, needed))
        if frames.count > 1:
            count = hashing.buckets_for(frames, 4 * table.n_rows)
            frames = hashing.by_hash(frames, ["unit", "stratum"], count)
        return frames.map(partial(cls._in, sizes)).reduce(cls._merge, _WORK)

    @classmethod
    def _in(cls, sizes: tuple[int, ...], frame: pl.DataFrame) -> "UnitCensus":
        size, keys = prod(sizes), [f"level {at}" for at in range(len(sizes))]
        cells = frame.group_by("unit", "stratum", "cell").agg(pl.col("count").sum())
        codes, rows = cells["cell"].to_numpy(), cells["count"].to_numpy()
        levels = map(pl.Series, keys, np.unravel_index(codes, sizes or (1,)))
        each = cells.with_columns(*levels).group_by("unit", "stratum")
        units = each.agg(pl.len(), *(pl.col(key).n_unique() for key in keys))
        return cls(
            sizes,
            count_codes(codes, size, None),
            count_codes(units["len"].to_numpy().astype(np.intp), size + 1, None),
            np.array([(units[key] > 1).sum() for key in keys], dtype=np.float64),
            rows.min(initial=np.inf),
            rows.max(initial=0),
        )

    def _merge(self, other: "UnitCensus") -> "UnitCensus":
        return UnitCensus(
            self.sizes,
            self.in_cells + other.in_cells,
            self.by_cells_held + other.by_cells_held,
            self.varying + other.varying,
            min(self.fewest_rows, other.fewest_rows),
            max(self.most_rows, other.most_rows),
        )

    @property
    def n_units(self) -> int:
        return int(self.by_cells_held.sum())

    @property
    def n_conditions(self) -> int:
        """The combinations of the levels of those groupings that change within a unit."""
        places = np.unravel_index(np.flatnonzero(self.in_cells), self.sizes)
        each = zip(places, self.varying, strict=True)
        return prod(len(np.unique(levels)) for levels, n_varying in each if n_varying)

    @property
    def n_complete(self) -> int:
        """The units that have rows under every condition."""
        return int(self.by_cells_held[self.n_conditions])


def _unit_cells(
    units: Sequence[str], groupings: Sequence[str], needed: Sequence[str], piece: Table
) -> pl.DataFrame:
    batch, keys = piece.collect(groupings), [piece.series(name).to_physical() for name in units]
    cells = np.zeros(len(batch), np.intp)
    for name in groupings:
        cells = cells * len(piece.column(name).levels) + batch[name]
    known = [piece.series(name).is_not_null().to_numpy() for name in (*units, *groupings, *needed)]
    stratum = keys[1] if keys[1:] else np.zeros(len(batch), np.int8)
    columns = {"unit": keys[0], "stratum": stratum, "cell": cells, "count": batch.counts}
    frame = pl.DataFrame(columns).filter(np.logical_and.reduce(known))
    return frame.group_by("unit", "stratum", "cell").sum()


def are_stretches(table: Table, by: str) -> bool:
    """Whether each group has a span of the time axis to itself, as before and after have."""
    if (axis := table.structure.time) is None:
        return False
    table = axis.with_periods(table, period := table.free_name("period")).as_labels(by)
    spans = sorted(
        (own.min, own.max) for own in table.fold(ByGroup(MomentsOf(period), by)).values() if own.n
    )
    return all(earlier[1] < later[0] for earlier, later in pairwise(spans))
