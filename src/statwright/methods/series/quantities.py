"""What a column's name and values say about adding it up.

A level, such as a price, adds up in no direction. A stock, such as a population, adds up over
places and not over time. A flow, such as sales, adds up over both.
"""

import re

from statwright.core import words
from statwright.engine.series import to_array
from statwright.table.column import Column
from statwright.table.table import Table

_GLANCED = 100
_LEVELS = (
    "price|unit cost|rate|ratio|share(?!s)|percent(age)?|pct|avg|average|mean|med(ian)?|index|cpi"
    "|inflation|score|rating|age|temp(erature)?|humidity|pressure|speed|density|concentration|ppm"
    "|level|balance|per(cap(ita)?)?|life|satisfaction|nps|occupancy|utili[sz]ation|latency|delay(?!s)"
    "|height|weight|bmi|gpa|iq|mpg|ph|(close|open|high|low)(?!s)"
    "|(median|average|avg|mean)[a-z]{3,}|mass|length|width|depth|diameter|conc|glucose|cholesterol"
)
_STOCKS = (
    "pop(ulation)?|inhabitant|resident|refugee|people|(un)?employ(ed|ment|ee)?|head ?count"
    "|staff|fte|workforce|inventory|stock|on hand|backlog|listing|debt|asset|liabilities"
    "|equity|reserve|capital|outstanding|subscriber|member|follower|enrol+ment|active|mrr|arr"
    "|capacity"
)
_MAYBE_SHARES = (
    "discount|margin|markup|commission|tax|vat|interest|yield|return|growth|change|conversion|churn"
    "|retention|ctr|fraction|prop(ortion)?|prob(ability)?"
)
_MAYBE_AMOUNTS = (
    "value|gross|net|cash|usd|eur|gbp|gmv|debit|credit|distance|km|mile|kg|ton(ne)?|lit(re|er)"
    "|gallon|duration|minute|energy|catch|harvest|emission"
)
_RUNNING = "cum(ulative)?|running|ytd|to date"
_AMOUNTS = "amount|amt|unit|quantity|qty|count|cnt|total|sum"
_MOVEMENTS = "new|change|added|lost|sold|bought|paid|received|hired|churned|(in|out)flow"
_FLOWS = (
    "sale|revenue|turnover|income|earning|profit|loss(es)?|cost|expense|expenditure|spend(ing)?"
    "|payment|fee|tax(es)?|refund|purchase|order|booking|transaction|invoice|donation"
    "|volume|demand|production|output|consumption|usage|kwh|mwh|export|import"
    "|shipment|delivery|deliveries|visit|visitor|session|(page ?)?view|click|impression|download"
    "|sign ?up|conversion|call|ticket|request|error|complaint|claim|passenger|arrival|trip|ride"
    "|rental|flight|birth|death|killed|case|admission|accident|incident|crime|rain(fall)?"
    "|precip(itation)?|hour|umsatz|ventas|ventes"
)


def _says(pattern: str, name: str) -> bool:
    return bool(re.search(rf"\b({pattern})s?\b", words.words_of(name.replace("%", " pct "))))


def is_a_level(column: Column) -> bool:
    named = _says(_LEVELS, column.name) and not _says("total|sum", column.name)
    return named or column.type == "ordinal" or (column.unit or "").startswith(("%", "°"))


def is_a_temperature(name: str, unit: str | None) -> bool:
    """Its zero is arbitrary, so no percentage of it means anything."""
    return _says("(max|min)?temp(erature)?", name) or (unit or "").startswith("°")


def is_a_stock(name: str) -> bool:
    """The last noun decides.

    >>> [is_a_stock(name) for name in ("sales staff", "staff count", "staff costs", "new staff")]
    [True, True, False, False]
    """
    *before, rest = re.split(rf"\b(?:{_STOCKS})s?\b", words.words_of(name))
    is_running = _says(_RUNNING, name)
    return is_running or (bool(before) and not _says(_MOVEMENTS, name) and not _says(_FLOWS, rest))


def is_a_flow(name: str) -> bool:
    is_named = _says(f"{_FLOWS}|{_MOVEMENTS}|{_AMOUNTS}", name)
    return is_named and not is_a_stock(name) and not _says("margin|growth", name)


def may_add_up(name: str) -> bool:
    """Whether it is named as money, or as what a log of trips, deliveries or work would total."""
    return _says(_MAYBE_AMOUNTS, name)


def holds_fractions(table: Table, name: str) -> bool:
    """Whether a number column that may be an amount or a share, as a discount may, is a share."""
    if not (table.n and _says(_MAYBE_SHARES, name)):
        return False
    first = to_array(table.cases(range(min(table.n, _GLANCED)), [name]).to_series().alias(""))
    if (first > 1).any():
        return False
    tally = table.tally(name)
    return bool(tally.n) and 0 < tally.high <= 1 and not tally.is_whole and tally.moments.mean > -1
