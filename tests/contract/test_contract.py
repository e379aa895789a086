import pickle
import pkgutil
import re
from contextlib import suppress
from importlib import import_module

import numpy as np
import polars as pl
import pytest
from helpers import assert_same, assert_same_numbers, in_batches

import contract
import statwright as sw
from contract import example

CASES = [
    case
    for module in pkgutil.iter_modules(contract.__path__)
    if module.name.startswith("cases_")
    for case in import_module(f"contract.{module.name}").CASES
]
NUMBERS = pl.col("x", "y", "z")


def over(cases):
    return pytest.mark.parametrize("case", cases, ids=[case.name for case in cases])


def chosen(result, names, sign=1):
    return {name: sign * result.values[name] for name in names}


def outcome(case, data, **options):
    """The result, or None if the method refuses the data."""
    with suppress(sw.StatwrightError):
        return case.run(data, **options)


@over(CASES)
def test_row_order_does_not_matter(case):
    shuffled = example().sample(fraction=1, shuffle=True, seed=2)
    assert_same_numbers(case.run(shuffled), case.run(example()))


@over(CASES)
def test_batches_do_not_matter(case):
    assert_same_numbers(case.run(in_batches(example())), case.run(example()))


@over(CASES)
def test_counts_equal_the_expanded_rows(case):
    """A design that cannot have repeated rows, such as pairs by subject, refuses both forms."""
    counts = np.random.default_rng(3).integers(0, 4, len(example()))
    expanded = outcome(case, example()[np.repeat(np.arange(len(counts)), counts)])
    counted = outcome(case, example().with_columns(times=counts), counts_in="times")
    assert (counted is None) == (expanded is None)
    if expanded is not None:
        assert_same_numbers(counted, expanded)


@over([case for case in CASES if case.unitless])
@pytest.mark.parametrize("factor", [1e-9, 1e12])
def test_units_do_not_matter(case, factor):
    rescaled = case.run(example().with_columns(NUMBERS * factor))
    assert_same(chosen(rescaled, case.unitless), chosen(case.run(example()), case.unitless), 1e-7)


@over([case for case in CASES if case.symmetric or case.signed])
def test_swapping_the_groups_only_turns_the_sign(case):
    original = case.run(example())
    swapped = case.run(example().with_columns(pl.col("g").replace({"a": "z"})))
    assert_same(chosen(swapped, case.symmetric), chosen(original, case.symmetric))
    assert_same(chosen(swapped, case.signed, -1), chosen(original, case.signed))


@over(CASES)
@pytest.mark.parametrize(
    "data",
    [
        example().head(0),
        example().head(1),
        example().head(2),
        example().with_columns(NUMBERS * 0 + 0.1, u=pl.lit("no"), v=pl.lit("no"), h=pl.lit("p")),
        example().with_columns(pl.lit(None, pl.Float64).alias(name) for name in "xyzghuv"),
    ],
    ids=["empty", "one row", "two rows", "constant", "all missing"],
)
def test_degenerate_data_is_refused_or_claims_nothing(case, data):
    if (result := outcome(case, data)) is not None:
        p_value = result.values.get("p_value")
        assert p_value is None or p_value > 0.05
        assert not re.search(r"\b(nan|inf|None(?! of))\b", str(result))


@over(CASES)
def test_result_has_the_one_shape(case, tmp_path):
    result = case.run(example())
    assert result.conclusion.endswith(".")
    for rows in result.tables.values():
        assert len({tuple(row) for row in rows}) <= 1
    assert sw.load(result.save(tmp_path / "result.json")) == result
    assert pickle.loads(pickle.dumps(result)).to_json() == result.to_json()
    assert result.to_markdown().strip()
    assert result._repr_html_().count("<svg") == len(result.charts)
