"""The few sentences with which a report opens: what could mislead, then what stands out."""

from collections.abc import Iterator, Sequence
from math import isclose

from statwright.analysis.describe.description_text import figure
from statwright.analysis.describe.summary import Summary
from statwright.core import words
from statwright.core.blocks import Text
from statwright.core.findings import Finding
from statwright.reports.table.cards import anchor_of
from statwright.reports.table.gaps import Gaps
from statwright.reports.table.relationships import PairSearch
from statwright.reports.table.relationships_text import strength_of
from statwright.table.table import Table

MOST_POINTS = 5
_NOTABLE = 0.3
# The sentence on gaps already says what these findings do.
_SAID_BELOW = ("heavy_missing",)
Point = tuple[str, str]
"""A sentence, and the anchor of its evidence."""


def highlights(
    table: Table,
    summaries: Sequence[Summary],
    findings: Sequence[Finding],
    gaps: Gaps,
    found: PairSearch,
    captions: Sequence[str],
) -> list[Text]:
    """``captions`` say what each charted relationship shows."""
    missing, related = list(_gaps(table, gaps)), list(_relationships(found, captions))
    related += list(_reversal(found, related))
    related += _near_copies(found)
    heavy = gaps.n_complete < 0.9 * table.n
    middle = missing + related if heavy else related + missing
    points = [*_warnings(findings), *middle, *_shapes(table, summaries)]
    return [Text(text, "point", link) for text, link in points[:MOST_POINTS]]


def _warnings(findings: Sequence[Finding]) -> Iterator[Point]:
    """The gravest finding in full, since it bears on all that follows."""
    problems = [finding for finding in findings if finding.severity == "problem"]
    grave = problems or [
        f for f in findings if f.severity == "caution" and f.code not in _SAID_BELOW
    ]
    if not grave:
        return
    kind = "problem" if problems else "caution"
    lead = (
        f"{words.counted(len(grave), kind)} to deal with first. The chief one: " if problems else ""
    )
    others = f" The checks list {len(grave) - 1:,} more." if len(grave) > 1 and not problems else ""
    if len(problems) == 1:
        lead = "A problem to deal with first: "
    yield lead + grave[0].message + others, "checks"


def _gaps(table: Table, gaps: Gaps) -> Iterator[Point]:
    if not gaps.columns:
        return
    worst, lacking = gaps.columns[0], table.n - gaps.n_complete
    share = words.percent(worst.n_missing / table.n)
    if len(gaps.columns) == 1:
        yield f"Only {worst.name} has gaps: {words.counted(lacking, 'row')} ({share}).", "missing"
        return
    rows = f"{words.counted(lacking, 'row')} ({words.percent(lacking / table.n)})"
    lack = (
        f"{rows} {words.agree(lacking, 'lacks', 'lack')}" if gaps.n_complete else "Every row lacks"
    )
    yield f"{lack} at least one value, most often {worst.name} ({share}).", "missing"


def _relationships(found: PairSearch, captions: Sequence[str]) -> Iterator[Point]:
    """The strongest that is no near-copy, then the strongest between two other columns."""
    mentioned: set[str] = set()
    for number, (pair, caption) in enumerate(zip(found.charted, captions, strict=True), 1):
        weak = pair.strength < _NOTABLE
        if pair.is_near_copy or (mentioned and (weak or mentioned & {pair.x, pair.y})):
            continue
        text = f"{caption.removesuffix('.')} ({strength_of(pair)})."
        if weak and found.strongest[0].strength < _NOTABLE:
            text = f"No two columns are strongly related. The clearest pattern is weak: {text}"
        text += "".join(f" But that {one.clause}." for one in found.reversed if one.pair == pair)
        yield text, f"pair-{number}"
        if mentioned:
            return
        mentioned |= {pair.x, pair.y}
    if not found.strongest and found.n_pairs:
        yield "No relationship between two columns stands clear of chance.", "relationships"


def _reversal(found: PairSearch, told: Sequence[Point]) -> Iterator[Point]:
    """The first, unless a point has told it."""
    for one in found.reversed[:1]:
        if one.pair not in found.charted or not any(one.clause in text for text, _ in told):
            yield f"The link between {one.pair.x} and {one.pair.y} {one.clause}.", "reversal-1"


def _near_copies(found: PairSearch) -> Iterator[Point]:
    if copies := [f"{r.x} with {r.y}" for r in found.strongest if r.is_near_copy]:
        more = ", among others" if len(copies) > 3 else ""
        yield (
            f"Some columns move almost in lockstep: {words.listing(copies[:3])}{more}.",
            "relationships",
        )


def _shapes(table: Table, summaries: Sequence[Summary]) -> Iterator[Point]:
    """Columns whose mean would mislead."""
    measured = [s for s in summaries if s.type == "number" and s.shape and s.n_distinct > 20]
    if skewed := [s for s in measured if s.shape and s.shape.startswith("strongly") and s.iqr]:
        worst = max(skewed, key=_mean_from_median)
        mean, median = (figure(worst.record(), field) for field in ("mean", "median"))
        text = f"{worst.name} is {worst.shape}: its mean is {mean}, but its median is {median}."
        if _mean_from_median(worst) > 0.2:
            yield text, anchor_of(table, worst.name)
    if peaked := [s.name for s in measured if (s.n_modes or 0) > 1]:
        have = words.agree(len(peaked), "has", "have")
        text = (
            f"{words.listing(peaked, most=2)} {have} more than one peak, which a mean would hide."
        )
        yield text, anchor_of(table, peaked[0])


def _mean_from_median(summary: Summary) -> float:
    """In IQRs; or 0 when the two differ by under a tenth, which would mislead nobody."""
    mean, median = float(summary.mean or 0), float(summary.median or 0)
    return 0.0 if isclose(mean, median, rel_tol=0.1) else abs(mean - median) / (summary.iqr or 1)
