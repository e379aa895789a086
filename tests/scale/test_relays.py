"""A sort of many parts into many blocks, whose pieces are relayed."""

import numpy as np
import polars as pl
import pytest
from helpers import assert_same, in_batches, in_parts, tiny_budget
from scipy.stats import rankdata

import statwright as sw
from scale import PART_ROWS, ROOM, sales
from scale.test_same_answers import answer
from statwright.engine import ranges
from statwright.engine.disk import Disk
from statwright.engine.frames import Frames
from statwright.engine.sorting import arranged

ROWS = 64


class Post(Disk):
    """It counts the pieces that are dealt."""

    pieces = 0

    def run(self, passes):
        outcomes = super().run(passes)
        for dealt in (outcome.dealt for outcome in outcomes):
            self.pieces += sum(self.stream(dealt.map(lambda own: sum(1 for _ in own)), ""))
        return outcomes


@pytest.fixture(autouse=True)
def _narrow(monkeypatch):
    monkeypatch.setattr(ranges, "FAN_OUT", 4)


def ranked(table, values):
    assert table.ranked("x").collect(["x"])["x"].tolist() == rankdata(values).tolist()


def tallied(table, values):
    assert table.tally("x").values.tolist() == sorted(values)


def in_order(table, values):
    frames = Frames.stored(table.pieces().map(sw.Table.to_polars))
    assert pl.concat(arranged(frames, ["x"]).gather())["x"].to_list() == sorted(values)


@pytest.mark.parametrize("sort", [ranked, tallied, in_order])
def test_pieces_grow_about_as_the_rows_do(sort):
    def pieces(n_parts):
        backend, values = Post(tiny_budget(ROWS)), np.random.default_rng(1).random(n_parts * ROWS)
        sort(in_parts({"x": values}, backend, ROWS), values)
        return backend.pieces

    # With a piece from every part to every block, four times the rows would make 16 times as many.
    assert pieces(64) < 8 * pieces(16)


@pytest.mark.parametrize("sort", [ranked, tallied, in_order])
def test_rows_that_are_sorted_already(sort):
    values = np.arange(20.0 * ROWS) / 2
    sort(in_batches({"x": values}, ROWS), values)


@pytest.mark.parametrize("name", ["spearman_pair", "audit_checks", "describe_by"])
def test_relayed_answers_agree_with_memory(name, tmp_path):
    parted = answer(name, in_batches(sales(), PART_ROWS // 2, ROOM), tmp_path / "parted")
    assert_same(parted, answer(name, sw.read(sales()), tmp_path / "whole"))
