import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from helpers import PENGUINS, codes, in_batches

import statwright as sw
from statwright.analysis.audit.audit import audit_findings


def people(n=200):
    rng = np.random.default_rng(2)
    return pl.DataFrame(
        {
            "patient_id": np.arange(1001, 1001 + n),
            "height": rng.normal(170, 8, n).round(1),
            "income": rng.lognormal(10, 0.7, n).round(),
            "sex": rng.choice(["Female", "Male"], n),
        }
    )


def planted(frame, name, rows, values):
    return frame.with_columns(frame[name].clone().scatter(rows, values))


def only(data, code):
    (finding,) = [finding for finding in sw.audit(data).findings if finding.code == code]
    return finding


def labels(**counts):
    return {"g": [label for label, count in counts.items() for _ in range(count)]}


def test_clean_tables_have_nothing_grave():
    assert codes(sw.audit(people())) == ["identifier"]
    assert sw.audit(PENGUINS).conclusion == "The audit found nothing wrong in penguins.csv."


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, n: rng.normal(0, 1, n),
        lambda rng, n: rng.lognormal(3, 1.5, n).round(2),
        lambda rng, n: rng.exponential(9, n).round(),
        lambda rng, n: 1 + rng.pareto(1.5, n),
        lambda rng, n: rng.negative_binomial(1, 0.2, n) * (rng.random(n) < 0.3),
        lambda rng, n: (rng.random(n) < 0.01).astype(int),
        lambda rng, n: rng.choice([1, 10, 100, 1000], n),
        lambda rng, n: np.where(rng.random(n) < 0.7, rng.normal(-3, 4, n), rng.lognormal(3, 1, n)),
    ],
    ids=["normal", "prices", "waits", "wealth", "zero-inflated", "rare", "doses", "delays"],
)
def test_an_honest_column_is_seldom_a_defect(draw):
    rng = np.random.default_rng(4)
    found = codes(sw.audit({f"x{i}": draw(rng, 500) for i in range(60)}))
    assert sum(code in ("outliers", "unit_mixup", "suspect_code") for code in found) <= 2


def test_outliers_come_with_their_rows_and_their_effect():
    data = planted(people(), "height", [4, 9], [1720.0, 999.5])
    finding = only(data, "outliers")
    assert (finding.severity, finding.columns, finding.rows) == ("caution", ("height",), (5, 10))
    kept = np.delete(data["height"].to_numpy(), [4, 9])
    assert f"the SD is {kept.std(ddof=1):.3g}" in finding.message
    examples = [e for e in sw.audit(data).tables["examples"] if e["column"] == "height"]
    assert [(e["row"], e["value"]) for e in examples] == [(5, "1720"), (10, "999.5")]


def test_an_error_is_found_in_a_skewed_column_and_among_dates():
    assert only(planted(people(), "income", 7, 3.1e7), "outliers").rows == (8,)
    days = np.datetime64("2023-01-01") + np.append(np.arange(60), -36500)
    assert "1923-01-26" in only({"day": days}, "outliers").message


@pytest.mark.parametrize(
    ("factor", "count", "units"),
    [(100, 30, "metres and centimetres"), (2.54, 80, "inches"), (1000, 5, "1,000 times")],
)
def test_mixed_units(factor, count, units):
    data = people()
    finding = only(
        planted(data, "height", range(count), data["height"][:count] / factor), "unit_mixup"
    )
    assert finding.count == count
    assert units in finding.message


def test_one_value_in_other_units_is_an_outlier_with_a_hint():
    assert "metres" in only(planted(people(), "height", 0, 1.72), "outliers").message


@pytest.mark.parametrize(("name", "code"), [("height", 0), ("income", -1)])
def test_a_pile_at_a_stand_in_value(name, code):
    table = sw.read(planted(people(), name, range(25), code))
    (finding,) = [f for f in audit_findings(table) if f.code in ("suspect_code", "missing_code")]
    assert finding.count == 25


@pytest.mark.parametrize(
    ("counts", "variant"),
    [
        ({"Male": 20, "Female": 20, "M": 20, "F": 9}, "M"),
        ({"yes": 30, "no": 30, "Y": 2}, "Y"),
        ({"North": 30, "South": 30, "S": 2}, "S"),
        ({"control": 30, "treated": 30, "contorl": 1}, "contorl"),
        ({"Male": 30, "Female": 30, "Femal": 2}, "Femal"),
        ({"USA": 9, "U.S.A.": 7, "Peru": 9}, "U.S.A."),
        ({"Zürich": 9, "Zurich": 3, "Bern": 9}, "Zurich"),
    ],
)
def test_loose_label_variants_are_suggested_and_not_merged(counts, variant):
    assert (
        f'"{variant}" ({counts[variant]}) may mean'
        in only(labels(**counts), "label_variants").message
    )
    assert set(sw.read(labels(**counts)).column("g").levels) == set(counts)


@pytest.mark.parametrize(
    "counts",
    [
        {"Type A": 90, "Type B": 2},
        {"Stage II": 90, "Stage III": 2, "Stage I": 50},
        {"A": 40, "A-": 3, "A+": 2, "AB": 9},
        {"AA": 40, "Aa": 20, "aa": 2},
        {"Iran": 30, "Iraq": 25, "Zambia": 90, "Gambia": 2},
        {"Male": 90, "Female": 3},
        {"Norm": 900, "RRAn": 50, "RRNn": 2},
        {"Other": 900, "Stone": 50, "Store": 9},
        {"North": 50, "Northeast": 2},
        {"A": 9, "B": 9, "C": 9, "D": 9, "Dropped": 3},
        {"1.5 mg": 40, "15 mg": 2},
    ],
)
def test_distinct_labels_are_left_alone(counts):
    assert "label_variants" not in codes(sw.audit(labels(**counts)))


