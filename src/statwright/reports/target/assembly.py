"""The target report's sections, put together as one result."""

from collections.abc import Sequence

from statwright.core.blocks import Block, Section, Text, unplaced
from statwright.core.result import Result
from statwright.reports.target import associations_text, limits, methods, opening, problems
from statwright.reports.target.checksums import checksums
from statwright.reports.target.evidence import SubAnalysis, TargetEvidence
from statwright.table.table import Table

_CHOSEN = (
    "The strongest supported columns, each with the others held fixed. They were chosen from these "
    "same rows, so the p-values flatter them."
)


def target_report(
    evidence: TargetEvidence, options: Sequence[str], seed: int, original: Table
) -> Result:
    """``options`` are those of the command that makes this report, from the ``original`` table."""
    table, model, learned = evidence.table, evidence.model.result, evidence.prediction.result
    points, sums = opening.points(evidence), checksums(original)
    paragraph = methods.paragraph(evidence, sums, seed)
    commands = list(methods.commands(evidence, options))
    doubts = [doubt.finding for doubt in evidence.doubts.values()]
    steps = [finding for result in (model, learned) if result for finding in result.findings]
    return Result(
        method="target_report",
        title=f"{evidence.target} in {table.name}",
        conclusion=opening.conclusion(evidence),
        values={
            "target": evidence.target,
            "n_rows": table.n,
            "n": evidence.n,
            "n_dropped": table.n - evidence.n,
            "n_tried": len(evidence.associations),
            "n_supported": len(evidence.supported),
            "formula": model.values["formula"] if model else None,
            "beats_baseline": evidence.predicts if learned else None,
            "seed": seed,
            "methods": paragraph,
        },
        tables={
            "highlights": [{"text": point.text} for point in points],
            "associations": [one.record() for one in evidence.associations],
            "set_aside": [
                {"column": name, "reason": why} for name, why in evidence.set_aside.items()
            ],
            "coefficients": model.tables["coefficients"] if model else [],
            "checks": model.tables["checks"] if model else [],
            "scores": learned.tables["scores"] if learned else [],
            "checksums": [{"file": name, "sha256": digest} for name, digest in sums.items()],
            "commands": commands,
        },
        findings=[*evidence.leaks, *doubts, *evidence.problems, *steps],
        body=[
            *points,
            problems.section(evidence),
            associations_text.section(evidence),
            _step("Adjusted model", "model", evidence.model, _CHOSEN),
            _step("Prediction", "prediction", evidence.prediction, evidence.prediction.reason),
            limits.section(evidence),
            methods.section(evidence, paragraph, commands),
        ],
        notes=[table.source.credit] if table.source.credit else [],
    )


def _step(title: str, anchor: str, step: SubAnalysis, scope: str) -> Section:
    blocks: list[Block] = [Text(step.reason, "muted")]
    if result := step.result:
        table, *detail = result.blocks
        blocks = [
            Text(result.conclusion),
            Text(scope, "muted"),
            table,
            *(Text(note, "muted") for note in result.notes),
            *unplaced(result.findings, result.blocks),
            *([Section("In detail", tuple(detail), "folded")] if detail else []),
        ]
    return Section(title, tuple(blocks), anchor=anchor, page_only=True)
