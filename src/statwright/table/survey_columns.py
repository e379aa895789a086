"""The columns in which a sample carries its design. They are a stored format."""

import re
from collections.abc import Collection, Mapping

from statwright.core.findings import Finding
from statwright.core.spelling import option

KIND, WEIGHT, STRATUM = "design_kind", "design_weight", "design_stratum"
UNIT, DRAWN, FROM = "design_unit_{}", "design_drawn_{}", "design_from_{}"
"""For each stage from 1: a row's cluster, how many were drawn with it, and out of how many."""


def is_design_name(name: str) -> bool:
    return bool(re.fullmatch(r"design_(kind|weight|stratum|(unit|drawn|from)_\d+)", name))


def design_columns(names: Collection[str]) -> list[str]:
    """The names that describe a design, if the table has one."""
    if WEIGHT not in names or DRAWN.format(1) not in names:
        return []
    return list(filter(is_design_name, names))


def first_stage(names: Collection[str]) -> tuple[str | None, str | None]:
    """The columns of a sample's strata and of its primary units, if it has them."""
    strata, units = (name if name in names else None for name in (STRATUM, UNIT.format(1)))
    return strata, units


def stated_weight(names: Collection[str], details: Mapping[str, str]) -> str | None:
    """The column by which a file weights its cases, as the details of its source tell."""
    return details.get("weight") if details.get("weight") in names else None


def design_findings(names: Collection[str], details: Mapping[str, str]) -> list[Finding]:
    """What every analysis that does not use the design has to say."""
    if not design_columns(names):
        if not (weight := stated_weight(names, details)):
            return []
        message = (
            f"The file weights its cases by {weight}, but these figures take the rows as equally "
            "weighted, so they may be biased. If the weight counts cases, give "
            f"{option('counts_in', weight)}."
        )
        return [Finding("survey_design", "caution", message)]
    message = (
        "This table is a sample that carries its design, but these figures take the rows as "
        "independent and equally weighted"
    )
    if not any(first_stage(names)):
        return [Finding("survey_design", "note", f"{message}, from an endless population.")]
    message += ", so estimates may be biased and standard errors wrong for the population."
    return [Finding("survey_design", "caution", message)]
