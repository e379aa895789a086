"""What a row is: the columns that say how a table's rows stand to each other and to its cases."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Self

from statwright.core.frozen import frozen
from statwright.table import survey_columns

if TYPE_CHECKING:
    from statwright.table.time_axis import TimeAxis


@frozen
class Structure:
    """The column that has each role. With none, the rows are independent, complete, single cases.

    Rows belong together within a ``cluster``, which may have one for each ``occasion``. They lie
    along a ``time`` axis. A ``duration`` is cut short unless its ``status`` has the value
    ``event``, and may be watched only from a ``start``. ``weights`` are those of a sample, and with
    its ``strata`` the clusters may be numbered afresh in each. Each stored row stands for as many
    cases as ``counts`` says. A panel ``stays_pooled`` if its cluster was named, or if it has
    imputed values, which ignore each unit's own level.

    Reading gives only the counts and a file's own weights. ``methods.structure`` finds the rest.
    """

    cluster: str | None = None
    occasion: str | None = None
    time: "TimeAxis | None" = None
    duration: str | None = None
    status: str | None = None
    event: str | None = None
    start: str | None = None
    weights: str | None = None
    strata: str | None = None
    counts: str | None = None
    may_be_guessed: bool = True
    stays_pooled: bool = False

    @classmethod
    def carried_by(cls, names: Collection[str], details: Mapping[str, str]) -> Self:
        """What their file states, or these columns do, as those that ``sample`` adds."""
        if survey_columns.design_columns(names):
            return cls(weights=survey_columns.WEIGHT)
        return cls(weights=survey_columns.stated_weight(names, details))

    def as_plain_rows(self) -> Self:
        """Independent and complete rows, as the user says that they are."""
        return type(self)(counts=self.counts, may_be_guessed=False)

    @property
    def is_plain(self) -> bool:
        """Whether a method for independent, complete and equally weighted rows is right."""
        return not (self.cluster or self.time or self.status or self.weights)

    @property
    def design(self) -> list[str]:
        """The columns of the weights, clusters and strata."""
        return [name for name in (self.weights, self.cluster, self.strata) if name]

    @property
    def columns(self) -> list[str]:
        times = (*self.time.columns, *self.time.within) if self.time else ()
        follow_up = self.duration, self.status, self.start
        names = (self.cluster, *times, *follow_up, self.weights, self.strata, self.counts)
        return list(dict.fromkeys(name for name in names if name is not None))
