"""Options that ``trend`` and ``forecast`` share."""

from typing import Annotated

from statwright.core.options import ColumnName, Group, Range
from statwright.methods.series.measure import PeriodStatistic
from statwright.methods.series.series import EmptyPeriods
from statwright.table.periods import Period
from statwright.verbs import options

SERIES = Group("The series")
Followed = Annotated[
    str | None,
    ColumnName("number", "category"),
    "A number to follow, or two labels for the rate of one. With none, the rows are counted.",
]
SeriesTime = Annotated[
    str | None,
    ColumnName("date", "number", "ordinal", "category"),
    "The dates, years, labels such as 2020 Q1, or numbered steps. By default, the evident ones.",
]
Every = Annotated[
    Period | None,
    "The period. By default a regular table's own, and for transactions as a rule the month.",
]
Summary = Annotated[
    PeriodStatistic | None,
    SERIES,
    "What a period's rows give. By default their sum, but the mean of a level such as a price, "
    "and over time that of a stock or of any series that is not named as a flow, such as sales.",
]
Per = Annotated[
    str | None,
    ColumnName("number"),
    SERIES,
    "Divide each period's sum by that of this column, as in orders per session.",
]
SeriesEventLabel = Annotated[options.Event, SERIES]
SeasonLength = Annotated[
    int | None,
    Range(2, 1000),
    SERIES,
    "The number of periods in a season's cycle. By default a year's, and for days also a week's.",
]
Empty = Annotated[
    EmptyPeriods | None,
    SERIES,
    "What a period without rows is. By default zero among transactions, and missing in a regular "
    "table.",
]
