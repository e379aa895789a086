"""Advice is taken from real findings and errors, and must do what it says when it is pasted."""

import re
import shlex
import shutil
import subprocess

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import statwright as sw
from statwright.core.spelling import COMMAND_LINE, PYTHON, spelled_for
from statwright.core.typed_text import as_item, items_in
from statwright.render.safe import visible

HEADERS = ["age $(echo RAN)", "Weight, kg", "a=b", "-x", "it's", '"q" r', "k=v, kg", "a;b\\c"]
over_headers = pytest.mark.parametrize("name", HEADERS)
AGES = [31, 45, 52, 38, 29, 61, 47, 33, 40, 36, 55, 42]
LEVELS = ["1,000 or so", "<=5", 'a "lot"', "x=y"]
_WORD = r"""(?:[^\s'"]|'[^']*'|"'")+"""


def saved(write, name, cells):
    """Beside columns that are named as the parts of the awkward names are."""
    others = {other: [-999, *AGES][: len(cells)] for other in ("kg", "a")}
    return write(pl.DataFrame({name: list(map(str, cells)), **others}).write_csv())


def flags_in(text, flag):
    found = re.findall(rf"{flag}[ =]{_WORD}(?: {flag}[ =]{_WORD})*", text)
    assert found, text
    return found[0].removesuffix(".")


def pasted(command, path, name, flag, asking="", *, then=""):
    """The column's cells once the advice is followed, which the shell and Python must agree on."""
    ran = command(f"head {path} {asking} --json")
    about = [] if ran.status else [f for f in ran.json["findings"] if f["columns"] == [name]]
    advice = flags_in(ran.err or " ".join(f["message"] for f in about), flag)
    return command(f"head {path} -n 99 {then} {advice} --json").json


def pasted_in_python(path, name, keyword, **asking):
    try:
        text = " ".join(f.message for f in sw.read(path, **asking).findings if name in f.columns)
    except sw.StatwrightError as error:
        text = str(error)
    advice = re.search(rf"sw\.read\(…, ({keyword}=.*?[\]}}])\)", text)[1]
    return sw.read(path, **asking | eval(f"dict({advice})"))


def cells_of(result, name):
    return [row[name] for row in result["tables"]["rows"]]


@over_headers
def test_not_na_keeps_the_code_in_that_column_alone(command, write, name):
    path = saved(write, name, [*AGES, -999])
    result = pasted(command, path, name, "--not-na")
    assert cells_of(result, name) == [*AGES, -999]
    assert cells_of(result, "kg") == cells_of(result, "a") == [None, *AGES]
    frame = pasted_in_python(path, name, "not_na").to_polars()
    assert (frame[name][-1], frame["kg"][0]) == (-999, None)


@over_headers
@pytest.mark.parametrize("stray", ["lost, sorry", "x=y", '"gone"'])
def test_na_blanks_the_stray_word(command, write, name, stray):
    path = saved(write, name, [*AGES[:8], *[stray] * 5])
    wanted = [*AGES[:8], *[None] * 5]
    assert cells_of(pasted(command, path, name, "--na"), name) == wanted
    assert pasted_in_python(path, name, "na").to_polars()[name].to_list() == wanted


@over_headers
def test_as_written_in_keeps_the_labels_apart(command, write, name):
    path = saved(write, name, labels := ["red", "red", "Red", "blue", "blue"])
    assert cells_of(pasted(command, path, name, "--as-written-in"), name) == labels
    assert pasted_in_python(path, name, "as_written_in").to_polars()[name].to_list() == labels


@over_headers
def test_type_makes_labels_of_mixed_units(command, write, name):
    path = saved(write, name, ["$5", "€7", "$6", "€9"])
    columns = pasted(command, path, name, "--type")["tables"]["columns"]
    assert [column["type"] for column in columns] == ["category", "number", "number"]
    assert pasted_in_python(path, name, "types").types[name] == "category"


@over_headers
def test_order_lists_levels_that_hold_commas_and_signs(command, write, name):
    path, ordinal = saved(write, name, LEVELS * 2), COMMAND_LINE.option("types", {name: "ordinal"})
    assert (
        cells_of(pasted(command, path, name, "--order", ordinal, then=ordinal), name) == LEVELS * 2
    )
    table = pasted_in_python(path, name, "order", types={name: "ordinal"})
    assert sorted(table.column(name).levels) == sorted(LEVELS)


@over_headers
@pytest.mark.parametrize(
    ("verb", "arguments", "options"),
    [
        ("describe", [], lambda name: {"by": [name, "h"]}),
        ("compare", ["y"], lambda name: {"by": name}),
        ("audit", [], lambda name: {"allowed": {name: LEVELS[:3]}, "range": {"y": [0, 50]}}),
        ("regress", ["y ~ ."], lambda name: {"reference": {name: LEVELS[0]}}),
        ("rules", [], lambda name: {"layout": "table", "as_written_in": [name]}),
    ],
)
def test_a_spelled_call_is_the_call(command, write, name, verb, arguments, options):
    path = write(pl.DataFrame({name: LEVELS * 3, "h": list("uuvvvu" * 2), "y": AGES}).write_csv())
    with spelled_for(COMMAND_LINE):
        wanted = getattr(sw, verb)(path, *arguments, **options(name)).to_dict()
    line = COMMAND_LINE.call(verb, path, *arguments, json=True, **options(name))
    assert command(line.removeprefix("statwright")).json["tables"] == wanted["tables"]
    in_python = eval(PYTHON.call(verb, path, *arguments, **options(name)))
    assert in_python.to_dict()["values"] == wanted["values"]


def test_names_and_values_as_people_type_them(command, write):
    path = write('"Weight, kg",kg,size\n1,1,"1,5 l"\n2,2,big\n3,3,small\n')
    flags = """--na '3,Weight, kg=1, kg=2,size="1,5 l"'"""
    rows = command(f"head {path} {flags} --json").json["tables"]["rows"]
    wanted = [[None, 1, None], [2, None, "big"], [None, None, "small"]]
    assert [list(row.values())[-3:] for row in rows] == wanted
    assert 'No column "Wieght"' in command(f"head {path} --na Wieght=1").err
    assert "twice" in command(f"head {path} --order size=a --order size=b").err


def test_the_terminal_does_not_break_advice_within_its_quotes(command, write, monkeypatch):
    name = "the patient's age when first seen, in years"
    path = saved(write, name, [*AGES, -999])
    for width in range(40, 100, 12):
        monkeypatch.setenv("COLUMNS", str(width))
        assert f"--not-na {shlex.quote(f'{name}=-999')}" in command(f"head {path}").out
        assert f'"{name}=-999"' in str(sw.head(path))


@pytest.mark.skipif(not shutil.which("bash"), reason="bash is not installed")
def test_a_shell_passes_each_name_on_unchanged():
    names = [*HEADERS[:3], "`echo RAN`", "two\nlines", "it's\ta\\n", "größe\u202e1", "!! ~ *"]
    flags = visible(" ".join(COMMAND_LINE.option("by", name) for name in names))
    assert flags.isprintable()
    printed = subprocess.run(["bash", "-c", rf"printf '%s\0' {flags}"], capture_output=True).stdout
    assert printed.decode().split("\0")[1::2] == names


@given(st.lists(st.text('a ,="\\\n', max_size=5), min_size=1, max_size=4))
def test_any_items_come_back(items):
    assert items_in(",".join(map(as_item, items))) == items
