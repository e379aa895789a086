"""Steps that rescale, round and transform numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from decimal import Decimal
from math import isfinite
from typing import Any, Literal

import numpy as np

from statwright.analysis.prepare import cells, transformations
from statwright.analysis.prepare.facts import TableFacts
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.step import InPlace, methods, require
from statwright.core import words
from statwright.core.findings import Finding
from statwright.numerics.arrays import Floats
from statwright.numerics.quantiles import quantiles


@dataclass(frozen=True)
class Standardising:
    centre: float
    scale: float


class Scale(InPlace[Standardising]):
    """Rescale: by mean and SD, to a ``range``, by median and IQR, or by a power of ten."""

    _: KW_ONLY
    method: Literal["zscore", "minmax", "robust", "decimal"] = "zscore"
    range: Sequence[float] = (0.0, 1.0)

    goes_with = methods(range="minmax")

    def check(self) -> None:
        rising = len(self.range) == 2 and self.range[0] < self.range[1]
        require(rising, "range takes a low and a high end, such as [-1, 1].")

    def learn(self, facts: TableFacts, name: str) -> Standardising:
        moments = facts.moments(name)
        low, high = moments.min, moments.max
        if self.method == "zscore":
            centre, scale = moments.mean, moments.sd if high > low else 0.0
        elif self.method == "minmax":
            centre, scale = low, high - low
        elif self.method == "robust":
            q1, centre, q3 = quantiles(facts.tally(name), [0.25, 0.5, 0.75]).tolist()
            scale = q3 - q1
        else:
            digits = Decimal(repr(max(-low, high))).adjusted() + 1
            centre, scale = 0.0, float(f"1e{max(digits, 0)}")
        require(isfinite(scale), f"{name} has values too large to scale.")
        return Standardising(centre, scale)

    def change(self, sheet: Sheet, name: str, learned: Standardising) -> Sheet:
        if not learned.scale:
            spread = "an IQR of 0" if self.method == "robust" else "only one value"
            message = f"{name} had {spread} when fitted, so it is only shifted, and not divided."
            sheet = sheet.noting(Finding("no_spread", "caution", message, (name,)))
        scaled = sheet.numbers(name) - learned.centre
        scaled /= learned.scale or 1
        if self.method == "minmax":
            message = f"{name} lies outside the fitted range, and so outside the new one."
            sheet = sheet.noting(
                Finding("out_of_range", "note", message, (name,)), abs(scaled - 0.5) > 0.5
            )
            scaled = self.range[0] * (1 - scaled) + self.range[1] * scaled
        return sheet.put(name, sheet.computed(name, scaled))


class Round(InPlace[None]):
    """Round to ``digits`` decimals, or with -1 to tens. A half, as written, goes away from zero."""

    _: KW_ONLY
    digits: int = 0

    def check(self) -> None:
        require(abs(self.digits) <= 15, "digits runs from -15 to 15.")

    def change(self, sheet: Sheet, name: str, learned: None) -> Sheet:
        if sheet[name].dtype.is_integer() and self.digits >= 0:
            return sheet
        numbers = sheet.numbers(name)
        up, down = 10.0 ** max(self.digits, 0), 10.0 ** max(-self.digits, 0)
        sizes = abs(numbers) * up / down
        # 1.005 × 100 is a little under 100.5.
        whole = np.floor(sizes + 0.5 + np.where(sizes < 1e14, 2 * np.spacing(sizes), 0))
        result = np.where(sizes < 2.0**52, np.copysign(whole * down / up, numbers) + 0.0, numbers)
        values = sheet.computed(name, result)
        return sheet.rewrite(name, cells.whole_if_exact(values) if self.digits <= 0 else values)


class Transform(InPlace[float | None]):
    """Take logarithms or a power, after adding ``offset``.

    Box–Cox and Yeo–Johnson learn their λ, unless ``power`` gives it.
    """

    _: KW_ONLY
    method: Literal["log", "sqrt", "power", "boxcox", "yeojohnson"]
    base: float | None = None
    power: float | None = None
    offset: float = 0.0

    goes_with = methods(base="log", power="power boxcox yeojohnson")

    def check(self) -> None:
        require(self.method != "power" or self.power is not None, "it needs the option power.")
        usable = self.base is None or (0 < self.base < np.inf and self.base != 1)
        require(usable, "base must be above 0, and not 1.")

    @property
    def learns_from_cells(self) -> bool:
        return self.power is None and self.method not in ("log", "sqrt")

    def learn(self, facts: TableFacts, name: str) -> float | None:
        if not self.learns_from_cells:
            return self.power
        shifted = facts.sheets.parts.map(
            lambda sheet: sheet.put(name, cells.from_floats(self._in_domain(sheet, name)))
        )
        tally = TableFacts(replace(facts.sheets, parts=shifted)).tally(name)
        require(len(tally) > 1, f"{name} has only one value, from which no λ can be learned.")
        power = transformations.likeliest_power(tally, signed=self.method == "yeojohnson")
        low, high = self._applied(np.array([tally.low, tally.high]), power).tolist()
        require(
            high - low > 1e-9 * max(-low, high),
            f"with λ = {words.number(power)}, rounding would make the values of {name} all but "
            "equal. Divide the column by a typical value first.",
        )
        return power

    def change(self, sheet: Sheet, name: str, learned: float | None) -> Sheet:
        if learned != self.power and abs(learned or 0) == transformations.STRONGEST_POWER:
            message = f"λ for {name} is at its limit of {learned:g}: no power makes it normal."
            sheet = sheet.noting(Finding("extreme_power", "caution", message, (name,)))
        result = self._applied(self._in_domain(sheet, name), learned or 0.0)
        return sheet.put(name, sheet.computed(name, result))

    def figures(self, learned: float | None) -> Mapping[str, Any]:
        return {} if learned == self.power else {"lambda": learned}

    def _in_domain(self, sheet: Sheet, name: str) -> Floats:
        numbers, least = sheet.numbers(name) + self.offset, words.as_written(-self.offset)
        if self.method in ("log", "boxcox"):
            why = (
                f"and {self.method} needs values above {least}. Give an offset, or use yeojohnson."
            )
            sheet.refuse(name, numbers <= 0, why)
        elif self.method == "sqrt":
            sheet.refuse(name, numbers < 0, f"and sqrt needs values from {least} up.")
        return numbers

    def _applied(self, numbers: Floats, power: float) -> Floats:
        match self.method:
            case "log":
                exact = {None: np.log, 2.0: np.log2, 10.0: np.log10}.get(self.base)
                return exact(numbers) if exact else np.log(numbers) / np.log(self.base or np.e)
            case "sqrt":
                return np.sqrt(numbers)
            case "power":
                return np.where(np.isnan(numbers), np.nan, numbers**power)
        return (
            transformations.box_cox if self.method == "boxcox" else transformations.yeo_johnson
        )(numbers, power)
