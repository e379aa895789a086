"""What a result says about its imputations and its delta shift."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil, exp, expm1, isfinite
from operator import itemgetter

import numpy as np

from statwright.core import words
from statwright.core.blocks import Grid, Section
from statwright.core.charts import Axis, Chart, Layer, Panels
from statwright.core.findings import Finding, Measured, Severity
from statwright.core.spelling import option
from statwright.methods.addendum import Addendum
from statwright.methods.imputation.cases import GappedColumn
from statwright.methods.imputation.chains import Imputations
from statwright.methods.imputation.sensitivity import Sensitivity, Shift

_MOST_PANELS, _MOST_CHAINS, _MUCH_MISSING = 9, 8, 0.5
MAR = "This assumes that gaps depend only on recorded values (MAR), which no data can confirm"


def about_imputations(imputations: Imputations, most_missing: float) -> Addendum:
    """How a pooled result was imputed. ``most_missing`` is its greatest FMI."""
    cases, plan = imputations.cases, imputations.plan
    rows = [
        {"column": t.name, "n_imputed": len(t.gaps), "method": _method(imputations, t)}
        for t in cases.targets
    ]
    filled = words.listing(f"{row['n_imputed']:,} in {row['column']}" for row in rows)
    methods = words.listing(dict.fromkeys(str(row["method"]) for row in rows))
    rounds = f", {words.counted(imputations.iterations, 'round')} each" * (
        imputations.iterations > 1
    )
    note = (
        f"Gaps ({filled}) were filled {plan.imputations} times by {methods} (seed {plan.seed}"
        f"{rounds}) and pooled by Rubin's rules. FMI is the fraction of information that the gaps "
        f"cost. {MAR}; {option('delta')} shows how much that matters."
    )
    values = {
        "imputations": plan.imputations,
        "iterations": imputations.iterations,
        "seed": plan.seed,
    }
    return Addendum(
        values=values,
        tables={"imputed": rows},
        notes=[note],
        findings=list(_findings(imputations, most_missing)),
        blocks=[Section("Imputations", (_convergence(imputations),), page_only=True)],
    )


def _method(imputations: Imputations, target: GappedColumn) -> str:
    if target.classes is not None:
        return "Bayesian logistic draws"
    imputer = "pmm" if target.name in imputations.cases.needs.counts else imputations.plan.imputer
    return {
        "pmm": "predictive mean matching",
        "normal": "Bayesian linear draws",
        "joint": "joint-normal data augmentation",
    }[imputer]


def _findings(imputations: Imputations, most_missing: float) -> Iterator[Finding]:
    cases, m = imputations.cases, imputations.plan.imputations
    names = tuple(target.name for target in cases.targets)
    if drifting := imputations.drifting:
        message = (
            f"The imputed values of {words.listing(drifting)} were still drifting when the chains "
            f"stopped. Run again with {option('iterations', 3 * imputations.iterations)}."
        )
        yield Finding("not_converged", "caution", message, drifting)
    if most_missing > _MUCH_MISSING or 100 * most_missing > 2 * m:
        heavy = most_missing > _MUCH_MISSING
        leans = ", so the result leans heavily on the imputation model" if heavy else ""
        message = f"The gaps cost up to {words.percent(most_missing, 0)} of the information{leans}."
        if (enough := 10 * ceil(10 * most_missing)) > m:
            more = option("imputations", enough)
            message += f" For figures that depend less on the seed, use {more}."
        severity: Severity = "caution" if heavy else "note"
        evidence = Measured(most_missing, _MUCH_MISSING)
        yield Finding("missing_information", severity, message, names, evidence=evidence)
    bent = [
        name for name in names if name in cases.needs.names[1:] and len(cases.reading(name)) > 1
    ]
    if bent:
        message = (
            f"{words.listing(bent)} {words.agree(len(bent), 'has', 'have')} gaps and "
            f"{words.agree(len(bent), 'enters', 'enter')} a curve or an interaction. Imputation "
            "keeps such terms only approximately and tends to weaken them, so compare with the "
            "complete rows."
        )
        yield Finding("imputed_in_interaction", "caution", message, tuple(bent))


def _convergence(imputations: Imputations) -> Panels:
    rounds, charts = np.arange(1, imputations.iterations + 1), []
    single = len(rounds) == 1
    for at, target in enumerate(imputations.cases.targets[:_MOST_PANELS]):
        traces = imputations.traces[:, :, at]
        layers = [
            Layer("line", rounds, t, tone="muted", opacity=0.6) for t in traces[:_MOST_CHAINS]
        ]
        layers.append(Layer("line", rounds, traces.mean(axis=0), tone="accent"))
        if single:
            layers = [Layer("point", np.arange(1, len(traces) + 1), traces[:, 0])]
        column = imputations.cases.table.column(target.name)
        up = Axis("Mean level, from 0" if column.is_labelled else "Mean imputed")
        up = replace(up, scale="date") if column.type == "date" else up
        across = Axis("Imputation" if single else "Round", "whole")
        charts.append(Chart(target.name, across, up, tuple(layers)))
    caption = "Grey lines are single chains. Once they have settled, their mean shows no trend."
    if single:
        caption = "Each imputation took one round, and the points show how much they vary."
    return Panels("Convergence of the imputations", tuple(charts), min(len(charts), 3), caption)


def about_shift(shift: Shift, terms: Sequence[Sensitivity], level: float) -> Addendum:
    """How far the missing values must depart from MAR to change each term."""
    if not terms:
        return Addendum()
    rows = [
        {"delta": delta, "term": one.term, "estimate": found.estimate}
        | dict(zip(("conf_low", "conf_high"), found.interval, strict=True))
        | {"p_value": found.p_value}
        for one in terms
        for delta, found in one.verdicts.items()
    ]
    points = [
        {
            "term": one.term,
            "excludes_zero": one.excludes_zero,
            "delta": one.tipping_point,
            "delta_in_sds": one.tipping_point / shift.sd,
            "tried_low": min(one.verdicts),
            "tried_high": max(one.verdicts),
        }
        for one in terms
    ]
    shown = tuple((one.term, _change(shift, one, brief=True)) for one in terms)
    title = f"What would change each result: {_subject(shift)}, against their imputations"
    return Addendum(
        [_change(shift, terms[0], brief=False)],
        {"delta_scale": shift.scale},
        {"delta": sorted(rows, key=itemgetter("delta")), "tipping_points": points},
        blocks=[Grid(("term", "change"), shown, title=title), _delta_chart(shift, terms[0], level)],
    )


def _subject(shift: Shift) -> str:
    where = words.listing(f"{name} is {level}" for name, level in shift.within.items())
    subject = f"the missing values of {shift.column}"
    if shift.scale == "log odds":
        column, value = shift.imputations.cases.table.column(shift.column), shift.target.classes[1]
        label = column.levels[value] if column.is_labelled else words.label_of(float(value))
        subject = f"the odds that a missing {shift.column} is {label}"
    return subject + (f" where {where}" if where else "")


def _amount(shift: Shift, delta: float) -> str:
    way = "lower" if delta < 0 else "higher"
    if shift.scale == "log odds":
        return f"{words.number(exp(abs(delta)), 2)} times {way}"
    if shift.scale == "log":
        return f"{words.number(100 * abs(expm1(min(delta, 30))), 2)}% {way}"
    return f"{words.number(abs(delta), 2)} {way} ({words.number(abs(delta) / shift.sd, 2)} SD)"


def _change(shift: Shift, one: Sensitivity, *, brief: bool) -> str:
    turn, stays = ("reach 0", "clear of 0") if one.excludes_zero else ("clear 0", "across 0")
    interval = f"The interval for {one.term}"
    if isfinite(one.tipping_point):
        amount = _amount(shift, one.tipping_point)
        if brief:
            return f"would {turn} if {amount}"
        return f"{interval} would {turn} if {_subject(shift)} were about {amount} than imputed."
    if brief:
        return f"stays {stays} at every shift tried"
    low, high = _amount(shift, min(one.verdicts)), _amount(shift, max(one.verdicts))
    return f"{interval} stays {stays} with {_subject(shift)} from {low} to {high} than imputed."


def _delta_chart(shift: Shift, one: Sensitivity, level: float) -> Chart:
    deltas, middle = list(one.verdicts), [found.estimate for found in one.verdicts.values()]
    low, high = zip(*(found.interval for found in one.verdicts.values()), strict=True)
    layers = (
        Layer("area", deltas, low, y2=high),
        Layer("rule", y=[0], tone="muted", dashed=True),
        Layer("line", deltas, middle),
    )
    scale = "" if shift.scale == "units" else f" ({shift.scale})"
    axes = Axis(f"Shift in imputed {shift.column}{scale}"), Axis(one.term)
    caption = f"The estimate and its {words.confidence(level)}. A shift of 0 is missing at random."
    return Chart("If the gaps are not at random", *axes, layers, caption=caption)
