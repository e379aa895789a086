"""Steps that sum up several columns by their components, or by each row's cluster."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.sheets import Sheets
from statwright.analysis.prepare.step import ColumnList, Names, Step, methods, require
from statwright.core import words
from statwright.core.findings import Finding
from statwright.methods.multivariate import reduction
from statwright.methods.multivariate.clustering import Linkage, clustered
from statwright.methods.multivariate.measures import Measures
from statwright.methods.multivariate.space import RowSpace
from statwright.models.applying import label_codes
from statwright.models.clusters.model import ClusterModel, Method
from statwright.numerics.arrays import DEFAULT_SEED, Flags, Floats, Ints
from statwright.table.table import Source, Table


@dataclass(frozen=True)
class Projection:
    """The ``columns``, less their ``means`` and times the ``weights``, give the named scores."""

    columns: Sequence[str]
    means: Floats
    weights: Floats
    scores: Sequence[str]


class Reduce(Step[Projection]):
    """Add the scores on principal components or common factors, as the verb reduce finds them.

    With ``drop`` they replace the columns that they summarise.
    """

    columns: ColumnList = ()
    _: KW_ONLY
    method: reduction.Method = "pca"
    components: int | None = None
    rotation: reduction.Rotation | None = None
    scale: bool = True
    drop: bool = False
    seed: int = DEFAULT_SEED

    goes_with = methods(scale="pca")
    open_ended = True

    def check(self) -> None:
        require(self.components is None or self.components > 0, "components must be 1 or more.")
        require(self.seed >= 0, "seed must be 0 or more.")

    def n_new_columns(self, learned: Projection) -> int:
        return len(learned.scores)

    def fit(self, sheets: Sheets) -> Projection:
        for name in self.columns:
            is_scored = sheets.column(name).type != "ordinal"
            require(is_scored, f'{name} is an ordinal. First encode it with method = "ordinal".')
        table = _as_table(sheets, self.columns)
        measures = Measures.of(table, self.columns, "reduce the table", scaled=self.scale)
        found = reduction.reduced(measures, self.method, self.components, self.rotation, self.seed)
        weights = found.weights / measures.units[:, None]
        return Projection(measures.names, measures.means, weights, found.labels)

    def apply(self, sheet: Sheet, learned: Projection) -> Sheet:
        values = np.column_stack([sheet.numbers(name) for name in learned.columns])
        scores = ((values - learned.means) @ learned.weights).T
        sheet = sheet.add(zip(learned.scores, map(cells.from_floats, scores), strict=True))
        lacking = np.isnan(scores[0])
        sheet = _noted(sheet, self.columns, learned.columns, lacking, "a gap", "scores")
        return sheet.without(learned.columns) if self.drop else sheet


class Cluster(Step[ClusterModel]):
    """Add each row's cluster, as the verb cluster finds them. A replay keeps the clusters."""

    columns: ColumnList = ()
    _: KW_ONLY
    method: Method = "kmeans"
    k: int | None = None
    linkage: Linkage = "ward"
    scale: bool = True
    name: Annotated[str, "What to call the new column."] = "cluster"
    seed: int = DEFAULT_SEED

    goes_with = methods(linkage="hierarchical")

    def check(self) -> None:
        require(self.k is None or 2 <= self.k <= 100, "k runs from 2 to 100.")
        require(self.seed >= 0, "seed must be 0 or more.")

    def fit(self, sheets: Sheets) -> ClusterModel:
        space = RowSpace.of(_as_table(sheets, self.columns), self.columns, scaled=self.scale)
        return clustered(space, self.method, self.k, self.linkage, self.seed).model

    def apply(self, sheet: Sheet, learned: ClusterModel) -> Sheet:
        numbers = {one.name: sheet.numbers(one.name) for one in learned.numbers}
        codes = {one.name: _codes(sheet[one.name], one.levels) for one in learned.labelled}
        columns = {**numbers, **codes}
        found = learned.predict(columns, len(sheet), 0.5)["predicted"]
        levels = pl.Series(learned.levels, dtype=pl.Enum(learned.levels))
        sheet = sheet.add([(self.name, levels.gather(cells.from_floats(found).cast(pl.UInt32)))])
        for finding in learned.findings():
            sheet = sheet.noting(finding)
        cause = "a gap" + " or an unknown label" * bool(codes)
        return _noted(sheet, self.columns, list(columns), np.isnan(found), cause, "cluster")


def _as_table(sheets: Sheets, named: Names) -> Table:
    if named:
        kept = [*named, *sheets.blank.bookkeeping]
        sheets = sheets.mapped(lambda sheet: sheet.only(kept))
    return sheets.cases().to_table(Source("the table", ""), ())


def _codes(values: pl.Series, levels: Sequence[str]) -> Ints:
    labels = cells.as_labels(values)
    own = labels.to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
    return label_codes(cells.levels_of(labels).to_list(), levels)[own]


def _noted(sheet: Sheet, named: Names, used: Names, lacking: Flags, cause: str, new: str) -> Sheet:
    if not named:
        message = f"it used {words.listing(used, most=12)}. Name the columns to choose others."
        sheet = sheet.noting(Finding("columns_left_out", "note", message))
    message = f"there is {cause} in {words.listing(used, last='or')}, and so no {new}."
    return sheet.noting(Finding("too_few_values", "note", message, tuple(used)), lacking)
