"""The search for reversals among a report's associations, which takes ordered columns as ranks."""

from collections.abc import Sequence
from dataclasses import replace

from statwright.core import progress
from statwright.core.blocks import Block, Section
from statwright.core.frozen import frozen
from statwright.core.words import words_of
from statwright.methods.challenge import reversal_text, reversals
from statwright.methods.challenge.claim import Claim, TrialCases, clearest
from statwright.methods.challenge.reversals import HeldFixed, Reversal
from statwright.methods.challenge.trial import Objection
from statwright.methods.restating.timing import are_namesakes, is_earlier
from statwright.methods.structure.names import is_occasion
from statwright.reports.records import ReportRequest
from statwright.reports.rows import ReportRows
from statwright.reports.told_gap import ToldGap
from statwright.table.events import event_of
from statwright.table.table import Table

_MOST_COLUMNS, _FEW_VALUES = 50, 12


@frozen
class SecondLook:
    """What became of one association with another column ``held`` fixed, and how that is told."""

    held: HeldFixed
    objection: Objection
    is_dated: bool = False

    @classmethod
    def of(cls, cases: TrialCases, found: Sequence[Reversal], *, private: bool) -> "SecondLook":
        return cls(
            HeldFixed.of(cases, found), reversal_text.objection(cases, found, private=private)
        )

    @property
    def clause(self) -> str:
        return _clause(self.held) + ", as the groups cover different times" * self.is_dated

    def card(self, subject: str, anchor: str) -> Section:
        blocks: tuple[Block, ...] = self.objection.finding, *self.objection.charts
        return Section(f"A second look at {subject}", blocks, "card", anchor)


def cases_for(
    table: Table, pairs: Sequence[tuple[str, str]], others: Sequence[str], most: int, seed: int
) -> TrialCases:
    progress.announce("Looking for reversals")
    names = [*(name for pair in pairs for name in pair), *others[:_MOST_COLUMNS]]
    return TrialCases.of(table, names, seed, most)


def reversals_among(
    cases: TrialCases, pairs: Sequence[tuple[str, str]], others: Sequence[str], rows: ReportRows
) -> tuple[dict[tuple[str, str], SecondLook], str]:
    """The pairs of an outcome and a predictor that are undone, and a sentence on the search.

    Groups that were seen at different times are no fair match, so to lose half to those is enough.
    """
    kept, found = others[:_MOST_COLUMNS], {}
    for pair in pairs:
        apart = [name for name in kept if not any(rows.built.ties(name, own) for own in pair)]
        if is_occasion(pair[1]):
            # What grows with age or time is how they act, and no rival to them.
            apart = [n for n in apart if is_occasion(n) or not _is_measured(cases.table, n)]
        apart = _without_later_readings(*pair, apart)
        claim = _claim(cases, *pair)
        search = reversals.search(cases, claim, apart, len(pairs))
        dated = (one for one in search.weakened if claim.x.names and one.strata.name == rows.time)
        undone = [*search.found, *(one for one in dated if one.has_moved(search.needed))]
        gap = ToldGap.of(cases, claim) if undone else None
        if borne := [own for one in undone if gap and (own := gap.as_borne_out(one))]:
            borne.sort(key=lambda one: one.fate == "weakens")
            alike = [
                one for one in borne if (one.fate == "weakens") <= (borne[0].fate == "weakens")
            ]
            look = SecondLook.of(cases, alike, private=rows.request.private)
            is_dated = bool(claim.x.names) and look.held.column == rows.time
            found[pair] = replace(look, is_dated=is_dated)
    which = (
        "each other column" if len(kept) == len(others) else f"each of {len(kept)} other columns"
    )
    sample = f", in a random sample of {cases.batch.n:,} rows" if cases.is_sample else ""
    leading = "The leading link was" if len(pairs) == 1 else f"The {len(pairs)} leading links were"
    return found, f"{leading} searched for a reversal by holding {which} fixed in turn{sample}."


def _without_later_readings(target: str, name: str, others: Sequence[str]) -> list[str]:
    """Another reading of the target may show what a column did to it, unless it is the first."""

    def is_reading(own: str) -> bool:
        return words_of(own) == words_of(target) or are_namesakes(own, target)

    if is_reading(name):
        return list(others)
    return [other for other in others if is_earlier(other) or not is_reading(other)]


def _is_measured(table: Table, name: str) -> bool:
    return table.column(name).type == "number" and len(table.tally(name)) > _FEW_VALUES


def lost_to(
    cases: TrialCases, target: str, name: str, others: Sequence[str], *, may_reverse: bool
) -> str:
    """A clause on the few of the ``others`` that together take over half of a link, if any do.

    One of a target's many labels would not speak for the rest.
    """
    others = _without_later_readings(target, name, others)
    if not {name, *others} <= {*cases.batch.columns}:
        return ""
    gap = ToldGap.of(cases, _claim(cases, target, name))
    held = gap.lost_to(others, may_reverse=may_reverse) if gap else None
    return _clause(held) if held and held.label is None else ""


def _clause(held: HeldFixed) -> str:
    """An interval that takes in 0 is no proof of nothing, so only the loss in size is told."""
    if held.fate == "weakens":
        return f"loses over half its size {reversal_text.once_held(held)}"
    return reversal_text.clause(held)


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
