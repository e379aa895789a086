import statwright as sw

TABLE = ["spend", "visits", "refund", "region", "member", "bought", "day"]

CASES = {
    "rules of a table": lambda t, _: sw.rules(t, columns=TABLE, min_count=150),
    "closed itemsets of a table": lambda t, _: sw.rules(
        t, columns=TABLE, min_support=0.1, closed=True
    ),
    "rules of a matrix": lambda t, _: sw.rules(
        t, columns=["refund", "member", "bought", "visits"], layout="matrix"
    ),
    "rules of order lines": lambda t, _: sw.rules(t, basket="day", item="region"),
    "rules of an item in each cell": lambda t, _: sw.rules(
        t, columns=["region", "visits"], layout="lines"
    ),
    "report on a target": lambda t, _: sw.report(t, target="spend", predict=False),
    "report on a yes-or-no target": lambda t, _: sw.report(
        t, target="bought", rows=False, predict=False
    ),
}
ON_SPARK = ["rules of a table", "rules of order lines", "report on a target"]
