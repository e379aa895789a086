from dataclasses import replace
from functools import partial

import statwright as sw
from contract import Case


def outliers(data, **options):
    """Row numbers follow the rows' order, so each case is listed without its own."""
    result = sw.outliers(data, "x", "y", "z", **options)
    rows = [
        {field: value for field, value in row.items() if field not in ("row", "count")}
        for row in result.tables["outliers"]
        for _ in range(row["count"])
    ]
    rows.sort(key=lambda row: (row["column"], row["value"], row["score"]))
    return replace(result, tables={**result.tables, "outliers": rows})


def audit(data, **options):
    """Written-out counts are repeated rows, which only an audit of all columns looks for."""
    checks = {"range": {"x": (8, 12)}, "allowed": {"h": ["p", "q"]}, "require": "y / z < 2"}
    result = sw.audit(data, "x", "y", "z", "g", **checks, **options)
    tables = {
        name: [{field: row[field] for field in row if field != "rows"} for row in rows]
        for name, rows in result.tables.items()
        if name != "examples"
    }
    return replace(result, tables=tables)


SETTINGS = {
    "mad": {"method": "mad", "threshold": 2},
    "z": {"method": "z", "threshold": 2},
    "iqr": {"method": "iqr", "threshold": 1},
    "percentile": {"method": "percentile", "threshold": 5},
    "mahalanobis": {"method": "mahalanobis", "alpha": 0.05},
    "classical": {"method": "mahalanobis", "classical": True, "alpha": 0.05},
    "mixture": {"method": "mixture", "alpha": 0.05},
    "chi2": {"method": "chi2", "alpha": 0.05},
    "cluster": {"method": "cluster", "threshold": 2},
}


def against_itself(data, **options):
    return sw.diff(data, data, **options)


CASES = [
    Case("diff", "", against_itself, ("n_changes", "n_added"), ("n_changes",)),
    Case("audit", "", audit),
    *(
        Case("outliers", name, partial(outliers, **options), unitless=("n_outliers",))
        for name, options in SETTINGS.items()
    ),
]
