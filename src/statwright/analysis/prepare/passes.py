"""Applying a run of steps to every piece in one pass, and adding up what each of them did.

A piece may choose another type for a column than the whole table would. The type is then settled
for all, and the pass is made again.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial

import polars as pl

from statwright.analysis.prepare.changes import Change
from statwright.analysis.prepare.chosen_types import ChosenType
from statwright.analysis.prepare.notes import Note
from statwright.analysis.prepare.sheet import Sheet
from statwright.analysis.prepare.sheets import SheetOutline, Sheets
from statwright.analysis.prepare.step import Spread, require
from statwright.core.budget import Budget
from statwright.core.errors import StatwrightError
from statwright.engine.attempts import attempt, attempted, first_error

Pair = tuple[Sheet, Sheet]
NO_ROWS = "the steps before it left no rows."


@contextmanager
def blaming(number: int, do: str) -> Iterator[None]:
    """Name the step in any refusal."""
    step = f"Step {number} ({do})" if do else f"Step {number}"
    try:
        yield
    except StatwrightError as error:
        raise type(error)(f"{step}: {re.sub('^Cannot ', 'cannot ', str(error))}") from error
    except pl.exceptions.PolarsError as error:
        raise StatwrightError(f"{step}: {str(error).partition(chr(10))[0]}") from error


@dataclass(frozen=True)
class PieceStep:
    """A step as a function of one piece, or None if a Spread has applied it.

    Number 0 comes before the steps, and is not reported as a change.
    """

    number: int
    do: str
    apply: Callable[[Sheet], Sheet] | None
    needs_rows: bool = False
    kinds: Sequence[ChosenType] = ()


@dataclass(frozen=True)
class StageOutcome:
    """What a stage did to some of the pieces."""

    change: Change
    notes: Sequence[Note]
    kinds: Mapping[str, ChosenType]

    def merge(self, later: "StageOutcome", budget: Budget) -> "StageOutcome":
        kinds = {name: kind.merge(later.kinds[name], budget) for name, kind in self.kinds.items()}
        notes = [ours.merge(theirs) for ours, theirs in zip(self.notes, later.notes, strict=True)]
        return StageOutcome(self.change.merge(later.change), notes, kinds)


@dataclass(frozen=True)
class _Trace:
    """The stages that were done, and then the error of the next or else the last one's outline."""

    done: list[StageOutcome] = field(default_factory=list)
    end: SheetOutline | StatwrightError | None = None


def _merged(budget: Budget, first: _Trace, later: _Trace) -> _Trace:
    done = []
    for ours, theirs in zip(first.done, later.done, strict=False):
        done.append(ours.merge(theirs, budget))
        if any(kind.varied for kind in done[-1].kinds.values()):
            return _Trace(done)
    ends = [trace.end for trace in (first, later) if len(trace.done) == len(done)]
    errors = [end for end in ends if isinstance(end, StatwrightError)]
    if errors:
        return _Trace(done, first_error(*errors) if len(errors) > 1 else errors[0])
    assert isinstance(first.end, SheetOutline)
    assert isinstance(later.end, SheetOutline)
    return _Trace(done, first.end.merge(later.end))


def _applied(stage: PieceStep, pair: Pair) -> tuple[Pair, StageOutcome]:
    before, after = pair
    if stage.apply is not None:
        before = replace(after, origin=None, notes=(), guessed=frozenset())
        after = stage.apply(before)
    require(bool(after.columns), "it leaves no columns.")
    for kind in stage.kinds:
        after = kind.imposed(after)
    kinds = {name: ChosenType.of(after, name) for name in after.columns} if after.partial else {}
    change = Change.between(before if stage.number else after, after)
    return (after, after), StageOutcome(change, after.notes, kinds)


def _traced(
    stages: Sequence[PieceStep], pair: Pair | StatwrightError
) -> tuple[Sheet | None, _Trace]:
    if isinstance(pair, StatwrightError):
        return None, _Trace([], pair)
    done: list[StageOutcome] = []
    for stage in stages:
        if isinstance(found := attempt(_applied, stage, pair), StatwrightError):
            return None, _Trace(done, found)
        pair = found[0]
        done.append(found[1])
    return replace(pair[1], origin=None), _Trace(done, SheetOutline.of(pair[1]))


def passed(
    sheets: Sheets, spread: Spread | None, stages: Sequence[PieceStep]
) -> tuple[Sheets, list[StageOutcome]]:
    """The table after the stages, of which the first is that of ``spread`` if there is one."""
    pairs = sheets.parts.map(lambda sheet: (sheet, sheet)) if spread is None else spread.pairs
    stages, budget = list(stages), pairs.backend.budget
    while True:
        held, traces = attempted(pairs).map(partial(_traced, tuple(stages))).stored_apart(2)
        trace = traces.reduce(partial(_merged, budget))
        if (unsettled := _first_unsettled(sheets, stages, trace, budget)) is None:
            break
        stages[unsettled[0]] = replace(stages[unsettled[0]], kinds=unsettled[1])
    done = list(trace.done)
    if spread is not None:
        change = replace(done[0].change, rows_before=len(sheets))
        done[0] = replace(done[0], change=replace(change, n_moved=change.n_moved + spread.n_moved))
    return Sheets.outlined(held, trace.end, sheets.open), done


def _first_unsettled(
    sheets: Sheets, stages: Sequence[PieceStep], trace: _Trace, budget: Budget
) -> tuple[int, list[ChosenType]] | None:
    """The first stage on whose columns the pieces must yet agree. Until then, raise any error."""
    n_rows, columns = len(sheets), dict(sheets.columns)
    for at, stage in enumerate(stages):
        with blaming(stage.number, stage.do) if stage.number else nullcontext():
            require(n_rows > 0 or not stage.needs_rows, NO_ROWS)
            if at == len(trace.done):
                assert isinstance(trace.end, StatwrightError)
                raise trace.end
            n_rows, kinds = trace.done[at].change.rows_after, trace.done[at].kinds
            settled = (
                kind.settled(n_rows, columns[name].levels if name in columns else (), budget)
                for name, kind in kinds.items()
            )
            if new := [kind for kind in settled if kind is not None]:
                return at, [*stage.kinds, *new]
        columns = {name: kind.column for name, kind in kinds.items()}
    return None
