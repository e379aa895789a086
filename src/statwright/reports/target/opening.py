"""The answer, in a few sentences for a reader who will go no further."""

from collections.abc import Iterator, Sequence
from itertools import islice

from statwright.analysis.learn.baselines import guess_called
from statwright.core import words
from statwright.core.blocks import Text
from statwright.methods.challenge.reversals import HeldFixed
from statwright.methods.structure.names import units_called
from statwright.reports.factors import is_block
from statwright.reports.profile_text import is_its_name, no_trend, verdict, with_tightness
from statwright.reports.profiles import is_code
from statwright.reports.records import point
from statwright.reports.rows import ANCHOR, LEFT_OUT
from statwright.reports.target.associations import ERROR_RATE
from statwright.reports.target.associations_text import (
    INTERACTION,
    LEAKS,
    SET_ASIDE,
    anchor_of,
    grade,
)
from statwright.reports.target.evidence import TargetEvidence
from statwright.reports.target.problems import pressing

_MOST_SUPPOSED, _MOST_UNDONE, _FEW_COLUMNS = 3, 2, 8
_STRONG, _NEARLY = 0.3, 0.85


def points(evidence: TargetEvidence) -> list[Text]:
    if evidence.story.counts_cases:
        return [*evidence.story.points, *_limit(evidence)]
    # Such a question closes the first paragraph.
    asked = [point(LEFT_OUT, ANCHOR)] if evidence.hangs_on_a_doubt else evidence.rows.questions[:1]
    chosen = [
        *(_if_so(evidence.if_so) if evidence.if_so else asked),
        *[point(evidence.exact_link, LEAKS)] * bool(evidence.exact_link),
        *evidence.story.points,
        *_answers(evidence),
        *evidence.story.closing,
        *_warnings(evidence),
        *_prediction(evidence),
    ]
    return [*chosen, *_limit(evidence)]


def _if_so(evidence: TargetEvidence) -> Iterator[Text]:
    """What the rows would show if the doubt were answered in the likeliest way."""
    own = evidence.request.follow_up
    assert own is not None
    given = f"If {own.status} = {own.event} marks the event, and the other times are cut short"
    yield point(f"{given}: {evidence.story.level}", ANCHOR)
    for said in islice(_answers(evidence), _MOST_SUPPOSED):
        yield point(f"If so: {said.text}", ANCHOR)
    yield point("The page says how to confirm that, and so get the full report.", ANCHOR)


def _told(evidence: TargetEvidence, name: str) -> Text:
    text, one = evidence.profiles[name].sentence, evidence.by_column[name]
    doubt, test = evidence.doubts.get(name), evidence.factor_tests.get(name)
    is_line = evidence.table.column(name).type != "category" and not one.bends
    of_trend = is_line and not evidence.profiles[name].has_direction
    is_first = one.supported and one is evidence.associations[0] and evidence.is_number
    if is_first and not of_trend and len(evidence.table.tally(name)) > 2:
        text = f"{text.removesuffix('.')}{with_tightness('', one.pair)}."
    if doubt and doubt.held.fate == "masked" and not evidence.is_clear_if_held(name):
        text = _unmasked(evidence, name, doubt.held)
    elif one.supported and (fate := evidence.fate_of(name)):
        text += f" But that {fate}."
    elif one.in_doubt:
        text += " Whether chance could explain that depends on the answer above."
    elif one.too_few_units and not test:
        text += one.too_few_units
    elif not (evidence.supported or test or len(evidence.distinct) <= _FEW_COLUMNS):
        text += " Among so many columns, that could be chance."
    elif of_trend and not (one.supported or test or name in evidence.choice.factors):
        text = no_trend(evidence.target, name)
    elif not one.supported:
        held = test.held if test else ()
        is_clear, of_trend = evidence.is_clear_if_held(name), of_trend and not test
        p_value = evidence.p_value_of(name)
        by_ranks = evidence.is_number and one.pair.measure == "rank_epsilon" and not test
        room = evidence.profiles[name].room
        text += verdict(
            p_value, held, room=room, is_clear=is_clear, of_trend=of_trend, by_ranks=by_ranks
        )
    elif test and test.p_value >= ERROR_RATE:
        text += verdict(test.p_value, test.held)
    elif evidence.is_marginal(name) and not (of_trend or evidence.aside.rate):
        text += verdict(one.p_value)
    return point(text, evidence.doubt_anchor(name) if doubt else anchor_of(evidence, name))


