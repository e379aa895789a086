import io
import os
import re
import struct
import subprocess
import sys
import zipfile
from datetime import date, datetime, time, timedelta
from itertools import accumulate

import fastexcel
import polars as pl
import pytest
import xlrd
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


def edited(content, change, member="worksheets/"):
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(copy, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if member in name else old.read(name))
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
    worded = edited(content, lambda xml: xml.replace(b"<v>20<", b"<v>few<"))
    assert cells(read(worded))["y"] == ["few", "30"]


@pytest.mark.parametrize("name", ["harvest.xls", "harvest.ods"])
def test_older_and_open_workbooks(name):
    assert cells(sw.read(FIXTURES / name)) == {
        "site": ["north", "south"],
        "day": [date(2024, 3, 15), date(2024, 3, 16)],
        "share": [7.5, 92.5],
        "kg": [1 / 3, 2.5],
    }


def test_a_damaged_file_is_refused():
    for content in (workbook(S=[["x"], [1]]), (FIXTURES / "harvest.xls").read_bytes()):
        with pytest.raises(sw.StatwrightError, match="damaged"):
            read(content[:900])


@pytest.mark.parametrize("ending", ["xlsx", "xls", "ods"])
def test_each_format_gives_what_the_sheet_shows(ending):
    """LibreOffice saved the xlsx file as the others. See fixtures/saved/make.py."""
    table = sw.read(FIXTURES / "saved" / f"shown.{ending}")
    assert cells(table) == {
        "site": ["north", "north", "south  east"],
        "share": [7, 92.5, 100],
        "zip": ["01067", "10115", "80331"],
        "day": [date(2024, 3, 15)] * 3,
        "moment": [datetime(2024, 3, 15, 9, 30)] * 3,
        "worked": [38 * 3600, 7.5 * 3600, -2 * 3600],
        "clock": ["09:30:00", "17:05:00", "00:00:00"],
        "kg": pytest.approx([1 / 3, 1.25e-12, 1.234], rel=1e-14),
        "flag": ["true", "false", "true"],
    }
    assert table.source.details["sheet"] == "Data"
    assert "IV60000" in finding(table, "stray_cells").message
    assert "1 row: 5." in finding(table, "hidden_rows").message
    assert finding(table, "hidden_columns").columns == ("kg",)


@pytest.mark.parametrize("ending", ["xls", "ods"])
def test_formulas_notes_and_long_text(ending):
    """LibreOffice saved these from what fixtures/saved/make.py wrote."""
    path = FIXTURES / "saved" / f"varied.{ending}"
    assert cells(sw.read(path, as_written=True)) == {
        "n": [-1.5, 7, 7],
        "twice": [-3, 14, 14],
        "text": ["a<b & 'c'", "東京\né", 'office:value="1"'],
        "joined": ["é" * 9000 + "東", "x", None],
        "truth": ["false", "true", "#DIV/0!"],
    }
    if ending == "xls":
        assert xlrd.open_workbook(path).sheet_by_index(0).cell_value(1, 3) == "é" * 9000 + "東"


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: xml.replace(b'"', b"'"),
        lambda xml: re.sub(rb"(?=</?table:|<text:p)", b"\n  ", xml),
        lambda xml: re.sub(rb"(?<=[</ ])table:", b"t:", xml).replace(b"xmlns:table=", b"xmlns:t="),
        lambda xml: xml.replace(b" office:value-type", b' note="1>0" office:value-type'),
    ],
    ids=["quotes", "lines", "prefix", "bracket"],
)
def test_an_open_workbook_however_its_xml_is_written(change):
    content = (FIXTURES / "saved" / "shown.ods").read_bytes()
    assert cells(read(edited(content, change, "content.xml"))) == cells(read(content))


def test_an_open_workbook_that_is_cut_short_repeats_too_much_or_was_never_calculated():
    def changed(change):
        return read(edited((FIXTURES / "saved" / "shown.ods").read_bytes(), change, "content.xml"))

    with pytest.raises(sw.StatwrightError, match="damaged"):
        changed(lambda xml: xml[:-2000])
    empty = b'<table:table-cell table:number-columns-repeated="16384"/>'
    with pytest.raises(sw.StatwrightError, match="limit"):
        changed(
            lambda xml: xml.replace(
                empty, empty[:-2] + b"><text:p>x</text:p></table:table-cell>"
            ).replace(b'"ro1"', b'"ro1" table:number-rows-repeated="900"')
        )
    table = changed(lambda xml: re.sub(rb'(of:=TRUE\(\)").*?</table:table-cell>', rb"\1/>", xml))
    assert finding(table, "not_calculated").columns == ("flag",)


