"""A test as the methods and the results of a paper state it."""

from statwright.analysis.inference.designs.factors import Factorial
from statwright.analysis.inference.designs.layout import Comparison
from statwright.analysis.inference.facts.anova import Anova
from statwright.analysis.inference.facts.factorial import FactorialAnova
from statwright.analysis.inference.facts.imputed import POOLED
from statwright.analysis.inference.facts.means import Equivalence
from statwright.analysis.inference.facts.modelled import ModelledComparison
from statwright.analysis.inference.facts.modelled_factors import ModelledFactors
from statwright.analysis.inference.facts.ranks import RankSumTest
from statwright.analysis.inference.facts.resampling import BootstrapInterval
from statwright.analysis.inference.facts.shape import Levene
from statwright.analysis.inference.facts.strata import MantelHaenszel
from statwright.analysis.inference.figures import NullDistribution
from statwright.analysis.inference.writeups import phrases
from statwright.analysis.inference.writeups.phrases import Found
from statwright.core import words
from statwright.methods.citing.errors import say_errors
from statwright.methods.citing.paragraph import MethodsParagraph
from statwright.methods.citing.shared import CORRECTIONS, say_imputed, say_level
from statwright.methods.imputation.cases import ImputationPlan

_FISHER, _WALD = "Fisher's exact test [Fisher, 1935]", "Wald's test and interval [Agresti, 2013]"
_MCNEMAR = "McNemar's test [McNemar, 1947], with Tango's interval [Tango, 1998]"
TESTS = {
    "one_sample_t": "a one-sample t-test [Student, 1908]",
    "paired_t": "a paired t-test [Student, 1908]",
    "welch_t": "Welch's t-test, which does not assume equal variances [Welch, 1947]",
    "welch_permutation": "Welch's t-test [Welch, 1947] and, as one group is far smaller, a "
    "permutation test of its statistic [Janssen, 1997], taking the larger p-value and the wider "
    "limits",
    "pooled_t": "Student's t-test, with a pooled variance [Fisher, 1925; Student, 1908]",
    "conservative_t": "Welch's t statistic [Welch, 1947], on min(n) − 1 degrees of freedom",
    "z": "a z-test, taking the standard deviation as known",
    "equivalence": "two one-sided t-tests of equivalence [Schuirmann, 1987]",
    "anova": "a one-way analysis of variance [Fisher, 1925]",
    "welch_anova": "Welch's ANOVA, which does not assume equal variances [Welch, 1951]",
    "welch_anova_resampled": "Welch's ANOVA [Welch, 1951], with a resampled p-value as some groups "
    "are small",
    "repeated_anova": "a repeated-measures ANOVA",
    "factorial_anova": "a factorial ANOVA [Fisher, 1925]",
    "mixed_anova": "an ANOVA with factors between and within subjects",
    "mixed_model": "a linear mixed model [Laird & Ware, 1982], on Satterthwaite's degrees of "
    "freedom [Satterthwaite, 1946]",
    "one_proportion": "the score test of a proportion, with Wilson's interval [Wilson, 1927]",
    "one_proportion_wald": _WALD,
    "binomial": "the exact binomial test and interval [Clopper & Pearson, 1934]",
    "two_proportions": "the score test of two proportions, with Newcombe's interval for their "
    "difference [Newcombe, 1998]",
    "two_proportions_wald": _WALD,
    "chi_square_fit": "Pearson's chi-square test of fit [Pearson, 1900]",
    "chi_square": "Pearson's chi-square test, with no continuity correction [Pearson, 1900]",
    "fisher_exact": _FISHER,
    "fisher_monte_carlo": _FISHER,
    "mcnemar": _MCNEMAR,
    "mcnemar_exact": f"the exact form of {_MCNEMAR}",
    "mcnemar_bowker": "Bowker's test of symmetry [Bowker, 1948]",
    "cochran_q": "Cochran's Q test [Cochran, 1950]",
    "marginal_homogeneity": "a score test of marginal homogeneity [Agresti, 2013]",
    "mantel_haenszel": "the Cochran–Mantel–Haenszel test [Mantel & Haenszel, 1959]",
    "mann_whitney": "the Mann–Whitney test [Mann & Whitney, 1947]",
    "wilcoxon": "Wilcoxon's signed-rank test [Wilcoxon, 1945]",
    "kruskal_wallis": "the Kruskal–Wallis test [Kruskal & Wallis, 1952]",
    "friedman": "Friedman's test [Friedman, 1937]",
    "shapiro_wilk": "the Shapiro–Wilk test of normality [Shapiro & Wilk, 1965]",
    "levene": "Levene's test of equal spreads [Levene, 1960]",
    "permutation": "a permutation test [Pitman, 1937]",
    "bootstrap_bca": "a bias-corrected and accelerated bootstrap interval [Efron, 1987]",
    "bootstrap_studentized": "a studentized bootstrap interval [Efron & Tibshirani, 1993]",
    "bootstrap_percentile": "a percentile bootstrap interval [Efron & Tibshirani, 1993]",
    "log_rank": "Kaplan–Meier curves [Kaplan & Meier, 1958] and the log-rank test [Mantel, 1966]",
    "clustered_cox": "Kaplan–Meier curves [Kaplan & Meier, 1958] and a Cox model [Cox, 1972] with "
    "CR3 errors for the clusters [Mancl & DeRouen, 2001]",
    "weighted_cox": "weighted Kaplan–Meier curves [Kaplan & Meier, 1958] and a Cox model "
    "[Cox, 1972] with design-based errors",
}
_BY_COX = "clustered_cox", "weighted_cox"
_POSTHOC = {
    "games-howell": "the Games–Howell method [Games & Howell, 1976]",
    "dunnett-c": "Dunnett's C method [Dunnett, 1980]",
    "tukey": "the Tukey–Kramer method [Kramer, 1956]",
    "bonferroni": f"t-tests, corrected by {CORRECTIONS['bonferroni']}",
    "holm": f"t-tests, corrected by {CORRECTIONS['holm']}",
}
_PAIRS_BY = {
    "kruskal_wallis": "Dunn's tests [Dunn, 1964]",
    "friedman": "signed-rank tests [Wilcoxon, 1945]",
    "cochran_q": "McNemar's tests [McNemar, 1947]",
    "log_rank": "log-rank tests",
}
_EFFECTS = {
    "cohens_d": "The effect size is Cohen's d [Cohen, 1988].",
    "cohens_h": "The effect size is Cohen's h [Cohen, 1988].",
    "cohens_w": "The effect size is Cohen's w [Cohen, 1988].",
    "hazard_ratio": "The hazard ratio is from a Cox model [Cox, 1972].",
}
_MOST_DESCRIBED = 4


