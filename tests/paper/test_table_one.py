import numpy as np
import pandas as pd
import pyreadstat
import pytest
from helpers import assert_same_numbers, in_batches, published, row
from hypothesis import given
from hypothesis import strategies as st

import statwright as sw
from statwright.core.blocks import Grid, walk
from statwright.numerics import balance


def lines(result):
    return [[str(cell) for cell in line] for line in result.blocks[0].rows]


@pytest.fixture(scope="module")
def pbc():
    kept = ["trt", "age", "sex", "ascites", "bili", "chol", "albumin", "stage"]
    return sw.read(published("survival", "pbc").select(kept), types={"stage": "ordinal"})


def test_the_figures_are_those_that_tableone_prints(pbc):
    """The Mayo trial, as in the vignette of the R package tableone."""
    result = sw.describe(pbc, by="trt")
    smd = {record["name"]: round(record["smd"], 3) for record in result.tables["overall"]}
    assert list(smd.values()) == [0.270, 0.111, 0.089, 0.171, 0.038, 0.018, 0.246]
    shown = lines(result)
    assert result.blocks[0].headers == ("characteristic", "1", "2", "overall", "SMD")
    assert shown[0] == ["n", "158", "154", "312", ""]
    assert shown[1] == ["age, mean (SD)", "51.4 (11.0)", "48.6 (10.0)", "50.0 (10.6)", "0.27"]
    assert shown[3][:3] == ["f", "137 (86.7%)", "139 (90.3%)"]
    assert shown[5][:3] == ["ascites = 1, n (%)", "14 (8.9%)", "10 (6.5%)"]
    assert shown[6][:3] == ["bili, median [IQR]", "1.4 [0.8, 3.2]", "1.3 [0.7, 3.6]"]
    assert shown[8] == ["missing, n", "18", "10", "28", ""]
    assert result.n_dropped == 106


def test_the_user_may_choose_means_or_medians(pbc):
    result = sw.describe(pbc, "age", "bili", by="trt", means="bili", medians="age")
    assert [line[0] for line in lines(result)] == ["n", "age, median [IQR]", "bili, mean (SD)"]
    with pytest.raises(sw.StatwrightError, match='cannot take "sex"'):
        sw.describe(pbc, by="trt", medians="sex")
    with pytest.raises(sw.StatwrightError, match="needs `by`"):
        sw.describe(pbc, medians="age")


def test_empty_groups_and_groups_apart_get_no_figure():
    data = {"g": list("aaabbb"), "x": [1.5, 2, 4, None, None, None], "h": list("pppqqq")}
    result = sw.describe(data, by="g")
    assert lines(result)[1] == ["x, mean (SD)", "2.5 (1.3)", "–", "2.5 (1.3)", "–"]
    assert row(result, "overall", name="h")["smd"] is None
    assert_same_numbers(sw.describe(in_batches(data, 2), by="g"), result)


@given(*[st.lists(st.integers(1, 50), min_size=4, max_size=4)] * 2)
def test_the_distance_between_shares_is_yang_and_daltons(first, second):
    p, q = (np.divide(counts, sum(counts)) for counts in (first, second))
    covariance = sum(np.diag(own[1:]) - np.outer(own[1:], own[1:]) for own in (p, q)) / 2
    gap = (p - q)[1:]
    assert balance.of_shares(p, q) ** 2 == pytest.approx(gap @ np.linalg.solve(covariance, gap))


@pytest.fixture
def labelled(tmp_path):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({name: rng.normal(50, 5, 40) for name in ("sbp", "mean", "plot")})
    labels = {"sbp": "Pressure (mmHg)", "mean": "Mean dose", "plot": "Plot size", "arm": "Arm"}
    path = tmp_path / "t.sav"
    pyreadstat.write_sav(frame.assign(arm=["a", "b"] * 20), path, column_labels=labels)
    return sw.read(path)


def test_a_files_labels_name_the_columns_in_tables_and_charts(labelled):
    assert lines(sw.describe(labelled, by="arm"))[1][0] == "Pressure (mmHg), mean (SD)"
    fit = sw.regress(labelled, "sbp ~ plot + arm", challenge=False)
    assert [line[0] for line in lines(fit)] == ["Intercept", "Plot size", "Arm [b]"]
    assert [record["term"] for record in fit.tables["coefficients"]][1:] == ["plot", "arm[b]"]
    assert fit.title == "Regression of Pressure (mmHg)"
    chart = sw.plot(labelled, "plot", "sbp", by="arm", title="sbp by plot").charts[0]
    titles = chart.x.title, chart.y.title, chart.legend.title, chart.title
    assert titles == ("Plot size", "Pressure (mmHg)", "Arm", "sbp by plot")
    assert ("sbp", "Pressure (mmHg)") in sw.head(labelled).blocks[1].rows


def test_our_own_words_are_not_taken_for_columns(labelled):
    assert "mean" in [line[0] for line in lines(sw.describe(labelled, "mean"))]
    test = sw.test.t(labelled, "mean", by="arm")
    grid = next(block for block in walk(test.blocks) if isinstance(block, Grid))
    assert grid.headers == ("Arm", "n", "mean", "sd")
    assert sw.plot(labelled, "plot", kind="qq").title == "Normal Q-Q plot of Plot size"


def test_labels_can_be_given_and_units_are_kept(command, write):
    write("g,w,q1,q2\na,1.5 kg,1,2\na,2.5 kg,2,5\nb,3 kg,3,3\nb,5 kg,5,1\n")
    same = "How far do you agree with this statement: "
    labels = f"--label 'w=Weight, at birth' --label 'q1={same}A' --label 'q2={same}B'"
    shown = command(f"describe t.csv --by g {labels}").out
    assert "Weight, at birth (kg), mean (SD)" in shown
    assert "q2: How far" in shown
    assert 'No column "x"' in command("describe t.csv --label x=X").err


def test_a_rescaled_column_loses_its_label(labelled, write):
    recipe = write('[[step]]\ndo = "scale"\ncolumns = ["sbp"]\n', "r.toml")
    cleaned = sw.clean(labelled, recipe=recipe).table
    assert (cleaned.label("sbp"), cleaned.label("arm")) == ("sbp", "Arm")
