"""How the figures of ``missing`` read, and their charts."""

from collections.abc import Mapping, Sequence
from math import isfinite
from typing import Any

from statwright.core import words
from statwright.core.blocks import Block, Grid, Section, Text
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.findings import Finding
from statwright.methods.missingness import Difference
from statwright.table.table import Table

Record = Mapping[str, Any]
_MOST_PATTERNS, _MOST_DIFFERENCES, _MOST_DRAWN = 10, 6, 30
_MECHANISMS = (
    "Missing completely at random (MCAR): gaps have nothing to do with any value. Dropping "
    "incomplete rows then costs only precision.",
    "Missing at random (MAR): gaps depend on values that were recorded. Dropping rows can then "
    "bias a result, and --missing impute or --missing ml corrects for it.",
    "Missing not at random (MNAR): gaps depend on the missing values themselves. No data can "
    "tell this from MAR, so judge by how they were collected, and try --delta.",
)


def _rejected(values: Record) -> bool:
    return values["p_value"] < 0.05


def conclusion(
    table: Table, values: Record, columns: Sequence[Record], clear: Sequence[Difference]
) -> str:
    if not values["n_missing"]:
        return f"No value is missing in {words.counted(len(columns), 'column')} of {table.name}."
    worst, n = max(columns, key=lambda column: column["n_missing"]), values["n_incomplete"]
    opening = (
        f"{n:,} of {words.counted(values['n'], 'row')} ({words.percent(n / values['n'])}) "
        f"{words.agree(n, 'has', 'have')} a gap, most often in {worst['name']} "
        f"({words.percent(worst['missing_share'])})."
    )
    if clear:
        return f"{opening} The gaps are not completely at random: {_difference(table, clear[0])}."
    if _rejected(values):
        test = words.p_clause(values["p_value"])
        return f"{opening} Little's test suggests that gaps are not completely at random ({test})."
    return f"{opening} No gap is clearly tied to another column, but that cannot prove it random."


def _difference(table: Table, found: Difference) -> str:
    return f"where {found.gap[0]} is missing, {found.in_words(table)} elsewhere"


def findings(
    table: Table, values: Record, columns: Sequence[Record], clear: Sequence[Difference]
) -> list[Finding]:
    found = [
        Finding("empty", "caution", f"{column['name']} has no values.", (column["name"],))
        for column in columns
        if not column["n"]
    ]
    if clear or _rejected(values):
        names = tuple(dict.fromkeys(difference.gap[0] for difference in clear))
        message = (
            f"The rows that lack {words.listing(names, last='or') or 'a value'} look unlike the "
            f"rest of {table.name}, so a result from complete rows may be biased. Use --missing "
            "impute, with the columns that differ in the model or in --auxiliary."
        )
        found.append(Finding("not_mcar", "caution", message, names))
    return found


def body(
    tables: Mapping[str, Sequence[Record]],
    gapped: Sequence[str],
    clear: Sequence[Difference],
    table: Table,
) -> list[Block]:
    if not gapped:
        return []
    by_name = {column["name"]: column for column in tables["columns"]}
    columns, patterns = [by_name[name] for name in gapped], tables["patterns"][:_MOST_PATTERNS]
    fields = {"name": "column", "n_missing": "missing", "missing_share": "share"}
    if any(isfinite(column["ml_mean"]) for column in columns):
        fields |= {"mean": "mean", "ml_mean": "EM mean", "sd": "SD", "ml_sd": "EM SD"}
    shown = [{**pattern, "missing": pattern["missing"] or "nothing"} for pattern in patterns]
    commonest = "Commonest patterns" if len(tables["patterns"]) > len(shown) else ""
    lines = (
        f"{_difference(table, found)} ({words.p_clause(found.p_adjusted)}, adjusted)."
        for found in clear[:_MOST_DIFFERENCES]
    )
    charts = (_shares(columns), _patterns(patterns, gapped[:_MOST_DRAWN]))
    return [
        Grid.of(columns, fields),
        Grid.of(shown, {"missing": "missing", "n": "rows", "share": "share"}, title=commonest),
        *(Text(f"W{line[1:]}", "point") for line in lines),
        Section("", charts, "gallery", page_only=True),
        Section("Why values go missing", tuple(Text(line, "point") for line in _MECHANISMS)),
    ]


def _shares(columns: Sequence[Record]) -> Chart:
    names = [column["name"] for column in columns[:_MOST_DRAWN]]
    shares = [column["missing_share"] for column in columns[:_MOST_DRAWN]]
    axes = Axis("Missing", "percent", zero=True), Axis(labels=tuple(names))
    caption = f"{names[0]} has the most gaps: {words.percent(shares[0])} of its cells."
    return Chart("Gaps in each column", *axes, (Layer("bar", shares, names),), caption=caption)


def _patterns(patterns: Sequence[Record], names: Sequence[str]) -> Chart:
    rows = [f"{at}: {words.counted(pattern['n'], 'row')}" for at, pattern in enumerate(patterns, 1)]
    states = ["missing" if name in p["missing"] else "present" for p in patterns for name in names]
    layer = Layer("cell", [*names] * len(rows), [row for row in rows for _ in names], group=states)
    return Chart(
        "Patterns of gaps",
        Axis(labels=tuple(names)),
        Axis("Pattern", labels=tuple(rows)),
        (layer,),
        Axis(labels=("present", "missing")),
        "Each line is a combination of gaps, with the commonest at the top.",
    )


def notes(values: Record, fitted: Sequence[str]) -> list[str]:
    if not isfinite(values["statistic"]):
        return []
    test = f"χ²({values['df']}) = {words.number(values['statistic'], 3)}"
    return [
        f"Little's test of MCAR on {words.listing(fitted)}: {test}, "
        f"{words.p_clause(values['p_value'])}. It can speak against MCAR, but never for MAR.",
        "EM estimates assume MAR and roughly normal columns. Their variances divide by n.",
    ]
