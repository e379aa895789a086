"""The fields of many records at once. xls and xlsb store their numbers alike."""

import struct
from typing import Any

import numpy as np
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from statwright.readers.formats.sheets import CELLS

Places = NDArray[np.int64]
FAULTS = (IndexError, ValueError, struct.error)
_ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!"}


def fields(content: bytes, at: Places, form: str) -> NDArray[Any]:
    """The number at each of these bytes, in a form of NumPy's such as "u2"."""
    windows = sliding_window_view(np.frombuffer(content, np.uint8), int(form[1]))
    found = windows.view(f"<{form}")[at, 0]
    return found if form == "f8" else found.astype(np.int64)


def packed_numbers(content: bytes, at: Places) -> NDArray[np.float64]:
    """Each has two flags, and then a whole number or the upper bits of a float."""
    bits = fields(content, at, "i4")
    numbers = np.where(bits & 2, bits >> 2, ((bits & ~3) << 32).view(np.float64))
    return numbers / np.where(bits & 1, 100, 1)


def truth_or_error(code: int, is_error: bool) -> str:
    return _ERRORS.get(code, "#N/A") if is_error else "true" if code else "false"


def cells_of(rows: Places, columns: Places, styles: Places, values: Any) -> pl.DataFrame:
    """``values`` are an array of numbers, or texts."""
    are_numbers = isinstance(values, np.ndarray)
    lacking = pl.Series().clear(len(rows))
    texts, numbers = (lacking, values) if are_numbers else (values, lacking)
    cells = pl.DataFrame(
        {"row": rows, "column": columns, "text": texts, "number": numbers, "style": styles}, CELLS
    )
    return cells if are_numbers else cells.filter(cells["text"] != "")


def spans(firsts: Places, lasts: Places) -> list[range]:
    return list(map(range, firsts, lasts + 1))
