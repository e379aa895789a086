"""What a report on a target runs, and in which order."""

from collections.abc import Sequence, Set
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from statwright.analysis.audit.audit import audit_findings
from statwright.analysis.learn.request import LearningRequest
from statwright.analysis.learn.roles import for_learning
from statwright.analysis.learn.running import LearningRun, run_learning
from statwright.analysis.regression.request import RegressionRequest
from statwright.analysis.regression.running import RegressionRun, run_regression
from statwright.core import heap, words
from statwright.core.blocks import Facts, Grid, Text
from statwright.core.charts import Figure
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding, gravest_first
from statwright.core.spelling import option, read_option
from statwright.methods.association import FEWEST_UNUSUAL, relate, varies
from statwright.methods.challenge.claim import TrialCases, analysable
from statwright.methods.features import with_row_numbers_as_identifiers
from statwright.models.families import cox
from statwright.models.families.registry import FAMILIES
from statwright.models.fitting.settings import ModelSettings
from statwright.models.formula.terms import parse_formula
from statwright.reports import privacy
from statwright.reports.bare_findings import without_examples
from statwright.reports.counted import as_cases
from statwright.reports.factors import layout_of
from statwright.reports.links import panel_units
from statwright.reports.modelled_profiles import link_told
from statwright.reports.overlap import of_overlap
from statwright.reports.pair_charts import draw
from statwright.reports.profile_text import LinkTold
from statwright.reports.profiles import leaning
from statwright.reports.rates import EventRate
from statwright.reports.records import ReportRequest
from statwright.reports.rows import Honouring, ReportRows
from statwright.reports.second_looks import SecondLook, cases_for, masked_by, reversals_among
from statwright.reports.target import model, overview
from statwright.reports.target.aside import ColumnsAside
from statwright.reports.target.associations import Association, associations
from statwright.reports.target.checksums import checksums
from statwright.reports.target.choosing import (
    ColumnChoice,
    clear_among,
    distinct_among,
    quiet_among,
)
from statwright.reports.target.evidence import Run, SubAnalysis, TargetEvidence
from statwright.reports.waves import years_of
from statwright.table.follow_up import FollowUp
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

_MOST_PLOTTED, _MOST_CLASSES, _MOST_SEARCHED = 3, 50, 20_000
_MOST_LEARNED, _MOST_FEATURES = 5_000, 50
# What the prediction finds again, after the report's earlier sections.
_TOLD = ("leak", "strong_predictor", "identifier", "text_left_out", "constant", "rows_dropped")
_UNANSWERED = "Left out, since it depends on the answer to the question in the opening."


