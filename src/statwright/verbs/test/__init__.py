"""Named tests, from a table or from typed summaries and counts: ``statwright.test.t`` and so on."""

from statwright.verbs.test.means import anova, equivalence, t, z

__all__ = ["anova", "equivalence", "t", "z"]
