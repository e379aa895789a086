"""Summaries, as the methods of a paper state them."""

from collections.abc import Sequence

from statwright.core import words
from statwright.methods.citing.paragraph import MethodsParagraph
from statwright.table.structure import Structure


def summary_methods(has_table_one: bool, is_survey: bool, level: float) -> MethodsParagraph:
    methods = MethodsParagraph()
    if has_table_one:
        methods.say(
            "We summarised numbers by their mean and standard deviation, or by their median and "
            "quartiles, and categories by counts and percentages. The groups were compared by "
            "standardised mean differences [Austin, 2009]."
        )
    else:
        methods.say(
            "We summarised numbers by their mean, standard deviation and quartiles, and "
            "categories by counts and percentages."
        )
    if is_survey:
        methods.say(
            f"Estimates for the population have {words.level_of(level)} intervals that allow for "
            "the sampling design, by Taylor linearisation [Binder, 1983]."
        )
    return methods


def survival_methods(
    duration: str, by: Sequence[str], level: float, roles: Structure
) -> MethodsParagraph:
    variance = "the infinitesimal jackknife" if roles.design else "Greenwood's variance"
    return MethodsParagraph().say(
        "We estimated survival along {duration}{within} by the Kaplan–Meier method "
        f"[Kaplan & Meier, 1958]{{weighted}}, with {words.level_of(level)} intervals on the log "
        f"scale from {variance}{{clustered}}.",
        weighted=f", weighted by {roles.weights}" * bool(roles.weights),
        clustered=f" over clusters of {roles.cluster}" * bool(roles.cluster),
        duration=duration,
        within=f" for each {words.listing(by)}" * bool(by),
    )
