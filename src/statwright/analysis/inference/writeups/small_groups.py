"""How Welch's tests read when they are resampled for small groups."""

from collections.abc import Mapping
from dataclasses import replace

from statwright.analysis.inference.facts.small_groups import PermutedWelch, ResampledWelch
from statwright.analysis.inference.figures import Statistic
from statwright.analysis.inference.writeups import phrases
from statwright.analysis.inference.writeups.anova import anova
from statwright.analysis.inference.writeups.means import mean_test
from statwright.analysis.inference.writeups.writeup import Condition, Writeup
from statwright.core import words
from statwright.methods import rcode


def _p_values(tests: Mapping[str, Statistic | None]) -> str:
    return words.listing(
        f"{words.p_clause(test.p_value)} {how}" + f" ({phrases.source(test)})" * (not test.null)
        for how, test in tests.items()
        if test
    )


def permuted_t(found: PermutedWelch) -> Writeup:
    usual, subject = mean_test(found.usual), phrases.measure(found.design, "mean")
    both = _p_values({"by the t curve": found.classical, "by permuting": found.permuted})
    text = (
        f"One group is far smaller, so t was also permuted: {both}. The larger p-value and the "
        "wider limits stand."
    )
    show = phrases.to_precision(found.estimate)
    ends = phrases.interval(found.estimate, found.asked, show)
    return replace(
        usual,
        name="Welch's t-test with permutations",
        statement=phrases.statement(found, subject),
        r_call=f"{_r_permuted_t(found)}; max({usual.r_call}$p.value, p)",
        working=[*usual.working, f"With the shifts that permuting t does not reject: {ends}"],
        checks=[*usual.checks, Condition(text, "met")],
    )


def _r_permuted_t(found: PermutedWelch) -> str:
    first, second = (part.n for part in found.design.parts)
    n, draws = first + second, found.permuted.draws
    t = f"(mean(v[i]) - mean(v[-i])) / sqrt(var(v[i]) / {first} + var(v[-i]) / {second})"
    deals = f"replicate({draws}, f(sample({n}, {first})))" if draws else f"combn({n}, {first}, f)"
    tails = {"less": "mean(z < 1e-9)", "greater": "mean(z > -1e-9)"}
    p = tails.get(found.asked.alternative) or f"min(1, 2 * {', 2 * '.join(tails.values())})"
    values = f"v <- unlist({found.design.r_list}, use.names = FALSE)"
    return f"{values}; f <- function(i) {t}; z <- {deals} - f(1:{first}); p <- {p}"


def resampled_f(found: ResampledWelch) -> Writeup:
    usual = anova(replace(found.usual, pairs=found.pairs, control=found.control))
    curve = None if found.simulated else found.classical
    tests = _p_values(
        {"by the F curve": curve, "by simulating": found.simulated, "by permuting": found.permuted}
    )
    text = f"Some groups are small, so F was resampled: {tests}."
    if found.permuted:
        text += " The larger p-value stands."
    if not curve:
        text += f" The F curve would give {words.p_clause(found.classical.p_value)}."
    return replace(
        usual,
        name="Welch's ANOVA with resampling",
        r_call=_r_resampled_f(found, usual.r_call),
        checks=[*usual.checks, Condition(text, "met")],
    )


def _r_resampled_f(found: ResampledWelch, usual: str) -> str:
    def share(test: Statistic, drawn: str) -> str:
        return f"mean(replicate({test.draws}, f({drawn})) >= f(s) - 1e-9, na.rm = TRUE)"

    normal = "lapply(s, function(x) rnorm(length(x), 0, sd(x)))"
    p_values = [share(found.simulated, normal) if found.simulated else f"{usual}$p.value"]
    if found.permuted:
        p_values.append(
            share(found.permuted, "split(sample(unlist(s)), rep(names(s), lengths(s)))")
        )
    between = (
        "function(s) {w <- lengths(s) / sapply(s, var); m <- sapply(s, mean); "
        "sum(w * (m - weighted.mean(m, w))^2)}"
    )
    return f"s <- {found.design.r_list}; f <- {between}; {rcode.call('max', *p_values)}"
