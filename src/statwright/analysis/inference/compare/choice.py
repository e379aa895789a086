"""How ``compare`` picks its analysis: by the outcome's type and the design, never by a pre-test."""

from dataclasses import replace
from typing import Literal

from statwright.analysis.inference.designs.crosses import Cross, Event, cross_of, matched_cross
from statwright.analysis.inference.designs.layout import GroupLayout, require_groups, some_values
from statwright.analysis.inference.designs.samples import Samples, moments_of, samples_of
from statwright.analysis.inference.facts.counts import FEWEST_EXPECTED, is_sparse
from statwright.analysis.inference.records import Asked, Comparison, Report
from statwright.analysis.inference.writeups import (
    anova_text,
    counts_text,
    many_ranks_text,
    means_text,
    paired_counts_text,
    proportions_text,
    ranks_text,
)
from statwright.analysis.inference.writeups.count_display import require_variation
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.numerics.contingency import expected_counts
from statwright.numerics.tally import Tally, TallyOf
from statwright.table.column import Column
from statwright.table.table import Table

Kind = Literal["number", "ordinal", "category"]
Summaries = Samples[Tally] | Cross
_FIRST_CASES = 1000


def outcome_kind(table: Table, layout: GroupLayout, event: Event) -> Kind:
    """Zeros and ones are a category, and so is any outcome with a named ``event``."""
    kinds = {name: _kind(table, table.column(name), layout) for name in layout.columns}
    if event is not None:
        return "category"
    if len(set(kinds.values())) == 1:
        return kinds[layout.columns[0]]
    if all(table.column(name).type == "number" for name in kinds):
        return "number"
    found = words.listing(f"{name} is {table.column(name).kind}" for name in kinds)
    raise StatwrightError(
        f"Cannot {layout.purpose} side by side: {found}. To compare one column between the "
        "groups of another, name the second with --by."
    )


def _kind(table: Table, column: Column, layout: GroupLayout) -> Kind:
    if column.type == "ordinal" or column.type == "category":
        return column.type
    if column.type in ("date", "text"):
        raise StatwrightError(
            f"Cannot {layout.purpose}: {words.quoted(column.name)} is {column.kind}, and a number "
            f'or a label is needed. If it holds labels, add --type "{column.name}=category".'
        )
    if column.type == "number" and not column.declared and _is_binary(table, column.name):
        return "category"
    return "number"


def _is_binary(table: Table, name: str) -> bool:
    """The first cases nearly always settle it, without a pass over a long table."""
    first = table.cases(range(min(table.n, _FIRST_CASES)), [name]).to_series()
    return {*first} <= {0, 1, None} and {*some_values(table, name, 3)} <= {0, 1}


def summarise(table: Table, layout: GroupLayout, kind: Kind, event: Event) -> Summaries:
    if kind != "category":
        return samples_of(table, layout, TallyOf)
    if layout.is_matched:
        return matched_cross(table, layout, event)
    if layout.by is None:
        raise StatwrightError(
            "Independent groups of labels need one column for the labels and another for --by."
        )
    return cross_of(table, layout.columns[0], layout.by, event=event)


def run(found: Summaries, kind: Kind, asked: Asked, seed: int) -> Report:
    """The analysis for this outcome and design, with the reason for it."""
    require_groups(found, "a comparison")
    if len(found.labels) > 2 or (isinstance(found, Cross) and len(found.levels) > 2):
        asked.require_two_sided("for more than two groups or labels")
    because = ""
    if isinstance(found, Cross):
        report, because = _of_labels(found, asked, seed)
    elif kind == "ordinal":
        report = _of_ranks(found, asked, seed)
    else:
        report = _of_means(found, asked, seed)
    if isinstance(found, Cross) and len(found.levels) > 2 and found.outcome.name:
        name = found.outcome.name
        hint = f'If its labels have an order, add --type "{name}=ordinal" --order "{name}=…".'
        report = replace(report, notes=[*report.notes, hint])
    return replace(report, reason=f"Chosen for {_described(found, kind)}{because}.")


def _of_means(samples: Samples[Tally], asked: Asked, seed: int) -> Report:
    moments = moments_of(samples)
    if len(samples.labels) == 2:
        return means_text.t_test(moments, asked, 0.0)
    return anova_text.anova(moments, asked, seed)


def _of_ranks(samples: Samples[Tally], asked: Asked, seed: int) -> Report:
    if len(samples.labels) == 2:
        return (ranks_text.wilcoxon if samples.paired else ranks_text.mann_whitney)(samples, asked)
    test = many_ranks_text.friedman if samples.paired else many_ranks_text.kruskal
    return test(samples, asked, seed)


def _of_labels(cross: Cross, asked: Asked, seed: int) -> tuple[Report, str]:
    require_variation(cross, "a comparison")
    if cross.paired:
        if cross.counts.shape != (2, 2):
            return paired_counts_text.cochran(cross, asked), ""
        few = paired_counts_text.changes(cross.pairs[0]) < paired_counts_text.FEWEST_CHANGES
        return paired_counts_text.mcnemar(cross, asked, exact=few), ", with few changes" * few
    if is_sparse(expected_counts(cross.counts)):
        because = f", with an expected count under {FEWEST_EXPECTED}"
        report = counts_text.fisher_exact(cross, asked, seed)
        # The estimate is the difference of the shares whichever test the counts call for.
        sizes = {effect.name: effect.size for effect in report.effects}
        return replace(report, estimate=sizes.get("risk_difference")), because
    if asked.alternative != "two-sided":
        return proportions_text.two_proportions(cross, asked, "score"), ""
    return counts_text.independence(cross, asked), ""


def _described(design: Comparison, kind: Kind) -> str:
    outcome = {"number": "a number", "ordinal": "an ordinal", "category": "a category"}[kind]
    count = {2: "two", 3: "three"}.get(len(design.labels), f"{len(design.labels):,}")
    if not design.paired:
        return f"{outcome} in {count} independent groups"
    if design.by:
        return f"{outcome} under {count} conditions of the same subjects"
    return f"{outcome} in {count} columns of the same cases (if they are not, add --independent)"
