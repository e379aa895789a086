"""How often the audit blames an honest column, and how often it finds a planted error."""

import numpy as np

import statwright as sw
from statwright.analysis.audit.audit import audit_findings

TITLE = "The audit's outliers"
METHOD = """
Each cell is the share of 400 columns that drew a finding on their values (outliers, mixed units or
a suspect code). An honest column should draw none. An error replaces one value of the column.
"""
COLUMNS, SIZES = 400, (30, 100, 1000)
CODES = ("outliers", "unit_mixup", "suspect_code")
HONEST = {
    "normal (170, SD 8)": lambda rng, n: rng.normal(170, 8, n).round(1),
    "lognormal (log SD 1)": lambda rng, n: rng.lognormal(3, 1, n).round(2),
    "exponential": lambda rng, n: rng.exponential(5, n),
    "counts, 70% extra zeros": lambda rng, n: rng.geometric(0.2, n) * (rng.random(n) < 0.3),
    "Pareto (index 1.5)": lambda rng, n: 1 + rng.pareto(1.5, n),
    "t with 3 df": lambda rng, n: rng.standard_t(3, n),
}
ERRORS = (
    ("normal (170, SD 8)", "6 SDs high", 218),
    ("normal (170, SD 8)", "8 SDs high", 234),
    ("normal (170, SD 8)", "divided by 100", 1.7),
    ("lognormal (log SD 1)", "1,000 times the median", 20_000),
)


def share_flagged(kind, n, error, rng):
    columns = {f"x{i}": HONEST[kind](rng, n) for i in range(COLUMNS)}
    for values in columns.values() if error else ():
        values[0] = error
    found = audit_findings(sw.read(columns))
    return len({name for f in found if f.code in CODES for name in f.columns}) / COLUMNS


def run():
    rng = np.random.default_rng(1)
    return [
        {"Column": kind, "Error": label}
        | {f"n = {n:,}": f"{share_flagged(kind, n, error, rng):.1%}" for n in SIZES}
        for kind, label, error in (*((kind, "none", None) for kind in HONEST), *ERRORS)
    ]
