"""The kinds of model, and how scikit-learn fits each. It is imported only when one is fitted."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import field, replace
from typing import Any

import numpy as np

from statwright.analysis.learn import export
from statwright.analysis.learn.splits import SplitRules
from statwright.core.frozen import frozen
from statwright.models.learned.predictors import Layers, NearestPoints, Predictor, Trees
from statwright.numerics.arrays import Floats, Ints

_TREES = 100
_MOST_BOOSTED_TREES, _BOOSTED_LEAF = 1_000, 20
MANY_COLUMNS, _COARSE_BINS = 64, 63
_PILOT = {"max_iter": 30, "learning_rate": 0.3, "max_bins": _COARSE_BINS}
_MOST_SVM_STEPS = 1_000_000


@frozen(eq=False)
class Lesson:
    """Prepared rows with a standardised number, or with codes in which every class occurs.

    ``given`` has the settings that the user chose. The columns that ``served`` boosting while it
    was tuned may be known.
    """

    x: Floats
    y: Any
    n_classes: int
    layout: SplitRules
    seed: int
    weights: Floats | None = None
    given: Mapping[str, Any] = field(default_factory=dict)
    served: Sequence[int] = ()

    def resampled(self) -> "Lesson":
        """Rows that are repeated or passed over in proportion to their weights."""
        if self.weights is None:
            return self
        marks = (np.arange(len(self.y)) + 0.5) * self.weights.mean()
        rows = np.searchsorted(np.cumsum(self.weights), marks)
        if self.n_classes:
            firsts = np.unique(self.y, return_index=True)[1]
            rows = np.append(rows, firsts[~np.isin(self.y[firsts], self.y[rows])])
        layout = self.layout.take(rows)
        return replace(self, x=self.x[rows], y=self.y[rows], layout=layout, weights=None)

    def splittable(self, leaf: int) -> Ints:
        """The columns that a tree with such leaves can use, less those that mirror the one before.

        Most indicators of rare labels are neither, yet each would cost as much as a number does.
        """
        edge = min(leaf, len(self.x)) - 1
        ends = np.partition(self.x, (edge, -1 - edge), axis=0)
        is_usable = ends[edge] < ends[-1 - edge]
        is_usable[1:] &= (self.x[:, 1:] + self.x[:, :-1] != 1).any(axis=0)
        return np.flatnonzero(is_usable) if is_usable.any() else np.arange(1)


@frozen
class Learner:
    """``settings`` are the values of ``parameter`` that are tried, from the simplest model up.

    ``most_rows`` is how many rows of an ordinary width it trains on by default. The user may also
    set the ``others``. One that ``resamples`` takes no weights.
    """

    title: str
    parameter: str
    settings: tuple[float, ...]
    most_rows: int
    estimator: Callable[[Lesson, Any], Any]
    plain: Callable[[Any, Lesson], Predictor]
    others: tuple[str, ...] = ()
    resamples: bool = False

    @property
    def options(self) -> tuple[str, ...]:
        """The names of the options that set it, that of its ``parameter`` first."""
        return ("cost" if self.parameter == "C" else self.parameter, *self.others)

    def fit(self, lesson: Lesson, setting: float) -> Predictor:
        lesson = lesson.resampled() if self.resamples else lesson
        if self.parameter == "rounds":
            return _boosted(lesson, int(setting))
        weights = {} if lesson.weights is None else {"sample_weight": lesson.weights}
        fitted = self.estimator(lesson, setting).fit(lesson.x, lesson.y, **weights)
        return self.plain(fitted, lesson)

    def path(self, lesson: Lesson, settings: Sequence[float]) -> list[Predictor]:
        """A model for each setting. Fewer or shallower trees are parts of the largest fit."""
        if self.parameter == "penalty" and lesson.x.shape[1] <= len(lesson.x):
            return _ridges(lesson, settings)
        if self.parameter not in ("depth", "rounds"):
            return [self.fit(lesson, setting) for setting in settings]
        whole = self.fit(lesson, settings[-1])
        assert isinstance(whole, Trees)
        if self.parameter == "depth":
            return [replace(whole, depth=int(depth)) for depth in settings]
        return [replace(whole, roots=whole.roots[: int(n) * len(whole.base)]) for n in settings]

    def settings_for(self, n: int, n_classes: int, given: Mapping[str, Any]) -> tuple[float, ...]:
        """Boosting grows a tree a round for each class, and few rows bear only so many."""
        if chosen := given.get(self.options[0]):
            return tuple(sorted(set(chosen), reverse=self.settings[0] > self.settings[-1]))
        rounds = min(max(n // 2, 50), _MOST_BOOSTED_TREES // max(n_classes, 1))
        most = {"k": max(n // 3, 1), "rounds": rounds}
        return tuple(s for s in self.settings if s <= most.get(self.parameter, s))


def _linear(lesson: Lesson, penalty: float) -> Any:
    from sklearn.linear_model import LogisticRegression, Ridge

    return LogisticRegression(C=penalty, max_iter=300) if lesson.n_classes else Ridge(penalty)


def _ridges(lesson: Lesson, penalties: Sequence[float]) -> list[Predictor]:
    """All penalties share the cross-products, which are most of the work."""
    weights = np.ones(len(lesson.y)) if lesson.weights is None else lesson.weights
    centre, mean = weights @ lesson.x / weights.sum(), weights @ lesson.y / weights.sum()
    x = (lesson.x - centre) * np.sqrt(weights)[:, None]
    squares, across = x.T @ x, x.T @ ((lesson.y - mean) * np.sqrt(weights))
    try:
        slopes = [np.linalg.solve(squares + p * np.eye(len(across)), across) for p in penalties]
    except np.linalg.LinAlgError:
        return [LEARNERS["linear"].fit(lesson, penalty) for penalty in penalties]
    return [Layers((b[:, None],), (np.array([mean - centre @ b]),), "identity") for b in slopes]


def _lda(lesson: Lesson, _: float) -> Any:
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    return LinearDiscriminantAnalysis()


def _naive_bayes(lesson: Lesson, smoothing: float) -> Any:
    from sklearn.naive_bayes import GaussianNB

    return GaussianNB(var_smoothing=smoothing / max(lesson.x.var(axis=0).max(), 1e-12))


def _tree(lesson: Lesson, depth: int) -> Any:
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    kind = DecisionTreeClassifier if lesson.n_classes else DecisionTreeRegressor
    return kind(max_depth=depth, min_samples_leaf=_leaf(lesson, 5), random_state=lesson.seed)


def _leaf(lesson: Lesson, most: int) -> int:
    return lesson.given.get("leaf") or min(most, max(1, len(lesson.y) // 12))


def _knn(lesson: Lesson, k: int) -> Any:
    from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

    kind = KNeighborsClassifier if lesson.n_classes else KNeighborsRegressor
    return kind(min(k, len(lesson.y)), algorithm="brute")


def _neighbours(estimator: Any, lesson: Lesson) -> NearestPoints:
    outcomes = np.eye(lesson.n_classes)[lesson.y] if lesson.n_classes else lesson.y[:, None]
    return NearestPoints(lesson.x, outcomes, estimator.n_neighbors)


def _svm(lesson: Lesson, cost: float) -> Any:
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.svm import SVC, SVR

    gamma = lesson.given.get("gamma") or 1 / max(np.minimum(lesson.x.var(axis=0), 1).sum(), 1)
    kernel = "linear" if lesson.given.get("kernel") == "linear" else "rbf"
    settings = {"C": cost, "gamma": float(gamma), "kernel": kernel, "max_iter": _MOST_SVM_STEPS}
    if not lesson.n_classes:
        return SVR(**settings)
    splits = SplitRules(lesson.y, lesson.layout.units).folds(3)
    if not splits or any(len(np.unique(lesson.y[rows])) < lesson.n_classes for rows, _ in splits):
        splits = [(np.arange(len(lesson.y)), np.arange(len(lesson.y)))]
    machines = OneVsRestClassifier(SVC(**settings))
    return CalibratedClassifierCV(machines, cv=splits, ensemble=False)


def _forest(lesson: Lesson, depth: int) -> Any:
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    kind = RandomForestClassifier if lesson.n_classes else RandomForestRegressor
    return kind(
        lesson.given.get("trees", _TREES),
        max_depth=depth,
        max_features="sqrt" if lesson.n_classes else 1 / 3,
        min_samples_leaf=_leaf(lesson, 2),
        random_state=lesson.seed,
    )


def _bagging(lesson: Lesson, depth: int) -> Any:
    """A forest whose every split may use every column."""
    return _forest(lesson, depth).set_params(max_features=None)


def _boosting(lesson: Lesson, rounds: int) -> Any:
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    kind = HistGradientBoostingClassifier if lesson.n_classes else HistGradientBoostingRegressor
    return kind(
        max_iter=rounds,
        learning_rate=lesson.given.get("learning_rate", 0.1),
        max_depth=max(lesson.given.get("depth", ()), default=None),
        max_leaf_nodes=min(max(len(lesson.y) // 200, 6), 31),
        min_samples_leaf=_leaf(lesson, _BOOSTED_LEAF),
        l2_regularization=1.0,
        # Its own early stopping would split the rows without regard to units or time.
        early_stopping=False,
        random_state=lesson.seed,
    )


def _boosted(lesson: Lesson, rounds: int) -> Trees:
    """Each column costs a histogram at every split, whether or not any tree uses it.

    So many columns get coarser bins, and a short fit with long steps first finds those that serve.
    """

    def grown(x: Floats, **settings: Any) -> Trees:
        estimator = _boosting(lesson, rounds).set_params(**settings)
        return export.boosted(estimator.fit(x, lesson.y, lesson.weights))

    columns = lesson.splittable(_leaf(lesson, _BOOSTED_LEAF))
    if len(columns) <= MANY_COLUMNS:
        trees = grown(lesson.x[:, columns])
        return replace(trees, column=columns[trees.column])
    served = np.intersect1d(columns, lesson.served).astype(np.intp)
    columns = served if len(served) else columns
    bins, cuts = _in_bins(lesson.x[:, columns])
    kept = np.arange(len(columns))
    if rounds > 2 * _PILOT["max_iter"] and not len(served):
        kept = np.unique(grown(bins, **_PILOT).column)
    trees = grown(bins[:, kept], max_bins=_COARSE_BINS)
    at = kept[trees.column]
    return replace(trees, column=columns[at], threshold=cuts[at, trees.threshold.astype(np.intp)])


def _in_bins(x: Floats) -> tuple[Floats, Floats]:
    """Each cell's bin, and for each column the cuts that close its bins above."""
    bins, cuts = np.empty_like(x), np.zeros((x.shape[1], _COARSE_BINS))
    for at, ordered in enumerate(np.sort(x.T)):
        ends = np.flatnonzero(np.diff(ordered))
        if len(ends) >= _COARSE_BINS:
            marks = np.arange(1, _COARSE_BINS) * len(x) / _COARSE_BINS
            ends = ends[np.unique(np.searchsorted(ends[:-1], marks))]
        own = cuts[at, : len(ends)] = (ordered[ends] + ordered[ends + 1]) / 2
        bins[:, at] = np.searchsorted(own, x[:, at])
    return bins, cuts


