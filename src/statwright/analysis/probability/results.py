"""The values that each family of verbs can give. ``docs/probability.md`` explains them."""

from statwright.core.result import Result, Value


class _LawResult(Result):
    """The parameters of each distribution."""

    mean: Value
    sd: Value
    location: Value
    scale: Value
    df1: Value
    df2: Value
    p: Value
    alpha: Value
    beta: Value
    rate: Value
    low: Value
    high: Value
    exponent: Value
    minimum: Value


class DistributionResult(_LawResult):
    """A distribution's moments, and the answer to whatever was asked of it."""

    trials: int
    variance: Value
    median: Value
    mode: Value
    n_modes: int
    sharpe_ratio: Value
    risk_free: Value
    skewness: Value
    kurtosis: Value
    probability: Value
    complement: Value
    normal_approximation: Value
    normal_approximation_uncorrected: Value
    density: Value
    log_density: Value
    quantile: Value
    quantile_low: Value
    quantile_high: Value
    z_score: Value
    z_low: Value
    z_high: Value
    dimensions: int
    distance: Value
    radius: Value


class JointResult(Result):
    """Two variables together. ``mean``, ``variance`` and ``sd`` are those of their weighted sum."""

    mean_x: Value
    mean_y: Value
    variance_x: Value
    variance_y: Value
    sd_x: Value
    sd_y: Value
    mean_of_product: Value
    covariance: Value
    correlation: Value
    independent: bool
    weights: tuple[float, float]
    mean: Value
    variance: Value
    sd: Value
    sharpe_ratio: Value
    risk_free: Value


class DistributionFit(_LawResult):
    """The estimates of a distribution's parameters, and how well it fits."""

    family: str
    log_likelihood: Value
    aic: Value
    ks_distance: Value


class BayesUpdate(Result):
    """Each hypothesis's posterior is in the table "hypotheses"."""

    evidence: Value
    log_evidence: Value
    likelihood_ratio: Value


class ProportionPosterior(Result):
    """The posterior of one proportion, or the comparison of several."""

    prior_alpha: Value
    prior_beta: Value
    successes: int
    alpha: Value
    beta: Value
    sd: Value
    median: Value
    mode: Value
    hdi_low: Value
    hdi_high: Value
    p0: Value
    bf01: Value
    bf10: Value
    log_bf10: Value
    probability_null: Value
    probability_above: Value
    probability_below: Value
    probability_first_higher: Value
    probability_second_higher: Value
    expected_loss_first: Value
    expected_loss_second: Value


class PowerResult(Result):
    """A planned study. ``solved_for`` says which of its figures was found."""

    solved_for: str
    alternative: str | None
    power: Value
    target_power: Value
    alpha: Value
    beta: Value
    effect: Value
    difference: Value
    sd: Value
    p0: Value
    p1: Value
    p2: Value
    n_per_group: Value
    n_second_group: Value
    n_groups: int
    n_total: int
    n_unrounded: Value
    exact_power: Value
    exact_alpha: Value
    exact_n: Value
    hazard_ratio: Value
    n_events: int


class SimulationResult(Result):
    """Simulated figures, beside the true ones where theory gives them."""

    repeats: int
    population_size: int
    statistic_name: str
    interval: str
    successes: Value
    mean: Value
    sd: Value
    skewness: Value
    quantile_low: Value
    quantile_high: Value
    monte_carlo_error: Value
    error: Value
    true_mean: Value
    true_sd: Value
    true_std_error: Value
    coverage: Value
    too_low: Value
    too_high: Value
    mean_width: Value
