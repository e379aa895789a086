from datetime import date, datetime

import pytest
from helpers import codes

import statwright as sw
from readers import cells, finding, one_column, read

AGES = [23, 31, 45, 52, 38, 67, 29, 41, 58, 36, 49, 74]


@pytest.mark.parametrize(
    ("written", "separator", "wanted", "unit"),
    [
        (["1,5", "2", "-0,25"], ";", [1.5, 2, -0.25], None),
        (["3,461", "2,440"], ";", [3.461, 2.44], None),
        (["3,461", "2,440"], ",", [3461, 2440], None),
        (["3.461", "2.440"], ",", [3.461, 2.44], None),
        (["1.234,50", "1.000", "7"], ";", [1234.5, 1000, 7], None),
        (["1.234.567", "1.000"], ",", [1234567, 1000], None),
        (["1 234,5", "12\u202f000"], ";", [1234.5, 12000], None),
        (["1'234.5", "12,34,567"], ",", [1234.5, 1234567], None),
        (["1,5E-03", "2,5"], ";", [0.0015, 2.5], None),
        (["1.5", "2,5", " 3 "], ",", [1.5, 2.5, 3], None),
        (["−1.5", "+2", "3.25-", "１２"], ",", [-1.5, 2, -3.25, 12], None),
        (["$1,200.50", "($200.50)", " $-  ", "-$5", "$(7)"], ",", [1200.5, -200.5, 0, -5, -7], "$"),
        (["12,50 €", "1.300,- €"], ";", [12.5, 1300], "€"),
        (["45%", "-2.5 %", "0"], ",", [45, -2.5, 0], "%"),
        (["63.4 kg", "70kg", "81.5 kg", "N/A"], ",", [63.4, 70, 81.5, None], "kg"),
        (["05.2", "11.0"], ",", [5.2, 11], None),
        (["1", "NA", "", "***", ".", "#DIV/0!", "n/a"], ",", [1, *[None] * 6], None),
    ],
)
def test_numbers(written, separator, wanted, unit):
    table = one_column(written, separator=separator)
    assert cells(table)["x"] == wanted
    assert (table.types["x"], table.column("x").unit) == ("number", unit)
    assert all(found.severity == "note" for found in table.findings)


@pytest.mark.parametrize(
    "written",
    [
        ["01067", "1067"],
        ["90071992547409931230", "90071992547409931231"],
        ["9007199254740993", "9007199254740995"],
        ["01.1", "01.11", "10.2"],
        [*map(str, range(100, 130)), "12A", "12B"],
        [*map(str, range(1, 23)), "X"] * 3,
        ["1", "2", "3+"] * 4,
        ["5 mg", "10 mg"] * 4,
        ["1980s", "1990s", "2000s"],
        ["<18", "18-24", "25-64", "65+"],
        ["(1)", "(2)"],
        ["1.2.10", "1.3.11"],
        ["2010-11", "2011-12"],
        ["12:30", "08:15"],
        ["NA", "ZA", "BW"],
        ["None", "Mild", "Severe"],
        ["+", "-", "++"],
        ["*", "**", "***"],
        ["null", "alternative"],
        ["AA", "Aa", "aa"] * 2,
        ["A", "a", "B", "b"] * 2,
        ["mM", "mm"] * 2,
        ["M", "Male", "Femal", "Female"] * 2,
        ["Nan", "Inf", "Null"],
    ],
    ids=lambda written: " ".join(written[-3:]),
)
def test_labels_and_codes_stay_as_written(written):
    table = one_column(written)
    assert cells(table)["x"] == written
    assert not table.findings


def test_a_late_cell_decides_for_the_whole_column():
    assert cells(one_column(["1,250"] * 5000 + ["2,5"]))["x"][0] == 1.25
    assert cells(one_column(["7"] * 5000 + ["007"]))["x"][0] == "7"
    assert cells(one_column(["01/02/2024"] * 5000 + ["01/13/2024"]))["x"][0] == date(2024, 1, 2)


def test_other_columns_settle_a_decimal_mark():
    assert cells(read("a;b\n1.250;0,5\n2.500;1,75\n"))["a"] == [1250, 2500]
    assert cells(read("a;b\n1.250;0.5\n2.500;1.75\n"))["a"] == [1.25, 2.5]


