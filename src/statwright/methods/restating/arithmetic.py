"""Sums, products and ratios among a table's numbers, and the rows that break them.

A few rows propose a rule, a sample confirms it, and all rows are checked against it.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import partial

import numpy as np

from statwright.core.findings import Evidence
from statwright.core.frozen import frozen
from statwright.core.words import words_of
from statwright.methods.census import EXAMPLES
from statwright.methods.restating.formulas import rounding_step, sum_of
from statwright.methods.restating.rules import ColumnRule, RuleKind
from statwright.methods.restating.sample import measurements
from statwright.methods.structure.glimpse import Glimpse
from statwright.numerics.arrays import Flags, Floats
from statwright.table.table import Table

_PROBES, _FITTED_ROWS, _SPARE_ROWS, _MOST_TERMS, _MOST_TRIED = 32, 400, 12, 12, 200
_MOST_BROKEN, _FEWEST_TELLING, _MOST_CHECKED, _SHARED_ROWS = 0.05, 8, 10, 100
_TOTAL = re.compile(r"\b(total|tot|sum|gross|amount|revenue)\b|^total")
_RATIO = re.compile(r"\b(per|rate|ratio|pct|percent|share|prop|avg|average|density|margin|bmi)\b")
_DIFFERENCE = re.compile(
    r"\b(net|diff(erence)?|margin|change|chg|delta|gain|loss|error|gap|profit|balance|duration"
    r"|length|time|days|years|age|left|remaining|surplus|variance)\b|diff|^net"
)
_RELATIVE = re.compile(
    "change|chg|growth|margin|markup|return|diff|variance|increase|pct|perc|share|prop|rate|frac"
)
_TAKEN_OFF = re.compile(r"\b(disc(ount)?|rebate|markdown|commission|off)\b")
_RATE = re.compile(rf"{_TAKEN_OFF.pattern}|\b(tax|vat|gst|markup)\b")
Numbers = Mapping[str, Floats]


@frozen
class BrokenRule(Evidence):
    """It fails in ``count`` of the ``n`` cases that have its columns, first in these ``rows``."""

    rule: ColumnRule
    count: int
    n: int
    rows: tuple[int, ...]


def arithmetic_rules(sample: Glimpse, copies: Collection[str] = ()) -> list[ColumnRule]:
    """No column is given by two rules, nor by one that rests on itself.

    ``copies`` of other columns would share their weights in a longer formula, so they are in none.
    """
    numbers, found = measurements(sample, 2), list[ColumnRule]()
    steps = _steps(numbers)
    for rule in _of_three(measurements(sample), steps):
        rule = _solved(rule, numbers, [one.column for one in found])
        found += [rule] * _is_new(rule, found)
    for rule in _of_shares(numbers, steps):
        found += [rule] * _is_new(rule, found)
    given = {*copies, *(rule.column for rule in found)}
    free = {n: v for n, v in numbers.items() if n not in given and np.isnan(v).mean() < 0.2}
    for kind in ("sum", "product"):
        for rule in _of_many(kind, free, steps):
            found += [rule] * _is_new(rule, found)
            free = {name: values for name, values in free.items() if name != rule.column}
    for rule in (*_of_runs(numbers), *_after_a_rate(free, steps)):
        found += [rule] * _is_new(rule, found)
    return found


def _of_runs(numbers: Numbers) -> Iterator[ColumnRule]:
    """A total of a run of columns, where there are too many, or too few full rows, to search among.

    It stands beside them, unless it is named as a total.
    """
    if len(names := list(numbers)) <= _MOST_TERMS:
        return
    data = np.array(list(numbers.values()))
    sums = np.pad(np.nancumsum(data, axis=0), ((1, 0), (0, 0)))
    runs = np.array(np.triu_indices(len(sums), 3))
    runs = runs[:, np.argsort(runs[1] - runs[0], kind="stable")]
    for at, (name, own) in enumerate(zip(names, data, strict=True)):
        is_apart = (runs[1] <= at) | (runs[0] > at) if _TOTAL.search(words_of(name)) else False
        tried, known = runs[:, (runs[1] == at) | (runs[0] == at + 1) | is_apart], ~np.isnan(own)
        for rows in (np.flatnonzero(known)[:: 1 + known.sum() // _PROBES], known):
            before, through = sums[:, rows][tried]
            hits = np.mean(abs(through - before - own[rows]) <= 1e-6 * abs(own[rows]), axis=1)
            if not (tried := tried[:, hits > 0.8]).size:
                break
        else:
            if hits.max() > 1 - _MOST_BROKEN and len(np.unique(own[known])) > _FEWEST_TELLING:
                start, end = tried[:, hits[hits > 0.8].argmax()]
                yield ColumnRule("formula", name, tuple(names[start:end]))


def _of_shares(numbers: Numbers, steps: Mapping[str, float]) -> Iterator[ColumnRule]:
    """Of two columns: their gap as a share of one, as a growth is, or one's share of both."""
    names = list(numbers)
    amounts = [n for n in names if np.nanmin(numbers[n]) >= 0 and np.mean(numbers[n] > 0) > 0.5]
    for name in [n for n in names if _RELATIVE.search(n.lower())][:_MOST_CHECKED]:
        near = sorted(amounts, key=lambda own: abs(names.index(own) - names.index(name)))
        others, size = [n for n in near if n != name][:_MOST_TERMS], numbers[name][:_SHARED_ROWS]
        if not others or len(np.unique(size[~np.isnan(size)])) < _SPARE_ROWS:
            continue
        values, size = np.array([numbers[own][:_SHARED_ROWS] for own in others]), abs(size)
        with np.errstate(all="ignore"):
            ratios = values[:, None] / values
            forms = abs(ratios - 1), 1 / (1 + 1 / ratios)
            for misses in (abs(scale * form - size) for form in forms for scale in (1, 100)):
                n_known = np.isfinite(misses).sum(axis=2)
                n_hits = np.sum(
                    misses <= min(steps[name], np.nanstd(size) / 5) + size / 500, axis=2
                )
                for pair in np.argwhere(n_hits > np.maximum(0.9 * n_known, _SPARE_ROWS)):
                    sources = sorted((others[at] for at in pair), key=names.index)
                    yield ColumnRule("formula", name, tuple(sources))


