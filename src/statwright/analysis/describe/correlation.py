"""The result of ``correlate``, and how it reads."""

from collections.abc import Sequence
from itertools import combinations
from math import isnan, nan
from typing import Any

import numpy as np

from statwright.analysis.describe.pairwise import Method, Pair, correlations
from statwright.charting.pairs import heat_map, scatter
from statwright.core import words
from statwright.core.blocks import Grid
from statwright.core.charts import Chart
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.result import Result
from statwright.numerics.arrays import DEFAULT_SEED
from statwright.numerics.multiplicity import adjusted
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

Record = dict[str, Any]
MOST_COLUMNS, MOST_MAPPED, _MOST_LISTED = 1000, 60, 20
_NAMES = {
    "pearson": "Pearson's r",
    "spearman": "Spearman's ρ",
    "kendall": "Kendall's τ",
    "covariance": "covariance",
}
_READINGS = {
    "pearson": "Pearson's r measures a straight-line trend, and a few far-off rows can move it.",
    "spearman": "Spearman's ρ measures a steady rise or fall of any shape, from the ranks.",
    "kendall": "Kendall's τ is how much likelier two rows are to agree in order than to disagree.",
    "covariance": "A covariance is in the product of both columns' units. Its test is Pearson's.",
}


def numeric(table: Table, names: Sequence[str], purpose: str) -> Table:
    """The table with these columns as numbers. A date already is one: days since 1970."""
    others = [name for name in names if table.column(name).type != "date"]
    return table.as_numbers(*others, purpose=purpose)


def pairs_among(table: Table, named: Sequence[str]) -> list[Pair]:
    """Each two of the named columns; one against every number column; or each two of those."""
    numbers = table.names("number")
    if len(set(named)) < len(named):
        raise StatwrightError("A column is named twice. Name different columns to correlate.")
    if len(named or numbers) > MOST_COLUMNS:
        raise StatwrightError(f"At most {MOST_COLUMNS:,} columns can be correlated. Name fewer.")
    if len(named) == 1:
        pairs = [(named[0], other) for other in numbers if other != named[0]]
    else:
        pairs = list(combinations(named or numbers, 2))
    if not pairs:
        found = f"only {numbers[0]}" if numbers else "none"
        raise StatwrightError(
            f"A correlation needs two number columns, and {table.name} has {found}."
        )
    return pairs


def records_of(
    table: Table, pairs: Sequence[Pair], method: Method, level: float, seed: int = DEFAULT_SEED
) -> list[Record]:
    found = correlations(table, pairs, method, level, seed)
    holm = adjusted([one.p_value for one in found], "holm").tolist()
    records = [
        {"x": x, "y": y, **vars(one), "p_adjusted": p, "n_dropped": table.n - one.n}
        for (x, y), one, p in zip(pairs, found, holm, strict=True)
    ]
    for record in records if all(one.n_sampled is None for one in found) else ():
        del record["n_sampled"]
    return records


def correlate_columns(
    table: Table, pairs: Sequence[Pair], method: Method, level: float, seed: int
) -> Result:
    records = records_of(table, pairs, method, level, seed)
    if len(records) == 1:
        return _one_pair(table, records[0], method, level)
    defined = _ranked(records, method)
    body = _grid(defined, method, level).capped(_MOST_LISTED) if defined else []
    if method != "covariance" and defined and len({x for x, _ in pairs}) in range(2, MOST_MAPPED):
        body.append(matrix_chart(records, method))
    return Result(
        method=method,
        title=f"Correlations in {table.name}",
        conclusion=overview(records, method, level),
        values={"n_rows": table.n, "n_pairs": len(records), "level": level},
        tables={"pairs": records},
        findings=pair_findings(records),
        body=body,
        notes=[
            _READINGS[method],
            "Adjusted p-values allow for the number of pairs, by Holm's method.",
        ],
    )


def _ranked(records: Sequence[Record], method: Method) -> list[Record]:
    """The defined pairs, strongest first. A pair with few rows can look strong by chance."""

    def strength(record: Record) -> float:
        if method == "covariance":
            t, df = record["statistic"], record["df"]
            return 0.0 if isnan(t) else round(1 - df / (t * t + df), 12)
        size = abs(record["estimate"])
        return round(size if record["n"] >= 10 else size - 1, 12)

    defined = (record for record in records if not isnan(record["estimate"]))
    return sorted(defined, key=strength, reverse=True)


def _one_pair(table: Table, record: Record, method: Method, level: float) -> Result:
    x, y = record["x"], record["y"]
    used = RowsUsed.of(table, [x, y])
    if isnan(record["estimate"]):
        cause = f"only {words.counted(used.n, 'row')} {words.agree(used.n, 'has', 'have')} both"
        if record.get("n_sampled") is not None:
            cause = "one is constant in the sample that fits in memory. Use --method spearman"
        elif used.n >= 2:
            ranks = table.ranked(x, y)
            cause = f"{x if len(ranks.tally(x)) < 2 else y} is constant in the rows that have both"
        raise StatwrightError(f"Cannot correlate {x} and {y}: {cause}.")
    drawing = scatter(table, x, y, fit=method in ("pearson", "covariance"))
    exact = " The p-value is exact." if record["exact"] else ""
    return Result(
        method=method,
        title=f"Correlation of {x} and {y}",
        conclusion=_sentence(record, method, level, record["p_value"]),
        values={k: v for k, v in record.items() if k != "p_adjusted"} | {"level": level},
        tables={"pairs": [record]},
        findings=[*used.findings, *_sampled([record])],
        body=[_grid([record], method, level), drawing.figure],
        notes=[_READINGS[method] + exact],
    )


