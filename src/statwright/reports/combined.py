"""Results and a user's own text as one page."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from statwright.core.blocks import Block, Grid, Section, Text, unplaced
from statwright.core.result import Result
from statwright.reports.records import ReportResult

_HEADING = re.compile(r"^ *#{1,6} +(\S.*)$", re.MULTILINE)


def combined(parts: Sequence[Result | str], title: str, summary: str) -> ReportResult:
    results = [part for part in parts if isinstance(part, Result)]
    fields = ("method", "title", "conclusion", "values")
    return ReportResult(
        method="combined",
        title=title,
        conclusion=summary or (results[0].conclusion if results else ""),
        tables={"parts": [{name: getattr(r, name) for name in fields} for r in results]},
        findings=[finding for result in results for finding in result.findings],
        body=_outline(parts),
        inputs=[path for result in results for path in result.inputs],
    )


def _outline(parts: Sequence[Result | str]) -> list[Block]:
    sections: list[tuple[str, list[Block]]] = [("", [])]
    for number, part in enumerate(parts, 1):
        if isinstance(part, Result):
            sections[-1][1].append(section_of(part, f"part-{number}"))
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


def section_of(result: Result, anchor: str) -> Section:
    in_r = Text("In R:", "muted"), Text(result.r_call, "formula")
    blocks = (
        Text(result.conclusion),
        *_prefixed(result.blocks, anchor),
        *(Text(note, "footnote") for note in result.notes),
        *unplaced(result.findings, result.blocks),
        *([Section("", in_r, "aside")] if result.r_call else []),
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
