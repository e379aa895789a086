"""What to say when a method for plain rows is run on a table whose rows are not plain."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from statwright.core import words
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.result import R
from statwright.core.spelling import Blank, current, option
from statwright.methods.addendum import Addendum
from statwright.methods.structure.found import FoundStructure
from statwright.methods.structure.honouring import Inquiry, Role, honoured
from statwright.methods.structure.text import Doubt
from statwright.table.structure import Structure
from statwright.table.table import Table

_SUPPOSING = "If the rows were independent, complete and of equal weight"
_IN_DOUBT = {
    "clustered": "rows with the same {} may belong together",
    "time_series": "the rows may be a series in {}",
    "row_order": "{} may be a series in the order of the rows",
    "censored": "{} may be cut short in some rows",
    "survey_weights": "{} may be a sampling weight",
}


def command(verb: str, *arguments: str, **options: object) -> str:
    """Another verb on the same table, with those of the options that have a value."""
    given = {name: value for name, value in options.items() if value}
    return current.get().call(verb, Blank("DATA"), *arguments, **given)


@frozen
class IgnoredRoles:
    """``reason`` is a clause on what the rows are. The ``findings`` name the way out."""

    reason: str
    findings: Sequence[Finding]

    @classmethod
    def of(
        cls, table: Table, inquiry: Inquiry, instead: str = "", found: FoundStructure | None = None
    ) -> "IgnoredRoles | None":
        """The roles that bear on this question, if any. ``instead`` is a command that uses them."""
        if not (roles := list(_roles(honoured(table, inquiry, ask=False, found=found)))):
            return None
        remedy = f"For an answer that allows for it, run {instead}. " * bool(instead)
        remedy += f"To take the rows as they stand, give {option('structure', False)}."
        findings = [
            replace(role, message=f"This method ignores that {role.message}. {remedy}")
            for role in roles
        ]
        return cls(words.listing(role.message for role in roles), findings)

    def qualified(self, result: R) -> R:
        """The result as it is, with a warning after its conclusion."""
        warning = f"This ignores that {self.reason}, so it supports no claim beyond these rows."
        return Addendum([warning], objections=self.findings).added_to(result)

    def withheld(self, result: R) -> R:
        """The result with its figures, and with its conclusion only as a supposition."""
        return replace(
            result,
            conclusion=f"These figures support no claim, since they ignore that {self.reason}.",
            findings=(*self.findings, *result.findings),
            notes=(f"{_SUPPOSING}: {result.conclusion}", *result.notes),
        )


def qualified(
    result: R, table: Table, names: Sequence[str], instead: str = "", settled: Sequence[Role] = ()
) -> R:
    """A description of the rows at hand, with a warning if it cannot be taken beyond them."""
    ignored = IgnoredRoles.of(table, Inquiry(names, settled=settled), instead)
    return ignored.qualified(result) if ignored else result


def _roles(table: Table) -> Iterator[Finding]:
    """A problem for each role, whose message is only a clause."""
    yield from _evident(table.structure)
    for finding in table.findings:
        if isinstance(finding.evidence, Doubt):
            clause = _IN_DOUBT[finding.code].format(finding.columns[0])
            yield Finding(finding.code, "problem", clause, finding.columns)


def _evident(roles: Structure) -> Iterator[Finding]:
    if name := roles.cluster:
        yield Finding("clustered", "problem", f"rows with the same {name} belong together", (name,))
    if axis := roles.time:
        clause = f"the rows are a series in {axis.clock.name}"
        yield Finding("time_series", "problem", clause, axis.columns)
    if roles.duration and roles.status:
        clause = f"{roles.duration} is cut short where {roles.status} is not {roles.event}"
        yield Finding("censored", "problem", clause, (roles.duration, roles.status))
    if name := roles.weights:
        yield Finding("survey_weights", "problem", f"{name} is a sampling weight", (name,))
