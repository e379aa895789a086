"""The space in which rows are compared, and the rule that gives each point of it a cluster."""

from collections.abc import Collection, Iterator, Sequence
from typing import ClassVar, Literal

import numpy as np

from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.models.design import Columns, Variable
from statwright.models.model import ModelInput
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.ellipsoid import Ellipsoid
from statwright.numerics.kmeans import assign

Method = Literal["kmeans", "hierarchical", "mixture"]


@frozen(eq=False)
class NumberCoordinate:
    """A number that was fitted from ``low`` to ``high``, counted in ``scale`` from its centre."""

    name: str
    centre: float
    scale: float
    low: float
    high: float
    unit: str | None = None

    width: ClassVar[int] = 1

    @property
    def variable(self) -> Variable:
        return Variable.ranging(self.name, "number", self.low, self.high, self.unit)

    def of(self, values: Floats) -> Floats:
        return ((values - self.centre) / self.scale)[:, None]


@frozen(eq=False)
class LabelCoordinates:
    """A row of ``places`` for each level: an ordinal's score, or a category's indicators."""

    name: str
    levels: Sequence[str]
    places: Floats

    @property
    def width(self) -> int:
        return self.places.shape[1]

    @property
    def variable(self) -> Variable:
        return Variable(self.name, "category", tuple(self.levels))

    def of(self, codes: Ints) -> Floats:
        """A gap or an unknown label has no place."""
        places = np.vstack([self.places, np.full(self.width, np.nan)])
        return places[np.minimum(codes, len(self.levels))]


@frozen(eq=False)
class Partition:
    """A point joins the cluster of the nearest of the ``anchors``, which have these ``labels``.

    Those are centres, or for a tree of merges its rows. A mixture's also have their ``shares`` and
    ``covariances``, and the likeliest wins.
    """

    method: Method
    anchors: Floats
    labels: Sequence[int]
    shares: Floats | None = None
    covariances: Floats | None = None

    @property
    def k(self) -> int:
        return max(self.labels) + 1

    def place(self, points: Floats) -> tuple[Ints, Floats | None]:
        """Each point's cluster, and for a mixture the chance that it belongs."""
        labels = np.array(self.labels, np.intp)
        if self.shares is not None and self.covariances is not None:
            components = map(Ellipsoid, self.anchors, self.covariances)
            logs = np.column_stack([c.log_density(points) for c in components]) + np.log(
                self.shares
            )
            chances = 1 / np.exp(logs - logs.max(axis=1)[:, None]).sum(axis=1)
            return labels[logs.argmax(axis=1)], chances
        if self.method == "kmeans":
            return labels[assign(points, self.anchors)[0]], None
        from scipy.spatial import KDTree

        return labels[KDTree(self.anchors).query(points)[1]], None


@frozen(eq=False)
class ClusterModel:
    """A ``Model``, whose labels are the clusters' numbers. Each has a description."""

    kind: ClassVar[str] = "clusters"
    target: ClassVar[str] = "cluster"

    numbers: Sequence[NumberCoordinate]
    labelled: Sequence[LabelCoordinates]
    partition: Partition
    are_apart: bool
    descriptions: Sequence[str] = ()

    @property
    def levels(self) -> tuple[str, ...]:
        return tuple(str(at + 1) for at in range(self.partition.k))

    @property
    def coordinates(self) -> list[NumberCoordinate | LabelCoordinates]:
        return [*self.numbers, *self.labelled]

    @property
    def inputs(self) -> list[ModelInput]:
        return [ModelInput(one.variable) for one in self.coordinates]

    @property
    def width(self) -> int:
        return self.partition.anchors.shape[1] + self.partition.k

    def predict(self, columns: Columns, n: int, level: float) -> dict[str, Floats]:
        points = points_of(self.coordinates, columns)
        known, found = (abs(points) < 1e150).all(axis=1), np.full((2, n), np.nan)
        found[0, known], chances = self.partition.place(points[known])
        if chances is None:
            return {"predicted": found[0]}
        found[1, known] = chances
        return {"predicted": found[0], "cluster_probability": found[1]}

    def notes(self, level: float, given: Collection[str]) -> Iterator[str]:
        yield {
            "kmeans": "Each row joins the cluster whose centre is nearest.",
            "hierarchical": "Each row joins the cluster of the nearest fitted row.",
            "mixture": "Each row joins its likeliest cluster.",
        }[self.partition.method]
        yield from (f"Cluster {at}: {text}." for at, text in enumerate(self.descriptions[:8], 1))

    def findings(self) -> Iterator[Finding]:
        if not self.are_apart:
            message = "When they were fitted, these clusters did not lie clearly apart."
            yield Finding("weak_clusters", "caution", message)


def points_of(
    coordinates: Sequence[NumberCoordinate | LabelCoordinates], columns: Columns
) -> Floats:
    return np.hstack([one.of(columns[one.name]) for one in coordinates])
