"""``statwright report`` beside skrub and fg-data-profiling. ``--quick`` leaves out the latter."""

import sys
from pathlib import Path

import tables
from harness import STATWRIGHT, in_turns, measure, peer, scratch, versus

SKRUB = """
import sys, pandas, skrub
skrub.TableReport(pandas.read_csv(sys.argv[1]), verbose=0).write_html(sys.argv[2])
"""
PROFILING = """
import sys, pandas, data_profiling
data_profiling.ProfileReport(pandas.read_csv(sys.argv[1]), progress_bar=False).to_file(sys.argv[2])
"""
POLARS = "import sys, polars; polars.read_csv(sys.argv[1], try_parse_dates=True)"

with scratch() as folder:
    page = Path(folder, "page.html")

    def report(path: Path) -> list[object]:
        return [*STATWRIGHT, "report", path, "-o", page]

    long = tables.saved(tables.mixed(1_000_000), Path(folder, "long.csv"))
    ours, theirs, parsing = in_turns(
        report(long), peer(SKRUB, long, page), [sys.executable, "-c", POLARS, long], repeats=5
    )
    versus("report, 1M × 20", ours, "skrub", theirs, target=6)
    print(f"  {ours.seconds / parsing.seconds:.1f} times Polars' parsing alone (aim 2): {parsing}")
    if "--quick" not in sys.argv:
        theirs = measure(peer(PROFILING, long, page), repeats=1)
        versus("report, 1M × 20", ours, "fg-data-profiling", theirs, target=25)

    short = tables.saved(tables.mixed(350), Path(folder, "short.csv"))
    ours, theirs = in_turns(report(short), peer(SKRUB, short, page), repeats=5)
    versus("report, 350 × 20", ours, "skrub", theirs, target=6)

    ours = measure(report(tables.saved(tables.wide(2000, 500), Path(folder, "wide.csv"))))
    print(f"report, 2,000 × 500: {ours}; page of {page.stat().st_size / 1e6:.1f} MB")
    print(f"--help: {measure([*STATWRIGHT, '--help'], repeats=5)}")
