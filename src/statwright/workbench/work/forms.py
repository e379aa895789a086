"""The menus and the forms, from the declarations of the verbs and the steps."""

import inspect
import re
from collections.abc import Mapping, Sequence
from typing import Any, get_args, get_origin

from statwright.analysis.prepare.schema import plain
from statwright.analysis.prepare.step import STEPS
from statwright.core.options import (
    ColumnName,
    FilePath,
    ModelFormula,
    Option,
    TableSource,
    alternatives,
    leaves,
    options_of,
)
from statwright.core.spelling import respelled
from statwright.verbs.options import READING, STRUCTURE
from statwright.verbs.read import read
from statwright.verbs.registry import STAGES, Verb
from statwright.workbench.work.labels import option_label, step_label, value_label, verb_label
from statwright.workbench.work.roles import is_role, role_options
from statwright.workbench.work.steps import step_options

Form = dict[str, Any]
_N_COMMON = 3
# What people come for goes first in the menu.
_USUAL_STEPS = (
    "filter",
    "derive",
    "recode",
    "reverse",
    "row_statistic",
    "unpivot",
    "pivot",
    "join",
)


# Their types are only those of the columns that they take by default.
_FOR_ANY_TYPE = ("convert", "flag_missing", "impute", "recode")


def all_forms() -> dict[str, Any]:
    staged = ((stage, verb) for stage, verbs in STAGES.items() for verb in verbs if verb.example)
    reading = [one for one in options_of(read).values() if _is_for_reading(one)]
    return {
        "verbs": [_verb_form(verb, stage) for stage, verb in staged],
        "steps": [
            _step_form(do) for do in dict.fromkeys([*_USUAL_STEPS, *sorted(STEPS, key=step_label)])
        ],
        "reading": [_field(one) | {"group": ""} for one in reading],
        "roles": [_field(one) | {"group": ""} for one in role_options().values()],
    }


def own_table(options: Mapping[str, Option]) -> Option | None:
    """The option that takes the project's table. Any later one takes another file."""
    return next((one for one in options.values() if one.kind == "table"), None)


def _is_for_reading(option: Option) -> bool:
    return option.group == READING.title and not is_role(option)


def _names_of(option: Option) -> tuple[str, ...]:
    return option.marker.names if isinstance(option.marker, TableSource) else ()


def writes(option: Option) -> bool:
    return isinstance(option.marker, FilePath) and option.marker.writes


def _verb_form(verb: Verb, stage: str) -> Form:
    table, every = own_table(verb.options), verb.options.values()
    shown = [
        one
        for one in every
        if not (writes(one) or _is_for_reading(one) or one.name == "static")
        and (one is not table or _names_of(one))
    ]
    keywords = [one for one in shown if not one.is_positional]
    common = [one for one in keywords[:_N_COMMON] if one.group == keywords[0].group]

    def group_of(one: Option) -> str:
        if one.is_positional or one in common or _is_required(one):
            return ""
        if table is None and one.group in ("Options", keywords[0].group):
            return ""
        return STRUCTURE.title if is_role(one) else one.group

    return {
        "name": verb.name,
        "label": verb_label(verb.name),
        "section": stage,
        "summary": verb.summary,
        "about": _help(verb.description),
        "needs_table": table is not None and _is_required(table),
        "takes_table": table is not None,
        "fields": [_field(one) | {"group": group_of(one)} for one in shown],
        "downloads": [
            {"name": one.name, "help": _help(one.help), "ending": one.marker.ending}
            for one in every
            if isinstance(one.marker, FilePath) and one.marker.writes
        ],
    }


def _step_form(do: str) -> Form:
    step, about = STEPS[do], " ".join((inspect.getdoc(STEPS[do]) or "").split())
    about = re.sub(r"``(\w+)``", r"“\1”", re.sub(r"(,|:)? as ``[^`]*\{.*?``", "", about))
    fields = [_field(one) | {"group": ""} for one in step_options(do).values()]
    for field in fields:
        field["with_methods"] = list(step.goes_with.get(field["name"], ()))
        # In a step, these are not the verbs' groups and missing codes.
        field["label"] = field["name"].replace("_", " ").capitalize()
        if field["name"] == "columns" and do not in _FOR_ANY_TYPE:
            types = getattr(step, "types", ())
            field["types"] = [*types, *["identifier"] * ("text" in types)]
    return {
        "name": do,
        "label": step_label(do),
        "section": "Common steps" if do in _USUAL_STEPS else "More steps",
        "summary": about.partition(". ")[0].removesuffix(".").replace("``", "") + ".",
        "about": about.replace("``", ""),
        "fields": sorted(fields, key=lambda field: field["name"] == "suffix"),
    }


def _is_required(option: Option) -> bool:
    parameter = option.parameter
    return parameter.default is parameter.empty and parameter.kind is not parameter.VAR_POSITIONAL


def _help(text: str) -> str:
    return re.sub(r" In Python\b.*?\.(?=\s|$)", "", respelled(text))


def _field(option: Option) -> Form:
    marker, default = option.marker, option.parameter.default
    names, types = _names_of(option), set(leaves(option.parameter.annotation))
    return {
        "name": option.name,
        "label": option_label(option.name),
        "help": _help(option.help),
        "kind": _kind_of(option),
        "keys": (marker.keys if marker else "column") if option.is_by_column else None,
        "depth": 0
        if option.kind == "table"
        else max(_depth(option.parameter.annotation), option.takes_many),
        "takes_numbers": float in types or int in types,
        "choices": [{"value": one, "label": value_label(one)} for one in option.choices or names],
        "types": list(marker.types) if isinstance(marker, ColumnName) else [],
        "is_required": _is_required(option),
        "default": None if default is option.parameter.empty else plain(default),
    }


def _kind_of(option: Option) -> str:
    """The option's own kind, unless its field is another."""
    if option.kind == "table":
        return "choice" if _names_of(option) else "file"
    if isinstance(option.marker, ModelFormula):
        return "model"
    return "condition" if option.name == "where" else option.kind


def _depth(hint: Any) -> int:
    """How deep its lists go: 1 for a list, and 2 for a list of lists."""
    inner = (
        (get_origin(one) is Sequence) + _depth(get_args(one)[-1])
        for one in alternatives(hint)
        if get_origin(one) in (Sequence, Mapping)
    )
    return max(inner, default=0)
