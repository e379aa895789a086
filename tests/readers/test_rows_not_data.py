"""Totals, headings, survey headers and sections. Each sum in these tables was added by hand."""

import random

import pytest
from helpers import codes

import statwright as sw
from readers import cells, finding, read
from readers.parted import assert_read_alike
from statwright.engine.disk import Disk


def rows(*lines):
    return "\n".join(lines) + "\n"


HEAD = "place,pupils,staff"
NORTH, SOUTH = ["Aue,1207,31", "Berg,3413,77", "Celle,2150,48"], ["Dorf,981,20", "Eich,4419,102"]
WEST = ["Gau,2893,61", "Hain,760,15", "Isen,3122,70"]
ALL = NORTH + SOUTH + WEST
N, S, W, WHOLE = "6770,156", "5400,122", "6775,146", "18945,424"

WITH_TOTALS = {
    "named for the whole": [*ALL, f"Wexshire,{WHOLE}"],
    "named for the whole, first": [f"Wexshire,{WHOLE}", *ALL],
    "named for the whole, within": [*NORTH, f"Country,{WHOLE}", *SOUTH, *WEST],
    "a country and its regions first": [
        *[f"Wexshire,{WHOLE}", f"North,{N}", f"South,{S}", f"West,{W}", *ALL]
    ],
    "of rounded parts": [*ALL, "Wexshire,18946,423"],
    "before a mean and an SD": [*ALL, f"Wexshire,{WHOLE}", "Mean,2368.1,53", "SD,1309.9,30.3"],
    "after subtotals": [
        *[*NORTH, f"North total,{N}", *SOUTH, f"South total,{S}", *WEST, f"West total,{W}"],
        f"Wexshire,{WHOLE}",
    ],
    "subtotals named for their regions": [
        *[*NORTH, f"North,{N}", *SOUTH, f"South,{S}", *WEST, f"West,{W}", f"Wexshire,{WHOLE}"]
    ],
    "regions above their places": [
        *[f"Wexshire,{WHOLE}", f"North,{N}", *NORTH, f"South,{S}", *SOUTH, f"West,{W}", *WEST]
    ],
    "totals above their places": [f"Total,{N}", *NORTH, f"Total,{S}", *SOUTH, f"Total,{W}", *WEST],
    "totals of totals": [
        *[*NORTH, f"North,{N}", *SOUTH, f"South,{S}", "Inland,12170,278"],
        *[*WEST, f"West,{W}", f"Coast,{W}", f"Total,{WHOLE}"],
    ],
    "a subtotal that is out of date": [
        *[*NORTH, f"Subtotal,{N}", *SOUTH, "Subtotal,5100,119", *WEST, f"Subtotal,{W}"]
    ],
    "of more places than are listed": [*ALL, "Total,90000,2000"],
}


@pytest.mark.parametrize("case", WITH_TOTALS)
def test_a_row_that_sums_others_is_left_out_whatever_its_name(case):
    table = read(rows(HEAD, *WITH_TOTALS[case]))
    assert cells(table) == cells(read(rows(HEAD, *ALL)))
    assert finding(table, "total_row").count == len(WITH_TOTALS[case]) - len(ALL)


