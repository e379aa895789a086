"""``Recipe``: the steps of ``clean`` as a chain of methods, and as a scikit-learn transformer."""

import inspect
import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self

import numpy as np

from statwright.analysis.prepare import steps as kinds
from statwright.analysis.prepare import stored
from statwright.analysis.prepare.output import frame_of, pandas_frame_of
from statwright.analysis.prepare.passes import blaming
from statwright.analysis.prepare.plan import FittedSteps, RecipeRun
from statwright.analysis.prepare.step import Step, require
from statwright.core.errors import StatwrightError, suggest
from statwright.core.files import check_destination, path_of, write_atomically
from statwright.verbs.options import Data
from statwright.verbs.preparing import apply_recipe
from statwright.verbs.read import read

P = ParamSpec("P")


def _chained(kind: Callable[P, Step[Any]]) -> "Callable[Concatenate[Recipe, P], Recipe]":
    """The method that adds this kind of step, with the step's own signature and docstring."""

    def method(self: "Recipe", /, *arguments: P.args, **options: P.kwargs) -> "Recipe":
        with blaming(len(self.steps) + 1, do):
            return Recipe((*self.steps, kind(*arguments, **options)))

    do: str = kind.do  # type: ignore[attr-defined]
    own = inspect.signature(kind).parameters.values()
    first = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    method.__signature__ = inspect.Signature([first, *own])  # type: ignore[attr-defined]
    method.__name__, method.__qualname__, method.__doc__ = do, f"Recipe.{do}", kind.__doc__
    return method


