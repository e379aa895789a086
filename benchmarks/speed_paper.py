"""A Word document of 50 pages, from results that are already worked out.

python benchmarks/speed_paper.py

LibreOffice Writer and pdfinfo count the pages.
"""

import re
import subprocess
import time
from pathlib import Path

from harness import scratch

import statwright as sw

TARGET_SECONDS = 15


def paper() -> sw.Result:
    penguins = sw.penguins()
    parts: list[sw.Result] = [sw.report(penguins), sw.describe(penguins, by="species")]
    for name in ("body_mass_g", "flipper_length_mm", "bill_length_mm", "bill_depth_mm"):
        parts += [
            sw.compare(penguins, name, by=by, cite=True) for by in ("sex", "species", "island")
        ]
        parts.append(sw.regress(penguins, f"{name} ~ species + sex", cite=True))
    parts += [sw.correlate(penguins), sw.crosstab(penguins, "species", "island")]
    return sw.combine(parts, title="Penguins")


def pages_of(path: Path) -> int:
    convert = ["soffice", "--headless", "--convert-to", "pdf", "--outdir", path.parent, path]
    subprocess.run(convert, check=True, capture_output=True)
    about = subprocess.run(["pdfinfo", path.with_suffix(".pdf")], capture_output=True, text=True)
    return int(re.findall(r"Pages: +(\d+)", about.stdout)[0])


def main() -> None:
    result = paper()
    with scratch() as folder:
        started, used = time.perf_counter(), time.process_time()
        path = result.save(Path(folder) / "paper.docx")
        seconds, used = time.perf_counter() - started, time.process_time() - used
        verdict = "met" if seconds < TARGET_SECONDS else "NOT MET"
        print(
            f"Word, {pages_of(path)} pages with {len(result.charts)} charts: {seconds:.1f} s, "
            f"{used:.1f} s of processor time (target {TARGET_SECONDS} s, {verdict})"
        )


if __name__ == "__main__":
    main()
