"""The steps of a recipe, by kind. Importing a module registers its steps."""

from statwright.analysis.prepare.steps import (  # noqa: F401
    bins,
    columns,
    combine,
    dates,
    embed,
    encode,
    features,
    gaps,
    impute,
    join,
    labels,
    noise,
    reshape,
    rows,
    scale,
    series,
    summaries,
    text,
)
