"""The R code for the slopes of one series, with its trend and season and its correlation."""

from collections.abc import Iterator
from math import log

from statwright.methods import rcode
from statwright.models.fitting.fit import Fit
from statwright.models.time_terms import TimeTerms

_MOMENTS: dict[tuple[str, ...], str] = {
    ("number",): "{0}",
    ("year",): "12 * ({0} - 1970)",
    ("date",): 'as.numeric(as.POSIXct({0}, tz = "UTC")) / 86400',
    ("month of date",): "with(as.POSIXlt({0}), 12 * (year - 70) + mon)",
    ("year", "month"): "12 * ({0} - 1970) + {1} - 1",
    ("year", "quarter"): "12 * ({0} - 1970) + 3 * ({1} - 1)",
}


def is_repeatable(fit: Fit) -> bool:
    """Whether R fits the same model of a table with a time axis, from the same columns."""
    problem, timing = fit.problem, fit.timing
    if timing is None or not problem.errors.by_period:
        return not (timing and (timing.holds_periods or timing.of_means))
    held, table = timing.held, problem.rows.table
    degrees = [term.degree for term in held.terms if term.kind == "trend"]
    return (
        problem.family.is_least_squares
        and not (problem.settings.series or timing.of_changes)
        and held.axis.even
        and held.axis.clock.parts in _MOMENTS
        and problem.design.intercept
        and len(fit.model.kept) == fit.model.width
        and len(degrees) == held.degree
        and not (
            problem.design.offsets or problem.settings.weights or problem.settings.survey_weights
        )
        and all(table.column(name).type in ("number", "date") for name in held.axis.columns)
        and all(rcode.name(name) == name for name in problem.formula.names)
    )


def series_call(fit: Fit, lines: list[str], formula: str) -> str:
    """Each row gets its moment ``.at`` on the clock's scale, and its period ``.t``."""
    assert fit.timing is not None
    axis, carried = fit.timing.held.axis, fit.timing.correlation
    moment = _MOMENTS[axis.clock.parts].format(*(f"d${rcode.name(name)}" for name in axis.columns))
    periods = f"d$.t <- round((d$.at {-axis.origin:+.15g}) / {axis.step:.15g})"
    terms = " + ".join([formula, *_terms(fit.timing.held)])
    errors = f"nlme::corCAR1({carried:.12g}, ~.t, fixed = TRUE)" * bool(carried)
    if noisy := fit.timing.beneath_noise:
        shape = f"c({-1 / log(noisy.correlation):.12g}, {noisy.nugget:.12g})"
        errors = f"nlme::corExp({shape}, ~.t, nugget = TRUE, fixed = TRUE)"
    fitting = "fit <- " + rcode.call("nlme::gls", terms, "subset(d, !is.na(.t))", errors)
    shown = "summary(fit)  # The slopes, with their classical errors"
    return "; ".join([f"d$.at <- {moment}", periods, *lines, fitting, shown])


def _terms(held: TimeTerms) -> Iterator[str]:
    if held.degree:
        yield f"poly(.t, {held.degree})"
    is_plain = held.axis.clock.scale == "plain"
    for cycle in held.cycles:
        own = {term.kind: term for term in held.terms if term.cycle == cycle}
        turns = f"{'.t' if is_plain else '.at'} / {cycle.length:.10g}"
        if cycle.is_year_of_days and "season" in own:
            yield 'factor(format(.Date(.at), "%m"))'
        elif "season" in own and held.axis.clock.scale != "days":
            yield f"factor({'.t' if is_plain else '.at'} %% {cycle.length:g})"
        elif "season" in own:
            yield f"factor(floor({cycle.n_slots} * (({turns} + 1e-7) %% 1)))"
        is_finer = not is_plain and cycle.length / held.axis.step > cycle.n_slots + 0.5
        for at in own["wave"].kept if "wave" in own and (is_finer or "season" not in own) else ():
            yield f"{('sin', 'cos')[at % 2]}({2 * (at // 2 + 1)} * pi * {turns})"
