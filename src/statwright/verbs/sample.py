"""The ``sample`` verb."""

from collections.abc import Sequence
from typing import Annotated, Literal

from statwright.analysis.prepare.output import sample_files, unwritten, written
from statwright.analysis.prepare.request import SampleRequest
from statwright.analysis.prepare.sampling import drawn
from statwright.analysis.prepare.sampling_text import sample_result
from statwright.core.arguments import verb
from statwright.core.options import ColumnName, Group, Range
from statwright.core.result import noted
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.table.periods import with_periods
from statwright.verbs.options import (
    GROUPS,
    Columns,
    CountsIn,
    Destination,
    Input,
    Seed,
    Where,
)
from statwright.verbs.preparing import Prepared, opened_whole
from statwright.verbs.read import read

_SIZE, _STRATA, _CLUSTERS = Group("Size"), Group("Strata"), Group("Clusters")
_DIVIDE = Group("Splitting and assigning")
_DRAWN, _SHARE = Range(1, 10**12), Range(above=0, high=1)
_Count = Annotated[int | None, _DRAWN]
_Class = Annotated[str | None, ColumnName(*GROUPS), Group("Balancing classes")]


class Sample(Prepared):
    n_population: int


@verb
def sample(
    data: Input,
    *,
    n: Annotated[_Count, _SIZE, "How many rows to draw."] = None,
    fraction: Annotated[float | None, _SHARE, _SIZE, "The share of the rows to draw."] = None,
    replace: Annotated[bool, "Draw with replacement."] = False,
    systematic: Annotated[bool, "Take evenly spaced rows from a random start."] = False,
    strata: Annotated[
        Columns, _STRATA, "Draw, or split, within each combination of these columns."
    ] = (),
    per_stratum: Annotated[_Count, _STRATA, "How many rows to draw from each stratum."] = None,
    allocation: Annotated[
        Literal["proportional", "equal"] | None,
        _STRATA,
        "How the rows are shared among the strata. By default, in proportion to their sizes.",
    ] = None,
    cluster: Annotated[
        Columns,
        _CLUSTERS,
        "Draw whole clusters of this column, or of several in turn, the outermost first. In a "
        "split or an assignment, keep each cluster together.",
    ] = (),
    clusters: Annotated[
        Sequence[int],
        _DRAWN,
        _CLUSTERS,
        "How many clusters to draw at each stage, within each stratum or earlier cluster.",
    ] = (),
    per_cluster: Annotated[
        _Count, _CLUSTERS, "Draw this many rows from each cluster, in place of all."
    ] = None,
    undersample: Annotated[
        _Class, "Cut each class of this column down to the size of the smallest."
    ] = None,
    oversample: Annotated[
        _Class, "Repeat rows until each class of this column is as large as the largest."
    ] = None,
    test: Annotated[
        float | None, _SHARE, _DIVIDE, "Mark this share of the rows as test, and the rest as train."
    ] = None,
    arms: Annotated[
        Sequence[str], _DIVIDE, "Assign each row to one of these, such as control,treatment."
    ] = (),
    ratio: Annotated[
        Sequence[int],
        Range(1, 1000),
        _DIVIDE,
        "The arms' relative sizes, such as 1,2. By default equal.",
    ] = (),
    blocks: Annotated[
        Columns, _DIVIDE, "Balance the arms within each combination of these columns."
    ] = (),
    name: Annotated[
        str | None, _DIVIDE, "The new column of a split or an assignment. By default split or arm."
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
    where: Where = None,
    counts_in: CountsIn = None,
) -> Sample:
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
    request = SampleRequest.of(locals())
    named = [*request.strata, *request.cluster]
    stored = with_periods(read(data, where=where), named)
    table, whole = opened_whole(stored, counts_in, named)
    for column in named:
        table.column(column)
    inputs = stored.source.paths
    files = sample_files(output, test_output, request.name, inputs)
    found = drawn(whole := whole.cases(), request, table.structure.weights)
    result = sample_result(table.name, whole, found, request)
    notes = [n for path, part in files.items() for n in written(found.sheets, path, inputs, part)]
    result = noted(result, *dict.fromkeys(notes or [unwritten()]))
    return Sample.from_rows(result, table, found.sheets, inputs)
