import pkgutil
from importlib import import_module

import pytest
from helpers import assert_same, in_batches

import scale
import statwright as sw
from scale import PART_ROWS, ROOM, sales

CASES = {
    name: run
    for module in pkgutil.iter_modules(scale.__path__)
    if module.name.startswith("cases_")
    for name, run in import_module(f"scale.{module.name}").CASES.items()
}


def answer(name, table, folder):
    folder.mkdir()
    found = CASES[name](table, folder)
    if not isinstance(found, sw.Result):
        return found
    findings = [(f.code, f.severity, f.columns, f.count, f.rows) for f in found.findings]
    return {"method": found.method, "values": found.values, **found.tables, "findings": findings}


@pytest.mark.parametrize("name", CASES)
def test_batches_agree_with_memory(name, tmp_path):
    parted = answer(name, in_batches(sales(), PART_ROWS, ROOM), tmp_path / "parted")
    assert_same(parted, answer(name, sw.read(sales()), tmp_path / "whole"))
