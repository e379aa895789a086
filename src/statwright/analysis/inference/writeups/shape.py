"""How the tests of shape read: Shapiro–Wilk for normality, and Levene for spread."""

from dataclasses import replace

from statwright.analysis.inference.facts.shape import MOST_VALUES, Levene, Shapiro
from statwright.analysis.inference.records import largest
from statwright.analysis.inference.writeups import display, phrases
from statwright.analysis.inference.writeups.anova import ratio_of_squares
from statwright.analysis.inference.writeups.display import noting_largest
from statwright.analysis.inference.writeups.phrases import term
from statwright.analysis.inference.writeups.writeup import Condition, Statement, Writeup
from statwright.charting.common import MOST_COLOURS, Groups
from statwright.charting.distribution import qq
from statwright.core import words
from statwright.methods import rcode

_NOT_A_GATE = "Choose no test by this one: it misses much in few values, and flags trifles in many."
_SAMPLED = f"It ran on a seeded sample of {MOST_VALUES:,} values, the most that it can take."
_FINE = Condition("The values are finely measured.")
_HOLM = "The test's p-value allows for the number of groups, by Holm's method."


def shapiro(found: Shapiro) -> Writeup:
    samples, name, several = found.design, found.design.tested_name, len(found.groups) > 1
    moments, sizes = samples.tested[found.worst].moments, [group.n for group in found.groups]
    figures = f"skewness {words.fixed(moments.skewness)}"
    figures += f" and excess kurtosis {words.fixed(moments.kurtosis)}" * (moments.n > 3)
    where = f" for {phrases.group(samples, found.worst)}, the least normal group" * several
    drawn = {found.groups[at].label: samples.tested[at] for at in largest(sizes, MOST_COLOURS)}
    by = (samples.by or "group") if several else None
    chart = qq(replace(samples.outcome, name=name), Groups(drawn, by)).figure
    chart = noting_largest(chart, sizes, MOST_COLOURS)
    fields = {"skewness": "skewness", "kurtosis": "kurtosis", "statistic": "W", "p_value": "p"}
    fields |= {"p_adjusted": "adjusted p"} if several else {}
    r_call = f"shapiro.test({'m[, 1] - m[, 2]' if samples.paired else samples.in_r[1]})"
    if (sampled := max(sizes) > MOST_VALUES) or several:
        values = f"head(sample(x), {MOST_VALUES})" if sampled else "x"
        r_call = f"p.adjust(sapply({samples.r_list}, function(x) shapiro.test({values})$p.value))"
    stated = Statement(
        f"Against 0 for a normal distribution, {name} has {figures}{where}.",
        f"{name} is normally distributed{' in every group' * several}",
        f"{name} is not normally distributed{' in some group' * several}",
    )
    working = [
        f"W = (Σ aᵢx₍ᵢ₎)² / Σ (xᵢ − x̄)² = {term(found.statistic.value)}",
        "The weights aᵢ follow the normal's order statistics, so W is near 1 for normal data",
    ]
    body, checks = [*display.group_grid(found, fields), chart], [_FINE]
    notes = [*[_SAMPLED] * sampled, *[_HOLM] * several, _NOT_A_GATE]
    return Writeup("Shapiro–Wilk test", stated, r_call, working, body, checks, notes)


def levene(found: Levene) -> Writeup:
    samples, centre, (values, groups) = found.design, found.centre, found.design.in_r[1:]
    summary = phrases.statement(found, phrases.measure(samples, "SD")).summary
    stated = Statement(summary, *phrases.all_alike(phrases.measure(samples, "spread"), samples))
    r_call = f"car::leveneTest({values}, {rcode.as_factor(groups)}, center = {centre})"
    working = [f"z = |x − the {centre} of its group|"]
    working += ratio_of_squares(found.squares, "Σ nᵢ(z̄ᵢ − z̄)²", "Σ (z − z̄ᵢ)²")
    fields = {"sd": "sd", "mean_distance": f"mean distance from the {centre}"}
    body = [*display.group_grid(found, fields), display.spread_chart(samples)]
    note = "Welch's tests need no equal spread, so they need no such test first."
    return Writeup(f"Levene's test about the {centre}", stated, r_call, working, body, notes=[note])
