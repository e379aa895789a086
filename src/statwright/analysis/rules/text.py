"""What was found, in sentences and grids."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from statwright.analysis.rules.search import MiningRequest, SearchOutcome
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid, Section, Text
from statwright.core.cells import Cell
from statwright.core.frozen import frozen
from statwright.core.rows import Row
from statwright.core.spelling import option, option_list
from statwright.table.baskets import NamedBaskets

_SENTENCES, _PAGE_ROWS = 50, 500
_SHOWN = {
    "itemsets": "items count support",
    "rules": "antecedent consequent supported count support lift confidence interval "
    "leverage conviction p_adjusted",
    "recommendations": "item antecedent supported count confidence lift",
}


def _support(share: float) -> Cell:
    """Always two decimals, so that they line up."""
    return cells.share(share, 2)


_FORMATS: dict[str, Callable[[Any], Cell]] = {
    "confidence": cells.share,
    "support": _support,
    "lift": cells.fixed,
    "leverage": lambda value: cells.fixed(value, 4),
    "conviction": cells.fixed,
    "p_adjusted": cells.p_value,
}


def threshold(data: NamedBaskets, least: int) -> str:
    share = words.number(100 * least / data.baskets.n, 3)
    return f"at least {words.counted(least, data.noun)} ({share}%)"


def all_of(data: NamedBaskets) -> str:
    return f"the {words.counted(data.baskets.n, data.noun)} of {data.source.name}"


def sentence(rule: Row, data: NamedBaskets) -> str:
    left, right = (words.listing(rule[side], most=20) for side in ("antecedent", "consequent"))
    usual = rule["consequent_count"] / data.baskets.n
    return (
        f"{_percent(rule['confidence'])} of the {rule['antecedent_count']:,} {data.noun}s with "
        f"{left} have {right}, against {_percent(usual)} of all."
    )


def _percent(share: float) -> str:
    return words.percent(share, 0 if 0.1 <= share < 0.95 else 1)


def sentences(supported: Sequence[Row], data: NamedBaskets) -> list[Block]:
    """Of a rule and its reverse, only the one that is listed first, which is the more confident."""
    firsts: dict[frozenset[tuple[str, ...]], Row] = {}
    for rule in supported:
        firsts.setdefault(frozenset((rule["antecedent"], rule["consequent"])), rule)
    rules = list(firsts.values())
    blocks: list[Block] = [Text(sentence(rule, data), "point") for rule in rules[:_SENTENCES]]
    left = []
    if len(rules) > _SENTENCES:
        left.append(f"{len(rules) - _SENTENCES:,} with less leverage")
    if reverses := len(supported) - len(rules):
        verb = words.agree(reverses, "reverses", "reverse")
        left.append(f"{reverses:,} that only {verb} another")
    rest = Text(f"Also supported: {words.listing(left)}. {_where_all_are('rules')}", "muted")
    return [*blocks, rest] if left else blocks


def _where_all_are(noun: str) -> str:
    return f"{option('output', f'{noun}.csv')} and {option('json')} give all."


def _cell(row: Row, field: str) -> Cell:
    if field == "interval":
        return cells.interval(cells.share(row["conf_low"]), cells.share(row["conf_high"]))
    # A rule that never fails has infinite conviction, which a result stores as null.
    if field == "conviction" and row["confidence"] == 1 and row["lift"] > 1:
        return cells.fixed(math.inf)
    return _FORMATS.get(field, cells.of)(row[field])


@frozen
class _LinesOnDemand(Sequence[tuple[Cell, ...]]):
    """Rules can be many, and only a page or a workbook shows more than the first."""

    rows: Sequence[Row]
    fields: Sequence[str]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return replace(self, rows=self.rows[at])
        return tuple(_cell(self.rows[at], field) for field in self.fields)


def grid(rows: Sequence[Row], table: str, level: float) -> tuple[Block, ...]:
    """One of the result's tables, to explore."""
    names = {"interval": f"{words.confidence(level)} of confidence", "p_adjusted": "adjusted p"}
    names |= {"antecedent": "if" if table == "rules" else "because of", "consequent": "then"}
    lines = _LinesOnDemand(rows, _SHOWN[table].split())
    headers = tuple(names.get(field, field) for field in lines.fields)
    shown = Grid(headers, tuple(lines[:_PAGE_ROWS]), is_long=True, rest=lines[_PAGE_ROWS:])
    rest = f"These are the first {_PAGE_ROWS:,} of {len(rows):,}. {_where_all_are(table)}"
    cut = Section("", (Text(rest, "muted", tells_of_rest=True),), page_only=True)
    return (shown, cut) if shown.rest else (shown,)


