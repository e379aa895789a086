"""All that was found out about a target, before it is put into words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import add

from statwright.core.blocks import Block
from statwright.core.findings import Finding
from statwright.core.lazy import lazy
from statwright.core.result import Result
from statwright.reports.target.associations import Association
from statwright.reports.target.profiles import Profile
from statwright.table.table import Table


@dataclass(frozen=True)
class Doubt:
    """What a challenge found against one association: a clause, the finding and its chart."""

    clause: str
    finding: Finding
    charts: tuple[Block, ...]

    @property
    def is_masked(self) -> bool:
        return self.finding.code == "masked"

    @property
    def vanishes(self) -> bool:
        return not (self.is_masked or self.clause.startswith("reverses"))


@dataclass(frozen=True)
class SubAnalysis:
    """Another verb's result and the arguments of its command, or the reason that there is none."""

    result: Result | None = None
    arguments: tuple[str, ...] = ()
    reason: str = ""
    columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class TargetEvidence:
    """``set_aside`` gives the reason for each column that was not tested.

    ``problems`` are what reading and the audit found, and ``leaks`` what the search for leaks did.
    """

    table: Table
    target: str
    associations: Sequence[Association]
    set_aside: Mapping[str, str]
    profiles: Sequence[Profile]
    doubts: Mapping[str, Doubt]
    problems: Sequence[Finding]
    leaks: Sequence[Finding]
    model: SubAnalysis
    prediction: SubAnalysis
    searched: str
    private: bool

    @property
    def n(self) -> int:
        return self.table.tally(self.target).n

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

    @property
    def leaked(self) -> list[str]:
        return [name for leak in self.leaks if leak.code == "leak" for name in leak.columns]

    @property
    def predicts(self) -> bool:
        """With no supported column, only a gain far beyond chance counts, to keep one budget."""
        result = self.prediction.result
        if result is None or not result.values["beats_baseline"]:
            return False
        score = result.tables["scores"][0]
        margin = score["estimate"] - score["conf_low"]
        return bool(self.supported) or score["estimate"] - max(score["baseline"], 0) > 2 * margin
