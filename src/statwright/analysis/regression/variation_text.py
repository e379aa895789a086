"""How a mixed model's variation among units reads, and what to beware of in it."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from statwright.analysis.regression.variation import EXTREMES, MOST_LISTED
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid
from statwright.core.findings import Finding, Measured
from statwright.core.rows import Row
from statwright.models.fitting.fit import Fit
from statwright.models.formula.terms import RandomTerm
from statwright.models.mixed.variation import GroupVariation, Variation

# Satterthwaite's df allow for few units, and Wald's intervals do not.
_FEW_UNITS, _FEW_FOR_WALD = 5, 20
_PERFECT = 0.9999


def _levels(variation: Variation) -> str:
    groupings = variation.effects.design.groupings
    return words.listing(f"{one.n_units:,} levels of {one.label}" for one in groupings)


def variation_sentences(fit: Fit) -> Iterator[str]:
    if (variation := fit.variation) is None:
        return
    sentence = f"The {fit.problem.n:,} rows come from {_levels(variation)}"
    if fit.figures["icc"]:
        rest = " that the fixed terms leave" * bool(fit.model.design.terms)
        sentence += f", which account for {words.percent(fit.figures['icc'], 0)} of the variance"
        sentence += fit.model.family.link.on_scale + rest
    yield f"{sentence}."
    if not variation.converged:
        yield "The fit did not converge, so do not rely on these figures."
    elif variation.is_singular:
        yield "The fit is singular: these rows do not support all of its random terms."


def variation_notes(fit: Fit, rivals: Sequence[Fit]) -> Iterator[str]:
    if fit.variation:
        yield (
            "Marginal R² is the share of the variance that the fixed terms account for, and "
            "conditional R² adds the units' own effects."
        )
        if ratio := fit.model.family.link.ratio:
            yield (
                f"Each {ratio} compares rows of the same unit, or of units with the same effects. "
                "Predictions are for the median unit, and not the mean over all units."
            )
        if many := [g.grouping.label for g in fit.variation.groups if len(g.sizes) > MOST_LISTED]:
            yield (
                f"Of {words.listing(many)}, the table of units has only the {EXTREMES} lowest and "
                "highest in each effect. The saved model has them all."
            )
    random = [one.variation.parameters if one.variation else set() for one in (fit, *rivals)]
    if rivals and any(random):
        again = ", and not by REML" * fit.model.family.is_least_squares
        edge = " A test of a variance errs towards a large p-value, since 0 is its least value."
        differ = any(own != random[0] for own in random)
        yield f"The models are compared by maximum likelihood{again}.{edge * differ}"


def variation_grids(fit: Fit, tables: Mapping[str, Sequence[Row]]) -> Iterator[Block]:
    if fit.variation is None:
        return
    interval = words.confidence(fit.problem.settings.level)
    fields = {"group": "varies by", "n_units": "levels", "term": "term", "sd": "SD"}
    fields |= {"interval": interval, "variance": "variance"}
    shown = [
        {**row, "term": row["term"] or "", "interval": _interval(row)}
        for row in tables["variances"]
    ]
    yield from Grid.of(shown, fields, title=f"Variation{fit.model.family.link.on_scale}").capped()
    if rows := tables["correlations"]:
        fields = {"group": "varies by", "first": "term", "second": "with"}
        fields |= {"estimate": "correlation", "interval": interval}
        shown = [{**row, "interval": _interval(row, 2)} for row in rows]
        yield from Grid.of(shown, fields, formats={"estimate": cells.correlation}).capped()


def _interval(row: Row, digits: int = 3) -> cells.Cell:
    return cells.between(row["conf_low"], row["conf_high"], digits)


def variation_findings(fit: Fit) -> Iterator[Finding]:
    if (variation := fit.variation) is None:
        return
    names = tuple(variation.effects.design.names)
    if not variation.converged:
        message = (
            "The search for the variances did not converge, so the estimates and their intervals "
            f"may be far off. {_simpler(fit.problem.formula.random)}"
        )
        yield Finding("not_converged", "problem", message, names)
    elif variation.is_flat and not variation.is_singular:
        message = (
            "Other values of the variances fit these rows just as well, so do not read them one "
            f"by one. {_simpler(fit.problem.formula.random)}"
        )
        yield Finding("not_identified", "caution", message, names)
    for group in variation.groups:
        if group.singular and variation.converged:
            reasons = " ".join(_singular(group, run) for run in group.singular)
            message = f"The fit is singular. {reasons}"
            yield Finding("singular_fit", "caution", message, group.grouping.names)
        yield from _too_few(fit, group)


def _simpler(terms: Sequence[RandomTerm]) -> str:
    widest = max(terms, key=lambda term: len(term.terms))
    if widest.terms:
        bars = "drop their correlations with || in place of |, or " * widest.correlated
        return f"Simplify the slopes that vary by {widest.label}: {bars}leave one out."
    if len(terms) > 1:
        return "Leave out the grouping whose SD is the least."
    return "Use fewer fixed terms, or merge sparse levels."


def _singular(group: GroupVariation, run: slice) -> str:
    """What came out at its limit, and what to simplify."""
    label, terms = group.grouping.label, group.grouping.columns.labels[run]
    if not group.sds[run].any():
        if len(terms) == len(group.sds):
            return (
                f"The levels of {label} differ no more than chance would make them, so their "
                "variance is estimated as 0. Leaving out their term gives the same estimates."
            )
        return (
            f"The variance of {words.listing(terms)} among the levels of {label} is estimated as "
            "0. Leaving that out of the random terms gives the same estimates."
        )
    upper = np.triu(np.nan_to_num(group.spreads[run, run]), 1)
    first, second = np.unravel_index(np.argmax(abs(upper)), upper.shape)
    cause = f"some of {words.listing(terms)} follow exactly from the others"
    if abs(r := upper[first, second]) > _PERFECT:
        cause = f"{terms[first]} and {terms[second]} have a correlation of {words.fixed(r, 0)}"
    return (
        f"Among the levels of {label}, {cause}. Drop the correlations with || in place of |, or "
        "leave out the slope that matters least."
    )


def _too_few(fit: Fit, group: GroupVariation) -> Iterator[Finding]:
    one, linear = group.grouping, fit.model.family.is_least_squares
    if one.n_units < (least := _FEW_UNITS if linear else _FEW_FOR_WALD):
        harm = "their variance is barely known. If only these levels matter, make it a fixed term"
        if not linear:
            harm = "intervals tend to be too narrow for terms that differ between them"
        message = f"{one.label} has only {one.n_units} levels. With fewer than {least}, {harm}."
        evidence = Measured(one.n_units, least)
        yield Finding("few_clusters", "caution", message, one.names, evidence=evidence)
    if one.n_units == fit.problem.n:
        message = (
            f"{one.label} has one row for each level, so its term groups no rows. It only lets "
            f"{fit.model.outcome.name} vary more than {fit.model.family.noun} expects."
        )
        yield Finding("one_row_each", "caution", message, one.names)
