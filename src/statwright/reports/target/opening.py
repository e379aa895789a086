"""The answer, in a few sentences for a reader who will go no further."""

from collections.abc import Iterator, Sequence

from statwright.analysis.learn.baselines import guess_called
from statwright.core import words
from statwright.core.blocks import Text
from statwright.methods.structure.names import units_called
from statwright.methods.structure.text import Doubt
from statwright.reports.profile_text import further_links, why_unclear
from statwright.reports.records import point
from statwright.reports.rows import ANCHOR
from statwright.reports.target.associations_text import LEAKS, SET_ASIDE, anchor_of, grade
from statwright.reports.target.evidence import TargetEvidence
from statwright.reports.target.problems import pressing

_MOST_TOLD, _MOST_LISTED, _NOTABLE = 3, 7, 0.1
_FADES = "no longer clear once the model's other columns are held fixed"


def conclusion(evidence: TargetEvidence) -> str:
    said = [evidence.story.level, _set_aside(evidence), _links(evidence), evidence.rows.statement]
    if any(one.pair.measure == "changes" for one in evidence.associations):
        said.append("Series are related by their changes, apart from any trend or season.")
    return " ".join(filter(None, said))


def _set_aside(evidence: TargetEvidence) -> str:
    if not (names := [*evidence.leaked, *evidence.made_with]):
        return ""
    how = words.agree(len(names), "gives {} away, and was", "give {} away, and were")
    if not evidence.leaked:
        how = words.agree(len(names), "is tied to {} by", "are tied to {} by")
        how += f" construction, and {words.agree(len(names), 'was', 'were')}"
    return f"{words.listing(names, most=3)} {how.format(evidence.target)} set aside."


def _links(evidence: TargetEvidence) -> str:
    target, supported, tried = evidence.target, evidence.supported, len(evidence.associations)
    doubts = evidence.rows.doubts
    if doubts and not supported and (not tried or any(a.in_doubt for a in evidence.associations)):
        doubt = doubts[0].evidence
        assert isinstance(doubt, Doubt)
        return f"What goes with {target} depends on one thing. {doubt.question}"
    other = "other " * bool(evidence.leaked or evidence.made_with)
    if not tried and evidence.story.points and not other:
        return ""
    if not tried:
        return f"No {other}column of {evidence.table.name} could be tested against {target}."
    columns = words.counted(tried, f"{other}column")
    if not supported:
        goes = "changes along" if evidence.rows.roles.time else "goes"
        return f"Of {columns} tried, none {goes} with {target} more than chance would explain."
    first = evidence.by_column[next(iter(evidence.profiles))]
    size = grade(evidence, first.strength)
    if len(supported) == 1:
        only = f" Of {columns} tried one at a time, no other is clear." * (tried > 1)
        return f"{target} has a {size} link with {first.column}.{only}"
    some = f"{len(supported):,} of the {columns}" if len(supported) < tried else f"all {columns}"
    charted = (one for one in supported if one.column in evidence.profiles)
    rivals = [one.column for one in charted if one.strength >= first.interval[0]]
    return (
        f"Taken one at a time, {f'both {other}columns' if tried == 2 else some} tried go with "
        f"{target}, most closely {words.listing(rivals[:3] or [first.column])}."
    )


def points(evidence: TargetEvidence) -> list[Text]:
    chosen = [
        *evidence.rows.questions[:1],
        *[point(evidence.exact_link, LEAKS)] * bool(evidence.exact_link),
        *evidence.story.points,
        *_answers(evidence),
        *evidence.story.closing,
        *_warnings(evidence),
        *_prediction(evidence),
    ]
    rows = [] if chosen[1:] or evidence.rows.doubts else [_rows(evidence)]
    return [*chosen, *rows, _limit(evidence)]


def _leading(evidence: TargetEvidence) -> list[str]:
    """The treatment, the strongest, and then those that hold in the model, which are each news."""
    supported = [name for name in evidence.profiles if evidence.by_column[name].supported]
    fresh = [
        name
        for name in supported
        if evidence.in_the_model.get(name) and name not in evidence.doubts
        if name not in evidence.like_the_first
        if evidence.by_column[name].strength >= _NOTABLE * evidence.ceiling
    ]
    treatment = [name for name in evidence.profiles if name == evidence.treatment]
    return list(dict.fromkeys([*treatment, *supported[:1], *fresh]))[:_MOST_TOLD]


def _told(evidence: TargetEvidence, name: str) -> Text:
    text, one = evidence.profiles[name].sentence, evidence.by_column[name]
    if (doubt := evidence.doubts.get(name)) and (held := doubt.held).fate == "masked":
        turned = ", and runs the other way" * (held.overall * held.interval[0] < 0)
        text += f" That could be chance, but with {held.column} held fixed a link is clear{turned}."
    elif doubt:
        text += f" But that {doubt.clause}."
    elif one.in_doubt:
        text += " Whether chance could explain that depends on the answer above."
    elif not one.supported:
        text += why_unclear(one.p_value)
    elif evidence.in_the_model.get(name) is False:
        text += f" But that is {_FADES}."
    return point(text, anchor_of(evidence, name))


def _further(evidence: TargetEvidence, told: Sequence[str]) -> Iterator[Text]:
    """What the model does not bear out is said apart."""
    rest = [
        one
        for one in evidence.supported
        if one.column not in (*told, *evidence.doubts, *evidence.built.stand_ins)
    ]
    fading = [one.column for one in rest if evidence.in_the_model.get(one.column) is False]
    signs = {
        one.column: evidence.leanings.get(one.column, 0.0)
        for one in rest[:_MOST_LISTED]
        if one.column not in fading
    }
    said = [further_links(evidence.target, signs)] if signs else []
    if fading:
        links = words.agree(len(fading), "link with {} is", "links with {} are")
        said.append(f"The {links.format(words.listing(fading))} {_FADES}.")
    if said:
        yield point(" ".join(said), "model" if fading else "associations")


def _answers(evidence: TargetEvidence) -> Iterator[Text]:
    told = _leading(evidence)
    yield from (_told(evidence, name) for name in told)
    if evidence.supported:
        yield from _further(evidence, told)
    elif any(one.in_doubt for one in evidence.associations):
        names = words.listing([one.column for one in evidence.associations if one.in_doubt], most=3)
        yield point(f"If not, {evidence.target} goes with {names}.", "associations")
    elif evidence.associations:
        n, floor = evidence.detectable_among(evidence.associations)
        missed = {"strong": "even a strong", "moderate": "even a moderate", "weak": "a weak"}
        if (size := grade(evidence, floor)) in missed:
            text = f"That is no proof of no link: {n:,} rows could miss {missed[size]} one."
        elif evidence.rows.roles.time:
            text = "That is no proof of no link: one that is slow or comes late could be missed."
        else:
            text = f"With {n:,} rows, any steady link that was missed is very weak."
        yield point(text, "limits")
    elif not (evidence.rows.doubts or evidence.story.points):
        text = "Every other column was set aside, each for a reason that is listed."
        yield point(text, SET_ASIDE if evidence.set_aside else "associations")


def _warnings(evidence: TargetEvidence) -> Iterator[Text]:
    cautions = (f for f in evidence.rows.findings if f.severity == "caution" and evidence.supported)
    yield from (point(caution.message, ANCHOR) for caution in list(cautions)[:1])
    if text := pressing(evidence):
        yield point(text, "problems")
    later = [item for item in evidence.doubts.items() if item[0] not in _leading(evidence)]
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
