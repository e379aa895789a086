"""The workbench in a browser: its first screen, a changed option, and a jump in a long table."""

import compileall
import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import polars as pl
import psutil
from harness import ROOT, STATWRIGHT, scratch
from playwright.sync_api import Browser, Page, sync_playwright

# Each of these ends once the browser has painted what it waited for.
_UNTIL = """async (holds) => {
    const started = performance.now();
    do await new Promise((resume) => setTimeout(resume, 10)); while (!holds());
    await new Promise(requestAnimationFrame);
    await new Promise((resume) => setTimeout(resume));
    return (performance.now() - started) / 1000;
}"""
FIRST_ROWS = f"() => ({_UNTIL})(() => document.querySelector('[role=gridcell]')?.textContent)"
CHANGE_LEVEL = f"""async (level) => {{
    const field = document.querySelector("[data-option=level] input");
    field.value = level / 100;
    field.dispatchEvent(new Event("change"));
    const card = document.querySelector(".entry:last-child");
    const isNew = () => card.ariaBusy === "false" && card.textContent.includes(`${{level}}% CI`);
    return ({_UNTIL})(isNew);
}}"""
CHARTS = f"""() => {{
    const pending = () => [...document.querySelectorAll(".entry:last-child .chart.pending")];
    return ({_UNTIL})(() => pending().every((c) => c.getBoundingClientRect().top > innerHeight));
}}"""
JUMP = f"""(share) => {{
    const grid = document.querySelector("[role=grid]");
    const first = () => grid.querySelector("[role=rowheader]").textContent;
    const last = () => grid.querySelector(".rows").lastChild.lastChild.textContent;
    const before = first();
    grid.scrollTop = share * grid.scrollHeight;
    return ({_UNTIL})(() => first() && first() !== before && last());
}}"""


def table(n: int) -> pl.DataFrame:
    """16 numbers, three categories and a date."""
    rng = np.random.default_rng(1)
    numbers = {f"x{at}": rng.normal(50, 10, n).round(2) for at in range(16)}
    sizes = {"arm": 2, "site": 5, "shop": 40}
    labels = {
        name: pl.Series([f"{name} {at}" for at in range(size)]).gather(rng.integers(size, size=n))
        for name, size in sizes.items()
    }
    day = pl.Series(rng.integers(18_000, 20_000, n)).cast(pl.Date)
    return pl.DataFrame(numbers | labels | {"day": day})


def clocks() -> np.ndarray:
    """The time, and the processor time so far of the browser, the server and the worker."""
    used = 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            used += 0 if "node" in process.name() else sum(process.cpu_times()[:2])
    return np.array([time.perf_counter(), used])


def timed(page: Page, script: str, given: float) -> np.ndarray:
    """The seconds that the script measured in the page, and the processor time meanwhile."""
    before = clocks()
    return np.array([page.evaluate(script, given), (clocks() - before)[1]])


@contextmanager
def opened(browser: Browser, path: Path, home: Path) -> Iterator[tuple[Page, np.ndarray]]:
    """The page, and the seconds from starting the command to its first rows."""
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.set_default_timeout(300_000)
    started = clocks()
    command = [*STATWRIGHT, "open", str(path), "--no-browser"]
    environment = os.environ | {"XDG_DATA_HOME": str(home)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            page.goto(re.search(r"http\S+", server.stdout.readline())[0])
            page.evaluate(FIRST_ROWS)
            yield page, clocks() - started
        finally:
            page.close()
            server.terminate()


def report(work: str, times: list[np.ndarray], target: float) -> None:
    (middle, used), worst = np.median(times, axis=0), np.max(times, axis=0)[0]
    verdict = f"target {target:g} s, {'met' if middle <= target else 'NOT MET'}"
    print(f"{work}: {middle:.2f} s, at worst {worst:.2f} s ({verdict}); processor {used:.2f} s")


def first_screen(browser: Browser, path: Path, folder: Path, target: float) -> None:
    times = []
    for _ in range(3):
        with opened(browser, path, folder) as (_, seconds):
            times.append(seconds)
    report(f"first screen of {path.name}", times, target)


def changed_option(page: Page, verb: str, picks: list[tuple[str, str]]) -> None:
    page.keyboard.press("Control+k")
    page.locator("dialog input").fill(verb)
    page.locator("dialog [role=option]").first.click()
    for label, column in picks:
        (box := page.get_by_role("combobox", name=label, exact=True)).fill(column)
        box.press("Enter")
    times, charts = [], []
    for level in range(80, 90):
        times.append(timed(page, CHANGE_LEVEL, level))
        charts.append(page.evaluate(CHARTS))
    report(f"a changed option of {verb}, on 10,000 rows", times[1:], 0.3)
    print(f"  then the charts in view: {np.median(charts):.2f} s more")


def main() -> None:
    compileall.compile_dir(ROOT / "src", quiet=1)
    with scratch() as name, sync_playwright() as driver:
        folder = Path(name)
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        first_screen(browser, ROOT / "src/statwright/data/penguins.csv", folder, 2)
        table(10_000).write_csv(short := folder / "short.csv")
        with opened(browser, short, folder) as (page, _):
            changed_option(page, "compare", [("Columns", "x0"), ("Group by", "arm")])
            terms = [("Predictors", column) for column in ("x1", "x2", "site")]
            changed_option(page, "regress", [("Outcome", "x0"), *terms])
        table(1_000_000).write_csv(million := folder / "1M×20.csv")
        first_screen(browser, million, folder, 5)
        table(10_000_000).write_parquet(long := folder / "long.parquet", compression="lz4")
        with opened(browser, long, folder) as (page, seconds):
            print(f"first screen of 10M × 20 in Parquet: {seconds[0]:.2f} s")
            # The distributions and the audit are being worked out meanwhile.
            places = np.random.default_rng(2).random(15).tolist()
            report("a jump in 10M rows", [timed(page, JUMP, at) for at in places], 0.3)


if __name__ == "__main__":
    main()
