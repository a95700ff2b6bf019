"""From the files, folders and globs that the user named to the files that are read.

Spark's own listing passes over names that start with `_`, subfolders and more without a word, so
files are listed here and opened in the tasks.
"""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from pyarrow import fs

from semrel_spark.corpus.readers.formats import FORMATS, LITTER, describe
from semrel_spark.corpus.readers.source import InputFile
from semrel_spark.errors import UserError, explain
from semrel_spark.store import files
from semrel_spark.store.manifest import FOLDER_TAG


class Inputs(NamedTuple):
    files: list[InputFile]  # sorted by URI
    passed_over: dict[str, str]  # the reason, by URI


def _refuse_broken_links(folder: str, pattern: str) -> None:
    """A listing passes over them, so a disk that is not mounted would only make the corpus smaller."""
    for link in Path(folder).glob(pattern, recurse_symlinks=True) if "://" not in folder else ():
        is_broken = link.info.is_symlink() and not link.exists()
        may_be_input = (
            is_broken and link.name[0] != "." and (not link.suffix or describe(link.name, 0, "auto"))
        )
        if may_be_input and not LITTER.search(str(link.relative_to(folder))):
            raise UserError(
                f"{link} is a link to {link.readlink()}, which does not exist. Mend or remove it."
            )


def _glob(folder: str, pattern: Sequence[str]) -> Iterator[str]:
    if not pattern:
        yield folder
    elif files.info(folder or "/").type == fs.FileType.Directory:
        if FOLDER_TAG in (names := files.listing(folder or "/")):  # a result
            return
        if pattern[0] == "**":
            yield from _glob(folder, pattern[1:])
        elif pattern[0]:
            _refuse_broken_links(folder or "/", pattern[0])
        for name in names:
            if name.startswith(".") and not pattern[0].startswith("."):
                continue
            if pattern[0] == "**":
                yield from _glob(f"{folder}/{name}", pattern)
            elif fnmatchcase(name, pattern[0]):
                yield from _glob(f"{folder}/{name}", pattern[1:])


def _expand(location: str) -> list[str]:
    uri = files.normalise(location)
    if files.exists(uri):
        return [uri]
    if wildcard := re.search(r"/[^/]*[*?[]", uri):
        if matches := list(_glob(uri[: wildcard.start()], uri[wildcard.start() + 1 :].split("/"))):
            return matches
        raise UserError(f"No file matches {location}.")
    raise UserError(f"The input {location} does not exist.")


def list_inputs(locations: Sequence[str], forced_format: str) -> Inputs:
    if forced_format != "auto" and forced_format not in FORMATS:
        raise UserError(f"Unknown format {forced_format!r}. Choose from {', '.join(FORMATS)}.")
    found: dict[str, InputFile] = {}
    passed_over: dict[str, str] = {}
    for root in sorted({uri for location in locations for uri in _expand(location)}):
        top = files.info(root)
        try:
            listed = files.listing(root, recursive=True) if top.type == fs.FileType.Directory else {"": top}
        except OSError as error:
            raise explain(error, f"Cannot list {root}") from None
        except UnicodeError as error:
            raise UserError(f"Cannot list {root}: {error}") from None
        if top.type == fs.FileType.Directory:
            _refuse_broken_links(root, "**/*")
        results = tuple(
            name.removesuffix(FOLDER_TAG) for name, e in listed.items() if e.base_name == FOLDER_TAG
        )
        for name, info in listed.items():
            uri = f"{root}/{name}" if name else root
            if info.type == fs.FileType.Directory or name.startswith(results):
                continue
            if info.type != fs.FileType.File:
                passed_over[uri] = "not a regular file"
            elif LITTER.search(name):
                passed_over[uri] = "system file or hidden folder"
            elif file := describe(uri, info.size, forced_format):
                # A file that is named twice, or also reached by a link, is read once.
                found.setdefault(uri if "://" in uri else os.path.realpath(uri), file)
            else:
                passed_over[uri] = "unknown extension"
    if not found:
        detail = ""
        if passed_over:
            uri, reason = next(iter(passed_over.items()))
            detail = (
                f" Passed over {len(passed_over):,}, such as {uri} ({reason}). Name the format with --format."
            )
        raise UserError(f"The corpus is empty: there are no files to read in {', '.join(locations)}.{detail}")
    return Inputs(sorted(found.values()), passed_over)
