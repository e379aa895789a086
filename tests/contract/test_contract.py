import inspect
import pickle
import re
import tomllib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import get_type_hints

import numpy as np
import polars as pl
import pytest
from helpers import assert_same, assert_same_numbers, in_batches

import statwright as sw
from contract import DEGENERATE, NUMBERS, cases, example
from contract.typed import TYPED
from statwright.core import cells
from statwright.core.blocks import Facts, Grid, walk
from statwright.verbs.registry import VERBS

CASES = cases()
EXPECTED = tomllib.loads(Path(__file__).with_name("degenerate.toml").read_text("utf-8"))
COUNTS = np.random.default_rng(3).integers(0, 4, len(example()))
# Reading takes longer than most methods do, so the cases share these tables.
EXAMPLE = sw.read(example())
SHUFFLED = sw.read(example().sample(fraction=1, shuffle=True, seed=2))
EXPANDED = sw.read(example()[np.repeat(np.arange(len(COUNTS)), COUNTS)])
RESCALED = {factor: sw.read(example().with_columns(NUMBERS * factor)) for factor in (1e-9, 1e12)}
SWAPPED = sw.read(example().with_columns(pl.col("g").replace({"a": "z"})))


@cache
def usual(case):
    return case.run(EXAMPLE)


def over(cases):
    return pytest.mark.parametrize("case", cases, ids=[case.name for case in cases])


def chosen(result, names, sign=1):
    return {name: sign * result.values[name] for name in names}


def outcome(case, data, **options):
    """The result, or None if the method refuses the data."""
    with suppress(sw.StatwrightError):
        return case.run(data, **options)


def test_every_verb_has_a_case():
    assert {case.verb for case in [*CASES, *TYPED]} == VERBS.keys()


def test_every_case_has_its_degenerate_outcomes():
    assert sorted(case.name for case in CASES) == sorted(EXPECTED)


@over(CASES)
def test_row_order_does_not_matter(case):
    assert_same_numbers(case.run(SHUFFLED), usual(case))


@over(CASES)
def test_batches_do_not_matter(case):
    assert_same_numbers(case.run(in_batches(EXAMPLE)), usual(case))


@over(CASES)
def test_counts_equal_the_expanded_rows(case):
    """A design that cannot have repeated rows, such as pairs by subject, refuses both forms."""
    expanded = outcome(case, EXPANDED)
    counted = outcome(case, example().with_columns(times=COUNTS), counts_in="times")
    assert (counted is None) == (expanded is None)
    if expanded is not None:
        assert_same_numbers(counted, expanded)


@over([case for case in CASES if case.unitless])
@pytest.mark.parametrize("factor", RESCALED)
def test_units_do_not_matter(case, factor):
    rescaled = case.run(RESCALED[factor])
    assert_same(chosen(rescaled, case.unitless), chosen(usual(case), case.unitless), 1e-7)


@over([case for case in CASES if case.symmetric or case.signed])
def test_swapping_the_groups_only_turns_the_sign(case):
    original, swapped = usual(case), case.run(SWAPPED)
    assert_same(chosen(swapped, case.symmetric), chosen(original, case.symmetric))
    assert_same(chosen(swapped, case.signed, -1), chosen(original, case.signed))


def assert_outcome(run, expected):
    """``expected`` is "refuses: " or "answers: ", and words from the message or conclusion."""
    verdict, _, said = expected.partition(": ")
    assert said
    if verdict == "refuses":
        with pytest.raises(sw.StatwrightError, match=re.escape(said)):
            run()
        return None
    assert verdict == "answers"
    result = run()
    assert said in result.conclusion
    assert not re.search(r"\b(nan|inf|None(?! of))\b", str(result))
    return result


@over(CASES)
@pytest.mark.parametrize("table", DEGENERATE)
def test_degenerate_data_get_the_expected_outcome_and_no_claim(case, table):
    result = assert_outcome(lambda: case.run(DEGENERATE[table]), EXPECTED[case.name][table])
    p_value = result and result.values.get("p_value")
    assert p_value is None or p_value > 0.05


@over([case for case in TYPED if case.degenerate])
def test_degenerate_figures_get_the_expected_outcome(case):
    assert_outcome(lambda: case.run(**case.degenerate), case.outcome)


@over([*CASES, *TYPED])
def test_result_has_the_one_shape(case, tmp_path):
    cites = "cite" in VERBS[case.verb].options
    asked = {"cite": True} if cites and "cite=" not in case.name else {}
    if case in CASES:
        result = case.run(EXAMPLE, **asked) if asked else usual(case)
    else:
        result = case.run(**asked)
    if cites:
        assert_cited(result)
    assert result.conclusion.endswith(".")
    for rows in result.tables.values():
        assert len({tuple(row) for row in rows}) <= 1
        assert len(rows.to_pandas()) == len(rows.to_polars()) == len(rows)
        assert ("<table>" in rows._repr_html_()) == bool(rows)
    assert sw.load(result.save(tmp_path / "result.json")) == result
    assert pickle.loads(pickle.dumps(result)).to_json() == result.to_json()
    assert result.to_markdown().strip()
    assert r"\toprule" in result.to_latex()
    assert result._repr_html_().count("<svg") == len(result.charts)
    assert type(result) is get_type_hints(VERBS[case.verb].function)["return"]
    assert not result.values.keys() - declared(type(result))
    assert not re.search(r"(?<![\w-])--[a-z]", " ".join(sentences(result)))
    assert not numbers_as_text(result)


def assert_cited(result):
    """It has a methods sentence, and a reference for each work that this names and the software."""
    assert result.methods.startswith("We ")
    assert result.results.endswith(".")
    assert not re.search(r"\b(nan|inf|None(?! of))\b|[{}]", f"{result.methods} {result.results}")
    works = {work.strip() for work in re.findall(r"[^(;]+, \d{4}(?=[;)])", result.methods)}
    assert len(result.tables["references"]) == len(works) + 1


def declared(kind):
    return {name for base in kind.__mro__ for name in inspect.get_annotations(base)}


def sentences(result):
    return [result.conclusion, *result.notes, *(finding.message for finding in result.findings)]


def numbers_as_text(result):
    """Displayed cells that read as a measured number. A label may be a whole one."""
    shown = [
        cell
        for block in walk(result.blocks)
        if isinstance(block, Grid | Facts)
        for row in (block.rows if isinstance(block, Grid) else block.items)
        for cell in row[1:]
    ]
    assert all(isinstance(cell, cells.Cell) for cell in shown)
    return [c for c in shown if isinstance(c, str) and re.fullmatch(r"[-<> \d,]*(\.\d+%?|\d%)", c)]
