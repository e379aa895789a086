"""How a table is built, listed once."""

from statwright.core import words
from statwright.core.blocks import Section, Text
from statwright.core.rows import Row
from statwright.methods.restating.construction import Construction
from statwright.reports.records import point

ANCHOR = "built"
_MOST_SAID, _MOST_LISTED = 3, 30
# People expect these of a table, so they are no news for its opening.
_EXPECTED = ("date_part", "hierarchy", "share")


def records(built: Construction) -> list[Row]:
    return [{"column": r.column, "kind": r.kind, "sources": r.sources} for r in built.rules]


def points(built: Construction) -> list[Text]:
    news = [rule.in_words for rule in built.rules if rule.kind not in _EXPECTED]
    more = f"; and {len(news) - _MOST_SAID:,} more" * (len(news) > _MOST_SAID)
    said = f"Some columns restate others, so their links are no findings: {'; '.join(news[:_MOST_SAID])}{more}."
    return [point(said, ANCHOR)] * bool(news)


def sections(built: Construction) -> list[Section]:
    note = (
        "These hold by construction, or nearly so, in up to 2,000 rows. A column is not charted "
        "against one that it is made from, nor held fixed to explain it."
    )
    blocks = [Text(note, "muted"), *(point(f"{r.in_words}.") for r in built.rules[:_MOST_LISTED])]
    if rest := built.rules[_MOST_LISTED:]:
        blocks.append(Text(f"… and {words.counted(len(rest), 'more rule')}.", "muted"))
    section = Section("How the table is built", tuple(blocks), anchor=ANCHOR, page_only=True)
    return [section] * bool(built.rules)
