"""Text from the data, made fit to show."""

import re

# Control characters move a terminal's cursor and are illegal in SVG; the direction overrides
# reorder the text around them.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def visible(text: str) -> str:
    """The text on one line, with each control character spelled out."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
