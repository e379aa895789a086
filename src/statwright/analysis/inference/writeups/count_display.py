"""How counts and shares read, and what the tests on them need."""

from dataclasses import replace

from statwright.analysis.inference.designs.crosses import Cross
from statwright.analysis.inference.designs.layout import Comparison
from statwright.analysis.inference.facts.counts import FEWEST_EXPECTED, TwoWayTest, is_sparse
from statwright.analysis.inference.records import Inference, largest
from statwright.analysis.inference.writeups import display, phrases
from statwright.analysis.inference.writeups.writeup import Check, Condition, Writeup
from statwright.core import cells, words
from statwright.core.blocks import Block, Facts, Grid, left_to_json
from statwright.core.cells import Cell
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.findings import Finding, Measured
from statwright.numerics.arrays import Floats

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


def tenths(value: float) -> Cell:
    return cells.fixed(value, 1) if value >= 0.1 else cells.number(value, 1)


def enough_expected(least: float, remedy: str) -> Check:
    shown = words.number(least, 3)
    if not is_sparse(least):
        return Condition(f"The smallest expected count is {shown}, which is enough.", "met")
    evidence = Measured(least, FEWEST_EXPECTED)
    text = f"An expected count is {shown}, under {FEWEST_EXPECTED}, so the p-value is rough. "
    return Finding("small_counts", "caution", text + remedy, evidence=evidence)


def about_shares(
    found: Inference[Cross], name: str, r_call: str, working: list[str], *checks: Check
) -> Writeup:
    """For two groups or more, each with its share of the event."""
    cross, notes = found.design, []
    stated = phrases.statement(found, event_share(cross), unit=phrases.POINTS)
    body = [*share_blocks(found), *display.pair_grid(found, display.HOLM, "points")]
    if found.estimate:
        shares = " against ".join(str(phrases.percent(g.centre.value)) for g in found.groups)
        clause = phrases.gap(found, event_share(cross), found.estimate, phrases.POINTS)
        stated = replace(stated, summary=f"{words.capital(clause)}: {shares}.")
    if "risk_ratio" in found.effects:
        body.append(ratio_facts(found))
        if not cross.counts.all():
            notes.append("A count is 0, so the intervals of the ratios add ½ to each count.")
    return Writeup(name, stated, r_call, working, body, checks, notes)


def share_blocks(found: Inference[Cross], null: float | None = None) -> list[Block]:
    cross, subject = found.design, words.capital(event_share(found.design))
    title = f"{subject}, by {cross.by}" if cross.by else subject
    chart = display.group_chart(found, title, Axis(subject, "percent", zero=True), "share", null)
    fields, rows = {"count": cross.levels[0]}, []
    if isinstance(found, TwoWayTest):
        fields["expected"], each = "expected", zip(found.groups, found.expected, strict=True)
        rows = [group.fields | {"expected": expected[0]} for group, expected in each]
    fields["share"] = "share"
    return [*display.group_grid(found, fields, rows, share=phrases.percent, expected=tenths), chart]


def ratio_facts(found: phrases.Found) -> Facts:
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
    return [Grid(headers, lines, title=title), *left_to_json(hidden, "cell")]


def shaded_counts(cross: Cross, shades: Floats, legend: Axis, meaning: str) -> Chart:
    rows, columns = _largest_part(cross)
    places = [(i, j) for i in rows for j in columns]
    x, y = [cross.levels[j] for _, j in places], [cross.labels[i] for i, _ in places]
    values = [float(shades[cell]) for cell in places]
    counts = [f"{cross.counts[cell]:,.0f}" for cell in places]
    layers = Layer("cell", x, y, value=values), Layer("text", x, y, value=values, text=counts)
    across = Axis(cross.outcome.name, labels=tuple(cross.levels[j] for j in columns))
    down = Axis(cross.by, labels=tuple(cross.labels[i] for i in rows))
    title = f"{cross.outcome.name} by {cross.by}" if cross.by else "Counts"
    if len(places) < cross.counts.size:
        title += f" ({len(places):,} of {cross.counts.size:,} cells)"
    return Chart(title, across, down, layers, legend, f"Colour shows {meaning}.")
