"""A Cox model as plain data, and back. docs/survival.md describes each field."""

from dataclasses import asdict
from typing import Any

import numpy as np

from statwright.models.design import Variable
from statwright.models.documents import Document, require, texts
from statwright.models.families import cox
from statwright.models.regression import stored as regression
from statwright.models.survival.baseline import Baseline
from statwright.models.survival.model import CoxModel
from statwright.table.follow_up import FollowUp

_ARRAYS = ("strata", "times", "hazards", "variances", "drifts")


def to_document(model: CoxModel) -> dict[str, Any]:
    baseline = model.baseline and {
        "exact": model.baseline.exact,
        **{name: getattr(model.baseline, name).tolist() for name in _ARRAYS},
    }
    return regression.to_document(model) | {
        "follow_up": asdict(model.follow_up),
        "strata": [{"name": one.name, "levels": list(one.levels)} for one in model.strata],
        "baseline": baseline,
    }


def from_document(document: Document) -> CoxModel:
    model, stored = regression.from_document(document, cox.FAMILY), document["baseline"]
    strata = tuple(
        Variable(str(one["name"]), "category", texts(one["levels"])) for one in document["strata"]
    )
    baseline = stored and _baseline(stored, model.estimates.root.shape[1])
    return CoxModel.beside(model, FollowUp(**document["follow_up"]), strata, baseline)


def _baseline(stored: Document, width: int) -> Baseline:
    size = len(stored["times"])
    strata, times, hazards, variances = (
        regression.numbers(stored, name, (size,)) for name in _ARRAYS[:-1]
    )
    in_order = np.array_equal(np.lexsort((times, strata)), np.arange(size))
    require(size and in_order, "its baseline is out of order")
    drifts = regression.numbers(stored, "drifts", (width, size))
    return Baseline(
        strata.astype(np.intp), times, hazards, variances, drifts, bool(stored["exact"])
    )
