"""How an ANOVA of several factors reads. An interaction comes before its parts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from math import inf, isfinite, isnan

from statwright.analysis.inference.designs.factors import Factor, Factorial, cell_labels
from statwright.analysis.inference.designs.layout import Comparison
from statwright.analysis.inference.facts.factorial import (
    MOST_PAIRED,
    UNEVEN,
    FactorialAnova,
    TermTest,
)
from statwright.analysis.inference.facts.lacking import formula_of
from statwright.analysis.inference.facts.modelled_factors import ModelledFactors
from statwright.analysis.inference.figures import Bounded, Row
from statwright.analysis.inference.records import Inference, Pair
from statwright.analysis.inference.writeups import display, modelled, phrases
from statwright.analysis.inference.writeups.anova import (
    LEAST_SPHERICAL,
    posthoc_name,
    ratio_of_squares,
    sphericity,
)
from statwright.analysis.inference.writeups.means import mean_blocks, shape_of
from statwright.analysis.inference.writeups.modelled_r import r_call_of_terms
from statwright.analysis.inference.writeups.writeup import Check, Condition, Statement, Writeup
from statwright.core import cells, words
from statwright.core.blocks import Block, Grid
from statwright.core.charts import Axis, Chart, ranges
from statwright.core.findings import Finding, Measured
from statwright.methods import rcode
from statwright.methods.pair_marks import marked

_NAMES = {
    "factorial_anova": "Factorial ANOVA",
    "repeated_anova": "Repeated-measures ANOVA",
    "mixed_anova": "Mixed ANOVA",
    "mixed_model": "Linear mixed model",
}
_ROBUST = "The robust tests, which let the cells' variances differ,"
_MOST_DRAWN, _MOST_COLOURS, _UNLIKE = 60, 8, 10


def factorial(found: FactorialAnova) -> Writeup:
    design, lead = found.design, found.lead
    working = ["F tests the term's contrasts of the cell means, on Satterthwaite's df"]
    if lead.squares:
        working = ratio_of_squares(lead.squares, f"SS of {lead.name}", "SS of its error")
    if isfinite(lead.epsilon) and not found.equal_var:
        working.append(f"Both df are multiplied by ε = {phrases.term(lead.epsilon)}")
    body = [*_term_grid(found), *_mean_grid(found), *_pair_grids(found), *_chart(found)]
    checks = [shape_of(design.residuals), *phrases.scoring(design), *_checks(found)]
    stated, notes = _statement(found), list(_notes(found))
    return Writeup(_NAMES[found.method], stated, _r_call(found), working, body, checks, notes)


def under_structure(found: ModelledFactors) -> Writeup:
    design, roles = found.design, found.scores.table.structure
    body = [*_term_grid(found), *_mean_grid(found), *_pair_grids(found), *_chart(found)]
    fewest = min((term.statistic.dfs.get("df2", inf) for term in found.terms), default=inf)
    checks: list[Check] = [
        *phrases.scoring(design),
        *_empty_cells(design),
        *modelled.few_units(fewest, roles),
        *modelled.lone_groups(found.lone, roles, found.statistic),
    ]
    notes = [f"That is the test of {found.lead.name}."]
    if any(not term.statistic.symbol and isfinite(term.statistic.p_value) for term in found.terms):
        notes.append(f"Where a term has no F, {modelled.SIMES}")
    errors = modelled.with_errors(found.fit)
    return Writeup(
        f"Comparison of means{errors}",
        _statement(found),
        r_call_of_terms(found),
        [f"Fit a mean for each cell{errors}", "Test the term's contrasts of those means"],
        body,
        checks,
        notes,
        independence=modelled.independence(roles),
    )


def _names(factors: Sequence[Factor]) -> str:
    return words.listing(factor.name for factor in factors)


def _p(found: FactorialAnova, term: TermTest) -> str:
    test = found.deciding(term)
    return words.p_clause(test.p_value) + f", {test.basis}" * bool(test.basis)


def _claims(subject: str, term: TermTest) -> tuple[str, str]:
    first, *others = term.factors
    if not others:
        return f"{subject} is the same across {first.name}", f"{subject} differs with {first.name}"
    how, rest = f"how {subject} differs with {first.name}", _names(others)
    rest += " together" * (len(others) > 1)
    return f"{how} does not depend on {rest}", f"{how} depends on {rest}"


def _statement(found: FactorialAnova) -> Statement:
    design, lead = found.design, found.lead
    subject = phrases.measure(design, "mean")
    null, claim = _claims(subject, lead)
    extent = phrases.extent(subject, [group.centre.value for group in found.groups], design, "")
    if not found.clear:
        among = f" Of the {len(found.terms)} terms, {lead.name} is the clearest."
        return Statement(extent + among * (len(found.terms) > 1), null, claim)
    sentences = [
        f"{words.capital(claim)} ({_p(found, lead)}).",
        *([*_gaps(found, subject)] or [extent]),
    ]
    said = [lead]
    for term in found.clear:
        if not any({*term.factors} <= {*other.factors} for other in said):
            said.append(term)
    if others := [f"{term.name} ({_p(found, term)})" for term in said[1:]]:
        sentences.append(f"There is also evidence for {words.listing(others, most=3)}.")
    return Statement(" ".join(sentences), null, claim, speaks_for_itself=True)


def _gaps(found: FactorialAnova, subject: str) -> Iterator[str]:
    """The widest pair; or for an interaction the pair that changes most, at both its extremes."""
    design, (factor, *others) = found.design, found.lead.factors
    alone = Comparison(design.outcome, factor.name, factor.levels, design.basis)
    view = Inference(found.method, alone, found.asked, None, groups=found.groups)
    alike: dict[tuple[int, int], list[Pair]] = {}
    for pair in found.simple_pairs if others else _pairs_of(found, factor):
        if isfinite(pair.gap.value):
            places = factor.levels.index(pair.first), factor.levels.index(pair.second)
            alike.setdefault(places, []).append(pair)

    def size(pair: Pair) -> float:
        return float(f"{pair.gap.value:.9g}")

    def reach(places: tuple[int, int]) -> float:
        sizes = list(map(size, alike[places]))
        return float(f"{max(sizes) - min(sizes) if others else abs(sizes[0]):.6g}")

    if not alike:
        return
    places = max(alike, key=reach)
    ends = {
        end.figures.get("within"): end
        for end in (pick(alike[places], key=size) for pick in (max, min))
    }
    for stratum, pair in sorted(ends.items(), key=lambda item: -abs(size(item[1]))):
        gap = phrases.gap(view, subject, pair.gap, pair=places)
        though = phrases.overruled(pair, found.asked)
        rest = _names([other for other in design.named if other is not factor])
        widest = f", the widest gap among its {len(factor.levels)} levels" * (len(alike) > 1)
        if others:
            yield f"Where {':'.join(one.name for one in others)} is {stratum}, {gap}{though}."
        else:
            yield (
                f"Averaged over {rest}, {gap}{widest}{though}."
                if rest
                else f"{words.capital(gap)}{widest}{though}."
            )


def _pairs_of(found: FactorialAnova, factor: Factor) -> list[Pair]:
    return [pair for pair in found.pairs if pair.figures["term"] == factor.name]


def _term_grid(found: FactorialAnova) -> list[Block]:
    rows = [term.fields for term in found.terms]
    for row in rows:
        dfs = (cells.number(round(row[df], 1), 15) for df in ("df1", "df2"))
        row["df"] = words.UNDEFINED if isnan(row["df1"]) else cells.joined("{}, {}", *dfs)
    fields = {"term": "term", "sum_of_squares": "sum of squares"}
    fields |= {"df": "df", "epsilon": "ε", "statistic": "F", "p_value": "p"}
    fields |= {"p_robust": "robust p"} if found.is_guarded else {}
    fields |= {"generalised_eta_squared": "generalised η²"}
    known = {name for row in rows for name in fields if row[name] == row[name]}
    formats = dict.fromkeys(("epsilon", "statistic"), cells.fixed)
    grid = Grid.of(
        rows,
        {name: header for name, header in fields.items() if name in known},
        title=f"Type {'II' if found.design.empty else 'III'} tests",
        formats={**formats, "p_robust": cells.p_value, "generalised_eta_squared": _share},
    )
    if (squares := found.lead.squares) and not found.design.within:
        residual = "Residual", cells.of(squares.within), cells.count(squares.df2)
        grid = replace(grid, rows=(*grid.rows, residual + ("",) * (len(grid.headers) - 3)))
    return [grid]


def _share(value: float) -> cells.Cell:
    return cells.fixed(value, 3)


def _shown_means(found: FactorialAnova) -> list[Row]:
    return list(found.means[-len(cell_labels(found.shown)) :])


def _mean_grid(found: FactorialAnova) -> list[Block]:
    """The cells themselves, unless means over other factors or from a model say more."""
    if len(found.shown) == len(found.design.factors) and not found.is_model:
        return mean_blocks(found, {})[:-1]
    rows = []
    for row in _shown_means(found):
        mean = Bounded(row["estimate"], row["conf_low"], row["conf_high"])
        rows.append((row["group"], *_with_ends(found, mean)))
    headers = ":".join(one.name for one in found.shown), "mean", words.confidence(found.asked.level)
    return Grid(headers, tuple(rows), title="Adjusted means").capped(display.MOST_SHOWN)


def _with_ends(found: FactorialAnova, figure: Bounded) -> tuple[cells.Cell, cells.Cell]:
    show = phrases.in_units(found, figure)
    ends = (
        words.UNDEFINED if isnan(figure.low) else cells.joined("{} to {}", *map(show, figure.ends))
    )
    return show(figure.value), ends


def _pair_grids(found: FactorialAnova) -> Iterator[Block]:
    """Those of a leading interaction, and of each clear factor that is in no clear interaction."""
    first, *others = found.lead.factors
    crossed = {one for term in found.clear if len(term.factors) > 1 for one in term.factors}
    alone = [term.factors[0] for term in found.clear if term.factors[0] not in crossed]
    each = [(first, found.simple_pairs), *((one, _pairs_of(found, one)) for one in alone)]
    for factor, pairs in each:
        within = [":".join(one.name for one in others)] * (pairs is found.simple_pairs)
        known = [pair for pair in pairs if isfinite(pair.gap.value)]
        rows = tuple(
            (
                *(pair.figures["within"] for _ in within),
                pair.name,
                *_with_ends(found, pair.gap),
                cells.p_value(pair.p_adjusted),
            )
            for pair in known
        )
        headers = *within, "pair", "difference", words.confidence(found.asked.level), "adjusted p"
        title = f"Pairs of {factor.name} ({posthoc_name(found.posthoc_for(factor))})"
        grid = marked(Grid(headers, rows, title=title), [p.is_at_odds(found.asked) for p in known])
        yield from grid.capped(display.MOST_SHOWN) if rows else ()


def _chart(found: FactorialAnova) -> Iterator[Chart]:
    first, *others = found.shown
    coloured = bool(others) and len(first.levels) <= _MOST_COLOURS
    down = others if coloured else found.shown
    places = product(first.levels if coloured else [""], cell_labels(down))
    drawn = [
        (colour, label, row["estimate"], row["conf_low"], row["conf_high"])
        for (colour, label), row in zip(places, _shown_means(found), strict=True)
        if isfinite(row["conf_low"])
    ]
    if not 0 < len(drawn) <= _MOST_DRAWN:
        return
    colours, labels, *figures = zip(*drawn, strict=True)
    layers = ranges(labels, *figures, group=colours if coloured else None, side_by_side=True)
    title = f"{words.capital(phrases.measure(found.design, 'mean'))} by {_names(found.shown)}"
    caption = (
        f"Each mean with its {words.confidence(found.asked.level)}. Judge a gap by its pair, and "
        "not by overlap."
    )
    y = Axis(":".join(one.name for one in down), labels=tuple(cell_labels(down)))
    legend = Axis(first.name, labels=first.levels) if coloured else Axis()
    yield Chart(title, Axis(found.design.outcome.heading), y, layers, legend, caption)


def _checks(found: FactorialAnova) -> Iterator[Check]:
    design = found.design
    if epsilons := [term.epsilon for term in found.terms if isfinite(term.epsilon)]:
        yield sphericity(least := min(epsilons), assumed=found.equal_var)
        if found.is_model and least < LEAST_SPHERICAL:
            text = (
                f"The differences between conditions vary unequally (ε = {words.fixed(least)}). "
                "The tests of terms are corrected for that, but those of pairs are rough."
            )
            yield Finding("sphericity", "caution", text, evidence=Measured(least, LEAST_SPHERICAL))
    if design.between and not found.is_model:
        yield _spreads(found)
    yield from _empty_cells(design)
    if not found.converged:
        text = "The search for the variances did not settle, so these tests are rough."
        yield Finding("not_converged", "caution", text)
    variances = design.sums.products.sum(axis=0).diagonal()
    if not design.outcome.name and variances.max() > _UNLIKE**2 * variances.min() > 0:
        text = (
            "The columns are taken for one measurement under several conditions, but their SDs "
            f"differ over {_UNLIKE}-fold. If they measure different things, compare each alone."
        )
        yield Finding("unequal_scales", "caution", text)


def _empty_cells(design: Factorial) -> Iterator[Finding]:
    if empty := design.empty:
        text = (
            f"{design.by} has no values for {words.listing(empty, last='or')}. Type III tests need "
            "every cell, so these are of type II, and a mean over an empty cell is left out."
        )
        yield Finding("not_estimable", "caution", text, count=len(empty))


def _spreads(found: FactorialAnova) -> Check:
    rejects = found.asked.rejects
    tested = [(term, term.robust) for term in found.terms if term.robust]
    if not tested:
        return Condition("The cells are taken to have the same SD.", "unchecked")
    other = [
        f"{term.name} ({words.p_clause(robust.p_value)})"
        for term, robust in tested
        if isfinite(robust.p_value) and rejects(robust.p_value) != rejects(term.statistic.p_value)
    ]
    if not other:
        return Condition(f"{_ROBUST} agree.", "met")
    text = f"{_ROBUST} give another verdict on {words.listing(other)}."
    if found.is_guarded:
        text += " The cells differ in size, so the conclusion goes by those."
    elif not found.equal_var:
        sizes = f"No cell is over {words.number(UNEVEN)} times the size of another"
        return Condition(f"{text} {sizes}, so F stands.", "unchecked")
    return Finding("unequal_variances", "caution", text)


def _notes(found: FactorialAnova) -> Iterator[str]:
    design, lacking = found.design, found.design.n_lacking
    if len(found.terms) > 1:
        yield f"That is the test of {found.lead.name}."
    if design.paired and design.within:
        between = f" Between them: {_names(design.between)}." * bool(design.between)
        yield f"Within subjects: {_names(design.within)}.{between}"
    if design.is_averaged:
        yield "A subject's several rows in one cell are averaged."
    who = f"{words.counted(lacking, 'subject')} {words.agree(lacking, 'lacks', 'lack')} a condition"
    if lacking and design.keeps:
        yield (
            f"{who}, and {words.agree(lacking, 'is', 'are')} kept. That is sound if the values "
            "that they have account for which ones they lack."
        )
    elif lacking:
        yield f"{who}, and {words.agree(lacking, 'is', 'are')} left out. compare would keep them."
    if many := [factor for factor in design.named if len(factor.levels) > MOST_PAIRED]:
        yield f"Pairs are compared for up to {MOST_PAIRED} levels, so not for {_names(many)}."


def _r_names(names: Sequence[str]) -> str:
    return rcode.call("c", *(f'"{name}"' for name in names))


def _r_call(found: FactorialAnova) -> str:
    """afex takes no empty cell, so there is no call for one beside repeated measures."""
    design = found.design
    outcome, subject, *names = design.aliases
    if found.is_model:
        formula = replace(formula_of(design), categories={}).text
        tests = f"anova(lmerTest::lmer({formula}, d), type = {2 if design.empty else 3})"
        if all(isnan(term.epsilon) for term in found.terms):
            return tests
        epsilons = rcode.numbers(1 if isnan(t.epsilon) else t.epsilon for t in found.terms)
        corrected = "pf(a$`F value`, e * a$NumDF, e * a$DenDF, lower.tail = FALSE)"
        return f"a <- {tests}; e <- {epsilons}; cbind(a, `G-G p` = {corrected})"
    if design.empty:
        return f"car::Anova(lm({outcome} ~ {' * '.join(names)}, d))" * (not design.within)
    sides = {"between": names[: len(design.between)], "within": names[len(design.between) :]}
    factors = (f"{side} = {_r_names(own)}" for side, own in sides.items() if own)
    plain = 'anova_table = list(correction = "none")' * (found.equal_var and bool(design.within))
    return rcode.call("afex::aov_ez", f'"{subject}"', f'"{outcome}"', "d", *factors, plain)
