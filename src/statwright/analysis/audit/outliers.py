"""The result of ``outliers``, by fences in each column or by distances in several."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, compress

import numpy as np
import polars as pl

from statwright.analysis.audit import outliers_charts, outliers_text
from statwright.analysis.audit.distances import Cloud, chi_square_scores, distances_by, settled
from statwright.analysis.audit.outlier_rule import OutlierRule
from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.result import Result, Value
from statwright.core.rows import Record
from statwright.core.spelling import option
from statwright.methods.census import Census, cells_at, counts_the_rows
from statwright.numerics.arrays import Floats
from statwright.numerics.distributions import ChiSquare
from statwright.numerics.fences import FENCES, THRESHOLDS, Beyond, Fences, inside, mad_fences
from statwright.numerics.fold import Batch
from statwright.numerics.tally import Tally
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

_FEWEST_VALUES, _MOST_JOINT_COLUMNS = 3, 100


class OutliersResult(Result):
    """How many were flagged, and by what cutoff. One column alone also has its fences."""

    n_outliers: int
    n_outlying_rows: int
    threshold: float
    lower_fence: Value
    upper_fence: Value
    alpha: float
    n_clusters: int
    n_fitted: int


def find_outliers(
    table: Table, named: Sequence[str], rule: OutlierRule
) -> tuple[OutliersResult, tuple[str, ...]]:
    """The result, and the columns that it used."""
    table = table.as_numbers(*named, purpose="find outliers")
    names = tuple(dict.fromkeys(named)) or _measurements(table)
    scaled = table
    for name, tally in zip(names, table.tallies(names), strict=True):
        if tally.n < _FEWEST_VALUES:
            raise StatwrightError(
                f"Cannot find outliers in {words.quoted(name)}: it has "
                f"{words.counted(tally.n, 'value')}, and {_FEWEST_VALUES} are needed."
            )
        scaled = _logarithms(scaled, name, tally) if rule.log else scaled
    find = _by_fences if rule.method in THRESHOLDS else _by_distances
    result = find(table, scaled, names, rule)
    if not named and (skipped := [name for name in table.names("number") if name not in names]):
        result = replace(result, findings=(*result.findings, outliers_text.left_out(skipped)))
    return result, names


def _measurements(table: Table) -> tuple[str, ...]:
    """The number columns, less codes such as 0 and 1 and any that numbers the rows."""
    numbers = Census.of_each(table, table.names("number"))
    varied = [c for c in numbers if c.n_distinct > 2 and not counts_the_rows(table, c)]
    if not numbers:
        raise StatwrightError(f"Cannot find outliers: {table.name} has no number column.")
    return tuple(census.name for census in varied or numbers)


def _logarithms(table: Table, name: str, tally: Tally) -> Table:
    if count := tally.between(-np.inf, 0).n:
        raise StatwrightError(
            f"{option('log')} needs values above 0, but {words.quoted(name)} has {count:,} at or "
            f"below it. Name the other columns, or leave out {option('log')}."
        )
    return table.derive(table.column(name), name, lambda values: values.cast(pl.Float64).log())


def _records(table: Table, names: Sequence[str], flagged: Floats) -> list[Record]:
    """``flagged`` has a row number, a place among ``names``, a score and a count in each line."""
    rows, own = flagged[:, 0].astype(int).tolist(), [names[int(j)] for j in flagged[:, 1]]
    cells = cells_at(table, list(dict.fromkeys(own)), set(rows))
    return [
        {"row": row, "column": name, "value": float(cells[row][name]), "score": s, "count": int(n)}
        for row, name, (s, n) in zip(rows, own, flagged[:, 2:].tolist(), strict=True)
    ]


def _by_fences(
    table: Table, scaled: Table, names: tuple[str, ...], rule: OutlierRule
) -> OutliersResult:
    """``scaled`` has the columns on the scale on which they are judged."""
    rule = replace(rule, threshold=rule.threshold or THRESHOLDS[rule.method])
    scaled.tallies(names)
    parts = table.each(lambda name: _fenced(scaled, name, rule), names, "Finding outliers")
    columns, fences, cautions = zip(*parts, strict=True)
    inner = {name: inside(own) for name, own in zip(names, fences, strict=True)}
    unscored = compress(names, (np.isnan(own.score(np.array([own.low]))) for own in fences))
    beyond = scaled.fold(Beyond(inner, list(unscored), rule.most))

    def lines(j: int) -> Floats:
        rows, values, counts = np.hstack(beyond.farthest[2 * j : 2 * j + 2])
        return np.column_stack([rows, np.full(len(rows), j), fences[j].score(values), counts])

    flagged = np.vstack(table.each(lines, range(len(names)), "Finding outliers"))
    extremity = np.nan_to_num(abs(flagged[:, 2] - 50 * (rule.method == "percentile")))
    order = np.lexsort((flagged[:, 0], -extremity))[: rule.most]
    records = _records(table, names, flagged[order])
    used = RowsUsed.of(table, names) if len(names) == 1 else None
    values = {
        "n_outliers": sum(column["n_low"] + column["n_high"] for column in columns),
        "n_outlying_rows": beyond.n_cases,
        "threshold": rule.threshold,
        **(used.values if used else {"n": table.n, "n_dropped": 0}),
    }
    if used:
        values |= {end: columns[0][end] for end in ("lower_fence", "upper_fence")}
    chart = outliers_charts.fenced(table, columns, log=rule.log)
    return OutliersResult(
        method=f"outliers_{rule.method}",
        title=f"Outliers in {table.name}",
        conclusion=outliers_text.fences_conclusion(rule, columns, records, values),
        values=values,
        tables={"outliers": records, "columns": columns},
        findings=[*(used.findings if used else ()), *chain(*cautions)],
        body=[*outliers_text.grids(rule, records, columns, beyond.n_cells), chart],
        notes=outliers_text.notes(rule, len(records), beyond.n_cells),
    )


def _fenced(table: Table, name: str, rule: OutlierRule) -> tuple[Record, Fences, list[Finding]]:
    """A column's record, its fences and its cautions."""
    tally = table.tally(name)
    fences = FENCES[rule.method](tally, rule.threshold)
    low, high = inside(fences)
    n_low, n_up_to = map(int, tally.count_below([low, np.nextafter(high, np.inf)]))
    with np.errstate(over="ignore"):
        lower, upper = (np.exp if rule.log else np.asarray)([fences.low, fences.high]).tolist()
    record = {
        "name": name,
        "n": tally.n,
        "n_missing": table.n - tally.n,
        "lower_fence": lower,
        "upper_fence": upper,
        "n_low": n_low,
        "n_high": tally.n - n_up_to,
    }
    n_masked = _masked(tally, low, high) if rule.method == "z" else 0
    cautions = outliers_text.cautions(rule, record, fences.flat, n_masked, tally.low > 0)
    return record, fences, list(cautions)


