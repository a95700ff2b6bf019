"""Checksums, so that damage to a result never passes unseen.

A file's checksum is the hashes of its *stripes* of 1 MiB, end to end. So a query that reads a little of a
large file checks only that little. A JSON record holds a checksum of itself.
"""

import json
from collections.abc import Mapping
from typing import Any

import pyarrow as pa
import xxhash

from semrel_spark.errors import Damaged
from semrel_spark.store import files

STRIPE = 1 << 20
_DIGITS = 8  # for each stripe

type Checksums = dict[str, str]  # by path inside a folder


def _hash(data: bytes | pa.Buffer) -> str:
    return xxhash.xxh3_64_hexdigest(data)[:_DIGITS]


def of_file(uri: str) -> str:
    """A file's checksum, or the empty string if it is gone."""
    hashes = []
    try:
        with files.open_stream(uri) as stream:
            while stripe := stream.read(STRIPE):
                hashes.append(_hash(stripe))
    except FileNotFoundError:
        return ""
    return "".join(hashes)


class CheckedFile:
    """An open file whose stripes are each checked once, on demand. Format 1 has no checksum: pass None."""

    def __init__(self, uri: str, checksum: str | None) -> None:
        self.uri, self._checksum = uri, checksum
        self._checked: set[int] = set()
        self.source = files.open_file(uri)
        if "://" not in uri:  # keeps the mapping, which outlives the file, and frees the descriptor
            self.source = pa.BufferReader(self.source.read_buffer())
        self.size: int = self.source.size()

    def check(self, start: int, end: int) -> None:
        """Raise `Damaged` unless these bytes are as they were written."""
        if self._checksum is None:
            return
        if -(-self.size // STRIPE) * _DIGITS != len(self._checksum):
            raise Damaged(f"{self.uri} is damaged: its size has changed.")
        for stripe in set(range(max(start, 0) // STRIPE, -(-end // STRIPE))) - self._checked:
            found = _hash(self.source.get_stream(stripe * STRIPE, STRIPE).read_buffer(STRIPE))
            if found != self._checksum[stripe * _DIGITS : (stripe + 1) * _DIGITS]:
                raise Damaged(f"{self.uri} is damaged: its checksum is wrong.")
            self._checked.add(stripe)

    def read(self) -> pa.Buffer:
        """The whole file. A local one is not copied."""
        self.source.seek(0)
        self.source = pa.BufferReader(content := self.source.read_buffer())
        self.check(0, self.size)
        return content


def _of_record(record: Mapping[str, Any]) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps(record, sort_keys=True).encode())


def write_record(uri: str, record: Mapping[str, Any]) -> None:
    files.write_json(uri, {**record, "checksum": _of_record(record)})


def read_record(uri: str) -> Any:
    """What `write_record` wrote, or a manifest of format 1."""
    try:
        record = files.read_json(uri)
        checksum = record.pop("checksum", None)
        if checksum == _of_record(record) or (checksum is None and record.get("format_version") == 1):
            return record
    except ValueError, AttributeError, TypeError:
        pass
    raise Damaged(f"{uri} is damaged: it is not the record that was written.")


def record_if_intact(uri: str) -> Any:
    """`read_record`, or None if the file is missing or damaged."""
    try:
        return read_record(uri)
    except FileNotFoundError, NotADirectoryError, Damaged:
        return None
