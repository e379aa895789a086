"""The steps with which every verb on a table begins and ends."""

from collections.abc import Iterable
from dataclasses import replace

from statwright.core.result import R
from statwright.methods import r_conditions, rcode
from statwright.readers.counts import with_evident_counts
from statwright.table.labelling import labelled
from statwright.table.periods import with_periods
from statwright.table.table import Table
from statwright.table.usage import require_settled
from statwright.verbs.options import Data, RowOptions
from statwright.verbs.read import read


def opened_as_stored(data: Data, rows: RowOptions, *named: str | None) -> Table:
    """The table with each column that the user named, date:month too. No counts are guessed."""
    table = with_periods(
        read(data, where=rows.get("where"), counts_in=rows.get("counts_in")), named
    )
    if not rows.get("structure", True):
        table = replace(table, structure=table.structure.as_plain_rows())
    for name in named:
        if name is not None:
            table.column(name)
    return table


def opened(data: Data, rows: RowOptions, *named: str | None) -> Table:
    """The same, with the counts of an evident table of counts applied unless they are named."""
    return with_evident_counts(opened_as_stored(data, rows, *named), named)


def opened_for_inference(data: Data, rows: RowOptions, *named: str | None) -> Table:
    """The same for a test or a model, which refuses a column that has an unsettled problem."""
    table = opened(data, rows, *named)
    require_settled(table, named)
    return table


def finished(result: R, table: Table, used: Iterable[str | None]) -> R:
    """The result, with what reading found about the columns it used, and with their labels."""
    result = labelled(result, table, used := list(used))
    carried = table.findings_on(name for name in used if name is not None)
    r_call = result.r_call and "; ".join([*rcode.made_columns(table), result.r_call])
    if r_call and table.selection:
        r_call = r_conditions.after_choosing(table.selection, r_call)
    findings = (*result.findings, *carried)
    return replace(result, findings=findings, r_call=r_call, inputs=table.source.paths)
