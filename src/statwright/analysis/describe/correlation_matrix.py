"""A correlation matrix, printed as its lower triangle."""

from statwright.analysis.describe.pairwise import PairTable
from statwright.core import cells, words
from statwright.core.blocks import Grid
from statwright.core.cells import Cell
from statwright.table.table import Table

_MOST_COLUMNS = 25


def lower_triangle(table: Table, found: PairTable, measure: str) -> list[Grid]:
    """Nothing unless each of three or more columns is paired with each other."""
    pairs = {(record["y"], record["x"]): record for record in found.records}
    names = list(dict.fromkeys(record[end] for record in found.records for end in "xy"))
    if not 2 < len(names) <= _MOST_COLUMNS or 2 * len(pairs) != len(names) * (len(names) - 1):
        return []
    clear = {(record["y"], record["x"]) for record in found.clear}
    show = cells.number if found.method == "covariance" else cells.correlation

    def cell(pair: tuple[str, str]) -> Cell:
        if pair not in pairs:
            return ""
        # A space keeps the digits of a figure that has no star under those of one that has.
        return cells.joined("{}*" if pair in clear else "{} ", show(pairs[pair]["estimate"]))

    rows = tuple(
        (f"{number}. {table.heading(name)}", *(cell((name, other)) for other in names[:-1]))
        for number, name in enumerate(names, 1)
    )
    sizes = [record["n"] for record in found.records]
    n = " to ".join(dict.fromkeys(f"{size:,}" for size in (min(sizes), max(sizes))))
    note = f"n = {n}. * Holm-adjusted p < {words.number(1 - found.level, 10)}."
    headers = ("variable", *map(str, range(1, len(names))))
    return [Grid(headers, rows, note=note, caption=f"Each pair's {measure}")]
