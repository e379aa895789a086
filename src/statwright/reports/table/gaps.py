"""The report's section on missing values."""

from collections.abc import Iterator, Sequence

from statwright.analysis.describe.summary import Summary
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid, Section, Text
from statwright.core.frozen import frozen
from statwright.reports.table.cards import anchor_of
from statwright.table.patterns import commonest_gaps
from statwright.table.table import Table

_MOST_LISTED = 10


@frozen
class Gaps:
    """The columns with gaps, worst first, and the commonest sets of columns that rows lack."""

    columns: list[Summary]
    patterns: list[tuple[list[str], int]]
    n_patterns: int
    n_complete: int

    @classmethod
    def of(cls, table: Table, summaries: Sequence[Summary]) -> "Gaps":
        columns = sorted((s for s in summaries if s.n_missing), key=lambda s: -s.n_missing)
        if not columns:
            return cls([], [], 0, table.n)
        names = [summary.name for summary in columns]
        (n_patterns, commonest), (*_, n_lacking) = table.together(
            lambda: commonest_gaps(table, names, _MOST_LISTED + 1), lambda: table.count_gaps(names)
        )
        patterns = [(lacked, count) for lacked, count in commonest if lacked][:_MOST_LISTED]
        n_complete = table.n - n_lacking
        return cls(columns, patterns, n_patterns - bool(n_complete), n_complete)

    @property
    def n_cells(self) -> int:
        return sum(summary.n_missing for summary in self.columns)


def section(table: Table, gaps: Gaps) -> Section:
    blocks = _blocks(table, gaps) if gaps.columns else [Text("No value is missing.", "muted")]
    return Section("Missing values", tuple(blocks), "gallery", "missing", page_only=True)


def _blocks(table: Table, gaps: Gaps) -> Iterator[Block]:
    n = gaps.n_complete
    some = f"{words.counted(n, 'row')} ({words.percent(n / table.n)})"
    have = f"{some} {words.agree(n, 'has', 'have')}" if n else "No row has"
    yield Text(f"{have} every value.", "muted")
    by_column: list[Block] = [_by_column(table, gaps.columns[:_MOST_LISTED])]
    if rest := gaps.columns[_MOST_LISTED:]:
        title = words.counted(len(rest), "more column")
        by_column.append(Section(title, (_by_column(table, rest),), "folded"))
    yield Section("By column", tuple(by_column), "card")
    if len(gaps.columns) > 1:
        rows = [(words.listing(names, most=8), count) for names, count in gaps.patterns]
        together: list[Block] = [
            _shares(("rows that lack exactly", "rows", "share"), rows, table.n)
        ]
        if more := gaps.n_patterns - len(rows):
            together.append(Text(f"… and {words.counted(more, 'more pattern')}.", "muted"))
        yield Section("Missing together", tuple(together), "card")


def _by_column(table: Table, columns: Sequence[Summary]) -> Grid:
    rows = [(summary.name, summary.n_missing) for summary in columns]
    links = tuple(anchor_of(table, summary.name) for summary in columns)
    return _shares(("column", "missing", "share"), rows, table.n, links)


def _shares(
    headers: tuple[str, ...], rows: list[tuple[str, int]], n: int, links: tuple[str, ...] = ()
) -> Grid:
    shown = tuple((label, cells.count(count), cells.share(count / n)) for label, count in rows)
    return Grid(headers, shown, bars=tuple(count / n for _, count in rows), links=links)
