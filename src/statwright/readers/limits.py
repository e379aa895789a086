"""How large an input may be. docs/reading.md states the same figures."""

from statwright.core.budget import Budget, shown
from statwright.core.errors import StatwrightError
from statwright.core.spelling import read_option

COLUMNS = 100_000
CELL_BYTES = 10_000_000
NESTING = 64
SHEET_CELLS = 200_000_000
# A sheet is laid out with all its blanks, so a large one must have a value in some of its cells.
SPAN_FREELY, SPAN_RATIO = 2_000_000, 1000
_BYTES_A_PLACE = 64
UNPACKED_BYTES = 4_000_000_000
# Real tables shrink up to some tens of times, so a large file that shrank far more is no table.
UNPACKED_RATIO = 200
UNPACKED_FREELY = 250_000_000


def check_columns(count: int, name: str) -> None:
    if count > COLUMNS:
        raise StatwrightError(
            f"Cannot read {name}: it has {count:,} columns or more, and the limit is {COLUMNS:,}. "
            "If its rows and columns are swapped, save it the other way round."
        )


def long_cell(place: str) -> StatwrightError:
    return StatwrightError(
        f"A cell in {place} is over the limit of {CELL_BYTES // 10**6} MB. "
        "Look for a quotation mark that is not closed, or leave that column out."
    )


def too_deep(name: str) -> StatwrightError:
    return StatwrightError(f"Cannot read {name}: it nests deeper than the limit, {NESTING} levels.")


def check_unpacked(size: int, packed: int, name: str, *, held: bool = True) -> None:
    """What is not ``held`` in memory may have any size, if it shrank as a table does."""
    most = max(UNPACKED_FREELY, UNPACKED_RATIO * packed)
    most = min(most, UNPACKED_BYTES) if held else most
    if size > most:
        raise StatwrightError(
            f"Cannot read {name}: it unpacks to more than {most / 1e6:,.0f} MB, the limit for a "
            "file of its size. If it is a real table, unpack it first or save it as Parquet."
        )


def check_download(size: int, name: str) -> None:
    if size > UNPACKED_BYTES:
        raise StatwrightError(
            f"{name} is over the limit of {UNPACKED_BYTES // 10**9} GB for a download. "
            "Save it to disk first."
        )


def check_sheet(rows: int, columns: int, name: str) -> None:
    if rows * columns > SHEET_CELLS:
        raise StatwrightError(
            f"Cannot read {name}: its cells span {rows:,} rows and {columns:,} columns, and the "
            f"limit is {SHEET_CELLS:,} cells. Delete any stray cell far from the table."
        )


def check_span(span: int, n_stored: int, name: str, memory: str | int | None) -> None:
    """For a sheet that stores so many cells, and spans so many with the blanks between them."""
    if span <= SPAN_FREELY:
        return
    if span > min(SHEET_CELLS, SPAN_RATIO * n_stored):
        raise StatwrightError(
            f"Cannot read {name}: its {n_stored:,} cells span {span:,} places, and the limit is "
            f"{min(SHEET_CELLS, max(SPAN_FREELY, SPAN_RATIO * n_stored)):,}. Delete any stray cell "
            "far from the table."
        )
    if (size := span * _BYTES_A_PLACE) > (total := Budget.of(memory).total):
        raise StatwrightError(
            f"Cannot read {name}: the sheet takes about {shown(size)}, and the memory budget is "
            f"{shown(total)}. Save it as CSV, or raise {read_option('memory')}."
        )
