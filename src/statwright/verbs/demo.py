"""The ``demo`` verb."""

from statwright.core.arguments import verb
from statwright.reports.records import ReportResult
from statwright.verbs.read import penguins
from statwright.verbs.report import report


@verb
def demo() -> ReportResult:
    """Report on what goes with the body mass of the Palmer penguins, which come with Statwright.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.demo().n_rows
    344
    """
    return report(penguins(), target="body_mass_g")
