import io
import shutil
import struct
import subprocess
import zipfile

import docx
import pytest
from helpers import PENGUINS

import statwright as sw
from statwright.core import cells
from statwright.core.blocks import Grid, Text

AWKWARD = ["<w:br/>&amp;", "{{ 7 * 7 }}", "=1+1", "a\x00b\x1b", "男生 é"]


def opened(result, tmp_path, **options):
    return docx.Document(result.save(tmp_path / "r.docx", **options))


def texts(table):
    return [[cell.text for cell in row.cells] for row in table.rows]


def styled(document, style):
    return [p for p in document.paragraphs if p.style.name == style]


def captions(document):
    return [" ".join(p.text.split()) for p in styled(document, "Caption")]


def italics(element):
    return element.xpath(".//w:r[w:rPr/w:i]/w:t/text()")


def shown(*blocks, **more):
    return sw.Result("m", "So.", title="T", body=blocks, **more)


@pytest.fixture(scope="module")
def anova():
    return sw.compare(sw.penguins(), "body_mass_g", by="species", challenge=False)


@pytest.fixture(scope="module")
def saved(anova, tmp_path_factory):
    return anova.save(tmp_path_factory.mktemp("word") / "anova.docx")


def test_a_result_has_a_heading_and_numbered_tables_and_figures(anova, saved):
    document = docx.Document(saved)
    assert [p.text for p in styled(document, "Heading 1")] == [anova.title]
    assert document.paragraphs[1].text == anova.conclusion
    assert [c[:8].strip() for c in captions(document)][2:] == ["Figure 1", "Figure 2"]
    fields = document.element.xpath("//w:instrText/text()")
    assert [field.split()[1] for field in fields] == ["Table", "Table", "Figure", "Figure"]
    note = styled(document, "Table Note")[0]
    assert note.text.startswith("Note. Welch's ANOVA: F(2, 189.5) = 317.57")
    assert "342 of 344 rows used" in note.text
    assert italics(note._p)[:3] == ["Note.", "F", "p"]


def test_a_table_has_three_rules_and_italic_symbols(saved):
    groups, pairs = docx.Document(saved).tables
    # In R: aggregate(body_mass_g ~ species, penguins, \(x) c(mean(x), sd(x)))
    assert texts(groups)[:2] == [["species", "n", "Mean", "SD"], ["Adelie", "151", "3,701", "459"]]
    assert texts(pairs)[1] == ["Pair", "Difference", "LL", "UL", "Adjusted p"]
    assert texts(pairs)[3][1::3] == ["−1,375", "< .001"]
    assert italics(groups._tbl) == ["n", "SD"]
    assert [rule.tag.split("}")[1] for rule in groups._tbl.xpath(".//w:tblBorders/*")] == [
        "top",
        "bottom",
    ]
    assert len(groups._tbl.xpath("w:tr[w:trPr/w:tblHeader]//w:tcBorders/w:bottom")) == 4
    assert len(groups._tbl.xpath(".//w:tcBorders")) == 4


def test_figures_are_sharp_and_described(anova, saved):
    document = docx.Document(saved)
    for shape, chart in zip(document.inline_shapes, anova.charts, strict=True):
        assert shape._inline.docPr.get("descr") == f"{chart.title}. {chart.caption}"
        png = document.part.related_parts[shape._inline.xpath(".//a:blip/@r:embed")[0]].blob
        assert struct.unpack(">I", png[16:20])[0] / shape.width.inches == pytest.approx(300, abs=1)


def test_a_column_has_one_precision_and_its_points_line_up(tmp_path):
    rows = [("a", 1234.5678, 0.5), ("b", -0.0312, 1e-9), ("c", 2.0, 0.04996)]
    grid = Grid.of({"term": t, "estimate": b, "p_value": p} for t, b, p in rows)
    (table,) = opened(shown(grid), tmp_path).tables
    assert [row[1:] for row in texts(table)[1:]] == [
        ["1,234.568", ".500"],
        ["−0.031", "< .001"],
        ["2.000", ".04996"],
    ]
    indents = [row.cells[2].paragraphs[0].paragraph_format.right_indent for row in table.rows[1:]]
    # Two more digits, each half as wide as the 10-point type is tall.
    assert [(indent - indents[2]) / 12700 for indent in indents] == [10, 10, 0]


