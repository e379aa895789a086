"""The few sentences with which a report opens: what could mislead, then what stands out."""

from collections.abc import Iterator, Sequence
from math import isclose

from statwright.analysis.describe.description_text import figure
from statwright.analysis.describe.summary import Summary
from statwright.core import words
from statwright.core.blocks import Text
from statwright.core.findings import Finding
from statwright.methods.association import Relationship
from statwright.reports.records import STRONG_SKEW, point
from statwright.reports.table.cards import anchor_of
from statwright.reports.table.gaps import Gaps
from statwright.reports.table.relationships import PairSearch
from statwright.table.table import Table

MOST_POINTS = 5
_NOTABLE = 0.3
# The sentence on gaps already says what these findings do.
_SAID_BELOW = ("heavy_missing",)


def highlights(
    table: Table,
    summaries: Sequence[Summary],
    findings: Sequence[Finding],
    gaps: Gaps,
    found: PairSearch,
    captions: Sequence[str],
    most: int = MOST_POINTS,
) -> list[Text]:
    """``captions`` say what each charted relationship shows."""
    missing = list(_gaps(table, gaps))
    related = [*_relationships(found, captions), *_reversal(found), *_near_copies(found)]
    heavy = gaps.n_complete < 0.9 * table.n
    middle = missing + related if heavy else related + missing
    return [*_warnings(findings), *middle, *_shapes(table, summaries)][:most]


def _warnings(findings: Sequence[Finding]) -> Iterator[Text]:
    """The gravest finding in full, since it bears on all that follows."""
    problems = [f for f in findings if f.severity == "problem"]
    cautions = [f for f in findings if f.severity == "caution" and f.code not in _SAID_BELOW]
    if len(problems) > 1:
        lead = f"{len(problems):,} problems to deal with first. The chief one:"
        yield point(f"{lead} {problems[0].message}", "checks")
    elif problems:
        yield point(f"A problem to deal with first: {problems[0].message}", "checks")
    elif cautions:
        others = f" The checks list {len(cautions) - 1:,} more." if cautions[1:] else ""
        yield point(cautions[0].message + others, "checks")


def _gaps(table: Table, gaps: Gaps) -> Iterator[Text]:
    if not gaps.columns:
        return
    worst, lacking = gaps.columns[0], table.n - gaps.n_complete
    share = words.percent(worst.n_missing / table.n)
    rows = words.counted(lacking, "row")
    if len(gaps.columns) == 1:
        yield point(f"Only {worst.name} has gaps: {rows} ({share}).", "missing")
        return
    some = f"{rows} ({words.percent(lacking / table.n)}) {words.agree(lacking, 'lacks', 'lack')}"
    lack = some if gaps.n_complete else "Every row lacks"
    yield point(f"{lack} at least one value, most often {worst.name} ({share}).", "missing")


def _leading(found: PairSearch) -> list[Relationship]:
    """The strongest that is no near-copy, then the strongest between two other columns."""
    pairs = [pair for pair in found.charted if not pair.is_near_copy]
    named = {name for pair in pairs[:1] for name in (pair.x, pair.y)}
    others = [r for r in pairs if r.strength >= _NOTABLE and named.isdisjoint((r.x, r.y))]
    return pairs[:1] + others[:1]


def _relationships(found: PairSearch, captions: Sequence[str]) -> Iterator[Text]:
    for pair in _leading(found):
        at = found.charted.index(pair)
        text = f"{captions[at].removesuffix('.')} ({pair.cell})."
        text = captions[at] if pair.measure == "changes" else text
        if found.strongest[0].strength < _NOTABLE:
            text = f"No two columns are strongly related. The clearest pattern is weak: {text}"
        if look := found.undone.get(pair):
            text += f" But that {look.clause}."
        yield point(text, f"pair-{at + 1}")
    is_open = any(own.doubts for own in found.honoured.values())
    if not found.strongest and found.n_pairs and not is_open:
        yield point("No relationship between two columns stands clear of chance.", "relationships")


def _reversal(found: PairSearch) -> Iterator[Text]:
    """The first, unless it has a chart and a point has told of that fate by that column."""
    told = [found.undone[pair].held for pair in _leading(found) if pair in found.undone]
    for pair, look in list(found.undone.items())[:1]:
        known = any((h.fate, h.column) == (look.held.fate, look.held.column) for h in told)
        if not (known and pair in found.charted):
            yield point(f"The link between {pair.x} and {pair.y} {look.clause}.", "reversal-1")


def _near_copies(found: PairSearch) -> Iterator[Text]:
    if copies := [f"{r.x} with {r.y}" for r in found.strongest if r.is_near_copy]:
        some = words.listing(copies[:3]) + (", among others" if copies[3:] else "")
        yield point(f"Some columns move almost in lockstep: {some}.", "relationships")


def _shapes(table: Table, summaries: Sequence[Summary]) -> Iterator[Text]:
    """Columns whose mean would mislead."""
    measured = [s for s in summaries if s.type == "number" and s.shape and s.n_distinct > 20]
    if skewed := [s for s in measured if abs(s.skewness or 0) > STRONG_SKEW and s.iqr]:
        worst = max(skewed, key=_mean_from_median)
        mean, median = (figure(worst.record(), field) for field in ("mean", "median"))
        text = f"{worst.name} is {worst.shape}: its mean is {mean}, but its median is {median}."
        if _mean_from_median(worst) > 0.2:
            yield point(text, anchor_of(table, worst.name))
    if peaked := [s.name for s in measured if (s.n_modes or 0) > 1]:
        have = f"{words.listing(peaked, most=2)} {words.agree(len(peaked), 'has', 'have')}"
        text = f"{have} more than one peak, which a mean would hide."
        yield point(text, anchor_of(table, peaked[0]))


def _mean_from_median(summary: Summary) -> float:
    """In IQRs; or 0 when the two differ by under a tenth, which would mislead nobody."""
    mean, median = float(summary.mean or 0), float(summary.median or 0)
    return 0.0 if isclose(mean, median, rel_tol=0.1) else abs(mean - median) / (summary.iqr or 1)
