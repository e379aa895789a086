"""Which words are set in italics: the Latin letters that stand for statistics."""

import re
from collections.abc import Sequence

from statwright.core.cells import Cell, Number
from statwright.render.safe import visible

Span = tuple[str, bool]
"""Text, and whether it is in italics."""

_ABBREVIATIONS = "SD|SE|df|Mdn|OR|HR|RR"
_IN_PROSE = re.compile(
    rf"(?<![\w.=-])((?:{_ABBREVIATIONS}|R(?=²)|[nNptFzrdbMVHQUWhw])(?=²?(?:\([^()]*\))? [=<>≤≥] )"
    r"|(?:SD|SE|df)\b|[ptFz](?=-(?:test|value|score))|R(?=²)|n(?= \(%\))|(?:^|(?<=, ))[nN]$)"
)
_IN_HEADER = re.compile(rf"(?<![\w.=-])((?:{_ABBREVIATIONS})\b|R(?=²)|[nN](?= = )|(?<=Cramér's )V)")
_ENDS_IN_LETTER = re.compile(r"((?:adjusted |robust |partial |plain |modified )?)([nptFzrdb])")
_RENAMED = {"sd": "SD", "q1": "Q1", "q3": "Q3"}
# A header that starts with another word may be the user's, such as "mg", and keeps its case.
_OWN_WORDS = frozenset(
    """
    above adjusted at below change characteristic check classical coefficients column commonest
    complete contrast count cumulative design difference distinct error estimate events excess
    expected generalised geometric hazard levels lower max mean measure median min missing mode
    model modified name number odds overall pair parameter partial percentile plain points
    probability range rate residual robust row rows shape share skewness source standard
    standardised strength sum supported survival term test trimmed type upper value variable
    variance varies
    """.split()  # noqa: SIM905
)


def prose_spans(text: str) -> tuple[Span, ...]:
    """A sentence, cut at the symbols that it gives a value for.

    >>> [text for text, italic in prose_spans("F(2, 9) = 4.1, p < .05 in group F") if italic]
    ['F', 'p']
    """
    return _cut(_IN_PROSE, visible(text))


def header_spans(
    headers: Sequence[str], columns: Sequence[Sequence[Cell]]
) -> list[tuple[Span, ...]]:
    """A lone letter may be the user's label, as F beside M is, so the cells must bear it out."""
    styles = [{cell.style for cell in column if isinstance(cell, Number)} for column in columns]
    has_tests = any("p_value" in own for own in styles)
    is_yes_or_no = any(header == "y" and own for header, own in zip(headers, styles, strict=True))

    def spans(header: str, own: set[str]) -> tuple[Span, ...]:
        letter = _ENDS_IN_LETTER.fullmatch(header)
        text = visible(_RENAMED.get(header, header))
        text = text[0].upper() + text[1:] if text.partition(" ")[0] in _OWN_WORDS else text
        if not letter:
            return _cut(_IN_HEADER, text)
        is_size = header == "n" and not is_yes_or_no
        if own and (letter[1] or has_tests or is_size or "correlation" in own):
            return (text[:-1], False), (text[-1], True)
        return ((text, False),)

    return [spans(header, set(own)) for header, own in zip(headers, styles, strict=True)]


def _cut(symbols: re.Pattern[str], text: str) -> tuple[Span, ...]:
    return tuple((part, bool(at % 2)) for at, part in enumerate(symbols.split(text)) if part)
