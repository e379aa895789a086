import polars as pl
from helpers import published

import statwright as sw
from agreement import Check

TITLE = "Survival"
# R stops once its likelihood changes in the twelfth digit.
FITTED = 1e-7
PACKAGES = {"gehan": "MASS", "Rossi": "carData", "melanoma": "boot", "channing": "boot"}


def data(name):
    rows = published(PACKAGES.get(name, "survival"), name)
    if name == "flchain":
        return rows.with_columns(years=pl.col("futime") // 365).drop("creatinine", "chapter")
    return rows.filter(pl.col("exit") > pl.col("entry")) if name == "channing" else rows


def cox(name, formula, **options):
    return lambda held=sw.read: sw.regress(held(data(name)), formula, challenge=False, **options)


def predicted(fit, rows, times):
    return lambda held=sw.read: fit(held).predict(rows, times=times)


def curves(name, time, rows=lambda rows: rows, **options):
    """R's call takes the rows as independent, though Gehan's and the kidneys' come in pairs."""
    return lambda held=sw.read: sw.describe(
        held(rows(data(name))), time, structure=False, **options
    )


def compared(name, time, **options):
    return lambda held=sw.read: sw.compare(held(data(name)), time, challenge=False, **options)


def from_68(rows):
    return rows.filter(pl.col("exit") > 816).with_columns(pl.col("entry").clip(816))


ROSSI = cox("Rossi", "Surv(week, arrest) ~ fin + age + prio")
VETERAN = cox("veteran", "Surv(time, status) ~ trt + celltype + karno")
LATE = {"status": "cens", "event": 1, "start": "entry"}
CHANNING = cox("channing", "exit ~ sex", **LATE)
LUNG, GEHAN = {"status": "status", "event": 2}, {"status": "cens", "event": 1, "by": "treat"}
CELLS = {"status": "status", "by": "celltype"}
FITS = {
    "Cox: lung": cox("cancer", "time ~ age + sex + ph.ecog", **LUNG),
    "Cox: veteran, with a category": VETERAN,
    "Cox: veteran, in strata": cox(
        "veteran", "Surv(time, status) ~ trt + karno + strata(celltype, prior)"
    ),
    "Cox: pbc, badly scaled": cox(
        "pbc", "Surv(time, status == 2) ~ age + log(bili) + alk.phos + I(alk.phos^2) + edema"
    ),
    "Cox: ovarian, with an offset": cox("ovarian", "Surv(futime, fustat) ~ rx + offset(age / 10)"),
    "Cox: Rossi, heavily tied": ROSSI,
    "Cox: flchain, in whole years": cox("flchain", "Surv(years, death) ~ age + sex + lambda"),
    "Cox: heart, changing predictors": cox(
        "heart", "Surv(start, stop, event) ~ age * transplant + surgery", structure=False
    ),
    "Cox: Channing House, late entry": CHANNING,
    "Cox: kidney, clustered": cox(
        "kidney", "Surv(time, status) ~ age + sex + disease", cluster="id", errors="cr1"
    ),
    "Cox: retinopathy, 197 pairs as strata": cox(
        "retinopathy", "Surv(futime, status) ~ trt + risk + strata(id)"
    ),
    "Cox: cgd, repeated events": cox(
        "cgd", "Surv(tstart, tstop, status) ~ treat + age", cluster="id", errors="cr1"
    ),
    "Cox: bladder, tied, in strata and clustered": cox(
        "bladder2",
        "Surv(start, stop, event) ~ rx + number + strata(enum)",
        cluster="id",
        errors="cr1",
    ),
    "Cox: tests of terms": VETERAN,
    "predicted survival: Rossi": predicted(
        ROSSI, {"fin": ["no", "yes"], "age": [18, 30], "prio": [12, 1]}, [20, 52]
    ),
    "predicted survival: veteran, in strata": predicted(
        cox("veteran", "Surv(time, status) ~ karno + strata(celltype)"),
        {"karno": [40, 80], "celltype": ["large", "adeno"]},
        [30, 100],
    ),
    "predicted survival: Channing House": predicted(
        CHANNING, {"sex": ["Female", "Male"]}, [900, 1050]
    ),
    "log-rank: Gehan, with its hazard ratio": compared("gehan", "time", structure=False, **GEHAN),
}
COUNTED = {
    "Kaplan–Meier: lung": curves("cancer", "time", by="sex", horizon=700, times=[180, 365], **LUNG),
    "Kaplan–Meier: veteran": curves("veteran", "time", horizon=150, times=[10, 100], **CELLS),
    "Kaplan–Meier: Gehan, tied": curves("gehan", "time", horizon=30, times=[8, 22], **GEHAN),
    "Kaplan–Meier: melanoma, one of three outcomes": curves(
        "melanoma", "time", status="status", event=1, horizon=3000, times=[1000, 2000]
    ),
    "Kaplan–Meier: Channing House from age 68": curves(
        "channing", "exit", from_68, by="sex", horizon=1100, times=[900, 1000], **LATE
    ),
    "Kaplan–Meier: every step of kidney": curves("kidney", "time", status="status", by="sex"),
    "log-rank: lung": compared("cancer", "time", by="sex", **LUNG),
    "log-rank: Rossi, heavily tied": compared("Rossi", "week", status="arrest", by="fin"),
    "log-rank: veteran, four groups": compared("veteran", "time", **CELLS),
    "log-rank: veteran, each pair": compared("veteran", "time", **CELLS),
    "log-rank: Channing House, late entry": compared("channing", "exit", by="sex", **LATE),
}
CHECKS = [
    *(Check(name, run) for name, run in COUNTED.items()),
    *(Check(name, run, FITTED) for name, run in FITS.items()),
]
