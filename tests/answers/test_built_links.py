"""Links that hold by construction, and figures that would mislead. Tables are made to be so."""

import numpy as np
import pytest

import statwright as sw


def opening(data, target=None):
    found = sw.report(data, **({"target": target, "predict": False} if target else {}))
    return " ".join([found.conclusion, *(point["text"] for point in found.tables["highlights"])])


def rules(data):
    return {row["column"]: {*row["sources"]} for row in sw.report(data).tables["construction"]}


@pytest.fixture
def rng():
    return np.random.default_rng(11)


@pytest.mark.parametrize("target", [None, "rent"])
def test_a_rent_goes_with_the_size_that_its_ratio_is_worked_out_from(rng, target):
    size = rng.integers(20, 150, 300)
    rent = (size * rng.normal(9, 1.5, 300)).round(2)
    said = opening({"rent": rent, "rentm": (rent / size).round(2), "size": size}, target)
    assert "rentm = rent ÷ size" in said
    assert "Mean rent rises with size" in said


def test_a_difference_and_a_total_are_what_was_worked_out(rng):
    a, b = rng.integers(5, 90, (2, 200))
    assert rules({"net": a - b, "approve": a, "oppose": b}) == {"net": {"approve", "oppose"}}
    assert rules({"drugs": a + b, "old": a, "new": b}) == {"drugs": {"old", "new"}}


def test_a_sum_is_told_with_the_shares_of_its_parts(rng):
    casual, members = rng.poisson(20, 200), rng.poisson(80, 200)
    said = opening({"casual": casual, "members": members, "rentals": casual + members})
    share = members.sum() / (casual + members).sum()
    assert f"members makes up {share:.0%} of it and casual {1 - share:.0%}." in said


def test_a_total_of_many_columns_is_found(rng):
    parts = {f"office_{letter}": rng.poisson(9, 100) for letter in "abcdefghijklmnop"}
    assert rules(parts | {"total": sum(parts.values())}) == {"total": {*parts}}


@pytest.mark.parametrize("scale", [1, 100])
def test_a_relative_change_is_tied_to_both_its_ends(rng, scale):
    old, new = rng.integers(200, 900, (2, 80))
    change = (scale * (new / old - 1)).round(3 if scale == 1 else 0)
    assert rules({"old": old, "new": new, "growth": change}) == {"growth": {"old", "new"}}


def test_a_number_without_its_sign_is_no_finding(rng):
    error = rng.normal(size=100)
    data = {"lead": rng.normal(size=100), "error": error, "miss": abs(error)}
    assert "goes with error" not in opening(data, "miss")
    assert rules(data) == {"miss": {"error"}}


def test_a_count_that_is_0_with_the_target_does_not_explain_it(rng):
    count = rng.poisson(0.6, 400)
    data = {"count": count, "age": rng.uniform(18, 80, 400), "cost": count * rng.gamma(2, 9, 400)}
    assert "where count is" not in opening(data, "cost")
    assert "with count" not in opening(data, "cost")


def test_a_flag_makes_no_rule_for_rows_to_break(rng):
    given = np.tile([1, 0, 0, 0], 200)
    given[[0, 40, 80]] = 4
    dose = np.repeat(rng.choice([10, 30, 60, 120], 40), 20)
    data = {"amount": dose * (given > 0), "event": given, "dose": dose}
    assert "broken_rule" not in [finding.code for finding in sw.audit(data).findings]


def test_two_weights_of_unlike_size_are_no_before_and_after(rng):
    data = {"WeightBefore": rng.normal(62, 9, 200), "Weight": rng.normal(3300, 500, 200)}
    assert "WeightBefore to" not in opening(data, "Weight")


def test_a_factor_of_a_design_is_not_its_subject(rng):
    factors = dict(zip("BCD", np.tile(np.indices((2, 2, 2)).reshape(3, -1), 6), strict=True))
    data = {name: np.where(own, "+", "-") for name, own in factors.items()}
    found = sw.report(data | {"height": 7 + factors["B"] + rng.normal(0, 0.3, 48)})
    assert found.measure == "height"
    assert "The share with" not in found.tables["highlights"][0]["text"]


