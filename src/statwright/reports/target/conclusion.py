"""The first paragraph: the target itself, what was set aside, and what goes with it."""

from itertools import takewhile

from statwright.core import words
from statwright.methods.restating.rules import BINDING
from statwright.methods.structure.names import is_occasion
from statwright.methods.structure.text import Doubt
from statwright.reports.target.associations import ERROR_RATE
from statwright.reports.target.evidence import TargetEvidence

_FEW, _MOST_NAMED, _FEW_COLUMNS = 3, 5, 8
_CLOSELY, _OF_ROWS = 0.8, ("counted_once", "total_label")


def conclusion(evidence: TargetEvidence) -> str:
    links = "" if evidence.story.counts_cases else _links(evidence)
    said = [evidence.story.level, _set_aside(evidence), links, evidence.rows.statement]
    said += (f.message for f in evidence.table.findings if f.code in _OF_ROWS)
    said.append(evidence.layout)
    return " ".join(filter(None, said))


def _set_aside(evidence: TargetEvidence) -> str:
    aside, target = evidence.aside, evidence.target
    if not (names := aside.too_close):
        return ""
    listed, was = words.listing(names, most=3), words.agree(len(names), "was", "were")
    for rule in evidence.built.rules:
        is_telling = rule.sources[1:] or rule.detail in BINDING
        if target in rule.columns and {*names} <= {*rule.columns} and is_telling:
            listed = "those" if len(names) > 1 and {*names} == {*rule.sources} else listed
            return f"{rule.in_words}, so {listed} {was} set aside."
    if len(names) == 1 and abs(rho := aside.echoes.get(names[0], 0)) > _CLOSELY:
        figure = f"a rank correlation of {words.correlation(rho)}"
        way = "rises" if rho > 0 else "falls"
        return f"{listed} {way} so closely with {target} ({figure}) that it was set aside."
    if aside.leaked and not aside.made_with:
        how = words.agree(len(names), "gives {} away", "give {} away")
    elif aside.made_with and {*names} - {*aside.made_with}:
        how = "are too close to {} to explain it"
    elif aside.made_with:
        how = words.agree(len(names), "is", "are") + " tied to {} by construction"
    else:
        how = words.agree(len(names), "seems to restate {}", "seem to restate {}")
    return f"{listed} {how.format(target)}, and {was} set aside."


def _links(evidence: TargetEvidence) -> str:
    subject, target = ("That rate", "that rate") if evidence.aside.rate else [evidence.target] * 2
    tried = len(evidence.distinct)
    supported, doubts = [one for one in evidence.distinct if one.supported], evidence.rows.doubts
    if evidence.hangs_on_a_doubt:
        doubt = doubts[0].evidence
        assert isinstance(doubt, Doubt)
        return f"What goes with {target} depends on one thing. {doubt.question}"
    other = "other " * bool(evidence.aside.too_close)
    # A series' course is news enough, and its changes may miss a link that is slow.
    is_told = evidence.story.points or evidence.story.is_over_time
    if is_told and not supported:
        names = {one.column for one in evidence.distinct if not is_occasion(one.column)}
        axis = evidence.rows.roles.time
        is_quiet = names <= {*evidence.quiet} or (
            len(names) > _FEW_COLUMNS and not evidence.story.closing
        )
        is_quiet = is_quiet and bool(axis and not axis.within)
        if not names or ((axis or evidence.story.is_over_time) and not is_quiet):
            return ""
    if not tried:
        said = f"No {other}column of {evidence.table.name} could be tested against {target}."
        return said * (not evidence.story.closing)
    held = [name for name in evidence.factor_tests if evidence.is_clear_if_held(name)]
    if not (supported or held):
        if (both := evidence.interaction) and both.is_clear:
            return f"{subject} goes with {both.along} and {both.by} together, not either alone."
        return _no_link(evidence, target)
    passed = *evidence.choice.repeats, *evidence.choice.siblings
    news = [one.column for one in supported if one.column not in evidence.choice.siblings]
    # A link between changes may run against that of the levels, so it is not told by name alone.
    if is_told and not held and any(one.pair.measure == "changes" for one in supported):
        return ""
    if held or (len(news) <= _FEW and all(evidence.holds(name) for name in news)):
        among = f", of {tried:,} columns tried" * (tried > _MOST_NAMED)
        return f"{subject} goes with {words.listing([*news, *held])}{among}."
    if len(news) <= _FEW:
        return f"Taken one at a time, {target} goes with {words.listing(news)}."
    some = f"{len(supported):,} of the {tried:,}" if len(supported) < tried else f"all {tried:,}"
    supported = [one for one in supported if one.column not in passed]
    close = (o.column for o in supported if o.strength >= supported[0].interval[0])
    rivals = list(takewhile(evidence.holds, (name for name in close if name in evidence.told)))
    most = f", most closely {words.listing(rivals)}" * (rivals[:1] == [supported[0].column])
    return f"Taken one at a time, {some} {other}columns tried go with {target}{most}."


def _no_link(evidence: TargetEvidence, target: str) -> str:
    found = evidence.distinct
    close = [name for name in evidence.told if evidence.p_value_of(name) < ERROR_RATE]
    if close and len(found) <= _FEW_COLUMNS:
        modest = f"there is modest evidence for {words.listing(close)}"
        return f"No link with {target} is beyond doubt, but {modest}."
    if close:
        return f"Of {len(found):,} columns tried, none has a link with {target} beyond doubt."
    if len(found) <= _MOST_NAMED and not {one.column for one in found} <= {*evidence.quiet}:
        return f"No link with {target} stands clear of chance." * (not evidence.story.closing)
    names = words.listing((one.column for one in found), last="or")
    names = names if len(found) <= _MOST_NAMED else f"any of the {len(found):,} columns tried"
    if any(one.pair.measure == "changes" for one in found):
        return f"Allowing for time, {target} shows no clear link with {names}."
    return f"No link between {target} and {names} stands clear of chance."