def test_labels_that_look_like_symbols_stay_upright(tmp_path):
    data = {"g": ["a", "b"] * 4, "sex": ["F", "F", "M", "p", "r", "mg", "y", "n"]}
    table = opened(sw.crosstab(data, "g", "sex"), tmp_path, chart="none").tables[0]
    assert not italics(table._tbl)
    assert "mg" in texts(table)[0]


def test_users_text_stays_text(tmp_path):
    grid = Grid(tuple(AWKWARD), (tuple(AWKWARD),), title=AWKWARD[0], note=AWKWARD[1])
    document = opened(shown(grid, *map(Text, AWKWARD)), tmp_path)
    wanted = [*AWKWARD[:3], r"a\x00b\x1b", AWKWARD[4]]
    assert texts(document.tables[0]) == [wanted, wanted]
    assert [p.text for p in document.paragraphs[-5:]] == wanted


def test_a_wide_table_continues_and_a_long_one_is_whole(tmp_path):
    rows = tuple((f"row {i}", *(cells.fixed(1000.0 * j + i) for j in range(20))) for i in range(70))
    grid = Grid(("name", *(f"c{j}" for j in range(20))), rows)
    document = opened(shown(*grid.capped()), tmp_path)
    assert [h for table in document.tables for h in texts(table)[0][1:]] == list(grid.headers[1:])
    assert len(document.tables) > 1
    assert {len(table.rows) for table in document.tables} == {71}
    assert not [p for p in document.paragraphs if "more line" in p.text]


def test_reports_keep_their_outline(tmp_path):
    report = sw.report(sw.penguins())
    document = opened(report, tmp_path, chart="none")
    assert [p.text for p in styled(document, "Title")] == ["penguins.csv"]
    assert {"Columns", "Missing values"} <= {p.text for p in styled(document, "Heading 1")}
    assert "body_mass_g (number)" in [p.text for p in styled(document, "Heading 2")]
    both = sw.combine("# Results", "As planned.", sw.head(sw.penguins()), title="Paper")
    heads = [(p.style.name, p.text) for p in opened(both, tmp_path).paragraphs]
    assert heads[:3] == [("Title", "Paper"), ("Heading 1", "Results"), ("Normal", "As planned.")]


def test_appending_keeps_the_manuscript_and_continues_its_numbers(command, tmp_path):
    manuscript = docx.Document()
    manuscript.add_paragraph("My own words.")
    manuscript.save(tmp_path / "paper.docx")
    for _ in range(2):
        assert command(f"head {PENGUINS} -o paper.docx --append").status == 0
    document = docx.Document(tmp_path / "paper.docx")
    assert document.paragraphs[0].text == "My own words."
    assert [caption[:7] for caption in captions(document)] == ["Table 1", "Table 2"]


@pytest.mark.parametrize("is_zip", [False, True])
def test_a_file_that_is_no_document_is_not_appended_to(command, write, is_zip):
    content = io.BytesIO(b"notes")
    if is_zip:
        zipfile.ZipFile(content, "w").close()
    path = write(content.getvalue(), "paper.docx")
    ran = command(f"head {PENGUINS} -o paper.docx --append")
    assert (ran.status, path.read_bytes()) == (2, content.getvalue())
    assert "does not open as a Word document" in ran.err


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice Writer")
def test_libreoffice_reads_the_same_document(saved, tmp_path):
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "docx:MS Word 2007 XML"]
    subprocess.run([*convert, "--outdir", tmp_path, saved], check=True, capture_output=True)
    ours, theirs = docx.Document(saved), docx.Document(tmp_path / saved.name)
    assert list(map(texts, theirs.tables)) == list(map(texts, ours.tables))
    assert captions(theirs) == captions(ours)
    assert styled(theirs, "Heading 1")[0].text == ours.paragraphs[0].text
    described = [d.element.xpath("//wp:docPr/@descr") for d in (theirs, ours)]
    assert described[0] == described[1] != []
