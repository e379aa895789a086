import numpy as np
import polars as pl
import pytest
from contract import example
from helpers import PENGUINS, codes

import statwright as sw

GRADES = ["low", "mid", "high"]
FRAME = example().with_columns(
    grade=pl.Series(GRADES).gather(example()["z"].cast(pl.Int64) % 3),
    again=pl.Series(GRADES).gather(example()["y"].cast(pl.Int64) % 3),
    flag=(pl.col("u") == "yes").cast(pl.Int64),
)
SCALES = {
    "types": {"grade": "ordinal", "again": "ordinal"},
    "order": {"grade": GRADES, "again": GRADES},
}
TABLE = sw.read(FRAME, **SCALES)
REPEATED = {"by": "visit", "subject": "subject"}


@pytest.mark.parametrize(
    ("columns", "options", "method", "reason"),
    [
        (["x"], {"by": "g"}, "welch_t", "a number in two independent groups"),
        (["x"], {"by": "h"}, "welch_anova", "a number in three independent groups"),
        (["x", "y"], {}, "paired_t", "two columns of the same cases"),
        (["x", "y"], {"independent": True}, "welch_t", "two independent groups"),
        (["z"], REPEATED, "repeated_anova", "three conditions of the same subjects"),
        (["x"], REPEATED, "mixed_model", "subjects that lack a condition"),
        (["x", "y", "z"], {}, "mixed_model", "if they are not, add independent=True"),
        (["x"], {"by": ["g", "h"]}, "factorial_anova", "a number under 2 factors"),
        (["grade"], {"by": "g"}, "mann_whitney", "an ordinal"),
        (["grade"], {"by": "h"}, "kruskal_wallis", "an ordinal"),
        (["grade", "again"], {}, "wilcoxon", "an ordinal"),
        (["grade"], REPEATED, "friedman", "an ordinal"),
        (["grade"], {"by": "g", "event": "high"}, "chi_square", "a category"),
        (["u"], {"by": "g"}, "chi_square", "a category"),
        (["flag"], {"by": "g"}, "chi_square", "a category"),
        (["u"], {"by": "subject"}, "fisher_exact", "an expected count under 5"),
        (["u", "v"], {}, "mcnemar", "a category"),
        (["u"], REPEATED, "cochran_q", "a category"),
        (["h"], REPEATED, "marginal_homogeneity", "a category"),
    ],
)
def test_the_analysis_follows_type_and_design_and_says_why(columns, options, method, reason):
    result = sw.compare(TABLE, *columns, **options, structure=False)
    assert result.method == method
    assert reason in result.notes[0]
    assert any(f"{name}_low" in result.values for name in result.values)
    assert result.charts


def test_zeros_and_ones_declared_as_numbers_stay_numbers():
    table = sw.read(FRAME.drop("subject"), types={"flag": "number"})
    assert sw.compare(table, "flag", by="g").method == "welch_t"


def test_the_estimate_is_a_difference_of_shares_under_fisher_too():
    data = {"arm": [*"aaaabbbb"], "cured": [*"yyynynnn"]}
    result = sw.compare(data, "cured", by="arm")
    assert (result.method, result.estimate) == ("fisher_exact", 0.5)


def test_a_mean_that_ranks_contradict_gets_a_caution():
    data = {"a": [*np.linspace(0, 1, 99), 500], "b": np.linspace(0.5, 1.5, 100)}
    result = sw.compare(data, "a", "b", independent=True)
    assert result.method == "welch_t"
    assert {"skewed", "rank_test_differs"} <= {*codes(result)}


def test_charts_do_not_grow_with_the_rows():
    def marks(n):
        data = {"y": np.random.default_rng(1).standard_t(3, n), "g": np.arange(n) % 2}
        return sum(
            len(layer.x) for chart in sw.compare(data, "y", by="g").charts for layer in chart.layers
        )

    assert marks(200_000) < 140


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        (["x"], {}, "`by`"),
        (["x", "g"], {}, "name the second with `by`"),
        (["u", "h"], {}, "no label in common"),
        (["x", "y"], {"by": "g", "independent": True}, "one column with `by`"),
        (["x"], {"by": "h", "alternative": "less"}, "more than two groups"),
        (["x"], {"by": "g", "subject": "subject"}, "more than one row"),
        (["x"], {"by": "gg"}, 'Did you mean "g"'),
    ],
)
def test_refusals_name_the_cause(columns, options, message):
    with pytest.raises(sw.StatwrightError, match=message):
        sw.compare(TABLE, *columns, **options)


def test_the_command_reads_like_an_answer(command):
    lines = command(f"compare {PENGUINS} body_mass_g --by sex").out.splitlines()
    # R: t.test(body_mass_g ~ sex, penguins)
    assert lines[0].startswith(
        "Mean body_mass_g is 683 lower for female than for male (95% CI 526 to 841)."
    )
    method = "Welch's t-test: t(323.9) = -8.55, p < 0.001, d = -0.94"
    assert any(line.startswith(method) for line in lines)
    assert lines[-1] == "In R: t.test(body_mass_g ~ sex, d)"
