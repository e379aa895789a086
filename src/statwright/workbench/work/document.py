"""A project's analyses and notes as one result, to save as a page or for Word."""

from dataclasses import replace

from statwright.core import progress, words
from statwright.core.blocks import Text
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.result import Result
from statwright.reports.combined import combined
from statwright.verbs.registry import VERBS
from statwright.workbench.project import DocumentEntry
from statwright.workbench.work.calls import VerbCall
from statwright.workbench.work.labels import step_label, verb_label
from statwright.workbench.work.reach import NotAllowed, Reach
from statwright.workbench.work.session import WorkSession


def document_of(session: WorkSession, reach: Reach) -> Result:
    project = reach.project
    needs_data = project.steps or not all(
        _does_without_table(session, reach, e) for e in project.analyses
    )
    summary, parts = _on_the_data(session, reach) if project.data and needs_data else ("", [])
    for entry in progress.track(project.analyses, "Running", len(project.analyses)):
        if entry.verb or entry.question:
            parts.append(_annotated(_result_of(entry, session, reach), entry))
        else:
            heading = [f"# {' '.join(entry.title.split())}"] if entry.title.strip() else []
            parts.append("\n\n".join([*heading, *entry.note.splitlines()]))
    n_failed = sum(isinstance(part, Result) and part.method == "not_run" for part in parts)
    if n_failed:
        summary += f" {words.counted(n_failed, 'analysis', 'analyses')} could not be run."
    return combined(parts, project.title or "Results", summary.strip())


def _does_without_table(session: WorkSession, reach: Reach, entry: DocumentEntry) -> bool:
    if entry.question or entry.verb not in VERBS:
        return not entry.question
    call = VerbCall.of(entry, session, reach)
    return call.table_option is None or call.reads_file_itself(reach)


def _on_the_data(session: WorkSession, reach: Reach) -> tuple[str, list[Result | str]]:
    """An opening sentence, and an account of the steps."""
    work, name = session.table(reach), reach.project.data
    size = words.counted(work.stored.n, "row"), words.counted(len(work.stored.columns), "column")
    summary = f"The data are {work.stored.name}, with {words.listing(size)}."
    if (accepted := reach.project.files[str(name)].sha256) and accepted != reach.checksum(
        str(name)
    ):
        summary += " The file has changed since the project was made."
    if work.cleaned is None:
        return summary, []
    steps = [
        Text(f"{step_label(step['do'])}: {step['summary']}.", "point")
        for step in work.cleaned.tables["steps"]
    ]
    return summary, [replace(Result.of(work.cleaned), title="Preparation", notes=(), body=steps)]


def _result_of(entry: DocumentEntry, session: WorkSession, reach: Reach) -> Result:
    try:
        return VerbCall.of(entry, session, reach).run(session, reach)
    except NotAllowed:
        raise
    except StatwrightError as error:
        title = verb_label(entry.verb) if entry.verb in VERBS else "Question"
        problem = Finding("not_run", "problem", str(error))
        return Result(
            "not_run", "This analysis could not be run.", findings=[problem], title=title, body=()
        )


def _annotated(result: Result, entry: DocumentEntry) -> Result:
    note = (Text(line.strip()) for line in entry.note.splitlines() if line.strip())
    return replace(result, title=entry.title or result.title, body=(*note, *result.blocks))
