"""The verbs that take no table: a sound call of each, a degenerate one, and what that must give."""

from dataclasses import dataclass, field

from statwright.verbs.registry import VERBS


@dataclass(frozen=True)
class Typed:
    verb: str
    sound: dict
    degenerate: dict = field(default_factory=dict)
    outcome: str = ""

    @property
    def name(self):
        return self.verb

    def run(self, **changed):
        return VERBS[self.verb].function(**self.sound | changed)


TYPED = [
    Typed("demo", {}),
    Typed(
        "adjust",
        {"p_values": [0.01, 0.04, None]},
        {"p_values": []},
        "refuses: Give a list with at least one p-value",
    ),
    Typed(
        "dist normal",
        {"mean": 100, "sd": 15, "above": 130},
        {"sd": 0},
        "refuses: `sd` must be above 0",
    ),
    Typed("dist t", {"df": 18, "middle": 0.95}, {"df": 0}, "refuses: `df` must be above 0"),
    Typed(
        "dist chi2",
        {"df": 2, "above": 15},
        {"above": -1},
        "answers: the probability of a value above -1 is 1.",
    ),
    Typed(
        "dist f", {"df1": 3, "df2": 20, "top": 0.05}, {"df2": 0}, "refuses: `df2` must be above 0"
    ),
    Typed(
        "dist bernoulli",
        {"p": 0.3, "at": 1},
        {"p": 0},
        "answers: the probability of exactly 1 is 0.",
    ),
    Typed(
        "dist binomial",
        {"n": 10, "p": 0.5, "at_least": 7},
        {"p": 1},
        "answers: the probability of a value of at least 7 is 1.",
    ),
    Typed(
        "dist poisson",
        {"mean": 3, "at_most": 2},
        {"mean": 0},
        "answers: the probability of a value of at most 2 is 1.",
    ),
    Typed(
        "dist beta",
        {"alpha": 2, "beta": 5, "below": 0.5},
        {"alpha": 0},
        "refuses: `alpha` must be above 0",
    ),
    Typed(
        "dist exponential",
        {"mean": 10, "above": 15},
        {"mean": 0},
        "refuses: `mean` must be above 0",
    ),
    Typed(
        "dist uniform",
        {"low": 0, "high": 20, "between": [5, 8]},
        {"high": 0},
        "refuses: `low` must be below `high`",
    ),
    Typed(
        "dist power-law",
        {"exponent": 2.5, "above": 10},
        {"exponent": 1},
        "refuses: `exponent` must be above 1",
    ),
    Typed(
        "dist discrete",
        {"values": [1, 2, 3], "sum_of": 2, "at": 4},
        {"values": [2]},
        "answers: the probability of exactly 4 is 1.",
    ),
    Typed(
        "dist joint",
        {"x": [0, 1], "y": [0, 2], "chances": [[0.4, 0.1], [0.2, 0.3]], "weights": [1, -1]},
        {"chances": [[0.5, 0.5], [0, 0]]},
        "answers: X does not vary, so the covariance is 0",
    ),
    Typed(
        "dist multivariate-normal",
        {"mean": [0, 0], "covariance": [[4, 1], [1, 9]], "below": [1, 2]},
        {"covariance": [[1, 2], [2, 1]]},
        "refuses: These covariances are not positive definite",
    ),
    Typed(
        "bayes update",
        {"prior": [0.01, 0.99], "likelihood": [0.9, 0.05]},
        {"likelihood": [0, 0]},
        "refuses: This evidence is impossible under every hypothesis",
    ),
    Typed("power t", {"effect": 0.5, "power": 0.8}, {"effect": 0}, "refuses: No sample size up to"),
    Typed(
        "power z", {"difference": 3, "sd": 12, "n": 100}, {"sd": 0}, "refuses: `sd` must be above 0"
    ),
    Typed("power proportion", {"p1": 0.6, "p2": 0.5}, {"p1": 0.5}, "refuses: No sample size up to"),
    Typed(
        "power anova",
        {"means": [10, 12, 15], "sd": 6},
        {"means": [10]},
        "refuses: The number of groups must be",
    ),
    Typed(
        "power survival",
        {"hazard_ratio": 0.7, "event_share": 0.5},
        {"hazard_ratio": 1},
        "refuses: No sample size up to",
    ),
    Typed("power chi2", {"effect": 0.3, "df": 2}, {"df": 0}, "refuses: `df` must be"),
    Typed("power correlation", {"effect": 0.3, "n": 50}, {"n": 2}, "refuses: `n` must be"),
]
