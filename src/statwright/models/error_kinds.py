"""The kinds of standard errors, and the one that a user's options ask for."""

from typing import Literal

from statwright.core.errors import StatwrightError
from statwright.core.frozen import frozen
from statwright.core.spelling import Blank, option

ErrorsName = Literal["hc3", "classical", "clustered", "cr1"]


@frozen
class ErrorKind:
    """A sandwich takes its scores ``by_row``, ``by_cluster`` or ``by_design`` of a survey.

    Without one, the model is trusted. ``serial`` errors carry over from each row to the next, and
    the fit itself allows for that. So it does for those ``by_period``, whose sandwich then takes in
    what its model of them has missed.
    """

    name: str
    wording: str
    by_row: bool = False
    by_cluster: bool = False
    serial: bool = False
    by_design: bool = False
    by_period: bool = False

    @property
    def is_robust(self) -> bool:
        return self.by_row or self.by_cluster or self.by_design or self.by_period

    @property
    def spelled(self) -> str:
        """The option that asks for these errors."""
        return option("ar1", True) if self.serial else option("errors", self.name)


CLASSICAL = ErrorKind("classical", "classical errors")
HC3 = ErrorKind("hc3", "HC3 errors, which allow for unequal variance", by_row=True)
SANDWICH = ErrorKind("sandwich", "sandwich errors", by_row=True)
CLUSTERED = ErrorKind("clustered", "errors in {count:,} clusters of {cluster}", by_cluster=True)
CR1 = ErrorKind("cr1", "CR1 errors in {count:,} clusters of {cluster}", by_cluster=True)
SURVEY = ErrorKind("survey", "design-based errors", by_design=True)
AR1 = ErrorKind("classical", "classical errors", serial=True)
SERIES = ErrorKind("series", "errors that allow for autocorrelation", by_period=True)
SATTERTHWAITE = ErrorKind("classical", "Satterthwaite's degrees of freedom")
WALD = ErrorKind("classical", "Wald intervals")


def errors_asked(
    name: ErrorsName | None, ar1: bool, cluster: str | None, weights: str | None, time: str | None
) -> ErrorKind | None:
    """None leaves them to the family. Options that contradict each other are refused."""
    named = next((kind for kind in (CLASSICAL, HC3, CLUSTERED, CR1) if kind.name == name), None)
    if named and named.by_cluster and cluster is None:
        raise StatwrightError(f"{named.spelled} needs {option('cluster', Blank('COLUMN'))}.")
    if cluster is not None and named and not named.by_cluster:
        raise StatwrightError(f"{option('cluster')} gives clustered errors, not {name} ones.")
    if time is not None and not ar1 and named in (CLASSICAL, HC3):
        raise StatwrightError(
            f"{option('time')} gives errors that allow for autocorrelation, not {name} ones."
        )
    if ar1 and (weights or cluster or named is HC3):
        raise StatwrightError(
            f"{AR1.spelled} models the errors itself, so it takes no {option('weights')}, "
            f"{option('cluster')} or HC3 errors."
        )
    return AR1 if ar1 else named or (CLUSTERED if cluster else None)
