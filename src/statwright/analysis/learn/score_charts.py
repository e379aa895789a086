"""Charts of how predictions compare with what happened."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from statwright.analysis.learn.scorecard import Calls
from statwright.charting.common import MOST_COLOURS
from statwright.core import words
from statwright.core.charts import Axis, Chart, Layer
from statwright.numerics.arrays import Floats
from statwright.numerics.sweeps import Curve

_MOST_DOTS = 1_500
_DIAGONAL = Layer("line", x=(0, 1), y=(0, 1), tone="muted", dashed=True)


def _share(title: str) -> Axis:
    return Axis(title, "percent", limits=(0, 1))


def class_charts(
    classes: Sequence[str],
    calls: Calls | None,
    curves: Mapping[int, Curve],
    threshold: float | None,
    *,
    chances: bool,
) -> Iterator[Chart]:
    """``chances`` says that the scores behind the ``curves`` are probabilities."""
    if calls:
        yield _confusion_chart(calls)
    if curves:
        yield from _ranking_charts(classes, curves, threshold)
    if curves and chances:
        yield _calibration_chart(classes, curves)


def _confusion_chart(calls: Calls) -> Chart:
    labels, counts = tuple(calls.classes), calls.counts
    shares = (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)).ravel()
    x, y = labels * len(labels), [label for label in labels for _ in labels]
    text = [f"{count:,.0f}" for count in counts.ravel()]
    marks = [Layer("cell", x, y, value=shares, text=text)]
    if len(labels) <= MOST_COLOURS:
        marks.append(Layer("text", x, y, value=shares, text=text))
    axes = Axis("predicted", labels=labels), Axis("actual", labels=labels)
    caption = "Cases on the diagonal were predicted rightly."
    return Chart("Confusion matrix", *axes, tuple(marks), _share("share of row"), caption)


def _rates(curve: Curve) -> dict[str, Floats]:
    thresholds, tp, fp = curve.points
    return {
        "threshold": thresholds,
        "sensitivity": tp / tp[-1],
        "false positive rate": fp / fp[-1],
        "specificity": 1 - fp / fp[-1],
        "precision": tp / (tp + fp),
    }


def _lines(curves: dict[str, tuple[Floats, Floats]]) -> Layer:
    xs, ys = zip(*curves.values(), strict=True)
    groups = [label for label, x in zip(curves, xs, strict=True) for _ in x]
    # A line joins its points in order of x, so those that share one are set a hair apart.
    apart = [x + 1e-9 * np.ptp(x) * np.arange(len(x)) for x in xs]
    group = groups if len(curves) > 1 else None
    return Layer("line", np.concatenate(apart), np.concatenate(ys), group=group)


def _ranking_charts(
    classes: Sequence[str], curves: Mapping[int, Curve], threshold: float | None
) -> Iterator[Chart]:
    """With over two classes, each is set against the rest."""
    sweeps = {classes[code]: _rates(curves[code]) for code in _drawn(curves)}
    legend = Axis("class", labels=tuple(sweeps))
    roc = {
        label: (np.append(0, s["false positive rate"]), np.append(0, s["sensitivity"]))
        for label, s in sweeps.items()
    }
    caption = "Each point is a threshold. Guessing would follow the dashed line."
    axes = _share("false positive rate"), _share("sensitivity")
    yield Chart("ROC curve", *axes, (_DIAGONAL, _lines(roc)), legend, caption)
    layers = [_lines({label: (s["sensitivity"], s["precision"]) for label, s in sweeps.items()})]
    if len(classes) == 2:
        prevalence = sweeps[classes[1]]["precision"][-1]
        layers.append(Layer("rule", y=[prevalence], tone="muted", dashed=True))
    axes = _share("sensitivity (recall)"), _share("precision")
    caption = "Finding more of the cases usually costs more false alarms."
    yield Chart("Precision and recall", *axes, tuple(layers), legend, caption)
    if len(classes) == 2:
        yield _trade_off(classes[1], sweeps[classes[1]], threshold)


def _drawn(curves: Mapping[int, Curve]) -> list[int]:
    """The commonest classes."""
    return sorted(sorted(curves, key=lambda code: -curves[code].bins[2].sum())[:MOST_COLOURS])


def _trade_off(event: str, sweep: dict[str, Floats], threshold: float | None) -> Chart:
    names = ("sensitivity", "specificity", "precision")
    layers = [_lines({name: (sweep["threshold"], sweep[name]) for name in names})]
    if threshold is not None:
        layers.append(Layer("rule", x=[threshold], tone="muted", dashed=True))
    caption = f"A case is called {words.quoted(event)} when its score reaches the threshold."
    axes = Axis("threshold"), _share("")
    return Chart("The threshold's trade-off", *axes, tuple(layers), Axis(labels=names), caption)


def _calibration_chart(classes: Sequence[str], curves: Mapping[int, Curve]) -> Chart:
    lines = {}
    for code in _drawn(curves):
        n, given, seen = curves[code].bins
        lines[classes[code]] = given[n > 0] / n[n > 0], seen[n > 0] / n[n > 0]
    line, axes = _lines(lines), (_share("predicted chance"), _share("share that happened"))
    layers = _DIAGONAL, line, replace(line, mark="point")
    caption = "Chances that can be taken at face value lie on the dashed line."
    return Chart("Calibration", *axes, layers, Axis("class", labels=tuple(lines)), caption)


def dot_step(n_rows: int) -> int:
    """One row in this many is drawn."""
    return -(-n_rows // _MOST_DOTS)


def agreement_chart(name: str, y: Floats, x: Floats, step: int) -> Iterator[Chart]:
    """From the actual and the predicted values in one row of every ``step``."""
    if not len(x):
        return
    ends = min(x.min(), y.min()), max(x.max(), y.max())
    caption = "Exact predictions would lie on the dashed line."
    caption += f" Drawn from a sample of {len(x):,} rows." * (step > 1)
    layers = Layer("point", x, y, opacity=0.5), Layer("line", ends, ends, tone="ink", dashed=True)
    axes = Axis(f"predicted {name}"), Axis(f"actual {name}")
    yield Chart("Actual against predicted", *axes, layers, caption=caption)
