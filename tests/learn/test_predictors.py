"""The plain arrays predict what scikit-learn does, and survive their file."""

import base64
import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from helpers import FIXTURES, PENGUINS, codes

import statwright as sw
from statwright.analysis.learn.learners import LEARNERS, Lesson
from statwright.analysis.learn.request import FOR_CLASSES
from statwright.analysis.learn.splits import SplitRules
from statwright.models.learned import stored
from statwright.models.storage import _checksum

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
PAIRS = [
    (name, size)
    for name in LEARNERS
    for size in (0, 2, 3)
    if (name != "linear" if size else name not in FOR_CLASSES)
]


def lesson_of(size):
    rng = np.random.default_rng(size)
    x = rng.normal(size=(150, 4))
    y = x[:, 0] + x[:, 1] * x[:, 2] + rng.normal(0, 0.5, 150)
    y = np.digitize(y, [-0.5, 0.5][: size - 1]) if size else y
    layout = SplitRules(np.zeros(150, int), np.arange(150))
    return Lesson(x, y, size, layout, 1), rng.normal(0, 1.5, (80, 4))


@pytest.mark.parametrize(("name", "size"), PAIRS)
def test_stored_arrays_predict_as_scikit_learn_does(name, size):
    learner, (lesson, new) = LEARNERS[name], lesson_of(size)
    setting = learner.settings[len(learner.settings) // 2]
    estimator = learner.estimator(lesson, setting).fit(lesson.x, lesson.y)
    wanted = estimator.predict_proba(new) if size else estimator.predict(new)[:, None]
    text = json.dumps(stored._written(learner.plain(estimator, lesson)))
    predictor = stored._predictor(json.loads(text))
    predictor.check(4)
    np.testing.assert_allclose(predictor.predict(new), wanted, rtol=1e-9, atol=1e-12)


def test_fewer_rounds_are_the_start_of_a_longer_fit():
    learner, (lesson, new) = LEARNERS["boosting"], lesson_of(3)
    short = learner.path(lesson, (5, 12))[0]
    np.testing.assert_allclose(short.predict(new), learner.fit(lesson, 5).predict(new))


def test_ridges_that_share_their_sums_are_those_of_scikit_learn():
    learner, (lesson, new) = LEARNERS["linear"], lesson_of(0)
    lesson = replace(lesson, weights=np.linspace(0.5, 2, 150))
    for penalty, found in zip((100, 0.01), learner.path(lesson, (100, 0.01)), strict=True):
        np.testing.assert_allclose(found.predict(new), learner.fit(lesson, penalty).predict(new))


def test_boosting_passes_over_columns_that_it_could_not_split():
    learner, (lesson, _) = LEARNERS["boosting"], lesson_of(0)
    rare, flag = np.arange(150) < 4, lesson.x[:, 0] > 0
    lesson = replace(lesson, x=np.column_stack([rare, flag, ~flag, lesson.x[:, 1:]]))
    assert lesson.splittable(12).tolist() == [1, 3, 4, 5]
    whole = learner.estimator(lesson, 12).fit(lesson.x, lesson.y).predict(lesson.x)
    np.testing.assert_allclose(learner.fit(lesson, 12).predict(lesson.x)[:, 0], whole, atol=1e-6)


def test_boosting_finds_a_step_among_many_columns():
    x, new = np.random.default_rng(1).normal(size=(2, 300, 80))
    lesson = Lesson(x, 1.0 * (x[:, 70] > 0.5), 0, SplitRules(np.zeros(300, int), np.arange(300)), 1)
    found = LEARNERS["boosting"].fit(lesson, 70).predict(new)[:, 0]
    assert np.mean((found > 0.5) == (new[:, 70] > 0.5)) > 0.97


def test_inner_folds_stop_once_enough_of_every_class_is_held_out():
    rows = np.arange(2400)
    assert [len(test) for _, test in SplitRules(rows % 2, rows).inner(is_costly=True)] == [800]
    assert len(SplitRules((rows < 50).astype(int), rows).inner(is_costly=True)) == 3


@pytest.fixture(scope="module")
def tree():
    return sw.learn(PENGUINS, target="species", model="tree", folds=2)


def test_a_file_predicts_as_its_result_does(tree, command, tmp_path):
    tree.save(tmp_path / "m.model")
    found = command(f"predict m.model {PENGUINS} --json").json["tables"]["predictions"]
    assert found == sw.predict(tree, PENGUINS).to_dict()["tables"]["predictions"]
    assert command(f"predict m.model {PENGUINS} -o p.csv").status == 0
    chances = ",".join(f"probability_{name}" for name in ("Gentoo", "Adelie", "Chinstrap"))
    scored = command(f"evaluate p.csv species --score {chances} --json").json["values"]
    actual = sw.penguins().to_polars()["species"]
    assert scored["accuracy"] == np.mean([r["predicted"] for r in found] == actual.to_numpy()) > 0.9


def test_format_1_still_predicts_and_needs_no_scikit_learn():
    """The file holds one predictor of each form. The chances are those it gave when written."""
    script = (
        "import sys, statwright as sw;"
        "rows = sw.predict(*sys.argv[1:]).tables['predictions'];"
        "print([round(row['probability_yes'], 9) for row in rows[:3]], 'sklearn' in sys.modules)"
    )
    files = [FIXTURES / f"learner-format-1.{ending}" for ending in ("model", "csv")]
    ran = subprocess.run([sys.executable, "-c", script, *files], capture_output=True, text=True)
    assert ran.stdout.strip() == "[0.785020601, 0.57522192, 0.269870676] False", ran.stderr


def set_cell(field, at, value):
    def change(document):
        array = document["predictor"][field]
        kind = "<i4" if array["type"] == "int32" else "<f8"
        cells = np.frombuffer(base64.b64decode(array["base64"]), kind).copy()
        cells[at] = value
        array["base64"] = base64.b64encode(cells.tobytes()).decode()

    return change


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (set_cell("left", 0, 0), "loops back"),
        (set_cell("right", 0, 9999), "leads to no node"),
        (set_cell("column", 0, 99), "column it lacks"),
        (set_cell("roots", 0, -1), "root is no node"),
        (set_cell("threshold", 0, np.nan), "threshold field has a gap"),
        (lambda d: d["predictor"]["values"].update(shape=[10**9, 3]), "values field has the wrong"),
        (lambda d: d["predictor"]["left"].update(type="object"), "left field has the wrong type"),
        (lambda d: d["predictor"].update(depth=10**12), "depth is out of range"),
        (lambda d: d["predictor"].update(form="pickle"), "unknown form"),
        (lambda d: d["predictor"].pop("base"), "no field 'base'"),
        (lambda d: d["classes"].pop(), "do not match its classes"),
        (lambda d: d["features"][1].update(scale=0), "not a usable number"),
    ],
)
def test_a_damaged_model_is_refused_with_the_cause(tree, tmp_path, change, cause):
    path = tree.save(tmp_path / "m.model")
    document = json.loads(path.read_text())
    change(document["model"])
    path.write_text(json.dumps(document | {"sha256": _checksum(document["model"])}))
    with pytest.raises(sw.StatwrightError, match=f"damaged: .*{cause}"):
        sw.predict(tmp_path / "m.model", PENGUINS)


