"""How often ``rules`` supports a rule in shuffled baskets, and how often it finds planted ones."""

import numpy as np
from scipy.stats import hypergeom

import statwright as sw

TITLE = "Association rules"
METHOD = """
Each row is 200 data sets, with the seeds 0 to 199. Baskets are shuffled by 30 rounds of Curveball
trades, which keep every item's count and every basket's size; a table's columns are shuffled one by
one. "Any supported" must be 5% or less. "Plain test" is how often a pair passes Fisher's test with
Bonferroni's bound over all pairs, which ignores basket sizes.

The last two rows plant two rules in the shuffled baskets. One adds an item to 30% of the baskets
that hold another, and one adds an item to 60% of those that hold two others. "Any supported" then
counts rules with an item that was not planted.
"""
REPEATS = 200
# Baskets, items, the spread of the baskets' log sizes, and their mean size.
SHOPS = {
    "5,000 baskets of very unequal size, 120 items": (5000, 120, 1.0, 4),
    "5,000 baskets of like size, 120 items": (5000, 120, 0.0, 4),
    "2,000 baskets, 1,000 mostly rare items": (2000, 1000, 0.7, 4),
    "1,000 dense baskets, 12 items": (1000, 12, 0.5, 5),
    "150 baskets, 15 items": (150, 15, 0.8, 3),
}


def shop(n, m, spread, size):
    rng = np.random.default_rng(0)
    popularity = np.arange(1, m + 1) ** -0.7
    appetite = rng.lognormal(-(spread**2) / 2, spread, (n, 1)) * size
    return np.nonzero(rng.poisson(appetite * popularity / popularity.sum()))


def shuffled(rows, items, rng, rounds=30):
    """In each round the baskets pair off, and deal out afresh the items that only one holds."""
    for _ in range(rounds):
        pairs = (rng.permutation(rows.max() + 1) // 2)[rows]
        keys = pairs * (items.max() + 1) + items
        order = np.argsort(keys)
        rows, items, pairs, shared = (
            rows[order],
            items[order],
            pairs[order],
            np.diff(keys[order]) == 0,
        )
        free = np.flatnonzero(~(np.append(shared, False) | np.append(False, shared)))
        items[free] = items[free][np.argsort(pairs[free] + rng.random(len(free)))]
    held = np.zeros((rows.max() + 1, items.max() + 1), bool)
    held[rows, items] = True
    return held


def rules_in(held):
    baskets = [np.flatnonzero(row).tolist() for row in held if row.any()]
    return sw.rules(baskets, min_count=max(3, len(held) // 500), max_length=3)


def passes_plain_test(result):
    pairs = [r for r in result.tables["rules"] if len(r["antecedent"] + r["consequent"]) == 2]
    fields = ("count", "antecedent_count", "consequent_count")
    both, left, right = (np.array([rule[field] for rule in pairs]) for field in fields)
    z = (both - left * right / result.n_baskets) / np.sqrt(left * right / result.n_baskets)
    best = np.argsort(-z)[:30]
    p = hypergeom.sf(both[best] - 1, result.n_baskets, left[best], right[best])
    return p.min() * result.n_items * (result.n_items - 1) / 2 <= 0.05


def by_chance(entries, seed):
    result = rules_in(shuffled(*entries, np.random.default_rng(seed)))
    return result.n_supported > 0, passes_plain_test(result), np.nan, np.nan


def in_a_table(seed):
    rng, fixed = np.random.default_rng(seed), np.random.default_rng(0)
    columns = {}
    for at in range(6):
        values = fixed.choice(at + 2, 600, p=fixed.dirichlet(np.ones(at + 2))).astype(float)
        columns[f"x{at}"] = rng.permutation(np.where(fixed.random(600) < 0.1, np.nan, values))
    result = sw.rules(columns, layout="table", min_count=3, max_length=3)
    return result.n_supported > 0, np.nan, np.nan, np.nan


def planted(entries, seed):
    rng = np.random.default_rng(seed)
    held = shuffled(*entries, rng)
    held[:, 30] |= held[:, 20] & (rng.random(len(held)) < 0.3)
    held[:, 40] |= held[:, 1] & held[:, 2] & (rng.random(len(held)) < 0.6)
    rules = rules_in(held).tables["rules"]
    found = {(r["antecedent"], r["consequent"]) for r in rules if r["supported"]}
    items = {int(item) for left, right in found for item in left + right}
    pair, triple = (("20",), ("30",)), (("1", "2"), ("40",))
    return bool(items - {1, 2, 20, 30, 40}), np.nan, pair in found, triple in found


def summary(name, trial, *arguments):
    rates = np.mean([trial(*arguments, seed) for seed in range(REPEATS)], axis=0)
    shown = ("" if np.isnan(rate) else f"{rate:.1%}" for rate in rates)
    headers = ("Any supported", "Plain test", "Pair found", "Triple found")
    return {"Data": name, **dict(zip(headers, shown, strict=True))}


def run():
    shops = {name: shop(*shape) for name, shape in SHOPS.items()}
    return [
        *(summary(name, by_chance, entries) for name, entries in shops.items()),
        summary("A table of 600 rows and 6 columns, a tenth missing", in_a_table),
        *(summary(f"Planted in {name}", planted, shops[name]) for name in list(shops)[:2]),
    ]
