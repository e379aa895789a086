"""Tests and comparisons.

``designs`` summarises the table or takes typed figures. ``facts`` runs a test on those summaries,
and gives one record of all that it found. ``writeups`` words that record, and its printer makes the
Result. ``compare`` chooses among the tests.
"""
