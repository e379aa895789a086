"""Clusters as a Result, with a profile of each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from statwright.analysis.multivariate.cluster_labels import LabelShares, label_shares
from statwright.charting.common import MOST_COLOURS
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid, Text
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.findings import Finding, Measured
from statwright.core.result import Result, Value
from statwright.core.rows import Row
from statwright.methods.multivariate.clustering import MOST_COMPARED, Clustering
from statwright.models.clusters.model import ClusterModel
from statwright.numerics.arrays import Floats
from statwright.numerics.ellipsoid import Ellipsoid
from statwright.numerics.factors import principal_axes

_TITLES = {"kmeans": "K-means", "hierarchical": "Hierarchical clustering", "mixture": "A mixture"}
_NOTABLE, _ACROSS, _MOST_DOTS, _LEAVES = 0.5, 8, 1_500, 30


class ClusterFigures(Result):
    """The number of clusters, and how well they divide the rows, beside evenly spread ones."""

    k: int
    explained_share: Value
    silhouette: Value
    silhouette_baseline: Value
    bic: Value
    n_sampled: int


def clustering_result(found: Clustering) -> tuple[ClusterFigures, ClusterModel]:
    """The result, and the model with the clusters' descriptions."""
    measures, sizes, z = found.space.measures, found.sizes, found.z
    spreads = list(label_shares(found))
    labels = [record for one in spreads for record in one.records()]
    descriptions = [_description(found, at, labels) for at in range(len(sizes))]
    tables: dict[str, list[Row]] = {
        "clusters": [
            {"cluster": at + 1, "n": int(n), "share": n / sizes.sum(), "silhouette": width}
            | {"description": descriptions[at]}
            for at, (n, width) in enumerate(zip(sizes, found.widths, strict=True))
        ],
        "profile": [
            {"cluster": at + 1, "name": measures.names[j]}
            | {"mean": measures.means[j] + value * measures.sds[j], "z": value}
            for (at, j), value in np.ndenumerate(z)
        ],
        "labels": labels,
        "choices": [row._asdict() for row in found.tried],
    }
    values = {
        "k": len(sizes),
        "explained_share": found.explained_share,
        "silhouette": found.silhouette,
        "silhouette_baseline": found.reference,
        "bic": found.bic,
        "n_sampled": found.n_fitted,
    }
    result = ClusterFigures(
        method=found.method,
        title=f"Clusters in {measures.table.name}",
        conclusion=_conclusion(found),
        values=measures.used.values | values,
        tables=tables,
        findings=[*_findings(found), *measures.findings()],
        notes=list(_notes(found)),
        body=[*_grids(found, tables), *_charts(found, spreads)],
    )
    return result, replace(found.model, descriptions=descriptions)


def _description(found: Clustering, at: int, labels: Sequence[Row]) -> str:
    """What most sets a cluster apart in the columns that took part, and then in other labels."""
    traits = {
        name: (abs(z), f"{'high' if z > 0 else 'low'} {name}")
        for name, z in zip(found.space.measures.names, found.z[at].round(9), strict=True)
    }
    for row in labels:
        name, share = row["name"], row["distinctive_share"]
        is_telling = row["cluster"] == at + 1 and row["z"] >= _NOTABLE
        # An ordinal is better called high or low, unless most of the cluster has one answer.
        if is_telling and (name not in traits or share > 0.5):
            label = words.shortened(row["distinctive"], 40)
            traits[name] = row["z"], f"{name} = {label} ({words.percent(share, 0)})"
    ranked = sorted((n for n in traits if traits[n][0] >= _NOTABLE), key=lambda n: -traits[n][0])
    own = ", ".join([traits[name][1] for name in ranked if name in found.space.names][:3])
    others = ", ".join([traits[name][1] for name in ranked if name not in found.space.names][:2])
    return (own or "typical") + f"; {others}" * bool(others)


def _conclusion(found: Clustering) -> str:
    sizes, clear = found.sizes, found.silhouette > found.limit
    if len(sizes) == 1:
        return "One normal cloud fits these rows better than several do, by BIC."
    plain = "unrelated columns" if found.space.categories else "evenly spread rows"
    counts = words.listing(f"{size:,.0f}" for size in sizes)
    return (
        f"{_TITLES[found.method]} divides the rows into {len(sizes)} clusters of {counts}, which "
        f"account for {words.percent(found.explained_share)} of the variance"
        f"{'' if clear else ' but are not clearly apart'} (silhouette "
        f"{words.fixed(found.silhouette)}, against {words.fixed(found.reference)} for {plain})."
    )


