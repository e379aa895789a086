"""How well a learned model predicts and how that was tested, in sentences."""

from collections.abc import Iterator

from statwright.analysis.learn.baselines import guess_called
from statwright.analysis.learn.export import LinearMachine
from statwright.analysis.learn.learning import Learned
from statwright.analysis.learn.model_names import kept_model, tested_models, title_of
from statwright.analysis.learn.placement import series_columns
from statwright.analysis.learn.scorecard import TITLES, Scorecard, shown
from statwright.analysis.learn.validation import MOST_PERMUTED
from statwright.core import words
from statwright.methods.structure.text import counted_units


def conclusion(learned: Learned, card: Scorecard) -> Iterator[str]:
    cases, tested, target = learned.cases, learned.validation, learned.request.target
    name, calls, hardest = next(iter(card.records)), card.calls, tested.contest.hardest
    guess = guess_called(hardest, classes=bool(calls))
    against = "guessing" if calls and hardest == "mean" else guess
    score = f"an {TITLES[name]} of {card.stated(name)} for {against}"
    is_own = list(tested_models(learned)) == [learned.choice.chosen.name]
    model, where = kept_model(learned) if is_own else "", _where(learned)
    if tested.beats_baseline:
        by = f" by {model}" * is_own
        yield f"{words.capital(where)}, {target} is predicted{by} with {score}."
    elif cases.structure.time:
        worse = hardest != "mean" and tested.contest.is_beaten_by(hardest)
        verdict = "are worse than" if worse else "are not clearly better than"
        rival = "the last known " + ("class" if calls else "value")
        if tested.contest.beats("last_value") or worse:
            rival = guess
        elif hardest != "last_value" and not tested.contest.beats(hardest):
            rival += f" or than {against}"
        gave = f"{model} gave" if is_own else "they have"
        yield f"{words.capital(where)}, predictions of {target} {verdict} {rival}: {gave} {score}."
    else:
        gave = f"{model} gave" if is_own else "they have"
        gave = f"{where}, {gave}" if cases.structure.cluster else gave
        yield f"Predictions of {target} do not clearly beat the baseline: {gave} {score}."
    if calls:
        right, usual = (shown("accuracy", card.values[f"accuracy{e}"]) for e in ("", "_baseline"))
        found = f", and it finds {calls.found(1)}" * (len(calls.classes) == 2)
        yield f"Accuracy is {right}, against {usual} for {guess}{found}."
    if not is_own:
        yield _whose(learned)
    if weights := cases.structure.weights:
        yield f"The fit and the scores are weighted by {weights}."
    if leaks := [name for name, why in cases.left_out.items() if why == "leak"]:
        yield f"Left out for giving the answer away: {words.listing(leaks)}."
    elif kept := [name for leak in cases.leaks if leak.certain for name in leak.columns]:
        yield f"This rests on {words.listing(kept)}, which may give the answer away."


def _where(learned: Learned) -> str:
    roles = learned.cases.structure
    units = roles.cluster and counted_units(roles.cluster, learned.cases.n_clusters)
    if roles.time:
        return f"on later rows of {units}" if units else "on later rows"
    if not units:
        return "on held-out rows"
    return f"with {'some' if learned.request.holdout else 'each'} of {units} held out whole"


def _whose(learned: Learned) -> str:
    """The choice is made afresh for each test, and can fall otherwise on all the rows."""
    wins = [
        (title_of(name, learned.request.given), n) for name, n in tested_models(learned).items()
    ]
    (first, n), *others = wins
    earners = [f"{first} in {words.counted(n, 'test')}", *(f"{t} in {k}" for t, k in others)]
    who = words.listing(earners) if others else first + f" in all {n} tests" * (n > 1)
    return (
        f"Those scores were earned by {who}; on all the rows the choice fell to "
        f"{kept_model(learned)}, and that model is kept."
    )


def notes(learned: Learned) -> Iterator[str]:
    cases, request, several = learned.cases, learned.request, len(learned.plan.offered) > 1
    model = f"Model: {kept_model(learned, tuned=True)}"
    yield model + ", the simplest within one standard error of the best" * several + "."
    steps = "prepared, tuned and chosen" if several else "prepared and tuned"
    yield (
        f"Tested on {_design(learned)}. For each test the model was {steps} afresh, without those "
        "rows."
    )
    if cases.structure.time:
        yield _guesses(learned)
    if cases.structure.weights and cases.classes:
        yield "Counts of cases are weighted, to add up to the rows tested."
    names = [
        f"the season and weekday of {c.name}" if c.name == cases.calendar else c.name
        for c in cases.features
    ]
    yield f"Learned from {words.counted(len(cases), 'row')} of {words.listing(names, most=12)}."
    if len(names) > MOST_PERMUTED:
        yield f"Importance is not measured for over {MOST_PERMUTED} columns."
    if len(cases.classes) == 2:
        event, threshold = words.quoted(cases.classes[1]), request.threshold or 0.5
        yield f"A case is called {event} when its chance is {threshold:g} or more."
        if isinstance(learned.model.predictor, LinearMachine):
            yield "That chance is fitted to the distance from the machine's boundary."


def _design(learned: Learned) -> str:
    roles, folds = learned.cases.structure, learned.validation.folds
    design = words.counted(len(folds), "fold")
    if learned.request.holdout:
        design = f"a hold-out set of {words.counted(len(folds[0].rows), 'row')}"
    if roles.time:
        return f"{design}, later in {roles.time.clock.name} than the rows that trained for them"
    if roles.cluster:
        return f"{design}, with the rows of each {roles.cluster} kept together"
    return design + f", stratified by {learned.request.target}" * bool(learned.cases.classes)


def _guesses(learned: Learned) -> str:
    contest, classes = learned.validation.contest, bool(learned.cases.classes)
    errors = {guess: contest.error_of(guess) for guess in contest.guesses}
    each = (
        f"{words.number(error if classes else error**0.5, 3)} for "
        + guess_called(guess, classes=classes).replace("commonest class", "shares of the classes")
        for guess, error in errors.items()
    )
    within = words.listing(series_columns(learned.cases.structure))
    return (
        f"The model must beat each guess, and the best is the baseline: "
        f"{'a Brier score' if classes else 'an RMSE'} of {words.listing(each)}. The last known is "
        f"that of the period before{f', for the same {within}' * bool(within)}."
    )
