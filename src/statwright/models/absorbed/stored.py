"""A model with absorbed effects as plain data, and back. docs/regression.md describes it."""

from typing import Any

import numpy as np

from statwright.models.absorbed.model import AbsorbedModel, LevelEffects
from statwright.models.documents import Document, require
from statwright.models.regression import stored as plain


def to_document(model: AbsorbedModel) -> dict[str, Any]:
    absorbed = [
        plain.variable_document(one.variable)
        | {"effects": one.values.tolist(), "islands": one.islands.tolist()}
        for one in model.absorbed
    ]
    return plain.to_document(model) | {"absorbed": absorbed}


def from_document(document: Document) -> AbsorbedModel:
    model = plain.from_document(document)
    require(model.family.is_least_squares, "its family absorbs no effects")
    require(bool(document["absorbed"]), "it absorbs nothing")
    return AbsorbedModel.beside(model, tuple(map(_effects, document["absorbed"])))


def _effects(stored: Document) -> LevelEffects:
    variable = plain.variable_of(stored)
    require(bool(variable.levels), f"{variable.name} has no levels")
    shape = (len(variable.levels),)
    values, islands = (plain.numbers(stored, field, shape) for field in ("effects", "islands"))
    return LevelEffects(variable, values, islands.astype(np.intp))