def _masked(tally: Tally, low: float, high: float) -> int:
    """How many cases between these limits are over 5 robust SDs from the median."""
    robust, passed = mad_fences(tally, 5), tally.between(low, high)
    return 0 if robust.flat else passed.n - passed.between(robust.low, robust.high).n


def _amounts(batch: Batch, names: Sequence[str]) -> Floats:
    for name in names:
        if batch[name].min() < 0 or not 1e-100 < batch[name].max() < 1e100:
            fault = "negative values" if batch[name].min() < 0 else "extreme units"
            raise StatwrightError(
                f"The chi-square score divides by each column's mean, so it needs counts or "
                f"amounts, and {words.quoted(name)} has {fault}. Use "
                f"{option('method', 'mahalanobis')}."
            )
    return np.column_stack([batch[name] for name in names])


def _by_distances(
    table: Table, scaled: Table, names: tuple[str, ...], rule: OutlierRule
) -> OutliersResult:
    used, p, method = RowsUsed.of(table, names), len(names), option("method", rule.method)
    if p > _MOST_JOINT_COLUMNS:
        raise StatwrightError(
            f"{method} takes up to {_MOST_JOINT_COLUMNS} columns, not {p:,}. Name some."
        )
    if used.n < (fewest := _FEWEST_VALUES if rule.method == "chi2" else 2 * p + 4):
        raise StatwrightError(
            f"{method} needs {fewest} complete rows for {words.counted(p, 'column')}, and there "
            f"{words.agree(used.n, 'is', 'are')} {used.n:,}. Name fewer columns, or use "
            f"{option('method', 'mad')}."
        )
    batch = scaled.collect(names).complete(*names)
    if same := [name for name in names if batch[name].min() == batch[name].max()]:
        raise StatwrightError(
            f"Cannot find outliers: {words.quoted(same[0])} has one value in all the complete "
            "rows. Leave it out."
        )
    weights, rng = batch.counts, np.random.default_rng(rule.seed)
    cloud = Cloud.of([batch[name] for name in names], weights, rng)
    if rule.method == "chi2":
        found, rule = chi_square_scores(rule, cloud, _amounts(batch, names))
    else:
        found = distances_by(rule, cloud, rng)
        rule = settled(rule, cloud, len(found.centres))
    chosen = np.flatnonzero(found.scores > rule.threshold)
    chosen = chosen[np.argsort(-found.scores[chosen], kind="stable")]
    listed = chosen[: rule.most]
    oddest = found.oddest_columns(cloud, listed)
    lines = batch.row_numbers[listed], oddest, found.scores[listed], weights[listed]
    records = _records(table, names, np.column_stack(lines))
    if rule.alpha is not None:
        chances = ChiSquare(rule.df).sf(found.scores[listed] / rule.stretch).tolist()
        records = [record | {"p_value": p} for record, p in zip(records, chances, strict=True)]
    n_outliers = int(weights[chosen].sum())
    values = {
        "n_outliers": n_outliers,
        "n_outlying_rows": n_outliers,
        "threshold": rule.threshold,
        **({"alpha": rule.alpha, "df": rule.df} if rule.alpha else {}),
        **({} if rule.method in ("mahalanobis", "chi2") else {"n_clusters": rule.n_groups}),
        "n_fitted": rule.n_fitted or used.n,
        **used.values,
    }
    charts = [outliers_charts.scores(Tally.of(found.scores, batch.weights), rule)]
    if p > 1:
        pair = cloud.telling_pair(oddest)
        charts.insert(0, outliers_charts.scatter(table, names, pair, chosen, log=rule.log))
    return OutliersResult(
        method=f"outliers_{rule.method}",
        title=f"Outliers in {table.name}",
        conclusion=outliers_text.distances_conclusion(rule, names, records, values),
        values=values,
        tables={"outliers": records},
        findings=[*used.findings, *outliers_text.joint_cautions(rule, names, n_outliers, used.n)],
        body=[*outliers_text.grids(rule, records, [], len(chosen)), *charts],
        notes=outliers_text.notes(rule, len(records), len(chosen)),
    )
