"""Rules of the architecture that no linter holds, checked on the source's syntax."""

import ast
import re
import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path
from typing import get_args

import statwright as sw
from statwright.cli.output import deliver, store
from statwright.core.codes import Code
from statwright.core.options import options_of
from statwright.verbs.registry import VERBS

ROOT = Path(sw.__file__).parent
SPELLERS = {"option", "read_option", "option_list"}


@cache
def modules():
    paths = sorted(ROOT.rglob("*.py"))
    return {path.relative_to(ROOT).as_posix(): ast.parse(path.read_bytes()) for path in paths}


@cache
def walked(name):
    return list(ast.walk(modules()[name]))


def nodes(kind, *, but=()):
    for name in modules():
        if not name.startswith(but):
            yield from ((name, node) for node in walked(name) if isinstance(node, kind))


def is_spelling(node):
    return isinstance(node, ast.Call) and getattr(node.func, "id", "") in SPELLERS


def test_only_the_command_spells_flags():
    texts = nodes(ast.Constant, but=("cli/", "core/spelling.py", "verbs/registry.py"))
    flag = re.compile(r"(?<![\w-])--[a-z]")
    assert not [(name, node.lineno) for name, node in texts if flag.search(str(node.value))]


def test_messages_name_options_that_exist():
    functions = [sw.read, sw.run, deliver, store, *(verb.function for verb in VERBS.values())]
    known = {name for function in functions for name in options_of(function)}
    named = {
        argument.value
        for _, call in nodes(ast.Call)
        if is_spelling(call)
        for argument in (call.args if call.func.id == "option_list" else call.args[:1])
        if isinstance(argument, ast.Constant)
    }
    assert len(named) > 50
    assert named <= known


def test_no_option_is_spelled_before_the_front_end_is_known():
    def run_at_import(node):
        yield node
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.FunctionDef | ast.Lambda):
                yield from run_at_import(child)

    early = [name for name, m in modules().items() if any(map(is_spelling, run_at_import(m)))]
    assert not early


def test_the_registry_of_codes_is_the_manuals_and_has_none_unused():
    manual = (Path(__file__).parents[2] / "docs" / "findings.md").read_text("utf-8")
    assert sorted(re.findall(r"^\| `(\w+)` \|", manual, re.MULTILINE)) == sorted(get_args(Code))
    assert set(get_args(Code)) <= {node.value for _, node in nodes(ast.Constant, but="core/codes")}


def test_no_two_classes_share_a_name():
    names = Counter(node.name for _, node in nodes(ast.ClassDef))
    assert not [name for name, count in names.items() if count > 1]


def test_type_checkers_see_every_public_name():
    imports = (node for node in ast.walk(modules()["__init__.py"]) if isinstance(node, ast.alias))
    assert {node.asname for node in imports if node.asname} == set(dir(sw))


def test_a_type_checker_knows_each_results_values(tmp_path):
    program = tmp_path / "program.py"
    program.write_text(
        "import statwright as sw\n"
        "result = sw.compare(sw.penguins(), 'body_mass_g', by='sex')\n"
        "print(result.p_value < 0.05, result.tables['groups'].to_polars())\n"
        "print(sw.evaluate(sw.penguins(), 'sex', score='body_mass_g').auc)\n"
        "print(result.p_valeu)\n"
        "print(result.auc)\n"
        "sw.correlate(sw.penguins(), method='pearsen')\n"
    )
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", str(program)]
    checked = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert re.findall(r"program\.py:(\d+): error", checked.stdout) == ["5", "6", "7"]
    assert 'maybe "p_value"' in checked.stdout
