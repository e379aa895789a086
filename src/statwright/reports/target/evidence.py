"""All that was found out about a target, before it is put into words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import isnan
from operator import add
from typing import Any, Generic, TypeVar

from statwright.analysis.learn.running import LearningRun
from statwright.analysis.regression.running import RegressionRun
from statwright.core.charts import Figure
from statwright.core.findings import Finding
from statwright.core.lazy import lazy
from statwright.methods.restating.construction import Construction
from statwright.reports.column_story import ColumnStory
from statwright.reports.modelled_profiles import LinkTold
from statwright.reports.records import ReportRequest
from statwright.reports.rows import Honouring, RowsTold
from statwright.reports.second_looks import SecondLook
from statwright.reports.target.associations import ERROR_RATE, Association, detectable
from statwright.table.table import Table

Run = TypeVar("Run", RegressionRun, LearningRun)


@dataclass(frozen=True)
class SubAnalysis(Generic[Run]):
    """Another verb's ``run`` with a ``remark`` on its scope, or only the reason that there is none.

    The verb would be given the ``arguments`` and ``options``, and it uses the ``columns``.
    Its ``rows`` are the roles that it honoured, or the doubt that stopped it.
    """

    remark: str
    run: Run | None = None
    arguments: tuple[str, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    columns: tuple[str, ...] = ()
    rows: Honouring | None = None


@dataclass(frozen=True)
class TargetEvidence:
    """``set_aside`` gives the reason for each column that was not tested.

    ``problems`` are what reading and the audit found, and ``leaks`` what the search for leaks did.
    The leading columns have ``profiles``, and the first few ``plots`` of the rows behind them.
    Arithmetic ties the target to those that it is ``made_with``. ``leanings`` are links' signs.
    """

    table: Table
    target: str
    associations: Sequence[Association]
    set_aside: Mapping[str, str]
    profiles: Mapping[str, LinkTold]
    plots: Mapping[str, Figure]
    story: ColumnStory
    made_with: Sequence[str]
    exact_link: str
    treatment: str | None
    like_the_first: Sequence[str]
    leanings: Mapping[str, float]
    built: Construction
    doubts: Mapping[str, SecondLook]
    problems: Sequence[Finding]
    leaks: Sequence[Finding]
    model: SubAnalysis[RegressionRun]
    prediction: SubAnalysis[LearningRun]
    searched: str
    checksums: Mapping[str, str]
    request: ReportRequest
    rows: RowsTold

    @property
    def n(self) -> int:
        return self.table.tally(self.target).n

    @lazy
    def by_column(self) -> dict[str, Association]:
        return {one.column: one for one in self.associations}

    @lazy
    def in_the_model(self) -> dict[str, bool]:
        """Whether each column still goes with the target once the model's others are held fixed."""
        p_values = self.model.run.p_values if self.model.run else {}
        known = {name: p < ERROR_RATE for name, p in p_values.items() if not isnan(p)}
        return known if len(p_values) > 1 else {}

    def doubt_anchor(self, name: str) -> str:
        return f"second-look-{list(self.doubts).index(name) + 1}"

    @lazy
    def ceiling(self) -> float:
        """How far a target that is mostly one value holds strengths down, against an even split."""
        n, tally = self.n, self.table.tally(self.target)
        cubes = tally.over_blocks(lambda block, _: ((block.counts / n) ** 3).sum(), add)
        ceiling = float((1 - cubes) / 0.75) ** 0.5
        return ceiling if ceiling < 0.9 else 1.0

    @property
    def supported(self) -> list[Association]:
        return [one for one in self.associations if one.supported]

    def detectable_among(self, some: Sequence[Association]) -> tuple[int, float]:
        """The usual number of rows behind these, and the strength that so many could detect."""
        n = sorted(one.pair.n for one in some)[len(some) // 2]
        effective = sorted(one.n_effective for one in some)[len(some) // 2]
        return n, detectable(effective, len(self.associations))

    @property
    def leaked(self) -> list[str]:
        return [name for leak in self.leaks if leak.code == "leak" for name in leak.columns]

    @property
    def predicts(self) -> bool:
        """With no supported column, only a gain far beyond chance counts, to keep one budget."""
        run = self.prediction.run
        if run is None or not run.model.beats_baseline:
            return False
        score = next(iter(run.scores.values()))
        margin = score.estimate - score.conf_low
        return bool(self.supported) or score.estimate - max(score.baseline, 0) > 2 * margin
