"""Multiple imputation: by chained equations, or by joint-normal data augmentation."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.random import Generator

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.progress import track
from statwright.core.spelling import option
from statwright.methods.imputation import draws
from statwright.methods.imputation.cases import (
    GappedColumn,
    ImputationCases,
    ImputationNeeds,
    ImputationPlan,
)
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.distributions import Estimate, StudentT
from statwright.table.arrays import table_of
from statwright.table.table import Table

_DRIFT_P = 0.001


@frozen
class Filling:
    """One imputation: each column's values for its gaps.

    For a column of two values, ``odds`` are the noisy log odds whose sign chose between them.
    ``trace`` has the mean of each column's imputed values after each round.
    """

    values: Mapping[str, Any]
    odds: Mapping[str, Floats]
    trace: Floats


@frozen
class Imputations:
    cases: ImputationCases
    plan: ImputationPlan
    iterations: int
    fillings: list[Filling]

    @property
    def traces(self) -> Floats:
        """The mean of the imputed values, by chain, round and column."""
        return np.array([filling.trace for filling in self.fillings])

    @property
    def drifting(self) -> tuple[str, ...]:
        """Chains are independent, so a change that they share over their second half is drift."""
        traces, m = self.traces, len(self.fillings)
        changes = traces[:, -1] - traces[:, (self.iterations - 1) // 2]
        return tuple(
            target.name
            for target, c in zip(self.cases.targets, changes.T, strict=True)
            if Estimate(c.mean(), c.std(ddof=1) / m**0.5, StudentT(m - 1)).p_value() < _DRIFT_P
        )

    def completed(self, filling: Filling) -> dict[str, Any]:
        values = dict(self.cases.values)
        for target in self.cases.targets:
            values[target.name] = values[target.name].copy()
            values[target.name][target.gaps] = filling.values[target.name]
        return values

    def table_of(self, values: Mapping[str, Any]) -> Table:
        table = self.cases.table
        return table_of(table, {name: table.column(name) for name in values}, values)

    def tables(self) -> Iterator[Table]:
        """Each completed table in turn, so that only one is held."""
        fillings = track(self.fillings, "Analysing each imputation", len(self.fillings))
        return (self.table_of(self.completed(filling)) for filling in fillings)


def impute(table: Table, needs: ImputationNeeds, plan: ImputationPlan) -> Imputations:
    """In R: ``mice::mice``. Each imputation comes from a chain of its own."""
    cases = ImputationCases.of(table, needs, plan.auxiliary)
    targets, joint = cases.targets, plan.imputer == "joint"
    if joint and (
        labels := [t.name for t in targets if t.classes is not None or t.name in needs.counts]
    ):
        raise StatwrightError(
            f"{option('imputer', 'joint')} imputes only measurements, and there are gaps in "
            f"{words.listing(labels)}. Use {option('imputer', 'pmm')}."
        )
    # The more is missing, the longer a chain remembers its start. A lone column has no memory.
    share = max((len(target.gaps) for target in targets), default=0) / cases.n
    enough = max(10, round(50 * share)) * (1 + joint) if len(targets) > 1 or joint else 1
    iterations = plan.iterations or enough
    seeds = np.random.SeedSequence(plan.seed).spawn(plan.imputations)
    chains = (_Chain(cases, plan, np.random.default_rng(seed)) for seed in seeds)
    fillings = [chain.run(iterations) for chain in track(chains, "Imputing", len(seeds))]
    return Imputations(cases, plan, iterations, fillings)


@dataclass
class _Chain:
    """The current values, and the predictors that are made from them."""

    cases: ImputationCases
    plan: ImputationPlan
    rng: Generator
    odds: dict[str, Floats] = field(default_factory=dict)
    starts: dict[str, Floats] = field(default_factory=dict)

    def __post_init__(self) -> None:
        cases = self.cases
        self.values = {name: values.copy() for name, values in cases.values.items()}
        for target in cases.targets:
            column = self.values[target.name]
            column[target.gaps] = column[self.rng.choice(target.seen, len(target.gaps))]
        self.x = np.ones((cases.size, cases.n))
        for term, place in cases.terms.items():
            self.x[place] = cases.predictors(term, self.values)
        self.reading = {target.name: cases.reading(target.name) for target in cases.targets}

    def run(self, iterations: int) -> Filling:
        targets = self.cases.targets
        rounds = self._joint_rounds() if self.plan.imputer == "joint" else self._chained_rounds()
        trace = [
            [self.values[target.name][target.gaps].mean() for target in targets]
            for _ in zip(range(iterations), rounds, strict=False)
        ]
        values = {target.name: self.values[target.name][target.gaps] for target in targets}
        return Filling(values, self.odds, np.array(trace))

    def _others(self, *names: str) -> Ints:
        """The predictors that none of these columns enters."""
        free = np.ones(self.cases.size, dtype=np.bool_)
        for term in (term for name in names for term in self.reading[name]):
            free[self.cases.terms[term]] = False
        return np.flatnonzero(free)

    def _own_row(self, name: str) -> int:
        return self.cases.terms[self.cases.own_factor(name),].start

    def _in_units(self, name: str, standardised: Floats) -> Floats:
        mean, sd = self.cases.standard(self.cases.own_factor(name))
        values = mean + sd * standardised
        return np.exp(np.minimum(values, 130)) if name in self.cases.needs.logged else values

    def _chained_rounds(self) -> Iterator[None]:
        cases = self.cases
        others = {target.name: self._others(target.name) for target in cases.targets}
        while True:
            for target in cases.targets:
                x = self.x[others[target.name]]
                drawn = self._draw(target, x.take(target.seen, axis=1), x.take(target.gaps, axis=1))
                self.values[target.name][target.gaps] = drawn
                for term in self.reading[target.name]:
                    self.x[cases.terms[term]] = cases.predictors(term, self.values)
            yield

    def _draw(self, target: GappedColumn, seen: Floats, unseen: Floats) -> Any:
        name, classes, rng = target.name, target.classes, self.rng
        observed = self.values[name][target.seen]
        if classes is None:
            y = self.x[self._own_row(name), target.seen]
            if self.plan.imputer == "pmm" or name in self.cases.needs.counts:
                return observed[draws.draw_donors(seen, y, unseen, rng)]
            return self._in_units(name, draws.draw_normal(seen, y, unseen, rng))
        if len(classes) == 1:
            return classes[0]
        start = self.starts.get(name, np.zeros((len(classes) - 1) * len(seen)))
        y = np.searchsorted(classes, observed).astype(np.float64)
        utilities, self.starts[name] = draws.draw_utilities(seen, y, unseen, start, rng)
        if len(classes) == 2:
            self.odds[name] = utilities[1] - utilities[0]
        return classes[np.argmax(utilities, axis=0)]

    def _joint_rounds(self) -> Iterator[None]:
        targets = self.cases.targets
        names = [target.name for target in targets]
        x = self.x[[*map(self._own_row, names), *self._others(*names)[1:]]]
        lacking = ~np.array([self.cases.present(name) for name in names]).reshape(-1, self.cases.n)
        kinds, places = np.unique(lacking.T, axis=0, return_inverse=True)
        patterns = [
            (np.flatnonzero(kind), np.flatnonzero(places == at))
            for at, kind in enumerate(kinds)
            if kind.any()
        ]
        while True:
            draws.draw_jointly(x, patterns, self.rng)
            for row, target in zip(x, targets, strict=False):
                self.values[target.name][target.gaps] = self._in_units(
                    target.name, row[target.gaps]
                )
            yield
