"""A result's tables as ordinary DataFrames, for a user's own SQL."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import pyarrow as pa

from semrel_spark.engine.cluster import as_task, numbered_tasks, task_numbers
from semrel_spark.query.stored import Stored
from semrel_spark.store.tables import StoredTable

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession


def _read(table: StoredTable, numbers: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for part in (table.parts[number] for number in task_numbers(numbers)):
        for group in range(part.parquet.num_row_groups):
            yield from part.read_group(group).to_batches() if part.parquet.metadata.num_rows else ()


def table_frame(spark: SparkSession, result: Stored, name: str) -> DataFrame:
    """A stored table, read by the tasks in the same way as a build reads it, wherever it lies."""
    table = replace(result.stored(name))  # a copy holds no open files, so it can be sent to the tasks
    schema = spark.createDataFrame(result.stored(name).parts[0].parquet.schema_arrow.empty_table()).schema
    return numbered_tasks(spark, table.part_count).mapInArrow(as_task(partial(_read, table)), schema)


def pair_counts(spark: SparkSession, result: Stored) -> DataFrame:
    """A row for each word and context that were counted together: word, context, slot, count, weight."""
    entries, markers = (table_frame(spark, result, name) for name in ("vocabulary", "markers"))
    words = entries.select("word_id", "word")
    contexts = words.union(markers.select("context_id", "word")).toDF("context_id", "context")
    pairs = table_frame(spark, result, "pairs")
    named = pairs.join(words.hint("broadcast"), "word_id").join(contexts.hint("broadcast"), "context_id")
    return named.select("word", "context", "slot", "count", "weight")


def ngram_counts(spark: SparkSession, result: Stored) -> DataFrame:
    """A row for each phrase: words, size, count, documents."""
    return table_frame(spark, result, "collocations").select("words", "size", "count", "documents")
