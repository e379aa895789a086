"""Tables of counts in parts. What is expected is what the same table gives in memory."""

from itertools import product

import polars as pl
import pytest
from helpers import in_batches

import statwright as sw
from statwright.core.errors import StatwrightError
from statwright.readers.counts import with_counts, with_evident_counts

CELLS = list(product(["brown", "blue", "green", "grey"], ["f", "m"], [10, 20, 30]))
GRID = pl.DataFrame(CELLS, ["eye", "sex", "dose"], orient="row")
COUNTS = [(7 * at) % 11 for at in range(len(GRID))]
TABLES = {
    "evident": GRID.with_columns(n=pl.Series(COUNTS)),
    "numbered": GRID.with_columns(Freq=pl.Series(COUNTS)).with_row_index("x", 1),
    "repeated": pl.concat([GRID, GRID]).with_columns(freq=pl.Series(COUNTS * 2)),
    "row numbers": GRID.with_row_index("n"),
    "a gap": GRID.with_columns(n=pl.Series([*COUNTS[:-2], None, None])),
    "a fraction": GRID.with_columns(n=pl.Series([*map(float, COUNTS[:-1]), 0.5])),
    "a total": pl.DataFrame({"k": [*"abcdefgh", "Total"], "freq": [*range(8), 28]}),
    "a level without cases": GRID.with_columns(n=(pl.col("eye") != "grey") * 3),
    "names": pl.DataFrame({"word": [f"w{at}" for at in range(200)], "n": [5, 0, 9, 2] * 50}),
    "measured": pl.DataFrame({"y": [at**0.5 for at in range(200)], "n": [5, 0, 9, 2] * 50}),
    "days": pl.DataFrame({"day": range(30), "k": ["a", "b"] * 15, "freq": [2, 3] * 15}).cast(
        {"day": pl.Date}
    ),
}


def outcome(apply, table):
    try:
        table = apply(table)
    except StatwrightError as error:
        return str(error)
    rows = table.collect([]).row_numbers.tolist()
    return table.columns, table.findings, table.counts_in, table.n, rows, table.to_polars().rows()


@pytest.mark.parametrize("name", TABLES)
def test_counts_are_guessed_and_applied_alike(name):
    data = TABLES[name]
    counts = next(column for column in data.columns if column.lower() in ("n", "freq"))
    for apply in (lambda t: with_evident_counts(t, ()), lambda t: with_counts(t, counts)):
        assert outcome(apply, in_batches(data, 1 + len(data) // 4)) == outcome(apply, sw.read(data))


def test_no_column_is_gathered():
    cells = pl.DataFrame(list(product(range(40), range(50))), ["age", "dose"], orient="row")
    table = with_evident_counts(in_batches(cells.with_columns(freq=3), 300, room=8000), ())
    assert (table.counts_in, table.n) == ("freq", 6000)


def test_the_guess_makes_no_pass_unless_a_name_suggests_counts():
    table = in_batches(GRID)
    table.engine.backend.run = table.engine.backend.store = None
    assert with_evident_counts(table, ()) is table