def filtered(request: MiningRequest) -> str:
    named = request.containing or request.antecedent or request.consequent or request.without
    sized = request.min_length > 1 or request.max_length or request.max_consequent
    return ", within your filters" if named or sized or request.min_lift else ""


def itemsets_found(data: NamedBaskets, request: MiningRequest, least: int, count: int) -> str:
    kind = f"{request.kind} itemset"
    size = words.counted(count, kind) if count else f"no {kind}"
    where = f"{threshold(data, least)}{filtered(request)}"
    return f"In {all_of(data)}, {size} {'are' if count > 1 else 'is'} in {where}."


def nothing_frequent(data: NamedBaskets, least: int) -> str:
    counts = data.baskets.counts
    return (
        f"Nothing is frequent: no item is in {threshold(data, least)}. The highest support is "
        f"{words.number(100 * counts.max() / data.baskets.n, 3)}%, for "
        f"{data.items[counts.argmax()]}, which is in {counts.max():,} of {all_of(data)}."
    )


def verdict(
    data: NamedBaskets, request: MiningRequest, least: int, n_rules: int, n_supported: int
) -> str:
    confidence = f"a confidence of {words.number(100 * request.min_confidence)}% or more"
    size = words.counted(n_rules, "rule") if n_rules else "no rule"
    found = (
        f"In {all_of(data)}, {size} {'hold' if n_rules > 1 else 'holds'} in "
        f"{threshold(data, least)} with {confidence}{filtered(request)}."
    )
    if not n_rules:
        return f"{found} Lower {option_list('min_count', 'min_confidence', last='or')}."
    if not n_supported:
        found += " Rules of lower confidence may do better." * (request.min_confidence > 0.1)
        return f"No rule is supported: none clearly beats both chance and simpler rules. {found}"
    they = words.agree(n_supported, "is supported: it beats", "are supported: they beat")
    return f"{words.counted(n_supported, 'rule')} {they} chance and any simpler rule. {found}"


def advice(data: NamedBaskets, basket: list[int], rows: Sequence[Row]) -> str:
    given = f"a {data.noun} with {words.listing(data.items[at] for at in basket)}"
    if not rows:
        return f"No rule with a lift above 1 applies to {given}. Try a lower {option('min_count')}."
    if not (items := [row["item"] for row in rows if row["supported"]]):
        return (
            f"No supported rule applies to {given}. The items below may owe their place to chance."
        )
    return f"For {given}, supported rules point to {words.listing(items, most=5)}."


def choice(data: NamedBaskets, found: SearchOutcome, request: MiningRequest) -> str:
    note = f"No threshold was given, so the search took {threshold(data, found.least)}"
    either = option_list("min_count", "min_support", last="or")
    if found.longest == request.max_length:
        return f"{note}. {either} sets another."
    return (
        f"{note} and rules of up to {found.longest} items, to keep their number in hand. "
        f"{either} sets another threshold, and lifts the bound on length."
    )


def method(data: NamedBaskets, alpha: float) -> str:
    sized = "" if data.layout == "table" else ", overall and among baskets of like size,"
    return (
        f"In a supported rule each item adds to the link{sized} by Fisher's test, after allowing "
        f"for every rule that {words.counted(data.baskets.n_held, 'item')} could form. The risk "
        f"that chance gives any is {100 * alpha:g}% at most, if the {data.noun}s are independent. "
        "Intervals make no such allowance, and items that go together need not cause each other."
    )
