"""The ``report`` verb."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from statwright.analysis.audit.audit import audit_findings
from statwright.core.arguments import verb
from statwright.core.errors import StatwrightError
from statwright.core.options import ColumnName
from statwright.core.result import Result
from statwright.methods.association import Relationship
from statwright.methods.challenge.claim import analysable
from statwright.methods.challenge.pairs import reversals_among
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.reports.table.assembly import table_report
from statwright.reports.table.relationships import Reversed
from statwright.table.table import Table
from statwright.verbs.common import opened, opened_for_inference
from statwright.verbs.options import CountsIn, Input, Seed

_MOST_SEARCHED = 5_000


@verb
def report(
    data: Input,
    *,
    target: Annotated[
        str | None,
        ColumnName(),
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
    seed: Annotated[
        Seed, "The seed of the samples in which a long table is searched, and of the prediction."
    ] = DEFAULT_SEED,
    counts_in: CountsIn = None,
) -> Result:
    """Report on a whole table, or with --target on what goes with one column, the answer first.

    A link is shown only if chance is unlikely to explain it, allowing for all that were tried,
    and the leading ones are searched for reversals. Saved as HTML, the report is one file that
    works offline, and the same input always gives the same bytes.

    Examples
    --------
    >>> import statwright as sw
    >>> sw.report(sw.penguins()).tables["relationships"][0]["y"]
    'flipper_length_mm'
    >>> sw.report(sw.penguins(), target="sex", predict=False).n_tried
    7
    """
    if seed < 0:
        raise StatwrightError(f"--seed must be 0 or more, but it is {seed}.")
    if target is not None:
        # Models and learners load SciPy, which the plain report does without.
        from statwright.reports.target.gathering import report_on_target

        table = opened_for_inference(data, counts_in, target)
        if counts_in is not None and table.counts_in is None:
            # The printed commands must also be told that the table holds no counts.
            options = {**table.source.options, "counts_in": counts_in}
            table = replace(table, source=replace(table.source, options=options))
        result = report_on_target(table, target, seed, private=not rows, predict=predict)
        return replace(result, inputs=table.source.paths)

    def reversals(shown: Table, pairs: Sequence[Relationship]) -> tuple[list[Reversed], str]:
        named, others = [(pair.y, pair.x) for pair in pairs], analysable(shown)
        found, scope = reversals_among(shown, named, others, _MOST_SEARCHED, seed, private=not rows)
        both = zip(pairs, found, strict=True)
        undone = [Reversed(pair, o.clause, o.finding, o.evidence) for pair, o in both if o]
        return sorted(undone, key=lambda one: not one.clause.startswith("reverses")), scope

    table = opened(data, counts_in)
    result = table_report(table, lambda: audit_findings(table), reversals, private=not rows)
    return replace(result, inputs=table.source.paths)
