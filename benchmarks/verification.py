"""Write docs/verification.md from the R fixtures and the seeded studies.

A module ``study_NAME`` has a TITLE, a METHOD in prose, and ``run()``, which gives the rows of a
table as dicts. Its rows are kept in results/NAME.json, since studies take minutes. Name the
studies to run again, as in ``python verification.py tests``.
"""

import json
import math
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests"))

OPENING = """# Verification

`make verification` writes this page from the checks in `tests/agreement` and the studies in
`benchmarks`. R's answers come from the scripts in `tests/fixtures`. "Digits" is the fewest
significant digits on which any figure of that check agrees with R, counted up to 14. Checks
that rest on random draws, or that R solves by a loose search, agree on few digits."""


def table(rows: list[dict[str, object]]) -> str:
    lines = [rows[0].keys(), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    cells = ([str(cell).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def agreement() -> Iterator[str]:
    checks = import_module("agreement")
    yield "## Agreement with R"
    for module, answers in checks.families():
        rows = []
        for check in module.CHECKS:
            worst = max(checks.differences(check, answers).values())
            digits = math.floor(-math.log10(max(worst, 1e-14)))
            call = answers[check.name]["r"].replace("`", "")
            rows.append({"Check": check.name, "In R": f"`{call}`", "Digits": digits})
        yield f"### {module.TITLE}\n\n{table(rows)}"


def studies(again: list[str]) -> Iterator[str]:
    yield "## Simulations"
    for script in sorted(HERE.glob("study_*.py")):
        study, name = import_module(script.stem), script.stem.removeprefix("study_")
        kept = HERE / "results" / f"{name}.json"
        if name in again or not kept.exists():
            kept.write_text(json.dumps(study.run(), indent=1, ensure_ascii=False) + "\n", "utf-8")
        rows = json.loads(kept.read_text("utf-8"))
        yield f"### {study.TITLE}\n\n{study.METHOD.strip()}\n\n{table(rows)}"


if __name__ == "__main__":
    parts = [OPENING, *studies(sys.argv[1:]), *agreement()]
    (HERE.parent / "docs" / "verification.md").write_text("\n\n".join(parts) + "\n", "utf-8")
