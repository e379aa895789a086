"""How the figures of ``describe`` read."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from math import isnan
from typing import Any

from statwright.analysis.describe.rows import size_of
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid
from statwright.core.cells import Cell
from statwright.core.rows import Row
from statwright.numerics.quantiles import QuantileType
from statwright.table.table import Table

Tables = Mapping[str, Sequence[Row]]

LABELS = {
    "n": "n",
    "n_missing": "missing",
    "n_distinct": "distinct",
    "sum": "sum",
    "mean": "mean",
    "trimmed_mean": "trimmed mean",
    "geometric_mean": "geometric mean",
    "mode": "mode",
    "min": "min",
    "q1": "Q1",
    "median": "median",
    "q3": "Q3",
    "max": "max",
    "range": "range",
    "iqr": "IQR",
    "sd": "SD",
    "variance": "variance",
    "population_sd": "population SD",
    "population_variance": "population variance",
    "std_error": "standard error",
    "rms": "RMS",
    "skewness": "skewness",
    "kurtosis": "excess kurtosis",
    "shape": "shape",
    "sharpe_ratio": "Sharpe ratio",
}
_BRIEF = ("n", "n_missing", "mean", "sd", "min", "q1", "median", "q3", "max", "sharpe_ratio")
_POSITIONS = ("mean", "trimmed_mean", "geometric_mean", "mode", "min", "q1", "median", "q3", "max")
_SPREADS = ("range", "iqr", "sd", "population_sd", "std_error", "rms")
_MINUTE = 60
_FURTHER = {
    "percentiles": {"percentile": "percentile", "value": "value"},
    "percentile_ranks": {"value": "value", "percentile_rank": "rank (%)"},
}
_NOUNS = {"category": ("category", "categories"), "text": ("text column",)}
_MOST_SIDE_BY_SIDE = 6


def figure(record: Row, field: str) -> Cell:
    """One figure of a summary, with enough digits to tell it from the column's other values."""
    value = record[field]
    if field == "shape":
        peaks = f", {record['n_modes']} peaks" if (record["n_modes"] or 0) > 1 else ""
        return value + peaks if value else words.UNDEFINED
    if field in ("skewness", "kurtosis", "sharpe_ratio"):
        return cells.fixed(value)
    if _is_on_clock(record) and field in (*_POSITIONS, *_SPREADS, "sum"):
        return cells.duration(value, 0 if (record["sd"] or 0) >= _MINUTE else 2)
    if field not in _POSITIONS or not isinstance(value, float):
        return cells.of(value)
    shown = cells.number(value, spread=record["sd"])
    years = 1000 <= record["min"] <= record["max"] <= 2200 and record["range"] < 300
    return cells.as_written(float(str(shown).replace(",", ""))) if years else shown


def _is_on_clock(record: Row) -> bool:
    """Durations of under a minute read best as seconds."""
    return record["is_duration"] and max(-record["min"], record["max"]) >= _MINUTE


def type_counts(table: Table) -> str:
    counts = Counter(table.types.values()).most_common()
    return words.listing(words.counted(n, *_NOUNS.get(kind, [kind])) for kind, n in counts)


def conclusion(table: Table, records: Sequence[Row], duplicates: int, by: str | None) -> str:
    first = records[0]
    alone = all(record["name"] == first["name"] for record in records)
    if alone and (sentence := _about_groups(records, by) if by else _about_column(first)):
        return sentence
    repeats = f"{words.counted(duplicates, 'row')} {words.agree(duplicates, 'repeats', 'repeat')}"
    closing = f"{repeats} an earlier one." if duplicates else "No row repeats another."
    return f"{words.opening(table.name)} has {size_of(table)}: {type_counts(table)}. {closing}"


def _about_column(record: Row) -> str:
    name, values = record["name"], words.counted(record["n"], "value")
    if not record["n"]:
        return f"{name} has no values."
    if record["type"] != "number":
        return f"{name} has {values}, {record['n_distinct']:,} of them distinct."
    mean, median, low, high = (figure(record, key) for key in ("mean", "median", "min", "max"))
    if record["n_distinct"] == 1:
        return f"{name} is {mean} in {'its only row' if record['n'] == 1 else f'all its {values}'}."
    return (
        f"{name} has a mean of {mean} (SD {figure(record, 'sd')}) and a median of {median}. "
        f"Its {values} run from {low} to {high}."
    )


def _about_groups(records: Sequence[Row], by: str) -> str:
    means = [record for record in records if record["type"] == "number" and record["n"]]
    if len({record["mean"] for record in means}) < 2:
        return ""
    low, *_, high = sorted(means, key=lambda record: record["mean"])
    return (
        f"By {by}, mean {low['name']} runs from {figure(low, 'mean')} for {low['group']} "
        f"to {figure(high, 'mean')} for {high['group']}."
    )