def _after_a_rate(numbers: Numbers, steps: Mapping[str, float]) -> Iterator[ColumnRule]:
    """An amount, or a product, less a discount or plus a tax that is given as a rate."""
    rates = [name for name in numbers if _RATE.search(words_of(name))]
    rates = [n for n in rates if np.nanmin(numbers[n]) >= 0 and np.nanmax(numbers[n]) < 100][:2]
    positive = [n for n, v in numbers.items() if n not in rates and np.mean(v > 0) > 0.8]
    if not rates or len(positive) > _MOST_TERMS:
        return
    known = np.all([numbers[name] > 0 for name in positive], axis=0)
    logs = {name: np.log(numbers[name][known][:_FITTED_ROWS]) for name in positive}
    for rate in rates if positive else ():
        shares = numbers[rate][known][:_FITTED_ROWS] / (1 if np.nanmax(numbers[rate]) < 1 else 100)
        logs[rate] = np.log1p(-shares if _TAKEN_OFF.search(words_of(rate)) else shares)
    for name in reversed(positive) if known.any() else ():
        others = {other: own for other, own in logs.items() if other != name}
        found = sum_of(others, logs[name], steps[name] / np.exp(np.median(logs[name])), _SPARE_ROWS)
        powers = found.terms if found else {}
        if {*powers} & {*rates} and all(abs(power - 1) < 0.02 for power in powers.values()):
            yield ColumnRule("formula", name, tuple(n for n in numbers if n in powers))
            del logs[name]


def _steps(numbers: Numbers) -> dict[str, float]:
    return {name: rounding_step(values[~np.isnan(values)]) for name, values in numbers.items()}


def _is_new(rule: ColumnRule, known: list[ColumnRule]) -> bool:
    sources, reached = {one.column: one.sources for one in known}, set(rule.sources)
    for _ in known:
        reached |= {source for name in reached for source in sources.get(name, ())}
    is_implied = any({*rule.columns} == {*one.columns} for one in known)
    return not (is_implied or rule.column in sources or rule.column in reached)


def _slack(kind: RuleKind, values: Floats, step: float) -> Floats:
    """What rounding may have moved each value by. Small whole numbers are counts, and exact."""
    sizes = np.abs(values)
    if step == 1:
        return np.minimum(0.5, 0.005 * sizes) if kind == "product" else 0 * sizes
    # A figure may have been rounded twice, as 0.346 is to 0.35 and then to 0.4.
    return 0.55 * step + (1e-7 if step else 1e-4) * sizes


def _misses(rule: ColumnRule, numbers: Numbers, steps: Mapping[str, float]) -> tuple[Flags, Flags]:
    """The rows in which a sum or a product can be checked, and those in which it fails."""
    slack = {name: _slack(rule.kind, numbers[name], steps[name]) for name in rule.columns}
    terms = list(zip(rule.sources, rule.weights, strict=True))
    with np.errstate(all="ignore"):
        if rule.kind == "sum":
            due = rule.constant + sum(weight * numbers[name] for name, weight in terms)
            room = sum(slack.values())
        else:
            due = rule.constant * np.prod([numbers[name] ** w for name, w in terms], axis=0)
            shares = sum(abs(w) * slack[name] / abs(numbers[name]) for name, w in terms)
            room = slack[rule.column] + abs(due) * (np.nan_to_num(shares) + 1e-9)
        gap = np.abs(numbers[rule.column] - due)
        return np.isfinite(gap), np.isfinite(gap) & (gap > room)


