"""How ``compare`` picks its analysis: by the outcome's type and the design, never by a pre-test."""

from collections.abc import Callable
from dataclasses import replace

from statwright.analysis.inference.compare.models import (
    ModelInputs,
    of_modelled_factors,
    require_groups,
)
from statwright.analysis.inference.compare.question import GroupQuestion
from statwright.analysis.inference.designs.crosses import cross_of, matched_cross
from statwright.analysis.inference.designs.factors import factorial_of
from statwright.analysis.inference.designs.layout import Comparison, GroupLayout, some_values
from statwright.analysis.inference.designs.matched import NoneCompleteError
from statwright.analysis.inference.designs.samples import moments_of, samples_of
from statwright.analysis.inference.facts import counts, means, paired_counts, ranks
from statwright.analysis.inference.facts.anova import anova
from statwright.analysis.inference.facts.factorial import factorial_anova
from statwright.analysis.inference.facts.lacking import mixed_model_anova
from statwright.analysis.inference.facts.small_groups import with_permuted_t, with_resampled_f
from statwright.analysis.inference.figures import OutcomeKind
from statwright.analysis.inference.records import HypothesisTest
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.spelling import option, other_verb, read_option
from statwright.numerics.contingency import expected_counts
from statwright.numerics.tally import TallyOf
from statwright.table.column import Column
from statwright.table.table import Table

Chosen = HypothesisTest[Comparison]
_FIRST_CASES = 1000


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
        raise layout.refusal(
            f"{words.quoted(column.name)} is {column.kind}, and a number or a label is needed. If "
            f"it holds labels, add {read_option('types', {column.name: 'category'})}."
        )
    if column.type == "number" and not column.declared and _is_binary(table, column.name):
        return "category"
    return "number"


def _is_binary(table: Table, name: str) -> bool:
    """The first cases nearly always settle it, without a pass over a long table."""
    first = table.cases(range(min(table.n, _FIRST_CASES)), [name]).to_series()
    return {*first} <= {0, 1, None} and {*some_values(table, name, 3)} <= {0, 1}


def _keeping_all(table: Table, question: GroupQuestion) -> Chosen | None:
    """A mixed model, if subjects lack some of three or more conditions."""
    design = factorial_of(table, question.layout, keeps=True)
    if not (design.n_lacking and design.within and len(design.labels) > 2):
        return None
    require_groups(design, question.asked)
    return mixed_model_anova(design, question.asked)


def _of_means(table: Table, question: GroupQuestion) -> Chosen:
    try:
        samples, asked = moments_of(samples_of(table, question.layout, TallyOf)), question.asked
    except NoneCompleteError:
        if kept := _keeping_all(table, question):
            return kept
        raise
    require_groups(samples, asked)
    may_lack = samples.paired and len(samples.labels) > 2 and samples.basis.n_dropped
    if may_lack and (kept := _keeping_all(table, question)):
        return kept
    if len(samples.labels) == 2:
        return with_permuted_t(means.t_test(samples, asked, 0.0, "welch"), question.seed)
    return with_resampled_f(anova(samples, asked, question.seed, False), question.seed)


def _of_factors(table: Table, question: GroupQuestion) -> Chosen:
    layout, asked = question.layout, question.asked
    if question.kind != "number":
        scores = f", or {other_verb('test anova')} to score its levels" * (
            question.kind == "ordinal"
        )
        raise layout.refusal(
            f"several factors need a number as the outcome. Use {other_verb('regress')}{scores}."
        )
    asked.require_two_sided("for several factors")
    if question.needs_model(table):
        return of_modelled_factors(table, question)
    design = factorial_of(table, layout, keeps=True)
    return mixed_model_anova(design, asked) if design.n_lacking else factorial_anova(design, asked)


def _of_ranks(table: Table, question: GroupQuestion) -> Chosen:
    samples, asked = samples_of(table, question.layout, TallyOf), question.asked
    require_groups(samples, asked)
    if len(samples.labels) == 2:
        return (ranks.wilcoxon if samples.paired else ranks.mann_whitney)(samples, asked)
    return (ranks.friedman if samples.paired else ranks.kruskal)(samples, asked, question.seed)


def _of_paired_labels(table: Table, question: GroupQuestion) -> Chosen:
    cross, asked = matched_cross(table, question.layout), question.asked
    require_groups(cross, asked)
    if cross.counts.shape != (2, 2):
        return paired_counts.cochran(cross, asked)
    few = paired_counts.changes(cross.pairs[0]) < paired_counts.FEWEST_CHANGES
    return paired_counts.mcnemar(cross, asked, exact=few)


def _of_labels(table: Table, question: GroupQuestion) -> Chosen:
    if question.layout.by is None:
        needs = f"one column for the labels and another for {option('by')}"
        raise StatwrightError(f"Independent groups of labels need {needs}.")
    cross, asked = cross_of(table, question.layout), question.asked
    require_groups(cross, asked)
    if counts.is_sparse(expected_counts(cross.counts).min()):
        found = counts.fisher_exact(cross, asked, question.seed)
        # The estimate is the difference of the shares whichever test the counts call for.
        return replace(found, estimate=found.effects.get("risk_difference"))
    if asked.alternative != "two-sided":
        return counts.proportion(cross, asked, None, "score")
    return counts.independence(cross, asked)


_Rule = tuple[Callable[[GroupQuestion], bool], Callable[[Table, GroupQuestion], Chosen]]
# The first rule that applies wins, so one for a special design goes above the general ones.
_RULES: tuple[_Rule, ...] = (
    (lambda question: bool(question.layout.factors), _of_factors),
    (lambda question: question.kind == "number", _of_means),
    (lambda question: question.kind == "ordinal", _of_ranks),
    (lambda question: question.layout.is_matched, _of_paired_labels),
    (lambda question: question.kind == "category", _of_labels),
)


def chosen_test(table: Table, question: GroupQuestion) -> Chosen:
    """Run the analysis that this outcome, design and structure call for, on the complete rows."""
    if question.needs_model(table) and not question.layout.factors:
        return ModelInputs.of(table, question).compared()
    analyse = next(analyse for applies, analyse in _RULES if applies(question))
    return analyse(table, question)
