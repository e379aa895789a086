"""The groups' results as one: a table and a chart across them, and then each in full."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from math import isnan
from typing import TYPE_CHECKING

from statwright.core import cells, words
from statwright.core.blocks import Block, Grid, Section, Text
from statwright.core.charts import Axis, Chart, Layer, Panels, ranges
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.core.result import Result, Value
from statwright.core.rows import Row
from statwright.reports.combined import section_of
from statwright.reports.split.figures import FigureAcross, figures_across

_MOST_SHOWN, _MOST_QUOTED = 12, 2


@frozen
class SplitRun:
    """The ``results`` of the groups of ``column``, and the ``refusals`` of those that have none.

    They ran at ``level_each``, so that all their intervals hold together at ``level``.
    """

    column: str
    sizes: Mapping[str, int]
    results: Mapping[str, Result]
    refusals: Mapping[str, str]
    n_dropped: int
    level: float
    level_each: float

    def n_used(self, group: str) -> int:
        """The group's rows, less those that its analysis left out."""
        return self.sizes[group] - (self.results[group].values.get("n_dropped") or 0)


@dataclass(frozen=True, repr=False, eq=False)
class SplitResult(Result):
    """``parts`` has each group's result. Their tables are stacked, with the group in "split"."""

    parts: Mapping[str, Result] = field(kw_only=True)

    if TYPE_CHECKING:
        split: str = field(init=False)
        n_groups: int = field(init=False)
        p_differ: Value = field(init=False)


def split_result(run: SplitRun) -> SplitResult:
    across, first = figures_across(run.results, run.level_each), next(iter(run.results.values()))
    tables: dict[str, list[Row]] = {
        "splits": [_group_record(run, group) for group in run.sizes],
        "split_figures": [asdict(one) for figure in across for one in figure.groups],
        **_stacked(run.results),
    }
    values = {"split": run.column, "n_groups": len(run.sizes), "n": sum(run.sizes.values())}
    values |= {"n_dropped": run.n_dropped, "p_differ": across[0].p_differ if across else None}
    shared = [f for f in first.findings if all(f in r.findings for r in run.results.values())]
    return SplitResult(
        method=first.method if len({r.method for r in run.results.values()}) == 1 else "split",
        title=f"{first.title or first.method}, for each {run.column}",
        conclusion=" ".join(_conclusion(run, across)),
        values=values,
        tables=tables,
        findings=[*_own_findings(run), *shared, *_group_findings(run, shared)],
        notes=list(_notes(run, across)),
        body=list(_body(run, across, shared)),
        inputs=first.inputs,
        parts=run.results,
    )


def _group_record(run: SplitRun, group: str) -> Row:
    own = run.results.get(group)
    said = {
        "method": own and own.method,
        "conclusion": own.conclusion if own else run.refusals[group],
    }
    return {"group": group, "n": run.sizes[group], **said}


def _stacked(results: Mapping[str, Result]) -> dict[str, list[Row]]:
    """Every row of a table has every field, though the groups may have got different methods."""
    tables: dict[str, list[Row]] = {
        "values": [{"split": g, **r.values} for g, r in results.items()]
    }
    for group, result in results.items():
        for name, rows in result.tables.items():
            tables.setdefault(name, []).extend({"split": group, **row} for row in rows)
    blanks = {
        name: dict.fromkeys(key for row in rows for key in row) for name, rows in tables.items()
    }
    return {name: [{**blanks[name], **row} for row in rows] for name, rows in tables.items()}


def _conclusion(run: SplitRun, across: Sequence[FigureAcross]) -> Iterator[str]:
    groups = f"{words.counted(len(run.results), 'group')} of {run.column}"
    if across and len(run.results) <= _MOST_QUOTED:
        yield from _sentences(run)
    elif across and len(known := across[0].estimated) > 1:
        low, high = (words.number(one.estimate, 3) for one in (known[0], known[-1]))
        first, last = (words.level_named(run.column, known[at].group) for at in (0, -1))
        yield f"Over {groups}, {across[0].called} runs from {low} for {first} to {high} for {last}."
    else:
        yield f"The analysis is repeated in {groups}."
    if across and (tested := across[0].tested):
        clear = [
            words.level_named(run.column, one.group)
            for one in tested
            if one.p_value < 1 - run.level_each
        ]
        where = f"for {words.listing(clear)}" if clear else "in none of them"
        where = "in every one" if len(clear) == len(tested) else where
        yield f"Allowing for {words.counted(len(tested), 'group')}, the evidence is clear {where}."
    if across and not isnan(p := across[0].p_differ):
        verdict = "differs" if p < 1 - run.level else "does not clearly differ"
        subject = words.capital(across[0].called)
        yield f"{subject} {verdict} between the groups ({words.p_clause(p)})."


