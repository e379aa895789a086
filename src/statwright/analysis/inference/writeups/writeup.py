"""The words that are particular to one test. The printer adds those that all tests share."""

from collections.abc import Sequence
from typing import Literal

from statwright.core.blocks import Block
from statwright.core.findings import Finding
from statwright.core.frozen import frozen


@frozen
class Condition:
    """Something that a test needs, and that the data do not break. A broken one is a Finding.

    The data were too few to judge one that is ``unchecked``, and cannot speak to one ``assumed``.
    """

    text: str
    status: Literal["met", "unchecked", "assumed"] = "assumed"


Check = Condition | Finding


@frozen
class Statement:
    """The estimate with its interval as a sentence, and each hypothesis as a clause.

    A summary that ``speaks_for_itself`` needs no verdict when the null is rejected.
    """

    summary: str
    null: str
    claim: str
    speaks_for_itself: bool = False


@frozen
class Writeup:
    """``working`` holds the formulas with these numbers in them.

    ``symbol`` replaces the leading effect size's, and ``reason`` says why the test was chosen.
    ``independence`` replaces the usual condition on the cases. A test that ``ignores`` a role of
    the table, which this clause names, reaches no decision. A paper's results end with the
    ``cited`` sentences.
    """

    name: str
    statement: Statement
    r_call: str
    working: Sequence[str]
    body: Sequence[Block]
    checks: Sequence[Check] = ()
    notes: Sequence[str] = ()
    symbol: str = ""
    reason: str = ""
    independence: str = ""
    ignores: str = ""
    cited: Sequence[str] = ()
