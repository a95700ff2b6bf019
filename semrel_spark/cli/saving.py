"""Writing a file that a user has named."""

import contextlib
import shutil
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa

from semrel_spark.cli.output import progress
from semrel_spark.errors import UserError
from semrel_spark.store.manifest import FOLDER_TAG, MANIFEST
lazy from semrel_spark.export import tables

_NEVER_WRITTEN = (".xlsx", ".xls", ".ods", ".gz", ".bz2", ".xz", ".zst", ".zip")
_OF_A_RESULT = (MANIFEST, FOLDER_TAG, "metrics.json", "runs", "stages", "tokens")


def _belongs_to_a_result(path: Path) -> bool:
    return any(own.name in _OF_A_RESULT and (own.parent / MANIFEST).exists() for own in (path, *path.parents))


@contextlib.contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """The path to write to. A failure leaves the old file whole."""
    if target.is_dir() or not target.parent.is_dir():
        raise UserError(f"Cannot write {target}: name a file in a folder that exists.")
    if target.suffix.lower() in _NEVER_WRITTEN:
        raise UserError(f"Cannot write {target.suffix}. Name a plain file; spreadsheets open .csv and .tsv.")
    if _belongs_to_a_result(target.resolve()):
        raise UserError(f"{target} is part of a result. Write to another file.")
    if target.exists() and not target.is_file():  # a pipe or a device
        yield target
        return
    draft = target.resolve().with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        if replaces := target.exists():
            draft.touch(0o600)
        yield draft
        if replaces:
            shutil.copymode(target, draft)
        draft.replace(target.resolve())
    finally:
        draft.unlink(missing_ok=True)


def save(target: Path, batches: Iterable[pa.Table]) -> None:
    with replacing(target) as path:
        rows = tables.write_rows(path, batches, tables.delimiter_of(target), raw=False)
    progress(f"Wrote {rows:,} rows to {target}.")
