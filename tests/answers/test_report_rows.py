"""Both reports on rows that are clustered, dated, weighted or censored."""

import shlex
from datetime import date

import numpy as np
import polars as pl
import pytest
from helpers import Apart, codes, in_parts, published, row, tiny_budget

import statwright as sw


def schools(seed, name="school", effect=0.0):
    rng, unit = np.random.default_rng(seed), np.repeat(np.arange(14), 20)
    level, a, b = rng.normal(size=(3, 14))[:, unit]
    own = rng.normal(size=280)
    y = level + effect * own + rng.normal(0, 0.5, 280)
    return pl.DataFrame({name: 7301 + unit, "a": a, "b": b, "own": own, "y": y})


def walks(seed, effect=0.0):
    a, b, noise = np.random.default_rng(seed).normal(size=(3, 120)).cumsum(axis=1)
    year, month = divmod(np.arange(120), 12)
    return pl.DataFrame(
        {"year": 2001 + year, "month": 1 + month, "a": a, "b": b, "y": noise + effect * a}
    )


def claims(data, **options):
    targeted = sw.report(data, target="y", predict=False, **options)
    return targeted.n_supported > 0, bool(sw.report(data, **options).tables["relationships"])


@pytest.mark.parametrize("draw", [schools, walks])
def test_noise_with_a_structure_is_not_claimed(draw):
    """Of 8 tables at 5%, three are claimed with a chance under 1%."""
    assert (np.sum([claims(draw(seed)) for seed in range(8)], axis=0) <= 2).all()
    assert (np.sum([claims(draw(seed), structure=False) for seed in range(3)], axis=0) >= 2).all()


def test_a_unit_is_no_measurement_and_is_counted():
    found = sw.report(schools(0, effect=1), target="y")
    assert [one["column"] for one in found.tables["associations"] if one["supported"]] == ["own"]
    assert row(found, "set_aside", column="school")
    assert (found.n_clusters, found.formula) == (14, "y ~ own")
    assert "14 schools" in found.conclusion
    assert "schools that it had not seen" in found.tables["highlights"][-2]["text"]
    alone = sw.regress(schools(0, effect=1), "y ~ own")
    assert found.tables["coefficients"] == alone.tables["coefficients"]


def test_series_are_related_by_their_changes():
    data = walks(1, effect=-1)
    found, steps = sw.report(data, target="y"), data.select(pl.all().diff()).drop_nulls()
    link = row(found, "associations", column="a")
    assert (link["measure"], link["direction"], link["supported"]) == ("changes", "falls", True)
    assert link["estimate"] == pytest.approx(-np.corrcoef(steps["a"], steps["y"])[0, 1], abs=0.1)
    assert {one["column"] for one in found.tables["set_aside"]} == {"year", "month"}
    said = [point["text"] for point in found.tables["highlights"]]
    *_, predicted, _ = said
    assert found.conclusion.startswith("y averaged")
    assert [s for s in said if s.startswith("When a rises by 1, y falls by") and "same month" in s]
    assert "no clear link" not in " ".join(said).lower()
    assert "the last known value" in predicted
    (pair,) = sw.report(data).tables["relationships"]
    assert (pair["x"], pair["y"], pair["estimate"]) == ("a", "y", pytest.approx(-link["estimate"]))


def test_a_series_in_parts_gives_the_same_report():
    data = walks(1, effect=-1)
    whole, parted = sw.report(data), sw.report(in_parts(data, Apart(tiny_budget(40)), 40))
    assert whole.tables["highlights"] == parted.tables["highlights"]


def test_a_censored_target_gets_curves_and_the_log_rank_test():
    """R: ``survdiff(Surv(time, status) ~ celltype, veteran)`` gives χ² = 25.4 and p = 1.27e-05."""
    found = sw.report(published("survival", "veteran"), target="time")
    assert row(found, "associations", column="celltype")["p_value"] == pytest.approx(
        1.271e-5, rel=1e-3
    )
    assert row(found, "associations", column="karno")["direction"] == "rises"
    assert "status" not in [one["column"] for one in found.tables["associations"]]
    assert found.formula.startswith("Surv(time, status")
    assert "Survival by celltype" in [chart.title for chart in found.charts]


def test_a_doubt_is_asked_and_its_flags_answer_it(command):
    published("survival", "cancer").write_csv("lung.csv")
    asked = sw.report("lung.csv", target="time")
    assert "Is time cut short" in asked.conclusion
    assert (asked.n_tried, asked.findings[0].severity) == (0, "problem")
    answered = sw.report("lung.csv", target="time", status="status", event="2")
    assert row(answered, "associations", column="sex")["supported"]
    for line in answered.tables["commands"][2::4]:
        assert command(shlex.join(shlex.split(line["command"])[1:])).status == 0
    assert all(
        "time" not in (p["x"], p["y"]) for p in sw.report("lung.csv").tables["relationships"]
    )


def test_the_commands_choose_the_same_rows():
    found = sw.report(schools(0), target="y", predict=False, where="own > 0", structure=False)
    assert found.tables["commands"][0]["command"].endswith("--where 'own > 0' --no-structure")


def test_weights_decide_the_direction():
    rng = np.random.default_rng(0)
    x, heavy = rng.normal(size=400), np.arange(400) % 4 == 0
    y = np.where(heavy, x, -x) + rng.normal(0, 0.5, 400)
    data = {"x": x, "y": y, "w": np.where(heavy, 60.0, 2.0) + rng.random(400)}
    found = sw.report(data, target="y", survey_weights="w", predict=False)
    assert row(found, "associations", column="x")["direction"] == "rises"
    assert sw.report(data, survey_weights="w").tables["relationships"][0]["estimate"] > 0.5


def test_a_link_that_hangs_on_a_doubt_is_not_claimed():
    """The weights may as well be masses, and with them the link turns round."""
    x, heavy = np.random.default_rng(0).normal(size=400), np.arange(400) % 4 == 0
    data = {
        "x": x,
        "y": np.where(heavy, x, -x) + np.cos(np.arange(400)),
        "weight": np.where(heavy, 60, 2),
    }
    for found in (sw.report(data, target="y", predict=False), sw.report(data)):
        first = f"{found.conclusion} {found.tables['highlights'][0]['text']}"
        assert first.count("Is weight the survey's weight") == 1
        assert not found.values.get("n_supported")
        assert not found.tables.get("relationships")


@pytest.mark.parametrize("target", [None, "y"])
def test_a_report_to_share_names_no_unit(target):
    data = schools(0, effect=1).with_columns(pl.format("Qz{}", "school"))
    months = [date(2001 + at // 12, 1 + at % 12, 1) for at in range(20)] * 14
    for rows in (data, data.with_columns(month=pl.Series(months))):
        found = sw.report(rows, target=target, rows=False)
        assert "Qz7" not in found.to_html() + found.to_json()
        assert (found.n_clusters, "clustered" in codes(found)) == (14, True)
