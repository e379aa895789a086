import polars as pl

import statwright as sw
from scale import sales
from scale.cases_models import fit

LATE = "Surv(chance, before, bought) ~ spend + strata(member)"


def predicted(table, _):
    model = sw.regress(table, "Surv(before, member) ~ visits + strata(region)", challenge=False)
    return model.predict(sales().head(20).filter(pl.col("region").is_not_null()), times=[40, 55])


CASES = {
    "survival curves": lambda t, _: sw.describe(t, "before", status="bought", by="region"),
    "log-rank": lambda t, _: sw.compare(t, "after", status="bought", start="chance", by="region"),
    "clustered curves": lambda t, _: sw.describe(
        t, "after", status="bought", start="chance", by="member", cluster="day"
    ),
    "survey curves": lambda t, _: sw.describe(
        t, "after", status="bought", weights="visits", strata="region"
    ),
    "cox": fit("Surv(after, bought) ~ spend + member", cluster="remark"),
    "cox with ties that fill parts": fit("Surv(visits, bought) ~ member", challenge=False),
    "cox with late entry": fit(LATE, cluster="day", challenge=False),
    "cox survey": fit(LATE, survey_weights="visits", challenge=False),
    "cox predicts": predicted,
}
ON_SPARK = ["survival curves", "clustered curves", "cox with late entry"]
