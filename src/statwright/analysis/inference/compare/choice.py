"""How ``compare`` picks its analysis: by the outcome's type and the design, never by a pre-test."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from statwright.analysis.inference.designs.comparison import Comparison
from statwright.analysis.inference.designs.crosses import cross_of, matched_cross, require_variation
from statwright.analysis.inference.designs.layout import GroupLayout, OutcomeKind, some_values
from statwright.analysis.inference.designs.samples import Samples, moments_of, samples_of
from statwright.analysis.inference.facts import (
    anova,
    counts,
    means,
    paired_counts,
    proportions,
    ranks,
)
from statwright.analysis.inference.figures import Asked
from statwright.analysis.inference.records import HypothesisTest
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.spelling import option, read_option
from statwright.numerics.contingency import expected_counts
from statwright.numerics.tally import Tally, TallyOf
from statwright.table.column import Column
from statwright.table.table import Table

_FIRST_CASES = 1000


@dataclass(frozen=True)
class GroupQuestion:
    """What ``compare`` was asked. The choice of an analysis depends on nothing else."""

    layout: GroupLayout
    kind: OutcomeKind
    asked: Asked
    seed: int
    challenge: bool = True
    randomized: bool = False


@dataclass(frozen=True)
class ChosenTest:
    """The facts of a comparison. A test of means keeps the ``values`` that it summarised."""

    found: HypothesisTest[Comparison]
    values: Samples[Tally] | None = None


def outcome_kind(table: Table, layout: GroupLayout) -> OutcomeKind:
    """Zeros and ones are a category, and so is any outcome with a named ``event``."""
    layout.require_outcome(table)
    if len(layout.names) == 1:
        raise StatwrightError(
            f"Name the groups with {option('by')}, or give a column for each group."
        )
    kinds = {name: _kind(table, table.column(name), layout) for name in layout.columns}
    if layout.event is not None:
        return "category"
    if len(set(kinds.values())) == 1:
        return kinds[layout.columns[0]]
    if all(table.column(name).type == "number" for name in kinds):
        return "number"
    found = words.listing(f"{name} is {table.column(name).kind}" for name in kinds)
    raise StatwrightError(
        f"Cannot {layout.purpose} side by side: {found}. To compare one column between the "
        f"groups of another, name the second with {option('by')}."
    )


def _kind(table: Table, column: Column, layout: GroupLayout) -> OutcomeKind:
    if column.type == "ordinal" or column.type == "category":
        return column.type
    if column.type in ("date", "text"):
        raise StatwrightError(
            f"Cannot {layout.purpose}: {words.quoted(column.name)} is {column.kind}, and a number "
            "or a label is needed. If it holds labels, add "
            f"{read_option('types', {column.name: 'category'})}."
        )
    if column.type == "number" and not column.declared and _is_binary(table, column.name):
        return "category"
    return "number"


def _is_binary(table: Table, name: str) -> bool:
    """The first cases nearly always settle it, without a pass over a long table."""
    first = table.cases(range(min(table.n, _FIRST_CASES)), [name]).to_series()
    return {*first} <= {0, 1, None} and {*some_values(table, name, 3)} <= {0, 1}


def _require_groups(design: Comparison, asked: Asked, n_labels: int = 0) -> None:
    design.require_groups("a comparison")
    if max(len(design.labels), n_labels) > 2:
        asked.require_two_sided("for more than two groups or labels")


def _of_means(table: Table, question: GroupQuestion) -> ChosenTest:
    samples, asked = samples_of(table, question.layout, TallyOf), question.asked
    _require_groups(samples, asked)
    if len(samples.labels) == 2:
        return ChosenTest(means.t_test(moments_of(samples), asked), samples)
    return ChosenTest(anova.anova(moments_of(samples), asked, question.seed), samples)


def _of_ranks(table: Table, question: GroupQuestion) -> ChosenTest:
    samples, asked = samples_of(table, question.layout, TallyOf), question.asked
    _require_groups(samples, asked)
    if len(samples.labels) == 2:
        of_two = ranks.wilcoxon if samples.paired else ranks.mann_whitney
        return ChosenTest(of_two(samples, asked))
    test = ranks.friedman if samples.paired else ranks.kruskal
    return ChosenTest(test(samples, asked, question.seed))


def _of_paired_labels(table: Table, question: GroupQuestion) -> ChosenTest:
    cross, asked = matched_cross(table, question.layout), question.asked
    _require_groups(cross, asked, len(cross.levels))
    require_variation(cross, "a comparison")
    if cross.counts.shape != (2, 2):
        return ChosenTest(paired_counts.cochran(cross, asked))
    few = paired_counts.changes(cross.pairs[0]) < paired_counts.FEWEST_CHANGES
    return ChosenTest(paired_counts.mcnemar(cross, asked, exact=few))


def _of_labels(table: Table, question: GroupQuestion) -> ChosenTest:
    layout, asked = question.layout, question.asked
    if layout.by is None:
        raise StatwrightError(
            "Independent groups of labels need one column for the labels and another for "
            f"{option('by')}."
        )
    cross = cross_of(table, layout)
    _require_groups(cross, asked, len(cross.levels))
    require_variation(cross, "a comparison")
    if counts.is_sparse(expected_counts(cross.counts).min()):
        found = counts.fisher_exact(cross, asked, question.seed)
        # The estimate is the difference of the shares whichever test the counts call for.
        return ChosenTest(replace(found, estimate=found.effects.get("risk_difference")))
    if asked.alternative != "two-sided":
        return ChosenTest(proportions.two_proportions(cross, asked, "score"))
    return ChosenTest(counts.independence(cross, asked))


_Rule = tuple[Callable[[GroupQuestion], bool], Callable[[Table, GroupQuestion], ChosenTest]]
# The first rule that applies wins, so one for a special design goes above the general ones.
_RULES: tuple[_Rule, ...] = (
    (lambda question: question.kind == "number", _of_means),
    (lambda question: question.kind == "ordinal", _of_ranks),
    (lambda question: question.layout.is_matched, _of_paired_labels),
    (lambda question: question.kind == "category", _of_labels),
)


def chosen_test(table: Table, question: GroupQuestion) -> ChosenTest:
    """Run the analysis that this outcome and design call for, on the complete rows."""
    analyse = next(analyse for applies, analyse in _RULES if applies(question))
    return analyse(table, question)
