"""Rules about the source that import-linter cannot hold."""

import ast
from pathlib import Path

import statwright

SOURCE = Path(statwright.__file__).parent
ENGINE_USERS = ("engine", "table", "readers")


def test_only_the_table_and_its_readers_reach_into_its_engine():
    reaching = [
        f"{path.relative_to(SOURCE)}:{node.lineno}"
        for path in SOURCE.rglob("*.py")
        if path.relative_to(SOURCE).parts[0] not in ENGINE_USERS
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute) and node.attr == "engine"
    ]
    assert reaching == []
