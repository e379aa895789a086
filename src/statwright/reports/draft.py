"""A first recipe, from what the audit finds. What calls for judgement is commented out."""

from collections.abc import Iterator
from pathlib import Path
from textwrap import wrap
from typing import Any

from statwright.analysis.audit.audit import examine, ranked
from statwright.analysis.audit.extremes import StrayValues
from statwright.analysis.audit.spellings import LabelVariants
from statwright.analysis.prepare.stored import FORMAT, toml_entry
from statwright.core import words
from statwright.core.files import write_atomically
from statwright.core.findings import Finding
from statwright.core.spelling import option
from statwright.methods.structure.found import find_structure
from statwright.table.table import Table

Entry = dict[str, Any]


def write_draft(table: Table, path: Path) -> str:
    """Write the recipe, and say how many steps it runs and how many more it offers."""
    findings = [
        item.finding for item in ranked(examine(table, table.names(), find_structure(table)))
    ]
    fixes = [(found, *fix) for found in findings for fix in fixes_for(table, found)]
    # Columns go last, so that no step meets one that is already dropped.
    fixes.sort(key=lambda fix: (fix[1]["do"] == "drop", fix[1].get("what") == "columns"))
    parts = [
        _comment(f"Suggested for {table.name}. Check each step; remove its # marks to use one.")
        + f"format = {FORMAT}\n"
    ]
    for finding, entry, active in fixes:
        lines = toml_entry(entry).split("\n")[:-1]
        step = "".join(f"{'' if active else '# '}{line}\n" for line in lines)
        parts.append(_comment(finding.message) + step)
    n_active = sum(active for *_, active in fixes)
    write_atomically(path, "\n".join(parts).encode())
    steps = f"{words.counted(n_active, 'step')}, and {len(fixes) - n_active:,} more commented out"
    return f"Wrote {path}, with {steps}. Edit it, and run it with {option('recipe')}."


def _comment(text: str) -> str:
    printable = "".join(char if char.isprintable() else " " for char in text)
    return "".join(f"## {line}\n" for line in wrap(printable, 96))


def fixes_for(table: Table, finding: Finding) -> Iterator[tuple[Entry, bool]]:
    """Each step that would deal with a finding, and whether it is safe enough to run."""
    names = [name for name in finding.columns if name in table.columns]
    found = finding.evidence
    match finding.code:
        case "duplicate_rows":
            serials = [] if names else table.names("identifier")
            compared = (
                {"columns": [n for n in table.columns if n not in serials]} if serials else {}
            )
            yield {"do": "deduplicate", **compared}, finding.severity == "problem"
        case "duplicate_keys":
            yield {"do": "deduplicate", "columns": names}, False
        case "empty_column":
            yield {"do": "drop", "columns": names}, len(names) < len(table.columns)
        case "constant":
            yield {"do": "drop", "columns": names}, False
        case "redundant":
            yield {"do": "drop", "columns": names[1:]}, False
        case "heavy_missing":
            yield {"do": "flag_missing", "columns": names}, False
        case "label_variants" if isinstance(found, LabelVariants):
            pairs = dict(found.pairs)
            values = {variant: pairs.get(usual, usual) for variant, usual in pairs.items()}
            yield {"do": "recode", "columns": names, "values": values}, True
        case "suspect_code" if isinstance(found, StrayValues):
            yield {"do": "mark_missing", "columns": names, "codes": list(found.values)}, True
        case _ if isinstance(found, StrayValues) and table.column(names[0]).type == "number":
            yield from ((entry, False) for entry in _far(names[0], found))


def _far(name: str, apart: StrayValues) -> Iterator[Entry]:
    low, high = apart.rest.min, apart.rest.max
    if apart.conversion is None or apart.kind == "outliers":
        limits = {"below": low} if apart.below.n else {}
        limits |= {"above": high} if apart.above.n else {}
        yield {"do": "mark_missing", "columns": [name], **limits}
        return
    x, factor, offset = (
        '"' + name.replace('"', '""') + '"',
        apart.conversion.factor,
        apart.conversion.offset,
    )
    if apart.below.n:
        mended = f"{x} < {low!r} then {x} * {factor}" + (f" + {offset}" if offset else "")
    else:
        mended = f"{x} > {high!r} then {f'({x} - {offset})' if offset else x} / {factor}"
    yield {"do": "derive", "name": name, "expression": f"case when {mended} else {x} end"}
