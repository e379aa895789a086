import numpy as np
import polars as pl
import pytest
from helpers import codes

import statwright as sw

ITEMS = list("abcd")


def answers(seed=1, n=300):
    rng = np.random.default_rng(seed)
    latent = rng.normal(size=(n, 1)) * [0.9, 0.8, 0.7, 0.6] + rng.normal(size=(n, 4)) * 0.7
    return pl.DataFrame(np.digitize(latent, [-1.5, -0.8, 0, 0.6]) + 1, ITEMS)


def test_reversing_undoes_a_reversed_wording():
    turned = answers().with_columns(-pl.col("b", "d") + 6)
    plain, keyed = sw.scale(answers(), ITEMS), sw.scale(turned, ITEMS, reverse=["b", "d"])
    assert keyed.values == pytest.approx(plain.values)
    assert keyed.tables["rows"] == plain.tables["rows"]
    assert not plain.findings


@pytest.mark.parametrize(
    ("worded", "given", "named", "advice"),
    [
        (["c"], [], ("c",), 'reverse=["c"]'),
        (["b", "d"], [], ("b", "d"), 'reverse=["b", "d"]'),
        (["a"], ["c"], ("b", "d"), 'reverse=["b", "c", "d"]'),
        ([], ["c"], ("c",), "leave out `reverse`"),
    ],
)
def test_items_that_run_the_other_way_are_named(worded, given, named, advice):
    found = sw.scale(answers().with_columns(-pl.col(worded) + 6), ITEMS, reverse=given)
    (finding,) = (f for f in found.findings if f.code == "reversed_item")
    assert (finding.columns, finding.severity) == (named, "problem")
    assert advice in finding.message
    assert finding.evidence.value == pytest.approx(sw.scale(answers(), ITEMS).alpha)


def test_an_unrelated_item_is_weak_and_not_reversed():
    data = answers().with_columns(e=answers(2)["a"])
    assert codes(sw.scale(data, *ITEMS, "e")) == ["weak_item"]


def test_scores_are_written_beside_the_rows(tmp_path):
    data = {"a": [1, 2, 4, 4, None, None], "b": [4, 4, 2, 1, 2, None], "c": [2, 1, 3, 4, 3, 1]}
    out = tmp_path / "scored.csv"
    sw.scale(data, "a", "b", "c", reverse="b", limits=[1, 5], min_items=2, output=out)
    written = pl.read_csv(out)
    assert written["b"].to_list() == data["b"]
    assert written["total"].to_list() == [5, 5, 11, 13, 10.5, None]
    assert written["score"][4] == 3.5


def test_omegas_interval_is_that_of_the_jackknife():
    data = answers(3, 40).vstack(answers(4, 40))
    whole = sw.scale(data, ITEMS)
    left_out = np.array(
        [sw.scale(data.filter(pl.int_range(80) != i), ITEMS).omega for i in range(80)]
    )
    odds = np.log(left_out / (1 - left_out))
    low, high = (np.log(end / (1 - end)) for end in (whole.omega_low, whole.omega_high))
    assert (high - low) / 2 / 1.96 == pytest.approx(np.sqrt(79 * odds.var()), rel=0.1)


def test_answers_in_words_need_one_order():
    ladder = ["never", "seldom", "sometimes", "often", "always"]
    worded = answers().select(pl.all().replace_strict(range(1, 6), ladder))
    table = sw.read(
        worded, types=dict.fromkeys(ITEMS, "ordinal"), order=dict.fromkeys(ITEMS, ladder)
    )
    assert sw.scale(table, ITEMS).alpha == pytest.approx(sw.scale(answers(), ITEMS).alpha)
    with pytest.raises(sw.StatwrightError, match="the same order in every item"):
        sw.scale(worded.with_columns(pl.col("a").replace("never", "no idea")), ITEMS)


def test_two_items_have_no_omega():
    found = sw.scale(answers(), "a", "b")
    r = found.mean_correlation
    assert (found.alpha_standardised, found.omega) == (pytest.approx(2 * r / (1 + r)), None)


@pytest.mark.parametrize(
    ("items", "options", "message"),
    [
        (["a"], {}, "at least two items"),
        (["a", "a"], {}, "each once"),
        (["a", "b"], {"reverse": "c"}, 'names "c"'),
        (ITEMS, {"limits": [1, 4]}, "a has 5, which is outside"),
        (ITEMS, {"limits": [5]}, "lowest and highest"),
        (ITEMS, {"min_items": 5}, "there are 4"),
        (["a", "mirror"], {}, "add up to the same in every row"),
    ],
)
def test_refusals(items, options, message):
    with pytest.raises(sw.StatwrightError, match=message):
        sw.scale(answers().with_columns(mirror=6 - pl.col("a")), items, **options)
