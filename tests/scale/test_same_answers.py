import pkgutil
from importlib import import_module

import numpy as np
import polars as pl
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


@pytest.mark.parametrize("outcome", ["y", "won"])
def test_an_ill_conditioned_fit_agrees_as_far_as_the_manual_says(outcome):
    rng = np.random.default_rng(0)
    x, noise, apart = rng.normal(size=(3, 2000))
    z = x + 1e-5 * apart
    rows = pl.DataFrame({"x": x, "z": z, "y": x + noise, "won": x + 2 * noise > 0})
    whole, parted = (
        sw.regress(table, f"{outcome} ~ x + z", challenge=False).tables["coefficients"]
        for table in (rows, in_batches(rows, 300, ROOM))
    )
    # A few times the typical loss, since another processor rounds in another way.
    bound = 5e-15 * np.linalg.cond(np.column_stack([x, z]))
    for field in ("estimate", "std_error"):
        expected = [row[field] for row in whole]
        assert [row[field] for row in parted] == pytest.approx(expected, rel=bound)
