"""What ``learn`` found, as a Result."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from statwright.analysis.learn import gains, model_charts, result_text, score_charts, tree_view
from statwright.analysis.learn.drivers import drivers_of
from statwright.analysis.learn.drivers_text import drivers_section, drivers_sentence
from statwright.analysis.learn.explanation import importance, model_records
from statwright.analysis.learn.findings import model_findings
from statwright.analysis.learn.learning import Learned
from statwright.analysis.learn.model_names import tested_models
from statwright.analysis.learn.scorecard import TITLES, Calls, Scorecard, shown, span
from statwright.analysis.learn.screening_text import screening_findings
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid, Section
from statwright.core.charts import Chart
from statwright.core.result import Result
from statwright.core.rows import Record
from statwright.core.spelling import option
from statwright.models.learned.model import called
from statwright.numerics.sweeps import Sweep, ranked_classes

_UNSHOWN = ("negative_predictive_value", "false_positive_rate", "false_negative_rate", "mse")


def learning_result(learned: Learned) -> Result:
    cases, request, tested = learned.cases, learned.request, learned.validation
    findings, calls = [*screening_findings(cases), *model_findings(learned)], None
    if cases.classes:
        labels = called(tested.predicted, request.threshold)
        calls = Calls(cases.classes, tested.y, labels, tested.uncertainty)
        advice = f", and move {option('threshold')} to trade one for the other"
        findings += calls.imbalance(request.target, advice if len(cases.classes) == 2 else "")
    card = Scorecard.of(tested.scores, tested.uncertainty, tested.baselines, calls)
    chosen, lost = learned.choice.chosen, sum(cases.rare.values())
    values: Record = {
        "target": request.target,
        "chosen_model": chosen.name,
        "scored_models": list(tested_models(learned)),
        "n": cases.used.n - lost,
        "n_dropped": cases.used.n_dropped + lost,
        "n_sampled": len(cases),
        "n_tested": len(tested.y),
        **({"n_clusters": cases.n_clusters} if cases.structure.cluster else {}),
        "features": [column.name for column in cases.features],
        "baseline": tested.contest.hardest,
        "beats_baseline": tested.beats_baseline,
        **card.values,
    }
    ranked = importance(learned)
    drivers, event = drivers_of(learned, ranked), cases.classes[1] if cases.classes else None
    tables: dict[str, list[Record]] = {
        "drivers": [driver.record() for driver in drivers],
        "scores": list(card.records.values()),
        "gains": _gains(learned),
        "models": list(model_records(learned)),
        "importance": ranked,
        "left_out": [{"name": name, "reason": why} for name, why in cases.left_out.items()],
        "tree": tree_view.tree_records(learned),
    }
    body: list[Block] = [drivers_section(cases.target, drivers)] if drivers else []
    body += [replace(card.grid(_UNSHOWN), title="Scores" * bool(drivers))]
    body += calls.grids() if calls else ()
    score_figures = list(_score_charts(learned, calls))
    if tables["gains"] and tested.beats_baseline:
        body.append(gains.gains_grid(tables["gains"], request.target, event))
        score_figures += gains.gains_charts(tables["gains"], request.target, event)
    if len(tables["models"]) > 1:
        body.append(_model_grid(learned, tables["models"]))
    if tables["tree"]:
        body.append(tree_view.tree_sketch(tables["tree"]))
    for title, charts in (
        ("How well it predicts", score_figures),
        ("What it learned", _model_charts(learned, tables)),
    ):
        body.append(Section(title, tuple(charts), "gallery", page_only=True))
    sentences = drivers_sentence(cases.target, drivers), *result_text.conclusion(learned, card)
    return Result(
        method="learn",
        title=f"Predicting {request.target}",
        conclusion=" ".join(filter(None, sentences)),
        values=values,
        tables=tables | card.tables,
        findings=findings,
        notes=list(result_text.notes(learned)),
        body=body,
    )


def _gains(learned: Learned) -> list[Record]:
    tested = learned.validation
    if len(learned.cases.classes) > 2:
        return []
    actual = tested.y.astype(np.float64)
    return gains.gains_records(actual, tested.predicted[:, -1], tested.uncertainty.weights)


def _model_grid(learned: Learned, records: Sequence[Record]) -> Grid:
    score, interval = records[0]["score"], words.confidence(learned.request.level)
    rows: tuple[tuple[cells.Cell, ...], ...] = tuple(
        (
            row["model"] + " (chosen)" * row["chosen"],
            row["setting"],
            shown(score, row["estimate"]),
            span(row),
            cells.number(row["squared_error"]),
            cells.number(row["std_error"], 2) if row["std_error"] else "best",
        )
        for row in records
    )
    error = model_charts.error_name(learned.cases)
    headers = ("model", "setting", TITLES[score], interval, error, "SE from best")
    return Grid(headers, rows, title="Scores that made the choice, and so may flatter it")


def _score_charts(learned: Learned, calls: Calls | None) -> Iterator[Chart]:
    tested, threshold = learned.validation, learned.request.threshold or 0.5
    if calls is None:
        step = score_charts.dot_step(len(tested.y))
        dots = tested.y[::step], tested.predicted[::step, 0]
        yield from score_charts.agreement_chart(learned.request.target, *dots, step)
        return
    y, chances, weights = tested.y, tested.predicted, tested.uncertainty.weights
    curves = {
        code: Sweep.of_rows(y == code, chances[:, code], weights)[0].curve()
        for code in ranked_classes(calls.counts.sum(axis=1))
    }
    yield from score_charts.class_charts(calls.classes, calls, curves, threshold, chances=True)


def _model_charts(learned: Learned, tables: dict[str, list[Record]]) -> Iterator[Chart]:
    if ranked := tables["importance"]:
        yield model_charts.importance_chart(ranked, model_charts.error_name(learned.cases))
    if tables["tree"]:
        yield tree_view.tree_chart(tables["tree"])
    yield from model_charts.boundary_chart(learned, [record["name"] for record in ranked])
    yield from model_charts.curve_charts(learned)
