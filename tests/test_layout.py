"""Imports point one way, Spark stays where it belongs, and fingerprints follow the imports."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import semrel_spark
from semrel_spark.building import fingerprints

LAYERS = (
    "errors store settings kernels corpus method query evaluation export report engine stages building "
    "dataframes graph cli __main__"
).split()
PACKAGE = Path(semrel_spark.__file__).parent
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path
    for path in PACKAGE.rglob("*.py")
    if path.name != "__init__.py"
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{name.name}" for name in node.names)
        elif isinstance(node, ast.Import):
            yield from (name.name for name in node.names)


def test_a_layer_imports_only_those_before_it():
    for module, path in MODULES.items():
        layer = module.split(".")[1]
        for top, *below in (name.split(".") for name in imports(path)):
            if top == "semrel_spark" and below[0] in LAYERS:
                assert LAYERS.index(below[0]) <= LAYERS.index(layer), path
                assert not layer == below[0] == "stages", path
            uses_spark = layer in ("engine", "stages", "building", "dataframes", "graph") or path.stem in (
                "phraser",
                "submit",
            )
            assert top != "pyspark" or uses_spark, path


def test_one_module_has_every_private_use_of_spark():
    public = re.compile(r"pyspark(\.(sql|errors|sql\.types))?(\.\w+)?")
    private = re.compile(r"(spark|Spark\w+|sparkContext)\._[a-z]")
    users = {
        module
        for module, path in MODULES.items()
        if private.search(path.read_text("utf-8"))
        or any(name.startswith("pyspark") and not public.fullmatch(name) for name in imports(path))
    }
    assert users == {"semrel_spark.engine.internals"}


def test_fingerprints_see_every_import():
    for module, path in MODULES.items():
        assert set(imports(path)) <= fingerprints.imports(module), module


@pytest.mark.parametrize(
    ("module", "used", "unused"),
    [
        (
            "corpus.batches",
            "kernels.scan corpus.readers.jsonl regex",
            "corpus.language store.schemas simplemma",
        ),
        ("stages.senses", "method.senses query.senses scipy", "kernels.linkage"),
        ("stages.collocations", "method.triage scikit-learn", "method.senses"),
        ("stages.pairs", "kernels.windows", "method.triage scikit-learn method.tree"),
    ],
)
def test_a_fingerprint_covers_what_a_stage_uses(module, used, unused):
    ours, libraries = fingerprints.used_by(f"semrel_spark.{module}")
    found = {name.removeprefix("semrel_spark.") for name in ours + libraries}
    assert set(used.split()) <= found and not set(unused.split()) & found


def test_a_command_starts_without_the_slow_libraries():
    code = "import sys, semrel_spark.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "numba", "scipy", "pyspark", "starlette"} & set(loaded)
