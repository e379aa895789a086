"""What a result says of the way in which it allowed for time."""

from collections.abc import Iterator
from math import inf

from statwright.core import words
from statwright.core.findings import Finding
from statwright.core.spelling import current, option
from statwright.methods.addendum import Addendum
from statwright.methods.structure.text import series_of
from statwright.models.fitting.fit import Fit
from statwright.models.formula.terms import Term
from statwright.models.time_terms import Timing
from statwright.numerics.arrays import Floats


def timing_sentences(fit: Fit, lead: Term) -> Iterator[str]:
    """What was related, and what was held fixed, for the term that the conclusion reads."""
    if (timing := fit.timing) is None:
        return
    axis, columns = timing.held.axis, fit.model.columns_of(lead)
    period, held = axis.period, timing.held.in_words()
    plain, of_means = timing.plain, timing.of_means
    if of_means and {*columns} <= {*timing.common}:
        timing, held = of_means, of_means.held.in_words()
        yield f"It is judged by the series of each {period}'s mean."
    elif timing.within:
        yield from _within_sentences(fit, timing, columns)
        return
    elif timing.holds_periods:
        yield f"It compares rows of the same {period}, since they rise and fall together."
    if timing.beneath_noise:
        yield (
            f"The level may swing slowly beneath the noise, so this relates how each {period} "
            "departs from those before it."
        )
    elif timing.on_changes:
        wander = "The series wander" if fit.problem.settings.series else "The series wanders"
        yield f"{wander}, so this relates the changes from one {period} to the next."
        if timing.of_changes:
            yield "Those wander too, so it goes by what is new in each."
    elif fit.problem.errors.by_period:
        rows = f"{fit.problem.n:,} rows, {series_of(axis)}"
        yield f"It relates the levels in {rows}, allowing for autocorrelation."
    if held:
        yield f"It is net of {words.listing(held)}."
    if timing.is_apart_from_levels and len(slopes := fit.model.slopes(columns)) == 1:
        yield from _plain_figure(fit, float(slopes[0] @ plain), slopes[0])


def _within_sentences(fit: Fit, timing: Timing, columns: list[int]) -> Iterator[str]:
    if not {*columns} <= {*timing.within}:
        return
    unit, period = words.listing(timing.held.axis.within), timing.held.axis.period
    related = f"the changes from one {period} to the next" if timing.on_changes else "the values"
    yield f"It relates {related} within each {unit}, net of each {period}'s mean."
    if len(slopes := fit.model.slopes(columns)) == 1:
        pooled = words.number(float(slopes[0] @ timing.plain), 3)
        yield f"Pooled over all rows, the coefficient would be {pooled}, and less sure."


def _plain_figure(fit: Fit, plain: float, contrast: Floats) -> Iterator[str]:
    own = fit.model.estimates.estimate(contrast)
    if abs(plain - own.value) > own.std_error:
        before, after = (words.number(value, 3) for value in (plain, own.value))
        yield f"With time ignored, the coefficient would be {before} and not {after}."


def timing_addendum(fit: Fit) -> Addendum:
    timing = fit.timing
    if timing is None:
        return Addendum()
    values: dict[str, str | float] = {
        "related": "changes" if timing.on_changes else "levels",
        "held_fixed": words.listing(dict.fromkeys(timing.in_words()), most=10),
    }
    if timing.within:
        values["estimate_pooled"] = float(timing.plain[timing.within[0]])
    return Addendum(
        values=values, findings=list(_declined(fit, timing)), notes=list(_notes(fit, timing))
    )


def _declined(fit: Fit, timing: Timing) -> Iterator[Finding]:
    """About the coefficient whose interval the periods would move most."""
    if timing.declined is None:
        return
    model, axis, own = fit.model, timing.held.axis, fit.model.estimates

    def moved(column: int) -> float:
        before, after = (one.estimate(model.contrast_of(column)) for one in (own, other))
        shift = abs(after.value - before.value) + abs(after.std_error - before.std_error)
        return shift / (before.std_error or inf)

    other, kept = timing.declined, model.kept.tolist()
    column = max(kept[model.design.intercept :], key=moved)
    before, after = (
        f"{words.number(one.value, 3)} (standard error {words.number(one.std_error, 3)})"
        for one in (
            own.estimate(model.contrast_of(column)),
            other.estimate(model.contrast_of(column)),
        )
    )
    message = (
        f"Rows of the same {axis.period} rise and fall together, which this model leaves out. "
        f"Allowing for that, the coefficient of {model.design.labels[column]} would be {after} and "
        f"not {before}. To do so, give {option('time', axis.columns[0])}, or add "
        f"{axis.columns[0]} to {option('absorb')} or to the formula."
    )
    yield Finding("time_series", "caution", message, axis.columns)


def _notes(fit: Fit, timing: Timing) -> Iterator[str]:
    period, series = timing.held.axis.period, timing.of_means or timing
    if fit.problem.errors.by_period:
        share = words.percent(timing.correlation, 3 * (timing.correlation > 0.99))
        errors = f"{share} of each {period}'s error to carry over to the next"
        if timing.beneath_noise:
            errors = f"each {period}'s error for a slow swing plus noise of its own"
        yield (
            f"The fit takes {errors}. A trend and a season are held fixed if the outcome clearly "
            "has them."
        )
    if timing.within:
        unit = words.listing(timing.held.axis.within)
        yield (
            f"Slopes are from within each {unit}, which is more precise than pooling the rows and "
            f"does not contradict it. For the pooled ones, give "
            f"{option('cluster', timing.held.axis.within[0])}. The checks are of the pooled fit."
        )
    if series.steps and not series.held.has("trend") and not series.on_changes:
        labels = words.listing((fit.model.design.labels[at] for at in series.steps), most=3)
        yield (
            f"No trend is held fixed beside {labels}, which seldom "
            f"{words.agree(len(series.steps), 'changes', 'change')}. A weak trend could pass for "
            f"part of such a step: to rule that out, add {timing.held.axis.columns[0]} as a term."
        )
    if timing.is_apart_from_levels or timing.of_means:
        yield (
            f"Predictions are of the level in an average {period} of those fitted. For later ones, "
            f"use {current.get().call('forecast')}."
        )
