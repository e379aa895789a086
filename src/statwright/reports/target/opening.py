"""The answer, in a few sentences for a reader who will go no further."""

from collections.abc import Iterator

from statwright.core import words
from statwright.core.blocks import Text
from statwright.reports.target.associations import detectable
from statwright.reports.target.associations_text import anchor_of, grade, in_units
from statwright.reports.target.evidence import TargetEvidence
from statwright.reports.target.problems import pressing
from statwright.reports.target.profiles import Profile

_MOST_POINTS, _NOTABLE = 5, 0.1
Point = tuple[str, str]
"""A sentence, and the anchor of its evidence."""


def conclusion(evidence: TargetEvidence) -> str:
    target, supported, tried = evidence.target, evidence.supported, len(evidence.associations)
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
    first, *further = _answers(evidence)
    warnings, predicted = list(_warnings(evidence)), list(_prediction(evidence))
    room = _MOST_POINTS - 2 - len(warnings)
    predicted = predicted[:room]
    chosen = [first, *further[: room - len(predicted)], *warnings, *predicted]
    chosen += [_rows(evidence)] * (len(chosen) < 2) + [_limit(evidence)]
    return [Text(text, "point", link) for text, link in chosen]


def _told(evidence: TargetEvidence, profile: Profile) -> Point:
    name = profile.association.column
    text = in_units(evidence.table, evidence.target, profile)
    if doubt := evidence.doubts.get(name):
        text += f" But that {doubt.clause}."
    return text, anchor_of(evidence, name)


def _answers(evidence: TargetEvidence) -> Iterator[Point]:
    if evidence.profiles:
        first, *rest = evidence.profiles
        yield _told(evidence, first)
        # The model's columns are unlike each other, so each of them is news.
        fresh = set(evidence.model.columns) - evidence.doubts.keys()
        for profile in rest:
            one = profile.association
            if one.column in fresh and one.strength >= _NOTABLE * evidence.ceiling:
                yield _told(evidence, profile)
    elif evidence.associations:
        n = sorted(one.pair.n for one in evidence.associations)[len(evidence.associations) // 2]
        floor = detectable(n, len(evidence.associations))
        missed = {"strong": "even a strong", "moderate": "even a moderate", "weak": "a weak"}
        if (size := grade(evidence, floor)) in missed:
            text = f"That is no proof of no link: {n:,} rows could miss {missed[size]} one."
        else:
            text = f"With {n:,} rows, any steady link that was missed is very weak."
        yield text, "limits"
    else:
        yield "Every other column was set aside, each for a reason that is listed.", "associations"


def _warnings(evidence: TargetEvidence) -> Iterator[Point]:
    if leaked := evidence.leaked:
        give, was = (
            words.agree(len(leaked), *pair) for pair in (("gives", "give"), ("was", "were"))
        )
        names = words.listing(leaked, most=3)
        yield f"{names} {give} {evidence.target} away, and {was} set aside.", "associations"
    if text := pressing(evidence):
        yield text, "problems"
    first = evidence.profiles[0].association.column if evidence.profiles else ""
    later = [(name, doubt) for name, doubt in evidence.doubts.items() if name != first]
    for name, doubt in sorted(later, key=lambda item: item[1].vanishes)[:1]:
        text = f"{name} goes with {evidence.target} too, but that link {doubt.clause}."
        yield text, evidence.doubt_anchor(name)


def _prediction(evidence: TargetEvidence) -> Iterator[Point]:
    result, target = evidence.prediction.result, evidence.target
    if result is None:
        return
    scores = {row["score"]: row for row in result.tables["scores"]}
    if not evidence.predicts:
        text = f"A model could not be shown to predict {target} better than a plain guess."
    elif "accuracy" not in scores:
        own, guess = (words.number(scores["mae"][field], 3) for field in ("estimate", "baseline"))
        text = (
            f"On rows it had not seen, a model's predictions of {target} were off by {own} on "
            f"average, against {guess} for guessing the mean."
        )
        if scores["mae"]["estimate"] > 0.95 * scores["mae"]["baseline"]:
            text = f"A model predicts {target} only slightly better than guessing the mean does."
    elif scores["accuracy"]["conf_low"] > scores["accuracy"]["baseline"]:
        own, guess = (words.percent(scores["accuracy"][f], 0) for f in ("estimate", "baseline"))
        text = (
            f"On rows it had not seen, a model got {target} right {own} of the time, against "
            f"{guess} for always guessing the commonest."
        )
    else:
        text = (
            f"A model can rank cases by how likely each {target} is (AUC "
            f"{words.fixed(scores['auc']['estimate'])}, against 0.5 for guessing), but it is right "
            "little more often than always guessing the commonest."
        )
    yield text, "prediction"


def _rows(evidence: TargetEvidence) -> Point:
    lost = evidence.table.n - evidence.n
    rest = f"; {lost:,} {words.agree(lost, 'has', 'have')} no {evidence.target}" * bool(lost)
    return f"This rests on {words.counted(evidence.n, 'row')}{rest}.", "problems"


def _limit(evidence: TargetEvidence) -> Point:
    if evidence.supported:
        return (
            f"These are associations, and do not show what would change {evidence.target}.",
            "limits",
        )
    return f"What {evidence.target} depends on may not be among these columns.", "limits"
