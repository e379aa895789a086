"""The options that the ``power`` verbs share."""

from typing import Annotated, Any, TypedDict

from statwright.analysis.probability import checks
from statwright.analysis.probability.designs import Sizes, Study
from statwright.analysis.probability.plan_text import result_of
from statwright.analysis.probability.planning import plan
from statwright.core.errors import StatwrightError, require_choice
from statwright.core.result import Result
from statwright.numerics.distributions import ALTERNATIVES


class Goals(TypedDict, total=False):
    """Of the effect, the sample size and the power, the one that is left out is found."""

    n: Annotated[
        int | None, "The sample size: of each group, if there are several, or the number of pairs."
    ]
    power: Annotated[
        float | None,
        "The wanted chance of detecting the effect. By default 0.8, unless it is to be found.",
    ]
    alpha: Annotated[float | None, "The significance level. By default, 0.05."]


def planned(
    kind: type[Study], effect: float | None, goals: Goals, notes: list[str], **settings: Any
) -> Result:
    if "alternative" in settings:
        require_choice(settings["alternative"], ALTERNATIVES, "--alternative")
    alpha = goals.get("alpha")
    design = kind(alpha=0.05 if alpha is None else alpha, **settings)
    return result_of(plan(design, effect, goals.get("n"), goals.get("power")), notes)


def ratios(ratio: float, *, two_groups: bool) -> Sizes:
    if ratio != 1 and not two_groups:
        raise StatwrightError("--ratio is only for two independent groups.")
    return (1.0, checks.positive(ratio, "--ratio", 0.001, 1000)) if two_groups else (1.0,)
