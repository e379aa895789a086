"""A result as a Word document, or as more of one."""

import io
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile

import docx
import jinja2
from docx.document import Document
from docx.opc.exceptions import OpcError
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm, Emu, Inches
from docx.text.paragraph import Paragraph

from statwright.core import progress
from statwright.core.blocks import Sparkline, Text
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.render import pictures
from statwright.render.paper.outline import Heading, Item, PaperFigure, PaperTable, outline
from statwright.render.paper.symbols import prose_spans
from statwright.render.paper.word_styles import new_document, style_ids
from statwright.render.paper.word_tables import word_tables
from statwright.render.safe import visible

if TYPE_CHECKING:
    from statwright.core.result import Result

_TEXT_STYLES = {"point": "List Bullet", "muted": "Remark", "footnote": "Remark"}
_DEEPEST_HEADING = 4
_TALLEST_FIGURE = Cm(20)


def word(result: "Result", after: Path | None = None) -> bytes:
    """The file's content. ``after`` is a document to continue, with its styles and numbering."""
    document = _opened(after) if after else new_document(visible(result.title))
    writer, items = _WordWriter(document), outline(result)
    if after and items[0] == Heading(result.title, 0):
        items = [replace(i, level=i.level + 1) if isinstance(i, Heading) else i for i in items]
    for item in progress.track(items, "Writing the document", len(items)):
        writer.add(item)
    document.save(content := io.BytesIO())
    return content.getvalue()


def _opened(path: Path) -> Document:
    try:
        return docx.Document(str(path))
    except (OpcError, BadZipFile, KeyError, ValueError, SyntaxError, OSError) as error:
        raise StatwrightError(
            f"Cannot add to {path}: it does not open as a Word document. Save it from Word as "
            ".docx with no password, or give another name."
        ) from error


@cache
def _parts() -> Any:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("statwright.render", "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    return environment.get_template("word.xml").module


class _WordWriter:
    """Adds to the end of a document, but ahead of the references that it has gathered."""

    def __init__(self, document: Document) -> None:
        self.document, self.styles = document, style_ids(document)
        self.body: Any = document.element.body
        page = document.sections[-1]
        margins = (page.left_margin or 0) + (page.right_margin or 0)
        self.room = Emu(page.page_width - margins) if page.page_width else Cm(16)
        fields = self.body.xpath(".//w:fldSimple/@w:instr | .//w:instrText/text()")
        self.numbers = Counter(f[1] for f in map(str.split, fields) if f[1:] and f[0] == "SEQ")
        self.end = next(iter(self._styled("References Heading")), self.body.sectPr)

    def add(self, item: Item) -> None:
        match item:
            case Heading():
                level = min(item.level, _DEEPEST_HEADING)
                style = self.styles[f"Heading {level}" if level else "Title"]
                self._put(_parts().paragraph(style, [(visible(item.text), False)]))
            case Text(style="formula"):
                lines = map(visible, item.text.split("\n"))
                self._put(_parts().lines(self.styles["Formula"], lines))
            case Text(style="reference"):
                self._reference(item)
            case Text():
                style = self.styles[_TEXT_STYLES.get(item.style, "Normal")]
                is_said = item.once and any(item.once in p.text for p in self._styled("Normal"))
                text = item.text.removesuffix(f" {item.once}") if is_said else item.text
                self._put(_parts().paragraph(style, prose_spans(text)))
            case Finding():
                lead, spans = f"{item.severity.capitalize()}. ", prose_spans(item.message)
                self._put(_parts().paragraph(self.styles["Finding"], spans, lead))
            case PaperTable():
                self._table(item)
            case PaperFigure():
                self._figure(item)
            case Sparkline():
                self._picture(pictures.sparkline(item), item.caption, "Histogram", kept=True)

    def _table(self, table: PaperTable) -> None:
        if table.title:
            self._caption("Table", table.title)
        fit = {"has_note": bool(table.note), "fills": bool(table.title)}
        for at, part in enumerate(word_tables(table.grid, self.room.twips, **fit)):
            if at:
                spans = [("(continued)", True)]
                self._put(_parts().paragraph(self.styles["Table Note"], spans, kept=True))
            self._put(_parts().table(self.styles["Table Text"], **vars(part)))
        # Even with no note a paragraph follows, or Word would join two tables into one.
        self._note("Table Note" if table.note else "Table Text", table.note)

    def _figure(self, item: PaperFigure) -> None:
        figure = item.figure
        self._caption("Figure", figure.title)
        picture = pictures.for_document(figure, self.room.inches)
        described = f"{figure.title}. {figure.caption}".strip()
        self._picture(picture, described, figure.title, kept=bool(item.note))
        if item.note:
            self._note("Figure Note", item.note)

    def _picture(
        self, picture: pictures.Picture, described: str, title: str, *, kept: bool = False
    ) -> None:
        width, height = Inches(picture.width), Inches(picture.height)
        shrink = min(1, self.room / width, _TALLEST_FIGURE / height)
        element = self._put(_parts().paragraph(self.styles["Figure"], (), kept=kept))
        run = Paragraph(element, self.document).add_run()
        shape = run.add_picture(io.BytesIO(picture.png), Emu(round(width * shrink)))
        shape._inline.attrib.update(dict.fromkeys(("distT", "distB", "distL", "distR"), "0"))
        shape._inline.docPr.attrib.update({"descr": visible(described), "title": visible(title)})

    def _caption(self, kind: str, title: str) -> None:
        self.numbers[kind] += 1
        self._put(
            _parts().caption(self.styles["Caption"], kind, self.numbers[kind], visible(title))
        )

    def _note(self, style: str, note: str) -> None:
        spans = [("Note.", True), *prose_spans(f" {note}")] if note else []
        self._put(_parts().paragraph(self.styles[style], spans))

    def _reference(self, reference: Text) -> None:
        """Each is listed once, in the order of the alphabet."""
        if self.end is self.body.sectPr:
            style = self.styles["References Heading"]
            self.end = self._put(_parts().paragraph(style, [("References", False)]))
        listed = {paragraph.text: paragraph for paragraph in self._styled("Reference")}
        if reference.text in listed:
            return
        before, stressed, rest = reference.text.partition(reference.stressed or reference.text)
        spans = (before, False), (stressed, bool(reference.stressed)), (rest, False)
        earlier = [p for text, p in listed.items() if text.casefold() < reference.text.casefold()]
        element = _element(_parts().paragraph(self.styles["Reference"], spans))
        (earlier[-1] if earlier else self.end).addnext(element)

    def _styled(self, style: str) -> list[Any]:
        return [p for p in self.body.p_lst if p.style == self.styles[style]]

    def _put(self, markup: str) -> Any:
        element = _element(markup)
        self.body.append(element) if self.end is None else self.end.addprevious(element)
        return element


def _element(markup: str) -> Any:
    return parse_xml(f"<w:body {nsdecls('w')}>{markup}</w:body>")[0]
