"""What a simulation draws from: a named distribution, a CDF or a column."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isfinite
from typing import Any

import numpy as np

from statwright.analysis.probability import checks, families, formulas, joint
from statwright.analysis.probability.outcomes import BinaryColumn
from statwright.analysis.probability.results import SimulationResult
from statwright.analysis.probability.wording import typed
from statwright.core import words
from statwright.core.errors import StatwrightError, suggest
from statwright.core.findings import Finding, Measured
from statwright.core.spelling import option, option_list
from statwright.methods.addendum import Addendum
from statwright.numerics.arrays import DEFAULT_SEED, Floats
from statwright.numerics.laws.discrete import Discrete, Finite
from statwright.numerics.laws.inverse import Inverted
from statwright.numerics.laws.multivariate import MultivariateNormal
from statwright.numerics.repeated_samples import Population
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

JOINT = "multivariate-normal"
NAMES = (*families.FAMILIES, JOINT)
MOST_DRAWS, MOST_INVERTED, MOST_KEPT = 100_000_000, 1_000_000, 1_000_000


@dataclass(frozen=True)
class Simulation:
    """``label`` follows "draws from", and ``name`` is what an axis calls one draw.

    With ``levels``, a draw is a position among them. ``about`` the source ends each result.
    """

    law: Population | MultivariateNormal
    label: str
    about: Addendum = field(default_factory=Addendum)
    name: str = "value"
    levels: Sequence[str] = ()
    seed: int = DEFAULT_SEED

    @cached_property
    def _rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    @property
    def population(self) -> Population:
        if isinstance(self.law, MultivariateNormal):
            raise StatwrightError(f"Only simulate draws and simulate estimate take {JOINT}.")
        return self.law

    @property
    def is_binary(self) -> bool:
        """Whether every draw is 0 or 1."""
        law = self.law
        if not isinstance(law, Discrete) or law.support[0] < 0 or law.support[1] > 1:
            return False
        return {*law.values_in(0, 1, 10).tolist()} <= {0, 1}

    def allow(self, count: int) -> None:
        """Refuse more draws in all than can be made in seconds."""
        most = MOST_INVERTED if isinstance(self.law, Inverted) else MOST_DRAWS
        if count > most:
            raise StatwrightError(
                f"That takes {count:,} draws in all, and the limit for this source is {most:,}. "
                "Ask for fewer."
            )

    def draw(self, size: int) -> Floats:
        return checks.all_finite(self.law.draw(self._rng, size), "Some draws are")

    def heavy_tails(self, consequence: str) -> list[Finding]:
        """A caution if the source has no finite variance."""
        if isfinite((shape := self.population.shape).variance):
            return []
        lacking = "variance" if isfinite(shape.mean) else "mean"
        message = f"This distribution has no finite {lacking}, so {consequence}."
        return [Finding("heavy_tails", "caution", message, evidence=Measured(shape.variance))]

    def run(self, experiment: "Experiment", seed: int) -> SimulationResult:
        note = f"Simulated with seed {seed}. Another {option('seed')} gives other draws."
        result = self.about.added_to(experiment(replace(self, seed=seed)))
        return Addendum(values={"seed": seed}, notes=[note]).added_to(result)


Experiment = Callable[[Simulation], SimulationResult]


def named(name: object, given: Mapping[str, Any]) -> Simulation:
    """With no name, the options say which distribution is meant."""
    for key, maker in (("cdf", formulas.from_cdf), ("cdf_points", formulas.from_points)):
        if key in given and name is None:
            return _inverted(families.build(maker, option(key), given))
    name = "discrete" if name is None and "values" in given else name
    name = name if isinstance(name, str) else ""
    if name not in NAMES:
        found = f"There is no distribution {words.quoted(name)}."
        found = found if name else f"Name a distribution, or give {option('cdf')}."
        hint = suggest(name, NAMES, "distributions")
        raise StatwrightError(f"{found} {hint} To draw from a table, name its column after it.")
    if name == JOINT:
        law = families.build(joint.multivariate_normal, JOINT, given)
        return Simulation(law, joint.label_of(law))
    if name == "binomial" and "trials" not in given:
        raise StatwrightError(
            f"binomial needs {option_list('trials', 'p')}. Here {option('n')} is the number of "
            "draws."
        )
    one = families.build(families.FAMILIES[name], name, given)
    return Simulation(one.law, one.label, Addendum(notes=one.notes))


def _inverted(law: Inverted) -> Simulation:
    notes = [
        "Each draw is the least x at which the CDF reaches a uniform random number. Its moments in "
        "theory are by numerical integration."
    ]
    findings = []
    if (start := float(law.cdf(np.array([law.low]))[0])) > 1e-6:
        message = (
            f"The CDF is already {words.number(start)} at its lowest x, so {words.percent(start)} "
            f"of draws are exactly {typed(law.low)}. If that is not meant, start it lower."
        )
        findings.append(Finding("mass_at_lowest", "caution", message, evidence=Measured(start)))
    return Simulation(law, "the given CDF", Addendum(notes=notes, findings=findings))


def of_column(table: Table, column: str, given: Mapping[str, Any], keep_labels: bool) -> Simulation:
    """The column's cases as a population. Unless labels are kept, they count as 1 and 0."""
    if extra := [name for name in given if name not in ("event", "where", "counts_in")]:
        raise StatwrightError(
            f"A column has its own distribution. Leave out {option_list(*extra)}."
        )
    event = given.get("event")
    notes = [
        "Draws are made with replacement, as if the column's values were the whole population."
    ]
    values: dict[str, Any] = {}
    name, levels = column, table.column(column).levels if keep_labels and event is None else ()
    if levels:
        tally = table.tally(column)
    elif event is not None or table.column(column).type == "category":
        outcomes = BinaryColumn.of(table, column, event)
        table, tally, name = outcomes.table, outcomes.tally(), outcomes.phrase
        notes.append(f"A draw is 1 if {name} and otherwise 0, so a mean is a proportion.")
        values["event"] = outcomes.event
    else:
        table = table.as_numbers(column, purpose="draw from it")
        tally = table.tally(column)
    if not tally.n:
        raise StatwrightError(f"{column} has no values.")
    checks.require_modest(tally.values, column)
    used = RowsUsed.of(table, [column])
    values |= {"population_size": used.n, "n_dropped": used.n_dropped}
    label = f"the {words.counted(used.n, 'value')} of {column}"
    about = Addendum(values=values, findings=used.findings, notes=notes)
    return Simulation(Finite.of(tally), label, about, name, levels)
