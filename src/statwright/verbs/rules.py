"""The ``rules`` verb."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Unpack, get_args

import polars as pl

from statwright.analysis.rules.measures import FIELDS
from statwright.analysis.rules.result import (
    Mined,
    itemsets_result,
    rules_result,
    with_recommendations,
)
from statwright.analysis.rules.search import MiningRequest, count_for
from statwright.core import words
from statwright.core.arguments import verb
from statwright.core.errors import StatwrightError, require_choice, require_level
from statwright.core.files import check_destination
from statwright.core.options import ColumnName, FreeText, TableSource
from statwright.core.result import Result
from statwright.engine.parts import Parts
from statwright.numerics.itemsets import Kind
from statwright.readers.baskets.layouts import LayoutRequest, read_baskets
from statwright.readers.options import ReadOptions
from statwright.render.save import check_output
from statwright.table.baskets import Layout, NamedBaskets
from statwright.table.table import Table
from statwright.verbs.options import Columns, CountsIn, Data, Destination, Level, Static
from statwright.verbs.read import Reading, as_texts, read
from statwright.writers.writer import DELIMITED, check_table_output, write_table

_FOR_TEXT = ("sheet", "query", "separator", "encoding", "skip_rows", "header_rows", "as_written")
_FOR_WORK = ("memory", "engine", "master")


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
        "A basket on each line, order lines, a column for each item, a column of lists, or an "
        "ordinary table of column=value items. It is found unless it is in doubt.",
    ] = None,
    basket: Annotated[
        str | Sequence[str],
        ColumnName(),
        "For order lines, the column or columns that name the basket.",
    ] = (),
    item: Annotated[
        str | None,
        ColumnName(),
        "For order lines, the column of items. Without --basket, a column of lists.",
    ] = None,
    columns: Annotated[Columns, "The columns of a matrix or an ordinary table to use."] = (),
    bins: Annotated[
        int, "Into how many bins of like size to cut an ordinary table's numbers and dates."
    ] = 3,
    min_support: Annotated[
        float | None, "The least share of baskets that must hold all of an itemset or rule."
    ] = None,
    min_count: Annotated[
        int | None, "The same as a number of baskets. With neither, a threshold is picked."
    ] = None,
    min_confidence: Annotated[
        float,
        "The least share of the baskets with a rule's antecedent that must hold its consequent.",
    ] = 0.1,
    min_lift: Annotated[
        float | None, "The least ratio of confidence to the consequent's own support."
    ] = None,
    min_length: Annotated[
        int, "The fewest items in an itemset, or on both sides of a rule together."
    ] = 1,
    max_length: Annotated[int | None, "The most items, likewise."] = None,
    max_consequent: Annotated[int | None, "The most items in a consequent."] = None,
    containing: Annotated[
        Sequence[str] | None,
        FreeText(),
        "Keep what holds any of these items. In the filters, a table's column stands for all "
        "of its values.",
    ] = None,
    antecedent: Annotated[
        Sequence[str] | None,
        FreeText(),
        'Keep rules with any of these items in the antecedent, the "if" side.',
    ] = None,
    consequent: Annotated[
        Sequence[str] | None,
        FreeText(),
        'Keep rules with only these items in the consequent, the "then" side.',
    ] = None,
    without: Annotated[
        Sequence[str] | None, FreeText(), "Leave these items out of the search."
    ] = None,
    recommend: Annotated[
        Sequence[str] | None, FreeText(), "Recommend items for a basket that holds these."
    ] = None,
    itemsets: Annotated[bool, "List the frequent itemsets in place of rules."] = False,
    closed: Annotated[
        bool, "List the frequent itemsets that have no superset in as many baskets."
    ] = False,
    maximal: Annotated[bool, "List the frequent itemsets that have no frequent superset."] = False,
    alpha: Annotated[float, "The accepted risk that chance gives any supported rule."] = 0.05,
    level: Annotated[Level, "The level of the confidence's interval."] = 0.95,
    limit: Annotated[
        int, "Stop past this many itemsets or rules, and name a threshold that would work."
    ] = 1_000_000,
    output: Annotated[
        Destination,
        "Save the table as .csv, .tsv, .xlsx, .parquet or .jsonl, the result as .html, .md or "
        ".json, or the charts as .svg, .png or .pdf.",
    ] = None,
    static: Static = False,
    counts_in: CountsIn = None,
    **reading: Unpack[Reading],
) -> Result:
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
    require_level(level)
    _require_shares(min_support=min_support, min_confidence=min_confidence, alpha=alpha)
    _require_whole(2, bins=bins)
    _require_whole(1, min_count=min_count, min_length=min_length, max_length=max_length)
    _require_whole(1, max_consequent=max_consequent, limit=limit)
    _require_one(min_support=min_support is not None, min_count=min_count)
    _require_one(closed=closed, maximal=maximal)
    kind: Kind | None = "frequent" if itemsets else None
    kind = "closed" if closed else "maximal" if maximal else kind
    _require_fit(
        kind,
        min_length,
        max_length,
        antecedent=antecedent,
        consequent=consequent,
        recommend=recommend,
        max_consequent=max_consequent,
        min_lift=min_lift,
    )
    if layout is not None:
        require_choice(layout, get_args(Layout), "--layout")
    path = None if output is None else Path(output).expanduser()
    as_table = path is not None and _is_for_a_table(path)
    found = _opened(
        data,
        LayoutRequest(layout, as_texts(basket), item, as_texts(columns), bins, counts_in),
        reading,
    )
    if path is not None:
        check_destination(path, found.source.paths)
    lists = [found.positions(as_texts(it)) for it in (containing, antecedent, consequent, without)]
    lengths = min_length, max_length, max_consequent
    request = MiningRequest(kind, limit, min_confidence, min_lift, *lengths, *lists)
    given = found.positions(as_texts(recommend), whole_columns=False)
    least = min_count if min_support is None else count_for(min_support, found.baskets.n)
    mined = Mined.of(found, least, request)
    result = itemsets_result(mined) if kind else rules_result(mined, level, alpha)
    if given:
        result = with_recommendations(result, found, given)
    if path is None:
        return result
    if as_table:
        _write_rows(result, path)
    else:
        result.save(path, static=static)
    return replace(result, notes=(*result.notes, f"Wrote {path}."))


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _require_shares(**shares: float | None) -> None:
    for name, share in shares.items():
        if share is not None and not (0 <= share < 1 or (share == 1 and name != "alpha")):
            hint = f" For {share:g}%, give {share / 100:g}." if 1 < share <= 100 else ""
            raise StatwrightError(
                f"{_flag(name)} must lie between 0 and 1, but it is {share:g}.{hint}"
            )


def _require_whole(lowest: int, **counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and not (count >= lowest and count % 1 == 0):
            raise StatwrightError(
                f"{_flag(name)} must be a whole number from {lowest} up, not {count}."
            )


def _require_one(**options: object) -> None:
    if all(options.values()):
        raise StatwrightError(f"Give {words.listing(map(_flag, options), last='or')}, not both.")


def _require_fit(
    kind: Kind | None, shortest: int, longest: int | None, **for_rules: object
) -> None:
    for name, value in for_rules.items():
        if kind and value is not None:
            raise StatwrightError(f"{_flag(name)} applies to rules, not to {kind} itemsets.")
    if longest is not None and longest < (fewest := max(shortest, 1 if kind else 2)):
        raise StatwrightError(f"--max-length is {longest}, but at least {fewest} items are needed.")


def _opened(data: Any, shape: LayoutRequest, reading: Mapping[str, Any]) -> NamedBaskets:

    def as_table(source: Any) -> Table:
        types = {} if isinstance(source, Table) else shape.types
        typed: dict[str, Any] = {**reading, "types": {**types, **(reading.get("types") or {})}}
        return read(source, **typed)

    options: dict[str, Any] = {
        name: reading[name] for name in _FOR_TEXT + _FOR_WORK if name in reading
    }
    options |= {name: as_texts(reading.get(name)) for name in ("na", "not_na", "as_written_in")}
    found = read_baskets(data, shape, ReadOptions(**options), as_table)
    if not found.baskets.n_held:
        raise StatwrightError(f"There are no items in {found.source.name}. {found.reading}")
    return found


def _is_for_a_table(path: Path) -> bool:
    try:
        check_output(path)
    except StatwrightError as unfit:
        try:
            check_table_output(path)
        except StatwrightError as error:
            raise StatwrightError(" ".join(dict.fromkeys(map(str, (error, unfit))))) from None
        return True
    return False


def _write_rows(result: Result, path: Path) -> None:
    """The leading table. A format without lists gets the items with " + " between them."""
    name, rows = next(iter(result.tables.items()))
    flat, columns = path.suffix.lower() in (*DELIMITED, ".xlsx"), []
    for field, kind in FIELDS[name].items():
        values = [row[field] for row in rows]
        if kind is list and flat:
            columns.append(pl.Series(field, [*map(" + ".join, values)], pl.String))
        else:
            columns.append(pl.Series(field, values, pl.List(pl.String) if kind is list else kind))
    write_table(Parts.whole(pl.DataFrame(columns)), path, result.inputs)
