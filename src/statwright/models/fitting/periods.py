"""A model's time axis as columns of its table, and the errors that its rows then call for."""

from dataclasses import replace

import polars as pl

from statwright.core import words
from statwright.models.design import names_in
from statwright.models.error_kinds import CLUSTERED, SERIES
from statwright.models.fitting.settings import ModelSettings
from statwright.models.formula.arithmetic import Expression
from statwright.models.formula.terms import Formula
from statwright.table.column import Column
from statwright.table.table import Table

_MOST_SERIES, _MOST_DUMMIES, _ROWS_A_SHARED_PERIOD = 9, 100, 1.5


def along_time(
    table: Table, formula: Formula, settings: ModelSettings
) -> tuple[Table, Formula, ModelSettings]:
    """A series or a few get errors that carry over. A panel's many are its clusters.

    Clusters cannot show the error of a contrast between two of them, so series that are compared
    keep the errors that carry over.
    """
    axis = settings.axis
    if axis is None or formula.follow_up:
        return table, formula, replace(settings, axis=None)
    if settings.period in table.columns:
        return table, formula, settings
    period = table.free_name(f"period of {axis.clock.name}")
    timed = axis.with_periods(table, period)
    times = timed.tally(period)
    is_shared = times.n >= _ROWS_A_SHARED_PERIOD * len(times)
    if len(times) < 2 or (settings.cluster and not is_shared):
        return table, formula, replace(settings, axis=None)
    table, settings = timed, replace(settings, period=period, shares_periods=is_shared)
    if settings.cluster or (is_shared and (table.counts_in or not axis.within)):
        return table, formula, settings
    if not axis.within:
        return table, *_of_one_series(table, formula, settings)
    table, series = with_series(table, axis.within, formula.names)
    is_asked_about = {*axis.within} & {*(names_in(*formula.terms[:1]))}
    most = _MOST_DUMMIES if is_asked_about else _MOST_SERIES
    if settings.absorb or table.distinct(series, 0).n_distinct > most:
        return (
            table,
            formula,
            replace(settings, errors=settings.errors or CLUSTERED, cluster=series),
        )
    return table.as_labels(series), formula, replace(settings, errors=SERIES, series=series)


def _of_one_series(
    table: Table, formula: Formula, settings: ModelSettings
) -> tuple[Formula, ModelSettings]:
    """A few absorbed levels become terms. Many are stretches of the series, and its clusters."""
    sizes = {name: table.distinct(name, 0).n_distinct for name in settings.absorb}
    if sum(sizes.values()) > _MOST_DUMMIES:
        finest = max(sizes, key=sizes.__getitem__)
        return formula, replace(settings, errors=CLUSTERED, cluster=finest, axis=None, period=None)
    terms = dict.fromkeys([*formula.terms, *((Expression.column(name),) for name in sizes)])
    formula = replace(
        formula, terms=tuple(terms), categories=dict.fromkeys(sizes) | formula.categories
    )
    return formula, replace(settings, errors=SERIES, absorb=())


def with_series(table: Table, within: tuple[str, ...], used: list[str]) -> tuple[Table, str]:
    """The table and its column that tells the series apart, which is no number among those used."""
    if len(within) == 1 and (within[0] not in used or table.column(within[0]).is_labelled):
        return table, within[0]
    name = table.free_name(f"series of {words.listing(within)}")

    def joined(piece: Table) -> pl.Series:
        labels = pl.DataFrame({str(at): piece.series(own) for at, own in enumerate(within)})
        return labels.select(pl.concat_str(pl.all().cast(pl.String), separator="\x1f")).to_series()

    return table.with_column(Column(name, "identifier"), table.pieces(within).map(joined)), name
