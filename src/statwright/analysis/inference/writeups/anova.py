"""How one-way and repeated-measures ANOVA read."""

from collections.abc import Iterator

from statwright.analysis.inference.facts.anova import Anova, Squares
from statwright.analysis.inference.writeups import display, phrases
from statwright.analysis.inference.writeups.means import conditions, mean_blocks
from statwright.analysis.inference.writeups.phrases import term
from statwright.analysis.inference.writeups.writeup import Check, Condition, Writeup
from statwright.core import cells, words
from statwright.core.blocks import Grid
from statwright.core.findings import Finding, Measured
from statwright.core.spelling import option

_FEWEST, LEAST_SPHERICAL = 6, 0.75
_POSTHOC_NAMES = {"games-howell": "Games–Howell", "dunnett-c": "Dunnett's C", "holm": display.HOLM}


def anova(found: Anova) -> Writeup:
    samples, subject = found.design, phrases.measure(found.design, "mean")
    checks, gaps = list(conditions(samples, pooled=found.equal_var and not samples.paired)), {}
    if found.epsilon is not None:
        name, r_call = "Repeated-measures ANOVA", 'anova(lm(m ~ 1), X = ~1, test = "Spherical")'
        working = ratio_of_squares(found.squares, "n Σ (x̄ⱼ − x̄)²", "Σ (xᵢⱼ − x̄ᵢ − x̄ⱼ + x̄)²")
        working += [f"Both df are multiplied by ε = {term(found.epsilon)}"] * (not found.equal_var)
        checks.append(sphericity(found.epsilon, assumed=found.equal_var))
        gaps = {pair.name: pair.gap for pair in found.pairs}
    elif found.welch_terms is not None:
        name, r_call = "Welch's ANOVA", f"oneway.test({samples.r_arguments})"
        working = _welch(found, *found.welch_terms)
        checks += _rough_pairs(found)
    else:
        name, r_call = "One-way ANOVA", f"oneway.test({samples.r_arguments}, var.equal = TRUE)"
        working = ratio_of_squares(found.squares, "Σ nᵢ(x̄ᵢ − x̄)²", "Σ (nᵢ − 1)sᵢ²")
    *grid, chart = mean_blocks(found, gaps)
    body = [*grid, *display.pair_grid(found, posthoc_name(found.posthoc)), chart]
    if found.equal_var:
        body.append(_source_grid(found))
    return Writeup(name, phrases.statement(found, subject), r_call, working, body, checks)


def _source_grid(found: Anova) -> Grid:
    """The test and the effect size stand in the row of the groups, which is the first."""
    fields = {key: key.replace("_", " ") for key in found.anova[0]}
    grid, test = Grid.of(found.anova, fields), found.statistic
    name, size = next(iter(found.effects.items()))
    tested = cells.fixed(test.value), cells.p_value(test.p_value), cells.fixed(size.value, 3)
    rows = (grid.rows[0] + tested, *((*row, "", "", "") for row in grid.rows[1:]))
    headers = (*grid.headers, "F", "p", "partial η²" if name.startswith("partial") else "η²")
    return Grid(headers, rows, caption="Analysis of variance")


def posthoc_name(posthoc: str) -> str:
    return _POSTHOC_NAMES.get(posthoc, posthoc.title())


def _welch(found: Anova, between: float, lam: float) -> list[str]:
    k, statistic = len(found.groups), found.statistic
    correction = f"(1 + 2 × {k - 2} × {term(lam)} / {k * k - 1:,})"
    return [
        "wᵢ = nᵢ / sᵢ², and x̄ is the mean of the means weighted by them",
        f"A = Σ wᵢ(x̄ᵢ − x̄)² / (k − 1) = {term(between)}",
        f"Λ = Σ (1 − wᵢ/Σw)² / (nᵢ − 1) = {term(lam)}",
        f"F = A / (1 + 2(k − 2)Λ / (k² − 1)) = {term(between)} / {correction}"
        f" = {term(statistic.value)}",
        f"df = k − 1 = {k - 1:,} and (k² − 1) / 3Λ = {term(statistic.dfs['df2'])}",
    ]


def _rough_pairs(found: Anova) -> Iterator[Finding]:
    fewest = min(group.n for group in found.groups)
    if found.sounder and found.pairs and found.posthoc == "games-howell" and fewest < _FEWEST:
        text = (
            f"With groups of under {_FEWEST}, Games–Howell finds too many gaps. "
            f"{option('posthoc', 'holm')} is sounder."
        )
        yield Finding("small_sample", "caution", text, evidence=Measured(fewest, _FEWEST))


def sphericity(epsilon: float, *, assumed: bool) -> Check:
    shown = f"ε = {words.fixed(epsilon)}"
    if not assumed:
        text = f"The degrees of freedom are corrected for sphericity (Greenhouse–Geisser {shown})."
        return Condition(text, "met")
    if epsilon >= LEAST_SPHERICAL:
        return Condition(f"The data are near to sphericity ({shown}).", "met")
    text = (
        f"The differences between conditions vary unequally ({shown}), which makes this p-value "
        f"too small. Leave out {option('equal_var')} to correct for it."
    )
    return Finding("sphericity", "caution", text, evidence=Measured(epsilon, LEAST_SPHERICAL))


def ratio_of_squares(squares: Squares, between: str, within: str) -> list[str]:
    (top, bottom), df1, df2 = map(term, squares.sums), squares.df1, squares.df2
    return [
        f"SS between = {between} = {top}, with {df1:,} df",
        f"SS residual = {within} = {bottom}, with {df2:,} df",
        f"F = ({top} / {df1:,}) / ({bottom} / {df2:,}) = {term(squares.f)}",
    ]
