import numpy as np
import polars as pl
import pytest
from helpers import codes, published, row

import statwright as sw

MASS = "body_mass_g ~ species + sex"


def fit(formula=MASS, data=None, **options):
    return sw.regress(sw.penguins() if data is None else data, formula, challenge=False, **options)


def test_one_grouping_gives_the_plain_means_and_tukeys_pairs():
    adjusted = fit("body_mass_g ~ species", means="species", errors="classical")
    plain = sw.test.anova(sw.penguins(), "body_mass_g", by="species", equal_var=True)
    assert [r["estimate"] for r in adjusted.tables["means"]] == pytest.approx(
        [r["mean"] for r in plain.tables["groups"]]
    )
    for field in ("estimate", "conf_low", "p_adjusted"):
        ours, theirs = ([r[field] for r in one.tables["pairs"]] for one in (adjusted, plain))
        assert ours == pytest.approx(theirs)
    assert adjusted.charts[0].title == "Adjusted means of body_mass_g by species"


def test_means_do_not_depend_on_the_coding():
    formulas = "sex * species", 'C(species, "Gentoo") * sex', "species:sex - 1"
    each = [fit(f"body_mass_g ~ {terms}", means="species") for terms in formulas]
    first, *others = (row(one, "means", group="Chinstrap") for one in each)
    for other in others:
        assert other == pytest.approx(first)


def test_an_empty_cell_has_no_mean_and_the_rest_are_compared():
    result = fit("body_mass_g ~ species * island", means="species", within="island")
    assert row(result, "means", group="Gentoo", within="Dream")["estimate"] is None
    pair = row(result, "pairs", first="Adelie", second="Chinstrap", within="Dream")
    assert 0 < pair["p_value"] < pair["p_adjusted"]
    assert "not_estimable" in codes(result)


def test_a_gap_can_be_known_where_its_means_are_not():
    result = fit("body_mass_g ~ sex + species * island", means="sex")
    assert [r["estimate"] for r in result.tables["means"]] == [None, None]
    slope = row(result, "coefficients", term="sex[male]")["estimate"]
    assert result.tables["pairs"][0]["estimate"] == pytest.approx(-slope)


def test_means_across_an_interaction_say_so():
    formula = "body_mass_g ~ species * sex"
    assert "hidden_interaction" in codes(fit(formula, means="species"))
    apart = fit(formula, means="species", within="sex")
    assert "hidden_interaction" not in codes(apart)
    assert apart.conclusion.startswith("The gaps by species differ with sex (F(2, 327)")


def test_a_straight_lines_average_effect_is_its_coefficient():
    result = fit("body_mass_g ~ flipper_length_mm + sex", marginal=True)
    for effect in result.tables["marginal_effects"]:
        own = row(result, "coefficients", term=effect["term"])
        for field in ("estimate", "std_error", "conf_low"):
            assert effect[field] == pytest.approx(own[field], rel=1e-6)


def test_means_pool_over_imputations():
    result = fit(means="sex", missing="impute", imputations=3)
    own, (pair,) = row(result, "coefficients", term="sex[male]"), result.tables["pairs"]
    assert (pair["std_error"], pair["df"]) == pytest.approx((own["std_error"], own["df"]))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"means": "island"}, "no predictor"),
        ({"means": "bill_depth_mm"}, "is a number"),
        ({"within": "sex"}, "needs `means` or `marginal`"),
        ({"contrast": "1,-1"}, "needs the groups"),
        ({"means": "sex", "within": "sex"}, "Name sex once"),
        ({"means": "species", "contrast": "1,-1"}, "has 2 weights"),
        ({"means": "species", "contrast": "Adelie + Gentoo - Chinstrap"}, "add up to 0"),
        ({"means": "species", "contrast": "Adelie * Gentoo - Chinstrap"}, "weighted sum"),
        ({"means": "species", "contrast": "Adelie - Gento"}, 'Did you mean "Gentoo"'),
        ({"means": "species", "contrast": "Adelie -"}, "no sum of groups"),
    ],
)
def test_bad_questions_are_refused(options, words):
    with pytest.raises(sw.StatwrightError, match=words):
        fit(f"{MASS} + bill_depth_mm", **options)


def test_an_ancova_names_its_unequal_slopes_and_no_square():
    result = fit("Postwt ~ Treat + Prewt", published("MASS", "anorexia"), means="Treat")
    (finding,) = [f for f in result.findings if f.code in ("unequal_slopes", "nonlinear")]
    assert "(p = 0.007)" in finding.message
    assert "Add Prewt:Treat" in finding.message
    assert "the gaps by Treat depend on Prewt" in result.conclusion


@pytest.mark.parametrize(
    ("shape", "wanted"),
    [
        (lambda x, g: x * g, ["unequal_slopes"]),
        (lambda x, g: x**2 / 2, ["nonlinear"]),
        (lambda x, g: x + g, []),
    ],
)
def test_a_curve_and_unequal_slopes_are_told_apart(shape, wanted):
    rng = np.random.default_rng(3)
    g = np.arange(400) % 2
    x = rng.normal(2 * g)
    data = pl.DataFrame({"g": g, "x": x, "y": shape(x, g) + rng.normal(size=400)})
    found = codes(fit("y ~ g + x", data))
    assert [code for code in found if code in ("unequal_slopes", "nonlinear")] == wanted


def test_the_table_of_terms_names_its_errors_and_has_a_residual():
    robust, classical = repr(fit()), repr(fit(errors="classical"))
    assert "Type II F tests, with HC3 errors" in robust
    assert 'For the textbook table, give errors="classical"' in robust
    assert "Type II F tests, with classical errors" in classical
    # R: deviance(lm(body_mass_g ~ species + sex, penguins))
    assert "Residual 32,979,185 329" in " ".join(classical.split())
