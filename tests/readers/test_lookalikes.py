"""Labels that look like numbers, numbers that look like labels, and numbers that are none."""

import pytest
from helpers import Apart, codes, tiny_budget

import statwright as sw
from readers import cells, finding, one_column, read
from statwright.readers.options import ReadOptions
from statwright.readers.reader import read_in_parts

LABELS = [
    ("x", ["3.1", "3.9", "3.10", "3.11"]),
    ("x", ["3.1", "3.10"] * 2),
    ("x", ["3.8", "3.9", "3.10"] * 2),
    ("x", [f"1.{item}" for item in range(1, 11)]),
    ("x", ["2.1", "2.2"] * 200 + ["2.10"] * 2),
    ("icd_code", ["250.1", "250.10", "250.01"]),
    ("x", ["1.2", "1.20", "1.3"] * 2),
    ("item", ["1.1", "1.2", "1.10", "2.1"]),
    ("x", ["1,3", "2", "1", "4", "3"]),
    ("Select all that apply", ["3,1", "2,4", "1,2"]),
    ("x", ["3E4", "5E10", "2E7"]),
    ("x", ["101", "205", "3E1"]),
    ("x", [*map(str, range(1000, 1400)), "12E45"]),
    ("well", ["1E3", "1E4", "1E5"]),
    ("x", ["2", "1,4", "3", "2,3", "4"]),
    ("x", ["2", "1,2,4", "3", "1", "4", "2"]),
    ("x", ["2", "1;3", "3", "1", "4", "2"]),
    ("x", ["2", "1 3", "3", "1", "4", "2"]),
]


@pytest.mark.parametrize(("name", "written"), LABELS, ids=lambda value: " ".join(value[-3:]))
def test_codes_that_would_parse_as_numbers_stay_as_written(name, written):
    table = one_column(written, name)
    assert cells(table)[name] == written
    assert codes(table) == ["number_like_labels"]


def test_the_user_can_still_have_them_as_numbers():
    assert cells(one_column(["3E4", "2E1"], types={"x": "number"}))["x"] == [30000, 20]
    assert cells(one_column(["1,3", "2,3", "3"], decimal="comma"))["x"] == [1.3, 2.3, 3]


NUMBERS = [
    (["2.5", "2.50", "3.75"], [2.5, 2.5, 3.75]),
    (["2.4", "3.1", "3.10", "4.7"], [2.4, 3.1, 3.1, 4.7]),
    (["0.1", "0.10", "0.2", "0.20"] * 2, [0.1, 0.1, 0.2, 0.2] * 2),
    (["3.10", "3.11", "3.12"], [3.1, 3.11, 3.12]),
    (["1e3", "5e4", "20"], [1000, 50000, 20]),
    (["1E3", "1E4", "1E5"], [1000, 10000, 100000]),
    (["1E+03", "2.5E4", "3E4"], [1000, 25000, 30000]),
    (["1,3", "1,7", "2,3", "4"], [1.3, 1.7, 2.3, 4]),
    (["1,5", "2,5", "4", "5"], [1.5, 2.5, 4, 5]),
    (["- $42.50", "+ $1,250.00", "$ - 3", "$7.25 -"], [-42.5, 1250, -3, -7.25]),
    (["- 42,50 €", "12,00 €-", "1.300,- €"], [-42.5, -12, 1300]),
    (["35.40 DR", "1,800.00 CR", "$5.00Dr", "CR 2.00", "0.00"], [-35.4, 1800, -5, 2, 0]),
    (["35.40 dr", "1,200.00 cr", "3.00 dr"], [-35.4, 1200, -3]),
    (["1,042-", "100", "3-", "75"], [-1042, 100, -3, 75]),
    (["2.5", "1.5-", "3-"], [2.5, -1.5, -3]),
    (["6.3ᵖ", "5.1", "7.2 r"], [6.3, 5.1, 7.2]),
    (["35.40", "20.00 DR"], [35.4, -20]),
    (["35.40", "20.00 CR"], [35.4, -20]),
    (["6.3 p", "12.2 bp", "5.1", ":", ": c", "7 e"], [6.3, 12.2, 5.1, None, None, 7]),
    (["6.3 p", "1.2 p"], [6.3, 1.2]),
    (["1,204 [p]", "980 (r)", "[c]", "(D)", "12.5E", "3.5**"], [1204, 980, None, None, 12.5, 3.5]),
]


@pytest.mark.parametrize(("written", "wanted"), NUMBERS, ids=lambda value: str(value[:2]))
def test_numbers_that_only_look_like_codes(written, wanted):
    table = one_column(written)
    assert cells(table)["x"] == wanted
    assert all(found.severity == "note" for found in table.findings)


@pytest.mark.parametrize(
    "written",
    [
        ["3*", "4*", "5*"],
        ["2-", "1", "3", "2-"],
        ["5 a", "5 b", "6 c", "7"],
        ["12.5 Cr", "4000", "3 Cr"],
    ],
)
def test_letters_that_are_no_flags(written):
    assert cells(one_column(written))["x"] == written


def test_two_spellings_that_became_one_number_are_pointed_out():
    assert "both 4.7 and 4.70" in one_column(["4.7", "4.70", "2.2"]).findings[0].message
    assert not one_column(["2.5", "2.50", "0.2", "0.20", "3.1"]).findings


def test_a_flag_is_reported_and_is_no_unit():
    written = ["6.3 p", "5.1", "4.4"]
    assert '"6.3 p" is 6.3' in finding(one_column(written), "number_format").message
    assert cells(one_column(written, as_written=True))["x"] == written
    assert one_column(["6.3 s", "5.1 s", "4.4 s"]).column("x").unit == "s"


@pytest.mark.parametrize(
    "fill",
    ["-1.7976931348623157e308", "-3.4028235e+38", "-3.4e38", "9.96921e+36", "1e20", "-2147483648"],
)
def test_a_no_data_value_is_missing_and_can_be_kept(fill):
    written = ["300.5", "-12", "314.5", "321", fill]
    assert cells(one_column(written))["x"] == [300.5, -12, 314.5, 321, None]
    advised = finding(one_column(written), "missing_code").message.split('["')[1].split('"]')[0]
    assert cells(one_column(written, not_na=[advised]))["x"][-1] == float(fill)


def test_a_no_data_value_hides_no_other_code_and_large_measures_stay():
    assert cells(sw.read({"x": [3.0, 4, 6, 5, -9999, -3.4e38]}))["x"][-2:] == [None, None]
    assert cells(sw.read({"x": [3.0, 4, -3.40282e38, -3.4028235e38]}))["x"] == [3, 4, None, None]
    assert not sw.read({"kg": [3e28, 2e29, 1e30]}).findings


@pytest.mark.parametrize("written", [w for _, w in LABELS[::2]] + [w for w, _ in NUMBERS[8:]])
def test_the_same_in_parts(written, write):
    text = "g,x\n" + "".join(f'a,"{cell}"\n' for cell in written)
    parts = read_in_parts(write(text), ReadOptions(), Apart(tiny_budget(1 + len(written) // 4)))
    assert (cells(parts), parts.findings) == (cells(read(text)), read(text).findings)