def _network(lesson: Lesson, decay: float) -> Any:
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    kind = MLPClassifier if lesson.n_classes else MLPRegressor
    return kind(
        hidden_layer_sizes=lesson.given.get("hidden", (16,)),
        solver="lbfgs",
        alpha=decay,
        max_iter=150,
        random_state=lesson.seed,
    )


def _by(convert: Callable[[Any], Predictor]) -> Callable[[Any, Lesson], Predictor]:
    return lambda estimator, _: convert(estimator)


_LINEAR, _GROWN = _by(export.linear), _by(export.trees)
_DEPTHS = (2, 4, 6, 9, 13, 20)
LEARNERS = {
    "linear": Learner(
        "linear regression", "penalty", (1e4, 1e3, 100, 10, 1, 0.01), 200_000, _linear, _LINEAR
    ),
    "logistic": Learner(
        "logistic regression", "C", (0.001, 0.01, 0.1, 1, 10, 100), 200_000, _linear, _LINEAR
    ),
    "lda": Learner(
        "linear discriminant analysis", "", (0,), 200_000, _lda, _LINEAR, resamples=True
    ),
    "naive-bayes": Learner(
        "naive Bayes", "smoothing", (1, 0.1, 0.01, 1e-4), 200_000, _naive_bayes, _by(export.normals)
    ),
    "tree": Learner(
        "a decision tree", "depth", (1, 2, 3, 4, 5, 6, 8, 11), 100_000, _tree, _GROWN, ("leaf",)
    ),
    "knn": Learner(
        "nearest neighbours",
        "k",
        (101, 51, 25, 11, 5, 3, 1),
        10_000,
        _knn,
        _neighbours,
        resamples=True,
    ),
    "svm": Learner(
        "a support vector machine",
        "C",
        (0.1, 1, 10),
        3_000,
        _svm,
        lambda estimator, lesson: export.machine(estimator, lesson.x),
        ("kernel", "gamma"),
        resamples=True,
    ),
    "forest": Learner(
        "a random forest", "depth", _DEPTHS, 10_000, _forest, _GROWN, ("trees", "leaf")
    ),
    "bagging": Learner(
        "bagged trees", "depth", _DEPTHS, 5_000, _bagging, _GROWN, ("trees", "leaf")
    ),
    "boosting": Learner(
        "boosted trees",
        "rounds",
        (5, 12, 25, 50, 100, 200),
        50_000,
        _boosting,
        _by(export.boosted),
        ("learning_rate", "depth", "leaf"),
    ),
    "network": Learner(
        "a neural network",
        "decay",
        (30, 10, 3, 0.3),
        20_000,
        _network,
        _by(export.network),
        ("hidden",),
    ),
}
