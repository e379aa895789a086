"""The usual changes of units, and the columns in which each is credible."""

import re
from math import log

from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats


@frozen
class Conversion:
    """A value in the small unit is ``factor`` times that in the large one, plus ``offset``."""

    factor: float
    units: str = ""
    subject: str = ""
    offset: float = 0.0

    @property
    def title(self) -> str:
        return self.units or f"units {self.factor:,.0f} times apart"

    def to_small(self, values: Floats) -> Floats:
        return values * self.factor + self.offset

    def to_large(self, values: Floats) -> Floats:
        return (values - self.offset) / self.factor

    def suits(self, name: str) -> bool:
        return bool(re.search(self.subject, name, re.IGNORECASE))

    def is_credible(self, name: str, spread: float, gap: float) -> bool:
        """With a wide spread or a narrow gap, in logarithms, some factor would fit by chance."""
        if not self.suits(name):
            return False
        size = log(self.factor)
        return bool(self.offset) or (spread < size / 7 and (gap > min(size / 2, 2) or size < 2))


_LENGTH, _MASS = "height|length|stature|waist|^ht", "weight|mass|^wt"
CONVERSIONS = (
    Conversion(100, "metres and centimetres", _LENGTH),
    Conversion(2.54, "inches and centimetres", _LENGTH),
    Conversion(30.48, "feet and centimetres", _LENGTH),
    Conversion(39.37, "metres and inches", _LENGTH),
    Conversion(12, "feet and inches", _LENGTH),
    Conversion(1000, "kilograms and grams", _MASS),
    Conversion(2.2046, "kilograms and pounds", _MASS),
    Conversion(453.6, "pounds and grams", _MASS),
    Conversion(1.8, "Celsius and Fahrenheit", "temp", offset=32),
    Conversion(1, "Celsius and kelvin", "temp", offset=273.15),
    Conversion(12, "years and months", r"(^|[\W_])age|income|salary"),
    Conversion(60, "minutes and seconds, or hours and minutes", "time|duration"),
    Conversion(18, "mmol/L and mg/dL", "gluc"),
    *(Conversion(factor) for factor in (10, 100, 1000, 1_000_000)),
)
