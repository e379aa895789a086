import pytest
from helpers import codes

import statwright as sw
from readers import cells, finding, read

ROWS = "north,10,1.5\nsouth,20,2.5\neast,35,4\n"
CLEAN = "site,n,kg\n" + ROWS
WANTED = {"site": ["north", "south", "east"], "n": [10, 20, 35], "kg": [1.5, 2.5, 4]}

SAME_TABLE = {
    "clean": (CLEAN, []),
    "semicolons": (CLEAN.replace(",", ";"), []),
    "tabs": (CLEAN.replace(",", "\t"), []),
    "bars": (CLEAN.replace(",", "|"), []),
    "aligned with spaces": (CLEAN.replace(",", "   "), []),
    "space after comma": (CLEAN.replace(",", ", "), []),
    "space before quotes": ('site, "n", "kg"\n' + ROWS, []),
    "crlf": (CLEAN.replace("\n", "\r\n"), []),
    "cr": (CLEAN.replace("\n", "\r"), []),
    "cr cr lf": (CLEAN.replace("\n", "\r\r\n"), []),
    "no last newline": (CLEAN.strip(), []),
    "dos end of file": (CLEAN + "\n" * 99 + "\x1a", []),
    "a last block that is filled up": (CLEAN + "\x1a" * 99 + "\r\n", []),
    "byte order mark": ("\ufeff" + CLEAN, []),
    "sep line": ("sep=:\n" + CLEAN.replace(",", ":"), []),
    "trailing separators": (CLEAN.replace("\n", ",,\n"), []),
    "trailing separators under the header": ("site,n,kg\n" + ROWS.replace("\n", ",\n"), []),
    "empty first column": ("," + CLEAN.replace("\n", "\n,"), []),
    "blank rows around": ("\n,,\n" + CLEAN + ",,\n\n", []),
    "double spaced": (CLEAN.replace("\n", "\n\n"), ["blank_rows"]),
    "title": ("Harvest\n" + CLEAN, ["title_rows"]),
    "title with commas": ("Harvest, by site\n\n" + CLEAN, ["title_rows"]),
    "padded titles": ("Harvest,,\n2024,,\n,,\n" + CLEAN, ["title_rows"]),
    "comments": ("# made by x, y, z\n# on Monday\n" + CLEAN, ["title_rows"]),
    "settings": ("Station,Kew\nYear,2024\n\n" + CLEAN, ["title_rows"]),
    "settings with no gap": ("Station,Kew\nYear,2024\n" + CLEAN, ["title_rows"]),
    "scattered words": (
        "Words,,\nall,,over\n,the,top\n" + CLEAN + ",,thanks\n",
        ["title_rows", "footnotes"],
    ),
    "spanning header": (",Measured,\n" + CLEAN, ["title_rows"]),
    "units row": ("site,n,kg\n,-,(kg)\n" + ROWS, ["header_rows"]),
    "markdown": (
        "|site|n|kg|\n|---|--:|---|\n|north|10|1.5|\n|south|20|2.5|\n|east|35|4|\n",
        ["header_rows"],
    ),
    "repeated header": (CLEAN.replace("east", "site,n,kg\neast"), ["repeated_header"]),
    "footnote": (CLEAN + "Source: the farm office\n", ["footnotes"]),
    "footnote with commas": (CLEAN + "\nNote: wet, cold, and late, again\n", ["footnotes"]),
    "row count": (CLEAN + "(3 rows)\n", ["footnotes"]),
    "total": (CLEAN + "Total,65,8\n", ["total_row"]),
    "opening total": ("site,n,kg\nTotal,65,8\n" + ROWS, ["total_row"]),
    "named total": (CLEAN + "All sites,65,\n", ["total_row"]),
    "unnamed total": (CLEAN + ",65,8\n", ["total_row"]),
    "total and mean": (CLEAN + "\nSum,65,8\nMean,21.7,2.67\n", ["blank_rows", "total_row"]),
    "total that does not add up": (CLEAN + "TOTAL:,70,9\n", ["total_row"]),
    "subtotals": (
        CLEAN.replace("east", "Subtotal,30,4\neast") + "Subtotal,35,4\nTotal,65,8\n",
        ["total_row"],
    ),
    "total and note": (CLEAN + "Total,65,8\n* provisional\n", ["footnotes", "total_row"]),
    "second table": (CLEAN + "\nCosts\nitem,price,\nseed,4,\nfuel,9,\n", ["second_table"]),
}