def _unmasked(evidence: TargetEvidence, name: str, held: HeldFixed) -> str:
    """The figures of a number that shows no link by itself would only be noise."""
    told, fixed = evidence.profiles[name], f"{held.column} held fixed"
    is_ordered = evidence.table.column(name).type != "category" and not is_code(name)
    if evidence.by_column[name].p_value < ERROR_RATE and held.overall * held.interval[0] > 0:
        return f"{told.sentence} Alone the evidence is modest, but with {fixed} it is clear."
    if is_ordered and evidence.high_end and not told.higher:
        way = _way(evidence, name, held.within)
        return f"{evidence.high_end} goes with {way} {name}, but that shows only with {fixed}."
    turned = ", and runs the other way" * (held.overall * held.interval[0] < 0)
    return f"{told.sentence} That could be chance, but with {fixed} a link is clear{turned}."


def _way(evidence: TargetEvidence, name: str, sign: float) -> str:
    is_date = evidence.table.column(name).type == "date"
    return (("lower", "higher"), ("earlier", "later"))[is_date][bool(sign > 0)]


def _further(evidence: TargetEvidence, told: Sequence[str]) -> Iterator[str]:
    """The other links by their direction, and which of them other columns can account for."""
    names = [one.column for one in evidence.choice.leading if one.column not in told]
    timed = [name for name in names if evidence.by_column[name].pair.measure == "changes"]
    if held := [name for name in timed if evidence.holds(name)]:
        yield f"Allowing for time, {evidence.target} also varies with {words.listing(held)}."
    fates = {name: evidence.fate_of(name) for name in names if name not in timed}
    # Of columns that say much the same, one or another nearly always turns round.
    turned = (n for n, look in evidence.doubts.items() if look.held.fate == "reverses")
    fates |= {
        n: "" for n in (*turned, *evidence.turned) if n in fates and n in evidence.choice.repeats
    }
    untold = [name for name, fate in fates.items() if fate][_MOST_UNDONE:]
    names, ways = [name for name in fates if name not in untold], {}
    # Two groups that differ about as much as any are worth their figures.
    least = max([_STRONG, *(_NEARLY * one.strength for one in evidence.choice.leading)])
    pairs = (n for n in names if evidence.profiles[n].higher and not fates[n])
    in_full = [name for name in pairs if evidence.by_column[name].strength >= least][:1]
    yield from (evidence.profiles[name].sentence for name in in_full)
    names = [name for name in names if name not in in_full]
    for name in names if evidence.high_end else ():
        if higher := evidence.profiles[name].higher:
            ways[name] = f"{name} = " * (not is_its_name(higher, name)) + words.shortened(
                higher, 30
            )
        elif sign := evidence.leanings.get(name, 0.0):
            is_first = evidence.is_number and name == names[0]
            called = with_tightness(name, evidence.by_column[name].pair) if is_first else name
            ways[name] = f"{_way(evidence, name, sign)} {called}"
    others = words.listing((name for name in names if name not in ways), most=len(names))
    if ways:
        yield f"{evidence.high_end} also goes with {words.listing(ways.values(), most=len(ways))}."
    if others:
        subject = "The rate" if evidence.aside.rate else evidence.target
        yield f"{subject} varies with {others} too."
    for fate in dict.fromkeys(filter(None, map(fates.get, names))):
        first, *alike = (name for name in names if fates[name] == fate)
        yield f"The link with {first} {fate}{''.join(f', as does that with {n}' for n in alike)}."


def _siblings(evidence: TargetEvidence) -> Iterator[Text]:
    if names := evidence.choice.siblings:
        rho = words.correlation(evidence.by_column[names[0]].pair.estimate)
        listed = words.listing([f"{names[0]} (a rank correlation of {rho})", *names[1:]], most=3)
        they = words.agree(
            len(names),
            "That may be a second outcome, so it is",
            "Those may be further outcomes, so they are",
        )
        yield point(
            f"{evidence.target} rises with {listed}. {they} left out below.", "associations"
        )


def _unclear(evidence: TargetEvidence, told: Sequence[str]) -> Iterator[str]:
    passed = *told, *evidence.doubts, *evidence.choice.repeats
    near = (o.column for o in evidence.choice.unsure if o.p_value < ERROR_RATE and not o.in_doubt)
    if close := [name for name in near if name not in passed]:
        yield f"There is modest evidence of a link with {words.listing(close)}."
    open_ones = (one.column for one in evidence.distinct if not one.in_doubt)
    names = [n for n in open_ones if n in evidence.quiet and n not in passed and not is_block(n)]
    if names and evidence.supported and not evidence.rows.roles.time:
        yield f"No clear link shows with {words.listing(names, last='or')}, taken alone."


