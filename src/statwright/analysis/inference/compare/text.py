"""What ``compare`` says beyond the test's own write-up: why it chose it, and its checks."""

from dataclasses import replace

from statwright.analysis.inference.arithmetic import shifts
from statwright.analysis.inference.compare.checks import RankCheck
from statwright.analysis.inference.compare.choice import Chosen
from statwright.analysis.inference.designs.factors import Factorial
from statwright.analysis.inference.designs.layout import Comparison, GroupLayout
from statwright.analysis.inference.designs.roles import are_stretches
from statwright.analysis.inference.designs.samples import Samples
from statwright.analysis.inference.designs.scores import ScoredGroups
from statwright.analysis.inference.facts.counts import FEWEST_EXPECTED
from statwright.analysis.inference.facts.modelled import ModelledComparison
from statwright.analysis.inference.facts.modelled_factors import ModelledFactors
from statwright.analysis.inference.figures import OutcomeKind
from statwright.analysis.inference.writeups.display import spread_chart
from statwright.analysis.inference.writeups.printer import writeup_of
from statwright.analysis.inference.writeups.writeup import Check, Condition, Writeup
from statwright.core import words
from statwright.core.findings import Finding
from statwright.core.spelling import Blank, option, read_option
from statwright.methods.addendum import Addendum
from statwright.methods.ignored_roles import command
from statwright.methods.series.quantities import is_a_flow
from statwright.methods.structure.names import time_part
from statwright.methods.structure.text import counted_units, series_of
from statwright.table.periods import split_name
from statwright.table.structure import Structure
from statwright.table.table import Table

_SPARSE = f", with an expected count under {FEWEST_EXPECTED}"
_BECAUSE = dict.fromkeys(("fisher_exact", "fisher_monte_carlo"), _SPARSE)
_BECAUSE["mixed_model"] = ", with subjects that lack a condition"
_BECAUSE["mcnemar_exact"] = ", with few changes"


def comparison_writeup(found: Chosen, kind: OutcomeKind, ranks: RankCheck | None) -> Writeup:
    writeup, design, outcome = writeup_of(found), found.design, found.design.outcome
    checks, body, notes = list(writeup.checks), list(writeup.body), list(writeup.notes)
    checks += [_of_ranks(ranks, found)] if ranks else []
    if isinstance(design, Samples) and design.tallies:
        body.append(spread_chart(design.tallies))
    if kind == "category" and len(outcome.levels) > 2 and outcome.name:
        ordinal = read_option("types", {outcome.name: "ordinal"})
        order = read_option("order", {outcome.name: Blank("…")})
        notes.append(f"If its labels have an order, add {ordinal} and {order}.")
    reason = f"Chosen for {_described(found.design, kind)}{_BECAUSE.get(found.method, '')}."
    return replace(writeup, checks=checks, body=body, notes=notes, reason=reason)


def _described(design: Comparison, kind: OutcomeKind) -> str:
    outcome = {"number": "a number", "ordinal": "an ordinal", "category": "a category"}[kind]
    if isinstance(design, Factorial) and len(design.factors) > 1:
        return f"{outcome} under {len(design.factors)} factors"
    count = {2: "two", 3: "three"}.get(len(design.labels), f"{len(design.labels):,}")
    if isinstance(design, ScoredGroups) and not design.paired:
        return f"{'a ratio' if design.per else outcome} in {count} groups"
    if not design.paired:
        return f"{outcome} in {count} independent groups"
    if design.by and design.outcome.name:
        return f"{outcome} under {count} conditions of the same subjects"
    if isinstance(design, ScoredGroups):
        return f"{outcome} in {count} columns of the same rows"
    otherwise = f"if they are not, add {option('independent', True)}"
    return f"{outcome} in {count} columns of the same cases ({otherwise})"


def _of_ranks(ranks: RankCheck, found: Chosen) -> Check:
    name = "A rank test" + f" on about {shifts.MOST_VALUES:,} bins" * ranks.is_binned
    p, clear = words.p_clause(ranks.p_value), found.asked.rejects(ranks.p_value)
    if ranks.opposes:
        text = (
            f"{name} points the other way ({p}): most values differ in one direction and the mean "
            "in the other. Look at the chart and at the extreme values."
        )
        return Finding("rank_test_differs", "caution", text, evidence=ranks)
    if clear == found.asked.rejects(found.statistic.p_value):
        return Condition(f"{name} agrees ({p}).", "met")
    verdict = "finds evidence of a difference" if clear else "finds too little evidence"
    return Condition(f"{name} {verdict} ({p}).", "unchecked")


def resting_on(n: int, roles: Structure, n_units: int | None) -> Addendum:
    """What the rows were taken for."""
    rows, values = words.counted(n, "row"), {}
    if roles.cluster and n_units:
        rows, values = (
            f"{rows} from {counted_units(roles.cluster, n_units)}",
            {"n_clusters": n_units},
        )
    elif roles.time:
        rows = f"a series of {rows}, {series_of(roles.time)}"
    weighted = f", weighted by {roles.weights}" * bool(roles.weights)
    return Addendum([f"This rests on {rows}{weighted}."], values)


def about_roles(found: Chosen, table: Table, layout: GroupLayout) -> Addendum:
    """The same for the table as it was given, with what it means if the groups follow in time."""
    roles, design, n_units = table.structure, found.design, found.design.basis.n_subjects
    if roles.is_plain:
        return Addendum()
    scores = found.scores if isinstance(found, ModelledFactors) else None
    if scores := design.scores if isinstance(design, ScoredGroups) else scores:
        roles, n_units = scores.table.structure, scores.census.n_units if scores.census else None
    fit = found.fit if isinstance(found, ModelledComparison | ModelledFactors) else None
    shares_periods = layout.subject or (fit and fit.problem.settings.shares_periods)
    if roles.time and shares_periods and not roles.time.within:
        roles = replace(roles, time=replace(roles.time, even=False))
    said = resting_on(design.basis.n, roles, n_units)
    if not (roles.time and (by := layout.by) and are_stretches(table, by)):
        return said
    chance = "the series' own ups and downs would put them"
    if roles.cluster and not scores:
        chance = f"chance would put them, if each {roles.cluster} changed on its own"
    course = command("trend", layout.columns[0], time=roles.time.columns[0])
    note = (
        f"The test asks whether the stretches lie further apart than {chance}. It does not date a "
        f"change: for the trend and its breaks, run {course}."
    )
    warning = (
        f"The levels of {by} are stretches of time, so a gap may come from anything that changed "
        "meanwhile."
    )
    return replace(said, sentences=[*said.sentences, warning], notes=[note])


def about_totals(table: Table, layout: GroupLayout) -> Addendum:
    """Whoever sets one year's orders against another's mostly wants their totals."""
    name, by = layout.columns[0], layout.by
    if not by or by not in table.columns or layout.paired or table.structure.time:
        return Addendum()
    time, period = split_name(table, by) or (next(iter(table.names("date")), by), time_part(by))
    if period not in ("year", "quarter", "month", "week") or (time == by and period != "year"):
        return Addendum()
    if table.column(name).type != "number" or not is_a_flow(name):
        return Addendum()
    course = command("trend", name, time=time, every=period)
    return Addendum(
        [f"This is about the average row, and not about each {period}'s total."],
        notes=[f"For the totals, like for like, run {course}."],
    )
