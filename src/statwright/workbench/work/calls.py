"""An entry of the document as a call of its verb: to run it, and to write it down."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.options import Option, options_of
from statwright.core.result import Result
from statwright.verbs.questions import FittingAnalysis, fitting_analyses, next_analysis
from statwright.verbs.read import read
from statwright.verbs.registry import VERBS, Verb
from statwright.workbench.project import DocumentEntry
from statwright.workbench.work.forms import own_table
from statwright.workbench.work.reach import Reach
from statwright.workbench.work.roles import outcome_among, roles_for
from statwright.workbench.work.session import WorkSession, stamped


@frozen
class VerbCall:
    """``options`` are as the project has them. ``fitting`` are the answers to a question."""

    verb: Verb
    options: Mapping[str, Any]
    fitting: tuple[FittingAnalysis, ...] = ()

    @classmethod
    def of(cls, entry: DocumentEntry, session: WorkSession, reach: Reach) -> "VerbCall":
        if question := entry.question:
            table = session.table(reach).shown
            fitting = fitting_analyses(table, question.outcome, question.others)
            return cls(VERBS[fitting[0].verb], fitting[0].options, fitting)
        if entry.verb not in VERBS:
            raise StatwrightError(f"This version has no analysis {words.quoted(entry.verb)}.")
        return cls(VERBS[entry.verb], entry.options)

    @property
    def table_option(self) -> Option | None:
        """Where the project's table goes, if the verb is to have it.

        One that can do without gets it if given a column. If it takes no column, it gets the table
        unless values for some are typed in its place.
        """
        option, declared = own_table(self.verb.options), self.verb.options
        if option is None or option.name in self.options:
            return None
        if option.parameter.default is option.parameter.empty:
            return option
        given = [declared[name] for name in self.options if name in declared]
        if any(one.kind == "column" for one in declared.values()):
            return option if any(one.kind == "column" for one in given) else None
        return None if any(one.is_by_column for one in given) else option

    def reads_file_itself(self, reach: Reach) -> bool:
        """A verb with the options of ``read`` gets the file unread, since it may be no table."""
        has_them = options_of(read).keys() - {"data"} <= self.verb.options.keys()
        return has_them and not reach.project.steps

    def arguments(
        self,
        reach: Reach,
        table: Callable[[], Any],
        locate: Callable[[object], str],
        reader: Callable[..., Any],
    ) -> tuple[list[Any], dict[str, Any]]:
        """What to pass by position and by name. ``table`` gives the project's on demand.

        Any further table goes through the ``reader``, with the project's reading options.
        """
        declared = self.verb.options
        given = reach.resolved(self.options, declared, locate)
        for name in (name for name in given if declared[name].kind == "file"):
            # The data may have been opened unasked, and as a recipe they could name other files.
            if reach.stored_place(self.options[name]) == reach.project.data_place:
                raise StatwrightError(f"{declared[name].spelled} cannot be the table itself.")
        if option := self.table_option:
            for name in (name for name in given if declared[name].kind == "table"):
                reading = reach.resolved(reach.project.reading, options_of(read), locate)
                given[name] = reader(given[name], **reading)
            given = roles_for(reach.project.roles, declared, given) | given
            if self.reads_file_itself(reach):
                given = reach.resolved(reach.project.reading, declared, locate) | given
                given[option.name] = locate(reach.project.data)
            else:
                given[option.name] = table()
        positions: list[Any] = []
        for name, one in declared.items():
            if one.parameter.kind is one.parameter.VAR_POSITIONAL:
                several = given.pop(name, [])
                positions += several if isinstance(several, list) else [several]
            elif name not in given and one.parameter.default is one.parameter.empty:
                raise StatwrightError(f"Fill in {one.spelled} to see the result.")
            elif one.is_positional:
                positions.append(given.pop(name, None))
        while positions and positions[-1] is None:
            positions.pop()
        return positions, given

    def next_step(
        self, finding: Finding, session: WorkSession, reach: Reach
    ) -> FittingAnalysis | None:
        """The analysis that would look into one of this one's findings, on the same rows."""
        if self.table_option is None or self.reads_file_itself(reach):
            return None
        outcome = outcome_among(finding.columns, self.verb.options, self.options)
        step = next_analysis(session.table(reach).shown, finding, outcome, self.options)
        if step is None or (step.verb == self.verb.name and not outcome):
            return None
        rows = {name: self.options[name] for name in ("where", "split") if name in self.options}
        return replace(step, options={**step.options, **rows})

    def run(self, session: WorkSession, reach: Reach, **writing: Any) -> Result:
        """The result, which is kept unless options for ``writing`` a file are added."""
        standing: list[Any] = []

        def table() -> Any:
            standing.append((work := session.table(reach)).key)
            return work.table

        positions, keywords = self.arguments(reach, table, stamped(reach, standing), read)
        if writing:
            return self.verb.function(*positions, **keywords, **writing)
        key = json.dumps([self.verb.name, self.options, keywords, standing], default=str)
        # As a plain Result it holds no table or model, so many can be kept.
        return session.results.get(
            key, lambda: Result.of(self.verb.function(*positions, **keywords))
        )
