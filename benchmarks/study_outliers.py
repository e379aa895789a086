"""False alarms and masking in the methods of ``outliers``."""

import numpy as np

import statwright as sw

TITLE = "Outlier methods"
METHOD = """
Each row is 100 samples of 100 cases from a standard normal, in one column or in three for the
methods that take columns together, at default settings. "False alarms" is the share of cases
flagged in clean samples. The other columns give the share of planted cases found when that many
are moved together by 8 SDs. The mixture and cluster methods take a group of over 5% for a cluster.
"""
SAMPLES, N = 100, 100
METHODS = {
    "mad": (1, {}),
    "z": (1, {"method": "z"}),
    "iqr": (1, {"method": "iqr"}),
    "mahalanobis": (3, {"method": "mahalanobis"}),
    "mahalanobis --classical": (3, {"method": "mahalanobis", "classical": True}),
    "mixture": (3, {"method": "mixture"}),
    "cluster": (3, {"method": "cluster"}),
}


def share_found(p, options, planted, rng):
    among, found = planted or N, 0
    for _ in range(SAMPLES):
        values = rng.normal(size=(p, N))
        values[:, :planted] += 8 / np.sqrt(p)
        result = sw.outliers({f"x{j}": column for j, column in enumerate(values)}, **options)
        found += sum(row["row"] <= among for row in result.tables["outliers"])
    return f"{found / among / SAMPLES:.2%}"


def run():
    rng = np.random.default_rng(1)
    headers = {0: "False alarms", 3: "3 planted", 15: "15 planted"}
    return [
        {"Method": name} | {header: share_found(*how, k, rng) for k, header in headers.items()}
        for name, how in METHODS.items()
    ]
