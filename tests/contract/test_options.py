"""Every option is declared well enough to check it, to spell it and to draw its field."""

import re
from collections.abc import Callable
from datetime import timedelta
from typing import get_origin

import pytest

import statwright as sw
from statwright.core.arguments import conformed
from statwright.core.options import ColumnName, alternatives, options_of
from statwright.core.spelling import COMMAND_LINE, PYTHON, respelled, spelled_for
from statwright.table.column import COLUMN_TYPES
from statwright.verbs.registry import VERBS

FUNCTIONS = {name: verb.function for name, verb in VERBS.items()} | {"read": sw.read}
over_verbs = pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
# Any other text must say whether it is a column, a level, a file or a formula.
PLAIN_TEXT = {"allowed", "arms", "at", "encoding", "master", "name", "names", "range", "separator"}
EVERY_OPTION = {name for function in FUNCTIONS.values() for name in options_of(function)}


@over_verbs
def test_each_option_is_enough_for_a_form(function):
    for name, option in options_of(function).items():
        assert option.help, name
        assert option.kind != "text" or option.marker or name in PLAIN_TEXT, name
        if isinstance(option.marker, ColumnName):
            assert set(option.marker.types) <= set(COLUMN_TYPES), name


@over_verbs
def test_each_default_passes_its_own_checks(function):
    for option in options_of(function).values():
        default = option.parameter.default
        if isinstance(default, int | float) and option.range:
            assert option.range.holds(default), option.name
        if option.kind == "choice" and isinstance(default, str):
            assert default in option.choices, option.name


@over_verbs
def test_help_names_real_options_in_each_spelling(function):
    texts = [function.__doc__, *(option.help for option in options_of(function).values())]
    prose = " ".join(text.partition("\nExamples\n")[0] for text in texts)
    assert not re.search(r"(?<![\w-])--[a-z]", prose)
    assert set(re.findall(r"(?<!`)`(\w+)(?:=[^`]+)?`(?!`)", prose)) <= EVERY_OPTION
    with spelled_for(COMMAND_LINE):
        assert "`" not in respelled(prose)


@over_verbs
@pytest.mark.parametrize("wrong", [timedelta(1), [timedelta(1)], {"x": timedelta(1)}, len])
def test_a_value_of_the_wrong_type_is_refused_by_the_options_name(function, wrong):
    for option in options_of(function).values():
        takes_function = Callable in map(get_origin, alternatives(option.parameter.annotation))
        if option.kind == "table" or (callable(wrong) and takes_function):
            continue
        for front_end in (PYTHON, COMMAND_LINE):
            with spelled_for(front_end), pytest.raises(sw.StatwrightError) as refused:
                conformed(option, wrong)
            with spelled_for(front_end):
                assert str(refused.value).startswith(f"{option.spelled} takes ")


@over_verbs
def test_an_unknown_option_is_our_own_error(function):
    with pytest.raises(sw.StatwrightError, match='has no option "colour"'):
        function(colour="red")
