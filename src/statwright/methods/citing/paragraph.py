"""A methods paragraph that keeps count of the works that it cites."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from statwright.core.blocks import Section, Text
from statwright.core.result import R
from statwright.core.version import __version__
from statwright.methods.addendum import Addendum

CITATION = re.compile(r"\[([^][{}]+, \d{4})\]")
"""How our own sentences cite: [Welch, 1947], or several works with semicolons between them."""
_SOFTWARE = f"*Statwright* (Version {__version__}) [Computer software]. (n.d.)."
_RUN_IN = f"Analyses were run in Statwright (Version {__version__})."


@cache
def references() -> Mapping[str, str]:
    return tomllib.loads(files(__package__).joinpath("references.toml").read_text("utf-8"))


class MethodsParagraph:
    def __init__(self) -> None:
        self._sentences: list[str] = []
        self._cited = {_SOFTWARE}

    def say(self, template: str, **fields: Any) -> "MethodsParagraph":
        """Add a sentence. The user's names come only as ``fields``, so none is taken for a work.

        >>> paragraph = MethodsParagraph().say("We tested {y} [Welch, 1947].", y="[a, 2020]")
        >>> paragraph.text.partition(". ")[0], paragraph.references[1].stressed
        ('We tested [a, 2020] (Welch, 1947)', 'Biometrika, 34')
        """
        for works in CITATION.findall(template):
            self._cited |= {references()[work] for work in works.split("; ")}
        self._sentences.append(CITATION.sub(r"(\1)", template).format(**fields))
        return self

    def count_rows(self, n: int, n_dropped: int) -> "MethodsParagraph":
        if not n_dropped:
            return self
        left = f"{n_dropped:,} that lacked a value"
        return self.say(f"The analysis used {n:,} of {n + n_dropped:,} rows, leaving out {left}.")

    @property
    def text(self) -> str:
        return " ".join([*self._sentences, _RUN_IN])

    @property
    def references(self) -> list[Text]:
        parts = sorted(
            (work.split("*") for work in self._cited), key=lambda p: "".join(p).casefold()
        )
        return [Text("".join(own), "reference", stressed=own[1]) for own in parts]

    def added_to(self, result: R, results: str = "", citation: str = "") -> R:
        """By default the ``results`` are the conclusion. ``citation`` has their figures alone."""
        results, cited = results or result.conclusion, self.references
        parts = {
            "Methods": [Text(self.text, once=_RUN_IN)],
            "Results": [Text(results)],
            "References": cited,
        }
        sections = tuple(Section(title, tuple(blocks)) for title, blocks in parts.items())
        values = {"methods": self.text, "results": results}
        return Addendum(
            values=values | ({"citation": citation} if citation else {}),
            tables={"references": [{"reference": work.text} for work in cited]},
            blocks=[Section("", sections, "paragraphs")],
        ).added_to(result)