def test_a_number_that_fits_both_marks_stays_text_until_the_user_picks():
    written = ["1.250", "776"]
    table = one_column(written, separator=";")
    assert cells(table)["x"] == written
    assert finding(table, "ambiguous_numbers").severity == "problem"
    assert cells(one_column(written, separator=";", decimal="comma"))["x"] == [1250, 776]
    assert cells(one_column(written, separator=";", decimal="point"))["x"] == [1.25, 776]
    assert cells(one_column(["1,2", "2,3"], decimal="point"))["x"] == ["1,2", "2,3"]


@pytest.mark.parametrize("written", [["$5", "€7"], ["45%", "0.3"]])
def test_mixed_units_are_not_added_up(written):
    table = one_column(written)
    assert cells(table)["x"] == written
    assert finding(table, "mixed_units").rows == (2,)


def test_a_routine_decision_gets_one_note_for_all_its_columns():
    table = read("a;b;c\n1,5;2,5;NA\n3,5;4;7\n")
    (note,) = table.findings
    assert (note.code, note.columns, note.count) == ("number_format", ("a", "b"), 3)
    assert not sw.penguins().findings


def test_markers_among_labels():
    table = one_column(["red", "N/A", "blue", "?"])
    assert cells(table)["x"] == ["red", None, "blue", None]
    assert codes(table) == ["missing_marker"] * 2
    assert cells(one_column(["CA", "NY", "NA", "TX"]))["x"][2] is None
    assert cells(one_column(["red", "NA"], not_na="NA"))["x"] == ["red", "NA"]


@pytest.mark.parametrize(
    ("values", "n_missing"),
    [
        ([*AGES, -999], 1),
        ([*AGES, 999], 1),
        ([*AGES, -99, -99, -98], 3),
        ([*AGES, -9, -9], 2),
        ([1, 2, 3, 4, 5, 3, 2, 98, 99, 99], 3),
        ([-12.5, 3.1, 20.4, 8, -99.9, -99.9], 2),
        ([*AGES, 99], 0),
        ([*AGES, 99, 999, 999], 2),
        ([349, 999, 549, 799, 899], 0),
        ([19, 29, 49, 99, 199, 999, 999], 0),
        ([950, 953, 957, 960, 999], 0),
        ([-820, 400, 1200, -999, 15], 0),
        ([-3, 5, 12, -9, 0, 7], 0),
    ],
)
def test_a_conventional_code_is_missing_only_far_from_the_rest(values, n_missing):
    table = sw.read({"x": values})
    assert cells(table)["x"].count(None) == n_missing
    assert sum(found.count for found in table.findings) == n_missing


def test_a_code_is_reported_and_can_be_kept_or_added():
    data = {"age": [*AGES, -999, 0], "price": [*AGES, 999, 999]}
    found = finding(sw.read(data), "missing_code")
    assert (found.columns, found.rows) == (("age",), (13,))
    assert 'sw.read(…, not_na=["age=-999"])' in found.message
    assert cells(sw.read(data, not_na=["age=-999"])) == data
    assert cells(sw.read(data, na=["age=0"]))["age"][-2:] == [None, None]
    assert cells(sw.read(data, na=999))["price"][-1] is None
    with pytest.raises(sw.StatwrightError, match='Did you mean "age"'):
        sw.read(data, na="agee=0")


def test_labels_that_differ_in_case_or_spacing_merge_into_the_commonest():
    table = one_column(["Male", "male ", "Male", "MALE", "New  York", "New York"])
    assert cells(table)["x"] == ["Male"] * 4 + ["New York"] * 2
    merged = finding(table, "label_variants")
    assert (merged.count, merged.rows) == (3, (2, 4, 5))
    assert one_column(["m", "M", "M", "F", "f", "F", "other"]).column("x").levels[:2] == ("F", "M")
    assert one_column(["LOW", "LOW", "low"], order={"x": ["low"]}).column("x").levels == ("low",)


