"""What a model adds on a short table's factors. The models are loaded only for such a table."""

from itertools import combinations

from statwright.core.blocks import Section, Text
from statwright.reports.factors import MOST_IN_DESIGN, units_across
from statwright.reports.profile_text import verdict
from statwright.reports.records import point
from statwright.reports.rows import ReportRows
from statwright.reports.table.focus import Focus
from statwright.table.table import Table

_CLEAR, _ANCHOR = 0.01, "interaction"


def verdict_on(table: Table, rows: ReportRows, focus: Focus, name: str) -> str:
    """On an unclear column, once the blocks and other factors that may hide it are held fixed."""
    if not focus.subject or rows.found.glimpse.n < table.n or rows.roles.weights:
        return ""
    others = [n for n in focus.measured if not rows.built.ties(n, focus.subject.name)]
    others = [n for n in others if rows.built.stand_ins.get(n) not in others]
    has_more = others[1:] or units_across(table, name, rows)
    if len(others) > MOST_IN_DESIGN or not (focus.rate or (name in focus.factors and has_more)):
        return ""
    from statwright.reports.design import FactorTest

    if rate := focus.rate:
        test = FactorTest.of_rate(table, rate, name, others, rows)
    else:
        test = FactorTest.of(table, focus.subject.name, name, others, rows)
    if test is None:
        return ""
    is_clear = test.p_value * max(len(focus.factors), 1) < _CLEAR
    return verdict(test.p_value, test.held, is_clear=is_clear)


def of_interaction(
    table: Table, rows: ReportRows, focus: Focus
) -> tuple[list[Text], list[Section]]:
    factors = focus.factors
    if not focus.subject or focus.rate or len(factors) < 2 or rows.found.glimpse.n < table.n:
        return [], []
    from statwright.reports.interactions import interaction_among

    pairs = list(combinations(factors, 2))
    found = interaction_among(table, focus.subject.name, pairs, factors, rows)
    if not (found and found.is_clear):
        return [], []
    section = Section("Factors together", (found.chart,), anchor=_ANCHOR, page_only=True)
    return [point(found.sentence, _ANCHOR)], [section]
