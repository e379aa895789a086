"""Steps, citations and help, for every test, from the command."""

import re

import pytest
from contract import example

import statwright as sw
from statwright.verbs.registry import VERBS

LONG = "--by visit --subject subject"
LINES = {
    "t": "x --by g",
    "z": "x --sigma 2 --mu 10",
    "anova": f"x {LONG}",
    "equivalence": "x y --paired --margin 1",
    "proportion": "u --method exact",
    "fit": "h",
    "independence": "h u",
    "fisher": "u g",
    "mcnemar": "u v",
    "cochran": f"u {LONG}",
    "mantel-haenszel": "u --by g --within h",
    "mann-whitney": "x --by g",
    "wilcoxon": "x y",
    "kruskal": "x --by h",
    "friedman": f"x {LONG}",
    "shapiro": "z",
    "levene": "x --by h",
    "permutation": "x --by g --draws 500",
    "bootstrap": "x --draws 500",
}


def test_every_test_is_listed():
    listed = {name[5:] for name in VERBS if name.startswith("test ")}
    assert listed == {*LINES} == {name.replace("_", "-") for name in sw.test.__all__}


@pytest.mark.parametrize("name", LINES)
def test_every_test_has_steps_a_citation_and_an_r_call(command, name):
    example().write_csv("t.csv")
    result = command(f"test {name} t.csv {LINES[name]} --steps --cite --no-structure --json").json
    steps = {step["step"]: step["text"] for step in result["tables"]["steps"]}
    wanted = ["Hypotheses", "Conditions", "Working", "P-value", "Decision"]
    assert list(steps) == (wanted[1:3] if name == "bootstrap" else wanted)
    assert re.search(r"= \(?-?\d", steps["Working"])
    assert result["values"]["citation"]
    assert result["r_call"]
    said = " ".join([result["conclusion"], *steps.values(), *result["notes"]])
    assert not re.search(r"accept|no difference|cause|\bnan\b|None", said)


def test_the_working_has_these_numbers_in_it():
    result = sw.test.t(mean=97.32, sd=16.98, n=100, mu=93.29, steps=True)
    assert "t = (x̄ − μ₀) / SE = (97.32 − 93.29) / 1.698 = 2.373" in str(result)
    assert "█" in str(result)
    assert "█" not in result.to_html(static=True)


@pytest.mark.parametrize(
    ("alternative", "left", "right"), [("two-sided", 1, 1), ("less", 1, 0), ("greater", 0, 1)]
)
def test_the_tested_tail_is_the_shaded_one(alternative, left, right):
    result = sw.test.z(mean=1, sigma=1, n=1, alternative=alternative, steps=True)
    shaded = result.charts[-1].layers[0].y
    assert (shaded[0] > 0, shaded[-1] > 0) == (left, right)


@pytest.mark.parametrize(
    ("test", "figures", "citation"),
    [
        # R: t.test, chisq.test and effectsize, on data with these summaries.
        (
            sw.test.t,
            {"mean": 97.32, "sd": 16.98, "n": 100, "mu": 93.29},
            "t(99) = 2.37, p = .020, d = 0.24, 95% CI [0.04, 0.44]",
        ),
        (
            sw.test.independence,
            {"table": [[2, 23, 36], [71, 50, 37]]},
            "χ²(2, N = 219) = 40.13, p < .001, V = .43, 95% CI [.29, .56]",
        ),
    ],
)
def test_citations_follow_apa_style(test, figures, citation):
    assert test(**figures, cite=True).citation == citation


def test_an_exact_p_value_on_a_threshold_is_on_it():
    result = sw.test.fisher(table=[[3, 0], [0, 3]], alternative="greater")
    assert result.p_value == 0.05
    assert "There is evidence" in result.conclusion


def test_shared_options_reach_the_help(command):
    assert "APA style" in command("test kruskal --help").out


def test_adjust_keeps_gaps_in_place(command):
    rows = command("adjust 0.01,,NA,0.04 --json").json["tables"]["tests"]
    assert [row["p_adjusted"] for row in rows] == [0.02, None, None, 0.04]
    assert [row["rejected"] for row in rows] == [True, None, None, True]


@pytest.mark.parametrize(
    ("values", "message"),
    [("0,04", "decimals"), ("0.2,1.5", "number 2 is 1.5"), ("NA", "at least one")],
)
def test_adjust_refuses_what_is_no_p_value(command, values, message):
    assert message in command(f"adjust {values}").err
