"""Coefficients in standard deviations of the outcome, for one of each term."""

from math import nan

from statwright.models.fitting.fit import Fit


def standardised(fit: Fit) -> dict[int, float] | None:
    """b·SD(x)/SD(y) for each column of a linear model's design. In R: ``lm.beta``.

    With weights the SDs are weighted, and with absorbed effects they are those within the levels.
    """
    model, spreads = fit.model, fit.spreads
    if spreads is None or not model.design.intercept:
        return None
    *of_terms, of_outcome = spreads.values()
    values = model.estimates.values
    return {
        column: values[column] * spread / of_outcome if column and of_outcome else nan
        for column, spread in zip(spreads, of_terms, strict=False)
    }
