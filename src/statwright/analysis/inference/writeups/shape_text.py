"""Reports on the shape of a distribution: Shapiro–Wilk for normality and Levene for spread."""

from dataclasses import replace

from statwright.analysis.inference import rcode
from statwright.analysis.inference.designs.layout import refusal, require_groups
from statwright.analysis.inference.designs.samples import Samples
from statwright.analysis.inference.facts import shape
from statwright.analysis.inference.facts.anova import OneWay
from statwright.analysis.inference.facts.means import is_constant
from statwright.analysis.inference.records import Asked, Condition, Effect, Hypotheses, Report
from statwright.analysis.inference.writeups import display, phrases
from statwright.analysis.inference.writeups.anova_text import ratio_of_squares
from statwright.analysis.inference.writeups.phrases import term
from statwright.charting.common import MOST_COLOURS, Groups
from statwright.charting.distribution import qq
from statwright.core import words
from statwright.engine.in_step import in_step
from statwright.numerics.multiplicity import adjusted
from statwright.numerics.tally import Tally

_NOT_A_GATE = "Choose no test by this one: it misses much in few values, and flags trifles in many."
_SAMPLED = f"It ran on a seeded sample of {shape.MOST_VALUES:,} values, the most that it can take."


def shapiro(samples: Samples[Tally], asked: Asked, seed: int) -> Report:
    """Each group is tested on its own, and the clearest departure leads."""
    name = "the difference" if samples.paired else samples.outcome.name or "the value"
    parts, several = _testable(samples, name), len(samples.tested) > 1
    tests = in_step(lambda part: shape.shapiro_wilk(part, seed), list(parts.values()))
    holm = adjusted([test.p_value for test in tests]).tolist()
    rows = [
        {"group": label, "n": part.n}
        | {"skewness": part.moments.skewness, "kurtosis": part.moments.kurtosis}
        | {**test.fields, "p_adjusted": p}
        for (label, part), test, p in zip(parts.items(), tests, holm, strict=True)
    ]
    worst = min(range(len(tests)), key=lambda place: tests[place].p_value)
    moments, sizes = samples.tested[worst].moments, [part.n for part in parts.values()]
    figures = f"skewness {words.fixed(moments.skewness)}"
    figures += f" and excess kurtosis {words.fixed(moments.kurtosis)}" * (moments.n > 3)
    where = f" for {phrases.group(samples, worst)}, the least normal group" * several
    drawn = dict([*parts.items()][place] for place in display.largest(sizes, MOST_COLOURS))
    groups = Groups(drawn, (samples.by or "group") if several else None)
    fields = {"skewness": "skewness", "kurtosis": "kurtosis", "statistic": "W", "p_value": "p"}
    fields |= {"p_adjusted": "adjusted p"} if several else {}
    sampled = max(sizes) > shape.MOST_VALUES
    return Report(
        method="shapiro_wilk",
        name="Shapiro–Wilk test",
        design=samples,
        summary=f"Against 0 for a normal distribution, {name} has {figures}{where}.",
        r_call=_r_shapiro(samples, sampled=sampled),
        hypotheses=Hypotheses(
            f"{name} is normally distributed{' in every group' * several}",
            f"{name} is not normally distributed{' in some group' * several}",
        ),
        statistic=replace(tests[worst], p_value=holm[worst]),
        conditions=[phrases.independence(samples), Condition("The values are finely measured.")],
        working=[
            f"W = (Σ aᵢx₍ᵢ₎)² / Σ (xᵢ − x̄)² = {term(tests[worst].value)}",
            "The weights aᵢ follow the normal's order statistics, so W is near 1 for normal data",
        ],
        values={"n_tested": sum(min(size, shape.MOST_VALUES) for size in sizes)},
        tables={"groups": rows},
        body=[
            *display.group_grid(samples, rows, fields),
            qq(replace(samples.outcome, name=name), groups).figure,
        ],
        notes=[
            *[_SAMPLED] * sampled,
            *["The test's p-value allows for the number of groups, by Holm's method."] * several,
            _NOT_A_GATE,
        ],
    )


def _testable(samples: Samples[Tally], name: str) -> dict[str, Tally]:
    if samples.paired:
        require_groups(samples, "a test of differences", instead="the groups without pairing")
    labels = [" − ".join(samples.labels)] if samples.paired else samples.labels
    parts = dict(zip(labels, samples.tested, strict=True))
    for label, part in parts.items():
        which = f"the group {words.quoted(label)}" if len(parts) > 1 else name
        if part.n < 3:
            raise refusal(samples, f"{which} has {words.counted(part.n, 'value')}, and needs 3.")
        if is_constant(part.moments):
            raise refusal(samples, f"{which} is constant, so it has no shape.")
    return parts


def _r_shapiro(samples: Samples[Tally], *, sampled: bool) -> str:
    if len(samples.tested) == 1 and not sampled:
        return f"shapiro.test({'m[, 1] - m[, 2]' if samples.paired else samples.in_r[1]})"
    values = f"head(sample(x), {shape.MOST_VALUES})" if sampled else "x"
    return f"p.adjust(sapply({samples.r_list}, function(x) shapiro.test({values})$p.value))"


def levene(samples: Samples[Tally], asked: Asked, centre: shape.Centre) -> Report:
    require_groups(samples, "Levene's test")
    sizes = [part.n for part in samples.parts]
    if min(sizes) < 3:
        label = words.quoted(samples.labels[sizes.index(min(sizes))])
        found = words.counted(min(sizes), "value")
        raise refusal(samples, f"the group {label} has {found}, and Levene's test needs 3.")
    distances = in_step(lambda part: shape.distances(part, centre), samples.parts)
    if all(map(is_constant, distances)):
        raise refusal(samples, f"the distance from the {centre} is constant within each group.")
    squares = OneWay.of(distances).squares
    rows = [
        {"group": label, "n": part.n, "sd": part.moments.sd, "mean_distance": distance.mean}
        for label, part, distance in zip(samples.labels, samples.parts, distances, strict=True)
    ]
    values, groups = samples.in_r[1:]
    fields = {"sd": "sd", "mean_distance": f"mean distance from the {centre}"}
    return Report(
        method="levene",
        name=f"Levene's test about the {centre}",
        design=samples,
        summary=display.extent(
            phrases.measure(samples, "SD of"), [part.moments.sd for part in samples.parts], samples
        ),
        r_call=f"car::leveneTest({values}, {rcode.as_factor(groups)}, center = {centre})",
        hypotheses=phrases.all_alike(phrases.measure(samples, "spread of"), samples),
        statistic=squares.test(),
        effects=[Effect("eta_squared", "η²", squares.eta_squared(asked))],
        conditions=[phrases.independence(samples)],
        working=[
            f"z = |x − the {centre} of its group|",
            *ratio_of_squares(squares, "Σ nᵢ(z̄ᵢ − z̄)²", "Σ (z − z̄ᵢ)²"),
        ],
        tables={"groups": rows},
        body=[
            *display.group_grid(samples, rows, fields),
            display.spread_chart(samples, samples.parts),
        ],
        notes=["Welch's tests need no equal spread, so they need no such test first."],
    )