def test_a_few_stray_words_are_missing_and_listed():
    table = one_column([*AGES, "see note"])
    assert cells(table)["x"] == [*AGES, None]
    assert '"see note"' in finding(table, "mixed_types").message
    many = one_column([*AGES, "sick", "away", "late"])
    assert many.types["x"] != "number"
    assert finding(many, "mixed_types").count == 3


@pytest.mark.parametrize(
    ("rule", "wanted"), [("limit", [0.5, 90]), ("half", [0.25, 90]), ("missing", [None, None])]
)
def test_bounds_are_a_problem_until_a_rule_is_picked(rule, wanted):
    written = [*AGES, "<0.5", "90+"]
    problem = finding(one_column(written), "bounds")
    assert (problem.severity, problem.count) == ("problem", 2)
    assert all(part in problem.message for part in ("<0.5", "90+", 'bounds="half"'))
    table = one_column(written, bounds=rule)
    assert cells(table)["x"] == [*AGES, *wanted]
    assert finding(table, "bounds").severity == "caution"


def test_a_bound_with_no_number_cannot_be_replaced():
    assert finding(one_column([*AGES, "<LOD"]), "bounds").severity == "problem"
    with pytest.raises(sw.StatwrightError, match='row 13 has "<LOD"'):
        one_column([*AGES, "<LOD"], bounds="half")


def test_as_written_changes_no_value(command, write):
    write("age,sex,dose,kg\n31,male,1,1\n45,Male ,N/A,2\n52,male,<1,NA\n-999,male,2,3\n")
    rows = command("head t.csv --as-written --json").json["tables"]["rows"]
    assert rows[1] == {"age": 45, "sex": "Male ", "dose": "N/A", "kg": 2}
    assert (rows[2]["dose"], rows[2]["kg"], rows[3]["age"]) == ("<1", None, -999)
    rows = command("head t.csv --as-written-in age --json").json["tables"]["rows"]
    assert (rows[3]["age"], rows[1]["sex"]) == (-999, "male")


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-15",
        "2024/3/15",
        "15/03/2024",
        "3/15/2024",
        "15.03.2024",
        "15.03.24",
        "3/15/24",
        "15-Mar-24",
        "15MAR2024",
        "15 March 2024",
        "March 15, 2024",
        "Mar 15th, 2024",
        "Friday, March 15, 2024",
        "15. März 2024",
        "15 de marzo de 2024",
        "2024年3月15日",
        "2024-03-15 00:00:00",
        "3/15/2024 12:00:00 AM",
    ],
)
def test_date_spellings(written):
    assert cells(one_column([written, "N/A"]))["x"] == [date(2024, 3, 15), None]


@pytest.mark.parametrize(
    ("written", "wanted", "zone"),
    [
        (["2024-03-15T14:05:09.25"], [datetime(2024, 3, 15, 14, 5, 9, 250_000)], None),
        (["3/15/2024 2:05 PM"], [datetime(2024, 3, 15, 14, 5)], None),
        (["15MAR2024:14:05:00"], [datetime(2024, 3, 15, 14, 5)], None),
        (["2024-03-15T14:05:00Z"], [datetime(2024, 3, 15, 14, 5)], "UTC"),
        (["2024-03-15 14:05:00+05:30"], [datetime(2024, 3, 15, 14, 5)], "UTC+05:30"),
        (
            ["2024-03-15T14:00+01:00", "2024-07-15T14:00+02:00"],
            [datetime(2024, 3, 15, 14), datetime(2024, 7, 15, 14)],
            "Europe/Paris",
        ),
        (
            ["2024-07-15T14:00+02:00", "2024-07-16T14:00+01:00"],
            [datetime(2024, 7, 15, 12), datetime(2024, 7, 16, 13)],
            "UTC",
        ),
        (
            ["2024-03-15", "2024-03-15 09:30"],
            [datetime(2024, 3, 15), datetime(2024, 3, 15, 9, 30)],
            None,
        ),
    ],
)
def test_times_and_zones(written, wanted, zone):
    table = one_column(written)
    assert (cells(table)["x"], table.column("x").unit) == (wanted, zone)


