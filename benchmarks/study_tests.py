"""Do the default tests hold their error rate, and do their intervals cover?"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from math import sqrt
from statistics import NormalDist

import numpy as np

import statwright as sw
from statwright import test

TITLE = "Error rates and coverage of the tests"
RUNS = 2000
METHOD = f"""
Each line runs the public function with its defaults on {RUNS:,} seeded data sets. "Rejects" is the
share of conclusions that claim evidence when the null hypothesis holds, and should be at most 5%.
"Covers" is the share of 95% intervals that hold the true value, and "effect covers" is the same
for the effect size. For many groups, "covers" means that the intervals of all pairs hold at once.
Where `compare` resamples small groups, the "classical" columns give the same rates for Welch's test
and Games–Howell on the same data. Chance alone moves a rate by about
±{196 * sqrt(0.05 * 0.95 / RUNS):.1f} points.

Some rates are missed. Figures that are not in the table come from 3,000 or 4,000 data sets, run
through the methods written in plain NumPy.

- A named t-test is never swapped, and fails on few, very skewed values. The studentized bootstrap
  does better, but covers only 92% on 20 lognormal values.
- No method that we tried holds 5% for small skewed groups that differ in spread. For 10 lognormal
  values beside 40 with half the SD, Welch's test rejects 14% and `compare` 10%. Hall's correction
  for skewness gives 5% there, but 11% when the small group has a quarter of the SD, where `compare`
  gives 6%.
- Dunnett's C misses in 7 to 11% of skewed data sets whose groups run from 3 or 4 rows to 20 or 30.
  Games–Howell misses in 11 to 21%.
- Outside the sizes that `compare` resamples, Welch's F rejects too often on skewed values: 7% for
  six exponential groups of 10.
