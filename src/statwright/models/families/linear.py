"""Measurements, by least squares. In R: ``lm``."""

from statwright.models.error_kinds import HC3
from statwright.models.families.family import IDENTITY, Family

FAMILY = Family(
    "linear",
    "a linear model",
    "Linear regression",
    outcome="measurement",
    link=IDENTITY,
    subject="predicted {name} is",
    errors=HC3,
    in_r=("lm",),
)
