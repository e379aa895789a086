"""A long Parquet file's numbers stay in it during a regression, which must change no answer."""

import io
import json
import struct

import numpy as np
import polars as pl
import pyarrow.parquet as pq
import pytest
from helpers import assert_same
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import statwright as sw
from statwright.models.fitting import foresight
from statwright.readers.files import in_place
from statwright.readers.formats import parquet_in_place
from statwright.readers.formats.parquet_footer import row_groups

N, GROUP = 600, 100


@pytest.fixture(autouse=True)
def decoded(monkeypatch):
    """Short files count as long ones. It lists the rows and the places of all that is decoded."""
    monkeypatch.setattr(parquet_in_place, "FEWEST_CELLS", 1)
    monkeypatch.setattr(parquet_in_place, "CELLS_A_FOOTER_BYTE", 0)
    monkeypatch.setattr(parquet_in_place, "RUN_ROWS", GROUP)
    monkeypatch.setattr(foresight, "FEWEST_CELLS", 1)
    monkeypatch.setattr(foresight, "_FIRST_ROWS", 30)
    monkeypatch.setattr("statwright.models.fitting.rows.MOST_HELD_CELLS", 0)
    monkeypatch.setattr("statwright.models.fitting.linear._ALWAYS_REFINED_CELLS", 0)
    calls, decode = [], parquet_in_place._Decoder.decode

    def listed(self, rows, places):
        calls.append((rows, places))
        return decode(self, rows, places)

    monkeypatch.setattr(parquet_in_place._Decoder, "decode", listed)
    return calls


def sample(seed=0):
    rng = np.random.default_rng(seed)
    a, b, c = rng.normal(size=(3, N))
    columns = {"a": a, "b": 50 + b, "c": np.exp(c), "k": rng.integers(0, 90, N, dtype=np.int16)}
    g = rng.choice(["north", "south", "west"], N)
    return pl.DataFrame({**columns, "g": g, "y": 1e3 + a - b + rng.normal(size=N) * np.exp(a / 3)})


def saved(frame, folder, **options):
    frame.write_parquet(path := folder / "t.parquet", row_group_size=GROUP, **options)
    return path


def answer(data, formula, **options):
    try:
        return json.loads(sw.regress(data, formula, **options).to_json())
    except sw.StatwrightError as error:
        return str(error)


def put(name, value, rows):
    chosen = pl.int_range(N).is_in(list(rows))
    return pl.when(chosen).then(pl.lit(value)).otherwise(name).alias(name)


