"""The ``predict`` verb."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Annotated

from statwright.core import words
from statwright.core.arguments import verb
from statwright.core.blocks import Block, Grid, Text
from statwright.core.errors import StatwrightError, require_level
from statwright.core.findings import Finding
from statwright.core.lazy import lazy
from statwright.core.options import FilePath
from statwright.core.result import Result
from statwright.methods.features import require_settled
from statwright.models.learned import stored as learners
from statwright.models.learned.applying import apply_learner
from statwright.models.predicted import Predicted
from statwright.models.regression import stored
from statwright.models.regression.applying import apply_model
from statwright.models.storage import FAULTS, Fitted, damaged, load_model
from statwright.table.table import Table
from statwright.verbs.common import finished, opened_as_stored
from statwright.verbs.options import Destination, Input, Level
from statwright.writers.beside import free_names
from statwright.writers.row_output import MOST_IN_RESULT, first_records, write_added
from statwright.writers.writer import check_table_output

_SHOWN, _MOST_IN_RESULT, _BYTES_A_VALUE = 10, 1_000_000, 100


@dataclass(frozen=True, repr=False, eq=False)
class Predictions(Result):
    """A result that also has every row with its predictions, as a ``table`` that any verb takes."""

    make_table: Callable[[], Table] = field(kw_only=True)

    @lazy
    def table(self) -> Table:
        return self.make_table()


@verb
def predict(
    model: Annotated[
        str | PathLike[str] | Result,
        FilePath(),
        "A file from regress --save or learn --save. In Python, also the result of either.",
    ],
    data: Input,
    *,
    output: Annotated[
        Destination,
        "Write the table with its predictions, as .csv, .tsv, .parquet, .xlsx or .jsonl.",
    ] = None,
    level: Annotated[Level, "The confidence level of a regression's intervals."] = 0.95,
) -> Predictions:
    """Apply a fitted model to new rows, with intervals or class probabilities.

    The new rows are taken to come from the same population as the fitted ones. A row outside the
    fitted ranges is flagged. A level that the model never saw is refused by a regression, and
    flagged by a learner. In Python, the result's ``table`` has every row with its predictions. In
    R: ``predict``.

    Examples
    --------
    >>> import statwright as sw
    >>> fit = sw.regress(sw.penguins(), "body_mass_g ~ flipper_length_mm")
    >>> round(sw.predict(fit, {"flipper_length_mm": [200]}).tables["predictions"][0]["predicted"])
    4156
    """
    require_level(level)
    if not isinstance(model, str | PathLike | Result):
        raise StatwrightError("Give the model first: a result of regress or learn, or its file.")
    inputs = list(model.inputs) if isinstance(model, Result) else [Path(model).expanduser()]
    needed, apply = _model(model, level)
    table = opened_as_stored(data, None, *needed)
    if table.counts_in is not None:
        raise StatwrightError("Each row gets one prediction, so read the table without counts_in.")
    require_settled(table, needed)
    path = None if output is None else Path(output).expanduser()
    if path is not None:
        check_table_output(path, [*inputs, *table.source.paths])
    found = apply(table)
    names = free_names(table, found.columns)
    if path is not None:
        write_added(table, found.frames, names, path, inputs)
    result = finished(_result(table, found, path, names[0]), table, found.used)
    return Predictions(**vars(result), make_table=partial(found.beside, table, names))


def _model(
    given: str | PathLike[str] | Result, level: float
) -> tuple[list[str], Callable[[Table], Predicted]]:
    """The columns that the model needs, and the function that applies it."""
    if isinstance(given, Fitted):
        kind, document = given.kind, given.model
    elif isinstance(given, Result):
        raise StatwrightError("This result holds no model. Give one from regress or learn.")
    else:
        kind, document = load_model(Path(given).expanduser())
    if kind not in (stored.KIND, learners.KIND):
        raise StatwrightError(
            f"{given} holds a model of the kind {words.quoted(kind)}, which this version cannot "
            "apply. Upgrade Statwright to open it."
        )
    try:
        if kind == learners.KIND:
            saved = learners.from_document(document)
            return [e.column.name for e in saved.model.encoders], partial(apply_learner, saved)
        fitted = stored.from_document(document)
        return list(fitted.design.variables), partial(apply_model, fitted, level=level)
    except FAULTS as error:
        raise damaged(given, error) from error


def _result(table: Table, found: Predicted, path: Path | None, column: str) -> Result:
    """With a file to hold every row, the result holds only the first few."""
    n, total = found.n, table.n_rows
    room = table.budget.room // (_BYTES_A_VALUE * (len(found.columns) + 1))
    most = min(max(room, MOST_IN_RESULT), _MOST_IN_RESULT)
    rows = first_records(table, found.frames, _SHOWN if path or total > most else total)
    findings = list(found.findings)
    if not path and total > most:
        message = (
            f"The result lists only the first {_SHOWN} of {total:,} rows, since it holds up to "
            f"{most:,}. Name a file with -o for them all, or in Python use the result's table."
        )
        findings.append(Finding("rows_not_listed", "caution", message))
    share = words.counted(n, "row") if n == total else f"{n:,} of {total:,} rows"
    written = f", and wrote {path}" if path else ""
    body: list[Block] = [Grid.of(rows[:_SHOWN])]
    if total > _SHOWN:
        where = f"in {path}" if path else f"which -o{' or --json' * (total <= most)} gives"
        body.append(Text(f"… and {words.counted(total - _SHOWN, 'more row')}, {where}.", "muted"))
    notes = list(found.notes)
    if path and column != "predicted":
        notes.append(
            f"The table has columns of these names, so the new ones are {column} and so on."
        )
    return Result(
        method="predict",
        title=f"Predictions for {table.name}",
        conclusion=f"Predicted {found.outcome} for {share} of {table.name}{written}.",
        values={"n": n, "n_dropped": total - n, "n_extrapolated": found.n_extrapolated},
        tables={"predictions": rows},
        findings=findings,
        notes=notes,
        body=body,
    )
