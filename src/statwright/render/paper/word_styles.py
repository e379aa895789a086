"""The page and the named styles of a Word document. A reader restyles it by changing these."""

from datetime import UTC, datetime
from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Cm, Mm, Pt

from statwright.core.frozen import frozen

TABLE_POINTS = 10
_FONT = "Times New Roman"


@frozen
class ParagraphStyle:
    """Sizes and spaces are in points. One that is ``kept`` stays on the next paragraph's page."""

    size: float | None = None
    before: float = 0
    after: float = 8
    bold: bool = False
    italic: bool = False
    kept: bool = False
    indent: float = 0
    hanging: float = 0
    outline: int | None = None
    font: str | None = None


STYLES = {
    "Normal": ParagraphStyle(11, font=_FONT),
    "Title": ParagraphStyle(18, after=12, bold=True, kept=True),
    "Heading 1": ParagraphStyle(14, 18, 6, bold=True, kept=True, outline=0),
    "Heading 2": ParagraphStyle(12, 14, 4, bold=True, kept=True, outline=1),
    "Heading 3": ParagraphStyle(11, 10, 4, bold=True, italic=True, kept=True, outline=2),
    "Heading 4": ParagraphStyle(11, 8, 2, italic=True, kept=True, outline=3),
    "Caption": ParagraphStyle(11, 12, 4, kept=True),
    "Table Text": ParagraphStyle(TABLE_POINTS, 1.5, 1.5),
    "Table Note": ParagraphStyle(9, 4, 12),
    "Figure": ParagraphStyle(after=2),
    "Figure Note": ParagraphStyle(9, 2, 12),
    "Remark": ParagraphStyle(9.5, after=6),
    "Finding": ParagraphStyle(10, after=6, indent=14),
    "Formula": ParagraphStyle(9, indent=14, font="Courier New"),
    "References Heading": ParagraphStyle(14, 18, 6, bold=True, kept=True, outline=0),
    "Reference": ParagraphStyle(after=4, indent=36, hanging=36),
    "List Bullet": ParagraphStyle(after=4, indent=18, hanging=18),
}
_FROM_TEMPLATE = ("Normal", "Default Paragraph Font", "Normal Table", "No List", "List Bullet")
_BUILT_IN = ("Title", "Heading", "Caption", "List Bullet")


def new_document(title: str) -> Document:
    """An empty A4 document with numbered pages, and none of the library's own look or credits."""
    document = docx.Document()
    for style in list(document.styles):
        if style.name not in (*_FROM_TEMPLATE, "Footer", "Footer Char"):
            style.delete()
    for name in ("Normal", "List Bullet"):
        _apply(STYLES[name], document.styles[name])
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2.5)
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    number = f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'
    footer._p.append(parse_xml(number))
    about = document.core_properties
    about.title, about.author, about.comments = title[:255], "", ""
    about.created = about.modified = datetime.now(UTC)
    # Under an older mode than 15, Word opens the file with some of its features switched off.
    for mode in document.settings.element.xpath("//*[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")
    for part in (document.part.package, document.part):
        for key, link in list(part.rels.items()):
            if link.reltype == RELATIONSHIP_TYPE.THUMBNAIL or link.reltype.endswith("WithEffects"):
                del part.rels[key]
    return document


def style_ids(document: Document) -> dict[str, str]:
    """The id of each of our styles. Those that the document has already stay as they are."""
    for name, look in STYLES.items():
        if name not in document.styles:
            style = document.styles.add_style(
                name, WD_STYLE_TYPE.PARAGRAPH, name.startswith(_BUILT_IN)
            )
            style.base_style, style.quick_style = document.styles["Normal"], True
            if look.kept:
                style.next_paragraph_style = document.styles["Normal"]
            _apply(look, style)
    return {name: document.styles[name].style_id for name in STYLES}


def _apply(look: ParagraphStyle, style: Any) -> None:
    font, paragraph = style.font, style.paragraph_format
    font.name, font.size = look.font, look.size and Pt(look.size)
    font.bold, font.italic = look.bold or None, look.italic or None
    paragraph.space_before, paragraph.space_after = Pt(look.before), Pt(look.after)
    paragraph.keep_with_next = look.kept or None
    paragraph.left_indent, paragraph.first_line_indent = Pt(look.indent), Pt(-look.hanging)
    paragraph.line_spacing = 1.15 if look.size == 11 else 1.0
    properties = style.element.get_or_add_pPr()
    for tight in properties.findall(qn("w:contextualSpacing")):
        properties.remove(tight)
    if look.outline is not None:
        properties.append(parse_xml(f'<w:outlineLvl {nsdecls("w")} w:val="{look.outline}"/>'))
