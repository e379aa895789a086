"""A conclusion that rests on a few rows or on one choice of method, in words."""

from collections.abc import Sequence

from statwright.core import words
from statwright.core.findings import Finding
from statwright.methods.challenge.claim import Claim
from statwright.methods.challenge.rows import Reliance
from statwright.methods.challenge.trial import Objection
from statwright.methods.verdict import Verdict


def _change(first: Verdict, second: Verdict, alpha: float) -> str:
    if first.p_value < alpha <= second.p_value:
        return "the evidence is gone"
    if second.p_value < alpha <= first.p_value:
        return "there is clear evidence"
    return (
        "the sign changes" if first.estimate * second.estimate < 0 else "the size changes greatly"
    )


def on_rows(claim: Claim, found: Reliance, what: str, alpha: float) -> Objection:
    """``what`` names the estimate."""
    count = len(found.rows)
    rows = f"{words.agree(count, 'row', 'rows')} {words.listing(map(str, found.rows))}"
    them = words.agree(count, "it", "them")
    full, rest = (
        f"{words.number(v.estimate, 3)} ({words.p_clause(v.p_value)})"
        for v in (found.full, found.rest)
    )
    message = (
        f"The result rests on {rows}. Without {them}, {what} is {rest} instead of {full}. Check "
        "the values there. If they are right, report the result both ways."
    )
    change = _change(found.full, found.rest, alpha)
    return Objection(
        f"But {what} rests on {rows}: without {them}, {change}.",
        Finding("fragile", "caution", message, claim.subjects, count, found.rows),
    )


def on_ranks(columns: Sequence[str], own: Verdict, ranks: Verdict, alpha: float) -> Objection:
    change = _change(own, ranks, alpha)
    message = (
        f"The result depends on using the values rather than their ranks: by ranks, {change} "
        f"({words.p_clause(ranks.p_value)}, against {words.p_clause(own.p_value)}). Extreme values "
        "or a long tail can do this. Look at the chart, and decide whether the mean or the typical "
        "case is what matters."
    )
    finding = Finding("fragile", "caution", message, tuple(columns))
    return Objection(f"But by ranks, {change}.", finding)


def on_gaps(
    claim: Claim, own: Verdict, imputed: Verdict, auxiliary: Sequence[str], alpha: float
) -> Objection:
    change = _change(own, imputed, alpha)
    helped = f" from {words.listing(auxiliary)}" * bool(auxiliary)
    message = (
        f"The result depends on dropping the incomplete rows: with their gaps imputed{helped}, "
        f"{change} ({words.p_clause(imputed.p_value)}, against {words.p_clause(own.p_value)}, both "
        "for a straight line). Find out why values are missing. compare and regress take --missing "
        "impute, with such columns in --auxiliary."
    )
    finding = Finding("fragile", "caution", message, claim.columns)
    return Objection(f"But with the gaps imputed, {change}.", finding)
