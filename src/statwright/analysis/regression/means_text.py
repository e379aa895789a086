"""How adjusted means, their contrasts and average effects read and look."""

from collections.abc import Iterator, Mapping, Sequence
from math import isfinite, isnan

from statwright.analysis.regression.charts import guide
from statwright.analysis.regression.effects import predicted_axis
from statwright.analysis.regression.examined import ExaminedFit
from statwright.analysis.regression.means import MOST_PAIRED, AdjustedMeans, adjusted_means
from statwright.analysis.regression.readings import change_in_words, higher_or_lower, natural_step
from statwright.analysis.regression.request import ModelQuestion
from statwright.analysis.regression.solving import Answer, given_values, predicted_subject
from statwright.analysis.regression.text import test_in_words
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid
from statwright.core.charts import Axis, Chart, ranges
from statwright.core.findings import Finding, Measured
from statwright.core.rows import Record
from statwright.core.spelling import option
from statwright.methods.pair_marks import are_at_odds, marked
from statwright.models.design import names_in, term_label
from statwright.models.marks import extrapolations

_MOST_SAID, _MOST_DRAWN, _MOST_COLOURS = 3, 60, 8


def means_answer(examined: ExaminedFit, question: ModelQuestion) -> Answer:
    model = examined.fit.model
    found = adjusted_means(examined.fit, question, given_values(model, question))
    findings = [*_not_estimable(found), *_across_interactions(found, examined)]
    findings += extrapolations(model, model.design.typical(found.at), 1) if found.at else []
    sentences = _of_means(found, examined) if question.means else _of_effects(found)
    blocks, notes = tuple(_grids(found)), tuple(_notes(found))
    charts = tuple(_charts(found))
    held = [
        {"name": name, "value": points[0]}
        for name, points in found.grid.points.items()
        if len(points) == 1 and model.design.variables[name].type == "number"
    ]
    tables = {**found.tables, "held_at": held} if held and question.means else found.tables
    return Answer(" ".join(sentences), tables, tuple(findings), blocks, notes, charts)


def _figures(row: Record, times: float = 1.0) -> tuple[float, float, float]:
    return times * row["estimate"], times * row["conf_low"], times * row["conf_high"]


def _known(rows: Sequence[Record]) -> list[Record]:
    return [row for row in rows if isfinite(row["estimate"])]


def _where(found: AdjustedMeans, row: Record) -> str:
    return f", where {':'.join(found.question.within)} is {row['within']}" * bool(row["within"])


def _in_outcome(found: AdjustedMeans, row: Record, times: float = 1.0) -> str:
    """A difference in the outcome's own units, or in its probability."""
    model, level = found.model, found.level
    if not model.levels:
        return f"{predicted_subject(model)} is {higher_or_lower(_figures(row, times), level, '')}"
    change = higher_or_lower(_figures(row, 100 * times), level, "", " percentage points")
    return (
        f"the probability that {model.target} is {row.get('outcome', model.levels[1])} is {change}"
    )


def _gap(found: AdjustedMeans, row: Record) -> str:
    if "outcome" in row:
        return _in_outcome(found, row) + _where(found, row)
    return change_in_words(found.model, _figures(row), found.level) + _where(found, row)


def _widest(rows: Sequence[Record]) -> Record:
    return max(rows, key=lambda row: float(f"{abs(row['estimate']):.9g}"))


def _of_means(found: AdjustedMeans, examined: ExaminedFit) -> Iterator[str]:
    question, name = found.question, ":".join(found.question.means)
    planned, pairs = _known(found.tables.get("contrasts", ())), _known(found.tables["pairs"])
    yield from _interaction(found, examined)
    if planned:
        for row in planned if len(planned) <= _MOST_SAID else [_widest(planned)]:
            yield f"By the contrast {row['contrast']}, {_gap(found, row)}."
    elif pairs:
        widest = _widest(pairs)
        alike = [name for name in ("first", "second", "outcome") if name in widest]
        own = [row for row in pairs if all(row[name] == widest[name] for name in alike)]
        own = own if len(own) <= _MOST_SAID else [widest]
        gaps = "; ".join(_gap(found, row) for row in own)
        yield f"With {name} {widest['first']} rather than {widest['second']}, {gaps}."
        among = [name for name in ("within", "outcome") if name in widest]
        if (count := sum(all(row[name] == widest[name] for name in among) for row in pairs)) > 1:
            yield f"That is the widest gap of {count:,} pairs, which its interval allows for."
    elif _known(found.tables["means"]):
        yield f"The table gives the adjusted means of {name}."
    else:
        yield f"These rows do not determine the adjusted means of {name}."
        return
    if setting := _setting(found):
        yield f"The means {setting}."
    for check in examined.checks:
        if check.flagged and check.name == "parallel_slopes":
            number, grouping = map(term_label, check.terms)
            if grouping in question.means:
                yield f"But the gaps by {grouping} depend on {number}, which the model ignores."


