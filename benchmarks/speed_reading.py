"""Reading a clean CSV, and the same table as a German spreadsheet saves it."""

from pathlib import Path

import polars as pl
from harness import STATWRIGHT, measure, scratch
from tables import mixed, saved, wide

ROWS = 1_000_000


def messy(frame: pl.DataFrame, path: Path) -> Path:
    """A title, semicolons, decimal commas, a unit, markers, a code, label variants and a total."""
    odd = pl.int_range(pl.len()) % 7 == 0
    written = frame.with_columns(
        pl.col(pl.Float64).cast(pl.String).str.replace(".", ",", literal=True),
        pl.col("x11").fill_null(-999),
        pl.when(odd).then(pl.col("c1").str.to_uppercase() + " ").otherwise("c1"),
        pl.col("date").dt.to_string("%d.%m.%Y"),
    ).with_columns(pl.col("x2") + " €", pl.col("x8").fill_null("k.A."), pl.col("x9").fill_null("-"))
    body = written.write_csv(separator=";", line_terminator="\r\n")
    total = f"Summe;;;;{frame['x3'].sum()}\r\n"
    path.write_bytes(f"Messwerte\r\n\r\n{body}{total}\r\nQuelle: erfunden\r\n".encode("cp1252"))
    return path


def main() -> None:
    with scratch() as name:
        folder, frame = Path(name), mixed(ROWS)
        clean, untidy = saved(frame, folder / "clean.csv"), messy(frame, folder / "messy.csv")
        for verb, *options in (["head"], ["report", "-o", folder / "report.html"]):
            first, second = (
                measure([*STATWRIGHT, verb, path, *options]) for path in (clean, untidy)
            )
            ratio = second.seconds / first.seconds
            verdict = "met" if ratio <= 2 else "NOT MET"
            times = f"clean {first}; messy {second}"
            print(f"{verb}, 1M × 20: {times}; {ratio:.1f}× (at most 2×, {verdict})")
        for work, table, file in (
            ("1M × 20 Parquet", frame, "clean.parquet"),
            ("2,000 × 500 CSV", wide(2000, 500), "wide.csv"),
            ("350 × 20 CSV", mixed(350), "small.csv"),
        ):
            print(f"head, {work}: {measure([*STATWRIGHT, 'head', saved(table, folder / file)])}")


if __name__ == "__main__":
    main()
