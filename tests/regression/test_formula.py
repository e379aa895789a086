import formulaic
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import statwright as sw
from statwright.models.formula.arithmetic import parse_expression
from statwright.models.formula.terms import parse_formula

FACTORS = st.sampled_from(["a", "b", "c", "d", "log(e)", "`f g`"])
SIDES = st.recursive(
    FACTORS,
    lambda inner: st.one_of(
        st.tuples(inner, st.sampled_from([" + ", ":", " * ", " - "]), inner).map("".join),
        inner.map("({})".format),
        st.tuples(inner, st.sampled_from("23")).map(lambda p: f"(({p[0]}) + h + k)**{p[1]}"),
    ),
    max_leaves=7,
)
ARITHMETIC = st.recursive(
    st.sampled_from(["a", "b", "2", "0.5"]),
    lambda inner: st.one_of(
        st.tuples(inner, st.sampled_from("+-*/"), inner).map("".join),
        inner.map("({})".format),
        inner.map("(-{})".format),
        inner.map("({})**2".format),
        inner.map("exp(-abs({}))".format),
    ),
    max_leaves=8,
)


@given(SIDES, st.sampled_from([" + z", " + z - 1", " + z + 0"]))
def test_terms_are_those_of_formulaic(side, ending):
    ours = parse_formula(f"y ~ {side}{ending}")
    terms = {frozenset(factor.label for factor in term) for term in ours.terms}
    theirs = formulaic.Formula(f"y ~ {side}{ending}").rhs
    assert terms | ({frozenset("1")} if ours.intercept else set()) == {
        frozenset(factor.expr for factor in term.factors) for term in theirs
    }
    assert parse_formula(ours.text).terms == ours.terms


@given(ARITHMETIC)
def test_arithmetic_is_that_of_formulaic_and_its_text_parses_back(text):
    import pandas as pd

    columns = {"a": np.array([1.37, 2.91]), "b": np.array([0.23, 4.19])}
    expression = parse_expression(text)
    assert parse_expression(expression.text) == expression
    ours = expression.evaluate(columns) + 0 * columns["a"]
    if "/" not in text:
        theirs = formulaic.model_matrix(f"I(0 * a + ({text})) - 1", pd.DataFrame(columns))
        assert ours == pytest.approx(theirs.to_numpy().ravel())


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("y~a*b", "y ~ a + b + a:b"),
        ("y ~ x^2 + x", "y ~ I(x**2) + x"),
        ("y ~ -1 + np.log(x)", "y ~ log(x) - 1"),
        ("y ~ . - b", "y ~ a + t"),
        ("y ~ . + offset(log(t))", "y ~ a + b + offset(log(t))"),
        ("y ~ I(a/b/-2) + I(a/(b/2))", "y ~ I(a/b/-2) + I(a/(b/2))"),
        ("Größe ~ Solar.R + `a``b` + आय", "Größe ~ Solar.R + `a``b` + आय"),
        ("y ~ factor(a)", "y ~ C(a)"),
    ],
)
def test_spellings(source, wanted):
    assert parse_formula(source, ["y", "a", "b", "t"]).text == wanted


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("y", "write the outcome"),
        ("y ~ a +", "ends where a column"),
        ("y ~ net income", "back quotes"),
        ("y ~ a / b", "ambiguous"),
        ("y ~ I(__import__('os'))", "not a function"),
        ("y ~ poly(a, 2)", "polynomial"),
        ("y ~ a + 1 | g", "in brackets of its own"),
        ("y ~ a + a:y", "both sides"),
        ("y ~ a + C(a)", "inside C"),
        ("y ~ 0", "nothing to estimate"),
        ("y ~ " + "(" * 99 + "a" + ")" * 99, "nested"),
        ("y ~ I(" + "+".join("a" * 900) + ")", "steps"),
        ("y ~ " + "*".join("abcdefghijklmnopqrst"), "2,000 terms"),
    ],
    ids=lambda text: text[:20],
)
def test_refusals_name_the_cause(source, said):
    with pytest.raises(sw.StatwrightError, match=said):
        parse_formula(source)


@given(st.text("ab ~+-*:/^()`.,1I'=", max_size=14))
def test_any_text_is_parsed_or_refused(text):
    try:
        formula = parse_formula(f"y ~ {text}", ["a", "b"])
    except sw.StatwrightError:
        return
    assert parse_formula(formula.text).terms == formula.terms
