"""A scale's reliability as a Result."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import compress
from math import isnan, nan, sqrt

import numpy as np

from statwright.analysis.multivariate.reliability import Reliability, ScoringKey
from statwright.charting.pairs import heat_map
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding, Measured
from statwright.core.result import Result, Value
from statwright.core.rows import Row
from statwright.core.spelling import current, option
from statwright.methods import rcode
from statwright.numerics import reliability
from statwright.numerics.factors import LEAST_UNIQUENESS
from statwright.table.table import Table

_WEAK, _UNEQUAL, _MOST_MAPPED = 0.2, 4.0, 60


class ScaleResult(Result):
    """The reliability of the items' mean or sum, and the ``mean`` and ``sd`` of their mean."""

    n_items: int
    alpha: Value
    alpha_low: Value
    alpha_high: Value
    alpha_standardised: Value
    alpha_if_reversed: Value
    omega: Value
    omega_low: Value
    omega_high: Value
    mean_correlation: Value
    mean: Value
    sd: Value


def reliability_result(found: Reliability, given: Table) -> ScaleResult:
    """``given`` is the table as it was read, where an answer may be in words."""
    names, values, items = found.key.names, _values(found), _items(found)
    if isnan(found.alpha):
        raise StatwrightError(
            f"Cannot score the scale: {words.listing(names)} add up to the same in every row. "
            f"If some run the other way, name them in {option('reverse')}."
        )
    fields = {"item": "item", "mean": "mean", "sd": "SD", "item_rest": "r with the rest"}
    fields |= {"loading": "loading"} if found.omega else {}
    fields |= {"alpha_if_dropped": "α if dropped"} if len(names) > 2 else {}
    shown = [
        {**row} | {"item": row["item"] + " (reversed)" * bool(row["reversed"])} for row in items
    ]
    formats: dict[str, Callable[[float], cells.Cell]]
    formats = dict.fromkeys(("item_rest", "loading", "alpha_if_dropped"), cells.fixed)
    formats |= dict.fromkeys(("mean", "sd"), partial(cells.number, digits=3))
    body: list[Block] = Grid.of(shown, fields, formats=formats).capped()
    if len(names) <= _MOST_MAPPED:
        caption = "The items' correlations, after any reversing."
        body.append(heat_map(list(names), found.correlation, "Pearson's r", caption))
    return ScaleResult(
        method="reliability",
        title=f"The scale of {words.listing(names, most=3)}",
        conclusion=_conclusion(found, values),
        values=values
        | ({"alpha_if_reversed": found.alpha_if_turned} if any(found.contrary) else {}),
        tables={"items": items},
        findings=[*_findings(found, items), *found.measures.used.findings],
        notes=list(_notes(found, values)),
        r_call=_r_call(found.key, given),
        body=body,
    )


def _values(found: Reliability) -> dict[str, float]:
    measures, k = found.measures, len(found.key.names)
    return {
        **measures.used.values,
        "n_items": k,
        "alpha": found.alpha,
        **dict(zip(("alpha_low", "alpha_high"), found.alpha_interval, strict=True)),
        "alpha_standardised": reliability.alpha(found.correlation),
        "omega": found.omega.value if found.omega else nan,
        **dict(zip(("omega_low", "omega_high"), found.omega_interval, strict=True)),
        "mean_correlation": (found.correlation.sum() - k) / (k * (k - 1)),
        "mean": found.key.keyed(measures.means).mean(),
        "sd": measures.sds.max() * sqrt(max(found.covariance.sum(), 0)) / k,
        "level": found.level,
    }


def _items(found: Reliability) -> list[Row]:
    key, (rests, dropped) = found.key, reliability.without_each(found.covariance)
    means, loadings = key.keyed(found.measures.means), np.full(len(rests), nan)
    if found.omega:
        loadings = found.omega.factor.loadings[:, 0]
        loadings = loadings * (np.sign(loadings.sum()) or 1)
    return [
        {
            "item": name,
            "reversed": name in key.flipped,
            "mean": means[at],
            "sd": found.measures.sds[at],
            "item_rest": rests[at],
            "loading": loadings[at],
            "alpha_if_dropped": dropped[at],
        }
        for at, name in enumerate(key.names)
    ]


