"""Typing columns in parts. The expected table is the one that the same cells give in memory."""

import random
import threading
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import polars as pl
import pytest
from helpers import Apart, tiny_budget

from statwright.core.errors import StatwrightError
from statwright.engine.parts import Parts
from statwright.readers.columns import table_of
from statwright.readers.options import ReadOptions
from statwright.readers.parted.typed import table_of_parts
from statwright.readers.raw import RawParts, RawTable
from statwright.table.table import Source

WRITERS = {
    "whole": lambda r: str(r.randint(18, 90)),
    "score": lambda r: str(r.randint(1, 4)),
    "decimal": lambda r: f"{r.uniform(0, 80):.2f}",
    "comma": lambda r: f"{r.uniform(0, 80):.1f}".replace(".", ","),
    "point triples": lambda r: f"{r.uniform(1, 9):.3f}",
    "comma triples": lambda r: f"{r.randint(1000, 9999):,}",
    "money": lambda r: f"${r.uniform(5, 4000):,.2f}",
    "percent": lambda r: f"{r.randint(0, 99)}%",
    "weights": lambda r: f"{r.uniform(40, 99):.1f} kg",
    "padded": lambda r: f"{r.uniform(0, 20):04.1f}",
    "long keys": lambda r: str(r.randint(10**17, 10**18)),
    "day numbers": lambda r: str(r.randint(44_000, 46_000)),
    "digit dates": lambda r: f"2024{r.randint(1, 12):02}{r.randint(1, 28):02}",
    "iso": lambda r: f"2024-{r.randint(1, 12):02}-{r.randint(1, 28):02}",
    "moments": lambda r: f"2024-03-{r.randint(1, 28):02} {r.randint(0, 23):02}:15:00",
    "zoned": lambda r: f"{r.randint(1, 28)} March 2024 {r.randint(0, 23)}:15 +01:00",
    "either order": lambda r: f"{r.randint(1, 12):02}/{r.randint(1, 12):02}/2024",
    "summer": lambda r: r.choice(
        ["2024-01-05T00:30-05:00", f"2024-07-{r.randint(10, 28)} 0:30 EDT"]
    ),
    "short years": lambda r: f"{r.randint(13, 28)}/03/{r.randint(30, 50)}",
    "since 1970": lambda r: str(r.randint(19_000, 20_000) * 86_400_000),
    "durations": lambda r: f"{r.randint(0, 30)}:{r.randint(10, 59)}:{r.randint(10, 59)}",
    "pairs": lambda r: r.choice(["1:02:03", f"{r.randint(20, 59)}:{r.randint(10, 59)}"]),
    "dashed": lambda r: f"{r.randint(10, 28)}-{r.randint(1, 12):02}-{r.randint(10, 40)}",
    "labels": lambda r: r.choice(["north", "south", "East", "west"]),
    "many labels": lambda r: f"ward {r.choice('abcdefghijklmnopqrstuvw')}",
    "keys": lambda r: f"k{r.getrandbits(30):x}",
    "remarks": lambda r: r.choice(["n/a", "-", f"call {r.getrandbits(20)} again"]),
    "bounded": lambda r: r.choice(["", "", "", "<"]) + f"{r.uniform(0, 9):.1f}",
    "places": lambda r: r.choice(["NA", "ZA", "BW", "DE"]),
}
ODD = [
    *(None, "", " ", "NA", "N/A", "NaN", "null", "-", "?", "#DIV/0!", "none", "unknown", "oops"),
    *("-999", "999", "99", "98", "9999", "-9", "007", "inf", "2,5", "1.5", "1.250", "776", " 3 "),
    *("１２", "<0.5", "90+", "3+", "<LOD", "12A", "12B", "X", "€7", "0.3", "(200)", "1e3"),
    *(
        "13/01/2024",
        "01/13/2024",
        "9999-12-31",
        "1900-01-01",
        "5 March 2024 9:00 UTC",
        "North",
        "south ",
        "WARD A",
    ),
]
OPTIONS = [
    *({"types": {"x": kind}} for kind in ("number", "date", "category", "ordinal", "identifier")),
    *({"bounds": rule} for rule in ("limit", "half", "missing")),
    *({"decimal": mark} for mark in ("point", "comma")),
    *({"dates": order} for order in ("dmy", "ymd")),
    {"order": {"x": ["west", "north", "south", "East"]}},
    {"na": ("oops", "99")},
    {"not_na": ("NA", "-999")},
    {"as_written": True},
]


