import pytest
from helpers import codes

import statwright as sw
from statwright.verbs.common import opened, opened_for_inference

WITH_MARGINS = "arm,cured,n\na,Total,7\na,yes,3\na,no,4\nb,Total,3\nb,yes,2\nb,no,1\n"
TRIAL = "arm,cured,n\ndrug,yes,30\ndrug,no,10\nplacebo,yes,20\nplacebo,no,25\n"


@pytest.mark.parametrize(
    ("text", "cases"),
    [
        (TRIAL, 85),
        (TRIAL.replace(",n\n", ",Number of patients\n"), 85),
        (TRIAL.replace(",n\n", ",COUNT(*)\n"), 85),
        ('"",arm,cured,Freq\n1,a,yes,3\n2,a,no,0\n3,b,yes,2\n4,b,no,7\n', 12),
        ("arm,cured,n,percent\na,yes,3,25.0\na,no,1,8.3\nb,yes,2,16.7\nb,no,6,50.0\n", 12),
        ("arm,cured,n\na,yes,3\nb,yes,2\nb,no,6\n", 11),
        ("smoker,ill,count\n0,0,40\n0,1,5\n1,0,20\n1,1,15\n", 80),
        ("count,freq\n0,9\n1,6\n2,2\n", 17),
        ("arm,n,freq\na,3,0.75\nb,1,0.25\n", 4),
        (WITH_MARGINS, 10),
        ("colour,count\nred,5\ngreen,9\n", 14),
        ("deaths,freq\n0,109\n1,65\n2,22\n3,3\n4,1\n", 200),
        ("year,party,n\n2020,a,5\n2020,b,6\n2024,a,7\n2024,b,2\n", 20),
    ],
)
def test_an_evident_table_of_counts_stands_for_its_cases(write, text, cases):
    for data in (write(text), sw.read(write(text))):
        result = sw.describe(data)
        assert result.n_rows == cases
        assert codes(result).count("count_table") == 1


@pytest.mark.parametrize(
    "text",
    [
        "study,n,effect\nA,120,0.31\nB,45,0.12\nC,300,0.25\n",
        "date,count\n2024-01-01,120\n2024-01-02,45\n2024-01-03,300\n",
        "year,count\n2001,120\n2002,45\n2003,300\n",
        "spray,count\nA,10\nA,7\nB,11\nB,17\n",
        "subject,visit,count\ns1,a,3\ns1,b,5\ns2,a,9\ns2,b,2\n",
        "patient_id,count\n11,3\n12,5\n14,9\n",
        "dose,dead,n\n1,2,20\n2,9,21\n3,16,19\n",
        "arm,cured,score\ndrug,yes,30\ndrug,no,10\nplacebo,yes,20\nplacebo,no,25\n",
        "arm,n\na,1.5\nb,2\n",
        "name,number\nAl,1\nBo,2\nCy,3\nDi,4\nEd,5\n",
        "gain,freq\n0.91,100\n0.52,200\n0.33,400\n0.07,800\n",
    ],
)
def test_a_measurement_is_not_taken_for_counts(write, text):
    table = opened(write(text), {})
    assert table.counts_in is None
    assert "count_table" not in codes(table)


def test_a_frequency_table_gives_the_mean_of_its_cases(write):
    result = sw.describe(write("deaths,freq\n0,109\n1,65\n2,22\n3,3\n4,1\n"), "deaths")
    assert result.tables["columns"][0]["mean"] == pytest.approx((65 + 44 + 9 + 4) / 200)


def test_a_named_column_is_used_as_asked_from_then_on(write):
    assert sw.describe(write(TRIAL), "n").tables["columns"][0]["mean"] == 21.25
    assert opened(opened(write(TRIAL), {}, "n"), {}).n == 4


@pytest.mark.parametrize("flag", ["--counts-in none", "--type n=number"])
def test_the_guess_can_be_overridden(command, write, flag):
    write(TRIAL)
    answer = command(f"describe t.csv {flag} --json").json
    assert (answer["values"]["n_rows"], answer["findings"]) == (4, [])


def test_a_doubtful_table_keeps_its_rows_and_says_so_once(write):
    table = opened(write("arm,cured,Freq\na,yes,3\na,no,4\na,yes,2\nb,no,7\nb,yes,1\n"), {})
    result = sw.describe(table, "arm")
    assert result.n_rows == 5
    assert [(f.code, f.severity) for f in result.findings] == [("count_table", "caution")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TRIAL.replace("10", ""), "row 2 has no count"),
        (WITH_MARGINS, "sum the others"),
    ],
)
def test_a_test_refuses_counts_that_cannot_be_applied(write, text, cause):
    with pytest.raises(sw.StatwrightError, match=cause):
        opened_for_inference(sw.read(write(text), keep_rows=True), {}, "arm", "cured")
