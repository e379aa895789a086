"""Models with random terms. Their agreement with R is in tests/agreement/cases_mixed.py."""

import json
import re
from functools import cache, partial

import numpy as np
import polars as pl
import pytest
from helpers import FIXTURES, assert_same, codes, in_batches, row

import statwright as sw
from statwright.models.formula.terms import parse_formula
from statwright.numerics import ascent
from statwright.numerics.effects import EffectFactor, EffectLayout, sparse_rows

fit = partial(sw.regress, challenge=False)


@cache
def study(seed=1, units=24, each=6, slope_sd=0.6):
    """Each id has a level, a slope on x and an arm. Ids lie within sites, and cross items."""
    rng = np.random.default_rng(seed)
    ids, item = np.repeat(np.arange(units), each), np.tile(np.arange(each), units)
    x, level = rng.normal(size=units * each), rng.normal(0, 1.2, units)[ids]
    y = level + rng.normal(1, slope_sd, units)[ids] * x + rng.normal(size=len(x))
    y += rng.normal(0, 0.7, units)[ids // 4] + rng.normal(0, 0.7, each)[item]
    return pl.DataFrame(
        {
            "y": y,
            "x": x,
            "id": [f"p{at:02}" for at in ids],
            "site": [f"s{at // 4}" for at in ids],
            "item": item,
            "arm": np.where(ids % 2, "b", "a"),
            "won": np.where(x + level + rng.logistic(size=len(x)) > 0, "yes", "no"),
            "k": rng.poisson(np.exp(1 + x / 3 + level / 2)),
            "line": np.arange(len(x)),
        }
    )


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("y ~ (1|g)", "y ~ (1 | g)"),
        ("y ~ (x | g) + x - 1", "y ~ x + (1 + x | g) - 1"),
        ("y ~ (1|g) + (x - 1|g)", "y ~ (1 | g) + (0 + x | g)"),
        ("y ~ (a*b || g:h)", "y ~ (1 + a + b + a:b || g:h)"),
        ("y ~ (1 | a/b/c)", "y ~ (1 | a) + (1 | a:b) + (1 | a:b:c)"),
        ("y ~ (C(t) | factor(`my id`)) + (a + b)", "y ~ a + b + (1 + C(t) | `my id`)"),
        ("y ~ . + (log(x) | g)", "y ~ x + (1 + log(x) | g)"),
    ],
)
def test_random_terms_are_read_and_spelled(source, text):
    formula = parse_formula(source, ["x", "g"])
    assert formula.text == text
    assert parse_formula(text).random == formula.random


def test_a_balanced_design_gives_the_analysis_of_variance():
    """By hand: the variances from the mean squares, and each stratum's own degrees of freedom."""
    y = study()["y"].to_numpy().reshape(24, 6)
    within, between = y.var(axis=1, ddof=1).mean(), 6 * y.mean(axis=1).var(ddof=1)
    result, among = fit(study(), "y ~ (1 | id)"), (between - within) / 6
    assert result.method == "mixed_linear"
    assert [r["variance"] for r in result.tables["variances"]] == pytest.approx([among, within])
    assert result.icc == result.conditional_r_squared == pytest.approx(among / (among + within))
    shrunk = (1 - within / between) * (y.mean(axis=1) - y.mean())
    assert [r["estimate"] for r in result.tables["units"]] == pytest.approx(shrunk)
    strata = fit(study(), "y ~ arm + C(item) + (1 | id)").tables["terms"]
    assert [r["df_residual"] for r in strata] == pytest.approx([22, 115])


def test_shares_of_variance_follow_nakagawa_and_johnson():
    result, x = fit(study(), "y ~ x + (x | id)"), study()["x"].to_numpy()
    first, slope, residual = (r["sd"] for r in result.tables["variances"])
    r = result.tables["correlations"][0]["estimate"]
    random = np.mean(first**2 + 2 * r * first * slope * x + (slope * x) ** 2)
    fixed = np.var(result.coefficients[1] * x, ddof=1)
    shares = np.array([fixed, fixed + random]) / (fixed + random + residual**2)
    assert [result.marginal_r_squared, result.conditional_r_squared] == pytest.approx(shares)
    logistic = fit(study(), "won ~ x + (1 | id)")
    among = logistic.tables["variances"][0]["variance"]
    assert logistic.icc == pytest.approx(among / (among + np.pi**2 / 3))


