"""Fitted clusters as plain data, and back. docs/learning.md describes each field."""

from dataclasses import asdict
from typing import Any, get_args

import numpy as np

from statwright.models.clusters.model import (
    ClusterModel,
    LabelCoordinates,
    Method,
    NumberCoordinate,
    Partition,
)
from statwright.models.documents import Document, require, texts
from statwright.numerics.arrays import Floats


def to_document(model: ClusterModel) -> dict[str, Any]:
    def listed(fields: list[tuple[str, Any]]) -> dict[str, Any]:
        arrays = {k: v.tolist() for k, v in fields if isinstance(v, np.ndarray)}
        return {k: list(v) if isinstance(v, tuple) else v for k, v in fields} | arrays

    return asdict(model, dict_factory=listed)


def from_document(document: Document) -> ClusterModel:
    labelled = [
        LabelCoordinates(one["name"], texts(one["levels"]), _array(one["places"], 2))
        for one in document["labelled"]
    ]
    require(all(len(c.levels) == len(c.places) for c in labelled), "a label has no place")
    numbers, partition = list(map(_number, document["numbers"])), _partition(document["partition"])
    descriptions = list(map(str, document["descriptions"]))
    model = ClusterModel(numbers, labelled, partition, bool(document["are_apart"]), descriptions)
    require(texts([one.name for one in model.coordinates]), "it has no columns")
    width = sum(one.width for one in model.coordinates)
    require(partition.anchors.shape[1] == width, "its clusters do not match its columns")
    partition.place(np.zeros((1, width)))
    return model


def _number(stored: Document) -> NumberCoordinate:
    figures = _array([stored[field] for field in ("centre", "scale", "low", "high")], 1).tolist()
    centre, scale, low, high = figures
    require(scale > 0, "a scale is not above 0")
    return NumberCoordinate(stored["name"], centre, scale, low, high, stored["unit"])


def _partition(stored: Document) -> Partition:
    anchors, labels = _array(stored["anchors"], 2), list(map(int, stored["labels"]))
    require(stored["method"] in get_args(Method), "its method is unknown")
    is_numbered = set(labels) == set(range(len(set(labels))))
    require(is_numbered and len(labels) == len(anchors), "its clusters are misnumbered")
    if stored["method"] != "mixture":
        return Partition(stored["method"], anchors, labels)
    shares, covariances = _array(stored["shares"], 1), _array(stored["covariances"], 3)
    require(len(shares) == len(covariances) == len(labels), "a cluster has no share or spread")
    require(shares.min() > 0, "a cluster's share is not above 0")
    return Partition("mixture", anchors, labels, shares, covariances)


def _array(stored: Any, dimensions: int) -> Floats:
    values = np.array(stored, np.float64)
    require(values.ndim == dimensions and np.isfinite(values).all(), "a list of numbers is broken")
    return values
