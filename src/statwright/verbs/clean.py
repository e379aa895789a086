"""The ``clean`` verb."""

from copy import copy
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Annotated

from statwright.analysis.prepare.output import (
    check_recipe_outputs,
    unwritten,
    with_unit_columns,
    written,
)
from statwright.analysis.prepare.report import reported
from statwright.analysis.prepare.stored import paths_of
from statwright.core.arguments import verb
from statwright.core.files import path_of
from statwright.core.options import FilePath
from statwright.verbs.options import CountsIn, Destination, Input, Location, Where
from statwright.verbs.preparing import Prepared, apply_recipe
from statwright.verbs.read import read
from statwright.verbs.recipe import Recipe


class _CleaningValues(Prepared):
    n_rows_before: int
    n_columns_before: int
    n_steps: int
    n_cells_changed: int


@dataclass(frozen=True, repr=False, eq=False)
class Cleaned(_CleaningValues):
    """It also has the ``recipe`` as fitted, to save or to replay."""

    recipe: Recipe = field(kw_only=True)


@verb
def clean(
    data: Input,
    *,
    recipe: Annotated[
        Location | Recipe | None,
        FilePath(),
        "A TOML file of [[step]] entries, or a fitted recipe from `save`. In Python, also a "
        "Recipe.",
    ] = None,
    output: Annotated[
        Destination, "Write the table as .csv, .tsv, .parquet, .xlsx or .jsonl."
    ] = None,
    save: Annotated[
        Destination,
        FilePath(writes=True, ending=".json"),
        "Write the recipe with what it learned, as .json, to replay it on another table.",
    ] = None,
    draft: Annotated[
        Destination,
        FilePath(writes=True, ending=".toml"),
        "Write the audit's suggested fixes as a new .toml recipe, for you to edit.",
    ] = None,
    where: Where = None,
    counts_in: CountsIn = None,
) -> Cleaned:
    """Write the table as it was read, or as a recipe prepares it, and list what changed.

    With no recipe, every case is kept. A TOML recipe learns its means, edges and levels from this
    table, and a fitted one is replayed with those that it has. Nothing is written unless every
    step succeeds. In Python, the result's ``table`` goes to any verb. In R: ``dplyr`` and
    ``recipes``.

    Examples
    --------
    >>> import statwright as sw
    >>> heavy = sw.clean(sw.penguins(), recipe=sw.Recipe().filter("body_mass_g >= 6000"))
    >>> heavy.tables["steps"][0]["summary"], sw.describe(heavy.table).n_rows
    ('removed 340 of 344 rows', 4)
    """
    own = [path_of(recipe)] if isinstance(recipe, str | PathLike) else []
    given = recipe if isinstance(recipe, Recipe) else Recipe.load(own[0]) if own else Recipe()
    stored = read(data, where=where)
    inputs = (*stored.source.paths, *own, *given.paths, *paths_of(given.steps))
    output, save, draft = (
        None if path is None else path_of(path) for path in (output, save, draft)
    )
    check_recipe_outputs(output, save, draft, inputs, has_recipe=recipe is not None)
    table, run = apply_recipe(given.steps, given.fitted, stored, counts_in)
    result = reported(table, given.steps, run, replayed=given.fitted is not None)
    fitted, notes = Recipe(given.steps), list(result.notes)
    fitted.fitted, fitted.paths = run.fitted, inputs
    if save:
        notes.append(f"Saved the fitted recipe as {fitted.save(save)}.")
    if output:
        notes += written(run.sheets, output, inputs, with_unit_columns if recipe is None else copy)
    if draft:
        from statwright.reports.draft import write_draft

        notes.append(write_draft(table, draft))
    elif not output:
        notes.append(unwritten())
    labels = {n: label for n, label in table.source.labels.items() if not run.rewrites(n)}
    table = replace(table, source=replace(table.source, labels=labels))
    return Cleaned.from_rows(replace(result, notes=notes), table, run.sheets, inputs, recipe=fitted)
