"""Short hashes of what a stage depends on: its arguments, and the code and libraries that it imports."""

import dataclasses
import functools
import hashlib
import json
import re
import unicodedata
import uuid
from importlib import metadata, resources
from importlib.resources.abc import Traversable
from typing import Any

from pydantic import BaseModel

from semrel_spark.store.tables import Output

_PACKAGE = "semrel_spark"
# The libraries whose release can change a table, by the name that is imported.
_LIBRARIES = {
    "simplemma": "simplemma",
    "spacy_lookups_data": "spacy-lookups-data",
    "Stemmer": "pystemmer",
    "regex": "regex",
    "sklearn": "scikit-learn",
    "scipy": "scipy",
    **{name: name for name in ("resiliparse", "fastwarc", "lxml", "mwparserfromhell", "pypdfium2", "w3lib")},
    **{name: name for name in ("rjieba", "sudachipy", "sudachidict_core", "kiwipiepy", "pythainlp")},
}
# The first counts by the values that a stage is given, and the second holds only messages.
_NO_SAY = (f"{_PACKAGE}.settings", f"{_PACKAGE}.errors")
# Parsing the source would take ten times as long. A test holds the two ways against each other.
_IMPORT = re.compile(r"^ *(?:lazy )?(?:import ([\w.]+)|from ([\w.]+) import (\([^)]*\)|.*))", re.MULTILINE)


@functools.cache
def version(library: str) -> str:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:  # shipped as a zip, or by Spark itself
        return "unknown"


@functools.cache
def source(module: str) -> str | None:
    """The text of one of our modules; None for any other name."""
    top, *path = module.split(".")
    if top != _PACKAGE or not path:
        return None
    file: Traversable = resources.files(_PACKAGE).joinpath(*path[:-1], f"{path[-1]}.py")
    return file.read_text("utf-8") if file.is_file() else None


@functools.cache
def imports(module: str) -> frozenset[str]:
    """The dotted names that one of our modules imports. `from a import b` gives both `a` and `a.b`."""
    found = set()
    for plain, package, names in _IMPORT.findall(source(module) or ""):
        found |= {plain or package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))}
    return frozenset(found)


def used_by(module: str) -> tuple[list[str], list[str]]:
    """Our modules that this one imports, directly or not, itself included; and the libraries that matter."""
    seen, waiting = set(), {module}
    while waiting:
        seen.add(name := waiting.pop())
        waiting |= imports(name) - seen - set(_NO_SAY)
    libraries = {_LIBRARIES[top] for name in seen if (top := name.partition(".")[0]) in _LIBRARIES}
    return sorted(name for name in seen if source(name) is not None), sorted(libraries)


def code(module: str) -> str:
    """Changes with a module, with all that it imports, and with Python's tables of Unicode."""
    ours, libraries = used_by(module)
    return fingerprint(
        [source(name) for name in ours], [*map(version, libraries)], unicodedata.unidata_version
    )


def _plain(value: Any) -> Any:
    if isinstance(value, Output):
        return value.folder.rpartition("/")[2]
    if isinstance(value, BaseModel):
        return value.model_dump()
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, frozenset):
        return sorted(value)
    return uuid.uuid4().hex  # such as a DataFrame: nothing says whether its rows have changed


def fingerprint(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, default=_plain, sort_keys=True).encode()).hexdigest()[:16]
