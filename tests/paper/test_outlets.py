import re
import struct
import xml.etree.ElementTree as ET
import zipfile

import pytest
from helpers import PENGUINS
from hypothesis import given
from hypothesis import strategies as st

import statwright as sw
from statwright.core import cells
from statwright.core.blocks import Grid
from statwright.core.precision import decimals_shown, evened

LAID_OUT = Grid(
    ("group", "mean (SD)", "share", "95% CI"),
    (
        (
            "=1+1",
            cells.joined("{} ({})", cells.fixed(-1.234, 1), cells.fixed(0.5, 1)),
            cells.share(0.256),
            cells.between(0.1, 2.5),
        ),
        (
            "Total",
            cells.joined("{} ({})", cells.fixed(1200.0, 1), cells.fixed(None)),
            cells.share(1.0),
            cells.between(-3.0, 4.0),
        ),
    ),
    title="Sales: 2024/25",
    note="Net & gross.",
    indented=(0,),
    totals=(1,),
)


def shown(*blocks):
    return sw.Result("m", "So.", title="T", body=blocks, tables={"t": [{"a": 0.1 + 0.2}]})


def sheet(path, number=1):
    """Each filled cell's text or number, its format, and whether it is bold."""
    with zipfile.ZipFile(path) as book:
        names = ("sharedStrings", "styles", f"worksheets/sheet{number}")
        strings, styles, own = (ET.fromstring(book.read(f"xl/{name}.xml")) for name in names)
    codes = {f.get("numFmtId"): f.get("formatCode") for f in styles.iterfind(".//{*}numFmt")}
    assert own.find(".//{*}f") is None
    found = {}
    for cell in own.iterfind(".//{*}c[{*}v]"):
        look, value = styles.find("{*}cellXfs")[int(cell.get("s", 0))], cell[0].text
        value = "".join(strings[int(value)].itertext()) if cell.get("t") == "s" else float(value)
        font = styles.find("{*}fonts")[int(look.get("fontId"))]
        found[cell.get("r")] = value, codes.get(look.get("numFmtId")), font.find("{*}b") is not None
    return found


def test_a_workbook_has_numbers_with_their_formats_totals_and_headers(tmp_path):
    path = shown(LAID_OUT).save(tmp_path / "t.xlsx")
    found = sheet(path)
    headers = [found[f"{column}1"][0] for column in "ABDEF"]
    assert headers == ["group", "mean (SD)", "share", "95% CI lower", "95% CI upper"]
    assert found["A2"] == ("=1+1", None, False)
    assert found["B2"] == (-1.234, "#,##0.0", False)
    assert found["C2"] == (0.5, '"("#,##0.0")";"("-#,##0.0")"', False)
    assert found["D3"] == (1.0, "0.0%", True)
    assert (found["E3"][0], found["F3"][0], "C3" in found) == (-3, 4, False)
    assert "Net & gross." in found["A5"][0]
    assert sheet(path, 3)["A2"][0] == 0.1 + 0.2


def test_a_workbook_has_the_rows_that_a_screen_leaves_out(tmp_path):
    grid = Grid(("k", "n"), tuple((f"k{at}", cells.count(at)) for at in range(900)))
    assert sheet(shown(*grid.capped()).save(tmp_path / "t.xlsx"))["B901"][0] == 899


def test_verbs_that_write_rows_still_write_them_as_xlsx(command, tmp_path):
    assert command(f"reduce {PENGUINS} bill_length_mm body_mass_g -o s.xlsx").status == 0
    assert command("simulate draws normal --n 7 -o d.xlsx").status == 0
    assert [sw.read(tmp_path / name).n for name in ("s.xlsx", "d.xlsx")] == [344, 7]


def test_latex_has_booktabs_rules_and_escapes_text():
    text = shown(LAID_OUT, Grid(("a",), ((r"\input{x} 5% $_#~^",), ("[1]",)))).to_latex()
    assert re.findall(r"\\(top|mid|bottom)rule", text) == ["top", "mid", "bottom"] * 2
    assert r"\quad =1+1 & $-$1&.2 (0.5) & 25.6\% & 0.1 & 2.5 \\" in text
    assert r"\cmidrule(lr){5-6}" in text
    assert r"Net \& gross." in text
    assert r"\textbackslash{}input\{x\} 5\% \$\_\#\textasciitilde{}\textasciicircum{} \\" in text
    assert "\n{[}1{]} \\\\" in text


