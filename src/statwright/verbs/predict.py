"""The ``predict`` verb, and the result of any verb that fits a model for it."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Self, SupportsFloat, Unpack

from statwright.analysis.prediction.result import prediction_result
from statwright.core import words
from statwright.core.arguments import verb
from statwright.core.errors import StatwrightError, suggest
from statwright.core.files import check_destination, path_of
from statwright.core.lazy import lazy
from statwright.core.options import FilePath, LevelName
from statwright.core.result import Result, SaveOptions, noted
from statwright.core.spelling import option
from statwright.models.applying import apply_model
from statwright.models.equation import Equation
from statwright.models.model import Model
from statwright.models.storage import as_stored, load_model, save_model
from statwright.models.survival.model import at_times
from statwright.render.save import ENDINGS
from statwright.table.table import Table
from statwright.table.usage import require_settled
from statwright.verbs import survival_options as survival
from statwright.verbs.common import finished, opened_as_stored
from statwright.verbs.options import TYPED, Data, Destination, Level, Location, OptionalInput, Where
from statwright.verbs.read import read
from statwright.writers.beside import free_names, write_beside
from statwright.writers.writer import check_table_output

_MODEL_ENDING = ".model"
SavedModel = Annotated[
    Destination,
    FilePath(writes=True, ending=_MODEL_ENDING),
    "Write the model to this file, for predict.",
]


class _Counts(Result):
    n_extrapolated: int
    predicted: str


@dataclass(frozen=True, repr=False, eq=False)
class Predictions(_Counts):
    """A result that also has every row with its predictions, as a ``table`` that any verb takes."""

    make_table: Callable[[], Table] = field(kw_only=True)

    @lazy
    def table(self) -> Table:
        return self.make_table()

    def __getstate__(self) -> dict[str, Any]:
        """The table is pickled, since the parts that it is made from cannot be."""
        return {**vars(self), "table": self.table, "make_table": None}


@dataclass(frozen=True, repr=False, eq=False)
class Fitted(Result):
    """A result that carries its model. ``sources`` are the files that it was fitted on."""

    model: Model = field(kw_only=True)
    sources: Sequence[Path] = field(kw_only=True)

    @classmethod
    def kept(cls, result: Result, model: Model, path: Path | None) -> Self:
        """The result with its model, which is also written if there is a ``path``."""
        fitted = cls.of(result, model=model, sources=result.inputs)
        if path is None:
            return fitted
        save_model(model, path)
        return replace(noted(fitted, f"Saved the model as {path}."), inputs=[*result.inputs, path])

    def predict(
        self,
        data: Data,
        *,
        output: Location | None = None,
        level: float = 0.95,
        times: Sequence[float] = (),
        reasons: bool = False,
    ) -> Predictions:
        """Apply the model to new rows, as ``statwright.predict`` does."""
        return predict(self, data, output=output, level=level, times=times, reasons=reasons)

    def save(self, path: Location, **options: Unpack[SaveOptions]) -> Path:
        """Write the model if the path ends in .model, and else the result, as any result does."""
        path = path_of(path)
        if path.suffix.lower() in ENDINGS:
            return super().save(path, **options)
        if path.suffix.lower() != _MODEL_ENDING:
            raise StatwrightError(
                f"Cannot save as {path.name}: the name must end in {_MODEL_ENDING} for the model, "
                f"or in {words.listing(ENDINGS, last='or', most=len(ENDINGS))} for the result."
            )
        check_destination(path, self.sources)
        save_model(self.model, path)
        return path


def model_path(save: Location | None, table: Table) -> Path | None:
    """Where a model is to be written, checked before the work of fitting it."""
    path = None if save is None else path_of(save)
    if path is not None:
        check_destination(path, table.source.paths)
    return path


@verb
def predict(
    model: Annotated[
        str | PathLike[str] | Result,
        FilePath(),
        "A file that regress, learn or cluster saved, or in Python their result. Or an equation, "
        'such as "price = 30 + 2.5*size - 4*town[Leeds]".',
    ],
    data: OptionalInput = None,
    *,
    at: Annotated[
        Mapping[str, str | SupportsFloat | date] | None,
        LevelName(),
        TYPED,
        "In place of a table, one value for each of the model's columns.",
    ] = None,
    output: Annotated[
        Destination,
        "Write the table with its predictions, as .csv, .tsv, .parquet, .xlsx or .jsonl.",
    ] = None,
    reasons: Annotated[
        bool, "Add each row's three main reasons: the values that move its prediction most."
    ] = False,
    level: Annotated[Level, "The confidence level of a regression's intervals."] = 0.95,
    times: Annotated[survival.Times, "For a Cox model, the times at which to give survival."] = (),
    where: Where = None,
) -> Predictions:
    """Apply a fitted model or an equation to new rows, with intervals or class probabilities.

    The new rows are taken to come from the same population as the fitted ones. A row outside the
    fitted ranges is flagged. A row with a label that the model never saw gets no prediction. In
    Python, the result's ``table`` has every row with its predictions. In R: ``predict``.

    Examples
    --------
    >>> import statwright as sw
    >>> fit = sw.regress(sw.penguins(), "body_mass_g ~ flipper_length_mm")
    >>> round(sw.predict(fit, {"flipper_length_mm": [200]}).tables["predictions"][0]["predicted"])
    4156
    >>> sw.predict("price = 30 + 2.5*size", at={"size": 100}).estimate
    280.0
    """
    fitted, inputs = _model_of(model)
    needed = [one.variable.name for one in fitted.inputs if not one.optional]
    if (data is None) == (not at):
        raise StatwrightError(
            f"Give either a table of new rows, or with {option('at')} a value for "
            f"{words.listing(needed)}."
        )
    table = opened_as_stored(
        _one_row(fitted, at or {}) if data is None else data, {"where": where}, *needed
    )
    if isinstance(fitted, Equation):
        fitted = fitted.beside(table)
    if table.counts_in is not None:
        raise StatwrightError(
            f"Each row gets one prediction, so read the table without {option('counts_in')}."
        )
    require_settled(table, needed)
    path = None if output is None else path_of(output)
    if path is not None:
        check_table_output(path, [*inputs, *table.source.paths])
    found = apply_model(at_times(fitted, times), table, level, reasons=reasons)
    names = free_names(table, found.columns)
    if path is not None:
        write_beside(table, found.frames, names, path, inputs)
    result = finished(prediction_result(table, found, level, path, names[0], at), table, found.used)
    return Predictions.of(result, make_table=partial(found.beside, table, names))


def _model_of(given: Location | Result) -> tuple[Model, list[Path]]:
    """The model, and the files that it came from."""
    if isinstance(given, Fitted):
        return as_stored(given.model), list(given.inputs)
    if isinstance(given, Result):
        raise StatwrightError(
            "This result holds no model. Give one from regress, learn or cluster."
        )
    text = given if isinstance(given, str) else Path(given).as_posix()
    is_file = text.endswith(_MODEL_ENDING) or os.path.exists(os.path.expanduser(text))
    if not is_file and ("=" in text or "~" in text[1:]):
        return Equation.of(text), []
    return load_model(path_of(given)), [path_of(given)]


def _one_row(model: Model, at: Mapping[str, Any]) -> Table:
    """The values are taken as the types that the model knows, with nothing guessed."""
    variables = {one.variable.name: one.variable for one in model.inputs}
    for name in at.keys() - variables.keys():
        hint = suggest(name, variables, "model's columns")
        raise StatwrightError(f"The model does not use {words.quoted(name)}. {hint}")
    if absent := [
        i.variable.name for i in model.inputs if not (i.optional or i.variable.name in at)
    ]:
        raise StatwrightError(f"{option('at')} needs a value for {words.listing(absent)} too.")
    types = {name: variables[name].type for name in at}
    return read({name: [words.label_of(value)] for name, value in at.items()}, types=types)
