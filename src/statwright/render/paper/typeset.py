"""A grid in APA style, measured for a printed page. Widths are in ems of a book face."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby

from rich.cells import cell_len

from statwright.core import apa, words
from statwright.core.blocks import Grid
from statwright.core.cells import INTERVAL, Cell, Joined, Number, sort_key
from statwright.core.frozen import frozen
from statwright.core.precision import evened
from statwright.render.paper.symbols import Span, header_spans, prose_spans
from statwright.render.safe import visible

GAP, INDENT = 1.0, 1.0
_NARROWEST_WRAPPED, _WIDEST_WRAPPED, _LONGEST_WORD = 5.0, 14.0, 18.0
_EMS = {
    **dict.fromkeys(" .,:;ijlt/|'", 0.27),
    **dict.fromkeys("()[]-frIs", 0.35),
    **dict.fromkeys("−<>=+", 0.57),
    **dict.fromkeys("%mw", 0.8),
    **dict.fromkeys("MW…—→", 0.98),
}
_WHOLE_PART = re.compile(r"(?:[<>] ?)?[−+]?(?:\d+(?:,\d{3})*|(?=\.\d))|–")
_AT_MOST_ONE = re.compile(r"(?:^| )(?:R|η|ε)²$")


@frozen
class SetColumn:
    """Each cell is cut where it lines up: before its first decimal point. Text has no ``tails``."""

    header: tuple[Span, ...]
    spanner: str
    heads: tuple[str, ...]
    tails: tuple[str, ...]
    indents: tuple[float, ...]
    names_measures: bool = False

    def spans(self, at: int) -> tuple[Span, ...]:
        """A text cell. Where it names a measure, it may hold that one's symbol."""
        return prose_spans(self.heads[at]) if self.names_measures else ((self.heads[at], False),)

    @cached_property
    def ends_unalike(self) -> bool:
        tails = (tail for head, tail in zip(self.heads, self.tails, strict=False) if head or tail)
        return len({re.sub(r"\d", "0", tail) for tail in tails}) > 1

    @cached_property
    def tails_width(self) -> float:
        return max(map(ems, self.tails))

    @cached_property
    def figures_width(self) -> float:
        return max(map(ems, self.heads)) + self.tails_width

    @cached_property
    def widest(self) -> float:
        """With nothing wrapped but a long header."""
        header = min(ems("".join(text for text, _ in self.header)), _WIDEST_WRAPPED)
        cells = (ems(head) + indent for head, indent in zip(self.heads, self.indents, strict=True))
        return max(self.narrowest, GAP + header, GAP + (0 if self.tails else max(cells)))

    @property
    def comfortable(self) -> float:
        """Text that must be narrower than this is better set in smaller type."""
        return self.narrowest if self.tails else max(self.narrowest, min(self.widest, 11))

    @cached_property
    def narrowest(self) -> float:
        """Headers and text may wrap between words, and figures may not."""
        wrapping = ["".join(text for text, _ in self.header), *(() if self.tails else self.heads)]
        word = max((ems(word) for text in wrapping for word in text.split()), default=0)
        line = min(max(map(ems, self.heads)) + max(self.indents), _NARROWEST_WRAPPED)
        return GAP + max(min(word, _LONGEST_WORD), self.figures_width if self.tails else line)


def ems(text: str) -> float:
    """About the width of the text in Times, and a little over for letters."""
    return sum(
        _EMS.get(letter) or (0.7 if letter.isupper() else 0.5 * cell_len(letter)) for letter in text
    )


def typeset(grid: Grid) -> list[SetColumn]:
    """An interval becomes two columns, its lower and upper limits, under its own name."""
    columns = evened(grid)
    headers = header_spans(grid.headers, columns) if grid.headers else [()] * len(columns)
    spanners = grid.spanners or [""] * len(columns)
    flush = (0.0,) * len(grid.rows)
    found = []
    for cells, header, spanner, side in zip(columns, headers, spanners, grid.sides, strict=True):
        name = "".join(text for text, _ in header)
        if side == "l":
            heads = tuple(visible(str(cell)) for cell in cells)
            found.append(SetColumn(header, visible(spanner), heads, (), flush))
        elif header and not spanner and (limits := limits_of(cells)):
            ends = zip(("LL", "UL"), limits, strict=True)
            found += [_figures(((end, True),), name, own) for end, own in ends]
        else:
            measures = [str(row[0]) if grid.by_row else name for row in grid.rows]
            bounded = {at for at, measure in enumerate(measures) if _AT_MOST_ONE.search(measure)}
            found.append(_figures(header, visible(spanner), cells, bounded))
    indents = tuple(INDENT * (at in grid.indented) for at in range(len(grid.rows)))
    return [replace(found[0], indents=indents, names_measures=grid.by_row), *found[1:]]