def _sentences(run: SplitRun) -> Iterator[str]:
    return (
        f"Where {run.column} is {group}: {own.conclusion}" for group, own in run.results.items()
    )


def _own_findings(run: SplitRun) -> Iterator[Finding]:
    for group, reason in run.refusals.items():
        message = f"There is no result where {run.column} is {group}. {reason}"
        yield Finding("group_skipped", "caution", message, (run.column,), run.sizes[group])
    if run.n_dropped:
        rows = words.counted(run.n_dropped, "row")
        message = (
            f"{rows} with no {run.column} {words.agree(run.n_dropped, 'is', 'are')} in no group."
        )
        yield Finding("rows_dropped", "note", message, (run.column,), run.n_dropped)


def _of_group(run: SplitRun, group: str, shared: Sequence[Finding]) -> list[Finding]:
    own = (finding for finding in run.results[group].findings if finding not in shared)
    return [
        replace(finding, message=f"Where {run.column} is {group}: {finding.message}")
        for finding in own
    ]


def _group_findings(run: SplitRun, shared: Sequence[Finding]) -> list[Finding]:
    return [finding for group in run.results for finding in _of_group(run, group, shared)]


def _notes(run: SplitRun, across: Sequence[FigureAcross]) -> Iterator[str]:
    figures = [one for figure in across for one in figure.groups]
    if run.level_each != run.level and any(not isnan(one.conf_low) for one in figures):
        yield (
            f"Each group has a {words.confidence(run.level_each)}, so that all hold together with "
            f"{words.level_of(run.level)} confidence."
        )
    if any(figure.tested for figure in across):
        yield "Adjusted p-values allow for the number of groups, by Bonferroni's method."
    if any(not isnan(figure.p_differ) for figure in across):
        yield "Cochran's Q tests whether the groups differ, and takes them as independent."


def _body(
    run: SplitRun, across: Sequence[FigureAcross], shared: Sequence[Finding]
) -> Iterator[Block]:
    if across:
        yield from _grid(run, across).capped()
    if charts := [_chart(run, one) for one in across[:_MOST_SHOWN] if len(one.estimated) > 1]:
        yield charts[0] if len(charts) == 1 else Panels(f"By {run.column}", tuple(charts), 2)
    in_full = not across
    if not in_full and len(run.results) > _MOST_QUOTED:
        yield from map(Text, _sentences(run))
    for at, (group, own) in enumerate(run.results.items(), 1):
        own = replace(
            own, title=f"{run.column}: {group}", findings=_of_group(run, group, shared), r_call=""
        )
        section = section_of(own, f"group-{at}")
        if not in_full:
            yield from (finding for finding in own.findings if finding.severity != "note")
            kept = (b for b in section.blocks if not isinstance(b, Finding) or b.severity == "note")
            section = Section(section.title, tuple(kept), "folded", section.anchor, page_only=True)
        yield section


def _grid(run: SplitRun, across: Sequence[FigureAcross]) -> Grid:
    figures = [one for figure in across for one in figure.groups]
    columns: dict[str, list[cells.Cell]] = {"": [one.name for one in figures]} if across[1:] else {}
    columns[f"{run.column} "] = [one.group for one in figures]
    columns["rows used"] = [cells.count(run.n_used(one.group)) for one in figures]
    if any(figure.estimated for figure in across):
        columns["estimate" if across[1:] else across[0].heading] = [
            cells.number(one.estimate) for one in figures
        ]
    if any(not isnan(one.conf_low) for one in figures):
        columns[words.confidence(run.level_each)] = [
            cells.between(f.conf_low, f.conf_high) for f in figures
        ]
    if any(figure.tested for figure in across):
        columns["p"] = [cells.p_value(one.p_value) for one in figures]
        columns["adjusted p"] = [cells.p_value(one.p_adjusted) for one in figures]
    rows = tuple(zip(*columns.values(), strict=True))
    return Grid(tuple(map(str.strip, columns)), rows, caption=f"Results for each {run.column}")


def _chart(run: SplitRun, figure: FigureAcross) -> Chart:
    own = [one for one in figure.groups if not isnan(one.estimate)]
    groups, middles = tuple(one.group for one in own), [one.estimate for one in own]
    lows, highs = [one.conf_low for one in own], [one.conf_high for one in own]
    layers: tuple[Layer, ...] = ranges(groups, middles, lows, highs)
    caption = f"Each group's estimate, on its {words.confidence(run.level_each)}."
    if all(map(isnan, lows)):
        layers, caption = (Layer("bar", middles, groups),), ""
    x, y = Axis(figure.heading, zero=not caption), Axis(run.column, labels=groups)
    return Chart(f"{words.capital(figure.called)}, by {run.column}", x, y, layers, caption=caption)
