"""How a planned study reads."""

from collections.abc import Iterator

from statwright.analysis.probability import wording
from statwright.analysis.probability.plan_charts import curve_chart, errors_chart
from statwright.analysis.probability.planning import Study, StudyPlan
from statwright.analysis.probability.results import PowerResult
from statwright.analysis.probability.wording import chance, typed, uncertain
from statwright.core import cells, words
from statwright.core.blocks import Facts, Grid
from statwright.core.cells import Cell
from statwright.core.findings import Finding, Measured
from statwright.core.rows import Row
from statwright.core.spelling import option


def result_of(plan: StudyPlan) -> PowerResult:
    design, values, curve = plan.design, plan.values(), plan.curve()
    basis = (
        f"Computed from {design.basis}. Plan with the smallest effect that would matter: power at "
        "an effect estimated from the same study says nothing beyond its p-value."
    )
    effect = None if plan.unknown == "effect" else plan.effect
    n = None if plan.unknown == "n" else plan.n
    call = design.r_call(effect, n, power=plan.target, sig_level=plan.alpha)
    charts = curve_chart(plan, curve), *errors_chart(plan.at(plan.n), design.statistic)
    return PowerResult(
        design.method,
        _conclusion(plan, values),
        values,
        {"curve": curve},
        list(_doubts(plan)),
        [*design.notes, basis],
        f"Power of a {design.test}",
        r_call=call if design.is_balanced else "",
        body=[_error_rates(values), _nearby(plan), *charts],
    )


def _error_rates(values: Row) -> Facts:
    missed = chance(values["beta"]) if values["beta"] > 1e-9 else "below 1e-9"
    alpha = wording.typed_cell(values["alpha"])
    shown = {
        "type I error rate (α)": cells.joined("{}, of rejecting with no effect", alpha),
        "type II error rate (β)": cells.joined("{}, of missing this effect", missed),
        "power (1 − β)": _power(values["power"]),
    }
    if values["exact_power"] is not None:
        shown["exact binomial power"] = _power(values["exact_power"])
        shown["exact type I error rate"] = chance(values["exact_alpha"])
    if values["n_unrounded"] is not None:
        shown["n before rounding up"] = cells.fixed(values["n_unrounded"])
    return wording.facts(shown)


def _power(power: float) -> Cell:
    return "above 0.9999" if power > 0.9999 else wording.possible(power)


def _sample(design: Study, n: int) -> str:
    sizes = design.sizes(n)
    if len(sizes) == 1:
        return words.counted(n, design.unit)
    groups = f"{n:,} per group" if design.is_balanced else f"groups of {n:,} and {sizes[1]:,}"
    return f"{groups} ({sum(sizes):,} in all)"


def _conclusion(plan: StudyPlan, values: Row) -> str:
    design, side = plan.design, plan.design.alternative
    sides = {None: "", "two-sided": "two-sided "}.get(side, f"one-sided ({side}) ")
    test = f"a {sides}{design.test} at α = {typed(plan.alpha)}"
    sample, effect = _sample(design, plan.n), design.phrase(plan.effect)
    target = f"{100 * (plan.target or 0):.6g}%"
    if plan.unknown == "n":
        sentence = f"It takes {sample} to have {target} power to detect {effect}, using {test}."
    else:
        effect += ", or one further out" * (plan.unknown == "effect")
        sentence = (
            f"With {sample}, {test} has {uncertain(values['power'])} power to detect {effect}."
        )
    if not plan.is_rough:
        return sentence
    enough = values["exact_n"]
    return (
        f"By the normal approximation: {sentence[0].lower()}{sentence[1:]} But the exact power "
        f"there is {uncertain(values['exact_power'])}"
        + (f", and it reaches {target} with {_sample(design, enough)}." if enough else ".")
    )


def _doubts(plan: StudyPlan) -> Iterator[Finding]:
    if (design := plan.design).faces_away(plan.effect):
        message = (
            f"{option('alternative', design.alternative)} looks the other way from this effect, so "
            "a larger sample only lowers the power. Check the direction of each."
        )
        yield Finding("wrong_direction", "caution", message)
    if plan.is_rough:
        message = (
            "The normal approximation is rough at these counts, so trust the exact power. That "
            f"rises unevenly with n: check the size that you settle on with {option('n')}."
        )
        evidence = Measured(plan.exact_power)
        yield Finding("rough_approximation", "caution", message, evidence=evidence)
    if design.cells and (expected := plan.n / design.cells) < 5:
        message = (
            f"With {plan.n:,} observations in at least {design.cells:,} cells, some expected "
            "counts are under 5, so neither the test nor this power is reliable. Plan for more."
        )
        yield Finding("small_expected", "caution", message, evidence=Measured(expected, 5))


def _nearby(plan: StudyPlan) -> Grid:
    design = plan.design
    counts = sorted({max(round(plan.n * x), design.least_n) for x in (0.25, 0.5, 1, 1.5, 2)})
    rows = tuple(
        (cells.count(n), cells.count(sum(design.sizes(n))), uncertain(plan.at(n).power))
        for n in counts
    )
    if len(design.ratios) == 1:
        return Grid((design.size_name, "power"), tuple(row[::2] for row in rows))
    return Grid((design.size_name, "in all", "power"), rows)