def test_numbers_are_dates_only_if_the_name_or_the_user_says_so():
    for written in ("20240315", "45366"):
        assert cells(one_column([written], "order date"))["order date"] == [date(2024, 3, 15)]
        assert cells(one_column([written], types={"x": "date"}))["x"] == [date(2024, 3, 15)]
        assert cells(one_column([written], "sales to date"))["sales to date"] == [int(written)]


def test_dates_that_fit_both_orders_stay_text_until_the_user_picks():
    written = ["01/02/2021", "03/04/2021"]
    table = one_column(written)
    assert cells(table)["x"] == written
    assert 'dates="dmy"' in finding(table, "ambiguous_dates").message
    assert cells(one_column(written, dates="mdy"))["x"][0] == date(2021, 1, 2)
    with pytest.raises(sw.StatwrightError, match="dates="):
        one_column(written, types={"x": "date"})
    with pytest.raises(sw.StatwrightError, match='"13/04/2021" in row 3'):
        one_column([*written, "13/04/2021"], dates="mdy")
    assert "ambiguous_dates" in codes(one_column(["13/01/2021", "01/13/2021"]))
    assert "ambiguous_dates" in codes(one_column(["10-12-14", "22-11-30"]))


def test_an_impossible_date_and_the_open_end_are_missing_and_reported():
    table = one_column([*(f"2024-01-0{day}" for day in range(1, 6)), "2024-02-30", "9999-12-31"])
    assert cells(table)["x"][-2:] == [None, None]
    assert codes(table) == ["mixed_types", "missing_code"]
    assert cells(one_column(["9999-12-31 24:00"], as_written=True))["x"] == [None]


@pytest.mark.parametrize(
    ("name", "written", "kind"),
    [
        ("patient_id", [1, 2, 3], "identifier"),
        ("account_no", [1, 2, 3], "identifier"),
        ("rownames", [1, 2, 3], "identifier"),
        ("Unnamed: 0", [0, 1, 2], "identifier"),
        ("visit", [1, 2, 3], "number"),
        ("number of cases", [1, 2, 3], "number"),
        ("paid", [1, 2, 3], "number"),
        ("zip", [10115, 80331, 10115], "identifier"),
        ("phone", ["+4930123456", "+4989123456"], "identifier"),
        ("phone", [0, 1, 1], "number"),
        ("SSN", ["123-45-6789"] * 2, "identifier"),
        ("contact", ["a@example.org"] * 3, "identifier"),
        ("email", ["yes", "no", "no"], "category"),
        ("last_name", ["Lee", "Orr", "Nye", "Lee"], "text"),
        ("grade", ["low", "medium", "high"] * 2, "category"),
        ("ref", [f"k{i}x" for i in range(50)], "identifier"),
        ("remark", [f"said {i} things" for i in range(50)], "text"),
    ],
)
def test_types(name, written, kind):
    assert one_column(written, name).types[name] == kind


def test_an_unnamed_index_is_an_identifier():
    table = read(",x\n0,5\n1,6\n2,8\n")
    assert (table.types, table.findings) == ({"column_1": "identifier", "x": "number"}, ())


def test_types_can_be_overridden():
    def typed(written, kind, **options):
        table = one_column(written, types={"x": kind}, **options)
        assert table.types["x"] == kind
        return table

    assert cells(typed(["007", "8"], "number"))["x"] == [7, 8]
    assert cells(typed(["TRUE", "FALSE"], "number"))["x"] == [1, 0]
    assert cells(typed(["$5", "1.50"], "text"))["x"] == ["$5", "1.50"]
    assert typed(["10", "9"], "ordinal").column("x").levels == ("9", "10")
    assert typed(["L", "S"], "ordinal", order={"x": ["S", "L"]}).column("x").levels == ("S", "L")
    for written, kind, options, cause in [
        (["1", "tall"], "number", {}, 'row 2 has "tall"'),
        (["2024-01-01", "soon"], "date", {}, 'row 2 has "soon"'),
        (["S", "L"], "ordinal", {}, "order="),
        (["S", "L"], "ordinal", {"order": {"x": ["S"]}}, r'"L" \(first in row 2\)'),
        (["1"], "integer", {}, "`types` takes .*ordinal"),
    ]:
        with pytest.raises(sw.StatwrightError, match=cause):
            typed(written, kind, **options)
