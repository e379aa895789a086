"""A return's reward for its risk, after Sharpe (1966)."""

from dataclasses import dataclass
from math import inf

from statwright.analysis.probability.wording import moment, typed
from statwright.core import cells, words
from statwright.core.errors import StatwrightError

SHARPE_NOTE = (
    "The Sharpe ratio is the mean less the risk-free rate, over the SD. The rate must have the "
    "returns' unit and period: 2 beside returns in percent, or 0.02 beside fractions."
)


@dataclass(frozen=True)
class SharpeRatio:
    risk_free: float
    ratio: float

    @classmethod
    def of(cls, mean: float, sd: float, risk_free: float) -> "SharpeRatio":
        if not 0 < sd < inf:
            raise StatwrightError(f"A Sharpe ratio divides by the SD, which here is {moment(sd)}.")
        return cls(risk_free, (mean - risk_free) / sd)

    @property
    def values(self) -> dict[str, float]:
        return {"sharpe_ratio": self.ratio, "risk_free": self.risk_free}

    @property
    def shown(self) -> dict[str, cells.Cell]:
        return {"Sharpe ratio": cells.number(self.ratio)}

    @property
    def clause(self) -> str:
        rate = typed(self.risk_free)
        return f"the Sharpe ratio is {words.number(self.ratio)} at a risk-free rate of {rate}"
