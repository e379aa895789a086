"""How the outliers, the rule that found them and its weaknesses read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import sqrt
from typing import Any

from statwright.core import words
from statwright.core.blocks import Block, Grid, Text
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.table.usage import RowsUsed

Record = Mapping[str, Any]
_MOST_SHOWN = 20
_SCORES = {
    "mad": "modified z",
    "z": "z",
    "iqr": "IQRs out",
    "percentile": "percentile",
    "mahalanobis": "squared distance",
    "mixture": "squared distance",
    "cluster": "relative distance",
}


@dataclass(frozen=True)
class OutlierRule:
    """What was asked of each value or row. ``n_fitted`` is set if only a sample was fitted."""

    method: str
    threshold: float
    log: bool
    alpha: float | None = None
    df: int = 1
    classical: bool = False
    n_groups: int = 1
    groups_chosen: bool = False
    n_fitted: int | None = None

    @property
    def score(self) -> str:
        return _SCORES[self.method]


def _limit(rule: OutlierRule) -> str:
    t = f"{rule.threshold:g}"
    limits = {
        "mad": f"more than {t} robust SDs from the median",
        "z": f"more than {t} SDs from the mean",
        "iqr": f"more than {t} IQRs beyond the quartiles",
        "percentile": f"in the outer {t}% at either end",
    }
    return limits[rule.method] + " on a log scale" * rule.log


def _value(value: float) -> str:
    return words.number(value, 10)


def _fence(record: Record, end: str) -> str:
    return words.number(record[end], spread=(record["upper_fence"] - record["lower_fence"]) / 10)


def fences_conclusion(
    rule: OutlierRule, columns: Sequence[Record], records: Sequence[Record], values: Record
) -> str:
    count, first = values["n_outliers"], columns[0]
    lie = f"{words.agree(count or 1, 'lies', 'lie')} {_limit(rule)}"
    if len(columns) == 1:
        fences = f"outside {_fence(first, 'lower_fence')} to {_fence(first, 'upper_fence')}"
        some = f"{count:,}" if count else "none"
        sentence = f"Of {first['n']:,} values of {first['name']}, {some} {lie} ({fences})."
    elif count:
        hit = sum(bool(column["n_low"] + column["n_high"]) for column in columns)
        sentence = f"{words.counted(count, 'value')} in {hit:,} of {len(columns):,} columns {lie}."
    else:
        sentence = f"No value in the {len(columns):,} columns {lie}."
    if not records:
        return sentence
    top, lead = records[0], "It is" if count == 1 else "The farthest is"
    of = f" for {top['column']}" if len(columns) > 1 else ""
    return f"{sentence} {lead} {_value(top['value'])}{of}, in row {top['row']:,}."


def distances_conclusion(
    rule: OutlierRule, names: Sequence[str], records: Sequence[Record], values: Record
) -> str:
    count = values["n_outliers"]
    groups = f"the nearest of {rule.n_groups} fitted clusters"
    sentence = (
        f"Of {values['n']:,} rows, {f'{count:,}' if count else 'none'} "
        f"{words.agree(count or 1, 'lies', 'lie')} far from "
        f"{groups if rule.n_groups > 1 else 'the rest'} in {words.listing(names)}"
        f"{' taken together' * (len(names) > 1)}."
    )
    if not records:
        return sentence
    top, lead = records[0], "It is" if count == 1 else "The farthest is"
    odd = f"{top['column']} of {_value(top['value'])}"
    why = f"whose {odd} fits its other values least" if len(names) > 1 else f"with a {odd}"
    return f"{sentence} {lead} row {top['row']:,}, {why}."


def grids(
    rule: OutlierRule, records: Sequence[Record], columns: Sequence[Record], n: int
) -> list[Block]:
    blocks: list[Block] = []
    if len(columns) > 1:
        ends = ("lower_fence", "upper_fence")
        fields = {"name": "column", "n": "n", **{end: end.replace("_", " ") for end in ends}}
        grid = Grid.of(columns, fields | {"n_low": "below", "n_high": "above"})
        lines = tuple(
            (*line[:2], *(_fence(column, end) for end in ends), *line[4:])
            for line, column in zip(grid.rows, columns, strict=True)
        )
        blocks.append(Grid(grid.headers, lines, grid.align))
    if shown := records[:_MOST_SHOWN]:
        fields = {"row": "row", "column": "column" if columns else "oddest column"}
        fields |= {"value": "value", "score": rule.score}
        fields |= {"count": "cases"} if any(record["count"] > 1 for record in shown) else {}
        blocks.append(Grid.of(shown, fields, formats={"value": _value, "score": words.fixed}))
    if n > len(shown) > 0:
        blocks.append(Text(f"… and {n - len(shown):,} more, which the JSON lists.", "muted"))
    return blocks


def _method(rule: OutlierRule) -> str:
    cutoff = (
        f"Squared distances above {words.number(rule.threshold)} are flagged: chi-square with "
        f"{rule.df} df leaves {words.percent(rule.alpha, 6)} of normal data there."
    )
    size = f"{rule.n_groups}, chosen by {{}}" if rule.groups_chosen else str(rule.n_groups)
    fitted = "the mean and covariance, which outliers can pull enough to hide one another"
    if not rule.classical:
        fitted = "a robust centre and covariance (MCD on 75% of the rows, reweighted)"
    return {
        "mad": "The robust SD is 1.4826 times the median absolute deviation, which outliers "
        "cannot inflate.",
        "z": "The mean and SD include the outliers, which can therefore hide one another.",
        "iqr": "Tukey's fences, on type 7 quartiles.",
        "percentile": "Percentiles mark the ends of any column, however ordinary they are.",
        "mahalanobis": f"Mahalanobis distance from {fitted}. {cutoff}",
        "mixture": "Mahalanobis distance from the nearest component of a Gaussian mixture "
        f"({size.format('BIC')}). {cutoff}",
        "cluster": "Distance from the nearest centre of trimmed k-means (k = "
        f"{size.format('the Caliński–Harabasz index')}), with columns in robust SDs. Those over "
        f"{rule.threshold:g} times their cluster's median distance are flagged.",
    }[rule.method]


def notes(rule: OutlierRule, n_listed: int, n_flagged: int) -> list[str]:
    lines = [_method(rule) + " Values are taken as logarithms." * rule.log]
    if rule.n_fitted:
        lines.append(f"Fitted to a random sample of {rule.n_fitted:,} rows; all were then scored.")
    if n_listed < n_flagged:
        lines.append(
            f"The list has the farthest {n_listed:,} of {n_flagged:,}; --most raises that."
        )
    if n_flagged:
        lines.append("An outlier need not be an error: check the source before you remove one.")
    return lines


def cautions(
    rule: OutlierRule, record: Record, flat: bool, n_masked: int, positive: bool
) -> list[Finding]:
    """What makes the rule a poor fit for this column."""
    name, n, low, high = (record[field] for field in ("name", "n", "n_low", "n_high"))
    found = []
    if flat and low + high:
        instead = "its fences close on that value"
        if rule.method == "mad":
            instead = "its MAD is 0 and the mean absolute deviation stands in"
        message = f"Most values of {name} are equal, so {instead}. Ordinary ones may be flagged."
        found.append(Finding("no_spread", "caution", message, (name,)))
    elif rule.method != "percentile" and max(low, high) >= max(8, 0.02 * n, 4 * min(low, high)):
        message = (
            f"{words.percent(max(low, high) / n)} of {name} lies beyond its "
            f"{'upper' if high > low else 'lower'} fence. That may be a long tail or a second "
            f"group, and not errors.{' For a long tail, try --log.' * (positive and high > low)}"
        )
        found.append(Finding("many_outliers", "caution", message, (name,), low + high))
    if rule.method == "z" and (n - 1) / sqrt(n) <= rule.threshold:
        message = (
            f"Among {n} values of {name}, none can be more than {(n - 1) / sqrt(n):.2f} SDs from "
            "the mean, however wild it is. Use --method mad."
        )
        found.append(Finding("masking", "caution", message, (name,)))
    elif n_masked:
        verb = words.agree(n_masked, "passes", "pass")
        message = (
            f"{words.counted(n_masked, 'value')} of {name} {verb}"
            " although over 5 robust SDs from the median, as extreme values inflate the SD. "
            "Use --method mad."
        )
        found.append(Finding("masking", "caution", message, (name,), n_masked))
    return found


def joint_cautions(rule: OutlierRule, names: Sequence[str], count: int, n: int) -> list[Finding]:
    if rule.classical and (n - 1) ** 2 / n <= rule.threshold:
        message = (
            f"Among {n} rows, no classical squared distance can pass {(n - 1) ** 2 / n:.1f}, "
            "however wild the row is. Leave out --classical."
        )
        return [Finding("masking", "caution", message, tuple(names))]
    if count < max(8, n * max(0.03, 3 * (rule.alpha or 0))):
        return []
    groups = "--method mixture for groups, or " * (rule.method == "mahalanobis")
    message = (
        f"{words.percent(count / n)} of rows are flagged, which may mean that the data do not "
        f"have the shape that this method assumes. Try {groups}"
        f"{'fewer columns' if rule.log else '--log for skewed columns'}."
    )
    return [Finding("many_outliers", "caution", message, tuple(names), count)]


def left_out(names: Sequence[str]) -> Finding:
    k = len(names)
    message = (
        f"{words.listing(names)} {words.agree(k, 'is', 'are')} left out, as "
        f"{words.agree(k, 'it varies', 'they vary')} too little, or only "
        f"{words.agree(k, 'numbers', 'number')} the rows. Name a column to include it."
    )
    return Finding("columns_skipped", "note", message, tuple(names))


def no_logarithm(name: str, count: int) -> StatwrightError:
    return StatwrightError(
        f"--log needs values above 0, but {words.quoted(name)} has {count:,} at or below it. "
        "Name the other columns, or leave out --log."
    )


def no_spread(name: str, rows: str) -> StatwrightError:
    return StatwrightError(
        f"Cannot find outliers: {words.quoted(name)} has one value in all {rows}. Leave it out."
    )


def wrong_shape(method: str, p: int, most: int, used: RowsUsed) -> StatwrightError:
    if p > most:
        return StatwrightError(
            f"--method {method} takes up to {most} columns, not {p:,}. Name some."
        )
    return StatwrightError(
        f"--method {method} needs {2 * p + 4} complete rows for {words.counted(p, 'column')}, "
        f"and there {words.agree(used.n, 'is', 'are')} {used.n:,}. Name fewer columns, or use "
        "--method mad."
    )


def no_groups(k: int | None, share: float) -> StatwrightError:
    if k is None or k == 1:
        return StatwrightError("Cannot fit a group to so few rows. Use --method mad.")
    return StatwrightError(
        f"These rows do not form {k} groups that each have enough rows to fit, and "
        f"{words.percent(share)} of them all. Give fewer --clusters, or leave that out."
    )
