"""The methods paragraph, and the commands that make the figures again."""

import platform
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from typing import Any

from statwright.core import words
from statwright.core.blocks import Block, Section, Text
from statwright.core.spelling import COMMAND_LINE
from statwright.core.version import __version__
from statwright.methods.structure.text import counted_units
from statwright.models.formula.arithmetic import Expression
from statwright.reports.links import panel_units
from statwright.reports.target.associations import BINS
from statwright.reports.target.evidence import TargetEvidence
from statwright.table.table import Table

_STAND_IN = "data.csv"
# A report to share must not quote cells, as these reading options can.
_QUOTING = ("query", "order", "na", "not_na", "where")
# These do not apply to the table once it is saved afresh.
_OF_THE_FILE = ("sheet", "query", "schema", "separator", "encoding", "skip_rows", "header_rows")
Call = tuple[str, Sequence[str], Mapping[str, Any]]
"""A verb, with its arguments after the table, and its options."""
_MEASURES = (
    "Association was measured by Spearman's ρ for two ordered columns, by the correlation ratio of "
    "ranks for an ordered column and a category, and by Cramér's V for two categories, the last "
    f"two corrected for bias. An ordered column was also tried in {BINS} bins, to catch a relation "
    "that bends."
)
_BY_CHI_SQUARE = "Each was tested by its chi-square approximation on complete pairs."
_BY_MODEL = "Each was tested by a linear model of the ranks or labels, on complete pairs."
_IN_TIME = (
    "Each link between series was tested by a linear model whose errors carry over from one period "
    "to the next, holding any trend and season fixed."
)
_IN_PANEL = (
    "Each link between series was tested by a linear model of the changes within each {}, or for "
    "labels and weighted rows by one that holds it fixed. It allows for what all share in a "
    "period. The changes of an amount whose series differ much in size were those of its logarithm."
)
_OF_DURATIONS = (
    "Since some times were censored, each link was tested by the log-rank test, or by a Cox model "
    "for the ranks of an ordered column and for clustered or weighted rows. Its strength is the "
    "correlation that would give the same statistic in as many rows as there were events."
)


def _versions() -> str:
    libraries = (f"{n} {version(n)}" for n in ("NumPy", "SciPy", "Polars", "scikit-learn"))
    tools = ", ".join([f"Python {platform.python_version()}", *libraries])
    return f"Statwright {__version__} ({tools})"


def _measures(evidence: TargetEvidence) -> Iterator[str]:
    roles, used = evidence.rows.roles, {one.pair.measure for one in evidence.associations}
    if used - {"changes", "log_rank", "cox"} or not used:
        yield _MEASURES
        yield _BY_CHI_SQUARE if roles.is_plain and not evidence.rows.clusters else _BY_MODEL
    if "changes" in used:
        held = panel_units(roles, [])
        yield _IN_PANEL.format(held[0]) if held else _IN_TIME
        own = "correlation of the changes, or else the one" if held else "correlation"
        yield f"Its strength is the {own} that gives the same statistic in independent rows."
    if roles.status:
        yield _OF_DURATIONS
    if units := words.listing(counted_units(*both) for both in evidence.rows.clusters.items()):
        yield f"Errors and degrees of freedom came from the clusters: {units}."
    if roles.weights:
        yield f"Rows were weighted by {roles.weights}, with errors that allow for the weights."
    half = f", of which {evidence.choice.treatment} had half" * bool(evidence.choice.treatment)
    yield f"Holm's method held the chance of any false finding to 5%{half}."


def _counted_once(table: Table) -> str | None:
    return next(iter(table.selection.distinct if table.selection else ()), None)


def paragraph(evidence: TargetEvidence) -> str:
    table, target = evidence.table, evidence.target
    marks = words.listing(f"{name}: {digest}" for name, digest in evidence.checksums.items())
    unit = _counted_once(table)
    which = f"taking the earliest row of each {unit}, which gave" if unit else "which has"
    sentences = [
        f"We analysed {target} in {table.name}, {which} {words.counted(table.n, 'row')}, "
        f"{evidence.n:,} of them with a value for it (SHA-256 of {marks}).",
        f"We tested {words.counted(len(evidence.associations), 'column')} against it"
        + f", having set aside {words.listing(evidence.aside.leaked)} as restating it"
        * bool(evidence.aside.leaked)
        + ".",
        f"It was taken as a rate, {evidence.aside.rate.name}." if evidence.aside.rate else "",
        *_measures(evidence),
        evidence.searched,
    ]
    if model := evidence.model.run:
        errors = {"hc3": "HC3", "ar1": "AR(1)"}.get(model.errors, model.errors)
        family = model.family.replace("cox", "Cox")
        kind = f"{'an' if family[0] in 'aeiou' else 'a'} {family} regression"
        sentences.append(
            f"The adjusted model was {kind}, {model.formula}, on {model.n:,} complete rows with "
            f"{errors} standard errors. Its terms were chosen from the same rows, so its p-values "
            "are descriptive."
        )
    if learned := evidence.prediction.run:
        folds = ", and with the rows of a cluster kept together" * bool(learned.structure.cluster)
        folds = ", which came later than its training rows" if learned.structure.time else folds
        sentences.append(
            f"Prediction was assessed on {learned.n_sampled:,} rows by nested cross-validation, "
            f"with each model prepared, tuned and chosen without its test rows{folds}."
        )
    sentences.append(f"We used {_versions()}, with seed {evidence.request.seed}.")
    return " ".join(filter(None, sentences))


