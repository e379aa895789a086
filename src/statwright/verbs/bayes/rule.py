"""The ``bayes update`` verb."""

from collections.abc import Sequence
from typing import Annotated

from statwright.analysis.probability import hypotheses
from statwright.analysis.probability.wording import typed
from statwright.core.arguments import verb
from statwright.core.errors import StatwrightError
from statwright.core.result import Result


@verb
def update(
    *,
    prior: Annotated[
        Sequence[float] | None,
        "Each hypothesis's probability before the evidence, or whole-number odds. With two "
        "hypotheses, the first one's is enough. By default, all are equal.",
    ] = None,
    likelihood: Annotated[
        Sequence[Sequence[float]] | Sequence[float] | None,
        "The probability of the evidence under each hypothesis. Separate several observations "
        'with semicolons, as in "0.9,0.3;0.8,0.1".',
    ] = None,
    names: Annotated[Sequence[str] | None, "A name for each hypothesis."] = None,
    p: Annotated[
        Sequence[float] | None,
        "In place of likelihoods: each hypothesis's chance of success, with --successes and --n.",
    ] = None,
    successes: Annotated[int | None, "How many trials succeeded."] = None,
    n: Annotated[int | None, "How many trials there were."] = None,
) -> Result:
    """Find how probable each of several hypotheses is, given some evidence.

    The hypotheses must exclude each other and cover every case. Several observations must be
    independent under each hypothesis. In R: ``proportions(prior * likelihood)``.

    Examples
    --------
    >>> import statwright as sw
    >>> test = sw.bayes.update(prior=[0.01, 0.99], likelihood=[0.9, 0.05], names=["ill", "well"])
    >>> test.conclusion
    'Given the evidence, the probability of ill is 0.1538, from a prior of 0.01.'
    """
    if likelihood is not None and p is None and successes is None and n is None:
        return hypotheses.update(prior, *hypotheses.typed_likelihoods(likelihood), names)
    if likelihood is not None or p is None or successes is None or n is None:
        raise StatwrightError("Give either --likelihood, or all of --p, --successes and --n.")
    logs, in_code = hypotheses.binomial_likelihoods(p, successes, n)
    labels = [f"p = {typed(chance)}" for chance in p] if names is None else names
    return hypotheses.update(prior, logs, in_code, labels)
