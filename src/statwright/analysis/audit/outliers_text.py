"""How the outliers, the rule that found them and its weaknesses read."""

from collections.abc import Iterator, Sequence

from statwright.analysis.audit.outlier_rule import OutlierRule
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid, Text
from statwright.core.findings import Finding, Measured
from statwright.core.rows import Row
from statwright.core.spelling import option

_MOST_SHOWN = 20
SCORES = {
    "mad": "modified z",
    "z": "z",
    "iqr": "IQRs out",
    "percentile": "percentile",
    "mahalanobis": "squared distance",
    "mixture": "squared distance",
    "cluster": "relative distance",
    "chi2": "chi-square score",
}


def _limit(rule: OutlierRule) -> str:
    t, s = f"{rule.threshold:g}", "s" * (rule.threshold != 1)
    limits = {
        "mad": f"more than {t} robust SD{s} from the median",
        "z": f"more than {t} SD{s} from the mean",
        "iqr": f"more than {t} IQR{s} beyond the quartiles",
        "percentile": f"in the outer {t}% at either end",
    }
    return limits[rule.method] + " on a log scale" * rule.log


def _value(value: float) -> cells.Number:
    return cells.number(value, 10)


def _fence(record: Row, end: str) -> cells.Number:
    return cells.number(record[end], spread=(record["upper_fence"] - record["lower_fence"]) / 10)


def fences_conclusion(
    rule: OutlierRule, columns: Sequence[Row], records: Sequence[Row], values: Row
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
    rule: OutlierRule, names: Sequence[str], records: Sequence[Row], values: Row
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
    role = "adds most to its score" if rule.method == "chi2" else "fits its other values least"
    why = f"whose {odd} {role}" if len(names) > 1 else f"with a {odd}"
    return f"{sentence} {lead} row {top['row']:,}, {why}."


def grids(rule: OutlierRule, records: Sequence[Row], columns: Sequence[Row], n: int) -> list[Block]:
    blocks: list[Block] = []
    if len(columns) > 1:
        ends = ("lower_fence", "upper_fence")
        fields = {"name": "column", "n": "n", **{end: end.replace("_", " ") for end in ends}}
        lines = [{**column, **{end: _fence(column, end) for end in ends}} for column in columns]
        blocks.append(Grid.of(lines, fields | {"n_low": "below", "n_high": "above"}))
    if shown := records[:_MOST_SHOWN]:
        fields = {"row": "row", "column": "column" if columns else "oddest column"}
        fields |= {"value": "value", "score": SCORES[rule.method]}
        fields |= {"count": "cases"} if any(record["count"] > 1 for record in shown) else {}
        blocks.append(Grid.of(shown, fields, formats={"value": _value, "score": cells.fixed}))
    if n > len(shown) > 0:
        blocks.append(Text(f"… and {n - len(shown):,} more, which the JSON lists.", "muted"))
    return blocks


def _method(rule: OutlierRule) -> str:
    cutoff = (
        f"Squared distances above {words.number(rule.threshold)} are flagged: chi-square with "
        f"{rule.df} df leaves {words.percent(rule.alpha, 6)} of normal data there."
    )
    beyond = (
        f": {words.number(rule.stretch)} times a chi-square with {words.number(rule.df, 3)} df has "
        f"the score's mean and variance, and leaves {words.percent(rule.alpha, 6)} there"
    )
    size = f"{rule.n_groups}, chosen by {{}}" if not rule.clusters else str(rule.n_groups)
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
        "chi2": "A row's score is the sum of (value − mean)² / mean, so a column's unit sets its "
        f"weight. Scores above {words.number(rule.threshold)} are flagged"
        f"{beyond * bool(rule.alpha)}.",
    }[rule.method]


