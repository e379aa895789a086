"""What a family of models declares, and the traits that callers ask it for."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from statwright.core.frozen import frozen
from statwright.models.error_kinds import CLASSICAL, ErrorKind
from statwright.numerics.likelihoods import Likelihood

OutcomeKind = Literal["measurement", "count", "event", "share", "labels", "ranks", "duration"]


@frozen
class LinkFunction:
    """How a linear predictor reads. ``ratio`` is what a coefficient's exponential is called."""

    scale: str = ""
    on_scale: str = ""
    ratio: str = ""


IDENTITY = LinkFunction()
LOG = LinkFunction("log rate", " on the log scale", "rate ratio")
LOGIT = LinkFunction("log odds", " in log odds", "odds ratio")


@frozen
class Family:
    """One with no ``likelihood`` is fitted by least squares. ``errors`` are its default.

    ``subject`` opens a coefficient's sentence, and may use the outcome's {name}, the {level} in
    question, the {first} level, the {amount} of counts, or what a {success} is. ``alternative``
    names the family to suggest when this one fails.
    ``at_boundary`` says what an infinite extra parameter means.
    ``in_r`` is R's function with its further arguments, and ``law_in_r`` is glmmTMB's family.
    """

    name: str
    noun: str
    title: str
    outcome: OutcomeKind
    link: LinkFunction
    subject: str
    likelihood: Likelihood | None = None
    errors: ErrorKind = CLASSICAL
    alternative: str = ""
    at_boundary: str = ""
    in_r: tuple[str, ...] = ()
    law_in_r: str = ""

    @property
    def extras(self) -> dict[str, float]:
        """The likelihood's parameters beside the coefficients."""
        return dict(vars(self.likelihood)) if self.likelihood else {}

    def at(self, extras: Mapping[str, float]) -> "Family":
        """The family with these values of its extra parameters."""
        return replace(self, likelihood=self.likelihood and replace(self.likelihood, **extras))

    @property
    def is_least_squares(self) -> bool:
        return self.likelihood is None

    @property
    def is_count(self) -> bool:
        return self.outcome == "count"

    @property
    def is_binary(self) -> bool:
        return self.outcome == "event"

    @property
    def is_duration(self) -> bool:
        """Whether its times may be censored, and a baseline hazard stands in for its intercept."""
        return self.outcome == "duration"

    @property
    def has_trials(self) -> bool:
        """Whether each row is a share of successes, whose trials are its weight."""
        return self.outcome == "share"

    @property
    def gives_chances(self) -> bool:
        """Whether its one prediction is a probability."""
        return self.is_binary or self.has_trials

    @property
    def is_ordered(self) -> bool:
        """Whether it has a threshold between each two levels, and slopes that they share."""
        return self.outcome == "ranks"

    @property
    def has_slopes_by_level(self) -> bool:
        return self.outcome == "labels"

    @property
    def has_one_predictor(self) -> bool:
        """Whether one linear predictor gives each row a residual, and an interval."""
        return not (self.is_ordered or self.has_slopes_by_level)

    @property
    def has_levels(self) -> bool:
        return self.is_binary or not self.has_one_predictor

    @property
    def can_be_overdispersed(self) -> bool:
        """Whether its counts have no parameter for their variance."""
        return (self.is_count or self.has_trials) and not self.extras
