from helpers import published

import statwright as sw
from agreement import Check

TITLE = "Factorial, repeated and mixed ANOVA"
# R's qtukey promises four digits. lmer searches without gradients, and its df rest on differences.
TUKEY, SEARCHED = 1e-4, 1e-3
PACKAGES = {
    "datasets": "ToothGrowth ChickWeight",
    "carData": "Moore Salaries OBrienKaiserLong WeightLoss",
    "MASS": "quine",
    "nlme": "Oats Orthodont",
}


def check(title, columns, by, tolerance=1e-9, verb=sw.test.anova, lost=(), **options):
    """The title starts with the name of the data set."""

    def run():
        name = title.split(":")[0]
        data = published(next(p for p, names in PACKAGES.items() if name in names.split()), name)
        kept = [row for row in range(len(data)) if row + 1 not in lost]
        return verb(data[kept], *columns.split(), by=by.split(), **options)

    return Check(title, run, tolerance)


CHECKS = [
    check("ToothGrowth: balanced", "len", "supp dose"),
    check("Moore: unbalanced", "conformity", "fcategory partner.status"),
    check("Moore: simple effects", "conformity", "fcategory partner.status", TUKEY, equal_var=True),
    check("Salaries: three factors", "salary", "rank discipline sex"),
    check("quine: an empty cell", "Days", "Age Lrn Sex"),
    check("Orthodont: between and within", "distance", "Sex age", subject="Subject"),
    check("Oats: two factors within", "yield", "Variety nitro", subject="Block", equal_var=True),
    check(
        "OBrienKaiserLong: two between and two within",
        "score",
        "treatment gender phase hour",
        subject="id",
    ),
    check(
        "OBrienKaiserLong: averaged, with simple effects",
        "score",
        "treatment phase",
        TUKEY,
        subject="id",
        equal_var=True,
    ),
    check("WeightLoss: wide and unbalanced", "wl1 wl2 wl3", "group", verb=sw.compare),
    check("ChickWeight: dropouts left out", "weight", "Diet Time", subject="Chick"),
    check(
        "ChickWeight: dropouts kept", "weight", "Diet Time", SEARCHED, sw.compare, subject="Chick"
    ),
    check(
        "Oats: three plots lost",
        "yield",
        "Variety nitro",
        SEARCHED,
        sw.compare,
        lost=(3, 20, 41),
        subject="Block",
    ),
]
