"""How the tests of shares, of fit and of independence read."""

from collections.abc import Sequence
from dataclasses import replace

from statwright.analysis.inference import r_sides
from statwright.analysis.inference.facts.counts import CountTest, GoodnessOfFit, TwoWayTest
from statwright.analysis.inference.facts.proportions import ShareTest
from statwright.analysis.inference.figures import Row
from statwright.analysis.inference.records import largest
from statwright.analysis.inference.writeups import count_display as shown
from statwright.analysis.inference.writeups import display, phrases
from statwright.analysis.inference.writeups.phrases import term
from statwright.analysis.inference.writeups.writeup import Check, Condition, Statement, Writeup
from statwright.core import cells, words
from statwright.core.blocks import Grid
from statwright.core.cells import Cell
from statwright.core.charts import Axis, Chart, Layer
from statwright.core.findings import Finding, Measured
from statwright.core.spelling import option, other_verb
from statwright.methods import rcode

_NAMES = {
    "one_proportion": "Score test of one proportion, with Wilson's interval",
    "one_proportion_wald": "Wald's test and interval for one proportion",
    "binomial": "Binomial test, with Clopper and Pearson's interval",
    "two_proportions": "Score test of two proportions, with Newcombe's interval",
    "two_proportions_wald": "Wald's test and interval for two proportions",
}
_FEWEST_FOR_WALD = 10
# On longer tables R 4.2's exact search goes wrong: 0.09 for one of 20 by 3, whose p-value is 0.63.
_LONGEST_FOR_R = 10


def fit(found: GoodnessOfFit) -> Writeup:
    far, name, n = found.furthest, found.design.outcome.name, found.design.basis.n
    subject = f"the shares of {name}" if name else "the shares"
    stated = "equal" if found.stated is None else "as stated"
    summary = (
        f"The count furthest from its expected share is {phrases.label(far['level'])}: "
        f"{phrases.percent(far['share'])} against {phrases.percent(far['expected'] / n)}."
    )
    sizes = [max(cell["count"], cell["expected"]) for cell in found.cells]
    kept = [found.cells[place] for place in largest(sizes, display.MOST_SHOWN)]
    fields = {"level": name, "count": "count", "expected": "expected", "residual": "residual"}
    grid = Grid.of(kept, fields, formats={"expected": shown.tenths, "residual": cells.fixed})
    in_r = f"p = {rcode.numbers(found.stated)}, rescale.p = TRUE" if found.stated else ""
    summary = summary if found.statistic.value > 1e-20 else "Every count is just as expected."
    statement = Statement(summary, f"{subject} are {stated}", f"{subject} are not {stated}")
    working = [
        f"E = n × share, such as {n:,} × {term(found.shares[0])} = {term(found.expected[0, 0])}",
        _sum_of_terms(found),
        f"df = k − 1 = {found.statistic.dfs['df']:,}",
    ]
    body = [*grid.out_of(len(sizes), "rarer level"), _bars(kept, name)]
    enough = shown.enough_expected(found.expected.min(), "Merge the rare categories.")
    r_call = rcode.call("chisq.test", "c(x)", in_r)
    return Writeup("Chi-square test of fit", statement, r_call, working, body, [enough])


def _sum_of_terms(found: CountTest) -> str:
    pairs = ((cell["count"], term(cell["expected"])) for cell in found.cells[:3])
    terms = [f"({observed:,} − {expected})²/{expected}" for observed, expected in pairs]
    some = terms if len(found.cells) <= 3 else [*terms[:2], "…"]
    return f"χ² = Σ (O − E)²/E = {' + '.join(some)} = {term(found.statistic.value)}"


def _bars(rows: Sequence[Row], name: str) -> Chart:
    levels, seen, expected = ([r[key] for r in rows] for key in ("level", "count", "expected"))
    layers = Layer("bar", seen, levels, opacity=0.7), Layer("tick", expected, levels, tone="ink")
    axes = Axis("Count", "whole", zero=True), Axis(name, labels=tuple(levels))
    caption = "Bars are the counts, and the dark lines are what was expected."
    return Chart("Observed and expected counts", *axes, layers, caption=caption)


