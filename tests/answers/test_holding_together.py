"""Other columns held fixed together, and those that must not be. Figures are checked by lstsq."""

import numpy as np
import pytest
from helpers import codes, in_batches

import statwright as sw

DOUBTS = {"simpson", "weakened", "second_outcome"}


def finding(result, code):
    (found,) = [f for f in result.findings if f.code == code]
    return found


def slope(y, *columns):
    return np.linalg.lstsq(np.column_stack([*columns, np.ones(len(y))]), y)[0][0]


def two_confounders(effect=0.0, n=300):
    a, b, c, d, own, rest = np.random.default_rng(1).normal(size=(6, n))
    x = a + b + own
    return {"c": c, "x": x, "a": a, "d": d, "b": b, "y": effect * x + a + b + rest}


def test_two_confounders_are_named_with_both_figures():
    data = two_confounders()
    result, (y, x, a, b) = sw.regress(data, "y ~ x"), (data[name] for name in "yxab")
    held = finding(result, "simpson").evidence
    assert min(slope(y, x, a), slope(y, x, b)) > slope(y, x) / 2
    assert held.columns == ("a", "b")
    assert (held.overall, held.within) == pytest.approx((slope(y, x), slope(y, x, a, b)))
    assert (
        f"together: the slope goes from {held.overall:.3f} to {held.within:.3f}"
        in result.conclusion
    )
    assert sw.regress(in_batches(data), "y ~ x").conclusion == result.conclusion


def test_every_verb_holds_them_together():
    data = two_confounders()
    groups = {**data, "x": np.where(data["x"] > 0, "high", "low")}
    events = {**data, "y": 1 * (data["y"] > 0)}
    times = {**data, "y": np.exp(-data["y"]), "died": 1 * (np.arange(300) % 5 > 0)}
    for result in (
        sw.correlate(data, "x", "y"),
        sw.compare(groups, "y", by="x"),
        sw.regress(events, "y ~ x"),
        sw.regress(times, "y ~ x", status="died"),
    ):
        assert set(finding(result, "simpson").evidence.columns) == {"a", "b"}


def test_a_logistic_model_gives_its_own_figures():
    data = two_confounders()
    data["y"] = 1 * (data["y"] > 0)
    held = finding(sw.regress(data, "y ~ x"), "simpson").evidence
    wider = sw.regress(data, "y ~ x + a + b", challenge=False)
    assert held.within == pytest.approx(np.exp(wider.coefficients[1]))


def test_confounders_that_act_only_as_a_product():
    a, b, c, own, rest = np.random.default_rng(1).normal(size=(5, 300))
    data = {"x": a * b + own, "y": a * b + rest, "a": a, "b": b, "c": c}
    assert finding(sw.correlate(data, "x", "y"), "simpson").evidence.columns == ("a", "b")


def test_an_effect_that_halves_but_stays_clear_is_told():
    result = sw.regress(two_confounders(0.45), "y ~ x")
    assert "loses over half its size once a and b" in result.conclusion
    assert "weakened" in codes(result)


def test_an_effect_that_stands_says_what_is_left_of_it():
    data = two_confounders(2.0)
    result = sw.regress(data, "y ~ x")
    left = slope(*(data[name] for name in "yxabcd")) / slope(data["y"], data["x"])
    assert result.conclusion.endswith(f"held fixed, {left:.0%} of the link with x is left.")
    assert not DOUBTS.intersection(codes(result))


def test_gaps_in_idle_columns_cost_no_rows():
    data = two_confounders()
    data["c"][:140] = data["d"][160:] = data["a"][::10] = np.nan
    result = sw.regress(data, "y ~ x")
    assert "once a and b are held" in result.conclusion
    assert "in the 270 rows that have them" in result.conclusion


def ratings():
    rng = np.random.default_rng(2)
    group = np.arange(300) % 2
    trait = rng.normal(size=300) + group
    items = np.clip(np.rint(2.5 + trait + 0.8 * rng.normal(size=(5, 300))), 1, 5)
    return items, {"group": np.where(group, "b", "a"), "age": rng.normal(40, 9, 300)}


@pytest.mark.parametrize(
    ("names", "scoring"),
    [
        ("q1 q2 q3 q4 q5", lambda items: items.sum(axis=0)),
        ("q1 q2 q3 q4", lambda items: items.mean(axis=0)),
        ("sleep mood worry energy focus", lambda items: (items.mean(axis=0) * 2 / 3).round(1)),
        ("sleep mood worry energy", lambda items: items.sum(axis=0)),
    ],
)
def test_the_items_of_a_scale_are_left_free(names, scoring):
    items, data = ratings()
    data |= dict(zip(names.split(), items, strict=False)) | {"score": scoring(items)}
    result = sw.compare(data, "score", by="group")
    assert "With age held fixed" in result.conclusion
    assert not DOUBTS.intersection(codes(result))
    assert any("(overlap with score)" in note for note in result.notes)


def test_so_are_the_fellows_of_an_item():
    items, data = ratings()
    data |= {f"q{at}": item for at, item in enumerate(items)}
    assert "With age held fixed" in sw.compare(data, "q0", by="group").conclusion


def test_so_are_the_terms_of_a_sum_or_a_ratio():
    x, labour, parts = np.random.default_rng(3).normal(size=(3, 200))
    labour, parts = 20 + 3 * x + labour, 10 + parts
    for y in (labour + parts, (100 * labour / parts).round(1)):
        result = sw.regress({"y": y, "x": x, "labour": labour, "parts": parts}, "y ~ x")
        assert result.conclusion.endswith("No other column could be held fixed.")


def test_a_second_outcome_is_an_open_question():
    rng = np.random.default_rng(4)
    law = np.arange(200) % 2
    risk = rng.normal(1, 0.12, 200) - 0.25 * law
    drivers, front = rng.poisson([[1700], [800]] * (risk + rng.normal(0, 0.05, (2, 200))))
    data = {"drivers": drivers, "front": front, "law": law}
    result = sw.compare(data, "drivers", by="law")
    assert "open question, since front may be a second outcome" in result.conclusion
    assert DOUBTS.intersection(codes(result)) == {"second_outcome"}
    data["population"] = data.pop("front")
    assert "second_outcome" not in codes(sw.compare(data, "drivers", by="law"))
