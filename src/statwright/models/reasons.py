"""Each row's main reasons: the columns whose values move its prediction most."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.spelling import option
from statwright.models.design import Columns, Variable
from statwright.models.model import Model
from statwright.numerics.arrays import Floats
from statwright.table.table import Table

_MOST_REASONS, _DIGITS = 3, 6
# An effect this small beside the prediction is rounding, and beside the largest it is no reason.
_NOISE, _NEGLIGIBLE = 1e-9, 1e-3


def possible_reasons(model: Model) -> list[Variable]:
    if not (found := [one.variable for one in model.inputs if one.variable.usual]):
        raise StatwrightError(
            f"{option('reasons')} needs the usual values of the model's columns, and this one "
            "holds none. Only regress and learn keep them: if an earlier release saved the model, "
            "fit it again."
        )
    return found


def effects_of(model: Model, variables: Sequence[Variable], columns: Columns, n: int) -> Floats:
    """For each variable: the prediction, less its mean over that variable's usual values.

    Of two classes that is the event's chance, and of more the chance of the one predicted.
    """
    own = model.predict(columns, n, 0.5)
    codes = np.nan_to_num(own["predicted"]).astype(np.intp) if len(model.levels) > 2 else 1

    def explained(found: dict[str, Floats]) -> Floats:
        if not model.levels:
            return found["predicted"]
        return np.array([found[f"probability_{label}"] for label in model.levels])[
            codes, np.arange(n)
        ]

    def usually(variable: Variable) -> Floats:
        values, shares = np.array(variable.usual).T
        kind = np.intp if variable.levels else np.float64
        others = ({**columns, variable.name: np.full(n, value, kind)} for value in values)
        found = np.array([explained(model.predict(other, n, 0.5)) for other in others])
        # With nested terms, some of a variable's values give no prediction for a row.
        total = shares @ ~np.isnan(found)
        return shares @ np.nan_to_num(found) / np.where(total > 0, total, np.nan)

    prediction = explained(own)
    with np.errstate(invalid="ignore"):
        effects = np.array([prediction - usually(variable) for variable in variables])
    effects = np.where(abs(effects) > _NOISE * abs(prediction), effects, 0.0)
    return np.where(abs(effects) > _NEGLIGIBLE * abs(effects).max(axis=0), effects, 0.0)


def reason_columns(piece: Table, variables: Sequence[Variable], effects: Floats) -> pl.DataFrame:
    """The largest effects first, each beside its column and the row's value there."""
    order, rows = np.argsort(-abs(effects), axis=0, kind="stable"), np.arange(effects.shape[1])
    cells = pl.concat([_stated(piece, variable.name) for variable in variables])
    columns = {}
    for place, chosen in enumerate(order[:_MOST_REASONS], 1):
        idle = pl.Series(effects[chosen, rows] == 0)
        columns[f"reason_{place}"] = cells.gather(chosen * len(rows) + rows).set(idle, None)
        columns[f"reason_{place}_effect"] = pl.Series(effects[chosen, rows]).set(idle, None)
    return pl.DataFrame(columns)


def _stated(piece: Table, name: str) -> pl.Series:
    values = piece.series(name)
    if values.dtype.is_float():
        values = values.fill_nan(None)
        values = values.zip_with(values == values.round(), values.round_sig_figs(_DIGITS))
        values = values.cast(pl.String).str.strip_suffix(".0")
    return (f"{name} = " + values.cast(pl.String)).fill_null(f"{name} is missing").alias("")


def reasons_notes(model: Model) -> Iterator[str]:
    subject = "the chance of the predicted label" if model.levels else "the prediction"
    if len(model.levels) == 2:
        subject = f"the chance of {words.quoted(model.levels[1])}"
    yield (
        f"A reason's effect is how far that value moves {subject}, against the column's usual "
        "values, with the row's other values kept. It tells what the model does, and not what "
        "changing the value would cause."
    )
    if others := [one.variable.name for one in model.inputs if not one.variable.usual]:
        yield f"The reasons leave out {words.listing(others)}."
