"""How the log-rank test reads."""

from collections.abc import Iterator

from statwright.analysis.inference.facts.survival import LogRank
from statwright.analysis.inference.writeups import display, phrases
from statwright.analysis.inference.writeups.phrases import term
from statwright.analysis.inference.writeups.writeup import Check, Condition, Statement, Writeup
from statwright.core import words
from statwright.core.findings import Finding, Measured
from statwright.core.spelling import option
from statwright.methods import rcode
from statwright.methods.survival import display as curves_display

_FEWEST_EXPECTED = 5


def log_rank(found: LogRank) -> Writeup:
    curves, design = found.curves, found.design
    horizon = curves_display.horizon_of(curves)
    gap = phrases.statement(found, f"mean {design.outcome.name} up to {horizon}").summary
    counted = curves.follow_up.counted(curves.n_events, curves.n)
    two = len(design.labels) == 2
    stated = phrases.hypotheses(found, "survival") if two else phrases.all_alike("survival", design)
    rows = [curves_display.shown_figures(curve, curves.level) for curve in curves.groups]
    how, name, independent = "Holm's log-rank p-values, Bonferroni's intervals", "Log-rank test", ""
    headings, roles = curves_display.headings(curves), curves.roles
    if roles.design:
        errors = f"errors in {found.n_clusters:,} clusters of {roles.cluster}"
        errors = "design-based errors" if roles.weights else errors
        how, name = display.HOLM, f"Cox's model, with {errors}"
    if cluster := roles.cluster:
        independent = f"Rows that differ in {cluster} are independent of each other."
    return Writeup(
        name,
        Statement(f"{gap} {curves_display.medians(curves)} {counted}", *stated),
        "" if roles.design else _r_call(found),
        _working(found),
        [
            *display.group_grid(found, headings, rows),
            *display.pair_grid(found, how, f"mean up to {horizon}"),
            curves_display.curve_chart(curves),
        ],
        [*_checks(found), *curves_display.curve_findings(curves)],
        [" ".join(_notes(found))],
        reason="Chosen for a time that may be censored.",
        independence=independent,
    )


def _notes(found: LogRank) -> Iterator[str]:
    if found.effects:
        first, second = (phrases.group(found.design, place) for place in (0, 1))
        yield f"HR is the hazard for {first} over that for {second}, by Cox's model."
    yield f"A mean is the area under a curve, and {option('horizon')} sets how far it goes."
    if found.curves.roles.weights:
        yield "The curves, medians and means are weighted, and the counts are of rows."


def _r_call(found: LogRank) -> str:
    """``survdiff`` takes no late entry, but Cox's exact score test is the same test."""
    follow_up, design = found.curves.follow_up, found.design
    outcome, groups = rcode.surv(follow_up, rcode.name(follow_up.duration)), rcode.name(design.by)
    if follow_up.start is None:
        return rcode.call("survival::survdiff", f"{outcome} ~ {groups}", "d")
    fit = rcode.call("survival::coxph", f"{outcome} ~ factor({groups})", "d", 'ties = "exact"')
    return f"summary({fit})$sctest"


def _working(found: LogRank) -> list[str]:
    value, excess = term(found.statistic.value), found.first_excess
    if (roles := found.curves.roles).design:
        within = f" within each {roles.cluster}" * bool(roles.cluster)
        scores = "weighted scores" if roles.weights else "scores"
        summed = f"Sum the rows' {scores}{within}, for the sandwich errors"
        tested = (
            [f"{symbol} = {value}, by Wald's test"] if (symbol := found.statistic.symbol) else []
        )
        return ["Fit a hazard for each group by Cox's partial likelihood", summed, *tested]
    lines = ["At each time of an event, a group expects its share of those who are at risk."]
    if len(found.groups) > 2:
        return [*lines, f"χ² = (O − E)′ V⁻ (O − E) = {value}, each summed over those times"]
    first = found.groups[0].figures
    return [
        *lines,
        f"O − E = {first['n_events']:,} − {term(first['expected'])} = {term(excess.value)} for "
        f"{phrases.group(found.design, 0)}, with the variance V = {term(excess.std_error**2)}",
        f"χ² = (O − E)² / V = {value}"
        if found.asked.alternative == "two-sided"
        else f"z = (E − O) / √V = {value}",
    ]


def _checks(found: LogRank) -> Iterator[Check]:
    yield Condition("Censoring says nothing of when the event would have come.")
    if (least := min(group.figures["expected"] for group in found.groups)) < _FEWEST_EXPECTED:
        message = (
            f"A group expects only {words.number(least, 2)} events, and under {_FEWEST_EXPECTED} "
            "the p-value and the intervals are rough. Merge small groups, or follow more cases."
        )
        yield Finding(
            "small_counts", "caution", message, evidence=Measured(least, _FEWEST_EXPECTED)
        )
    if found.proportional is None:
        return
    p = found.proportional.p_value
    if not found.drifts:
        text = "There is no clear sign that the hazard ratio changes with time"
        if p < 1 - found.asked.level:
            text = "The hazard ratio may change with time, but the sign of it is weak"
        yield Condition(f"{text} ({words.p_clause(p)}).", "met")
        return
    message = (
        f"The ratio of the hazards changes with time ({words.p_clause(p)}), so one ratio is only "
        "an average, and the log-rank test can miss curves that cross. Go by the curves, and the "
        f"difference in means up to a {option('horizon')} that matters."
    )
    yield Finding(
        "non_proportional_hazards", "caution", message, evidence=Measured(None, p_value=p)
    )
