"""False alarms and misses in the reports and in the challenges."""

import sys

import numpy as np

import statwright as sw

TITLE = "Answers"
METHOD = """
Each row is 1,000 tables, each from its own seed. A table has 60, 120 or 250 rows (twice that for a
reversal of two groups) and, besides what is planted, eight columns of noise. Noise is normal; or
skewed (log-normal, Pareto, counts, and amounts that are 85% zeros); or gappy (5% to 40% missing);
or has rare levels (down to 1%); or is a mixture of all. The target is a number or a label in turn,
and of the same kind as the noise. A claim is a supported association or a listed relationship.
Reports are made without their prediction. A few thresholds of the challenges were adjusted after
trials on the first 100 seeds, so those tables are not an independent test.

In a table with plain effects, three columns and two that are correlated at 0.5 each add to the
target. A planted reversal has three groups or a number that moves x and y together, against a
correlation of -0.45 within. A planted confounder leaves none within. A planted leak is the target
in other units, cut into bands, relabelled, or a column filled in only after the event. A missing
code is -999, -99, 999 or 9999 in 2% to 10% of a column of ages. A single row lies 8 to 15 SDs out
on both of two unrelated columns of 20 to 60 rows.

From "Two confounders" on, a row is 400 tables. Two confounders each add to x and to y, which have
no other link, and two groups are x above and below 0. A doubt is a `simpson`, a `weakened`, a
`second_outcome` or a `regression_to_mean`. Where results are counted "of claims", the tables are
those with p < 0.05. The real effects beside them keep about 80% of their size with both held fixed.
In schools, all three belong to 24 schools of 10 pupils. A weak effect is 2.5 standard errors.

For regression to the mean, two measurements correlate at 0.6; the groups are chosen by the first,
with noise; and the extreme cases are its top 30%, half as many as a table has rows. A real change
is 0.8 SD, or a fall by 30% of a log-normal amount, in cases chosen by lot.

A design has a treatment by three heats in 4 to 16 blocks. Its target is a number, or overdispersed
events out of trials. A factor or an interaction that the opening calls clear is a claim too.

The openings were also read on three sets of 30 tables from R packages, none of which had been used
in building them. For each set, a model that had not seen the code first wrote down three things to
say of each table. An opening passed if it said two of them and nothing false or trivial. By that
model-labelled count, both openings passed for 45 of the 90 tables; the aim is 24 in 30. Most
failures took the wrong column for the subject, told a link that holds by construction, or took a
code for an amount. Each set was judged before the faults that it showed were mended, so a new count
needs other tables. The sets hold no ledger of sales.

- Both passed for 17, the plain one for 17 and that with a target for 24: AchievementAwardsRCT,
  aSAH, baltimore, banque, bh1996, biocAccess, CHFLS, cnc2003, danishmulti, detailing, dmft,
  dystrophy, ehd, endometrial, fourD, meuse, MortalityRates, msft.dat, orangeJuice, patent,
  properties, puzzles, tankdat, tempb, trypanosome, tumor, USCancerRates, USmelanoma, wg93, wonions.
- Both passed for 13, the plain one for 14 and that with a target for 19: aneur, barolo,
  betablocker, cardio, coalition, columbus, dat.bangertdrowns2004, DHF99, ecc2, evap, FacialBurns,
  fdd, Finance, fulmar, GlaucomaM, icu.pneu, livmet, lossalae, lq2002, margarine, marijuana, MU284,
  Nethvote, paneldat, potatoes, pwt9.1, steps, SWXLP, univbct, urban_agglomerations.
- Both passed for 15, the plain one for 16 and that with a target for 19: Angeville,
  belgianmunicipalities, bmi.nz, dat.crede2010, DLBCL, ears, endosulfan, EuropeanValuesStudy,
  GermanM1, hormone, jura.pred, kangaroo, ldsgrowth, Mehta, olym08, pancreas, pcb, PensionFund,
  PErisk, Planning, rat.diet, RTdata, SeatacWeather, seatshare, sherifdat, staph, tortues,
  USairpollution, worksurv, worldbank.
"""
TABLES, LATER_TABLES = 1000, 400
KINDS = ("normal", "skewed", "gappy", "rare levels")


def label(rng, n, shares):
    return rng.choice(list("abcdefgh"[: len(shares)]), n, p=shares).tolist()


