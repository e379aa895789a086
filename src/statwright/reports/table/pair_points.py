"""One pair of columns as a point of an opening, and what the kinds of points share."""

from statwright.core import words
from statwright.core.blocks import Text
from statwright.methods.association import Relationship
from statwright.reports.profile_text import TIGHT
from statwright.reports.records import point
from statwright.reports.rows import ReportRows
from statwright.reports.table.focus import Focus
from statwright.reports.table.relationships import PairSearch
from statwright.table.table import Table

PARTING, LOOSE, MOST_GROUPS, MOST_PROFILED = 0.5, 0.4, 12, 100_000


def point_of(table: Table, found: PairSearch, pair: Relationship, text: str) -> Text:
    is_tight = pair.measure == "spearman" and pair.strength >= TIGHT
    is_tight &= min(len(table.tally(name)) for name in (pair.x, pair.y)) > 2
    if is_tight and pair in found.told[:1]:
        text = in_full(found, pair, text)
    if look := found.undone.get(pair):
        text += f" But that {look.clause}."
    return point(text, f"pair-{found.charted.index(pair) + 1}")


def in_full(found: PairSearch, pair: Relationship, caption: str) -> str:
    if pair.measure == "spearman":
        size = words.correlation(pair.estimate)
        return f"{caption.removesuffix('.')} (a rank correlation of {size})."
    parted = also_parted(found, pair)
    return caption + f" Those groups also differ in {words.listing(parted, most=3)}." * bool(parted)


def also_parted(found: PairSearch, pair: Relationship) -> list[str]:
    return [
        other.y
        for other in found.strongest
        if other.measure == pair.measure == "rank_epsilon" and other.x == pair.x and other != pair
        if other.strength >= PARTING
    ]


def leaves_out_time(rows: ReportRows, focus: Focus) -> bool:
    return bool(rows.clock and {*rows.clock.columns} - {*focus.measured})