@pytest.mark.parametrize("case", SAME_TABLE)
def test_a_layout_gives_the_clean_table_and_says_what_it_left_out(case):
    text, expected = SAME_TABLE[case]
    table = read(text)
    assert cells(table) == WANTED
    assert codes(table) == expected


ONLY_MESSY = [
    ("x\n1,5\n2,25\n3\n", {"x": [1.5, 2.25, 3]}),
    ("x\n1\n\n3\n\n", {"x": [1, None, 3]}),
    ("Heights of my class\nx\n1\n2\n", {"x": [1, 2]}),
    ("body mass\n1\n2\n", {"body mass": [1, 2]}),
    ("city\nNew York\nRome\nSan Jose\n", {"city": ["New York", "Rome", "San Jose"]}),
    ("1,5;2,5\n3,5;4\n", {"column_1": [1.5, 3.5], "column_2": [2.5, 4]}),
    ("a,7\nb,8\na,9\n", {"column_1": ["a", "b", "a"], "column_2": [7, 8, 9]}),
    ("land,2019,2020\nA,1,2\nB,3,4\n", {"land": ["A", "B"], "2019": [1, 3], "2020": [2, 4]}),
    ("0,1\n5.5,7\n6.5,9\n", {"0": [5.5, 6.5], "1": [7, 9]}),
    ("a,a,\n1,2,3\n", {"a": [1], "a_2": [2], "column_3": [3]}),
    ('"x" "y"\n"a" 1 2\n"b" 3 4\n', {"column_1": ["a", "b"], "x": [1, 3], "y": [2, 4]}),
    ('"x","y"\n"a",1.5,2\n', {"column_1": ["a"], "x": [1.5], "y": [2]}),
    ("g,n\nNew\u00a0York,1\n", {"g": ["New York"], "n": [1]}),
    ("id,tags\n1,a;b\n2,c;d\n", {"id": [1, 2], "tags": ["a;b", "c;d"]}),
    ('size,n\n5" nail,1\n2" nail,2\n', {"size": ['5" nail', '2" nail'], "n": [1, 2]}),
    ('size,n\n5" nail,1\n"a,b",2\n', {"size": ['5" nail', "a,b"], "n": [1, 2]}),
    ('say,n\n"a \\"b\\" c",1\nd,2\n', {"say": ['a "b" c', "d"], "n": [1, 2]}),
    ("'=a,b\n'=1+1,1\n''@x,2\n'q,3\n", {"=a": ["=1+1", "'@x", "'q"], "b": [1, 2, 3]}),
    ('zip,n\n="01067",1\n="10115",2\n', {"zip": ["01067", "10115"], "n": [1, 2]}),
    ("^a.*$,*\n1.5,x\n-,X \n", {"^a.*$": [1.5, None], "*": ["x", "x"]}),
    ("land,n\nA,1\nB,2\nZimbabwe,\n", {"land": ["A", "B", "Zimbabwe"], "n": [1, 2, None]}),
    ("g,n\nA,1\nB,2\nC,3\n", {"g": ["A", "B", "C"], "n": [1, 2, 3]}),
    ("g,n\nA,1\nB,2\nAll Blacks,3\n", {"g": ["A", "B", "All Blacks"], "n": [1, 2, 3]}),
    ("g,n\nBP,10\nEni,30\nTotal,22\n", {"g": ["BP", "Eni", "Total"], "n": [10, 30, 22]}),
    ("g,n\nLow,1\nTop,3\nAverage,2\n", {"g": ["Low", "Top", "Average"], "n": [1, 3, 2]}),
    ("x,y\n1,1\n2,1\n3,2\n,4\n", {"x": [1, 2, 3, None], "y": [1, 1, 2, 4]}),
    ("g,n\nUp,1\nRocky: The End,\n", {"g": ["Up", "Rocky: The End"], "n": [1, None]}),
    ("g,n\nA,ill\nB,2\nB,3\nB,4\nB,5\n", {"g": list("ABBBB"), "n": [None, 2, 3, 4, 5]}),
    ("name\nOrr, Al\nNye, Bo\n", {"name": ["Orr, Al", "Nye, Bo"]}),
    ("g,10,20,30\nx,1,5,2\n", {"g": ["x"], "10": [1], "20": [5], "30": [2]}),
    ("x,y\r\n1,2\n3,4\r5,6\n", {"x": [1, 3, 5], "y": [2, 4, 6]}),
    ("g,n\nA,N/A\nB,2\n", {"g": ["A", "B"], "n": [None, 2]}),
    ("a,b\n1,\n,\n,2\n3,4\n", {"a": [1, None, None, 3], "b": [None, None, 2, 4]}),
]


