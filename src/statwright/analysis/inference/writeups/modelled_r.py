"""The R code for a comparison through a model. Where R has no such test, there is none."""

from collections.abc import Iterator, Sequence

from statwright.analysis.inference.designs.scores import ScoredGroups
from statwright.analysis.inference.facts.modelled import ModelledComparison
from statwright.analysis.inference.facts.modelled_factors import ModelledFactors
from statwright.methods import rcode
from statwright.table.structure import Structure


def r_call_of(found: ModelledComparison) -> str:
    design, roles = found.design, found.design.scores.table.structure
    is_usual = found.statistic.symbol and all(gap.is_the_models for gap in found.gaps)
    is_plain_fit = found.missing_information is None and not (design.layout.subject or roles.time)
    if not (is_usual and is_plain_fit) or found.asked.alternative != "two-sided":
        return ""
    if design.paired and design.kind != "number":
        return ""
    needed = [*design.layout.names, *filter(None, [design.per])]
    terms = [] if design.paired else [".g", *[".b"] * bool(design.scores.baseline)]
    formula = f".y ~ {' + '.join(terms) or '1'}"
    tested = terms[:1]
    return "; ".join(
        [complete_in_r(needed, roles), *_scores(design), r_test(formula, tested, roles)]
    )


def complete_in_r(names: Sequence[str], roles: Structure) -> str:
    needed = dict.fromkeys([*names, *filter(None, [roles.cluster, roles.weights, roles.strata])])
    return f"d <- d[complete.cases(d[{rcode.texts(list(needed))}]), ]"


def _scores(design: ScoredGroups) -> Iterator[str]:
    if design.paired:
        columns = (f"d${rcode.name(name)}" for name in design.layout.columns)
        yield f"d$.y <- {' - '.join(columns)}"
        return
    name, weights = design.outcome.name, design.scores.table.structure.weights
    w = f"d${rcode.name(weights)}" if weights else "rep(1, nrow(d))"
    yield f"d$.g <- factor(d${rcode.name(design.by)})"
    if design.event is None:
        yield f"d$.y <- {rcode.scores(design.outcome, 'd$')}"
    else:
        values = rcode.labelled(name, [design.event], "d$")
        yield f"d$.y <- as.numeric({values} == {rcode.labels([design.event])})"
    if design.kind == "ordinal":
        yield f"p <- proportions(tapply({w}, d$.y, sum))"
        yield "d$.y <- c(cumsum(p) - p / 2)[factor(d$.y)]"
    if design.per:
        x = f"d${rcode.name(design.per)}"
        yield f"m <- function(v) ave({w} * v, d$.g) / ave({w}, d$.g); r <- m(d$.y) / m({x})"
        yield f"d$.y <- r + (d$.y - r * {x}) / m({x})"
    if baseline := design.scores.baseline:
        x = f"d${rcode.name(baseline)}"
        yield f"d$.b <- ifelse(is.na({x}), weighted.mean({x}, {w}, na.rm = TRUE), {x})"


def r_test(formula: str, term: Sequence[str], roles: Structure) -> str:
    """The test of the term that has these factors, or with none of the intercept."""
    if roles.weights:
        units = f"~{rcode.name(roles.cluster) if roles.cluster else 1}"
        strata = f"strata = ~{rcode.name(roles.strata)}, nest = TRUE" if roles.strata else ""
        weights = f"weights = ~{rcode.name(roles.weights)}"
        survey = rcode.call("survey::svydesign", units, weights, strata, "data = d")
        fit = rcode.call("survey::svyglm", formula, survey)
        return f"survey::regTermTest({fit}, ~{':'.join(term)})" if term else f"summary({fit})"
    if roles.cluster:
        names = ":".join(f"{factor}[^:]*" for factor in term) or ".Intercept."
        zero = f'clubSandwich::constrain_zero("^{names}$", reg_ex = TRUE)'
        errors = f'vcov = "CR2", cluster = d${rcode.name(roles.cluster)}'
        return rcode.call("clubSandwich::Wald_test", f"lm({formula}, d)", zero, errors)
    return f'car::Anova(lm({formula}, d), white.adjust = "hc3")'


def r_call_of_terms(found: ModelledFactors) -> str:
    """The test of the leading term, which is of type III when the factors sum to 0."""
    design, roles = found.design, found.scores.table.structure
    if design.within or design.empty or roles.time or not found.statistic.symbol:
        return ""
    names = {factor: f".f{at}" for at, factor in enumerate(design.factors, 1)}
    lines = [complete_in_r(design.layout.names, roles)]
    lines += [f"d$.y <- {rcode.scores(design.outcome, 'd$')}"]
    lines += [f"d${own} <- C(factor(d${rcode.name(f.name)}), sum)" for f, own in names.items()]
    term = [names[factor] for factor in design.factors if factor in found.lead.factors]
    return "; ".join([*lines, r_test(f".y ~ {' * '.join(names.values())}", term, roles)])
