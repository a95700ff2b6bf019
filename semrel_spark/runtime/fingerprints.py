"""Short hashes of what a stage depends on: its inputs, its settings and the code."""

import dataclasses
import functools
import hashlib
import json
import uuid
from collections.abc import Iterator
from importlib import metadata, resources
from importlib.resources.abc import Traversable
from typing import Any

from pydantic import BaseModel

from semrel_spark.store.tables import Output

# Libraries whose version can change a table.
_LIBRARIES = ("simplemma", "pystemmer", "regex")
_NOT_IN_A_BUILD = ("__pycache__", "cli", "export", "report", "query", "evaluation")


def versions(*extra: str) -> dict[str, str]:
    found = {}
    for name in (*_LIBRARIES, *extra):
        try:
            found[name] = metadata.version(name)
        except metadata.PackageNotFoundError:  # shipped as a zip, or by Spark itself
            found[name] = "unknown"
    return found


def _sources(folder: Traversable) -> Iterator[bytes]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.is_dir() and entry.name not in _NOT_IN_A_BUILD:
            yield from _sources(entry)
        elif entry.name.endswith(".py"):
            yield entry.read_bytes()


@functools.cache
def code_version() -> str:
    content = b"".join(_sources(resources.files("semrel_spark"))) + json.dumps(versions()).encode()
    return hashlib.sha256(content).hexdigest()[:12]


def _plain(value: Any) -> Any:
    if isinstance(value, Output):
        return value.folder.rpartition("/")[2]
    if isinstance(value, BaseModel):
        return value.model_dump()
    if dataclasses.is_dataclass(value):
        return vars(value)
    if isinstance(value, frozenset):
        return sorted(value)
    return uuid.uuid4().hex  # such as a DataFrame: nothing says whether its rows have changed


def fingerprint(*values: Any) -> str:
    described = json.dumps([code_version(), values], default=_plain, sort_keys=True)
    return hashlib.sha256(described.encode()).hexdigest()[:16]
