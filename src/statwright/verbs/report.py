"""The ``report`` verb, and the ``combine`` function."""

from collections.abc import Sequence
from typing import Annotated, Unpack

from statwright.core.arguments import verb
from statwright.core.errors import StatwrightError
from statwright.core.options import ColumnName, FreeText
from statwright.core.result import Result
from statwright.core.spelling import option
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.readers.counts import with_evident_counts
from statwright.reports.combined import combined
from statwright.reports.counted import counted_over_time
from statwright.reports.records import ReportRequest, ReportResult
from statwright.reports.table.assembly import table_report
from statwright.table.labelling import labelled
from statwright.verbs import survival_options as survival
from statwright.verbs.common import opened_as_stored, opened_for_inference
from statwright.verbs.options import Cluster, Input, RowOptions, Seed, SurveyWeights, Time


@verb
def report(
    data: Input,
    *,
    target: Annotated[
        str | None,
        ColumnName("number", "date", "category", "ordinal"),
        "The column to explain: its associations, a model, prediction, limits and methods.",
    ] = None,
    rows: Annotated[
        bool,
        "Show sample rows, identifiers, free text and rare labels. Turn it off for a page to "
        "share.",
    ] = True,
    predict: Annotated[
        bool, "Test how well the target can be predicted, which takes a few seconds."
    ] = True,
    cluster: Cluster = None,
    time: Time = None,
    survey_weights: SurveyWeights = None,
    status: Annotated[
        survival.Status, "The column that says whether each time of the target ended in the event."
    ] = None,
    event: survival.StatusEvent = None,
    start: survival.Start = None,
    seed: Annotated[
        Seed, "The seed of the samples in which a long table is searched, and of the prediction."
    ] = DEFAULT_SEED,
    **row_options: Unpack[RowOptions],
) -> ReportResult:
    """Report on a whole table, or with `target` on what goes with one column, the answer first.

    A link is shown only if chance is unlikely to explain it, allowing for all that were tried
    and for what a row is. The leading ones are searched for reversals. Saved as HTML, the report is
    one file that works offline, and the same input always gives the same bytes.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.report(sw.penguins()).tables["relationships"][0]["y"]
    'flipper_length_mm'
    >>> sw.report(sw.penguins(), target="sex", predict=False).n_tried
    7
    """
    if status and not target:
        raise StatwrightError(f"{option('status')} needs the times, as {option('target')}.")
    follow_up = survival.follow_up_of([target or ""], status, start, event, event=event)
    named, counts = (cluster, time, survey_weights), row_options.get("counts_in")
    request = ReportRequest(seed, not rows, predict, counts, *named, follow_up)
    if target is None:
        table = opened_as_stored(data, row_options, *named)
        table = with_evident_counts(table, [*named, counted_over_time(table)])
        return labelled(table_report(table, request), table, table.columns)
    # Models and learners load SciPy, which the plain report does without.
    from statwright.reports.target.assembly import target_report

    table = opened_for_inference(data, row_options, target, *named, status, start)
    return labelled(target_report(table, target, request), table, table.columns)


@verb
def combine(
    *parts: Annotated[
        Result | str | Sequence[Result | str], FreeText(), "Results and text, in reading order."
    ],
    title: Annotated[str, "The report's heading."] = "Report",
    summary: Annotated[
        str, "The sentences with which it opens. By default, the first result's conclusion."
    ] = "",
) -> ReportResult:
    """Put results and your own text into one report, to save as Word, HTML or Markdown.

    In text, a blank line starts a paragraph and a line that begins with "# " starts a section.
    Nothing else is markup. A result goes into the section above it, or else gets its own.

    Examples
    --------
    >>> import statwright as sw
    >>> mass = sw.compare(sw.penguins(), "body_mass_g", by="sex")
    >>> page = sw.combine("# Mass", "Weighed at the nest.", mass, title="Penguins")
    >>> page.tables["parts"][0]["method"]
    'welch_t'
    """
    each = [one for part in parts for one in ([part] if isinstance(part, Result | str) else part)]
    if not each:
        raise StatwrightError("Give combine at least one result or some text.")
    return combined(each, title, summary)
