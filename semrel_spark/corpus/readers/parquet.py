"""Parquet: one document in each row."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from semrel_spark.corpus.readers import records
from semrel_spark.corpus.readers.source import Piece, Source
from semrel_spark.settings import InputSettings


def _rows(batch: pa.RecordBatch) -> list[dict[str, Any] | None]:
    """None stands for a row whose text is not UTF-8."""
    try:
        return list(batch.to_pylist())
    except OverflowError:  # a date past the year 9999
        columns = [own.cast(pa.string()) if pa.types.is_temporal(own.type) else own for own in batch.columns]
        return list(pa.record_batch(columns, batch.schema.names).to_pylist())
    except UnicodeDecodeError:
        return [None] if len(batch) == 1 else [_rows(batch.slice(row, 1))[0] for row in range(len(batch))]


def columns_to_read(schema: pa.Schema, settings: InputSettings, origin: str) -> list[str]:
    """Those that the settings name, and those that can be metadata."""
    needed = records.needed_columns(schema.names, settings, origin)
    others = [field.name for field in schema if settings.metadata and _is_plain(field.type)]
    return list(dict.fromkeys(needed + [name for name in others if schema.names.count(name) == 1]))


def _is_plain(kind: pa.DataType) -> bool:
    if pa.types.is_struct(kind) or pa.types.is_dictionary(kind):
        return all(map(_is_plain, [field.type for field in kind] if kind.num_fields else [kind.value_type]))
    is_text = pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind)
    return bool(is_text or pa.types.is_primitive(kind) or pa.types.is_decimal(kind))


def read_batches(source: Source, batches: Iterable[pa.RecordBatch], rows_before: int = 0) -> Iterator[Piece]:
    for batch in batches:
        for record in _rows(batch):
            source.line_count += 1
            if record is None:
                source.reject(rows_before + source.line_count, "the text is not UTF-8.")
            else:
                yield from records.document(source, rows_before + source.line_count, record)


def read(source: Source) -> Iterator[Piece]:
    """A byte range stands for the same share of the file's row groups."""
    with source.open() as raw:
        file = pq.ParquetFile(pa.BufferReader(raw.read()) if source.file.compression else raw)
        columns = columns_to_read(file.schema_arrow, source.settings, source.file.uri)
        first, end = (at * file.num_row_groups // source.file.size for at in (source.start, source.end))
        source.share_read = lambda: source.line_count / file.metadata.num_rows
        if first < end:
            batches = file.iter_batches(256, range(first, end), columns, use_threads=False)
            yield from read_batches(
                source, batches, sum(file.metadata.row_group(i).num_rows for i in range(first))
            )
