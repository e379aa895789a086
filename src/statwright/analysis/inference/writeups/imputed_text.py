"""How a comparison over several imputations reads."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from math import isnan

import numpy as np

from statwright.analysis.inference.designs.layout import refusal
from statwright.analysis.inference.facts.imputed import Comparison
from statwright.analysis.inference.records import Asked, Bounded, Condition, Report, Row, Statistic
from statwright.analysis.inference.writeups import display, phrases
from statwright.core import words
from statwright.core.blocks import Block
from statwright.core.charts import Axis
from statwright.numerics.distributions import FisherF

_ONE = np.ones(1)
_FEWEST_EACH_WAY = 5
_NAMES = {"number": "means", "category": "shares", "ordinal": "ranks"}


def _subject(found: Comparison) -> tuple[str, float, str]:
    """What is compared, and the factor and unit in which its differences read."""
    grouping, name = found.grouping, found.grouping.design.outcome.name
    if grouping.kind == "number":
        return phrases.measure(grouping.design, "mean"), 1, ""
    if grouping.kind == "ordinal":
        return f"the mean percentile of {name or 'the values'}", 100, "points"
    if len(grouping.counted) > 1:
        return f"the distribution of {name or 'the labels'}", 100, "%"
    return (
        f"the share with {f'{name} = ' * bool(name)}{grouping.levels[grouping.counted[0]]}",
        100,
        "%",
    )


def differences(found: Comparison, asked: Asked) -> list[Row]:
    """Each pair of groups, with intervals that hold together. Labels of many levels have none."""
    design = found.grouping.design
    if len(found.grouping.counted) > 1:
        return []
    pools = [found.difference(*pair) for pair in combinations(range(len(design.labels)), 2)]
    estimates = [pool.estimate(_ONE) for pool in pools]
    each = asked.shared_among(len(pools)) if len(pools) > 1 else asked
    figures = [Bounded.of(estimate, each) for estimate in estimates]
    tests = [Statistic.of(estimate, 0, asked.alternative) for estimate in estimates]
    rows = display.pair_rows(design, figures, tests)
    return [
        row | {"missing_information": pool.missing_information(_ONE)}
        for row, pool in zip(rows, pools, strict=True)
    ]


def pooled_report(found: Comparison, asked: Asked) -> Report:
    design, kind = found.grouping.design, found.grouping.kind
    (subject, scale, unit), pairs = _subject(found), differences(found, asked)
    groups = list(_groups(found, asked))
    report = Report(
        design=design,
        summary=display.widest_gap(subject, pairs, design, asked, scale, unit) if pairs else "",
        method=f"pooled_{_NAMES[kind]}",
        name=f"{'Paired c' if design.paired else 'C'}omparison of {_NAMES[kind]} over imputations",
        conditions=[phrases.independence(design), *_sparse(found)],
        tables={"groups": groups, **({"pairs": pairs} if len(pairs) > 1 else {})},
        body=_body(found, groups, pairs, asked),
    )
    report = _of_two(found, report, asked) if len(pairs) == 1 else _of_many(found, report, asked)
    if report.statistic is None or isnan(report.statistic.value):
        raise refusal(design, "the values do not vary.")
    return report


def _of_two(found: Comparison, report: Report, asked: Asked) -> Report:
    pooled = found.difference(0, 1)
    estimate, share = pooled.estimate(_ONE), pooled.missing_information(_ONE)
    between = estimate.std_error**2 * pooled.share_between(_ONE)
    within, term = estimate.std_error**2 - between, phrases.term
    return replace(
        report,
        hypotheses=phrases.hypotheses(_subject(found)[0], report.design, 0, asked),
        speaks_for_itself=True,
        statistic=Statistic.of(estimate, 0, asked.alternative),
        estimate=Bounded.of(estimate, asked),
        values={"missing_information": share},
        notes=[f"FMI: {words.percent(share, 0)}."],
        working=[
            f"SE = √(W + (1 + 1/m) B) = √({term(within)} + {term(between)})",
            f"t = {term(estimate.value)} / {term(estimate.std_error)}",
        ],
    )


def _of_many(found: Comparison, report: Report, asked: Asked) -> Report:
    asked.require_two_sided("for more than two groups or labels")
    test, share = found.joint()
    return replace(
        report,
        hypotheses=phrases.all_alike(_subject(found)[0], report.design),
        statistic=Statistic.upper("F", test.statistic, FisherF(test.df, test.df_residual)),
        values={"missing_information": share},
        notes=[f"FMI: up to {words.percent(share, 0)}."],
        working=[f"F = D1 of Li, Raghunathan and Rubin = {phrases.term(test.statistic)}"],
    )


def _groups(found: Comparison, asked: Asked) -> Iterator[Row]:
    grouping, sizes = found.grouping, found.sizes
    for place, label in enumerate(grouping.design.labels):
        row: Row = {"group": label, "n": round(sizes[place])}
        if len(grouping.counted) > 1:
            shares = [max(1 - found.means[place].sum(), 0), *found.means[place]]
            for level, share in zip(grouping.levels, shares, strict=True):
                yield row | {"level": level, "share": share}
        else:
            estimate = found.pooled(np.eye(len(sizes))[place]).estimate(_ONE)
            figure = Bounded.of(estimate, Asked(level=asked.level))
            if grouping.kind != "number":
                figure = replace(figure, low=max(figure.low, 0), high=min(figure.high, 1))
            yield row | figure.fields


def _sparse(found: Comparison) -> Iterator[Condition]:
    if found.grouping.kind == "category":
        shares = np.column_stack([found.means, 1 - found.means.sum(axis=1)])
        if (shares * found.sizes[:, None]).min() < _FEWEST_EACH_WAY:
            text = (
                f"A group has fewer than {_FEWEST_EACH_WAY} cases of some label, so pooling's "
                "normal approximation is rough. Compare with the test on the complete rows."
            )
            yield Condition(text, "unmet", "small_counts")


def _body(found: Comparison, groups: list[Row], pairs: list[Row], asked: Asked) -> list[Block]:
    design, kind = found.grouping.design, found.grouping.kind
    if not pairs:
        return display.group_grid(design, groups, {"level": design.outcome.name, "share": "share"})
    name = {"number": "mean", "category": "share", "ordinal": "mean percentile"}[kind]
    formats = None if kind == "number" else dict.fromkeys(("estimate", "std_error"), words.share)
    blocks = display.group_grid(design, groups, {"estimate": name, "std_error": "SE"}, formats)
    if len(pairs) > 1:
        blocks += display.pair_grid(pairs, "Pairs (Bonferroni intervals, Holm p-values)", asked)
    figures = {row["group"]: display.estimate_in(row) for row in groups}
    title, axis = (
        phrases.capital(_subject(found)[0]),
        Axis(name, "linear" if kind == "number" else "percent"),
    )
    caption = f"Each line is a {words.confidence(asked.level)}, pooled over the imputations."
    return [*blocks, display.intervals(title, axis, figures, caption)]
