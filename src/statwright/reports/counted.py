"""A cross-table whose counts are the subject, told by the cases that they count."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from statwright.charting.common import shown
from statwright.core import words
from statwright.methods.association import can_cross, counts_of, relate, varies
from statwright.methods.structure.glimpse import Glimpse
from statwright.methods.structure.names import time_part
from statwright.readers.count_guess import guess_counts, obstacle
from statwright.readers.counts import with_counts
from statwright.reports import privacy
from statwright.reports.levels import level_of
from statwright.reports.profile_text import contrast
from statwright.reports.profiles import Profile
from statwright.reports.rows import ReportRows
from statwright.reports.subject import Candidates
from statwright.table.table import Table

_MOST_MARGINS, _MOST_SHARES, _MOST_SAID, _ERROR_RATE = 8, 5, 3, 0.04
_MOST_PERIODS = 12


def as_cases(table: Table, name: str) -> Table | None:
    """Reading declares a column of counts to be a number once it is asked about."""
    columns = {**table.columns, name: replace(table.column(name), declared=False)}
    guess = guess_counts(replace(table, columns=columns))
    is_evident = guess and guess.evident and guess.name == name and not obstacle(table, guess)
    return with_counts(table, name) if is_evident else None


def counted_over_time(table: Table) -> str | None:
    """A count in each of many periods may be a stock, whose sum over them is no number of cases."""
    guess = guess_counts(table)
    dated = (
        n for n in (guess.margins if guess else ()) if time_part(n) or n in table.names("date")
    )
    is_long = any(
        len(table.tally(n)) > _MOST_PERIODS
        for n in dated
        if n not in table.names("text", "identifier")
    )
    return guess.name if guess and guess.evident and is_long else None


def _splits(sample: Glimpse, name: str, other: str) -> bool:
    if not {name, other} <= {*sample.columns}:
        return False
    fine, coarse = sample.grouping(name), sample.grouping(other)
    return coarse.count < fine.count and fine.nests(coarse)


def _commonest(cases: Table, name: str) -> str:
    top = cases.tally(name).commonest
    column, share = cases.column(name), words.percent(top.count / cases.tally(name).n, 0)
    label = column.levels[int(top.value)] if column.is_labelled else shown(column, top.value)
    return f"{name} = {words.shortened(label, 30)} ({share})"


def _agreement(cases: Table, first: str, second: str) -> Iterator[str]:
    """Of two ratings, or two generations, people ask how often they are the same."""
    if len(levels := cases.column(first).levels) > 2 and levels == cases.column(second).levels:
        counts = cases.fold(counts_of(cases, first, second))
        shares = counts / counts.sum()
        same, by_chance = float(shares.trace()), float(shares.sum(0) @ shares.sum(1))
        yield (
            f"{first} and {second} are the same in {words.percent(same, 0)} of cases, against "
            f"{words.percent(by_chance, 0)} if they were unrelated."
        )


def of_margins(cases: Table, names: Sequence[str], rows: ReportRows) -> Iterator[str]:
    """How the cases divide, and which of the margins go together."""
    cases = privacy.for_models(cases) if rows.request.private else cases
    margins = [name for name in names[:_MOST_MARGINS] if varies(cases.tally(name))]
    margins = [n for n in margins if rows.built.stand_ins.get(n) not in margins]
    margins = [n for n in margins if not any(_splits(rows.sample, n, o) for o in margins)]
    margins.sort(key=list(cases.columns).index)
    likeliest = Candidates(rows.sample, margins, rows.built, cases.name).likeliest()
    outcome = next((one.name for one in likeliest[:1] if one.is_named), None)
    pairs = [
        relate(cases, *pair)
        for pair in combinations(margins, 2)
        if can_cross(cases, *pair) and not rows.built.ties(*pair)
    ]
    clear = [pair for pair in pairs if pair.p_value * len(pairs) < _ERROR_RATE]
    clear.sort(key=lambda pair: (outcome not in (pair.x, pair.y), -round(pair.strength, 9)))
    first = likeliest[0].name if likeliest else None
    as_outcome = {n: (n != first, len(cases.tally(n)), -margins.index(n)) for n in margins}
    told = [sorted((pair.x, pair.y), key=as_outcome.__getitem__) for pair in clear[:_MOST_SAID]]
    leading = list(dict.fromkeys([*(n for pair in told for n in pair), *margins]))
    yield " ".join(level_of(cases, name) for name in leading[:2])
    if rest := [_commonest(cases, name) for name in leading[2:_MOST_SHARES]]:
        yield f"Of the other columns' values, the commonest: {words.listing(rest)}."
    for first, second in told:
        own = cases.as_labels(first) if len(cases.tally(first)) == 2 else cases
        yield contrast(Profile.of(own, first, second, private=rows.request.private))
    for first, second in told[:1]:
        yield from _agreement(cases, first, second)
    if more := [f"{pair.x} with {pair.y}" for pair in clear[_MOST_SAID:]]:
        yield f"Further links: {words.listing(more, most=4)}."
    if pairs and not clear:
        yield "No two of those columns go together more than chance would explain."