def _conclusion(found: Reliability, values: Row) -> str:
    def figure(symbol: str, name: str) -> str:
        value, low, high = (words.fixed(values[name + end]) for end in ("", "_low", "_high"))
        interval = f" ({words.confidence(found.level)} {low} to {high})"
        return f"{symbol} = {value}{interval * (not isnan(values[f'{name}_low']))}"

    text = f"The mean of the {len(found.key.names):,} items has a reliability of "
    text += figure("α", "alpha") + (f" and {figure('ω', 'omega')}." if found.omega else ".")
    if contrary := list(compress(found.key.names, found.contrary)):
        text += (
            f" But {words.listing(contrary)} {words.agree(len(contrary), 'runs', 'run')} against "
            f"the rest: turned round, α would be {words.fixed(found.alpha_if_turned)}."
        )
    return text


def _findings(found: Reliability, items: Sequence[Row]) -> Iterator[Finding]:
    key, sds = found.key, found.measures.sds
    if contrary := tuple(compress(key.names, found.contrary)):
        wanted = [name for name in key.names if (name in contrary) != (name in key.flipped)]
        step = f"give {option('reverse', wanted)}" if wanted else f"leave out {option('reverse')}"
        message = (
            f"Higher answers to {words.listing(contrary)} go with lower ones to the other items, "
            f"so they cancel in the score. If the wording bears that out, {step}."
        )
        yield Finding(
            "reversed_item", "problem", message, contrary, evidence=Measured(found.alpha_if_turned)
        )
    elif weak := tuple(row["item"] for row in items if row["item_rest"] < _WEAK):
        message = (
            f"{words.listing(weak)} {words.agree(len(weak), 'correlates', 'correlate')} under "
            f"{_WEAK} with the rest, and may measure something else or be worded the other way."
        )
        yield Finding("weak_item", "caution", message, weak)
    if found.n_dimensions > 1:
        message = (
            f"Parallel analysis finds {found.n_dimensions} dimensions in these items, so one score "
            f"blends several things, however high α is. {current.get().call('reduce')} shows them."
        )
        evidence = Measured(found.n_dimensions)
        yield Finding("several_dimensions", "caution", message, key.names, evidence=evidence)
    if sds.max() > _UNEQUAL * sds.min():
        wide, narrow = key.names[sds.argmax()], key.names[sds.argmin()]
        message = (
            f"The SD of {wide} is {words.number(sds.max() / sds.min(), 2)} times that of {narrow}, "
            "so it counts far more in the score. Look for another range of answers, or a code for "
            "no answer."
        )
        yield Finding("unequal_scales", "caution", message, (wide, narrow))
    unique = found.omega.factor.uniquenesses if found.omega else ()
    if stuck := tuple(n for n, u in zip(key.names, unique, strict=False) if u <= LEAST_UNIQUENESS):
        message = (
            f"The factor behind ω is little more than {words.listing(stuck)} (a Heywood case), so "
            "ω and its interval are not to be trusted."
        )
        yield Finding("heywood", "caution", message, stuck)


def _notes(found: Reliability, values: Row) -> Iterator[str]:
    key, (low, high) = found.key, map(words.as_written, found.key.limits)
    mean, sd = (words.number(values[name], 3) for name in ("mean", "sd"))
    yield f"Score: mean {mean}, SD {sd}, in the {values['n']:,} rows that have every item."
    if key.flipped:
        yield (
            f"Reversed: {words.listing(key.flipped)}, so that {low} counts as {high}. "
            f"{option('limits')} sets those two ends."
        )
    yield "Cronbach's α has Feldt's interval. " + (
        "McDonald's ω is from one factor, with an interval that does not assume normal answers."
        if found.omega
        else "McDonald's ω needs three items that do not determine one another, and more rows."
    )


def _r_call(key: ScoringKey, table: Table) -> str:
    keys = f"keys = {rcode.numbers(key.signs)}" * bool(key.flipped)
    call = rcode.call("psych::alpha", f"na.omit(d[{rcode.texts(key.names)}])", keys)
    numbered = rcode.as_numbers(map(table.column, key.names))
    return "; ".join([*rcode.expansion(table.counts_in), *numbered, call])
