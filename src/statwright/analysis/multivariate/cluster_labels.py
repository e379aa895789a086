"""How the labels of a table's categories and ordinals fall among its clusters."""

from collections.abc import Iterator

import numpy as np

from statwright.core.frozen import frozen
from statwright.core.rows import Row
from statwright.methods.multivariate.clustering import Clustering
from statwright.numerics.arrays import Floats, count_codes

_MOST_LEVELS = 20


@frozen(eq=False)
class LabelShares:
    """``shares`` has a row for each cluster, and ``overall`` is that of all the clustered rows."""

    name: str
    levels: tuple[str, ...]
    shares: Floats
    overall: Floats
    took_part: bool

    @property
    def z(self) -> Floats:
        """As for a number that is 1 with the label and 0 without."""
        sds = np.sqrt(self.overall * (1 - self.overall))
        return (self.shares - self.overall) / np.where(sds > 0, sds, np.inf)

    def records(self) -> Iterator[Row]:
        """Each cluster's commonest label, and the one that most sets it apart."""
        for at, (shares, z) in enumerate(zip(self.shares, self.z.round(9), strict=True)):
            own = int(z.argmax())
            yield {
                "cluster": at + 1,
                "name": self.name,
                "commonest": self.levels[shares.argmax()] if shares.any() else None,
                "share": shares.max(),
                "distinctive": self.levels[own] if z[own] > 0 else None,
                "distinctive_share": shares[own] if z[own] > 0 else None,
                "overall_share": self.overall[own] if z[own] > 0 else None,
                "z": max(z[own], 0.0),
            }


def label_shares(found: Clustering) -> Iterator[LabelShares]:
    """For the columns that took part, and any other that has few labels."""
    space, sizes = found.space, found.sizes
    for name, column in space.table.columns.items():
        size, took_part = len(column.levels), name in space.names
        if 1 < size <= _MOST_LEVELS or (size and took_part):
            codes = space.table.collect([name])[name][space.complete]
            pairs = np.where(codes < 0, -1, found.labels * size + codes)
            counts = count_codes(pairs, len(sizes) * size, space.weights).reshape(-1, size)
            overall = counts.sum(axis=0) / sizes.sum()
            yield LabelShares(name, column.levels, counts / sizes[:, None], overall, took_part)
