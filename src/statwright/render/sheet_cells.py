"""Writing a spreadsheet's cells by their type, so that text is never taken for a formula."""

from math import isfinite
from typing import Any

MOST_ROWS, MOST_COLUMNS, LONGEST_TEXT = 1_048_575, 16_384, 32_767


class _Exact(float):
    """XlsxWriter formats a number with 16 digits, and some need 17."""

    def __format__(self, specification: str) -> str:
        return float.__repr__(self).removesuffix(".0").upper()


def write_number(sheet: Any, row: int, column: int, value: float, look: Any = None) -> None:
    if isfinite(value):
        sheet.write_number(row, column, _Exact(value), look)
    elif value == value:
        sheet.write_string(row, column, str(value), look)


def write_text(sheet: Any, row: int, column: int, text: str, look: Any = None) -> None:
    # XlsxWriter copies text of this form into the file as markup, unless it comes in pieces.
    if text.startswith("<r>") and text.endswith("</r>"):
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *filter(None, [look]))
    else:
        sheet.write_string(row, column, text, look)
