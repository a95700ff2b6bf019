"""Imports point one way."""

import ast
from pathlib import Path

import semrel_spark

LAYERS = (
    "errors measures slots store settings triage vectors kernels text readers query evaluation export report "
    "tasks stages runtime cli __main__"
).split()
PACKAGE = Path(semrel_spark.__file__).parent


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{name.name}".split(".") for name in node.names)
        elif isinstance(node, ast.Import):
            yield from (name.name.split(".") for name in node.names)


def test_a_layer_imports_only_those_before_it():
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        layer = path.relative_to(PACKAGE).with_suffix("").parts[0]
        for top, *below in imports(path):
            if top == "semrel_spark" and below[0] in LAYERS:
                assert LAYERS.index(below[0]) <= LAYERS.index(layer), path
            assert top != "pyspark" or layer in ("tasks", "stages", "runtime") or path.name == "phraser.py", (
                path
            )
