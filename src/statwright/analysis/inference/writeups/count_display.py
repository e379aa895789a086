"""How counts and shares read, and what the tests on them need."""

from collections.abc import Sequence

import numpy as np

from statwright.analysis.inference.designs.crosses import Cross
from statwright.analysis.inference.designs.layout import refusal, require_groups
from statwright.analysis.inference.facts.counts import FEWEST_EXPECTED, is_sparse
from statwright.analysis.inference.facts.proportions import Method, share
from statwright.analysis.inference.records import Asked, Bounded, Condition, Effect, Row
from statwright.analysis.inference.writeups import display, phrases
from statwright.core import words
from statwright.core.blocks import Block, Facts, Grid
from statwright.core.charts import Axis, Chart, Layer
from statwright.numerics.arrays import Floats

POINTS = "percentage points"
_MOST_COLUMNS = 12


def event_share(cross: Cross) -> str:
    """Such as "the share with cured = yes"."""
    name, event = cross.outcome.name, phrases.label(cross.levels[0])
    if name:
        return f"the share with {name} = {event}"
    if cross.basis.columns:
        return f"the share of {words.quoted(event)}"
    return f"the share {'of' if event == 'successes' else 'in'} {event}"


def in_points(figure: Bounded) -> Bounded:
    return figure.through(lambda value: 100 * value)


def percent(value: float) -> str:
    """With more decimals near 0 and 100%, where they are all that differs."""
    nearest = min(value, 1 - value)
    if 1e-12 < nearest < 0.01:
        return words.percent(value, 1 - int(np.log10(nearest)))
    return words.share(value)


def share_gap(cross: Cross, difference: Bounded, asked: Asked) -> str:
    first, second = map(percent, (cross.counts[:, 0] / cross.counts.sum(axis=1)).tolist())
    clause = phrases.gap(event_share(cross), in_points(difference), cross, asked, unit=POINTS)
    return f"{phrases.capital(clause)}: {first} against {second}."


def require_variation(cross: Cross, test: str) -> None:
    require_groups(cross, test)
    totals = cross.counts.reshape(-1, len(cross.levels)).sum(axis=0)
    if np.count_nonzero(totals) < 2:
        only = words.quoted(cross.levels[int(np.argmax(totals))])
        name = cross.outcome.name or "the outcome"
        raise refusal(cross, f"{name} is constant (all {only}), so there is nothing to compare.")


def enough_expected(expected: Floats, remedy: str) -> Condition:
    least = phrases.three_digits(float(expected.min()))
    if not is_sparse(expected):
        return Condition(f"The smallest expected count is {least}, which is enough.", "met")
    text = (
        f"An expected count is {least}, under {FEWEST_EXPECTED}, so the p-value is rough. {remedy}"
    )
    return Condition(text, "unmet", "small_counts")


def share_rows(cross: Cross, asked: Asked, method: Method = "score") -> list[Row]:
    rows = []
    for label, (events, others) in zip(cross.labels, cross.counts.tolist(), strict=True):
        found = share(events, events + others, Asked(level=asked.level), method)
        sizes = {"n": int(events + others), "count": int(events), "share": found.value}
        rows.append({"group": label, **sizes, "conf_low": found.low, "conf_high": found.high})
    return rows


def share_blocks(
    cross: Cross,
    rows: Sequence[Row],
    asked: Asked,
    null: float | None = None,
    expected: Sequence[float] = (),
) -> list[Block]:
    shown = (rows[place] for place in display.largest([row["n"] for row in rows]))
    figures = {r["group"]: Bounded(r["share"], r["conf_low"], r["conf_high"]) for r in shown}
    subject = phrases.capital(event_share(cross))
    caption = f"Each line is the {words.confidence(asked.level)} of one share."
    title = f"{subject}, by {cross.by}" if cross.by else subject
    chart = display.intervals(title, Axis(subject, "percent", zero=True), figures, caption, null)
    fields = {"count": cross.levels[0], "share": "share"}
    if expected:
        rows = [row | {"expected": count} for row, count in zip(rows, expected, strict=True)]
        fields = {"count": cross.levels[0], "expected": "expected", "share": "share"}
    grid = display.group_grid(cross, rows, fields, {"share": percent, "expected": tenths})
    return [*grid, display.noting_largest(chart, len(rows))]


