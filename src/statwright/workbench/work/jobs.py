"""Each thing that the page can ask of the worker."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from html import unescape
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from statwright.analysis.prepare.schema import plain
from statwright.core.errors import StatwrightError
from statwright.core.files import write_atomically
from statwright.core.frozen import frozen
from statwright.render.page import fragment
from statwright.render.safe import visible
from statwright.verbs.clean import clean
from statwright.verbs.recipe import Recipe
from statwright.workbench.project import Project
from statwright.workbench.work import forms, grid, overview, roles, script
from statwright.workbench.work.calls import VerbCall
from statwright.workbench.work.document import document_of
from statwright.workbench.work.reach import FileGone, NotAllowed, Reach
from statwright.workbench.work.session import WorkSession

QUICK = ("rows", "cell")
"""The jobs that do not wait for an analysis to end."""
Answer = dict[str, Any]


@frozen
class Jobs:
    """A job on one analysis gets a project that has only that one. Downloads go in ``folder``."""

    session: WorkSession
    reach: Reach
    folder: Path

    def forms(self) -> Answer:
        return forms.all_forms()

    def table(self) -> Answer:
        """The table after its steps, or before the first that fails, with that ``failure``."""
        project, failure = self.reach.project, None
        for n_steps in range(len(project.steps), -1, -1):
            shorter = replace(self.reach, project=replace(project, steps=project.steps[:n_steps]))
            try:
                outline = overview.outline_of(self.session.table(shorter))
                break
            except StatwrightError as error:
                if not n_steps:
                    raise
                failure = refusal(self.session, error)
        return outline | {"failure": failure, "advice": self._advice(outline["findings"])}

    def profiles(self) -> list[Answer]:
        return overview.profiles_of(self.session.table(self.reach).shown)

    def structure(self) -> Answer:
        return roles.structure_of(self.session.table(self.reach).table, self.reach.project.roles)

    def audit(self) -> Answer:
        work = self.session.table(self.reach)
        named = self.reach.project.roles
        table, settled = roles.with_roles(work.table, named), roles.settled_codes(named)
        findings = overview.audit_of(work, table, settled)
        return {"findings": findings, "advice": self._advice(findings)}

    def _advice(self, findings: Sequence[Answer]) -> list[Answer]:
        return self.session.spelling.advice_in(finding["message"] for finding in findings)

    def checksum(self, name: str) -> str:
        return self.reach.checksum(name)

    def rows(
        self,
        start: int,
        count: int,
        columns: Sequence[str],
        sort: str | None = None,
        descending: bool = False,
        search: str = "",
    ) -> Answer:
        work, order = self.session.table(self.reach), None
        if sort is not None or search:
            order = self.session.row_orders.get(
                (work.key, sort, descending, search),
                lambda: grid.row_order(work.shown, sort, descending=descending, search=search),
            )
        return grid.page_of(work.shown, order, start, count, columns)

    def cell(self, position: int, column: str) -> Answer:
        return grid.cell_at(self.session.table(self.reach), position, column)

    def _call(self) -> VerbCall:
        return VerbCall.of(self.reach.project.analyses[0], self.session, self.reach)

    def analysis(self) -> Answer:
        call = self._call()
        fitting = [asdict(one) for one in call.fitting]
        try:
            result = call.run(self.session, self.reach)
        except StatwrightError as error:
            return {"fitting": fitting, "failure": refusal(self.session, error)}
        html, steps = fragment(result), dict[str, Answer]()
        for finding in result.findings:
            if step := call.next_step(finding, self.session, self.reach):
                steps.setdefault(step.offer, {"message": visible(finding.message), **asdict(step)})
        return {
            "fitting": fitting,
            "title": result.title,
            "html": html,
            "next_steps": list(steps.values()),
            "has_charts": bool(result.charts),
            "advice": self.session.spelling.advice_in([unescape(html)]),
        }

    def code(self) -> Answer:
        call = self._call()
        return {
            "python": script.python_for(call, self.session, self.reach),
            "command": script.commands_for(call, self.session, self.reach),
        }

    def save_result(self, name: str, option: str | None = None) -> str:
        """The result, or the file that one of its verb's options writes."""
        call = self._call()
        if option is None:
            return self._download(name, call.run(self.session, self.reach).save)
        if not (option in call.verb.options and forms.writes(call.verb.options[option])):
            raise StatwrightError("This analysis writes no such file.")
        return self._download(name, lambda to: call.run(self.session, self.reach, **{option: to}))

    def save_document(self, name: str) -> str:
        return self._download(name, document_of(self.session, self.reach).save)

    def save_script(self, name: str) -> str:
        text = script.script_of(self.session, self.reach)
        return self._download(name, lambda path: write_atomically(path, text.encode()))

    def save_table(self, name: str) -> str:
        table = self.session.table(self.reach).table
        return self._download(name, lambda path: clean(table, recipe=Recipe(), output=path))

    def _download(self, name: str, write: Callable[[Path], object]) -> str:
        """Several files, as of a result's charts, become one archive."""
        self.folder.mkdir()
        write(path := self.folder / Path(name).name)
        if len(written := list(self.folder.iterdir())) > 1:
            with ZipFile(path.with_suffix(".zip"), "w") as archive:
                for one in written:
                    archive.write(one, one.name)
                    one.unlink()
        return self.folder.name


def answer(session: WorkSession, message: Mapping[str, Any]) -> Any:
    if (name := message["job"]).startswith("_") or name not in vars(Jobs):
        raise StatwrightError("The workbench has no such job.")
    reach = Reach(Project.of(message["project"]), message["allowed"])
    job = getattr(Jobs(session, reach, Path(message["folder"])), name)
    return plain(job(**message["arguments"]))


def refusal(session: WorkSession, error: StatwrightError) -> Answer:
    """With what the page needs to offer a way out."""
    return {
        "message": str(error),
        "advice": session.spelling.advice_in([str(error)]),
        "asks_for": error.place if isinstance(error, NotAllowed) else None,
        "file_gone": error.name if isinstance(error, FileGone) else None,
    }