def _findings(found: Clustering) -> Iterator[Finding]:
    n, sizes = found.space.measures.used.n, found.sizes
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
        if found.space.categories:
            rule = "greatest lead in silhouette over unrelated columns, or nearly, out"
        yield f"k has the {rule} of {found.tried[0].k} to {found.tried[-1].k}."
    yield found.space.measures.scale_note


def _grids(found: Clustering, tables: dict[str, list[Row]]) -> Iterator[Block]:
    fields = {name: name for name in ("cluster", "n", "share", "silhouette")}
    yield from Grid.of(tables["clusters"], fields, formats={"silhouette": cells.fixed}).capped()
    for row in tables["clusters"][:_ACROSS]:
        yield Text(f"Cluster {row['cluster']}: {row['description']}.", "point")
    measures, shown = found.space.measures, min(len(found.widths), _ACROSS)
    lines: dict[str, list[cells.Cell]] = {}
    sds = dict(zip(measures.names, measures.sds, strict=True))
    for row in tables["profile"]:
        lines.setdefault(row["name"], []).append(cells.number(row["mean"], spread=sds[row["name"]]))
    for row in tables["labels"]:
        label = words.shortened(row["commonest"] or words.UNDEFINED, 14)
        share = cells.joined("{} {}", label, cells.percent(row["share"], 0))
        name = f"{row['name']} (commonest)" if row["name"] in sds else row["name"]
        lines.setdefault(name, []).append(share)
    rows = tuple((name, *own[:shown]) for name, own in lines.items())
    headers = ("", *(str(at + 1) for at in range(shown)))
    yield from Grid(headers, rows, title="Means and commonest labels").capped()


def _charts(found: Clustering, spreads: Sequence[LabelShares]) -> Iterator[Chart]:
    labels, measures = tuple(str(at + 1) for at in range(len(found.sizes))), found.space.measures
    used = [one for one in spreads if one.name in measures.categories]
    names = [*measures.names, *(f"{one.name} = {level}" for one in used for level in one.levels)]
    z = np.hstack([found.z, *(one.z for one in used)])
    drawn = np.sort(np.argsort(-np.ptp(z, axis=0), kind="stable")[:_LEAVES])
    x, y = labels * len(drawn), [names[j] for j in drawn for _ in labels]
    values = np.clip(z[:, drawn].T.ravel(), -2, 2)
    texts = [words.fixed(value, 1) for value in z[:, drawn].T.ravel()]
    axes = Axis("cluster", labels=labels), Axis(labels=tuple(dict.fromkeys(y)))
    shaded = tuple(Layer(mark, x, y, value=values, text=texts) for mark in ("cell", "text"))
    caption = "How far each cluster's mean lies from that of all rows."
    yield Chart("Profile of each cluster", *axes, shaded, Axis("SDs", limits=(-2, 2)), caption)
    if len(found.space.names) > 1 and len(labels) <= MOST_COLOURS:
        yield _map(found, labels)
    if len(found.tried) > 1:
        ks, widths, bics, references = zip(*found.tried, strict=True)
        by_bic = found.method == "mixture"
        name, heights = ("BIC (lower is better)", bics) if by_bic else ("silhouette", widths)
        layers: tuple[Layer, ...] = Layer("line", ks, heights), Layer("point", ks, heights)
        caption = "A flat line means that other values of k do about as well."
        if used:
            layers += (Layer("line", ks, references, tone="muted", dashed=True),)
            caption = "The dashed line is what unrelated columns reach."
        yield Chart("Choice of k", Axis("k", "whole"), Axis(name), layers, caption=caption)
    if found.merges is not None:
        yield _dendrogram(found.merges, len(labels))


def _map(found: Clustering, labels: tuple[str, ...]) -> Chart:
    space, measures = found.space, found.space.measures
    step = -(-len(space.points) // _MOST_DOTS)
    dots, titles = space.points[::step], ["first principal component", "second principal component"]
    if len(measures.names) == len(space.names) == 2:
        dots, titles = dots * measures.units + measures.means, list(measures.names)
    else:
        covariance = Ellipsoid.of(space.points, space.weights, np.zeros(1)).covariance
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
