"""How counts and shares read, and what the tests on them need."""

from collections.abc import Sequence
from dataclasses import replace
from math import log10

from statwright.analysis.inference.designs.comparison import Comparison
from statwright.analysis.inference.designs.crosses import Cross
from statwright.analysis.inference.facts.counts import FEWEST_EXPECTED, is_sparse
from statwright.analysis.inference.records import Inference, largest
from statwright.analysis.inference.writeups import display, phrases
from statwright.analysis.inference.writeups.writeup import Check, Condition, Writeup
from statwright.core import cells, words
from statwright.core.blocks import Block, Facts, Grid
from statwright.core.cells import Cell
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.findings import Finding, Measured
from statwright.numerics.arrays import Floats

POINTS = "percentage points"
_MOST_COLUMNS = 12


def event_share(design: Comparison, event: str | None = None) -> str:
    """Such as "the share with cured = yes". The event is the first level unless it is given."""
    name, event = design.outcome.name, event or design.outcome.levels[0]
    joint = "with" if name else "of" if design.basis.columns or event == "successes" else "in"
    return f"the share {joint} {event_named(design, event)}"


def event_named(design: Comparison, event: str) -> str:
    name, event = design.outcome.name, phrases.label(event)
    return f"{name} = {event}" if name else words.quoted(event) if design.basis.columns else event


def margins_named(cross: Cross) -> str:
    return f"{cross.outcome.name} and {cross.by}" if cross.by else "the rows and the columns"


def percent(value: float) -> Cell:
    """With more decimals near 0 and 100%, where they are all that differs."""
    nearest = min(value, 1 - value)
    if 1e-12 < nearest < 0.01:
        return cells.percent(value, 1 - int(log10(nearest)))
    return cells.share(value)


def tenths(value: float) -> Cell:
    return cells.fixed(value, 1) if value >= 0.1 else cells.number(value, 1)


def enough_expected(least: float, remedy: str) -> Check:
    shown = words.number(least, 3)
    if not is_sparse(least):
        return Condition(f"The smallest expected count is {shown}, which is enough.", "met")
    text = (
        f"An expected count is {shown}, under {FEWEST_EXPECTED}, so the p-value is rough. {remedy}"
    )
    return Finding("small_counts", "caution", text, evidence=Measured(least, FEWEST_EXPECTED))


def about_shares(
    found: Inference[Cross],
    name: str,
    r_call: str,
    working: Sequence[str],
    *checks: Check,
    expected: Sequence[float] = (),
) -> Writeup:
    """For two groups or more, each with its share of the event."""
    cross, asked, subject = found.design, found.asked, event_share(found.design)
    body, gap = share_blocks(found, expected=expected), found.effects.get("risk_difference")
    if gap is None:
        summary = display.overview(found, subject, percent, POINTS)
        hypotheses = phrases.all_alike(subject, cross)
        body += display.pair_grid(found, display.HOLM, "points")
    else:
        first, second = (percent(group.centre.value) for group in found.groups)
        clause = phrases.gap(subject, gap, cross, asked, unit=POINTS)
        summary = f"{phrases.capital(clause)}: {first} against {second}."
        hypotheses = phrases.hypotheses(subject, cross, 0.0, asked)
    writeup = Writeup(name, summary, r_call, hypotheses, working, body, checks)
    if "risk_ratio" in found.effects:
        padded = "A count is 0, so the intervals of the ratios add ½ to each count."
        notes = [] if cross.counts.all() else [padded]
        writeup = replace(writeup, body=[*body, _ratios(found)], notes=notes)
    return replace(writeup, speaks_for_itself=gap is not None and gap.excludes_zero)


def share_blocks(
    found: Inference[Cross], null: float | None = None, expected: Sequence[float] = ()
) -> list[Block]:
    cross, subject = found.design, phrases.capital(event_share(found.design))
    title = f"{subject}, by {cross.by}" if cross.by else subject
    chart = display.group_chart(found, title, Axis(subject, "percent", zero=True), "share", null)
    rows = [g.fields | {"expected": n} for g, n in zip(found.groups, expected, strict=False)]
    fields = {"count": cross.levels[0], "expected": "expected", "share": "share"}
    if not expected:
        del fields["expected"]
    return [*display.group_grid(found, fields, {"share": percent, "expected": tenths}, rows), chart]


def _ratios(found: Inference[Cross]) -> Facts:
    items = (
        (name.replace("_", " "), phrases.with_interval(size, found.asked, phrases.for_ratio(size)))
        for name, size in found.effects.items()
        if name in ("risk_ratio", "odds_ratio")
    )
    return Facts(tuple(items))


def _largest_part(cross: Cross) -> tuple[list[int], list[int]]:
    rows, columns = cross.counts.sum(axis=1).tolist(), cross.counts.sum(axis=0).tolist()
    return largest(rows, display.MOST_SHOWN), largest(columns, _MOST_COLUMNS)


def count_grid(cross: Cross, beside: Floats, show: phrases.Show, what: str) -> list[Block]:
    """The counts, each with another figure in brackets."""
    rows, columns = _largest_part(cross)

    def cell(i: int, j: int) -> Cell:
        return cells.joined("{} ({})", cells.count(cross.counts[i, j]), show(beside[i, j]))

    lines = tuple((cross.labels[i], *(cell(i, j) for j in columns)) for i in rows)
    title = f"Counts{f' of {cross.outcome.name}' * bool(cross.outcome.name)} ({what})"
    headers = (cross.by, *(cross.levels[j] for j in columns))
    hidden = cross.counts.size - len(rows) * len(columns)
    return [Grid(headers, lines, title=title), *display.left_to_json(hidden, "cell")]


def shaded_counts(cross: Cross, shades: Floats, legend: Axis, caption: str) -> Chart:
    rows, columns = _largest_part(cross)
    places = [(i, j) for i in rows for j in columns]
    x, y = [cross.levels[j] for _, j in places], [cross.labels[i] for i, _ in places]
    values = [float(shades[cell]) for cell in places]
    counts = [f"{cross.counts[cell]:,.0f}" for cell in places]
    layers = Layer("cell", x, y, value=values), Layer("text", x, y, value=values, text=counts)
    across = Axis(cross.outcome.name, labels=tuple(cross.levels[j] for j in columns))
    down = Axis(cross.by, labels=tuple(cross.labels[i] for i in rows))
    title = f"{cross.outcome.name} by {cross.by}" if cross.by else "Counts"
    title += " (the largest rows and columns)" * (len(places) < cross.counts.size)
    return Chart(title, across, down, layers, legend, caption)
