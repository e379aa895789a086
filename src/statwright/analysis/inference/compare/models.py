"""The comparisons that need a model: how each kind of outcome and design is scored for it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from statwright.analysis.inference.compare.question import GroupQuestion
from statwright.analysis.inference.designs import scores as scoring
from statwright.analysis.inference.designs.crosses import Cross
from statwright.analysis.inference.designs.factors import factorial_of, sizes_of
from statwright.analysis.inference.designs.layout import CaseCount, Comparison, GroupLayout
from statwright.analysis.inference.designs.samples import Samples, moments_of
from statwright.analysis.inference.designs.scores import ScoredGroups, Scores
from statwright.analysis.inference.facts.means import is_constant, require_spread
from statwright.analysis.inference.facts.modelled import (
    ModelledComparison,
    modelled,
    of_many_labels,
)
from statwright.analysis.inference.facts.modelled_factors import ModelledFactors, modelled_factors
from statwright.analysis.inference.figures import Asked
from statwright.core.frozen import frozen
from statwright.core.spelling import option
from statwright.engine.series import from_codes
from statwright.methods import rcode
from statwright.numerics.tally import Tally
from statwright.table.column import Column
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

_MOST_LABELS, _MOST_GROUPS = 30, 200


def require_groups(design: Comparison, asked: Asked) -> None:
    design.require_groups("a comparison")
    if len(design.labels) > 2 or (isinstance(design, Cross) and len(design.levels) > 2):
        asked.require_two_sided("for more than two groups or labels")
    if isinstance(design, Cross):
        design.require_variation("a comparison")


@frozen
class ModelInputs:
    """A comparison's rows as a model takes them: in groups, or with a column for each condition.

    ``plain`` describes the complete rows with no regard to the structure.
    """

    table: Table
    layout: GroupLayout
    question: GroupQuestion
    plain: Samples[Tally] | Cross
    basis: CaseCount

    @classmethod
    def of(cls, table: Table, question: GroupQuestion, also: Sequence[str] = ()) -> "ModelInputs":
        """The columns in ``also`` are kept, if the rows must be lined up by subject."""
        layout = question.layout
        table, used = scoring.placeable(table, layout, [*filter(None, [question.per])])
        plain = scoring.described(table, layout, question.kind)
        require_groups(plain, question.asked)
        _require_variation(plain, question)
        if len(plain.labels) > _MOST_GROUPS:
            raise layout.refusal(
                f"there are {len(plain.labels):,} groups, and its model takes {_MOST_GROUPS}."
            )
        if plain.paired:
            scoring.require_few_columns(layout, len(plain.labels))
        basis = plain.basis if layout.subject else _counted(plain.basis, used, table)
        if layout.subject:
            table, layout = scoring.widened(table, layout, plain.labels, also)
        return cls(table, layout, question, plain, basis)

    def compared(self, tables: Iterable[Table] = ()) -> ModelledComparison:
        """On the complete rows, or over these imputations of them."""
        each = [replace(t, structure=replace(t.structure, stays_pooled=True)) for t in tables]
        each = each or [self.table]
        labels = self.plain.levels if isinstance(self.plain, Cross) else ()
        if len(labels) <= 2:
            event = labels[0] if labels else None
            return modelled([self._scored(table, event) for table in each], self.question.asked)
        if len(labels) > _MOST_LABELS:
            raise self.question.layout.refusal(
                f"it has {len(labels):,} labels, and its model takes {_MOST_LABELS}. Name one with "
                f"{option('event')}."
            )
        designs = [[self._scored(table, label) for table in each] for label in labels]
        return of_many_labels(designs, self.question.asked)

    def _scored(self, table: Table, event: str | None) -> ScoredGroups:
        question, layout, plain = self.question, self.layout, self.plain
        scores = scoring.in_cells(table, layout, plain.labels)
        if event is None:
            scores = scoring.as_values(scores, layout)
        else:
            scores = scoring.as_indicators(scores, event)
        if question.kind == "ordinal":
            scores = scoring.as_ridits(scores)
        if question.per:
            scores = scoring.as_ratios(scores, layout, question.per)
        if question.baseline:
            scores = scoring.with_baseline(scores, layout, question.baseline)
        return ScoredGroups(
            plain.outcome,
            plain.by,
            plain.labels,
            self.basis,
            scores=scores,
            kind=question.kind,
            layout=question.layout,
            plain=plain,
            event=event,
            per=question.per,
        )


def _counted(basis: CaseCount, used: RowsUsed, table: Table) -> CaseCount:
    """A row may be left out for want of its cluster or its weight."""
    return replace(basis, findings=used.findings, r_setup=rcode.expansion(table.counts_in))


def _require_variation(plain: Samples[Tally] | Cross, question: GroupQuestion) -> None:
    if isinstance(plain, Cross) or question.per:
        return
    samples = moments_of(plain)
    if question.kind == "number":
        require_spread(samples, "a comparison", pooled=True)
    elif all(map(is_constant, samples.parts)) and len({p.mean for p in samples.parts}) == 1:
        name = plain.outcome.name or "the value"
        raise plain.refusal(f"{name} is constant, so there is nothing to rank.")


def of_modelled_factors(table: Table, question: GroupQuestion) -> ModelledFactors:
    """A subject's rows are a cluster here, unless a coarser unit holds them."""
    layout, roles = question.layout, table.structure
    if layout.subject:
        table = replace(table, structure=replace(roles, cluster=roles.cluster or layout.subject))
        layout = replace(layout, subject=None, paired=False)
    scoring.require_few_columns(layout, len(layout.columns))
    table, used = scoring.placeable(table, layout)
    design = factorial_of(table, layout)
    design = replace(design, basis=_counted(design.basis, used, table))
    names, sizes, table = layout.groupings, sizes_of(design.between), design.table
    levels = tuple(map(str, range(int(np.prod(sizes)))))

    def cells(piece: Table) -> pl.Series:
        batch = piece.collect(names)
        codes = np.ravel_multi_index(tuple(batch[name] for name in names), sizes, mode="clip")
        return from_codes(np.where(batch.present(*names), codes, -1), levels)

    cell = Column(table.free_name(":".join(names)), "category", levels)
    table = table.with_column(cell, table.pieces(names).map(cells).stored())
    scores = Scores(table, layout.columns, cell.name, factors=names)
    return modelled_factors(design, scores, question.asked)
