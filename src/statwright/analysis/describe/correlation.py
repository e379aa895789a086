"""The result of ``correlate``, and how it reads."""

from math import isnan, nan

import numpy as np

from statwright.analysis.describe.correlation_matrix import lower_triangle
from statwright.analysis.describe.correlation_roles import (
    is_apart_from_levels,
    matrix_sentences,
    pair_sentences,
    untested_findings,
)
from statwright.analysis.describe.pairwise import Method, PairTable
from statwright.charting.pairs import heat_map, scatter
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid
from statwright.core.charts import Chart
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.result import Result, Value
from statwright.core.rows import Row
from statwright.core.spelling import option, read_option
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

MOST_MAPPED, _MOST_LISTED = 60, 20
_NAMES = {
    "pearson": "Pearson's r",
    "spearman": "Spearman's ρ",
    "kendall": "Kendall's τ",
    "covariance": "covariance",
}
_HEADERS = {"pearson": "r", "spearman": "ρ", "kendall": "τ", "covariance": "covariance"}
_READINGS = {
    "pearson": "Pearson's r measures a straight-line trend, and a few far-off rows can move it.",
    "spearman": "Spearman's ρ measures a steady rise or fall of any shape, from the ranks.",
    "kendall": "Kendall's τ is how much likelier two rows are to agree in order than to disagree.",
    "covariance": "A covariance is in the product of both columns' units. Its test is Pearson's.",
}
_ADJUSTED = "Adjusted p-values allow for the number of pairs, by Holm's method."


class CorrelateResult(Result):
    """One pair's figures. For several pairs, their number, with the figures in a table."""

    x: str
    y: str
    exact: bool
    n_sampled: int
    n_pairs: int
    n_clusters: int
    estimate_plain: Value
    estimate_levels: Value
    related: str
    held_fixed: str


def correlation_result(table: Table, found: PairTable) -> CorrelateResult:
    records, method, ranked = found.records, found.method, found.ranked
    if len(records) == 1:
        return _one_pair(table, found)
    measure = f"partial {_HEADERS[method]}" if found.holding else _NAMES[method]
    listed = _grid(found, ranked).capped(_MOST_LISTED)
    body: list[Block] = [*lower_triangle(table, found, measure), *listed] if ranked else []
    if method != "covariance" and ranked and 1 < len({r["x"] for r in records}) < MOST_MAPPED:
        body.append(matrix_chart(found))
    return CorrelateResult(
        method=method,
        title=f"Correlations in {table.name}",
        conclusion=" ".join([_under(found, overview(found)), *matrix_sentences(table, found)]),
        values={"n_rows": table.n, "n_pairs": len(records), "level": found.level} | _units(found),
        tables={"pairs": records},
        findings=[*pair_findings(found), *untested_findings(table, found)],
        body=body,
        notes=[_READINGS[method], *_held_note(found), _ADJUSTED],
    )


def _one_pair(table: Table, found: PairTable) -> CorrelateResult:
    (record,) = found.records
    x, y, method = record["x"], record["y"], found.method
    used = RowsUsed.of(table, [x, y, *found.holding])
    if not found.ranked:
        cause = f"only {words.counted(used.n, 'row')} {words.agree(used.n, 'has', 'have')} both"
        if found.holding:
            cause = (
                f"with {words.listing(found.holding)} held fixed, nothing is left to correlate in "
                f"{words.counted(used.n, 'complete row')}"
            )
        elif "n_sampled" in record:
            instead = option("method", "spearman")
            cause = f"one is constant in the sample that fits in memory. Use {instead}"
        elif used.n >= 2:
            ranks = table.ranked(x, y)
            cause = f"{x if len(ranks.tally(x)) < 2 else y} is constant in the rows that have both"
        raise StatwrightError(f"Cannot correlate {x} and {y}: {cause}.")
    figures, way = _figures(found, record), "higher" if record["estimate"] > 0 else "lower"
    rows = words.counted(record.get("n_sampled") or record["n"], "row")
    unsure = f"These {rows} do not show whether one rises or falls with the other."
    said = f"Higher {x} goes with {way} {y}: {figures}."
    said = _under(found, said if found.clear else f"For {x} and {y}, {figures}. {unsure}")
    body: list[Block] = [_grid(found, [record])]
    if found.holding and table.structure.time is None:
        said += f" With nothing held fixed, it is {_figure(record['estimate_plain'], method)}."
    elif not found.holding:
        is_line = method in ("pearson", "covariance") and not table.structure.weights
        body.append(scatter(table, x, y, fit=is_line and not is_apart_from_levels(record)).figure)
    return CorrelateResult(
        method=method,
        title=f"Correlation of {x} and {y}",
        conclusion=" ".join([said, *pair_sentences(table, found)]),
        values={k: v for k, v in record.items() if k != "p_adjusted"}
        | {"level": found.level}
        | _units(found),
        tables={"pairs": [record]},
        findings=[
            *used.findings,
            *_sampled(found),
            *untested_findings(table, found),
            *found.advice,
        ],
        body=body,
        notes=[
            _READINGS[method] + (" The p-value is exact." if record["exact"] else ""),
            *_held_note(found),
        ],
    )