def messy(seed):
    """Columns of one kind with a few odd cells, and options that bear on the one named x."""
    r = random.Random(seed)
    n, columns = r.choice([9, 45, 150]), []
    for name in ("x", "price", "visit_date", "zip", "index", "^y$"):
        write = r.choice(list(WRITERS.values()))
        cells = [write(r) for _ in range(n)]
        for odd in r.sample(ODD, r.choice([0, 1, 1, 2, 4])):
            for at in r.sample(range(n), r.choice([1, 1, 2, n // 8, n * 2 // 3])):
                cells[at] = odd
        columns.append(pl.Series(name, cells, pl.String))
    options = ReadOptions(**(r.choice(OPTIONS) if r.random() < 0.6 else {}))
    raw = RawTable(
        Source("t", "CSV"), columns, r.random() < 0.2, separator=r.choice([",", ";", None])
    )
    return raw, options


def cut(raw, rows, backend=None):
    """The raw table in parts of that many rows, after one that is empty."""
    backend, starts = backend or Apart(tiny_budget(7)), range(0, raw.n_rows, rows)
    sizes = [0, *(min(rows, raw.n_rows - start) for start in starts)]

    def parts(series):
        return Parts.made(backend, len(sizes), lambda at: series.slice((at - 1) * rows, sizes[at]))

    columns = {series.name: parts(series) for series in raw.unpacked().columns}
    given = raw.typed, raw.findings, raw.types, raw.separator, raw.units
    return RawParts(raw.source, columns, sizes, *given)


def outcome(read, *arguments):
    try:
        table = read(*arguments)
    except StatwrightError as error:
        return str(error)
    frame = table.to_polars()
    values = [(column.dtype, column.to_list()) for column in frame]
    return table.columns, table.findings, table.source, values


def assert_read_alike(raw, options, rows):
    wanted = outcome(table_of, raw, options, Parts.whole(raw.columns))
    assert outcome(table_of_parts, cut(raw, rows), options) == wanted


def frame(**columns):
    return RawTable(Source("t", "Parquet"), pl.DataFrame(columns).get_columns(), True)


@pytest.mark.parametrize("seed", range(30))
def test_messy_text(seed):
    raw, options = messy(seed)
    assert_read_alike(raw, options, 1 + raw.n_rows // 3)


@pytest.mark.parametrize(
    "options", [{}, {"na": ("3",)}, {"types": dict.fromkeys("fit", "category")}]
)
def test_stored_types(options):
    n, noon = 30, datetime(2024, 1, 1, 12)
    days = [datetime(2024, 1, 1) + timedelta(at) for at in range(n)]
    raw = frame(
        f=[float("nan")] * 8 + [0.5 * at for at in range(20)] + [float("inf"), -999.0],
        i=pl.Series([at % 7 for at in range(n - 1)] + [99], dtype=pl.UInt8),
        t=[*days[1:], noon],
        days=pl.Series(days).dt.replace_time_zone("Europe/Paris"),
        until=[date(2024, 1, 1)] * (n - 1) + [date(9999, 12, 31)],
        narrow=pl.Series([0.1] * n, dtype=pl.Float32),
        exact=[Decimal("1.25")] * n,
        long=pl.Series([2**63 + at for at in range(n)], dtype=pl.UInt64),
        flag=[True, False, None] * 10,
        clock=[time(9, at) for at in range(n)],
        span=[timedelta(seconds=at) for at in range(n)],
        nested=[[at] for at in range(n)],
        size=pl.Series(["S", "L"] * 15, dtype=pl.Enum(["S", "M", "L"])),
        factor=pl.Series(["b", "a"] * 15, dtype=pl.Categorical),
        nothing=[None] * n,
        patient_id=[float(at) for at in range(n)],
        index=list(range(n)),
        level_0=[*range(n - 1), 3],
        column_1=[*range(1, n), 0],
        tail=[1, 2] * 7 + [30, 400] * 7 + [999, None],
    )
    assert_read_alike(raw, ReadOptions(**options), 7)


class Counting(Apart):
    """Looking into a single part is no pass."""

    def run(self, passes):
        self.passes -= all(len(one.wanted) == 1 for one in passes)
        return super().run(passes)


def passes_for(raw):
    backend = Counting(tiny_budget(200))
    table_of_parts(cut(raw, 20, backend), ReadOptions())
    return backend.passes


def test_columns_share_their_passes():
    r = random.Random(0)
    assert passes_for(frame(a=[r.random() for _ in range(40)], b=range(40))) == 1
    kinds = ("whole", "decimal", "labels", "iso")
    columns = [
        pl.Series(f"c{at}", [WRITERS[kinds[at % 4]](r) for _ in range(40)]) for at in range(40)
    ]
    few, many = (RawTable(Source("t", "CSV"), some, False) for some in (columns[:4], columns))
    assert passes_for(few) == passes_for(many) <= 7


def test_the_cells_keep_their_names():
    table = table_of_parts(cut(frame(a=["007", "8", "9"]), 2), ReadOptions())
    parts = [(cells.name, cells.to_list()) for (cells,) in table.source.cells.gather()]
    assert parts == [("a", []), ("a", ["007", "8"]), ("a", ["9"])]


def test_too_many_labels_are_no_category():
    raw = frame(shop=pl.select("s" + (pl.int_range(200_002) // 2).cast(pl.String)).to_series())
    parts = cut(raw, 100_000, Apart(tiny_budget(100_000, room=10**6)))
    assert table_of(raw, ReadOptions(), None).types == {"shop": "text"}
    assert table_of_parts(parts, ReadOptions()).types == {"shop": "text"}
    with pytest.raises(StatwrightError, match='all 100,001 levels of "shop" in memory'):
        table_of_parts(parts, ReadOptions(types={"shop": "category"}))


def test_a_pass_that_fails_leaves_no_rule_waiting():
    class Interrupted(Apart):
        def run(self, passes):
            raise KeyboardInterrupt

    backend = Interrupted(tiny_budget())
    before = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        table_of_parts(cut(messy(1)[0], 7, backend), ReadOptions())
    assert threading.active_count() <= before + backend.budget.workers