FIRMS = ["Norda,86,380", "Brix,67,240", "Enva,32,130", "Equo,22,150"]
ALL_DATA = {
    "a firm": ["company,staff,sales", *FIRMS, "Total,101,263"],
    "the largest firm": ["company,staff,sales", *FIRMS, "Total,301,1463"],
    "a firm under another header": ["x,staff,sales", *FIRMS, "Total,101,463"],
    "a firm with a country": ["x,land,sales", "Eni,IT,48", "OMV,AT,14", "Total,FR,150"],
    "gaps in one column": ["town,n", "Ulm,", "Aue,3", "Hof,4", "Kiel,", "Gau,7", "Lahr,1"],
    "a firm with a gap": ["company,staff,sales", *FIRMS, "Total,101,"],
    "a firm with a margin": ["company,staff,margin", "BP,70,4%", "Eni,32,6%", "Total,50,5%"],
    "a firm in each year": [
        *["company,year,sales", "BP,2020,180", "Eni,2020,44", "Total,2020,119"],
        *["BP,2021,157", "Eni,2021,76", "Total,2021,184"],
    ],
    "doubling": ["run,size", *(f"r{i},{2**i}" for i in range(21))],
    "halving": ["run,size", *(f"r{i},{2**-i}" for i in range(12))],
    "Fibonacci": ["n,f", *map("n{0},{0}".format, [1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233])],
    "round doses": ["arm,dose,ml", "a,100,1", "b,200,2", "c,300,3", "d,600,6"],
    "a case with no values": [HEAD, *NORTH, "Kiel,,", *SOUTH, "Lahr,,"],
    "a first case with no values": [HEAD, "Aach,,", *NORTH, "Cham,,", *SOUTH],
    "numbered cases with no values": [HEAD, "P9,,", "P2,1,2", "P3,3,5", "P4,,", "P5,9,2", "P6,1,1"],
    "cases that were not measured": [HEAD, *NORTH, "Kiel,,", "Lahr,ill,ill", *SOUTH, *WEST],
    "a short last row": ["fruit,n,kg", "apple,1,2", "pear,3,4", "fig,5,7", "kiwi,,"],
    "a short last row under numbers": ["id,n,kg", "1,1,2", "2,3,4", "3,5,7", "4,2,2", "kiwi,,"],
    "a firm with a small count": ["firm,sites,a,b", "BP,1,70,9", "Eni,2,32,8", "Total,3,50,5"],
    "a last row without its number": ["n,fruit,kg", "1,apple,2", "2,pear,4", "3,fig,7", ",kiwi,"],
    "a name like a note": ["brand,n,kg", "Nestle Waters,1,2", "Evian,3,4", "Source Perrier,,"],
    "a first case with no number": ["id,a,b", ",yes,no", "2,yes,no", "3,no,yes"],
    "a deleted comment": ["author,text", "ann,hi", "[deleted],", "bob,yo", "cy,hey"],
    "flags in the first row": ["geo,2022,2023 p", "AT,3.1 p,5.1 e", "BE,4.7,6.3", "BG,6.4,4.4"],
}


@pytest.mark.parametrize("case", ALL_DATA)
def test_rows_that_are_data_stay(case):
    assert read(rows(*ALL_DATA[case])).n == len(ALL_DATA[case]) - 1


@pytest.mark.parametrize("counts", [(3, 1, 2, 6), (17, 40, 9, 14), (31, 12, 7, 50)])
def test_a_category_that_is_half_of_all_stays_beside_its_percentage(counts):
    lines = (
        f"{name},{n},{100 * n / sum(counts):.1f}" for name, n in zip("abcd", counts, strict=True)
    )
    assert read(rows("kind,sold,percent", *lines)).n_rows == 4


def test_a_whole_of_100_percent_is_left_out():
    lines = ["Aue,31,25.8", "Berg,12,10.0", "Celle,77,64.2", "Wexshire,120,100.0"]
    assert read(rows("place,sold,percent", *lines)).n_rows == 3


def test_a_short_last_row_stays_after_a_blank_one():
    assert cells(read("fruit,n,kg\napple,1,2\npear,3,4\n\nkiwi,,\n"))["fruit"][-1] == "kiwi"


def test_a_total_that_stays_is_pointed_out():
    doubt = finding(read(rows(*ALL_DATA["a firm"])), "total_row")
    assert (doubt.severity, doubt.rows) == ("caution", (5,))


def test_random_tables_lose_no_rows():
    rng = random.Random(1)
    for _ in range(150):
        n, width, top = rng.randint(3, 12), rng.randint(1, 4), rng.choice([5, 30, 1000])
        values = [[int(top * rng.lognormvariate(0, 1)) for _ in range(width)] for _ in range(n)]
        lines = [f"r{at}," + ",".join(map(str, row)) for at, row in enumerate(values)]
        assert read(rows("g," + ",".join("abcd"[:width]), *lines)).n == n


def test_totals_are_found_in_any_notation():
    german = rows("Ort;Zahl", "Aue;1.207", "Berg;950", "Celle;12.413", "Land;14.570")
    assert read(german, decimal="comma").n == 3
    assert read(rows("geo,n", "EU,461.6 p", "AT,120.3", "BE,88.9 e", "BG,252.4 p")).n == 3


