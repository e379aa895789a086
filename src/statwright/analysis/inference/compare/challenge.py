"""The trial of a comparison of groups."""

from collections.abc import Callable
from dataclasses import replace
from math import hypot, nan

from statwright.analysis.inference.compare.choice import Kind
from statwright.analysis.inference.designs.layout import GroupLayout
from statwright.core.result import Result
from statwright.methods.challenge import balance, sizes
from statwright.methods.challenge.battery import Challenge
from statwright.methods.challenge.claim import Claim, Verdict, clearest
from statwright.table.table import Table


def challenged_comparison(
    result: Result,
    table: Table,
    layout: GroupLayout,
    kind: Kind,
    rerun: Callable[[Table], Result] | None,
    seed: int,
    *,
    challenge: bool,
    randomized: bool,
) -> Result:
    """``rerun`` makes the same comparison on another table. A pooled result has none."""
    if result.values.get("p_value") is None:
        return result
    outcome, by = layout.columns[0], None if layout.is_matched else layout.by
    if by is not None:
        table = _typed(table, outcome, by, kind)
        test = Challenge.of(table, layout.names, result.values["level"], seed)
    else:
        test = Challenge.bare(table, result.values["level"])
    clear = _p_value(result) < test.alpha
    if challenge:
        rests_on_rows = False
        if by is not None:
            claim = _claim(test, result, outcome, by)
            # Among many groups that may not differ, the widest gap is no claim.
            if not randomized and (clear or len(table.tally(by)) == 2):
                test.by_other_columns(claim)
            if rerun and kind == "number" and len(claim.x.names) == 2:
                what = " minus ".join(claim.x.names)
                rests_on_rows = test.by_rows(
                    claim, _gap(result, claim), lambda rest: _gap(rerun(rest), claim), what
                )
            if rerun:
                test.by_imputation(claim, result.n_dropped)
        if not rests_on_rows and result.values.get("p_rank_test") is not None:
            opposite = any(finding.code == "rank_test_differs" for finding in result.findings)
            ranks = Verdict(-1 if opposite else 1, nan, result.values["p_rank_test"])
            test.by_ranks(layout.names, Verdict(1, nan, _p_value(result)), ranks)
        test.trial.add(sizes.objection(sizes.of_comparison(result), layout.names, clear=clear))
    if randomized and by is not None:
        balance.randomized(test.trial, table, by, outcome, test.others, clear=clear)
    elif randomized:
        balance.randomized_unchecked(test.trial, layout.by or "the condition", clear=clear)
    return test.trial.applied(result, clear=clear)


def _p_value(result: Result) -> float:
    """That by which the conclusion goes: a sounder one overrules the usual in small groups."""
    names = ("p_permutation", "p_simulated", "p_value")
    return float(next(result.values[name] for name in names if name in result.values))


def _typed(table: Table, outcome: str, by: str, kind: Kind) -> Table:
    """The columns as the comparison took them, where groups and labels have no order."""
    labels = [by, outcome] if kind == "category" else [by]
    table = table.as_labels(*labels)
    if kind == "number":
        table = table.as_numbers(outcome, purpose="compare")
    unordered = {name: replace(table.column(name), type="category") for name in labels}
    return replace(table, columns={**table.columns, **unordered})


def _claim(test: Challenge, result: Result, outcome: str, by: str) -> Claim:
    column, event = test.cases.table.column(outcome), result.values.get("event")
    code = column.levels.index(event) if event in column.levels else None
    claim = clearest(test.cases, outcome, by, event=code)
    return replace(claim, scale="ranks") if column.type == "ordinal" else claim


def _gap(result: Result, claim: Claim) -> Verdict:
    groups = {row["group"]: row for row in result.tables["groups"]}
    if not groups.keys() >= set(claim.x.names) or result.p_value is None:
        return Verdict(nan, nan, nan)
    first, second = (groups[name] for name in claim.x.names)
    error = hypot(first["std_error"] or 0, second["std_error"] or 0)
    return Verdict(first["mean"] - second["mean"], error, _p_value(result))
