"""How a comparison through a model reads."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isfinite, isnan

from statwright.analysis.inference.designs.samples import Samples
from statwright.analysis.inference.designs.scores import ScoredGroups, Scores
from statwright.analysis.inference.facts.imputed import POOLED
from statwright.analysis.inference.facts.modelled import ModelledComparison
from statwright.analysis.inference.figures import Bounded, Statistic
from statwright.analysis.inference.writeups import display, phrases
from statwright.analysis.inference.writeups.count_display import event_share, ratio_facts
from statwright.analysis.inference.writeups.modelled_r import r_call_of
from statwright.analysis.inference.writeups.phrases import term
from statwright.analysis.inference.writeups.writeup import Check, Condition, Statement, Writeup
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid
from statwright.core.charts import Axis
from statwright.core.findings import Finding, Measured, Severity
from statwright.methods.structure.names import units_called
from statwright.models.fitting.fit import Fit
from statwright.table.structure import Structure

_FEW_DF, _MOST_LABELS_SHOWN = 4, 12
SIMES = "p is Simes's: the least of the comparisons' own p-values, allowing for their number."


def comparison(found: ModelledComparison) -> Writeup:
    design, scores = found.design, found.design.scores
    name = f"Comparison of {'ratios' if design.per else POOLED[design.kind]}"
    name += " over imputations" * (found.missing_information is not None)
    checks = [*_checks(found), *lone_groups(found.lone, scores.table.structure, found.statistic)]
    return Writeup(
        f"{name}{with_errors(found.fit)}",
        _statement(found),
        r_call_of(found),
        list(_working(found)),
        list(_body(found)),
        checks,
        list(_notes(found)),
        independence=independence(scores.table.structure),
    )


def with_errors(fit: Fit | None) -> str:
    if fit is None:
        return ""
    problem = fit.problem
    wording = problem.errors.wording.format(
        count=problem.n_clusters, cluster=problem.settings.cluster
    )
    return f", with {wording}"


def independence(roles: Structure) -> str:
    if roles.cluster:
        return f"Rows that differ in {roles.cluster} are independent of each other."
    if roles.time:
        return "Each period carries over into the next in the same way throughout."
    return ""


def _subject(design: ScoredGroups) -> tuple[str, str]:
    """What is compared, and the unit in which its differences read if they are hundredths."""
    if design.per:
        return f"the ratio of {design.outcome.name} to {design.per}", ""
    if design.kind == "category":
        return event_share(design, design.event), phrases.POINTS
    if design.kind == "ordinal":
        return f"the mean percentile of {design.outcome.name or 'the values'}", "points"
    return phrases.measure(design, "mean"), ""


def _statement(found: ModelledComparison) -> Statement:
    design, (subject, unit) = found.design, _subject(found.design)
    stated = phrases.statement(found, subject, unit=unit)
    summary = stated.summary.removesuffix(".")
    if found.cells:
        count = len(found.cells) // len(found.groups)
        summary += f". Of the {count} labels, that one differs most clearly"
        stated = Statement("", *phrases.all_alike(phrases.measure(design, "mix"), design))
    elif size := found.effects.get("rank_biserial"):
        first, second = phrases.group(design, 0), phrases.group(design, 1)
        chance = phrases.in_percent(size.through(lambda r: (1 + r) / 2), found.asked)
        summary = (
            f"The chance that a case from {first} has a higher {design.outcome.name or 'value'} "
            f"than one from {second} is {chance}, counting ties as half"
        )
        stated = Statement("", *phrases.hypotheses(found, subject))
    elif design.kind == "category" and found.estimate and not _departs(found):
        summary += ": " + " against ".join(
            str(phrases.percent(g.centre.value)) for g in found.groups
        )
    if baseline := design.scores.baseline:
        summary = f"At the same {baseline}, {summary[0].lower()}{summary[1:]}"
    if _departs(found):
        summary = f"{_allowing_for_time(found.fit)}, {summary[0].lower()}{summary[1:]}"
    if isnan(found.statistic.p_value):
        summary += f". No test is possible, since {_why_untested(found)}"
    return replace(stated, summary=f"{summary}.")


def _departs(found: ModelledComparison) -> bool:
    """Whether its differences are not those of the figures in its table of groups."""
    return found.moves and found.design.scores.table.structure.time is not None


def _allowing_for_time(fit: Fit | None) -> str:
    if not (timing := fit and fit.timing):
        return "Allowing for time"
    timing, period = timing.of_means or timing, timing.held.axis.period
    held = [*timing.held.in_words(), *[f"each {period}'s level"] * timing.holds_periods]
    held = timing.in_words() if timing.within else held
    parts = [f"going by the changes from one {period} to the next"] * timing.on_changes
    parts += [f"net of {words.listing(held)}"] * bool(held)
    return words.capital(" and ".join(parts) or "allowing for autocorrelation")


def _why_untested(found: ModelledComparison) -> str:
    cluster = found.design.scores.table.structure.cluster
    if found.lone and found.design.paired:
        return f"all rows are of one {cluster}"
    if found.lone:
        return _in_one_unit(found.lone, cluster)
    return f"nothing varies from one {cluster or 'row'} of a group to the next"


def _in_one_unit(labels: Sequence[str], cluster: str | None) -> str:
    named = words.listing(map(words.quoted, labels), most=3)
    return f"{named} {words.agree(len(labels), 'rests', 'each rest')} on one {cluster or 'row'}"


def lone_groups(labels: Sequence[str], roles: Structure, test: Statistic) -> Iterator[Finding]:
    if labels:
        message = (
            f"{_in_one_unit(labels, roles.cluster)}, so what is particular to that one cannot be "
            "told from the group, and no test or interval takes it in. Gather more units."
        )
        severity: Severity = "problem" if isnan(test.p_value) else "caution"
        yield Finding("single_unit", severity, message, count=len(labels))


def few_units(df: float, roles: Structure) -> Iterator[Finding]:
    if roles.cluster and df < _FEW_DF:
        message = (
            f"A comparison rests on {words.number(df, 2)} degrees of freedom, since a group has "
            f"few {units_called(roles.cluster) or 'units'} or most of its rows in a few. Its "
            "interval is wide, and rough. More units would help more than more rows."
        )
        yield Finding("few_clusters", "caution", message, evidence=Measured(df, _FEW_DF))


def _checks(found: ModelledComparison) -> Iterator[Check]:
    design, roles = found.design, found.design.scores.table.structure
    tested = [gap for gap in found.gaps if gap.std_error > 0]
    yield from few_units(min((gap.df for gap in tested), default=_FEW_DF), roles)
    if any(gap.is_sparse for gap in tested):
        text = (
            "A group shows too little of its own spread, so the errors are at least those of "
            "groups that are alike."
        )
        yield Condition(text, "met")
    if any(gap.is_thin for gap in tested):
        yield Condition("A group is small, so the degrees of freedom are its own.", "met")
    if design.kind == "number":
        yield from phrases.scoring(design)
    if design.scores.baseline:
        yield Condition(f"{design.scores.baseline} was measured before the groups could affect it.")


def _notes(found: ModelledComparison) -> Iterator[str]:
    design, roles = found.design, found.design.scores.table.structure
    if not found.statistic.symbol and not isnan(found.statistic.p_value):
        yield SIMES
    effect = found.design_effect
    if effect and isfinite(effect) and not (roles.is_plain or found.moves):
        yield (
            f"The difference has {words.number(effect, 2)} times the variance that independent, "
            "equally weighted rows would give it."
        )
    if baseline := design.scores.baseline:
        cut = effect and 0 < effect < 1 and roles.is_plain
        saved = (
            f", which cuts the variance by {words.percent(1 - effect, 0)}" if cut and effect else ""
        )
        yield f"Figures are adjusted to the average {baseline}{saved}. A row without one gets that."
    if _departs(found):
        yield "The table has the groups' plain figures, whose differences ignore time."
    if design.per:
        yield f"A ratio is the group's total {design.outcome.name} over its total {design.per}."
    if found.missing_information is not None:
        most = "up to " * (len(found.gaps) > 1)
        yield f"FMI: {most}{words.percent(found.missing_information, 0)}."


def _working(found: ModelledComparison) -> Iterator[str]:
    design, statistic = found.design, found.statistic
    if design.per:
        yield "Each row scores R + (y − R x) / x̄, where R = Σy / Σx in its group"
    elif design.kind == "ordinal":
        yield "Each row scores the share of all values below its own, with half of the ties"
    elif design.kind == "category":
        yield f"Each row scores 1 for {design.event}, and else 0"
    fitted = "the differences within rows" if design.paired else "a mean for each group"
    yield f"Fit {fitted}{with_errors(found.fit)}"
    if statistic.symbol in ("t", "z"):
        (gap,) = found.gaps
        ratio = f"{term(gap.value)} / {term(gap.std_error)} = {words.number(statistic.value)}"
        yield f"{statistic.symbol} = difference / SE = {ratio}"
    elif statistic.symbol:
        yield f"{statistic.symbol} = {term(statistic.value)}, from Wald's test that all are equal"
    elif not isnan(statistic.p_value):
        yield f"p = the least of m p₍ᵢ₎ / i, over the m comparisons = {term(statistic.p_value)}"


def unit_heading(scores: Scores) -> dict[str, str]:
    cluster = scores.table.structure.cluster
    return {"n_clusters": units_called(cluster) or "units"} if cluster else {}


def _body(found: ModelledComparison) -> Iterator[Block]:
    design, (subject, unit) = found.design, _subject(found.design)
    roles, first = design.scores.table.structure, found.groups[0].figures
    headings = {"mean": "mean", "sd": "sd", "ratio": "ratio", "share": "share"}
    headings |= {"mean_percentile": "mean percentile", "unadjusted": "unadjusted"}
    fields = {name: heading for name, heading in headings.items() if name in first}
    if roles.weights:
        lead = next(iter(fields))
        fields[lead] = f"weighted {fields[lead]}"
    reach = min(
        (2 * g.figures["std_error"] for g in found.groups if g.figures["std_error"] > 0),
        default=0.0,
    )
    show = phrases.percent if unit else phrases.in_units(found, Bounded(0.0, -reach, reach))
    if found.cells:
        yield from _label_grid(found)
    else:
        formats = dict.fromkeys(fields, show)
        yield from display.group_grid(found, unit_heading(design.scores) | fields, (), **formats)
    header = "points" if unit else "difference"
    yield from display.pair_grid(found, display.HOLM, header, in_points=bool(unit))
    if "risk_ratio" in found.effects:
        yield ratio_facts(found)
    title = words.capital(f"{subject}{',' * bool(unit)} by {design.by}" if design.by else subject)
    axis = Axis(words.capital(subject), "percent") if unit else Axis(design.outcome.heading)
    axis = Axis(words.capital(subject)) if design.per else axis
    noun = "ratio" if design.per else "share" if design.kind == "category" else "mean"
    yield display.group_chart(found, title, axis, noun)
    if isinstance(design.plain, Samples) and not (roles.weights or design.per):
        yield display.spread_chart(design.plain)


def _label_grid(found: ModelledComparison) -> list[Block]:
    design, count = found.design, len(found.cells) // len(found.groups)
    shown = range(min(count, _MOST_LABELS_SHOWN))
    rows: tuple[tuple[cells.Cell, ...], ...] = tuple(
        (
            group.label,
            cells.count(group.n),
            *(cells.share(found.cells[at * count + place]["share"]) for place in shown),
        )
        for at, group in enumerate(found.groups)
    )
    headers = design.by, "n", *(found.cells[place]["level"] for place in shown)
    title = "Weighted shares" if design.scores.table.structure.weights else "Shares"
    title += f" of the first {len(shown)} labels" * (len(shown) < count)
    return Grid(headers, rows, title=title).capped(display.MOST_SHOWN)
