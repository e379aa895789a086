import polars as pl
from helpers import held_like

import statwright as sw
from contract import Case, on
from statwright.verbs.registry import VERBS

P = ("p_value",)
BOTH = ("statistic", "p_value")
REPEATED = {"by": "visit", "subject": "subject"}


def case(name, *columns, unitless=BOTH, symmetric=(), signed=(), **fixed):
    """The example's rows are a subject's visits, which count here only if the case names them."""
    verb = name if name == "compare" else f"test {name.replace('_', '-')}"
    run = on(VERBS[verb].function, *columns, structure=False, **fixed)
    label = " ".join([*columns, *(f"{key}={value}" for key, value in fixed.items())])
    return Case(verb, label, run, unitless, symmetric, signed)


def on_a_scale(*columns, **fixed):
    """``compare`` with its outcomes cut into three ordered levels."""

    def run(data, **options):
        table = sw.read(data)
        frame = table.to_polars().with_columns(
            (pl.col(name).cast(pl.Float64).abs() // 2 % 3).replace_strict(
                [0, 1, 2], ["low", "mid", "high"], default=None
            )
            for name in columns
        )
        scaled = sw.read(
            frame,
            types=dict.fromkeys(columns, "ordinal"),
            order=dict.fromkeys(columns, ("low", "mid", "high")),
        )
        return sw.compare(held_like(table, scaled), *columns, structure=False, **fixed, **options)

    return Case("compare", " ".join(["ordinal", *columns, *fixed.values()]), run)


MEANS = {"symmetric": P, "signed": ("estimate", "statistic", "cohens_d")}
SHARES = {"symmetric": P, "signed": ("risk_difference",)}
CASES = [
    case("t", "x"),
    case("t", "x", by="g", unitless=(*BOTH, "cohens_d", "cohens_d_low"), **MEANS),
    case("t", "x", by="g", equal_var=True, **MEANS),
    case("t", "x", by="g", df="conservative", **MEANS),
    case("t", "x", "y"),
    case("t", "y", "z", paired=True),
    case("z", "x", by="g", sigma=2, unitless=(), **MEANS),
    case("equivalence", "x", by="g", margin=2, unitless=(), symmetric=P, signed=("estimate",)),
    case("anova", "x", by="h", unitless=(*BOTH, "eta_squared_high")),
    case("anova", "x", by="g", symmetric=BOTH),
    case("anova", "x", by="h", equal_var=True),
    case("anova", "x", by="h", posthoc="holm"),
    case("anova", "x", by="h", equal_var=True, posthoc="bonferroni"),
    case("anova", "x", **REPEATED),
    case("anova", "x", "y", "z", paired=True),
    case("anova", "x", by=("g", "h"), symmetric=BOTH),
    case("anova", "x", "y", by="g", paired=True, symmetric=BOTH),
    case("compare", "x", "y", "z", by="g"),
    *(
        case("proportion", "u", by="g", method=m, unitless=P, **SHARES)
        for m in ("score", "wald", "exact")
    ),
    # A column that is all "no" does differ from a half, so the null here is one that it bears out.
    *(case("proportion", "u", p=0.99, method=m) for m in ("score", "wald", "exact")),
    case("fit", "h"),
    case("independence", "g", "h", symmetric=(*BOTH, "cramers_v")),
    case("independence", "u", by="g", **SHARES),
    case("fisher", "g", "h", unitless=P, symmetric=P),
    case("fisher", "u", by="g", unitless=P, **SHARES),
    case("fisher", "subject", "h", unitless=P),
    case("mcnemar", "u", "v"),
    case("mcnemar", "u", "v", exact=True),
    case("cochran", "u", **REPEATED),
    case("cochran", "h", **REPEATED),
    case("mantel_haenszel", "u", by="g", within="h", symmetric=BOTH),
    case("mantel_haenszel", "h", by="g", within="u", symmetric=BOTH),
    case("mann_whitney", "x", by="g", symmetric=P, signed=("estimate", "rank_biserial")),
    case("wilcoxon", "x", "y", unitless=(*BOTH, "rank_biserial_low")),
    case("kruskal", "x", by="h"),
    case("kruskal", "x", by="g", symmetric=BOTH),
    case("friedman", "x", **REPEATED),
    case("friedman", "x", "y", "z"),
    case("shapiro", "x"),
    case("shapiro", "x", by="g", symmetric=BOTH),
    case("levene", "x", by="g", symmetric=BOTH),
    case("permutation", "x", by="g", draws=500, unitless=P, symmetric=P, signed=("estimate",)),
    case("permutation", "x", by="h", statistic="median", draws=500, unitless=P),
    case("permutation", "u", by="g", draws=500, unitless=P, symmetric=P),
    case("permutation", "x", "y", paired=True, draws=500, unitless=P),
    case("permutation", "x", "z", statistic="correlation", draws=500),
    case("bootstrap", "x", by="g", draws=500, unitless=(), signed=("estimate",)),
    case("bootstrap", "z", statistic="median", method="percentile", draws=500, unitless=()),
    case("bootstrap", "x", "z", statistic="correlation", draws=500, unitless=("conf_low",)),
    case("compare", "x", by="g", steps=True, cite=True, unitless=(*BOTH, "p_rank_test"), **MEANS),
    case("compare", "x", by="h"),
    case("compare", "y", "z"),
    case("compare", "x", **REPEATED),
    case("compare", "u", by="g", **SHARES),
    case("compare", "u", by="h"),
    case("compare", "h", by="g", symmetric=BOTH),
    case("compare", "u", "v"),
    case("compare", "u", **REPEATED),
    case("compare", "x", by="g", cluster="subject", unitless=(*BOTH, "p_rank_test"), **MEANS),
    case("compare", "x", by=("g", "u"), cluster="subject", symmetric=BOTH),
    case("compare", "x", "y", cluster="subject"),
    case("compare", "u", by="g", survey_weights="z", **SHARES),
    case("compare", "y", by="h", per="z", baseline="x", control="p"),
    on_a_scale("x", by="g", cluster="subject"),
    on_a_scale("x", by="g"),
    on_a_scale("x", by="h"),
    on_a_scale("x", "y"),
    on_a_scale("x", **REPEATED),
]
