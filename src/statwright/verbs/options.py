"""Options that many verbs take."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import IO, Annotated, Any, Protocol, TypedDict

from statwright.core.looks import LEAST_DPI, MOST_DPI, Theme
from statwright.core.options import (
    ColumnName,
    Default,
    FilePath,
    FormulaText,
    FreeText,
    Group,
    LevelName,
    Range,
    RunBy,
    TableSource,
)

READING, OUTPUT, TYPED = Group("Reading"), Group("Output"), Group("Typed figures")
ROWS = Group("Which rows")
CHALLENGES, STRUCTURE = Group("Challenges"), Group("What a row is")
PICTURES = Group("Pictures")
GROUPS = ("category", "ordinal")


class Frame(Protocol):
    """A Table, or a pandas, Polars, Arrow or Spark frame."""

    @property
    def columns(self) -> Any: ...


Location = str | PathLike[str]
Data = (
    Location
    | Sequence[Location]
    | Sequence[Mapping[str, Any]]
    | Frame
    | Mapping[str, Any]
    | IO[Any]
)
_SOURCES = (
    "A file (CSV, Excel, Parquet, SPSS, JSON, SQLite and others), a quoted pattern such "
    'as "sales-*.csv", a web or PostgreSQL address, or - for standard input.'
)
Input = Annotated[Data, TableSource(), _SOURCES]
OptionalInput = Annotated[Data | None, TableSource(), _SOURCES]
OneColumn = Annotated[str | None, ColumnName()]
Columns = Annotated[Sequence[str], ColumnName()]
Numbers = Annotated[Columns, ColumnName("number")]
Destination = Annotated[Location | None, FilePath(writes=True), OUTPUT]
ScoresOutput = Annotated[
    Destination,
    "Write the table with its scores (.csv, .tsv, .parquet, .xlsx, .jsonl), or the result "
    "(.docx, .html, .md, .tex, .json, .svg, .png, .pdf).",
]
CountsIn = Annotated[
    str | None,
    ColumnName("number"),
    READING,
    "The column that says how many cases each row stands for, or none to take each row as "
    "one case.",
]
Where = Annotated[
    str | None,
    FormulaText(),
    ROWS,
    "Use only the rows that meet a SQL condition, such as \"region = 'North' and sales > 200\".",
]
Split = Annotated[
    OneColumn,
    ROWS,
    RunBy("statwright.verbs.splitting:in_each_group"),
    "Repeat the analysis in each group of this column, and allow for the number of groups.",
]
Cluster = Annotated[
    OneColumn,
    STRUCTURE,
    "The column whose rows belong together, such as a patient's visits or a school's pupils. By "
    "default, an evident one.",
]
Time = Annotated[
    str | None,
    ColumnName("number", "date", "ordinal"),
    STRUCTURE,
    "The column along which the rows form a series. By default, an evident one.",
]
SurveyWeights = Annotated[
    str | None,
    ColumnName("number"),
    STRUCTURE,
    "The column that says how many of the population each row stands for. By default, an evident "
    "one.",
]
Level = Annotated[float, Range(above=0, below=1), "The confidence level of the intervals."]
Seed = Annotated[int, Range(0), "The seed of any random draws."]
Cite = Annotated[bool, OUTPUT, "Give a paper's methods and results in APA style, with references."]
Static = Annotated[
    bool, OUTPUT, "Embed a page's charts as SVG, so that they show without JavaScript."
]
Size = Annotated[
    str | None,
    FreeText(),
    PICTURES,
    "A chart's width, or its width and height: 8.5cm, 120x80mm or 6x4in.",
]
Dpi = Annotated[
    int | None, Range(LEAST_DPI, MOST_DPI), PICTURES, "A PNG's dots per inch. By default, 300."
]
ChartTheme = Annotated[
    Theme | None, PICTURES, "With print, a chart reads in grey and for colour-blind readers."
]
Event = Annotated[
    str | None,
    LevelName(),
    "The label to count. By default the yes-like label, else 1, else the rarer one.",
]
PositiveClass = Annotated[
    Event,
    "Which of two classes is positive. By default the yes-like label, else 1, else the rarer.",
]


class RowOptions(TypedDict, total=False):
    """How to take a table's rows. Every verb that analyses a table has these options."""

    where: Where
    split: Split
    counts_in: CountsIn
    structure: Annotated[
        bool,
        Default(True),
        STRUCTURE,
        "Find clusters, a time axis, censoring and sampling weights, and allow for them. Turn it "
        "off to take the rows as independent and complete.",
    ]
