import io
import re
import zipfile
from datetime import date, datetime, time

import pytest
import xlsxwriter
from helpers import FIXTURES, codes

import statwright as sw
from readers import cells, finding, read


def workbook(fill=None, **sheets):
    """Sheets of rows, where a cell is a value or a pair of a value and its number format."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for r, row in enumerate(rows):
                for c, cell in enumerate(row):
                    value, code = cell if isinstance(cell, tuple) else (cell, None)
                    sheet.write(r, c, value, code and book.add_format({"num_format": code}))
        if fill:
            fill(book.worksheets()[0])
    return content.getvalue()


def edited(content, change):
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(copy, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if "worksheets/" in name else old.read(name))
    return copy.getvalue()


def test_cells_keep_every_digit_and_are_read_as_shown():
    day, moment = date(2024, 3, 15), datetime(2024, 3, 15, 9, 30)
    header = [None, "x", "share", "zip", "day", "moment", "clock", "flag", "code"]
    first = [None, 1 / 3, (0.075, "0.0%"), (1067, "00000"), (day, "d-mmm-yy")]
    first += [(moment, "m/d/yy h:mm"), (time(9, 30), "h:mm"), True, "1.10"]
    second = [None, 1.25e-12, (1, "0%"), (10115, "00000"), None, None, None, False, "01.2"]
    table = read(workbook(Data=[[], [None, "Title"], header, first, second]))
    assert table.to_polars().rows() == [
        (1 / 3, 7.5, "01067", day, moment, "09:30:00", "true", "1.10"),
        (1.25e-12, 100, "10115", None, None, None, "false", "01.2"),
    ]
    assert table.column("share").unit == "%"


def test_the_first_sheet_that_holds_a_table_is_read_unless_one_is_named():
    data, other = [["g", "x"], ["a", 1], ["b", 2]], [["y", "z"], [7, 8], [9, 10]]
    content = workbook(Empty=[], Cover=[["Our survey"], ["By us"]], Data=data, Other=other)
    table = read(content)
    assert (table.source.details["sheet"], table.names()) == ("Data", ["g", "x"])
    assert '"Other"' in finding(table, "other_tables").message
    assert read(content, sheet="other").names() == read(content, sheet=4).names() == ["y", "z"]
    with pytest.raises(sw.StatwrightError, match='Did you mean "Other"'):
        read(content, sheet="Otter")


def test_merged_cells_name_each_column_and_label_each_row():
    def merge(sheet):
        for span, text in (("A1:A2", "site"), ("B1:C1", "kg"), ("A3:A4", "north")):
            sheet.merge_range(span, text)

    table = read(workbook(merge, S=[[], [None, "min", "max"], [None, 1, 2], [None, 3, 4]]))
    assert cells(table) == {"site": ["north", "north"], "kg min": [1, 3], "kg max": [2, 4]}
    assert codes(table) == ["header_rows", "merged_cells"]


def test_numbers_padded_with_spaces():
    content = workbook(S=[["x", "y"], [1.5, 20], [2.5, 30]])
    padded = edited(content, lambda xml: re.sub(rb"<v>(20|30)<", rb"<v> \1<", xml))
    assert cells(read(padded)) == {"x": [1.5, 2.5], "y": [20, 30]}


@pytest.mark.parametrize(
    ("name", "shares"), [("harvest.xls", [0.075, 0.925]), ("harvest.ods", [7.5, 92.5])]
)
def test_older_and_open_workbooks(name, shares):
    assert cells(sw.read(FIXTURES / name)) == {
        "site": ["north", "south"],
        "day": [date(2024, 3, 15), date(2024, 3, 16)],
        "share": shares,
        "kg": [1 / 3, 2.5],
    }


def test_a_stray_cell_far_away_and_a_damaged_file_are_refused():
    far = workbook(lambda sheet: sheet.write("XFD1000000", 1), S=[["x"], [1]])
    with pytest.raises(sw.StatwrightError, match="stray cell"):
        read(far)
    with pytest.raises(sw.StatwrightError, match="damaged"):
        read(workbook(S=[["x"], [1]])[:900])
