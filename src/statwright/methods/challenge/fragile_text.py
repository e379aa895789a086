"""A conclusion that rests on a few rows or on one choice of method, in words."""

from collections.abc import Sequence

from statwright.core import words
from statwright.core.findings import Finding
from statwright.core.spelling import option
from statwright.methods.challenge.trial import Objection
from statwright.methods.verdict import Rerun

_CHANGES = {
    "lost": "the evidence is gone",
    "gained": "there is clear evidence",
    "sign": "the sign changes",
    "size": "the size changes greatly",
}


def _objection(found: Rerun, columns: Sequence[str], way: str, message: str) -> Objection:
    count = len(found.rows) or None
    finding = Finding("fragile", "caution", message, tuple(columns), count, found.rows, found)
    return Objection(f"But {way}, {_CHANGES[found.change]}.", finding)


def _against(found: Rerun) -> str:
    return f"{words.p_clause(found.other.p_value)}, against {words.p_clause(found.own.p_value)}"


def on_rows(found: Rerun, columns: Sequence[str], what: str) -> Objection:
    """``what`` names the estimate."""
    rows = f"{words.agree(len(found.rows), 'row', 'rows')} {words.listing(map(str, found.rows))}"
    return on_some(found, columns, what, rows, words.agree(len(found.rows), "it", "them"))


def on_some(found: Rerun, columns: Sequence[str], what: str, rows: str, them: str) -> Objection:
    """The same for any ``rows`` that have a name."""
    full, rest = (
        f"{words.number(v.estimate, 3)} ({words.p_clause(v.p_value)})"
        for v in (found.own, found.other)
    )
    message = (
        f"The result rests on {rows}. Without {them}, {what} is {rest} instead of {full}. Check "
        "the values there. If they are right, report the result both ways."
    )
    return _objection(found, columns, f"{what} rests on {rows}: without {them}", message)


def on_ranks(found: Rerun, columns: Sequence[str]) -> Objection:
    message = (
        "The result depends on using the values rather than their ranks: by ranks, "
        f"{_CHANGES[found.change]} ({_against(found)}). Extreme values or a long tail can do this. "
        "Look at the chart, and decide whether the mean or the typical case is what matters."
    )
    return _objection(found, columns, "by ranks", message)


def on_gaps(found: Rerun, columns: Sequence[str], auxiliary: Sequence[str]) -> Objection:
    helped = f" from {words.listing(auxiliary)}" if auxiliary else ""
    message = (
        f"The result depends on dropping the incomplete rows: with their gaps imputed{helped}, "
        f"{_CHANGES[found.change]} ({_against(found)}, both for a straight line). Find out why "
        f"values are missing. compare and regress take {option('missing', 'impute')}, with such "
        f"columns in {option('auxiliary')}."
    )
    return _objection(found, columns, "with the gaps imputed", message)
