"""Predictive models with honest scores, and the scoring of any predictions."""
