"""The ``sample`` verb."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace as with_fields
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from statwright.analysis.prepare.request import Kind, SampleRequest
from statwright.analysis.prepare.sampling import drawn
from statwright.analysis.prepare.sampling_text import sample_result
from statwright.analysis.prepare.shapes import conformed, hints_of
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.step import require
from statwright.core import words
from statwright.core.arguments import verb
from statwright.core.options import ColumnName
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.verbs.options import Columns, CountsIn, Destination, Input, Seed
from statwright.verbs.preparing import Prepared, opened_whole, prepared, with_unit_columns, written
from statwright.verbs.read import read
from statwright.writers.writer import check_table_output

_MOST_DRAWN = 10**12
# Each design: the option that asks for it, those that it may also take, and those of which it
# needs just one.
_DESIGNS: dict[Kind, tuple[str, tuple[str, ...], tuple[str, ...]]] = {
    "assignment": ("arms", ("ratio", "blocks", "cluster", "name"), ()),
    "split": ("test", ("strata", "cluster", "name", "test_output"), ()),
    "undersample": ("undersample", (), ()),
    "oversample": ("oversample", (), ()),
    "cluster": ("cluster", ("strata", "per_cluster"), ("clusters",)),
    "systematic": ("systematic", (), ("n", "fraction")),
    "stratified": ("strata", ("allocation", "replace"), ("n", "fraction", "per_stratum")),
    "simple": ("", ("replace",), ("n", "fraction")),
}


@verb
def sample(
    data: Input,
    *,
    n: Annotated[int | None, "How many rows to draw."] = None,
    fraction: Annotated[float | None, "The share of the rows to draw."] = None,
    replace: Annotated[bool, "Draw with replacement."] = False,
    systematic: Annotated[bool, "Take evenly spaced rows from a random start."] = False,
    strata: Annotated[Columns, "Draw, or split, within each combination of these columns."] = (),
    per_stratum: Annotated[int | None, "How many rows to draw from each stratum."] = None,
    allocation: Annotated[
        Literal["proportional", "equal"] | None,
        "How the rows are shared among the strata. By default, in proportion to their sizes.",
    ] = None,
    cluster: Annotated[
        Columns,
        "Draw whole clusters of this column, or of several in turn, the outermost first. In a "
        "split or an assignment, keep each cluster together.",
    ] = (),
    clusters: Annotated[
        Sequence[int],
        "How many clusters to draw at each stage, within each stratum or earlier cluster.",
    ] = (),
    per_cluster: Annotated[
        int | None, "Draw this many rows from each cluster, in place of all."
    ] = None,
    undersample: Annotated[
        str | None, ColumnName(), "Cut each class of this column down to the size of the smallest."
    ] = None,
    oversample: Annotated[
        str | None,
        ColumnName(),
        "Repeat rows until each class of this column is as large as the largest.",
    ] = None,
    test: Annotated[
        float | None, "Mark this share of the rows as test, and the rest as train."
    ] = None,
    arms: Annotated[
        Sequence[str], "Assign each row to one of these, such as control,treatment."
    ] = (),
    ratio: Annotated[
        Sequence[int], "The arms' relative sizes, such as 1,2. By default equal."
    ] = (),
    blocks: Annotated[Columns, "Balance the arms within each combination of these columns."] = (),
    name: Annotated[
        str | None, "The new column of a split or an assignment. By default split or arm."
    ] = None,
    seed: Annotated[
        Seed, "The seed of the draw. For a real trial choose your own, and keep it from recruiters."
    ] = DEFAULT_SEED,
    output: Annotated[
        Destination, "Write the rows as .csv, .tsv, .parquet, .xlsx or .jsonl."
    ] = None,
    test_output: Annotated[
        Destination, "Write the test rows here, and only the training rows to the output."
    ] = None,
    counts_in: CountsIn = None,
) -> Prepared:
    """Draw a random sample, balance classes, split for testing, or assign treatment arms.

    The table is taken for the whole population. A sample gets columns that hold its design, from
    which describe estimates the population's means and shares. In Python, the result's ``table``
    goes to any verb. In R: ``sampling::mstage`` and ``randomizr::block_ra``.

    Examples
    --------
    >>> import statwright as sw
    >>> drawn = sw.sample(sw.penguins(), strata="species", per_stratum=10)
    >>> [round(group["weight"], 1) for group in drawn.tables["groups"]]
    [15.2, 6.8, 12.4]
    """
    options = {k: v for k, v in locals().items() if k not in ("data", "output", "counts_in")}
    request = _request({k: conformed(v, hints_of(sample)[k], _flag(k)) for k, v in options.items()})
    stored = read(data)
    named = [*request.strata, *request.cluster]
    table, whole = opened_whole(stored, counts_in, named)
    for column in named:
        table.column(column)
    paths = [Path(path).expanduser() for path in (output, test_output) if path is not None]
    for path in paths:
        check_table_output(path, stored.source.paths)
    apart = output is not None and len({path.resolve() for path in paths}) == 2
    require(test_output is None or apart, "--test-output needs -o with another name.")
    whole = whole.cases()
    found = drawn(whole, request)
    result, files = sample_result(table.name, whole, found, request), stored.source.paths
    shapes: list[Callable[[Sheet], Sheet]] = [with_unit_columns]
    if apart:
        shapes = [partial(_part, request.name, own) for own in ("train", "test")]
    notes = [
        note
        for shaped, path in zip(shapes, paths, strict=False)
        for note in written(found.sheets, path, files, shaped)
    ]
    notes = [
        *result.notes,
        *dict.fromkeys(notes or ["No table was written; -o names a file for it."]),
    ]
    return Prepared(
        **prepared(with_fields(result, notes=notes), table, found.sheets, stored.source.paths)
    )


def _part(name: str, label: str, sheet: Sheet) -> Sheet:
    return with_unit_columns(sheet.without([name]).keep((sheet[name] == label).to_numpy()))


def _flag(name: str) -> str:
    return "-n" if name == "n" else "--" + name.replace("_", "-")


def _kind(given: Mapping[str, Any]) -> Kind:
    """The design that the options ask for. None of them may be left without an effect."""
    kind = next(kind for kind, (key, _, _) in _DESIGNS.items() if key in given or not key)
    key, optional, sizes = _DESIGNS[kind]
    design = _flag(key) if key else "a simple sample"
    for name in given:
        require(name in (key, *optional, *sizes), f"{_flag(name)} does not go with {design}.")
    offered = ("just one of " if len(sizes) > 1 else "") + words.listing(map(_flag, sizes))
    require(not sizes or len(given.keys() & sizes) == 1, f"For {design}, give {offered}.")
    return kind


def _request(options: dict[str, Any]) -> SampleRequest:
    seed = options.pop("seed")
    given = {k: v for k, v in options.items() if v is not None and v is not False and v != ()}
    kind = _kind(given)
    require(seed >= 0, "--seed must be 0 or more.")
    for name in given.keys() & {"n", "per_stratum", "clusters", "per_cluster", "ratio"}:
        counts = given[name] if isinstance(given[name], tuple) else [given[name]]
        most = 1000 if name == "ratio" else _MOST_DRAWN
        require(all(0 < one <= most for one in counts), f"{_flag(name)} runs from 1 to {most:,}.")
    for name in given.keys() & {"fraction", "test"}:
        require(0 < given[name] <= 1, f"{_flag(name)} is a share from 0 to 1, such as 0.2.")
    arms, cluster = options["arms"], options["cluster"]
    require(
        not arms or len(set(arms)) == len(arms) > 1, "--arms needs two or more different names."
    )
    require(len(options["ratio"]) in (0, len(arms)), "--ratio needs a number for each arm.")
    if kind == "cluster":
        require(
            len(options["clusters"]) == len(cluster), "--clusters needs a number for each stage."
        )
        kind = "multistage" if len(cluster) > 1 or "per_cluster" in given else kind
    classes = [given[kind]] if kind in ("undersample", "oversample") else []
    return SampleRequest(
        kind=kind,
        strata=[*options["strata"], *options["blocks"], *classes],
        per_group=options["per_stratum"] or options["per_cluster"],
        equal=options["allocation"] == "equal",
        name=options["name"] or ("arm" if arms else "split"),
        seed=seed,
        **{
            k: options[k]
            for k in ("cluster", "clusters", "n", "fraction", "replace", "arms", "ratio", "test")
        },
    )
