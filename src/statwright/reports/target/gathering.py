"""What ``report --target`` runs, and in which order."""

from collections.abc import Sequence
from dataclasses import replace

from statwright.analysis.audit.audit import audit_findings
from statwright.analysis.learn.cases import cases_of
from statwright.analysis.learn.request import LearningRequest, ModelName
from statwright.analysis.learn.running import run_learning
from statwright.analysis.learn.screening_text import leak_finding
from statwright.analysis.regression.request import RegressionRequest
from statwright.analysis.regression.running import run_regression
from statwright.core import heap, words
from statwright.core.blocks import Facts, Grid, Text
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding, gravest_first
from statwright.core.result import Result
from statwright.methods.association import FEWEST_UNUSUAL, varies
from statwright.methods.challenge.claim import analysable
from statwright.methods.challenge.pairs import masked_by, reversals_among
from statwright.methods.features import with_row_numbers_as_identifiers
from statwright.models.formula.terms import parse_formula
from statwright.reports.table import privacy
from statwright.reports.target import model
from statwright.reports.target.assembly import target_report
from statwright.reports.target.associations import Association, associations
from statwright.reports.target.evidence import Doubt, SubAnalysis, TargetEvidence
from statwright.reports.target.profiles import profile
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

_MOST_CHARTED, _MOST_CLASSES, _MOST_SEARCHED = 8, 50, 20_000
_MOST_SCREENED, _MOST_LEARNED, _MOST_FEATURES = 10_000, 5_000, 50
_LEAK = "it gives the target away"
# What the prediction finds again, after the report's earlier sections.
_TOLD = ("leak", "strong_predictor", "identifier", "text_left_out", "constant", "rows_dropped")


def report_on_target(
    table: Table, target: str, seed: int, *, private: bool, predict: bool
) -> Result:
    problems = audit_findings(table)
    table = _typed(with_row_numbers_as_identifiers(table, [target]), target)
    problems = gravest_first([*RowsUsed.of(table, [target]).findings, *problems])
    shown = table
    if private:
        problems, shown = tuple(privacy.without_examples(problems)), privacy.for_models(table)
    _require_variation(shown, target)
    leaks, unsearched = _leaks(shown, target, seed)
    aside = _set_aside(shown, target, leaks)
    names = [name for name in analysable(shown) if name != target and name not in aside]
    found, untested = associations(shown, target, names)
    leading = [one for one in found if one.supported][:_MOST_CHARTED]
    doubts, searched = _doubts(shown, target, found, leaks, seed, private=private)
    # The model takes the supported columns, and those that the strongest had masked.
    usable = [one for one in found if one.supported or one.column in doubts]
    fitted = _model(shown, target, usable, seed, private=private)
    profiles = shown.each(lambda one: profile(shown, target, one), leading, "Charting")
    # Last, so that the learners' libraries are not in memory during the passes over all rows.
    prediction = SubAnalysis(reason="Left out, as --no-predict asks.")
    if predict:
        prediction = _prediction(shown, target, [one.column for one in found], seed)
    evidence = TargetEvidence(
        table=shown,
        target=target,
        associations=found,
        set_aside=aside | untested,
        profiles=profiles,
        doubts=doubts,
        problems=problems,
        leaks=leaks,
        model=_shareable(fitted) if private else fitted,
        prediction=_shareable(prediction) if private else prediction,
        searched=f"{searched} {unsearched}".strip(),
        private=private,
    )
    options = ["--no-rows"] * private + ["--no-predict"] * (not predict) + [f"--seed={seed}"]
    result = target_report(evidence, options, seed, original=table)
    return replace(result, notes=[*[privacy.NOTE] * private, *result.notes])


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
            "if it is one, say so with --type."
        )
    return table.as_labels(target) if size == 2 else table


def _require_variation(table: Table, target: str) -> None:
    if not varies(table.tally(target)):
        raise StatwrightError(
            f"Cannot report on {words.quoted(target)}: under {FEWEST_UNUSUAL} of its values differ "
            "from the commonest, which is too few to find what goes with it."
        )


def _leaks(table: Table, target: str, seed: int) -> tuple[list[Finding], str]:
    """The findings, or a sentence on why there was no search."""
    try:
        cases = cases_of(table, LearningRequest(target, seed=seed), _MOST_SCREENED)
    except StatwrightError:
        return [], f"These rows allow no search for columns that give {target} away."
    return [leak_finding(cases, leak, can_be_kept=False) for leak in cases.leaks], ""


