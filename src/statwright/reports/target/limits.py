"""What the data cannot show, and what to collect or try next."""

from collections.abc import Iterator

from statwright.core import words
from statwright.core.blocks import Section
from statwright.core.spelling import option
from statwright.reports.records import point
from statwright.reports.target.evidence import TargetEvidence

_GAPPY, _FEW_CASES = 0.8, 30


def section(evidence: TargetEvidence) -> Section:
    points = tuple(map(point, (*_of_links(evidence), *_of_rows(evidence))))
    return Section("Limits and next steps", points, anchor="limits", page_only=True)


def _of_links(evidence: TargetEvidence) -> Iterator[str]:
    target, found = evidence.target, evidence.associations
    if evidence.supported:
        yield (
            f"Cause. Something unmeasured may drive both {target} and a column that goes with it, "
            f"or {target} may drive the column. To find out, assign it at random, and analyse that "
            f"with {option('randomized', True, of='compare')}."
        )
    if held := dict.fromkeys(doubt.held.column for doubt in evidence.doubts.values()):
        yield (
            f"What comes first. Whether to go by an overall link, or by the one with "
            f"{words.listing(held, last='or')} held fixed, depends on how these data arose."
        )
    if evidence.aside.leaks:
        names = words.listing(name for leak in evidence.aside.leaks for name in leak.columns)
        yield f"Timing. Find out whether {names} would be known before {target} is."
    if unsure := [one for one in found if not (one.supported or one.column in evidence.doubts)]:
        n, floor = evidence.detectable_among(unsure)
        widest = max(unsure, key=lambda one: one.interval[1])
        more = " Four times the rows would halve that limit." if floor > 0.1 else ""
        yield (
            f"Weak links. With {n:,} rows, one under a strength of about {words.number(floor, 2)} "
            f"is easily missed; that with {widest.column} could be as strong as "
            f"{words.number(widest.interval[1], 2)}.{more}"
        )
    yield (
        "Combinations. The ranking takes one column at a time, so it misses a link that shows only "
        "in a combination of them. The model of learn can use those."
    )


def _of_rows(evidence: TargetEvidence) -> Iterator[str]:
    table, target = evidence.table, evidence.target
    gappy = [one.column for one in evidence.supported if one.pair.n < _GAPPY * evidence.n]
    if gappy := [target] * (evidence.n < 0.95 * table.n) + gappy:
        yield (
            f"The missing rows. Those that lack {words.listing(gappy, last='or', most=4)} may be "
            "unlike the rest. Collect the values, or run the command missing on the table."
        )
    tally = table.tally(target)
    if table.column(target).is_labelled and tally.counts.min() < _FEW_CASES:
        yield (
            f"Rare outcomes. The rarest value of {target} has few rows, so little can be said of "
            "it. More such cases would help more than more rows of any kind."
        )
    roles = evidence.rows.roles
    others = "otherwise " * bool(evidence.rows.clusters or roles.time)
    timed = f" If they form a series, give {option('time')}."
    yield (
        f"Other cases. The table cannot show whom it represents. The intervals take its rows to be "
        f"{others}independent; if they share a subject or site, give {option('cluster')}."
    ) + (timed if table.names("date") and not roles.time else "")
