"""From an outcome and what may go with it, to the verb that answers that, and to the next."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from statwright.core import words
from statwright.core.arguments import flat
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.models.formula.arithmetic import Expression
from statwright.models.formula.terms import parse_formula
from statwright.table.table import Table

Measure = Literal["number", "two values", "category", "ordinal", "date"]
_GROUPING: tuple[Measure, ...] = ("two values", "category", "ordinal")
_IS = {
    "number": "is a number",
    "two values": "has two values",
    "category": "is a category",
    "ordinal": "has ranked levels",
    "date": "is a date",
}
_MODELS = {
    "number": "a linear model",
    "two values": "a logistic model",
    "category": "a multinomial model",
    "ordinal": "an ordinal model",
}


@frozen
class FittingAnalysis:
    """A call that serves a question. ``offer`` says what it does, and ``reason`` why it fits."""

    verb: str
    options: Mapping[str, Any]
    offer: str
    reason: str = ""


def fitting_analyses(
    table: Table, outcome: str, others: Sequence[str]
) -> tuple[FittingAnalysis, ...]:
    """The analysis that fits best, and then others that bear on the question.

    >>> import statwright as sw
    >>> fitting_analyses(sw.penguins(), "body_mass_g", ["sex"])[0].reason
    'body_mass_g is a number and sex divides the rows into groups, so the groups are compared.'
    """
    if not outcome:
        raise StatwrightError("Choose an outcome to see the analysis that fits.")
    kind = _measure(table, outcome)
    kinds = {name: _measure(table, name) for name in others if name != outcome}
    if kind == "date" and kinds:
        raise StatwrightError(
            f"{outcome} is a date, which is seldom an outcome. Choose it as what may go with the "
            "outcome, or first compute the time between two dates."
        )
    return tuple(_with_others(outcome, kind, kinds) if kinds else _alone(outcome))


def next_analysis(
    table: Table, finding: Finding, outcome: str | None, options: Mapping[str, Any]
) -> FittingAnalysis | None:
    """What to look at, given this finding of an analysis of ``outcome`` with these options."""
    names = [name for name in finding.columns if name in table.columns]
    if finding.severity == "note" or not names:
        return None
    if finding.code in ("simpson", "masked") and outcome in names:
        return _holding_fixed(str(outcome), names, options)
    if finding.code in ("rows_dropped", "dropped_rows_differ"):
        return FittingAnalysis("missing", {}, "See how the rows with gaps differ")
    numbers = [name for name in names if table.column(name).type == "number"]
    if finding.code in ("fragile", "influential", "skewed", "outliers") and numbers:
        return FittingAnalysis("outliers", {"columns": numbers}, "List the values that lie far out")
    return None


def _holding_fixed(
    outcome: str, names: Sequence[str], options: Mapping[str, Any]
) -> FittingAnalysis | None:
    """The model with the first of these columns that the analysis does not have."""
    if "formula" not in options:
        groups = flat([options.get("by", ())])
        options = {"formula": _formula(outcome, [name for name in groups if name in names])}
    used = parse_formula(options["formula"], ["."]).names
    if (name := next((name for name in names if name not in used), None)) is None:
        return None
    model = {**options, "formula": f"{options['formula']} + {Expression.column(name).text}"}
    return FittingAnalysis("regress", model, f"Fit a model with {name} held fixed")


def _formula(outcome: str, others: Sequence[str]) -> str:
    terms = " + ".join(Expression.column(name).text for name in others)
    return f"{Expression.column(outcome).text} ~ {terms or 1}"


def _measure(table: Table, name: str) -> Measure:
    column = table.column(name)
    if column.type == "text" or column.type == "identifier":
        raise StatwrightError(
            f"{name} is {column.kind}, and so is neither measured nor a grouping. If it holds "
            "labels, change its type to category."
        )
    is_twofold = column.type != "date" and table.distinct(name, 0).n_distinct == 2
    is_twofold &= not (column.type == "number" and column.declared)
    return "two values" if is_twofold else column.type


def _alone(outcome: str) -> Iterator[FittingAnalysis]:
    reason = f"Nothing is set beside {outcome} yet, so it is described alone."
    yield FittingAnalysis("describe", {"columns": [outcome]}, "Describe it", reason)
    yield FittingAnalysis("plot", {"columns": [outcome]}, "Draw it")
    yield FittingAnalysis("report", {"target": outcome}, "Search for what goes with it")


def _with_others(
    outcome: str, kind: Measure, kinds: Mapping[str, Measure]
) -> Iterator[FittingAnalysis]:
    others, said = list(kinds), f"{outcome} {_IS[kind]}"
    first, is_one = others[0], len(others) == 1
    are_groups = all(one in _GROUPING for one in kinds.values())
    if are_groups and (is_one or (kind == "number" and len(others) == 2)):
        divide = f"{words.listing(others)} {words.agree(len(others), 'divides', 'divide')}"
        reason = f"{said} and {divide} the rows into groups, so the groups are compared."
        yield FittingAnalysis(
            "compare", {"columns": [outcome], "by": others}, "Compare the groups", reason
        )
    dates = [name for name in others if kinds[name] == "date"]
    segments = [name for name in others if kinds[name] in _GROUPING]
    if len(dates) == 1 == len(others) - len(segments) and kind in ("number", "two values"):
        following = {"value": outcome, "time": dates[0]} | ({"by": segments} if segments else {})
        reason = f"{dates[0]} is a date, so {outcome} is followed over time."
        yield FittingAnalysis("trend", following, "Follow it over time", reason)
    if is_one and kinds[first] == "number" and kind in ("number", "ordinal"):
        by_rank = {"method": "spearman"} if kind == "ordinal" else {}
        both = (
            f"{said} and {first} is a number" if by_rank else f"{outcome} and {first} are numbers"
        )
        reason = (
            f"{both}, so this measures how their {'ranks' if by_rank else 'values'} move together."
        )
        options = {"columns": [first, outcome], **by_rank}
        yield FittingAnalysis("correlate", options, "Correlate them", reason)
    formula = {"formula": _formula(outcome, others)}
    how = (
        f"how it changes with {first}" if is_one else "each column's part with the rest held fixed"
    )
    yield FittingAnalysis(
        "regress", formula, "Fit a model", f"{said}, so {_MODELS[kind]} gives {how}."
    )
    if is_one and are_groups:
        yield FittingAnalysis("plot", {"columns": [outcome], "by": others}, "Draw it")
    elif is_one and kind in _GROUPING:
        yield FittingAnalysis("plot", {"columns": others, "by": [outcome]}, "Draw it")
    elif is_one:
        yield FittingAnalysis("plot", {"columns": [first, outcome]}, "Draw it")
    else:
        predicting = {"target": outcome, "features": others}
        yield FittingAnalysis("learn", predicting, "See how well they predict it")
