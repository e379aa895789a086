"""Columns named as a pandas user has them to hand give the answer that plain text gives."""

import numpy as np
import pandas as pd
import pytest

import statwright as sw

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(RNG.normal(size=(40, 3))).join(
    pd.DataFrame(RNG.choice(list("ab"), (40, 2)), columns=[3, 4])
)
CALLS = {
    "describe": lambda many: sw.describe(FRAME, many([0, 1]), by=many([3, 4])),
    "crosstab": lambda many: sw.crosstab(FRAME, many([3, 4])),
    "correlate": lambda many: sw.correlate(FRAME, many([0, 1])),
    "plot": lambda many: sw.plot(FRAME, many([0, 1]), by=many([3, 4])),
    "audit": lambda many: sw.audit(FRAME, many([0, 3]), unique=many([3, 4])),
    "outliers": lambda many: sw.outliers(FRAME, many([0, 1]), threshold=1),
    "evaluate": lambda many: sw.evaluate(FRAME, 3, score=many([0])),
    "reduce": lambda many: sw.reduce(FRAME, many([0, 1, 2])),
    "cluster": lambda many: sw.cluster(FRAME, many([0, 1]), k=2),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize("many", [list, tuple, pd.Index, np.array])
def test_any_list_of_whole_numbers_names_columns(call, many):
    assert call(many) == call(lambda names: list(map(str, names)))


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize("wrong", [[None], slice(1), {"0": 1}, FRAME, FRAME[3]])
def test_anything_else_is_our_own_error(call, wrong):
    with pytest.raises(sw.StatwrightError, match=r"takes a column's name|No column|named twice"):
        call(lambda _: wrong)


def test_checks_take_what_pandas_gives():
    ends, seen = FRAME[0].agg(["min", "median"]), FRAME[3].unique()
    found = sw.audit(FRAME, range={0: ends, 1: (np.nan, 99)}, allowed={3: seen, 4: "a"})
    failed = [check["n_failed"] for check in found.tables["checks"]]
    assert failed == [20, 0, 0, (FRAME[4] != "a").sum()]
    with pytest.raises(sw.StatwrightError, match="`allowed` needs at least one value for 3"):
        sw.audit(FRAME, allowed={3: []})
