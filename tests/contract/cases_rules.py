from functools import partial

import statwright as sw
from contract import Case

COUNTS = ("n_itemsets", "n_baskets")
on_table = partial(sw.rules, columns=["x", "y", "g", "h", "u"], min_count=4)

CASES = [
    Case("rules", "", on_table, (*COUNTS, "n_rules", "n_supported"), symmetric=("n_rules",)),
    Case("rules", "of flags", partial(sw.rules, columns=["u", "v"]), symmetric=COUNTS),
    Case("rules", "of orders", partial(sw.rules, basket="subject", item="h"), symmetric=COUNTS),
    Case("rules", "recommend", partial(on_table, recommend="h=p"), ("n_recommended",)),
    *(
        Case("rules", kind, partial(on_table, **{kind: True}), COUNTS, symmetric=COUNTS)
        for kind in ("itemsets", "closed", "maximal")
    ),
]
