"""How McNemar's test and Cochran's Q read."""

from dataclasses import replace

from statwright.analysis.inference import r_sides
from statwright.analysis.inference.designs.crosses import Cross
from statwright.analysis.inference.facts import paired_counts as facts
from statwright.analysis.inference.writeups import count_display as shown
from statwright.analysis.inference.writeups import phrases
from statwright.analysis.inference.writeups.phrases import term
from statwright.analysis.inference.writeups.writeup import Check, Condition, Statement, Writeup
from statwright.core import cells
from statwright.core.blocks import Block
from statwright.core.charts import Axis
from statwright.core.findings import Finding
from statwright.core.spelling import option
from statwright.methods import rcode


def _r_square(cross: Cross) -> str:
    table = "table(factor(m[, 1], sort(unique(c(m)))), factor(m[, 2], sort(unique(c(m)))))"
    return f"x <- {table}; " if cross.basis.columns else ""


def mcnemar(found: facts.McNemar) -> Writeup:
    cross, b, c, checks = found.design, found.n_first_only, found.n_second_only, []
    first, second, event = *map(phrases.label, cross.labels), phrases.label(cross.levels[0])
    changed, side = "c(x[1, 2], x[2, 1])", r_sides.side(found.asked)
    value = term(found.statistic.value)
    if found.exact:
        formula = f"If H₀ holds, b is binomial with n = b + c = {b + c:,} and p = 0.5"
        r_call = rcode.call("binom.test", changed, side)
    elif side:
        formula = f"z = (b − c) / √(b + c) = ({b:,} − {c:,}) / √{b + c:,} = {value}"
        r_call = rcode.call("prop.test", "x[1, 2]", f"sum({changed})", side, "correct = FALSE")
    else:
        formula = f"χ² = (b − c)² / (b + c) = ({b:,} − {c:,})² / {b + c:,} = {value}"
        r_call = "mcnemar.test(x, correct = FALSE)"
    if not found.exact:
        (expected,) = facts.expected_changes(cross)
        checks.append(shown.enough_expected(expected, f"Use {option('exact', True)}."))
    working = [f"b = {b:,} have {event} for {first} only, and c = {c:,} for {second} only", formula]
    r_call = _r_square(cross) + r_call
    writeup = shown.about_shares(found, "McNemar's test", r_call, working, *checks)
    note = f"Changes: {b:,} with {event} for {first} only, and {c:,} for {second} only."
    return replace(writeup, notes=[note])


def label_change(found: facts.LabelChange) -> Writeup:
    cross, shares, value = found.design, found.shares, term(found.statistic.value)
    subject = shown.event_share(cross, cross.levels[found.moved])
    summary = phrases.extent(subject, shares[:, found.moved].tolist(), cross, "%")
    summary += " No label's share moves further."
    legend = Axis("Share", "percent", limits=(0, float(shares.max())))
    body = shown.count_grid(cross, shares, cells.share, "share")
    body.append(shown.shaded_counts(cross, shares, legend, "each label's share of its row"))
    if found.method == "mcnemar_bowker":
        return _bowker(cross, value, summary, body)
    name = "Stuart–Maxwell test" if len(cross.labels) == 2 else "Test of marginal homogeneity"
    stated = Statement(summary, *phrases.all_alike(phrases.measure(cross, "mix"), cross))
    r_call = "coin::mh_test(factor(c(m)) ~ factor(c(col(m))) | factor(c(row(m))))"
    working = [
        "dⱼ holds each label's count under condition j, less its mean over the conditions",
        f"χ² = Σ dⱼ′ V⁻ dⱼ = {value}, where V comes from the changes",
    ]
    return Writeup(name, stated, r_call, working, body, [_enough_change(cross)])


def _bowker(cross: Cross, value: str, summary: str, body: list[Block]) -> Writeup:
    expected, r_call = facts.expected_changes(cross), "mcnemar.test(x)"
    if not expected.all():
        # R's own function divides by zero here.
        terms = "na.omit(((x - t(x))^2 / (x + t(x)))[upper.tri(x)])"
        r_call = f"s <- {terms}; pchisq(sum(s), length(s), lower.tail = FALSE)"
    name = "McNemar–Bowker test of symmetry"
    null = "each change of label is as likely as its reverse"
    stated = Statement(summary, null, "some change of label is likelier than its reverse")
    working = [f"χ² = Σ (nᵢⱼ − nⱼᵢ)² / (nᵢⱼ + nⱼᵢ), over i < j, = {value}"]
    remedy = f"Merge rare labels, or name an {option('event')}."
    checks = [shown.enough_expected(expected[expected > 0].min(), remedy)]
    return Writeup(name, stated, _r_square(cross) + r_call, working, body, checks)


def cochran(found: facts.CochranQ) -> Writeup:
    k = len(found.groups)
    working = [
        "Cⱼ counts the events under condition j, and Rᵢ those of subject i",
        f"Q = k(k − 1) Σ(Cⱼ − C̄)² / Σ Rᵢ(k − Rᵢ) = {k * (k - 1)} × {term(found.squares)} / "
        f"{found.n_changes:,} = {term(found.statistic.value)}",
    ]
    enough = _enough_change(found.design)
    return shown.about_shares(found, "Cochran's Q", "friedman.test(m)", working, enough)


def _enough_change(cross: Cross) -> Check:
    if (few := facts.too_few_changes(cross)) is None:
        return Condition("Enough subjects change for the chi-square approximation.", "met")
    text = "Few subjects' labels change between conditions, so the p-value is rough."
    return Finding("small_counts", "caution", text, evidence=few)
