"""A stored model applied to a new table."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError, suggest
from statwright.core.findings import Finding
from statwright.models.design import Variable
from statwright.models.fitting.rows import rows_in_block, sliced
from statwright.models.predicted import Marked, Marks, Predicted, conformed, respelled
from statwright.models.regression.model import RegressionModel
from statwright.models.regression.prediction import extrapolations, outside, predictions
from statwright.numerics.arrays import Flags
from statwright.numerics.fold import Batch
from statwright.table.arrays import with_levels
from statwright.table.table import Table

_RELAYED = {
    "nonlinear": "a curve that it misses",
    "unequal_variance": "unequal variance",
    "non_normal_residuals": "residuals that are far from normal",
    "separation": "separation",
    "influential": "a few rows of great influence",
}


def apply_model(model: RegressionModel, table: Table, level: float) -> Predicted:
    names = list(model.design.variables)
    for variable in model.design.variables.values():
        table = _conformed(table, variable)
    if model.weights is not None and model.weights in table.columns:
        table = table.as_numbers(model.weights, purpose="use it as the weight")
        names.append(model.weights)
    size = rows_in_block(table.budget, len(model.design))
    found = Predicted.of(table.pieces(names), partial(_predict, model, level, names, size))
    findings = extrapolations(model, found.marks, numbered=table.n_rows > 1)
    return replace(
        found,
        outcome=model.outcome.name,
        levels=model.outcome.levels,
        used=tuple(names),
        findings=(*findings, *_unpredicted(model, found.marks), *_relayed(model)),
        notes=tuple(_notes(model, level, weighted=model.weights in names)),
    )


def _predict(
    model: RegressionModel, level: float, names: list[str], size: int, piece: Table
) -> tuple[pl.DataFrame, Marks]:
    batch = piece.collect(names)
    frame = pl.concat(_frame(model, block, level) for block in sliced(batch, size))
    flags, marks = outside(model, batch.columns, batch.row_numbers)
    gaps = {("gap", name): ~batch.present(name) for name in model.design.variables}
    lacking = np.logical_or.reduce([np.zeros(len(batch), np.bool_), *gaps.values()])
    undefined = frame["predicted"].is_null().to_numpy() & ~lacking
    reasons = dict[tuple[str, ...], Flags](gaps.items())
    reasons |= {("rows_dropped",): lacking, ("not_estimable",): undefined}
    marks = {**marks, **{key: Marked.of(rows, batch.row_numbers) for key, rows in reasons.items()}}
    return frame.with_columns(extrapolated=pl.Series(flags)), marks


def _conformed(table: Table, variable: Variable) -> Table:
    """The table with this column as the model knew it."""
    name = variable.name
    if variable.levels:
        table = _respelled(table.as_labels(name), variable)
        labels, known = table.column(name).levels, set(variable.levels)
        seen = [] if known.issuperset(labels) else table.tally(name).values.astype(int).tolist()
        if unseen := [labels[code] for code in seen if labels[code] not in known]:
            row = _first_row(table, name, labels.index(unseen[0]))
            raise StatwrightError(
                f"Cannot predict: {name} has {words.listing(map(words.quoted, unseen))} (see row "
                f"{row:,}), which the model was not fitted on. "
                + suggest(unseen[0], variable.levels, "model's levels")
            )
        return with_levels(table, name, variable.levels)
    return conformed(table, name, variable.type, variable.unit)


def _first_row(table: Table, name: str, code: int) -> int:
    batches = table.pieces([name]).map(lambda piece: piece.collect([name]))
    marked = batches.map(lambda batch: Marked.of(batch[name] == code, batch.row_numbers))
    return marked.reduce(Marked.merge).rows[0]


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


def _frame(model: RegressionModel, batch: Batch, level: float) -> pl.DataFrame:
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


def _unpredicted(model: RegressionModel, marks: Marks) -> Iterator[Finding]:
    names = tuple(model.design.variables)
    gaps = tuple(name for name in names if marks["gap", name].count)
    reasons = (
        ("rows_dropped", gaps, f"for want of {words.listing(gaps, last='or')}"),
        (
            "not_estimable",
            names,
            "since a term is undefined there, or the values combine in a way that the fitted rows "
            "say nothing about",
        ),
    )
    for code, columns, reason in reasons:
        count, first = marks[code,].count, marks[code,].rows
        if count:
            message = (
                f"{words.counted(count, 'row')} {words.agree(count, 'has', 'have')} no prediction, "
                f"{reason}; see row {first[0]:,}."
            )
            yield Finding(
                code,
                "note" if code == "rows_dropped" else "caution",
                message,
                columns,
                count,
                first,
            )


def _relayed(model: RegressionModel) -> Iterator[Finding]:
    if faults := [_RELAYED[code] for code in model.cautions if code in _RELAYED]:
        message = (
            f"The model's checks found {words.listing(faults)}, so its predictions or their "
            "intervals may be off in places."
        )
        yield Finding("model_checks", "caution", message)


def _notes(model: RegressionModel, level: float, *, weighted: bool) -> Iterator[str]:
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
