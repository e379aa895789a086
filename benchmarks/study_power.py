"""Whether computed power is how often the test really rejects."""

from functools import partial

import numpy as np
from scipy import stats

import statwright as sw

TITLE = "Power against simulated rejections"
METHOD = """
Each design is simulated 40,000 times and tested with SciPy at α = 0.05, which leaves a Monte Carlo
standard error of at most 0.25 points. "Exact" is the binomial power that `power proportion` gives
beside its approximation.
"""
REPEATS = 40_000


def means(rng, effect, n, ratio=1, design="two-sample", alternative="two-sided"):
    first = rng.normal(effect, 1, (n, REPEATS))
    if design == "paired":
        return stats.ttest_1samp(first, 0, alternative=alternative).pvalue
    second = rng.normal(0, 1, (n * ratio, REPEATS))
    return stats.ttest_ind(first, second, alternative=alternative).pvalue


def known_sd(rng, effect, n):
    gaps = rng.normal(effect, 1, (n, REPEATS)).mean(0) - rng.normal(0, 1, (n, REPEATS)).mean(0)
    return 2 * stats.norm.sf(abs(gaps) / np.sqrt(2 / n))


def proportions(rng, p1, n, p2=None, p0=None):
    first = rng.binomial(n, p1, REPEATS) / n
    second = p0 or rng.binomial(n, p2, REPEATS) / n
    pooled = p0 or (first + second) / 2
    variance = pooled * (1 - pooled) * (1 if p0 else 2) / n
    return stats.chi2.sf((first - second) ** 2 / np.maximum(variance, 1e-300), 1)


def anova(rng, means, sd, n):
    return stats.f_oneway(*(rng.normal(mean, sd, (n, REPEATS)) for mean in means)).pvalue


def counts(rng, shares, n):
    return stats.chisquare(rng.multinomial(n, shares, REPEATS).T).pvalue


def correlation(rng, effect, n):
    x, noise = rng.normal(size=(2, n, REPEATS))
    return stats.pearsonr(x, effect * x + np.sqrt(1 - effect**2) * noise).pvalue


DESIGNS = [
    ("t", partial(means, effect=0.5, n=64)),
    ("t", partial(means, effect=1.5, n=4)),
    ("t", partial(means, effect=0.6, n=15, ratio=3)),
    ("t", partial(means, effect=-0.5, n=12, design="paired", alternative="less")),
    ("z", partial(known_sd, effect=0.5, n=30)),
    ("proportion", partial(proportions, p1=0.6, p2=0.5, n=388)),
    ("proportion", partial(proportions, p1=0.4, p2=0.1, n=15)),
    ("proportion", partial(proportions, p1=0.1, p0=0.01, n=23)),
    ("anova", partial(anova, means=(10, 12, 15), sd=6, n=29)),
    ("chi2", partial(counts, shares=(0.4, 0.3, 0.3), n=400)),
    ("chi2", partial(counts, shares=(0.55, 0.3, 0.15), n=30)),
    ("correlation", partial(correlation, effect=0.3, n=85)),
    ("correlation", partial(correlation, effect=0.7, n=10)),
]


def run():
    rng, rows = np.random.default_rng(1), []
    for name, p_values in DESIGNS:
        plan = getattr(sw.power, name)(**p_values.keywords)
        options = ", ".join(f"{key} = {value}" for key, value in p_values.keywords.items())
        rows.append(
            {
                "Design": f"{name}: {options}",
                "Computed": f"{plan.power:.1%}",
                "Exact": "" if plan.exact_power is None else f"{plan.exact_power:.1%}",
                "Simulated": f"{np.mean(p_values(rng) < 0.05):.1%}",
            }
        )
    return rows
