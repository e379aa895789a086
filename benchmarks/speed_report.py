"""``statwright report`` beside skrub and fg-data-profiling. ``--quick`` leaves out the latter."""

import sys
from pathlib import Path

import tables
from harness import STATWRIGHT, Timing, measure, peer, scratch, versus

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

    def report(path: Path) -> Timing:
        return measure([*STATWRIGHT, "report", path, "-o", page], repeats=5)

    long = tables.saved(tables.mixed(1_000_000), Path(folder, "long.csv"))
    ours = report(long)
    versus("report, 1M × 20", ours, "skrub", measure(peer(SKRUB, long, page)), target=4)
    parsing = measure([sys.executable, "-c", POLARS, long], repeats=5)
    print(f"  {ours.seconds / parsing.seconds:.1f} times Polars' parsing alone (aim 2): {parsing}")
    if "--quick" not in sys.argv:
        theirs = measure(peer(PROFILING, long, page), repeats=1)
        versus("report, 1M × 20", ours, "fg-data-profiling", theirs, target=25)

    short = tables.saved(tables.mixed(350), Path(folder, "short.csv"))
    versus("report, 350 × 20", report(short), "skrub", measure(peer(SKRUB, short, page)), target=5)

    ours = report(tables.saved(tables.wide(2000, 500), Path(folder, "wide.csv")))
    print(f"report, 2,000 × 500: {ours}; page of {page.stat().st_size / 1e6:.1f} MB")
    print(f"--help: {measure([*STATWRIGHT, '--help'], repeats=5)}")