def notes(rule: OutlierRule, n_listed: int, n_flagged: int) -> list[str]:
    lines = [_method(rule) + " Values are taken as logarithms." * rule.log]
    if rule.n_fitted:
        lines.append(f"Fitted to a random sample of {rule.n_fitted:,} rows; all were then scored.")
    if n_listed < n_flagged:
        listed = f"the farthest {n_listed:,} of {n_flagged:,}"
        lines.append(f"The list has {listed}; {option('most')} raises that.")
    if n_flagged:
        lines.append("An outlier need not be an error: check the source before you remove one.")
    return lines


def cautions(
    rule: OutlierRule, record: Row, flat: bool, n_masked: int, positive: bool
) -> Iterator[Finding]:
    """What makes the rule a poor fit for this column."""
    name, n, low, high = (record[field] for field in ("name", "n", "n_low", "n_high"))
    if flat and low + high:
        instead = "its fences close on that value"
        if rule.method == "mad":
            instead = "its MAD is 0 and the mean absolute deviation stands in"
        message = f"Most values of {name} are equal, so {instead}. Ordinary ones may be flagged."
        yield Finding("no_spread", "caution", message, (name,))
    elif rule.method != "percentile" and max(low, high) >= max(8, 0.02 * n, 4 * min(low, high)):
        share = Measured(max(low, high) / n)
        could_log = positive and high > low and not rule.log
        advice = f" For a long tail, try {option('log', True)}." if could_log else ""
        message = (
            f"{words.percent(share.value)} of {name} lies beyond its "
            f"{'upper' if high > low else 'lower'} fence. That may be a long tail or a second "
            f"group, and not errors.{advice}"
        )
        yield Finding("many_outliers", "caution", message, (name,), low + high, evidence=share)
    if (ceiling := rule.ceiling(n)) <= rule.threshold:
        message = (
            f"Among {n} values of {name}, none can be more than {ceiling:.2f} SDs from the mean, "
            f"however wild it is. Use {option('method', 'mad')}."
        )
        found = Measured(ceiling, rule.threshold)
        yield Finding("masking", "caution", message, (name,), evidence=found)
    elif n_masked:
        message = (
            f"{words.counted(n_masked, 'value')} of {name} "
            f"{words.agree(n_masked, 'passes', 'pass')} although over 5 robust SDs from the "
            f"median, as extreme values inflate the SD. Use {option('method', 'mad')}."
        )
        yield Finding("masking", "caution", message, (name,), n_masked)


def joint_cautions(
    rule: OutlierRule, names: tuple[str, ...], count: int, n: int
) -> Iterator[Finding]:
    if (ceiling := rule.ceiling(n)) <= rule.threshold:
        message = (
            f"Among {n} rows, no classical squared distance can pass {ceiling:.1f}, however wild "
            f"the row is. Leave out {option('classical')}."
        )
        if rule.method == "chi2":
            message = (
                f"Among {n} rows of this spread, no score can pass {words.number(ceiling, 3)}, "
                f"since a wild row widens the spread too. Give a lower {option('threshold')}."
            )
        found = Measured(ceiling, rule.threshold)
        yield Finding("masking", "caution", message, names, evidence=found)
    elif count >= max(8, n * max(0.03, 3 * (rule.alpha or 0))):
        ways = "fewer columns" if rule.log else f"{option('log', True)} for skewed columns"
        if rule.method == "chi2":
            ways = option("method", "mahalanobis")
        if rule.method == "mahalanobis":
            ways = f"{option('method', 'mixture')} for groups, or {ways}"
        share = Measured(count / n)
        message = (
            f"{words.percent(share.value)} of rows are flagged, which may mean that the data do "
            f"not have the shape that this method assumes. Try {ways}."
        )
        yield Finding("many_outliers", "caution", message, names, count, evidence=share)


def left_out(names: Sequence[str]) -> Finding:
    several = "are left out, as they vary too little, or only number"
    why = several if names[1:] else "is left out, as it varies too little, or only numbers"
    message = f"{words.listing(names)} {why} the rows. Name a column to include it."
    return Finding("columns_skipped", "note", message, tuple(names))
