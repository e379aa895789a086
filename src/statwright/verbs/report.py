"""The ``report`` and ``demo`` verbs."""

from dataclasses import replace

from statwright.analysis.audit.audit import audit_findings
from statwright.analysis.describe.report.assembly import table_report
from statwright.core.result import Result
from statwright.verbs.common import opened
from statwright.verbs.read import Data, penguins


def report(data: Data, *, rows: bool = True, counts_in: str | None = None) -> Result:
    """Report on a whole table: what matters most, each column, the gaps and the relationships.

    Every figure is computed from all the rows. Saved as HTML, the report is one file that works
    offline, and the same input always gives the same bytes.

    Parameters
    ----------
    rows
        Show sample rows, identifiers, free text and rare labels. Turn it off for a page to share.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.report(sw.penguins()).tables["relationships"][0]["y"]
    'flipper_length_mm'
    """
    table = opened(data, counts_in)
    result = table_report(table, audit_findings(table), private=not rows)
    return replace(result, inputs=table.source.paths)


def demo() -> Result:
    """Report on the Palmer penguins, which come with Statwright.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.demo().n_rows
    344
    """
    return report(penguins())
