"""How the tests of one share and of two read."""

from statwright.analysis.inference import rcode
from statwright.analysis.inference.facts.proportions import ShareTest
from statwright.analysis.inference.writeups import count_display as shown
from statwright.analysis.inference.writeups import phrases
from statwright.analysis.inference.writeups.phrases import term
from statwright.analysis.inference.writeups.writeup import Check, Condition, Writeup
from statwright.core import words
from statwright.core.findings import Finding, Measured
from statwright.core.spelling import option

_NAMES = {
    "one_proportion": "Score test of one proportion, with Wilson's interval",
    "one_proportion_wald": "Wald's test and interval for one proportion",
    "binomial": "Binomial test, with Clopper and Pearson's interval",
    "two_proportions": "Score test of two proportions, with Newcombe's interval",
    "two_proportions_wald": "Wald's test and interval for two proportions",
}
_FEWEST_FOR_WALD = 10


def proportion(found: ShareTest) -> Writeup:
    return _two_shares(found) if found.successes is None else _one_share(found)


def _one_share(found: ShareTest) -> Writeup:
    cross, asked, p, seen = found.design, found.asked, found.null_share, found.estimate.value
    subject, n, error = shown.event_share(cross), cross.basis.n, term(found.tested.std_error)
    options = ("x[1]", "sum(x)", rcode.option("p", p, 0.5), rcode.side_and_level(asked))
    working, checks = [f"p̂ = {cross.counts[0, 0]:,.0f} / {n:,} = {term(seen)}"], []
    if found.kind == "exact":
        r_call = rcode.call("binom.test", *options)
        working += [f"P(k) = C(n, k) p₀ᵏ (1 − p₀)ⁿ⁻ᵏ, with n = {n:,} and p₀ = {term(p)}"]
    else:
        assumed, symbol = p, "p₀"
        r_call, checks = rcode.call("prop.test", *options, "correct = FALSE"), [_enough(found)]
        if found.kind == "wald":
            assumed, symbol, z = seen, "p̂", f"(p - {rcode.number(p)}) / sqrt(p * (1 - p) / sum(x))"
            r_call = f"p <- x[1] / sum(x); {rcode.tail_area('pnorm', z, asked)}"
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
        r_call = f"p <- x[, 1] / rowSums(x); {rcode.tail_area('pnorm', z, found.asked)}"
    else:
        pooled = found.null_share
        working.append(f"pooled p̂ = {a + c:,.0f} / {found.design.basis.n:,} = {term(pooled)}")
        figures = f"{term(pooled)} × {term(1 - pooled)} × (1/{n1:,} + 1/{n2:,})"
        formula = f"√(p̂(1 − p̂)(1/n₁ + 1/n₂)) = √({figures})"
        r_call = rcode.call("prop.test", "x", rcode.side(found.asked), "correct = FALSE")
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
