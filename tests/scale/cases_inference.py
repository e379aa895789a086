from functools import partial

import statwright as sw
from statwright.engine.series import from_codes
from statwright.table.column import Column

test = sw.test
GRADES = ("low", "fair", "good", "high")
NUMBERS = ("before", "after", "spend")


def graded(table):
    """With the three measures also as ordinals, and as pass or fail."""

    def coded(levels, cuts):
        return lambda v: from_codes(
            sum((v > cut).cast(int) for cut in cuts).fill_null(-1).to_numpy(), levels
        )

    for name in NUMBERS:
        column = Column(f"{name} grade", "ordinal", GRADES)
        table = table.derive(column, name, coded(GRADES, (45, 55, 65)))
        column = Column(f"{name} pass", "category", ("no", "yes"))
        table = table.derive(column, name, coded(column.levels, (55,)))
    return table


def in_waves(table, count):
    """As long data, whose subjects have their rows in different parts."""

    def number(ids):
        return ids.cast(str).str.slice(1).cast(int)

    size, levels = table.n // count, tuple("abc"[:count])
    table = table.derive(
        Column("who", "identifier"), "order_id", lambda v: (number(v) * 7 % size).cast(str)
    )
    column = Column("wave", "category", levels)
    return table.derive(
        column, "order_id", lambda v: from_codes((number(v) // size).to_numpy(), levels)
    )


def case(verb, *columns, **options):
    return lambda table, _: verb(graded(table), *columns, **options)


def matched(verb, outcome, count):
    return lambda table, _: verb(in_waves(graded(table), count), outcome, by="wave", subject="who")


def each(suffix, count):
    return [f"{name} {suffix}" for name in NUMBERS[:count]]


compare = partial(sw.compare, challenge=False)
CASES = {
    "compare two groups": case(sw.compare, "spend", by="member", steps=True),
    "compare many groups": case(compare, "refund", by="region"),
    "anova by a number": case(test.anova, "spend", by="visits", equal_var=True),
    "compare pairs": case(sw.compare, "before", "after"),
    "compare three columns": case(compare, "before", "visits", "chance"),
    "compare separate columns": case(compare, "before", "spend", independent=True),
    "compare by subject": matched(sw.compare, "spend", 2),
    "compare three waves": matched(compare, "before", 3),
    "compare an ordinal": case(compare, "spend grade", by="member"),
    "compare an ordinal in many groups": case(compare, "spend grade", by="region"),
    "compare paired ordinals": case(compare, *each("grade", 2)),
    "compare an ordinal by subject": matched(compare, "after grade", 3),
    "compare a category": case(sw.compare, "bought", by="region"),
    "compare a category by subject": matched(compare, "bought", 2),
    "z": case(test.z, "spend", by="member", sigma=12),
    "one-sample t": case(test.t, "refund", mu=3),
    "pooled t": case(test.t, "spend", by="member", equal_var=True, steps=True),
    "paired t": case(test.t, "before", "after", paired=True, alternative="less"),
    "equivalence": case(test.equivalence, "before", by="member", margin=1),
    "welch anova": case(test.anova, "spend", by="region"),
    "anova": case(test.anova, *NUMBERS, equal_var=True),
    "repeated anova": matched(test.anova, "spend", 3),
    "one proportion": case(test.proportion, "bought"),
    "two proportions": case(test.proportion, "bought", by="member"),
    "goodness of fit": case(test.fit, "region", proportions=[4, 3, 2, 1]),
    "independence": case(test.independence, "region", "spend grade"),
    "fisher": case(test.fisher, "member", "bought"),
    "mantel-haenszel": case(test.mantel_haenszel, "member", "bought", within="visits"),
    "mcnemar": case(test.mcnemar, *each("pass", 2)),
    "bowker": case(test.mcnemar, *each("grade", 2)),
    "cochran": case(test.cochran, *each("pass", 3)),
    "factorial anova": case(test.anova, "spend", by=["region", "member"]),
    "mixed anova": case(test.anova, "before", "after", by="region", paired=True),
    "mann-whitney": case(test.mann_whitney, "refund", by="member", steps=True),
    "mann-whitney of columns": case(test.mann_whitney, "before", "visits", alternative="greater"),
    "wilcoxon": case(test.wilcoxon, "before", "after", steps=True),
    "one-sample wilcoxon": case(test.wilcoxon, "after", mu=50.1),
    "wilcoxon by subject": matched(test.wilcoxon, "refund", 2),
    "kruskal": case(test.kruskal, "spend", by="region"),
    "kruskal in many groups": case(test.kruskal, "refund", by="visits"),
    "friedman": case(test.friedman, *NUMBERS),
    "shapiro": case(test.shapiro, "spend", by="region"),
    "levene": case(test.levene, "spend", by="region"),
    "levene about the mean": case(test.levene, "refund", by="member", center="mean"),
}
ON_SPARK = [
    "compare two groups",
    "compare a category",
    "pooled t",
    "repeated anova",
    "mixed anova",
    "independence",
    "mann-whitney",
    "wilcoxon",
    "kruskal",
]
