"""A stored model applied to a new table."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from statwright.analysis.regression.design import Variable
from statwright.analysis.regression.model import Model
from statwright.analysis.regression.prediction import extrapolation, predictions
from statwright.analysis.regression.rows import BLOCK_ROWS
from statwright.core import words
from statwright.core.errors import StatwrightError, suggest
from statwright.core.findings import Finding
from statwright.numerics.fold import Batch
from statwright.table.arrays import with_levels
from statwright.table.predicted import Predicted, conformed, respelled
from statwright.table.table import Table

_RELAYED = {
    "nonlinear": "a curve that it misses",
    "unequal_variance": "unequal variance",
    "non_normal_residuals": "residuals that are far from normal",
    "separation": "separation",
    "influential": "a few rows of great influence",
}


def apply_model(model: Model, table: Table, level: float) -> Predicted:
    names = list(model.design.variables)
    for variable in model.design.variables.values():
        table = _conformed(table, variable)
    if model.weights is not None and model.weights in table.columns:
        table = table.as_numbers(model.weights, purpose="use it as the weight")
        names.append(model.weights)
    batch = table.engine.collect(names)
    blocks = (batch.take(slice(at, at + BLOCK_ROWS)) for at in range(0, len(batch), BLOCK_ROWS))
    frame = pl.concat(_frame(model, block, level) for block in blocks)
    outside, findings = extrapolation(model, batch.columns, batch.row_numbers)
    frame = frame.with_columns(extrapolated=pl.Series(outside) if len(outside) else pl.lit(False))
    findings += (*_unpredicted(model, batch, frame), *_relayed(model))
    notes = tuple(_notes(model, level, weighted=model.weights in names))
    return Predicted(frame, model.outcome.name, tuple(names), findings, notes)


def _conformed(table: Table, variable: Variable) -> Table:
    """The table with this column as the model knew it."""
    name = variable.name
    if variable.levels:
        table = _respelled(table.as_labels(name), variable)
        labels, known = table.column(name).levels, set(variable.levels)
        seen = [labels[int(code)] for code in table.tally(name).values]
        if unseen := [label for label in seen if label not in known]:
            codes = table.engine.collect([name])
            row = codes.row_numbers[np.argmax(codes[name] == labels.index(unseen[0]))]
            raise StatwrightError(
                f"Cannot predict: {name} has {words.listing(map(words.quoted, unseen))} (see row "
                f"{row:,}), which the model was not fitted on. "
                + suggest(unseen[0], variable.levels, "model's levels")
            )
        return with_levels(table, name, variable.levels)
    return conformed(table, name, variable.type, variable.unit)


def _respelled(table: Table, variable: Variable) -> Table:
    column = table.column(variable.name)
    labels = respelled(column.levels, variable.levels)
    if labels == list(column.levels):
        return table
    merged = replace(column, levels=tuple(dict.fromkeys(labels)))
    kind = pl.Enum(merged.levels)
    return table.derive(
        merged, column.name, lambda v: v.replace_strict(column.levels, labels, return_dtype=kind)
    )


def _frame(model: Model, batch: Batch, level: float) -> pl.DataFrame:
    variables, columns = model.design.variables, dict(batch.columns)
    if model.weights in columns and model.weights not in variables:
        columns[model.weights] = np.where(batch[model.weights] > 0, batch[model.weights], np.nan)
    known = np.logical_and.reduce([np.ones(len(batch), np.bool_), *map(batch.present, variables)])
    found = predictions(model, columns, len(batch), level)
    return pl.DataFrame(
        pl.Series(name, values.tolist(), pl.String).scatter(np.flatnonzero(~known), None)
        if values.dtype == object
        else pl.Series(name, np.where(known, values, np.nan), nan_to_null=True)
        for name, values in found.items()
    )


def _unpredicted(model: Model, batch: Batch, frame: pl.DataFrame) -> Iterator[Finding]:
    empty, names = frame["predicted"].is_null().to_numpy(), tuple(model.design.variables)
    gaps = {name: gap for name in names if (gap := ~batch.present(name)).any()}
    lacking = np.logical_or.reduce([np.zeros(len(batch), np.bool_), *gaps.values()])
    reasons = (
        ("rows_dropped", lacking, tuple(gaps), f"for want of {words.listing(gaps, last='or')}"),
        (
            "not_estimable",
            empty & ~lacking,
            names,
            "since a term is undefined there, or the values combine in a way that the fitted rows "
            "say nothing about",
        ),
    )
    for code, rows, columns, reason in reasons:
        if count := int(rows.sum()):
            first = tuple(batch.row_numbers[rows][:5].tolist())
            message = (
                f"{words.counted(count, 'row')} {words.agree(count, 'has', 'have')} no prediction, "
                f"{reason}; see row {first[0]:,}."
            )
            yield Finding(
                code, "note" if rows is lacking else "caution", message, columns, count, first
            )


def _relayed(model: Model) -> Iterator[Finding]:
    if faults := [_RELAYED[code] for code in model.cautions if code in _RELAYED]:
        message = (
            f"The model's checks found {words.listing(faults)}, so its predictions or their "
            "intervals may be off in places."
        )
        yield Finding("model_checks", "caution", message)


def _notes(model: Model, level: float, *, weighted: bool) -> Iterator[str]:
    outcome, share = model.outcome, words.percent(level, 4)
    yield f"Model: {words.shortened(model.formula, 200)} ({model.family})."
    if outcome.levels:
        yield "The predicted label is the likeliest one."
    if model.family == "logistic":
        yield f"conf_low and conf_high are {share} limits for probability_{outcome.levels[1]}."
    elif not outcome.levels:
        yield (
            f"predicted_low and predicted_high are {share} limits for one new row, and conf_low "
            "and conf_high are those for the prediction itself."
        )
    if outcome.is_undone:
        yield f"Predictions undo {outcome.expression.text}, so they are medians and not means."
    if model.weights is not None and not weighted:
        yield f"Limits for a new row need its weight, and there is no column {model.weights}."
