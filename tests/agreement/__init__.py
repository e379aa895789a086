"""Agreement with R.

tests/fixtures/NAME.R writes NAME.json. The module ``cases_NAME`` here has a TITLE, and in CHECKS
the Statwright call for each of those answers. docs/verification.md is made from the same checks.
"""

import json
import math
import pkgutil
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from helpers import FIXTURES


@dataclass(frozen=True)
class Check:
    """``tolerance`` is relative. One looser than the default has its reason in a comment."""

    name: str
    run: Callable
    tolerance: float = 1e-9


def families():
    """Each module of checks, with R's answers to them."""
    for found in pkgutil.iter_modules(__path__):
        if found.name.startswith("cases_"):
            stored = FIXTURES / f"{found.name.removeprefix('cases_')}.json"
            yield import_module(f"{__name__}.{found.name}"), json.loads(stored.read_text("utf-8"))


def look_up(result, path):
    """``values.NAME``, ``TABLE[#POSITION].FIELD`` or ``TABLE[key=value|…].FIELD``.

    With no selector, ``TABLE.FIELD`` is that field of every row.
    """
    table, selector, field = re.fullmatch(r"(\w+)(?:\[(.*)\])?\.(\w+)", path).groups()
    if table == "values":
        return result.values[field]
    rows = result.tables[table]
    if selector is None:
        return [row[field] for row in rows]
    if selector.startswith("#"):
        return rows[int(selector[1:])][field]
    wanted = [condition.split("=", 1) for condition in selector.split("|")]
    (row,) = [row for row in rows if all(str(row[key]) == value for key, value in wanted)]
    return row[field]


def difference(got, wanted):
    """The largest relative difference; absolute where R has 0, and infinite for unlike things."""
    if isinstance(wanted, list):
        same_length = isinstance(got, list | tuple) and len(got) == len(wanted)
        return max(map(difference, got, wanted), default=0.0) if same_length else math.inf
    if isinstance(got, int | float) and isinstance(wanted, int | float):
        return abs(got - wanted) / (abs(wanted) or 1)
    return 0.0 if got == wanted else math.inf


def differences(check, answers):
    result = check.run()
    expected = answers[check.name]["expected"]
    return {path: difference(look_up(result, path), wanted) for path, wanted in expected.items()}
