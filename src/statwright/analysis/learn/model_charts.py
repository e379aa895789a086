"""Charts of what a model learned, and of how its error depends on complexity and on rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from statwright.analysis.learn.cases import LearningCases
from statwright.analysis.learn.export import LinearMachine
from statwright.analysis.learn.learners import LEARNERS
from statwright.analysis.learn.learning import Learned
from statwright.charting.common import MOST_COLOURS, axis_of, pluck
from statwright.core import words
from statwright.core.charts import Axis, Chart, Layer, Values
from statwright.core.rows import Record
from statwright.models.learned.model import called
from statwright.models.learned.preparation import prepared
from statwright.numerics.arrays import Floats

_PARTS = ("training", "validation")
_MOST_BARS, _CELLS, _MOST_DOTS = 15, 40, 400
_SOLVER_TOLERANCE = 1e-3
_HELD = " Other columns are held at their median or commonest value."


def error_name(cases: LearningCases) -> str:
    return "Brier score" if cases.classes else "MSE"


def _errors(title: str, x: Axis, places: Values, errors: Values, y: str, caption: str) -> Chart:
    """``errors`` holds those in training, and then those in validation."""
    across, parts = [*places] * 2, [part for part in _PARTS for _ in places]
    layers = Layer("line", across, errors, group=parts), Layer("point", across, errors, group=parts)
    return Chart(title, x, Axis(y, zero=True), layers, Axis(labels=_PARTS), caption)


def curve_charts(learned: Learned) -> Iterator[Chart]:
    name, setting = next(iter(learned.choice.chosen.settings.items()))
    learner, error = LEARNERS[name], error_name(learned.cases)
    curve = next(c.curve for c in learned.choice.candidates if c.name == name)
    if len(curve) > 1:
        settings, training, validation = zip(*curve, strict=True)
        labels = tuple(f"{value:g}" for value in settings)
        axis = Axis(f"{learner.parameter} of {learner.title} (simpler to the left)", labels=labels)
        caption = f"Where the lines part, the model is learning noise. {setting:g} was chosen."
        yield _errors("Error by complexity", axis, labels, training + validation, error, caption)
    if len(learned.growth) > 1:
        sizes, training, validation = zip(*learned.growth, strict=True)
        axis = Axis("training rows", "whole", zero=True)
        caption = "On one fold. If the validation error is still falling, more rows would help."
        yield _errors("Learning curve", axis, sizes, training + validation, error, caption)


def importance_chart(records: Sequence[Record], error: str) -> Chart:
    top = records[:_MOST_BARS]
    names = pluck(top, "name")
    bars = Layer("bar", pluck(top, "estimate"), names)
    ranges = Layer("rule", pluck(top, "conf_low"), names, pluck(top, "conf_high"), tone="ink")
    x, y = Axis(f"rise in {error} when the column is shuffled", zero=True), Axis(labels=(*names,))
    caption = "What the model leans on in held-out rows, which need not be what causes the outcome."
    caption += " Related columns share their importance."
    return Chart("Permutation importance", x, y, (bars, ranges), caption=caption)


def boundary_chart(learned: Learned, ranked: Sequence[str]) -> Iterator[Chart]:
    """The predictions over the two most important number columns."""
    cases, names = learned.cases, [column.name for column in learned.cases.features]
    varied = (j for j in map(names.index, ranked) if cases.features[j].type == "number")
    pair = [j for j in varied if np.nanmin(cases.raw[:, j]) < np.nanmax(cases.raw[:, j])][:2]
    if len(pair) < 2 or len(cases.classes) > MOST_COLOURS:
        return
    ends = [(np.nanmin(cases.raw[:, j]), np.nanmax(cases.raw[:, j])) for j in pair]
    edges = [np.linspace(*limits, _CELLS + 1) for limits in ends]
    x, y = (grid.ravel() for grid in np.meshgrid(edges[0][:-1], edges[1][:-1]))
    x2, y2 = (grid.ravel() for grid in np.meshgrid(edges[0][1:], edges[1][1:]))
    raw = np.tile(_typical(cases), (len(x), 1))
    raw[:, pair] = np.column_stack([x / 2 + x2 / 2, y / 2 + y2 / 2])
    machine = learned.model.predictor
    if isinstance(machine, LinearMachine) and len(cases.classes) == 2:
        yield _margin_chart(learned, machine, pair, ends)
        return
    predicted, dots = learned.model.predict(raw), cases.raw[:_MOST_DOTS, pair].T
    if cases.classes:
        labels = np.array(cases.classes, object)
        regions = labels[called(predicted, learned.request.threshold)]
        cells = Layer("cell", x, y, x2, y2, group=regions, opacity=0.22)
        points = Layer("point", dots[0], dots[1], group=labels[cases.y[:_MOST_DOTS]])
    else:
        cells = Layer("cell", x, y, x2, y2, value=predicted[:, 0])
        points = Layer("point", dots[0], dots[1], tone="ink", opacity=0.3)
    held = _HELD * (len(names) > 2)
    across, up = (axis_of(cases.features[j], limits=e) for j, e in zip(pair, ends, strict=True))
    title = "Decision boundary" if cases.classes else "Predicted surface"
    caption = f"Shading is the prediction, and dots are {words.counted(dots.shape[1], 'case')}."
    legend = Axis(cases.target.name, labels=cases.classes)
    yield Chart(title, across, up, (cells, points), legend, caption + held)


def _margin_chart(
    learned: Learned, machine: LinearMachine, pair: list[int], ends: Sequence[tuple[float, float]]
) -> Chart:
    """The boundary and its margins over two columns, with the support vectors marked."""
    cases, model = learned.cases, learned.model

    def decision(raw: Floats) -> Floats:
        return machine.decision.predict(prepared(model.encoders, raw))[:, 0]

    (left, right), (bottom, top) = ends
    corners = np.array([(left, bottom), (right, bottom), (right, top), (left, top)])
    raw = np.tile(_typical(cases), (len(corners), 1))
    raw[:, pair] = corners
    lines = [
        Layer(
            "rule", ends_x[:1], ends_y[:1], ends_x[1:], ends_y[1:], tone="ink", dashed=bool(height)
        )
        for height in (0, -1, 1)
        if len(crossed := _crossings(corners, decision(raw) - height)) == 2
        for ends_x, ends_y in [crossed.T]
    ]
    trained = cases.take(np.arange(min(len(cases), learned.plan.most_rows["svm"])))
    supports = (2 * trained.y - 1) * decision(trained.raw) <= 1 + _SOLVER_TOLERANCE
    x, y = trained.raw[:_MOST_DOTS, pair].T
    marked, labels = supports[:_MOST_DOTS], np.array(cases.classes, object)[trained.y[:_MOST_DOTS]]
    dots = [
        Layer("point", x[rows], y[rows], group=labels[rows], opacity=opacity)
        for rows, opacity in ((~marked, 0.25), (marked, 1.0))
    ]
    width = 2 / (np.linalg.norm(machine.decision.weights[0]) or np.nan)
    caption = (
        f"The solid line is the boundary, and the dashed ones its margin, which is "
        f"{words.number(width, 2)} SDs wide. Solid dots are support vectors, on the margin or on "
        f"its wrong side: {supports.sum():,} of the {words.counted(len(trained), 'row')}."
    )
    caption += f" {len(x):,} rows are drawn." * (len(x) < len(trained))
    caption += _HELD * (len(cases.features) > 2)
    across, up = (axis_of(cases.features[j], limits=e) for j, e in zip(pair, ends, strict=True))
    legend = Axis(cases.target.name, labels=cases.classes)
    return Chart("Boundary and margin", across, up, (*dots, *lines), legend, caption)


def _crossings(corners: Floats, heights: Floats) -> Floats:
    """Where a plane that has these heights at a box's corners passes 0 on the box's sides."""
    following, later = np.roll(corners, -1, axis=0), np.roll(heights, -1)
    crosses = (heights > 0) != (later > 0)
    along = heights[crosses] / (heights - later)[crosses]
    return corners[crosses] + along[:, None] * (following - corners)[crosses]


def _typical(cases: LearningCases) -> list[float]:
    present = (values[~np.isnan(values)] for values in cases.raw.T)
    return [
        float(np.bincount(values.astype(np.intp)).argmax() if c.is_labelled else np.median(values))
        for c, values in zip(cases.features, present, strict=True)
    ]
