"""A description of a sample, led by what it says of the population."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isnan

from statwright.core import cells, words
from statwright.core.blocks import Grid, Section
from statwright.core.cells import Cell
from statwright.core.findings import Finding, Measured
from statwright.core.result import R
from statwright.core.rows import Row
from statwright.methods.survey.design import SurveyDesign

_KINDS = {"simple": "simple random", "undersample": "balanced", "oversample": "balanced"}
_FEW_DF = 8
_FIGURES = ("n", "estimate", "std_error", "df", "conf_low", "conf_high", "design_effect")


def with_estimates(
    described: R, design: SurveyDesign, records: Sequence[Row], by: str | None, level: float
) -> R:
    """The description of the sample's own rows follows, under a heading that says so."""
    single = {name: records[0][name] for name in _FIGURES} if len(records) == 1 and not by else {}
    own = Section("The sample's own rows, unweighted", tuple(described.blocks))
    return replace(
        described,
        conclusion=_conclusion(design, records, level, single=bool(single)),
        values={**described.values, **single, "sum_of_weights": design.weights.sum()},
        tables={"estimates": records, **described.tables},
        findings=(*described.findings, *_findings(design, records)),
        notes=(*_notes(design, records), *described.notes),
        body=[*_grid(records, by, level).capped(), own] if records else [own],
    )


def _cells(record: Row) -> dict[str, Cell]:
    def shown(field: str, spread: float | None = record["std_error"]) -> cells.Number:
        is_mean = record["level"] is None
        return cells.number(record[field], spread=spread) if is_mean else cells.share(record[field])

    return {
        "of": "mean" if record["level"] is None else record["level"],
        "estimate": shown("estimate"),
        "std_error": shown("std_error", None),
        "interval": cells.interval(shown("conf_low"), shown("conf_high")),
        "design_effect": cells.fixed(record["design_effect"]),
    }


def _conclusion(design: SurveyDesign, records: Sequence[Row], level: float, *, single: bool) -> str:
    kind = _KINDS.get(design.kind, design.kind)
    sample = f"{f'a {kind}' if kind else 'a'} sample of {words.counted(len(design.weights), 'row')}"
    if not records:
        return f"This is {sample}, with no mean or share to estimate."
    if not single or records[0]["level"] is not None:
        return f"The population's means and shares are estimated from {sample}, by its design."
    (record,) = records
    interval = f" ({words.confidence(level)} {_cells(record)['interval']})" * (
        not isnan(record["conf_low"])
    )
    mean = f"{_cells(record)['estimate']}{interval}"
    return f"The population's mean {record['column']} is estimated at {mean}, from {sample}."


def _grid(records: Sequence[Row], by: str | None, level: float) -> Grid:
    rows = [{**record, **_cells(record)} for record in records]
    fields = {"column": "column", **({"group": by} if by else {}), "of": "", "n": "n"}
    fields |= {"estimate": "estimate", "std_error": "SE", "interval": words.confidence(level)}
    return Grid.of(rows, fields | {"design_effect": "design effect"})


def _notes(design: SurveyDesign, records: Sequence[Row]) -> Iterator[str]:
    if all((stage.fraction == 1).all() for stage in design.stages):
        yield "Every case of the population is in the sample, so there is no sampling error."
        return
    finite = "with" if design.stages[0].fraction.any() else "without"
    yield (
        f"Standard errors follow the design, {finite} a correction for a finite population. "
        "Each estimate is for those who have a value in its column."
    )
    if design.kind == "systematic":
        yield "A systematic sample is taken as a simple one, which misleads if rows have a cycle."
    if any(isnan(record["std_error"]) for record in records):
        yield "There is no standard error where the values do not vary, or too few units have any."


def _findings(design: SurveyDesign, records: Sequence[Row]) -> Iterator[Finding]:
    if count := design.n_lone:
        message = (
            f"{words.counted(count, 'stratum or cluster', 'strata or clusters')} gave a single "
            "unit, within which no variance can be measured. Any standard error takes its "
            "distance from the overall mean instead, and tends to be too large."
        )
        yield Finding("single_unit", "caution", message, count=count)
    if few := [record["df"] for record in records if 0 < record["df"] < _FEW_DF]:
        message = (
            f"Some intervals rest on as few as {words.counted(min(few), 'degree')} of freedom, "
            "and may cover the truth less often than they say. More clusters or rows would help."
        )
        yield Finding("few_units", "caution", message, evidence=Measured(min(few), _FEW_DF))