def test_every_renderer_shows_a_grids_layout():
    result = shown(LAID_OUT, Grid(("a", "b", "c"), (("1", "2", "3"),), spanners=("", "up", "up")))
    assert "\n    =1+1 " in str(result)
    assert "| &emsp;=1+1 |" in result.to_markdown()
    assert "| **Total** |" in result.to_markdown()
    assert "| a | up: b | up: c |" in result.to_markdown()
    assert '<tr class="total">' in result.to_html()
    assert 'colspan="2">up<' in result.to_html()
    assert "  up\n" in str(result)
    assert all("gross." in text for text in (str(result), result.to_markdown(), result.to_html()))


@given(st.lists(st.floats(1e-4, 1e9) | st.floats(-1e9, -1e-4), min_size=1, max_size=6))
def test_one_precision_keeps_two_digits_of_each_number(values):
    (column,) = evened(Grid(("x",), tuple((cells.number(value),) for value in values)))
    assert len(set(map(decimals_shown, column))) == 1
    assert [float(str(c).replace(",", "")) for c in column] == pytest.approx(values, rel=0.051)


COMPARE = f"compare {PENGUINS} body_mass_g --by sex --no-challenge"


def test_markdown_writes_its_charts_beside_it(command, tmp_path):
    assert command(f"{COMPARE} -o 'my notes.md' --dpi 72").status == 0
    links = re.findall(r"!\[.+\]\((\S+)\)", (tmp_path / "my notes.md").read_text("utf-8"))
    pictures = sorted(path.name for path in tmp_path.glob("*.png"))
    assert sorted(link.replace("%20", " ") for link in links) == pictures
    assert len(pictures) == 2


def test_several_charts_are_one_file_each_and_one_can_be_picked(command, tmp_path):
    assert "Wrote m.svg and m-body_mass_g-by-sex.svg" in command(f"{COMPARE} -o m.svg").out
    assert command(f"{COMPARE} -o one.svg --chart body_mass_g-by-sex").out.endswith("one.svg\n")
    assert (tmp_path / "one.svg").read_bytes() == (
        tmp_path / "m-body_mass_g-by-sex.svg"
    ).read_bytes()
    assert len(list(tmp_path.iterdir())) == 3


def test_a_picture_has_the_size_and_resolution_that_were_asked_for(tmp_path):
    chart = sw.plot(sw.penguins(), "body_mass_g", by=["species", "sex"])
    png = chart.save(tmp_path / "c.png", size="12.7x7.62cm", dpi=200).read_bytes()
    assert struct.unpack(">II", png[16:24]) == (1000, 600)
    assert struct.unpack(">I", png.partition(b"pHYs")[2][:4]) == (round(200 / 0.0254),)
    svg = ET.parse(chart.save(tmp_path / "c.svg", size="5x3in")).getroot()
    assert (svg.get("width"), svg.get("height")) == ("5.0000in", "3.0000in")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-o m.png --chart residuals", "Choose mean-body_mass_g-by-sex or body_mass_g-by-sex"),
        ("-o m.png --chart sex", "Several charts are named"),
        ("-o m.png --size 12", "in cm, mm or in"),
        ("-o m.png --size 1x1cm", "from 1 to 40 inches"),
        ("-o m.png --size 40x40in --dpi 1200", "48,000 by 48,000 pixels"),
        ("-o m.tex --theme print", "holds no charts"),
        ("-o m.html --append", "adds to a Word document"),
        ("--size 8cm", "Name one with -o"),
    ],
)
def test_a_slip_in_the_options_writes_nothing(command, tmp_path, options, message):
    ran = command(f"{COMPARE} {options}")
    assert (ran.status, list(tmp_path.iterdir())) == (2, [])
    assert message in " ".join(ran.err.split())
