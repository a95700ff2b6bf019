"""How stages use Spark: DataFrames with one row for each block of keys.

One row for each pair or n-gram would spend minutes in the JVM. So a task counts its shard with a
kernel and emits a few large rows (see `shuffle`), `groupBy("block")` brings each block's rows together, and
another kernel sums them. Sums are integers, so neither the sharding nor the order of rows can change them.
What a task returns to the driver is small, and is pickled as in any PySpark job.
"""

import functools
import gc
import math
import os
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
import pyarrow as pa

from semrel_spark.corpus.stream import Shard, Stream
from semrel_spark.engine import shuffle
from semrel_spark.engine.shuffle import Columns
from semrel_spark.settings import MAX_BLOCKS, RunSettings
from semrel_spark.store import hadoop, worker_cache

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

type Blocks = Iterable[tuple[int, Columns]]

_ANSWER = "number int, answer binary"
_SMALLEST_TASK = 100_000  # tokens; below this a task costs more than it saves
_DRIVER_BYTES = 4 << 30  # the driver reads this much sooner than Spark starts
_modules = [0]


def as_task[T, R](function: Callable[[T], R]) -> Callable[[T], R]:
    """For any function that Spark is given: its worker first learns what the driver knows of the storage."""
    storage = hadoop.settings()

    def task(argument: T) -> R:
        _begin_task(storage)
        return function(argument)

    return task


def _begin_task(storage: dict[str, str]) -> None:
    hadoop.given = storage
    worker_cache.begin_task(os.environ["SPARK_LOCAL_DIRS"].partition(",")[0])
    # Spark collects garbage after every task. Spare it the many objects that imports have made.
    if _modules[0] != len(sys.modules):
        _modules[0] = len(sys.modules)
        gc.freeze()


def _answer(number: int, value: Any) -> pa.Table:
    return pa.table({"number": pa.array([number], pa.int32()), "answer": [pickle.dumps(value, protocol=5)]})


def _collect(answers: DataFrame) -> list[Any]:
    """In the order of their numbers. They are statistics and names: tables travel through the store."""
    return [pickle.loads(row.answer) for row in sorted(answers.collect(), key=lambda row: row.number)]


def each_partition[R](rows: DataFrame, task: Callable[[int, Iterable[pa.RecordBatch]], R]) -> list[R]:
    """`task(number, batches)` for every partition."""

    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        from pyspark import TaskContext

        number = context.partitionId() if (context := TaskContext.get()) else 0
        yield from _answer(number, task(number, batches)).to_batches()

    return _collect(rows.mapInArrow(as_task(run), _ANSWER))


def by_block(blocks: np.ndarray, count: int, *columns: Any) -> Iterator[tuple[int, Columns]]:
    """Deal the rows of `columns` to their blocks, keeping their order."""
    order = np.argsort(blocks.astype(np.uint16), kind="stable")
    ends = np.cumsum(np.bincount(blocks, minlength=count))
    for block, rows in enumerate(np.split(order, ends[:-1])):
        yield (
            block,
            tuple(c.take(rows, 0) if isinstance(c, np.ndarray) else c.take(rows) for c in columns),
        )


def joined(payloads: Iterable[Sequence[np.ndarray]]) -> tuple[np.ndarray, ...]:
    """Payloads that are tuples of arrays, joined column by column."""
    return tuple(np.concatenate(column) for column in zip(*payloads, strict=True))


def numbered_tasks(spark: SparkSession, count: int) -> DataFrame:
    """A partition for each number below `count`, to be read by `task_numbers`."""
    return spark.range(count, numPartitions=count)


def task_numbers(batches: Iterable[pa.RecordBatch]) -> list[int]:
    """A task's share of `numbered_tasks`. It is read to the end, or Spark would not reuse the worker."""
    return [number for batch in batches for number in batch["id"].to_pylist()]


def _by_task[T](items: Sequence[T]) -> Callable[[Iterable[pa.RecordBatch]], T]:
    """A function that gives each of `numbered_tasks` its item. A task unpickles only its own."""
    parcels = [pickle.dumps(item) for item in items]
    return lambda batches: pickle.loads(parcels[task_numbers(batches)[0]])