def test_a_run_order_and_a_time_stamp_are_not_averaged(rng):
    stamps = 1_400_000_000 + rng.integers(0, 10**6, 60)
    said = opening({"Order": rng.permutation(60) + 1, "time": stamps, "ph": rng.normal(size=60)})
    assert "ph averages" in said
    assert "Order" not in said


def test_what_grows_with_age_does_not_explain_age_away(rng):
    age = rng.uniform(0, 70, 400)
    length = 50 + age + rng.normal(0, 5, 400)
    data = {"age": age, "length": length, "yield": length / 8 + rng.normal(0, 1.5, 400)}
    assert "held fixed" not in opening(data)


def test_a_score_named_after_users_is_no_unit(rng):
    quality = rng.normal(size=150)
    users, critics = (60 + 15 * quality + rng.normal(0, 3, (2, 150))).clip(20, 95).round()
    found = sw.report({"site_user": users, "stars": (users / 20).round(), "critics": critics})
    assert found.unit is None


def test_a_rare_flag_far_from_a_duration_does_not_cut_it_short(rng):
    data = {"default": np.where(rng.random(900) < 0.015, "yes", "no")}
    data |= {name: rng.normal(size=900) for name in ("balance", "ka", "kb", "kc")}
    duration = rng.gamma(2, 100, 900).round()
    data |= {"duration": duration, "deposit": np.where(rng.random(900) < duration / 900, "y", "n")}
    assert "cut short" not in opening(data)


def test_a_share_of_two_counts_is_tied_to_both(rng):
    won, lost = rng.integers(3, 30, (2, 90))
    data = {"won": won, "lost": lost, "win_percent": (100 * won / (won + lost)).round(1)}
    assert rules(data) == {"win_percent": {"won", "lost"}}


def test_a_year_that_must_follow_another_is_tied_to_it(rng):
    entry = rng.uniform(1995, 2010, 200)
    data = {"entered": entry, "ended": rng.uniform(entry, 2010), "dose": rng.normal(size=200)}
    assert rules(data) == {"ended": {"entered"}}


def test_a_year_that_parts_a_measurement_is_no_leak(rng):
    year = np.repeat([1993, 1997], 100)
    heat = np.where(year == 1993, rng.uniform(21, 25, 200), rng.uniform(25, 30, 200))
    said = opening({"Year": year, "wind": rng.normal(size=200), "heat": heat}, "heat")
    assert f"Mean heat is {heat[100:].mean():.1f} where Year is 1997" in said


def test_columns_that_tell_the_same_are_said_to(rng):
    size = rng.normal(size=300)
    data = {name: size + rng.normal(0, 0.35, 300) for name in ("head", "belly", "femur")}
    data |= {"yield": size + rng.normal(size=300)}
    for target in (None, "yield"):
        assert "closely correlated, so they tell much the same" in opening(data, target)


def test_an_uneven_condition_is_no_treatment(rng):
    condition = rng.choice([1, 2, 3, 4, 5], 900, p=[0.01, 0.02, 0.65, 0.25, 0.07])
    area = rng.uniform(40, 200, 900)
    data = {"price": 3 * area + rng.normal(0, 50, 900), "area": area, "condition": condition}
    assert "at random" not in opening(data, "price")


@pytest.mark.parametrize("target", [None, "germ"])
def test_a_dose_that_peaks_in_a_design_is_clear(rng, target):
    water, covered = np.repeat([1, 3, 5, 7, 9, 11], 8), np.tile(["no", "yes"], 24)
    germ = 70 - 2 * (water - 6) ** 2 + 6 * (water - 6) * (covered == "yes") + rng.normal(0, 4, 48)
    said = opening({"germ": germ, "water": water, "covered": covered}, target)
    assert "only modest" not in said
    assert "The link with covered depends on water" in said
    assert "4 rows for each combination" in said


@pytest.mark.parametrize("target", [None, "yield"])
def test_the_blocks_of_a_trial_are_told(rng, target):
    block, variety = np.indices((5, 8)).reshape(2, -1)
    data = {"block": np.array([*"VWXYZ"])[block], "variety": np.array([*"abcdefgh"])[variety]}
    grown = 300 + 15 * block + 20 * variety + rng.normal(0, 8, 40)
    said = opening(data | {"yield": grown}, target)
    assert f"{grown[block == 4].mean():.0f} where block is Z" in said


