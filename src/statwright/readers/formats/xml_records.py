"""XML in which an element repeats once for each row. No entity is ever resolved."""

from collections.abc import Iterator
from typing import Any, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from statwright.core.errors import StatwrightError
from statwright.core.spelling import read_option
from statwright.readers import limits
from statwright.readers.formats.records import from_records
from statwright.readers.options import ReadOptions
from statwright.readers.raw import RawTable, chosen, others_unread
from statwright.readers.text import decoded
from statwright.table.table import Source


def parsed(content: bytes, name: str, encoding: str | None = None) -> Element:
    """The root element, with the prefixes of namespaces left off all names."""
    builder, parser, depth = TreeBuilder(), expat.ParserCreate(encoding), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > limits.NESTING:
            raise limits.too_deep(name)
        own = (pair for pair in attributes.items() if not pair[0].startswith(("xmlns", "xsi:")))
        builder.start(tag.rpartition(":")[2], {key.rpartition(":")[2]: text for key, text in own})

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag.rpartition(":")[2])

    def refuse(entity: str, *_: object) -> NoReturn:
        raise StatwrightError(
            f"Cannot read {name}: it has the XML entity &{entity};, and entities are never "
            "resolved. Write out the text that it stands for."
        )

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse
    try:
        parser.Parse(content.lstrip(b" \t\r\n"), True)
    except StatwrightError:
        raise
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise StatwrightError(
            f"Cannot read {name} as XML: {error}. Mend it, or name its encoding with "
            f"{read_option('encoding')}."
        ) from error
    return builder.close()


def read_xml(content: bytes, source: Source, options: ReadOptions) -> RawTable:
    if options.encoding:
        content = decoded(content, source.name, options.encoding).content
    root = parsed(content, source.name, "utf-8" if options.encoding else None)
    if root.tag == "Workbook":
        raise StatwrightError(f"{source.name} is an Excel 2003 XML workbook. Save it as xlsx.")
    groups: dict[str, list[Element]] = {}
    for tag, elements in _repeated(root):
        groups.setdefault(tag, []).extend(elements)
    sizes = {
        tag: sum(1 + len(e.attrib) for row in rows for e in row.iter())
        for tag, rows in groups.items()
    }
    tags = sorted(groups, key=lambda tag: -sizes[tag])
    if options.sheet:
        tags = list(dict.fromkeys(element.tag for element in root.iter()))
        tag = tags[chosen(options.sheet, tags, "element", source.name)]
        rows, tags = list(root.iter(tag)), []
    elif tags:
        rows = groups[tags[0]]
    else:
        while len(root) == 1 and (len(root[0]) or root[0].attrib):
            root = root[0]
        rows = [root]
    values = map(_value, rows)
    records = (v if isinstance(v, dict) else {rows[0].tag: v} for v in values)
    raw = from_records(source, records, typed=False)
    return raw.noting(others_unread(rows[0].tag, tags, "element"), records=rows[0].tag)


def _repeated(parent: Element) -> Iterator[tuple[str, list[Element]]]:
    """The outermost elements that have a sibling of the same name."""
    children: dict[str, list[Element]] = {}
    for child in parent:
        children.setdefault(child.tag, []).append(child)
    for tag, elements in children.items():
        if len(elements) > 1:
            yield tag, elements
        else:
            yield from _repeated(elements[0])


def _value(element: Element, named_by: str | None = None) -> Any:
    """An element's text, or its attributes and children as a record."""
    text = (element.text or "").strip()
    fields: dict[str, list[Any]] = {k: [v] for k, v in element.attrib.items() if k != named_by}
    for child in element:
        # Databases write <field name="age">31</field>.
        generic = "name" in child.attrib and child.tag.lower() in ("field", "column", "col", "cell")
        key = child.attrib["name"] if generic else child.tag
        fields.setdefault(key, []).append(_value(child, "name" if generic else None))
    if not fields:
        return text or None
    if text:
        fields.setdefault("value", []).append(text)
    return {key: values[0] if len(values) == 1 else values for key, values in fields.items()}
