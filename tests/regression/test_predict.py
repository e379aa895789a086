import json
import pickle

import polars as pl
import pytest
from helpers import FIXTURES, codes

import statwright as sw
from statwright.models.storage import _checksum

TRAINING = FIXTURES / "regression.csv"
STORED = FIXTURES / "format-1.model"
DATA = pl.read_csv(TRAINING)


def predicted(model, data, field="predicted"):
    return [row[field] for row in sw.predict(model, data).tables["predictions"]]


def test_a_model_of_format_1_still_opens():
    """In R: predict(lm(y ~ x + z + g, d), new, interval = "prediction")."""
    wanted = json.loads((FIXTURES / "regression.json").read_text())["prediction intervals"]
    new = {"x": [8, 13], "z": [1, 2], "g": ["c", "a"]}
    for field in ("predicted", "predicted_low", "conf_high"):
        assert predicted(STORED, new, field) == pytest.approx(
            wanted["expected"][f"predictions.{field}"]
        )


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("log(y) ~ x * g + sqrt(z)", {"weights": "w"}),
        ("won ~ C(grade, 3)", {}),
        ("visits ~ x", {"exposure": "w"}),
        ("pick ~ x", {}),
        ("grade ~ x", {"family": "ordinal"}),
        ("y ~ 1", {}),
    ],
)
def test_the_file_predicts_as_the_fit_does(tmp_path, formula, options):
    fit = sw.regress(DATA, formula, save=tmp_path / "m", **options)
    result = sw.predict(tmp_path / "m", DATA)
    assert result.tables == sw.predict(fit, DATA).tables
    assert (result.n, result.n_extrapolated) == (150, 0)


def test_the_file_holds_no_training_cell(tmp_path):
    data = DATA.with_columns(pl.col("x", "y") + 0.000123)
    sw.regress(data, "y ~ x", save=tmp_path / "m")
    text = (tmp_path / "m").read_text()
    assert not [cell for cell in (*data["x"], *data["y"]) if f"{cell:.6f}" in text]


def test_a_logged_outcome_is_predicted_in_its_own_units():
    """By hand: the geometric means of 1, 4, 16 and of 10, 100, 1000."""
    fit = sw.regress({"y": [1, 4, 16, 10, 100, 1000], "g": list("aaabbb")}, "log(y) ~ g")
    assert predicted(fit, {"g": ["a", "b"]}) == pytest.approx([4, 100])


def test_limits_for_a_count_are_poisson_quantiles_when_the_mean_is_known():
    """In R: qpois(c(0.025, 0.975), 10) is 4 and 17."""
    fit = sw.regress({"y": [9, 10, 11], "k": [10**6] * 3}, "y ~ 1", family="poisson", counts_in="k")
    (row,) = sw.predict(fit, {"x": [0]}).tables["predictions"]
    assert (row["predicted_low"], row["predicted_high"]) == (4, 17)


def test_rows_with_gaps_or_far_values_are_marked():
    result = sw.predict(STORED, {"x": [10, None, 99, 10], "z": [1] * 4, "g": ["a", "a", "a", None]})
    rows = result.tables["predictions"]
    assert [row["predicted"] is None for row in rows] == [False, True, False, True]
    assert [row["extrapolated"] for row in rows] == [False, False, True, False]
    assert {"extrapolation", "rows_dropped"} <= set(codes(result))


@pytest.fixture(scope="module", params=["regress", "learn"])
def either(request):
    if request.param == "regress":
        return sw.regress(TRAINING, "y ~ x + g")
    return sw.learn(TRAINING, target="y", features=["x", "g"], model="linear", folds=2)


def test_an_unseen_label_costs_only_its_own_row(either):
    known = either.predict({"x": [9, 11], "g": ["a", "b"]}).tables["predictions"]
    result = either.predict({"x": [9, 10, 11], "g": ["a", "bb", "b"]})
    first, lost, last = result.tables["predictions"]
    assert [first["predicted"], last["predicted"]] == pytest.approx([r["predicted"] for r in known])
    assert {value for name, value in lost.items() if name not in ("row", "extrapolated")} == {None}
    (finding,) = [found for found in result.findings if found.code == "unseen_level"]
    assert (result.n, result.n_dropped, finding.columns, finding.rows) == (2, 1, ("g",), (2,))
    assert 'such as "bb"; see row 2. Did you mean "b"?' in finding.message
    with pytest.raises(sw.StatwrightError, match=r'Cannot predict any row: .* "bb" in row 1'):
        either.predict({"x": [10], "g": ["bb"]})


def test_a_fit_saves_its_model_or_its_result_by_the_ending(either, tmp_path):
    path = either.save(tmp_path / "churn.model")
    assert sw.predict(path, DATA) == either.predict(DATA)
    assert sw.load(either.save(tmp_path / "fit.json")) == either
    assert either.conclusion[:20] in either.save(tmp_path / "fit.md").read_text()
    with pytest.raises(sw.StatwrightError, match=r"must end in \.model for the model"):
        either.save(tmp_path / "fit.pkl")
    assert pickle.loads(pickle.dumps(either)).predict(DATA) == either.predict(DATA)