def two_way(found: TwoWayTest) -> Writeup:
    if found.chance is not None:
        return _fisher(found, found.chance)
    table, (rows, columns) = found.design.counts, found.expected.shape
    first, df = found.expected[0, 0], found.statistic.dfs["df"]
    corner = f"{table[0].sum():,.0f} × {table[:, 0].sum():,.0f} / {table.sum():,.0f}"
    working = [
        f"E = row total × column total / n, such as {corner} = {term(first)}",
        _sum_of_terms(found),
        f"df = (rows − 1)(columns − 1) = {rows - 1} × {columns - 1} = {df:,}",
    ]
    enough = shown.enough_expected(found.expected.min(), f"Use {other_verb('test fisher')}.")
    return _association(found, "Chi-square test", "chisq.test(x, correct = FALSE)", working, enough)


def _fisher(found: TwoWayTest, chance: float) -> Writeup:
    cross, asked, odds = found.design, found.asked, found.effects.get("odds_ratio")
    working = [
        "P(table) = Π(row total)! Π(column total)! / (n! Π(count)!)",
        f"P(this table) = {term(chance)}",
        "p sums P over the tables with these margins that are "
        + ("no likelier." if asked.alternative == "two-sided" else "as far this way."),
    ]
    name = "Fisher's exact test"
    options = r_sides.side_and_level(asked) if odds else "workspace = 2e7"
    if draws := found.statistic.draws:
        name, options = "Fisher's test", f"simulate.p.value = TRUE, B = {draws}"
    elif max(cross.counts.shape) > _LONGEST_FOR_R:
        options = "simulate.p.value = TRUE, B = 1e5"
    holds = Condition("The test holds however small the counts.", "met")
    as_shares = replace(found, estimate=found.effects.get("risk_difference"))
    writeup = _association(as_shares, name, rcode.call("fisher.test", "x", options), working, holds)
    if odds is None:
        return writeup
    shares = " and ".join(
        f"{phrases.percent(group.centre.value)} for {phrases.group(cross, place)}"
        for place, group in enumerate(found.groups)
    )
    show, subject = phrases.for_ratio(odds), words.capital(shown.event_share(cross))
    ratio = f"odds ratio {show(odds.value)}, {phrases.interval(odds, asked, show)}"
    padded = "A count is 0, so the interval of the risk ratio adds ½ to each count."
    summary = f"{subject} is {shares} ({ratio})."
    stated = Statement(summary, writeup.statement.null, writeup.statement.claim)
    return replace(writeup, statement=stated, notes=[] if cross.counts.all() else [padded])


def _association(
    found: TwoWayTest, name: str, r_call: str, working: list[str], check: Check
) -> Writeup:
    """What the table shows, whichever test judges it."""
    cross, far = found.design, found.furthest
    if found.groups:
        return shown.about_shares(found, name, r_call, working, check)
    where = phrases.group(cross, cross.labels.index(far["group"]))
    level = f"{cross.outcome.name} = " * bool(cross.outcome.name) + phrases.label(far["level"])
    summary = (
        f"The count furthest from independence is {level} for {where}: {far['count']:,} where "
        f"{shown.tenths(far['expected'])} would be expected."
    )
    if found.effects["cramers_v"].value <= 1e-10:
        summary = "Every count is just as independence would give."
    both, reach = shown.margins_named(cross), max(3.0, float(abs(found.residuals).max()))
    meaning = "how many standard errors a count lies from what independence would give"
    legend = Axis("Residual", limits=(-reach, reach))
    body = [
        *shown.count_grid(cross, found.expected, shown.tenths, "expected"),
        *shown.count_grid(cross, found.residuals, _signed, "adjusted residual"),
        shown.shaded_counts(cross, found.residuals, legend, meaning),
    ]
    stated = Statement(summary, f"{both} are independent", f"{both} are associated")
    return Writeup(name, stated, r_call, working, body, [check])


def _signed(residual: float) -> Cell:
    return cells.joined("{}" if round(residual, 1) < 0 else "+{}", cells.fixed(residual, 1))


def proportion(found: ShareTest) -> Writeup:
    return _two_shares(found) if found.successes is None else _one_share(found)


