"""What ``compare`` looks at beyond the bare test. None of it changes the analysis."""

from math import isnan

from statwright.analysis.inference.arithmetic import shifts
from statwright.analysis.inference.arithmetic.ranking import Ranked
from statwright.analysis.inference.compare.choice import Chosen
from statwright.analysis.inference.designs.samples import Samples
from statwright.analysis.inference.facts import ranks
from statwright.analysis.inference.facts.modelled import ModelledComparison, on_ranks
from statwright.core.findings import Evidence
from statwright.core.frozen import frozen
from statwright.engine.abreast import merged, pieces_of
from statwright.numerics.moments import MomentsOf


@frozen
class RankCheck(Evidence):
    """The design's rank test beside a test of means. One that ``opposes`` it is clear too."""

    p_value: float
    opposes: bool = False
    is_binned: bool = False


def rank_check(found: Chosen) -> RankCheck | None:
    if isinstance(found, ModelledComparison):
        return _through_the_model(found)
    if not isinstance(found.design, Samples) or (samples := found.design.tallies) is None:
        return None
    if samples.wide is not None and len(samples.labels) > 2:
        within = samples.wide.summarise(MomentsOf, ranks.within_rows)
        return RankCheck(ranks.friedman_chi_square(within)[0].p_value)
    is_binned = shifts.needs_grid(samples.tested)
    if samples.paired:
        sizes = merged(ranks.by_sign(pieces_of(samples.gaps)).map(lambda signed: signed[0]))
        test = ranks.signed_rank(Ranked.of(shifts.coarsened(sizes)), found.asked)
    else:
        ranked = Ranked.of(shifts.coarsened(samples.parts))
        if len(samples.labels) > 2:
            return RankCheck(ranks.kruskal_h(ranked)[0].p_value, is_binned=is_binned)
        test = ranks.rank_sum(ranked, found.asked)
    other_way = found.estimate is not None and found.estimate.value * test.rank_biserial.value < 0
    p_value = test.statistic.p_value
    return RankCheck(p_value, other_way and found.asked.rejects(p_value), is_binned)


def _through_the_model(found: ModelledComparison) -> RankCheck | None:
    design = found.design
    if design.kind != "number" or design.per or isnan(found.statistic.p_value):
        return None
    p_value, gap = on_ranks(found)
    other_way = found.estimate is not None and found.estimate.value * gap < 0
    is_clear = found.asked.rejects(p_value)
    return None if isnan(p_value) else RankCheck(p_value, other_way and is_clear)
