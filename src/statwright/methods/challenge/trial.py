"""What the challenges found, as it is added to a result."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from statwright.core import words
from statwright.core.charts import Chart
from statwright.core.findings import Finding
from statwright.core.result import R
from statwright.methods.addendum import Addendum


@dataclass(frozen=True)
class Objection:
    """A sentence for the conclusion. The facts behind it are the ``finding``'s evidence."""

    sentence: str
    finding: Finding
    charts: tuple[Chart, ...] = ()


@dataclass
class Trial:
    """``tried`` and ``skipped`` are phrases, and ``remarks`` are sentences for the conclusion.

    A trial ``is_open`` if a challenge neither overturned the result nor left it standing.
    """

    objections: list[Objection] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    tried: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_open: bool = False

    def add(self, objection: Objection | None, tried: str = "") -> None:
        self.objections += [objection] if objection else []
        self.tried += [tried] if tried else []

    def applied(self, result: R, *, clear: bool) -> R:
        """The result with its values and tables untouched. A ``clear`` one claims something."""
        # A note is about the result as it stands, so it comes before any "but".
        ordered = sorted(self.objections, key=lambda o: o.finding.severity != "note")
        sentences = [objection.sentence for objection in ordered]
        if clear and self.tried and not (sentences or self.is_open):
            sentences.append("No challenge overturned it.")
        lines = [*_line("Challenged by", self.tried), *_line("Not tried:", self.skipped)]
        return Addendum(
            [*sentences, *self.remarks],
            objections=[objection.finding for objection in self.objections],
            notes=[*filter(None, [" ".join(lines)]), *self.notes],
            blocks=[chart for objection in self.objections for chart in objection.charts],
        ).added_to(result)


def _line(opening: str, phrases: Sequence[str]) -> list[str]:
    return [f"{opening} {words.listing(dict.fromkeys(phrases))}."] if phrases else []
