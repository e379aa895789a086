"""The default ``learn`` on 10,000 × 20, beside the same fits written directly in scikit-learn."""

import resource
from pathlib import Path

import numpy as np
import polars as pl
from harness import STATWRIGHT, measure, peer, scratch

# Five outer folds and all the rows each tune four models on one inner split, and refit the best.
# Like learn, it cuts one fit of boosting short for each number of rounds. It grows each tree and
# forest once, at full depth, although scikit-learn has no way to score those at a lesser depth.
DIRECT = """
import sys, warnings, numpy as np, pandas as pd
from concurrent.futures import ThreadPoolExecutor
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, train_test_split
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits
warnings.simplefilter("ignore")
table = pd.read_csv(sys.argv[1])
y = (table.pop("y") == "yes").to_numpy()
x = pd.get_dummies(table).fillna(0).to_numpy(float)

def alone(job):
    with threadpool_limits(1):
        return job[0](*job[1:])

def choose(rows):
    a, b = train_test_split(rows, test_size=0.25, stratify=y[rows], random_state=1)
    scaler, errors = StandardScaler().fit(x[a]), {}
    xa, xb = scaler.transform(x[a]), scaler.transform(x[b])
    for model in (
        *(LogisticRegression(C=c, max_iter=300) for c in (0.001, 0.01, 0.1, 1, 10, 100)),
        DecisionTreeClassifier(max_depth=11, min_samples_leaf=5),
        RandomForestClassifier(100, max_depth=20, min_samples_leaf=2),
    ):
        errors[model] = np.mean((model.fit(xa, y[a]).predict_proba(xb)[:, 1] - y[b]) ** 2)
    model = HistGradientBoostingClassifier(
        max_iter=200, max_leaf_nodes=min(len(a) // 200, 31), l2_regularization=1.0,
        early_stopping=False,
    ).fit(xa, y[a])
    for rounds, chances in enumerate(model.staged_predict_proba(xb), 1):
        if rounds in (5, 12, 25, 50, 100, 200):
            errors[clone(model).set_params(max_iter=rounds)] = np.mean((chances[:, 1] - y[b]) ** 2)
    return min(errors, key=errors.get)

def fit(model, train, test):
    scaler = StandardScaler().fit(x[train])
    model, held = clone(model).fit(scaler.transform(x[train]), y[train]), scaler.transform(x[test])
    model.predict_proba(held)
    return model, held

def fold(train, test):
    model, held = fit(choose(train), train, test)
    permutation_importance(model, held[:500], y[test][:500], scoring="neg_brier_score", n_repeats=1)

splits, rows = list(StratifiedKFold(5, shuffle=True, random_state=1).split(x, y)), np.arange(len(y))
with ThreadPoolExecutor(2) as pool:
    best, *_ = pool.map(alone, [(choose, rows), *((fold, *split) for split in splits)])
    train, test = splits[-1]
    parts = [rows, *(train[: len(train) // part] for part in (1, 2, 4, 8))]
    list(pool.map(alone, [(fit, best, part, test) for part in parts]))
"""


def table(n: int) -> pl.DataFrame:
    """Seventeen numbers and three labels, with an outcome that no line fits."""
    rng = np.random.default_rng(1)
    x, labels = rng.normal(size=(17, n)), rng.choice(list("abcd"), (3, n))
    odds = x[0] + x[1] * x[2] + np.sin(2 * x[3]) + (labels[0] == "a")
    columns = {f"x{j}": values.round(4) for j, values in enumerate(x)}
    columns |= {f"g{j}": values for j, values in enumerate(labels)}
    return pl.DataFrame(columns | {"y": np.where(odds + rng.logistic(size=n) > 0, "yes", "no")})


def timed(name: str, command: list[object]) -> tuple[float, float]:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    timing = measure(command, repeats=1)
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    print(f"{name}: {timing}, {cpu:.1f} s of CPU")
    return timing.seconds, cpu


with scratch() as folder:
    table(10_000).write_csv(path := Path(folder, "table.csv"))
    ours = timed("learn, 10,000 × 20", [*STATWRIGHT, "learn", path, "--target", "y", "--json"])
    wall, cpu = np.divide(ours, timed("scikit-learn", peer(DIRECT, path)))
    print(f"Cost: {wall:.2f}× in time and {cpu:.2f}× in CPU (target 1.3× or less, within a minute)")
