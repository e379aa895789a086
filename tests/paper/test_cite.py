"""The paragraphs for a paper, and their references."""

import re
from pathlib import Path
from typing import get_args

import docx
from contract import example

import statwright as sw
from statwright.analysis.describe.correlation_paper import MEASURES
from statwright.analysis.describe.pairwise import Method
from statwright.analysis.regression.citation import MODELS
from statwright.methods.citing.errors import ERRORS
from statwright.methods.citing.paragraph import CITATION, references
from statwright.models import error_kinds
from statwright.models.families.registry import FAMILIES
from statwright.verbs.registry import STAGES, VERBS

INFERENTIAL = {
    *(verb.name for verb in STAGES["Infer"] if verb.example),
    *(name for name in VERBS if name.startswith("power ")),
    *("regress", "correlate", "bayes proportion", "dist fit"),
}
TABLE = sw.read(example())


def test_every_inferential_verb_can_cite():
    """The contract suite then asks each of their methods for its paragraphs."""
    assert not [name for name in INFERENTIAL if "cite" not in VERBS[name].options]


def test_every_family_kind_of_errors_and_measure_has_its_words():
    kinds = {one for one in vars(error_kinds).values() if isinstance(one, error_kinds.ErrorKind)}
    assert kinds == ERRORS.keys()
    assert {*FAMILIES, "cox", "binomial"} == MODELS.keys()
    assert set(get_args(Method)) == MEASURES.keys()


def test_the_works_that_are_cited_are_those_that_are_listed():
    source = "".join(path.read_text("utf-8") for path in Path(sw.__file__).parent.rglob("*.py"))
    found = {work for works in CITATION.findall(source) for work in works.split("; ")}
    assert {
        work for work in found if re.fullmatch(r"[A-Za-z][A-Za-z][^\n]*[a-z.], \d{4}", work)
    } == references().keys()
    for work, text in references().items():
        author, year = re.split(r" et al\.| & |, ", work)[0], work[-4:]
        assert re.fullmatch(rf"{author}\b[^*]*\({year}\)\. [^*]*\*[^*]+\*[^*]+", text)


def test_a_comparison_reads_as_a_paper_has_it():
    """In R: t.test(body_mass_g ~ sex, penguins) and effectsize::cohens_d of the same."""
    table = sw.read(sw.penguins().to_polars(), labels={"body_mass_g": "body mass (g)"})
    result = sw.compare(table, "body_mass_g", by="sex", cite=True, challenge=False)
    assert result.methods.startswith("We analysed body mass (g) by sex with Welch's t-test")
    assert "used 333 of 344 rows, leaving out 11 that lacked a value" in result.methods
    assert result.results == (
        "The groups are female (M = 3,862, SD = 666, n = 165) and male (M = 4,546, SD = 788, "
        "n = 168). Mean body mass (g) is 683 lower for female than for male (95% CI 526 to 841). "
        "There is evidence that mean body mass (g) differs between female and male, "
        "t(323.9) = -8.55, p < .001, d = -0.94, 95% CI [-1.16, -0.71]."
    )


def test_a_document_opens_with_the_paragraphs_and_ends_with_one_list(tmp_path):
    path = tmp_path / "paper.docx"
    first = sw.test.t(TABLE, "x", by="g", cite=True)
    for result in first, sw.test.t(TABLE, "y", mu=10, cite=True):
        result.save(path, append=True, chart="none")
    paragraphs = docx.Document(path).paragraphs
    assert [p.text for p in paragraphs[1:3]] == [first.methods, first.results]
    closing = [p.text.split()[0] for p in paragraphs[-5:]]
    assert closing == ["References", "Cohen,", "Statwright", "Student.", "Welch,"]
    assert [run.text for run in paragraphs[-1].runs if run.italic] == ["Biometrika, 34"]