CHANGES = {
    "placeholder": put("c", -999.0, [250, 598]),
    "whole placeholder": put("k", 9999, [310, 311]),
    "late gaps": put("a", None, [420, 599]),
    "a group of gaps": put("b", None, range(100, 200)),
    "early gaps": put("c", None, range(40)),
    "not numbers": put("b", float("nan"), [200, 333]),
    "infinity": put("a", float("inf"), [505]),
    "far row": put("y", 2e3, [444]),
    "shift that later rows undo": put("b", -7.0, [580]),
    "far from 0": pl.col("b") + 1e7,
    "constant at first": put("y", 1e3, range(50)),
    "level only in incomplete rows": pl.when(pl.col("g") != "west").then("a").alias("a"),
    "events": (pl.col("y") > 1e3).cast(pl.Int64),
    "clusters": (pl.int_range(N) // 12).alias("patient_id"),
    "a series": pl.int_range(1400, 1400 + N).alias("year"),
    "aliased": (2 * pl.col("a")).alias("^twice$"),
}
MODELS = [
    ("y ~ .", {}),
    ("y ~ a + b - 1", {}),
    ("y ~ a * g + log(c)", {}),
    ("y ~ a + g", {"reference": {"g": "south"}}),
    ("y ~ a + b", {"weights": "k"}),
    ("y ~ b + log(a)", {}),
    ("y ~ a + b", {"where": "k > 9"}),
    ("y ~ a + b", {"cluster": "k"}),
]


@settings(max_examples=15, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(
    seed=st.integers(0, 99),
    changes=st.lists(st.sampled_from(list(CHANGES)), max_size=3, unique=True),
    model=st.sampled_from(MODELS),
    by_pyarrow=st.booleans(),
)
def test_answers_are_those_of_the_table_in_memory(tmp_path, seed, changes, model, by_pyarrow):
    frame = sample(seed)
    for change in changes:
        frame = frame.with_columns(CHANGES[change])
    path = saved(frame, tmp_path, use_pyarrow=by_pyarrow)
    formula, options = model[0], {**model[1], "challenge": seed % 4 == 0}
    assert_same(answer(path, formula, **options), answer(sw.read(path), formula, **options), 1e-7)


@pytest.mark.parametrize("change", CHANGES)
def test_each_oddity_alone(tmp_path, change):
    path = saved(sample().with_columns(CHANGES[change]), tmp_path)
    got, wanted = (answer(data, "y ~ .", challenge=False) for data in (path, sw.read(path)))
    assert_same(got, wanted, 1e-7)


@pytest.mark.parametrize("names", [["y", "a", "b"], ["y", "a", "g", "c"]])
def test_least_squares_takes_two_passes_and_holds_no_column(tmp_path, command, decoded, names):
    path = saved(sample().select(names).with_columns(CHANGES["late gaps"]), tmp_path)
    for run in (
        lambda: sw.regress(path, "y ~ .", challenge=False),
        lambda: command(f"regress {path} 'y ~ .' --no-challenge"),
    ):
        decoded.clear()
        run()
        assert sorted(len(rows) for rows, _ in decoded) == [30] + [GROUP] * (2 * N // GROUP)


def test_the_challenges_read_only_the_claim_again(tmp_path, monkeypatch, decoded):
    monkeypatch.setattr("statwright.methods.challenge.claim._MOST_CELLS", 1)
    monkeypatch.setattr("statwright.methods.challenge.claim._FEWEST_CASES", 200)
    sw.regress(saved(sample().select("y", "a", "b", "c"), tmp_path), "y ~ .")
    assert [len(places) for _, places in decoded] == [4] * 13 + [2] * 6


def test_many_passes_decode_once(tmp_path, decoded):
    sw.regress(saved(sample().with_columns(CHANGES["events"]), tmp_path), "y ~ .")
    assert [len(rows) for rows, _ in decoded] == [30, N]


def test_a_column_that_is_read_again_and_again_is_kept(tmp_path, decoded):
    sw.regress(saved(sample(), tmp_path), *["y ~ a"] * 4, "y ~ b", "y ~ c", challenge=False)
    passes = [rows for rows, places in decoded if 5 in places and rows.stop == N]
    assert list(map(len, passes)) == [GROUP] * 5 + [N]


@pytest.mark.parametrize("change", ["written", "replaced", "removed"])
def test_a_file_that_changes_between_passes_is_refused(tmp_path, monkeypatch, change):
    path, make = saved(sample(), tmp_path), foresight._make
    (other := tmp_path / "other").write_bytes(saved(sample(1), tmp_path).read_bytes())
    saved(sample(), tmp_path)
    changes = {
        "written": lambda: path.write_bytes(other.read_bytes()),
        "replaced": lambda: other.replace(path),
        "removed": path.unlink,
    }
    monkeypatch.setattr(foresight, "_make", lambda *given: (make(*given), changes[change]())[0])
    with pytest.raises(sw.StatwrightError, match="changed or removed while it was being read"):
        sw.regress(path, "y ~ .")


def test_a_table_and_a_result_outlive_their_file(tmp_path):
    path = saved(sample(), tmp_path)
    table, result = sw.read(path), sw.regress(path, "y ~ a + b")
    path.unlink()
    assert_same(sw.regress(table, "y ~ a + b").values, result.values)
    assert result.save(tmp_path / "fit.html").stat().st_size


@pytest.mark.parametrize("stated", [0.01, -1000])
def test_statistics_that_hide_a_placeholder_change_nothing(tmp_path, command, decoded, stated):
    content = saved(sample().with_columns(CHANGES["placeholder"]), tmp_path).read_bytes()
    start = len(content) - 8 - int.from_bytes(content[-8:-4], "little")
    footer = content[start:].replace(struct.pack("<d", -999), struct.pack("<d", stated))
    (path := tmp_path / "false.parquet").write_bytes(content[:start] + footer)
    (copy := tmp_path / "copy.parquet").write_bytes(path.read_bytes())
    wanted = sw.regress(sw.read(path), "y ~ .")
    assert wanted.n == N - 2
    assert_same(sw.regress(path, "y ~ .").values, wanted.values)
    assert json.loads(command(f"regress {copy} 'y ~ .' --json").out)["values"]["n"] == N - 2
    assert decoded


def test_a_file_without_statistics_is_read_whole(tmp_path, decoded):
    assert sw.regress(saved(sample(), tmp_path, statistics=False), "y ~ a").n == N
    assert not decoded


def test_reading_options_reach_unread_columns(tmp_path):
    path = saved(sample().with_columns(CHANGES["placeholder"]), tmp_path)
    options = {"na": ["k=7"], "types": {"a": "text"}, "as_written_in": ["c"]}
    got, wanted = sw.read(in_place(path), **options), sw.read(path, **options)
    assert (got.columns, got.findings) == (wanted.columns, wanted.findings)
    assert got.cases([599, 3, 3, 250], got.names()).equals(wanted.to_polars()[[599, 3, 3, 250]])
    assert got.to_polars().equals(wanted.to_polars())


@pytest.mark.parametrize("by_pyarrow", [False, True])
def test_the_footer_says_what_pyarrow_finds_in_it(tmp_path, by_pyarrow):
    wide = sample().with_columns(**{f"x{i}": pl.col("k") - 10 * i for i in range(12)})
    content = saved(wide, tmp_path, use_pyarrow=by_pyarrow).read_bytes()
    footer = content[-8 - int.from_bytes(content[-8:-4], "little") :]
    metadata = pq.read_metadata(io.BytesIO(content))
    for at, group in enumerate(groups := row_groups(footer)):
        stated = map(metadata.row_group(at).column, range(wide.width))
        ends = {c.path_in_schema: (c.statistics.min, c.statistics.max) for c in stated}
        assert (group.n_rows, group.ends) == (GROUP, {n: ends[n] for n in ends if n != "g"})
    assert len(groups) == N // GROUP
    assert row_groups(footer[:200]) == []
