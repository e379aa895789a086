"""The options of the verbs that can impute their gaps."""

from collections.abc import Mapping
from typing import Annotated

from statwright.core.options import ColumnName, Group, LevelName
from statwright.methods.imputation.cases import Imputer
from statwright.verbs.options import Columns

GAPS = Group("Missing values")
Imputations = Annotated[int, GAPS, "How many times to impute."]
ImputerName = Annotated[
    Imputer,
    GAPS,
    "For numbers: predictive mean matching, Bayesian linear draws, or a joint normal.",
]
Iterations = Annotated[
    int | None,
    GAPS,
    "Rounds in each chain of imputations. By default, 10 or more as the gaps need.",
]
Auxiliary = Annotated[Columns, GAPS, "Other columns that help to predict the gaps."]
Delta = Annotated[
    str | None,
    ColumnName("number"),
    GAPS,
    "Shift this column's imputed values, to see what would change the conclusion.",
]
DeltaIn = Annotated[
    Mapping[str, str] | None, LevelName(), GAPS, "Shift them only in the rows that have this level."
]
