"""The answer, in a few sentences for a reader who will go no further."""

from collections.abc import Iterator

from statwright.analysis.learn.baselines import guess_called
from statwright.core import words
from statwright.core.blocks import Text
from statwright.methods.structure.names import units_called
from statwright.methods.structure.text import Doubt
from statwright.reports.records import point
from statwright.reports.rows import ANCHOR
from statwright.reports.target.associations_text import LEAKS, SET_ASIDE, anchor_of, grade, in_units
from statwright.reports.target.evidence import TargetEvidence
from statwright.reports.target.problems import pressing
from statwright.reports.target.profiles import AnyProfile

_MOST_POINTS, _NOTABLE = 5, 0.1


def conclusion(evidence: TargetEvidence) -> str:
    target, supported, tried = evidence.target, evidence.supported, len(evidence.associations)
    doubts = evidence.rows.doubts
    if doubts and not supported and (not tried or any(a.in_doubt for a in evidence.associations)):
        doubt = doubts[0].evidence
        assert isinstance(doubt, Doubt)
        return f"What goes with {target} depends on one thing. {doubt.question}"
    if not tried:
        return f"No column of {evidence.table.name} could be tested against {target}."
    columns = words.counted(tried, "column")
    if not supported:
        return f"Of {columns} tried, none goes with {target} more than chance would explain."
    first, size = supported[0], grade(evidence, supported[0].strength)
    if len(supported) == 1:
        only = f" Of {columns} tried one at a time, no other is clear." * (tried > 1)
        return f"{target} has a {size} link with {first.column}.{only}"
    some = f"{len(supported):,} of the {columns}" if len(supported) < tried else f"all {columns}"
    opening = f"{target} is clearly linked with {'both columns' if tried == 2 else some} tried."
    rivals = [one.column for one in supported if one.strength >= first.interval[0]]
    if len(rivals) == 1:
        return f"{opening} The closest link, a {size} one, is with {first.column}."
    return (
        f"{opening} The closest are {words.listing(rivals, most=3)}, too near each other to rank."
    )


def points(evidence: TargetEvidence) -> list[Text]:
    """What could mislead is never crowded out by a further association."""
    first, *further = [*evidence.rows.questions[:1], *_answers(evidence)]
    warnings, predicted = list(_warnings(evidence)), list(_prediction(evidence))
    room = _MOST_POINTS - 2 - len(warnings)
    # A question takes the first place, and must not crowd out the leading link.
    predicted = predicted[: max(room - bool(evidence.rows.doubts), 0)]
    chosen = [first, *further[: max(room - len(predicted), 0)], *warnings, *predicted]
    return [
        *chosen,
        *([] if chosen[1:] or evidence.rows.doubts else [_rows(evidence)]),
        _limit(evidence),
    ]


def _told(evidence: TargetEvidence, profile: AnyProfile) -> Text:
    name = profile.association.column
    text = in_units(evidence.table, evidence.target, profile)
    if doubt := evidence.doubts.get(name):
        text += f" But that {doubt.clause}."
    return point(text, anchor_of(evidence, name))


def _answers(evidence: TargetEvidence) -> Iterator[Text]:
    if evidence.profiles:
        first, *rest = evidence.profiles
        yield _told(evidence, first)
        # The model's columns are unlike each other, so each of them is news.
        fresh = set(evidence.model.columns) - evidence.doubts.keys()
        for profile in rest:
            one = profile.association
            if one.column in fresh and one.strength >= _NOTABLE * evidence.ceiling:
                yield _told(evidence, profile)
    elif any(one.in_doubt for one in evidence.associations):
        names = words.listing([one.column for one in evidence.associations if one.in_doubt], most=3)
        yield point(f"If not, {evidence.target} goes with {names}.", "associations")
    elif evidence.associations:
        n, floor = evidence.detectable_among(evidence.associations)
        missed = {"strong": "even a strong", "moderate": "even a moderate", "weak": "a weak"}
        if (size := grade(evidence, floor)) in missed:
            text = f"That is no proof of no link: {n:,} rows could miss {missed[size]} one."
        else:
            text = f"With {n:,} rows, any steady link that was missed is very weak."
        yield point(text, "limits")
    elif not evidence.rows.doubts:
        text = "Every other column was set aside, each for a reason that is listed."
        yield point(text, SET_ASIDE if evidence.set_aside else "associations")