def gather(table: Table, target: str, request: ReportRequest) -> TargetEvidence:
    rows = ReportRows.of(table, request, target)
    read, problems = table, audit_findings(table, rows.found)
    table, rows = rows.of_parts(table, target)
    table, rows = rows.of_trait(table, target)
    table = _prepared(table, target, rows)
    since = (finding for finding in table.findings if finding not in read.findings)
    problems = gravest_first([*RowsUsed.of(table, [target]).findings, *since, *problems])
    shown = table
    if request.private:
        problems, shown = tuple(without_examples(problems)), privacy.for_models(table)
    # The labels of a cross-table are rare by their cases, and a few rows may hold many of those.
    is_plain = not (request.counts_in or rows.roles.time or rows.roles.weights)
    is_counted = is_plain and as_cases(table, target) is not None
    if not is_counted:
        _require_variation(shown, target)
    aside = ColumnsAside.of(shown, target, rows)
    names = [name for name in analysable(shown) if name != target and name not in aside.reasons]
    series = rows.roles.time.within if rows.roles.time else ()
    rate, coded = aside.rate, shown.as_labels(*(name for name in names if name in series))
    coded = privacy.for_models(coded) if request.private and coded is not shown else coded
    rated, shown_as = (rate.added_to(coded), rate.name) if rate else (coded, target)
    found, untested = associations(rated, target, names, rows)
    distinct = distinct_among(found, years_of(rated, target), rows)
    choice = ColumnChoice.of(rated, target, distinct, rows, is_rate=bool(rate))
    free = [one for one in distinct if one.column not in choice.siblings]
    doubts, searched, cases = _doubts(rated, target, free, choice, aside.leaks, rows)
    tests = choice.tests(coded, target, rate, rows)
    # The model takes the supported columns, and those that others had masked.
    hidden = [*doubts, *clear_among(tests)]
    usable = [one for one in free if one.supported or one.column in hidden]
    usable = [one for one in usable if one.column not in choice.repeats]
    fitted = _model(coded, target, usable, rows, rate)
    masked = [name for name, look in doubts.items() if look.held.fate == "masked"][:2]
    profiled = [o for o in found if o in (*choice.leading, *choice.unsure) or o.column in masked]
    tell = partial(_told, rated, target, rate, request.private)
    sentences = shown.each(tell, profiled, "Charting")
    plots = {} if request.private else _plots(rated, shown_as, choice.leading)
    linked = [one.column for one in choice.leading]
    whole, others = (table, analysable(table)) if is_counted else (rated, names)
    others = [name for name in others if name != target]
    story = overview.story_of(whole, shown_as, rows, linked, others, rate)
    leanings = {
        one.column: one.pair.estimate * one.is_ordered
        if rows.roles.status
        else leaning(rated, rows.sample, target, one.pair)
        for one in choice.leading
        if not one.bends
    }
    sums = checksums(read)
    interaction = (
        None if rate or story.counts_cases else choice.interaction(coded, target, doubts, rows)
    )
    exact_link = overview.exact_link(shown, target, aside.leaked, rows)
    # Last, so that the learners' libraries are not in memory during the passes over all rows.
    features = {*(one.column for one in found), *([rate.base] if rate else ())}
    prediction = _prediction(shown, target, features, rows)
    links = (one.link.rows if one.in_doubt else one.link.rows.settled for one in found if one.link)
    told = rows.told(shown, [*links, *filter(None, (fitted.rows, prediction.rows))])
    presumed = overview.presumed_follow_up(target, rows)
    return TargetEvidence(
        table=shown,
        target=target,
        aside=replace(aside, reasons={**aside.reasons, **untested}),
        associations=found,
        distinct=distinct,
        choice=choice,
        profiles={one.column: own for one, own in zip(profiled, sentences, strict=True)},
        plots=plots,
        story=story,
        layout="" if is_counted else layout_of(shown, names, rows),
        overlap=list(of_overlap(rows, [one.column for one in free if one.supported])),
        exact_link=exact_link,
        factor_tests=tests,
        interaction=interaction,
        leanings=leanings,
        quiet=[] if rate else quiet_among(target, distinct, rows),
        built=rows.built,
        doubts=doubts,
        cases=cases,
        problems=problems,
        model=_shareable(fitted) if request.private else fitted,
        prediction=_shareable(prediction) if request.private else prediction,
        searched=f"{searched} {aside.unsearched}".strip(),
        checksums=sums,
        request=request,
        rows=told,
        if_so=_if_so(read, target, replace(request, follow_up=presumed)) if presumed else None,
    )


def _if_so(table: Table, target: str, request: ReportRequest) -> TargetEvidence | None:
    with suppress(StatwrightError):
        return gather(table, target, request)
    return None


def _told(
    table: Table, target: str, rate: EventRate | None, private: bool, one: Association
) -> LinkTold:
    table = replace(table, structure=one.link.rows.table.structure) if one.link else table
    name, base = (rate.name, rate.whole) if rate else (target, "")
    return link_told(table, name, one.column, one.pair.measure, private=private, base=base)


def _plots(table: Table, target: str, leading: Sequence[Association]) -> dict[str, Figure]:
    """Shares of labels are the data already, and so are a series' changes and survival curves."""
    pairs = {
        one.column: one.pair
        for one in leading[:_MOST_PLOTTED]
        if one.pair.measure in ("spearman", "rank_epsilon")
        if not (table.column(target).is_labelled and table.column(one.column).is_labelled)
    }

    def plot(name: str) -> Figure:
        drawing = draw(
            table,
            pairs[name] if name in kept else relate(table, name, target),
            target,
            private=False,
        )
        return replace(drawing.figure, caption=" ".join(["The rows themselves.", *drawing.notes]))

    kept = {o.column for o in leading if not o.bends and target in (o.pair.x, o.pair.y)}
    return dict(zip(pairs, table.each(plot, list(pairs), "Charting"), strict=True))