def column(rng, n, kind, index):
    if kind == "mixed":
        kind = rng.choice(KINDS)
    if kind == "skewed":
        amounts = rng.lognormal(size=n) * (rng.random(n) < 0.15)
        return (rng.lognormal(0, 1.5, n), rng.pareto(1.5, n), rng.poisson(0.4, n), amounts)[
            index % 4
        ]
    if kind == "rare levels":
        shares = ([0.9, 0.1], [0.7, 0.2, 0.06, 0.03, 0.01], [0.85, 0.05, 0.05, 0.05])
        return label(rng, n, shares[index % 3]) if index % 4 else rng.poisson(0.2, n)
    values = rng.normal(size=n).tolist() if index % 3 else label(rng, n, [0.4, 0.3, 0.3])
    lost = rng.random(n) < rng.uniform(0.05, 0.4) * (kind == "gappy")
    return [None if gone else value for value, gone in zip(values, lost, strict=True)]


def noise(rng, n, kind="mixed"):
    return {f"v{index}": column(rng, n, kind, index) for index in range(8)}


def size(seed):
    return (60, 120, 250)[seed % 3]


def report(data, target="y"):
    return sw.report(data, target=target, predict=False)


def has(result, code, name=None):
    return any(f.code == code and (name is None or name in f.columns) for f in result.findings)


def yes_no(flags):
    return np.where(flags, "yes", "no").tolist()


def claims(result):
    """The opening can also call a design's factor clear, or an interaction."""
    said = " ".join(point["text"] for point in result.tables["highlights"])
    return result.n_supported > 0 or "that is clear" in said or "The link with" in said


def designed(rng, seed):
    """A treatment by three heats in blocks, with a number or with overdispersed events."""
    blocks = (4, 8, 16)[seed % 3]
    block, arm, heat = np.indices((blocks, 2, 3)).reshape(3, -1)
    data = {"block": [f"b{at}" for at in block], "treatment": yes_no(arm), "heat": 10 * heat + 20}
    if seed % 2:
        return claims(report(data | {"y": rng.normal(size=len(arm))}))
    n = rng.integers(20, 200, len(arm))
    return claims(report(data | {"n": n, "y": rng.binomial(n, rng.beta(6, 24, len(n)))}))


