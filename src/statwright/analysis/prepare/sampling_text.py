"""How a sample reads."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.sampling import Drawn, Request
from statwright.analysis.prepare.sheet import Sheet
from statwright.core import words
from statwright.core.blocks import Grid
from statwright.core.findings import Finding
from statwright.core.result import Result
from statwright.table import design
from statwright.table.groups import first_rows
from statwright.table.series import to_array

Record = dict[str, Any]
_NOTES = {
    "systematic": "Its standard errors will be those of a simple sample, which mislead if the "
    "rows have a trend or a cycle.",
    "undersample": "Balance only the rows that train a model, after the test rows are set aside.",
    "oversample": "The copies are no new cases. Set the test rows aside first, or copies of one "
    "row will fall on both sides.",
}


def sample_result(name: str, whole: Sheet, drawn: Drawn, request: Request) -> Result:
    dealt = request.kind in ("split", "assignment")
    labels = _labels(whole, drawn, request)
    records = _arms(drawn, request, labels) if dealt else _strata(drawn, labels)
    group = {"group": ", ".join(request.strata)} if request.strata else {}
    fields = {"arm": request.name} if dealt else {"n_population": "in the table"}
    fields = group | fields | {"n": "rows"} | ({} if dealt else {"weight": "mean weight"})
    notes = [f"The seed is {request.seed}; the same seed and table give the same rows."]
    if not dealt:
        notes.append("The design_ columns let describe estimate figures for the whole table.")
    return Result(
        method=f"sample_{request.kind}",
        title=f"Sample of {name}",
        conclusion=_conclusion(name, len(whole), drawn, request, len(labels)),
        values={"n": len(drawn.sheet), "n_population": len(whole), "seed": request.seed},
        tables={"groups": records},
        findings=list(_findings(whole, drawn, request)),
        notes=[*notes, *([_NOTES[request.kind]] if request.kind in _NOTES else [])],
        body=Grid.of(records, fields).capped(),
    )


def _labels(whole: Sheet, drawn: Drawn, request: Request) -> list[str | None]:
    firsts = first_rows(drawn.strata)
    parts = [cells.as_text(whole[n].gather(firsts)).fill_null("(missing)") for n in request.strata]
    return [", ".join(labels) for labels in zip(*parts, strict=True)] or [None]


def _strata(drawn: Drawn, labels: list[str | None]) -> list[Record]:
    own = drawn.strata[drawn.positions]
    sizes, counts = np.bincount(drawn.strata), np.bincount(own)
    weights = np.bincount(own, drawn.sheet.numbers(design.WEIGHT)) / counts
    return [
        {"group": label, "n_population": sizes[i], "n": counts[i], "weight": weights[i]}
        for i, label in enumerate(labels)
    ]


def _arms(drawn: Drawn, request: Request, labels: list[str | None]) -> list[Record]:
    arms = drawn.sheet.column(request.name).levels
    codes = drawn.strata * len(arms) + to_array(drawn.sheet[request.name]).astype(np.intp)
    counts = iter(np.bincount(codes, minlength=len(labels) * len(arms)).tolist())
    return [{"group": label, "arm": arm, "n": next(counts)} for label in labels for arm in arms]


def _conclusion(name: str, total: int, drawn: Drawn, request: Request, n_strata: int) -> str:
    sheet, strata = drawn.sheet, words.listing(request.strata)
    rows = words.counted(len(sheet), "row")
    if request.kind in ("split", "assignment"):
        counts = sheet[request.name].alias("arm").value_counts().sort("arm").iter_rows()
        parts = words.listing(f"{count:,} to {arm}" for arm, count in counts)
        within = f", within each {strata}" * bool(strata)
        together = f", keeping each {words.listing(request.cluster)} together" * bool(
            request.cluster
        )
        return f"Dealt the {rows} of {name} at random{within}{together}: {parts}."
    if request.kind in ("undersample", "oversample"):
        each = f"{len(sheet) // n_strata:,} in each of the {n_strata:,} classes of {strata}"
        how = "repeating" if request.kind == "oversample" else "leaving out"
        return f"Balanced {name} by {how} rows at random: {total:,} became {len(sheet):,}, {each}."
    details = [f"within {words.counted(n_strata, 'stratum', 'strata')} of {strata}"] * bool(strata)
    for stage, column in enumerate(request.cluster, 1):
        count = sheet[design.UNIT.format(stage)].n_unique()
        details.append(f"in {words.counted(count, 'cluster')} of {column}")
    details += ["with replacement"] * request.replace
    kind = "simple random" if request.kind == "simple" else request.kind
    return (
        ", ".join([f"Drew a {kind} sample of {rows} from the {total:,} of {name}", *details]) + "."
    )


def _findings(whole: Sheet, drawn: Drawn, request: Request) -> Iterator[Finding]:
    for name in (*request.strata, *request.cluster):
        if count := whole[name].null_count():
            message = (
                f"{name} is missing in {words.counted(count, 'row')}, taken as one more group."
            )
            yield Finding("missing_group", "note", message, (name,), count)
    if drawn.n_short:
        message = f"{words.counted(drawn.n_short, 'group')} had fewer than asked for, and gave all."
        yield Finding("small_group", "note", message)
    first = design.DRAWN.format(1)
    if request.kind not in ("split", "assignment") and not request.replace:
        lone = (drawn.sheet[first] == 1) & (drawn.sheet[design.FROM.format(1)] > 1)
        if lone.any():
            unit = "cluster" if request.cluster else "row"
            where = " in some stratum" * bool(request.strata)
            message = f"Only one {unit} was drawn{where}. A sound standard error needs two or more."
            yield Finding("single_unit", "caution", message)