def _answers(evidence: TargetEvidence) -> Iterator[Text]:
    told = evidence.told
    yield from _siblings(evidence)
    yield from (_told(evidence, name) for name in told)
    if evidence.interaction:
        yield point(evidence.interaction.sentence, INTERACTION)
    fates = ["reverses", *["masked"] * (len(evidence.distinct) <= _FEW_COLUMNS)]
    turned = [
        name
        for name, doubt in evidence.doubts.items()
        if doubt.held.fate in fates and name in evidence.profiles
        if name not in (*told, *evidence.choice.repeats)
        if evidence.profiles[name].has_direction or doubt.held.fate == "masked"
    ][:1]
    yield from (_told(evidence, name) for name in turned)
    if further := [
        *_further(evidence, [*told, *turned]),
        *evidence.overlap,
        *_unclear(evidence, told),
    ]:
        yield point(" ".join(further), "associations")
    if evidence.supported or told:
        return
    if any(one.in_doubt for one in evidence.associations):
        names = words.listing([one.column for one in evidence.associations if one.in_doubt], most=3)
        yield point(f"If not, {evidence.target} goes with {names}.", "associations")
    elif evidence.story.closing and evidence.associations:
        return
    elif evidence.associations and not (evidence.story.points or evidence.story.is_over_time):
        n, floor = evidence.detectable_among(evidence.associations)
        missed = {"strong": "even a strong", "moderate": "even a moderate", "weak": "a weak"}
        if (size := grade(evidence, floor)) in missed:
            text = f"That is no proof of no link: {n:,} rows could miss {missed[size]} one."
        elif evidence.rows.roles.time:
            text = "That is no proof of no link: one that is slow or comes late could be missed."
        else:
            text = f"With {n:,} rows, any steady link that was missed is very weak."
        yield point(text, "limits")
    elif not (evidence.rows.doubts or evidence.story.is_told):
        reasons = evidence.aside.reasons
        text = " ".join(f"{name} is left out: {why}." for name, why in reasons.items())
        if len(reasons) > _MOST_SUPPOSED:
            text = "Every other column was set aside, each for a reason that is listed."
        yield from [point(text, SET_ASIDE)] * bool(reasons)


def _warnings(evidence: TargetEvidence) -> Iterator[Text]:
    cautions = (f for f in evidence.rows.findings if f.severity == "caution" and evidence.supported)
    # The first paragraph has told of units that cross, and the page has the remedy.
    crossing = {*evidence.rows.clusters} if len(evidence.rows.clusters) > 1 else set()
    cautions = (f for f in cautions if not (len(f.columns) == 1 and f.columns[0] in crossing))
    yield from (point(caution.message, ANCHOR) for caution in list(cautions)[:1])
    if text := pressing(evidence):
        yield point(text, "problems")


def _prediction(evidence: TargetEvidence) -> Iterator[Text]:
    run, target = evidence.prediction.run, evidence.target
    # A count is predicted well by its exposure alone, which is no news.
    if run is None or evidence.aside.rate:
        return
    scores, roles = run.scores, run.structure
    rival = guess_called(run.baseline, classes="accuracy" in scores)
    commonest = "the commonest" if run.baseline == "mean" else rival
    unseen = "later rows" if roles.time else "rows it had not seen"
    if roles.cluster and not roles.time:
        unseen = (
            f"{units_called(roles.cluster) or f'values of {roles.cluster}'} that it had not seen"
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


def _limit(evidence: TargetEvidence) -> list[Text]:
    target, treatment, story = evidence.target, evidence.choice.treatment, evidence.story
    if story.counts_cases:
        text = "Each link is of two columns alone, and may change with a third held fixed."
    elif treatment in evidence.told:
        text = f"These are associations, unless {treatment} was assigned at random."
    elif evidence.supported or evidence.profiles or evidence.if_so:
        text = f"These are associations, and do not show what would change {target}."
    elif story.is_told or evidence.rows.doubts or not evidence.associations:
        return []
    else:
        text = f"What {target} depends on may not be among these columns."
    return [point(text, "limits")]
