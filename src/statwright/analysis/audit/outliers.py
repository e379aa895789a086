"""The result of ``outliers``, by fences in each column or by distances in several."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import polars as pl

from statwright.analysis.audit import distances, outliers_charts, outliers_text
from statwright.analysis.audit.distances import Cloud, Distances
from statwright.analysis.audit.outliers_text import OutlierRule
from statwright.core.findings import Finding
from statwright.core.result import Result
from statwright.methods.census import cells_at
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.distributions import ChiSquare
from statwright.numerics.fences import FENCES, THRESHOLDS, Beyond, Fences, inside, mad_fences
from statwright.numerics.tally import Tally
from statwright.table.table import Table
from statwright.table.usage import RowsUsed

Method = Literal["mad", "z", "iqr", "percentile", "mahalanobis", "mixture", "cluster"]
ALPHA = 0.001
MOST_JOINT_COLUMNS = 100
Record = dict[str, Any]


@dataclass(frozen=True)
class OutlierRequest:
    """``statwright.outliers`` documents each of these."""

    method: Method
    threshold: float | None
    alpha: float | None
    classical: bool
    clusters: int | None
    log: bool
    most: int
    seed: int


def on_scale(table: Table, names: Sequence[str], *, log: bool) -> Table:
    """The table with these columns as their logarithms, on request."""
    for name in names if log else ():
        tally = table.tally(name)
        if n_low := tally.between(-np.inf, 0).n:
            raise outliers_text.no_logarithm(name, n_low)
        table = table.derive(table.column(name), name, lambda v: v.cast(pl.Float64).log())
    return table


def _records(table: Table, names: Sequence[str], flagged: Floats) -> list[Record]:
    """``flagged`` has a row number, a place among ``names``, a score and a count in each line."""
    rows, own = flagged[:, 0].astype(int).tolist(), [names[int(j)] for j in flagged[:, 1]]
    cells = cells_at(table, list(dict.fromkeys(own)), set(rows))
    return [
        {
            "row": row,
            "column": name,
            "value": float(cells[row][name]),
            "score": score,
            "count": int(count),
        }
        for row, name, (score, count) in zip(rows, own, flagged[:, 2:].tolist(), strict=True)
    ]


def by_fences(table: Table, names: Sequence[str], request: OutlierRequest) -> Result:
    threshold = THRESHOLDS[request.method] if request.threshold is None else request.threshold
    rule = OutlierRule(request.method, threshold, request.log)
    scaled = on_scale(table, names, log=request.log)
    scaled.tallies(names)
    parts = table.each(lambda name: _fenced(scaled, name, rule), names, "Finding outliers")
    columns = [record for record, _, _ in parts]
    fences = {name: own for name, (_, own, _) in zip(names, parts, strict=True)}
    unscored = [name for name, own in fences.items() if np.isnan(own.score(np.array([own.low])))]
    beyond = scaled.fold(Beyond({n: inside(f) for n, f in fences.items()}, unscored, request.most))

    def lines(j: int) -> Floats:
        rows, values, counts = np.hstack(beyond.farthest[2 * j : 2 * j + 2])
        scores = fences[names[j]].score(values)
        return np.column_stack([rows, np.full(len(rows), j), scores, counts])

    flagged = np.vstack(table.each(lines, range(len(names)), "Finding outliers"))
    extremity = np.nan_to_num(abs(flagged[:, 2] - 50 * (rule.method == "percentile")))
    order = np.lexsort((flagged[:, 0], -extremity))[: request.most]
    records = _records(table, names, flagged[order])
    used = RowsUsed.of(table, names) if len(names) == 1 else None
    values = {
        "n_outliers": sum(column["n_low"] + column["n_high"] for column in columns),
        "n_outlying_rows": beyond.n_cases,
        "threshold": threshold,
        **(used.values if used else {"n": table.n, "n_dropped": 0}),
    }
    if used:
        values |= {end: columns[0][end] for end in ("lower_fence", "upper_fence")}
    chart = outliers_charts.fenced(table, columns, log=request.log)
    return Result(
        method=f"outliers_{rule.method}",
        title=f"Outliers in {table.name}",
        conclusion=outliers_text.fences_conclusion(rule, columns, records, values),
        values=values,
        tables={"outliers": records, "columns": columns},
        findings=[*(used.findings if used else ()), *(f for *_, found in parts for f in found)],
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
    positive = not rule.log and tally.low > 0
    cautions = outliers_text.cautions(rule, record, fences.flat, n_masked, positive)
    return record, fences, cautions


def _masked(tally: Tally, low: float, high: float) -> int:
    """How many cases between these limits are over 5 robust SDs from the median."""
    robust, passed = mad_fences(tally, 5), tally.between(low, high)
    return 0 if robust.flat else passed.n - passed.between(robust.low, robust.high).n


def by_distances(table: Table, names: Sequence[str], request: OutlierRequest) -> Result:
    used = RowsUsed.of(table, names)
    batch = on_scale(table, names, log=request.log).collect(names).complete(*names)
    if len(names) > MOST_JOINT_COLUMNS or used.n < 2 * len(names) + 4:
        raise outliers_text.wrong_shape(request.method, len(names), MOST_JOINT_COLUMNS, used)
    if same := [name for name in names if batch[name].min() == batch[name].max()]:
        raise outliers_text.no_spread(same[0], "the complete rows")
    weights = np.ones(len(batch)) if batch.weights is None else batch.weights
    rng = np.random.default_rng(request.seed)
    cloud = Cloud.of([batch[name] for name in names], weights, rng)
    found = _distances(cloud, request, rng)
    rule = _distance_rule(cloud, request, len(found.centres))
    chosen = np.flatnonzero(found.scores > rule.threshold)
    chosen = chosen[np.argsort(-found.scores[chosen], kind="stable")]
    listed = chosen[: request.most]
    oddest = found.oddest_columns(cloud, listed)
    flagged = np.column_stack(
        [batch.row_numbers[listed], oddest, found.scores[listed], weights[listed]]
    )
    records = _records(table, names, flagged)
    if rule.alpha is not None:
        chances = ChiSquare(cloud.rank).sf(found.scores[listed]).tolist()
        records = [record | {"p_value": p} for record, p in zip(records, chances, strict=True)]
    n_outliers = int(weights[chosen].sum())
    values = {
        "n_outliers": n_outliers,
        "n_outlying_rows": n_outliers,
        "threshold": rule.threshold,
        **({"alpha": rule.alpha, "df": cloud.rank} if rule.alpha else {}),
        **({} if request.method == "mahalanobis" else {"n_clusters": rule.n_groups}),
        "n_fitted": rule.n_fitted or used.n,
        **used.values,
    }
    charts = [outliers_charts.scores(Tally.of(found.scores, batch.weights), rule)]
    if len(names) > 1:
        pair = _telling_pair(cloud, oddest)
        charts.insert(0, outliers_charts.scatter(table, names, pair, chosen, log=request.log))
    return Result(
        method=f"outliers_{rule.method}",
        title=f"Outliers in {table.name}",
        conclusion=outliers_text.distances_conclusion(rule, names, records, values),
        values=values,
        tables={"outliers": records},
        findings=[*used.findings, *outliers_text.joint_cautions(rule, names, n_outliers, used.n)],
        body=[*outliers_text.grids(rule, records, [], len(chosen)), *charts],
        notes=outliers_text.notes(rule, len(records), len(chosen)),
    )


def _distances(cloud: Cloud, request: OutlierRequest, rng: np.random.Generator) -> Distances:
    if request.classical:
        return distances.classical_distances(cloud)
    if request.method == "mahalanobis":
        return distances.robust_distances(cloud, rng)
    fit = (
        distances.mixture_distances if request.method == "mixture" else distances.cluster_distances
    )
    if (found := fit(cloud, request.clusters, rng)) is None:
        raise outliers_text.no_groups(request.clusters, distances.LEAST_SHARE)
    return found


def _distance_rule(cloud: Cloud, request: OutlierRequest, n_groups: int) -> OutlierRule:
    alpha = None if request.method == "cluster" else request.alpha or ALPHA
    if alpha is None:
        threshold = request.threshold or distances.cluster_threshold(cloud.rank)
    else:
        threshold = ChiSquare(cloud.rank).upper_quantile(alpha)
    sampled = not request.classical and cloud.counts.sum() < cloud.weights.sum()
    return OutlierRule(
        request.method,
        threshold,
        request.log,
        alpha=alpha,
        df=cloud.rank,
        classical=request.classical,
        n_groups=n_groups,
        groups_chosen=request.clusters is None,
        n_fitted=int(cloud.counts.sum()) if sampled else None,
    )


def _telling_pair(cloud: Cloud, oddest: Ints) -> tuple[int, int]:
    """The column that is oddest most often, and the one that follows it most closely."""
    first = int(np.argmax(np.bincount(oddest, minlength=1)))
    clipped = np.clip(cloud.points, -3, 3)
    closeness = abs(clipped.T @ clipped[:, first]) / (np.linalg.norm(clipped, axis=0) + 1e-300)
    closeness[first] = -1
    return int(np.argmax(closeness)), first
