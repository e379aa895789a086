from functools import partial

import statwright as sw
from agreement import Check

TITLE = "Bayes' rule"
update, proportion = sw.bayes.update, sw.bayes.proportion
ARMS = partial(proportion, successes=[18, 92], n=[126, 873])

CHECKS = [
    Check(
        "Bayes' rule, twice",
        partial(update, prior=[5, 3, 2], likelihood=[[0.1, 0.4, 0.9], [0.7, 0.2, 0.3]]),
    ),
    Check("Bayes' rule for a count", partial(update, p=[0.1, 0.2, 0.5], successes=4, n=20)),
    Check(
        "credible interval",
        partial(proportion, successes=8, n=10, prior_mean=0.5, prior_sd=0.1, level=0.9),
    ),
    Check("updating in steps", partial(proportion, successes=[3, 5], n=10, sequential=True)),
    Check("shortest interval", partial(proportion, successes=17, n=20, prior=[2, 2])),
    Check("Bayes factor", partial(proportion, successes=17, n=20, prior=[2, 3], p=0.6)),
    Check("a column's proportion", partial(proportion, sw.penguins(), "species", event="Gentoo")),
    Check("chance that an arm is higher", ARMS),
    Check("the same, far out", partial(proportion, successes=[100, 500], n=1000)),
    Check("expected loss", ARMS),
    Check("interval of a difference", ARMS),
    Check(
        "best of three arms",
        partial(proportion, successes=[5, 0, 9], n=[20, 4, 30], prior=[0.5, 0.5]),
    ),
]
