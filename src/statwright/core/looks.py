"""How a chart is to look as a picture: its size, its resolution and its theme."""

import re
from typing import Literal, get_args

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import option

Theme = Literal["screen", "print"]
LEAST_DPI, MOST_DPI = 72, 1200
_PER_INCH = {"cm": 2.54, "mm": 25.4, "in": 1.0}
_SMALLEST, _LARGEST = 1.0, 40.0
_LENGTH = r"(\d*\.?\d+) *(cm|mm|in)?"


@frozen
class Look:
    """Lengths are in inches. What is None is left to the chart and to where it is shown."""

    width: float | None = None
    height: float | None = None
    dpi: int | None = None
    theme: Theme | None = None

    @classmethod
    def of(cls, size: str | None, dpi: int | None, theme: Theme | None) -> "Look":
        """From the options as a user gives them.

        >>> Look.of("25.4 x 12.7 cm", 600, None)
        Look(width=10.0, height=5.0, dpi=600, theme=None)
        """
        if theme not in (None, *get_args(Theme)):
            raise StatwrightError(f"{option('theme')} takes screen or print, not {theme}.")
        if dpi is not None and dpi not in range(LEAST_DPI, MOST_DPI + 1):
            wanted = f"a whole number from {LEAST_DPI} to {MOST_DPI:,}"
            raise StatwrightError(f"{option('dpi')} takes {wanted}, not {dpi}.")
        width, height = (None, None) if size is None else _inches(str(size))
        return cls(width, height, dpi, theme)

    def over(self, other: "Look") -> "Look":
        """This look, with the other's where it says nothing."""
        sized = self if self.width else other
        return Look(sized.width, sized.height, self.dpi or other.dpi, self.theme or other.theme)


def _inches(size: str) -> tuple[float, float | None]:
    found = re.fullmatch(rf"{_LENGTH}(?: *[x×] *{_LENGTH})?", size.strip().lower())
    if not found or not (unit := found[4] or found[2]):
        raise StatwrightError(
            f"{option('size')} takes a width, or a width and a height, in cm, mm or in: such as "
            f"8.5cm or 6x4in, not {words.quoted(size)}."
        )
    width = float(found[1]) / _PER_INCH[found[2] or unit]
    height = float(found[3]) / _PER_INCH[unit] if found[3] else None
    if not all(_SMALLEST <= side <= _LARGEST for side in (width, height) if side is not None):
        raise StatwrightError(
            f"Each side in {option('size')} must be from {_SMALLEST:g} to {_LARGEST:g} inches "
            f"(2.54 to 101.6 cm), and it is {size}."
        )
    return width, height
