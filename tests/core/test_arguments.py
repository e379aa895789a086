import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Annotated, Literal

import numpy as np
import pandas as pd
import polars as pl
import pytest

import statwright as sw
from statwright.core.arguments import verb
from statwright.core.options import ColumnName, Group, LevelName, Range, options_of


@verb
def echo(
    *,
    by: Annotated[Sequence[str], ColumnName("category"), Group("Design"), "The groups."] = (),
    one: Annotated[str | None, ColumnName(), "A column."] = None,
    event: Annotated[str | None, LevelName(), "A label."] = None,
    n: Annotated[int, Range(1), "A size."] = 1,
    shares: Annotated[Sequence[float], Range(0, 1), "Some shares."] = (),
    side: Annotated[Literal["less", "greater"], "A side."] = "less",
    table: Annotated[Sequence[Sequence[float]], "Counts."] = (),
    ends: Annotated[Mapping[str, float] | None, "Limits."] = None,
    exact: Annotated[bool, "A switch."] = False,
):
    """Give back the arguments."""
    return locals()


@pytest.mark.parametrize(
    ("name", "given", "wanted"),
    [
        ("by", "a", ("a",)),
        ("by", None, ()),
        ("by", pd.Index(["a", "b"]), ("a", "b")),
        ("by", pl.Series(["a", "b"]), ("a", "b")),
        ("by", {"a": 1, "b": 2}.keys(), ("a", "b")),
        ("by", (name for name in "ab"), ("a", "b")),
        ("by", [0, 1], ("0", "1")),
        ("one", ["a"], "a"),
        ("event", np.int64(1), "1"),
        ("n", 20.0, 20),
        ("n", np.int32(3), 3),
        ("shares", np.array([0.5, 1]), (0.5, 1.0)),
        ("shares", Decimal("0.25"), (0.25,)),
        ("table", pd.DataFrame([[1, 2], [3, 4]]), ((1.0, 2.0), (3.0, 4.0))),
        ("exact", np.True_, True),
    ],
)
def test_the_body_gets_the_declared_type(name, given, wanted):
    got = echo(**{name: given})[name]
    assert (got, type(got)) == (wanted, type(wanted))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"one": ["a", "b"]}, "`one` takes a column's name, not a list of 2."),
        ({"by": pd.Series(["p", "q", "p"], name="g")}, 'a column\'s name, "g", not its values.'),
        ({"one": pl.Series("x", [1.5, 2])}, 'a column\'s name, "x", not its values.'),
        ({"n": "20"}, '`n` takes a whole number, not "20".'),
        ({"n": 2.5}, "`n` takes a whole number, not 2.5."),
        ({"n": True}, "`n` takes a whole number, not True."),
        ({"n": 0}, "`n` must be 1 or more, but it is 0."),
        ({"shares": [0.1, 40]}, "`shares` must be from 0 to 1, but one is 40. For 40%, give 0.4."),
        ({"shares": [np.nan]}, "`shares` takes a number, not nan."),
        ({"side": "lower"}, '`side` takes less or greater, not "lower".'),
        ({"exact": "no"}, '`exact` takes True or False, not "no".'),
        ({"ends": 3}, "`ends` takes columns, each with a number, not 3."),
        ({"sides": "less"}, 'echo has no option "sides". Did you mean "side"?'),
    ],
)
def test_anything_else_is_refused_with_what_was_found(given, message):
    with pytest.raises(sw.StatwrightError, match=re.escape(message)):
        echo(**given)


def test_a_call_of_the_wrong_shape_is_our_error_and_still_a_type_error():
    with pytest.raises(sw.StatwrightError, match="too many positional") as refused:
        echo("a")
    assert isinstance(refused.value, TypeError)


def test_a_declaration_gives_a_forms_field():
    by, side, ends = (options_of(echo)[name] for name in ("by", "side", "ends"))
    assert (by.kind, by.marker.types, by.takes_many) == ("column", ("category",), True)
    assert (by.group, by.help) == ("Design", "The groups.")
    assert (side.kind, side.choices, side.takes_many) == ("choice", ("less", "greater"), False)
    assert (ends.kind, ends.is_by_column) == ("number", True)
    assert "by\n    The groups." in echo.__doc__
