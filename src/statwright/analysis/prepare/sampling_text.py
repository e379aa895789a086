"""How a sample reads."""

from collections.abc import Iterator

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.request import SampleRequest
from statwright.analysis.prepare.sampling import DrawnSample
from statwright.analysis.prepare.sheets import Sheets
from statwright.core import words
from statwright.core.blocks import Grid
from statwright.core.findings import Finding, Measured
from statwright.core.result import Result
from statwright.core.rows import Record

_NOTES = {
    "systematic": "Its standard errors will be those of a simple sample, which mislead if the "
    "rows have a trend or a cycle.",
    "undersample": "Balance only the rows that train a model, after the test rows are set aside.",
    "oversample": "The copies are no new cases. Set the test rows aside first, or copies of one "
    "row will fall on both sides.",
}


def sample_result(name: str, whole: Sheets, drawn: DrawnSample, request: SampleRequest) -> Result:
    dealt = request.kind in ("split", "assignment")
    labels = _labels(drawn)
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
        values={"n": len(drawn.sheets), "n_population": len(whole), "seed": request.seed},
        tables={"groups": records},
        findings=list(_findings(whole, drawn, request)),
        notes=[*notes, *([_NOTES[request.kind]] if request.kind in _NOTES else [])],
        body=Grid.of(records, fields).capped(),
    )


def _labels(drawn: DrawnSample) -> list[str | None]:
    parts = [cells.as_text(keys).fill_null("(missing)") for keys in drawn.strata.drop("n")]
    return [", ".join(labels) for labels in zip(*parts, strict=True)] or [None]


def _strata(drawn: DrawnSample, labels: list[str | None]) -> list[Record]:
    figures = zip(labels, drawn.strata["n"], drawn.n_drawn, drawn.mean_weights, strict=True)
    return [
        dict(zip(("group", "n_population", "n", "weight"), own, strict=True)) for own in figures
    ]


def _arms(drawn: DrawnSample, request: SampleRequest, labels: list[str | None]) -> list[Record]:
    assert drawn.arms is not None
    return [
        {"group": label, "arm": arm, "n": n}
        for label, counts in zip(labels, drawn.arms.tolist(), strict=True)
        for arm, n in zip(drawn.sheets.column(request.name).levels, counts, strict=True)
    ]


def _conclusion(
    name: str, total: int, drawn: DrawnSample, request: SampleRequest, n_strata: int
) -> str:
    sheet, strata = drawn.sheets, words.listing(request.strata)
    rows = words.counted(len(sheet), "row")
    if drawn.arms is not None:
        counts = zip(sheet.column(request.name).levels, drawn.n_drawn, strict=True)
        parts = words.listing(f"{count:,} to {arm}" for arm, count in counts if count)
        within = f", within each {strata}" if strata else ""
        clusters = words.listing(request.cluster)
        together = f", keeping each {clusters} together" if clusters else ""
        return f"Dealt the {rows} of {name} at random{within}{together}: {parts}."
    if request.kind in ("undersample", "oversample"):
        each = f"{drawn.n_drawn[0]:,} in each of the {n_strata:,} classes of {strata}"
        how = "repeating" if request.kind == "oversample" else "leaving out"
        return f"Balanced {name} by {how} rows at random: {total:,} became {len(sheet):,}, {each}."
    kind = "simple random" if request.kind == "simple" else request.kind
    clauses = [f"Drew a {kind} sample of {rows} from the {total:,} of {name}"]
    if strata:
        clauses.append(f"within {words.counted(n_strata, 'stratum', 'strata')} of {strata}")
    for column, count in zip(request.cluster, drawn.n_clusters, strict=True):
        clauses.append(f"in {words.counted(count, 'cluster')} of {column}")
    return ", ".join(clauses) + (", with replacement." if request.replace else ".")


def _findings(whole: Sheets, drawn: DrawnSample, request: SampleRequest) -> Iterator[Finding]:
    for name in (*request.strata, *request.cluster):
        if count := whole.n_gaps(name):
            message = (
                f"{name} is missing in {words.counted(count, 'row')}, taken as one more group."
            )
            yield Finding("missing_group", "note", message, (name,), count)
    if drawn.n_short:
        message = f"{words.counted(drawn.n_short, 'group')} had fewer than asked for, and gave all."
        yield Finding("small_group", "note", message, evidence=Measured(drawn.n_short))
    if drawn.has_lone_unit:
        unit = "cluster" if request.cluster else "row"
        where = " in some stratum" if request.strata else ""
        message = f"Only one {unit} was drawn{where}. A sound standard error needs two or more."
        yield Finding("single_unit", "caution", message)
