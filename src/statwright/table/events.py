"""Which of a column's two labels is the event whose chance is reported."""

from collections.abc import Sequence

from statwright.core import words
from statwright.core.errors import StatwrightError, suggest

_YES = ("yes", "y", "true", "t", "success", "positive", "pos", "ja", "oui", "si", "sí", "1")
_NO = ("no", "n", "false", "f", "failure", "negative", "neg", "nein", "non", "0")


def event_of(
    labels: Sequence[str], counts: Sequence[float], wanted: str | None, column: str
) -> int:
    """The position of the ``wanted`` label; else of the yes-like one, of 1, or of the rarer.

    >>> event_of(["no", "yes"], [1, 9], None, "cured"), event_of(["ill", "well"], [1, 9], None, "")
    (1, 0)
    """
    if wanted is not None:
        if wanted not in labels:
            hint = suggest(wanted, labels, "values")
            raise StatwrightError(f"{column} has no value {words.quoted(wanted)}. {hint}")
        return labels.index(wanted)
    folded = [label.strip().casefold() for label in labels]
    for yes in _YES:
        # A lone letter means yes only beside its opposite: T may be a treatment.
        if yes in folded and (yes not in ("y", "t") or len(labels) == 1 or {*folded} & {*_NO}):
            return folded.index(yes)
    return min(reversed(range(len(labels))), key=lambda position: counts[position])