def _interaction(found: AdjustedMeans, examined: ExaminedFit) -> Iterator[str]:
    """Whether the simple effects differ, which their separate tests cannot say."""
    question = found.question
    means, within = words.listing(question.means), words.listing(question.within)
    for term, test in examined.terms.items():
        whole = within and {*names_in(term)} == {*question.means, *question.within}
        if whole and (tested := test_in_words(test)):
            if test["p_value"] < 1 - found.level:
                yield f"The gaps by {means} differ with {within} ({tested})."
            else:
                yield f"The data leave open whether the gaps differ with {within} ({tested})."


def _setting(found: AdjustedMeans) -> str:
    """What becomes of the other predictors."""
    asked, variables = (*found.question.means, *found.question.within), found.model.design.variables
    others = {name: points for name, points in found.grid.points.items() if name not in asked}
    averaged = words.listing(name for name, points in others.items() if len(points) > 1)
    held = words.listing(
        f"{name} at {variables[name].show(points[0])}"
        for name, points in others.items()
        if len(points) == 1
    )
    parts = [f"weigh the levels of {averaged} equally"] * bool(averaged) + [f"hold {held}"] * bool(
        held
    )
    return ", and ".join(parts)


def _of_effects(found: AdjustedMeans) -> Iterator[str]:
    rows = _known(found.tables["marginal_effects"])
    if not rows:
        yield "These rows do not determine any average effect."
        return
    own = [row for row in rows if row["column"] == rows[0]["column"]]
    said = dict[str, list[str]]()
    for row in own if len(own) <= _MOST_SAID else [_widest(own)]:
        step = natural_step(found.model.design.variables[row["column"]])
        phrase, size = step.phrase, step.size
        if row["level"] is not None:
            phrase, size = f"With {row['column']} {row['level']} rather than {row['reference']}", 1
        said.setdefault(phrase, []).append(_in_outcome(found, row, size) + _where(found, row))
    for phrase, changes in said.items():
        yield f"{phrase}, on average {'; '.join(changes)}."
    if len(own) > _MOST_SAID:
        yield f"That is the largest of its {len(own)} average effects."


def _not_estimable(found: AdjustedMeans) -> Iterator[Finding]:
    means, effects = (found.tables.get(name, ()) for name in ("means", "marginal_effects"))
    lost = dict.fromkeys(
        row.get("group", row.get("term")) + f" within {row['within']}" * bool(row["within"])
        for row in (*means, *effects)
        if isnan(row["estimate"])
    )
    if lost:
        message = (
            f"There is no estimate for {words.listing(lost)}, which would need combinations of "
            "the predictors that no rows have, or at which a term is undefined. Compare the "
            f"groups where they occur, with {option('within')}, or fit fewer interactions."
        )
        asked = *found.question.means, *found.question.within
        yield Finding("not_estimable", "caution", message, asked, len(lost))


def _across_interactions(found: AdjustedMeans, examined: ExaminedFit) -> Iterator[Finding]:
    means, apart = found.question.means, {*found.question.within, *found.at}
    for term, test in examined.terms.items():
        others = [name for name in names_in(term) if name not in (*means, *apart)]
        if others and {*means} & {*names_in(term)} and test["p_value"] < 1 - found.level:
            groups = [name for name in others if len(found.grid.points[name]) > 1]
            advice = f"Give {option('within', [*found.question.within, *groups])}"
            if not groups:
                advice = f"Set {words.listing(others)} to other values with {option('at')}"
            message = (
                f"The gaps by {words.listing(means)} depend on {words.listing(others)} "
                f"({term_label(term)}, {words.p_clause(test['p_value'])}), so these means tell "
                f"only part of it. {advice}."
            )
            evidence = Measured(test["statistic"], p_value=test["p_value"])
            yield Finding(
                "hidden_interaction", "caution", message, names_in(term), evidence=evidence
            )


def _notes(found: AdjustedMeans) -> Iterator[str]:
    model, question, tables = found.model, found.question, found.tables
    if question.means and not tables["pairs"]:
        yield f"Pairs are compared for up to {MOST_PAIRED} groups."
    partners = {other.name for name in question.means for other in model.design.partners(name)}
    if question.means and question.within and partners.isdisjoint(question.within):
        yield (
            f"No term crosses {words.listing(question.means)} with {words.listing(question.within)}"
            ", so the model takes the gaps to be alike throughout. Add their interaction to see."
        )
    if question.means and found.is_on_another_scale:
        scale = model.family.link.scale or model.outcome.expression.label
        medians = ", which gives medians" * model.outcome.is_undone
        yield f"Means are averaged and compared in {scale}, and then undone{medians}."
    if model.family.is_duration:
        yield "Each is a hazard relative to that of the average row."
    if "marginal_effects" in tables:
        yield (
            "An average effect changes one predictor in every row, and averages the change in the "
            "prediction. A number's is per unit."
        )
    if found.fit.variation and not model.family.is_least_squares:
        yield "These figures are for the median unit, whose own effects are 0."


