"""The working of a test as a textbook sets it out, with the shaded tail."""

from math import isnan

import numpy as np

from statwright.analysis.inference.figures import Asked, NullDistribution, Row, Statistic
from statwright.analysis.inference.writeups.phrases import Found, source, term
from statwright.analysis.inference.writeups.writeup import Writeup
from statwright.core import words
from statwright.core.blocks import Block, Section, Text
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.numerics.arrays import Floats, count_codes
from statwright.numerics.distributions import ChiSquare, FisherF, Normal, StudentT
from statwright.numerics.laws.continuous import law_of

_STATUS = {"met": "Met", "unchecked": "Not checked", "assumed": "Assumed"}
_CURVE_POINTS, _MOST_BARS = 200, 60
_SKETCH_WIDTH, _SKETCH_HEIGHT = 61, 5


def worked_steps(found: Found, writeup: Writeup) -> tuple[list[Row], Section]:
    """Each step as a row of a table, and all of them for display."""
    statistic, stated = found.classical or found.statistic, writeup.statement
    parts: dict[str, list[Block]] = {}
    if statistic:
        hypotheses = f"H₀: {stated.null}.", f"Hₐ: {stated.claim}."
        parts["Hypotheses"] = [Text(text, "point") for text in hypotheses]
    conditions = (
        f"Not met: {c.message}" if isinstance(c, Finding) else f"{_STATUS[c.status]}: {c.text}"
        for c in writeup.checks
    )
    ignored = [f"Not met: the test ignores that {writeup.ignores}."] * bool(writeup.ignores)
    parts["Conditions"] = [Text(text, "point") for text in (*ignored, *conditions)]
    parts["Working"] = [Text("\n".join(writeup.working), "formula")]
    if statistic and not isnan(statistic.p_value):
        parts["P-value"] = [Text(_area(statistic, found.asked))]
        if statistic.null is not None:
            parts["P-value"] += [Text(_sketch(statistic), "sketch"), null_chart(statistic)]
        void = "None follows, since that p-value holds only where the conditions do."
        parts["Decision"] = [Text(void if ignored else _decision(statistic, found, stated.claim))]
    rows = []
    for title, blocks in parts.items():
        prose = (b.text for b in blocks if isinstance(b, Text) and b.style != "sketch")
        rows.append({"step": title, "text": "\n".join(prose)})
    numbered = enumerate(parts.items(), 1)
    sections = (Section(f"{place}. {title}", tuple(blocks)) for place, (title, blocks) in numbered)
    return rows, Section("", tuple(sections))


def _area(statistic: Statistic, asked: Asked) -> str:
    null, chance = statistic.null, statistic.p_value
    p = f"= {words.number(chance)}" if chance > 1e-300 else "< 1e-300"
    if statistic.draws:
        return (
            f"Among {statistic.draws:,} seeded draws under H₀ and the observed result itself, the "
            f"share that is at least as extreme is p {p}."
        )
    if null is None or isinstance(null, NullDistribution):
        return f"If H₀ holds, the chance of a result at least as extreme as this one is p {p}."
    symbol = {Normal: "Z", StudentT: "T", ChiSquare: "χ²", FisherF: "F"}[type(null)]
    at = statistic.place
    area = {
        "two-sided": f"2 × P({symbol} ≥ {words.number(abs(at))})",
        "less": f"P({symbol} ≤ {words.number(at)})",
        "greater": f"P({symbol} ≥ {words.number(at)})",
    }[statistic.tail]
    critical = words.number(statistic.critical(asked))
    sign = {"two-sided": "±", "less": "-", "greater": ""}[statistic.tail]
    return (
        f"If H₀ holds, {symbol} follows {_distribution(statistic)}, so p = {area} {p}. "
        f"The critical value at α = {asked.alpha:g} is {sign}{critical}."
    )


def _distribution(statistic: Statistic) -> str:
    if isinstance(statistic.null, Normal):
        return "the standard normal distribution"
    name = {StudentT: "t", ChiSquare: "chi-square", FisherF: "F"}.get(type(statistic.null))
    dfs = " and ".join(map(term, statistic.dfs.values()))
    return f"the {name} distribution with {dfs} degree{'s' * (dfs != '1')} of freedom"


def _decision(usual: Statistic, found: Found, claim: str) -> str:
    statistic = found.overruling or found.statistic or usual
    p, alpha = words.p_clause(statistic.p_value), f"α = {found.asked.alpha:g}"
    if found.overruling:
        p = f"That curve is too rough here. The sounder {p} ({source(statistic)})"
    elif found.classical:
        p = f"That curve alone is too rough here. With resampling, {p}"
    if found.asked.rejects(statistic.p_value):
        return f"{p} is not above {alpha}, so reject H₀: there is evidence that {claim}."
    return f"{p} is above {alpha}, so do not reject H₀. That does not show that H₀ is true."


