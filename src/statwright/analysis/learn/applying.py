"""A saved learner applied to a new table. This needs no scikit-learn."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from statwright.analysis.learn.model import called
from statwright.analysis.learn.preparation import MOST_LEVELS, Encoder
from statwright.analysis.learn.stored import Saved
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.progress import track
from statwright.numerics.arrays import Flags, Floats, Ints
from statwright.table.predicted import Predicted, conformed, respelled
from statwright.table.table import Table

_BLOCK_ROWS = 20_000


def apply_learner(saved: Saved, table: Table) -> Predicted:
    encoders, numbers = saved.model.encoders, table.engine.collect([]).row_numbers
    names = tuple(encoder.column.name for encoder in encoders)
    raw = np.column_stack([_values(table, encoder) for encoder in encoders])
    starts = range(0, len(raw), _BLOCK_ROWS)
    blocks = (saved.model.predict(raw[at : at + _BLOCK_ROWS]) for at in starts)
    found = np.vstack(list(track(blocks, "Predicting", len(starts))))
    columns: dict[str, object] = {"predicted": found[:, 0]}
    notes = [f"Model: {saved.description}."]
    if saved.classes:
        columns = {"predicted": pl.Series(saved.classes).gather(called(found, saved.threshold))}
        columns |= {f"probability_{c}": p for c, p in zip(saved.classes, found.T, strict=True)}
        rule = "The predicted label is the likeliest one."
        if saved.threshold:
            event = words.quoted(saved.classes[1])
            rule = f"A row is called {event} when its chance is {saved.threshold:g} or more."
        notes.append(rule)
    strange = {n: _strange(saved, e, v) for n, e, v in zip(names, encoders, raw.T, strict=True)}
    frame = pl.DataFrame(columns | {"extrapolated": np.any([*strange.values()], axis=0)})
    findings = tuple(_findings(saved, raw, strange, numbers))
    return Predicted(frame, saved.target, names, findings, tuple(notes))


def _values(table: Table, encoder: Encoder) -> Floats:
    """The column as the model knew it, with -1 for a label that it did not."""
    wanted, name = encoder.column, encoder.column.name
    if not wanted.is_labelled:
        return conformed(table, name, wanted.type, wanted.unit).engine.collect([name])[name]
    table = table.as_labels(name)
    labels = table.column(name).levels
    known = {level: code for code, level in enumerate(wanted.levels)}
    places = [known.get(label, -1) for label in respelled(labels, wanted.levels)]
    if len(labels) > 1 and max(places) < 0 and len(wanted.levels) < MOST_LEVELS:
        has, had = (words.listing(map(words.quoted, each)) for each in (labels, wanted.levels))
        raise StatwrightError(f"Cannot predict: {name} has {has}, but the model learned {had}.")
    return np.append(places, np.nan)[table.engine.collect([name])[name]]


def _strange(saved: Saved, encoder: Encoder, values: Floats) -> Flags:
    """Rows with a value unlike any in training. A model with many labels has met rare ones."""
    if encoder.column.is_labelled:
        outside = (values < 0) & (len(encoder.codes) < MOST_LEVELS)
    else:
        low, high = saved.ranges[encoder.column.name]
        outside = (values < low) | (values > high)
    return outside | (np.isnan(values) & (not encoder.marks_gaps))


def _findings(
    saved: Saved, raw: Floats, strange: dict[str, Flags], numbers: Ints
) -> Iterator[Finding]:
    kinds: dict[str, dict[str, Flags]] = {"unseen_level": {}, "extrapolation": {}, "filled": {}}
    for encoder, values, (name, rows) in zip(
        saved.model.encoders, raw.T, strange.items(), strict=True
    ):
        code = "unseen_level" if encoder.column.is_labelled else "extrapolation"
        kinds[code][name], kinds["filled"][name] = rows & ~np.isnan(values), rows & np.isnan(values)
    for code, what, then in (
        ("unseen_level", "a label of {} that the model never saw", "It counts as none of them"),
        ("extrapolation", "a value of {} outside the training range", "Trust these rows less"),
        ("filled", "a gap in {}, where training had none", "It counts as the median or no label"),
    ):
        if names := tuple(name for name, rows in kinds[code].items() if rows.any()):
            at = numbers[np.any([kinds[code][name] for name in names], axis=0)]
            have = f"{words.counted(len(at), 'row')} {words.agree(len(at), 'has', 'have')}"
            which = what.format(words.listing(names, last="or"))
            message = f"{have} {which}; see row {at[0]:,}. {then}."
            yield Finding(code, "caution", message, names, len(at), tuple(at[:5].tolist()))
    if not saved.beats_baseline:
        message = "When it was tested, this model did not clearly beat a guess."
        yield Finding("no_better_than_baseline", "caution", message)
