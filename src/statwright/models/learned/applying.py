"""A saved learner applied to a new table. This needs no scikit-learn."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.progress import track
from statwright.models.learned.model import called
from statwright.models.learned.preparation import MOST_LEVELS, FeatureEncoder
from statwright.models.learned.stored import Saved
from statwright.models.predicted import Marked, Marks, Predicted, conformed, respelled
from statwright.numerics.arrays import Flags, Floats
from statwright.table.table import Table

# A forest makes about this many numbers for each row that it predicts.
_BLOCK_ROWS, _CELLS_A_ROW = 20_000, 1_000
_REASONS = {
    "unseen_level": ("a label of {} that the model never saw", "It counts as none of them"),
    "extrapolation": ("a value of {} outside the training range", "Trust these rows less"),
    "filled": ("a gap in {}, where training had none", "It counts as the median or no label"),
}


def apply_learner(saved: Saved, table: Table) -> Predicted:
    names, places = tuple(encoder.column.name for encoder in saved.model.encoders), []
    for encoder in saved.model.encoders:
        table, own = _conformed(table, encoder)
        places.append(own)
    size = min(_BLOCK_ROWS, max(table.budget.cells // _CELLS_A_ROW, 256))
    found = Predicted.of(table.pieces(names), partial(_predict, saved, names, places, size))
    notes = [f"Model: {saved.description}."]
    if saved.threshold and saved.classes:
        event = words.quoted(saved.classes[1])
        notes.append(f"A row is called {event} when its chance is {saved.threshold:g} or more.")
    elif saved.classes:
        notes.append("The predicted label is the likeliest one.")
    return replace(
        found,
        outcome=saved.target,
        levels=tuple(saved.classes),
        used=names,
        findings=tuple(_findings(saved, names, found.marks)),
        notes=tuple(notes),
    )


def _predict(
    saved: Saved, names: Sequence[str], places: Sequence[Floats | None], size: int, piece: Table
) -> tuple[pl.DataFrame, Marks]:
    batch = piece.collect(names)
    both = zip(names, places, strict=True)
    raw = np.column_stack([batch[name] if own is None else own[batch[name]] for name, own in both])
    starts = range(0, len(raw), size)
    blocks = (saved.model.predict(raw[at : at + size]) for at in starts)
    found = np.vstack([np.empty((0, saved.model.size)), *track(blocks, "Predicting", len(starts))])
    columns: dict[str, object] = {"predicted": found[:, 0]}
    if saved.classes:
        columns = {"predicted": pl.Series(saved.classes).gather(called(found, saved.threshold))}
        columns |= {f"probability_{c}": p for c, p in zip(saved.classes, found.T, strict=True)}
    flags = dict[tuple[str, ...], Flags]({(code,): np.zeros(len(raw), bool) for code in _REASONS})
    for name, encoder, values in zip(names, saved.model.encoders, raw.T, strict=True):
        strange, gaps = _strange(saved, encoder, values), np.isnan(values)
        unknown = "unseen_level" if encoder.column.is_labelled else "extrapolation"
        for code, rows in ((unknown, strange & ~gaps), ("filled", strange & gaps)):
            flags[code, name] = rows
            flags[code,] |= rows
    frame = pl.DataFrame(columns | {"extrapolated": np.any([flags[c,] for c in _REASONS], axis=0)})
    return frame, {key: Marked.of(rows, batch.row_numbers) for key, rows in flags.items()}


def _conformed(table: Table, encoder: FeatureEncoder) -> tuple[Table, Floats | None]:
    """The column as the model knew it; and for labels the model's code of each, or else -1."""
    wanted, name = encoder.column, encoder.column.name
    if not wanted.is_labelled:
        return conformed(table, name, wanted.type, wanted.unit), None
    table = table.as_labels(name)
    labels = table.column(name).levels
    known = {level: code for code, level in enumerate(wanted.levels)}
    places = [known.get(label, -1) for label in respelled(labels, wanted.levels)]
    if len(labels) > 1 and max(places) < 0 and len(wanted.levels) < MOST_LEVELS:
        has, had = (words.listing(map(words.quoted, each)) for each in (labels, wanted.levels))
        raise StatwrightError(f"Cannot predict: {name} has {has}, but the model learned {had}.")
    return table, np.append(places, np.nan)


def _strange(saved: Saved, encoder: FeatureEncoder, values: Floats) -> Flags:
    """Rows with a value unlike any in training. A model with many labels has met rare ones."""
    if encoder.column.is_labelled:
        outside = (values < 0) & (len(encoder.codes) < MOST_LEVELS)
    else:
        low, high = saved.ranges[encoder.column.name]
        outside = (values < low) | (values > high)
    return outside | (np.isnan(values) & (not encoder.marks_gaps))


def _findings(saved: Saved, features: Sequence[str], marks: Marks) -> Iterator[Finding]:
    for code, (what, then) in _REASONS.items():
        if names := tuple(n for n in features if (code, n) in marks and marks[code, n].count):
            count, rows = marks[code,].count, marks[code,].rows
            have = f"{words.counted(count, 'row')} {words.agree(count, 'has', 'have')}"
            which = what.format(words.listing(names, last="or"))
            message = f"{have} {which}; see row {rows[0]:,}. {then}."
            yield Finding(code, "caution", message, names, count, rows)
    if not saved.beats_baseline:
        message = "When it was tested, this model did not clearly beat a guess."
        yield Finding("no_better_than_baseline", "caution", message)
