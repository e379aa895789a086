"""What a row is, for correlations: which columns count, and what the result says of it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isnan

from statwright.analysis.describe.pairwise import Pair, PairTable, pairs_among
from statwright.core import cells, words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.rows import Row
from statwright.core.spelling import current, option
from statwright.methods.ignored_roles import command
from statwright.methods.structure.found import FoundStructure, find_structure
from statwright.methods.structure.honouring import Inquiry, honoured
from statwright.methods.structure.text import counted_units, series_of
from statwright.models.formula.arithmetic import Expression
from statwright.table.table import Table


def honoured_pairs(
    table: Table, named: Sequence[str], holding: Sequence[str], roles: Inquiry
) -> tuple[Table, list[Pair], list[str]]:
    """The table with its structure, the pairs to correlate, and their censored columns.

    ``roles`` has the columns that the user named for them.
    """
    given = [name for name in (roles.cluster, roles.time, roles.weights) if name]
    found = find_structure(table, [*named, *holding, *given])
    pairs = pairs_among(table, named, holding, [*_no_measures(table, found), *given])
    used = list(dict.fromkeys(name for pair in pairs for name in pair))
    outcomes = [name for name in used if name not in given]
    inquiry = replace(
        roles,
        outcomes=outcomes,
        predictors=[*used, *holding],
        settled=["status"],
        may_drop_copies=True,
    )
    table = honoured(table, inquiry, ask=len(pairs) == 1, found=found)
    regress = current.get().call("regress")
    cut = [one.follow_up for one in found.durations if one.follow_up.duration in used]
    for own in cut if len(named) == 2 else ():
        if (other := next(name for name in named if name != own.duration)) != own.status:
            formula = " ~ ".join(Expression.column(name).text for name in (own.duration, other))
            cox = command("regress", formula, status=own.status, event=own.event, start=own.start)
            raise StatwrightError(
                f"{own.duration} seems to be cut short in some rows, as {own.status} tells, and a "
                "correlation would take those times as complete. If they are, give "
                f"{option('structure', False)}. Otherwise run {cox}."
            )
    findings = [
        Finding(
            "censored",
            "caution",
            f"{own.duration} seems to be cut short in some rows, as {own.status} tells, so its "
            f"correlations are biased and get no test. For those, use {regress} "
            f"with {option('status', own.status)}.",
            (own.duration, own.status),
        )
        for own in cut
    ]
    table = replace(table, findings=(*findings, *table.findings))
    return table, pairs, [own.duration for own in cut]


def _no_measures(table: Table, found: FoundStructure) -> Iterator[str]:
    yield from table.structure.columns
    yield from (name for unit in found.evident_units for name in unit.names)
    if found.axis and found.axis.is_evident:
        yield from found.axis.names
    if (own := found.weights) and own.is_evident:
        yield from filter(None, (own.column, own.strata, own.units))


def is_apart_from_levels(record: Row) -> bool:
    return record.get("related", "levels") != "levels" or bool(record.get("held_fixed"))


def pair_sentences(table: Table, found: PairTable) -> Iterator[str]:
    """What one pair's figure is of."""
    (record,), axis = found.records, table.structure.time
    if axis and record["related"] == "changes":
        yield f"They wander, so this relates their changes from one {axis.period} to the next."
    elif axis and record["related"] == "departures":
        yield f"This relates what is new in each {axis.period}, beyond what carries over."
    elif axis and not found.n_clusters:
        yield f"The rows are {series_of(axis)}, which the test allows for."
    if axis and record["held_fixed"]:
        yield f"It is net of {record['held_fixed']}."
    if is_apart_from_levels(record):
        show = cells.number if found.method == "covariance" else cells.correlation
        yield f"Their levels give {show(record['estimate_levels'])}, with time ignored."
    yield from design_sentences(table, found)


def matrix_sentences(table: Table, found: PairTable) -> Iterator[str]:
    if axis := table.structure.time:
        count = sum(map(is_apart_from_levels, found.records))
        yield f"The rows are {series_of(axis)}, which the tests allow for."
        if count:
            some = f"In {count:,} of the pairs" if count < len(found.records) else "In each pair"
            yield f"{some}, what time accounts for is taken out first."
    yield from design_sentences(table, found)


def design_sentences(table: Table, found: PairTable) -> Iterator[str]:
    cluster, weights = table.structure.cluster, table.structure.weights
    facts = [f"are weighted by {weights}"] if weights else []
    if found.n_clusters:
        count = found.n_clusters
        facts.append(f"come from {counted_units(cluster, count) if cluster else f'{count} series'}")
    if facts:
        yield f"The rows {' and '.join(facts)}, which the errors allow for."


def untested_findings(table: Table, found: PairTable) -> Iterator[Finding]:
    """Pairs that have a figure, for which the structure leaves no test."""
    lost = [
        r for r in found.ranked if isnan(r["p_value"]) and not {r["x"], r["y"]} & {*found.censored}
    ]
    if lost and not table.structure.is_plain:
        way = ""
        if table.structure.time and found.method in ("kendall", "covariance"):
            way = f" To take time out of them, use {option('method', 'spearman')}."
        pairs = words.listing((f"{r['x']} with {r['y']}" for r in lost), most=3)
        message = f"The figures of {pairs} are those of plain rows, and get no test.{way}"
        yield Finding("undefined", "caution", message, count=len(lost))