SHARES = [[None, "rate", "count"], [None, (0.2, "0%"), 6], [None, (0.3, "0%"), 9]]


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: re.sub(rb'<c (r="\w+") (s="\d+")', rb"<c \2 \1", xml),
        lambda xml: xml.replace(b'"', b"'"),
        lambda xml: xml.replace(b"<c ", b"\n  <c\n ").replace(b"<v>", b"\n  <v>"),
        lambda xml: re.sub(rb' r="\w+"', b"", xml),
        lambda xml: re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x="),
        lambda xml: xml.replace(b'<c r="B2"', b'<c r="A2"><f>ROW()</f><v/></c><c r="B2"'),
        lambda xml: xml.replace(b'<c r="B2"', b'<c r="A2" t="e"><v>#N/A</v></c><c r="B2"'),
        lambda xml: xml.replace(b"</sheetData>", b'<row r="9"><c r="Z9" s="1"/></row></sheetData>'),
    ],
    ids=["order", "quotes", "lines", "no places", "prefix", "no value", "error", "blank"],
)
def test_a_format_stays_on_its_cells_however_the_xml_is_written(change):
    assert cells(read(edited(workbook(S=SHARES), change))) == {"rate": [20, 30], "count": [6, 9]}


@pytest.mark.parametrize(
    ("code", "stored", "wanted"),
    [
        ("[h]:mm:ss", 13.5 / 24, 48_600),
        ("h:mm", 38 / 24, 136_800),
        ('d "d" hh:mm', 38 / 24, 136_800),
        ("mm:ss.0", 83.4 / 86_400, 83.4),
        ("[mm]:ss", 0.75, 64_800),
        ("h:mm AM/PM", 45_366.75, datetime(2024, 3, 15, 18)),
        ("[$-409]mmm-yy;@", 45_352, date(2024, 3, 1)),
        ("yyyy-mm-dd", 59, date(1900, 2, 28)),
        ('0.0" days"', 1.5, 1.5),
        ('0"%"', 45, 45),
        ("[Red]0.00E+00", 2e30, 2e30),
        ("0.0%;[Red]-0.0%", -1e-9, -1e-7),
    ],
)
def test_number_formats(code, stored, wanted):
    assert cells(read(workbook(S=[["g", "x"], ["a", (stored, code)]])))["x"] == [wanted]


def test_text_within_the_sheet_is_not_taken_for_markup():
    texts, content = ['a s="1" r="B9"', "<c & </c>", "two\nlines"], io.BytesIO()
    with xlsxwriter.Workbook(content, {"constant_memory": True}) as book:
        book.add_worksheet().write_column(0, 0, ["note", *texts])
    assert cells(read(content.getvalue())) == {"note": texts}


def test_days_counted_from_1904():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"date_1904": True, "default_date_format": "d/m/yy"}) as book:
        book.add_worksheet().write_column(0, 0, ["day", date(2024, 3, 15)])
    assert cells(read(content.getvalue())) == {"day": [date(2024, 3, 15)]}


def test_formulas_that_were_never_calculated_have_no_value():
    def fill(sheet):
        sheet.write_column("C2", ["=A2*2", "=A3*2"])
        sheet.write_formula("B2", "=A2-1", value=0)
        sheet.write_formula("B3", "=A3-1", value=1)

    table = read(workbook(fill, S=[["x", "less", "twice"], [1], [2]]))
    assert cells(table) == {"x": [1, 2], "less": [0, 1], "twice": [None, None]}
    found = finding(table, "not_calculated")
    assert (found.severity, found.columns, found.count) == ("problem", ("twice",), 2)


def test_a_table_far_down_the_sheet():
    def fill(sheet):
        sheet.write("A1", "Title")
        for at, row in enumerate([["g", "x"], ["a", 1 / 3], ["b", 2]]):
            sheet.write_row(900_000 + at, 5000, row)

    assert cells(read(workbook(fill, S=[]))) == {"g": ["a", "b"], "x": [1 / 3, 2]}


@pytest.mark.skipif(sys.platform != "linux", reason="The cap on memory is Linux's")
def test_memory_follows_the_cells_that_exist(tmp_path):
    rows = [["x", "y"], [1, 2], [3, 4]]
    stray = workbook(lambda sheet: sheet.write("XFD1000000", 1), S=rows)
    (tmp_path / "stray").write_bytes(edited(stray, lambda xml: xml.replace(b":XFD1000000", b":B3")))
    spread = workbook(lambda sheet: [sheet.write(99 * i, 9 * i, 1) for i in range(1, 400)], S=rows)
    (tmp_path / "spread").write_bytes(spread)
    script = """
import resource, statwright as sw
resource.setrlimit(resource.RLIMIT_DATA, (800_000_000,) * 2)
print(sw.read("stray").n)
try:
    sw.read("spread")
except sw.StatwrightError as error:
    print(error)
"""
    threads = dict.fromkeys(("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS"), "2")
    line = [sys.executable, "-c", script]
    ran = subprocess.run(
        line, cwd=tmp_path, capture_output=True, text=True, env=os.environ | threads
    )
    assert re.match(r"2\nCannot read spread, down to EHD39502: its 405 cells", ran.stdout), (
        ran.stderr
    )


