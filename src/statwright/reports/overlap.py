"""Columns that go with a subject, and also with each other."""

from collections.abc import Iterator, Sequence

from statwright.core import words
from statwright.methods.restating.sample import measurements, rank_correlations
from statwright.reports.rows import ReportRows

_CLOSE, _FEWEST, _FEWEST_VALUES, _MOST_NAMED = 0.75, 3, 5, 5


def of_overlap(rows: ReportRows, names: Sequence[str]) -> Iterator[str]:
    """The largest set of numbers of which each two are close. Near-copies are told elsewhere."""
    numbers, copies = measurements(rows.sample, _FEWEST_VALUES), rows.built.stand_ins
    names = [name for name in names if name in numbers and name not in copies]
    if len(names) < _FEWEST or rows.roles.time:
        return
    is_close = abs(rank_correlations([numbers[name] for name in names])) >= _CLOSE
    sets = [[at] for at in range(len(names))]
    for own in sets:
        for at, name in enumerate(names):
            is_free = not any(rows.built.ties(name, names[other]) for other in own)
            own += [at] * bool(is_free and is_close[at, own].all())
    largest = max(sets, key=len)
    if len(largest) >= _FEWEST:
        listed = words.listing([names[at] for at in sorted(largest)], most=_MOST_NAMED)
        yield f"{listed} are closely correlated, so they tell much the same."
