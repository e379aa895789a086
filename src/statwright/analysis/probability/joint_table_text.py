"""A joint table as a Result, with its margins and any weighted sum of the two variables."""

from collections.abc import Iterator, Sequence
from math import isnan
from typing import Any

import numpy as np

from statwright.analysis.probability.joint_table import JointTable
from statwright.analysis.probability.results import JointResult
from statwright.analysis.probability.sharpe import SHARPE_NOTE, SharpeRatio
from statwright.analysis.probability.wording import RCode, moment, r, table_of, typed
from statwright.core import cells, words
from statwright.core.blocks import Block, Facts, Grid
from statwright.core.charts import Axis, Chart, Layer, Mark
from statwright.core.errors import StatwrightError
from statwright.core.rows import Row
from statwright.core.spelling import option

_MOST_ACROSS = 12


def joint_result(
    joint: JointTable, weights: Sequence[float] | None, risk_free: float | None
) -> JointResult:
    if len(weights or ()) != 2 and (weights is not None or risk_free is not None):
        raise StatwrightError(
            f"Give a weight for X and one for Y, as in {option('weights', [0.6, 0.4])}."
        )
    values: dict[str, Any] = {
        f"{figure}_{name}": getattr(own, figure)
        for name, own in zip("xy", joint.moments, strict=True)
        for figure in ("mean", "variance", "sd")
    }
    values |= {
        "mean_of_product": joint.mean_of_product,
        "covariance": joint.covariance,
        "correlation": joint.correlation,
        "independent": joint.is_independent,
    }
    rows = dict(zip("XY", joint.moments, strict=True))
    sentences, notes = [_relation(joint)], list(joint.notes)
    shown = {"E(XY)": moment(joint.mean_of_product), "covariance": moment(joint.covariance)}
    shown["correlation"] = _correlation(joint)
    if weights:
        a, b = weights
        rows[name := _sum_of(a, b)] = total = joint.weighted_sum(a, b)
        values |= {
            "weights": (a, b),
            "mean": total.mean,
            "variance": total.variance,
            "sd": total.sd,
        }
        said = f"For {name}, the mean is {moment(total.mean)} and the SD is {moment(total.sd)}"
        if risk_free is not None:
            sharpe = SharpeRatio.of(total.mean, total.sd, risk_free)
            values, shown = values | sharpe.values, shown | sharpe.shown
            said, notes = f"{said}; {sharpe.clause}", [*notes, SHARPE_NOTE]
        sentences.insert(0, f"{said}.")
    lines = tuple(
        (name, moment(own.mean, own.sd), moment(own.variance), moment(own.sd))
        for name, own in rows.items()
    )
    return JointResult(
        "dist_joint",
        " ".join(sentences),
        values,
        _tables(joint),
        notes=notes,
        title="The joint distribution of X and Y",
        r_call=_r_call(joint),
        body=[
            *_table_grid(joint),
            Grid(("", "mean", "variance", "SD"), lines),
            Facts.of(shown),
            _chart(joint),
        ],
    )


def _sum_of(a: float, b: float) -> str:
    first = "−" * (a < 0) + typed(abs(a)) * (abs(a) != 1)
    return f"{first}X {'−' if b < 0 else '+'} {typed(abs(b)) * (abs(b) != 1)}Y"


def _correlation(joint: JointTable) -> cells.Number:
    """With the digits to show that it is not quite perfect."""
    return cells.number(joint.correlation, spread=1 - abs(round(joint.correlation, 12)))


def _relation(joint: JointTable) -> str:
    if isnan(joint.correlation):
        fixed = "Y" if joint.moments[0].sd else "X"
        return f"{fixed} does not vary, so the covariance is 0 and there is no correlation."
    if joint.is_independent:
        return "X and Y are independent, so their covariance and correlation are 0."
    if not joint.covariance:
        return "X and Y have a covariance and a correlation of 0, yet they are not independent."
    return (
        f"X and Y have a covariance of {words.number(joint.covariance)} and a correlation of "
        f"{_correlation(joint)}."
    )


def _tables(joint: JointTable) -> dict[str, Sequence[Row]]:
    x, y = np.meshgrid(joint.x, joint.y, indexing="ij")
    given_x, given_y = joint.conditionals
    fields = {"x": x, "y": y, "probability": joint.chances}
    fields |= {"y_given_x": given_x, "x_given_y": given_y}
    return {
        "joint": table_of(**{name: own.ravel() for name, own in fields.items()}),
        "marginals": table_of(
            variable="x" * len(joint.x) + "y" * len(joint.y),
            value=np.append(joint.x, joint.y),
            probability=np.append(*joint.margins),
            mean_of_other=np.append(given_x @ joint.y, joint.x @ given_y),
        ),
    }


def _table_grid(joint: JointTable) -> Iterator[Block]:
    """A wide table shows its first columns, and its margin."""
    of_x, of_y = joint.margins
    table = np.vstack([joint.chances, of_y])[:, :_MOST_ACROSS]
    heads = [*(f"X = {typed(x)}" for x in joint.x), "P(Y = y)"]
    lines: tuple[tuple[cells.Cell, ...], ...] = tuple(
        (head, *map(cells.number, row), cells.number(total))
        for head, row, total in zip(heads, table, [*of_x, 1], strict=True)
    )
    headers = ("", *(f"Y = {typed(y)}" for y in joint.y[:_MOST_ACROSS]), "P(X = x)")
    note = f"The first {_MOST_ACROSS} of {len(of_y)} values of Y." * (len(of_y) > _MOST_ACROSS)
    yield Grid(headers, lines, caption="Joint chances", totals=(len(of_x),), note=note)


def _chart(joint: JointTable) -> Chart:
    xs, ys = (tuple(map(words.as_written, own)) for own in (joint.x, joint.y))
    across, down, chances = ys * len(xs), [x for x in xs for _ in ys], joint.chances.ravel()
    texts = [words.number(p, 2) for p in chances]
    marks: tuple[Mark, ...] = (
        ("cell", "text") if max(len(xs), len(ys)) <= _MOST_ACROSS else ("cell",)
    )
    layers = tuple(Layer(mark, across, down, value=chances, text=texts) for mark in marks)
    axes = Axis("Y", labels=ys), Axis("X", labels=xs)
    return Chart("The chance of each pair", *axes, layers, Axis("probability"))


def _r_call(joint: JointTable) -> str:
    pairs, chances = r("expand.grid", y=joint.y, x=joint.x), joint.chances.ravel()
    return r("cov.wt", RCode(f"{pairs}[2:1]"), chances, cor=True, method="ML")