def _reading(evidence: TargetEvidence) -> tuple[str, dict[str, Any]]:
    """The table's files as the command takes them, and the options with which they were read."""
    table, request = evidence.table, evidence.request
    paths = dict.fromkeys(table.source.paths)
    files = [path.name for path in paths if path.exists() and paths.keys().isdisjoint(path.parents)]
    omitted = (*(() if files else _OF_THE_FILE), *(_QUOTING if request.private else ()))
    options = {"counts_in": table.counts_in or request.counts_in, **table.source.options}
    texts = [one.text for one in table.selection.conditions] if table.selection else []
    options["where"] = " and ".join(f"({text})" if texts[1:] else text for text in texts) or None
    options |= {} if table.structure.may_be_guessed else {"structure": False}
    return ",".join(files) or _STAND_IN, {n: v for n, v in options.items() if n not in omitted}


def _pair(table: Table, target: str, name: str, *, in_time: bool) -> Call:
    """The call that looks into one association."""
    groups = [n for n in (name, target) if table.column(n).type == "category"]
    if table.structure.status and not groups:
        return "regress", (" ~ ".join(Expression.column(n).text for n in (target, name)),), {}
    if not groups:
        return "correlate", (name, target), {} if in_time else {"method": "spearman"}
    outcome = target if groups[0] == name else name
    verb = "plot" if table.column(outcome).type == "date" else "compare"
    return verb, (outcome,), {"by": groups[0]}


def _named(evidence: TargetEvidence) -> dict[str, str | None]:
    """The roles that the user named, and the follow-up of a censored target."""
    request, roles = evidence.request, evidence.rows.roles
    named = {"cluster": request.cluster, "time": request.time, "survey_weights": request.weights}
    return named | {"status": roles.status, "event": roles.event, "start": roles.start}


def _of_the_figures(evidence: TargetEvidence) -> dict[str, Call]:
    target, calls = evidence.target, dict[str, Call]()
    for one in (evidence.by_column[name] for name in evidence.profiles if not evidence.aside.rate):
        call = _pair(evidence.table, target, one.column, in_time=one.pair.measure == "changes")
        calls[f"{target} and {one.column}, in full"] = call
    if evidence.model.run:
        calls["The adjusted model"] = "regress", evidence.model.arguments, evidence.model.options
    if evidence.prediction.run:
        calls["The prediction"] = "learn", (), evidence.prediction.options
    return calls


def commands(evidence: TargetEvidence) -> dict[str, str]:
    """By what each makes. They are for a shell whoever asked, as a page goes to other readers."""
    target, request, (file, reading) = evidence.target, evidence.request, _reading(evidence)
    switches = {"rows": not request.private, "predict": request.predict}
    off = {name: False for name, on in switches.items() if not on}
    calls = dict[str, Call]()
    calls["This whole page"] = "report", (), {"target": target, **off, "seed": request.seed}
    calls["The data problems"] = "audit", (), {}
    # The other verbs would keep the later visits, for the columns that change.
    if not _counted_once(evidence.table) or evidence.rows.roles.status:
        calls |= _of_the_figures(evidence)

    def line(verb: str, arguments: Sequence[str], options: Mapping[str, Any]) -> str:
        every = {**({} if verb in ("audit", "plot") else _named(evidence)), **options, **reading}
        given = {name: value for name, value in every.items() if value not in (None, ())}
        return COMMAND_LINE.call(verb, file, *arguments, **given)

    return {title: line(*call) for title, call in calls.items()}


def section(evidence: TargetEvidence, text: str, lines: Mapping[str, str]) -> Section:
    source = evidence.table.source
    where = "Run these in the folder that holds the data."
    if not any(path.is_file() for path in source.paths):
        where = f"To run these, first save the table as {_STAND_IN}."
    if evidence.request.private:
        where += " They omit reading options that could quote the data, and pool no rare labels."
    blocks: list[Block] = [Text(text), Text(where, "muted")]
    for title, line in lines.items():
        blocks += [Text(f"{title}:", "muted"), Text(line, "formula")]
    return Section("Methods", tuple(blocks), anchor="methods", page_only=True)
