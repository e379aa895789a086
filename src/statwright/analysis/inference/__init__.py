"""Tests and comparisons.

A design (``samples``, ``crosses``) summarises the table or takes typed figures. A family's module
does the arithmetic, and its ``_text`` module fills one ``Report``, which ``printer`` turns into a
Result with its steps, citation and R call.
"""
