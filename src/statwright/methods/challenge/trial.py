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

    ``standing`` says what is left of a claim with other columns held fixed, and gives way to any
    caution. A trial ``is_open`` if something else already puts the claim in doubt.
    """

    objections: list[Objection] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    tried: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    standing: str = ""
    is_open: bool = False

    def add(self, objection: Objection | None, tried: str = "") -> None:
        self.objections += [objection] if objection else []
        self.tried += [tried] if tried else []

    def applied(self, result: R, *, clear: bool) -> R:
        """The result with its values and tables untouched. A ``clear`` one claims something."""
        ordered = sorted(self.objections, key=_place)
        sentences = [objection.sentence for objection in ordered]
        is_doubted = self.is_open or any(o.finding.severity != "note" for o in ordered)
        if clear and self.standing and not is_doubted:
            sentences.insert(
                sum(o.finding.code != "second_outcome" for o in ordered), self.standing
            )
        lines = [*_line("Challenged by", self.tried), *_line("Not tried:", self.skipped)]
        return Addendum(
            [*sentences, *self.remarks],
            objections=[objection.finding for objection in self.objections],
            notes=[*filter(None, [" ".join(lines)]), *dict.fromkeys(self.notes)],
            blocks=[chart for objection in self.objections for chart in objection.charts],
        ).added_to(result)


def _place(objection: Objection) -> tuple[bool, bool]:
    """A note on the result as it stands comes first, then an open question, and then any "but"."""
    return objection.finding.severity != "note", objection.finding.code == "second_outcome"


def _line(opening: str, phrases: Sequence[str]) -> list[str]:
    return [f"{opening} {words.listing(dict.fromkeys(phrases))}."] if phrases else []
