"""Clusters as a Result, with a profile of each."""

from collections.abc import Iterator, Sequence

import numpy as np

from statwright.analysis.multivariate.clustering import MOST_COMPARED, Clustering, commonest_labels
from statwright.charting.common import MOST_COLOURS
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid, Text
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.findings import Finding, Measured
from statwright.core.result import Result, Value
from statwright.core.rows import Row
from statwright.numerics.arrays import Floats
from statwright.numerics.ellipsoid import Ellipsoid
from statwright.numerics.factors import principal_axes

_TITLES = {"kmeans": "K-means", "hierarchical": "Hierarchical clustering", "mixture": "A mixture"}
_NOTABLE, _ACROSS, _MOST_DOTS, _LEAVES = 0.5, 8, 1_500, 30


class ClusterResult(Result):
    """The number of clusters, and how well they divide the rows, beside evenly spread ones."""

    k: int
    explained_share: Value
    silhouette: Value
    silhouette_baseline: Value
    bic: Value
    n_sampled: int


def clustering_result(found: Clustering) -> ClusterResult:
    measures, sizes, z = found.measures, found.sizes, found.z
    tables: dict[str, list[Row]] = {
        "clusters": [
            {"cluster": at + 1, "n": int(n), "share": n / sizes.sum(), "silhouette": width}
            | {"description": _description(measures.names, z[at])}
            for at, (n, width) in enumerate(zip(sizes, found.widths, strict=True))
        ],
        "profile": [
            {"cluster": at + 1, "name": measures.names[j]}
            | {"mean": measures.means[j] + value * measures.sds[j], "z": value}
            for (at, j), value in np.ndenumerate(z)
        ],
        "labels": list(commonest_labels(found)),
        "choices": [dict(zip(("k", "silhouette", "bic"), row, strict=True)) for row in found.tried],
    }
    values = {
        "k": len(sizes),
        "explained_share": found.explained_share,
        "silhouette": found.silhouette,
        "silhouette_baseline": found.reference,
        "bic": found.bic,
        "n_sampled": found.n_fitted,
    }
    return ClusterResult(
        method=found.method,
        title=f"Clusters in {measures.table.name}",
        conclusion=_conclusion(found),
        values=measures.used.values | values,
        tables=tables,
        findings=[*_findings(found), *measures.findings()],
        notes=list(_notes(found)),
        body=[*_grids(found, tables), *_charts(found, z)],
    )


def _description(names: Sequence[str], z: Floats) -> str:
    farthest = [j for j in np.argsort(-abs(z).round(9), kind="stable")[:3] if abs(z[j]) >= _NOTABLE]
    return ", ".join(f"{'high' if z[j] > 0 else 'low'} {names[j]}" for j in farthest) or "typical"


def _conclusion(found: Clustering) -> str:
    sizes, clear = found.sizes, found.silhouette > found.limit
    if len(sizes) == 1:
        return "One normal cloud fits these rows better than several do, by BIC."
    counts = words.listing(f"{size:,.0f}" for size in sizes)
    return (
        f"{_TITLES[found.method]} divides the rows into {len(sizes)} clusters of {counts}, which "
        f"account for {words.percent(found.explained_share)} of the variance"
        f"{'' if clear else ' but are not clearly apart'} (silhouette "
        f"{words.fixed(found.silhouette)}, against {words.fixed(found.reference)} for evenly "
        "spread rows)."
    )


def _findings(found: Clustering) -> Iterator[Finding]:
    n, sizes = found.measures.used.n, found.sizes
    if len(sizes) > 1 and not found.silhouette > found.limit:
        message = (
            "Rows with no groups can be cut up about as well. Take these as slices of one cloud."
        )
        if found.method == "mixture":
            message = "The clusters overlap. They may only describe the shape of one cloud."
        silhouette = Measured(found.silhouette, found.limit)
        yield Finding("weak_clusters", "caution", message, evidence=silhouette)
    if len(sizes) > 1 and sizes[-1] <= max(2, n / 100):
        message = (
            f"Cluster {len(sizes)} has only {words.counted(sizes[-1], 'row')}, which may be "
            "outliers and not a group. Look at them with the outliers verb."
        )
        yield Finding("tiny_cluster", "caution", message, count=int(sizes[-1]))
    if n > MOST_COMPARED:
        fitted = f"The clusters were fitted to a random sample of {found.n_fitted:,} of the {n:,} "
        fitted += "rows, and every row was then placed. "
        message = (
            f"{fitted * (found.n_fitted < n)}Silhouettes are from {MOST_COMPARED:,} random rows."
        )
        yield Finding("sampled", "note", message, count=found.n_fitted)
    if fixed := found.fixed_columns:
        message = (
            f"Each cluster has a single value of {words.listing(fixed)}. A column with few values "
            "splits any rows cleanly, so try the others without it."
        )
        yield Finding("few_values", "caution", message, fixed)


