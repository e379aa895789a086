"""A result's tables as LaTeX, to be read into a paper with ``\\input``."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from statwright.core.blocks import Text, walk
from statwright.render.paper.outline import PaperTable, tables_of
from statwright.render.paper.symbols import Span, prose_spans
from statwright.render.paper.typeset import (
    GAP,
    SetColumn,
    ems,
    parts_within,
    spans_of,
    typeset,
    widths_within,
)
from statwright.render.safe import visible

if TYPE_CHECKING:
    from statwright.core.result import Result

# A line of 14 cm holds so many of our ems in each size of TeX's own face.
_ROOM = {r"\small": 41.0, r"\footnotesize": 45.0, r"\scriptsize": 50.0}
_MOST_ROWS_IN_FLOAT = 35
_GREEK = """alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi . pi rho
    varsigma sigma tau upsilon varphi chi psi omega"""
_IN_MATH = (
    {chr(ord("α") + at): f"\\{name}" for at, name in enumerate(_GREEK.split()) if name != "."}
    | {"Δ": r"\Delta", "Σ": r"\Sigma", "−": "-", "<": "<", ">": ">", "|": "|", "∞": r"\infty"}
    | {"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "√": r"\surd", "→": r"\to"}
    | {"×": r"\times", "±": r"\pm", "·": r"\cdot", "²": "^2", "³": "^3"}
    | {chr(ord("₀") + digit): f"_{digit}" for digit in range(10)}
)
_ESCAPES = str.maketrans(
    {sign: f"${command}$" for sign, command in _IN_MATH.items()}
    | {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*`"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {'"': r'\texttt{"}', "…": r"\ldots{}"}
)


def latex(result: "Result") -> str:
    """The sentences go into comments, so that only the tables are printed."""
    tables = tables_of(result)
    is_long = any(len(table.grid.rows) > _MOST_ROWS_IN_FLOAT for table in tables)
    paragraphs = (block for block in walk(result.blocks) if isinstance(block, Text))
    said = [
        result.conclusion,
        *(f"{finding.severity.capitalize()}: {finding.message}" for finding in result.findings),
        *(text.text for text in paragraphs if text.style in ("plain", "reference")),
    ]
    comments = (line for text in dict.fromkeys(said) for line in textwrap.wrap(_text(text), 96))
    needs = f"% Needs \\usepackage{{booktabs{',longtable' * is_long}}}"
    opening = "\n".join([needs, *(f"% {line}" for line in comments)])
    return "\n\n".join([opening, *("\n".join(_table(table)) for table in tables)]) + "\n"


def _text(text: str) -> str:
    """Escaped, and with no two hyphens that TeX would make a dash of."""
    return re.sub(r"-(?=-)", "-{}", visible(text).translate(_ESCAPES))


def _spans(spans: Iterable[Span]) -> str:
    return "".join(
        rf"\textit{{{_text(text)}}}" if italic else _text(text) for text, italic in spans
    )


def _table(table: PaperTable) -> Iterator[str]:
    columns = typeset(table.grid)
    needed = sum(column.comfortable for column in columns)
    size = next((size for size, room in _ROOM.items() if needed <= room), r"\scriptsize")
    parts = list(parts_within(columns, _ROOM[size]))
    for part in parts:
        widths, first = widths_within(part, _ROOM[size]), part is parts[0]
        shape = "@{}" + "".join(map(_alignment, part)) + "@{}"
        head = [r"\toprule", *(_head(part, widths) if table.grid.headers else ())]
        rows = (
            _row(part, widths, at, at in table.grid.totals) for at in range(len(table.grid.rows))
        )
        caption = rf"\caption{{{_text(table.title)}{'' if first else ' (continued)'}}}"
        note = rf"{{\footnotesize\noindent\textit{{Note.}} {_spans(prose_spans(table.note))}\par}}"
        notes = [note] if table.note and part is parts[-1] else []
        yield from [] if first else [r"\addtocounter{table}{-1}"]
        spacing = rf"{size}\setlength{{\tabcolsep}}{{{GAP / 2}em}}"
        if len(table.grid.rows) > _MOST_ROWS_IN_FLOAT:
            # It cannot float, so the tables that wait for a place are let out first.
            yield from [
                rf"\clearpage{{{spacing}",
                rf"\begin{{longtable}}{{{shape}}}",
                rf"{caption} \\",
            ]
            yield from [*head, r"\endfirsthead", *head, r"\endhead", *rows, r"\bottomrule"]
            yield from [r"\end{longtable}}", *notes]
        else:
            yield from [r"\begin{table}[htbp]", caption, rf"\smallskip{spacing}"]
            yield from [rf"\centerline{{\begin{{tabular}}{{{shape}}}", *head, *rows]
            yield from [r"\bottomrule", r"\end{tabular}}\smallskip", *notes, r"\end{table}"]


def _alignment(column: SetColumn) -> str:
    """Figures that end unalike line up only as two columns that touch."""
    return "r@{}l" if column.ends_unalike else "r" if column.tails else "l"


def _head(columns: Sequence[SetColumn], widths: Sequence[float]) -> Iterator[str]:
    edges = [0, *accumulate(1 + column.ends_unalike for column in columns)]
    if spans := spans_of(columns):
        ends = accumulate(count for _, count in spans)
        places = [(t, edges[end - n], edges[end]) for (t, n), end in zip(spans, ends, strict=True)]
        cells = (rf"\multicolumn{{{b - a}}}{{c}}{{{_spans(prose_spans(t))}}}" for t, a, b in places)
        yield " & ".join(cells) + r" \\"
        yield " ".join(rf"\cmidrule(lr){{{a + 1}-{b}}}" for text, a, b in places if text)
    yield " & ".join(map(_header, columns, widths)) + r" \\"
    yield r"\midrule"


def _header(column: SetColumn, width: float) -> str:
    text = _spans(column.header)
    if not column.tails:
        return text
    if width < column.widest:
        text = rf"\parbox[b]{{{width - GAP / 2:.1f}em}}{{\centering {text}}}"
    return rf"\multicolumn{{{1 + column.ends_unalike}}}{{c}}{{{text}}}"


def _row(columns: Sequence[SetColumn], widths: Sequence[float], at: int, is_total: bool) -> str:
    cells = []
    for column, width in zip(columns, widths, strict=True):
        head, tail = _spans(column.spans(at)), _text(column.tails[at]) if column.tails else ""
        # TeX drops the space at the start of a cell.
        parts = [head, re.sub("^ ", "~", tail)] if column.ends_unalike else [head + tail]
        parts = [rf"\textbf{{{part}}}" if is_total and part else part for part in parts]
        text = r"\quad " * bool(column.indents[at]) + "&".join(parts)
        if not column.tails and width < column.widest and ems(column.heads[at]) > width - GAP:
            text = rf"\parbox[t]{{{width - GAP:.1f}em}}{{\raggedright {text}\strut}}"
        cells.append(text)
    return " & ".join(cells) + r" \\"