def share_pair_grid(pairs: Sequence[Row], asked: Asked) -> list[Block]:
    scaled = [row | in_points(display.estimate_in(row)).fields for row in pairs]
    return display.pair_grid(scaled, f"Pairs ({display.HOLM})", asked, "points")


def tenths(value: float) -> str:
    return words.fixed(value, 1) if value >= 0.1 else words.number(value, 1)


def ratio_facts(effects: Sequence[Effect], asked: Asked) -> Facts:
    return Facts(
        tuple(
            (
                e.name.replace("_", " "),
                phrases.with_interval(e.size, asked, phrases.for_ratio(e.size)),
            )
            for e in effects
        )
    )


def cell_rows(cross: Cross, **figures: Floats) -> list[Row]:
    lists = {name: values.tolist() for name, values in figures.items()}
    return [
        {"group": label, "level": level, "count": int(cross.counts[i, j])}
        | {name: values[i][j] for name, values in lists.items()}
        for i, label in enumerate(cross.labels)
        for j, level in enumerate(cross.levels)
    ]


def _largest_part(cross: Cross) -> tuple[list[int], list[int]]:
    rows, columns = cross.counts.sum(axis=1).tolist(), cross.counts.sum(axis=0).tolist()
    return display.largest(rows), display.largest(columns, _MOST_COLUMNS)


def count_grid(cross: Cross, beside: Floats, show: phrases.Show, what: str) -> list[Block]:
    """The counts, each with another figure in brackets."""
    rows, columns = _largest_part(cross)
    lines = tuple(
        (cross.labels[i], *(f"{cross.counts[i, j]:,.0f} ({show(beside[i, j])})" for j in columns))
        for i in rows
    )
    title = f"Counts{f' of {cross.outcome.name}' * bool(cross.outcome.name)} ({what})"
    headers = (cross.by, *(cross.levels[j] for j in columns))
    hidden = cross.counts.size - len(rows) * len(columns)
    return [
        Grid(headers, lines, "l" + "r" * len(columns), title),
        *display.left_to_json(hidden, "cell"),
    ]


def shaded_counts(cross: Cross, shades: Floats, legend: Axis, caption: str) -> Chart:
    rows, columns = _largest_part(cross)
    cells = [(i, j) for i in rows for j in columns]
    x, y = [cross.levels[j] for _, j in cells], [cross.labels[i] for i, _ in cells]
    values = [float(shades[cell]) for cell in cells]
    counts = [f"{cross.counts[cell]:,.0f}" for cell in cells]
    layers = Layer("cell", x, y, value=values), Layer("text", x, y, value=values, text=counts)
    across = Axis(cross.outcome.name, labels=tuple(cross.levels[j] for j in columns))
    down = Axis(cross.by, labels=tuple(cross.labels[i] for i in rows))
    title = f"{cross.outcome.name} by {cross.by}" if cross.by else "Counts"
    title += " (the largest rows and columns)" * (len(cells) < cross.counts.size)
    return Chart(title, across, down, layers, legend, caption)


def sum_of_terms(counts: Floats, expected: Floats, total: float) -> str:
    pairs = zip(counts.ravel()[:4].tolist(), expected.ravel().tolist(), strict=False)
    terms = [f"({o:,.0f} − {phrases.term(e)})²/{phrases.term(e)}" for o, e in pairs]
    shown = terms if counts.size <= 3 else [*terms[:2], "…"]
    return f"χ² = Σ (O − E)²/E = {' + '.join(shown)} = {phrases.term(total)}"