def binary_workbook():
    """An xlsb file, by [MS-XLSB]. Its first sheet is hidden, and so are row 3 and column D."""

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    def record(kind, data=b""):
        return (
            bytes([kind] if kind < 128 else [kind % 128 + 128, kind // 128])
            + bytes([len(data)])
            + data
        )

    def cell(kind, column, style, data):
        return record(kind, struct.pack("<II", column, style) + data)

    def row(at, hidden=0):
        return record(0, struct.pack("<IIHBBBI", at, 0, 300, 0, 16 * hidden, 0, 0))

    def sheet(*rows):
        hidden = record(390) + record(60, struct.pack("<IIIIH", 3, 3, 2304, 0, 1)) + record(391)
        span = record(148, struct.pack("<4I", 0, 2, 0, 3))
        return b"".join([record(129), span, hidden, record(145), *rows, record(146), record(130)])

    header = [cell(7, at, 0, struct.pack("<I", at)) for at in range(4)]
    first = [cell(6, 0, 0, text("é")), cell(5, 1, 1, struct.pack("<d", 0.075))]
    first += [
        cell(2, 2, 2, struct.pack("<i", 45_366 << 2 | 2)),
        cell(2, 3, 3, struct.pack("<i", 150 << 2 | 3)),
    ]
    second = [cell(8, 0, 0, text("b") + bytes(10)), cell(2, 1, 1, struct.pack("<d", 0.5)[4:])]
    second += [cell(1, 2, 0, b""), cell(9, 3, 3, struct.pack("<d", 0.25) + bytes(10))]
    # These two records name no column.
    short = [
        first[0],
        record(16, struct.pack("<Id", 1, 0.25)),
        record(13, struct.pack("<Ii", 0, 22)),
    ]
    styles = [record(47, struct.pack("<HH12x", 0, code)) for code in (0, 10, 14, 164)]
    formats = [
        record(615, struct.pack("<I", 1)),
        record(44, b"\xa4\0" + text("[h]:mm")),
        record(616),
    ]
    titles = [
        record(156, struct.pack("<II", at == 1, at) + text(f"r{at}") + text(f"S{at}"))
        for at in (1, 2)
    ]
    strings = [record(19, b"\0" + text(name)) for name in ("site", "share", "day", "worked")]
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = '<Relationship Id="{}" Type="' + kind + '/{}" Target="{}"/>'
    links = "".join(
        link.format(f"r{at}", "worksheet", f"worksheets/sheet{at}.bin") for at in (1, 2)
    )
    root = link.format("r", "officeDocument", "xl/workbook.bin")
    members = {
        "_rels/.rels": f"<Relationships>{root}</Relationships>",
        "xl/_rels/workbook.bin.rels": f"<Relationships>{links}</Relationships>",
        "xl/workbook.bin": b"".join([record(131), record(143), *titles, record(144), record(132)]),
        "xl/styles.bin": b"".join(
            [
                record(278),
                *formats,
                record(617, struct.pack("<I", 4)),
                *styles,
                record(618),
                record(279),
            ]
        ),
        "xl/sharedStrings.bin": b"".join(
            [record(159, struct.pack("<II", 4, 4)), *strings, record(160)]
        ),
        "xl/worksheets/sheet1.bin": sheet(row(0), *header, row(1), *short, row(2), *short),
        "xl/worksheets/sheet2.bin": sheet(row(0), *header, row(1), *first, row(2, True), *second),
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def test_a_binary_workbook():
    table = read(binary_workbook())
    assert cells(table) == {
        "site": ["é", "b"],
        "share": [7.5, 50],
        "day": [date(2024, 3, 15), None],
        "worked": [36 * 3600, 6 * 3600],
    }
    assert {"hidden_rows", "hidden_columns"} <= set(codes(table))
    assert read(binary_workbook(), sheet=1).to_polars().row(1)[:3] == ("é", 25, 5)
    # Another reader finds the same values in it.
    stored = pl.DataFrame(fastexcel.read_excel(binary_workbook()).load_sheet("S2"))
    assert stored.row(0) == ("é", 0.075, datetime(2024, 3, 15), timedelta(hours=36))


@pytest.mark.parametrize("decoy", [b"", b"\x08\x02\x10\x00"])
def test_xls_records_are_found_whatever_their_data_look_like(decoy):
    """The expected places follow from the lengths with which the records are made."""
    from statwright.readers.formats import xls

    def record(kind, data):
        return struct.pack("<HH", kind, len(data)) + data

    rows = [
        [record(0x208, bytes(16)), *[record(0x203, bytes(n % 9))] * (n % 7)] for n in range(300)
    ]
    rows[150].append(record(0x203, b"x" + decoy + bytes(30)))
    records = [record(0x809, b""), *(one for row in rows for one in row)]
    wanted = [4 + at for at in accumulate(map(len, records[:-1]), initial=0)]
    assert xls._records(b"".join(records) + record(0xA, b""), 0, []).tolist() == wanted


def test_formulas_that_a_program_left_in_xls():
    """xlwt wrote three rows of numbers, each with a formula for their sum."""
    table = sw.read(FIXTURES / "saved" / "uncalculated.xls")
    found = finding(table, "not_calculated")
    assert (found.severity, found.columns, found.count) == ("problem", ("sum",), 3)