@pytest.mark.parametrize("nested", [(0,), (0, 1), (1,), (2,)])
def test_the_sparse_factor_is_the_dense_one(nested):
    rng, n, shapes = np.random.default_rng(2), 90, ((12, 2), (3, 3), (5, 1))
    inner, layout = rng.integers(0, 12, n), EffectLayout(shapes, nested)
    parts = zip((inner, inner // 4, rng.integers(0, 5, n)), layout.spans, shapes, strict=True)
    places = np.hstack([span.start + u[:, None] * k + np.arange(k) for u, span, (_, k) in parts])
    z = sparse_rows(rng.normal(size=places.shape), places, layout.size)
    factor = EffectFactor(layout, (z.T @ z).tocsr(), [rng.normal(size=(k, k)) for _, k in shapes])
    standard = (z @ factor.root).toarray()
    inverse = np.linalg.inv(standard.T @ standard + np.eye(layout.size))
    assert factor.log_determinant == pytest.approx(-np.linalg.slogdet(inverse)[1])
    assert factor.solve(np.eye(layout.size)) == pytest.approx(inverse)
    assert factor.variances(z) == pytest.approx(np.diag(standard @ inverse @ standard.T))
    assert factor.unit_covariances()[1][2] == pytest.approx(inverse[30:33, 30:33])


@pytest.mark.parametrize("formula", ["y ~ x + (x | id)", "won ~ x + (1 | id)"])
def test_a_distant_origin_and_other_units_change_nothing(formula):
    moved = study().with_columns(x=pl.col("x") * 1e3 + 1.7e9, y=pl.col("y") * 1e-4 + 1e3)
    found, wanted = (row(fit(data, formula), "coefficients", term="x") for data in (moved, study()))
    for field in ("statistic", "df"):
        assert_same(found[field], wanted[field], 1e-5)


def test_units_may_differ_far_more_than_rows_do():
    apart = study().with_columns(pl.col("y") + 1e4 * (pl.col("line") // 6 % 7))
    mixed, within = fit(apart, "y ~ x + (1 | id)"), fit(apart, "y ~ x + id", errors="classical")
    assert mixed.converged
    for field in ("estimate", "std_error", "df"):
        assert row(mixed, "coefficients", term="x")[field] == pytest.approx(
            row(within, "coefficients", term="x")[field], rel=1e-3
        )


def test_a_number_can_be_both_a_slope_and_a_grouping():
    copied = study().with_columns(copy=pl.col("item"))
    found, wanted = (fit(copied, f"y ~ item + (1 | {name})") for name in ("item", "copy"))
    assert found.covariance == pytest.approx(wanted.covariance)
    assert found.predict({"item": [2, 2.5]}).table.to_polars()["new_units"].to_list() == [0, 1]


def test_gaps_and_aliased_terms_are_left_out_and_said():
    gappy = study().with_columns(twice=2 * pl.col("x"), id=pl.col("id").replace("p03", None))
    found, wanted = (
        fit(gappy, "y ~ x + twice + (x | id)"),
        fit(gappy.drop_nulls(), "y ~ x + (x|id)"),
    )
    assert {"collinear", "rows_dropped"} <= set(codes(found))
    assert_same(found.tables["variances"], wanted.tables["variances"], 1e-6)
    predicted = (one.predict(gappy.head(8)).tables["predictions"] for one in (found, wanted))
    assert_same(*predicted, 1e-6)


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("y ~ x + 1 | id", {}, "in brackets of its own"),
        ("y ~ x * (1 | id)", {}, "in brackets of its own"),
        ("y ~ (0 | id)", {}, "before a |, write 1"),
        ("y ~ (1 | id + site)", {}, "a term of its own"),
        ("y ~ (1 | )", {}, "a column that groups the rows"),
        ("y ~ (1 | y)", {}, "on both sides"),
        ("y ~ (1 | idd)", {}, 'Did you mean "id"'),
        ("y ~ x + (1 | line)", {}, "line has one row for each of its 144 levels"),
        ("won ~ x + (1 | id:item)", {}, "id:item has one row for each"),
        ("k ~ x + (1 | line)", {"family": "negbin"}, "one row for each"),
        ("y ~ (C(item) | id)", {}, "144 effects for 144 rows"),
        ("y ~ x + (1 | same)", {}, "same has one level"),
        ("y ~ id + (1 | id)", {}, "already give each level of id its own Intercept"),
        ("y ~ arm + (arm | id)", {}, "arm[b] is the same in all rows of a level of id"),
        ("y ~ (1 | id) + (x | id)", {}, "two terms let Intercept vary by id"),
        ("y ~ (1 | id) + (1 | site:id)", {}, "group the rows in the same way"),
        ("y ~ (x + I(2 * x) | id)", {}, "determine each other"),
        ("trait ~ x + (1 | id)", {}, "leaves no residual variance"),
        ("I(2 * x + 0 * y) ~ x + (1 | id)", {}, "leaves no residual variance"),
        ("arm ~ x + (1 | id)", {}, "arm is the same in all rows of a level of id"),
        ("won ~ tells + (1 | id)", {}, "there is separation: tells"),
        ("site ~ x + (1 | item)", {}, "a multinomial model takes no random terms"),
        ("y ~ x + (1 | id)", {"cluster": "site"}, "and so does `cluster`"),
        ("y ~ x + (1 | id)", {"errors": "hc3"}, "Keep one of the two"),
        ("y ~ x + (1 | id)", {"ar1": True}, "Keep one of the two"),
        ("y ~ x + (1 | id)", {"missing": "impute"}, "as if the rows were independent"),
        ("y ~ x + (1 | id)", {"missing": "ml"}, "as if the rows were independent"),
    ],
)
def test_what_cannot_be_fitted_is_refused_with_the_cause(formula, options, words):
    more = {"same": 1, "trait": pl.col("y").mean().over("id"), "tells": pl.col("won") == "yes"}
    with pytest.raises(sw.StatwrightError, match=re.escape(words)):
        fit(study().with_columns(**more), formula, **options)


def test_work_past_a_limit_is_refused():
    with pytest.raises(sw.StatwrightError, match="every row of a logistic model with random"):
        fit(in_batches(study(), 50, room=8000), "won ~ x + (1 | id)")
    line = np.arange(30_000)
    crossed = {"y": np.sin(line), "a": line % 9001, "b": line // 3}
    with pytest.raises(sw.StatwrightError, match="9,001 effects of a are crossed"):
        fit(crossed, "y ~ (1 | a) + (1 | b)")


def message(result, code):
    (found,) = [finding.message for finding in result.findings if finding.code == code]
    return found


def test_a_singular_fit_says_what_to_simplify():
    level = study().with_columns(pl.col("y") - pl.col("y").mean().over("id"))
    none, plain = fit(level, "y ~ arm + (1 | id)"), fit(level, "y ~ arm", errors="classical")
    assert none.singular
    assert "singular" in none.conclusion
    assert "Leaving out their term" in message(none, "singular_fit")
    assert none.covariance == pytest.approx(plain.covariance)
    assert none.df_residual == pytest.approx(plain.df_residual)
    steps, noise = pl.col("line") // 6 % 5, (pl.col("item") - 2.5) ** 2 * (pl.col("line") // 6 % 2)
    fanned = study().with_columns(y=steps * (1 + pl.col("item")) + noise - noise.mean().over("id"))
    tied = fit(fanned, "y ~ item + (item | id)")
    assert "Intercept and item have a correlation of 1" in message(tied, "singular_fit")


def test_a_fit_that_did_not_converge_says_so_wherever_it_goes(monkeypatch):
    monkeypatch.setattr(ascent, "_climbed", lambda function, here, information: here)
    result = fit(study(), "y ~ x + (x | id)")
    assert not result.converged
    assert "did not converge" in result.conclusion
    assert "|| in place of |" in message(result, "not_converged")
    assert "did not settle" in message(result.predict({"x": [0]}), "model_checks")


def test_variances_that_cannot_be_told_apart_are_flagged():
    early = study(2, 40).with_columns(half=pl.col("item") < 3)
    early = early.with_columns(pl.col("y") + 2 * (pl.col("line") // 3 * 7.0).sin())
    assert "not_identified" in codes(fit(early, "y ~ half + (1 | id) + (0 + half | id)"))


def test_counts_may_have_an_effect_for_each_row_and_no_excess_variance():
    assert "one_row_each" in codes(fit(study(), "k ~ x + (1 | line)", family="poisson"))
    even = study().with_columns(k=pl.col("line") // 6 + pl.col("item") % 2)
    negbin, poisson = (fit(even, "k ~ x + (1 | id)", family=f) for f in ("negbin", "poisson"))
    assert negbin.theta is None
    assert "at_boundary" in codes(negbin)
    assert negbin.covariance == pytest.approx(poisson.covariance, rel=1e-5)


def test_slopes_that_vary_are_found_and_the_advice_works_as_printed():
    result = sw.regress(study(slope_sd=1.0), "y ~ x + (1 | id)")
    advised = message(result, "varying_slopes").partition("Fit ")[2].removesuffix(".")
    wider = fit(study(slope_sd=1.0), advised)
    assert "varying_slopes" not in codes(wider)
    assert f"the coefficient of x is {wider.coefficients[1]:.3g}" in result.conclusion
    assert "is left" not in result.conclusion
    assert "varying_slopes" not in codes(fit(study(slope_sd=0.0), "y ~ x + (1 | id)"))


def test_a_slope_that_is_another_within_units_is_found():
    """With one predictor, the slope within units is that of a fixed effect for each."""
    lifted = study(1, 150, 3, 0.0).with_columns(lift=pl.col("x").mean().over("id"))
    lifted = lifted.with_columns(pl.col("x") + 4 * pl.col("lift"))
    result, within = sw.regress(lifted, "y ~ x + (1 | id)"), fit(lifted, "y ~ x + id")
    (found,) = [f for f in result.findings if f.code == "within_differs"]
    assert found.evidence.size == pytest.approx(within.coefficients[1])
    assert "blends a relation within units" in result.conclusion
    assert "within_differs" not in codes(fit(lifted, "y ~ x + lift + (1 | id)"))


def test_the_checks_see_what_the_units_effects_leave():
    data = study(slope_sd=0.0)
    curved = fit(data.with_columns(pl.col("y") + pl.col("x") ** 2), "y ~ x + (1 | id)")
    assert "nonlinear" in codes(curved)
    far = data.with_columns(pl.col("y") + 50 * (pl.col("id") == "p00"))
    assert not codes(fit(far, "y ~ x + (1 | id) + (1 | item)"))
    wild = fit(data.with_columns(pl.col("k") * 5), "k ~ x + (1 | id)", family="poisson")
    assert "negbin" in message(wild, "overdispersion")
    assert "hc3" not in message(wild, "overdispersion")


def between(seed, units=16, each=20):
    """Columns that are the same within a unit, as its ``dose`` is."""
    rng = np.random.default_rng(seed)
    ids = np.repeat(np.arange(units), each)
    cause, dose, level, *others = rng.normal(size=(9, units))[:, ids]
    columns = {"id": ids, "y": level + rng.normal(size=len(ids)), "dose": dose, "cause": cause}
    return pl.DataFrame(columns | {f"other{at}": values for at, values in enumerate(others)})


@pytest.mark.parametrize("seed", range(6))
def test_chance_likenesses_among_few_units_overturn_nothing(seed):
    assert not {"simpson", "fragile"} & set(codes(sw.regress(between(seed), "y ~ dose + (1 | id)")))


def test_a_confounder_is_reported_with_the_mixed_models_own_interval():
    cause = pl.col("cause")
    data = between(1, 80, 5).with_columns(pl.col("y") + 3 * cause, dose=pl.col("dose") / 2 + cause)
    found = next(f for f in sw.regress(data, "y ~ dose + (1|id)").findings if f.code == "simpson")
    held = row(fit(data, "y ~ dose + cause + (1 | id)"), "coefficients", term="dose")
    assert found.evidence.interval == pytest.approx((held["conf_low"], held["conf_high"]))


def test_a_result_that_rests_on_one_unit_names_it():
    odd = pl.col("id") == 3
    data = between(2).with_columns(pl.col("y") + 12 * odd, pl.col("dose") + 9 * odd)
    assert "rests on id 3" in sw.regress(data, "y ~ dose + (1 | id)").conclusion


def test_prediction_limits_solve_hendersons_equations():
    """By hand, with dense matrices. The second row's item is new."""
    data, result = study(), fit(study(), "y ~ x + (1 | id) + (1 | item)")
    among_ids, among_items, residual = (r["variance"] for r in result.tables["variances"])
    ids, items = (np.eye(n)[own] for n, own in ((24, data["line"] // 6), (6, data["item"])))
    w = np.column_stack([np.ones(144), data["x"], ids, items])
    prior = np.repeat([0, 1 / among_ids, 1 / among_items], [2, 24, 6])
    covariance = np.linalg.inv(w.T @ w / residual + np.diag(prior))
    rows = np.array([w[8], np.append(w[8, :-6], np.zeros(6))])
    new = {"x": [data["x"][8]] * 2, "id": ["p01"] * 2, "item": [2, 99]}
    found = (predicted := result.predict(new)).table.to_polars()
    wanted = rows @ covariance @ w.T @ data["y"].to_numpy() / residual
    assert found["predicted"].to_list() == pytest.approx(wanted)
    mean = np.diag(rows @ covariance @ rows.T)
    ratios = (found["predicted_high"] - wanted) / (found["conf_high"] - wanted)
    assert ratios.to_list() == pytest.approx(np.sqrt((mean + residual + [0, among_items]) / mean))
    assert found["conf_high"][0] - wanted[0] == pytest.approx(1.97681 * mean[0] ** 0.5, rel=1e-5)
    assert message(predicted, "new_units").startswith("1 row has a unit")


@pytest.mark.parametrize(
    ("formula", "family"),
    [
        ("y ~ x + (x || site/id)", None),
        ("won ~ arm + (0 + x | id) + (1 | item)", None),
        ("k ~ x + (1 | id)", "negbin"),
    ],
)
def test_a_saved_model_predicts_known_and_new_units(formula, family, tmp_path):
    result = fit(study(), formula, family=family, save=tmp_path / "m.model")
    assert json.loads((tmp_path / "m.model").read_text())["kind"] == "mixed"
    known = sw.predict(tmp_path / "m.model", study().reverse()).table.to_polars().reverse()
    assert not known["new_units"].sum()
    assert np.corrcoef(known["unit_effect"], study()["y"])[0, 1] > 0
    new = sw.predict(tmp_path / "m.model", {"x": [1.0], "arm": ["b"]}).tables["predictions"][0]
    assert new["unit_effect"] == 0
    eta = result.coefficients.sum()
    wanted = {"linear": eta, "negbin": np.exp(eta), "logistic": 1 / (1 + np.exp(-eta))}
    assert new.get(f"probability_{result.values.get('event')}", new["predicted"]) == pytest.approx(
        wanted[result.family]
    )


def test_a_question_may_name_a_unit():
    asked = fit(study(), "y ~ x + (1 | id)", at={"x": 0, "id": "p05"})
    wanted = asked.coefficients[0] + row(asked, "units", unit="p05")["estimate"]
    assert asked.tables["prediction"][0]["predicted"] == pytest.approx(wanted)
    assert asked.conclusion.startswith("Where x is 0 and id is p05,")
    with pytest.raises(sw.StatwrightError, match='no predictor "id"'):
        fit(study(), "y ~ x + (1 | id)", at={"id": "p05"}, solve_for="x", target=1)


def test_a_column_that_is_only_in_a_random_term_is_screened_too():
    halves = study().with_columns(half=pl.col("item") < 3)
    new = {"half": ["true", "maybe"], "id": ["p01"] * 2}
    assert "unseen_level" in codes(fit(halves, "y ~ (half | id)").predict(new))


def test_a_model_in_format_1_still_predicts():
    """R: predict(lmer(y ~ x + (1 | g:h), regression.csv), new, allow.new.levels = TRUE)."""
    new = {"x": [8, 8], "g": ["a", "new"], "h": ["p", "p"]}
    found = sw.predict(FIXTURES / "mixed-format-1.model", new).tables["predictions"]
    assert [r["predicted"] for r in found] == pytest.approx([17.7081730, 18.2238296])


def test_models_are_compared_by_maximum_likelihood():
    result = fit(study(), "y ~ x", "y ~ x + (1 | id)", "y ~ x + (x | id)", "y ~ arm + (1 | id)")
    plain, level, slopes, other = result.tables["models"]
    assert plain["log_likelihood"] == pytest.approx(result.log_likelihood)
    assert [level["df"], slopes["df"], other["df"]] == [1, 3, None]
    gain = slopes["log_likelihood"] - plain["log_likelihood"]
    assert slopes["statistic"] == pytest.approx(2 * gain)


def test_each_varying_effect_has_a_chart_and_many_units_are_thinned():
    charts = {chart.title: chart for chart in fit(study(), "y ~ x + (x | id)").charts}
    assert sorted(charts["x by id"].y.labels) == sorted(set(study()["id"]))
    many = fit(study(3, 5100, 2), "y ~ x + (1 | id)")
    (chart,) = [chart for chart in many.charts if chart.title == "Intercept by id"]
    listed = [r["estimate"] for r in many.tables["units"]]
    assert len(listed) == 200
    assert len(chart.layers[-1].y) < 250
    assert (min(chart.layers[-1].y), max(chart.layers[-1].y)) == (min(listed), max(listed))
