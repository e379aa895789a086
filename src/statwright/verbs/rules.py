"""The ``rules`` verb."""

from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import Annotated, Any, Unpack

from statwright.analysis.rules.measures import FIELDS
from statwright.analysis.rules.result import RulesResult, mined
from statwright.analysis.rules.search import MiningRequest, kind_of
from statwright.core.arguments import verb
from statwright.core.options import FreeText, Group, Range, TableSource
from statwright.readers.baskets.layouts import LayoutRequest, read_baskets
from statwright.table.baskets import Layout
from statwright.verbs.options import (
    Columns,
    CountsIn,
    Data,
    Destination,
    Level,
    OneColumn,
    Split,
    Static,
    Where,
)
from statwright.verbs.read import ReadingOptions, read
from statwright.writers.results import check_either, saved

LAYOUT, LIMITS, FILTERS = Group("Layout"), Group("Thresholds"), Group("Filters")
Least = Annotated[float | None, Range(0), LIMITS]
Count = Annotated[int | None, Range(1), LIMITS]
Items = Annotated[Sequence[str], FreeText(), FILTERS]


@verb
def rules(
    data: Annotated[
        Data | Iterable[Collection[Any]],
        TableSource(),
        "A file with a basket on each line, or a table. In Python also a list of lists, and "
        "the options of read may follow.",
    ],
    *,
    layout: Annotated[
        Layout | None,
        LAYOUT,
        "A basket on each line, order lines, a column for each item, a column of lists, or an "
        "ordinary table of column=value items. It is found unless it is in doubt.",
    ] = None,
    basket: Annotated[
        Columns, LAYOUT, "For order lines, the column or columns that name the basket."
    ] = (),
    item: Annotated[
        OneColumn,
        LAYOUT,
        "For order lines, the column of items. Without `basket`, a column of lists.",
    ] = None,
    columns: Annotated[
        Columns, LAYOUT, "The columns of a matrix or an ordinary table to use."
    ] = (),
    bins: Annotated[
        int, Range(2), LAYOUT, "Into how many bins of like size to cut a table's numbers and dates."
    ] = 3,
    min_support: Annotated[
        Least, Range(0, 1), "The least share of baskets that must hold all of an itemset or rule."
    ] = None,
    min_count: Annotated[
        Count, "The same as a number of baskets. With neither, a threshold is picked."
    ] = None,
    min_confidence: Annotated[
        float,
        Range(0, 1),
        LIMITS,
        "The least share of the baskets with a rule's antecedent that must hold its consequent.",
    ] = 0.1,
    min_lift: Annotated[Least, "The least ratio of confidence to the consequent's support."] = None,
    min_length: Annotated[
        int, Range(1), LIMITS, "The fewest items in an itemset, or on a rule's two sides together."
    ] = 1,
    max_length: Annotated[Count, "The most items, likewise."] = None,
    max_consequent: Annotated[Count, "The most items in a consequent."] = None,
    containing: Annotated[
        Items,
        "Keep what holds any of these items. In the filters, a table's column stands for all "
        "of its values.",
    ] = (),
    antecedent: Annotated[
        Items, 'Keep rules with any of these items in the antecedent, the "if" side.'
    ] = (),
    consequent: Annotated[
        Items, 'Keep rules with only these items in the consequent, the "then" side.'
    ] = (),
    without: Annotated[Items, "Leave these items out of the search."] = (),
    recommend: Annotated[Items, "Recommend items for a basket that holds these."] = (),
    itemsets: Annotated[bool, "List the frequent itemsets in place of rules."] = False,
    closed: Annotated[
        bool, "List the frequent itemsets that have no superset in as many baskets."
    ] = False,
    maximal: Annotated[bool, "List the frequent itemsets that have no frequent superset."] = False,
    alpha: Annotated[
        float, Range(0, below=1), "The accepted risk that chance gives any supported rule."
    ] = 0.05,
    level: Annotated[Level, "The level of the confidence's interval."] = 0.95,
    limit: Annotated[
        int, Range(1), "Stop past this many itemsets or rules, and name a threshold that works."
    ] = 1_000_000,
    output: Annotated[
        Destination,
        "Save the table as .csv, .tsv, .xlsx, .parquet or .jsonl, the result as .docx, .html or "
        ".json, or the charts as .svg, .png or .pdf.",
    ] = None,
    static: Static = False,
    where: Where = None,
    split: Split = None,
    counts_in: CountsIn = None,
    **reading: Unpack[ReadingOptions],
) -> RulesResult:
    """Find which items go together in baskets, and which of those rules are more than chance.

    A rule is supported if each of its items adds to it, both overall and among baskets of like
    size, after allowing for every rule that the items could form. Baskets are taken to be
    independent of each other. In R, without that test: ``arules::apriori`` and ``eclat``.

    Examples
    --------
    >>> import statwright as sw
    >>> baskets = [["tea", "jam"]] * 30 + [["tea", "egg"]] * 10 + [["egg", "ham"]] * 40
    >>> best = sw.rules(baskets).tables["rules"][0]
    >>> best["antecedent"], best["consequent"], best["lift"], best["supported"]
    (('jam',), ('tea',), 2.0, True)
    """
    thresholds = min_support, min_count, min_confidence, min_lift
    lengths = min_length, max_length, max_consequent
    items = containing, antecedent, consequent, without, recommend
    kind = kind_of(itemsets=itemsets, closed=closed, maximal=maximal)
    request = MiningRequest(kind, limit, *thresholds, *lengths, *items)
    check_either(output)
    shape = LayoutRequest(layout, basket, item, columns, bins, counts_in, bool(where))
    baskets = read_baskets(data, shape, reading, partial(read, where=where))
    check_either(output, baskets.source.paths)
    return saved(mined(baskets, request, level, alpha), output, static=static, schemas=FIELDS)
