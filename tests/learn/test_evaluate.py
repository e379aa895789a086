"""Expected values are worked by hand. tests/agreement has those from R."""

import numpy as np
import pytest
from helpers import codes, row

import statwright as sw


def test_four_counts(command):
    ran = command("evaluate --tp 20 --fp 10 --fn 4 --tn 25")
    assert "predicted positive" in ran.out
    assert "actual negative" in ran.out
    found = sw.evaluate(tp=20, fp=10, fn=4, tn=25)
    names = ("accuracy", "specificity", "f1", "false_positive_rate", "false_negative_rate")
    assert [found.values[n] for n in names] == pytest.approx(
        [45 / 59, 5 / 7, 40 / 54, 2 / 7, 1 / 6]
    )
    assert found.accuracy_baseline == pytest.approx(35 / 59)


def test_finding_nothing_is_not_hidden_by_accuracy():
    found = sw.evaluate(tp=0, fp=0, fn=11, tn=89)
    assert (found.precision, found.sensitivity, found.accuracy) == (None, 0, 0.89)
    assert "none of the 11" in found.conclusion
    assert codes(found) == ["imbalance"]


def test_labels_are_matched_by_name_and_not_by_position():
    data = {"y": ["b", "c", "c", "a", "a"], "p": ["B", "C", "B", "B", None]}
    found = sw.evaluate(data, "y", predicted="p")
    assert (found.accuracy, found.n_dropped) == (0.5, 1)
    assert row(found, "confusion", actual="a", predicted="b")["count"] == 1


def test_zeros_and_ones_are_classes_and_other_numbers_are_not():
    assert sw.evaluate({"y": [0, 1, 1], "p": [0.0, 1.0, 0.0]}, "y", predicted="p").fn == 1
    assert codes(sw.evaluate({"y": [0, 1], "p": [0.2, 0.7]}, "y", predicted="p")) == ["few_values"]
    found = sw.evaluate({"y": [0, 2, 4], "p": [1, 2, 6]}, "y", predicted="p")
    assert (found.mae, found.r_squared, found.mean_relative_error) == (1, 1 - 5 / 8, None)


def test_a_probability_column_is_for_the_class_that_it_names():
    data = {"y": ["no", "no", "yes", "yes"], "probability_no": [0.9, 0.4, 0.6, 0.2]}
    for event, wanted in ((None, "no"), ("yes", "yes")):
        found = sw.evaluate(data, "y", score="probability_no", event=event)
        assert (found.event, found.auc) == (wanted, 0.75)
        assert found.brier == pytest.approx((0.01 + 0.36 + 0.36 + 0.04) / 4)


def test_a_score_needs_a_threshold_to_give_labels():
    data = {"y": [0] * 20 + [1] * 20, "s": np.arange(40) * 2.0}
    found = sw.evaluate(data, "y", score="s")
    assert found.auc == 1 > found.auc_low
    assert not {"accuracy", "brier"} & set(found.values)
    assert sw.evaluate(data, "y", score="s", threshold=30).fp == 5
    assert "reversed_score" in codes(sw.evaluate(data, "y", score="s", event="0"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--tp 1 --fp 2", "add --fn and --tn"),
        ("--tp -1 --fp 2 --fn 1 --tn 1", "0 or more"),
        ("t.csv y --predicted p", "same labels"),
        ("t.csv y --predicted s", "probabilities in --score"),
        ("t.csv g --score s", "a column for each class"),
        ("t.csv y", "--predicted or --score"),
    ],
)
def test_mistakes_are_named(command, write, options, message):
    write("y,p,s,g\nyes,1,0.9,a\nno,0,0.2,b\nno,1,0.6,c\n")
    ran = command(f"evaluate {options}")
    assert ran.status == 2
    assert message in ran.err