def methods_of(found: Found, imputed: ImputationPlan | None) -> MethodsParagraph:
    methods, basis = MethodsParagraph(), found.design.basis
    if isinstance(found, ModelledComparison | ModelledFactors):
        test = f"a linear model of the groups' {_scores(found)}"
    else:
        test = "Wald's tests of the pooled estimates" if imputed else TESTS[found.method]
    if subject := _subject(found.design):
        methods.say(f"We analysed {{subject}} with {test}.", subject=subject)
    else:
        methods.say(f"We used {test}.")
    _say_details(methods, found)
    _say_p_value(methods, found)
    if found.pairs:
        methods.say(f"Pairs were compared by {_pairs_by(found)}.")
    if any(pair.is_at_odds(found.asked) for pair in found.pairs):
        methods.say(
            "Their intervals are Bonferroni's [Dunn, 1961], and where one disagrees with its "
            "adjusted p-value we go by the p-value."
        )
    if found.control and found.event is None and found.design.outcome.type == "number":
        methods.say("The lift has Fieller's interval [Fieller, 1954].")
    if (effect := _EFFECTS.get(next(iter(found.effects), ""))) and found.method not in _BY_COX:
        methods.say(effect)
    if imputed:
        say_imputed(methods, imputed)
    has_sides = found.estimate or isinstance(found, RankSumTest)
    is_directed = has_sides and found.statistic and not isinstance(found, Equivalence)
    if found.estimate or found.effects or found.pairs:
        say_level(methods, found.intervals.level, found.asked.alternative if is_directed else None)
    are_values = len(basis.columns) > 1 and not (found.design.by or found.design.paired)
    return methods if are_values else methods.count_rows(basis.n, basis.n_dropped)


def _scores(found: ModelledComparison | ModelledFactors) -> str:
    if isinstance(found, ModelledFactors):
        return "means"
    if found.design.per:
        return "ratios, linearised by the delta method [Deng et al., 2018]"
    if found.design.kind != "ordinal":
        return POOLED[found.design.kind]
    if found.design.scores.table.structure.weights:
        return "weighted mean ridits [Bross, 1958; Lumley & Scott, 2013]"
    return "mean ridits [Bross, 1958]"