@pytest.mark.parametrize(("text", "wanted"), ONLY_MESSY)
def test_tables_that_only_look_messy(text, wanted):
    assert cells(read(text)) == wanted


def test_two_header_rows_are_joined():
    table = read("id,Before,,After,\n,kg,bp,kg,bp\n1,70,120,68,118\n2,80,130,77,125\n")
    assert table.names() == ["id", "Before kg", "Before bp", "After kg", "After bp"]
    assert table.n == 2


def test_a_row_of_units_gives_the_columns_their_units():
    table = read("g,mass,length\n,kg,cm\na,1,2\nb,3,4\n")
    assert [column.unit for column in table.columns.values()] == [None, "kg", "cm"]


def test_short_rows_are_padded_and_reported():
    table = read("a,b,c\n1,2,3\n4,5\n6,7,\n")
    assert cells(table)["c"] == [3, None, None]
    short = finding(table, "short_rows")
    assert (short.count, short.rows) == (1, (2,))
    assert "line 3" in short.message


REFUSED = [
    ("a,b\n1,2\n3,4\n5,6,7\n", "line 4 has 3 cells"),
    ('a,b\n"x\ny",2\n3,4\n5,6,7\n', "line 5 has 3 cells"),
    ("a,b\n" + "1,2\n" * 30_000 + "5,6,7\n", "line 30,002 has 3 cells"),
    ("g,x\na,1,5\nb,2,5\nc,3,5\n", "line 2 has 3 cells"),
    ('a,b\n1,2\n3,"open\n5,6\n', "quotation mark on line 3"),
    ('a,b,c\nx,1,2\n",3,4\n",5,6\ny,7,8\n', "quotation mark on line 3"),
    ("", "empty"),
    (" \n\n", "empty"),
    ("a,b\n", "no data rows"),
    (bytes(range(256)) * 9, "not text"),
]


@pytest.mark.parametrize(("text", "cause"), REFUSED, ids=lambda value: repr(value[:20]))
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(text, cause):
    with pytest.raises(sw.StatwrightError, match=cause):
        read(text)


def test_each_layout_decision_has_a_flag(command, write):
    write("Harvest\n" + CLEAN + "Total,65,8\n")

    def head(flags):
        return command(f"head t.csv --json {flags}").json

    assert head("")["values"]["n_rows"] == 3
    assert head("--keep-rows")["tables"]["rows"][3]["site"] == "Total"
    assert list(head("--skip-rows 2 --header-rows 1")["tables"]["rows"][0]) == [
        "north",
        "10",
        "1.5",
    ]
    assert head("--skip-rows 1 --header-rows 0 --keep-rows")["values"]["n_rows"] == 5
    assert head("--separator none --header-rows 1 --skip-rows 1")["values"]["n_columns"] == 1


@pytest.mark.parametrize(
    ("encoding", "shown"),
    [("utf-8", "UTF-8"), ("utf-16", "UTF-16"), ("cp1252", "Windows-1252"), ("utf-8-sig", "UTF-8")],
)
def test_encodings(encoding, shown):
    table = read("Größe;n\nklein;1\ngroß;2\n".encode(encoding))
    assert cells(table) == {"Größe": ["klein", "groß"], "n": [1, 2]}
    assert table.source.details["encoding"] == shown
    assert ("encoding" in codes(table)) == (encoding == "cp1252")


def test_a_plain_file_is_called_ascii_and_another_code_page_needs_its_name():
    assert read(CLEAN).source.details["encoding"] == "ASCII"
    russian = "город,n\nТула,1\n".encode("cp1251")
    assert "encoding=" in finding(read(russian), "encoding").message
    assert cells(read(russian, encoding="cp1251"))["город"] == ["Тула"]
    with pytest.raises(sw.StatwrightError, match="line 1 is not valid utf-8"):
        read(russian, encoding="utf-8")
    with pytest.raises(sw.StatwrightError, match=r"encoding=…\) takes"):
        read(russian, encoding="klingon")


def test_the_cells_as_the_file_has_them_line_up_with_the_table(write):
    table = sw.read(write("Title\ncode,cost\n007,$5\n\n8,N/A\n"))
    assert [column.to_list() for column in table.source.cells.gather()[0]] == [
        ["007", "8"],
        ["$5", "N/A"],
    ]
