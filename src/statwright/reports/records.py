"""What both kinds of report are asked, and what they give."""

import re

from statwright.core.blocks import Text
from statwright.core.frozen import frozen
from statwright.core.result import Result
from statwright.table.follow_up import FollowUp

STRONG_SKEW = 2.0


@frozen
class ReportRequest:
    """A ``private`` report is one to share. The rest are as the user gave them."""

    seed: int
    private: bool
    predict: bool
    counts_in: str | None
    cluster: str | None = None
    time: str | None = None
    weights: str | None = None
    follow_up: FollowUp | None = None


class ReportResult(Result):
    """A page. The values from ``target`` on are those of a report on a target."""

    n_missing_cells: int
    n_complete_rows: int
    n_duplicate_rows: int
    n_pairs: int
    n_clusters: int
    time: str | None
    unit: str | None
    measure: str | None
    outcome: str | None
    target: str
    n_tried: int
    n_supported: int
    formula: str | None
    beats_baseline: bool | None
    methods: str


def point(sentence: str, anchor: str = "") -> Text:
    """A point of the opening, which links to its evidence. A name's own full stop ends it."""
    return Text(re.sub(r"(?<!\.)\.\.(?= |$)", ".", sentence), "point", anchor)
