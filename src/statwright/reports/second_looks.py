"""The search for reversals among a report's associations, which takes ordered columns as ranks."""

from collections.abc import Sequence
from dataclasses import replace

from statwright.core import progress
from statwright.core.blocks import Block, Section
from statwright.core.frozen import frozen
from statwright.methods.challenge import reversal_text, reversals
from statwright.methods.challenge.claim import Claim, TrialCases, clearest
from statwright.methods.challenge.reversals import HeldFixed, Reversal
from statwright.methods.challenge.trial import Objection
from statwright.reports.records import ReportRequest
from statwright.reports.rows import ReportRows
from statwright.table.events import event_of
from statwright.table.table import Table

_MOST_COLUMNS = 50


@frozen
class SecondLook:
    """What became of one association with another column ``held`` fixed, and how that is told."""

    held: HeldFixed
    objection: Objection

    @classmethod
    def of(cls, cases: TrialCases, found: Sequence[Reversal], *, private: bool) -> "SecondLook":
        return cls(
            HeldFixed.of(cases, found), reversal_text.objection(cases, found, private=private)
        )

    @property
    def clause(self) -> str:
        return reversal_text.clause(self.held)

    def card(self, subject: str, anchor: str) -> Section:
        blocks: tuple[Block, ...] = self.objection.finding, *self.objection.charts
        return Section(f"A second look at {subject}", blocks, "card", anchor)


def reversals_among(
    table: Table,
    pairs: Sequence[tuple[str, str]],
    others: Sequence[str],
    most_cases: int,
    rows: ReportRows,
) -> tuple[dict[tuple[str, str], SecondLook], str]:
    """The pairs of an outcome and a predictor that are undone, and a sentence on the search."""
    if not pairs:
        return {}, ""
    progress.announce("Looking for reversals")
    request, kept, found = rows.request, others[:_MOST_COLUMNS], {}
    names = [*(name for pair in pairs for name in pair), *kept]
    cases = TrialCases.of(table, names, request.seed, most_cases)
    for pair in pairs:
        apart = [name for name in kept if not any(rows.built.ties(name, own) for own in pair)]
        if undone := reversals.search(cases, _claim(cases, *pair), apart, len(pairs)).found:
            found[pair] = SecondLook.of(cases, undone, private=request.private)
    which = (
        "each other column" if len(kept) == len(others) else f"each of {len(kept)} other columns"
    )
    sample = f", in a random sample of {cases.batch.n:,} rows" if cases.is_sample else ""
    leading = "The leading link was" if len(pairs) == 1 else f"The {len(pairs)} leading links were"
    return found, f"{leading} searched for a reversal by holding {which} fixed in turn{sample}."


def masked_by(
    table: Table, target: str, strongest: str, names: Sequence[str], request: ReportRequest
) -> dict[str, SecondLook]:
    """The columns that go with the target only once the strongest is held fixed.

    Two of many labels would be a choice made by the data, so such columns are not tried.
    """
    table.tallies([n for n in names if table.column(n).type == "category"])
    tried = [n for n in names if table.column(n).type != "category" or len(table.tally(n)) == 2]
    many = table.column(target).type == "category" and len(table.tally(target)) > 2
    if many or not (tried := tried[:_MOST_COLUMNS]):
        return {}
    cases = TrialCases.of(table, [target, strongest, *tried], request.seed)
    return {
        name: SecondLook.of(cases, [found], private=request.private)
        for name in tried
        if (found := reversals.unmasked(cases, _claim(cases, target, name), strongest, len(tried)))
    }


def _claim(cases: TrialCases, y: str, x: str) -> Claim:
    column, event = cases.table.column(y), None
    if column.type == "category" and len(tally := cases.table.tally(y)) == 2:
        labels = [column.levels[int(code)] for code in tally.values]
        event = int(tally.values[event_of(labels, tally.counts.tolist(), None, y)])
    return replace(clearest(cases, y, x, event=event), scale="ranks")
