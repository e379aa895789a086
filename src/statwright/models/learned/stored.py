"""A learned model as plain data, and back. docs/learning.md describes each field."""

from base64 import b64decode, b64encode
from dataclasses import fields
from math import isfinite, prod
from typing import Any, get_type_hints

import numpy as np

from statwright.models.design import stored_usual
from statwright.models.documents import Document, require, texts
from statwright.models.learned import predictors
from statwright.models.learned.learner import TrainedLearner
from statwright.models.learned.model import LearnedModel
from statwright.models.learned.predictors import Predictor
from statwright.models.learned.preparation import FeatureEncoder
from statwright.numerics.arrays import Floats, Ints
from statwright.table.column import Column

_FORMS: dict[str, type] = {
    "layers": predictors.Layers,
    "normals": predictors.Normals,
    "neighbours": predictors.NearestPoints,
    "kernel": predictors.Kernel,
    "trees": predictors.Trees,
    "average": predictors.Average,
}
_TYPES: dict[str, np.dtype[Any]] = {"float64": np.dtype("<f8"), "int32": np.dtype("<i4")}


def to_document(learner: TrainedLearner) -> dict[str, Any]:
    return {
        "target": learner.target,
        "classes": list(learner.levels),
        "threshold": learner.threshold,
        "description": learner.description,
        "beats_baseline": learner.beats_baseline,
        "centre": learner.model.centre,
        "scale": learner.model.scale,
        "features": [_feature_document(encoder, learner) for encoder in learner.model.encoders],
        "predictor": _written(learner.model.predictor),
    }


def _feature_document(encoder: FeatureEncoder, learner: TrainedLearner) -> dict[str, Any]:
    column = encoder.column
    kind = "category" if column.is_labelled else column.type
    document = {"name": column.name, "type": kind, "marks_gaps": encoder.marks_gaps}
    document["usual"] = list(map(list, learner.usual.get(column.name, ())))
    if column.is_labelled:
        return document | {"levels": list(encoder.levels)}
    return document | {
        "centre": encoder.centre,
        "scale": encoder.scale,
        "range": list(learner.ranges[column.name]),
        "unit": column.unit,
        "has_time": column.has_time,
        "cyclic": encoder.cyclic,
    }


def _written(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        kind = "float64" if value.dtype.kind == "f" else "int32"
        data = b64encode(value.astype(_TYPES[kind]).tobytes()).decode()
        return {"type": kind, "shape": list(value.shape), "base64": data}
    if isinstance(value, tuple):
        return list(map(_written, value))
    for form, kind_of in _FORMS.items():
        if isinstance(value, kind_of):
            parts = {f.name: _written(getattr(value, f.name)) for f in fields(kind_of)}
            return {"form": form} | parts
    return value


def from_document(document: Document) -> TrainedLearner:
    classes, threshold = texts(document["classes"]), document["threshold"]
    require(len(classes) != 1, "it has only one class")
    require(threshold is None or 0 < threshold < 1, "its threshold is not between 0 and 1")
    encoders = tuple(map(_encoder, document["features"]))
    require(texts([encoder.column.name for encoder in encoders]), "it has no features")
    predictor, size = _predictor(document["predictor"]), len(classes) or 1
    width = sum(len(encoder.parts) for encoder in encoders)
    predictor.check(width)
    with np.errstate(all="ignore"):
        trial = predictor.predict(np.zeros((1, width)))
    require(trial.shape == (1, size), "its outputs do not match its classes")
    require(not classes or abs(trial.sum() - 1) < 1e-6, "its chances do not add up to 1")
    model = LearnedModel(encoders, predictor, size, tuple(range(size)), *_standard(document))
    numbers = {f["name"]: f["range"] for f in document["features"] if f["type"] != "category"}
    ranges = {name: (float(low), float(high)) for name, (low, high) in numbers.items()}
    target, description = str(document["target"]), str(document["description"])
    sound = bool(document["beats_baseline"])
    features = zip(encoders, document["features"], strict=True)
    usual = {e.column.name: stored_usual(stored, len(e.codes)) for e, stored in features}
    return TrainedLearner(model, target, classes, threshold, ranges, description, sound, usual)


def _standard(document: Document) -> tuple[float, float]:
    centre, scale = float(document["centre"]), float(document["scale"])
    require(isfinite(centre + scale) and scale > 0, "a centre or a scale is not a usable number")
    return centre, scale


def _encoder(stored: Document) -> FeatureEncoder:
    name, kind, marks_gaps = stored["name"], stored["type"], bool(stored["marks_gaps"])
    if kind == "category":
        levels = texts(stored["levels"])
        return FeatureEncoder(Column(name, kind, levels), marks_gaps, tuple(range(len(levels))))
    require(kind in ("number", "date"), f"{name} has an unknown type")
    column = Column(name, kind, unit=stored["unit"], has_time=bool(stored["has_time"]))
    cyclic = kind == "date" and bool(stored.get("cyclic"))
    return FeatureEncoder(column, marks_gaps, (), *_standard(stored), cyclic)


def _predictor(stored: Document) -> Predictor:
    require(stored["form"] in _FORMS, f"it has a part of an unknown form, {stored['form']!r}")
    form = _FORMS[stored["form"]]
    hints = get_type_hints(form)
    return form(**{name: _read(stored[name], hint, name) for name, hint in hints.items()})


def _read(stored: Any, hint: Any, name: str) -> Any:
    """A field as the type that its predictor declares."""
    if hint in (Floats, Ints):
        return _array(stored, "float64" if hint == Floats else "int32", name)
    if hint in (int, float, bool, str):
        sound = type(stored) is hint or (hint is float and type(stored) is int)
        require(sound and (hint is str or isfinite(stored)), f"its {name} field has the wrong type")
        return stored
    if getattr(hint, "__origin__", None) is tuple:
        return tuple(_read(item, hint.__args__[0], name) for item in stored)
    found = _predictor(stored)
    require(isinstance(found, hint), f"its {name} field has the wrong form")
    return found


def _array(stored: Document, kind: str, name: str) -> Any:
    require(stored["type"] == kind, f"its {name} field has the wrong type")
    data, shape = b64decode(stored["base64"], validate=True), stored["shape"]
    whole = len(shape) in (1, 2) and len(data) == prod(map(int, shape)) * _TYPES[kind].itemsize
    require(whole, f"its {name} field has the wrong size")
    values = np.frombuffer(data, _TYPES[kind]).reshape(shape)
    require(np.isfinite(values).all(), f"its {name} field has a gap")
    return values.astype(np.float64 if kind == "float64" else np.intp)