def test_series_of_one_size_are_told_by_their_peaks(rng):
    days = np.arange(40)
    data = {"date": np.datetime64("2017-08-01") + days}
    for name, (day, top) in {"north": (8, 900), "east": (20, 700), "west": (30, 300)}.items():
        data[name] = np.maximum(top - 120 * abs(days - day), rng.integers(0, 4, 40))
    assert "east at 700 on 21 August 2017 and west at 300 on 31 August 2017" in opening(data)


def test_a_state_that_the_longest_times_have_is_not_the_event(rng):
    life, watched = rng.exponential(200, 120), rng.uniform(100, 900, 120)
    life = np.where(rng.random(120) < 0.25, 5000, life)
    data = {"survtime": np.minimum(life, watched).round(), "state": 1 * (life > watched)}
    assert "end in the event, state = 0" in opening(data)


@pytest.mark.parametrize("target", [None, "approve"])
def test_one_side_of_a_question_is_no_finding_about_the_other(rng, target):
    approve = rng.normal(42, 4, 200).round()
    data = {"approve": approve, "disapprove": (95 - approve + rng.normal(0, 2, 200)).round()}
    data["sample"] = rng.integers(500, 3000, 200)
    assert rules(data) == {"disapprove": {"approve"}}
    assert "falls with" not in opening(data, target)


def test_the_time_of_an_export_is_left_out(rng):
    start, second = np.datetime64("2024-01-01T00:00:00", "ms"), np.timedelta64(1, "s")
    kind = rng.integers(0, 3, 300)
    data = {
        "score": rng.normal(50, 5, 300) + 6 * kind,
        "taken": start + rng.integers(0, 300, 300) * 86_400 * second,
        "saved": start + (400 * 86_400 + 15 * kind) * second,
    }
    aside = sw.report(data, target="score", predict=False).tables["set_aside"]
    assert aside == [{"column": "saved", "reason": "it only tells when the rows were saved"}]


def test_like_means_do_not_hide_medians_that_run_the_other_way():
    sure, graded = [*np.arange(90.0) / 3, *[100.0] * 210], np.linspace(55, 95, 300)
    data = {"rating": [*sure, *graded], "wording": ["firm"] * 300 + ["soft"] * 300}
    said = opening(data, "rating")
    assert "Mean rating is 75 where wording is soft, against 74.45 where it is firm." in said
    assert (
        "The medians run the other way: 100 where it is firm, against 75 where it is soft" in said
    )


@pytest.mark.parametrize(("weeks", "is_dated"), [(16, False), (52, True)])
def test_the_weeks_of_a_season_are_not_those_of_the_calendar(rng, weeks, is_dated):
    data = {"year": np.repeat([2021, 2022, 2023], weeks), "week": np.tile(np.arange(weeks) + 1, 3)}
    said = opening(data | {"points": rng.poisson(22, 3 * weeks)})
    assert ("January" in said) == is_dated


def test_a_time_that_is_named_after_its_event_is_cut_short(rng):
    onset, end = rng.exponential(9000, 600), rng.uniform(2700, 3300, 600)
    kind = np.where(onset < end, rng.choice(["mild", "grave"], 600), "none")
    data = {"age": rng.integers(40, 60, 600), "stroke": np.where(onset < end, "yes", "no")}
    data |= {"kind": kind, "timestroke": np.minimum(onset, end).round()}
    said = opening(data)
    assert f"{np.sum(onset < end)} of 600 rows" in said
    assert "end in the event, stroke = yes" in said
    assert "kind" not in said
    assert "falls with timestroke" not in opening(data, "stroke")


def test_time_spent_on_something_is_no_follow_up(rng):
    does = rng.random(300) < 0.4
    data = {"exercise": np.where(does, "yes", "no"), "age": rng.integers(20, 70, 300)}
    assert "the event" not in opening(data | {"exercise_time": does * rng.integers(10, 90, 300)})


def test_a_customer_s_tenure_is_told_with_churn(rng):
    tenure = rng.integers(1, 73, 900)
    churn = np.where(rng.random(900) < 0.6 - tenure / 130, "Yes", "No")
    assert "churn = Yes falls with tenure" in opening({"tenure": tenure, "churn": churn}, "churn")


