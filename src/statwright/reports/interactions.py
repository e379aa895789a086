"""Whether one column's link with a target differs between the groups of another."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from math import floor, log10

import numpy as np
import polars as pl

from statwright.core import words
from statwright.core.charts import Axis, Chart, ranges
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.methods.relations import fitted
from statwright.methods.structure.names import is_occasion
from statwright.models.families.registry import FAMILIES
from statwright.numerics.association import rough_tail
from statwright.numerics.comoments import CoMoments, CoMomentsOf
from statwright.numerics.fold import ByGroup
from statwright.reports.factors import is_block, is_laid_out
from statwright.reports.links import with_indicator
from statwright.reports.privacy import FEWEST_SHOWN
from statwright.reports.profile_text import verdict, with_unit
from statwright.reports.profiles import event_in, is_long_tailed
from statwright.reports.rows import ReportRows
from statwright.table.column import Column
from statwright.table.table import Table

_MOST_GROUPS, _FEW_STEPS, _PLANNED_RATE, _SOUGHT_RATE = 6, 3, 0.05, 0.005
# One that nobody planned must be this many of the target's SDs, and double the link.
# Half as much is notable in a factor.
_NOTABLE = 0.4
_WORTH_A_FIT, _FEWEST_IN_DESIGN = 0.2, 3


@frozen
class Interaction:
    """The target's ``effects`` in each group of ``by``, for a ``step`` up the column ``along``.

    If that has two values, the step is from one of its ``ends`` to the other. A labelled target is
    the share with its ``event``.
    """

    target: Column
    event: str
    along: str
    by: str
    step: float
    ends: tuple[str, ...]
    effects: dict[str, float]
    errors: Sequence[float]
    p_value: float = 1.0
    is_clear: bool = False

    @property
    def statistic(self) -> float:
        """Cochran's Q, which takes the rows to be independent, and so only screens a pair."""
        effects, weights = np.array([*self.effects.values()]), np.array(self.errors) ** -2.0
        return float(weights @ (effects - np.average(effects, weights=weights)) ** 2)

    @property
    def _subject(self) -> str:
        name = self.target.name
        return f"the share with {name} = {self.event}" if self.event else f"mean {name}"

    @property
    def _move(self) -> str:
        if self.ends:
            return f"from {self.along} {self.ends[0]} to {self.ends[1]}"
        return f"for each {words.number(self.step)} more in {self.along}"

    @property
    def sentence(self) -> str:
        if not self.is_clear:
            return f"There is no clear sign that the link with {self.along} depends on {self.by}."
        low, *_, high = sorted(self.effects, key=self.effects.__getitem__)
        gap = self.effects[high] - self.effects[low]
        first, second = sorted((low, high), key=lambda label: -abs(self.effects[label]))

        def change(label: str) -> str:
            size = abs(self.effects[label])
            said = with_unit(self.target, size, gap)
            said = f"{words.number(100 * size, 2)} points" if self.event else said
            is_same_way = label == second and self.effects[first] * self.effects[second] > 0
            way = "only" if is_same_way else "falls" if self.effects[label] < 0 else "rises"
            return f"{way} by {said}"

        return (
            f"The link with {self.along} depends on {self.by}: {self._move}, {self._subject} "
            f"{change(first)} where {self.by} is {words.shortened(first)}, but {change(second)} "
            f"where it is {words.shortened(second)}."
            f"{verdict(self.p_value) * (self.p_value > _SOUGHT_RATE)}"
        )

    @property
    def chart(self) -> Chart:
        labels, effects = tuple(self.effects), np.array([*self.effects.values()])
        margins = 1.96 * np.array(self.errors)
        return Chart(
            f"The link with {self.along}, by {self.by}",
            Axis(f"change in {self._subject}", "percent" if self.event else "linear", zero=True),
            Axis(self.by, labels=labels),
            ranges(labels, *(v.tolist() for v in (effects, effects - margins, effects + margins))),
            caption=f"The change {self._move}, with rough 95% intervals for independent rows.",
        )


def interaction_among(
    table: Table,
    target: str,
    pairs: Sequence[tuple[str, str]],
    factors: Collection[str],
    rows: ReportRows,
    *,
    is_alone: bool = False,
) -> Interaction | None:
    """The first that is clear, or else the only one planned, as of a factor with an occasion.

    One that ``is_alone`` would be a report's only claim, so it must be planned and very clear.
    """
    column, roles, event = table.column(target), rows.roles, ""
    if roles.status or roles.weights or column.type == "date" or not pairs:
        return None
    if column.is_labelled:
        if len(tally := table.tally(target).loaded()) > 2 and column.type == "category":
            return None
        codes, event = event_in(column, tally)
        table = with_indicator(table, target, codes)

    def is_planned(pair: Sequence[str]) -> bool:
        return sum(n in factors or is_occasion(n) for n in pair) == 2 and bool({*pair} & {*factors})

    pairs = [pair for pair in pairs if not (rows.are_alike(*pair) or any(map(is_block, pair)))]
    planned = list(filter(is_planned, pairs))
    # On the scale of a long tail, nearly everything interacts.
    is_long = is_long_tailed(column, table.tally(target))
    pairs = planned if is_alone or is_long else pairs
    screened = (one for pair in pairs for one in _screened(table, column, event, pair, rows))
    found = (
        one
        for one in screened
        if len(pairs) == 1 or is_planned((one.along, one.by)) or _is_notable(table, one, factors)
    )
    unclear = None
    for one in found:
        was_planned = is_planned((one.along, one.by)) and not is_alone
        needed = _PLANNED_RATE / len(planned) if was_planned else _SOUGHT_RATE / len(pairs)
        is_only = was_planned and len(planned) == 1
        is_faint = rough_tail(one.statistic, len(one.effects) - 1) > _WORTH_A_FIT
        if is_faint and not is_only:
            continue
        p_value = _tested(table, one, rows)
        if p_value < needed and is_long and table.tally(target).low > 0:
            p_value = max(p_value, _tested(table.derive(column, target, pl.Series.log), one, rows))
        if p_value < needed:
            return replace(one, p_value=p_value, is_clear=True)
        if is_only and is_faint and p_value >= _PLANNED_RATE:
            unclear = replace(one, p_value=p_value)
    return unclear


