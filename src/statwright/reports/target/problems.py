"""The faults in the data that bear on the target, and what was done about each."""

from statwright.core import words
from statwright.core.blocks import Block, Section, Text
from statwright.core.findings import Finding
from statwright.core.spelling import read_option
from statwright.reports.bare_findings import in_brief
from statwright.reports.target.evidence import TargetEvidence

_KEPT_VALUES = (
    "The values were kept. They barely move a strength, but can move a mean or the model."
)
_KEPT_ROWS = "The rows were kept, so if they are copies the evidence is overstated."
_OF_ROWS = ("duplicate_rows", "duplicate_keys")
_DONE = {
    "outliers": _KEPT_VALUES,
    "unit_mixup": _KEPT_VALUES,
    "suspect_code": "The values were kept as real. If they mean missing, run again with {na}.",
    "duplicate_rows": _KEPT_ROWS,
    "duplicate_keys": _KEPT_ROWS,
    "label_variants": "The labels were kept apart.",
    "heavy_missing": "Each figure uses the rows that have its columns.",
    "rows_dropped": "Those rows were left out.",
    "redundant": "Nothing was removed, but the model avoids columns that are alike.",
    "identifier": "It was not tested.",
    "constant": "It was not tested.",
    "empty_column": "It was not tested.",
}
_IN_BRIEF = {
    "unit_mixup": "{} may mix two units, and was left as it is",
    "suspect_code": "{} has a value that may mean missing, and was kept as real",
    "duplicate_rows": "some rows are repeated, and were kept",
    "duplicate_keys": "{} repeats where it should not, and the rows were kept",
    "label_variants": "{} has labels that may mean the same, and were kept apart",
}


def _from_reading(evidence: TargetEvidence, finding: Finding) -> bool:
    """Reading mends what it reports, and the audit does not, though they share some codes."""
    read = ((f.code, f.severity, f.columns) for f in evidence.table.findings)
    return (finding.code, finding.severity, finding.columns) in read


def _done(evidence: TargetEvidence, finding: Finding) -> str:
    if finding.code in _DONE and not _from_reading(evidence, finding):
        return _DONE[finding.code].format(na=read_option("na"))
    if finding.severity == "problem" and set(finding.columns) & evidence.aside.reasons.keys():
        return "The column was set aside."
    if _from_reading(evidence, finding):
        return "That is how it was read, and every figure here follows from it."
    return "Nothing was changed."


def bearing(evidence: TargetEvidence) -> list[Finding]:
    """Those on whole rows, on the target, or on a column that goes with it."""
    used = {evidence.target, *(one.column for one in evidence.supported)}
    return [
        finding
        for finding in evidence.problems
        if used.intersection(finding.columns)
        or finding.severity == "problem"
        or finding.code in (*_OF_ROWS, "count_table")
        or (not finding.columns and finding.severity != "note")
    ]


def pressing(evidence: TargetEvidence) -> str:
    """The one fault, if any, that belongs in the opening."""
    leading = {evidence.target, *(one.column for one in evidence.supported[:3])}
    lost = evidence.table.n - evidence.n
    for finding in bearing(evidence):
        names = words.listing(
            [name for name in finding.columns if name in leading] or finding.columns
        )
        close = leading.intersection(finding.columns) or finding.code in _OF_ROWS
        if finding.code in _OF_ROWS and finding.severity != "problem":
            close = (finding.count or 0) > 0.05 * evidence.table.n
        # Links go by ranks, which a predictor's far values do not sway.
        if finding.code == "outliers" and finding.severity != "problem":
            if finding.severity != "note" and finding.columns == (evidence.target,):
                return f"{in_brief(finding)} All were kept."
            continue
        unmended = finding.code in _IN_BRIEF and not _from_reading(evidence, finding)
        if unmended and finding.severity != "note" and close:
            return f"Check the data first: {_IN_BRIEF[finding.code].format(names)}."
        if finding.severity == "problem":
            return f"Check the data first: {finding.message}"
    if lost > 0.1 * evidence.table.n:
        share = words.percent(lost / evidence.table.n, 0)
        return f"{share} of the rows have no {evidence.target}, and all this may not hold for them."
    return ""


def section(evidence: TargetEvidence) -> Section:
    def explained(findings: list[Finding]) -> list[Block]:
        """Findings that were dealt with alike stand together, above one line that says how."""
        alike: dict[str, list[Finding]] = {}
        for finding in findings:
            alike.setdefault(_done(evidence, finding), []).append(finding)
        blocks = list[Block]()
        for done, own in alike.items():
            scope = f" about each of these {len(own):,}" * (len(own) > 1)
            blocks += [*own, Text(f"What was done{scope}: {done}", "muted")]
        return blocks

    close = bearing(evidence)
    blocks = explained(close[:8]) or [Text(f"None that bears on {evidence.target} was found.")]
    if rest := [finding for finding in evidence.problems if finding not in close[:8]]:
        title = words.counted(len(rest), "other finding")
        blocks.append(Section(title, tuple(explained(rest)), "folded"))
    return Section("Data problems", tuple(blocks), anchor="problems", page_only=True)
