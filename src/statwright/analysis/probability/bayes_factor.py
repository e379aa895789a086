"""The Bayes factor for a point null, and how it reads."""

from dataclasses import dataclass
from math import exp, inf, log

from statwright.analysis.probability.belief import name_of
from statwright.analysis.probability.wording import SMALLEST, chance, typed
from statwright.core import cells
from statwright.core.cells import Cell
from statwright.numerics.distributions import special
from statwright.numerics.laws.continuous import Beta
from statwright.numerics.posterior import log_bayes_factor

# Jeffreys's grades of a Bayes factor, in Lee and Wagenmakers's words.
_GRADES = ((100, "extreme"), (30, "very strong"), (10, "strong"), (3, "moderate"), (0, "anecdotal"))


@dataclass(frozen=True)
class PointNullEvidence:
    """What the counts say about a point null, against the alternative that the prior describes."""

    prior: Beta
    posterior: Beta
    null: float

    @property
    def _log(self) -> float:
        return log_bayes_factor(self.prior, self.posterior, self.null)

    @property
    def values(self) -> dict[str, float]:
        return {
            "bf01": exp(self._log) if self._log < 700 else inf,
            "bf10": exp(-self._log) if self._log > -700 else inf,
            "log_bf10": -self._log,
            "probability_null": special("expit", self._log),
            "probability_above": float(self.posterior.sf(self.null)),
            "probability_below": float(self.posterior.cdf(self.null)),
        }

    @property
    def shown(self) -> dict[str, Cell]:
        null = typed(self.null)
        above, below = (
            max(self.values[f"probability_{side}"], SMALLEST / 2) for side in ("above", "below")
        )
        sides = (max(special("expit", sign * self._log), SMALLEST / 2) for sign in (1, -1))
        return {
            f"posterior P(p > {null})": chance(above, below),
            f"Bayes factor for p = {null} (BF01)": _power_of_e(self._log),
            "Bayes factor against it (BF10)": _power_of_e(-self._log),
            f"P(p = {null}) from even prior odds": chance(*sides),
        }

    @property
    def sentence(self) -> str:
        point, spread = f"if p = {typed(self.null)}", f"if p follows {name_of(self.prior)}"
        if abs(self._log) < 1e-9:
            return f"The data are as likely {point} as {spread}."
        likelier, other = (point, spread) if self._log > 0 else (spread, point)
        grade = next(word for least, word in _GRADES if abs(self._log) >= log(least or 1))
        return (
            f"The data are {_power_of_e(abs(self._log), 3)} times as likely {likelier} as {other}: "
            f"{grade} evidence {'for' if self._log > 0 else 'against'} p = {typed(self.null)}."
        )

    note = (
        "A Bayes factor depends on the prior, however much data there is. It is graded on "
        "Jeffreys's scale: moderate from 3, strong from 10, very strong from 30 and extreme "
        "from 100."
    )


def _power_of_e(power: float, digits: int = 4) -> Cell:
    if abs(power) < 700:
        return cells.number(exp(power), digits)
    return f"about 1e{power / log(10):+.0f}"
