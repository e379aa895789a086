"""The search for reversals among a report's associations."""

from collections.abc import Sequence
from dataclasses import replace

from statwright.core import progress
from statwright.methods.challenge import reversal_text, reversals
from statwright.methods.challenge.claim import TrialCases, clearest
from statwright.methods.challenge.trial import Objection
from statwright.table.events import event_of
from statwright.table.table import Table

_MOST_COLUMNS = 50


def reversals_among(
    table: Table,
    pairs: Sequence[tuple[str, str]],
    others: Sequence[str],
    most_cases: int,
    seed: int,
    *,
    private: bool,
) -> tuple[list[Objection | None], str]:
    """An objection or none for each outcome and predictor, and a sentence on what was searched.

    Ordered columns are taken as ranks, as the report's strengths are.
    """
    if not pairs:
        return [], ""
    progress.announce("Looking for reversals")
    kept = others[:_MOST_COLUMNS]
    cases = TrialCases.of(
        table, [*(name for pair in pairs for name in pair), *kept], seed, most_cases
    )
    found = list[Objection | None]()
    for y, x in pairs:
        claim = clearest(cases, y, x, event=_event(table, y))
        search = reversals.search(cases, replace(claim, scale="ranks"), kept, len(pairs))
        undone = search.found
        found.append(reversal_text.objection(cases, undone, private=private) if undone else None)
    which = (
        "each other column" if len(kept) == len(others) else f"each of {len(kept)} other columns"
    )
    sample = f", in a random sample of {cases.batch.n:,} rows" * cases.is_sample
    leading = "The leading link was" if len(pairs) == 1 else f"The {len(pairs)} leading links were"
    return found, f"{leading} searched for a reversal by holding {which} fixed in turn{sample}."


def masked_by(
    table: Table, target: str, strongest: str, names: Sequence[str], seed: int, *, private: bool
) -> dict[str, Objection]:
    """The columns that go with the target only once the strongest is held fixed.

    Two of many labels would be a choice made by the data, so such columns are not tried.
    """
    table.tallies([n for n in names if table.column(n).type == "category"])
    tried = [n for n in names if table.column(n).type != "category" or len(table.tally(n)) == 2]
    many = table.column(target).type == "category" and len(table.tally(target)) > 2
    if many or not (tried := tried[:_MOST_COLUMNS]):
        return {}
    cases, found = TrialCases.of(table, [target, strongest, *tried], seed), {}
    for name in tried:
        claim = replace(clearest(cases, target, name, event=_event(table, target)), scale="ranks")
        if one := reversals.unmasked(cases, claim, strongest, len(tried)):
            found[name] = reversal_text.objection(cases, [one], private=private)
    return found


def _event(table: Table, name: str) -> int | None:
    column = table.column(name)
    if column.type != "category" or len(tally := table.tally(name)) != 2:
        return None
    labels = [column.levels[int(code)] for code in tally.values]
    return int(tally.values[event_of(labels, tally.counts.tolist(), None, name)])
