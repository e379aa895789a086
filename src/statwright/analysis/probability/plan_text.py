"""How a planned study reads."""

from typing import Any

from statwright.analysis.probability.designs import CountStudy, Study
from statwright.analysis.probability.plan_charts import curve_chart, errors_chart
from statwright.analysis.probability.planning import StudyPlan, faces_away, whole_sizes
from statwright.analysis.probability.wording import SMALLEST, chance, facts, typed, uncertain
from statwright.core import words
from statwright.core.blocks import Facts, Grid
from statwright.core.findings import Finding
from statwright.core.result import Result
from statwright.core.rows import Row


def result_of(plan: StudyPlan, notes: list[str]) -> Result:
    design, values = plan.design, _values(plan)
    curve: list[Row] = [{"n": n, "power": value} for n, value in plan.curve()]
    basis = (
        f"Computed from {design.basis}. Plan with the smallest effect that would matter: power at "
        "an effect estimated from the same study says nothing beyond its p-value."
    )
    effect = None if plan.unknown == "effect" else plan.effect
    call = design.r_call(effect, None if plan.unknown == "n" else plan.n, plan.target)
    charts = curve_chart(plan, curve), *errors_chart(plan.rejection, design.statistic)
    return Result(
        design.method,
        _conclusion(plan, values),
        values,
        {"curve": curve},
        _doubts(plan),
        [*notes, basis],
        f"Power of a {design.test}",
        r_call=call if design.is_balanced else "",
        body=[_error_rates(values), _nearby(plan), *charts],
    )


def _values(plan: StudyPlan) -> dict[str, Any]:
    design, sizes, power = plan.design, plan.sizes, plan.rejection.power
    return {
        "power": power,
        "alpha": design.alpha,
        "beta": 1 - power,
        **design.effect_values(plan.effect),
        "n": plan.n,
        "n_per_group": plan.n if design.is_balanced else None,
        "n_second_group": sizes[1] if len(sizes) == 2 else None,
        "n_total": sum(sizes),
        "n_unrounded": plan.unrounded_n,
        "target_power": plan.target,
        "exact_power": plan.exact_power,
        "exact_alpha": design.exact_power(design.effects[1], sizes),
        "exact_n": plan.exact_n(),
        "solved_for": plan.unknown,
        "alternative": design.alternative,
    }


def _error_rates(values: Row) -> Facts:
    missed = chance(values["beta"]) if values["beta"] > 1e-9 else "below 1e-9"
    shown = {
        "type I error rate (α)": f"{typed(values['alpha'])}, of rejecting with no effect",
        "type II error rate (β)": f"{missed}, of missing this effect",
        "power (1 − β)": _power(values["power"]),
    }
    if values["exact_power"] is not None:
        shown["exact binomial power"] = _power(values["exact_power"])
        shown["exact type I error rate"] = chance(values["exact_alpha"])
    if values["n_unrounded"] is not None:
        shown["n before rounding up"] = words.fixed(values["n_unrounded"])
    return facts(shown)


def _power(power: float) -> str:
    return "above 0.9999" if power > 0.9999 else chance(max(power, SMALLEST / 2))


def _sample(design: Study, n: int) -> str:
    sizes = whole_sizes(design, n)
    if len(sizes) == 1:
        return words.counted(n, design.unit)
    groups = f"{n:,} per group" if design.is_balanced else f"groups of {n:,} and {sizes[1]:,}"
    return f"{groups} ({sum(sizes):,} in all)"


def _conclusion(plan: StudyPlan, values: Row) -> str:
    design, side = plan.design, plan.design.alternative
    sides = {None: "", "two-sided": "two-sided "}.get(side, f"one-sided ({side}) ")
    test = f"a {sides}{design.test} at α = {typed(design.alpha)}"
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


def _doubts(plan: StudyPlan) -> list[Finding]:
    found = []
    if faces_away(plan.design, plan.effect):
        message = (
            f"--alternative {plan.design.alternative} looks the other way from this effect, so a "
            "larger sample only lowers the power. Check the direction of each."
        )
        found.append(Finding("wrong_direction", "caution", message))
    if plan.is_rough:
        message = (
            "The normal approximation is rough at these counts, so trust the exact power. That "
            "rises unevenly with n: check the size that you settle on with --n."
        )
        found.append(Finding("rough_approximation", "caution", message))
    if isinstance(design := plan.design, CountStudy) and plan.n < 5 * (design.df + 1):
        message = (
            f"With {plan.n:,} observations in at least {design.df + 1:,} cells, some expected "
            "counts are under 5, so neither the test nor this power is reliable. Plan for more."
        )
        found.append(Finding("small_expected", "caution", message))
    return found


def _nearby(plan: StudyPlan) -> Grid:
    counts = sorted({max(round(plan.n * x), plan.design.least_n) for x in (0.25, 0.5, 1, 1.5, 2)})
    rows = tuple(
        (f"{n:,}", f"{sum(whole_sizes(plan.design, n)):,}", uncertain(plan.power_at(n)))
        for n in counts
    )
    if len(plan.sizes) == 1:
        return Grid((plan.design.size_name, "power"), tuple(row[::2] for row in rows), "rr")
    return Grid((plan.design.size_name, "in all", "power"), rows, "rrr")
