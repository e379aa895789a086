import statwright as sw

LINEAR = "spend ~ before + visits * member + region"


def drawn(result):
    """The result with the points of its charts, which must not depend on the split either."""

    def charts(blocks):
        for block in blocks:
            yield from charts(block.blocks) if hasattr(block, "blocks") else [block]

    points = [
        [list(map(float, own)) for own in (layer.x, layer.y) if not isinstance(own[0], str)]
        for chart in charts(result.body)
        for layer in getattr(chart, "layers", ())
        if layer.x is not None and layer.y is not None and len(layer.x) and len(layer.y)
    ]
    findings = [(f.code, f.message, f.count, f.rows) for f in result.findings]
    return {"values": result.values, **result.tables, "findings": findings, "points": points}


def fit(*formulas, **options):
    return lambda t, _: drawn(sw.regress(t, *formulas, challenge=False, **options))


CASES = {
    "regress": fit(LINEAR),
    "regress rivals": fit(LINEAR, "spend ~ before", errors="classical"),
    "regress weighted": fit("spend ~ before + day", weights="visits"),
    "regress tied influence": fit("visits ~ member"),
    "regress few clusters": fit("spend ~ before + member", cluster="region"),
    "regress many clusters": fit(LINEAR, cluster="remark"),
    "regress ar1": fit("spend ~ before + member", ar1=True),
    "regress ml": fit("spend ~ after + member", missing="ml"),
    "regress logistic": fit("bought ~ before + region + member"),
    "regress poisson": fit("visits ~ spend + member", exposure="chance", cluster="day"),
    "regress multinomial": fit("region ~ before", cluster="remark"),
    "regress ordinal": fit("visits ~ spend", family="ordinal"),
}
ON_SPARK = ["regress", "regress logistic"]
