"""A mixed model as plain data, and back. docs/mixed.md describes each field."""

from typing import Any

import numpy as np

from statwright.models.documents import Document, require
from statwright.models.mixed.design import RandomDesign, UnitGrouping
from statwright.models.mixed.model import MixedModel, UnitEffects
from statwright.models.regression import stored as fixed
from statwright.numerics.effects import EffectLayout, symmetric


def to_document(model: MixedModel) -> dict[str, Any]:
    effects = model.effects
    gram = effects.gram.tocoo()
    upper = np.array([gram.row, gram.col, gram.data])[:, gram.row <= gram.col]
    groupings = [
        {
            "by": list(map(fixed.variable_document, one.variables)),
            "keys": one.keys.tolist(),
            "regressors": fixed.regressor_documents(one.columns),
            "lengths": list(one.lengths),
            "root": root.tolist(),
        }
        for one, root in zip(effects.design.groupings, effects.roots, strict=True)
    ]
    return fixed.to_document(model) | {
        "groupings": groupings,
        "nested": list(effects.layout.nested),
        "scale": effects.scale,
        "effects": effects.values.tolist(),
        "pulls": effects.pulls.tolist(),
        "gram": upper.tolist(),
    }


def from_document(document: Document) -> MixedModel:
    model = fixed.from_document(document)
    require(model.family.has_one_predictor, "its family takes no random terms")
    design = RandomDesign(tuple(_grouping(document, one) for one in document["groupings"]))
    layout = EffectLayout(design.shapes, tuple(document["nested"]))
    nested = sorted(set(layout.nested) & set(range(len(design.shapes))))
    require(nested and nested == sorted(layout.nested), "its groupings are out of order")
    roots = tuple(
        fixed.numbers(one, "root", (width, width))
        for one, (_, width) in zip(document["groupings"], design.shapes, strict=True)
    )
    rows, columns, entries = fixed.numbers(document, "gram", (3, -1))
    effects = UnitEffects(
        design,
        layout,
        roots,
        float(document["scale"]),
        fixed.numbers(document, "effects", (layout.size,)),
        fixed.numbers(document, "pulls", (layout.size, model.width)),
        symmetric(rows.astype(np.intp), columns.astype(np.intp), entries, layout.size),
    )
    return MixedModel.beside(model, effects)


def _grouping(document: Document, stored: Document) -> UnitGrouping:
    variables = tuple(map(fixed.variable_of, stored["by"]))
    columns = fixed.design_of({"variables": document["variables"], "offsets": [], **stored})
    keys = fixed.numbers(stored, "keys", (len(variables), -1))
    return UnitGrouping(variables, keys, columns, tuple(map(int, stored["lengths"])))
