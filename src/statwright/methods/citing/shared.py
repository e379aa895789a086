"""The methods that several verbs use, as a paper states them."""

from statwright.core import words
from statwright.methods.citing.paragraph import MethodsParagraph
from statwright.methods.imputation.cases import ImputationPlan

CORRECTIONS = {
    "holm": "Holm's method [Holm, 1979]",
    "bonferroni": "Bonferroni's method [Dunn, 1961]",
    "hochberg": "Hochberg's method [Hochberg, 1988]",
    "bh": "the Benjamini–Hochberg method [Benjamini & Hochberg, 1995]",
    "by": "the Benjamini–Yekutieli method [Benjamini & Yekutieli, 2001]",
}


def say_imputed(methods: MethodsParagraph, plan: ImputationPlan) -> None:
    helped = f", with the help of {words.listing(plan.auxiliary, most=20)}" * bool(plan.auxiliary)
    methods.say(
        "Missing values were taken to be missing at random, and imputed {m:,} times by chained "
        "equations with {how}{helped} [van Buuren & Groothuis-Oudshoorn, 2011]. The estimates were "
        "pooled by Rubin's rules [Barnard & Rubin, 1999; Rubin, 1987].",
        m=plan.imputations,
        how="predictive mean matching on local residuals"
        if plan.imputer == "pmm"
        else "draws from normal models",
        helped=helped,
    )


def say_level(
    methods: MethodsParagraph, level: float, alternative: str | None = "two-sided"
) -> None:
    """A test of several groups together has no ``alternative``."""
    sides = "two-sided" if alternative == "two-sided" else "one-sided"
    subject = f"Tests were {sides}, and intervals" if alternative else "Intervals"
    methods.say(f"{subject} are at the {words.level_of(level)} level.")
