import json
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from agreement.cases_survival import data
from helpers import FIXTURES, codes, published, row

import statwright as sw
from statwright.models.storage import _checksum

TIMES = [3, 5, 6, 8, 9, 12, 14, 15, 20, 21]
ENDED = [1, 1, 0, 1, 1, 0, 1, 1, 0, 1]
SMALL = pl.DataFrame({"t": TIMES, "died": ENDED, "g": list("abbaababab")})


def finding(result, code):
    (found,) = [one for one in result.findings if one.code == code]
    return found


def with_status(name, censored, event):
    return {"t": TIMES, name: [event if ended else censored for ended in ENDED]}


@pytest.mark.parametrize(
    ("name", "censored", "event"),
    [
        ("status", 0, 1),
        ("event", False, True),
        ("relapse", "No", "Yes"),
        ("vital", "alive", "dead"),
        ("censored", "Alive", "Dead"),
        ("outcome", "censored", "graduated"),
        ("account", "active", "churned"),
    ],
)
def test_a_plain_event_is_found_and_stated(name, censored, event):
    result = sw.describe(with_status(name, censored, event), "t", status=name)
    assert result.n_events == 7
    assert f"The event is {name} = {result.event}, which ends 7 of 10 rows" in result.conclusion


@pytest.mark.parametrize(
    ("name", "censored", "event"),
    [
        ("status", 1, 2),
        ("status", 2, 1),
        ("censored", 1, 0),
        ("cens", 0, 1),
        ("CNSR", 1, 0),
        ("isAlive", True, False),
        ("survived", "yes", "no"),
        ("status", "A", "D"),
        ("status", "alive", "lost"),
        ("status", "dead", "relapse"),
    ],
)
def test_a_doubtful_event_must_be_named(name, censored, event):
    rows = with_status(name, censored, event)
    with pytest.raises(sw.StatwrightError, match=r"Cannot tell which value .* event=VALUE"):
        sw.describe(rows, "t", status=name)
    assert sw.describe(rows, "t", status=name, event=event).n_events == 7


def test_three_values_are_refused_or_cautioned():
    rows = SMALL.with_columns(died=pl.Series([1, 1, 0, 2, 1, 0, 1, 2, 0, 1]))
    with pytest.raises(sw.StatwrightError, match="The others then count as censored"):
        sw.compare(rows, "t", by="g", status="died")
    fit = sw.regress(rows, "Surv(t, died == 1) ~ g")
    assert fit.n_events == 5
    assert "0 and 2" in finding(fit, "competing_events").message


@pytest.mark.parametrize(
    ("rows", "options", "said"),
    [
        (SMALL.with_columns(t=pl.col("t") - 4), {}, "cannot be negative.* row 1, where t is -1"),
        (SMALL.with_columns(s=4), {"start": "s"}, "ends before it starts in 1 row: see row 1"),
        (SMALL.with_columns(died=0), {}, "no time ends in the event"),
        (SMALL, {"event": 2}, 'no value "2"'),
        (SMALL.with_columns(t=pl.col("t").cast(pl.Date)), {}, "t is a date"),
        (SMALL, {"start": "t"}, "a column each"),
    ],
)
def test_unsound_times_are_refused_by_every_verb(rows, options, said):
    for verb, what, by in [
        (sw.describe, "t", {}),
        (sw.plot, "t", {}),
        (sw.compare, "t", {"by": "g"}),
        (sw.regress, "t ~ g", {}),
    ]:
        with pytest.raises(sw.StatwrightError, match=said):
            verb(rows, what, status="died", **by, **options)


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: sw.describe(SMALL, "t", times=[3]), "`times` needs status"),
        (lambda: sw.describe(SMALL, "t", status="died", percentiles=[5]), "does not allow"),
        (lambda: sw.describe(SMALL, "t", status="died", by="g", horizon=30), "at most 20"),
        (lambda: sw.plot(SMALL, "t", status="died", kind="box"), "does not allow"),
        (lambda: sw.compare(SMALL, "t", by="g", status="died", missing="impute"), "not allow"),
        (lambda: sw.regress(SMALL, "Surv(t, died) ~ g", missing="impute"), "censored times"),
        (lambda: sw.regress(SMALL, "Surv(t, died) ~ g", family="linear"), "get a Cox model"),
        (lambda: sw.regress(SMALL, "Surv(t, died) ~ g", errors="hc3"), "this model of t is cox"),
        (lambda: sw.regress(SMALL, "Surv(t, died) ~ g", marginal=True), "no outcome on whose"),
        (lambda: sw.regress(SMALL, "Surv(t, died) ~ g", at={"g": "a"}), "a whole curve"),
        (lambda: sw.regress(SMALL, "t ~ g", family="cox", structure=False), "status=COLUMN"),
        (lambda: sw.regress(SMALL, "t ~ died + strata(g)"), "status=COLUMN"),
        (lambda: sw.regress(SMALL, "Surv(t, died) ~ 1"), "needs a predictor"),
        (lambda: sw.regress(SMALL, "t ~ died + g", status="died"), "part of the outcome"),
        (lambda: sw.regress(SMALL, "Surv(t) ~ g"), r"write Surv\(time, status\)"),
        (lambda: sw.regress(SMALL, "Surv(t, 1 - died) ~ g"), r"write Surv\(time, status\)"),
        (lambda: sw.regress(SMALL, "Surv(t, died) ~ g + strata(g)"), "do not differ in g"),
        (lambda: sw.regress(SMALL, "Surv(t, died) ~ g", "t ~ g"), "same status and strata"),
        (
            lambda: sw.regress(SMALL, "t ~ g", structure=False).predict(SMALL, times=[3]),
            "time to an event",
        ),
    ],
)
def test_what_cannot_allow_for_censoring_is_refused(call, said):
    with pytest.raises(sw.StatwrightError, match=said):
        call()


