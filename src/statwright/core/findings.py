"""Things that a reader of a result should know about the data."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, get_args

from statwright.core.codes import Code
from statwright.core.frozen import frozen

Severity = Literal["problem", "caution", "note"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)


class Evidence:
    """The facts from which a finding's message was written. Code reads these, never the message."""


@frozen
class Measured(Evidence):
    """A figure, with the ``limit`` that it passed or the ``p_value`` of its test."""

    value: float | None
    limit: float | None = None
    p_value: float | None = None


@frozen
class LeftOut(Evidence):
    """The finding counts rows of the file that were not read as data."""


@dataclass(frozen=True)
class Finding:
    """One fact about the data, with its evidence and the next step in ``message``.

    A ``problem`` makes an answer unsafe until it is dealt with. A finding with no ``columns``
    concerns the whole table. ``count`` is how many cells or rows it touches, and ``rows`` holds
    a few of them, counting data rows from 1. Further facts are in ``evidence``, which is not saved.
    """

    code: Code
    severity: Severity
    message: str
    columns: tuple[str, ...] = ()
    count: int | None = None
    rows: tuple[int, ...] = ()
    evidence: Evidence | None = field(default=None, compare=False, repr=False)


def gravest_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """The distinct findings by severity, keeping their order within one severity."""
    distinct = dict.fromkeys(findings)
    return tuple(sorted(distinct, key=lambda finding: SEVERITIES.index(finding.severity)))