def _holds(rule: ColumnRule, numbers: Numbers, steps: Mapping[str, float]) -> bool:
    """It must fail far more often once any one of its columns is taken from other rows."""
    known, missed = _misses(rule, numbers, steps)
    if missed.sum() > _MOST_BROKEN * known.sum():
        return False
    # To multiply by 0 or 1 is to pick rows, which makes no rule that others could break.
    if rule.kind == "product" and any(_is_a_switch(numbers[name]) for name in rule.columns):
        return False
    order = np.random.default_rng(0).permutation(len(known))
    for name in rule.columns:
        both, by_chance = _misses(rule, {**numbers, name: numbers[name][order]}, steps)
        expected = by_chance.sum() * known.sum() / max(both.sum(), 1)
        if expected < max(_FEWEST_TELLING, missed.sum() / _MOST_BROKEN / 2):
            return False
    return True


def _is_a_switch(values: Floats) -> bool:
    return bool(np.mean(np.isin(values, (0, 1))) > 1 - _MOST_BROKEN)


def _of_three(numbers: Numbers, steps: Mapping[str, float]) -> Iterator[ColumnRule]:
    """c = a + b and c = a × b, the latter perhaps in hundreds or thousands."""
    if len(names := list(numbers)) < 3:
        return
    every = np.array(list(numbers.values()))
    probes = every[:, np.unique(np.linspace(0, every.shape[1] - 1, _PROBES).astype(np.intp))]
    for kind in ("product", "sum"):
        slack = np.array([_slack(kind, v, steps[n]) for n, v in zip(names, probes, strict=True)])
        values = np.where(probes != 0, probes, np.nan)
        if kind == "product":
            values, slack = np.log10(abs(values)), np.minimum(slack / abs(values), 0.03) / 2 + 1e-9
        for (c, a, b), power in _proposed(values, slack, by_tens=kind == "product"):
            constant = 10.0**power if kind == "product" else 0.0
            rule = ColumnRule(kind, names[c], (names[a], names[b]), (1, 1), constant)
            if _holds(rule, numbers, steps):
                yield rule


def _proposed(
    values: Floats, slack: Floats, *, by_tens: bool
) -> list[tuple[tuple[int, int, int], float]]:
    """The rows c, a and b for which c - a - b is mostly 0, or ``by_tens`` a whole number."""
    found = []
    for a in range(len(values) - 1):
        gaps = values[:, None] - (values[a] + values[a + 1 :])
        tens = np.rint(gaps) if by_tens else np.zeros(gaps.shape)
        hits = np.abs(gaps - tens) <= slack[:, None] + (slack[a] + slack[a + 1 :])
        likely = hits.sum(axis=2) >= np.maximum(0.75 * np.sum(~np.isnan(gaps), axis=2), 5)
        for c, later in np.argwhere(likely).tolist():
            if c not in (a, a + 1 + later):
                found.append(
                    ((c, a, a + 1 + later), float(np.median(tens[c, later][hits[c, later]])))
                )
    return found[:_MOST_TRIED]


def _solved(rule: ColumnRule, numbers: Numbers, given: Collection[str] = ()) -> ColumnRule:
    """For the column that was probably worked out: a total, a ratio, a difference, or the last.

    Another rule has ``given`` some already.
    """
    weights = {rule.column: -1, **dict(zip(rule.sources, rule.weights, strict=True))}
    order, is_sum = list(numbers), rule.kind == "sum"

    def standing(name: str) -> tuple[int, ...]:
        spoken, values = words_of(name), numbers[name]
        is_alone = sum(other * weights[name] > 0 for other in weights.values()) == 1
        is_total = is_alone and bool(_TOTAL.search(spoken) or len(weights) > 3)
        is_total &= is_sum or {*map(abs, weights.values())} == {1}
        is_named = bool((_DIFFERENCE if is_sum else _RATIO).search(spoken))
        if is_sum:
            by_values = bool(np.nanmin(values) < 0), is_alone and not rule.constant
        else:
            # A quotient is seldom a whole number.
            by_values = is_alone or bool(np.any(values % 1 > 0)), False
        is_named &= not (is_sum and is_alone)
        return name not in given, is_total, is_named, *by_values, order.index(name)

    column = max((name for name in weights if abs(weights[name]) == 1), key=standing)
    sign = -weights.pop(column)
    sources = tuple(sorted(weights, key=order.index))
    constant = sign * rule.constant + 0.0 if rule.kind == "sum" else rule.constant**sign
    return ColumnRule(
        rule.kind, column, sources, tuple(sign * weights[n] for n in sources), constant
    )


