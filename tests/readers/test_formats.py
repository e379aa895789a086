import json
import struct
from datetime import date

import pandas as pd
import polars as pl
import pyreadstat
import pytest
from helpers import codes

import statwright as sw
from readers import cells, finding, read

FRAME = pd.DataFrame({"g": ["a", "b", "c"], "x": [1.0, 3.5, None]})
WANTED = {"g": ["a", "b", "c"], "x": [1, 3.5, None]}


@pytest.mark.parametrize(
    "text",
    [
        *(FRAME.to_json(orient=way) for way in ("records", "columns", "index", "split")),
        FRAME.to_json(orient="table", index=False),
        FRAME.to_json(orient="records", lines=True),
        FRAME.to_xml(index=False, parser="etree"),
        FRAME.to_xml(index=False, parser="etree", attr_cols=["g", "x"]),
        FRAME.to_html(index=False),
        json.dumps(WANTED),
        '[["g", "x"], ["a", "1"], ["b", "3.5"], ["c", null]]',
        '{"page": 1, "result": {"rows": [{"g": "a", "x": 1}, {"x": "3.5", "g": "b"}, {"g": "c"}]}}',
        '<d xmlns:n="u"><about>x</about><n:rows><r><field name="g">a</field><x>1</x></r>'
        "<r><g>b</g><x>3.5</x></r><r><g><![CDATA[c]]></g><x/></r></n:rows></d>",
        "<p>Hi<table><tr><td>Menu</table><table><tr><td>g<td>x<tr><td>a<td>1<sup>[1]</sup>"
        '<tr><td><b>b</b><td><span style="display:none">9</span>3&#46;5<tr><td>c<td>&nbsp;</table>',
    ],
    ids=lambda text: text[:24],
)
def test_records_in_any_shape(text):
    assert cells(read(text)) == WANTED


def test_nested_fields_become_columns_and_long_numbers_keep_their_digits():
    text = '[{"key": 90071992547409931230, "home": {"city": "Rome"}, "tags": [1]}, {"home": null}]'
    assert cells(read(text)) == {
        "key": ["90071992547409931230", None],
        "home.city": ["Rome", None],
        "tags": ["[1]", None],
    }


def test_spans_in_a_page_and_its_second_table():
    page = (
        "<html><table><tr><th rowspan=2>site<th colspan=2>kg<tr><th>min<th>max"
        "<tr><td rowspan=2>north<td>1<td>2<tr><td>3<td>4</table>"
        "<table id=powers><tr><th>y<tr><td>10<sup>2</sup></table>"
    )
    assert cells(read(page)) == {"site": ["north"] * 2, "kg min": [1, 3], "kg max": [2, 4]}
    assert cells(read(page, sheet="powers")) == cells(read(page, sheet=2)) == {"y": ["10^2"]}


def test_xml_entities_are_never_resolved(write):
    secret = write("secret", "secret.txt")
    for entity in (f'SYSTEM "{secret.as_uri()}"', '"inner"'):
        with pytest.raises(sw.StatwrightError, match="entity &e;"):
            read(f"<!DOCTYPE d [<!ENTITY e {entity}>]><d><r><x>&e;</x></r></d>")
    assert cells(read("<d><r><x>a &amp; b</x></r></d>")) == {"x": ["a & b"]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"x": 1}\n{"x": \n', "line 3"),
        ('[{"x": 1},]', "a comma before ]"),
        ("<d><r></d>", "line 1"),
        ("<html><p>Not found</p></html>", "no table"),
        ("[" * 100 + "]" * 100, "64 levels"),
        ("[" * 100_000, "64 levels"),
        ('{"a":' * 100 + "1" + "}" * 100, "64 levels"),
        ("<a>" * 100, "64 levels"),
        ("x," * 100_001 + "\n", "limit is 100,000"),
        ("x\n" + "y" * 10_000_001, "10 MB"),
        (b"PAR1\x15" + bytes(40), "damaged"),
        (b"ARROW1\0\0" + bytes(40), "damaged"),
        (b"$FL2" + bytes(40), "damaged"),
        (b"SQLite format 3\0" + bytes(200), "not a database"),
        (b"\x1f\x8b" + bytes(40), "damaged"),
    ],
    ids=lambda value: repr(value[:12]),
)
def test_faults_and_limits_are_named(text, cause):
    with pytest.raises(sw.StatwrightError, match=cause):
        read(text)


SURVEY = pl.DataFrame(
    {
        "sex": [2.0, 1.0, 9.0],
        "mood": [3.0, 1.0, 2.0],
        "age": [31.0, 97.0, 45.0],
        "seen": [date(2024, 3, 15)] * 3,
    }
)
LABELS = {
    "sex": {1: "male", 2: "female", 9: "refused"},
    "mood": {1: "low", 2: "fair", 3: "high"},
    "age": {97: "not asked"},
}


def test_spss_labels_measures_and_declared_codes(tmp_path):
    path = tmp_path / "survey.sav"
    pyreadstat.write_sav(
        SURVEY,
        path,
        variable_value_labels=LABELS,
        missing_ranges={"sex": [9], "age": [{"lo": 97, "hi": 99}]},
        variable_measure={"sex": "nominal", "mood": "ordinal", "age": "scale"},
    )
    table = sw.read(path)
    assert list(table.types.values()) == ["category", "ordinal", "number", "date"]
    assert table.to_polars().row(1) == ("male", "low", None, date(2024, 3, 15))
    assert table.column("sex").levels == ("male", "female")
    assert table.column("mood").levels == ("low", "fair", "high")
    assert codes(table) == ["missing_code"] * 2
    kept = cells(sw.read(path, as_written=True, types={"mood": "number"}))
    assert (kept["sex"][2], kept["age"][1], kept["mood"]) == ("refused", 97, [3, 1, 2])


def test_stata_labels_and_lettered_missing_values(tmp_path):
    path = tmp_path / "survey.dta"
    frame = pd.DataFrame({"sex": [2, 1, 2], "age": [31.5, 1234.5, 45]})
    pyreadstat.write_dta(frame, path, variable_value_labels={"sex": LABELS["sex"]})
    dot_a = struct.pack("<Q", 0x7FE0010000000000)
    path.write_bytes(path.read_bytes().replace(struct.pack("<d", 1234.5), dot_a))
    assert cells(sw.read(path)) == {"sex": ["female", "male", "female"], "age": [31.5, None, 45]}
    pd.DataFrame({"x": [0.1]}, dtype="float32").to_stata(path, write_index=False)
    assert cells(sw.read(path)) == {"x": [0.1]}


def test_sas_transport(tmp_path):
    pyreadstat.write_xport(FRAME, tmp_path / "t.xpt")
    assert cells(sw.read(tmp_path / "t.xpt")) == WANTED


def test_a_nul_that_pads_a_text_is_dropped():
    assert cells(read(r'[{"g": "a\u0000"}, {"g": "a"}]')) == {"g": ["a", "a"]}


def test_a_second_list_of_records_is_offered():
    text = '{"links": [{"to": "x"}], "rows": [{"x": 1}, {"x": 2}]}'
    assert '"links"' in finding(read(text), "other_tables").message
    assert cells(read(text, sheet="links")) == {"to": ["x"]}