def _grid(
    found: AdjustedMeans,
    title: str,
    rows: Sequence[Record],
    names: Mapping[str, str],
    header: str,
    field: str = "",
) -> list[Block]:
    """``field`` holds the figure in other units than the estimate's, and then has no SE."""
    ends = (f"{field}_low", f"{field}_high") if field else ("conf_low", "conf_high")
    shown = []
    for row in rows:
        value, (low, high) = row[field or "estimate"], (row[end] for end in ends)
        figure = cells.number(value, 3, spread=(high - low) / 4)
        shown.append(row | {"figure": figure, "interval": cells.between(low, high, 3)})
    fields = {"within": ":".join(found.question.within)} if found.question.within else {}
    fields |= {"outcome": found.model.target} if "outcome" in rows[0] else {}
    fields |= {**names, "figure": header} | ({} if field else {"std_error": "SE"})
    fields |= {"df": "df"} if len({f"{row['df']:.1f}" for row in _known(rows)}) > 1 else {}
    fields |= {"interval": words.confidence(found.level)}
    if "p_value" in rows[0]:
        fields |= {"p_adjusted": "adjusted p"} if "p_adjusted" in rows[0] else {"p_value": "p"}
    formats = {
        "std_error": lambda error: cells.number(error, 3),
        "df": lambda df: cells.fixed(df, 1),
    }
    at_odds = [
        are_at_odds(row["conf_low"], row["conf_high"], row["p_adjusted"], 1 - found.level)
        for row in rows
        if "p_adjusted" in row
    ]
    return marked(Grid.of(shown, fields, title=title, formats=formats), at_odds).capped()


def _grids(found: AdjustedMeans) -> Iterator[Block]:
    tables, model = found.tables, found.model
    gap = found.ratio.replace("_", " ") or "difference"
    if found.is_on_another_scale and not found.ratio:
        gap += f" in {model.outcome.expression.label}"
    if rows := tables.get("means"):
        names, undone = {"group": ":".join(found.question.means)}, found.is_on_another_scale
        header = (
            "probability"
            if model.levels or model.family.has_trials
            else "predicted"
            if undone
            else "mean"
        )
        yield from _grid(found, "Adjusted means", rows, names, header, "response" * undone)
    if rows := tables.get("simple_effects"):
        shown = [row | {"test": test_in_words(row) or words.UNDEFINED} for row in rows]
        fields = {"within": ":".join(found.question.within), "test": "test of equal means"}
        yield from Grid.of(shown, fields, title="Simple effects").capped()
    if rows := tables.get("contrasts"):
        title = "Planned contrasts (Holm's p-values, Bonferroni's intervals)"
        yield from _grid(found, title, rows, {"contrast": "contrast"}, gap, found.ratio)
    elif rows := tables.get("pairs"):
        sign = "/" if found.ratio else "−"
        shown = [row | {"pair": f"{row['first']} {sign} {row['second']}"} for row in rows]
        yield from _grid(found, "Pairs (Tukey)", shown, {"pair": "pair"}, gap, found.ratio)
    if rows := tables.get("marginal_effects"):
        header = "change in probability" if model.levels or model.family.has_trials else "change"
        yield from _grid(found, "Average marginal effects", rows, {"term": "term"}, header)


def _ranges(
    found: AdjustedMeans,
    rows: Sequence[Record],
    label: str,
    fields: Sequence[str],
    across: Axis,
    title: str,
    caption: str,
) -> Iterator[Chart]:
    """Colours tell the strata apart, or the outcome's levels."""
    rows = [row for row in rows if all(isfinite(row[field]) for field in fields)]
    colours = [":".join(filter(None, (row["within"], row.get("outcome")))) for row in rows]
    if not 0 < len(rows) <= _MOST_DRAWN:
        return
    labels, legend = [row[label] for row in rows], tuple(dict.fromkeys(filter(None, colours)))
    if len(legend) > _MOST_COLOURS:
        labels, legend = [f"{a} ({b})" for a, b in zip(labels, colours, strict=True)], ()
    figures = ([row[field] for row in rows] for field in fields)
    layers = ranges(labels, *figures, group=colours if legend else None, side_by_side=True)
    zero = (guide("rule", [0]),) * ("p_value" in rows[0])
    named = [*found.question.within, *[found.model.target] * ("outcome" in rows[0])]
    down = Axis(labels=tuple(dict.fromkeys(labels)))
    yield Chart(title, across, down, zero + layers, Axis(":".join(named), labels=legend), caption)


def _charts(found: AdjustedMeans) -> Iterator[Chart]:
    model, tables, interval = found.model, found.tables, words.confidence(found.level)
    plain = "estimate", "conf_low", "conf_high"
    if found.question.means:
        fields = (
            ("response", "response_low", "response_high") if found.is_on_another_scale else plain
        )
        title = f"Adjusted means of {model.target} by {words.listing(found.question.means)}"
        caption = f"Each mean with its {interval}. Judge a gap by its pair, and not by overlap."
        yield from _ranges(
            found, tables["means"], "group", fields, predicted_axis(model), title, caption
        )
    if rows := tables.get("marginal_effects"):
        across = (
            Axis("Change in probability", "percent")
            if model.levels
            else Axis(f"Change in {model.target}")
        )
        caption = f"Each with its {interval}. A number's is per unit."
        yield from _ranges(found, rows, "term", plain, across, "Average marginal effects", caption)
