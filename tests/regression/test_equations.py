"""Predictions from typed coefficients and typed values. The answers are arithmetic by hand."""

from math import exp

import pytest
from helpers import codes

import statwright as sw

HOUSES = {"size": [100, 40, None], "net rent": [1, 2, 3], "town": ["Leeds", "York", "York"]}


@pytest.mark.parametrize(
    ("equation", "wanted"),
    [
        ("price = 30 + 2.5*size", [280, 130]),
        ("ŷ = −30 + 2.5 size − 1e-2size²", [120, 54]),
        ("price ~ 1 + 2×size:`net rent` - 4 town[leeds]", [197, 161]),
        ("ln(price) = 1 + 0.5 ln(size)", [exp(1) * 10, exp(1) * 40**0.5]),
        ("logit(p) = -2 + 0.02*size", [0.5, 1 / (1 + exp(1.2))]),
        ("sqrt(y) = -5 + size/10", [25, None]),
    ],
)
def test_an_equation_reads_as_books_print_it(equation, wanted):
    found = sw.predict(equation, HOUSES)
    assert [one["predicted"] for one in found.tables["predictions"]] == pytest.approx(
        [*wanted, None]
    )
    assert "extrapolated" not in found.table.columns


@pytest.mark.parametrize(
    ("equation", "cause"),
    [
        ("price ~ size + `net rent`", "needs columns and their coefficients"),
        ("exp(y) = 2*size", "write the outcome"),
        ("y = 1,200 + 2*size", '"," stands where'),
        ("y = 2*sise", 'Did you mean "size"'),
        ("y = 2*town", "a number is needed"),
    ],
)
def test_a_slip_in_an_equation_is_named(equation, cause):
    with pytest.raises(sw.StatwrightError, match=cause):
        sw.predict(equation, HOUSES)


def test_a_misspelt_label_does_not_pass_for_the_baseline_unseen():
    assert "unseen_level" in codes(sw.predict("y = 1 + 2*town[Leds]", HOUSES))


def test_typed_values_stand_for_a_row(command):
    fit, at = sw.regress(sw.penguins(), "body_mass_g ~ bill_depth_mm + sex"), {"bill_depth_mm": 17}
    (wanted,) = fit.predict({"bill_depth_mm": [17], "sex": ["male"]}).tables["predictions"]
    assert sw.predict(fit, at=at | {"sex": "male"}).estimate == wanted["predicted"]
    with pytest.raises(sw.StatwrightError, match="needs a value for sex too"):
        sw.predict(fit, at=at)
    ran = command('predict "y = 3 + x/2" --at x=-999')
    assert "For x = -999, the predicted y is -496.5." in ran.out
