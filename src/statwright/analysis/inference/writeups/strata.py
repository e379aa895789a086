"""How the Mantel–Haenszel test reads."""

from dataclasses import replace
from math import inf, isnan

from statwright.analysis.inference import r_sides
from statwright.analysis.inference.facts.strata import CommonOdds, MantelHaenszel
from statwright.analysis.inference.figures import Bounded
from statwright.analysis.inference.records import largest
from statwright.analysis.inference.writeups import count_display as shown
from statwright.analysis.inference.writeups import display, phrases
from statwright.analysis.inference.writeups.phrases import ratio, term
from statwright.analysis.inference.writeups.writeup import Check, Condition, Statement, Writeup
from statwright.core import words
from statwright.core.blocks import Block, Grid
from statwright.core.charts import Axis
from statwright.core.findings import Finding, Measured
from statwright.methods import rcode


def mantel_haenszel(found: MantelHaenszel) -> Writeup:
    cross, within, both = found.design, found.within, shown.margins_named(found.design)
    idle = f"{found.n_strata - len(found.used):,} of the {found.n_strata:,} strata"
    note = f"{idle} have only one group or one outcome, and add nothing to the test."
    r_call = rcode.call(
        "mantelhaen.test", "x", r_sides.side_and_level(found.asked), "correct = FALSE"
    )
    if (found.layers.sum(axis=(1, 2)) < 2).any():
        r_call = f"x <- x[, , apply(x, 3, sum) > 1]; {r_call}"
    reach, value = float(abs(found.departures).max()) or 1.0, term(found.statistic.value)
    meaning = f"how far a count lies from what independence within {within} would give"
    legend = Axis("Excess", limits=(-reach, reach))
    body = shown.count_grid(cross, found.expected, shown.tenths, f"expected, given {within}")
    body.append(shown.shaded_counts(cross, found.departures, legend, meaning))
    stated = Statement(
        f"The table of {both} is judged within {len(found.used):,} levels of {within}.",
        f"{both} are independent within each level of {within}",
        f"{both} are associated at the same {within}",
    )
    working = [f"χ² = (O − E)′ V⁻ (O − E) = {value}, each summed over the strata"]
    enough = shown.enough_expected(found.least_expected, "Merge rare levels, or gather more cases.")
    notes = [note] * (len(found.used) < found.n_strata)
    return Writeup("Mantel–Haenszel test", stated, r_call, working, body, [enough], notes)


def common_odds(found: CommonOdds) -> Writeup:
    cross, within, odds = found.design, found.within, found.effects["odds_ratio"]
    first, second = phrases.group(cross, 0), phrases.group(cross, 1)
    general, event = mantel_haenszel(found), shown.event_named(cross, cross.levels[0])
    summary = (
        f"At the same {within}, the odds ratio of {event} for {first} against {second} is "
        f"{phrases.with_interval(odds, found.asked, phrases.for_ratio(odds))}. Ignoring {within}, "
        f"it is {ratio(found.crude_odds_ratio)}."
    )
    null, claim = phrases.hypotheses(found, shown.event_share(cross))
    stated = Statement(summary, f"{null} at the same {within}", f"{claim} at the same {within}")
    top, error, z = term(found.excess.value), term(found.excess.std_error), found.excess.statistic()
    working = [
        f"Σ(a − E) = {top}, where a is a stratum's first count and E is what is expected of it",
        f"z = Σ(a − E) / √ΣVar(a) = {top} / {error} = {words.number(z)}",
        *[f"χ² = z² = {term(found.statistic.value)}"] * (found.asked.alternative == "two-sided"),
        f"common OR = Σ(ad/n) / Σ(bc/n) = {term(odds.value)}",
    ]
    body, checks = _strata_blocks(found, first, second), [*general.checks, _alike(found)]
    writeup = replace(general, statement=stated, working=working, body=body, checks=checks)
    return replace(writeup, symbol="common OR")


def _alike(found: CommonOdds) -> Check:
    if isnan(p := found.p_equal_odds) or found.used.sum() < 10 * len(found.used):
        text = "The data cannot show whether the strata share one odds ratio."
        return Condition(text, "unchecked")
    test = f"(Breslow–Day {words.p_clause(p)})"
    if p > 0.05:
        return Condition(f"The strata are compatible with one odds ratio {test}.", "met")
    text = (
        f"The odds ratio differs between levels of {found.within} {test}, so the common one is an "
        "average that may fit none of them. Read the strata one by one."
    )
    return Finding("unequal_odds_ratios", "caution", text, evidence=Measured(None, p_value=p))


def _strata_blocks(found: CommonOdds, first: str, second: str) -> list[Block]:
    rows, within = found.strata, found.within
    kept = [rows[place] for place in largest([row["n"] for row in rows], display.MOST_SHOWN)]
    fields = {"stratum": within, "n": "n", "first_share": first, "second_share": second}
    grid = Grid.of(kept, fields | {"estimate": "odds ratio"}, formats={"estimate": ratio})
    figures = {
        f"{within} {row['stratum']}": Bounded(row["estimate"], row["conf_low"], row["conf_high"])
        for row in kept
    }
    figures["common"] = found.effects["odds_ratio"]
    drawn = {name: f for name, f in figures.items() if f.low > 0 and f.high < inf}
    level = words.confidence(found.asked.level)
    caption = f"Each line is a {level}. Ratios of 0 or ∞ are not drawn."
    x = Axis("Odds ratio", "log")
    chart = display.intervals(f"Odds ratio by {within}", x, drawn, caption, 1.0)
    return [*grid.out_of(len(rows), "more line"), *[chart] * bool(drawn)]
