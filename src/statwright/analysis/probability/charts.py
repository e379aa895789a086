"""Charts of distributions and of draws. None grows with the number of draws."""

from collections.abc import Sequence
from math import ceil, inf

import numpy as np

from statwright.core import words
from statwright.core.charts import Axis, Chart, Layer, Tone
from statwright.numerics.arrays import Floats
from statwright.numerics.bins import Bins, resolution, round_bins, without_far_tails
from statwright.numerics.laws.continuous import NormalLaw
from statwright.numerics.laws.discrete import Binomial, Discrete
from statwright.numerics.laws.law import Law, Span
from statwright.numerics.repeated_samples import Population
from statwright.numerics.tally import Tally

POINTS = 200
_MOST_BARS = 120


def window(law: Law, marks: Sequence[float] = ()) -> tuple[float, float]:
    """Where the bulk of a law lies, widened to show marks that are not too far from it."""
    low, q1, q3, high = law.quantile([2e-4, 0.25, 0.75, 1 - 2e-4]).clip(-1e150, 1e150).tolist()
    first, last = law.support
    if not law.discrete:
        low, high = max(low, q1 - 5 * (q3 - q1)), min(high, q3 + 5 * (q3 - q1))
    width = high - low or max(abs(low) * 1e-6, 1.0)
    near = [mark for mark in marks if low - 2 * width < mark < high + 2 * width]
    low, high = (
        min([low, *(x - width / 12 for x in near)]),
        max([high, *(x + width / 12 for x in near)]),
    )
    if last - first <= (30 if law.discrete else 1.5 * width):
        return first, last
    return first if low - first < width / 4 else low, last if last - high < width / 4 else high


def curve(law: Law, low: float, high: float) -> tuple[Floats, Floats]:
    """Points on a density. One that rises without bound at an end is followed part of the way."""
    x = np.linspace(low, high, POINTS)
    heights = law.density(x)
    return x, np.minimum(heights, 1.5 * heights[2:-2].max())


def shaded(law: Law, span: Span, ends: tuple[float, float], tone: Tone = "accent") -> list[Layer]:
    """The area under a density over the part of a span that is in view."""
    low, high = max(span.low, ends[0]), min(span.high, ends[1])
    if low >= high:
        return []
    x = np.linspace(low, high, POINTS)
    heights = np.minimum(law.density(x), curve(law, *ends)[1].max())
    return [Layer("area", x, heights, tone=tone, opacity=0.45)]


def law_chart(law: Law, title: str, spans: Sequence[Span], marks: Sequence[float]) -> Chart:
    """A density or a bar for each value, with the spans picked out."""
    ends = window(law, marks)
    in_view = [mark for mark in marks if ends[0] <= mark <= ends[1]]
    caption = "The orange part is the probability asked for." if spans else ""
    if len(in_view) < len(marks):
        caption = "A value that was asked about lies beyond the chart."
    if isinstance(law, Discrete):
        return _bars(law, title, caption, ends, spans)
    layers = [layer for span in spans for layer in shaded(law, span, ends)]
    layers.append(Layer("line", *curve(law, *ends)))
    layers += [Layer("rule", in_view, tone="accent", dashed=True)] * bool(in_view)
    across, up = Axis("x", limits=ends), Axis("density", zero=True)
    return Chart(title, across, up, tuple(layers), caption=caption)


def _bars(
    law: Discrete, title: str, caption: str, ends: tuple[float, float], spans: Sequence[Span]
) -> Chart:
    values = law.values_in(*ends, _MOST_BARS)
    step = float(np.diff(values).min()) if len(values) > 1 else 1.0
    half = max(0.42 * step, (values[-1] - values[0]) / 500)
    limits = values[0] - 2 * half, values[-1] + 2 * half
    chosen = np.any([span.holds(values) for span in spans] or [values > inf], axis=0)
    parts: dict[Tone, Floats] = {"main": values[~chosen], "accent": values[chosen]}
    layers = [
        Layer("bar", x - half, law.density(x), x2=x + half, tone=tone) for tone, x in parts.items()
    ]
    if isinstance(law, Binomial) and law.n > 1 and law.shape.variance >= 0.5:
        layers.append(
            Layer("line", *curve(NormalLaw(law.shape.mean, law.shape.sd), *limits), tone="ink")
        )
        caption += " The curve is the normal approximation."
    across = Axis("x", "linear" if np.any(values % 1) else "whole", limits=limits)
    return Chart(
        title, across, Axis("probability", zero=True), tuple(layers), caption=caption.strip()
    )


def _bins(tally: Tally) -> Bins:
    """Values on a lattice, such as thirtieths, get bins that hold equally many of its points."""
    bulk = without_far_tails(tally)
    low, width = bulk.values[0], bulk.values[-1] - bulk.values[0]
    gaps = np.diff(bulk.values)
    if width and len(bulk) < bulk.n / 3 and not resolution(bulk):
        step = gaps[gaps > 1e-9 * width].min()
        if width < 1e4 * step and np.allclose(gaps / step, np.rint(gaps / step), rtol=0, atol=1e-4):
            points = round(width / step) + 1
            each = ceil(points / 40)
            return Bins(low - step / 2 + each * step * np.arange(ceil(points / each) + 1))
    return round_bins(bulk)


def histogram(tally: Tally, title: str, name: str, expected: Population | None, of: str) -> Chart:
    """Shares of the values in bins, beside those of ``expected``, which ``of`` describes."""
    bins = _bins(tally)
    counts, edges = bins.counts(tally), bins.drawn_edges
    gap = np.diff(edges) * 0.03
    layers = [Layer("bar", edges[:-1] + gap, counts / tally.n, x2=edges[1:] - gap, opacity=0.8)]
    captions = []
    if expected is not None:
        shares = np.diff(expected.cdf(edges if bins.step else np.nextafter(edges, -inf)))
        layers.append(Layer("rule", edges[:-1], shares, x2=edges[1:], tone="accent"))
        layers.append(Layer("point", bins.centres, shares, tone="accent", opacity=1))
        captions.append(f"Orange marks show what {of} expects.")
    if beyond := tally.n - counts.sum():
        captions.append(f"The chart leaves out {words.counted(beyond, 'far value')}.")
    across = Axis(name, "whole" if tally.is_whole else "linear")
    up = Axis("share", "percent", zero=True)
    return Chart(title, across, up, tuple(layers), caption=" ".join(captions))


def quantile_chart(expected: Floats, observed: Floats, name: str, *, logs: bool = False) -> Chart:
    ends = [min(expected[0], observed[0]), max(expected[-1], observed[-1])]
    layers = (
        Layer("line", ends, ends, tone="muted", dashed=True),
        Layer("point", expected, observed),
    )
    across, up = (Axis(title, "log" if logs else "linear") for title in ("fitted quantile", name))
    caption = "The better the fit, the closer the points lie to the line."
    return Chart(f"Q-Q chart of {name}", across, up, layers, caption=caption)
