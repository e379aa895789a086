"""Components or factors as a Result."""

from collections.abc import Iterator

import numpy as np

from statwright.core import cells, words
from statwright.core.blocks import Block, Grid
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.findings import Finding, Measured
from statwright.core.result import Result, Value
from statwright.core.rows import Row
from statwright.engine.parts import Parts
from statwright.methods.multivariate.reduction import Reduction
from statwright.numerics.arrays import Flags, Floats, Ints
from statwright.numerics.factors import LEAST_UNIQUENESS
from statwright.numerics.thinning import evenly_spread

_SHOWN, _MOST_ARROWS, _MOST_DOTS, _MOST_SCREE = 8, 12, 1_000, 30
_LOW_KMO = 0.5


class ReduceResult(Result):
    """How many were kept, and their share of the variance. Factors also have a test of fit."""

    n_components: int
    n_above_noise: int
    variance_share: Value
    rotation: str
    kmo: Value
    bartlett_statistic: Value
    bartlett_df: Value
    bartlett_p_value: Value


def reduction_result(found: Reduction, scores: Parts[tuple[Floats, Flags, Ints]]) -> ReduceResult:
    measures, k, share = found.measures, len(found.labels), found.shares.sum().round(13)
    values = {**measures.used.values, "n_components": k, "n_above_noise": found.n_clear}
    summary = values | {"variance_share": share, "rotation": found.rotation} | found.sufficiency
    summary |= found.adequacy[0]
    tables = _tables(found)
    kind = words.counted(k, "factor" if found.fit else "component")
    sizes = abs(found.standard_loadings[:, 0])
    leading = [j for j in np.argsort(-sizes, kind="stable")[:3] if sizes[j] >= sizes.max() / 2]
    loads = (f"{measures.names[j]} ({words.fixed(found.standard_loadings[j, 0])})" for j in leading)
    return ReduceResult(
        method="factor" if found.fit else "pca",
        title="Factor analysis" if found.fit else "Principal components",
        conclusion=f"{kind} {words.agree(k, 'accounts', 'account')} for {words.percent(share)} of "
        f"the variance of {words.counted(len(measures.names), 'column')}. {found.labels[0]} loads "
        f"most on {words.listing(loads)}.",
        values=summary,
        tables=tables,
        findings=[*_findings(found, summary), *measures.findings()],
        notes=list(_notes(found, summary)),
        body=[*_grids(found, tables), _scree(found), *_biplot(found, scores)],
    )


def _tables(found: Reduction) -> dict[str, list[Row]]:
    """Unrotated components are all listed, kept or not."""
    labels, names, variances = found.labels, found.measures.names, found.variances
    if found.fit is None and found.rotation == "none":
        variances = found.eigenvalues[found.eigenvalues > 0]
    weights, shares = found.weights, variances / found.eigenvalues.sum()
    unique = found.fit.uniquenesses if found.fit else np.maximum(1 - found.communalities, 0)
    return {
        "components": [
            {
                "component": f"{found.stem}{at + 1}",
                "variance": variances[at],
                "variance_share": shares[at],
                "cumulative_share": cumulative,
                "kept": at < len(labels),
            }
            for at, cumulative in enumerate(np.cumsum(shares).round(13))
        ],
        "columns": [
            {"name": name, "communality": 1 - part, "uniqueness": part, "kmo": kmo}
            for name, part, kmo in zip(names, unique, found.adequacy[1], strict=True)
        ],
        "loadings": [
            {"name": names[j], "component": labels[at], "loading": value, "weight": weights[j, at]}
            for (j, at), value in np.ndenumerate(found.standard_loadings)
        ],
        "correlations": [
            {"first": labels[i], "second": labels[j], "estimate": found.relations[i, j]}
            for i, j in zip(*np.triu_indices(len(labels), 1), strict=True)
            if found.rotation in ("promax", "oblimin")
        ],
    }


def _grids(found: Reduction, tables: dict[str, list[Row]]) -> Iterator[Block]:
    headers = {"component": "", "variance": "variance", "variance_share": "share"}
    yield from Grid.of(tables["components"], headers | {"cumulative_share": "so far"}).capped(12)
    rows = tuple(
        (column["name"], *map(cells.fixed, [*loadings[:_SHOWN], column["uniqueness"]]))
        for column, loadings in zip(tables["columns"], found.standard_loadings, strict=True)
    )
    labels = found.labels[:_SHOWN]
    yield from Grid(("", *labels, "uniqueness"), rows, title="Loadings").capped()
    if pairs := tables["correlations"]:
        fields = {"first": "", "second": "with", "estimate": "r"}
        yield from Grid.of(pairs, fields, formats={"estimate": cells.fixed}).capped(15)


