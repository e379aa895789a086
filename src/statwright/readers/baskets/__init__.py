"""Baskets, from lines of text or from a table in any of its layouts."""
