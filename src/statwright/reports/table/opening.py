"""What a report's opening says of the links between columns, and of their shapes."""

from collections.abc import Iterator, Sequence
from math import isclose

from statwright.analysis.describe.description_text import figure
from statwright.analysis.describe.summary import Summary
from statwright.core import words
from statwright.core.blocks import Text
from statwright.methods.association import Relationship
from statwright.reports.profile_text import further_links
from statwright.reports.records import STRONG_SKEW, point
from statwright.reports.table.cards import anchor_of
from statwright.reports.table.main_thing import Focus
from statwright.reports.table.relationships import PairSearch
from statwright.table.table import Table

_NOTABLE = 0.3


def of_links(found: PairSearch, captions: Sequence[str], focus: Focus) -> Iterator[Text]:
    """``captions`` say what each charted relationship shows."""
    subject = focus.subject
    yield from (_told(found, pair, captions) for pair in found.told)
    further = {
        name: pair.estimate if pair.measure == "spearman" else 0
        for name, pair in found.own.items()
        if pair not in found.told and pair not in found.undone
    }
    if subject and further:
        yield point(further_links(subject.name, further), "relationships")
    is_open = any(own.doubts for own in found.honoured.values())
    if subject and not found.own and found.n_pairs and not (is_open or found.unclear):
        in_time = any(own.table.structure.time for own in found.honoured.values())
        said = f"No other column goes with {subject.name} more than chance would explain"
        yield point(said + ", once time is allowed for" * in_time + ".", "relationships")
    elif not (subject or focus.follow_up or found.strongest or is_open) and found.n_pairs:
        yield point("No relationship between two columns stands clear of chance.", "relationships")


def of_surprises(found: PairSearch, captions: Sequence[str], focus: Focus) -> Iterator[Text]:
    """A reversal, and the closest other links unless the table is plainly about its subject."""
    reversed_pairs = [r for r, look in found.undone.items() if look.held.fate == "reverses"]
    is_sure = bool(focus.follow_up or (focus.subject and focus.subject.is_named and found.told[1:]))
    named = {name for pair in found.told[:1] for name in (pair.x, pair.y)}
    said = list(found.told)
    for pair in (pair for pair in found.charted if pair not in found.own.values() and not is_sure):
        is_notable = pair.strength >= _NOTABLE or not (focus.subject or said)
        if (
            is_notable
            and not {pair.x, pair.y} <= named
            and len(said) < len(found.told) + 1 + (not found.told)
        ):
            said.append(pair)
            named |= {pair.x, pair.y}
            yield _told(found, pair, captions)
    for pair in [
        r for r in reversed_pairs[:1] if r not in said and (r in found.own.values() or not is_sure)
    ]:
        yield point(
            f"The link between {pair.x} and {pair.y} {found.undone[pair].clause}.", "reversal-1"
        )


def _told(found: PairSearch, pair: Relationship, captions: Sequence[str]) -> Text:
    at = found.charted.index(pair)
    text = captions[at]
    if pair.measure == "spearman" and pair not in found.told:
        text = (
            f"{text.removesuffix('.')} (a rank correlation of {words.correlation(pair.estimate)})."
        )
    if look := found.undone.get(pair):
        text += f" But that {look.clause}."
    return point(text, f"pair-{at + 1}")


def of_shapes(table: Table, summaries: Sequence[Summary]) -> Iterator[Text]:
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
