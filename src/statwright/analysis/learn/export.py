"""A fitted scikit-learn estimator as plain arrays that predict the same."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from statwright.core.frozen import frozen
from statwright.models.learned.predictors import Kernel, Layers, Normals, Trees
from statwright.numerics.arrays import Floats


def _link(estimator: Any, many: str = "softmax") -> str:
    if not hasattr(estimator, "classes_"):
        return "identity"
    return "logistic" if len(estimator.classes_) == 2 else many


def linear(estimator: Any) -> Layers:
    weights, bias = np.atleast_2d(estimator.coef_).T, np.atleast_1d(estimator.intercept_)
    return Layers((weights,), (bias,), _link(estimator))


def network(estimator: Any) -> Layers:
    return Layers(tuple(estimator.coefs_), tuple(estimator.intercepts_), _link(estimator))


def normals(estimator: Any) -> Normals:
    return Normals(estimator.theta_, estimator.var_, estimator.class_prior_)


@frozen(eq=False)
class LinearMachine(Layers):
    """A linear support vector machine, whose margins lie where ``decision`` gives -1 and 1."""

    decision: Layers


def machine(estimator: Any, x: Floats) -> Kernel | LinearMachine:
    """Platt's sigmoids are folded into the weights. ``x`` holds the rows that were fitted."""
    machines, slopes, shifts = [estimator], np.ones(1), np.zeros(1)
    if hasattr(estimator, "classes_"):
        (calibrated,) = estimator.calibrated_classifiers_
        machines = calibrated.estimator.estimators_
        slopes, shifts = -np.array([(s.a_, s.b_) for s in calibrated.calibrators]).T
    weights = np.zeros((len(x), len(machines)))
    for at, one in enumerate(machines):
        weights[one.support_, at] = one.dual_coef_[0]
    kept = np.flatnonzero(weights.any(axis=1)).tolist() or [0]
    offsets = np.array([one.intercept_[0] for one in machines])
    bias, link = offsets * slopes + shifts, _link(estimator, "one_against_rest")
    if machines[0].kernel == "linear":
        normal = x.T @ weights
        decision = Layers((normal,), (offsets,), "identity")
        return LinearMachine((normal * slopes,), (bias,), link, decision)
    return Kernel(x[kept], machines[0].gamma, Layers((weights[kept] * slopes,), (bias,), link))


def trees(estimator: Any) -> Trees:
    """One tree, or the mean of a forest's."""
    grown = [member.tree_ for member in getattr(estimator, "estimators_", [estimator])]
    parts = [
        (t.feature, t.threshold, t.children_left, t.children_right, t.value[:, 0] / len(grown))
        for t in grown
    ]
    base, depth = np.zeros(grown[0].value.shape[2]), max(t.max_depth for t in grown)
    return Trees(*_joined(parts), base, int(depth), single=True, link="identity")


def boosted(estimator: Any) -> Trees:
    """scikit-learn has no public view of these trees; a test holds this to its predictions."""
    base, parts, depth = np.ravel(estimator._baseline_prediction), [], 0
    for stage in estimator._predictors:
        for output, tree in zip(np.eye(len(base)), stage, strict=True):
            nodes = tree.nodes
            left = np.where(nodes["is_leaf"], -1, nodes["left"].astype(np.intp))
            values = np.outer(nodes["value"], output)
            parts.append(
                (nodes["feature_idx"], nodes["num_threshold"], left, nodes["right"], values)
            )
            depth = max(depth, int(nodes["depth"].max()))
    return Trees(*_joined(parts), base, depth, single=False, link=_link(estimator))


def _joined(parts: Sequence[tuple[Any, ...]]) -> tuple[Any, Any, Any, Any, Any, Any]:
    """The nodes of all the trees under one numbering, after the roots."""
    sizes = [len(part[0]) for part in parts]
    roots = np.cumsum([0, *sizes[:-1]])
    column, threshold, left, right, values = map(np.concatenate, zip(*parts, strict=True))
    leaf, offset = left < 0, np.repeat(roots, sizes)
    left, right = (np.where(leaf, -1, children + offset) for children in (left, right))
    return roots, np.where(leaf, 0, column), np.where(leaf, 0, threshold), left, right, values