def _units(found: PairTable) -> dict[str, int]:
    return {"n_clusters": found.n_clusters} if found.n_clusters else {}


def _under(found: PairTable, text: str) -> str:
    """Our own sentence, under the condition that the held columns set."""
    held = words.listing(found.holding)
    return f"With {held} held fixed, {text[0].lower()}{text[1:]}" if held else text


def _held_note(found: PairTable) -> list[str]:
    return [
        "A partial correlation is that of what is left once straight lines in the held numbers, "
        "and the means of the held categories, are taken out."
    ] * bool(found.holding)


def _figure(value: float, method: Method) -> cells.Number:
    return cells.number(value) if method == "covariance" else cells.correlation(value)


def _interval(record: Row, method: Method) -> cells.Cell:
    return cells.interval(_figure(record["conf_low"], method), _figure(record["conf_high"], method))


def _figures(found: PairTable, record: Row) -> str:
    name = f"partial {_HEADERS[found.method]}" if found.holding else _NAMES[found.method]
    text = f"{name} = {_figure(record['estimate'], found.method)}"
    if not isnan(record["conf_low"]):
        text += f" ({words.confidence(found.level)} {_interval(record, found.method)})"
    if size := record.get("n_sampled"):
        text += f" in a random sample of {words.counted(size, 'row')}"
    return text


def overview(found: PairTable) -> str:
    clear, pairs = found.clear, words.counted(len(found.records), "pair")
    if not found.ranked:
        return f"None of the {pairs} has enough varying values for a correlation."
    top = (clear or found.ranked)[0]
    named = f"{top['x']} and {top['y']}: {_figures(found, top)}"
    if not clear:
        verdict = f"None of the {pairs} stands clear of chance, allowing for their number."
        return f"{verdict} The largest is for {named}."
    some = f"{len(clear):,} of the {pairs}" if len(clear) < len(found.records) else f"All {pairs}"
    stand = words.agree(len(clear), "stands", "stand")
    return f"{some} {stand} clear of chance. The strongest is {named}."


def _grid(found: PairTable, records: list[Row]) -> Grid:
    fields = {"x": "x", "y": "y", "n": "n", "estimate": _HEADERS[found.method]}
    fields |= {"interval": words.confidence(found.level), "p_value": "p"}
    fields |= {"p_adjusted": "adjusted p"} if len(records) > 1 else {}
    if found.holding:
        symbol = fields["estimate"]
        fields |= {"estimate": f"partial {symbol}", "estimate_plain": f"plain {symbol}"}
    if any(map(is_apart_from_levels, records)):
        fields |= {"related": "of", "estimate_levels": "of the levels"}
    figures = "estimate", "estimate_plain", "estimate_levels"
    formats = dict.fromkeys(figures, lambda r: _figure(r, found.method))
    rows = [{**record, "interval": _interval(record, found.method)} for record in records]
    caption = "The pairs, strongest first" * (len(records) > 1)
    return Grid.of(rows, fields, formats=formats, caption=caption)


def matrix_chart(found: PairTable, caption: str = "") -> Chart:
    place: dict[str, int] = {}
    ends = [[place.setdefault(record[end], len(place)) for end in "xy"] for record in found.records]
    matrix = np.full((len(place), len(place)), nan)
    for (i, j), record in zip(ends, found.records, strict=True):
        if not isnan(record["estimate"]):
            matrix[[i, j, i, j], [j, i, i, j]] = record["estimate"], record["estimate"], 1, 1
    return heat_map(list(place), matrix, _NAMES[found.method], caption)


def _span(sizes: list[int]) -> str:
    return " to ".join(dict.fromkeys(f"{size:,}" for size in (min(sizes), max(sizes))))


def _sampled(found: PairTable) -> list[Finding]:
    total = len(found.records)
    if not (sizes := [r["n_sampled"] for r in found.records if r.get("n_sampled") is not None]):
        return []
    which = f" for {len(sizes):,} of the {total:,} pairs" if len(sizes) < total else ""
    message = (
        f"Kendall's τ needs every different pair of values in memory at once, so{which} it was "
        f"worked out on a random sample of {_span(sizes)} rows. The interval and the p-value are "
        f"those of the sample. For all rows, raise {read_option('memory')} or use "
        f"{option('method', 'spearman')}."
    )
    return [Finding("sampled", "note", message, count=min(sizes))]


def pair_findings(found: PairTable) -> list[Finding]:
    findings, records = _sampled(found), found.records
    if most := max(record["n_dropped"] for record in records):
        span = _span([record["n"] for record in records])
        needed = "both columns" + " and all that are held" * bool(found.holding)
        message = f"Each pair uses the rows that have {needed}: {span} of {found.n:,}."
        findings.append(Finding("rows_dropped", "note", message, count=most))
    if undefined := [f"{r['x']} with {r['y']}" for r in records if isnan(r["estimate"])]:
        cause = " at fixed values, or too few rows" if found.holding else ", or fewer than two rows"
        message = (
            f"No correlation is defined for {words.listing(undefined, most=3)}: a column is "
            f"constant{cause} have both."
        )
        findings.append(Finding("undefined", "note", message, count=len(undefined)))
    return findings