@pytest.mark.parametrize("every", [None, 500])
def test_the_totals_of_a_long_table(every, write):
    rng, lines, whole, part = random.Random(2), [], 0, 0
    for at in range(1, 21_001):
        lines.append(f"r{at},{(value := rng.randint(1, 999))}")
        whole, part = whole + value, part + value
        if every and not at % every:
            lines, part = [*lines, f"Subtotal,{part}"], 0
    path = write(rows("g,n", *lines, f"Wexshire,{whole}"))
    assert sum(assert_read_alike(path, 3000, Disk).sizes) == 21_000


WITH_HEADINGS = {
    "alone": ["North,,", *NORTH, "South,,", *SOUTH],
    "between blank rows": ["North,,", *NORTH, ",,", "South,,", *SOUTH],
    "with subtotals": ["North", *NORTH, f"North (Total),{N}", "South", *SOUTH, f"Sum,{S}"],
    "in brackets": ["[North]", *NORTH, "[South]", *SOUTH],
    "with colons": ["North:,,", *NORTH, "South:,,", *SOUTH],
}
HEADED = [rows(HEAD, *lines) for lines in WITH_HEADINGS.values()] + [
    rows("North", HEAD, *NORTH, "", "South", HEAD, *SOUTH),
    rows("[North]", HEAD, *NORTH, "[South]", HEAD, *SOUTH),
    rows(*(f",{line}" for line in (HEAD, *WITH_HEADINGS["alone"]))),
    rows(f"section,{HEAD}", "North", *map(",".__add__, NORTH), "South", *map(",".__add__, SOUTH)),
]


@pytest.mark.parametrize("text", HEADED)
def test_headings_become_a_column(text):
    wanted = cells(read(rows(HEAD, *NORTH, *SOUTH))) | {"section": ["North"] * 3 + ["South"] * 2}
    assert cells(read(text)) == wanted
    assert read(text, keep_rows=True).n > 5


@pytest.mark.parametrize(
    "lines",
    [
        ["shop,n", "Old shops,", "Ulm,3", "Aue,5", "New shops,", "Hof,2", "Gau,9"],
        ["item,n", "Fruit,", "fig,3", "apple,5", "Roots,", "beet,2", "yam,9"],
        ["a,n,m", "North,,", "Ulm,3,1", "East,,", "Aue,5,1", "Hof,2,7", "West,,", "Gau,9,4"],
    ],
)
def test_headings_over_one_column_of_numbers_or_over_one_row(lines):
    table = read(rows(*lines))
    assert (cells(table)["n"], table.names()[-1]) == ([3, 5, 2, 9], "section")


def test_one_question_is_enough_under_numbered_names():
    table = read(rows("Q1,Q2,Q3", "Do you cycle?,Office,Team", *["Yes,York,a", "No,Ely,b"] * 3))
    assert (table.n, codes(table)) == (6, ["header_rows"])


KEYS = ",".join(f'"{{""ImportId"":""{key}""}}"' for key in ("_recordId", "QID1", "QID2"))
ANSWERS = ["R_a,Yes,Leeds", "R_b,No,York", "R_c,Yes,York"]
NUMBERED = ["101,Yes,Leeds", "102,No,York", "103,Yes,York"]
QUESTIONS = "Response ID,Do you cycle to work?,Which is your office?"
SURVEYS = {
    rows("ResponseId,Q1,Q2", QUESTIONS, KEYS, *ANSWERS): ["ResponseId", "Q1", "Q2"],
    rows("ResponseId,Q1,Q2", QUESTIONS, *ANSWERS): ["ResponseId", "Q1", "Q2"],
    rows("ResponseId,Q1,Q2", KEYS, *ANSWERS): ["ResponseId", "Q1", "Q2"],
    rows("id,Q1,Q2", "Number,Do you cycle?,Where do you work?", *NUMBERED): ["id", "Q1", "Q2"],
    rows("ID,Cycle?,Office", ",Response,Open-Ended Response", *NUMBERED): [
        "ID",
        "Cycle?",
        "Office",
    ],
    rows("ID,Rad?,Büro", ",Antwort,Antwort", *NUMBERED): ["ID", "Rad?", "Büro"],
    rows("ID,Tick,", ",Bus,Car", "101,Bus,", "102,,Car", "103,Bus,Car"): [
        *["ID", "Tick Bus", "Tick Car"]
    ],
    rows("ID,Tick,,,,,Sex", ",A,B,C,D,E,Response", *[f"10{i},A,B,C,D,E,f" for i in "123"]): [
        *["ID", "Tick A", "Tick B", "Tick C", "Tick D", "Tick E", "Sex"]
    ],
    rows("id,need,place", "#meta+id,#indicator,#loc+name", *ANSWERS): ["id", "need", "place"],
}