def limits_of(cells: Sequence[Cell]) -> list[tuple[Cell, ...]]:
    """The lower ends and the upper, if the column holds only intervals and blanks."""
    pairs = []
    for cell in cells:
        if isinstance(cell, Joined) and cell.pattern == INTERVAL:
            pairs.append(cell.parts)
        elif cell in ("", words.UNDEFINED):
            pairs.append((cell, cell))
        else:
            return []
    return list(zip(*pairs, strict=True))


def _figures(
    header: tuple[Span, ...], spanner: str, cells: Sequence[Cell], at_most_one: Container[int] = ()
) -> SetColumn:
    heads, tails = [], []
    for at, cell in enumerate(cells):
        text = apa.without_zeros(_printed(cell)) if at in at_most_one else _printed(cell)
        is_figure = sort_key(cell) is not None or text == words.UNDEFINED
        whole = _WHOLE_PART.match(text) if is_figure else None
        heads.append(whole[0] if whole else text)
        tails.append(text[whole.end() :] if whole else "")
    # Words among the figures are centred on the points, lest they widen the column on one side.
    longest = max(tails, key=ems)
    for at, (cell, head) in enumerate(zip(cells, heads, strict=True)):
        if isinstance(cell, str) and len(head) > 1:
            cut = max(len(head) - len(longest), len(head) // 2)
            heads[at], tails[at] = head[:cut], head[cut:]
    return SetColumn(header, spanner, tuple(heads), tuple(tails), (0.0,) * len(cells))


def _printed(cell: Cell) -> str:
    """With a true minus sign, and no zero before the point of a p-value or a correlation."""
    if isinstance(cell, Joined):
        return cell.pattern.format(*map(_printed, cell.parts)).rstrip()
    if not isinstance(cell, Number) or sort_key(cell) is None:
        return visible(str(cell))
    if cell.style == "p_value" and cell.value is not None:
        return apa.p_value(cell.value)
    text = apa.without_zeros(str(cell)) if cell.style == "correlation" else str(cell)
    return text.replace("-", "−")


def spans_of(columns: Sequence[SetColumn]) -> list[tuple[str, int]]:
    """Each spanner or gap between them, and how many columns it covers. Empty if there is none."""
    runs = [(text, len(list(run))) for text, run in groupby(c.spanner for c in columns)]
    return runs if any(text for text, _ in runs) else []


def parts_within(columns: Sequence[SetColumn], room: float) -> Iterator[list[SetColumn]]:
    """Columns that do not fit continue in another part, led by the first column again."""
    stub, *rest = columns
    part = [stub]
    if sum(column.narrowest for column in columns) <= room:
        yield list(columns)
        return
    for spanner, run in groupby(rest, lambda column: column.spanner):
        own = list(run)
        fits = sum(column.comfortable for column in (stub, *own)) <= room
        for together in [own] if spanner and fits else [[column] for column in own]:
            if part[1:] and sum(column.comfortable for column in (*part, *together)) > room:
                yield part
                part = [stub]
            part += together
    yield part


def widths_within(columns: Sequence[SetColumn], room: float) -> list[float]:
    """Each column's widest, or if that is too much its narrowest and a share of what is left."""
    least, most = [c.narrowest for c in columns], [c.widest for c in columns]
    if sum(most) <= room:
        return most
    if sum(least) >= room:
        return [width * room / sum(least) for width in least]
    share = (room - sum(least)) / (sum(most) - sum(least))
    return [low + share * (high - low) for low, high in zip(least, most, strict=True)]
