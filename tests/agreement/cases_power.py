from functools import partial

import statwright as sw
from agreement import Check

TITLE = "Power"
# R's noncentral F is good to 1e-9 absolutely, and pwr stops its search for n at about 1e-4.
NONCENTRAL_F, SEARCHED = 1e-8, 1e-5


def power(name, test, tolerance=1e-9, **options):
    return Check(name, partial(getattr(sw.power, test), **options), tolerance)


CHECKS = [
    power("power of a t-test", "t", n=20, effect=0.5),
    power("size for a t-test", "t", difference=5, sd=12, power=0.9, alpha=0.01),
    power("detectable paired difference", "t", n=15, sd=4, design="paired", alternative="greater"),
    power(
        "one-sample t, lower tail", "t", n=12, effect=-0.6, design="one-sample", alternative="less"
    ),
    power("t with unequal groups", "t", n=20, ratio=2.5, effect=0.5),
    power("power of a z-test", "z", n=40, effect=0.3, design="one-sample"),
    power("power for two proportions", "proportion", n=100, p1=0.6, p2=0.45),
    power("size for two proportions", "proportion", p1=0.6, p2=0.5),
    power("detectable proportion", "proportion", n=200, p2=0.1),
    power("exact power for one proportion", "proportion", n=40, p1=0.3, p0=0.15),
    power("exact power for two proportions", "proportion", n=15, ratio=2, p1=0.6, p2=0.2),
    power("power of an ANOVA", "anova", NONCENTRAL_F, n=20, means=[10, 12, 15], sd=6),
    power("size for an ANOVA", "anova", SEARCHED, groups=4, effect=0.25),
    power("power for goodness of fit", "chi2", n=150, shares=[3, 3, 4], expected=[1, 1, 2]),
    power("size for independence", "chi2", SEARCHED, shares=[[2, 1, 1], [1, 2, 3]]),
    power("power for a correlation", "correlation", n=50, effect=0.3),
    power("size for a correlation", "correlation", SEARCHED, effect=-0.3, alternative="less"),
]
