"""Correlations as a paper needs them: its two paragraphs, and the call that repeats them in R."""

from math import isnan

import numpy as np

from statwright.analysis.describe.pairwise import PairTable
from statwright.core import apa, words
from statwright.core.result import R
from statwright.core.rows import Row
from statwright.methods import rcode
from statwright.methods.citing.paragraph import MethodsParagraph
from statwright.methods.citing.shared import CORRECTIONS, say_level
from statwright.numerics.correlation import MOST_ENUMERATED
from statwright.table.structure import Structure
from statwright.table.table import Table

_SYMBOLS = {"pearson": "r", "spearman": "rₛ", "kendall": "τ", "covariance": "cov"}
_MOST_CITED, _MOST_IN_PROSE, _MOST_TYPED = 20, 5, 45
MEASURES = {
    "pearson": "Pearson's correlation",
    "spearman": "Spearman's rank correlation [Spearman, 1904]",
    "kendall": "Kendall's τ-b [Kendall, 1945]",
    "covariance": "their covariance, which was tested as Pearson's correlation is",
}
_PLAIN_INTERVALS = {
    "pearson": "Intervals are from Fisher's z [Fisher, 1921].",
    "spearman": "Intervals are from Fisher's z, with Bonett and Wright's variance "
    "[Bonett & Wright, 2000].",
    "kendall": "Intervals are from Fisher's z, with Fieller's variance [Fieller et al., 1957].",
}


def cited(result: R, found: PairTable, roles: Structure) -> R:
    """For several pairs the strongest are cited, with p-values that allow for their number."""
    several = len(found.records) > 1
    lines = [
        f"{record['x']} and {record['y']}: " * several + _cited(found, record, several)
        for record in found.ranked[:_MOST_CITED]
    ]
    figures = "; ".join(lines)
    if roles.is_plain and not found.censored:
        return _methods(found, roles).added_to(result, _results(found), figures)
    # The conclusion says what was related, which for a series may be its changes.
    results = result.conclusion + f" The figures are {figures}." * (len(lines) == 1)
    return _methods(found, roles).added_to(result, results, figures)


def _methods(found: PairTable, roles: Structure) -> MethodsParagraph:
    names = dict.fromkeys(record[end] for record in found.records for end in "xy")
    methods = MethodsParagraph().say(
        f"We related {{names}} by {MEASURES[found.method]}.", names=words.listing(names, most=12)
    )
    if found.holding:
        methods.say(
            "The correlations are partial, holding {held} fixed.", held=words.listing(found.holding)
        )
    if roles.is_plain and found.method in _PLAIN_INTERVALS:
        methods.say(_PLAIN_INTERVALS[found.method])
    if roles.weights:
        methods.say(
            "Rows had the sampling weights {weights}, and errors are design-based [Binder, 1983].",
            weights=roles.weights,
        )
    if found.n_clusters:
        methods.say("The errors allow for {count:,} clusters of rows.", count=found.n_clusters)
    if "related" in found.records[0]:
        methods.say(
            "The rows are a time series, so clear trends, seasons and autocorrelation were taken "
            "out first, and series that wander were related by their changes."
        )
    if len(found.records) > 1:
        correction = CORRECTIONS["holm"]
        methods.say(
            f"Each pair used its complete rows, and p-values were corrected by {correction}."
        )
    else:
        methods.count_rows(found.records[0]["n"], found.records[0]["n_dropped"])
    if any(record.get("n_sampled") for record in found.records):
        methods.say("It was worked out on a random sample of the rows.")
    say_level(methods, found.level)
    return methods


def _results(found: PairTable) -> str:
    several, sentences = len(found.records) > 1, []
    for record in found.clear[:_MOST_IN_PROSE]:
        way, figures = (
            "higher" if record["estimate"] > 0 else "lower",
            _cited(found, record, several),
        )
        sentences.append(f"Higher {record['x']} goes with {way} {record['y']}, {figures}.")
    if several:
        stand = "stand" if found.clear[1:] else "stands"
        count = f"{len(found.clear):,}" if found.clear else "none"
        return " ".join(
            [f"Of {len(found.records):,} pairs, {count} {stand} clear of chance.", *sentences]
        )
    unclear = (
        f"There is too little evidence to say whether {record['y']} rises or falls with "
        f"{record['x']}, {_cited(found, record, False)}."
        for record in found.ranked
    )
    return " ".join(sentences or unclear)