def _warnings(evidence: TargetEvidence) -> Iterator[Text]:
    if leaked := evidence.leaked:
        give, was = ("gives", "was") if len(leaked) == 1 else ("give", "were")
        told = f"{words.listing(leaked, most=3)} {give} {evidence.target} away"
        yield point(f"{told}, and {was} set aside.", LEAKS)
    cautions = (f for f in evidence.rows.findings if f.severity == "caution" and evidence.supported)
    yield from (point(caution.message, ANCHOR) for caution in list(cautions)[:1])
    if text := pressing(evidence):
        yield point(text, "problems")
    first = evidence.profiles[0].association.column if evidence.profiles else ""
    later = [(name, doubt) for name, doubt in evidence.doubts.items() if name != first]
    for name, doubt in sorted(later, key=lambda item: item[1].held.fate == "vanishes")[:1]:
        text = f"{name} goes with {evidence.target} too, but that link {doubt.clause}."
        yield point(text, evidence.doubt_anchor(name))


def _prediction(evidence: TargetEvidence) -> Iterator[Text]:
    run, target = evidence.prediction.run, evidence.target
    if run is None:
        return
    scores, roles = run.scores, run.structure
    rival = guess_called(run.baseline, classes="accuracy" in scores)
    commonest = "the commonest" if run.baseline == "mean" else rival
    unseen = "later rows" if roles.time else "rows it had not seen"
    if roles.cluster and not roles.time:
        unseen = (
            f"{units_called(roles.cluster) or f'units of {roles.cluster}'} that it had not seen"
        )
    if not evidence.predicts and roles.time:
        rival = rival if run.baseline != "mean" else "a plain guess"
        text = f"On later rows, a model could not be shown to predict {target} better than {rival}."
        if error := scores.get("mae"):
            own, guess = words.number(error.estimate, 3), words.number(error.baseline, 3)
            text = f"{text[:-1]}: it was off by {own} on average, against {guess}."
    elif not evidence.predicts:
        text = f"A model could not be shown to predict {target} better than a plain guess."
    elif "accuracy" not in scores:
        error = scores["mae"]
        own, guess = words.number(error.estimate, 3), words.number(error.baseline, 3)
        text = (
            f"On {unseen}, a model's predictions of {target} were off by {own} on "
            f"average, against {guess} for {rival}."
        )
        if error.estimate > 0.95 * error.baseline:
            text = f"A model predicts {target} only slightly better than {rival} does."
    elif (right := scores["accuracy"]).conf_low > right.baseline:
        own, guess = words.percent(right.estimate, 0), words.percent(right.baseline, 0)
        text = (
            f"On {unseen}, a model got {target} right {own} of the time, against "
            f"{guess} for always guessing {commonest}."
        )
    else:
        text = (
            f"A model can rank cases by how likely each {target} is (AUC "
            f"{words.fixed(scores['auc'].estimate)}, against 0.5 for guessing), but it is right "
            f"little more often than always guessing {commonest}."
        )
    yield point(text, "prediction")


def _rows(evidence: TargetEvidence) -> Text:
    lost = evidence.table.n - evidence.n
    rest = f"; {lost:,} {words.agree(lost, 'has', 'have')} no {evidence.target}" * bool(lost)
    return point(
        f"This rests on {words.counted(evidence.n, 'row')}{rest}.", "problems" * bool(lost)
    )


def _limit(evidence: TargetEvidence) -> Text:
    text = f"What {evidence.target} depends on may not be among these columns."
    if evidence.supported:
        text = f"These are associations, and do not show what would change {evidence.target}."
    return point(text, "limits")