def test_a_model_may_be_saved_again_but_never_over_its_table(write, tmp_path):
    table = write(TRAINING.read_text(), "table.model")
    fit = sw.regress(table, "y ~ x", save=tmp_path / "a.model")
    assert fit.save(tmp_path / "a.model").exists()
    with pytest.raises(sw.StatwrightError, match="it is the input"):
        fit.save(table)


def test_many_columns_outside_their_ranges_share_one_finding():
    result = sw.regress(DATA, "y ~ x + z + w + t").predict({name: [3, 999] for name in "xzwt"})
    found = [(f.columns, f.rows) for f in result.findings if f.code == "extrapolation"]
    assert found == [(("x", "z", "w", "t"), (1, 2))]


def test_a_combination_that_was_never_fitted_gets_no_prediction():
    fit = sw.regress(DATA.filter((pl.col("g") != "c") | (pl.col("h") != "q")), "y ~ g * h")
    result = sw.predict(fit, {"g": ["c", "c"], "h": ["p", "q"]})
    assert [row["predicted"] is None for row in result.tables["predictions"]] == [False, True]
    assert "not_estimable" in codes(result)


def test_labels_match_however_the_new_file_is_typed(write):
    fit = sw.regress({"y": [1, 2, 3, 5, 6, 7], "g": ["1.0"] * 3 + ["Rest"] * 3}, "y ~ g")
    assert predicted(fit, write("g,x\n1.0,1\n")) == pytest.approx([2])
    assert predicted(fit, write("g,x\nREST,1\n")) == pytest.approx([6])


def test_the_cells_of_the_input_come_back_unchanged(command, write, tmp_path):
    lines = ["code,x,z,g,predicted,note", "007,10.50,1,a,mine,N/A", '008,-1,2,b,,"a, b"']
    write("\n".join(lines) + "\n")
    assert command(f"predict {STORED} t.csv -o out.csv").status == 0
    written = (tmp_path / "out.csv").read_text().splitlines()
    assert all(new.startswith(f"{old},") for old, new in zip(lines, written, strict=True))
    assert "predicted_2" in written[0]
    assert command(f"predict {STORED} t.csv -o out.parquet").status == 0
    frame = pl.read_parquet(tmp_path / "out.parquet")
    assert (frame["code"].to_list(), frame["x"].to_list()) == (["007", "008"], [10.5, -1])


def test_a_file_with_decimal_commas_keeps_them(write, tmp_path):
    path = write("x;z;g;pay\n10,5;1;a;1.250\n9,25;2;b;2.300,5\n")
    result = sw.predict(STORED, path, output=tmp_path / "out.csv")
    back = sw.read(tmp_path / "out.csv").to_polars()
    assert back["pay"].to_list() == [1250, 2300.5]
    assert back["predicted"].to_list() == [row["predicted"] for row in result.tables["predictions"]]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("predict m.json new.csv -o out.csv", '"d" in row 1'),
        ("predict m.json t.csv -o t.csv", "it is the input"),
        ("predict m.json t.csv -o m.json", "it is the input"),
        ("predict m.json t.csv -o out.html", "must end in"),
        ("predict t.csv t.csv", "not a Statwright model"),
        ("predict absent t.csv", "Cannot open"),
        ("regress t.csv 'x ~ z' --save t.csv", "it is the input"),
    ],
)
def test_refusals_write_nothing(command, write, tmp_path, line, said):
    write(STORED.read_bytes(), "m.json")
    write("x,z,g\n10,1,a\n11,2,b\n9,4,a\n")
    write("x,z,g\n10,1,d\n10,1,e\n", "new.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    ran = command(line)
    assert (ran.status, said in ran.err) == (2, True), ran.err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def rewritten(**changes):
    document = json.loads(STORED.read_text())
    document["model"] |= changes
    return json.dumps(document | {"sha256": _checksum(document["model"])})


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (STORED.read_text()[:900], "breaks off"),
        (STORED.read_text().replace('"df": 145', '"df": 14'), "checksum"),
        (STORED.read_text().replace('"format": 1', '"format": 2'), "Upgrade"),
        (STORED.read_text().replace('"regression"', '"oracle"'), "Upgrade"),
        (rewritten(coefficients=[1.0]), "wrong size"),
        (rewritten(family="gamma"), "unknown family"),
        (rewritten(variables=[]), "a column that it lacks"),
        (rewritten(regressors=[{"parts": [["g", 7]], "shift": 0}]), "does not suit"),
        (rewritten(offsets=["open('f')"]), "not a function"),
        (rewritten(outcome={}), "no field"),
    ],
    ids=range(10),
)
def test_a_damaged_model_is_refused_with_the_cause(write, text, said):
    with pytest.raises(sw.StatwrightError, match=said):
        sw.predict(write(text, "m"), DATA)


def test_a_model_that_took_durations_as_labels_knows_them_as_seconds(write):
    path = write("lap,y\n" + "1:00:10,1\n1:00:10,3\n2:30:00,5\n2:30:00,9\n")
    fit = sw.regress(sw.read(path, types={"lap": "category"}), "y ~ lap", challenge=False)
    predicted = [row["predicted"] for row in fit.predict(path).tables["predictions"]]
    assert predicted == pytest.approx([2, 2, 7, 7])  # Each label's mean.