def target_claims(kind):
    def trial(rng, seed):
        n = size(seed)
        while True:
            y = column(rng, n, kind, seed // 3)
            try:
                result = report(noise(rng, n, kind) | {"y": y})
            except sw.StatwrightError:
                continue  # The target hardly varies.
            return claims(result) or has(result, "leak")

    return trial


def plain_claims(kind):
    return lambda rng, seed: bool(sw.report(noise(rng, size(seed), kind)).tables["relationships"])


def plain_effects(rng, seed):
    n = size(seed)
    a, b, c = rng.normal(size=(3, n))
    c = 0.5 * b + 0.75**0.5 * c
    group, skewed = rng.random(n) < 0.5, rng.lognormal(0, 0.7, n)
    y = 0.7 * a + 0.5 * b + 0.5 * c + 0.9 * group + 0.4 * skewed + rng.normal(size=n)
    planted = {"a": a, "b": b, "c": c, "g": yes_no(group), "s": skewed}
    return noise(rng, n) | planted | {"y": yes_no(y > np.median(y)) if seed % 2 else y}


def wolf(run, *codes):
    def trial(rng, seed):
        result = run(plain_effects(rng, seed))
        return any(has(result, code) for code in codes)

    return trial


def confounded(rng, seed, within):
    n = size(seed)
    z = rng.integers(0, 3, n) - 1.0 if seed % 2 else rng.normal(0, 0.8, n)
    own = rng.normal(size=n)
    y = 2.2 * z + within * own + rng.normal(size=n)
    held = [f"site {value + 2:.0f}" for value in z] if seed % 2 else z
    return noise(rng, n) | {"x": 2.2 * z + own, "z": held, "y": y}


def reversal(run, within=-0.5):
    return lambda rng, seed: has(run(confounded(rng, seed, within)), "simpson", "z")


def reversal_of_groups(rng, seed):
    n = 2 * size(seed)
    z = rng.random(n) < 0.5
    arm = rng.random(n) < np.where(z, 0.85, 0.15)
    data = {"arm": yes_no(arm), "z": yes_no(z), "y": 3.5 * z - arm + rng.normal(size=n)}
    return has(sw.compare(noise(rng, n) | data, "y", by="arm"), "simpson", "z")


def leak(rng, seed):
    data, kind = plain_effects(rng, seed), seed // 2 % 2
    y = np.array(data["y"])
    if seed % 2:
        after = [
            value if event else None for value, event in zip(data["s"], y == "yes", strict=True)
        ]
        data["later"] = after if kind else np.where(y == "yes", "closed", "open").tolist()
    else:
        bands = np.array(["low", "middle", "high"])[np.digitize(y, np.quantile(y, [0.3, 0.7]))]
        data["later"] = bands.tolist() if kind else (2.2 * y + 3).round(2)
    return has(report(data), "leak", "later")


def missing_code(rng, seed):
    data, n = plain_effects(rng, seed), size(seed)
    age = rng.integers(18, 80, n)
    lost = rng.choice(n, round(n * rng.uniform(0.02, 0.1)), replace=False)
    age[lost] = code = rng.choice([-999, -99, 999, 9999])
    findings = report(data | {"age": age}).findings
    return any("age" in f.columns and f"{code}" in f.message.replace(",", "") for f in findings)


def single_row(run):
    def trial(rng, seed):
        x, y = rng.normal(size=(2, (20, 40, 60)[seed % 3]))
        x[3], y[3] = rng.uniform(8, 15, 2)
        return any(f.code == "fragile" and 4 in f.rows for f in run({"x": x, "y": y}).findings)

    return trial


def doubts(result):
    return any(has(result, code) for code in DOUBTS)


def two_confounders(rng, seed, effect):
    n = size(seed)
    a, b, own, rest = rng.normal(size=(4, n))
    x = a + b + own
    y = effect * x + (0.5 if effect else 1) * (a + b) + rest
    return noise(rng, n) | {"x": x, "a": a, "b": b, "y": y}


def in_schools(rng, seed, effect):
    school = np.repeat(np.arange(24), 10)
    a, b, own, rest = rng.normal(size=(4, 24))[:, school]
    x = a + b + own
    y = effect * x + (0.5 if effect else 1) * (a + b) + 0.7 * rest + rng.normal(size=240)
    return noise(rng, 240) | {"school": school, "x": x, "a": a, "b": b, "y": y}


def weak_effect(rng, seed, statistic):
    x, rest = rng.normal(size=(2, n := size(seed)))
    return noise(rng, n) | {"x": x, "y": statistic / n**0.5 * x + rest}


def of_claims(draw, run, effect=0.0, naming=()):
    """None where the analysis claims nothing."""

    def trial(rng, seed):
        result = run(draw(rng, seed, effect))
        if not (result.tables.get("terms") or [result.values])[0]["p_value"] < 0.05:
            return None
        named = {name for f in result.findings if f.code in DOUBTS for name in f.columns}
        return named == {"x", "y", *naming} if naming else doubts(result)

    return trial


def by_halves(data):
    x = data.pop("x")
    return compare(data | {"g": yes_no(x > 0)})


def measured_twice(rng, n):
    lasting, first, second = rng.normal(size=(3, n))
    return (0.6**0.5 * lasting + 0.4**0.5 * own for own in (first, second))


def change_by_group(by_start):
    def trial(rng, seed):
        first, second = measured_twice(rng, n := size(seed))
        chosen = by_start * first + 0.7 * rng.normal(size=n) > 0
        second = second + (0 if by_start else 0.8) * chosen
        data = {"m": first, "k": second, "y": second - first, "g": yes_no(chosen)}
        return has(compare(noise(rng, n) | data), "regression_to_mean")

    return trial


def before_and_after(kind):
    def trial(rng, seed):
        n = size(seed) // 2
        first, second = measured_twice(rng, round(n / 0.3) if kind == "extreme" else n)
        kept = np.argsort(-first)[:n]
        first, second = first[kept], second[kept] - 0.8 * (kind == "real")
        if kind == "skewed":
            first, second = np.exp(0.7 * first), 0.7 * np.exp(0.7 * second)
        return has(sw.compare({"m": first, "k": second}, "m", "k"), "regression_to_mean")

    return trial


def correlate(data):
    return sw.correlate(data, "x", "y")


def regress(data):
    return sw.regress(data, "y ~ x")


def compare(data):
    return sw.compare(data, "y", by="g")


def model(data):
    return sw.regress(data, "y ~ b + a")


DOUBTS = "simpson", "weakened", "second_outcome", "regression_to_mean"
VERBS = {"correlate": correlate, "regress": regress, "compare": by_halves}
DOUBTED, TO_MEAN, BOTH = (
    "a doubt, of claims",
    "regression_to_mean",
    "just those two named, of claims",
)
RARELY, MOSTLY = "at most 6.5%", "at least 90%"
TARGET, PLAIN, ALL = "report --target", "report", (*KINDS, "mixed")
LINES = [
    *((f"Noise, {kind}", TARGET, "any claim", RARELY, target_claims(kind)) for kind in ALL),
    *((f"Noise, {kind}", PLAIN, "any claim", RARELY, plain_claims(kind)) for kind in ALL),
    ("Plain effects", TARGET, "simpson or leak", RARELY, wolf(report, "simpson", "leak")),
    ("Plain effects", PLAIN, "simpson", RARELY, wolf(sw.report, "simpson")),
    ("Plain effects", "compare", "simpson or fragile", RARELY, wolf(compare, "simpson", "fragile")),
    ("Plain effects", "regress", "simpson or fragile", RARELY, wolf(model, "simpson", "fragile")),
    ("Reversal", TARGET, "simpson", MOSTLY, reversal(report)),
    ("Reversal", PLAIN, "simpson", MOSTLY, reversal(sw.report)),
    ("Reversal", "correlate", "simpson", MOSTLY, reversal(correlate)),
    ("Reversal", "regress", "simpson", MOSTLY, reversal(regress)),
    ("Reversal of two groups", "compare", "simpson", MOSTLY, reversal_of_groups),
    ("Confounder", "correlate", "simpson", "none set", reversal(correlate, within=0)),
    ("Leak", TARGET, "leak", MOSTLY, leak),
    ("Missing code", TARGET, "the code, named", MOSTLY, missing_code),
    ("Single row", "correlate", "fragile, naming it", MOSTLY, single_row(correlate)),
    ("Single row", "regress", "fragile, naming it", MOSTLY, single_row(regress)),
    *(("Two confounders", v, DOUBTED, MOSTLY, of_claims(two_confounders, VERBS[v])) for v in VERBS),
    ("Two confounders", "regress", BOTH, "none set", of_claims(two_confounders, regress, 0, "ab")),
    ("Two confounders of schools", "regress", DOUBTED, "none set", of_claims(in_schools, regress)),
    (
        "Real effect beside two",
        "regress",
        DOUBTED,
        RARELY,
        of_claims(two_confounders, regress, 1.3),
    ),
    ("Real effect in schools", "regress", DOUBTED, RARELY, of_claims(in_schools, regress, 1.3)),
    ("Weak effect", "regress", DOUBTED, RARELY, of_claims(weak_effect, regress, 2.5)),
    ("Plain effects", "compare", "a doubt", RARELY, wolf(compare, *DOUBTS)),
    ("Change, groups chosen by the start", "compare", TO_MEAN, MOSTLY, change_by_group(1)),
    ("Real change, groups by lot", "compare", TO_MEAN, RARELY, change_by_group(0)),
    (
        "Before and after, extreme cases",
        "compare",
        TO_MEAN,
        "none set",
        before_and_after("extreme"),
    ),
    ("Before and after, real change", "compare", TO_MEAN, RARELY, before_and_after("real")),
    ("The same, skewed", "compare", TO_MEAN, RARELY, before_and_after("skewed")),
    ("Noise, in a design", TARGET, "any claim", RARELY, designed),
]


def line(number, tables=TABLES):
    planted, command, counted, goal, trial = LINES[number]
    hits = [trial(np.random.default_rng([number, seed]), seed) for seed in range(tables)]
    share = f"{np.mean([hit for hit in hits if hit is not None]):.1%}"
    return {"Tables": planted, "Command": command, "Counted": counted, "Share": share, "Goal": goal}


def run():
    first = [planted for planted, *_ in LINES].index("Two confounders")
    return [line(at, TABLES if at < first else LATER_TABLES) for at in range(len(LINES))]


if __name__ == "__main__":
    for number in map(int, sys.argv[2:] or range(len(LINES))):
        print(number, *line(number, int(sys.argv[1])).values(), sep=" | ", flush=True)
