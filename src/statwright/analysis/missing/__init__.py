"""Missing values: their patterns, who they leave out, and imputing them."""
