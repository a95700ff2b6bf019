"""A table is a folder of Parquet parts with a declared schema."""

import contextlib
import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from semrel_spark.errors import UserError
from semrel_spark.store import files
from semrel_spark.store.schemas import SCHEMAS

_ROW_GROUP = 1 << 14  # small enough that a few hundred words' rows are found quickly
_ROW_GROUPS = dict.fromkeys(("pairs", "neighbours", "forms", "terms"), 1 << 18)  # read whole, or for one word


def write_part(folder: str, name: str, number: int, columns: Mapping[str, Any]) -> int:
    """Write one part of the table `name` under `folder`; return its number of rows."""
    return write_batches(folder, name, number, [columns])


def write_batches(folder: str, name: str, number: int, batches: Iterable[Mapping[str, Any]]) -> int:
    """`write_part` for rows that come a batch at a time, so that only their packed form is held."""
    schema, sink, rows = SCHEMAS[name], pa.BufferOutputStream(), 0
    integers = [field.name for field in schema if pa.types.is_integer(field.type)]
    with pq.ParquetWriter(
        sink,
        schema,
        compression="none" if name in ("pairs", "contexts", "neighbours") else "snappy",
        use_dictionary=False,
        write_statistics=schema.names[:1] if pa.types.is_int32(schema.field(0).type) else [],
        column_encoding=dict.fromkeys(integers, "DELTA_BINARY_PACKED"),
    ) as writer:
        for columns in batches:
            table = pa.table({column: columns[column] for column in schema.names}).cast(schema)
            writer.write_table(table, _ROW_GROUPS.get(name, _ROW_GROUP))
            rows += table.num_rows
    files.write_bytes(f"{folder}/{name}/part-{number:05}.parquet", sink.getvalue())
    return rows


def part_uris(folder: str) -> list[str]:
    return [f"{folder}/{name}" for name in files.listing(folder) if name.startswith("part-")]


def open_part(uri: str, source: pa.NativeFile | None = None) -> pq.ParquetFile:
    try:
        return pq.ParquetFile(files.open_file(uri) if source is None else source)
    except (pa.ArrowInvalid, OSError) as error:
        raise UserError(f"{uri} is damaged: {error}") from None


def arrays(table: pa.Table, *names: str) -> tuple[np.ndarray, ...]:
    """Columns as writable NumPy arrays, so that kernels are compiled for one kind of array only."""
    return tuple(np.require(table[name].to_numpy(), requirements="W") for name in names)


def lists(values: Any, lengths: np.ndarray) -> pa.ListArray:
    return pa.ListArray.from_arrays(np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32), values)


@dataclass(frozen=True)
class StoredTable:
    """A finished table. Parts that have gone missing, as in a broken copy, are noticed."""

    name: str
    folder: str
    parts: int

    def _sources(self) -> list[pa.NativeFile]:
        uris = part_uris(self.folder)
        if len(uris) != self.parts:
            raise UserError(
                f"{self.folder} holds {len(uris)} of its {self.parts} parts. "
                "The result was copied in part, or a later run has pruned it."
            )
        return [files.open_file(uri) for uri in uris]

    @functools.cached_property
    def _mapped(self) -> list[pa.Buffer]:
        return [source.read_buffer() for source in self._sources()]

    def hold(self) -> None:
        """Map a local table's files, which keeps them readable if a later run prunes them."""
        with contextlib.suppress(UserError, OSError):  # reported if the table is ever read
            _ = self._mapped

    @functools.cached_property
    def files(self) -> list[pq.ParquetFile]:
        sources = self._sources() if "://" in self.folder else map(pa.BufferReader, self._mapped)
        return [open_part(f"A part of {self.folder}", source) for source in sources]

    @functools.cached_property
    def _id_ranges(self) -> list[tuple[pq.ParquetFile, int, int, int]]:
        found = ((file, n, file.metadata.row_group(n).column(0).statistics) for file, n in self.row_groups())
        return [
            (file, n, bounds.min, bounds.max) for file, n, bounds in found if bounds and bounds.has_min_max
        ]

    def _join(self, pieces: Sequence[pa.Table], columns: Sequence[str] | None) -> pa.Table:
        schema = SCHEMAS[self.name]
        return pa.concat_tables(pieces) if pieces else schema.empty_table().select(columns or schema.names)

    def row_groups(self) -> Iterator[tuple[pq.ParquetFile, int]]:
        return ((file, group) for file in self.files for group in range(file.num_row_groups))

    def read(self, columns: Sequence[str] | None = None) -> pa.Table:
        return self._join([file.read(columns) for file in self.files], columns)

    def take(self, rows: np.ndarray) -> pa.Table:
        """Rows by their ascending numbers. Only row groups that hold some are read."""
        pieces, first = [], 0
        for file, group in self.row_groups():
            end = first + file.metadata.row_group(group).num_rows
            if len(own := rows[np.searchsorted(rows, first) : np.searchsorted(rows, end)]):
                pieces.append(file.read_row_group(group).take(own - first))
            first = end
        return self._join(pieces, None)

    def rows_of(self, ids: Sequence[int] | np.ndarray, columns: Sequence[str] | None = None) -> pa.Table:
        """The rows whose first column is in `ids`. Only row groups that can hold them are read."""
        wanted = np.unique(np.asarray(ids, np.int32))
        key = SCHEMAS[self.name].names[0]
        pieces = []
        for file, group, low, high in self._id_ranges:
            if found := np.searchsorted(wanted, high, "right") - np.searchsorted(wanted, low):
                rows = file.read_row_group(group, columns, use_threads=False)
                is_whole = found > high - low
                pieces.append(rows if is_whole else rows.filter(np.isin(rows[key].to_numpy(), wanted)))
        return self._join(pieces, columns)


@dataclass(frozen=True)
class Output:
    """A finished stage: an immutable folder, what it found, and the number of parts in each table."""

    folder: str
    facts: dict[str, Any]
    parts: dict[str, int]

    def table(self, name: str) -> StoredTable:
        return StoredTable(name, f"{self.folder}/{name}", self.parts[name])

    def __hash__(self) -> int:
        return hash(self.folder)
