"""The values that each family of tests can give. A result has those that its method defines."""

from statwright.core.result import Result, Value


class InferenceResult(Result):
    """The result of any test. ``level`` is that of its intervals."""

    alternative: str
    first: str
    second: str
    n_subjects: int
    n_draws: int
    df1: Value
    df2: Value
    eta_squared: Value
    eta_squared_low: Value
    eta_squared_high: Value
    n_tested: int
    p_std_error: Value
    bias: Value


class MeansResult(InferenceResult):
    """The result of a test of means."""

    cohens_d: Value
    cohens_d_low: Value
    cohens_d_high: Value
    hedges_g: Value
    partial_eta_squared: Value
    partial_eta_squared_low: Value
    partial_eta_squared_high: Value
    generalised_eta_squared: Value
    term: str
    omega_squared: Value
    epsilon: Value
    p_uncorrected: Value
    p_corrected: Value
    p_simulated: Value
    bound_low: Value
    bound_high: Value
    p_above_low: Value
    p_below_high: Value


class RanksResult(InferenceResult):
    """The result of a rank test."""

    rank_biserial: Value
    rank_biserial_low: Value
    rank_biserial_high: Value
    epsilon_squared: Value
    epsilon_squared_low: Value
    epsilon_squared_high: Value
    kendalls_w: Value
    kendalls_w_low: Value
    kendalls_w_high: Value
    superiority: Value
    p_permutation: Value
    n_zero_differences: int
    n_above: int
    n_below: int


class CountsResult(InferenceResult):
    """The result of a test of counts or shares."""

    risk_difference: Value
    risk_difference_low: Value
    risk_difference_high: Value
    risk_ratio: Value
    risk_ratio_low: Value
    risk_ratio_high: Value
    odds_ratio: Value
    odds_ratio_low: Value
    odds_ratio_high: Value
    cramers_v: Value
    cramers_v_low: Value
    cramers_v_high: Value
    cohens_w: Value
    cohens_w_low: Value
    cohens_w_high: Value
    cohens_h: Value
    cohens_h_low: Value
    cohens_h_high: Value
    crude_odds_ratio: Value
    p_equal_odds: Value
    successes: int
    n_first_only: int
    n_second_only: int
    n_strata: int


class ComparisonResult(MeansResult, RanksResult, CountsResult):
    """The result of ``compare``, which has the values of the test that it chose."""

    # mypy mends a slip only from the names of the class itself, not from those it inherits.
    p_value: Value
    p_rank_test: Value
    p_classical: Value
    conf_low_classical: Value
    conf_high_classical: Value
    hazard_ratio: Value
    hazard_ratio_low: Value
    hazard_ratio_high: Value
    p_proportional_hazards: Value
    horizon: Value
    n_events: int
    missing_information: Value
    imputations: int
    iterations: int
    delta_scale: str
    n_clusters: int
    design_effect: Value
    control: str
    lift: Value
    lift_low: Value
    lift_high: Value
