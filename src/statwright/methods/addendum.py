"""What a method has to add to the result of the analysis that used it."""

from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from typing import Any

from statwright.core.blocks import Block
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.result import R
from statwright.core.rows import Row


@frozen
class Addendum:
    """Each part follows the result's own, but ``objections`` come before its findings."""

    sentences: Sequence[str] = ()
    values: Mapping[str, Any] = field(default_factory=dict)
    tables: Mapping[str, Sequence[Row]] = field(default_factory=dict)
    objections: Sequence[Finding] = ()
    findings: Sequence[Finding] = ()
    notes: Sequence[str] = ()
    blocks: Sequence[Block] = ()

    def added_to(self, result: R) -> R:
        return replace(
            result,
            conclusion=" ".join(dict.fromkeys(filter(None, [result.conclusion, *self.sentences]))),
            values={**result.values, **self.values},
            tables={**result.tables, **self.tables},
            findings=[*self.objections, *result.findings, *self.findings],
            notes=[*result.notes, *self.notes],
            body=[*result.blocks, *self.blocks],
        )
