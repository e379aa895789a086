"""Of a long Parquet file only some columns are read, which must change no answer."""

from datetime import date

import numpy as np
import polars as pl
import pytest

import statwright as sw
from statwright.cli.main import main
from statwright.readers.formats import arrow

MONTHS = pl.date_range(date(2020, 1, 1), date(2023, 12, 1), "1mo", eager=True)
RNG = np.random.default_rng(1)
PANEL = pl.DataFrame(
    {
        "date": MONTHS.gather(np.repeat(np.arange(48), 10)),
        "shop": [f"shop {at}" for at in range(10)] * 48,
        "region": ["N", "S"] * 240,
        "sales": RNG.uniform(90, 110, 480).round(),
        "units": RNG.integers(1, 9, 480),
    }
)
DAYS = pl.Series(RNG.integers(19_000, 19_420, 9600)).cast(pl.Date)
LEDGER = pl.concat([PANEL] * 20).with_columns(date=DAYS)


@pytest.fixture
def readings(monkeypatch):
    """The columns of each reading of a file."""
    found, collected = [], arrow._collected

    def noting(scan):
        found.append(scan.collect_schema().names())
        return collected(scan)

    monkeypatch.setattr(arrow, "LONG_BYTES", 0)
    monkeypatch.setattr(arrow, "_collected", noting)
    return found


@pytest.mark.parametrize(
    ("table", "options", "widths"),
    [
        (LEDGER, {}, [3]),
        (LEDGER, {"where": "units > 2"}, [4]),
        (LEDGER.with_columns(survey_weight=RNG.uniform(1, 5, 9600)), {}, [4]),
        (LEDGER.rename({"units": "Freq"}), {}, [5]),
        (PANEL[:-1], {}, [3, 5]),
    ],
)
def test_the_answer_is_that_of_the_whole_table(tmp_path, readings, table, options, widths):
    table.write_parquet(path := tmp_path / "t.parquet")
    calls = {sw.trend: {"by": "region"}, sw.pivot: {"rows": "region", "columns": "date:year"}}
    for verb, own in calls.items():
        expected = verb(sw.read(path), "sales", **own, **options).to_json()
        readings.clear()
        assert verb(path, "sales", **own, **options).to_json() == expected
        assert list(map(len, readings)) == widths


def test_the_command_narrows_too_and_a_slip_gets_its_advice(tmp_path, readings, capsys):
    LEDGER.write_parquet(path := tmp_path / "t.parquet")
    assert main(["pivot", str(path), "sales", "--rows", "region,date:year"]) == 0
    assert readings == [["date", "region", "sales"]]
    assert main(["pivot", str(path), "sales", "--rows", "regoin"]) == 2
    assert 'Did you mean "region"' in capsys.readouterr().err
