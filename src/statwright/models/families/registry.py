"""Every family. Each name is a module of this package that defines ``FAMILY``."""

from importlib import import_module
from typing import Literal, get_args

from statwright.models.families.family import Family, OutcomeKind

FamilyName = Literal["linear", "logistic", "poisson", "negbin", "multinomial", "ordinal"]
FAMILIES: dict[str, Family] = {
    name: import_module(f"{__package__}.{name}").FAMILY for name in get_args(FamilyName)
}


def usual_family(outcome: OutcomeKind) -> Family:
    """The first that is listed for this kind of outcome."""
    return next(family for family in FAMILIES.values() if family.outcome == outcome)