"""
Rng = np.random.Generator
# The challenges take most of the time, and change no p-value or interval.
compare = partial(sw.compare, challenge=False)


@dataclass(frozen=True)
class Scenario:
    """``truth`` is what the estimate is after, and ``effect`` the name and true size of another."""

    name: str
    data: str
    run: Callable[[Rng], sw.Result]
    null: bool = True
    truth: float | None = 0.0
    effect: tuple[str, float] | None = None


def long(groups: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    return {"y": np.concatenate(groups), "g": np.repeat(range(len(groups)), list(map(len, groups)))}


def normals(verb, means, sds, sizes):
    def run(rng: Rng) -> sw.Result:
        return verb(long(list(map(rng.normal, means, sds, sizes))), "y", by="g")

    return run


def skewed(shape: str, sizes: Sequence[int], spreads: Sequence[float] = (1,)):
    """Groups with one mean. The first few have these ``spreads``, and the others 1."""
    mean = {"exponential": 1, "lognormal": np.exp(0.5)}[shape]

    def run(rng: Rng) -> sw.Result:
        each = zip_longest(sizes, spreads, fillvalue=1)
        groups = [spread * (getattr(rng, shape)(size=n) - mean) for n, spread in each]
        return compare(long(groups), "y", by="g")

    return run


def repeated(verb, n: int, sds: Sequence[float], shift: float = 0.0, **options):
    def run(rng: Rng) -> sw.Result:
        values = rng.normal(size=(n, 1)) + rng.normal(0, sds, (n, len(sds)))
        values[:, 0] += shift
        columns = dict(zip("abcd", values.T, strict=False))
        return verb(columns, *columns, **options)

    return run


def shares(chances: Sequence[float], sizes: Sequence[int]):
    def run(rng: Rng) -> sw.Result:
        groups = [1 * (rng.random(n) < chance) for chance, n in zip(chances, sizes, strict=True)]
        return compare(long(groups), "y", by="g")

    return run


def paired_shares(n: int, chances: Sequence[float]):
    def run(rng: Rng) -> sw.Result:
        latent = (rng.normal(size=(n, 1)) + rng.normal(size=(n, len(chances)))) / sqrt(2)
        events = 1 * (latent < [NormalDist().inv_cdf(chance) for chance in chances])
        columns = dict(zip("abcd", events.T, strict=False))
        return compare(columns, *columns)

    return run


def strata(rng: Rng, odds_ratio: float) -> sw.Result:
    odds = np.outer([0.3, 0.6, 1, 2], [odds_ratio, 1])
    events = rng.binomial(15, odds / (1 + odds))
    return test.mantel_haenszel(table=np.stack([events, 15 - events], axis=2).reshape(4, 4))


def means() -> Iterator[Scenario]:
    d, eta = "cohens_d", "eta_squared"
    yield Scenario(
        "One-sample t",
        "normal, n = 8",
        lambda r: test.t({"y": r.normal(size=8)}, "y"),
        effect=(d, 0),
    )
    yield Scenario(
        "One-sample t",
        "lognormal, n = 20",
        lambda r: test.t({"y": r.lognormal(size=20)}, "y", mu=np.exp(0.5)),
        truth=np.exp(0.5),
    )
    yield Scenario(
        "Paired t",
        "n = 12, d = 0.71",
        repeated(compare, 12, [1, 1], 1),
        False,
        1,
        (d, sqrt(0.5)),
    )
    yield Scenario(
        "Welch's t",
        "n = 10 and 40, SD 3 and 1",
        normals(compare, [0, 0], [3, 1], [10, 40]),
        effect=(d, 0),
    )
    pooled = sqrt((9 * 9 + 39) / 48)
    yield Scenario(
        "Welch's t",
        "the same, 2 apart",
        normals(compare, [2, 0], [3, 1], [10, 40]),
        False,
        2,
        (d, 2 / pooled),
    )
    yield Scenario(
        "Welch's t",
        "exponential, n = 30 and 30",
        lambda r: compare(long(r.exponential(size=(2, 30))), "y", by="g"),
    )
    sds, sizes = np.array([4, 2, 1, 1]), np.array([8, 12, 20, 30])
    yield Scenario("Welch's ANOVA", "n = 8 to 30, SD 4 to 1", normals(compare, [0] * 4, sds, sizes))
    yield Scenario(
        "Welch's ANOVA", "twenty groups of 4", normals(compare, [0] * 20, [1] * 20, [4] * 20)
    )
    centres = np.array([2, 0, 1, 0])
    between = np.sum(sizes * (centres - np.average(centres, weights=sizes)) ** 2)
    share = between / (between + np.sum((sizes - 1) * sds**2))
    yield Scenario(
        "Welch's ANOVA",
        "the same, means 2, 0, 1, 0",
        normals(compare, centres, sds, sizes),
        False,
        None,
        (eta, share),
    )
    yield Scenario(
        "Repeated-measures ANOVA",
        "n = 12, SD 3, 1, 1, 0.5",
        repeated(compare, 12, [3, 1, 1, 0.5]),
    )
    yield Scenario(
        "Equivalence",
        "n = 60, mean on the margin",
        lambda r: test.equivalence({"y": r.normal(0.5, 1, 60)}, "y", margin=0.5),
        truth=None,
    )


def counts() -> Iterator[Scenario]:
    yield Scenario(
        "One proportion",
        "n = 50, p = 0.2",
        lambda r: test.proportion(successes=r.binomial(50, 0.2), n=50, p=0.2),
        truth=0.2,
    )
    yield Scenario(
        "Chi-square or Fisher",
        "n = 40 and 60, p = 0.3",
        shares([0.3, 0.3], [40, 60]),
        effect=("odds_ratio", 1),
    )
    yield Scenario(
        "Chi-square or Fisher",
        "n = 10 and 12, p = 0.3",
        shares([0.3, 0.3], [10, 12]),
        effect=("odds_ratio", 1),
    )
    yield Scenario(
        "Chi-square or Fisher",
        "n = 40 and 60, p = 0.5 and 0.2",
        shares([0.5, 0.2], [40, 60]),
        False,
        0.3,
        ("risk_ratio", 2.5),
    )
    yield Scenario(
        "Chi-square or Fisher", "four groups of 30, p = 0.3", shares([0.3] * 4, [30] * 4)
    )
    yield Scenario(
        "Goodness of fit",
        "n = 100, 9:3:3:1",
        lambda r: test.fit(
            counts=r.multinomial(100, np.array([9, 3, 3, 1]) / 16), proportions=[9, 3, 3, 1]
        ),
        truth=None,
    )
    yield Scenario("McNemar", "n = 40, p = 0.4", paired_shares(40, [0.4, 0.4]))
    yield Scenario("McNemar", "n = 40, p = 0.6 and 0.4", paired_shares(40, [0.6, 0.4]), False, 0.2)
    yield Scenario("Cochran's Q", "n = 25, four conditions", paired_shares(25, [0.4] * 4))
    yield Scenario("Mantel–Haenszel", "four strata of 30", lambda r: strata(r, 1), truth=1)
    yield Scenario("Mantel–Haenszel", "the same, odds ratio 3", lambda r: strata(r, 3), False, 3)


def ranks() -> Iterator[Scenario]:
    r_name, higher = "rank_biserial", 2 * NormalDist().cdf(1 / sqrt(2)) - 1
    yield Scenario(
        "Mann–Whitney",
        "five levels, n = 12 and 18",
        lambda r: test.mann_whitney(long([r.integers(0, 5, n) for n in (12, 18)]), "y", by="g"),
        effect=(r_name, 0),
    )
    yield Scenario(
        "Mann–Whitney",
        "Cauchy, n = 30 and 50",
        lambda r: test.mann_whitney(long([r.standard_cauchy(n) for n in (30, 50)]), "y", by="g"),
        effect=(r_name, 0),
    )
    yield Scenario(
        "Mann–Whitney",
        "normal, n = 8 and 30, 1 apart",
        normals(test.mann_whitney, [1, 0], [1, 1], [8, 30]),
        False,
        1,
        (r_name, higher),
    )
    yield Scenario("Wilcoxon", "n = 15", repeated(test.wilcoxon, 15, [1, 1]), effect=(r_name, 0))
    yield Scenario(
        "Wilcoxon",
        "n = 60, 1 apart",
        repeated(test.wilcoxon, 60, [1, 1], 1),
        False,
        1,
        (r_name, 2 * NormalDist().cdf(1) - 1),
    )
    yield Scenario(
        "Kruskal–Wallis", "n = 12, 16 and 22", normals(test.kruskal, [0] * 3, [1] * 3, [12, 16, 22])
    )
    yield Scenario("Friedman", "n = 15, four conditions", repeated(test.friedman, 15, [1] * 4))
    yield Scenario(
        "Levene",
        "exponential, three groups of 20",
        lambda r: test.levene(long(r.exponential(size=(3, 20))), "y", by="g"),
        truth=None,
    )
    yield Scenario(
        "Shapiro–Wilk", "n = 30", lambda r: test.shapiro({"y": r.normal(size=30)}, "y"), truth=None
    )


def resampled() -> Iterator[Scenario]:
    yield Scenario(
        "Permutation",
        "lognormal, n = 5 and 8",
        lambda r: test.permutation(long([r.lognormal(size=n) for n in (5, 8)]), "y", by="g"),
        truth=None,
    )
    for n in (10, 50):
        yield Scenario(
            "Bootstrap of a mean",
            f"exponential, n = {n}",
            lambda r, n=n: test.bootstrap({"y": r.exponential(size=n)}, "y"),
            False,
            1,
        )


def small_groups() -> Iterator[Scenario]:
    yield Scenario(
        "Bootstrap of a mean",
        "lognormal, n = 20",
        lambda r: test.bootstrap({"y": r.lognormal(size=20)}, "y"),
        False,
        np.exp(0.5),
    )
    for shape, sizes, spread in [
        ("exponential", (10, 40), 1),
        ("lognormal", (20, 200), 1),
        ("exponential", (10, 40), 2),
        ("lognormal", (10, 10), 2),
    ]:
        data = f"{shape}, n = {sizes[0]} and {sizes[1]}" + f", SD {spread} to 1" * (spread > 1)
        yield Scenario("Welch's t", data, skewed(shape, sizes, [spread]))
    sizes, name = [3, 4, 6, 10, 20] * 2, "Welch's ANOVA"
    sds = np.linspace(3, 1, 10)
    yield Scenario(name, "ten groups of 3 to 20, SD 3 to 1", normals(compare, [0] * 10, sds, sizes))
    yield Scenario(name, "exponential, ten groups of 3 to 20", skewed("exponential", sizes))
    yield Scenario(name, "exponential, ten groups of 10", skewed("exponential", [10] * 10))


def holds(row, low: str, high: str, truth: float) -> bool:
    """An end that is null is open."""
    return (row[low] is None or row[low] <= truth) and (row[high] is None or truth <= row[high])


def outcomes(scenario: Scenario, result: sw.Result) -> dict[str, bool]:
    found = {}
    if scenario.null:
        found["Rejects"] = "too little evidence to say" not in result.conclusion
    if scenario.truth is not None:
        rows = result.tables.get("pairs") or [result.values]
        found["Covers"] = all(holds(row, "conf_low", "conf_high", scenario.truth) for row in rows)
        if "conf_low_classical" in rows[0]:
            ends = "conf_low_classical", "conf_high_classical"
            found["Classical covers"] = all(holds(row, *ends, scenario.truth) for row in rows)
    if scenario.null and "p_classical" in result.values:
        found["Classical rejects"] = result.p_classical <= 0.05
    if scenario.effect:
        name, size = scenario.effect
        found["Effect covers"] = holds(result.values, f"{name}_low", f"{name}_high", size)
    return found


SCENARIOS = [*means(), *counts(), *ranks(), *resampled(), *small_groups()]
RATES = "Rejects", "Covers", "Effect covers", "Classical rejects", "Classical covers"


def line(seed: int, scenario: Scenario) -> dict[str, object]:
    rng, found = np.random.default_rng(seed), []
    while len(found) < RUNS:
        # A rare draw has one outcome throughout, which is refused and claims nothing.
        with suppress(sw.StatwrightError):
            found.append(outcomes(scenario, scenario.run(rng)))
    rates = {
        name: f"{np.mean([one[name] for one in found]):.1%}" if name in found[0] else ""
        for name in RATES
    }
    return {"Method": scenario.name, "Data": scenario.data, **rates}


def run() -> list[dict[str, object]]:
    return [line(seed, scenario) for seed, scenario in enumerate(SCENARIOS)]
