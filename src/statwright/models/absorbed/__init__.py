"""Linear models that give each level of some categories an intercept of its own."""