def _screened(
    table: Table, target: Column, event: str, pair: Sequence[str], rows: ReportRows
) -> Iterator[Interaction]:
    """The groups are those of a category, of a few steps beside a pair, or else the fewer."""
    sizes = {name: len(table.tally(name)) for name in pair}
    is_design = all(is_laid_out(table, name) and not is_occasion(name) for name in pair)

    def as_groups(name: str) -> tuple[bool, bool, int, int]:
        is_nominal = table.column(name).type == "category" and sizes[name] > 2
        is_nominal |= (
            min(sizes.values()) == 2 < sizes[name] <= (_MOST_GROUPS if is_design else _FEW_STEPS)
        )
        return not is_nominal, is_occasion(name), sizes[name], -pair.index(name)

    by, along = sorted(pair, key=as_groups)
    column = table.column(along)
    if sizes[by] > _MOST_GROUPS or column.type == "date" or table.column(by).type == "date":
        return
    if column.is_labelled and sizes[along] > 2:
        return
    table, step, ends = table.as_labels(by), 1.0, tuple[str, ...]()
    if sizes[along] == 2:
        table = table.as_labels(along)
        codes = table.tally(along).loaded().values.tolist()
        ends = tuple(words.shortened(table.column(along).levels[int(code)]) for code in codes)
        table = with_indicator(table, along, codes[1:])
    else:
        step = 10.0 ** floor(log10(table.tally(along).moments.sd) + 0.25)
        step = max(step, 1.0) if table.tally(along).is_whole else step
    sums = table.fold(ByGroup(CoMomentsOf((along, target.name)), by))
    fewest = (
        _FEWEST_IN_DESIGN if is_design and not (event or rows.request.private) else FEWEST_SHOWN
    )
    solid = {c: own for c, own in sums.items() if _is_solid(own, fewest, is_flag=bool(ends))}
    if len(solid) < max(len(sums) - 1, 2):
        return
    effects = {table.column(by).levels[code]: own.line()[1] * step for code, own in solid.items()}
    each = [(s.n[0, 1], s.sd[0, 1], s.sd[1, 0], s.correlation[0, 1]) for s in solid.values()]
    n, x_sd, y_sd, r = np.nan_to_num(each).T
    noise = np.sqrt(np.sum((n - 1) * y_sd**2 * (1 - r**2)) / np.sum(n - 2))
    # Slopes over unlike ranges differ wherever the link is curved.
    if noise > 0 and (ends or x_sd.max() < 3 * x_sd.min()):
        errors = (step * noise / x_sd / np.sqrt(n - 1)).tolist()
        yield Interaction(target, event, along, by, step, ends, effects, errors)


def _is_solid(sums: CoMoments, fewest: int, *, is_flag: bool) -> bool:
    n, mean = sums.n[0, 1], sums.mean[0, 1]
    smaller = n * min(mean, 1 - mean) if is_flag else n / 2
    return bool(smaller > fewest - 0.5 and sums.sd[0, 1] > 0)


def _is_notable(table: Table, one: Interaction, factors: Collection[str]) -> bool:
    low, high = min(one.effects.values()), max(one.effects.values())
    reach = 1.0 if one.ends else 2 * table.tally(one.along).moments.sd / one.step
    least = _NOTABLE * table.tally(one.target.name).moments.sd / reach
    least = max(least, abs(low) / 2, abs(high) / 2)
    return high - low > least / (2 if one.along in factors or one.by in factors else 1)


def _tested(table: Table, one: Interaction, rows: ReportRows) -> float:
    """A share is tested on the odds, since its bounds alone would make two links interact."""
    name, both = one.target.name, [one.along, one.by]
    own = rows.honouring(table, [name], both)
    family = FAMILIES["logistic" if one.event else "linear"]
    if own.doubts or own.table.structure.time:
        return float("nan")
    try:
        model = fitted(own.table.as_labels(one.by), name, both, family, crossed=True).model
    except StatwrightError:
        return float("nan")
    return model.estimates.test(*model.type_two(list(model.design.terms)[-1])).p_value