def test_tied_medians_give_way_to_means_and_keep_their_sign(rng):
    usual = np.tile([0, 1, 2, 3, 4, 4, 5, 6, 7, 8], 150)
    women = np.where(usual > 4, usual + rng.geometric(0.1, 1500), usual)
    said = opening({"visits": [*women, *usual], "male": np.repeat([0, 1], 1500)}, "visits")
    assert f"Mean visits is {women.mean():.2f} where male is 0, against 4 where it is 1" in said


def test_unknown_rows_that_are_unlike_the_rest_are_told(rng):
    gender = rng.choice(["Female", "Male", "Unknown"], 3000)
    guest = rng.random(3000) < np.select([gender == "Female", gender == "Male"], [0.12, 0.04], 0.7)
    said = opening({"guest": np.where(guest, "yes", "no"), "gender": gender}, "guest")
    assert f"Where gender is Unknown, it is {guest[gender == 'Unknown'].mean():.1%}." in said


@pytest.mark.parametrize(("power", "is_curved"), [(0.2, True), (1, False)])
def test_growth_that_slows_is_named(rng, power, is_curved):
    age = rng.uniform(0, 20, 3000).round(2) ** 2 / 20
    data = {"head": 35 + 20 * (age / 20) ** power + rng.normal(0, 1, 3000), "age": age}
    assert ("rises with age, fastest at first" in opening(data, "head")) == is_curved


def test_a_length_of_service_is_worked_out_from_its_dates(rng):
    start = np.datetime64("2010-01-01") + rng.integers(0, 400, 200)
    days = rng.integers(30, 3000, 200)
    data = {"hired": start, "left": start + days, "service": (days / 365.25).round(1)}
    assert rules(data)["service"] == {"hired", "left"}


def test_debits_and_credits_never_share_a_row(rng):
    amount, is_in = rng.lognormal(4, 1, 200).round(2), rng.random(200) < 0.4
    assert rules({"debit": amount * ~is_in, "credit": amount * is_in}) == {"credit": {"debit"}}


def test_a_code_that_settles_a_flag_is_set_aside(rng):
    cause = rng.choice([0, 0, 0, 1, 3, 5, 9, 13], 400)
    data = {"heart": np.isin(cause, [1, 3, 13]) * 1, "why": cause, "fat": rng.normal(12, 2, 400)}
    aside = sw.report(data, target="heart", predict=False).tables["set_aside"]
    assert [row["column"] for row in aside] == ["why"]


def test_a_later_reading_does_not_explain_a_treatment_away(rng):
    group = np.repeat(["drug", "placebo"], 40)
    level = rng.normal(4, 0.3, 80) + (group == "drug")
    data = {"group": group, "k1": rng.normal(4, 0.3, 80), "k2": level}
    said = opening(data | {"k3": level + rng.normal(0, 0.15, 80)}, "k3")
    assert "where group is drug" in said
    assert "once k2 is held fixed" not in said


def test_an_hourly_series_tells_its_daily_round_and_names_its_daily_means(rng):
    hour = np.tile(np.arange(24), 60)
    data = {"date": np.datetime64("2024-03-01") + np.repeat(np.arange(60), 24), "hour": hour}
    said = opening(data | {"load": 50 + 30 * (hour == 17) + rng.normal(0, 3, 1440)})
    assert "Within a day, load is highest around 17:00" in said
    assert "Its average for a day was highest" in said


@pytest.mark.parametrize("target", [None, "rate"])
def test_a_standard_error_neither_predicts_nor_explains(rng, target):
    is_rural = rng.random(300) < 0.5
    rate = rng.normal(50, 6, 300) + 8 * is_rural
    data = {"area": np.where(is_rural, "rural", "urban"), "rate": rate.round(1)}
    error = (rate / 50 * (1 + is_rural) + rng.normal(0, 0.1, 300)).round(2)
    said = opening(data | {"SE": error}, target)
    assert "where area is rural" in said
    assert "SE" not in said


def test_a_label_of_one_unit_does_not_hide_its_column(rng):
    school = np.repeat(np.arange(30), 30)
    kind = rng.choice(["a", "b", "c"], 900).astype("<U4")
    kind[:2], kind[-2:] = "rare", "odd"
    score = rng.normal(size=30)[school] + 2 * (kind == "b") + rng.normal(size=900)
    found = sw.report({"school": school, "kind": kind, "y": score}, target="y", predict=False)
    assert [row["column"] for row in found.tables["associations"] if row["supported"]] == ["kind"]
