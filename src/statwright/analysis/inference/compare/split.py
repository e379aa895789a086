"""Whether the arms of an experiment have the sizes that were planned."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from statwright.analysis.inference.compare.question import GroupQuestion
from statwright.analysis.inference.designs.roles import UnitCensus
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding, Measured
from statwright.core.frozen import frozen
from statwright.core.spelling import Blank, option
from statwright.methods.addendum import Addendum
from statwright.methods.structure.names import units_called
from statwright.numerics.arrays import Floats
from statwright.numerics.distributions import ChiSquare
from statwright.table.table import Table

# One experiment in a thousand is stopped for nothing, as is usual for this check (Fabijan, 2019).
_ALARM = 0.001
_USUAL = ((2, 1), (3, 1), (3, 2), (4, 1), (7, 3), (5, 1), (9, 1), (19, 1), (99, 1))
_MOST_PARTS = 4


@frozen
class ArmSplit:
    """``counts`` are of rows, or of the ``unit`` that was assigned.

    The ``plan`` was ``stated``, or else it is an equal one or a usual one that the counts fit.
    """

    arm: str
    labels: Sequence[str]
    counts: Floats
    unit: str | None
    plan: tuple[float, ...]
    stated: bool

    @classmethod
    def of(cls, table: Table, question: GroupQuestion) -> Self | None:
        """Rows with no outcome count too. Conditions that each subject takes have no split."""
        layout, ratio = question.layout, tuple(question.ratio)
        if not (question.randomized and layout.by):
            return None
        table, unit = layout.grouped(table, layout.by), layout.subject or table.structure.cluster
        levels = table.column(layout.by).levels
        counts = table.tally(layout.by).counts_of_codes(len(levels))
        if unit:
            clustered = replace(table, structure=replace(table.structure, cluster=unit))
            census = UnitCensus.of(clustered, [layout.by])
            if census.varying[0] < census.n_units / 2:
                counts = census.in_cells
            elif layout.subject:
                return None
            else:
                unit = None
        labels = [levels[at] for at in np.flatnonzero(counts)]
        if ratio and len(ratio) != len(labels):
            raise StatwrightError(
                f"{option('ratio')} has {words.counted(len(ratio), 'figure')}, and needs one for "
                f"each of {words.listing(map(words.quoted, labels), most=12)}, in that order."
            )
        if len(labels) < 2:
            return None
        found = cls(
            layout.by, labels, counts[counts > 0], unit, ratio or (1,) * len(labels), bool(ratio)
        )
        if ratio or not found.is_broken:
            return found
        usual = (replace(found, plan=plan) for plan in _usual_plans(found.counts))
        return max(
            (own for own in usual if not own.is_broken), key=lambda own: own.p_value, default=found
        )

    @property
    def p_value(self) -> float:
        """In R: ``chisq.test(counts, p = plan, rescale.p = TRUE)``."""
        expected = self.counts.sum() * np.array(self.plan) / sum(self.plan)
        statistic = float(np.sum((self.counts - expected) ** 2 / expected))
        return ChiSquare(len(self.plan) - 1).sf(statistic)

    @property
    def is_broken(self) -> bool:
        return self.p_value < _ALARM


def _usual_plans(counts: Floats) -> Iterator[tuple[float, ...]]:
    """The largest or the smallest arm in a usual ratio to each other one, or small whole parts."""
    places = range(len(counts))
    for more, less in _USUAL:
        yield tuple(more if at == counts.argmax() else less for at in places)
        yield tuple(less if at == counts.argmin() else more for at in places)
    if (parts := np.rint(counts / counts.min())).max() <= _MOST_PARTS:
        yield tuple(parts.tolist())


def about_split(split: ArmSplit | None) -> Addendum:
    if split is None:
        return Addendum()
    noun = (units_called(split.unit) or f"values of {split.unit}") if split.unit else "rows"
    each = zip(split.counts, split.labels, strict=True)
    sizes = words.listing(
        f"{n:,.0f} for {words.level_named(split.arm, label)}" for n, label in each
    )
    is_equal = len(set(split.plan)) == 1
    plan = (
        "an equal split"
        if is_equal
        else f"a split of {':'.join(map(words.as_written, split.plan))}"
    )
    p = words.p_clause(split.p_value)
    if not split.is_broken:
        equal = option("ratio", [1] * len(split.plan))
        guess = f" If an equal one was planned, it is broken: give {equal}."
        note = f"Split: of the {noun}, {sizes} fit {plan} ({p})."
        is_guessed = not (split.stated or is_equal)
        said = [f"The arms are taken to have been planned as {plan}."] * is_guessed
        return Addendum(said, notes=[note + guess * is_guessed])
    other = f" If another split was planned, give {option('ratio', Blank('SIZES'))}."
    message = (
        f"Of the {noun}, there are {sizes}, which chance would not give from {plan} ({p}). Cases "
        "were probably lost from one arm, and not at random, as through a fault in the assignment, "
        "a redirect or the logging. Find out why before using this result."
    ) + other * (not split.stated)
    evidence = Measured(None, p_value=split.p_value)
    finding = Finding("sample_ratio", "problem", message, (split.arm,), evidence=evidence)
    sentence = (
        f"But the arms' sizes do not fit {plan}, so the experiment may be broken, and this is no "
        f"evidence on the effect of {split.arm}."
    )
    return Addendum([sentence], objections=[finding])
