"""How names read on a page. One that is not listed here is its own words, capitalised."""

from typing import Any

from statwright.core import words

_OPTIONS = {
    "ar1": "AR(1) errors",
    "by": "Group by",
    "cdf": "CDF",
    "cdf_points": "CDF points",
    "cite": "APA line",
    "counts_in": "Counts in",
    "dates": "Date order",
    "decimal": "Decimal mark",
    "df": "Degrees of freedom",
    "equal_var": "Equal variances",
    "fn": "False negatives",
    "fp": "False positives",
    "json": "Download as JSON",
    "level": "Confidence level",
    "mu": "Test value",
    "na": "Missing codes",
    "not_na": "Not missing",
    "order": "Level order",
    "output": "Download",
    "p_values": "p-values",
    "posthoc": "Post hoc tests",
    "sd": "SD",
    "steps": "Show the working",
    "structure": "Find the structure",
    "tn": "True negatives",
    "tp": "True positives",
    "types": "Type",
}
_VALUES = {"dmy": "day/month/year", "mdy": "month/day/year", "ymd": "year/month/day"}
_WORDS = {"anova": "ANOVA", "chi2": "Chi-square", "mcnemar": "McNemar", "t": "t", "z": "z"}
_FAMILIES = {"test": "{} test", "dist": "{} distribution"}
_STEPS = {
    "aggregate": "Summarise by group",
    "ascii": "Spell in plain letters",
    "bin": "Cut into bins",
    "case": "Change the case",
    "convert": "Change the type",
    "correct": "Correct a cell",
    "deduplicate": "Remove repeated rows",
    "derive": "Compute a column",
    "drop": "Remove columns",
    "drop_missing": "Remove rows with gaps",
    "filter": "Filter rows",
    "group_levels": "Merge levels",
    "impute": "Fill gaps",
    "join": "Join another file",
    "mark_missing": "Mark as missing",
    "mojibake": "Repair garbled text",
    "pivot": "Reshape to wide",
    "rename": "Rename columns",
    "reverse": "Reverse a scale",
    "row_statistic": "Mean or sum across columns",
    "scale": "Standardise or rescale",
    "select": "Keep columns",
    "sort": "Sort rows",
    "stack": "Append other files",
    "unpivot": "Reshape to long",
}


def _in_words(name: str) -> str:
    """A symbol such as n or p1 keeps its case."""
    is_symbol = len(name.rstrip("0123456789")) == 1 or name.startswith("df")
    return name if is_symbol else words.capital(name.replace("_", " "))


def option_label(name: str) -> str:
    return _OPTIONS.get(name) or _in_words(name)


def step_label(do: str) -> str:
    return _STEPS.get(do) or _in_words(do)


def value_label(value: Any) -> str:
    return _VALUES.get(text := words.label_of(value), text)


def verb_label(name: str) -> str:
    """A verb's heading.

    >>> [verb_label(name) for name in ("compare", "test mann-whitney", "power t")]
    ['Compare', 'Mann-Whitney test', 'Power: t']
    """
    *family, own = name.split()
    own = _WORDS.get(own) or own.title()
    return _FAMILIES.get(family[0], f"{family[0].title()}: {{}}").format(own) if family else own
