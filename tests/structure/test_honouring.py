"""Which of a table's roles a question gets, and when a doubt becomes a question."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from helpers import codes

import statwright as sw
from statwright.methods.structure.honouring import Inquiry, honoured
from statwright.methods.structure.text import Doubt


@pytest.fixture(scope="module")
def pupils():
    rng, room = np.random.default_rng(0), np.repeat(np.arange(48), 10)
    school = room // 4
    y = rng.normal(size=12)[school] + rng.normal(size=48)[room] + rng.normal(size=480)
    columns = {"school": school, "classroom": room, "private": school % 2, "method": room % 2}
    return sw.read(columns | {"girl": rng.integers(0, 2, 480), "y": y})


@pytest.mark.parametrize(
    ("predictors", "unit"),
    [
        (["private"], "school"),
        (["method"], "classroom"),
        (["girl"], "classroom"),
        (["girl", "private"], "school"),
        ([], "school"),
        (["school"], "classroom"),
        (["classroom"], None),
    ],
)
def test_of_nested_units_the_one_at_which_the_predictor_varies_is_used(pupils, predictors, unit):
    assert honoured(pupils, Inquiry(["y"], predictors)).structure.cluster == unit


def test_a_units_number_is_a_label(pupils):
    types = honoured(pupils, Inquiry(["y"], ["girl"])).types
    assert (types["school"], types["classroom"], types["girl"]) == (
        "category",
        "category",
        "number",
    )


def test_what_the_user_names_wins(pupils):
    assert (
        honoured(pupils, Inquiry(["y"], ["girl"], cluster="school")).structure.cluster == "school"
    )
    assert honoured(pupils, Inquiry(["y"], ["girl"], settled=["cluster"])).structure.is_plain
    plain = replace(pupils, structure=pupils.structure.as_plain_rows())
    assert honoured(plain, Inquiry(["y"], ["private"])).structure.is_plain
    assert honoured(plain, Inquiry(["y"], time="classroom")).structure.time.columns == (
        "classroom",
    )


def test_a_doubt_is_a_question_only_where_it_would_change_the_answer():
    rng, kind = np.random.default_rng(0), np.repeat(np.arange(9), np.arange(20, 47, 3))
    names = np.array(["ash", "elm", "fir", "oak", "yew", "box", "bay", "fig", "gum"])[kind]
    y = np.array([3, -2, 1, 0, 2, -3, 2, 1, -1])[kind] + rng.normal(size=len(kind))
    table = sw.read({"k": names, "tall": kind % 2, "coin": rng.integers(0, 2, len(y)), "y": y})
    with pytest.raises(sw.StatwrightError, match=r'same k .* cluster="k".* structure=False'):
        honoured(table, Inquiry(["y"], ["tall"]))
    assert honoured(table, Inquiry(["y"], ["coin"])).structure.is_plain
    (doubt,) = honoured(table, Inquiry(["y"], ["tall"]), ask=False).findings
    assert (doubt.severity, type(doubt.evidence)) == ("problem", Doubt)


def test_censoring_bears_on_the_duration_and_cautions_of_the_status():
    rng = np.random.default_rng(0)
    rows = {"time": rng.exponential(size=50), "died": rng.integers(0, 2, 50), "x": rng.random(50)}
    roles = honoured(sw.read(rows), Inquiry(["time"], ["x"])).structure
    assert (roles.duration, roles.status, roles.event) == ("time", "died", "1")
    assert honoured(sw.read(rows), Inquiry(["x"], ["time"])).structure.is_plain
    assert honoured(sw.read(rows), Inquiry(["time"], ["died"])).structure.is_plain
    assert codes(honoured(sw.read(rows), Inquiry(["died"], ["x"]))) == ["censored"]
    with pytest.raises(sw.StatwrightError, match='status="died" with event="2" or event="1"'):
        honoured(sw.read(rows | {"died": rows["died"] + 1}), Inquiry(["time"], ["x"]))


def test_gaps_in_the_first_rows_and_unchanging_outcomes_hide_no_unit(pupils):
    rows = pupils.to_polars().select("school", "private", "y")
    gapped = rows.with_columns(pl.when(pl.int_range(pl.len()) % 2 == 1).then("y"))
    assert honoured(sw.read(gapped), Inquiry(["y"], ["private"])).structure.cluster == "school"
    same = rows.select(id="school", private="private", y=pl.col("y").mean().over("school"))
    assert honoured(sw.read(same), Inquiry(["y"], ["private"])).structure.cluster == "id"


@pytest.fixture(scope="module")
def walks():
    steps = np.random.default_rng(2).normal(size=(2, 150))
    return pl.DataFrame({"output": steps[0].cumsum(), "rates": steps[1].cumsum()})


def test_series_with_no_times_are_a_question(walks):
    with pytest.raises(sw.StatwrightError, match="no column gives the time"):
        sw.correlate(walks, "output", "rates")
    assert not sw.report(walks).tables["relationships"]
    assert "row_order" in codes(sw.audit(walks))
    plain = sw.correlate(walks, "output", "rates", structure=False)
    assert plain.estimate == pytest.approx(np.corrcoef(walks.to_numpy().T)[0, 1])


def test_series_in_the_last_columns_of_a_wide_table_are_in_doubt_too():
    steps = np.random.default_rng(2).normal(size=(66, 150))
    steps[-2:] += 3
    wide = pl.DataFrame({f"c{at:02}": own.cumsum() for at, own in enumerate(steps)})
    assert not sw.report(wide).tables["relationships"]


def test_series_with_numbered_rows_are_related_by_their_changes(walks):
    found = sw.correlate(walks.with_row_index("obs", 1), "output", "rates")
    timed = sw.correlate(walks.with_row_index("time", 1), "output", "rates")
    assert "time_series" in codes(found)
    assert (found.estimate, found.p_value) == (timed.estimate, timed.p_value)
    changes = np.corrcoef(np.diff(walks.to_numpy().T))[0, 1]
    assert found.estimate == pytest.approx(changes, abs=0.01)


@pytest.mark.parametrize("noise", [0.01, 0.1, 0.3])
def test_rows_that_are_only_sorted_by_size_are_independent(noise):
    rng = np.random.default_rng(3)
    for _ in range(10):
        size = np.sort(rng.normal(0, 1.5, 80))
        data = {name: np.exp(size + noise * rng.normal(size=80)) for name in ("cost", "staff")}
        table = sw.read({"row": np.arange(80), "area": np.exp(size), **data})
        assert honoured(table, Inquiry(["cost"], ["staff"])).structure.is_plain
