"""Analyses take a Table and return a Result. None imports another."""
