"""Tests and comparisons.

A design (``samples``, ``crosses``) summarises the table or takes typed figures. ``arithmetic``
works on those summaries, ``reports`` puts the answer in one ``Report``, and ``printer`` turns that
into a Result with its steps, citation and R call. ``choice`` and ``checks`` make ``compare``.
"""
