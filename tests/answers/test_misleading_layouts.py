"""Layouts in which the plain links mislead. Tables are made to be so."""

import numpy as np
import pytest

import statwright as sw


def opening(data, target=None):
    found = sw.report(data, **({"target": target, "predict": False} if target else {}))
    return " ".join([found.conclusion, *(point["text"] for point in found.tables["highlights"])])


@pytest.mark.parametrize("names", ["event.e n.e event.c n.c", "r1 n1 r2 n2"])
def test_two_arms_side_by_side_are_told_by_their_rates(names):
    """The figures are worked out here by hand."""
    rng = np.random.default_rng(1)
    n, m = rng.integers(50, 2000, 40) + rng.integers(0, 40, (2, 40))
    a, c = rng.binomial(n, 0.09), rng.binomial(m, 0.13)
    rows, (count, base, *_) = dict(zip(names.split(), (a, n, c, m), strict=True)), names.split()
    for said in (opening(rows), opening(rows, count)):
        assert f"a rate of {100 * a.sum() / n.sum():.3g}%" in said
        assert f"it is {100 * c.sum() / m.sum():.3g}%" in said
        assert f"has the lower rate in {np.sum(a / n < c / m)} of the 40 that differ." in said
        assert f"with {base}" not in said


def split_plot(plot_sd, effect):
    rng = np.random.default_rng(5)
    bath, batch, spot = np.indices((4, 3, 4)).reshape(3, -1) + 1
    y = effect * bath + plot_sd * rng.normal(size=(5, 4))[bath, batch] + rng.normal(0, 0.3, 48)
    return {"bath": [f"b{at}" for at in bath], "batch": batch, "spot": spot, "resistance": y}


@pytest.mark.parametrize("target", [None, "resistance"])
def test_a_whole_plots_factor_is_judged_against_the_plots(target):
    """The plots differ, and the baths do not."""
    assert "held fixed, that could be chance. Mean" in opening(split_plot(1, 0), target)
    sure = opening(split_plot(0, 0.3), target).partition("Mean resistance is")[2]
    assert "could be chance" not in sure.partition("Mean resistance")[0]


def test_a_rise_within_each_patient_is_told_though_the_highest_leave_first():
    rng = np.random.default_rng(2)
    start = rng.normal(size=40)
    visits = np.clip(np.rint(7 - 3 * start), 3, 14).astype(int)
    patient, year = np.repeat(np.arange(40), visits), np.concatenate(list(map(np.arange, visits)))
    year = year + rng.uniform(0, 0.9, len(year))
    level = start[patient] + 0.12 * year + rng.normal(0, 0.1, len(year))
    said = opening({"patient": patient, "year": year, "marker": level}, "marker")
    assert "Within one patient, marker mostly rises with year" in said
    assert "No clear link shows with year" not in said


def test_seasonal_series_with_no_times_are_a_question():
    rng = np.random.default_rng(3)
    walks = (0.02 + rng.normal(0, 0.03, (2, 120))).cumsum(axis=1)
    spent, earned = walks + np.tile([-0.15, 0.02, 0.03, 0.15], 30)
    with pytest.raises(sw.StatwrightError, match="no column gives the time"):
        sw.correlate({"spent": spent, "earned": earned}, "spent", "earned")


def test_a_short_rating_is_told_by_its_shares():
    rating = np.repeat([1, 2, 3, 4], [63, 30, 5, 2])
    rows = {"rating": rating, "x": np.random.default_rng(4).normal(size=100)}
    assert "with 63% at 1, 30% at 2, 5% at 3 and 2% at 4" in opening(rows, "rating")


def test_units_that_are_the_only_other_column_are_not_called_untested():
    rng = np.random.default_rng(6)
    labs = np.repeat(np.arange(8), 9)
    rows = {"K": 30 * rng.normal(size=8)[labs] + rng.normal(300, 9, 72)}
    rows["lab"] = np.array([*"BDEFGHIJ"])[labs]
    said = opening(rows, "K")
    assert "where lab is" in said
    assert "could be tested" not in said


def test_a_peak_over_the_dates_keeps_its_column_as_the_subject():
    rng = np.random.default_rng(7)
    days = np.sort(rng.integers(0, 170, 170)) * 30
    level = np.sin(np.pi * days / days.max()) + rng.normal(0, 0.3, 170)
    said = opening({"date": np.datetime64("1998-01-01") + days, "depth": level})
    assert "Mean depth peaks at" in said


