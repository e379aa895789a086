"""Whether a chart shows means, and whether their plain intervals would be right."""

from collections.abc import Sequence

from statwright.charting.means import MeansOf
from statwright.charting.pairs import MOST_MARKED
from statwright.core.spelling import option
from statwright.methods.structure.honouring import Inquiry, honoured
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


def obstacle_to_intervals(table: Table, means: MeansOf, panels: str | None) -> str:
    """A note on why there are none, or "" if each mean is of independent, complete cases."""
    places = [name for name in (means.label, means.by, panels) if name]
    roles = honoured(table, Inquiry([means.value], places), ask=False).structure
    if roles.status:
        cause = f"{means.value} is cut short in some rows, as {roles.status} tells"
    elif roles.weights:
        cause = f"the rows have the weights {roles.weights}, which these means do not use"
    elif roles.cluster and table.count_distinct_rows([*places, roles.cluster]) < table.n:
        cause = f"a mean has several rows of one {roles.cluster}, which are not independent"
    elif roles.time and not roles.cluster:
        cause = "the rows follow each other in time, and are not independent"
    else:
        return ""
    return (
        f"No intervals are drawn, since {cause}. The verb compare allows for that, and "
        f"{option('structure', False)} takes the rows as they are."
    )
