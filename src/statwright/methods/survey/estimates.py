"""The population's mean of each number, and its share of each level."""

from collections.abc import Iterator, Sequence
from math import log, nan

import numpy as np

from statwright.core.errors import StatwrightError
from statwright.core.rows import Row
from statwright.core.spelling import option
from statwright.methods.grouping import Grouping
from statwright.methods.survey.design import Roles, SurveyDesign
from statwright.numerics.arrays import Floats, Ints
from statwright.numerics.distributions import Estimate, StudentT
from statwright.numerics.likelihoods import expit
from statwright.numerics.survey import SurveyMean, survey_mean
from statwright.table.table import Table

_MOST_LEVELS, _MOST_ESTIMATES = 30, 20_000


def estimated_by_default(table: Table, roles: Roles, by: Sequence[str]) -> list[str]:
    """Numbers and labels with few levels, but not those that define the design or the groups."""
    fitting = (
        name
        for name, column in table.columns.items()
        if column.type == "number" or 0 < len(column.levels) <= _MOST_LEVELS
    )
    return [name for name in fitting if name not in (*by, roles.weight, *roles.stages[0])]


def estimates(
    grouping: Grouping, design: SurveyDesign, names: Sequence[str], level: float
) -> list[Row]:
    """A group is a domain of the population, and so are the rows that have a column's value."""
    table, by = grouping.table, grouping.name
    columns = [c for c in map(table.column, names) if c.type == "number" or c.levels]
    labels = table.column(by).levels if by else [""]
    count = len(labels) * sum(len(column.levels) or 1 for column in columns)
    if count > _MOST_ESTIMATES:
        raise StatwrightError(
            f"That is {count:,} estimates, and the limit is {_MOST_ESTIMATES:,}. Name fewer "
            f"columns, or give {option('design', False)}."
        )
    batch = table.collect([column.name for column in columns]).take(design.cases)
    groups = table.collect([by])[by][design.cases] if by else np.zeros(len(batch))
    records: list[Row] = []
    for name, levels in ((column.name, column.levels) for column in columns):
        usable = batch.present(name) & (design.weights > 0)
        for code, label in enumerate(labels):
            if len(rows := np.flatnonzero(usable & (groups == code))):
                found = _in_domain(batch[name][rows], levels, rows, design, level)
                group = grouping.fields(label) if by else {}
                records += [{"column": name, **group, **record} for record in found]
    return records


def _in_domain(
    values: Floats, levels: Sequence[str], rows: Ints, design: SurveyDesign, confidence: float
) -> Iterator[Row]:
    labels: Sequence[str | None] = levels or [None]
    for code, label in enumerate(labels):
        measured = values if label is None else (values == code).astype(np.float64)
        mean = survey_mean(measured, rows, design.weights, design.stages)
        # A sample that happens not to vary says nothing of how far the population does.
        if mean.df and np.ptp(measured) == 0:
            mean = SurveyMean(mean.value, nan, mean.df, nan)
        low, high = _interval(mean, confidence, share=label is not None)
        yield {
            "level": label,
            "n": len(rows),
            "estimate": mean.value,
            "std_error": mean.std_error,
            "df": mean.df,
            "conf_low": low,
            "conf_high": high,
            "design_effect": mean.design_effect,
        }


def _interval(mean: SurveyMean, level: float, *, share: bool) -> tuple[float, float]:
    """A share's is made on the logit scale. In R: ``svyciprop(method = "xlogit")``."""
    if not mean.std_error > 0:
        return nan, nan
    if not share:
        return Estimate(mean.value, mean.std_error, StudentT(mean.df)).interval(level)
    p = mean.value
    logit = Estimate(log(p / (1 - p)), mean.std_error / (p * (1 - p)), StudentT(mean.df))
    low, high = expit(np.array(logit.interval(level))).tolist()
    return low, high
