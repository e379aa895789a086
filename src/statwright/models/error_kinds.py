"""The kinds of standard errors, and the one that a user's options ask for."""

from dataclasses import dataclass
from typing import Literal

from statwright.core.errors import StatwrightError
from statwright.core.spelling import Blank, option

ErrorsName = Literal["hc3", "classical", "clustered"]


@dataclass(frozen=True)
class ErrorKind:
    """A sandwich takes its scores ``by_row`` or ``by_cluster``. Without one, the model is trusted.

    ``serial`` errors carry over from each row to the next, and the fit itself allows for that.
    """

    name: str
    wording: str
    by_row: bool = False
    by_cluster: bool = False
    serial: bool = False

    @property
    def is_robust(self) -> bool:
        return self.by_row or self.by_cluster

    @property
    def spelled(self) -> str:
        """The option that asks for these errors."""
        return option("ar1", True) if self.serial else option("errors", self.name)


CLASSICAL = ErrorKind("classical", "classical errors")
HC3 = ErrorKind("hc3", "HC3 errors, which allow for unequal variance", by_row=True)
SANDWICH = ErrorKind("sandwich", "sandwich errors", by_row=True)
CLUSTERED = ErrorKind("clustered", "errors in {count:,} clusters of {cluster}", by_cluster=True)
AR1 = ErrorKind("classical", "classical errors", serial=True)
SATTERTHWAITE = ErrorKind("classical", "Satterthwaite's degrees of freedom")
WALD = ErrorKind("classical", "Wald intervals")


def errors_asked(
    name: ErrorsName | None, ar1: bool, cluster: str | None, weights: str | None, time: str | None
) -> ErrorKind | None:
    """None leaves them to the family. Options that contradict each other are refused."""
    named = next((kind for kind in (CLASSICAL, HC3, CLUSTERED) if kind.name == name), None)
    if named is CLUSTERED and cluster is None:
        raise StatwrightError(f"{CLUSTERED.spelled} needs {option('cluster', Blank('COLUMN'))}.")
    if cluster is not None and named not in (None, CLUSTERED):
        raise StatwrightError(f"{option('cluster')} gives clustered errors, not {name} ones.")
    if time is not None and not ar1:
        raise StatwrightError(
            f"{option('time')} orders the rows for {AR1.spelled}, so it needs {AR1.spelled}."
        )
    if ar1 and (weights or cluster or named is HC3):
        raise StatwrightError(
            f"{AR1.spelled} models the errors itself, so it takes no {option('weights')}, "
            f"{option('cluster')} or HC3 errors."
        )
    return AR1 if ar1 else named if cluster is None else CLUSTERED