def _prepared(table: Table, target: str, rows: ReportRows) -> Table:
    """Its structure has only the follow-up of a censored target, as the rest goes by the link."""
    follow_up = FollowUp.of(rows.roles)
    table = rows.prepared(with_row_numbers_as_identifiers(table, [target, *rows.unmeasured]))
    if follow_up is None:
        return _typed(table, target)
    return follow_up.settled(follow_up.without_negative_times(table), rows.roles)[0]


def _typed(table: Table, target: str) -> Table:
    """A target with two values is an event or its absence, however it is written."""
    column = table.column(target)
    if column.type in ("number", "date") and len(table.tally(target)) > 2:
        return table
    size = table.distinct(target, 0).n_distinct
    if column.type in ("identifier", "text") or (
        column.type == "category" and size > _MOST_CLASSES
    ):
        kind = "a category" if column.type == "category" else column.kind
        raise StatwrightError(
            f"Cannot report on {words.quoted(target)}: it is {kind} with {size:,} different "
            f"values. A target is a number, a date, or a category of up to {_MOST_CLASSES} labels; "
            f"if it is one, say so with {read_option('types')}."
        )
    return table.as_labels(target) if size == 2 else table


def _require_variation(table: Table, target: str) -> None:
    if (status := table.structure.status) and (
        events := table.tally(status).moments
    ).mean * events.n < FEWEST_UNUSUAL - 0.5:
        raise StatwrightError(
            f"Cannot report on {words.quoted(target)}: under {FEWEST_UNUSUAL} of its times end in "
            "the event, which is too few to find what goes with it."
        )
    if not varies(table.tally(target)):
        raise StatwrightError(
            f"Cannot report on {words.quoted(target)}: under {FEWEST_UNUSUAL} of its values differ "
            "from the commonest, which is too few to find what goes with it."
        )


def _doubts(
    table: Table,
    target: str,
    found: Sequence[Association],
    choice: ColumnChoice,
    leaks: Sequence[Finding],
    rows: ReportRows,
) -> tuple[dict[str, SecondLook], str, TrialCases | None]:
    """What a second look at the leading columns and at the unsupported ones shows.

    Holding a column fixed in a series or for a duration takes the adjusted model.
    """
    if rows.roles.time or rows.roles.status:
        return {}, "", None
    table, request = replace(table, structure=rows.roles), rows.request
    units = [
        name for name in rows.unit_columns if name != target and table.column(name).is_labelled
    ]
    suspects = {name for leak in leaks for name in leak.columns}
    others = [one.column for one in found if one.column not in (*suspects, *choice.repeats)]
    steady = [one.column for one in choice.leading if not one.bends]
    pairs = [(target, name) for name in steady]
    cases = cases_for(table, pairs, others + units, _MOST_SEARCHED, request.seed) if pairs else None
    undone, searched = reversals_among(cases, pairs, others + units, rows) if cases else ({}, "")
    doubts = {name: look for (_, name), look in undone.items()}
    unsure = [one.column for one in found if not one.supported]
    # This search makes claims of its own, by tests that are for independent rows.
    if unsure and others and others[0] not in unsure and _are_independent(found):
        doubts |= masked_by(table, target, others[0], unsure, request)
        searched += f" Unsupported columns were tried again with {others[0]} held fixed."
    return doubts, searched, cases


def _are_independent(found: Sequence[Association]) -> bool:
    links = (one.link.rows for one in found if one.link)
    return all(link.table.structure.is_plain and not link.doubts for link in links)


def _only(table: Table, names: Sequence[str]) -> Table:
    """The table with no other column, and without what reading found, which is already told."""
    columns = {
        name: replace(c, declared=True) for name, c in table.columns.items() if name in names
    }
    return replace(table, columns=columns, findings=())


