"""What the reports say first. Expected figures are worked from the rows, beside each test."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from helpers import codes, in_batches, published

import statwright as sw


def opening(result):
    return " ".join([result.conclusion, *(point["text"] for point in result.tables["highlights"])])


def on(data, target, **options):
    return sw.report(data, target=target, predict=False, **options)


def ledger():
    rng, n = np.random.default_rng(1), 400
    days = [date(2022, 1, 1) + timedelta(int(at)) for at in np.sort(rng.integers(0, 700, n))]
    region = rng.choice(["North", "South", "West"], n)
    units = rng.integers(1, 40, n) * np.where(region == "West", 3, 1)
    price, off = rng.uniform(5, 50, n).round(2), rng.uniform(0, 5, n).round(2)
    gross = (units * price).round(2)
    columns = {"date": days, "year": [day.year for day in days], "region": region, "units": units}
    return pl.DataFrame(
        columns | {"price": price, "gross": gross, "off": off, "sales": gross - off}
    )


def test_a_ledger_opens_with_its_total_and_lists_how_it_is_built():
    data = ledger()
    found = sw.report(data)
    assert (found.time, found.measure, found.outcome, found.unit) == ("date", "sales", None, None)
    west = data.filter(region="West")["sales"].sum() / data["sales"].sum()
    assert f"sales adds up to {data['sales'].sum():,.0f}" in opening(found)
    assert f"West accounts for {west:.0%}" in opening(found)
    assert found.charts[0].title == "Total sales by month"
    rules = {one["column"]: (one["kind"], one["sources"]) for one in found.tables["construction"]}
    assert rules == {
        "gross": ("product", ("units", "price")),
        "sales": ("sum", ("gross", "off")),
        "year": ("date_part", ("date",)),
    }
    pairs = [{one["x"], one["y"]} for one in found.tables["relationships"]]
    assert {"region", "sales"} in pairs
    assert not [pair for pair in pairs if pair <= {"units", "gross", "sales"}]


def test_rows_that_break_a_rule_are_found_in_any_parts():
    slip = pl.when(pl.int_range(400).is_in([6, 300])).then(10).otherwise(0)
    data = ledger().with_columns(pl.col("sales") + slip)
    for table in (data, in_batches(data, 150)):
        (broken,) = [f for f in sw.audit(table).findings if f.code == "broken_rule"]
        assert (broken.count, broken.rows) == (2, (7, 301))
        assert broken.message.startswith("sales = gross − off in all but 2 of 400 rows")
    assert "broken_rule" not in codes(sw.audit(ledger()))


def test_other_kinds_of_construction():
    rng = np.random.default_rng(2)
    height, mass, pay = rng.normal(170, 9, 200), rng.normal(70, 9, 200), rng.lognormal(size=200)
    town, parts = rng.integers(0, 12, 200), rng.integers(0, 20, (4, 200))
    data = {"height": height, "mass": mass, "bmi": 1e4 * mass / height**2, "pay": pay}
    data |= {"lpay": np.log(pay), "tall": np.where(height > 175, "tall", "short")}
    data |= {"town": [f"town {t}" for t in town], "zone": [f"zone {t // 4}" for t in town]}
    data |= {"total": parts.sum(axis=0), **dict(zip("abcd", parts, strict=True))}
    kinds = {one["column"]: one["kind"] for one in sw.report(data).tables["construction"]}
    wanted = {"bmi": "product", "lpay": "function", "tall": "ranges", "zone": "hierarchy"}
    assert kinds == wanted | {"total": "sum"}


def test_noise_is_not_built_from_anything():
    rng = np.random.default_rng(3)
    for n in (12, 40, 300):
        counts, rare = rng.poisson(2, (8, n)), rng.random((6, n)) < 0.05
        columns = [*counts, *(rare * rng.integers(1, 4, (6, n))), *rng.normal(size=(6, n)).round(1)]
        assert not sw.report({f"v{at}": own for at, own in enumerate(columns)}).tables[
            "construction"
        ]


def customers():
    rng, n = np.random.default_rng(4), 3000
    calls, support = rng.poisson(2, n), rng.choice(["No", "Yes", "No internet service"], n)
    risk = np.select([calls >= 4, support == "No", support == "Yes"], [0.6, 0.25, 0.1], 0.01)
    churn = np.where(rng.random(n) < risk, "Yes", "No")
    columns = {"customer_id": [f"c{at}" for at in range(n)], "calls": calls, "churn": churn}
    return pl.DataFrame(columns | {"support": support, "bill": rng.normal(50, 9, n)})


@pytest.mark.parametrize("target", [None, "churn"])
def test_an_outcome_its_rate_and_the_shape_of_its_links(target):
    data = customers()
    said = opening(on(data, target))

    def rate(*conditions, **equal):
        rows = data.filter(*conditions, **equal)
        return f"{(rows['churn'] == 'Yes').mean():.0%}"

    assert f"{rate(True)} of 3,000 customers" in said
    few, many = rate(pl.col("calls") < 4), rate(pl.col("calls") >= 4)
    assert f"jumps from {few} where calls is 0 to 3, to {many} where it is 4 to" in said
    assert f"{rate(support='No')} where support is No, against {rate(support='Yes')}" in said
    assert "No internet service" not in said


def test_a_range_is_the_true_one_among_many_groups():
    city = np.repeat([f"city {at:02}" for at in range(30)], 10)
    price = np.repeat(np.arange(30.0), 10) + np.tile([-1, 1], 150)
    for target in (None, "price"):
        said = opening(on({"kind": city, "price": price}, target, structure=False))
        assert "from 0 where kind is city 00, up to 29 where it is city 29" in said


def test_thin_grades_are_pooled_and_not_hidden():
    sizes, bad = [900, 700, 400, 200, 15, 12, 8], [9, 21, 24, 20, 4, 4, 4]
    outcome = np.concatenate([np.arange(n) < k for n, k in zip(sizes, bad, strict=True)])
    data = {"grade": np.repeat(list("ABCDEFG"), sizes), "default": outcome}
    assert "34.3% where it is E to G" in opening(on(data, "default"))  # 12 of 35


def test_the_opening_agrees_with_the_model():
    rng = np.random.default_rng(5)
    a, b, own, noise = rng.normal(size=(4, 300))
    found = on({"a": a, "b": b, "echo": a + b + 1.2 * own, "y": a + b + noise}, "y")
    assert [one["p_value"] > 0.05 for one in found.tables["coefficients"] if one["term"] == "echo"]
    (said,) = [one["text"] for one in found.tables["highlights"] if "echo" in one["text"]]
    assert "held fixed" in said


def test_a_perfect_effect_is_in_the_conclusion_and_is_shown():
    data = {"arm": ["drug", "placebo"] * 20, "age": range(30, 70), "cured": ["yes", "no"] * 20}
    found = on(data, "cured")
    assert "arm gives cured away" in found.conclusion
    assert "100% where arm is drug, against 0%" in opening(found)


def months():
    at = np.arange(72)
    level = 1000.25 + 10 * at + 200 * (at % 12 == 6) + np.random.default_rng(6).integers(0, 20, 72)
    return {"month": [date(2015 + n // 12, 1 + n % 12, 1) for n in at], "riders": level}


def test_a_series_opens_with_its_course_and_its_chart():
    data = months()
    found = sw.report(data)
    assert "from January 2015 to December 2020" in found.conclusion
    assert f"averaged {data['riders'][:12].mean():,.0f} in the first 12 months" in opening(found)
    assert "July is highest" in opening(found)
    assert found.charts[0].title == "riders by month"


@pytest.mark.parametrize("target", [None, "riders"])
def test_a_series_to_share_shows_no_period(target):
    found = on(months(), target, rows=False)
    assert "July is highest" in opening(found)
    assert "July 2020" not in found.to_markdown()
    assert not [chart for chart in found.charts if chart.x.scale == "date"]


def test_durations_open_with_survival_and_censored_tests():
    """R: ``survfit(Surv(time, status) ~ 1, veteran)`` has 128 events and a median of 80."""
    said = opening(sw.report(published("survival", "veteran")))
    assert "128 of 137 rows" in said
    assert "Median time is 80" in said
    rng = np.random.default_rng(7)
    life, watch = rng.exponential(5, 400), rng.uniform(0.1, 3, 400)
    data = {"time": np.minimum(life, watch), "status": 1 * (life <= watch), "joined": -watch}
    assert "none goes clearly with time" in opening(sw.report(data))


def test_a_questionnaire_gives_its_scales():
    rng = np.random.default_rng(8)
    traits, noise = rng.normal(size=(2, 1, 300)), rng.normal(size=(2, 4, 300))
    answers = np.clip(np.rint(3 + traits + 0.8 * noise), 1, 5).astype(int)
    data = {
        f"{s}{at + 1}": answers[i, at] for i, s in enumerate(("joy", "calm")) for at in range(4)
    }
    found = sw.report(data | {"joy2": 6 - data["joy2"]})
    alpha = 4 / 3 * (1 - answers[0].var(axis=1).sum() / answers[0].sum(axis=0).var())
    assert f"{alpha:.2f} for joy1 to joy4" in opening(found)
    assert "joy2 runs against its scale" in opening(found)
    assert found.charts[0].title == "The answers to each item"
    assert not found.tables["relationships"]


def panel(n_units=30, n_years=12):
    unit, year = np.divmod(np.arange(n_units * n_years), n_years)
    return unit, year, {"state": [f"state {at}" for at in unit], "year": 2000 + year}


def test_a_law_is_not_credited_with_what_time_did():
    rng, (unit, year, keys) = np.random.default_rng(9), panel()
    law = year >= rng.integers(2, 11, 30)[unit]
    rate = 50 + rng.normal(0, 5, 30)[unit] - year - 2 * law + rng.normal(0, 0.3, 360)
    said = opening(on(keys | {"law": np.where(law, "yes", "no"), "rate": rate}, "rate"))
    gap = said.partition("Allowing for time, rate is ")[2].split()[0]
    assert float(gap) == pytest.approx(2, abs=0.2)  # With time left out it is 8.


def test_units_of_unlike_size_are_related_by_their_relative_changes():
    rng, (unit, _, keys) = np.random.default_rng(10), panel()
    size, moves = np.exp(unit / 4), rng.normal(0, 0.1, (30, 12)).cumsum(axis=1).ravel()
    output = 70 * size * np.exp(moves / 2 + rng.normal(0, 0.003, 360))
    said = opening(on(keys | {"staff": 9 * size * np.exp(moves), "output": output}, "output"))
    assert "When staff rises by 10%, output rises by 4." in said  # The root of 1.1 is 1.049.
    assert "output goes with staff" not in said  # That would be taken to be of their levels.


def test_runs_of_years_are_not_months():
    data = {"built": ["1960-64", "1965-69", "1970-74", "1975-79"] * 10, "faults": range(40)}
    assert "from 1960-64 to 1975-79" in sw.report(data).conclusion


def test_tied_extremes_are_all_named():
    data = {"kind": np.repeat(list("abcd"), 20), "y": np.repeat([1, 1, 5, 9], 20) + [-1, 1] * 40}
    assert "9 where kind is d, 5 for c, 1 for a and 1 for b" in opening(
        on(data, "y", structure=False)
    )


def test_a_column_of_counts_gets_its_total_and_shares():
    data = {"hair": ["dark", "fair", "red"] * 4, "eye": np.repeat(list("abcd"), 3)}
    said = opening(on(data | {"Freq": [50, 20, 5, 60, 25, 6, 40, 15, 4, 50, 22, 3]}, "Freq"))
    assert "Freq counts 300 cases" in said
    assert "hair is dark for 67% of 300 cases" in said