def _one_share(found: ShareTest) -> Writeup:
    cross, asked, p, seen = found.design, found.asked, found.null_share, found.estimate.value
    subject, n, error = shown.event_share(cross), cross.basis.n, term(found.tested.std_error)
    options = ("x[1]", "sum(x)", rcode.argument("p", p, 0.5), r_sides.side_and_level(asked))
    working, checks = [f"p̂ = {cross.counts[0, 0]:,.0f} / {n:,} = {term(seen)}"], []
    if found.kind == "exact":
        r_call = rcode.call("binom.test", *options)
        working += [f"P(k) = C(n, k) p₀ᵏ (1 − p₀)ⁿ⁻ᵏ, with n = {n:,} and p₀ = {term(p)}"]
    else:
        assumed, symbol = p, "p₀"
        r_call, checks = rcode.call("prop.test", *options, "correct = FALSE"), [_enough(found)]
        if found.kind == "wald":
            assumed, symbol, z = seen, "p̂", f"(p - {rcode.number(p)}) / sqrt(p * (1 - p) / sum(x))"
            r_call = f"p <- x[1] / sum(x); {r_sides.tail_area('pnorm', z, asked)}"
        working += [
            f"SE = √({symbol}(1 − {symbol})/n) = √({term(assumed)} × {term(1 - assumed)} / {n:,})"
            f" = {error}",
            f"z = (p̂ − p₀) / SE = ({term(seen)} − {term(p)}) / {error}"
            f" = {words.number(found.statistic.value)}",
        ]
    stated, body = phrases.statement(found, subject, p, "%"), shown.share_blocks(found, p)
    return Writeup(_NAMES[found.method], stated, r_call, working, body, checks)


def _two_shares(found: ShareTest) -> Writeup:
    a, c = found.design.counts[:, 0]
    (p1, n1), (p2, n2) = ((group.centre.value, group.n) for group in found.groups)
    working = [f"p̂₁ = {a:,.0f} / {n1:,} = {term(p1)}", f"p̂₂ = {c:,.0f} / {n2:,} = {term(p2)}"]
    if found.kind == "wald":
        parts = (f"{term(p)} × {term(1 - p)}/{n:,}" for p, n in ((p1, n1), (p2, n2)))
        formula = f"√(p̂₁(1 − p̂₁)/n₁ + p̂₂(1 − p̂₂)/n₂) = √({' + '.join(parts)})"
        z = "(p[1] - p[2]) / sqrt(sum(p * (1 - p) / rowSums(x)))"
        r_call = f"p <- x[, 1] / rowSums(x); {r_sides.tail_area('pnorm', z, found.asked)}"
    else:
        pooled = found.null_share
        working.append(f"pooled p̂ = {a + c:,.0f} / {found.design.basis.n:,} = {term(pooled)}")
        figures = f"{term(pooled)} × {term(1 - pooled)} × (1/{n1:,} + 1/{n2:,})"
        formula = f"√(p̂(1 − p̂)(1/n₁ + 1/n₂)) = √({figures})"
        r_call = rcode.call("prop.test", "x", r_sides.side(found.asked), "correct = FALSE")
    gap, error = term(found.tested.value), term(found.tested.std_error)
    z = words.number(found.statistic.value)
    working += [f"SE = {formula} = {error}", f"z = (p̂₁ − p̂₂) / SE = {gap} / {error} = {z}"]
    return shown.about_shares(found, _NAMES[found.method], r_call, working, _enough(found))


def _enough(found: ShareTest) -> Check:
    if found.kind == "score":
        return shown.enough_expected(found.least_expected, f"Use {option('method', 'exact')}.")
    if (least := float(found.design.counts.min())) >= _FEWEST_FOR_WALD:
        return Condition(f"Every count is at least {_FEWEST_FOR_WALD}.", "met")
    text = (
        f"One count is {least:.0f}, and Wald's interval is too narrow below {_FEWEST_FOR_WALD}. "
        f"Use {option('method', 'score')} or exact."
    )
    return Finding("small_counts", "caution", text, evidence=Measured(least, _FEWEST_FOR_WALD))
