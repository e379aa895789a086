"""How a table is built, listed once."""

from collections.abc import Iterable, Sequence

from statwright.core import words
from statwright.core.blocks import Section, Text
from statwright.core.findings import Finding
from statwright.core.rows import Row
from statwright.methods.restating.construction import Construction
from statwright.methods.restating.rules import EQUAL, OPPOSED, ColumnRule
from statwright.methods.structure.names import time_part
from statwright.reports.records import point
from statwright.reports.rows import ReportRows

ANCHOR = "built"
_MOST_SAID, _MOST_LISTED = 3, 30
# People expect these of a table, so they are no news for its opening.
_EXPECTED = ("date_part", "hierarchy", "share", "function", "ranges", "recoding", "conditional")


def records(built: Construction) -> list[Row]:
    return [{"column": r.column, "kind": r.kind, "sources": r.sources} for r in built.rules]


def _clauses(rules: Sequence[ColumnRule]) -> list[str]:
    """The near-copies of one column are told together."""
    firsts, copies = dict[str, str](), dict[str, list[ColumnRule]]()
    for rule in (rule for rule in rules if rule.kind == "near_copy"):
        first = firsts.get(rule.sources[0]) or firsts.get(rule.column, rule.sources[0])
        firsts |= dict.fromkeys(rule.columns, first)
        copies.setdefault(first, []).append(rule)
    together = (
        words.listing(dict.fromkeys(n for rule in own for n in rule.columns[::-1]), most=6)
        + _how_alike(own)
        for own in copies.values()
    )
    return [*(rule.in_words for rule in rules if rule.kind != "near_copy"), *together]


def _how_alike(copies: Sequence[ColumnRule]) -> str:
    details = {rule.detail for rule in copies}
    if OPPOSED not in details:
        return " are near-copies" if details == {EQUAL} else " move almost in lockstep"
    if len(copies) == 1:
        return " move in almost exactly opposite ways"
    return " follow each other closely, some in opposite ways"


def points(rows: ReportRows, findings: Iterable[Finding]) -> list[Text]:
    """Without the rules that the ``findings`` tell of, since some rows break them."""
    built = rows.built
    broken = [{*finding.columns} for finding in findings if finding.code == "broken_rule"]
    rules = [r for r in built.rules if r.kind not in _EXPECTED and {*r.columns} not in broken]
    rules = [r for r in rules if not any(map(time_part, r.columns)) and max(r.weights or [1]) > 0]
    rules = [rule for rule in rules if not built.is_model_term(rule.column)]
    # Nobody is surprised that one year's figures are like the next.
    rules = [
        r for r in rules if r.kind != "near_copy" or len({*map(words.words_of, r.columns)}) > 1
    ]
    # The flags for a category's values always follow from each other.
    rules = [rule for rule in rules if rows.sample.grouping(rule.column).count > 2]
    made = {rule.column for rule in built.rules if rule.kind == "function"} | {*rows.unmeasured}
    rules = [rule for rule in rules if rule.column not in rows.unmeasured]
    news = _clauses([r for r in rules if r.kind != "near_copy" or made.isdisjoint(r.columns)])
    more = f"; and {len(news) - _MOST_SAID:,} more" * (len(news) > _MOST_SAID)
    # Two things that keep in step, as cost and output may, need not be one.
    lead = "Some columns restate others: " * any(rule.kind != "near_copy" for rule in rules)
    return [point(f"{lead}{'; '.join(news[:_MOST_SAID])}{more}.", ANCHOR)] * bool(news)


def sections(built: Construction) -> list[Section]:
    note = (
        "These hold by construction, or nearly so, in up to 2,000 rows. A column is not charted "
        "against one that it is made from, nor held fixed to explain it."
    )
    clauses = _clauses(built.rules)
    blocks = [Text(note, "muted"), *(point(f"{said}.") for said in clauses[:_MOST_LISTED])]
    if rest := clauses[_MOST_LISTED:]:
        blocks.append(Text(f"… and {words.counted(len(rest), 'more rule')}.", "muted"))
    section = Section("How it is built", tuple(blocks), anchor=ANCHOR, page_only=True)
    return [section] * bool(built.rules)