def _of_many(kind: RuleKind, numbers: Numbers, steps: Mapping[str, float]) -> Iterator[ColumnRule]:
    """Longer sums, means and products of powers, among the columns that the others explain."""
    every = numbers
    if kind == "product":
        positive = (n for n, v in numbers.items() if np.nanmin(v) > 0 and len(np.unique(v)) > 3)
        numbers = {name: numbers[name] for name in positive}
    if len(numbers) < 3:
        return
    data = np.array(list(numbers.values()))
    data = np.unique(data[:, ~np.isnan(data).any(axis=0)], axis=1)
    data = data[:, :: 1 + data.shape[1] // _FITTED_ROWS]
    if data.shape[1] < len(numbers) + _SPARE_ROWS:
        return
    scaled = np.log(data) if kind == "product" else data
    pool = {name: own for name, own in zip(numbers, scaled, strict=True) if np.ptp(own)}
    left = _left_by_the_rest(pool)
    for name in reversed(list(pool)):
        if name not in left or left[name].var() > 0.1:
            continue
        y, others = pool[name], {other: own for other, own in pool.items() if other != name}
        step = steps[name] / (np.exp(np.median(y)) if kind == "product" else 1)
        found, misses = sum_of(others, y, step, _SPARE_ROWS), np.abs(left[name])
        if not found and np.median(misses) < misses.std() / 3:
            kept = misses <= np.quantile(misses, 1 - _MOST_BROKEN)
            found = sum_of({n: v[kept] for n, v in others.items()}, y[kept], step, _SPARE_ROWS)
        if not (found and 1 < len(found.terms) <= _MOST_TERMS):
            continue
        weights, sources = np.array(list(found.terms.values())), tuple(found.terms)
        whole = np.rint(weights)
        rule = ColumnRule("formula", name, sources)
        if abs(weights - whole).max() < 0.05 and {*abs(whole)} <= {1, *(2, 3) * (kind != "sum")}:
            rest = float(np.median(y - whole @ np.array([pool[source] for source in sources])))
            rest = float(f"{np.exp(rest):.3g}") if kind == "product" else round(rest, 6)
            rest = 0.0 if kind == "sum" and abs(rest) <= step * (step < 1) * len(whole) else rest
            exact = _solved(ColumnRule(kind, name, sources, tuple(map(int, whole)), rest), every)
            is_exact = _holds(exact, numbers, steps)
            rule = exact if is_exact else ColumnRule("formula", exact.column, exact.sources)
        elif (
            found.left > 1e-9 and (kind == "product" or abs(weights * len(whole) - 1).max() > 0.05)
        ) or len(np.unique(y)) <= len(sources) + 1:
            continue
        yield rule
        del pool[rule.column]
        left = _left_by_the_rest(pool)


def _left_by_the_rest(columns: Numbers) -> dict[str, Floats]:
    """Each column's residuals from all the others, in its own SDs."""
    if len(columns) < 3:
        return {}
    scores = np.array([(own - own.mean()) / own.std() for own in columns.values()])
    precision = np.linalg.inv(scores @ scores.T / scores.shape[1] + 1e-8 * np.eye(len(scores)))
    return dict(zip(columns, precision @ scores / precision.diagonal()[:, None], strict=True))


def broken_rules(table: Table, sample: Glimpse) -> Iterator[BrokenRule]:
    exact = [rule for rule in arithmetic_rules(sample) if rule.weights][:_MOST_CHECKED]
    for rule in exact:
        steps = _steps({name: sample.cells(name) for name in rule.columns})
        parts = table.pieces(rule.columns).map(partial(_checked, rule, steps))
        if 0 < (found := parts.reduce(_together, "Checking sums")).count <= _MOST_BROKEN * found.n:
            yield found


def _checked(rule: ColumnRule, steps: Mapping[str, float], piece: Table) -> BrokenRule:
    batch = piece.collect(rule.columns)
    known, missed = _misses(rule, {n: batch[n].astype(np.float64) for n in rule.columns}, steps)
    rows = tuple(batch.row_numbers[missed][:EXAMPLES].tolist())
    return BrokenRule(rule, int(batch.counts[missed].sum()), int(batch.counts[known].sum()), rows)


def _together(first: BrokenRule, second: BrokenRule) -> BrokenRule:
    rows = tuple(sorted(first.rows + second.rows)[:EXAMPLES])
    return BrokenRule(first.rule, first.count + second.count, first.n + second.n, rows)