@frozen(eq=False)
class _Shape:
    """A null distribution at evenly spaced points: its height, and how much of that is shaded."""

    at: Floats
    heights: Floats
    shaded: Floats


def _shape(statistic: Statistic, points: int) -> _Shape:
    """The bulk of a curve, stretched to reach the statistic unless that would flatten it."""
    null, seen = statistic.null, statistic.place
    assert null is not None
    if isinstance(null, NullDistribution):
        return _bars(null)
    end = min(null.upper_quantile(0.001), 3 * null.upper_quantile(0.05))
    end = min(max(end, 1.1 * abs(seen)), 2.5 * end)
    start = -end if isinstance(null, Normal | StudentT) else end / points
    at = np.linspace(start, end, points)
    heights = law_of(null).density(at)
    tails = {"two-sided": abs(at) >= abs(seen), "less": at <= seen, "greater": at >= seen}
    return _Shape(at, heights, heights * tails[statistic.tail])


def _bars(null: NullDistribution) -> _Shape:
    likely = null.values[null.chances > 1e-5 * null.chances.max()]
    distinct = np.unique(likely)
    low, span = distinct[0], distinct[-1] - distinct[0]
    gaps = np.diff(distinct)
    step = gaps[gaps > 1e-9 * span].min(initial=span) or 1.0
    # Each bar holds equally many of the values of a lattice.
    width = step * np.ceil((span / step + 1) / _MOST_BARS)
    places = np.floor((null.values - low + step / 2) / width)
    count = int((span + step / 2) / width) + 1
    kept = (places >= 0) & (places < count)
    heights, shaded = (
        count_codes(places[kept].astype(np.intp), count, chances[kept])
        for chances in (null.chances, null.chances * null.extreme)
    )
    return _Shape(low + (width - step) / 2 + width * np.arange(count), heights, shaded)


def _name(statistic: Statistic) -> str:
    return "z" if statistic.z is not None else statistic.symbol or "first count"


def null_chart(statistic: Statistic) -> Chart:
    """The statistic's distribution under the null hypothesis, with the p-value shaded."""
    shape, seen, name = _shape(statistic, _CURVE_POINTS), statistic.place, _name(statistic)
    if isinstance(statistic.null, NullDistribution):
        half = 0.45 * (shape.at[1] - shape.at[0] if len(shape.at) > 1 else 1.0)
        layers = [
            Layer("bar", shape.at - half, shape.heights, shape.at + half, opacity=0.45),
            Layer("bar", shape.at - half, shape.shaded, shape.at + half, tone="accent"),
        ]
    else:
        layers = [
            Layer("area", shape.at, shape.shaded, tone="accent", opacity=0.6),
            Layer("line", shape.at, shape.heights),
        ]
    shown = abs(seen - shape.at.mean()) <= np.ptp(shape.at)
    layers += [Layer("rule", [seen], tone="ink", dashed=True)] * bool(shown)
    caption = f"The shaded part is the p-value. The observed {name} is {words.number(seen)}"
    caption += "." if shown else ", beyond the edge."
    axes = Axis(name), Axis("", zero=True, hidden=True)
    return Chart(f"Distribution of {name} if H₀ holds", *axes, tuple(layers), caption=caption)


def _sketch(statistic: Statistic) -> str:
    """The same picture in block characters."""
    shape, seen, name = _shape(statistic, _SKETCH_WIDTH), statistic.place, _name(statistic)
    repeat = max(1, _SKETCH_WIDTH // len(shape.at))
    heights, shaded = np.repeat(shape.heights, repeat), np.repeat(shape.shaded, repeat)
    rows = np.ceil(heights / heights.max() * _SKETCH_HEIGHT - 1e-9).clip(heights > 0)
    marks = np.where(2 * shaded > heights, "█", "░")
    lines = ["".join(np.where(rows >= row, marks, " ")) for row in range(_SKETCH_HEIGHT, 0, -1)]
    column = int(np.argmin(abs(shape.at - seen))) * repeat + repeat // 2
    reach = (shape.at[-1] - shape.at[0]) / len(shape.at)
    arrow = "←" if seen < shape.at[0] - reach else "→" if seen > shape.at[-1] + reach else "↑"
    lines.append(f"{' ' * column}{arrow} {name} = {words.number(seen)}")
    return "\n".join(line.rstrip() for line in lines)
