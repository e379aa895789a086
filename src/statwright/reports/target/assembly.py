"""The target report's sections, put together as one result."""

from statwright.core.blocks import Block, Grid, Section, Text, unplaced
from statwright.core.result import Result
from statwright.reports import built, privacy
from statwright.reports.levels import figures_of
from statwright.reports.records import ReportRequest, ReportResult
from statwright.reports.target import associations_text, limits, methods_text, opening, problems
from statwright.reports.target.conclusion import conclusion
from statwright.reports.target.evidence import Run, SubAnalysis
from statwright.reports.target.gathering import gather
from statwright.table.table import Table


def target_report(table: Table, target: str, request: ReportRequest) -> ReportResult:
    evidence = gather(table, target, request)
    model, learned = evidence.model.run, evidence.prediction.run
    points, paragraph = opening.points(evidence), methods_text.paragraph(evidence)
    commands = methods_text.commands(evidence)
    doubts = [doubt.objection.finding for doubt in evidence.doubts.values()]
    steps = [finding for run in (model, learned) if run for finding in run.result.findings]
    return ReportResult(
        method="target_report",
        title=f"{target} in {table.name}",
        conclusion=conclusion(evidence),
        values={
            "target": target,
            "n_rows": table.n,
            "n": evidence.n,
            "n_dropped": table.n - evidence.n,
            **evidence.rows.values,
            "n_tried": len(evidence.associations),
            "n_supported": len(evidence.supported),
            "formula": model.formula if model else None,
            "beats_baseline": evidence.predicts if learned else None,
            "seed": request.seed,
            "methods": paragraph,
        },
        tables={
            "highlights": [{"text": point.text} for point in points],
            "target": figures_of(evidence.table, target, evidence.rows.roles.weights),
            "associations": [one.record() for one in evidence.associations],
            "set_aside": [
                {"column": n, "reason": why} for n, why in evidence.aside.reasons.items()
            ],
            "coefficients": model.result.tables["coefficients"] if model else [],
            "checks": model.result.tables["checks"] if model else [],
            "scores": learned.result.tables["scores"] if learned else [],
            "checksums": [{"file": name, "sha256": h} for name, h in evidence.checksums.items()],
            "commands": [{"figure": title, "command": line} for title, line in commands.items()],
        },
        findings=[
            *evidence.aside.leaks,
            *doubts,
            *evidence.rows.findings,
            *evidence.problems,
            *evidence.story.findings,
            *steps,
        ],
        body=[
            *points,
            *evidence.story.sections,
            *evidence.rows.sections,
            problems.section(evidence),
            associations_text.section(evidence),
            *built.sections(evidence.built),
            _step("Adjusted model", "model", evidence.model),
            _step("Prediction", "prediction", evidence.prediction),
            limits.section(evidence),
            methods_text.section(evidence, paragraph, commands),
        ],
        notes=[note for note in (request.private and privacy.NOTE, table.source.credit) if note],
        inputs=table.source.paths,
    )


def _step(title: str, anchor: str, step: SubAnalysis[Run]) -> Section:
    blocks: list[Block] = [Text(step.remark, "muted")]
    if step.run:
        result: Result = step.run.result
        table = next(block for block in result.blocks if isinstance(block, Grid))
        detail: list[Block] = [block for block in result.blocks if block is not table]
        blocks = [
            Text(result.conclusion),
            Text(step.remark, "muted"),
            table,
            *(Text(note, "footnote") for note in result.notes),
            *unplaced(result.findings, result.blocks),
            *([Section("In detail", tuple(detail), "folded")] if detail else []),
        ]
    return Section(title, tuple(blocks), anchor=anchor, page_only=True)