def _set_aside(table: Table, target: str, leaks: Sequence[Finding]) -> dict[str, str]:
    aside = {name: _LEAK for leak in leaks if leak.code == "leak" for name in leak.columns}
    for finding in table.findings:
        if finding.severity == "problem":
            unsettled = (name for name in finding.columns if name in table.columns)
            aside |= dict.fromkeys(unsettled, "it has a problem to settle first")
    return aside | {n: f"it is {table.column(n).kind}" for n in table.names("identifier", "text")}


def _doubts(
    table: Table,
    target: str,
    found: Sequence[Association],
    leaks: Sequence[Finding],
    seed: int,
    *,
    private: bool,
) -> tuple[dict[str, Doubt], str]:
    """What a second look at the leading columns and at the unsupported ones shows."""
    suspects = {name for leak in leaks for name in leak.columns}
    others = [one.column for one in found if one.column not in suspects]
    steady = [one.column for one in found[:_MOST_CHARTED] if one.supported and not one.bends]
    pairs = [(target, name) for name in steady]
    undone, searched = reversals_among(table, pairs, others, _MOST_SEARCHED, seed, private=private)
    objections = dict(zip(steady, undone, strict=True))
    unsure = [one.column for one in found if not one.supported]
    if unsure and others and others[0] not in unsure:
        objections |= masked_by(table, target, others[0], unsure, seed, private=private)
        searched += f" Unsupported columns were tried again with {others[0]} held fixed."
    doubts = {n: Doubt(o.clause, o.finding, o.evidence) for n, o in objections.items() if o}
    return doubts, searched


def _only(table: Table, names: Sequence[str]) -> Table:
    """The table with no other column, and without what reading found, which is already told."""
    columns = {
        name: replace(c, declared=True) for name, c in table.columns.items() if name in names
    }
    return replace(table, columns=columns, findings=())


def _model(
    table: Table, target: str, found: Sequence[Association], seed: int, *, private: bool
) -> SubAnalysis:
    chosen = model.adjusted_model(table, target, found)
    if not chosen:
        reason = "No supported column suits a model: they have too many labels or gaps."
        if not found:
            reason = "No column is supported, so a model of them would only fit chance."
        return SubAnalysis(reason=reason)
    formula = model.formula_for(table, target, chosen)
    narrow = _only(table, [target, *(one.column for one in chosen)])
    try:
        # A challenge can name rows.
        request = RegressionRequest(challenge=not private, seed=seed)
        result = run_regression(narrow, [parse_formula(formula, [])], request).result
    except StatwrightError as error:
        return SubAnalysis(reason="No model could be fitted." if private else str(error))
    return SubAnalysis(result, ("regress", formula), columns=tuple(narrow.columns))


def _prediction(table: Table, target: str, ranked: Sequence[str], seed: int) -> SubAnalysis:
    """Columns are never picked by their strength, since the test rows had a part in that."""
    features = [name for name in table.columns if name in set(ranked)]
    if not features:
        return SubAnalysis(reason="There is no column to predict from.")
    most = max(_MOST_LEARNED * _MOST_FEATURES // max(len(features), _MOST_FEATURES), 500)
    models: tuple[ModelName, ...]
    models = ("logistic" if table.column(target).is_labelled else "linear", "boosting")
    excluded = [name for name in analysable(table) if name not in (target, *features)]
    arguments = [f"--target={target}", f"--model={','.join(models)}", f"--most-rows={most}"]
    arguments += [f"--exclude={name}" for name in excluded] + [f"--seed={seed}"]
    budget = (
        f"To keep it quick, this compares only a {models[0]} model and boosting, on at most "
        f"{most:,} rows. The command learn tries more."
    )
    heap.release(8 * table.n_rows * len(table.columns))
    quiet = _only(table, table.names())
    try:
        request = LearningRequest(
            target, exclude=tuple(excluded), models=models, most_rows=most, seed=seed
        )
        result = run_learning(quiet, request).result
    except StatwrightError as error:
        return SubAnalysis(reason=str(error))
    kept = [f for f in result.findings if f.code not in _TOLD]
    return SubAnalysis(replace(result, findings=kept), ("learn", *arguments), budget)


def _shareable(step: SubAnalysis) -> SubAnalysis:
    """Without the charts, which draw rows, and without the findings' examples."""
    if (result := step.result) is None:
        return step
    body = [block for block in result.blocks if isinstance(block, Grid | Facts | Text)]
    findings = privacy.without_examples(result.findings)
    return replace(step, result=replace(result, body=body, findings=findings))