def _subject(design: Comparison) -> str:
    if isinstance(design, Factorial):
        factors = words.listing(factor.name for factor in design.named)
        return f"{design.outcome.name or words.listing(design.layout.columns)} by {factors}"
    if design.outcome.name and design.by:
        return f"{design.outcome.name} by {design.by}"
    return words.listing(design.basis.columns, most=20)


def _say_details(methods: MethodsParagraph, found: Found) -> None:
    if isinstance(found, FactorialAnova):
        methods.say(f"The tests are of type {'II' if found.design.empty else 'III'}.")
    match found:
        case Anova() | FactorialAnova() if found.design.paired and not found.equal_var:
            methods.say(
                "Degrees of freedom within subjects were corrected for non-sphericity "
                "[Greenhouse & Geisser, 1959]."
            )
        case ModelledComparison() | ModelledFactors() if found.fit:
            say_errors(methods, found.fit)
        case RankSumTest() if found.estimate:
            methods.say("The shift is the Hodges–Lehmann estimate [Hodges & Lehmann, 1963].")
        case Levene(centre="median"):
            methods.say("Spreads were measured from the medians [Brown & Forsythe, 1974].")
        case MantelHaenszel(within=within) if found.design.basis.columns:
            methods.say("The strata were the levels of {within}.", within=within)
        case Equivalence(bounds=(low, high)):
            methods.say(f"The bounds were {words.number(low)} and {words.number(high)}.")
        case BootstrapInterval():
            methods.say(f"We drew {found.n_draws:,} resamples.")


def _say_p_value(methods: MethodsParagraph, found: Found) -> None:
    if (test := found.statistic) and test.draws:
        methods.say(f"The p-value is from {test.draws:,} random draws.")
    elif test and isinstance(test.null, NullDistribution) and test.symbol:
        methods.say("The p-value is exact.")
    is_modelled = isinstance(found, ModelledComparison | ModelledFactors)
    if test and not test.symbol and (is_modelled or found.method in _BY_COX):
        methods.say("The overall p-value joins those of the single comparisons [Simes, 1986].")
    if isinstance(found, FactorialAnova) and found.is_guarded:
        methods.say(
            "As the cells differ in size, the conclusion follows tests that allow for unequal "
            "variances [Brunner et al., 1997]."
        )
    if isinstance(found, ModelledComparison) and found.design.kind == "category":
        methods.say(
            "Each share has Wilson's interval for its effective number of cases "
            "[Korn & Graubard, 1998; Wilson, 1927]."
        )
    if isinstance(found, ModelledComparison) and (baseline := found.design.scores.baseline):
        methods.say("We held {baseline} fixed, as a covariate.", baseline=baseline)
    if found.sounder:
        how = "a parametric bootstrap" if found.sounder_by == "simulated" else "a permutation test"
        methods.say(f"As some groups are small, the conclusion follows {how}.")


def _pairs_by(found: Found) -> str:
    if found.against_control:
        return f"a test of each group against the control, corrected by {CORRECTIONS['holm']}"
    if isinstance(found, Anova):
        return _POSTHOC[found.posthoc]
    if isinstance(found, FactorialAnova):
        each = {found.posthoc_for(factor): factor for factor in found.design.factors}
        if len(each) == 1:
            return _POSTHOC[next(iter(each))]
        return ", and ".join(
            f"{_POSTHOC[how]} {'within' if factor in found.design.within else 'between'} subjects"
            for how, factor in each.items()
        )
    return f"{_PAIRS_BY.get(found.method, 'separate tests')}, corrected by {CORRECTIONS['holm']}"


def described_groups(found: Found) -> str:
    """The centre, spread and size of each of a few groups, where the estimate does not say them."""
    groups = found.groups
    fields = {"Mdn": "median"} if isinstance(found, RankSumTest) else {"M": "mean", "SD": "sd"}
    known = (isinstance(g.figures.get(name), float) for g in groups for name in fields.values())
    is_adjusted = any("unadjusted" in group.figures for group in groups)
    if is_adjusted or not (2 <= len(groups) <= _MOST_DESCRIBED and all(known)):
        return ""
    show = phrases.to_precision(groups[0].centre)
    each = (
        [
            *(f"{symbol} = {show(g.figures[name])}" for symbol, name in fields.items()),
            f"n = {g.n:,}",
        ]
        for g in groups
    )
    parts = (f"{g.label} ({', '.join(own)})" for g, own in zip(groups, each, strict=True))
    return f"The {'conditions' if found.design.paired else 'groups'} are {words.listing(parts)}."
