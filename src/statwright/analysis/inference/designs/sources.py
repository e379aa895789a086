"""Where a named test gets its design: from a table's columns, or from typed figures."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic

from statwright.analysis.inference.designs import typed
from statwright.analysis.inference.designs.layout import D, GroupLayout
from statwright.analysis.inference.designs.samples import Samples, samples_of
from statwright.core.errors import StatwrightError
from statwright.core.spelling import option, option_list
from statwright.numerics.moments import Moments, MomentsOf
from statwright.numerics.tally import Tally, TallyOf
from statwright.table.table import Table


@dataclass(frozen=True)
class DesignSource(Generic[D]):
    """``summarise`` works on a table, and ``build`` on the options in ``figures``."""

    layout: GroupLayout
    summarise: Callable[[Table, GroupLayout], D]
    build: Callable[..., D] | None = None
    figures: Mapping[str, Any] = field(default_factory=dict)

    def of_table(self, table: Table) -> D:
        if given := [name for name, figure in self.figures.items() if figure is not None]:
            raise StatwrightError(f"Give a table or {option_list(*given)}, not both.")
        self.layout.require_outcome(table)
        return self.summarise(table, self.layout)

    def of_figures(self) -> D:
        absent = [name for name, figure in self.figures.items() if figure is None]
        if self.build is None or absent:
            wanted = f", or {option_list(*self.figures)}" * bool(self.figures)
            missing = f" ({option_list(*absent)} is missing)" * (len(absent) < len(self.figures))
            raise StatwrightError(f"Give a table and its columns{wanted}{missing}.")
        if self.layout.names or self.layout.paired:
            raise StatwrightError(
                f"Columns, {option_list('by', 'subject', 'paired')} need a table. For typed paired "
                "data, give the figures of the differences."
            )
        return self.build(**self.figures)


def moments(
    layout: GroupLayout, build: Callable[..., Samples[Moments]] = typed.means, **figures: Any
) -> DesignSource[Samples[Moments]]:
    return DesignSource(layout, partial(samples_of, summariser=MomentsOf), build, figures)


def tallies(layout: GroupLayout) -> DesignSource[Samples[Tally]]:
    return DesignSource(layout, partial(samples_of, summariser=TallyOf))


def one_or_paired(table: Table, layout: GroupLayout) -> Samples[Tally]:
    """For the signed-rank test, in which two columns are a pair without saying so."""
    if layout.by is not None and layout.subject is None:
        raise StatwrightError(
            f"This test is for pairs, which are never matched by row order. Add "
            f"{option('subject')}, or for independent groups use test mann-whitney."
        )
    return samples_of(table, layout.paired_unless(independent=False), TallyOf)
