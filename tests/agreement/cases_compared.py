from helpers import FIXTURES, published

import statwright as sw
from agreement import Check

TITLE = "Comparisons in clusters and under weights"


def on(outcome, by="h", **options):
    def run():
        table = sw.read(FIXTURES / "regression.csv", types={"grade": "ordinal"})
        return sw.compare(table, outcome, by=by, structure=False, challenge=False, **options)

    return run


def chicks():
    return sw.compare(published("datasets", "ChickWeight"), "weight", by="Diet", challenge=False)


STAGED = {"cluster": "site", "survey_weights": "w"}
CHECKS = [
    Check("two means in clusters", on("y", cluster="site")),
    Check("two shares in clusters", on("won", cluster="site")),
    Check("from a baseline in clusters", on("y", cluster="site", baseline="x")),
    Check("several means in clusters", chicks),
    Check("two factors in clusters", on("y", ["g", "h"], cluster="site")),
    Check("two weighted means", on("y", survey_weights="w")),
    Check("two weighted shares in clusters", on("won", **STAGED)),
    Check("weighted ranks", on("grade", **STAGED)),
    Check("weighted ratios", on("y", per="x", **STAGED)),
]