class Recipe:
    """Steps that prepare a table. Each method gives a new, unfitted recipe with one more step.

    ``statwright.clean`` runs a recipe and reports what it changed. Once fitted, a recipe is
    replayed with what it learned, and learns nothing from later tables. In R: ``recipes``.

    Examples
    --------
    >>> import statwright as sw
    >>> recipe = sw.Recipe().impute("x", method="median").scale("x", method="minmax")
    >>> recipe.fit({"x": [10, 20, 50]}).transform({"x": [30, None]})["x"].to_list()
    [0.5, 0.25]
    """

    def __init__(self, steps: Iterable[Step[Any]] = ()) -> None:
        self.steps = tuple(steps)
        self.fitted: FittedSteps | None = None
        self.paths: tuple[Path, ...] = ()
        self._names: list[str] = []
        self._container: str | None = None

    select = _chained(kinds.columns.Select)
    drop = _chained(kinds.columns.Drop)
    rename = _chained(kinds.columns.Rename)
    derive = _chained(kinds.columns.Derive)
    convert = _chained(kinds.columns.Convert)
    filter = _chained(kinds.rows.Filter)
    sort = _chained(kinds.rows.Sort)
    deduplicate = _chained(kinds.rows.Deduplicate)
    stack = _chained(kinds.combine.Stack)
    join = _chained(kinds.join.Join)
    pivot = _chained(kinds.reshape.Pivot)
    unpivot = _chained(kinds.reshape.Unpivot)
    aggregate = _chained(kinds.reshape.Aggregate)
    subtotals = _chained(kinds.reshape.Subtotals)
    trim = _chained(kinds.text.Trim)
    case = _chained(kinds.text.Case)
    strip = _chained(kinds.text.Strip)
    ascii = _chained(kinds.text.Ascii)
    mojibake = _chained(kinds.text.Mojibake)
    split = _chained(kinds.text.Split)
    extract = _chained(kinds.text.Extract)
    recode = _chained(kinds.labels.Recode)
    group_levels = _chained(kinds.labels.GroupLevels)
    order_levels = _chained(kinds.labels.OrderLevels)
    reverse = _chained(kinds.labels.Reverse)
    correct = _chained(kinds.labels.Correct)
    mark_missing = _chained(kinds.labels.MarkMissing)
    drop_missing = _chained(kinds.gaps.DropMissing)
    flag_missing = _chained(kinds.gaps.FlagMissing)
    impute = _chained(kinds.impute.Impute)
    outliers = _chained(kinds.noise.Outliers)
    smooth = _chained(kinds.noise.Smooth)
    round = _chained(kinds.scale.Round)
    transform_values = _chained(kinds.scale.Transform)
    scale = _chained(kinds.scale.Scale)
    bin = _chained(kinds.bins.Bin)
    encode = _chained(kinds.encode.Encode)
    embed = _chained(kinds.embed.Embed)
    interact = _chained(kinds.features.Interact)
    row_statistic = _chained(kinds.features.RowStatistic)
    distance = _chained(kinds.features.Distance)
    reduce = _chained(kinds.summaries.Reduce)
    cluster = _chained(kinds.summaries.Cluster)
    date_parts = _chained(kinds.dates.DateParts)
    epoch = _chained(kinds.dates.Epoch)
    date_difference = _chained(kinds.dates.DateDifference)
    holiday = _chained(kinds.dates.Holiday)
    period = _chained(kinds.dates.Period)
    lag = _chained(kinds.series.Lag)
    difference = _chained(kinds.series.Difference)
    rolling = _chained(kinds.series.Rolling)
    running = _chained(kinds.series.Running)
    share = _chained(kinds.series.Share)

    def __repr__(self) -> str:
        names = ", ".join(step.do for step in self.steps) or "no steps"
        return f"<Recipe{', fitted' if self.fitted else ''}: {names}>"

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Open a TOML recipe, or a fitted one."""
        steps, fit = stored.load(path_of(path))
        recipe = cls(steps)
        recipe.fitted = fit
        return recipe

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the steps as .toml, or with what they learned as .json."""
        target = path_of(path)
        check_destination(target, [*self.paths, *stored.paths_of(self.steps)])
        if (ending := target.suffix.lower()) == ".toml":
            content = stored.as_toml(self.steps, target)
        else:
            require(ending == ".json", f"Cannot write {target}: a recipe ends in .toml or .json.")
            content = stored.as_json(self.steps, self._fit(), target)
        write_atomically(target, content.encode())
        return target

    def _fit(self) -> FittedSteps:
        if self.fitted is None:
            raise StatwrightError("This recipe has not been fitted. Call fit on a table first.")
        return self.fitted

    def fit(self, data: Data, y: object = None) -> Self:
        """Learn from this table, in place of anything learned before."""
        self._run(data, None, y)
        return self

    def transform(self, data: Data) -> Any:
        """Replay the fitted steps. A pandas frame gives a pandas frame, and all else Polars."""
        return self._output(data, self._run(data, self._fit(), None))

    def fit_transform(self, data: Data, y: object = None) -> Any:
        """Fit, and give the rows that the fitting made."""
        return self._output(data, self._run(data, None, y))

    def _run(self, data: Any, fit: FittedSteps | None, y: object) -> RecipeRun:
        for number, step in enumerate(self.steps if y is not None else (), 1):
            with blaming(number, step.do):
                why = "it may drop, add or move rows, which would part them from y."
                require(not step.moves_rows, f"{why} Run it first, with clean.")
        if isinstance(data, np.ndarray) and data.ndim == 2:
            data = {f"x{place}": values for place, values in enumerate(data.T)}
        elif hasattr(data, "iloc"):
            data = data.reset_index(drop=True)
        # Rows that come one fold at a time must not be taken for a table of counts.
        table = read(data)
        numbers = {n: replace(table.column(n), declared=True) for n in table.names("number")}
        table = replace(table, columns={**table.columns, **numbers})
        table, run = apply_recipe(self.steps, fit, table, None)
        self.fitted, self._names = run.fitted, list(run.sheets.columns)
        self.paths = self.paths if fit else table.source.paths
        for finding in (*table.findings, *run.findings):
            if finding.severity != "note" and finding.code != "single_imputation":
                warnings.warn(finding.message, stacklevel=3)
        return run

    def _output(self, data: Any, run: RecipeRun) -> Any:
        sheet, indexed = run.sheets.gathered(), hasattr(data, "iloc")
        if (self._container or ("pandas" if indexed else "polars")) == "polars":
            return frame_of(sheet)
        result = pandas_frame_of(sheet)
        if indexed and not any(change.n_added for change in run.changes):
            result.index = data.index[sheet.rows - 1]
        return result

    def get_feature_names_out(self, input_features: object = None) -> Any:
        """The columns that the last run made."""
        require(bool(self._names), "This recipe has not been run, so its columns are not known.")
        return np.array(self._names, dtype=object)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The steps, and each one's options under names such as ``step1__method``."""
        each = enumerate(self.steps if deep else (), 1)
        options = {f"step{i}__{k}": v for i, step in each for k, v in step.options.items()}
        return {"steps": self.steps, **options}

    def set_params(self, **params: Any) -> Self:
        """Change what ``get_params`` lists, as a search over a grid does."""
        self.steps, self.fitted = tuple(params.pop("steps", self.steps)), None
        options = [step.options for step in self.steps]
        for name, value in params.items():
            known = self.get_params()
            require(
                name in known, f"There is no parameter {name}. {suggest(name, known, 'parameters')}"
            )
            step, _, option = name.partition("__")
            options[int(step.removeprefix("step")) - 1][option] = value
        self.steps = tuple(type(s)(**given) for s, given in zip(self.steps, options, strict=True))
        return self

    def set_output(self, *, transform: str | None = None) -> Self:
        """Have ``transform`` give "pandas" or "polars", whatever it is given."""
        if transform is not None:
            self._container = None if transform == "default" else transform
        return self

    def __sklearn_clone__(self) -> Self:
        return type(self)(self.steps).set_output(transform=self._container)

    def __sklearn_is_fitted__(self) -> bool:
        return self.fitted is not None

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        taken = InputTags(allow_nan=True, string=True, categorical=True)
        return Tags(None, TargetTags(False), TransformerTags(), input_tags=taken)
