"""How the figures of ``missing`` read, and their charts."""

from collections.abc import Iterator, Mapping, Sequence
from math import isfinite

from statwright.analysis.missing.normal import NormalEstimates
from statwright.core import words
from statwright.core.blocks import Block, Grid, Section, Text
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.findings import Finding, Measured
from statwright.core.frozen import frozen
from statwright.core.rows import Row
from statwright.core.spelling import option
from statwright.methods.missingness import GapDifference
from statwright.table.table import Table

_MOST_PATTERNS, _MOST_DIFFERENCES, _MOST_DRAWN = 10, 6, 30


@frozen
class GapFacts:
    """How many cases are ``lacking`` each column. Those that are ``gapped`` come worst first."""

    table: Table
    lacking: Mapping[str, int]
    gapped: Sequence[str]
    n_incomplete: int
    clear: Sequence[GapDifference]
    normal: NormalEstimates

    @property
    def fails_littles_test(self) -> bool:
        return self.normal.test.p_value < 0.05


def conclusion(facts: GapFacts, *, claims: bool = True) -> str:
    """One that ``claims`` nothing says only what these rows show."""
    table, n = facts.table, facts.n_incomplete
    if not facts.gapped:
        columns = words.counted(len(facts.lacking), "column")
        return f"No value is missing in {columns} of {table.name}."
    worst = facts.gapped[0]
    opening = (
        f"{n:,} of {words.counted(table.n, 'row')} ({words.percent(n / table.n)}) "
        f"{words.agree(n, 'has', 'have')} a gap, most often in {worst} "
        f"({words.percent(facts.lacking[worst] / table.n)})."
    )
    if not claims:
        return f"{opening} Where {_difference(table, facts.clear[0])}." if facts.clear else opening
    if facts.clear:
        difference = _difference(table, facts.clear[0])
        return f"{opening} The gaps are not completely at random: where {difference}."
    if facts.fails_littles_test:
        test = words.p_clause(facts.normal.test.p_value)
        return f"{opening} Little's test suggests that gaps are not completely at random ({test})."
    return f"{opening} No gap is clearly tied to another column, but that cannot prove it random."


def _difference(table: Table, found: GapDifference) -> str:
    return f"{found.gap[0]} is missing, {found.in_words(table)} elsewhere"


def findings(facts: GapFacts) -> Iterator[Finding]:
    table, test = facts.table, facts.normal.test
    for name in (name for name, count in facts.lacking.items() if count == table.n):
        yield Finding("empty", "caution", f"{name} has no values.", (name,))
    if facts.clear or facts.fails_littles_test:
        names = tuple(dict.fromkeys(difference.gap[0] for difference in facts.clear))
        message = (
            f"The rows that lack {words.listing(names, last='or') or 'a value'} look unlike the "
            f"rest of {table.name}, so a result from complete rows may be biased. Use "
            f"{option('missing', 'impute')}, with the columns that differ in the model or in "
            f"{option('auxiliary')}."
        )
        evidence = facts.clear[0] if facts.clear else Measured(test.statistic, p_value=test.p_value)
        yield Finding("not_mcar", "caution", message, names, evidence=evidence)


def _mechanisms() -> Section:
    lines = (
        "Missing completely at random (MCAR): gaps have nothing to do with any value. Dropping "
        "incomplete rows then costs only precision.",
        "Missing at random (MAR): gaps depend on values that were recorded. Dropping rows can then "
        f"bias a result, and {option('missing', 'impute')} or {option('missing', 'ml')} corrects "
        "for it.",
        "Missing not at random (MNAR): gaps depend on the missing values themselves. No data can "
        f"tell this from MAR, so judge by how they were collected, and try {option('delta')}.",
    )
    return Section("Why values go missing", tuple(Text(line, "point") for line in lines))


def body(facts: GapFacts, columns: Sequence[Row], every: Sequence[Row]) -> list[Block]:
    """From the records of the ``columns``, and of ``every`` pattern."""
    by_name = {column["name"]: column for column in columns}
    columns, patterns = [by_name[name] for name in facts.gapped], every[:_MOST_PATTERNS]
    fields = {"name": "column", "n_missing": "missing", "missing_share": "share"}
    if any(name in facts.normal.names for name in facts.gapped):
        fields |= {"mean": "mean", "ml_mean": "EM mean", "sd": "SD", "ml_sd": "EM SD"}
    shown = [{**pattern, "missing": pattern["missing"] or "nothing"} for pattern in patterns]
    commonest = "Commonest patterns" if len(every) > len(shown) else ""
    lines = (
        f"Where {_difference(facts.table, found)} ({words.p_clause(found.p_adjusted)}, adjusted)."
        for found in facts.clear[:_MOST_DIFFERENCES]
    )
    charts = (_shares(columns), _patterns(patterns, facts.gapped[:_MOST_DRAWN]))
    return [
        Grid.of(columns, fields),
        Grid.of(shown, {"missing": "missing", "n": "rows", "share": "share"}, title=commonest),
        *(Text(line, "point") for line in lines),
        Section("", charts, "gallery", page_only=True),
        _mechanisms(),
    ]


def _shares(columns: Sequence[Row]) -> Chart:
    names = [column["name"] for column in columns[:_MOST_DRAWN]]
    shares = [column["missing_share"] for column in columns[:_MOST_DRAWN]]
    axes = Axis("Missing", "percent", zero=True), Axis(labels=tuple(names))
    caption = f"{names[0]} has the most gaps: {words.percent(shares[0])} of its cells."
    return Chart("Gaps in each column", *axes, (Layer("bar", shares, names),), caption=caption)


def _patterns(patterns: Sequence[Row], names: Sequence[str]) -> Chart:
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


def notes(normal: NormalEstimates) -> list[str]:
    if not isfinite((test := normal.test).statistic):
        return []
    figures = f"χ²({test.df}) = {words.number(test.statistic, 3)}, {words.p_clause(test.p_value)}"
    return [
        f"Little's test of MCAR on {words.listing(normal.names)}: {figures}. It can speak against "
        "MCAR, but never for MAR.",
        "EM estimates assume MAR and roughly normal columns. Their variances divide by n.",
    ]