def balanced_ranges(costs: np.ndarray, count: int) -> list[int]:
    """The bounds of at most `count` ranges of about equal cost, none empty."""
    running = np.cumsum(costs)
    return sorted(
        {0, *np.searchsorted(running, running[-1] * np.arange(1, count) / count).tolist(), len(costs)}
    )


class SessionSource(Protocol):
    seconds: float  # spent waiting for Spark to start

    def __call__(self) -> SparkSession: ...


@dataclass(frozen=True)
class Cluster:
    """Spark, started when a stage first needs it, and how finely to cut the work."""

    session: SessionSource
    settings: RunSettings

    @functools.cached_property
    def cores(self) -> int:
        """Those that the executors have, or will have once all that were asked for have started."""
        context = self.session().sparkContext
        conf = context.getConf()
        executors = conf.get("spark.executor.instances", "0")
        if conf.get("spark.dynamicAllocation.enabled", "") == "true":
            executors = conf.get("spark.dynamicAllocation.maxExecutors", executors)
        asked = min(int(executors) * int(conf.get("spark.executor.cores", "1")), MAX_BLOCKS)
        return max(context.defaultParallelism, 0 if shuffle.is_local(self.session()) else asked)

    def tasks(self, tokens: float) -> int:
        """How many tasks share a job of this size: never fewer than `run.task_tokens` allows.

        Beyond that, as many as `run.partitions` says, or else as few as keep every core busy.
        """
        needed = max(1, math.ceil(tokens / self.settings.task_tokens))
        if self.settings.partitions != "auto":
            return max(self.settings.partitions, needed)
        cores = max(1, min(self.cores, int(tokens // _SMALLEST_TASK)))
        return cores * math.ceil(needed / cores)

    def shards(self, stream: Stream) -> list[Shard]:
        return stream.shards(self.tasks(stream.size))

    def blocks(self, tokens: float) -> int:
        """How many blocks a shuffle of this size has."""
        return min(self.tasks(tokens * 2), MAX_BLOCKS)

    def each[T, R](self, task: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """`task(item)` for every item, on the cluster."""
        if not items:
            return []
        own = _by_task(items)
        return each_partition(numbered_tasks(self.session(), len(items)), lambda _, rows: task(own(rows)))

    def each_file[R](self, task: Callable[[str], R], sizes: Mapping[str, int]) -> dict[str, R]:
        """`task(uri)` for files of these sizes: on the driver if they are small, which starts no Spark."""
        uris = list(sizes)

        def run(share: list[str]) -> dict[str, R]:
            return {uri: task(uri) for uri in share}

        if sum(sizes.values()) > _DRIVER_BYTES:
            found = self.each(run, [uris[i :: 4 * self.cores] for i in range(4 * self.cores)])
        else:
            threads = pa.cpu_count() if "://" not in "".join(uris[:1]) else pa.io_thread_count()
            with ThreadPoolExecutor(threads) as pool:
                found = list(pool.map(run, [uris[i::threads] for i in range(threads)]))
        return {uri: value for share in found for uri, value in share.items()}

    def aggregate[T, R](
        self,
        task: Callable[[T], Blocks],
        items: Sequence[T],
        blocks: int,
        reduce: Callable[[int, list[Columns]], R],
    ) -> list[R]:
        """`reduce(block, payloads)` for every block that the tasks yield. There are at most `blocks`."""
        own = _by_task(items)

        def total(rows: pa.Table) -> pa.Table:
            block, payloads = shuffle.receive(rows)
            return _answer(block, reduce(block, payloads))

        with shuffle.waiting_room(self.session()) as folder:

            def emit(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
                return (shuffle.send(block, columns, folder) for block, columns in task(own(batches)))

            rows = numbered_tasks(self.session(), len(items)).mapInArrow(as_task(emit), shuffle.ROW)
            grouped = rows.repartitionById(blocks, "block").groupBy("block")
            return _collect(grouped.applyInArrow(as_task(total), _ANSWER))