def test_a_group_with_no_events_is_a_finding_and_has_no_hazard_ratio():
    rows = SMALL.with_columns(died=pl.col("died") * (pl.col("g") == "a"))
    result = sw.compare(rows, "t", by="g", status="died")
    assert "no event for g = b" in finding(result, "no_events").message
    assert (result.conf_low, "hazard_ratio" in result.values) == (None, False)
    with pytest.raises(sw.StatwrightError, match=r"g\[b\] \(a monotone likelihood\).*strata\(g\)"):
        sw.regress(rows, "Surv(t, died) ~ g")


def test_a_number_that_orders_the_events_is_a_monotone_likelihood():
    rng = np.random.default_rng(0)
    times = rng.exponential(size=200)
    rows = {"t": times, "died": np.ones(200), "x": -np.log(times), "z": rng.normal(size=200)}
    with pytest.raises(sw.StatwrightError, match="monotone likelihood"):
        sw.regress(rows, "Surv(t, died) ~ z + x")


def test_rows_that_are_never_at_risk_are_counted():
    result = sw.describe(SMALL.with_columns(s=3), "t", status="died", start="s")
    assert (result.n, result.n_events, finding(result, "no_time_at_risk").count) == (9, 6, 1)


def test_a_curve_that_empties_before_others_enter_is_a_problem():
    options = {"status": "cens", "event": 1, "start": "entry", "by": "sex"}
    found = finding(sw.describe(data("channing"), "exit", **options), "early_zero")
    assert (found.severity, "for Male " in found.message) == ("problem", True)


def test_every_way_to_write_the_outcome_gives_one_fit():
    first = [date(2020, 1, 1) + timedelta(3 * k) for k in range(10)]
    last = [day + timedelta(days) for day, days in zip(first, TIMES, strict=True)]
    rows = SMALL.with_columns(first=pl.Series(first), last=pl.Series(last))
    wanted = sw.regress(SMALL, "t ~ .", status="died").coefficients
    for left in ("Surv(t / 7, died)", "Surv(last - first, died)", "Surv(time = t, event = died)"):
        assert sw.regress(rows, f"{left} ~ g - 1").coefficients == pytest.approx(wanted)
    assert sw.regress(SMALL, "Surv(t, died) ~ .").coefficients == pytest.approx(wanted)


def test_times_that_are_equal_as_written_tie():
    rows = {"t": [2.8 - 2.7, 3.2 - 3.1, 1.0], "died": [1, 1, 1]}
    assert row(sw.describe(rows, "t", status="died"), "curve", time=0.1)["n_events"] == 2


def test_a_one_sided_test_faces_the_longer_survival():
    options = {"by": "treat", "status": "cens", "event": 1, "challenge": False}
    both = sw.compare(data("gehan"), "time", **options)
    longer = sw.compare(data("gehan"), "time", alternative="greater", **options)
    assert both.estimate > 0
    assert longer.p_value == pytest.approx(both.p_value / 2)
    assert longer.hazard_ratio_low == 0 < longer.hazard_ratio_high < 1


def test_a_ratio_that_changes_and_a_curve_are_found():
    fit = sw.regress(data("veteran"), "Surv(time, status) ~ karno + trt")
    assert "karno rises with time" in finding(fit, "non_proportional_hazards").message
    assert "only its average" in fit.conclusion
    assert "karno over time" in [chart.title for chart in fit.charts]
    assert "nonlinear" in codes(sw.regress(data("pbc"), "Surv(time, status == 2) ~ bili"))


def test_the_pairs_of_a_models_levels_are_its_hazard_ratios():
    fit = sw.regress(data("veteran"), "Surv(time, status) ~ celltype + karno", means="celltype")
    pair = row(fit, "pairs", first="adeno", second="large")
    assert pair["estimate"] == pytest.approx(-fit.coefficients[0])
    assert "marginal_effects" not in fit.tables


def test_the_r_call_names_the_event_the_strata_and_the_clusters():
    formula = "Surv(tstart, tstop, status) ~ age + strata(sex)"
    fit = sw.regress(data("cgd"), formula, cluster="id", errors="cr1")
    outcome = "survival::Surv(tstart, tstop, status == 1)"
    assert f"survival::coxph({outcome} ~ age + strata(sex), d, cluster = id)" in fit.r_call


