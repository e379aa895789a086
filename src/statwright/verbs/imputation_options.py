"""The options of the verbs that can impute their gaps."""

from collections.abc import Mapping
from typing import Annotated, TypedDict

from statwright.core.options import ColumnName, Group, LevelName, Range
from statwright.methods.imputation.cases import Imputer
from statwright.verbs.options import Columns, RowOptions

GAPS = Group("Missing values")


class ImputationOptions(TypedDict, total=False):
    """``Imputing.requested`` turns these into one request."""

    imputations: Annotated[int, Range(2, 1000), GAPS, "How many times to impute. By default, 20."]
    imputer: Annotated[
        Imputer,
        GAPS,
        "For numbers: predictive mean matching, which is the default, Bayesian linear draws, or a "
        "joint normal.",
    ]
    iterations: Annotated[
        int | None,
        Range(1, 1000),
        GAPS,
        "Rounds in each chain of imputations. By default, 10 or more as the gaps need.",
    ]
    auxiliary: Annotated[Columns, GAPS, "Other columns that help to predict the gaps."]
    delta: Annotated[
        str | None,
        ColumnName("number", "category", "ordinal"),
        GAPS,
        "Shift this column's imputed values, to see what would change the conclusion.",
    ]
    delta_in: Annotated[
        Mapping[str, str] | None,
        LevelName(),
        GAPS,
        "Shift them only in the rows that have this level.",
    ]


class RowAndGapOptions(RowOptions, ImputationOptions, total=False):
    """All the shared options of a verb that can impute."""
