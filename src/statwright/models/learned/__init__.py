"""Models that ``learn`` fits, as plain arrays that predict without scikit-learn."""
