"""A table is a folder of Parquet parts with a declared schema."""

import contextlib
import functools
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from semrel_spark.errors import Damaged, check_offsets
from semrel_spark.store import files
from semrel_spark.store.checksums import CheckedFile, Checksums
from semrel_spark.store.facts import Facts, kind_of
from semrel_spark.store.manifest import StageRecord
from semrel_spark.store.schemas import SCHEMAS

_ROW_GROUP = 1 << 14  # small enough that a few hundred words' rows are found quickly
_ROW_GROUPS = dict.fromkeys(("pairs", "nearest", "neighbours"), 1 << 18)
# These hold no nulls, and say so: reading is then several times as fast.
_LARGE = ("pairs", "contexts", "nearest", "neighbours")
# Most queries wait for the forms and terms.
_CODECS = dict.fromkeys(_LARGE, "none") | {"forms": "lz4", "terms": "lz4"}
# Columns of long runs, which LZ4 packs smaller and sooner than differences do.
_RUNS = {"pairs": ("word_id", "slot"), "contexts": ("word_id", "slot", "rank")}
_KEYS = {"forms": "key"}  # the column that rows are sought by, where it is not an id in the first


def write_part(folder: str, name: str, number: int, columns: Mapping[str, Any]) -> int:
    """Write one part of the table `name` under `folder`; return its number of rows."""
    return write_batches(folder, name, number, [columns])


def write_batches(folder: str, name: str, number: int, batches: Iterable[Mapping[str, Any]]) -> int:
    """`write_part` for rows that come a batch at a time."""
    schema, rows = pa.schema(field.with_nullable(name not in _LARGE) for field in SCHEMAS[name]), 0
    runs = _RUNS.get(name, ())
    integers = [field.name for field in schema if pa.types.is_integer(field.type) and field.name not in runs]
    with (
        files.writing(f"{folder}/{name}/part-{number:05}.parquet") as stream,
        pq.ParquetWriter(
            stream,
            schema,
            compression=dict.fromkeys(runs, "lz4") or _CODECS.get(name, "zstd"),  # none for the rest
            use_dictionary=False,
            write_batch_size=1 << 14,
            write_statistics=[_KEYS.get(name, schema.names[0])]
            * (name in _KEYS or schema[0].type == pa.int32()),
            column_encoding=dict.fromkeys(integers, "DELTA_BINARY_PACKED"),
        ) as writer,
    ):
        for columns in batches:
            table = pa.table({column: columns[column] for column in schema.names}).cast(schema)
            writer.write_table(table, _ROW_GROUPS.get(name, _ROW_GROUP))
            rows += table.num_rows
    return rows


def part_uris(folder: str) -> list[str]:
    return [f"{folder}/{name}" for name in files.listing(folder) if name.startswith("part-")]


def open_part(uri: str) -> pq.ParquetFile:
    """For a task, whose inputs the driver has checked. A query reads through `StoredTable`."""
    return pq.ParquetFile(files.open_file(uri))


def arrays(table: pa.Table, *names: str) -> tuple[np.ndarray, ...]:
    """Columns as writable NumPy arrays, so that kernels are compiled for one kind of array only."""
    return tuple(np.require(table[name].to_numpy(), requirements="W") for name in names)


def lists(values: Any, lengths: np.ndarray) -> pa.ListArray:
    """`values` cut into lists of these lengths."""
    check_offsets(len(values), "items in lists")
    return pa.ListArray.from_arrays(np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32), values)


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Runs of consecutive numbers, end to end: starts 5, 9 and lengths 2, 3 give 5, 6, 9, 10, 11."""
    return np.asarray(np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum()))


def sorting_order(keys: np.ndarray) -> np.ndarray:
    """A stable `argsort` of keys from 0 up. It is far quicker where a key and its index fit one integer."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        return np.argsort(keys, kind="stable")
    return np.asarray(np.sort(keys.astype(np.int64) << bits | np.arange(len(keys))) & ((1 << bits) - 1))


def lexical_order(*columns: np.ndarray) -> np.ndarray:
    """A stable order by the first of these columns, then the second, and so on. They count from 0 up.

    It is several times as quick as `np.lexsort`, since it sorts by as many at once as fit one integer.
    """
    order = np.arange(len(columns[0]))
    keys, used = np.zeros_like(order), 0
    for column in reversed(columns):
        bits = int(column.max(initial=0)).bit_length()
        if used and used + bits + len(order).bit_length() > 63:
            order = order[sorting_order(keys[order])]
            keys, used = np.zeros_like(order), 0
        keys |= column.astype(np.int64) << used
        used += bits
    return np.asarray(order[sorting_order(keys[order])])


def ranks_in_runs(values: np.ndarray) -> np.ndarray:
    """Each value's place in its run of equal ones, from 0: 7, 7, 7, 2, 2 gives 0, 1, 2, 0, 1."""
    places, opens = np.arange(len(values)), np.append(True, values[1:] != values[:-1])[: len(values)]
    return np.asarray(places - np.maximum.accumulate(places * opens))


