"""Search, measure and put into words."""

from collections.abc import Sequence
from dataclasses import replace

from statwright.analysis.rules import charts, measures, text
from statwright.analysis.rules.search import MiningRequest, RuleSearch
from statwright.core import cells
from statwright.core.blocks import Facts, Section
from statwright.core.errors import StatwrightError
from statwright.core.result import Result, Value
from statwright.core.rows import Row
from statwright.table.baskets import Layout, NamedBaskets

_FEW = 10


class RulesResult(Result):
    """How the baskets were read and searched, and how much was found."""

    layout: Layout
    n_baskets: int
    n_items: int
    min_count: int
    min_support: Value
    min_confidence: Value
    max_length: int | None
    highest_support: Value
    n_itemsets: int
    n_rules: int
    n_supported: int
    n_recommended: int


def mined(data: NamedBaskets, request: MiningRequest, level: float, alpha: float) -> RulesResult:
    if not data.baskets.n_held:
        raise StatwrightError(f"There are no items in {data.source.name}. {data.reading}")
    basket = data.positions(request.recommend, whole_columns=False)
    found = RuleSearch(data, request).run()
    baskets, notes = data.baskets, [data.reading]
    values = {
        "layout": data.layout,
        "n_baskets": baskets.n,
        "n_items": baskets.n_held,
        "n_dropped": data.n_dropped,
        "min_count": found.least,
        "min_support": found.least / baskets.n,
        "max_length": found.longest,
        "highest_support": baskets.counts.max() / baskets.n,
    }
    if request.min_support is None and request.min_count is None:
        notes.append(text.choice(data, found, request))
    if request.kind:
        name, rows = "itemsets", measures.itemset_rows(data, found, request)
        values["n_itemsets"] = len(rows)
        conclusion = text.itemsets_found(data, request, found.least, len(rows))
        body = [_facts(data, {"Itemsets": len(rows)}), Section("", text.grid(rows, name, level))]
    else:
        name, rows = "rules", measures.rule_rows(data, found, level, alpha)
        supported = [row for row in rows if row["supported"]]
        values |= {"min_confidence": request.min_confidence, "n_itemsets": len(found.itemsets)}
        values |= {"n_rules": len(rows), "n_supported": len(supported)}
        conclusion = text.verdict(data, request, found.least, len(rows), len(supported))
        notes += [text.method(data, alpha)] if rows else []
        body = _rules_body(data, rows, supported, level)
    if baskets.counts.max() < found.least:
        conclusion = text.nothing_frequent(data, found.least)
    tables, body = {name: rows}, body if rows else []
    if basket:
        # The recommendations lead, and the rules behind them stay on the page.
        best = measures.recommendations(data, rows, basket)
        values["n_recommended"], tables = len(best), {"recommendations": best, **tables}
        notes.insert(1, conclusion)
        conclusion = text.advice(data, basket, best)
        grid = text.grid(best, "recommendations", level)
        body = [replace(section, page_only=True) for section in body]
        body[:0] = [Section("Recommendations", grid, anchor="recommended")] if best else []
    method = f"{request.kind}_itemsets" if request.kind else "association_rules"
    title, paths = f"{name.capitalize()} in {data.source.name}", data.source.paths
    return RulesResult(
        method, conclusion, values, tables, data.findings, notes, title, body=body, inputs=paths
    )


def _facts(data: NamedBaskets, counts: dict[str, int]) -> Section:
    counts = {f"{data.noun}s".capitalize(): data.baskets.n, "Items": data.baskets.n_held, **counts}
    facts = Facts.of({name: cells.count(count) for name, count in counts.items()})
    return Section("", (facts,), page_only=True)


def _rules_body(
    data: NamedBaskets, rows: Sequence[Row], supported: Sequence[Row], level: float
) -> list[Section]:
    figures = [charts.scatter(rows)]
    body = [_facts(data, {"Rules": len(rows), "Supported": len(supported)})]
    if supported:
        counts = dict(zip(data.items, data.baskets.counts.tolist(), strict=True))
        graph = charts.graph(supported, counts, data.noun)
        figures = [graph, replace(figures[0], height=graph.height)]
        sentences = tuple(text.sentences(supported, data))
        body.append(Section("Supported rules", sentences, anchor="supported"))
    cards = tuple(Section(figure.title, (figure,), "card") for figure in figures)
    # In the terminal, a long table would only repeat the sentences.
    long = len(supported) > _FEW
    return [
        *body,
        Section("Charts", cards, "gallery", "charts", page_only=True),
        Section("All rules", text.grid(rows, "rules", level), anchor="rules", page_only=long),
    ]
