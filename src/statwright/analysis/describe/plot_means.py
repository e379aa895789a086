"""Whether a chart shows means, and which intervals are right for them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from statwright.charting.lines import MOST_MARKED
from statwright.charting.means import MeansOf, Place
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.methods.grouping import Grouping
from statwright.methods.structure.honouring import Inquiry, honoured
from statwright.methods.structure.text import Doubt
from statwright.table.structure import Structure
from statwright.table.table import Table


def means_in(
    table: Table, names: Sequence[str], kind: str, by: str | None, statistic: str | None
) -> MeansOf | None:
    """For bars, dots or a line. A line has means if rows share its few places."""
    if len(names) != 2 or table.column(names[1]).type != "number" or statistic == "sum":
        return None
    if kind == "line":
        places = [names[0], *filter(None, [by])]
        is_few = len(table.tally(names[0])) <= MOST_MARKED
        has_means = is_few and table.count_distinct_rows(places) < table.n
    else:
        has_means = kind in ("bar", "dot")
    return MeansOf(names[1], names[0], by) if has_means else None


@frozen
class IntervalPlan:
    """Means have intervals if they ``can_be_drawn``, which allow for any ``cluster``."""

    can_be_drawn: bool = False
    cluster: str | None = None
    note: str = ""

    @classmethod
    def of(cls, table: Table, means: MeansOf, panels: str | None) -> "IntervalPlan":
        places = [name for name in (means.label, means.by, panels) if name]
        settled = honoured(table, Inquiry([means.value], places), ask=False)
        roles = settled.structure
        if doubts := [own for own in settled.findings if isinstance(own.evidence, Doubt)]:
            signs = words.listing(doubts[0].columns)
            cause = f"the rows may not be independent and complete, going by {signs}"
        elif roles.status:
            cause = f"{means.value} is cut short in some rows, as {roles.status} tells"
        elif roles.weights:
            cause = f"the rows have the weights {roles.weights}, which these means do not use"
        elif roles.time and not roles.cluster:
            cause = "the rows follow each other in time, and are not independent"
        elif roles.cluster and table.count_distinct_rows([*places, roles.cluster]) < table.n:
            note = f"The intervals allow for the rows that share a value of {roles.cluster}."
            return cls(True, roles.cluster, note)
        else:
            return cls(True)
        note = (
            f"No intervals are drawn, since {cause}. The verb compare allows for that, and "
            f"{option('structure', False)} takes the rows as they are."
        )
        return cls(note=note)

    def applied(self, table: Table, means: MeansOf, level: float) -> MeansOf:
        """With clusters, each mean has CR2 limits, or none if its clusters are too few."""
        if self.cluster is None:
            return means
        # The models load SciPy, which most charts do without.
        from statwright.methods.relations import FittedGroups

        table = replace(table, structure=Structure(self.cluster, counts=table.counts_in))
        grouping = Grouping.of(table, [*filter(None, [means.by]), means.label])
        limits: dict[Place, tuple[float, float]] = {}
        with suppress(StatwrightError):
            groups = FittedGroups.of(grouping.table, means.value, str(grouping.name))
            for label, weights in zip(groups.labels, np.eye(len(groups.labels)), strict=True):
                group, own = grouping.parts.get(label, ("", label))
                limits[group, own] = groups.estimate(weights).interval(level)
        return replace(means, limits=limits)
