"""The ``combine`` function."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Annotated

from statwright.core.arguments import verb
from statwright.core.blocks import Block, Grid, Section, Text, unplaced
from statwright.core.errors import StatwrightError
from statwright.core.options import FreeText
from statwright.core.result import Result

_HEADING = re.compile(r"^ *#{1,6} +(\S.*)$", re.MULTILINE)


@verb
def combine(
    *parts: Annotated[Result | str, FreeText(), "Results and text, in reading order."],
    title: Annotated[str, "The report's heading."] = "Report",
    summary: Annotated[
        str, "The sentences with which it opens. By default, the first result's conclusion."
    ] = "",
) -> Result:
    """Put results and your own text into one report, to save as HTML or Markdown.

    In text, a blank line starts a paragraph and a line that begins with "# " starts a section.
    Nothing else is markup. A result goes into the section above it, or else gets its own.

    Examples
    --------
    >>> import statwright as sw
    >>> mass = sw.compare(sw.penguins(), "body_mass_g", by="sex")
    >>> page = sw.combine("# Mass", "Weighed at the nest.", mass, title="Penguins")
    >>> page.tables["parts"][0]["method"]
    'welch_t'
    """
    for part in parts:
        if not isinstance(part, Result | str):
            raise StatwrightError(
                f"combine takes results and text, not a {type(part).__name__}. For a list of "
                "them, write combine(*parts)."
            )
    if not parts:
        raise StatwrightError("Give combine at least one result or some text.")
    results = [part for part in parts if isinstance(part, Result)]
    fields = ("method", "title", "conclusion", "values")
    return Result(
        method="combined",
        title=title,
        conclusion=summary or (results[0].conclusion if results else ""),
        tables={"parts": [{name: getattr(r, name) for name in fields} for r in results]},
        findings=[finding for result in results for finding in result.findings],
        body=_outline(parts),
        inputs=[path for result in results for path in result.inputs],
    )


def _outline(parts: tuple[Result | str, ...]) -> list[Block]:
    sections: list[tuple[str, list[Block]]] = [("", [])]
    for number, part in enumerate(parts, 1):
        if isinstance(part, Result):
            sections[-1][1].append(_section(part, f"part-{number}"))
            continue
        for at, piece in enumerate(_HEADING.split(part.replace("\r\n", "\n"))):
            if at % 2:
                sections.append((piece.strip(), []))
            else:
                paragraphs = (" ".join(lines.split()) for lines in re.split(r"\n\s*\n", piece))
                sections[-1][1].extend(Text(text) for text in paragraphs if text)
    (_, opening), *headed = sections
    rest = (Section(h, tuple(b), anchor=f"section-{n}") for n, (h, b) in enumerate(headed, 1))
    return [*opening, *rest]


def _section(result: Result, anchor: str) -> Section:
    blocks = (
        Text(result.conclusion),
        *_prefixed(result.blocks, anchor),
        *(Text(note, "muted") for note in result.notes),
        *unplaced(result.findings, result.blocks),
        *([Text("In R:", "muted"), Text(result.r_call, "formula")] if result.r_call else []),
    )
    return Section(result.title or result.method.replace("_", " "), blocks, anchor=anchor)


def _prefixed(blocks: Iterable[Block], prefix: str) -> Iterator[Block]:
    """The blocks with anchors that no other part of the page has."""

    def own(anchor: str) -> str:
        return anchor and f"{prefix}-{anchor}"

    for block in blocks:
        match block:
            case Section():
                inner = tuple(_prefixed(block.blocks, prefix))
                yield replace(block, blocks=inner, anchor=own(block.anchor))
            case Text():
                yield replace(block, link=own(block.link))
            case Grid():
                yield replace(block, links=tuple(map(own, block.links)))
            case _:
                yield block