def _model(
    table: Table,
    target: str,
    found: Sequence[Association],
    rows: ReportRows,
    rate: EventRate | None,
) -> SubAnalysis[RegressionRun]:
    request = rows.request
    if not found:
        return SubAnalysis("No column is supported, so a model of them would only fit chance.")
    if not (chosen := model.adjusted_model(table, target, found)):
        return SubAnalysis("No supported column suits a model: they have too many labels or gaps.")
    formula, names = model.formula_for(table, target, chosen, rate), [one.column for one in chosen]
    if (own := rows.honouring(table, [target], names)).doubts:
        return SubAnalysis(_UNANSWERED, rows=own)
    roles = own.table.structure
    bases, options = [rate.base] if rate else [], model.options_for(rate)
    narrow = _only(own.table, [target, *names, *roles.columns, *bases])
    follow_up, family = FollowUp.of(roles), FAMILIES.get(options.get("family", ""))
    absorb = () if table.column(target).is_labelled else panel_units(roles, [target, *names])
    settings = ModelSettings(cox.FAMILY if follow_up else family, absorb=absorb).under(roles)
    settings = replace(settings, exposure=options.get("exposure"), trials=options.get("trials"))
    # A challenge can name rows.
    asked = RegressionRequest(settings, challenge=not request.private, seed=request.seed)
    try:
        run = run_regression(narrow, [replace(parse_formula(formula), follow_up=follow_up)], asked)
    except StatwrightError as error:
        return SubAnalysis("No model could be fitted." if request.private else str(error))
    scope = (
        "The strongest supported columns, each with the others held fixed. They were chosen from "
        "these same rows, so the p-values flatter them."
    )
    return SubAnalysis(
        scope, run, (formula,), {"absorb": absorb, **options}, columns=(target, *names), rows=own
    )


def _prediction(
    table: Table, target: str, features: Set[str], rows: ReportRows
) -> SubAnalysis[LearningRun]:
    """Columns are never picked by their strength, since the test rows had a part in that."""
    request = rows.request
    if not request.predict:
        return SubAnalysis(f"Left out, as {option('predict', False)} asks.")
    if not features:
        return SubAnalysis("There is no column to predict from.")
    if table.structure.status:
        return SubAnalysis(
            "Errors against times that are cut short would mislead. The adjusted model's "
            "concordance says how well it ranks the rows' risks."
        )
    most = max(_MOST_LEARNED * _MOST_FEATURES // max(len(features), _MOST_FEATURES), 500)
    models = ("logistic" if table.column(target).is_labelled else "linear", "boosting")
    # Learning makes its own use of a series' labels and calendar, but its drivers could name them.
    axis, seed = rows.roles.time, request.seed
    keys = [*axis.columns, *axis.within] if axis else []
    kept = (target, *features, *keys * (not request.private))
    excluded = tuple(
        name for name in dict.fromkeys([*analysable(table), *keys]) if name not in kept
    )
    # To learn, a cluster that is named alone means new units, where a report tests later rows.
    cluster = None if axis and not request.time else request.cluster
    asked = LearningRequest(target, (), excluded, models, most_rows=most, seed=seed, curves=False)
    asked = replace(asked, cluster=cluster, time=request.time, weights=request.weights)
    heap.release(8 * table.n_rows * len(table.columns))
    try:
        placed = for_learning(_only(table, table.names()), asked, rows.found, ask=False)
        stated = [finding for finding in placed.findings if finding.code != "censored"]
        if (own := Honouring(placed, stated)).doubts:
            return SubAnalysis(_UNANSWERED, rows=own)
        run = run_learning(placed, asked)
    except StatwrightError as error:
        return SubAnalysis(str(error))
    result = replace(run.result, findings=[f for f in run.result.findings if f.code not in _TOLD])
    scope = (
        f"To keep it quick, this compares only a {models[0]} model and boosting, on at most "
        f"{most:,} rows. The command learn tries more."
    )
    options: dict[str, Any] = {
        "target": target,
        "model": models,
        "most_rows": most,
        "exclude": excluded,
    }
    options |= {"cluster": asked.cluster, "seed": seed}
    return SubAnalysis(scope, replace(run, result=result), options=options, rows=own)


def _shareable(step: SubAnalysis[Run]) -> SubAnalysis[Run]:
    """Without the charts, which draw rows, and without the findings' examples."""
    if (run := step.run) is None:
        return step
    body = [block for block in run.result.blocks if isinstance(block, Grid | Facts | Text)]
    result = replace(run.result, body=body, findings=without_examples(run.result.findings))
    return replace(step, run=replace(run, result=result))
