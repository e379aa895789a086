"""Recipes that prepare a table, and samples drawn from one."""
