"""What one task sends to one block: typed columns, in Arrow's stream format.

The stream is one cell of a DataFrame, so the JVM moves it without looking at each number. On one machine it
waits in a file instead, and only its path goes through Spark's shuffle: the JVM would copy the bytes six
times on their way from one Python worker to the next.
"""

import contextlib
import re
import tempfile
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from semrel_spark.errors import check_offsets

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

# Each is an Arrow array of strings, or a NumPy array of one or two dimensions. Their lengths may differ.
type Columns = tuple[Any, ...]

ROW = "block int, columns binary, path string"
_SCHEMA = pa.schema({"block": pa.int32(), "columns": pa.binary(), "path": pa.string()})


def is_local(spark: SparkSession) -> bool:
    return bool(re.fullmatch(r"local(\[.*])?", spark.sparkContext.master or ""))


@contextlib.contextmanager
def waiting_room(spark: SparkSession) -> Iterator[str | None]:
    """A private folder for one shuffle, among Spark's own temporary files. None on a cluster."""
    from pyspark import SparkFiles

    if is_local(spark):
        with tempfile.TemporaryDirectory(
            dir=SparkFiles.getRootDirectory(), ignore_cleanup_errors=True
        ) as folder:
            yield folder
    else:
        yield None


def _as_cell(column: Any) -> pa.LargeListArray:
    values = column
    if isinstance(column, np.ndarray):
        values = pa.array(column.ravel())
        if column.ndim == 2:
            values = pa.FixedSizeListArray.from_arrays(values, column.shape[1])
    return pa.LargeListArray.from_arrays([0, len(values)], values)


def _from_cell(cell: pa.LargeListArray) -> Any:
    if pa.types.is_string((values := cell.values).type):
        return values
    if pa.types.is_fixed_size_list(values.type):
        return values.values.to_numpy(zero_copy_only=False).reshape(-1, values.type.list_size)
    return values.to_numpy(zero_copy_only=False)


def _write(sink: Any, columns: Columns) -> None:
    row = pa.record_batch({str(number): _as_cell(column) for number, column in enumerate(columns)})
    with pa.ipc.new_stream(sink, row.schema) as writer:
        writer.write_batch(row)


def send(block: int, columns: Columns, folder: str | None) -> pa.RecordBatch:
    """A row of the shuffle. `folder` is from `waiting_room`."""
    data = path = None
    if folder:
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
            _write(file, columns)
        path = file.name
    else:
        _write(sink := pa.BufferOutputStream(), columns)
        check_offsets(len(data := sink.getvalue()), "bytes of one block")
    return pa.record_batch([[block], [data and memoryview(data)], [path]], schema=_SCHEMA)


def receive(rows: pa.Table) -> tuple[int, list[Columns]]:
    """A block's number, and what each task sent to it. The arrays are read-only."""
    payloads = []
    for data, path in zip(rows["columns"], rows["path"].to_pylist(), strict=True):
        with pa.memory_map(path) if path else pa.BufferReader(data.as_buffer()) as source:
            payloads.append(tuple(map(_from_cell, pa.ipc.open_stream(source).read_next_batch().columns)))
    return rows["block"][0].as_py(), payloads