def _figure(value: float, method: Method) -> str:
    return words.number(value) if method == "covariance" else words.correlation(value)


def _interval(record: Record, method: Method) -> str:
    if isnan(record["conf_low"]):
        return words.UNDEFINED
    return f"{_figure(record['conf_low'], method)} to {_figure(record['conf_high'], method)}"


def _figures(record: Record, method: Method, level: float) -> str:
    text = f"{_NAMES[method]} = {_figure(record['estimate'], method)}"
    if not isnan(record["conf_low"]):
        text += f" ({words.confidence(level)} {_interval(record, method)})"
    if size := record.get("n_sampled"):
        text += f" in a random sample of {words.counted(size, 'row')}"
    return text


def _sentence(record: Record, method: Method, level: float, p: float) -> str:
    x, y, figures = record["x"], record["y"], _figures(record, method, level)
    if not p < 1 - level:
        rows = words.counted(record.get("n_sampled") or record["n"], "row")
        unsure = f"These {rows} do not show whether one rises or falls with the other."
        return f"For {x} and {y}, {figures}. {unsure}"
    return f"Higher {x} goes with {'higher' if record['estimate'] > 0 else 'lower'} {y}: {figures}."


def overview(records: Sequence[Record], method: Method, level: float) -> str:
    ranked, pairs = _ranked(records, method), words.counted(len(records), "pair")
    if not ranked:
        return f"None of the {pairs} has enough varying values for a correlation."
    clear = [record for record in ranked if record["p_adjusted"] < 1 - level]
    top = (clear or ranked)[0]
    named = f"{top['x']} and {top['y']}: {_figures(top, method, level)}"
    if not clear:
        verdict = f"None of the {pairs} stands clear of chance, allowing for their number."
        return f"{verdict} The largest is for {named}."
    some = f"{len(clear):,} of the {pairs}" if len(clear) < len(records) else f"All {pairs}"
    stand = words.agree(len(clear), "stands", "stand")
    return f"{some} {stand} clear of chance. The strongest is {named}."


def _grid(records: Sequence[Record], method: Method, level: float) -> Grid:
    fields = {"x": "x", "y": "y", "n": "n", "estimate": _NAMES[method].split()[-1]}
    fields |= {"interval": words.confidence(level), "p_value": "p"}
    fields |= {"p_adjusted": "adjusted p"} if len(records) > 1 else {}
    rows = [record | {"interval": _interval(record, method)} for record in records]
    return Grid.of(rows, fields, formats={"estimate": lambda value: _figure(value, method)})


def matrix_chart(records: Sequence[Record], method: Method, caption: str = "") -> Chart:
    place: dict[str, int] = {}
    cells = [[place.setdefault(record[end], len(place)) for end in "xy"] for record in records]
    matrix = np.full((len(place), len(place)), nan)
    for (i, j), record in zip(cells, records, strict=True):
        if not isnan(record["estimate"]):
            matrix[[i, j, i, j], [j, i, i, j]] = record["estimate"], record["estimate"], 1, 1
    return heat_map(list(place), matrix, _NAMES[method], caption)


def _sampled(records: Sequence[Record]) -> list[Finding]:
    sizes = sorted(r["n_sampled"] for r in records if r.get("n_sampled") is not None)
    if not sizes:
        return []
    span = f"{sizes[0]:,}" + (f" to {sizes[-1]:,}" if sizes[-1] > sizes[0] else "")
    which = f" for {len(sizes):,} of the {len(records):,} pairs" * (len(sizes) < len(records))
    message = (
        f"Kendall's τ needs every different pair of values in memory at once, so{which} it was "
        f"worked out on a random sample of {span} rows. The interval and the p-value are those of "
        "the sample. For all rows, raise --memory or use --method spearman."
    )
    return [Finding("sampled", "note", message, count=sizes[0])]


def pair_findings(records: Sequence[Record]) -> list[Finding]:
    findings = _sampled(records)
    if most := max(record["n_dropped"] for record in records):
        sizes = sorted({record["n"] for record in records})
        span = f"{sizes[0]:,}" + (f" to {sizes[-1]:,}" if len(sizes) > 1 else "")
        message = f"Each pair uses the rows that have both columns: {span} of {sizes[0] + most:,}."
        findings.append(Finding("rows_dropped", "note", message, count=most))
    if undefined := [f"{r['x']} with {r['y']}" for r in records if isnan(r["estimate"])]:
        message = (
            f"No correlation is defined for {words.listing(undefined, most=3)}: a column is "
            "constant, or fewer than two rows have both."
        )
        findings.append(Finding("undefined", "note", message, count=len(undefined)))
    return findings