def body(tables: Tables, by: str | None, *, in_full: bool, all_levels: bool) -> list[Block]:
    records = tables["columns"]
    blocks: list[Block] = []
    for kind in ("number", "date"):
        chosen = [record for record in records if record["type"] == kind]
        for part in _by_key(chosen, "name").values() if by else [chosen] * bool(chosen):
            grid = _figures(part, by, in_full=in_full)
            blocks += grid.capped() if by else [grid]
    levels = _by_key(tables["levels"], "column")
    if others := [record for record in records if record["type"] not in ("number", "date")]:
        grid = _label_summaries(others, tables["levels"], by)
        blocks += grid.capped() if by else [grid]
    group = {"group": by} if by else {}
    for name, counts in levels.items() if all_levels else ():
        fields = {"level": name, "count": "count", "share": "share"}
        blocks += Grid.of(counts, group | fields | {"cumulative_share": "cumulative"}).capped()
    for name, fields in _FURTHER.items():
        if rows := tables.get(name):
            fields = {"column": "column", **group, **fields}
            blocks += Grid.of(rows, fields, formats={"value": _precise}).capped()
    return blocks


def _precise(value: Any) -> Cell:
    return cells.number(value, 10) if isinstance(value, float) else cells.of(value)


def _by_key(records: Iterable[Row], key: str) -> dict[str, list[Row]]:
    return {name: list(rows) for name, rows in groupby(records, lambda record: record[key])}


def is_defined(value: Any) -> bool:
    return value is not None and not (isinstance(value, float) and isnan(value))


def _figures(records: Sequence[Row], by: str | None, *, in_full: bool) -> Grid:
    first = records[0]
    names = [record["group"] if by else _with_unit(record) for record in records]
    title = _with_unit(first) if by else ""
    known = [field for field in LABELS if any(is_defined(record.get(field)) for record in records)]
    if in_full and len(records) <= _MOST_SIDE_BY_SIDE:
        rows = tuple((LABELS[f], *(figure(record, f) for record in records)) for f in known)
        return Grid((by or "", *names), rows, title=title)
    shown = known if in_full else [field for field in _BRIEF if field in known]
    shown += ["shape"] if "shape" in known and not in_full else []
    rows = tuple(
        (name, *(figure(record, field) for field in shown))
        for name, record in zip(names, records, strict=True)
    )
    return Grid((by or first["type"], *(LABELS[field] for field in shown)), rows, title=title)


def _with_unit(record: Row) -> str:
    unit = "h:mm:ss" if _is_on_clock(record) else record["unit"]
    return f"{record['name']} ({unit})" if unit else record["name"]


def _label_summaries(records: Sequence[Row], levels: Sequence[Row], by: str | None) -> Grid:
    found: dict[tuple[str, str | None], list[Row]] = {}
    for level in sorted(levels, key=lambda level: -level["count"]):
        found.setdefault((level["column"], level.get("group")), []).append(level)

    def commonest(record: Row) -> str:
        rows = [r for r in found.get((record["name"], record.get("group")), []) if r["count"]]
        top = ((words.shortened(r["level"], 16), words.percent(r["share"], 0)) for r in rows[:3])
        parts = list(map(" ".join, top))
        return ", ".join(parts + ["…"] * (len(rows) > 3)) or str(cells.of(record["mode"]))

    shown = [{**record, "commonest": commonest(record)} for record in records]
    fields = {"name": "name", **({"group": by} if by else {}), "type": "type"}
    fields |= {field: LABELS[field] for field in ("n", "n_missing", "n_distinct")}
    if any(record["type"] == "ordinal" for record in records):
        fields["median"] = "median"
    return Grid.of(shown, fields | {"commonest": "commonest"}, caption="Categories and text")


def notes(
    tables: Tables, kind: QuantileType, trim: float | None, periods_per_year: float | None
) -> list[str]:
    """``trim`` is None where only the main figures are shown."""
    numbers = [record for record in tables["columns"] if record["type"] == "number"]
    if not numbers:
        return []
    rule = "medians of the halves" if kind == "halves" else f"type {kind}"
    lines = [f"Quartiles are {rule}, and SD divides by n − 1."]
    if trim is not None:
        lines[0] += f" The trimmed mean cuts {words.percent(trim)} from each end."
        if any(map(_is_on_clock, numbers)):
            lines.append("The variance of a duration is in seconds squared.")
        if any((record["n_tied_modes"] or 0) > 1 for record in numbers):
            lines.append("Where several values are equally common, the mode shown is the lowest.")
    if "percentile_ranks" in tables:
        lines.append("A rank is the share of values below, plus half of those that are equal.")
    if "sharpe_ratio" in numbers[0]:
        basis = f"yearly, at {periods_per_year:g} rows a year" if periods_per_year else "per row"
        lines.append(f"The Sharpe ratio is {basis}; the rate is per row, in the column's units.")
    return lines