def _cited(found: PairTable, record: Row, adjusted: bool) -> str:
    bounded, symbol = found.method != "covariance", _SYMBOLS[found.method]
    show = words.correlation if bounded else words.number
    name = symbol if isnan(record["df"]) else apa.with_df(symbol, record["df"])
    text = f"{'partial ' * bool(found.holding)}{name} = {show(record['estimate'])}"
    if not isnan(record["conf_low"]):
        ends = f"[{show(record['conf_low'])}, {show(record['conf_high'])}]"
        text += f", {words.confidence(found.level)} {ends}"
    parts = [apa.without_zeros(text) if bounded else text]
    parts += [f"N = {record.get('n_sampled') or record['n']}"] * isnan(record["df"])
    if not isnan(p := record["p_adjusted" if adjusted else "p_value"]):
        parts.append("Holm-adjusted " * adjusted + apa.cited_p(p))
    return ", ".join(parts)


def r_call(given: Table, table: Table, found: PairTable) -> str:
    """``given`` is the table as it was read, and ``table`` has the columns as they were used."""
    if not table.structure.is_plain:
        return ""
    pairs = [(record["x"], record["y"]) for record in found.records]
    names = list(dict.fromkeys(name for pair in pairs for name in pair))
    numbers = [name for name in (*names, *found.holding) if not table.column(name).is_labelled]
    lines = [*rcode.expansion(table.counts_in), *rcode.as_numbers(map(given.column, numbers))]
    method = f'method = "{found.method}"' * (found.method in ("spearman", "kendall"))
    if found.holding:
        lines += _partial(table, found, pairs)
    elif len(pairs) == 1 and found.method != "covariance":
        lines.append(_test(table, found, method))
    else:
        function = "cov" if found.method == "covariance" else "cor"
        columns = f"d[{rcode.texts(names)}]"
        lines.append(rcode.call(function, columns, 'use = "pairwise.complete.obs"', method))
    return "; ".join(lines) if len(pairs) <= _MOST_TYPED or not found.holding else ""


def _test(table: Table, found: PairTable, method: str) -> str:
    (record,) = found.records
    x, y = (f"d${rcode.name(record[end])}" for end in "xy")
    if record["exact"] and record["n"] <= MOST_ENUMERATED and _has_ties(table, record):
        # R has no exact test with ties.
        return rcode.call("cor", x, y, 'use = "complete.obs"', method)
    exact = f"exact = {str(record['exact']).upper()}" * bool(method)
    return rcode.call(
        "cor.test", x, y, method, exact, rcode.argument("conf.level", found.level, 0.95)
    )


def _has_ties(table: Table, record: Row) -> bool:
    ranks = table.ranked(record["x"], record["y"])
    return any(np.any(ranks.tally(record[end]).counts > 1) for end in "xy")


def _partial(table: Table, found: PairTable, pairs: list[tuple[str, str]]) -> list[str]:
    number = "rank({})" if found.method == "spearman" else "{}"
    held = " + ".join(
        ("factor({})" if table.column(name).is_labelled else number).format(rcode.name(name))
        for name in found.holding
    )
    if len(pairs) > 1:
        both = f"cbind({number.format('e[[1]]')}, {number.format('e[[2]]')})"
        rows = f"e <- na.omit(d[c(x, y, {', '.join(rcode.texts([n]) for n in found.holding)})])"
        each = (
            f"function(x, y) {{ {rows}; e$.both <- {both}; cor(resid(lm(.both ~ {held}, e)))[2] }}"
        )
        return [rcode.call("mapply", each, *map(rcode.texts, zip(*pairs, strict=True)))]
    x, y = (number.format(rcode.name(name)) for name in pairs[0])
    estimate = f"estimate = cor(resid(lm(cbind({x}, {y}) ~ {held}, d)))[2]"
    p_value = f"p.value = coef(summary(lm({y} ~ {x} + {held}, d)))[2, 4]"
    rows = f"d <- na.omit(d[{rcode.texts([*pairs[0], *found.holding])}])"
    return [rows, rcode.call("list", estimate, p_value)]