@pytest.mark.parametrize("text", SURVEYS)
def test_a_survey_tools_header_rows_are_no_respondents(text):
    table = read(text)
    assert (table.n, table.names(), codes(table)) == (3, SURVEYS[text], ["header_rows"])


UNITS = {
    "-,-,-": [None, None, None],
    "-,-,m a.s.l.": [None, None, "m a.s.l."],
    "[-],[-],[m]": [None, None, "m"],
    "Unit,-,NTU": [None, None, "NTU"],
}


@pytest.mark.parametrize("units", UNITS)
def test_a_dash_in_a_row_of_units_is_no_unit(units):
    table = read(rows(HEAD, units, *NORTH))
    assert cells(table) == cells(read(rows(HEAD, *NORTH)))
    assert [column.unit for column in table.columns.values()] == UNITS[units]


PLATE = ["[Plate]", "Well,Sample,Dye", "1,s1,FAM", "2,s2,FAM"]
RAW = ["[Raw]", "Well,Cycle,Rn", *(f"1,{at},{at * at % 17}" for at in range(500))]
RESULTS = ["Well,Cq,Tm", "1,21.4,80", "2,22.9,81", "3,20.1,79"]
SECTIONED = [
    rows("* Instrument = 5", "", *PLATE, *RAW, "[Results]", *RESULTS),
    rows("[Results]", *RESULTS, *RAW),
    rows("[Header]", "Operator,Ann", "Lab,East", "Gain,5", "", "[Data]", *RESULTS, "[End]"),
    rows("[Run 1]", *RESULTS, "[Melt]", "Well,Reading,Temperature"),
    rows(*RESULTS, *RAW),
    rows(*RESULTS, "[Settings]", "Gain,5"),
    rows(*RESULTS, "", "Fit", "Slope,-3.3", "Efficiency,0.98"),
    rows(*RESULTS, "Melt curve", *RAW[1:]),
]


@pytest.mark.parametrize("text", SECTIONED, ids=range(len(SECTIONED)))
def test_an_instruments_other_sections_are_left_out(text):
    table = read(text)
    assert cells(table) == cells(read(rows(*RESULTS)))
    assert "second_table" in codes(table)


def test_sections_with_no_clear_choice_are_refused_with_the_way_to_each():
    text = rows(*PLATE, *RAW)
    with pytest.raises(
        sw.StatwrightError, match=r"skip_rows=1\) for \[Plate\] or .*=5\) for \[Raw"
    ):
        read(text)
    assert (read(text, skip_rows=1).n, read(text, skip_rows=5).n) == (2, 500)


def test_a_section_far_down_ends_the_table():
    assert read(rows(*RAW[1:], "[Results]", *RESULTS)).n == 500


EVERY = [
    *(rows(HEAD, *lines) for lines in WITH_TOTALS.values()),
    *(rows(*lines) for lines in ALL_DATA.values()),
    *HEADED,
    *SURVEYS,
    *SECTIONED,
]


@pytest.mark.parametrize("text", EVERY, ids=range(len(EVERY)))
def test_the_same_rows_are_found_in_parts(text, write):
    assert_read_alike(write(text), 1 + len(text) // 100, Disk)


def test_clean_says_how_many_rows_reading_left_out(write):
    assert "no case was dropped" in sw.clean(write(rows(HEAD, *ALL))).conclusion
    said = sw.clean(write(rows(HEAD, *ALL, f"Wexshire,{WHOLE}", "Source: the office"))).conclusion
    assert said.endswith("has 8 rows and 3 columns as read. Reading left out 2 rows of the file.")


def test_a_measure_that_is_the_sum_of_others_stays():
    firms = {"A": (1207, 313), "B": (5411, 872), "C": (983, 129)}
    lines = [
        f"{firm},{measure},{value}"
        for firm, (cost, profit) in firms.items()
        for measure, value in (("cost", cost), ("profit", profit), ("revenue", cost + profit))
    ]
    table = read(rows("firm,measure,value", *lines))
    assert (table.n, finding(table, "total_row").rows) == (9, (3,))
    assert read(rows("firm,measure,value", *lines).replace("revenue", "All")).n == 6