def followed(rng, log_hazards, limits):
    times = rng.exponential(np.exp(-log_hazards))
    return {"t": np.minimum(times, limits), "died": times <= limits}


def test_the_challenges_find_a_confounder_by_the_hazard():
    rng = np.random.default_rng(2)
    severe = rng.random(600) < 0.5
    treated = np.where(rng.random(600) < np.where(severe, 0.8, 0.2), "yes", "no")
    rows = followed(rng, 1.5 * severe, 1) | {"treated": treated, "severe": severe}
    rows["weeks"] = rows["t"] * 52
    for result in (
        sw.compare(rows, "t", by="treated", status="died"),
        sw.regress(rows, "t ~ treated", status="died"),
    ):
        assert finding(result, "simpson").columns == ("t", "treated", "severe")


def test_unequal_censoring_is_no_effect_and_no_objection():
    rng = np.random.default_rng(3)
    arm = np.arange(600) % 2
    rows = followed(rng, np.zeros(600), np.where(arm, 0.3, 3)) | {"arm": arm}
    assert sw.compare(rows, "t", by="arm", structure=False).p_value < 1e-9
    result = sw.compare(rows, "t", by="arm")
    assert result.method == "log_rank"
    assert result.p_value > 0.05
    assert not {"simpson", "fragile"} & set(codes(result))


def test_a_wild_predictor_is_found():
    rng = np.random.default_rng(4)
    x = rng.normal(size=150)
    rows = followed(rng, x, 9.0) | {"x": np.append(60, x[1:])}
    rows["t"][0], rows["died"][0] = 20.0, False
    assert finding(sw.regress(rows, "t ~ x", status="died"), "fragile").rows == (1,)


@pytest.fixture(scope="module")
def stratified():
    return sw.regress(data("veteran"), "Surv(time, status) ~ karno + strata(celltype)")


NEW = {"karno": [40, 80, 60, None], "celltype": ["large", "adeno", "other", "large"]}


def test_a_saved_model_predicts_from_the_command(stratified, command, tmp_path):
    stratified.save(tmp_path / "m.model")
    pl.DataFrame(NEW).write_csv(tmp_path / "new.csv")
    found = command("predict m.model new.csv --times 30,400 --json").json
    wanted = stratified.predict(NEW, times=[30, 400])
    assert found["tables"] == wanted.to_dict()["tables"]
    known = [
        [one[f"survival_{t}"] is not None for t in (30, 400)]
        for one in wanted.tables["predictions"]
    ]
    assert known == [[True, True], [True, False], [False, False], [False, False]]
    assert {"beyond_follow_up", "unseen_level"} <= set(codes(wanted))


def test_the_first_format_still_opens():
    # R: summary(survfit(fit, newdata), 100) is in tests/fixtures/survival.json.
    answers = json.loads((FIXTURES / "survival.json").read_text("utf-8"))
    wanted = answers["predicted survival: veteran, in strata"]["expected"]
    rows = sw.predict(FIXTURES / "cox-format-1.model", NEW, times=[100]).tables["predictions"]
    for name in ("survival_100", "survival_100_low"):
        assert [one[name] for one in rows[:2]] == pytest.approx(wanted[f"predictions.{name}"])


@pytest.mark.parametrize("field", ["times", "drifts", "hazards"])
def test_a_damaged_baseline_is_refused(stratified, tmp_path, field):
    path = stratified.save(tmp_path / "m.model")
    document = json.loads(path.read_text())
    document["model"]["baseline"][field].pop()
    path.write_text(json.dumps(document | {"sha256": _checksum(document["model"])}))
    with pytest.raises(sw.StatwrightError, match="is damaged"):
        sw.predict(path, NEW)


def test_a_long_curve_stays_small_and_counts_those_at_risk():
    rows = followed(np.random.default_rng(5), np.zeros(20_000), 3.0)
    result = sw.plot(rows, "t", status="died")
    assert 400 < len(result.tables["curve"]) <= 1001
    for one in result.tables["survival"]:
        assert one["n_at_risk"] == np.sum(rows["t"] >= one["time"])
    assert [layer.mark for layer in result.charts[0].layers] == [
        "band",
        "step",
        "footing",
        "footing",
    ]


def test_a_weak_sign_of_changing_hazards_is_not_denied():
    result = sw.compare(data("veteran"), "time", by="celltype", status="status", challenge=False)
    assert "The hazard ratio may change with time" in " ".join(result.notes)
    assert "non_proportional_hazards" not in codes(result)


def test_the_conclusion_tells_what_is_left_of_its_own_term():
    lung = published("survival", "cancer")
    said = sw.regress(lung, "Surv(time, status == 2) ~ sex + age + ph.ecog").conclusion
    assert "the hazard ratio for sex is" in said
    assert "the hazard ratio for ph.ecog" not in said
