"""What ``learn`` found, as a Result."""

from collections import Counter
from collections.abc import Iterator, Sequence

from statwright.analysis.learn import model_charts, score_charts, tree_view
from statwright.analysis.learn.explanation import importance, model_records, setting_of
from statwright.analysis.learn.findings import model_findings
from statwright.analysis.learn.learners import LEARNERS
from statwright.analysis.learn.learning import Learned
from statwright.analysis.learn.scorecard import TITLES, Calls, Scorecard, shown, span
from statwright.analysis.learn.screening_text import screening_findings
from statwright.analysis.learn.selection import Settings
from statwright.analysis.learn.validation import MOST_PERMUTED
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
        "n": cases.used.n - lost,
        "n_dropped": cases.used.n_dropped + lost,
        "n_sampled": len(cases),
        "n_tested": len(tested.y),
        "features": [column.name for column in cases.features],
        "beats_baseline": tested.beats_baseline,
        **card.values,
    }
    tables: dict[str, list[Record]] = {
        "scores": list(card.records.values()),
        "models": list(model_records(learned)),
        "importance": importance(learned),
        "left_out": [{"name": name, "reason": why} for name, why in cases.left_out.items()],
        "tree": tree_view.tree_records(learned),
    }
    body: list[Block] = [card.grid(_UNSHOWN), *(calls.grids() if calls else ())]
    if len(tables["models"]) > 1:
        body.append(_model_grid(learned, tables["models"]))
    if tables["tree"]:
        body.append(tree_view.tree_sketch(tables["tree"]))
    for title, charts in (
        ("How well it predicts", _score_charts(learned, calls)),
        ("What it learned", _model_charts(learned, tables)),
    ):
        body.append(Section(title, tuple(charts), "gallery", page_only=True))
    return Result(
        method="learn",
        title=f"Predicting {request.target}",
        conclusion=_conclusion(learned, card),
        values=values,
        tables=tables | card.tables,
        findings=findings,
        notes=list(_notes(learned, tables["importance"])),
        body=body,
    )


def titled(settings: Settings, *, tuned: bool = False) -> str:
    """A model's name within a sentence."""
    titles = [
        LEARNERS[name].title + (f" ({text})" if tuned and (text := setting_of(name, value)) else "")
        for name, value in settings.items()
    ]
    return f"a consensus of {words.listing(titles)}" if titles[1:] else titles[0]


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


def _conclusion(learned: Learned, card: Scorecard) -> str:
    name, calls = next(iter(card.records)), card.calls
    model, target = titled(learned.choice.chosen.settings), learned.request.target
    score = f"an {TITLES[name]} of {card.stated(name)} for guessing{'' if calls else ' the mean'}"
    text = f"On held-out rows, {target} is predicted by {model} with {score}."
    if not learned.validation.beats_baseline:
        text = f"Predictions of {target} do not clearly beat the baseline: {model} gave {score}."
    if calls:
        right, usual = (shown("accuracy", card.values[f"accuracy{e}"]) for e in ("", "_baseline"))
        text += f" Accuracy is {right}, against {usual} for the commonest class"
        text += f", and it finds {calls.found(1)}." if len(calls.classes) == 2 else "."
    if leaks := [name for name, why in learned.cases.left_out.items() if why == "leak"]:
        text += f" Left out for giving the answer away: {words.listing(leaks)}."
    elif kept := [name for leak in learned.cases.leaks if leak.certain for name in leak.columns]:
        text += f" This rests on {words.listing(kept)}, which may give the answer away."
    return text


def _notes(learned: Learned, importance: Sequence[Record]) -> Iterator[str]:
    cases, request, folds = learned.cases, learned.request, learned.validation.folds
    model = f"Model: {titled(learned.choice.chosen.settings, tuned=True)}"
    several = len(learned.plan.offered) > 1
    yield model + ", the simplest within one standard error of the best" * several + "."
    design = f"{len(folds)} folds"
    if request.holdout:
        design = f"a hold-out set of {words.counted(len(folds[0].rows), 'row')}"
    if request.time:
        design += f", later in {request.time} than the rows that trained for them"
    elif cases.grouped_by:
        design += f", with the rows of each {cases.grouped_by} kept together"
    elif cases.classes:
        design += f", stratified by {request.target}"
    steps = "prepared, tuned and chosen" if several else "prepared and tuned"
    yield f"Tested on {design}. For each test the model was {steps} afresh, without those rows."
    wins = Counter(fold.name for fold in folds)
    if set(wins) != {learned.choice.chosen.name}:
        tally = words.listing(f"{name} in {count}" for name, count in wins.most_common())
        yield f"The scores are those of this way of choosing, which in the tests took {tally}."
    names = [column.name for column in cases.features]
    yield f"Learned from {words.counted(len(cases), 'row')} of {words.listing(names, most=12)}."
    if leading := [record["name"] for record in importance if record["conf_low"] > 0]:
        yield f"It leans most on {words.listing(leading[:3])}."
    if len(names) > MOST_PERMUTED:
        yield f"Importance is not measured for over {MOST_PERMUTED} columns."
    if len(cases.classes) == 2:
        event, threshold = words.quoted(cases.classes[1]), request.threshold or 0.5
        yield f"A case is called {event} when its chance is {threshold:g} or more."