def _findings(found: Reduction, values: Row) -> Iterator[Finding]:
    n, names = found.measures.used.n, found.measures.names
    if not found.n_clear:
        message = (
            "No component is stronger than unrelated columns would give by chance, so these "
            "loadings may mean nothing."
        )
        yield Finding("no_structure", "caution", message)
    if n < 5 * len(names):
        message = f"With {n:,} rows for {len(names):,} columns, the loadings are unstable."
        yield Finding("small_sample", "caution", message, evidence=Measured(n, 5 * len(names)))
    if found.fit is None:
        return
    if apart := tuple(np.array(names)[found.adequacy[1] < _LOW_KMO].tolist()):
        message = (
            f"KMO is under {_LOW_KMO} for {words.listing(apart)}: common factors account for "
            "little of the correlations there."
        )
        yield Finding("little_in_common", "note", message, apart)
    if stuck := tuple(np.array(names)[found.fit.uniquenesses <= LEAST_UNIQUENESS].tolist()):
        message = (
            f"The uniqueness of {words.listing(stuck)} fell to its limit (a Heywood case), so a "
            "factor is little more than that column. Try another number of factors."
        )
        yield Finding("heywood", "caution", message, stuck)
    if values["p_value"] < 0.05:
        message = (
            f"The factors leave correlation unexplained ({words.p_clause(values['p_value'])}). "
            "More may be needed, though many rows make even a slight misfit clear."
        )
        test = Measured(values["statistic"], p_value=values["p_value"])
        yield Finding("poor_fit", "note", message, evidence=test)


def _notes(found: Reduction, values: Row) -> Iterator[str]:
    method = "Maximum-likelihood factors" if found.fit else "Principal components"
    turned = found.rotation != "none" and len(found.labels) > 1
    yield f"{method}, {f'rotated by {found.rotation}' if turned else 'unrotated'}."
    if found.fit and np.isfinite(values["p_value"]):
        test = f"χ²({values['df']}) = {words.fixed(values['statistic'])}"
        yield f"Test that this many suffice: {test}, {words.p_clause(values['p_value'])}."
    if np.isfinite(values["kmo"]):
        test = f"χ²({values['bartlett_df']}) = {words.fixed(values['bartlett_statistic'])}"
        yield (
            f"KMO is {words.fixed(values['kmo'])}. Bartlett's test of no correlations: {test}, "
            f"{words.p_clause(values['bartlett_p_value'])}."
        )
    yield f"Parallel analysis puts {words.counted(found.n_clear, 'component')} above noise."
    yield found.measures.scale_note


def _scree(found: Reduction) -> Chart:
    values = found.eigenvalues[:_MOST_SCREE]
    x = range(1, len(values) + 1)
    layers, caption = [Layer("line", x, values), Layer("point", x, values)], ""
    if found.measures.scaled:
        layers.append(Layer("line", x, found.noise[:_MOST_SCREE], tone="muted", dashed=True))
        caption = " Unrelated columns would seldom rise above the dashed line."
    axes = Axis("principal component", "whole"), Axis("variance (eigenvalue)", zero=True)
    return Chart("Scree", *axes, tuple(layers), caption=f"The variance of each component.{caption}")


def _biplot(found: Reduction, scores: Parts[tuple[Floats, Flags, Ints]]) -> Iterator[Chart]:
    if len(found.labels) < 2:
        return
    share = _MOST_DOTS / min(found.measures.used.n, found.measures.table.n_rows)
    drawn = scores.map(lambda part: part[0][evenly_spread(part[2], share), :2])
    dots, loadings = np.vstack(drawn.gather()), found.loadings[:, :2]
    if not len(dots):
        return
    longest = np.argsort(-np.linalg.norm(loadings, axis=1), kind="stable")[:_MOST_ARROWS]
    tips = loadings[longest] * 0.8 * abs(dots).max() / abs(loadings).max()
    names, origin = [found.measures.names[j] for j in longest], np.zeros(len(tips))
    x, y = (Axis(f"{found.labels[at]} ({words.percent(found.shares[at])})") for at in (0, 1))
    layers = (
        Layer("point", dots[:, 0], dots[:, 1], opacity=0.35),
        Layer("rule", origin, origin, tips[:, 0], tips[:, 1], tone="accent"),
        Layer("text", 1.08 * tips[:, 0], _apart(1.08 * tips, dots), text=names, tone="ink"),
    )
    caption = "Dots are rows, and lines are loadings: columns that point one way go together."
    caption += f" Drawn from a sample of {len(dots):,} rows." * (share < 1)
    yield Chart("Biplot", x, y, layers, caption=caption)


def _apart(places: Floats, dots: Floats) -> Floats:
    """Heights for the labels, each raised clear of those below it."""
    (x, y), (width, height) = places.T.copy(), np.ptp(np.vstack([places, dots]), axis=0)
    order = np.argsort(y)
    for rank, at in enumerate(order):
        near = order[:rank][abs(x[order[:rank]] - x[at]) < width / 5]
        y[at] = np.max(y[near] + height / 22, initial=y[at])
    return y
