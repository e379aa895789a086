"""The names by which a result's charts are picked, and saved as files."""

import re
from collections.abc import Sequence

from statwright.core import words
from statwright.core.charts import Figure
from statwright.core.errors import StatwrightError
from statwright.core.spelling import option

_LONGEST = 50


def chart_names(figures: Sequence[Figure]) -> list[str]:
    """Each title as part of a file's name, such as "residuals-against-fitted"."""
    names: list[str] = []
    for figure in figures:
        stem = name = _as_name(figure.title) or "chart"
        copy = 1
        while name in names:
            copy += 1
            name = f"{stem}-{copy}"
        names.append(name)
    return names


def picked(figures: Sequence[Figure], wanted: Sequence[str | int]) -> set[int]:
    """The places of the charts that are asked for by name, by a part of it, or by number from 1."""
    names = chart_names(figures)
    return {_place(names, str(one)) for one in wanted if one != "none"}


def _place(names: Sequence[str], wanted: str) -> int:
    text = _as_name(wanted)
    if text in names:
        return names.index(text)
    if text.isdecimal() and 1 <= int(text) <= len(names):
        return int(text) - 1
    fitting = [name for name in names if text and text in name]
    if len(fitting) == 1:
        return names.index(fitting[0])
    if not names:
        raise StatwrightError(f"This result has no chart, so leave out {option('chart')}.")
    fault = "Several charts are" if fitting else "No chart is"
    offered = words.listing(fitting or names, last="or", most=30)
    raise StatwrightError(f"{fault} named {words.quoted(wanted)}. Choose {offered}.")


def _as_name(title: str) -> str:
    name = "-".join(re.findall(r"\w+", title.lower()))
    return name.encode()[:_LONGEST].decode(errors="ignore").rstrip("-")
