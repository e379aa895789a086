"""Multiple imputation, for any analysis that can be pooled."""
