"""A step's SQL expression, worked out on a sheet."""

from collections import Counter
from functools import partial
from typing import Literal

import numpy as np
import polars as pl

from statwright.analysis.prepare.sheet import BATCH, NoColumn, Sheet
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.progress import in_threads
from statwright.engine.attempts import Refusal
from statwright.table.expressions import Evaluated, SqlExpression

Undefined = Literal["refuse", "missing"]


def evaluated(sheet: Sheet, text: str, undefined: Undefined) -> tuple[Sheet, pl.Series]:
    """The sheet with any finding, and the expression's value in each row."""
    try:
        expression = SqlExpression.parse(text, sheet.columns)
    except StatwrightError as error:
        raise NoColumn(str(error)) from error
    used = {name: sheet[name] for name in expression.columns}
    frame = pl.DataFrame(used or {"": sheet.rows})

    def batch(start: int) -> Evaluated:
        return expression.evaluate(frame.slice(start, BATCH))

    parts = in_threads(batch, range(0, max(len(sheet), 1), BATCH), "Calculating")
    wrong = np.concatenate([part.undefined for part in parts])
    why = "has no finite value, as after a division by zero or an overflow"
    if undefined == "refuse" and wrong.any():
        say = partial(_undefined, f"{words.quoted(text)} {why}", int(sheet.rows[wrong.argmax()]))
        raise Refusal.of(text, say, Counter({text: int(wrong.sum())}))
    message = f"{words.quoted(text)} {why}, and counts as missing."
    values = pl.concat([part.values for part in parts], rechunk=True)
    return sheet.noting(Finding("undefined", "caution", message, tuple(used)), wrong), values


def _undefined(fault: str, row: int, count: int) -> str:
    return (
        f"{fault}, in {words.counted(count, 'row')}; the first is row {row:,}. Guard it with "
        'CASE, or set undefined = "missing".'
    )