class Part:
    """One Parquet file of a table. Nothing is decoded before its bytes are checked."""

    def __init__(self, uri: str, checksum: str | None) -> None:
        self._file = CheckedFile(uri, checksum)
        self._lock = threading.Lock()  # a reader of Parquet keeps the ranges that it is about to read

    @functools.cached_property
    def parquet(self) -> pq.ParquetFile:
        file = self._file
        file.check(file.size - 8, file.size)  # the footer's length, and the magic number
        file.check(
            file.size - 8 - int.from_bytes(file.source.read_at(4, max(file.size - 8, 0)), "little"), file.size
        )
        try:
            return pq.ParquetFile(file.source)
        except pa.ArrowInvalid as error:
            raise Damaged(f"{file.uri} is damaged: {error}") from None

    def read(self, columns: Sequence[str] | None) -> pa.Table:
        self._file.check(0, self._file.size)
        with self._lock:
            return self.parquet.read(columns)

    def read_group(self, number: int, columns: Sequence[str] | None = None) -> pa.Table:
        group = self.parquet.metadata.row_group(number)
        first, last = group.column(0), group.column(group.num_columns - 1)
        self._file.check(first.data_page_offset, last.data_page_offset + last.total_compressed_size)
        with self._lock:
            return self.parquet.read_row_group(number, columns, use_threads=False)


@dataclass(frozen=True)
class StoredTable:
    """A finished table. A part that is missing or has changed raises `Damaged`."""

    name: str
    folder: str
    part_count: int
    checksums: Checksums | None  # by path inside the stage's folder

    @functools.cached_property
    def parts(self) -> list[Part]:
        uris = part_uris(self.folder)
        if len(uris) != self.part_count:
            raise Damaged(
                f"{self.folder} holds {len(uris)} of its {self.part_count} parts. "
                "The result was copied in part, or a later run has pruned it."
            )
        paths = (self.name + uri.removeprefix(self.folder) for uri in uris)
        return [
            Part(uri, None if self.checksums is None else self.checksums.get(path, ""))
            for uri, path in zip(uris, paths, strict=True)
        ]

    def hold(self) -> None:
        """Map a local table's files, which keeps them readable if a later run prunes them."""
        with contextlib.suppress(Damaged, OSError):  # reported if the table is ever read
            _ = self.parts

    @functools.cached_property
    def _id_ranges(self) -> list[tuple[Part, int, int, int]]:
        """Each row group that has rows, with the lowest and highest id in its first column."""
        found = ((p, n, p.parquet.metadata.row_group(n).column(0).statistics) for p, n in self.row_groups())
        return [(part, n, ids.min, ids.max) for part, n, ids in found if ids and ids.has_min_max]

    def _join(self, pieces: Sequence[pa.Table], columns: Sequence[str] | None) -> pa.Table:
        schema = SCHEMAS[self.name]
        return pa.concat_tables(pieces) if pieces else schema.empty_table().select(columns or schema.names)

    def row_groups(self) -> Iterator[tuple[Part, int]]:
        return ((part, group) for part in self.parts for group in range(part.parquet.num_row_groups))

    def read(self, columns: Sequence[str] | None = None) -> pa.Table:
        return self._join([part.read(columns) for part in self.parts], columns)

    def take(self, rows: np.ndarray, columns: Sequence[str] | None = None) -> pa.Table:
        """Rows by their ascending numbers. Only row groups that hold some are read."""
        pieces, first = [], 0
        for part, group in self.row_groups():
            end = first + part.parquet.metadata.row_group(group).num_rows
            if len(own := rows[np.searchsorted(rows, first) : np.searchsorted(rows, end)]):
                pieces.append(part.read_group(group, columns).take(own - first))
            first = end
        return self._join(pieces, columns)

    def groups_with(self, texts: Collection[str]) -> Iterator[tuple[Part, int]]:
        """The row groups whose key column may hold any of these."""
        column = SCHEMAS[self.name].names.index(_KEYS[self.name])
        for part, group in self.row_groups():
            known = part.parquet.metadata.row_group(group).column(column).statistics
            if not (known and known.has_min_max) or any(known.min <= text <= known.max for text in texts):
                yield part, group

    def rows_of(self, ids: Sequence[int] | np.ndarray, columns: Sequence[str] | None = None) -> pa.Table:
        """The rows whose first column is in `ids`. Only row groups that can hold them are read."""
        wanted = np.sort(np.asarray(ids, np.int64))  # or each search would convert them all
        wanted = wanted[np.diff(wanted, prepend=-1) > 0]
        key = SCHEMAS[self.name].names[0]
        pieces = []
        for part, group, low, high in self._id_ranges:
            if found := np.searchsorted(wanted, high, "right") - np.searchsorted(wanted, low):
                rows = part.read_group(group, columns)
                is_whole = found > high - low
                pieces.append(
                    rows if is_whole else rows.filter(np.isin(rows[key].to_numpy(), wanted, kind="table"))
                )
        return self._join(pieces, columns)


@dataclass(frozen=True)
class Output[F: Facts]:
    """A finished stage: a folder that never changes, and what the stage found."""

    folder: str
    facts: F
    parts: dict[str, int]  # by table
    checksums: Checksums | None

    @classmethod
    def of(cls, root: str, stage: str, record: StageRecord) -> Output[Any]:
        facts: Any = kind_of(stage)(**record["facts"])
        return cls(f"{root}/{record['path']}", facts, record["parts"], record.get("checksums"))

    def table(self, name: str) -> StoredTable:
        return StoredTable(name, f"{self.folder}/{name}", self.parts[name], self.checksums)

    def read_file(self, path: str) -> pa.Buffer:
        """A file of the folder that is no table."""
        try:
            return CheckedFile(
                f"{self.folder}/{path}", self.checksums[path] if self.checksums else None
            ).read()
        except FileNotFoundError:
            raise Damaged(f"{self.folder}/{path} is missing.") from None

    def __hash__(self) -> int:
        return hash(self.folder)
