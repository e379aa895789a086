"""Search, measure and put into words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from statwright.analysis.rules import charts, measures, text
from statwright.analysis.rules.search import Found, MiningRequest, search
from statwright.core import words
from statwright.core.blocks import Block, Facts, Section
from statwright.core.result import Result
from statwright.core.rows import Row
from statwright.table.baskets import NamedBaskets

_FEW = 10


@dataclass(frozen=True)
class Mined:
    """A finished search. ``chosen`` means that the user gave no threshold."""

    data: NamedBaskets
    request: MiningRequest
    found: Found
    chosen: bool

    @classmethod
    def of(cls, data: NamedBaskets, least: int | None, request: MiningRequest) -> "Mined":
        return cls(data, request, search(data.baskets, least, request), least is None)

    @property
    def threshold(self) -> str:
        return text.threshold(self.data, self.found.least)


def itemsets_result(mined: Mined) -> Result:
    data, kind = mined.data, f"{mined.request.kind} itemset"
    rows = measures.itemset_rows(data, mined.found, mined.request)
    size = words.counted(len(rows), kind) if rows else f"no {kind}"
    listed = Section("", tuple(text.itemset_grid(rows)))
    result = Result(
        method=f"{mined.request.kind}_itemsets",
        title=f"Itemsets in {data.source.name}",
        conclusion=f"In {text.all_of(data)}, {size} {'are' if len(rows) > 1 else 'is'} in "
        f"{mined.threshold}{text.filtered(mined.request)}.",
        values={"n_itemsets": len(rows)},
        tables={"itemsets": rows},
        body=[_facts(mined, {"Itemsets": len(rows)}), listed] if rows else [],
    )
    return _completed(result, mined)


def rules_result(mined: Mined, level: float, alpha: float) -> Result:
    data, request = mined.data, mined.request
    rows = measures.rule_rows(data, mined.found, level, alpha)
    supported = [row for row in rows if row["supported"]]
    result = Result(
        method="association_rules",
        title=f"Rules in {data.source.name}",
        conclusion=text.verdict(data, request, mined.found.least, len(rows), len(supported)),
        values={
            "min_confidence": request.min_confidence,
            "n_itemsets": len(mined.found.itemsets),
            "n_rules": len(rows),
            "n_supported": len(supported),
        },
        tables={"rules": rows},
        notes=[text.method(data, alpha)] if rows else [],
        body=_body(mined, rows, supported, level) if rows else [],
    )
    return _completed(result, mined)


def with_recommendations(result: Result, data: NamedBaskets, basket: list[int]) -> Result:
    """The recommendations lead, and the rules behind them stay on the page."""
    rows = measures.recommendations(data, result.tables["rules"], basket)
    behind = [
        replace(block, page_only=True) for block in result.blocks if isinstance(block, Section)
    ]
    leading = Section(
        "Recommendations", tuple(text.recommendation_grid(rows)), anchor="recommended"
    )
    return replace(
        result,
        conclusion=text.advice(data, basket, rows),
        values={**result.values, "n_recommended": len(rows)},
        tables={"recommendations": rows, **result.tables},
        notes=(*result.notes[:1], result.conclusion, *result.notes[1:]),
        body=[*[leading] * bool(rows), *behind],
    )


def _facts(mined: Mined, counts: dict[str, int]) -> Section:
    baskets = mined.data.baskets
    counts = {f"{mined.data.noun}s".capitalize(): baskets.n, "Items": baskets.n_held, **counts}
    facts = Facts(tuple((name, f"{count:,}") for name, count in counts.items()))
    return Section("", (facts,), page_only=True)


def _body(mined: Mined, rows: Sequence[Row], supported: Sequence[Row], level: float) -> list[Block]:
    data, figures = mined.data, [charts.scatter(rows)]
    body: list[Block] = [_facts(mined, {"Rules": len(rows), "Supported": len(supported)})]
    if supported:
        counts = dict(zip(data.items, data.baskets.counts.tolist(), strict=True))
        graph = charts.graph(supported, counts, data.noun)
        figures = [graph, replace(figures[0], height=graph.height)]
        body.append(
            Section("Supported rules", tuple(text.sentences(supported, data)), anchor="supported")
        )
    cards = tuple(Section(figure.title, (figure,), "card") for figure in figures)
    # In the terminal, a long table would only repeat the sentences.
    long = len(supported) > _FEW
    return [
        *body,
        Section("Charts", cards, "gallery", "charts", page_only=True),
        Section("All rules", tuple(text.rule_grid(rows, level)), anchor="rules", page_only=long),
    ]


def _completed(result: Result, mined: Mined) -> Result:
    """With what every search reports: how the data were read, and the threshold."""
    data, found = mined.data, mined.found
    counts, n = data.baskets.counts, data.baskets.n
    conclusion, notes = result.conclusion, [data.reading]
    if counts.max() < found.least:
        conclusion = (
            f"Nothing is frequent: no item is in {mined.threshold}. The highest support is "
            f"{words.number(100 * counts.max() / n, 3)}%, for {data.items[counts.argmax()]}, which "
            f"is in {counts.max():,} of {text.all_of(data)}."
        )
    if mined.chosen:
        notes.append(text.choice(data, found, mined.request))
    values = {
        "layout": data.layout,
        "n_baskets": n,
        "n_items": data.baskets.n_held,
        "n_dropped": data.n_dropped,
        "min_count": found.least,
        "min_support": found.least / n,
        "max_length": found.longest,
        "highest_support": counts.max() / n,
    }
    return replace(
        result,
        conclusion=conclusion,
        values=values | dict(result.values),
        notes=(*notes, *result.notes),
        findings=data.findings,
        inputs=data.source.paths,
    )
