"""The ``clean`` verb."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated

from statwright.analysis.prepare.report import reported
from statwright.analysis.prepare.step import require
from statwright.core import words
from statwright.core.arguments import verb
from statwright.core.files import check_destination, write_atomically
from statwright.core.options import FilePath
from statwright.verbs.options import CountsIn, Destination, Input
from statwright.verbs.preparing import Prepared, paths_of, prepared, ran, with_unit_columns, written
from statwright.verbs.read import read
from statwright.verbs.recipe import Recipe
from statwright.writers.writer import check_table_output


@dataclass(frozen=True, repr=False, eq=False)
class Cleaned(Prepared):
    """It also has the ``recipe`` as fitted, to save or to replay."""

    recipe: Recipe = field(kw_only=True)


@verb
def clean(
    data: Input,
    *,
    recipe: Annotated[
        str | Path | Recipe | None,
        FilePath(),
        "A TOML file of [[step]] entries, or a fitted recipe from --save. In Python, also a "
        "Recipe.",
    ] = None,
    output: Annotated[
        Destination, "Write the table as .csv, .tsv, .parquet, .xlsx or .jsonl."
    ] = None,
    save: Annotated[
        Destination,
        "Write the recipe with what it learned, as .json, to replay it on another table.",
    ] = None,
    draft: Annotated[
        Destination, "Write the audit's suggested fixes as a new .toml recipe, for you to edit."
    ] = None,
    counts_in: CountsIn = None,
) -> Cleaned:
    """Write the table as it was read, or as a recipe prepares it, and list what changed.

    With no recipe, no case is dropped. A TOML recipe learns its means, edges and levels from this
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
    own = [Path(recipe).expanduser()] if isinstance(recipe, str | Path) else []
    given = recipe if isinstance(recipe, Recipe) else Recipe.load(own[0]) if own else Recipe()
    stored = read(data)
    inputs = [*stored.source.paths, *own, *given.paths, *paths_of(given.steps)]
    out, saved, drafted = (
        None if p is None else Path(p).expanduser() for p in (output, save, draft)
    )
    require(recipe is not None or saved is None, "--save needs a --recipe to fit.")
    require(recipe is None or drafted is None, "--draft makes a first recipe. Leave out --recipe.")
    _check(out, saved, drafted, inputs)
    table, start, run, fit = ran(given.steps, given.fitted, stored, counts_in)
    result = reported(table.name, start, given.steps, run, replayed=given.fitted is not None)
    fitted = Recipe(given.steps)
    fitted.fitted, fitted.paths = fit, tuple(inputs)
    notes = list(result.notes)
    if saved:
        notes.append(f"Saved the fitted recipe as {fitted.save(saved)}.")
    if out:
        notes += written(run.sheets, out, inputs, with_unit_columns if recipe is None else None)
    if drafted:
        from statwright.reports.draft import draft_of

        text, n_active, n_offered = draft_of(table)
        write_atomically(drafted, text.encode())
        steps = f"{words.counted(n_active, 'step')}, and {n_offered:,} more commented out"
        notes.append(f"Wrote {drafted}, with {steps}. Edit it, and run it with --recipe.")
    notes += ["No table was written; -o names a file for it."] * (not out and not drafted)
    return Cleaned(
        **prepared(replace(result, notes=notes), table, run.sheets, inputs), recipe=fitted
    )


def _check(out: Path | None, saved: Path | None, drafted: Path | None, inputs: list[Path]) -> None:
    if out:
        check_table_output(out, inputs)
    for flag, path, ending in (("--save", saved, ".json"), ("--draft", drafted, ".toml")):
        if path:
            check_destination(path, inputs)
            require(path.suffix.lower() == ending, f"The name for {flag} must end in {ending}.")
    taken = drafted is not None and drafted.exists()
    require(not taken, f"{drafted} exists, and may hold your edits. Give another name.")
