"""Every code that a finding can have. ``docs/findings.md`` says what each means."""

from typing import Literal

Code = Literal[
    # Reading
    "absent_column", "ambiguous_dates", "ambiguous_numbers", "blank_rows", "bounds", "count_table",
    "date_format", "empty_file", "encoding", "footnotes", "header", "header_rows", "infinite",
    "label_variants", "merged_cells", "missing_code", "missing_marker", "mixed_types",
    "mixed_units", "no_header", "number_format", "other_tables", "renamed", "repeated_header",
    "number_like_labels", "rating_scale", "section_headings",
    "second_table", "short_rows", "survey_design", "title_rows", "total_row",
    "unknown_fields",
    "hidden_columns", "hidden_rows", "not_calculated", "stray_cells",
    # Checking
    "broken_rule",
    "check_failed", "columns_skipped", "constant", "dropped_rows_differ", "duplicate_keys",
    "duplicate_rows", "empty", "empty_column", "heavy_missing", "identifier", "many_outliers",
    "masking", "no_spread", "not_mcar", "outliers", "redundant", "suspect_code", "unit_mixup",
    # The workbench
    "not_run",
    # Preparing
    "absent_value", "backwards", "continued_series",
    "counts_expanded", "extreme_power", "fewer_bins",
    "filled_from_all", "fitted_on_sample", "missing_group", "multiplied_rows", "no_match",
    "no_rows", "not_smoothed", "out_of_range", "single_imputation", "small_group", "still_missing",
    "text_cut", "too_few_values", "unmatched_rows", "unseen_levels", "unseen_words", "unused_rows",
    # Two tables
    "columns_changed", "drift", "rows_changed",
    # Which rows
    "filtered", "group_skipped",
    # What a row is
    "censored", "clustered", "counted_once", "row_order", "survey_weights", "time_series",
    "summed_again", "total_label",
    # Summaries and tests
    "columns_left_out", "constant_group", "few_units", "rank_test_differs",
    "rows_dropped", "sampled", "single_unit", "skewed", "small_counts", "small_sample",
    "sparse_table", "sphericity", "ties", "undefined", "unequal_odds_ratios", "unequal_variances",
    # Challenges
    "at_most_small", "fragile", "imbalance", "inconclusive", "masked", "regression_to_mean",
    "sample_ratio", "second_outcome", "simpson", "trivial_effect", "weakened",
    # Probability and rules
    "heavy_tails", "likelihood_above_one", "mass_at_lowest", "missing_items", "poor_fit",
    "prior_conflict", "rare_outcomes", "rough_approximation", "small_expected", "whole_numbers",
    "wrong_direction",
    # Regression and imputation
    "at_boundary", "autocorrelated", "coded_groups", "collinear",
    "exact_fit", "few_clusters", "few_events",
    "imputed_across_clusters", "imputed_in_interaction", "influential", "leverage_one",
    "missing_information", "nearly_collinear", "non_normal_residuals", "non_proportional_odds",
    "nonlinear", "not_converged", "not_normal", "overdispersion", "random_walk", "separation",
    "hidden_interaction", "unequal_slopes", "unequal_variance",
    # Mixed models
    "mixed_is_surer",
    "new_units", "not_identified", "one_row_each", "singular_fit", "varying_slopes",
    "within_differs",
    # Survival
    "beyond_follow_up", "competing_events", "early_zero", "no_events", "no_time_at_risk",
    "non_proportional_hazards",
    # Scales, factors and absorbed effects
    "little_in_common", "reversed_item", "several_dimensions", "singletons", "weak_item",
    # Over time
    "empty_periods", "level_or_flow", "many_zeros", "partial_period", "short_series",
    "stray_dates", "unequal_periods",
    # Learning and predicting
    "copies", "extrapolation", "few_values", "filled", "heywood", "holds_rows", "leak",
    "many_levels", "model_checks", "no_better_than_baseline", "no_structure", "not_estimable",
    "overfitting", "rare_classes", "reversed_score", "rows_not_listed", "strong_predictor",
    "text_left_out", "tiny_cluster", "unequal_scales", "unseen_level", "weak_clusters",
]  # fmt: skip
