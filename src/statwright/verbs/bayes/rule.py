"""The ``bayes update`` verb."""

from collections.abc import Sequence

from statwright.analysis.probability import hypotheses
from statwright.analysis.probability.wording import typed
from statwright.core.errors import StatwrightError
from statwright.core.result import Result


def update(
    *,
    prior: Sequence[float] | None = None,
    likelihood: Sequence[Sequence[float]] | Sequence[float] | None = None,
    names: Sequence[str] | None = None,
    p: Sequence[float] | None = None,
    successes: int | None = None,
    n: int | None = None,
) -> Result:
    """Find how probable each of several hypotheses is, given some evidence.

    The hypotheses must exclude each other and cover every case. Several observations must be
    independent under each hypothesis. In R: ``proportions(prior * likelihood)``.

    Parameters
    ----------
    prior
        Each hypothesis's probability before the evidence, or whole-number odds. With two
        hypotheses, the first one's is enough. By default, all are equal.
    likelihood
        The probability of the evidence under each hypothesis. Separate several observations
        with semicolons, as in "0.9,0.3;0.8,0.1".
    names
        A name for each hypothesis.
    p
        In place of likelihoods: each hypothesis's chance of success, with --successes and --n.
    successes
        How many trials succeeded.
    n
        How many trials there were.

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