@pytest.mark.parametrize("names", ["deaths brood", "hatched n", "Ee Ne"])
def test_one_telling_name_makes_a_rate_if_the_values_bear_it_out(names):
    rng = np.random.default_rng(4)
    dose, n = np.repeat(np.arange(8), 6), rng.integers(5, 60, 48)
    events, (count, base) = rng.binomial(n, 0.3 + 0.06 * dose), names.split()
    rate = f"a rate of {100 * events.sum() / n.sum():.3g}%"
    assert rate in opening({"dose": dose, base: n, count: events}, count)


def test_a_count_beside_a_far_larger_number_is_no_share_of_it():
    rng = np.random.default_rng(4)
    altitude = rng.integers(500, 900, 48)
    rows = {"altitude": altitude, "deaths": rng.poisson(altitude / 40)}
    assert "a rate of" not in opening(rows, "deaths")


def test_series_with_no_times_get_their_course_and_one_question():
    walks = (0.1 + np.random.default_rng(6).normal(0, 0.3, (2, 200))).cumsum(axis=1) + 100
    said = opening({"spent": walks[0], "earned": walks[1]}, "spent")
    assert f"goes from {walks[0, :20].mean():.1f} to {walks[0, -20:].mean():.1f} for spent" in said
    assert said.count("?") == 1


def test_months_names_are_months_under_any_heading():
    rng, months = np.random.default_rng(7), "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"
    people, deaths = rng.integers(90_000, 91_000, 72), rng.poisson(np.linspace(30, 10, 72))
    rows = {"year": np.repeat(np.arange(2000, 2006), 12), "season": months.split() * 6}
    rows |= {"deaths": deaths, "population": people}
    rate = f"a rate of {1e5 * deaths.sum() / people.sum():.3g} per 100,000 of population in an"
    for said in (opening(rows), opening(rows, "deaths")):
        assert "from January 2000 to December 2005" in said
        assert f"{rate} average month" in said
        assert "deaths per 100,000 population " in said


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("n_traits", "told"), [(1, "They form a scale"), (3, "They form 3 scales")]
)
def test_items_are_parted_by_what_they_measure(n_traits, told, seed):
    rng = np.random.default_rng(seed)
    traits = rng.normal(size=(n_traits, 200))[np.arange(12) % n_traits]
    answers = np.clip(np.rint(5 + 1.4 * traits + rng.normal(0, 1.2, traits.shape)), 1, 9)
    answers[-1] = answers[-1].clip(3)
    names = [
        "calm",
        "warm",
        "tidy",
        "bold",
        "mild",
        "neat",
        "keen",
        "fair",
        "firm",
        "open",
        "glad",
        "wise",
    ]
    said = opening(dict(zip(names, answers.astype(int), strict=True)))
    assert "12 items are rated from 1 to 9" in said
    assert told in said
    assert ("for calm, bold, keen and open" in said) == (n_traits == 3)


def test_a_swing_that_every_series_shares_is_told_as_that():
    """With each year held fixed, nothing of such a link is left."""
    rng, sizes = np.random.default_rng(8), np.array([[300], [30], [8], [3], [1]])
    worth, spent = sizes * (40 + rng.normal(0.2, 1.5, 25).cumsum() + rng.normal(0, 0.3, (2, 5, 25)))
    spent *= np.array([[0.1], [0.5], [0.2], [0.9], [0.3]])
    firm, year = np.indices((5, 25)).reshape(2, -1)
    rows = {"firm": [f"F{at}" for at in firm], "year": 1990 + year}
    said = opening(rows | {"invest": spent.ravel(), "worth": worth.ravel()}, "invest")
    assert "In every series, its changes go that way with those of worth." in said
    assert "do not settle it" not in said


def test_a_total_that_holds_a_counts_trials_is_no_ledger():
    rng = np.random.default_rng(9)
    total = rng.integers(100, 5000, 40)
    cases = rng.binomial(total, 0.05)
    said = opening({"year": rng.integers(1996, 2002, 40), "cases": cases, "total": total})
    assert f"a rate of {100 * cases.sum() / total.sum():.3g}%" in said
    assert "The sum of total" not in said
