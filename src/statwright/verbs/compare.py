"""The ``compare`` verb."""

from statwright.analysis.inference import checks, choice
from statwright.analysis.inference.layout import Layout
from statwright.analysis.inference.printer import present
from statwright.analysis.inference.records import Asked
from statwright.core.errors import StatwrightError
from statwright.core.result import Result
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.numerics.distributions import Alternative
from statwright.verbs.common import finished, opened_for_inference
from statwright.verbs.read import Data
from statwright.verbs.test.options import documented, require_seed


@documented
def compare(
    data: Data,
    *columns: str,
    by: str | None = None,
    subject: str | None = None,
    paired: bool = False,
    independent: bool = False,
    event: str | None = None,
    alternative: Alternative = "two-sided",
    level: float = 0.95,
    seed: int = DEFAULT_SEED,
    steps: bool = False,
    cite: bool = False,
    counts_in: str | None = None,
) -> Result:
    """Compare an outcome between groups, by the analysis that its type and the design call for.

    A number gets a t-test or ANOVA, an ordinal a rank test, and a category a test of counts, each
    in its paired form when the same subjects are in every group. Cases or subjects must be
    independent. The result says why it chose as it did, and names the R call.

    Parameters
    ----------
    paired
        The columns are measurements of the same cases, row by row. This is the default for them.
    independent
        The columns are separate groups, and what shares a row has nothing in common.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.compare(sw.penguins(), "body_mass_g", by="sex").method
    'welch_t'
    >>> sw.compare(sw.penguins(), "sex", by="island").method
    'chi_square'
    """
    if independent and (paired or subject is not None):
        raise StatwrightError("--independent rules out --paired and --subject. Give one of them.")
    layout = Layout(columns, by, subject, paired or (len(columns) > 1 and not independent))
    asked = Asked(alternative, level, steps, cite)
    table = opened_for_inference(data, counts_in, *layout.names)
    layout.require_outcome(table)
    if len(layout.names) == 1:
        raise StatwrightError("Name the groups with --by, or give a column for each group.")

    kind = choice.outcome_kind(table, layout, event)
    summaries = choice.summarise(table, layout, kind, event)
    report = choice.run(summaries, kind, asked, require_seed(seed))
    report = checks.checked(report, summaries, kind, table, layout, asked)
    return finished(present(report, asked), table, layout.names)
