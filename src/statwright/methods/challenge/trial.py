"""What the challenges found, as it is added to a result."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from statwright.core import words
from statwright.core.charts import Chart
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.result import R
from statwright.core.rows import Row
from statwright.methods.addendum import Addendum
from statwright.methods.challenge.reversals import HeldFixed


@frozen
class Objection:
    """A sentence for the conclusion. The facts behind it are the ``finding``'s evidence."""

    sentence: str
    finding: Finding
    charts: tuple[Chart, ...] = ()


@dataclass
class Trial:
    """``tried`` and ``skipped`` are phrases, and ``remarks`` are sentences for the conclusion.

    ``standing`` says what is left of a claim with other columns held fixed, and gives way to any
    caution. Its figures are among the ``remainders``.
    A trial ``is_open`` if something else already puts the claim in doubt.
    """

    objections: list[Objection] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    tried: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    remainders: list[Row] = field(default_factory=list)
    values: dict[str, float] = field(default_factory=dict)
    standing: str = ""
    is_open: bool = False

    def add(self, objection: Objection | None, tried: str = "") -> None:
        self.objections += [objection] if objection else []
        self.tried += [tried] if tried else []

    def applied(self, result: R, *, clear: bool) -> R:
        """The result with its own figures untouched. A ``clear`` one claims something."""
        ordered = sorted(self.objections, key=_place)
        sentences = [objection.sentence for objection in ordered]
        is_doubted = self.is_open or any(o.finding.severity != "note" for o in ordered)
        if clear and self.standing and not is_doubted:
            sentences.insert(
                sum(o.finding.code != "second_outcome" for o in ordered), self.standing
            )
        lines = [*_line("Challenged by", self.tried), *_line("Not tried:", self.skipped)]
        evidence = (objection.finding.evidence for objection in ordered)
        held = [*(one.record() for one in evidence if isinstance(one, HeldFixed)), *self.remainders]
        return Addendum(
            [*sentences, *self.remarks],
            values={name: own for name, own in self.values.items() if name not in result.values},
            tables={"held_fixed": held} if held else {},
            objections=[objection.finding for objection in self.objections],
            notes=[*filter(None, [" ".join(lines)]), *dict.fromkeys(self.notes)],
            blocks=[chart for objection in self.objections for chart in objection.charts],
        ).added_to(result)


def _place(objection: Objection) -> tuple[bool, bool]:
    """A note on the result as it stands comes first, then an open question, and then any "but"."""
    return objection.finding.severity != "note", objection.finding.code == "second_outcome"


def _line(opening: str, phrases: Sequence[str]) -> list[str]:
    return [f"{opening} {words.listing(dict.fromkeys(phrases))}."] if phrases else []
