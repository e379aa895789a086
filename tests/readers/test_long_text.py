"""Expected values are those of the reader that holds all of a file's text."""

import gzip
import random
from dataclasses import replace
from itertools import cycle

import pytest

import statwright as sw
from readers.messy import messy_file
from statwright.readers import long_text, reader

USUAL = {
    "patient_id": lambda rng: str(rng.randint(1, 10**6)),
    "kg": lambda rng: f"{rng.gauss(2, 30):.2f}",
    "version": lambda rng: f"3.{rng.randint(1, 9)}",
    "site": lambda rng: rng.choice(["north", "south", "east"]),
}
ODD = (
    "", " ", "NA", "nan", "inf", "-", "none", "007", "-07", "-0", "+5", " 12", "12 ", "01.5", "1e3",
    "1E3", "3.10", "2.5", '"1,250"', "$4", "5%", "<3", "-999", "9007199254740993", "1" * 25,
    '="007"', "'=1", "x", "North", "north ", "Total", '""', '"12"', '"012"', "\t7",
    "7\t", "12abc", "1_0", "5.", ".5", "-.5", "NaN", "Infinity", "1e400", "0x1f", "00", "1 2",
)  # fmt: skip


def _read(path, **options):
    try:
        table = sw.read(path, **options)
    except sw.StatwrightError as error:
        return str(error)
    frame = table.to_polars()
    said = table.findings, replace(table.source, cells=None)
    return table.columns, frame.schema, repr(frame.rows()), said


@pytest.fixture
def alike(monkeypatch):
    def check(path, cells=5000, **options):
        wanted = _read(path, **options)
        monkeypatch.setattr(reader, "LONG_TEXT_BYTES", 0)
        monkeypatch.setattr(long_text, "BUDGET", replace(long_text.BUDGET, cells=cells))
        monkeypatch.setattr(long_text, "_MOST_FAILED", 99)
        assert _read(path, **options) == wanted

    return check


def _rows(rng, count=1100):
    return [[draw(rng) for draw in USUAL.values()] for _ in range(count)]


def _text(rows):
    return "".join(",".join(row) + "\n" for row in [list(USUAL), *rows])


@pytest.mark.parametrize("seed", range(len(ODD)))
def test_an_odd_cell_gives_the_same_table(seed, alike, write):
    rng = random.Random(seed)
    rows = _rows(rng)
    # One odd cell sends its whole chunk the slow way, so the whole and the pointed lie apart.
    for at, first in enumerate([420, 1000, 1000, 1000]):
        for row in rows[first:][: rng.choice([1, 3])] if seed % 4 else rows[at::9]:
            row[at] = ODD[seed]
    alike(write(_text(rows) + rng.choice(["", "", "\n", "Source: a survey\n"])))


@pytest.mark.parametrize("seed", range(10))
def test_a_mixture_of_layouts(seed, alike, write):
    content, options = messy_file(seed)
    alike(write(content), 400, **options)


def test_a_label_that_only_a_dropped_row_had_is_no_level(alike, write):
    text = "site,n\n" + "".join(f"{'ab'[at % 2]}x,{at}\n" for at in range(900)) + "Total,404550\n"
    alike(write(gzip.compress(text.encode()), "t.csv.gz"))


def test_plain_chunks_are_never_split_as_text(alike, write, monkeypatch):
    found, split = [], long_text.split_plainly
    monkeypatch.setattr(long_text, "split_plainly", lambda *a: found.append(split(*a)) or found[-1])
    rows = [
        [*row[:3], label] for row, label in zip(_rows(random.Random(1)), cycle(["007", '"a b"']))
    ]
    alike(write(_text(rows).replace("\n", "\r\n")))
    assert len(found) > 1
    assert all(found)


def test_plain_columns_are_split_only_once(alike, write, monkeypatch):
    rows = _rows(random.Random(1))
    for row in rows[::7]:
        row[0] = row[1] = "NA"
    monkeypatch.setattr(long_text._TextAgain, "column", pytest.fail)
    # Whether 3.10 is a version is only to be seen in the text.
    alike(write(_text(rows).replace("version", "cm").replace(",3.", ",3.0")))


def test_a_late_minus_zero_keeps_its_spelling(alike, write):
    rows = _rows(random.Random(1))
    rows[800][0], rows[801][0] = "-0", "-07"
    alike(write(_text(rows)), types={"patient_id": "text"})