def test_new_rows_are_matched_to_the_model_and_oddities_flagged(tree):
    rows = sw.penguins().to_polars().head(3).cast({"island": pl.String})
    usual = sw.predict(tree, rows).tables["predictions"]
    shouted = rows.with_columns(pl.col("island").str.to_uppercase())
    assert sw.predict(tree, shouted[:, ::-1]).tables["predictions"] == usual
    odd = rows.with_columns(
        island=pl.Series(["Anvers", "Dream", "Dream"]), year=pl.Series([2007, 2050, None])
    )
    result = sw.predict(tree, odd)
    assert codes(result) == ["unseen_level", "extrapolation", "filled"]
    assert [row["predicted"] for row in result.tables["predictions"]] == [None, "Adelie", "Adelie"]
    with pytest.raises(sw.StatwrightError, match='never saw, such as "1" in row 1'):
        sw.predict(tree, rows.with_columns(island=pl.Series([1, 2, 3])))


def test_a_saved_threshold_is_applied():
    fit = sw.learn(PENGUINS, target="sex", model="lda", event="male", threshold=0.9)
    rows = sw.predict(fit, PENGUINS).tables["predictions"]
    assert any(0.5 < row["probability_male"] < 0.9 for row in rows)
    assert all((row["predicted"] == "male") == (row["probability_male"] >= 0.9) for row in rows)
