"""The records below the verbs, and the way from them to a result."""

import numpy as np
import pytest
from helpers import codes

import statwright as sw
from statwright.analysis.inference.compare.choice import GroupQuestion, chosen_test
from statwright.analysis.inference.designs import sources
from statwright.analysis.inference.designs.layout import GroupLayout
from statwright.analysis.inference.facts.anova import anova
from statwright.analysis.inference.figures import Asked
from statwright.core.blocks import Grid

TWO = {"g": [*"aaaabbbbb"], "y": [5, 7, 8, 9, 1, 2, 3, 6, 4]}


def test_a_comparison_gives_its_facts_without_a_result():
    question = GroupQuestion(GroupLayout(("y",), "g"), "number", Asked(), seed=1)
    found = chosen_test(sw.read(TWO), question)
    # R: t.test(c(5, 7, 8, 9), c(1, 2, 3, 6, 4))
    assert found.deciding_p == pytest.approx(0.0127403844311825)
    assert found.estimate.ends == pytest.approx((1.1729349690585897, 6.9270650309414101))
    assert [(group.label, group.centre.value) for group in found.groups] == [
        ("a", 7.25),
        ("b", 3.2),
    ]
    with pytest.raises(AttributeError):
        found.estimate = None


def test_pairs_are_typed_estimates():
    found = anova(
        sources.typed_means([2, 3, 7], [1, 1, 1], [3, 3, 3]), Asked(), seed=1, equal_var=True
    )
    first = found.pairs[0]
    # R: TukeyHSD(aov(y ~ g)), on y = c(1:3, 2:4, 6:8), which gives the second minus the first
    assert (first.name, first.gap.value) == ("group 1 − group 2", -1)
    assert (first.gap.low, first.p_adjusted) == pytest.approx(
        (-3.50523558204, 0.482727279503), rel=1e-6
    )


def test_a_caution_carries_the_figure_that_it_rests_on():
    (skewed,) = sw.test.t({"y": [1, 2, 3, 2, 1, 2, 3, 2, 1, 2, 90]}, "y").findings
    # R: n / ((n - 1) * (n - 2)) * sum(scale(y)^3)
    assert skewed.evidence.value == pytest.approx(3.31240916346)
    # By hand: the smallest expected count is 4 × 4 / 8.
    (sparse,) = sw.test.independence(table=[[3, 1], [1, 3]]).findings
    assert (sparse.evidence.value, sparse.evidence.limit) == (2, 5)


@pytest.mark.parametrize(
    "run",
    [
        lambda: sw.test.anova(mean=[1, 2, 4], sd=[1, 1, 1], n=[9, 9, 9], equal_var=True),
        lambda: sw.test.independence(table=[[2, 23, 36], [71, 50, 37]]),
        lambda: sw.test.proportion(successes=[3, 9, 14], n=[20, 20, 20]),
        lambda: sw.test.fit(counts=[9, 20]),
        lambda: sw.test.mantel_haenszel(table=[[10, 5, 4, 8], [6, 9, 3, 12]]),
    ],
)
def test_tables_hold_numbers_beside_their_labels(run):
    sides = [block.sides for block in run().blocks if isinstance(block, Grid)]
    assert sides
    assert all(own == "l" + "r" * (len(own) - 1) for own in sides)


def test_columns_and_figures_may_come_as_any_list():
    wide = {"a": [3, 5, 6, 9, 9], "b": [2, 3, 3, 5, 4]}
    assert sw.compare(wide, ["a", "b"]) == sw.compare(wide, "a", "b")
    assert sw.test.t(TWO, ["y"], by=["g"]) == sw.test.t(TWO, "y", by="g")
    as_arrays = sw.test.z(mean=np.array([1, 2]), n=(4, 9), sigma=np.array([2]))
    assert as_arrays == sw.test.z(mean=[1, 2], n=[4, 9], sigma=2)


def test_a_p_value_on_the_threshold_is_as_clear_to_the_challenges_as_to_the_conclusion():
    # R: fisher.test(matrix(c(3, 0, 0, 3), 2))
    result = sw.compare({"g": [*"aaabbb"], "y": [*"yyynnn"]}, "y", by="g", level=0.9)
    assert result.p_value == 0.1
    assert "There is evidence" in result.conclusion
    assert "inconclusive" not in codes(result)
