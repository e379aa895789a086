import polars as pl
from helpers import published

import statwright as sw
from agreement import Check

TITLE = "Trials, absorbed effects, partial correlations and scales"
# R's factor analysis and glmmTMB stop their searches sooner.
SEARCHED = 1e-4
PACKAGES = {
    "MASS": "menarche Pima.tr",
    "datasets": "esoph swiss airquality attitude",
    "lme4": "cbpp",
    "AER": "Fatalities",
    "plm": "Grunfeld EmplUK Produc",
    "psych": "bfi",
}
ATTITUDE = ["rating", "complaints", "privileges", "learning", "raises", "critical", "advance"]
BFI = [f"{trait}{at}" for trait in "ACENO" for at in range(1, 6)]


def check(title, verb, *arguments, tolerance=1e-8, change=lambda frame: frame, **options):
    """The title starts with the name of the data set."""

    def run():
        name = title.split(":")[0]
        package = next(p for p, names in PACKAGES.items() if name in names.split())
        return verb(change(published(package, name)), *arguments, **options)

    return Check(title, run, tolerance)


def fit(title, formula, **options):
    return check(title, sw.regress, formula, challenge=False, structure=False, **options)


def with_shares(frame):
    return frame.with_columns(share=pl.col("Menarche") / pl.col("Total"))


def in_order(frame):
    return sw.read(frame, types={"type": "ordinal"}, order={"type": ["No", "Yes"]})


def sorted_as_text(frame):
    return sw.read(frame, order={name: sorted(set(frame[name])) for name in ("agegp", "alcgp")})


HERDS, DEATHS, PANEL = "incidence ~ C(period)", "fatal / pop ~ beertax", ["state", "year"]
CHECKS = [
    fit("menarche: trials", "Menarche ~ Age", trials="Total"),
    fit(
        "menarche: shares with weights",
        "share ~ Age",
        family="logistic",
        weights="Total",
        change=with_shares,
    ),
    fit(
        "esoph: successes and failures",
        "cbind(ncases, ncontrols) ~ agegp + alcgp",
        change=sorted_as_text,
    ),
    fit("cbpp: trials with HC3 errors", HERDS, trials="size", errors="hc3"),
    fit("cbpp: trials in clusters", HERDS, trials="size", cluster="herd", errors="cr1"),
    fit(
        "cbpp: trials with a random term",
        f"{HERDS} + (1 | herd)",
        trials="size",
        tolerance=SEARCHED,
    ),
    fit(
        "Fatalities: two effects, weighted",
        f"{DEATHS} + unemp",
        absorb=PANEL,
        weights="pop",
        errors="hc3",
    ),
    fit("Fatalities: clustered by state", DEATHS, absorb=PANEL, cluster="state", errors="cr1"),
    fit("Grunfeld: one effect", "inv ~ value + capital", absorb="firm"),
    fit(
        "EmplUK: unbalanced, clustered across the levels",
        "log(emp) ~ log(wage) + log(capital)",
        absorb="firm",
        cluster="year",
        errors="cr1",
    ),
    fit(
        "Produc: three effects, one within another",
        "log(gsp) ~ log(pcap) + unemp",
        absorb=[*PANEL, "region"],
        errors="hc3",
    ),
    check(
        "swiss: a partial correlation",
        sw.correlate,
        "Fertility",
        "Education",
        holding=["Agriculture", "Catholic"],
    ),
    check(
        "airquality: partial, by ranks, with gaps",
        sw.correlate,
        "Ozone",
        "Wind",
        holding="Temp",
        method="spearman",
        structure=False,
    ),
    check(
        "bfi: extraversion, two items reversed",
        sw.scale,
        BFI[10:15],
        reverse=["E1", "E2"],
        tolerance=1e-6,
    ),
    check("attitude: a scale", sw.scale, ATTITUDE, tolerance=1e-6),
    check("attitude: KMO and Bartlett's test", sw.reduce, ATTITUDE),
    check(
        "bfi: five factors by oblimin",
        sw.reduce,
        BFI,
        method="factor",
        components=5,
        rotation="oblimin",
        tolerance=SEARCHED,
    ),
    fit(
        "Pima.tr: a multinomial model's checks",
        "type ~ age + glu",
        family="multinomial",
        tolerance=1e-6,
    ),
    fit(
        "Pima.tr: an ordinal model's checks",
        "type ~ age + glu",
        family="ordinal",
        change=in_order,
        tolerance=1e-6,
    ),
]
