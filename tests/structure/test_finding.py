"""What a row is, in published tables whose design is documented and in tables made to a design."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from helpers import Apart, in_parts, published, tiny_budget

import statwright as sw
from statwright.methods.structure import glimpse
from statwright.methods.structure.found import find_structure


def roles(data):
    """The evident roles, by their columns."""
    found = find_structure(sw.read(data))
    held = {
        "units": [unit.column for unit in found.evident_units],
        "time": found.axis and found.axis.is_evident and list(found.axis.axis.columns),
        "censored": sorted(own.follow_up.columns for own in found.durations if own.is_evident),
        "weights": found.weights and found.weights.is_evident and found.weights.column,
    }
    return {role: columns for role, columns in held.items() if columns}


# Each design is as the data set's help page in R gives it.
DOCUMENTED = {
    "lme4/sleepstudy": {"units": ["Subject"]},
    "datasets/ChickWeight": {"units": ["Chick"]},
    "nlme/RatPupWeight": {"units": ["Litter"]},
    "mlmRev/guPrenat": {"units": ["cluster", "mom"]},
    "wooldridge/wagepan": {"units": ["nr"], "time": ["year"]},
    "plm/Cigar": {"units": ["state"], "time": ["year"]},
    "ggplot2/economics": {"time": ["date"]},
    "ggplot2/economics_long": {"time": ["date"]},
    "datasets/airquality": {"time": ["Month", "Day"]},
    "fpp3/aus_arrivals": {"time": ["Quarter"]},
    "survival/diabetic": {"units": ["id"], "censored": [["time", "status"]]},
    "mstate/ebmt3": {"censored": [["prtime", "prstat"], ["rfstime", "rfsstat"]]},
    "datasets/DNase": {"units": ["Run"]},
    "wooldridge/gpa3": {"units": ["id"]},
    "openintro/gdp_countries": {"units": ["country"]},
    "openintro/heart_transplant": {"censored": [["survtime", "survived"]]},
    "mosaicData/HELPrct": {
        "censored": [["daysanysub", "anysubstatus"], ["dayslink", "linkstatus"]]
    },
    "KMsurv/burn": {"censored": [["T1", "D1"], ["T2", "D2"], ["T3", "D3"]]},
    "Stat2Data/Hawks": {},
    "medicaldata/laryngoscope": {},
    "datasets/iris": {},
    "datasets/mtcars": {},
    "AER/NMES1988": {},
    "ISLR/Auto": {},
    "MASS/Boston": {},
    "MASS/hills": {},
    "datasets/warpbreaks": {},
}


@pytest.mark.parametrize("item", DOCUMENTED)
def test_a_documented_design_is_found_in_any_order_of_the_rows(item):
    frame = published(*item.split("/"))
    assert roles(frame) == DOCUMENTED[item]
    assert roles(frame.sample(fraction=1, shuffle=True, seed=1)) == DOCUMENTED[item]


def clustered(rng, sizes, label=int):
    unit = np.repeat(np.arange(len(sizes)), sizes)
    y = rng.normal(size=len(sizes))[unit] + rng.normal(size=len(unit))
    return pl.DataFrame({"k": [label(one + 1) for one in unit], "arm": unit % 2, "y": y})


@pytest.mark.parametrize("label", [int, "S{:02}".format, lambda n: chr(64 + n), lambda n: 37 * n])
def test_a_unit_may_be_called_anything(label):
    assert roles(clustered(np.random.default_rng(1), [25] * 12, label)) == {"units": ["k"]}


@pytest.mark.parametrize(("label", "is_unit"), [("{0}/{1}", True), ("{2}-{3}", False)])
def test_whole_plots_may_be_named_by_two_numbers_but_bands_are_no_units(label, is_unit):
    plot = np.repeat(np.arange(12), 4)
    rows = {
        "y": np.random.default_rng(1).normal(size=48),
        "bath": [f"bath {n // 3}" for n in plot],
        "position": np.tile(np.arange(1, 5), 12),
        "k": [label.format(n // 3 + 1, n % 3 + 1, 10 * n, 10 * n + 9) for n in plot],
    }
    assert roles(rows) == ({"units": ["k"]} if is_unit else {})


def test_units_of_unequal_size_are_found_though_they_are_numbered_by_size():
    assert roles(clustered(np.random.default_rng(2), range(3, 43, 2))) == {"units": ["k"]}


@pytest.mark.parametrize("seed", range(10))
def test_a_quantity_is_no_unit_whatever_follows_from_it(seed):
    rng = np.random.default_rng(seed)
    k, level = rng.integers(18, 60, 400), np.tile(np.arange(1, 11), 40)
    columns = {"k": k, "older": k > 40, "squared": k**2, "u": level, "mg": 2.5 * level}
    assert roles(columns | {"y": k / 5 + level + rng.normal(size=400)}) == {}


def test_copies_and_a_few_repeated_keys_are_no_units():
    rows = pl.DataFrame({"id": range(100), "y": np.random.default_rng(0).normal(size=100)})
    assert roles(pl.concat([rows, rows])) == {}
    assert roles(pl.concat([rows, rows[:3].with_columns(pl.col("y") + 1)])) == {}


DAYS = [date(2021, 1, 4) + timedelta(day) for day in range(84)]
WAYS_TO_WRITE_TIME = {
    "days": ({"d": DAYS}, "day", 7),
    "working days": ({"d": [day for day in DAYS if day.weekday() < 5]}, "day", 7),
    "weeks": ({"d": [DAYS[0] + timedelta(weeks=at) for at in range(30)]}, "week", 52),
    "ends of months": (
        {"d": [date(2020 + m // 12, m % 12 + 1, 1) - timedelta(1) for m in range(30)]},
        "month",
        12,
    ),
    "rounded decimal years": ({"time": np.round(1949 + np.arange(40) / 12, 2)}, "month", 12),
    "years under no name": ({"k": range(1980, 2010)}, "year", 1),
    "quarters as labels": (
        {"k": [f"Q{q % 4 + 1} {2010 + q // 4}" for q in range(24)]},
        "quarter",
        4,
    ),
    "year and month's name": (
        {"Year": [2019] * 6 + [2020] * 6}
        | {"Month": [date(2019, m % 12 + 1, 1).strftime("%b") for m in range(6, 18)]},
        "month",
        12,
    ),
    "year and week": (
        {"year": [2020] * 14 + [2021] * 9, "week": [*range(40, 54), *range(1, 10)]},
        "week",
        52,
    ),
    "date and hour": ({"date": sorted(DAYS[:3] * 24), "hour": [*range(24)] * 3}, "hour", 24),
}


@pytest.mark.parametrize(
    ("columns", "period", "season"), WAYS_TO_WRITE_TIME.values(), ids=WAYS_TO_WRITE_TIME
)
def test_an_axis_counts_periods_however_they_are_written(columns, period, season):
    frame = pl.DataFrame(columns)
    table = sw.read(frame.with_columns(y=np.random.default_rng(0).normal(size=len(frame))))
    axis = find_structure(table).axis.axis
    assert (axis.period, axis.season) == (period, season)
    steps = np.diff(axis.with_periods(table, "t").series("t"))
    assert set(steps) == ({1, 3} if len(frame) == 60 else {1})


@pytest.mark.parametrize("seed", range(10))
def test_dates_of_independent_cases_are_no_axis(seed):
    rng = np.random.default_rng(seed)
    days = [DAYS[0] + timedelta(int(day)) for day in rng.integers(0, 100, 80)]
    columns = {"date": days, "year": rng.integers(2000, 2020, 80), "time": rng.exponential(size=80)}
    assert roles(columns | {"shop": rng.choice(list("abc"), 80), "y": rng.normal(size=80)}) == {}


def test_a_study_that_closes_shows_its_status_under_any_name():
    ends = np.random.default_rng(0).exponential(30, 200).round() + 1
    rows = {"weeks": np.minimum(ends, 52), "k": np.where(ends < 52, 1, 2)}
    (found,) = find_structure(sw.read(rows)).durations
    assert (found.is_evident, found.follow_up.status, found.follow_up.event) == (True, "k", "1")


@pytest.mark.parametrize(
    ("duration", "status", "labels"),
    [
        ("time", "marital_status", ["single", "married"]),
        ("delivery_time", "status", ["paid", "unpaid"]),
        ("time", "correct", [0, 1]),
        ("age", "died", [0, 1]),
    ],
)
def test_not_every_time_beside_two_values_is_censored(duration, status, labels):
    rng = np.random.default_rng(0)
    rows = {duration: rng.exponential(30, 200), status: rng.choice(labels, 200)}
    assert not find_structure(sw.read(rows)).durations


@pytest.mark.parametrize(
    ("duration", "status"), [("times", "patient.vital_status"), ("rectime", "censrec")]
)
def test_a_status_may_be_qualified_and_a_few_times_may_be_below_0(duration, status):
    rng = np.random.default_rng(0)
    rows = {duration: [-7, *rng.exponential(30, 199)], status: rng.integers(0, 2, 200)}
    assert roles(rows) == {"censored": [[duration, status]]}


@pytest.mark.parametrize(("each", "period"), [(4, "quarter"), (12, "month")])
def test_periods_after_a_colon_are_quarters_if_they_stop_at_four(each, period):
    entries = [f"{1974 + at // each}:{at % each + 1:02}" for at in range(48)]
    rows = {"entry": entries, "y": np.random.default_rng(0).normal(size=48)}
    assert find_structure(sw.read(rows)).axis.axis.period == period


def test_a_weight_is_a_surveys_only_if_its_name_or_its_values_say_so():
    mass = np.random.default_rng(0).normal(70, 10, 200)
    assert roles({"weight": mass, "y": mass**2}) == {}
    assert roles({"weight": mass / mass.mean(), "y": mass**2}) == {"weights": "weight"}
    assert roles({"WTMEC2YR": mass, "y": mass**2}) == {"weights": "WTMEC2YR"}


def test_a_sample_of_a_long_table_finds_the_same_wherever_it_is_held(monkeypatch):
    monkeypatch.setattr(glimpse, "_ALL_ROWS", 100)
    rng = np.random.default_rng(3)
    frame = clustered(rng, [8] * 2500).with_columns(year=np.tile(np.arange(2001, 2009), 2500))
    whole = find_structure(sw.read(frame))
    assert whole.glimpse.n < len(frame) / 10
    assert roles(frame) == {"units": ["k"], "time": ["year"]}
    assert whole.units[0].count == pytest.approx(2500, rel=0.15)
    apart = find_structure(in_parts(frame, Apart(tiny_budget(3000)), 3000))
    assert (apart.units, apart.axis) == (whole.units, whole.axis)


def centres(rng, *, restarts, sizes=(9, 12, 10), traits=True):
    """Patients with four visits each, numbered within their centre or throughout."""
    centre = np.repeat(np.arange(len(sizes)), sizes)
    number = np.concatenate([np.arange(n) for n in sizes]) if restarts else np.arange(len(centre))
    level, arm, sex = rng.normal(size=(3, len(centre)))
    people = {"centre": [f"C{c}" for c in centre], "patient": number + 1, "level": level}
    people |= {"arm": np.where(arm > 0, "a", "b"), "sex": np.where(sex > 0, "f", "m")}
    rows = pl.DataFrame(people).join(pl.DataFrame({"visit": range(4)}), how="cross")
    rows = rows.with_columns(y=rows["level"] + rng.normal(size=len(rows))).drop("level")
    return rows if traits else rows.drop("sex")


@pytest.mark.parametrize("traits", [True, False])
def test_patients_whose_numbers_start_again_in_each_centre_are_told_apart(traits):
    tables = [centres(np.random.default_rng(1), restarts=r, traits=traits) for r in (True, False)]
    for run in (
        lambda table: sw.compare(table, "y", by="arm", challenge=False),
        lambda table: sw.regress(table, "y ~ arm", challenge=False),
    ):
        again, throughout = map(run, tables)
        assert again.n_clusters == 31
        assert again.p_value == pytest.approx(throughout.p_value)
        assert again.r_call.startswith("d$patient <- interaction(d$centre, d$patient")
    parts = in_parts(tables[0], Apart(tiny_budget()), 25)
    assert sw.regress(parts, "y ~ arm", challenge=False).p_value == pytest.approx(again.p_value)
    named = sw.regress(tables[0], "y ~ arm", cluster="patient", challenge=False)
    assert named.n_clusters == 12
    for fit in (named, sw.regress(tables[0], "y ~ arm + (1 | patient)", challenge=False)):
        assert any("start again in each centre" in finding.message for finding in fit.findings)
    assert not [one for one in sw.audit(tables[0]).findings if one.severity != "note"]


@pytest.mark.parametrize("seed", range(8))
def test_the_subjects_of_a_crossover_stay_whole_though_their_arms_are_hardly_alike(seed):
    rng, cell = np.random.default_rng(seed), np.repeat(np.arange(40), 4)
    rows = {"subject": cell // 2 + 1, "arm": np.where(cell % 2, "a", "b")}
    rows["y"] = rng.normal(size=40)[cell] + 0.3 * rng.normal(size=20)[cell // 2]
    rows["y"] += 0.5 * rng.normal(size=160)
    assert [unit.count for unit in find_structure(sw.read(rows)).units] == [20]


def test_raters_who_work_at_every_site_stay_whole():
    rng = np.random.default_rng(1)
    rater, site = np.tile(np.arange(12), 12), np.repeat(np.arange(4), 36)
    y = rng.normal(size=12)[rater] + rng.normal(size=144)
    (unit,) = find_structure(sw.read({"site": site + 1, "rater": rater + 1, "y": y})).units
    assert (unit.key, unit.count) == (("rater",), 12)


def test_a_pupils_number_within_a_school_is_no_unit():
    rows = clustered(np.random.default_rng(1), [25] * 12).rename({"k": "school"})
    assert roles(rows.with_columns(pupil=pl.int_range(300) % 25 + 1)) == {"units": ["school"]}


def test_hours_that_heap_on_round_values_are_no_unit():
    hours = published("openintro", "gss2010").rename({"hrs1": "q7"})
    assert not find_structure(sw.read(hours)).units


def test_districts_that_have_a_name_and_a_number_are_used_where_they_matter():
    rng, district = np.random.default_rng(1), np.repeat(np.arange(15), np.arange(3, 33, 2))
    names = np.array([f"{a}{b}ton" for a in ("Al", "Bo", "Ca") for b in "lmnrs"])
    x, y = 2 * rng.normal(size=(2, 15))[:, district] + rng.normal(size=(2, len(district)))
    table = {"dname": names[district], "dnum": 37 * district, "x": x, "y": y}
    assert sw.regress(table, "y ~ x", challenge=False).n_clusters == 15


@pytest.mark.parametrize("count", [40, 400])
def test_customers_who_shop_at_several_stores_stay_whole(count):
    rng = np.random.default_rng(1)
    customers, stores = rng.integers(1, [count, 6], (1500, 2)).T
    table = {"customer_id": customers, "store": stores, "amount": rng.normal(size=1500)}
    assert [unit.key for unit in find_structure(sw.read(table)).units] == [("customer_id",)]
