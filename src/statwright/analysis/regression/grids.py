"""The table of a model's coefficients, and that of several models side by side."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import isfinite, nan

from statwright.analysis.regression.records import ratio_field
from statwright.core import cells, words
from statwright.core.blocks import Grid
from statwright.core.cells import Cell, Number
from statwright.core.rows import Record
from statwright.models.fitting.fit import Fit

Show = Callable[[float], Number]
_MOST_DECIMALS, _LARGEST_FIXED = 7, 1e12
_FIT = {
    "r_squared": ("R²", 3),
    "adj_r_squared": ("adjusted R²", 3),
    "within_r_squared": ("within R²", 3),
    "marginal_r_squared": ("marginal R²", 3),
    "conditional_r_squared": ("conditional R²", 3),
    "pseudo_r_squared": ("deviance explained", 3),
    "concordance": ("concordance", 3),
}
_p_value = partial(cells.p_value, decimals=3)


def coefficient_grid(
    fit: Fit, records: Sequence[Record], effects: Mapping[str, float], *, has_own_df: bool
) -> Grid:
    """``effects`` are the terms' partial η², where no table of terms is there to give them."""
    interval, ratio = words.confidence(fit.problem.settings.level), ratio_field(fit)
    show, show_ratio = for_estimates(records), for_ratios(records)
    ends = (f"{ratio}_low", f"{ratio}_high") if ratio else ("conf_low", "conf_high")
    shown = [
        {
            **record,
            "interval": cells.interval(*((show_ratio if ratio else show)(record[e]) for e in ends)),
            "effect": effects.get(record["term"]),
        }
        for record in records
    ]
    fields = {"outcome": fit.model.outcome.name} if "outcome" in records[0] else {}
    fields |= {"term": "term", "estimate": "estimate", "std_error": "SE"}
    fields |= {"std_error_classical": "classical SE"} if fit.problem.errors.is_robust else {}
    fields |= {ratio: fit.model.family.link.ratio} if ratio else {}
    fields |= {"interval": interval}
    fields |= {"std_estimate": "β"} if "std_estimate" in records[0] else {}
    fields |= {"statistic": "t" if any(isfinite(record["df"]) for record in records) else "z"}
    fields |= ({"df": "df"} if has_own_df else {}) | {"p_value": "p"}
    fields |= {"effect": "partial η²"} if effects else {}
    further = {"missing_information": "FMI", "estimate_complete_rows": "complete rows"}
    fields |= {field: header for field, header in further.items() if field in records[0]}
    in_units = ("estimate", "std_error", "std_error_classical", "estimate_complete_rows")
    formats: dict[str, Callable[[float], Cell]] = {
        **dict.fromkeys(in_units, show),
        **dict.fromkeys(("std_estimate", "statistic"), cells.fixed),
        ratio: show_ratio,
        "df": partial(cells.fixed, decimals=1),
        "p_value": _p_value,
        "effect": partial(cells.fixed, decimals=3),
        "missing_information": partial(cells.percent, decimals=0),
    }
    caption = f"Coefficients of the model of {fit.model.target}"
    grid = Grid.of(shown, fields, formats=formats, caption=caption)
    return replace(grid, spare=fields.get("effect"))


def side_by_side(fits: Sequence[Fit], records: Sequence[Record]) -> Grid:
    """``records`` are the coefficients of all the fits, each with the number of its ``model``."""
    first, ratio = fits[0], ratio_field(fits[0])
    show = for_ratios(records) if ratio else for_estimates(records)
    pattern, fields, header = "{} ({})", ["estimate", "std_error"], "estimate (SE)"
    if ratio:
        pattern, fields = "{} [{}, {}]", [ratio, f"{ratio}_low", f"{ratio}_high"]
        header = (
            f"{first.model.family.link.ratio} [{words.confidence(first.problem.settings.level)}]"
        )
    lines: dict[tuple[str, ...], list[Cell]] = {}
    for record in records:
        # A product is one term, whichever of its factors is written first.
        key = record.get("outcome", ""), *sorted(record["term"].split(":"))
        name = ": ".join(filter(None, [record.get("outcome"), record["term"]]))
        line, at = lines.setdefault(key, [name, *[""] * 2 * len(fits)]), 2 * record["model"]
        figures = cells.joined(pattern, *(show(record[field]) for field in fields))
        is_known = isfinite(record[fields[0]])
        line[at - 1 : at + 1] = [figures, _p_value(record["p_value"])] if is_known else ["–", ""]
    numbers = range(1, len(fits) + 1)
    formulas = (f"Model {k} is {fit.model.formula}." for k, fit in zip(numbers, fits, strict=True))
    return Grid(
        ("term", *(header, "p") * len(fits)),
        (*map(tuple, lines.values()), *_fit_lines(fits)),
        title="The models side by side",
        note=" ".join(formulas),
        spanners=("", *(f"Model {number}" for number in numbers for _ in range(2))),
        by_row=True,
    )


def _fit_lines(fits: Sequence[Fit]) -> Iterator[tuple[Cell, ...]]:
    def line(name: str, figures: Iterable[Number]) -> tuple[Cell, ...]:
        return name, *(cell for figure in figures for cell in (figure, ""))

    yield line("observations", (cells.count(fit.problem.n) for fit in fits))
    for field, (name, decimals) in _FIT.items():
        if any(isfinite(fit.figures.get(field, nan)) for fit in fits):
            shown = (cells.fixed(fit.figures.get(field), decimals) for fit in fits)
            yield line(name, shown)


def for_estimates(records: Sequence[Record]) -> Show:
    """One precision for them all: two digits of the smallest error, and as a rule two decimals."""
    errors = [r["std_error"] for r in records if 0 < r["std_error"] < _LARGEST_FIXED]
    decimals = max((words.decimals_for(error, 2) for error in errors), default=_MOST_DECIMALS + 1)
    if decimals > _MOST_DECIMALS:
        return partial(cells.number, spread=min(errors, default=None))
    return partial(cells.fixed, decimals=max(decimals, min(decimals + 1, 2), 0))


def for_ratios(records: Sequence[Record]) -> Show:
    """The same for ratios. One too far from 1 for those decimals keeps its own digits."""
    errors = [r["std_error"] for r in records if 0 < r["std_error"] < _LARGEST_FIXED]
    decimals = min(max([2, *(words.decimals_for(error, 1) for error in errors)]), 15)

    def show(value: float) -> Number:
        is_plain = 10.0**-decimals <= value < 1e6
        return cells.fixed(value, decimals) if is_plain else cells.number(value, 2)

    return show
