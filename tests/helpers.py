"""What several test files share."""

from dataclasses import replace
from pathlib import Path

import pytest

import statwright as sw

FIXTURES = Path(__file__).parent / "fixtures"
PENGUINS = Path(sw.__file__).parent / "data" / "penguins.csv"


def row(result, table, **where):
    """The one row of a result's table that has these field values."""
    (found,) = [r for r in result.tables[table] if all(r[k] == v for k, v in where.items())]
    return found


def codes(result):
    return [finding.code for finding in result.findings]


def in_batches(data, rows=7):
    """The table, with its folds fed a few rows at a time."""
    table = sw.read(data)
    return replace(table, engine=replace(table.engine, batch_rows=rows))


def assert_same(got, wanted, tolerance=1e-9, path=""):
    """Compare nested values, numbers within a relative tolerance."""
    if isinstance(wanted, dict):
        assert got.keys() == wanted.keys(), path
        for key in wanted:
            assert_same(got[key], wanted[key], tolerance, f"{path}.{key}")
    elif isinstance(wanted, list | tuple):
        assert len(got) == len(wanted), path
        for position, pair in enumerate(zip(got, wanted, strict=True)):
            assert_same(*pair, tolerance, f"{path}[{position}]")
    elif isinstance(wanted, float):
        assert got == pytest.approx(wanted, rel=tolerance, abs=1e-12), path
    else:
        assert got == wanted, path


def assert_same_numbers(got, wanted, tolerance=1e-9):
    """Two results agree in their method, values and tables."""
    for part in ("method", "values", "tables"):
        assert_same(getattr(got, part), getattr(wanted, part), tolerance, part)
