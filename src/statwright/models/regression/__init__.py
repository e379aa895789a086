"""Models with coefficients: what follows from their estimates, and their files."""
