"""A date taken by its period. Expected labels are those of Python's own calendar."""

from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from helpers import assert_same_numbers, codes, in_batches

import statwright as sw
from statwright.table.periods import PERIODS, first_days, period_numbers, with_periods

DAYS = [date(1968, 12, 20) + timedelta(days=11 * step) for step in range(90)][::-1]
SALES = pl.DataFrame({"date": DAYS, "sales": [step * 7 % 31 + 0.5 for step in range(90)]})
LABELS = {
    "day": date.isoformat,
    "week": lambda day: day.strftime("%G-W%V"),
    "month": lambda day: day.strftime("%Y-%m"),
    "quarter": lambda day: f"{day.year} Q{(day.month + 2) // 3}",
    "year": lambda day: str(day.year),
    "weekday": lambda day: day.strftime("%A"),
}


@pytest.mark.parametrize("part", LABELS)
def test_periods_are_labelled_and_sorted_by_the_calendar(part):
    name = f"date:{part}"
    table = with_periods(sw.read({"date": [*DAYS, None]}), [name])
    assert table.series(name).to_list() == [*map(LABELS[part], DAYS), None]
    in_order = sorted(DAYS, key=date.weekday if part == "weekday" else None)
    assert table.column(name).levels == tuple(dict.fromkeys(map(LABELS[part], in_order)))


@pytest.mark.parametrize("period", PERIODS)
def test_each_day_lies_within_its_period(period):
    days = np.arange(-800, 800)
    numbers = period_numbers(days, period)
    assert (first_days(numbers, period) <= days).all()
    assert (days < first_days(numbers + 1, period)).all()


def test_a_moment_counts_by_its_own_clock():
    moments = pl.Series([datetime(1969, 12, 31, 23, 30), datetime(2024, 1, 1, 0, 30)])
    table = sw.read(pl.DataFrame({"at": moments.dt.replace_time_zone("Asia/Tokyo")}))
    assert with_periods(table, ["at:year"]).series("at:year").to_list() == ["1969", "2024"]


def test_parts_give_the_same_periods():
    whole, parted = (sw.describe(t, "sales", by="date:quarter") for t in (SALES, in_batches(SALES)))
    assert_same_numbers(parted, whole)


def test_a_real_column_of_that_name_wins():
    table = sw.read(SALES.with_columns(pl.col("sales").alias("date:month")))
    assert with_periods(table, ["date:month"]).column("date:month").type == "number"


def test_a_colon_in_a_formula_is_a_period_unless_both_sides_are_columns():
    assert len(sw.regress(SALES, "sales ~ date:year").term_names) == 4
    both = SALES.with_columns(year=pl.int_range(90) % 5)
    assert len(sw.regress(both, "sales ~ date:year").term_names) == 2
    assert len(sw.regress(both, "sales ~ `date:year`").term_names) == 4


def test_a_saved_model_takes_new_dates_by_period_and_writes_only_their_columns(tmp_path):
    sw.regress(SALES, "sales ~ date:year", save=tmp_path / "model.json")
    sw.predict(tmp_path / "model.json", {"date": [date(1970, 6, 1)]}, output=tmp_path / "out.csv")
    written = pl.read_csv(tmp_path / "out.csv")
    mean = SALES.filter(pl.col("date").dt.year() == 1970)["sales"].mean()
    assert written["predicted"][0] == pytest.approx(mean)
    assert "date:year" not in written.columns


def test_the_r_call_makes_the_column():
    call = sw.compare(SALES, "sales", by="date:weekday", structure=False).r_call
    assert call.startswith("d$`date:weekday` <- weekdays(as.Date(d$date)); ")


def test_doubts_about_the_dates_reach_their_periods(tmp_path):
    (path := tmp_path / "t.csv").write_text("date,x\n01/02/2024,1\n03/04/2024,2\n05/09/2024,4\n")
    with pytest.raises(sw.StatwrightError, match="01/02/2024"):
        sw.describe(path, "x", by="date:month")
    path.write_text("date,x\n13/02/2024,1\n03/04/2024,2\n05/09/2024,4\n")
    assert "date_format" in codes(sw.describe(path, "x", by="date:month"))


@pytest.mark.parametrize(
    ("name", "message"),
    [("date:mnth", 'Did you mean "month"'), ("sales:month", "a date is needed")],
)
def test_a_slip_is_named(name, message):
    with pytest.raises(sw.StatwrightError, match=message):
        sw.describe(SALES, by=name)


def test_a_comparison_of_years_says_that_it_is_not_about_their_totals():
    rng = np.random.default_rng(0)
    days = pl.Series(rng.integers(19_000, 19_700, 300, np.int32)).cast(pl.Date)
    rows = {"day": days, "Year": days.dt.year(), "sales": rng.random(300), "age": rng.random(300)}
    for by in ("Year", "day:year"):
        found = sw.compare(rows, "sales", by=by, challenge=False)
        assert "not about each year's total" in found.conclusion
        assert any('time="day", every="year"' in note for note in found.notes)
    assert "total" not in sw.compare(rows, "age", by="Year", challenge=False).conclusion
    assert "total" not in sw.compare(rows, "sales", by="day:weekday", challenge=False).conclusion