def test_a_record_entered_twice_is_a_problem():
    finding = only(pl.concat([people(), people()[3:5]]), "duplicate_rows")
    assert (finding.severity, finding.count, finding.rows) == ("problem", 2, (201, 202))
    assert "row 201 repeats row 4" in finding.message
    assert only(pl.concat([people(8), people(8)]), "duplicate_rows").severity == "problem"


def test_equal_rows_without_an_identifier_are_no_problem():
    data = people().with_columns(patient_id=None, score=np.random.default_rng(1).random(200))
    assert only(pl.concat([data, data[3:5]]), "duplicate_rows").severity == "caution"
    assert only({"a": list("xyxyxx"), "b": list("ppqqpp")}, "duplicate_rows").severity == "note"


def test_a_key_with_other_values():
    finding = only(planted(people(), "patient_id", 50, 1001), "duplicate_keys")
    assert (finding.columns, finding.rows) == (("patient_id",), (51,))


def long_format():
    rng = np.random.default_rng(6)
    subjects, visits = np.repeat(np.arange(1, 41), 4), np.tile([1, 2, 3, 4], 40)
    return pl.DataFrame({"subject_id": subjects, "visit": visits, "pain": rng.integers(0, 4, 160)})


def test_subjects_rightly_repeat_in_long_format():
    assert codes(sw.audit(long_format())) == ["clustered", "identifier"]
    assert only(long_format().drop("visit"), "duplicate_rows").severity == "note"


def test_the_same_coarse_answer_every_time_is_no_problem():
    data = long_format().drop("visit").with_columns(pain=pl.col("subject_id") % 2)
    assert only(data, "duplicate_rows").severity == "note"


def test_equal_rows_that_lack_their_identifier_are_no_problem():
    data = {"id": [*range(20), None, None], "x": [*range(20, 0, -1), 4, 4]}
    assert sw.audit(data).n_problems == 0


@pytest.mark.parametrize("values", [[0, 1] * 50 + [11], [5] * 70 + [4] * 20 + [3] * 5 + [55]])
def test_a_slip_of_the_finger_among_codes(values):
    assert only({"answer": values}, "outliers").rows == (len(values),)


def test_temperatures_on_two_scales():
    celsius = np.random.default_rng(0).normal(37, 0.5, 50)
    mixed = np.where(np.arange(50) < 40, celsius, celsius * 1.8 + 32).round(1)
    assert "Fahrenheit" in only({"temp": mixed}, "unit_mixup").message


def test_a_visit_that_repeats_in_long_format():
    data = long_format()
    copied = only(pl.concat([data, data[:1]]), "duplicate_rows")
    assert (copied.severity, copied.columns) == ("problem", ("subject_id", "visit"))
    assert only(
        pl.concat([data, data[:1].with_columns(pl.col("pain") + 1)]), "duplicate_keys"
    ).rows == (161,)


def test_columns_that_say_nothing_or_nothing_new():
    data = people(1000).with_columns(
        inches=(pl.col("height") / 2.54).round(1),
        male=(pl.col("sex") == "Male").cast(int),
        site=pl.lit("A"),
        blank=pl.lit(None, pl.Float64),
        rare=pl.when(pl.col("patient_id") % 5 == 0).then(pl.col("income") % 97),
    )
    found = {(finding.code, finding.columns) for finding in sw.audit(data).findings}
    assert found == {
        ("redundant", ("height", "inches")),
        ("redundant", ("sex", "male")),
        ("constant", ("site",)),
        ("empty_column", ("blank",)),
        ("heavy_missing", ("rare",)),
        ("identifier", ("patient_id",)),
    }
    assert "80%" in only(data, "heavy_missing").message


def test_findings_rank_by_severity_and_then_by_effect(write):
    data = planted(planted(people(), "height", 0, 17000.0), "sex", 5, "Mael")
    data = planted(pl.concat([data, data[9:10]]), "income", 3, float("inf"))
    ranked = [finding.code for finding in audit_findings(sw.read(data))]
    assert ranked == ["duplicate_rows", "outliers", "label_variants", "infinite", "identifier"]
    assert codes(sw.audit(in_batches(data))) == ranked
    assert codes(sw.audit(data, "sex")) == ["label_variants"]


def test_a_wide_table_tells_its_lesser_outliers_in_one_finding():
    data = {f"x{i}": np.append(np.random.default_rng(i).normal(size=50), 99) for i in range(30)}
    findings = sw.audit(data).findings
    assert len(findings) == 9
    assert {name for finding in findings for name in finding.columns} == set(data)


@pytest.mark.parametrize(("level", "status"), [("problem", 0), ("caution", 1), ("note", 1)])
def test_fail_on_sets_the_exit_status(command, write, level, status):
    write(planted(people(), "height", 0, 1720.0).write_csv())
    ran = command(f"audit t.csv --fail-on {level}")
    assert ran.status == status
    assert "1720" in ran.out


def test_the_audit_loads_no_scipy():
    script = (
        "import statwright as sw, sys; sw.audit(sw.penguins()); sys.exit('scipy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