def _notes(found: Clustering) -> Iterator[str]:
    yield {
        "kmeans": "K-means, the best of several random starts.",
        "hierarchical": f"Merged by {found.linkage} linkage on Euclidean distances.",
        "mixture": "A mixture of normals, each with a covariance of its own.",
    }[found.method]
    if len(found.tried) > 1:
        rule = "lowest BIC" if found.method == "mixture" else "highest mean silhouette"
        yield f"k has the {rule} of {found.tried[0][0]} to {found.tried[-1][0]}."
    yield found.measures.scale_note


def _grids(found: Clustering, tables: dict[str, list[Row]]) -> Iterator[Block]:
    fields = {name: name for name in ("cluster", "n", "share", "silhouette")}
    yield from Grid.of(tables["clusters"], fields, formats={"silhouette": cells.fixed}).capped()
    for row in tables["clusters"][:_ACROSS]:
        yield Text(f"Cluster {row['cluster']}: {row['description']}.", "point")
    measures, shown = found.measures, min(len(found.widths), _ACROSS)
    lines: dict[str, list[cells.Cell]] = {}
    sds = dict(zip(measures.names, measures.sds, strict=True))
    for row in tables["profile"]:
        lines.setdefault(row["name"], []).append(cells.number(row["mean"], spread=sds[row["name"]]))
    for row in tables["labels"]:
        label = words.shortened(row["commonest"] or words.UNDEFINED, 14)
        share = cells.joined("{} {}", label, cells.percent(row["share"], 0))
        lines.setdefault(row["name"], []).append(share)
    rows = tuple((name, *own[:shown]) for name, own in lines.items())
    headers = ("", *(str(at + 1) for at in range(shown)))
    yield from Grid(headers, rows, title="Means and commonest labels").capped()


def _charts(found: Clustering, z: Floats) -> Iterator[Chart]:
    labels = tuple(str(at + 1) for at in range(len(z)))
    names = found.measures.names
    drawn = np.sort(np.argsort(-np.ptp(z, axis=0), kind="stable")[:_LEAVES])
    x, y = labels * len(drawn), [names[j] for j in drawn for _ in labels]
    values = np.clip(z[:, drawn].T.ravel(), -2, 2)
    texts = [words.fixed(value, 1) for value in z[:, drawn].T.ravel()]
    axes = Axis("cluster", labels=labels), Axis(labels=tuple(dict.fromkeys(y)))
    shaded = tuple(Layer(mark, x, y, value=values, text=texts) for mark in ("cell", "text"))
    caption = "How far each cluster's mean lies from that of all rows."
    yield Chart("Profile of each cluster", *axes, shaded, Axis("SDs", limits=(-2, 2)), caption)
    if len(names) > 1 and len(labels) <= MOST_COLOURS:
        yield _map(found, labels)
    if len(found.tried) > 1:
        ks, widths, bics = zip(*found.tried, strict=True)
        by_bic = found.method == "mixture"
        name, heights = ("BIC (lower is better)", bics) if by_bic else ("silhouette", widths)
        layers = Layer("line", ks, heights), Layer("point", ks, heights)
        caption = "A flat line means that other values of k do about as well."
        yield Chart("Choice of k", Axis("k", "whole"), Axis(name), layers, caption=caption)
    if found.merges is not None:
        yield _dendrogram(found.merges, len(labels))


def _map(found: Clustering, labels: tuple[str, ...]) -> Chart:
    measures, step = found.measures, -(-len(found.points) // _MOST_DOTS)
    dots, titles = found.points[::step], ["first principal component", "second principal component"]
    if len(measures.names) == 2:
        dots, titles = dots * measures.units + measures.means, list(measures.names)
    else:
        covariance = Ellipsoid.of(found.points, found.weights, np.zeros(1)).covariance
        dots = dots @ principal_axes(covariance)[1][:, :2]
    layer = Layer("point", dots[:, 0], dots[:, 1], group=[labels[c] for c in found.labels[::step]])
    caption = "Each dot is a row." + f" One in {step:,} is drawn." * (step > 1)
    legend = Axis("cluster", labels=labels)
    return Chart("The clusters", Axis(titles[0]), Axis(titles[1]), (layer,), legend, caption)


def _dendrogram(merges: Floats, k: int) -> Chart:
    from scipy.cluster.hierarchy import dendrogram

    drawn = dendrogram(merges, _LEAVES, "lastp", no_plot=True)
    x, y = np.array(drawn["icoord"]), np.array(drawn["dcoord"])
    links = Layer("rule", x[:, :-1].ravel(), y[:, :-1].ravel(), x[:, 1:].ravel(), y[:, 1:].ravel())
    cut = Layer("rule", y=[merges[-k:, 2][:2].mean()], tone="accent", dashed=True)
    caption = f"The last {len(x)} merges. The dashed line cuts the tree into the clusters."
    axes = Axis(hidden=True), Axis("height", zero=True)
    return Chart("Dendrogram", *axes, (links, cut), caption=caption)
